/* coverage.c - whether detection could have found a regression in a machine's newest results. */
#include "analysis/steps.h"
#include "base/sort.h"
#include "service/digest/survey.h"
#include "service/levels.h"
#include "store/samples/samples.h"

#include <stdlib.h>
#include <sys/param.h>

enum { NEEDED_LEVELS = SHORTEST_PAST + 1, SERIES_AT_A_TIME = 64 * BLOCK_WIDTH };

struct census {
    const struct survey *survey;
    bool has_passing_test, has_values;
    struct integers watched; /* series with a value and a threshold */
};

static bool count_series(const struct samples *samples, void *state, struct error *err)
{
    struct census *census = state;
    const struct catalog *catalog = census->survey->digest->catalog;
    const struct test_metric *entry = catalog_test_metric(catalog, samples->test, samples->metric);

    (void)err;
    if (!census->has_passing_test)
        census->has_passing_test = !test_set_has(&census->survey->failing, samples->test);
    if (!entry || catalog->metrics.items[entry->metric].kind != METRIC_REAL ||
        isnan(samples_best(samples, false)))
        return true;
    census->has_values = true;
    if (isfinite(entry->threshold))
        ARRAY_APPEND(db_arena(census->survey->db), &census->watched,
                     series_key(entry->test, entry->metric));
    return true;
}

/* Several runs of a revision may hold the same series. */
static void sort_distinct(struct integers *series)
{
    size_t kept = 0;

    ARRAY_SORT(series, compare_int64);
    for (size_t i = 0; i < series->count; i++)
        if (kept == 0 || series->items[kept - 1] != series->items[i])
            series->items[kept++] = series->items[i];
    series->count = kept;
}

typedef bool row_filter(const struct survey *survey, const struct level_table *table, size_t row);

static bool is_young(const struct survey *survey, const struct level_table *table, size_t row)
{
    size_t count = 0;

    for (size_t cell = row * table->width; cell < (row + 1) * table->width; cell++)
        count += !isnan(table->values[cell]) &&
                 (!table->is_skipped[cell] || survey->digest->suite->examine_all_runs);
    return count < NEEDED_LEVELS;
}

/* Tests that are measured in turns have gaps before their last level, and are not missed. */
static bool ran_steadily(const struct survey *survey, const struct level_table *table, size_t row)
{
    const double *levels = table->values + row * table->width;
    size_t end = table->width;
    size_t count = 0;

    (void)survey;
    while (end > 0 && isnan(levels[end - 1]))
        end--;
    while (count < end && !isnan(levels[end - 1 - count]))
        count++;
    return count >= NEEDED_LEVELS;
}

/* Keeps the series whose levels at the `width` newest revisions pass. */
static bool keep_series(const struct survey *survey, row_filter *passes, size_t width,
                        struct integers *series, struct error *err)
{
    struct arena *cells = arena_child(db_arena(survey->db));
    size_t kept = 0;

    for (size_t first = 0; first < series->count; first += SERIES_AT_A_TIME) {
        const size_t left = series->count - first;
        struct level_table table = {
            .series = series->items + first,
            .height = left < SERIES_AT_A_TIME ? left : SERIES_AT_A_TIME,
            .revisions = survey->recent.items + survey->recent.count - width,
            .width = width,
        };
        if (!levels_read(survey->db, cells, survey->machine->id, &table, err))
            return false;
        for (size_t row = 0; row < table.height; row++)
            if (passes(survey, &table, row))
                series->items[kept++] = table.series[row];
        arena_clear(cells);
    }
    series->count = kept;
    return true;
}

/* Most series run at every revision, and the narrow look settles those. */
static bool count_young(struct survey *survey, struct integers *series, struct error *err)
{
    const size_t revisions = survey->recent.count;
    const size_t total = series->count;

    if ((revisions >= NEEDED_LEVELS &&
         !keep_series(survey, is_young, NEEDED_LEVELS, series, err)) ||
        (revisions > NEEDED_LEVELS && !keep_series(survey, is_young, revisions, series, err)))
        return false;
    survey->digest->checked_series += total - series->count;
    survey->digest->young_series += series->count;
    if (2 * series->count >= total)
        survey_doubt(survey, DOUBT_TOO_FEW_REVISIONS);
    return true;
}

/* The series with a threshold that are not among the sorted `watched`, unless their tests fail. */
static struct integers list_absent(const struct survey *survey, const struct integers *watched)
{
    const struct catalog *catalog = survey->digest->catalog;
    struct integers absent = {0};

    for (size_t i = 0; i < catalog->test_metrics.count; i++) {
        const struct test_metric *entry = &catalog->test_metrics.items[i];
        const int64_t key = series_key(entry->test, entry->metric);
        if (catalog->metrics.items[entry->metric].kind == METRIC_REAL &&
            isfinite(entry->threshold) && !test_set_has(&survey->failing, entry->test) &&
            !bsearch(&key, watched->items, watched->count, sizeof key, compare_int64))
            ARRAY_APPEND(db_arena(survey->db), &absent, key);
    }
    ARRAY_SORT(&absent, compare_int64);
    return absent;
}

/* A harness that stops halfway, or a shard that sends nothing, leaves no failure behind. */
static bool look_for_missing(struct survey *survey, const struct integers *watched,
                             struct error *err)
{
    const struct measured_revisions *recent = &survey->recent;
    size_t earlier = 0; /* revisions up to the last one before the period */

    if (survey->digest->catalog->test_metrics.count < 2 * watched->count)
        return true;
    while (survey->base && earlier < recent->count &&
           slice_compare(recent->items[earlier].position, survey->base->position) <= 0)
        earlier++;

    const size_t width = recent->count - (earlier - MIN(earlier, NEEDED_LEVELS));
    struct integers absent = list_absent(survey, watched);
    if (absent.count >= watched->count && !keep_series(survey, ran_steadily, width, &absent, err))
        return false;
    if (absent.count >= watched->count)
        survey_doubt(survey, DOUBT_TESTS_MISSING);
    return true;
}

static bool has_skipped_runs(const struct survey *survey)
{
    for (size_t i = 0; i < survey->visits.count; i++) {
        const struct visit *visit = &survey->visits.items[i];
        if (visit->has_skipped_runs && visit->last_time >= survey->digest->query.since)
            return !survey->digest->suite->examine_all_runs;
    }
    return false;
}

bool survey_coverage(struct survey *survey, struct error *err)
{
    const struct measured_revision *newest = &survey->recent.items[survey->recent.count - 1];
    struct census census = {survey, .has_values = false};

    if (!samples_scan(survey->db,
                      &(struct sample_query){survey->machine->id, .runs = &newest->runs},
                      count_series, &census, err))
        return false;
    sort_distinct(&census.watched);
    if (!census.has_passing_test && survey->failing.slots.count > 0)
        survey_doubt(survey, DOUBT_EVERY_TEST_FAILING);
    else if (!census.has_values)
        survey_doubt(survey, DOUBT_NOTHING_MEASURED);
    else if (census.watched.count == 0 || has_skipped_runs(survey))
        survey_doubt(survey, DOUBT_DETECTION_OFF);
    else
        return look_for_missing(survey, &census.watched, err) &&
               count_young(survey, &census.watched, err);
    return true;
}
