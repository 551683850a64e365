/* profile_diff.h - which functions, and which calls, grew between two sets of profiles.
 *
 * Weights are absolute and per recording (the mean over a side's), so one function's growth
 * does not make the others look faster. Functions are matched by name alone: a module's path
 * changes between builds, and some formats have none. An inlined function counts for the one that
 * holds its code, unless every profile has debug information for that. */
#pragma once

#include "model/profile.h"
#include "model/suspect.h"

enum variation {
    VARIATION_UNKNOWN, /* it takes three profiles, and both sides, to tell */
    VARIATION_WITHIN,
    VARIATION_EXCEEDED, /* `delta` is more than the function's usual variation explains */
};

struct function_diff {
    const char *name;
    const char *module;            /* the first seen, in `head` if possible; "" when unknown */
    double base, head, delta;      /* self weight; delta is head - base */
    double base_total, head_total; /* inclusive; a recursive function counts once a stack */
    enum variation variation;
    double deviation; /* of the self weight between recordings; NaN if the variation is unknown */
    double p_value;   /* likewise */
    struct source_line line; /* as a suspect's */
};

struct node_diff {
    const char *name; /* "" for the root */
    uint32_t parent;  /* an index; 0 for the root too */
    uint32_t depth;   /* 0 for the root */
    double base_self, head_self;
    double base_total, head_total;
};

struct profile_diff {
    const char *unit; /* that of the first profile of `head`, or else of `base` */
    double base_total, head_total;
    bool stacks_are_partial;         /* in some profile, so the tree is too */
    struct function_diff *functions; /* by delta, largest growth first, then by name */
    size_t function_count;
    /* The stacks of both sides, depth first: the root, and after each node all those below it.
     * So a loop that watches `depth` can write them nested. Siblings are in order of first sight.
     */
    struct node_diff *nodes;
    size_t node_count;
};

/* The result and its texts are in `arena`, and do not refer to the profiles. False, with
 * ERROR_CONFLICT, if their units do not convert into one. */
bool profile_diff(struct arena *arena, struct profile_side base, struct profile_side head,
                  struct profile_diff *diff, struct error *err);

/* The same without `nodes`, which are most of the work. */
bool profile_diff_functions(struct arena *arena, struct profile_side base, struct profile_side head,
                            struct profile_diff *diff, struct error *err);
