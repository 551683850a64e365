#include "service/compare/compare.h"

#include "service/compare/factors.h"
#include "service/compare/history.h"
#include "store/findings.h"
#include "store/levels.h"
#include "store/samples/samples.h"

#include <math.h>
#include <sys/param.h>

/* One series, pooled over a side's runs. */
struct pooled {
    bool is_present;        /* a run has it, if only with samples that failed */
    struct doubles samples; /* those that count; none for a hash */
    const char *hash;       /* NULL if there is none, and "" if the runs disagree */
    int64_t last_run;       /* the newest with a sample that counts; of a status, with a failure */
};

struct gathering {
    struct arena *arena;
    const struct catalog *catalog;
    const struct compare_query *query;
    struct comparison_report *report;
    bool *is_chosen_metric;     /* by slot */
    bool *is_chosen_test;       /* likewise */
    struct pooled *base, *head; /* as catalog->test_metrics */
    struct pooled *reading;     /* one of those two */
    struct integers keys;       /* the series_key() of each of the report's series */
    struct integers entries;    /* and its index in catalog->test_metrics */
};

static bool has_failure_from(const struct doubles *statuses, size_t first)
{
    for (size_t i = first; i < statuses->count; i++)
        if (statuses->items[i] == STATUS_FAIL)
            return true;
    return false;
}

static bool pool_samples(const struct samples *samples, void *state, struct error *err)
{
    const struct gathering *gathering = state;
    const struct catalog *catalog = gathering->catalog;
    const struct test_metric *entry = catalog_test_metric(catalog, samples->test, samples->metric);

    if (!entry)
        return true;

    struct pooled *pooled = &gathering->reading[entry - catalog->test_metrics.items];
    const enum metric_kind kind = catalog->metrics.items[entry->metric].kind;
    const bool is_hash = kind == METRIC_HASH;
    const size_t known = pooled->samples.count;
    pooled->is_present = true;
    if (!is_hash)
        samples_add_passing(samples, gathering->arena, &pooled->samples);
    if (kind == METRIC_STATUS ? has_failure_from(&pooled->samples, known)
                              : pooled->samples.count > known)
        pooled->last_run = MAX(pooled->last_run, samples->run_id);
    for (size_t i = 0; is_hash && i < samples->count; i++) {
        const char *hash = sample_failed(samples, i) ? NULL : sample_text(samples, i);
        if (hash && !pooled->hash)
            pooled->hash = arena_copy(gathering->arena, hash);
        else if (hash && strcmp(pooled->hash, hash) != 0)
            pooled->hash = "";
    }
    return arena_within_budget(gathering->arena, 0, err);
}

/* NULL on failure. */
static struct pooled *read_side(struct db *db, struct gathering *gathering, const struct side *side,
                                const struct integers *tests, struct error *err)
{
    const struct integers runs = run_places_ids(gathering->arena, &side->runs);
    const struct sample_query query = {
        .machine_id = side->machine.id, .runs = &runs, .tests = tests};

    gathering->reading =
        ARENA_ARRAY(gathering->arena, struct pooled, gathering->catalog->test_metrics.count);
    return samples_scan(db, &query, pool_samples, gathering, err) ? gathering->reading : NULL;
}

static struct measured_names names_in(const struct gathering *gathering, const struct pooled *side)
{
    const struct catalog *catalog = gathering->catalog;
    struct measured_names names = {0};

    for (size_t i = 0; i < catalog->test_metrics.count; i++) {
        const struct test_metric *entry = &catalog->test_metrics.items[i];
        if (side[i].samples.count == 0 || !gathering->is_chosen_test[entry->test] ||
            catalog->metrics.items[entry->metric].kind != METRIC_REAL)
            continue;
        ARRAY_APPEND(gathering->arena, &names.tests, catalog->tests.items[entry->test].name);
        ARRAY_APPEND(gathering->arena, &names.metrics, catalog->metrics.items[entry->metric].name);
    }
    return names;
}

/* If it has, there is no need to explain how the sides differ. */
static bool has_series_to_judge(const struct comparison_report *report)
{
    for (size_t i = 0; i < report->series.count; i++) {
        const struct comparison_series *series = &report->series.items[i];
        if (series->base.count > 0 && series->head.count > 0 && !series->base.failed &&
            !isinf(series->threshold))
            return true;
    }
    return false;
}

static bool choose_metrics(struct gathering *gathering)
{
    const size_t count = gathering->catalog->metrics.count;
    bool has_any = false;

    gathering->is_chosen_metric = ARENA_ARRAY(gathering->arena, bool, count);
    gathering->report->metrics = ARENA_ARRAY(gathering->arena, struct compared_metric, count);
    for (size_t i = 0; i < count; i++) {
        const struct metric *metric = &gathering->catalog->metrics.items[i];
        gathering->report->metrics[i] = (struct compared_metric){
            metric->name, .higher_is_better = metric_direction(metric) == DIRECTION_HIGHER};
        gathering->is_chosen_metric[i] =
            name_passes(metric->name, gathering->query->metric_pattern);
        has_any |= gathering->is_chosen_metric[i];
    }
    return has_any;
}

/* A slip of the pen must not pass for a clean comparison. */
static bool refuse_pattern(struct arena *arena, const struct suite *suite, const char *kind,
                           const char *pattern, struct error *err)
{
    return error_set(err, ERROR_NOT_FOUND, 0,
                     "suite \"%s\" has no %s that matches \"%s\"; /api/v1/suites/%s/%ss lists them",
                     suite->name, kind, slice_excerpt(arena, slice_of(pattern)), suite->name, kind);
}

static const struct pooled *find_pooled(const struct catalog *catalog, const struct pooled *side,
                                        uint32_t test, uint32_t metric)
{
    static const struct pooled absent;
    const struct test_metric *entry =
        metric == MAP_ABSENT ? NULL : catalog_test_metric(catalog, test, metric);

    return entry ? &side[entry - catalog->test_metrics.items] : &absent;
}

static bool holds_failure(const struct pooled *status)
{
    return has_failure_from(&status->samples, 0);
}

/* Whether a run after the last failure has measured the series. */
static bool passed_again(const struct catalog *catalog, const struct pooled *side,
                         const struct test_metric *entry)
{
    const uint32_t status = catalog->metrics.items[entry->metric].status;

    return side[entry - catalog->test_metrics.items].last_run >
           find_pooled(catalog, side, entry->test, status)->last_run;
}

static bool has_test(const struct catalog *catalog, const struct pooled *side, uint32_t test)
{
    size_t count;
    const struct test_metric *entries = catalog_metrics_of(catalog, test, &count);

    for (size_t i = 0; i < count; i++)
        if (side[entries + i - catalog->test_metrics.items].is_present)
            return true;
    return false;
}

static struct comparison_side side_of(const struct gathering *gathering, const struct pooled *side,
                                      const struct test_metric *entry)
{
    const struct catalog *catalog = gathering->catalog;
    const struct metric *metric = &catalog->metrics.items[entry->metric];
    const struct pooled *pooled = &side[entry - catalog->test_metrics.items];

    return (struct comparison_side){
        .samples = pooled->samples.items,
        .count = pooled->samples.count,
        .hash = find_pooled(catalog, side, entry->test, metric->hash)->hash,
        .failed = holds_failure(find_pooled(catalog, side, entry->test, metric->status)),
    };
}

/* Asking for a wider threshold must not bring in the metrics that have none, unless they are named.
 */
static double threshold_of(const struct compare_query *query, const struct test_metric *entry)
{
    const bool is_named = query->metric_pattern && !strchr(query->metric_pattern, '*');

    return isnan(query->threshold) || (isinf(entry->threshold) && !is_named) ? entry->threshold
                                                                             : query->threshold;
}

/* Arrays that doubled as they grew would be copied, and take up to twice the memory. */
static void reserve_series(struct gathering *gathering)
{
    struct comparison_report *report = gathering->report;
    const struct catalog *catalog = gathering->catalog;
    size_t most = 1;

    for (size_t i = 0; i < catalog->test_metrics.count; i++) {
        const uint32_t metric = catalog->test_metrics.items[i].metric;
        most += gathering->is_chosen_metric[metric] &&
                catalog->metrics.items[metric].kind == METRIC_REAL &&
                (gathering->base[i].is_present || gathering->head[i].is_present);
    }
    report->series.items = ARENA_ARRAY(gathering->arena, struct comparison_series, most);
    report->rows.items = ARENA_ARRAY(gathering->arena, struct compared_row, most);
    report->series.capacity = report->rows.capacity = most;
}

static void add_series(struct gathering *gathering, const struct test_metric *entry,
                       struct comparison_side base, struct comparison_side head)
{
    const struct catalog *catalog = gathering->catalog;

    ARRAY_APPEND(gathering->arena, &gathering->keys, series_key(entry->test, entry->metric));
    ARRAY_APPEND(gathering->arena, &gathering->entries, entry - catalog->test_metrics.items);
    ARRAY_APPEND(gathering->arena, &gathering->report->rows,
                 (struct compared_row){
                     .test = catalog->tests.items[entry->test].name,
                     .metric = catalog->metrics.items[entry->metric].name,
                     .unit = entry->unit,
                 });
    ARRAY_APPEND(gathering->arena, &gathering->report->series,
                 (struct comparison_series){
                     .base = base,
                     .head = head,
                     .threshold = threshold_of(gathering->query, entry),
                     .budget = entry->budget,
                     .higher_is_better = entry->higher_is_better,
                     .direction_is_unknown = entry->direction_is_unknown,
                     .metric = entry->metric,
                 });
}

/* A status is a series of its own only to report a new failure that no value shows. A harness's
 * failure counts even under a new name, since a group that fails to start has no other. */
static void add_new_failures(struct gathering *gathering, const struct test_metric *entries,
                             size_t count, bool in_base)
{
    const struct catalog *catalog = gathering->catalog;

    for (const struct test_metric *entry = entries; entry < entries + count; entry++) {
        const ptrdiff_t index = entry - catalog->test_metrics.items;
        if (catalog->metrics.items[entry->metric].kind != METRIC_STATUS ||
            !gathering->is_chosen_metric[entry->metric] ||
            (!in_base && entry->metric != catalog_metric_slot(catalog, FAILURE_METRIC)) ||
            !holds_failure(&gathering->head[index]) || holds_failure(&gathering->base[index]))
            continue;
        double *statuses = ARENA_ARRAY(gathering->arena, double, 2);
        statuses[1] = STATUS_FAIL;
        add_series(gathering, entry, (struct comparison_side){.samples = statuses, .count = 1},
                   (struct comparison_side){.samples = statuses + 1, .count = 1, .failed = true});
    }
}

static void add_test(struct gathering *gathering, uint32_t test)
{
    struct comparison_report *report = gathering->report;
    const struct catalog *catalog = gathering->catalog;
    const bool in_base = has_test(catalog, gathering->base, test);
    const bool in_head = has_test(catalog, gathering->head, test);
    const size_t series_before = report->series.count;
    size_t count;
    const struct test_metric *entries = catalog_metrics_of(catalog, test, &count);
    bool shows_failure = false;

    for (const struct test_metric *entry = entries; entry < entries + count; entry++) {
        if (catalog->metrics.items[entry->metric].kind != METRIC_REAL ||
            !gathering->is_chosen_metric[entry->metric])
            continue;
        struct comparison_side base = side_of(gathering, gathering->base, entry);
        struct comparison_side head = side_of(gathering, gathering->head, entry);

        /* One failed try must not blind every comparison with that base. The test is then known
         * to fail at times, so the head may try again too. */
        if (base.failed && passed_again(catalog, gathering->base, entry)) {
            base.failed = false;
            head.failed &= !passed_again(catalog, gathering->head, entry);
        }
        if (base.count > 0 || head.count > 0)
            add_series(gathering, entry, base, head);
        shows_failure |= base.count > 0 && !base.failed && head.failed;
    }
    if (!shows_failure) {
        const size_t before = report->series.count;
        add_new_failures(gathering, entries, count, in_base);
        shows_failure = report->series.count > before;
    }

    const char *name = catalog->tests.items[test].name;
    if (shows_failure)
        ARRAY_APPEND(gathering->arena, &report->newly_failing, name);
    if (in_base != in_head &&
        (report->series.count > series_before || !gathering->query->metric_pattern))
        ARRAY_APPEND(gathering->arena, in_head ? &report->added : &report->removed, name);
}

/* Adds the series that a filter has left out, of the metrics that it has let in. */
static void add_peers(struct gathering *gathering)
{
    const struct catalog *catalog = gathering->catalog;
    bool *is_compared = ARENA_ARRAY(gathering->arena, bool, catalog->metrics.count);

    for (size_t i = 0; i < gathering->keys.count; i++)
        is_compared[series_metric(gathering->keys.items[i])] = true;
    for (size_t i = 0; i < catalog->test_metrics.count; i++) {
        const struct test_metric *entry = &catalog->test_metrics.items[i];
        if (!gathering->is_chosen_test[entry->test] && is_compared[entry->metric] &&
            gathering->head[i].samples.count > 0 && series_follows_machine(entry))
            add_series(gathering, entry, side_of(gathering, gathering->base, entry),
                       side_of(gathering, gathering->head, entry));
    }
}

/* One machine's history says nothing of how its runs differ from another's. */
static bool has_one_machine(const struct sides *sides)
{
    return sides->base.machine.id == sides->head.machine.id;
}

static bool add_noise(struct db *db, struct gathering *gathering, struct error *err)
{
    struct comparison_report *report = gathering->report;
    const size_t chosen = report->series.count;

    add_peers(gathering);
    if (!compare_add_history(db, gathering->catalog, &gathering->entries, report, err))
        return false;
    if (has_one_machine(&report->sides))
        compare_find_factors(gathering->arena, gathering->catalog, &gathering->keys, report);
    report->series.count = report->rows.count = chosen;
    return true;
}

static const char *parameters_of(struct db *db, const struct side *side, struct error *err)
{
    return machine_parameters_at(db, side->machine.id, side->runs.items[0].branch, side->revision,
                                 err);
}

static bool add_parameter_changes(struct db *db, struct comparison_report *report,
                                  struct error *err)
{
    const char *before = parameters_of(db, &report->sides.base, err);
    const char *after = before ? parameters_of(db, &report->sides.head, err) : NULL;

    if (after)
        report->parameter_changes = parameter_changes_between(db_arena(db), before, after);
    return after != NULL;
}

bool compare_read(struct db *db, const struct compare_query *query,
                  struct comparison_report *report, struct error *err)
{
    struct arena *arena = db_arena(db);
    struct gathering gathering = {
        .arena = arena,
        .catalog = query->catalog,
        .query = query,
        .report = report,
        .is_chosen_test = ARENA_ARRAY(arena, bool, query->catalog->tests.count),
    };
    const struct integers tests = query->tests;
    const struct integers wanted =
        has_one_machine(&report->sides) ? tests_with_peers(arena, query->catalog, &tests) : tests;
    const struct integers *only = query->test_pattern ? &wanted : NULL;

    if (tests.count == 0 && query->test_pattern)
        return refuse_pattern(arena, query->suite, "test", query->test_pattern, err);
    if (!choose_metrics(&gathering) && query->metric_pattern)
        return refuse_pattern(arena, query->suite, "metric", query->metric_pattern, err);
    gathering.base = read_side(db, &gathering, &report->sides.base, only, err);
    gathering.head =
        gathering.base ? read_side(db, &gathering, &report->sides.head, only, err) : NULL;
    if (!gathering.head)
        return false;
    for (size_t i = 0; i < tests.count; i++)
        gathering.is_chosen_test[tests.items[i]] = true;
    reserve_series(&gathering);
    for (size_t i = 0; i < tests.count; i++)
        add_test(&gathering, (uint32_t)tests.items[i]);
    if (!has_series_to_judge(report)) {
        report->in_base = names_in(&gathering, gathering.base);
        report->in_head = names_in(&gathering, gathering.head);
    }
    return limits_allow_rows(query->limits, report->series.count, err) &&
           add_noise(db, &gathering, err) && add_parameter_changes(db, report, err);
}
