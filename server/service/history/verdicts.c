#include "service/history/verdicts.h"

#include "analysis/lnt_verdict.h"
#include "store/samples/samples.h"

enum {
    COMPARED_REVISIONS = 10,
    MANY_SERIES =
        128, /* from here on, a second statement costs less than the rows that it spares */
};

/* One series, now and before. */
struct sides {
    const struct measurement *submitted; /* or NULL */
    struct doubles previous;             /* those that count, back to front */
    bool had_value;
    bool is_settled; /* older revisions cannot change its verdict */
    bool failed;     /* these two are of the revision just before: as a status, it said so... */
    bool same_hash;  /* ...or as a hash, it was what it is now */
};

struct judge {
    struct arena *arena;
    const struct catalog *catalog;
    struct sides **series; /* by index in catalog->test_metrics; NULL if neither side has it */
    bool *has_test, *has_metric; /* by slot */
    size_t revisions;            /* at most, that are compared with */
    struct key_map latest_runs;  /* the ids of the runs of the revision just before */
    int64_t run_id;              /* these two spare a lookup for each series */
    bool is_latest;
    struct doubles current; /* used again for each series */
};

static struct sides *add_sides(struct judge *judge, const struct test_metric *entry)
{
    struct sides **sides = &judge->series[entry - judge->catalog->test_metrics.items];

    judge->has_test[entry->test] = judge->has_metric[entry->metric] = true;
    if (!*sides)
        *sides = ARENA_NEW(judge->arena, struct sides);
    return *sides;
}

static struct sides *find_sides(const struct judge *judge, const struct test_metric *entry)
{
    return entry ? judge->series[entry - judge->catalog->test_metrics.items] : NULL;
}

/* A test's statuses or hashes; `metric` is MAP_ABSENT where there are none. */
static const struct sides *companion(const struct judge *judge, uint32_t test, uint32_t metric)
{
    return metric == MAP_ABSENT || !judge->has_metric[metric]
               ? NULL
               : find_sides(judge, catalog_test_metric(judge->catalog, test, metric));
}

static void reverse(struct doubles *values, size_t first)
{
    for (size_t end = values->count; first + 1 < end; first++, end--) {
        const double value = values->items[first];
        values->items[first] = values->items[end - 1];
        values->items[end - 1] = value;
    }
}

static void note_latest(struct sides *sides, const struct samples *samples)
{
    const struct measurement *hash = sides->submitted;
    const char *now = hash && hash->kind == METRIC_HASH ? hash->texts.items[0] : NULL;
    const char *before = now ? sample_text(samples, 0) : NULL;

    sides->same_hash |= before && *before && strcmp(now, before) == 0;
    for (size_t i = 0; i < samples->count; i++)
        sides->failed |= sample_value(samples, i) == STATUS_FAIL;
}

static bool add_earlier(const struct samples *samples, void *state, struct error *err)
{
    enum { FEW_SAMPLES = 32 };
    struct judge *judge = state;
    const struct test_metric *entry =
        catalog_test_metric(judge->catalog, samples->test, samples->metric);

    if (!entry)
        return true;
    if (samples->run_id != judge->run_id) {
        judge->run_id = samples->run_id;
        judge->is_latest =
            key_map_find(&judge->latest_runs, (uint64_t)samples->run_id) != MAP_ABSENT;
    }

    struct sides *sides = add_sides(judge, entry);
    struct doubles *previous = &sides->previous;
    const size_t first = previous->count;
    const size_t capacity = previous->capacity;
    if (sides->is_settled)
        return true;
    if (judge->is_latest)
        note_latest(sides, samples);
    if (judge->catalog->metrics.items[entry->metric].kind != METRIC_REAL)
        return true;
    /* Most series are as long at each revision, and then never grow. */
    if (!sides->had_value && samples->count <= FEW_SAMPLES) {
        previous->capacity = samples->count * judge->revisions;
        previous->items = arena_grow(judge->arena, NULL, 0, previous->capacity * sizeof(double));
    }
    sides->had_value = true;
    samples_add_passing(samples, judge->arena, previous);
    reverse(previous, first);
    return previous->capacity == capacity || arena_within_budget(judge->arena, 0, err);
}

/* Fills judge->current, and says whether the test fails. */
static bool gather_current(struct judge *judge, const struct measurement *values,
                           const struct measurement *status)
{
    const size_t statuses = status ? status->samples.count : 0;
    bool fails = false;

    judge->current.count = 0;
    for (size_t i = 0; values && i < values->samples.count; i++)
        if (!isnan(values->samples.items[i]) && !(i < statuses && status->samples.items[i] > 0))
            ARRAY_APPEND(judge->arena, &judge->current, values->samples.items[i]);
    for (size_t i = 0; i < statuses; i++)
        fails |= status->samples.items[i] == STATUS_FAIL;
    return fails;
}

/* `entry` may be NULL. The result lasts until the next call. */
static struct lnt_series series_of(struct judge *judge, uint32_t test, const struct metric *metric,
                                   const struct test_metric *entry, const struct sides *sides)
{
    const struct sides *status = companion(judge, test, metric->status);
    const struct sides *hash = companion(judge, test, metric->hash);
    const bool fails = gather_current(judge, sides->submitted, status ? status->submitted : NULL);
    const double threshold = entry ? entry->threshold : metric->threshold;

    return (struct lnt_series){
        .current = judge->current.items,
        .current_count = judge->current.count,
        .previous = sides->previous.items,
        .previous_count = sides->previous.count,
        .fails = fails,
        .failed_before = status && status->failed,
        .same_hash = hash && hash->same_hash,
        .higher_is_better = entry && entry->higher_is_better,
        .threshold = isfinite(threshold) ? threshold : DEFAULT_THRESHOLD, /* LNT judges them all */
    };
}

/* Once the revision just before has been read: whether older ones can change the reply. */
static bool is_settled(struct judge *judge, const struct test_metric *entry)
{
    const struct metric *metric = &judge->catalog->metrics.items[entry->metric];
    const struct sides *sides = find_sides(judge, entry);

    if (metric->kind != METRIC_REAL)
        return judge->has_test[entry->test];
    if (!sides || !sides->submitted)
        return sides != NULL;

    const struct lnt_series series = series_of(judge, entry->test, metric, entry, sides);
    return lnt_verdict_is_settled(&series);
}

/* Lists the tests and metrics of the series that are not settled, which then start afresh. */
static void list_unsettled(struct judge *judge, struct integers *tests, struct integers *metrics)
{
    const struct catalog *catalog = judge->catalog;
    bool *has_metric = ARENA_ARRAY(judge->arena, bool, catalog->metrics.count);

    for (uint32_t test = 0; test < catalog->tests.count; test++) {
        size_t count;
        const struct test_metric *entries = catalog_metrics_of(catalog, test, &count);
        bool is_listed = false;
        for (size_t i = 0; i < count; i++) {
            const bool settled = is_settled(judge, &entries[i]);
            struct sides *sides = find_sides(judge, &entries[i]);
            if (sides)
                sides->is_settled = settled;
            if (settled)
                continue;
            if (sides) {
                sides->previous = (struct doubles){0};
                sides->had_value = false;
            }
            is_listed = has_metric[entries[i].metric] = true;
        }
        if (is_listed)
            ARRAY_APPEND(judge->arena, tests, test);
    }
    for (uint32_t metric = 0; metric < catalog->metrics.count; metric++)
        if (has_metric[metric])
            ARRAY_APPEND(judge->arena, metrics, metric);
}

/* Most series of a large run are about where they were at the revision before, which settles them.
 * All ten revisions are then read only for the others. */
static bool read_earlier(struct db *db, const struct run *run, struct judge *judge,
                         struct error *err)
{
    struct run_places runs = {0};
    struct integers latest = {0};
    struct integers tests = {0};
    struct integers metrics = {0};

    if (!runs_before(db, run->machine_id, run->place.branch, run->place.position,
                     COMPARED_REVISIONS, &runs, err))
        return false;
    for (size_t i = 0; i < runs.count; i++) {
        if (runs.items[i].revision_number == runs.items[runs.count - 1].revision_number) {
            key_map_add(&judge->latest_runs, (uint64_t)runs.items[i].id);
            ARRAY_APPEND(judge->arena, &latest, runs.items[i].id);
        }
    }

    const struct integers ids = run_places_ids(judge->arena, &runs);
    struct sample_query query = {run->machine_id, .runs = &latest};
    if (run->series_count >= MANY_SERIES && latest.count < ids.count) {
        judge->revisions = 1;
        if (!samples_scan(db, &query, add_earlier, judge, err))
            return false;
        list_unsettled(judge, &tests, &metrics);
        query.tests = &tests;
        query.metrics = &metrics;
    }
    query.runs = &ids;
    judge->revisions = runs.count < COMPARED_REVISIONS ? runs.count : COMPARED_REVISIONS;
    return samples_scan(db, &query, add_earlier, judge, err);
}

/* False if the series has no value on either side. */
static bool judge_series(struct judge *judge, bool lists_empty, struct run_verdict *verdict)
{
    const struct catalog *catalog = judge->catalog;
    const struct test_metric *entry =
        judge->has_metric[verdict->metric]
            ? catalog_test_metric(catalog, verdict->test, verdict->metric)
            : NULL;
    struct sides none = {0};
    struct sides *sides = find_sides(judge, entry);

    if (!sides && !lists_empty)
        return false;
    sides = sides ? sides : &none;
    reverse(&sides->previous, 0); /* of two samples that are as near, the later run's decides */

    const struct lnt_series series =
        series_of(judge, verdict->test, &catalog->metrics.items[verdict->metric], entry, sides);
    /* Failed samples are not among the values, yet they are something to compare. */
    const bool is_failure =
        sides->submitted && sides->had_value && (series.fails || series.failed_before);
    verdict->status = quick_status_word(&series);
    verdict->change =
        quick_change_word(&series, is_failure ? VERDICT_UNCHANGED : lnt_verdict(&series).verdict);
    return true;
}

static bool judge_all(struct judge *judge, size_t most, verdict_visitor *visit, void *state,
                      struct error *err)
{
    const struct catalog *catalog = judge->catalog;
    struct integers tests = {0};

    for (uint32_t test = 0; test < catalog->tests.count; test++)
        if (judge->has_test[test])
            ARRAY_APPEND(judge->arena, &tests, test);

    const bool lists_empty = tests.count * catalog->metrics.count <= most;
    for (uint32_t slot = 0; slot < catalog->metrics.count; slot++)
        for (size_t i = 0; catalog->metrics.items[slot].kind == METRIC_REAL && i < tests.count;
             i++) {
            struct run_verdict verdict = {.test = (uint32_t)tests.items[i], .metric = slot};
            if (judge_series(judge, lists_empty, &verdict) && !visit(&verdict, state, err))
                return false;
        }
    return true;
}

bool run_judge(struct db *db, const struct run *run, const struct report *report,
               const struct binding *binding, size_t most, verdict_visitor *visit, void *state,
               struct error *err)
{
    const struct catalog *catalog = binding->catalog;
    struct arena *arena = arena_child(db_arena(db));
    struct judge judge = {
        .arena = arena,
        .catalog = catalog,
        .series = ARENA_ARRAY(arena, struct sides *, catalog->test_metrics.count),
        .has_test = ARENA_ARRAY(arena, bool, catalog->tests.count),
        .has_metric = ARENA_ARRAY(arena, bool, catalog->metrics.count),
        .latest_runs = key_map_in(arena),
    };

    for (size_t i = 0; i < report->measurements.count; i++) {
        const struct measurement *measurement = report->measurements.items[i];
        if (measurement_size(measurement) > 0)
            add_sides(&judge,
                      catalog_test_metric(catalog, binding->test_slots[measurement->test_number],
                                          binding->metric_slots[measurement->metric_number]))
                ->submitted = measurement;
    }

    const bool succeeded =
        read_earlier(db, run, &judge, err) && judge_all(&judge, most, visit, state, err);
    arena_free(arena);
    return succeeded;
}
