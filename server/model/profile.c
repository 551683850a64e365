#include "model/profile.h"

#include "base/radix_sort.h"
#include "base/utf8.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

struct profile *profile_new(struct arena *arena, const char *test, const char *event,
                            const char *unit)
{
    struct profile *profile = ARENA_NEW(arena, struct profile);

    *profile = (struct profile){
        .arena = arena,
        .test = test,
        .event = event,
        .unit = unit,
        .recordings = 1,
        .annotation = annotation_in(arena),
        .function_numbers = name_map_in(arena),
        .fork_numbers = key_map_in(arena),
        .key = buffer_in(arena),
    };
    ARRAY_APPEND(arena, &profile->nodes, (struct profile_node){0});
    return profile;
}

/* "name NUL module": the map's copy of this key serves as both strings. */
static struct slice function_key(struct profile *profile, struct slice name, struct slice module)
{
    profile->key.length = 0;
    buffer_add(&profile->key, name);
    buffer_add_char(&profile->key, '\0');
    buffer_add(&profile->key, module);
    return buffer_slice(&profile->key);
}

uint32_t profile_borrow_function(struct profile *profile, struct profile_function function)
{
    ARRAY_APPEND(profile->arena, &profile->functions, function);
    return (uint32_t)profile->functions.count - 1;
}

static void index_borrowed_functions(struct profile *profile)
{
    for (size_t i = profile->function_numbers.names.count; i < profile->functions.count; i++) {
        const struct profile_function *function = &profile->functions.items[i];
        name_map_add(&profile->function_numbers,
                     function_key(profile, slice_of(function->name), slice_of(function->module)));
    }
}

uint32_t profile_function(struct profile *profile, struct slice name, struct slice module)
{
    index_borrowed_functions(profile);

    uint32_t number =
        name_map_find(&profile->function_numbers, function_key(profile, name, module));

    if (number != MAP_ABSENT)
        return number;

    /* Only valid text is ever added, so the common case above need not check. */
    struct arena *scratch = NULL;
    if (!utf8_is_valid(name) || !utf8_is_valid(module)) {
        scratch = arena_child(profile->arena);
        name = utf8_repair(scratch, name);
        function_key(profile, name, utf8_repair(scratch, module));
    }
    number = name_map_add(&profile->function_numbers, buffer_slice(&profile->key));
    arena_free(scratch);
    if (number == profile->functions.count) {
        const char *key = profile->function_numbers.names.items[number].data;
        ARRAY_APPEND(profile->arena, &profile->functions,
                     (struct profile_function){key, key + name.length + 1, NAN});
    }
    return number;
}

static uint32_t add_node(struct profile *profile, uint32_t parent, uint32_t function)
{
    ARRAY_APPEND(profile->arena, &profile->nodes, (struct profile_node){parent, function, 0});
    return (uint32_t)profile->nodes.count - 1;
}

void profile_reserve_nodes(struct profile *profile, size_t more)
{
    const size_t capacity = profile->nodes.count + more;

    if (capacity <= profile->nodes.capacity)
        return;

    struct profile_node *nodes = ARENA_ARRAY(profile->arena, struct profile_node, capacity);
    profile->nodes.items =
        memcpy(nodes, profile->nodes.items, profile->nodes.count * sizeof *nodes);
    profile->nodes.capacity = capacity;
}

uint32_t profile_append_child(struct profile *profile, uint32_t parent, uint32_t function)
{
    assert(parent < profile->nodes.count);
    profile->lacks_forks = true;
    return add_node(profile, parent, function);
}

static void index_forks(struct profile *profile)
{
    for (uint32_t i = PROFILE_ROOT + 1; i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        if (node->parent + 1 != i &&
            key_map_add(&profile->fork_numbers, key_pair(node->parent, node->function)) ==
                profile->forks.count)
            ARRAY_APPEND(profile->arena, &profile->forks, i);
    }
    profile->lacks_forks = false;
}

/* Most nodes directly follow their parent, having been made for the same stack. They are found
 * there, and the table, whose every use is a cache miss, holds only the others. */
uint32_t profile_child(struct profile *profile, uint32_t parent, uint32_t function)
{
    const uint32_t next = parent + 1;

    assert(parent < profile->nodes.count);
    if (next == profile->nodes.count)
        return add_node(profile, parent, function);
    if (profile->nodes.items[next].parent == parent &&
        profile->nodes.items[next].function == function)
        return next;
    if (profile->lacks_forks)
        index_forks(profile);

    const uint32_t number = key_map_add(&profile->fork_numbers, key_pair(parent, function));
    if (number == profile->forks.count)
        ARRAY_APPEND(profile->arena, &profile->forks, add_node(profile, parent, function));
    return profile->forks.items[number];
}

static void *copy_of(struct arena *arena, const void *items, size_t size)
{
    return size ? memcpy(arena_grow(arena, NULL, 0, size), items, size) : NULL;
}

struct profile *profile_compact(struct arena *arena, const struct profile *draft)
{
    struct profile *profile = ARENA_NEW(arena, struct profile);

    *profile = *draft;
    profile->arena = arena;
    profile->functions.items = copy_of(arena, draft->functions.items,
                                       draft->functions.count * sizeof *draft->functions.items);
    profile->functions.capacity = draft->functions.count;
    profile->nodes.items =
        copy_of(arena, draft->nodes.items, draft->nodes.count * sizeof *draft->nodes.items);
    profile->nodes.capacity = draft->nodes.count;
    profile->function_numbers = name_map_in(arena);
    profile->fork_numbers = key_map_in(arena);
    memset(&profile->forks, 0, sizeof profile->forks);
    profile->lacks_forks = true;
    profile->key = buffer_in(arena);
    return profile;
}

void profile_add_weight(struct profile *profile, uint32_t node, double weight)
{
    assert(node < profile->nodes.count);
    profile->nodes.items[node].self += weight;
    profile->total += weight;
}

struct profile_tree profile_tree(struct arena *arena, const struct profile *profile)
{
    const size_t count = profile->nodes.count;
    const struct profile_tree tree = {
        .first_child = ARENA_ARRAY(arena, uint32_t, count),
        .next_sibling = ARENA_ARRAY(arena, uint32_t, count),
        .total = ARENA_ARRAY(arena, double, count),
    };

    for (uint32_t node = (uint32_t)count - 1; node != PROFILE_ROOT; node--) {
        const uint32_t parent = profile->nodes.items[node].parent;
        assert(parent < node);
        tree.next_sibling[node] = tree.first_child[parent];
        tree.first_child[parent] = node;
        tree.total[node] += profile->nodes.items[node].self;
        tree.total[parent] += tree.total[node];
    }
    tree.total[PROFILE_ROOT] += profile->nodes.items[PROFILE_ROOT].self;
    return tree;
}

/* The nodes depth first, each followed by all below it. */
struct preorder {
    uint32_t *nodes; /* by position */
    uint32_t *ends;  /* by node: the position after the last one below it */
    double *totals;  /* by node: its weight with all below it */
};

/* Plain loops, since following links through a large tree waits for memory at every step. */
static struct preorder preorder_of(struct arena *arena, const struct profile *profile)
{
    const struct profile_node *nodes = profile->nodes.items;
    const uint32_t count = (uint32_t)profile->nodes.count;
    const struct preorder order = {
        .nodes = ARENA_ARRAY(arena, uint32_t, count),
        .ends = ARENA_ARRAY(arena, uint32_t, count),
        .totals = ARENA_ARRAY(arena, double, count),
    };

    /* At first `ends` counts the nodes below, and then it is where the next child goes. */
    for (uint32_t node = count - 1; node != PROFILE_ROOT; node--) {
        const uint32_t parent = nodes[node].parent;
        assert(parent < node);
        order.ends[parent] += order.ends[node] + 1;
        order.totals[node] += nodes[node].self;
        order.totals[parent] += order.totals[node];
    }
    order.ends[PROFILE_ROOT] = 1;
    for (uint32_t node = PROFILE_ROOT + 1; node < count; node++) {
        const uint32_t position = order.ends[nodes[node].parent];
        order.nodes[position] = node;
        order.ends[nodes[node].parent] += order.ends[node] + 1;
        order.ends[node] = position + 1;
    }
    return order;
}

/* A node adds to its function's total unless it lies below another call of that function. */
struct function_weight *profile_weigh_functions(struct arena *arena, const struct profile *profile)
{
    enum { LOOKAHEAD = 64 };
    const size_t count = profile->functions.count;
    const struct profile_node *nodes = profile->nodes.items;
    struct function_weight *weights = ARENA_ARRAY(arena, struct function_weight, count);
    struct arena *scratch = arena_child(arena);
    const struct preorder order = preorder_of(scratch, profile);
    uint32_t *counted_to = ARENA_ARRAY(scratch, uint32_t, count);

    for (size_t position = 1; position < profile->nodes.count; position++) {
        if (position + LOOKAHEAD < profile->nodes.count) {
            const uint32_t later = order.nodes[position + LOOKAHEAD];
            __builtin_prefetch(&nodes[later]);
            __builtin_prefetch(&order.totals[later]);
            __builtin_prefetch(&order.ends[later]);
        }

        const uint32_t node = order.nodes[position];
        const uint32_t function = nodes[node].function;
        weights[function].self += nodes[node].self;
        if (position >= counted_to[function]) {
            weights[function].total += order.totals[node];
            counted_to[function] = order.ends[node];
        }
    }
    arena_free(scratch);

    for (uint32_t i = 0; i < count; i++) {
        weights[i].function = i;
        if (!isnan(profile->functions.items[i].stated_total))
            weights[i].total = profile->functions.items[i].stated_total;
    }
    return weights;
}

static int compare_weights(const void *left, const void *right, void *functions)
{
    const struct function_weight *a = left;
    const struct function_weight *b = right;
    const struct profile_function *first = (struct profile_function *)functions + a->function;
    const struct profile_function *second = (struct profile_function *)functions + b->function;

    if (a->self != b->self)
        return a->self > b->self ? -1 : 1;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    const int by_name = strcmp(first->name, second->name);
    return by_name ? by_name : strcmp(first->module, second->module);
}

/* Never contradicts compare_weights(), and ties seldom. The bits of positive floats rise with their
 * values, and leave the top one free to put all functions with self weight first. */
static uint32_t rough_rank(const struct function_weight *weight)
{
    const bool has_self = weight->self > 0;
    const double deciding = weight->self == 0 ? weight->total : weight->self;
    const float rounded = deciding > FLT_MAX ? FLT_MAX : deciding > 0 ? (float)deciding : 0;
    uint32_t bits;

    memcpy(&bits, &rounded, sizeof bits);
    return ~(bits | (uint32_t)has_self << 31);
}

struct function_weight *profile_summarize(struct arena *arena, const struct profile *profile)
{
    const size_t count = profile->functions.count;
    struct function_weight *sorted = ARENA_ARRAY(arena, struct function_weight, count);
    struct arena *scratch = arena_child(arena);
    const struct function_weight *weights = profile_weigh_functions(scratch, profile);
    struct keyed_index *ranks = ARENA_ARRAY(scratch, struct keyed_index, count);

    for (uint32_t i = 0; i < count; i++)
        ranks[i] = (struct keyed_index){rough_rank(&weights[i]), i};
    radix_sort(scratch, ranks, count);
    for (size_t start = 0, end = 0; start < count; start = end) {
        for (; end < count && ranks[end].key == ranks[start].key; end++)
            sorted[end] = weights[ranks[end].index];
        if (end - start > 1)
            qsort_r(sorted + start, end - start, sizeof *sorted, compare_weights,
                    profile->functions.items);
    }
    arena_free(scratch);
    return sorted;
}

static bool states_totals(const struct profile *profile)
{
    for (size_t i = 0; i < profile->functions.count; i++)
        if (!isnan(profile->functions.items[i].stated_total))
            return true;
    return false;
}

/* Once either side has inclusive weights that its stacks do not show, the sum must state them. */
static void merge_stated_totals(struct arena *scratch, struct profile *into,
                                const struct profile *from, const uint32_t *functions, double scale)
{
    const struct function_weight *before = profile_weigh_functions(scratch, into);
    const struct function_weight *added = profile_weigh_functions(scratch, from);

    for (size_t i = 0; i < from->functions.count; i++)
        into->functions.items[functions[i]].stated_total =
            before[functions[i]].total + added[i].total * scale;
}

void profile_merge(struct profile *into, const struct profile *from, double scale)
{
    struct arena *scratch = arena_child(into->arena);
    uint32_t *functions = ARENA_ARRAY(scratch, uint32_t, from->functions.count);
    uint32_t *nodes = ARENA_ARRAY(scratch, uint32_t, from->nodes.count);

    assert(into != from);
    for (size_t i = 0; i < from->functions.count; i++)
        functions[i] = profile_function(into, slice_of(from->functions.items[i].name),
                                        slice_of(from->functions.items[i].module));
    if (states_totals(into) || states_totals(from))
        merge_stated_totals(scratch, into, from, functions, scale);
    for (size_t i = 0; i < from->nodes.count; i++) {
        const struct profile_node *node = &from->nodes.items[i];
        if (i != PROFILE_ROOT)
            nodes[i] = profile_child(into, nodes[node->parent], functions[node->function]);
        into->nodes.items[nodes[i]].self += node->self * scale;
    }
    annotation_merge(&into->annotation, &from->annotation, functions, nodes, scale);
    into->total += from->total * scale;
    into->stacks_are_partial |= from->stacks_are_partial;
    into->is_incomplete |= from->is_incomplete;
    arena_free(scratch);
}

size_t profile_side_recordings(struct profile_side side)
{
    size_t recordings = 0;

    for (size_t i = 0; i < side.count; i++)
        recordings += side.profiles[i]->recordings;
    return recordings;
}

const struct profile *profile_without_nodes(struct arena *arena, const struct profile *profile,
                                            const bool *is_dropped)
{
    struct profile *plain = profile_new(arena, profile->test, profile->event, profile->unit);
    struct arena *scratch = arena_child(arena);
    uint32_t *nodes = ARENA_ARRAY(scratch, uint32_t, profile->nodes.count);
    for (uint32_t i = 0; i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        if (is_dropped[i]) {
            nodes[i] = nodes[node->parent];
        } else if (i != PROFILE_ROOT) {
            const struct profile_function *held = &profile->functions.items[node->function];
            const uint32_t function =
                profile_function(plain, slice_of(held->name), slice_of(held->module));
            plain->functions.items[function].stated_total = held->stated_total;
            nodes[i] = profile_child(plain, nodes[node->parent], function);
        }
        plain->nodes.items[nodes[i]].self += node->self;
    }
    plain->total = profile->total;
    plain->recordings = profile->recordings;
    plain->stacks_are_partial = profile->stacks_are_partial;
    plain->is_incomplete = profile->is_incomplete;
    arena_free(scratch);
    return plain;
}

const struct profile *profile_without_inlined(struct arena *arena, const struct profile *profile)
{
    if (!annotation_has_inlined(&profile->annotation))
        return profile;

    bool *is_inlined = ARENA_ARRAY(arena, bool, profile->nodes.count);
    for (uint32_t i = 0; i < profile->nodes.count; i++)
        is_inlined[i] = annotation_is_inlined(&profile->annotation, i);
    return profile_without_nodes(arena, profile, is_inlined);
}
