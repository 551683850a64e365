/* top_functions.h - as much of a profile as it takes to follow its functions through history. */
#pragma once

#include "model/profile.h"

/* Functions go by name alone, since a module's path changes between builds. */
struct top_functions {
    double total;            /* of the whole profile */
    size_t recordings;       /* that the profile sums; set by top_functions_of() alone */
    bool has_stacks;         /* otherwise it is not known who calls whom */
    struct strings names;    /* the heaviest first */
    struct doubles self;     /* for each name */
    struct doubles unlisted; /* likewise, the weight of its callees that are too light to list */
    struct integers calls;   /* key_pair(caller, callee), by index; unlisted frames are skipped */

    /* For each name, set by top_functions_of() alone. They spare a function's series the profile.
     */
    struct doubles inclusive;
    struct strings modules; /* the first that has a function of the name */

    struct strings described_modules; /* that had debug information */
    struct strings inlining_modules;  /* whose inlined frames weigh enough to make a step */
    struct top_functions *plain;      /* the same without inlined frames; NULL if it has none */
};

/* Whether some have inlined frames in a module that others have no debug information for. They can
 * then be compared only by their `plain` functions. */
bool top_functions_differ_in_naming(const struct top_functions *profiles, size_t count);

/* The result is in `arena`, and does not refer to the profile. */
struct top_functions top_functions_of(struct arena *arena, const struct profile *profile);

/* Adds the entries of `from` with their weights multiplied by `scale`. A name may then stand more
 * than once, and its weights add up. The names are borrowed. */
void top_functions_add(struct arena *arena, struct top_functions *into,
                       const struct top_functions *from, double scale);
