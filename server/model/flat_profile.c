#include "model/flat_profile.h"

#include <math.h>

uint32_t *profile_number_by_name(struct arena *arena, struct profile *into,
                                 const struct profile *from)
{
    uint32_t *numbers = ARENA_ARRAY(arena, uint32_t, from->functions.count);

    for (size_t i = 0; i < from->functions.count; i++)
        numbers[i] = profile_function(into, slice_of(from->functions.items[i].name), SLICE(""));
    return numbers;
}

const struct profile *profile_without_modules(struct arena *arena, const struct profile *profile,
                                              const uint32_t **numbers)
{
    struct profile *copy = profile_new(arena, "", "", "");
    const uint32_t *functions = *numbers = profile_number_by_name(arena, copy, profile);

    if (copy->functions.count == profile->functions.count)
        return profile;
    profile_reserve_nodes(copy, profile->nodes.count - 1);
    for (size_t i = PROFILE_ROOT + 1; i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        profile_add_weight(
            copy, profile_append_child(copy, node->parent, functions[node->function]), node->self);
    }
    for (size_t i = 0; i < profile->functions.count; i++) {
        double *stated = &copy->functions.items[functions[i]].stated_total;
        const double more = profile->functions.items[i].stated_total;
        if (!isnan(more))
            *stated = isnan(*stated) ? more : fmin(*stated + more, profile->total);
    }
    return copy;
}

/* Each function gets one node under the root. The first of each name has all that name's weight. */
static void add_functions(struct profile *flat, const struct profile *profile)
{
    struct arena *scratch = arena_child(flat->arena);
    const uint32_t *numbers;
    const struct function_weight *weights =
        profile_weigh_functions(scratch, profile_without_modules(scratch, profile, &numbers));
    uint32_t names_seen = 0;

    for (uint32_t i = 0; i < profile->functions.count; i++) {
        struct profile_function function = profile->functions.items[i];
        const bool is_first = numbers[i] == names_seen;
        names_seen += is_first;
        function.stated_total = is_first ? weights[numbers[i]].total : NAN;

        const uint32_t node =
            profile_append_child(flat, PROFILE_ROOT, profile_borrow_function(flat, function));
        flat->nodes.items[node].self = is_first ? weights[numbers[i]].self : 0;
        annotation_set_origin(&flat->annotation, i, annotation_origin(&profile->annotation, i));
    }
    arena_free(scratch);
}

/* Puts each inlined function under the node of every function that holds its code. */
static void add_inlined_frames(struct profile *flat, const struct profile *profile)
{
    struct arena *scratch = arena_child(flat->arena);
    uint32_t *holders = ARENA_ARRAY(scratch, uint32_t, profile->nodes.count);
    struct key_map pairs = key_map_in(scratch);

    for (uint32_t i = PROFILE_ROOT + 1; i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        if (!annotation_is_inlined(&profile->annotation, i)) {
            holders[i] = PROFILE_ROOT + 1 + node->function;
            continue;
        }
        holders[i] = holders[node->parent];

        const uint32_t known = pairs.count;
        if (key_map_add(&pairs, key_pair(holders[i], node->function)) == known)
            annotation_mark_inlined(&flat->annotation,
                                    profile_append_child(flat, holders[i], node->function));
    }
    arena_free(scratch);
}

const struct profile *profile_flatten(struct arena *arena, const struct profile *profile)
{
    struct profile *flat = profile_new(arena, profile->test, profile->event, profile->unit);

    flat->total = profile->total;
    flat->recordings = profile->recordings;
    flat->stacks_are_partial = profile->stacks_are_partial;
    flat->is_incomplete = profile->is_incomplete;
    flat->nodes.items[PROFILE_ROOT].self = profile->nodes.items[PROFILE_ROOT].self;
    add_functions(flat, profile);
    if (annotation_has_inlined(&profile->annotation))
        add_inlined_frames(flat, profile);
    for (size_t i = 0; i < profile->annotation.lines.count; i++)
        annotation_add_line(&flat->annotation, profile->annotation.lines.items[i]);
    return flat;
}
