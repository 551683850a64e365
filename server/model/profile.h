/* profile.h - weighted call stacks, held as a tree of calls.
 *
 * Memory follows the distinct stacks, not the samples. Functions and nodes are numbered in order
 * of first sight, and a node's parent always has a lower number, so a plain loop walks the tree
 * top down and a reversed one bottom up. Everything lives in the profile's arena. */
#pragma once

#include "base/buffer.h"
#include "model/annotation.h"

/* The node above every stack. Its own weight is that of samples with no frames. */
enum { PROFILE_ROOT = 0 };

struct profile_function {
    const char *name;
    const char *module;  /* "" when unknown */
    double stated_total; /* inclusive weight as the input stated it, or NaN */
};

struct profile_node {
    uint32_t parent;   /* the caller; meaningless for the root */
    uint32_t function; /* likewise */
    double self;
};

struct profile {
    struct arena *arena;
    const char *test;
    const char *event;
    const char *unit;
    double total;
    /* How many recordings the weights are the sum of; at least 1. All the processes of one run of a
     * tool are one recording. */
    size_t recordings;
    /* Set when the input did not allow whole stacks to be rebuilt. Self weights are still exact,
     * and inclusive ones are where `stated_total` gives them. */
    bool stacks_are_partial;
    /* Set when the input is known to end early, so that an unknown part of the weight is missing.
     * Such a profile can be looked at, but is never pooled, compared or tracked. */
    bool is_incomplete;
    ARRAY(struct profile_function) functions;
    ARRAY(struct profile_node) nodes;
    struct annotation annotation;

    struct name_map function_numbers; /* private; borrowed ones enter it when it is next used */
    struct key_map fork_numbers;
    ARRAY(uint32_t) forks; /* the nodes that do not directly follow their parent */
    bool lacks_forks;      /* appended ones enter that table when it is next used */
    struct buffer key;
};

/* An empty profile. The three texts are borrowed. Parsers call report_profile() instead. */
struct profile *profile_new(struct arena *arena, const char *test, const char *event,
                            const char *unit);

/* The number of a function, which is added if it is new. The texts are copied and repaired. */
uint32_t profile_function(struct profile *profile, struct slice name, struct slice module);

/* Adds a function that the caller knows to be new here, with no search and no copy. It belongs to
 * another profile, which must last as long as this one. */
uint32_t profile_borrow_function(struct profile *profile, struct profile_function function);

/* The node for a call of `function` from `parent`, which is added if it is new. */
uint32_t profile_child(struct profile *profile, uint32_t parent, uint32_t function);

/* The same for a call that the caller knows to be new, with no search. */
uint32_t profile_append_child(struct profile *profile, uint32_t parent, uint32_t function);

/* Makes room for so many further nodes at once. */
void profile_reserve_nodes(struct profile *profile, size_t more);

/* A copy with no room to spare and none of the tables for searching, which are made again if it is
 * added to. It borrows the texts and takes over the annotation, which must both last as long. */
struct profile *profile_compact(struct arena *arena, const struct profile *draft);

/* Adds self weight to a node, and so to the total. */
void profile_add_weight(struct profile *profile, uint32_t node, double weight);

/* Adds all of `from`, with its weights multiplied by `scale`. `recordings` stays as it is. */
void profile_merge(struct profile *into, const struct profile *from, double scale);

/* The same profile as it would be without debug information: each inlined frame's weight goes to
 * the function that holds its code. It has no annotation. `profile` itself if it has no such
 * frames. */
const struct profile *profile_without_inlined(struct arena *arena, const struct profile *profile);

/* Likewise, but only for the nodes that `is_dropped` marks, of which the root is none. */
const struct profile *profile_without_nodes(struct arena *arena, const struct profile *profile,
                                            const bool *is_dropped);

/* One profile for each run, all of one event. A side with none weighs nothing. */
struct profile_side {
    const struct profile *const *profiles;
    size_t count;
};

size_t profile_side_recordings(struct profile_side side);

struct function_weight {
    uint32_t function;
    double self;
    double total; /* inclusive; a recursive function counts once a stack */
};

/* One entry for each of profile->functions, in their order. */
struct function_weight *profile_weigh_functions(struct arena *arena, const struct profile *profile);

/* The same by self weight, then total, largest first, then by
 * name and module. */
struct function_weight *profile_summarize(struct arena *arena, const struct profile *profile);

/* The tree seen from above, as three arrays by node number. Children are in order of first
 * sight, and PROFILE_ROOT ends a list. */
struct profile_tree {
    uint32_t *first_child;
    uint32_t *next_sibling;
    double *total; /* a node's weight with all below it */
};

struct profile_tree profile_tree(struct arena *arena, const struct profile *profile);
