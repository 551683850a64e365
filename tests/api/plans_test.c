/* PostgreSQL's statistics lag behind a quick load, and must not make a request read all history. */
#include "base/buffer.h"
#include "base/json_reader.h"
#include "base/random.h"
#include "tests/support/detection.h"
#include "tests/support/lnt.h"

#include <stdlib.h>

#define SUITE "/api/v1/suites/plans"

/* Twenty tiles a run, which is enough to be read run by run. */
enum { TESTS = 320, TILES_A_RUN = TESTS / 32 * 2, REVISIONS = 150, COMPARED_REVISIONS = 102 };

/* A session publishes its counts at the latest when it ends. */
static long index_entries_read(struct arena *arena, const char *table)
{
    test_server_sql(arena, current_server,
                    "SELECT count(pg_terminate_backend(pid, 10000)) FROM pg_stat_activity"
                    " WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
                    " AND datname = current_database()");
    return strtol(
        test_server_sql(
            arena, current_server,
            arena_printf(arena,
                         "SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relname = '%s'",
                         table)),
        NULL, 10);
}

static long entries_read_of(struct arena *arena, const char *table, const char *target)
{
    const long before = index_entries_read(arena, table);

    expect(200, http_get(arena, SUITE "%s", target));
    return index_entries_read(arena, table) - before;
}

static long entries_read_for(struct arena *arena, const char *target)
{
    return entries_read_of(arena, "tiles", target);
}

static void requests_read_only_their_tiles_under_stale_statistics(void **state)
{
    const struct feed feed = {*state, .suite = "plans"};
    struct buffer tests = buffer_in(*state);

    for (int i = 0; i < TESTS; i++)
        buffer_printf(&tests, "%s{\"name\": \"t%d\", \"time\": 1, \"size\": 2}", i ? "," : "", i);
    test_server_sql(*state, current_server, "ALTER TABLE tiles SET (autovacuum_enabled = off)");
    for (int revision = 1; revision <= REVISIONS; revision++) {
        feed_tests(&feed, revision, buffer_string(&tests));
        if (revision == 2)
            test_server_sql(*state, current_server, "ANALYZE tiles");
    }
    assert_string_equal(settled_summary(&feed, ""), "");

    assert_int_equal(entries_read_for(*state, "/runs/75"), TILES_A_RUN);
    assert_in_range(entries_read_for(*state, "/compare?machine=box"), 2 * TILES_A_RUN,
                    COMPARED_REVISIONS * TILES_A_RUN);
    assert_int_equal(entries_read_for(*state, "/aggregate?metric=size"),
                     REVISIONS * TILES_A_RUN / 2);
    /* The first read finds the history too long to keep, and the second remembers that. */
    const char *newest = "/series?machine=box&test=t40&metric=time&last=10";
    assert_in_range(entries_read_for(*state, newest), 10, 70);
    assert_in_range(entries_read_for(*state, newest), 10, 30);
    /* A whole history is measured and loaded once for all the tests of its tile. */
    assert_int_equal(entries_read_for(*state, "/series?machine=box&test=t40&metric=time"),
                     2 * REVISIONS);
    assert_int_equal(entries_read_for(*state, "/series?machine=box&test=t41&metric=time"), 0);
    assert_int_equal(entries_read_of(*state, "runs", "/series?machine=box&test=t99&metric=size"),
                     0);
    assert_in_range(entries_read_of(*state, "runs", "/runs/75"), 1, 10);
    assert_in_range(entries_read_of(*state, "runs", "/runs?limit=8"), 8, 20);
    assert_in_range(entries_read_of(*state, "runs", "/machines"), 2, 10);

    /* The reply needs the run before, and detection the new one. */
    const long before = index_entries_read(*state, "tiles");
    lnt_store(*state, "plans", "box", REVISIONS + 1, buffer_string(&tests));
    await_jobs(*state, "'detect'");
    assert_in_range(index_entries_read(*state, "tiles") - before, TILES_A_RUN, 4 * TILES_A_RUN);
}

static void a_few_changes_of_a_regression_are_read_without_the_rest(void **state)
{
    enum { STEP_AT = 12, LAST = 16, SHOWN = 10 };
    const struct feed feed = {*state, .suite = "plans", .machine = "stepping"};

    for (int revision = 1; revision <= LAST; revision++) {
        struct buffer tests = buffer_in(*state);
        for (int i = 0; i < TESTS; i++)
            buffer_printf(&tests, "%s{\"name\": \"t%d\", \"time\": %d}", i ? "," : "", i,
                          revision < STEP_AT ? 100 : 200 + i);
        feed_tests(&feed, revision, buffer_string(&tests));
    }
    assert_int_equal(json_array_size(json_at(settled_regressions(&feed, ""), "items.0.changes")),
                     TESTS);
    /* A scan passes the entries of deleted rows once. */
    test_server_sql(*state, current_server, "VACUUM ANALYZE changes");
    assert_in_range(entries_read_of(*state, "changes", "/regressions?changes=10"), SHOWN,
                    5 * SHOWN);
}

/* The first tests by name are t0, t1, t10 and t100, and machine "sparse" has none of them. */
static void a_page_of_an_aggregate_reads_only_its_tests(void **state)
{
    const char *by_test = "/aggregate?metric=time&group_by=test";
    const char *first = arena_printf(*state, "%s&machine=box&limit=2", by_test);

    feed_tests(&(struct feed){*state, .suite = "plans", .machine = "sparse"}, 1,
               "{\"name\": \"t99\", \"time\": 3}, {\"name\": \"t101\", \"time\": 4}");
    await_jobs(*state, "'detect'");
    assert_in_range(entries_read_for(*state, first), REVISIONS, REVISIONS + 1);

    const json_t *whole = json_at(expect(200, http_get(*state, SUITE "%s", by_test)), "items");
    const char *cursor = "";
    for (size_t i = 0; i < 6; i++) {
        const json_t *page =
            expect(200, http_get(*state, SUITE "%s&limit=2&cursor=%s", by_test, cursor));
        assert_true(json_equal(json_at(page, "items.0"), json_array_get(whole, 2 * i)));
        assert_true(json_equal(json_at(page, "items.1"), json_array_get(whole, 2 * i + 1)));
        cursor = text_at(page, "next");
    }

    const json_t *sparse =
        expect(200, http_get(*state, SUITE "%s&machine=sparse&limit=2", by_test));
    assert_string_equal(column_at(*state, sparse, "items", "test"), "t101 t99");
    assert_true(json_is_null(json_at(sparse, "next")));
}

/* Moves lie around the threshold, and tests come, go and fail. */
static void add_wandering_test(struct buffer *tests, int test, int revision)
{
    uint64_t seed = (uint64_t)test << 32 | (uint64_t)revision;
    const double fate = random_uniform(&seed);

    if (fate > 0.1)
        buffer_printf(
            tests, "%s{\"name\": \"w%d\", \"execution_time\": %.2f, \"execution_status\": %d}",
            tests->length ? "," : "", test, 100 + (test % 8) * random_normal(&seed), fate > 0.95);
}

/* The verdicts of a run with these tests, by name. */
static void submit_wandering(struct arena *arena, int first, int end, int revision,
                             json_t *verdicts)
{
    struct buffer tests = buffer_in(arena);

    for (int test = first; test < end; test++)
        add_wandering_test(&tests, test, revision);

    const json_t *rows = json_at(lnt_store(arena, "nts", arena_printf(arena, "%d-%d", first, end),
                                           revision, buffer_string(&tests)),
                                 "test_results.0.results");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        json_object_set(verdicts, json_string_value(json_array_get(row, 0)), row);
    }
}

/* A run of PART tests is small enough to be compared with all ten revisions outright. */
static void reading_less_for_a_large_run_changes_no_verdict(void **state)
{
    enum { PART = 60, WANDERING_REVISIONS = 13 };

    for (int revision = 1; revision <= WANDERING_REVISIONS; revision++) {
        json_t *whole = json_adopt(*state, json_object());
        json_t *parts = json_adopt(*state, json_object());
        submit_wandering(*state, 0, 2 * PART, revision, whole);
        submit_wandering(*state, 0, PART, revision, parts);
        submit_wandering(*state, PART, 2 * PART, revision, parts);
        assert_true(json_object_size(whole) > PART);
        assert_true(json_equal(whole, parts));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(requests_read_only_their_tiles_under_stale_statistics),
        ARENA_TEST(a_few_changes_of_a_regression_are_read_without_the_rest),
        ARENA_TEST(a_page_of_an_aggregate_reads_only_its_tests),
        ARENA_TEST(reading_less_for_a_large_run_changes_no_verdict),
    };

    return cmocka_run_group_tests(tests, server_setup, server_teardown);
}
