/* series.c - one function's weight in a test's profiles, revision by revision. */
#include "base/utf8.h"
#include "model/debug_coverage.h"
#include "model/unit.h"
#include "service/profiles/choice.h"
#include "store/function_weights.h"

#include <math.h>

struct weights {
    bool is_found;
    double self, total;
};

/* The function in one run. */
struct reading {
    const struct run_place *place;
    const struct detail *profile;
    struct weights named, plain; /* with and without inlined frames */
    const char *module;          /* NULL if the function is not there */
    struct debug_coverage coverage;
    bool has_namesakes;                /* in other modules */
    bool meets_inlining;               /* it is inlined, or holds inlined code */
    double self, total, profile_total; /* sums over the recordings */
    size_t recordings;
};

struct readings {
    ARRAY_FIELDS(struct reading);
};

/* The profiles come first, because a machine may have very many runs of other tests. */
static bool find_profiled_runs(struct db *db, const struct profile_query *query,
                               const struct machine *machine, const struct history_range *range,
                               struct run_places *runs, struct error *err)
{
    struct details profiles = {0};
    struct integers ids = {0};
    struct run_places places = {0};

    if (!profiles_of_test(db, query->catalog, machine->id, query->test, NULL, &profiles, err))
        return false;
    for (size_t i = 0; i < profiles.count; i++)
        ARRAY_APPEND(db_arena(db), &ids, profiles.items[i].run_id);
    if (!runs_with_ids(db, machine->id, &ids, &places, err))
        return false;
    for (size_t i = 0; i < places.count; i++) {
        const struct run_place *place = &places.items[i];
        if (strcmp(place->branch, range->branch) == 0 &&
            slice_compare(place->position, range->from) >= 0 &&
            slice_compare(place->position, range->to) <= 0)
            ARRAY_APPEND(db_arena(db), runs, *place);
    }
    return runs->count > 0 ||
           error_set(err, ERROR_NOT_FOUND, 0,
                     "test \"%s\" has no profile on machine \"%s\" in this stretch of history; "
                     "upload perf.data, the output of perf report or perf script, or a massif file",
                     query->catalog->tests.items[query->test].name, machine->name);
}

static bool is_at_same_revision(const struct reading *a, const struct reading *b)
{
    return a->place->revision_number == b->place->revision_number;
}

/* The runs that have one of the profiles, at the `last` (or with 0, all) of their revisions. */
static struct readings plan_readings(struct arena *arena, const struct run_places *runs,
                                     const struct details *profiles, size_t last)
{
    struct key_map numbers = key_map_in(arena);
    struct readings readings = {0};

    for (size_t i = 0; i < profiles->count; i++)
        key_map_add(&numbers, (uint64_t)profiles->items[i].run_id);
    for (size_t i = 0; i < runs->count; i++) {
        const uint32_t number = key_map_find(&numbers, (uint64_t)runs->items[i].id);
        if (number != MAP_ABSENT)
            ARRAY_APPEND(
                arena, &readings,
                (struct reading){.place = &runs->items[i], .profile = &profiles->items[number]});
    }
    for (size_t first = readings.count, left = last; last && first-- > 1;)
        if (!is_at_same_revision(&readings.items[first - 1], &readings.items[first]) && !--left)
            return (struct readings){readings.items + first, readings.count - first, 0};
    return readings;
}

static struct weights weigh(const struct profile *profile, const char *name)
{
    struct weights weights = {0};
    bool *is_named = ARENA_ARRAY(profile->arena, bool, profile->functions.count);
    bool *is_inside = ARENA_ARRAY(profile->arena, bool, profile->nodes.count);
    double stated_total = NAN;

    for (size_t i = 0; i < profile->functions.count; i++)
        if (strcmp(profile->functions.items[i].name, name) == 0) {
            weights.is_found = is_named[i] = true;
            stated_total = fmax(stated_total, profile->functions.items[i].stated_total);
        }
    for (size_t i = PROFILE_ROOT + 1; weights.is_found && i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        is_inside[i] = is_named[node->function] || is_inside[node->parent];
        weights.self += is_named[node->function] ? node->self : 0;
        weights.total += is_inside[i] ? node->self : 0;
    }
    if (!isnan(stated_total))
        weights.total = fmax(stated_total, weights.self);
    return weights;
}

static struct name_map copy_names(struct arena *arena, const struct name_map *names)
{
    struct name_map copy = name_map_in(arena);

    for (size_t i = 0; i < names->names.count; i++)
        name_map_add(&copy, names->names.items[i]);
    return copy;
}

static bool meets_inlining(const struct profile *profile, uint32_t function)
{
    const struct profile_node *nodes = profile->nodes.items;

    for (uint32_t i = PROFILE_ROOT + 1; i < profile->nodes.count; i++)
        if (annotation_is_inlined(&profile->annotation, i) &&
            (nodes[i].function == function ||
             (nodes[i].parent != PROFILE_ROOT && nodes[nodes[i].parent].function == function)))
            return true;
    return false;
}

/* All that a flat copy can tell. The profile's arena is used for scratch. */
static void take_flat(struct arena *arena, const struct profile *profile, const char *name,
                      struct reading *reading)
{
    const struct debug_coverage coverage = debug_coverage_of(profile->arena, profile);

    reading->named = reading->plain = weigh(profile, name);
    reading->profile_total = profile->total;
    reading->recordings = profile->recordings;
    reading->coverage = (struct debug_coverage){copy_names(arena, &coverage.described),
                                                copy_names(arena, &coverage.others)};
    for (uint32_t i = 0; i < profile->functions.count && !reading->has_namesakes; i++) {
        if (strcmp(profile->functions.items[i].name, name) != 0)
            continue;
        reading->has_namesakes = reading->module != NULL;
        if (!reading->has_namesakes) {
            reading->module = arena_copy(arena, profile->functions.items[i].module);
            reading->meets_inlining = meets_inlining(profile, i);
        }
    }
}

static void take_listed(struct arena *arena, const struct listed_function *listed,
                        struct reading *reading)
{
    reading->named = (struct weights){true, listed->self, listed->inclusive};
    reading->plain = (struct weights){true, listed->plain_self, listed->plain_inclusive};
    reading->profile_total = listed->profile_total;
    reading->recordings = listed->recordings;
    reading->module = listed->module;
    reading->coverage = (struct debug_coverage){name_map_in(arena), name_map_in(arena)};
    if (listed->is_described)
        name_map_add(&reading->coverage.described, slice_of(listed->module));
}

/* Takes the readings of the profiles whose stored top functions have this one. */
static bool take_from_top_functions(struct db *db, const struct function_series *series,
                                    struct readings *readings, struct error *err)
{
    struct arena *arena = db_arena(db);
    struct listed_function *listed = ARENA_ARRAY(arena, struct listed_function, readings->count);
    struct details profiles = {0};

    if (readings->count == 0 || !utf8_is_valid(slice_of(series->function)))
        return true;
    for (size_t i = 0; i < readings->count; i++)
        ARRAY_APPEND(arena, &profiles, *readings->items[i].profile);
    if (!function_weights_find(db, series->machine->id, &profiles, series->function, listed, err))
        return false;
    for (size_t i = 0; i < readings->count; i++)
        if (listed[i].module)
            take_listed(arena, &listed[i], &readings->items[i]);
    return true;
}

static bool lacks_debug_information(const struct reading *reading, const char *module)
{
    return debug_coverage_lacks(&reading->coverage, reading->module ? reading->module : module);
}

/* The module of the function where it was last seen. */
static const char *latest_module(const struct readings *readings)
{
    for (size_t i = readings->count; i-- > 0;)
        if (readings->items[i].module)
            return readings->items[i].module;
    return "";
}

static bool some_lack_debug_information(const struct readings *readings)
{
    const char *module = latest_module(readings);

    for (size_t i = 0; i < readings->count; i++)
        if (lacks_debug_information(&readings->items[i], module))
            return true;
    return false;
}

/* Gives each reading the weights that compare with the others', and drops those that have none. */
static void make_comparable(struct readings *readings)
{
    const char *module = latest_module(readings);
    const bool is_mixed = some_lack_debug_information(readings);
    bool is_inlined = false;
    size_t kept = 0;

    for (size_t i = 0; i < readings->count; i++)
        is_inlined |= readings->items[i].named.is_found && !readings->items[i].plain.is_found;
    for (size_t i = 0; i < readings->count; i++) {
        struct reading reading = readings->items[i];
        const bool takes_plain = is_mixed && reading.plain.is_found;
        const struct weights weights = takes_plain ? reading.plain : reading.named;
        reading.self = weights.self;
        reading.total = weights.total;
        if (weights.is_found || !is_inlined || !lacks_debug_information(&reading, module))
            readings->items[kept++] = reading;
    }
    readings->count = kept;
}

static bool convert(struct reading *reading, const char *unit, struct error *err)
{
    const char *from = reading->profile->unit;

    return (unit_convert(from, unit, &reading->self) && unit_convert(from, unit, &reading->total) &&
            unit_convert(from, unit, &reading->profile_total)) ||
           error_set(err, ERROR_CONFLICT, 0,
                     "the profile at revision \"%s\" is in \"%s\" and a later one in \"%s\"; "
                     "choose one stretch with \"from\" and \"to\"",
                     reading->place->revision, from, unit);
}

static bool take_from_flat_copies(struct db *db, struct arena *scratch,
                                  const struct function_series *series, struct readings *readings,
                                  struct error *err)
{
    for (size_t i = 0; i < readings->count; i++, arena_clear(scratch)) {
        struct reading *reading = &readings->items[i];
        if (reading->named.is_found)
            continue;

        const struct profile *profile =
            detail_read_flat_profile(db, scratch, series->machine->id, reading->profile, err);
        if (!profile)
            return false;
        take_flat(db_arena(db), profile, series->function, reading);
    }
    return true;
}

/* A flat copy cannot fold inlined frames, and adds up the stated totals of namesakes. */
static bool take_from_stacks(struct db *db, struct arena *scratch,
                             const struct function_series *series, struct readings *readings,
                             struct error *err)
{
    const bool is_mixed = some_lack_debug_information(readings);

    for (size_t i = 0; i < readings->count; i++, arena_clear(scratch)) {
        struct reading *reading = &readings->items[i];
        if (!reading->has_namesakes && !(is_mixed && reading->meets_inlining))
            continue;

        const struct profile *profile =
            detail_read_profile(db, scratch, series->machine->id, reading->profile, err);
        if (!profile)
            return false;
        reading->named = reading->plain = weigh(profile, series->function);
        if (is_mixed)
            reading->plain = weigh(profile_without_inlined(scratch, profile), series->function);
    }
    return true;
}

static bool take_readings(struct db *db, const struct suite *suite,
                          const struct function_series *series, struct readings *readings,
                          struct error *err)
{
    struct arena *scratch = arena_child(db_arena(db));
    bool is_found = false;

    if (!take_from_top_functions(db, series, readings, err) ||
        !take_from_flat_copies(db, scratch, series, readings, err) ||
        !take_from_stacks(db, scratch, series, readings, err))
        return false;
    for (size_t i = 0; i < readings->count; i++)
        is_found |= readings->items[i].named.is_found;
    make_comparable(readings);
    for (size_t i = 0; i < readings->count; i++)
        if (!convert(&readings->items[i], series->unit, err))
            return false;
    return is_found || error_set(err, ERROR_NOT_FOUND, 0,
                                 "none of these %zu profiles has a function \"%s\"; "
                                 "/api/v1/suites/%s/profile lists the functions",
                                 readings->count,
                                 slice_excerpt(scratch, slice_of(series->function)), suite->name);
}

static struct function_point point_of(struct arena *arena, const struct reading *readings,
                                      size_t count)
{
    double *selves = ARENA_ARRAY(arena, double, count);
    struct function_point point = {0};
    size_t recordings = 0;
    double self = 0;

    for (size_t i = 0; i < count; i++) {
        ARRAY_APPEND(arena, &point.runs, readings[i].place->number);
        selves[i] = readings[i].self / (double)readings[i].recordings;
        recordings += readings[i].recordings;
        self += readings[i].self;
        point.total += readings[i].total;
        point.profile_total += readings[i].profile_total;
    }
    point.first = readings[0].place;
    point.self = summarize(selves, count);
    point.self.n = recordings;
    point.self.mean = self / (double)recordings;
    point.total /= (double)recordings;
    point.profile_total /= (double)recordings;
    return point;
}

bool profiles_read_series(struct db *db, const struct suite *suite,
                          const struct profile_query *query, const struct history_range *range,
                          const struct limits *limits, struct function_series *series,
                          struct error *err)
{
    struct arena *arena = db_arena(db);
    struct run_places runs = {0};
    struct profile_choice choice;

    if (!find_profiled_runs(db, query, series->machine, range, &runs, err) ||
        !profiles_choose(db, query, series->machine->id, &runs, &choice, err) ||
        !profiles_check_whole(&choice, &runs, err))
        return false;

    struct readings readings = plan_readings(arena, &runs, &choice.profiles, range->last);
    series->test = query->catalog->tests.items[query->test].name;
    series->event = choice.event;
    series->unit = readings.count ? readings.items[readings.count - 1].profile->unit : "";
    if (!limits_allow_rows(limits, readings.count, err) ||
        !take_readings(db, suite, series, &readings, err))
        return false;
    for (size_t first = 0, end = 0; first < readings.count; first = end) {
        while (end < readings.count &&
               is_at_same_revision(&readings.items[first], &readings.items[end]))
            end++;
        ARRAY_APPEND(arena, &series->points, point_of(arena, &readings.items[first], end - first));
    }
    return true;
}
