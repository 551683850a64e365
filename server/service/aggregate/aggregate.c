#include "service/aggregate/aggregate.h"

#include "base/sort.h"
#include "base/text_sort.h"
#include "model/unit.h"
#include "store/samples/samples.h"

struct latest_group {
    uint32_t section; /* plus one, so that zero is none */
    uint32_t number;
};

struct gatherer {
    struct db *db;
    struct arena *arena;
    const struct catalog *catalog;
    const struct limits *limits;
    const struct grouping *grouping;
    struct groups *groups;
    const char **units; /* by test slot; NULL for a test that is not wanted */

    /* A group is a test (or all) within a section: a machine (or all) at a revision (or all). */
    struct key_map section_numbers;
    struct key_map group_numbers; /* only if they go by revision */
    struct latest_group *latest;  /* by test slot */

    struct arena *held; /* has the groups' samples, until they move to the spool */
    size_t held_count;
    struct spool *spool;

    /* The machine that is being read. */
    const struct machine *machine;
    struct run_places runs;
    struct key_map run_indexes;

    /* The run that is being read, whose series come in long stretches. */
    int64_t run_id;
    const struct run_place *run; /* NULL if it is not wanted */
    uint32_t section;
    struct group *group; /* of its last series, or NULL */
};

static size_t count_wanted_tests(const struct catalog *catalog, const struct grouping *grouping)
{
    return grouping->tests ? grouping->tests->count : catalog->tests.count;
}

/* Those of the wanted tests that have the metric. */
static struct integers select_tests(struct gatherer *gatherer)
{
    const struct catalog *catalog = gatherer->catalog;
    const struct integers *wanted = gatherer->grouping->tests;
    struct integers slots = {0};

    gatherer->units = ARENA_ARRAY(gatherer->arena, const char *, catalog->tests.count);
    for (size_t i = 0; i < count_wanted_tests(catalog, gatherer->grouping); i++) {
        const uint32_t test = wanted ? (uint32_t)wanted->items[i] : (uint32_t)i;
        const struct test_metric *entry =
            catalog_test_metric(catalog, test, gatherer->grouping->metric);
        gatherer->units[test] = entry ? entry->unit : NULL;
        if (entry && wanted)
            ARRAY_APPEND(gatherer->arena, &slots, test);
    }
    return slots;
}

/* Machines are read in turn, so only a revision's section can come round again. Without those, no
 * hash table is needed, which with many tests would miss the processor's cache for each series. */
static uint32_t group_number(struct gatherer *gatherer, uint32_t section, uint32_t test)
{
    struct latest_group *latest = &gatherer->latest[test];

    if (gatherer->grouping->by_revision)
        return key_map_add(&gatherer->group_numbers, key_pair(section, test));
    if (latest->section != section + 1)
        *latest = (struct latest_group){section + 1, (uint32_t)gatherer->groups->count};
    return latest->number;
}

static struct group *find_group(struct gatherer *gatherer, uint32_t section,
                                const struct run_place *run, uint32_t test)
{
    const struct grouping *grouping = gatherer->grouping;
    struct groups *groups = gatherer->groups;
    const uint32_t number = group_number(gatherer, section, grouping->by_test ? test : 0);

    if (number == groups->count)
        ARRAY_APPEND(
            gatherer->arena, groups,
            (struct group){
                .machine = grouping->by_machine ? gatherer->machine : NULL,
                .test = grouping->by_test ? gatherer->catalog->tests.items[test].name : NULL,
                .revision = grouping->by_revision ? run->revision : NULL,
                .position = grouping->by_revision ? run->position : SLICE(""),
                .unit = gatherer->units[test],
            });
    return &groups->items[number];
}

/* LNT reports give counters no unit. */
static bool is_count(const char *unit)
{
    return !*unit || strcmp(unit, "count") == 0;
}

static bool convert_from(struct group *group, size_t first, const char *unit, struct error *err)
{
    if (is_count(unit) && is_count(group->unit))
        return true;
    for (size_t i = first; i < group->samples.count; i++)
        if (!unit_convert(unit, group->unit, &group->samples.items[i])) {
            error_format(err, ERROR_CONFLICT, 0,
                         "the metric is in \"%s\" for some of these tests and in \"%s\" for "
                         "others",
                         group->unit, unit);
            error_name_parameter(err, "test", "add test to group_by, or narrow it with test=");
            return false;
        }
    return true;
}

static bool move_to_spool(struct gatherer *gatherer, struct error *err)
{
    for (size_t i = 0; i < gatherer->groups->count; i++) {
        struct group *group = &gatherer->groups->items[i];
        if (!spill_add(gatherer->arena, &group->spill, gatherer->spool, &group->samples, err))
            return false;
        group->samples = (struct doubles){0};
    }
    arena_clear(gatherer->held);
    gatherer->held_count = 0;
    return true;
}

static void enter_run(struct gatherer *gatherer, int64_t id)
{
    const struct grouping *grouping = gatherer->grouping;
    const uint32_t index = key_map_find(&gatherer->run_indexes, (uint64_t)id);

    gatherer->run_id = id;
    gatherer->run = index < gatherer->runs.count ? &gatherer->runs.items[index] : NULL;
    gatherer->group = NULL;
    if (gatherer->run)
        gatherer->section = key_map_add(
            &gatherer->section_numbers,
            key_pair(grouping->by_machine ? (uint32_t)gatherer->machine->id : 0,
                     grouping->by_revision ? (uint32_t)gatherer->run->revision_number : 0));
}

static bool gather_series(const struct samples *samples, void *state, struct error *err)
{
    struct gatherer *gatherer = state;
    const char *unit =
        samples->test < gatherer->catalog->tests.count ? gatherer->units[samples->test] : NULL;

    if (samples->run_id != gatherer->run_id)
        enter_run(gatherer, samples->run_id);
    if (!gatherer->run || !unit)
        return true;
    if (!gatherer->group || gatherer->grouping->by_test)
        gatherer->group = find_group(gatherer, gatherer->section, gatherer->run, samples->test);

    struct group *group = gatherer->group;
    const size_t first = group->samples.count;
    const size_t capacity = group->samples.capacity;
    samples_add_passing(samples, gatherer->held, &group->samples);
    gatherer->held_count += group->samples.count - first;
    if ((unit != group->unit && !convert_from(group, first, unit, err)) ||
        (gatherer->held_count > gatherer->groups->most_held && !move_to_spool(gatherer, err)))
        return false;
    return (capacity > 0 && capacity == group->samples.capacity) ||
           (limits_allow_rows(gatherer->limits, gatherer->groups->count, err) &&
            arena_within_budget(gatherer->arena, 0, err));
}

static bool select_runs(struct gatherer *gatherer, struct error *err)
{
    const struct grouping *grouping = gatherer->grouping;
    struct run_places *runs = &gatherer->runs;
    size_t kept = 0;

    runs->count = 0;
    gatherer->run_indexes = key_map_in(gatherer->arena);
    if (!runs_in_range(gatherer->db, gatherer->machine->id, &grouping->range, runs, err))
        return false;
    for (size_t i = 0; i < runs->count; i++) {
        if (name_passes(runs->items[i].revision, grouping->revision_pattern)) {
            key_map_add(&gatherer->run_indexes, (uint64_t)runs->items[i].id);
            runs->items[kept++] = runs->items[i];
        }
    }
    runs->count = kept;
    return true;
}

static bool gather_machine(struct gatherer *gatherer, const struct integers *tests,
                           struct error *err)
{
    const struct grouping *grouping = gatherer->grouping;
    const struct history_range *range = &grouping->range;
    const bool is_whole = !grouping->revision_pattern && !*range->branch && !range->last &&
                          !range->from.length && slice_equal(range->to, POSITION_LAST);

    if (!select_runs(gatherer, err))
        return false;

    const struct integers run_ids = run_places_ids(gatherer->arena, &gatherer->runs);
    const struct sample_query query = {
        .machine_id = gatherer->machine->id,
        .runs = is_whole ? NULL : &run_ids,
        .metrics = ONE_INTEGER(grouping->metric),
        .tests = grouping->tests ? tests : NULL,
    };
    return samples_scan(gatherer->db, &query, gather_series, gatherer, err);
}

static int compare_machines(const void *left, const void *right)
{
    const struct machine *a = left;
    const struct machine *b = right;
    const int by_name = strcmp(a->name, b->name);

    return by_name ? by_name : (a->number > b->number) - (a->number < b->number);
}

/* In the order that their groups are to have. */
static struct machines machines_to_read(struct arena *arena, const struct grouping *grouping)
{
    struct machines machines = {0};

    for (size_t i = 0; i < grouping->machines.count; i++)
        ARRAY_APPEND(arena, &machines, grouping->machines.items[i]);
    if (grouping->by_machine)
        ARRAY_SORT(&machines, compare_machines);
    return machines;
}

static const char *test_of(const void *group)
{
    const char *test = ((const struct group *)group)->test;

    return test ? test : "";
}

static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left;
    const struct group *b = right;

    return a->test != b->test ? strcmp(a->test, b->test) : slice_compare(a->position, b->position);
}

/* The groups of a machine stand together already. */
static void sort_groups(struct groups *groups)
{
    for (size_t first = 0, end = 0; first < groups->count; first = end) {
        while (end < groups->count && groups->items[end].machine == groups->items[first].machine)
            end++;
        sort_by_text(groups->arena, groups->items + first, end - first, sizeof *groups->items,
                     &(struct text_order){test_of, compare_groups});
    }
}

static bool gather_all(struct db *db, const struct catalog *catalog, const struct limits *limits,
                       const struct grouping *grouping, struct groups *groups, struct error *err)
{
    struct arena *arena = db_arena(db);
    struct gatherer gatherer = {
        .db = db,
        .arena = arena,
        .catalog = catalog,
        .limits = limits,
        .grouping = grouping,
        .groups = groups,
        .section_numbers = key_map_in(arena),
        .group_numbers = key_map_in(arena),
        .latest = ARENA_ARRAY(arena, struct latest_group, catalog->tests.count),
        .held = arena_child(arena),
        .spool = spool_new(arena),
    };
    const struct integers tests = select_tests(&gatherer);
    const struct machines machines = machines_to_read(arena, grouping);
    size_t kept = 0;

    /* The arrays of samples take up to an eighth of what a request may have. */
    *groups =
        (struct groups){.arena = arena, .most_held = limits->request_memory / 16 / sizeof(double)};
    for (size_t i = 0; i < machines.count; i++) {
        gatherer.machine = &machines.items[i];
        if (!gather_machine(&gatherer, &tests, err))
            return false;
    }
    if (spool_size(gatherer.spool) > 0 && !move_to_spool(&gatherer, err))
        return false;
    for (size_t i = 0; i < groups->count; i++)
        if (groups->items[i].samples.count > 0 || groups->items[i].spill.count > 0)
            groups->items[kept++] = groups->items[i];
    groups->count = kept;
    sort_groups(groups);
    return true;
}

struct named_test {
    const char *name;
    int64_t slot;
};

struct named_tests {
    ARRAY_FIELDS(struct named_test);
};

static const char *name_of(const void *test)
{
    return ((const struct named_test *)test)->name;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(name_of(left), name_of(right));
}

/* Those of the wanted tests that have the metric. */
static struct named_tests tests_by_name(struct arena *arena, const struct catalog *catalog,
                                        const struct grouping *grouping)
{
    const size_t count = count_wanted_tests(catalog, grouping);
    struct named_tests tests = {ARENA_ARRAY(arena, struct named_test, count), 0, count};

    for (size_t i = 0; i < count; i++) {
        const uint32_t slot = grouping->tests ? (uint32_t)grouping->tests->items[i] : (uint32_t)i;
        if (catalog_test_metric(catalog, slot, grouping->metric))
            tests.items[tests.count++] = (struct named_test){catalog->tests.items[slot].name, slot};
    }
    sort_by_text(arena, tests.items, tests.count, sizeof *tests.items,
                 &(struct text_order){name_of, compare_names});
    return tests;
}

static struct integers first_slots(struct arena *arena, const struct named_tests *tests,
                                   size_t count)
{
    struct integers slots = {0};

    for (size_t i = 0; i < count; i++)
        ARRAY_APPEND(arena, &slots, tests->items[i].slot);
    ARRAY_SORT(&slots, compare_int64);
    return slots;
}

static bool goes_by_test_first(const struct grouping *grouping)
{
    return grouping->by_test && (!grouping->by_machine || grouping->machines.count == 1);
}

/* An early page needs only the first tests by name. Some of those may have no samples here, so
 * more are tried until the page is full, or until reading all of them costs about as much. */
bool groups_gather(struct db *db, const struct catalog *catalog, const struct limits *limits,
                   const struct grouping *grouping, struct groups *groups, struct error *err)
{
    enum { GROWTH = 8, LEAST_SAVING = 32 };

    if (!grouping->groups_read || !goes_by_test_first(grouping) ||
        grouping->groups_read > count_wanted_tests(catalog, grouping) / LEAST_SAVING)
        return gather_all(db, catalog, limits, grouping, groups, err);

    const struct named_tests tests = tests_by_name(db_arena(db), catalog, grouping);
    for (size_t count = grouping->groups_read; count <= tests.count / LEAST_SAVING;
         count *= GROWTH) {
        const struct integers slots = first_slots(db_arena(db), &tests, count);
        struct grouping narrowed = *grouping;
        narrowed.tests = &slots;
        if (!gather_all(db, catalog, limits, &narrowed, groups, err))
            return false;
        if (groups->count >= grouping->groups_read)
            return true;
    }
    return gather_all(db, catalog, limits, grouping, groups, err);
}

/* Groups are read in order, and after sorting their names and samples lie all over memory. */
static void prefetch_after(const struct groups *groups, const struct group *group)
{
    enum { AHEAD = 4 };

    if (groups->items + groups->count - group > AHEAD) {
        __builtin_prefetch(group[AHEAD].test);
        __builtin_prefetch(group[AHEAD].samples.items);
    }
}

bool group_summarize(const struct groups *groups, struct group *group, struct summary *summary,
                     struct error *err)
{
    prefetch_after(groups, group);
    if (group->spill.count > 0)
        return spill_summarize(groups->arena, &group->spill, groups->most_held, summary, err);
    *summary = summarize(group->samples.items, group->samples.count);
    return true;
}
