/* profiles.c - a profile of our own JSON: its stacks, or only the summary of its functions. */
#include "parsers/formats/report/parts.h"
#include "parsers/text/diagnostics.h"

#include <math.h>

#define LARGEST_WEIGHT 1e100 /* so that every sum is finite */
#define ROUNDING 1e-9        /* as a share of the total */

static double weight_at(const struct json_place *object, const char *key, struct unit unit)
{
    const struct json_place member = place_member(object, key);
    const double weight = place_amount(&member, unit);

    if (weight < 0 || weight > LARGEST_WEIGHT)
        place_refuse(&member, weight < 0 ? "may not be negative" : "is too large");
    return weight;
}

/* They get the numbers that they have in the list. */
static void name_functions(const struct json_place *functions, struct profile *profile)
{
    static const char *const keys[] = {"name", "module", "self", "total", NULL};

    for (size_t i = 0; i < place_length(functions); i++) {
        const struct json_place function = place_item(functions, i);
        if (!place_is_object_of(&function, keys))
            return;

        const char *name = member_text(&function, "name", function.reader->was_printed ? "" : NULL);
        const char *module = member_text(&function, "module", "");
        if (profile_function(profile, slice_of(name), slice_of(module)) != i)
            place_refuse(&function, "an earlier function has this name and module");
    }
}

/* A function goes by its name, or by its position among the `listed_count` that were listed. */
static uint32_t function_at(const struct json_place *place, struct profile *profile,
                            size_t listed_count)
{
    return json_is_number(place->value)
               ? (uint32_t)place_index(place, listed_count)
               : profile_function(profile, slice_of(place_text(place, NULL)), SLICE(""));
}

static void add_lines(const struct json_place *item, struct profile *profile, size_t listed_count,
                      struct unit unit)
{
    static const char *const keys[] = {"function", "file", "line", "self", NULL};
    const struct json_place lines = place_member(item, "lines");

    for (size_t i = 0; i < place_length(&lines); i++) {
        const struct json_place entry = place_item(&lines, i);
        const struct json_place function = place_member(&entry, "function");
        const struct json_place number = place_member(&entry, "line");
        if (!place_is_object_of(&entry, keys))
            return;

        struct line_weight line = {.function = function_at(&function, profile, listed_count)};
        line.place.file = slice_of(member_text(&entry, "file", ""));
        line.place.line = (uint32_t)place_index(&number, (size_t)UINT32_MAX + 1);
        line.self = weight_at(&entry, "self", unit);
        annotation_add_line(&profile->annotation, line);
    }
}

static void add_stack(const struct json_place *stack, struct profile *profile, size_t listed_count,
                      struct unit unit)
{
    static const char *const keys[] = {"frames", "weight", "inlined", NULL};
    struct report_reader *reader = stack->reader;
    const struct json_place frames = place_member(stack, "frames");
    const struct json_place inlined = place_member(stack, "inlined");
    uint32_t node = PROFILE_ROOT;
    size_t marked = 0;

    if (place_is_object_of(stack, keys) && !frames.value)
        place_refuse(&frames, "is missing");
    if (!reader->failed)
        reader->failed =
            !stack_depth_is_allowed(reader->job->limits, place_length(&frames), 0, reader->err) ||
            !arena_within_budget(profile->arena, 0, reader->err);
    for (size_t i = 0; i < place_length(&frames); i++) {
        const struct json_place frame = place_item(&frames, i);
        const struct json_place mark = place_item(&inlined, marked);
        node = profile_child(profile, node, function_at(&frame, profile, listed_count));
        if (mark.value && place_index(&mark, place_length(&frames)) == i) {
            annotation_mark_inlined(&profile->annotation, node);
            marked++;
        }
    }
    if (marked != place_length(&inlined))
        place_refuse(&inlined, "must list positions in \"frames\", in rising order");
    profile_add_weight(profile, node, weight_at(stack, "weight", unit));
}

static void add_flat_weights(const struct json_place *functions, struct profile *profile,
                             struct unit unit)
{
    profile->stacks_are_partial = true;
    for (uint32_t i = 0; i < place_length(functions); i++) {
        const struct json_place function = place_item(functions, i);
        profile_add_weight(profile, profile_child(profile, PROFILE_ROOT, i),
                           weight_at(&function, "self", unit));
    }
}

/* What the stacks do not show of an inclusive weight is kept as stated. */
static void state_totals(const struct json_place *functions, struct profile *profile,
                         struct unit unit)
{
    struct arena *scratch = arena_child(profile->arena);
    const struct function_weight *weights = profile_summarize(scratch, profile);
    const double rounding = profile->total * ROUNDING;

    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct json_place function = place_item(functions, weights[i].function);
        if (place_member(&function, "self").value &&
            fabs(weight_at(&function, "self", unit) - weights[i].self) > rounding)
            place_refuse(&function, "\"self\" is not what the stacks add up to");
        if (!place_member(&function, "total").value)
            continue;

        const double total = weight_at(&function, "total", unit);
        if (total < weights[i].total - rounding && !function.reader->was_printed)
            place_refuse(&function, "\"total\" is less than its self weight or its stacks");
        if (total != weights[i].total)
            profile->functions.items[weights[i].function].stated_total = total;
    }
    arena_free(scratch);
}

/* Weight that is in no function is that of samples without frames. */
static void set_total(const struct json_place *item, struct profile *profile, struct unit unit)
{
    const double total = weight_at(item, "total", unit);
    const double rest = total - profile->total;

    if (rest > total * ROUNDING)
        profile_add_weight(profile, PROFILE_ROOT, rest);
    else if (-rest > total * ROUNDING && !item->reader->was_printed)
        place_refuse(item, "\"total\" is less than the sum of the weights");
    profile->total = total;
}

static void set_recordings(const struct json_place *item, struct profile *profile)
{
    const struct json_place member = place_member(item, "recordings");

    if (!member.value)
        return;
    profile->recordings = place_index(&member, (size_t)UINT32_MAX + 1);
    if (profile->recordings == 0)
        place_refuse(&member, "must be 1 or more");
}

void report_read_profile(const struct json_place *item)
{
    static const char *const keys[] = {
        "test",           "event",      "unit",  "stacks",     "functions", "total",
        "partial_stacks", "incomplete", "lines", "recordings", NULL};
    struct report *report = item->reader->report;
    const size_t known = report->profiles.count;

    if (!place_is_object_of(item, keys))
        return;

    const struct unit unit = member_unit(item, "unit", "count");
    const struct json_place functions = place_member(item, "functions");
    const struct json_place stacks = place_member(item, "stacks");
    struct profile *profile = report_profile(report, slice_of(member_text(item, "test", "")),
                                             slice_of(member_text(item, "event", NULL)), unit.base);
    if (report->profiles.count == known)
        place_refuse(item, "an earlier profile has this test and event");
    if (!functions.value && !stacks.value)
        place_refuse(item, "needs \"stacks\" or \"functions\"");
    profile->stacks_are_partial = member_flag(item, "partial_stacks");
    profile->is_incomplete = member_flag(item, "incomplete");
    set_recordings(item, profile);
    name_functions(&functions, profile);
    for (size_t i = 0; i < place_length(&stacks); i++) {
        const struct json_place stack = place_item(&stacks, i);
        add_stack(&stack, profile, place_length(&functions), unit);
    }
    if (!stacks.value)
        add_flat_weights(&functions, profile, unit);
    add_lines(item, profile, place_length(&functions), unit);
    if (!item->reader->failed)
        state_totals(&functions, profile, unit);
    if (place_member(item, "total").value)
        set_total(item, profile, unit);
}
