#include "model/top_functions.h"

#include "base/sort.h"
#include "model/debug_coverage.h"

#include <math.h>

enum { MOST_FUNCTIONS = 128, MASK_BITS = 64 };
#define LEAST_SHARE 0.001
#define LEAST_INLINED_SHARE 0.002

struct named_weight {
    const char *name;
    double self;
};

static int compare_by_weight(const void *left, const void *right)
{
    const struct named_weight *a = left;
    const struct named_weight *b = right;

    return a->self != b->self ? compare_double(&b->self, &a->self) : strcmp(a->name, b->name);
}

static void list_heaviest(struct arena *arena, const struct profile *profile,
                          struct top_functions *top)
{
    struct arena *scratch = arena_child(arena);
    const struct function_weight *weights = profile_summarize(scratch, profile);
    struct name_map numbers = name_map_in(scratch);
    ARRAY(struct named_weight) all = {0};

    for (size_t i = 0; i < profile->functions.count && weights[i].self > 0; i++) {
        const char *name = profile->functions.items[weights[i].function].name;
        const uint32_t number = name_map_add(&numbers, slice_of(name));
        if (number < all.count)
            all.items[number].self += weights[i].self;
        else
            ARRAY_APPEND(scratch, &all, (struct named_weight){name, weights[i].self});
    }
    ARRAY_SORT(&all, compare_by_weight);
    for (size_t i = 0;
         i < all.count && i < MOST_FUNCTIONS && all.items[i].self >= LEAST_SHARE * profile->total;
         i++) {
        ARRAY_APPEND(arena, &top->names, arena_copy(arena, all.items[i].name));
        ARRAY_APPEND(arena, &top->self, all.items[i].self);
        ARRAY_APPEND(arena, &top->unlisted, 0);
    }
    arena_free(scratch);
}

/* For each of profile->functions, the index of its name in the list, or MAP_ABSENT. */
static const uint32_t *find_listed(struct arena *arena, const struct profile *profile,
                                   const struct top_functions *top)
{
    struct name_map numbers = name_map_in(arena);
    uint32_t *listed = ARENA_ARRAY(arena, uint32_t, profile->functions.count);

    for (size_t i = 0; i < top->names.count; i++)
        name_map_add(&numbers, slice_of(top->names.items[i]));
    for (size_t i = 0; i < profile->functions.count; i++)
        listed[i] = name_map_find(&numbers, slice_of(profile->functions.items[i].name));
    return listed;
}

/* Sums the inclusive weights of the MASK_BITS names from `first` on. A node's mask says which of
 * them are on its stack. */
static void sum_inclusive(const struct profile *profile, const uint32_t *listed, uint32_t first,
                          uint64_t *masks, double *inclusive)
{
    for (size_t i = PROFILE_ROOT + 1; i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        const uint32_t bit = listed[node->function] - first;
        masks[i] = masks[node->parent] | (bit < MASK_BITS ? UINT64_C(1) << bit : 0);
        for (uint64_t left = node->self != 0 ? masks[i] : 0; left; left &= left - 1)
            inclusive[first + (uint32_t)__builtin_ctzll(left)] += node->self;
    }
}

static void list_inclusive(struct arena *arena, const struct profile *profile,
                           const uint32_t *listed, struct top_functions *top)
{
    struct arena *scratch = arena_child(arena);
    uint64_t *masks = ARENA_ARRAY(scratch, uint64_t, profile->nodes.count);
    bool is_stated[MOST_FUNCTIONS] = {0};
    const size_t count = top->names.count;
    double *inclusive = ARENA_ARRAY(arena, double, count);
    const char **modules = ARENA_ARRAY(arena, const char *, count);

    for (uint32_t first = 0; first < count; first += MASK_BITS)
        sum_inclusive(profile, listed, first, masks, inclusive);
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct profile_function *function = &profile->functions.items[i];
        const uint32_t at = listed[i];
        if (at >= count)
            continue;
        if (!modules[at])
            modules[at] = arena_copy(arena, function->module);
        if (isnan(function->stated_total))
            continue;
        inclusive[at] =
            fmax(function->stated_total, is_stated[at] ? inclusive[at] : top->self.items[at]);
        is_stated[at] = true;
    }
    top->inclusive = (struct doubles){inclusive, count, count};
    top->modules = (struct strings){modules, count, count};
    arena_free(scratch);
}

static void list_calls(struct arena *arena, const struct profile *profile, const uint32_t *listed,
                       struct top_functions *top)
{
    struct arena *scratch = arena_child(arena);
    struct key_map calls = key_map_in(scratch);
    uint32_t *nearest = ARENA_ARRAY(scratch, uint32_t, profile->nodes.count); /* listed frame */

    nearest[PROFILE_ROOT] = MAP_ABSENT;
    for (size_t i = PROFILE_ROOT + 1; i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        const uint32_t caller = nearest[node->parent];
        const uint32_t callee = listed[node->function];
        top->has_stacks |= node->parent != PROFILE_ROOT;
        nearest[i] = callee == MAP_ABSENT ? caller : callee;
        if (caller >= top->unlisted.count || caller == callee)
            continue;
        if (callee == MAP_ABSENT)
            top->unlisted.items[caller] += node->self;
        else if (key_map_add(&calls, key_pair(caller, callee)) == top->calls.count)
            ARRAY_APPEND(arena, &top->calls, (int64_t)key_pair(caller, callee));
    }
    arena_free(scratch);
}

static void list_modules(struct arena *arena, const struct profile *profile,
                         struct top_functions *top)
{
    struct arena *scratch = arena_child(arena);
    const struct name_map modules = debug_coverage_of(scratch, profile).described;
    double *inlined = ARENA_ARRAY(scratch, double, modules.names.count);

    for (uint32_t i = PROFILE_ROOT + 1; i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        if (annotation_is_inlined(&profile->annotation, i))
            inlined[name_map_find(
                &modules, slice_of(profile->functions.items[node->function].module))] += node->self;
    }
    for (size_t i = 0; i < modules.names.count; i++) {
        const char *module = slice_copy(arena, modules.names.items[i]);
        ARRAY_APPEND(arena, &top->described_modules, module);
        if (inlined[i] >= LEAST_INLINED_SHARE * profile->total)
            ARRAY_APPEND(arena, &top->inlining_modules, module);
    }
    arena_free(scratch);
}

static struct top_functions weights_of(struct arena *arena, const struct profile *profile)
{
    struct arena *scratch = arena_child(arena);
    struct top_functions top = {.total = profile->total, .recordings = profile->recordings};

    list_heaviest(arena, profile, &top);

    const uint32_t *listed = find_listed(scratch, profile, &top);
    list_calls(arena, profile, listed, &top);
    list_inclusive(arena, profile, listed, &top);
    arena_free(scratch);
    return top;
}

struct top_functions top_functions_of(struct arena *arena, const struct profile *profile)
{
    struct top_functions top = weights_of(arena, profile);

    list_modules(arena, profile, &top);
    if (annotation_has_inlined(&profile->annotation)) {
        struct arena *scratch = arena_child(arena);
        top.plain = ARENA_NEW(arena, struct top_functions);
        *top.plain = weights_of(arena, profile_without_inlined(scratch, profile));
        top.has_stacks = top.plain->has_stacks;
        arena_free(scratch);
    }
    return top;
}

static bool is_described(const struct top_functions *top, const char *module)
{
    for (size_t i = 0; i < top->described_modules.count; i++)
        if (strcmp(top->described_modules.items[i], module) == 0)
            return true;
    return false;
}

bool top_functions_differ_in_naming(const struct top_functions *profiles, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < profiles[i].inlining_modules.count; k++)
            for (size_t other = 0; other < count; other++)
                if (!is_described(&profiles[other], profiles[i].inlining_modules.items[k]))
                    return true;
    return false;
}

/* A sum has debug information only where each of its parts has. */
static void add_modules(struct arena *arena, struct top_functions *into,
                        const struct top_functions *from)
{
    struct strings described = {0};

    for (size_t i = 0; i < from->described_modules.count; i++)
        if (into->total == 0 || is_described(into, from->described_modules.items[i]))
            ARRAY_APPEND(arena, &described, from->described_modules.items[i]);
    into->described_modules = described;
    for (size_t i = 0; i < from->inlining_modules.count; i++)
        ARRAY_APPEND(arena, &into->inlining_modules, from->inlining_modules.items[i]);
}

static void add_weights(struct arena *arena, struct top_functions *into,
                        const struct top_functions *from, double scale)
{
    const uint32_t first = (uint32_t)into->names.count;

    into->has_stacks |= from->has_stacks;
    into->total += scale * from->total;
    for (size_t i = 0; i < from->names.count; i++) {
        ARRAY_APPEND(arena, &into->names, from->names.items[i]);
        ARRAY_APPEND(arena, &into->self, scale * from->self.items[i]);
        ARRAY_APPEND(arena, &into->unlisted, scale * from->unlisted.items[i]);
    }
    for (size_t i = 0; i < from->calls.count; i++)
        ARRAY_APPEND(arena, &into->calls, from->calls.items[i] + (int64_t)key_pair(first, first));
}

void top_functions_add(struct arena *arena, struct top_functions *into,
                       const struct top_functions *from, double scale)
{
    if (from->plain && !into->plain) {
        into->plain = ARENA_NEW(arena, struct top_functions);
        add_weights(arena, into->plain, into, 1);
    }
    if (into->plain)
        add_weights(arena, into->plain, from->plain ? from->plain : from, scale);
    add_modules(arena, into, from);
    add_weights(arena, into, from, scale);
}
