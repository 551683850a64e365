#include "analysis/profile_diff.h"

#include "analysis/line_diff.h"
#include "analysis/statistics.h"
#include "model/debug_coverage.h"
#include "model/flat_profile.h"
#include "model/unit.h"

#include <assert.h>
#include <stdlib.h>

enum side { BASE, HEAD };

/* Mean and squared deviations (Welford) of a function's self weight, in the profiles that have it.
 * A profile stands for its mean, with as much weight as it has recordings. */
struct tally {
    double count, mean, squares;
    double total;
};

struct function_tally {
    const char *module;
    struct tally sides[2];
};

struct node_tally {
    double self[2];
};

struct merger {
    struct arena *arena; /* the caller's */
    struct arena *scratch;
    struct profile *shape; /* every name and stack met, without modules or weights */
    ARRAY(struct function_tally) functions;
    ARRAY(struct node_tally) nodes;
    bool keeps_stacks; /* otherwise the shape has only the root */
    double recordings[2];
    double freedom; /* a sum does not show how its recordings differ, so each profile gives one */
    double weights[2]; /* of all of a side's profiles */
};

static void tally_add(struct tally *tally, double self, double total, double recordings)
{
    const double mean = self / recordings;
    const double offset = mean - tally->mean;

    tally->count += recordings;
    tally->mean += offset / (tally->count / recordings);
    tally->squares += recordings * offset * (mean - tally->mean);
    tally->total += total;
}

static void add_stacks(struct merger *merger, const struct profile *profile,
                       const uint32_t *functions, enum side side, double scale)
{
    struct arena *scratch = arena_child(merger->scratch);
    uint32_t *numbers = ARENA_ARRAY(scratch, uint32_t, profile->nodes.count);

    for (size_t i = 0; i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        if (i != PROFILE_ROOT)
            numbers[i] =
                profile_child(merger->shape, numbers[node->parent], functions[node->function]);
        if (numbers[i] == merger->nodes.count)
            ARRAY_APPEND(merger->scratch, &merger->nodes, (struct node_tally){0});
        merger->nodes.items[numbers[i]].self[side] += node->self * scale;
    }
    arena_free(scratch);
}

static void add_profile(struct merger *merger, const struct profile *profile, enum side side,
                        double scale)
{
    struct arena *scratch = arena_child(merger->scratch);
    const uint32_t *functions = profile_number_by_name(scratch, merger->shape, profile);

    while (merger->functions.count < merger->shape->functions.count)
        ARRAY_APPEND(merger->scratch, &merger->functions, (struct function_tally){.module = ""});
    if (merger->keeps_stacks)
        add_stacks(merger, profile, functions, side, scale);

    for (size_t i = 0; i < profile->nodes.count; i++)
        merger->weights[side] += profile->nodes.items[i].self * scale;
    for (size_t i = 0; i < profile->functions.count; i++) {
        assert(functions[i] < merger->functions.count && merger->functions.items);
        struct function_tally *function = &merger->functions.items[functions[i]];
        if (!*function->module)
            function->module = profile->functions.items[i].module;
    }

    const uint32_t *names;
    const struct function_weight *weights =
        profile_weigh_functions(scratch, profile_without_modules(scratch, profile, &names));
    for (size_t i = 0, name = 0; i < profile->functions.count; i++) {
        if (names[i] != name) /* not the first of its name */
            continue;
        tally_add(&merger->functions.items[functions[i]].sides[side], weights[name].self * scale,
                  weights[name].total * scale, (double)profile->recordings);
        name++;
    }
    arena_free(scratch);
}

static bool add_side(struct merger *merger, struct profile_side profiles, enum side side,
                     struct profile_diff *diff, struct error *err)
{
    for (size_t i = 0; i < profiles.count; i++) {
        const struct profile *profile = profiles.profiles[i];
        double scale = 1;

        if (!unit_convert(profile->unit, diff->unit, &scale))
            return error_set(err, ERROR_CONFLICT, 0,
                             "cannot compare a profile in \"%s\" with one in \"%s\"; record both "
                             "sides with the same tool and event",
                             profile->unit, diff->unit);
        add_profile(merger, profile, side, scale);
        diff->stacks_are_partial |= profile->stacks_are_partial;
    }
    return true;
}

static void list_nodes(const struct merger *merger, struct profile_diff *diff)
{
    const struct profile_node *nodes = merger->shape->nodes.items;
    const size_t count = merger->shape->nodes.count;
    uint32_t *below = ARENA_ARRAY(merger->scratch, uint32_t, count);
    uint32_t *place = ARENA_ARRAY(merger->scratch, uint32_t, count);
    uint32_t *placed_below = ARENA_ARRAY(merger->scratch, uint32_t, count);
    struct node_diff *list = ARENA_ARRAY(merger->arena, struct node_diff, count);

    for (size_t i = count - 1; i > 0; i--)
        below[nodes[i].parent] += below[i] + 1;

    list[0].name = "";
    for (size_t i = 1; i < count; i++) {
        const uint32_t parent = nodes[i].parent;
        place[i] = place[parent] + 1 + placed_below[parent];
        placed_below[parent] += below[i] + 1;
        list[place[i]] = (struct node_diff){.name = diff->functions[nodes[i].function].name,
                                            .parent = place[parent],
                                            .depth = list[place[parent]].depth + 1};
    }
    for (size_t i = merger->nodes.count; i-- > 0;) {
        struct node_diff *node = &list[place[i]];
        node->base_self = merger->nodes.items[i].self[BASE] / fmax(1, merger->recordings[BASE]);
        node->head_self = merger->nodes.items[i].self[HEAD] / fmax(1, merger->recordings[HEAD]);
        node->base_total += node->base_self;
        node->head_total += node->head_self;
        if (i != PROFILE_ROOT) {
            list[node->parent].base_total += node->base_total;
            list[node->parent].head_total += node->head_total;
        }
    }
    diff->nodes = list;
    diff->node_count = count;
}

/* Counts in the recordings that lack the function, where it weighs 0. */
static struct tally over_all_recordings(struct tally tally, double recordings)
{
    if (recordings == 0)
        return tally;
    const double share = tally.count / recordings;
    return (struct tally){recordings, tally.mean * share,
                          tally.squares +
                              tally.mean * tally.mean * share * (recordings - tally.count),
                          tally.total / recordings};
}

/* Student's test with a pooled variance, since one side may be a single profile. */
static struct function_diff describe_function(const struct merger *merger, size_t number)
{
    const struct function_tally *tally = &merger->functions.items[number];
    const struct tally base = over_all_recordings(tally->sides[BASE], merger->recordings[BASE]);
    const struct tally head = over_all_recordings(tally->sides[HEAD], merger->recordings[HEAD]);
    const double freedom = merger->freedom;
    struct function_diff function = {
        .name = arena_copy(merger->arena, merger->shape->functions.items[number].name),
        .module = arena_copy(merger->arena, tally->module),
        .base = base.mean,
        .head = head.mean,
        .delta = head.mean - base.mean,
        .base_total = base.total,
        .head_total = head.total,
        .deviation = NAN,
        .p_value = NAN,
    };

    if (base.count == 0 || head.count == 0 || freedom == 0)
        return function;
    function.deviation = sqrt((base.squares + head.squares) / freedom);
    const double error = function.deviation * sqrt(1 / base.count + 1 / head.count);
    function.p_value = function.delta == 0 ? 1 : student_p_value(function.delta / error, freedom);
    function.variation = VARIATION_WITHIN;
    return function;
}

/* A function of a sample or two can weigh the same in every run by chance, so a difference must
 * also be a thousandth of the whole. */
static void mark_exceeded(struct profile_diff *diff)
{
    const double least = 0.001 * fmax(diff->base_total, diff->head_total);

    for (size_t i = 0; i < diff->function_count; i++) {
        struct function_diff *function = &diff->functions[i];
        if (function->p_value <= 0.01 && fabs(function->delta) >= least)
            function->variation = VARIATION_EXCEEDED;
    }
}

static int by_growth(const void *left, const void *right)
{
    const struct function_diff *a = left;
    const struct function_diff *b = right;
    const int order = (a->delta < b->delta) - (a->delta > b->delta);
    return order ? order : strcmp(a->name, b->name);
}

static void find_lines(const struct merger *merger, struct profile_side base,
                       struct profile_side head, struct profile_diff *diff)
{
    bool has_lines = false;

    for (size_t i = 0; i < head.count; i++)
        has_lines |= head.profiles[i]->annotation.lines.count > 0;
    if (!has_lines || base.count == 0)
        return;

    const struct line_index *index = line_index_of(merger->scratch, base, head);
    for (size_t i = 0; i < diff->function_count; i++) {
        struct function_diff *function = &diff->functions[i];
        if (function->delta != 0)
            function->line =
                line_that_moved_most(merger->arena, index, function->name, function->delta < 0);
    }
}

static bool add_sides(struct merger *merger, struct profile_side base, struct profile_side head,
                      struct profile_diff *diff, struct error *err)
{
    const struct profile **all = profiles_of_sides(merger->scratch, base, head);

    profiles_make_comparable(merger->scratch, all, head.count + base.count);
    return add_side(merger, (struct profile_side){all, head.count}, HEAD, diff, err) &&
           add_side(merger, (struct profile_side){all + head.count, base.count}, BASE, diff, err);
}

static bool compare(struct arena *arena, struct profile_side base, struct profile_side head,
                    bool keeps_stacks, struct profile_diff *diff, struct error *err)
{
    struct arena *scratch = arena_child(arena);
    struct merger merger = {.arena = arena,
                            .scratch = scratch,
                            .shape = profile_new(scratch, "", "", ""),
                            .keeps_stacks = keeps_stacks,
                            .recordings = {[BASE] = (double)profile_side_recordings(base),
                                           [HEAD] = (double)profile_side_recordings(head)},
                            .freedom = (double)(base.count + head.count) - 2};
    ARRAY_APPEND(scratch, &merger.nodes, (struct node_tally){0}); /* the root */
    const struct profile_side first = head.count ? head : base;

    *diff = (struct profile_diff){.unit = first.count ? arena_copy(arena, first.profiles[0]->unit)
                                                      : ""};
    const bool added = add_sides(&merger, base, head, diff, err);
    if (added) {
        diff->function_count = merger.functions.count;
        diff->functions = ARENA_ARRAY(arena, struct function_diff, diff->function_count);
        for (size_t i = 0; i < diff->function_count; i++)
            diff->functions[i] = describe_function(&merger, i);
        diff->base_total = merger.weights[BASE] / fmax(1, merger.recordings[BASE]);
        diff->head_total = merger.weights[HEAD] / fmax(1, merger.recordings[HEAD]);
        if (keeps_stacks)
            list_nodes(&merger, diff);
        find_lines(&merger, base, head, diff);
        mark_exceeded(diff);
        qsort(diff->functions, diff->function_count, sizeof *diff->functions, by_growth);
    }
    arena_free(scratch);
    return added;
}

bool profile_diff(struct arena *arena, struct profile_side base, struct profile_side head,
                  struct profile_diff *diff, struct error *err)
{
    return compare(arena, base, head, true, diff, err);
}

bool profile_diff_functions(struct arena *arena, struct profile_side base, struct profile_side head,
                            struct profile_diff *diff, struct error *err)
{
    return compare(arena, base, head, false, diff, err);
}
