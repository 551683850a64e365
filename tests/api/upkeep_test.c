/* Looking after stored data: the SQL views, parsing again, retention and renaming. */
#include "base/buffer.h"
#include "tests/support/detection.h"
#include "tests/support/lnt.h"
#include "tests/support/odd_samples.h"
#include "tests/support/processes.h"

#include <inttypes.h>
#include <signal.h>

#define STACKS SLICE("main;work 7\nmain;rest 3\n")

static const char *sql(struct arena *arena, const char *statement)
{
    return test_server_sql(arena, current_server, statement);
}

static void upload_stacks(struct arena *arena, long status, const char *suite, const char *query)
{
    expect(status, http_post(arena, STACKS, SUITES "%s/runs?machine=box&%s", suite, query));
}

static void describe_value(struct buffer *out, const json_t *value)
{
    const double number = json_number_value(value);
    uint64_t bits;

    memcpy(&bits, &number, sizeof bits);
    if (json_is_number(value))
        buffer_printf(out, "%016" PRIx64, bits);
    else
        buffer_add_string(out, json_is_string(value) ? json_string_value(value) : "-");
}

/* "test sample value failed;" for each sample of a metric, with doubles as their bits. */
static const char *describe_run(struct arena *arena, const json_t *run, const char *metric)
{
    const json_t *all = json_at(run, "measurements");
    struct buffer out = buffer_in(arena);

    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *measurement = json_array_get(all, i);
        const json_t *statuses = NULL;
        if (strcmp(text_at(measurement, "metric"), metric) != 0)
            continue;
        for (size_t j = 0; j < json_array_size(all) && strcmp(metric, "execution_time") == 0; j++)
            if (strcmp(text_at(json_array_get(all, j), "metric"), "execution_status") == 0 &&
                strcmp(text_at(json_array_get(all, j), "test"), text_at(measurement, "test")) == 0)
                statuses = json_at(json_array_get(all, j), "samples");
        for (size_t j = 0; j < count_at(measurement, "samples"); j++) {
            buffer_printf(&out, "%s %zu ", text_at(measurement, "test"), j);
            describe_value(&out, json_array_get(json_at(measurement, "samples"), j));
            buffer_printf(&out, " %d;", json_number_value(json_array_get(statuses, j)) > 0);
        }
    }
    return buffer_string(&out);
}

/* Some plans ask for a test's samples before they know that it is in the tile. */
static void a_test_that_a_tile_lacks_has_no_samples(void **state)
{
    assert_string_equal(sql(*state, "SELECT string_agg(place::text, ' ' ORDER BY place)"
                                    " FROM generate_series(0, 31) AS place, tile_samples(place,"
                                    " 1 << 2, '', '', '', '\\x000000000000f03f')"),
                        "2");
}

static void the_samples_view_agrees_with_the_api_bit_for_bit(void **state)
{
    static const char *const metrics[] = {"execution_time", "execution_status", "code_size",
                                          "hash"};

    for (int run = 1; run <= 2; run++) {
        expect(201, http_post(*state, odd_report(*state, (uint64_t)run, run), SUITES "view/runs"));
        const json_t *stored = expect(200, http_get(*state, SUITES "view/runs/%d", run));
        for (size_t i = 0; i < COUNT_OF(metrics); i++) {
            const char *expected = describe_run(*state, stored, metrics[i]);
            const char *query = arena_printf(
                *state,
                "SELECT string_agg(format('%%s %%s %%s %%s;', test, sample,"
                " coalesce(encode(float8send(value), 'hex'), hash, '-'), failed::int), ''"
                " ORDER BY substr(test, 2)::int, sample) FROM samples"
                " WHERE suite = 'view' AND run_id = %d AND metric = '%s'",
                run, metrics[i]);
            assert_true(strlen(expected) > 1000);
            assert_string_equal(sql(*state, query), expected);
        }
    }
}

static void the_results_view_leaves_out_failed_samples_and_sorts_by_history(void **state)
{
    const char *test = "{\"name\": \"t\", \"execution_time\": [1, 2, null, 6, 99],"
                       " \"execution_status\": [0, 0, 0, 0, 1]}";

    expect(201, http_post(*state, lnt_body(*state, "box", 10, test), SUITES "results/runs"));
    expect(201,
           http_post(*state, lnt_body(*state, "box", 9, test), SUITES "results/runs?branch=x"));
    assert_string_equal(
        sql(*state,
            "SELECT string_agg(concat_ws(' ', machine, revision, main_line, test, n, median,"
            " mean, min, max), '; ' ORDER BY position) FROM results"
            " WHERE suite = 'results'"),
        "box 9 f t 3 2 3 1 6; box 10 t t 3 2 3 1 6");

    const json_t *series = expect(
        200, http_get(*state, SUITES "results/series?machine=box&test=t&metric=execution_time"));
    assert_close(number_at(series, "points.0.n"), 3);
    assert_close(number_at(series, "points.0.median"), 2);
}

/* Leaves a run as a worse parser might have. */
static void spoil(struct arena *arena, const char *suite)
{
    const char *id = sql(arena, arena_printf(arena,
                                             "SELECT machines.id FROM machines JOIN suites"
                                             " ON suites.id = suite_id WHERE suites.name = '%s'",
                                             suite));

    sql(arena, arena_printf(arena,
                            "DELETE FROM tiles WHERE machine_id = %s;"
                            "DELETE FROM details WHERE machine_id = %s;"
                            "UPDATE runs SET series_count = 0 WHERE machine_id = %s",
                            id, id, id));
}

static void parsing_again_replaces_the_rows_and_keeps_the_identity(void **state)
{
    upload_stacks(*state, 201, "again", "revision=4&test=t");
    upload_stacks(*state, 201, "again", "revision=5&test=t&branch=topic");
    const struct response before = http_get(*state, SUITES "again/runs/2");
    spoil(*state, "again");
    assert_int_equal(count_at(expect(200, http_get(*state, SUITES "again/runs/2")), "profiles"), 0);

    expect(401, http_post(*state, SLICE(""), SUITES "again/runs/2/reparse"));
    expect_refusal(404, "no run 3",
                   http_admin(*state, "POST", NULL, SUITES "again/runs/3/reparse"));
    for (int i = 0; i < 2; i++) {
        expect(200, http_admin(*state, "POST", NULL, SUITES "again/runs/2/reparse"));
        assert_string_equal(http_get(*state, SUITES "again/runs/2").body.data, before.body.data);
    }
    upload_stacks(*state, 200, "again", "revision=5&test=t&branch=topic");
}

static void parsing_again_renews_only_the_warnings_about_the_files(void **state)
{
    const struct slice noisy =
        repeated(*state, "", "main;work 7\nmain;a 1\nmain;b 1\nno count\n", 300, "");

    expect(201,
           http_post(*state, noisy,
                     SUITES "warned/runs?machine=m&revision=1&test=t&branch=trunk&format=folded"));
    const json_t *before =
        json_at(expect(200, http_get(*state, SUITES "warned/runs/1")), "warnings");
    assert_contains(json_to_string(*state, before), "not on the main line");
    sql(*state,
        "UPDATE runs SET warnings = warnings::jsonb || '[{\"message\": \"of a worse parser\"}]'"
        " WHERE suite_id = (SELECT id FROM suites WHERE name = 'warned')");
    for (int i = 0; i < 2; i++)
        assert_true(json_equal(
            before,
            json_at(expect(200, http_admin(*state, "POST", NULL, SUITES "warned/runs/1/reparse")),
                    "warnings")));
}

static void a_format_that_the_sender_named_is_used_again(void **state)
{
    const struct slice stack = SLICE("{\"a\": 1} 5\n");

    expect(201,
           http_post(*state, stack, SUITES "named/runs?machine=m&revision=1&test=t&format=folded"));
    const json_t *again =
        expect(200, http_admin(*state, "POST", NULL, SUITES "named/runs/1/reparse"));
    assert_string_equal(text_at(again, "format"), "folded");
}

static void a_whole_suite_is_parsed_again_and_a_failure_changes_nothing(void **state)
{
    const char *database = test_server_database(*state, current_server);

    upload_stacks(*state, 201, "whole", "revision=1&test=t");
    expect(201, http_post(*state, odd_report(*state, 3, 2), SUITES "whole/runs"));
    const struct response first = http_get(*state, SUITES "whole/runs/1");
    const struct response second = http_get(*state, SUITES "whole/runs/2");

    struct program_result result = run_perfledger(
        *state, ARGUMENTS("reparse", "--suite=whole", "--max-series=5", "--database", database));
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "run 2 is unchanged: ");
    assert_string_equal(result.out, "parsed again: 1, without originals: 0, failed: 1\n");
    assert_string_equal(http_get(*state, SUITES "whole/runs/2").body.data, second.body.data);

    assert_contains(audit_record_about(*state, NULL, "perfledger reparse"), "|whole|");

    spoil(*state, "whole");
    result = run_perfledger(*state, ARGUMENTS("reparse", "--suite=whole", "--database", database));
    assert_int_equal(result.status, 0);
    assert_string_equal(http_get(*state, SUITES "whole/runs/1").body.data, first.body.data);
    assert_string_equal(http_get(*state, SUITES "whole/runs/2").body.data, second.body.data);
}

static void a_renamed_test_keeps_its_profiles_even_when_parsed_again(void **state)
{
    upload_stacks(*state, 201, "renamed", "revision=1&test=old");
    expect(200, http_admin(*state, "PATCH", "{\"name\": \"newer\"}", SUITES "renamed/tests/1"));
    expect(200, http_admin(*state, "PATCH", "{\"name\": \"newest\"}", SUITES "renamed/tests/1"));
    upload_stacks(*state, 201, "renamed", "revision=2&test=old");

    for (int run = 1; run <= 2; run++) {
        expect(200, http_get(*state, SUITES "renamed/profile?machine=box&revision=1&test=newest"));
        expect(200, http_admin(*state, "POST", NULL, SUITES "renamed/runs/%d/reparse", run));
        assert_string_equal(text_at(expect(200, http_get(*state, SUITES "renamed/runs/%d", run)),
                                    "profiles.0.test"),
                            run == 1 ? "newest" : "old");
    }
    assert_int_equal(count_at(expect(200, http_get(*state, SUITES "renamed/tests")), "items"), 2);
}

static void a_renamed_test_keeps_its_history_and_regressions(void **state)
{
    const struct feed feed = {*state, .suite = "stepped"};
    feed_levels(&feed, 1, 12, 1);
    feed_levels(&feed, 13, 20, 2);
    await_jobs(*state, "'detect', 'deliver'");
    expect(200, http_admin(*state, "PATCH", "{\"state\": \"confirmed\"}",
                           SUITES "stepped/regressions/1"));
    expect(200, http_admin(*state, "PATCH", "{\"name\": \"new\"}", SUITES "stepped/tests/1"));
    expect(200, http_admin(*state, "POST", NULL, SUITES "stepped/runs/20/reparse"));
    await_jobs(*state, "'detect', 'deliver'");

    const json_t *series = expect(
        200, http_get(*state, SUITES "stepped/series?machine=box&test=new&metric=execution_time"));
    const json_t *found = expect(200, http_get(*state, SUITES "stepped/regressions?test=new"));
    assert_int_equal(count_at(series, "points"), 20);
    assert_contains(audit_record_about(*state, NULL, "stepped/tests/1"), "{\"test\":\"a\",");
    assert_string_equal(column_at(*state, found, "items", "state"), "confirmed");
    assert_string_equal(text_at(found, "items.0.changes.0.test"), "new");
}

static void await_retention(struct arena *arena)
{
    const char *is_done = "SELECT bool_and(due_at > now()) FROM jobs WHERE kind = 'retention'";

    sql(arena, "UPDATE jobs SET due_at = now() WHERE kind = 'retention'");
    assert_eventually(strcmp(sql(arena, is_done), "t") == 0);
}

/* A run at the revision "aged-15" becomes 15 days old. */
static void age_runs(struct arena *arena, const char *suite)
{
    const char *id =
        sql(arena, arena_printf(arena, "SELECT id FROM suites WHERE name = '%s'", suite));

    sql(arena, arena_printf(arena,
                            "UPDATE runs SET received_at = (received_at AT TIME ZONE 'UTC' - "
                            "substr(revision, 6)::int"
                            " * interval '1 day') AT TIME ZONE 'UTC' WHERE suite_id = %s",
                            id));
}

static void retention_is_off_until_asked_for_and_drops_only_what_is_old(void **state)
{
    static const char *const uploads[] = {"revision=aged-1",
                                          "revision=aged-15",
                                          "revision=aged-25",
                                          "revision=aged-35&branch=main",
                                          "revision=aged-35&branch=topic",
                                          "revision=aged-25&branch=younger"};

    for (size_t i = 0; i < COUNT_OF(uploads); i++)
        upload_stacks(*state, 201, "aged", arena_printf(*state, "test=t&%s", uploads[i]));
    age_runs(*state, "aged");
    await_retention(*state);
    expect(200, http_get(*state, SUITES "aged/runs/5/files/0"));
    expect(200, http_get(*state, SUITES "aged/profile?machine=box&revision=aged-35&test=t"));

    test_server_stop(current_server, SIGTERM);
    test_server_start(current_server, ARGUMENTS("--keep-originals=10", "--keep-profiles=20",
                                                "--keep-branch-runs=30"));
    await_retention(*state);
    assert_string_equal(
        column_at(*state, expect(200, http_get(*state, SUITES "aged/runs")), "items", "id"),
        "6 4 3 2 1");
    assert_string_equal(audit_record_about(*state, NULL, "retention"),
                        quoted_json(*state, "retention|aged|--keep-branch-runs|{'run':5,'machine':'"
                                            "box','revision':'aged-35','branch':'topic'}"));
    expect(200, http_get(*state, SUITES "aged/runs/1/files/0"));
    expect_refusal(404, "no longer kept", http_get(*state, SUITES "aged/runs/2/files/0"));
    expect_refusal(409, "no longer kept",
                   http_admin(*state, "POST", NULL, SUITES "aged/runs/2/reparse"));

    const json_t *younger = expect(200, http_get(*state, SUITES "aged/runs/2"));
    const json_t *older = expect(200, http_get(*state, SUITES "aged/runs/3"));
    assert_true(json_is_false(json_at(younger, "files.0.kept")));
    assert_int_equal(count_at(younger, "profiles"), 1);
    assert_int_equal(count_at(older, "profiles"), 0);
    assert_contains(column_at(*state, older, "warnings", "message"), "profiles are no longer kept");
    assert_true(json_equal(json_at(older, "measurements"), json_at(younger, "measurements")));

    const struct program_result moved =
        run_perfledger(*state, ARGUMENTS("export", "--suite=aged", "--database",
                                         test_server_database(*state, current_server),
                                         arena_printf(*state, "%s/aged", current_server->folder)));
    assert_int_equal(moved.status, 0);
    assert_int_equal(
        run_perfledger(*state, ARGUMENTS("import", "--suite=aged2", "--database",
                                         test_server_database(*state, current_server),
                                         arena_printf(*state, "%s/aged", current_server->folder)))
            .status,
        0);
    expect_refusal(404, "no longer kept", http_get(*state, SUITES "aged2/runs/2/files/0"));
    assert_contains(audit_record_about(*state, NULL, "perfledger import"),
                    ")|aged2|perfledger import|{\"runs\":5}");
}

/* The server has --keep-branch-runs=30, from the test before. */
static void a_branch_goes_only_when_idle_and_never_the_longest(void **state)
{
    static const struct {
        const char *machine;
        const char *branch;
        int days;
    } runs[] = {
        {"a", "trunk", 90},
        {"a", "trunk", 80},
        {"a", "trunk", 70},
        {"a", "main", 90},
        {"a", "alive", 60},
        {"b", "alive", 2},
        /* the most runs, but at few revisions */
        {"a", "idle", 50},
        {"b", "idle", 50},
        {"a", "idle", 40},
        {"b", "idle", 40},
    };

    for (size_t i = 0; i < COUNT_OF(runs); i++)
        expect(201, http_post(*state, STACKS,
                              SUITES "lines/runs?test=t&machine=%s&branch=%s&revision=aged-%d",
                              runs[i].machine, runs[i].branch, runs[i].days));
    upload_stacks(*state, 201, "lone", "test=t&revision=aged-90&branch=trunk");
    age_runs(*state, "lines");
    age_runs(*state, "lone");
    await_retention(*state);
    assert_string_equal(
        column_at(*state, expect(200, http_get(*state, SUITES "lines/runs")), "items", "id"),
        "6 5 4 3 2 1");
    expect(200, http_get(*state, SUITES "lone/runs/1"));
}

/* The server has all three flags, from a test before. */
static void a_baseline_keeps_its_runs_whole(void **state)
{
    for (int days = 91; days <= 94; days++)
        upload_stacks(*state, 201, "pinned",
                      arena_printf(*state, "test=t&revision=aged-%d&branch=%s", days,
                                   days <= 92 ? "topic" : "main"));
    expect(201, http_admin(*state, "PUT", "{\"revision\": \"aged-91\"}",
                           SUITES "pinned/baselines/release"));
    age_runs(*state, "pinned");
    await_retention(*state);
    assert_string_equal(
        column_at(*state, expect(200, http_get(*state, SUITES "pinned/runs")), "items", "id"),
        "4 3 1");
    expect(200, http_get(*state, SUITES "pinned/runs/1/files/0"));
    expect(404, http_get(*state, SUITES "pinned/runs/3/files/0"));
    expect(200, http_get(*state,
                         SUITES "pinned/profile?machine=box&revision=release&test=t&branch=topic"));
}

/* The server has all three flags. A short hash that comes before the whole one is stored as it is.
 */
static void a_baseline_keeps_the_runs_under_each_spelling_of_its_hash(void **state)
{
    static const char *const revisions[] = {
        "abcdef1",       "abcdef1234567890abcdef1234567890abcdef12", /* pinned by the whole hash */
        "fedcba1",       "fedcba1234567890abcdef1234567890abcdef12", /* pinned by the short one */
        "abcdef1999",    "abcdef",
        "abcdef1234-rc",
    };

    for (size_t i = 0; i < COUNT_OF(revisions); i++)
        upload_stacks(*state, 201, "spelled",
                      arena_printf(*state, "test=t&revision=%s", revisions[i]));
    assert_int_equal(count_at(expect(200, http_get(*state, SUITES "spelled/revisions")), "items"),
                     COUNT_OF(revisions));
    for (size_t i = 1; i <= 2; i++)
        expect(201, http_admin(*state, "PUT",
                               arena_printf(*state, "{\"revision\": \"%s\"}", revisions[i]),
                               SUITES "spelled/baselines/release-%zu", i));
    sql(*state, "UPDATE runs SET received_at = '2000-01-01Z' WHERE revision ~ '^(abcdef|fedcba)'");
    await_retention(*state);
    for (size_t run = 1; run <= COUNT_OF(revisions); run++)
        expect(run <= 4 ? 200 : 404, http_get(*state, SUITES "spelled/runs/%zu/files/0", run));
}

static void migrate_reports_and_needs_citus_to_distribute(void **state)
{
    const char *database = test_server_database(*state, current_server);
    const struct program_result plain =
        run_perfledger(*state, ARGUMENTS("migrate", "--database", database));
    const struct program_result spread =
        run_perfledger(*state, ARGUMENTS("migrate", "--distribute", "--database", database));

    assert_string_equal(plain.out, "the database is up to date\n");
    assert_int_equal(spread.status, 2);
    assert_contains(spread.err, "the database has no Citus");
}

static void assert_same_rows(struct arena *arena, const char *left, const char *right)
{
    assert_string_equal(
        sql(arena, arena_printf(arena,
                                "SELECT count(*) FROM ((TABLE %s EXCEPT ALL TABLE %s)"
                                " UNION ALL (TABLE %s EXCEPT ALL TABLE %s)) AS different",
                                left, right, right, left)),
        "0");
}

/* Distributing the tables makes this switch, which needs no Citus. */
static void the_views_give_the_same_rows_from_copied_names(void **state)
{
    upload_stacks(*state, 201, "copied", "revision=1&test=t&revision_time=2026-01-01T00:00:00Z");
    upload_stacks(*state, 201, "gone", "revision=1&test=t");
    sql(*state, "UPDATE runs SET revision_time = NULL"); /* as an earlier version left them */
    sql(*state, arena_printf(*state, "CREATE VIEW joined AS %s",
                             sql(*state, "SELECT pg_get_viewdef('packed_series')")));
    for (int i = 0; i < 2; i++)
        sql(*state, "SELECT copy_names_for_views()");

    upload_stacks(*state, 201, "copied", "revision=2&test=t&branch=topic");
    upload_stacks(*state, 201, "copied", "revision=2&test=u&revision_time=2026-01-02T00:00:00Z");
    expect(201, http_post(*state, STACKS, SUITES "copied/runs?machine=new&revision=1&test=v"));
    expect(200, http_admin(*state, "POST", NULL, SUITES "copied/machines/1/merge?into=new"));
    expect(200, http_admin(*state, "PATCH", "{\"name\": \"w\"}", SUITES "copied/tests/1"));
    expect(204, http_admin(*state, "DELETE", NULL, SUITES "gone"));
    sql(*state, "UPDATE test_metrics SET unit = 'ticks' WHERE test = 1;"
                "UPDATE suites SET name = 'renamed-copy' WHERE name = 'copied'");

    assert_string_equal(
        sql(*state,
            "SELECT string_agg(test || extract(day FROM revision_time AT TIME ZONE 'UTC'), ' '"
            " ORDER BY run_id) FROM results WHERE suite = 'renamed-copy'"),
        "w1 w2 u2 v1");
    assert_same_rows(*state, "packed_series", "joined");
    assert_same_rows(*state, "series_names", "named_series");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_test_that_a_tile_lacks_has_no_samples),
        ARENA_TEST(the_samples_view_agrees_with_the_api_bit_for_bit),
        ARENA_TEST(the_results_view_leaves_out_failed_samples_and_sorts_by_history),
        ARENA_TEST(parsing_again_replaces_the_rows_and_keeps_the_identity),
        ARENA_TEST(parsing_again_renews_only_the_warnings_about_the_files),
        ARENA_TEST(a_format_that_the_sender_named_is_used_again),
        ARENA_TEST(a_whole_suite_is_parsed_again_and_a_failure_changes_nothing),
        ARENA_TEST(a_renamed_test_keeps_its_profiles_even_when_parsed_again),
        ARENA_TEST(a_renamed_test_keeps_its_history_and_regressions),
        ARENA_TEST(retention_is_off_until_asked_for_and_drops_only_what_is_old),
        ARENA_TEST(a_branch_goes_only_when_idle_and_never_the_longest),
        ARENA_TEST(a_baseline_keeps_its_runs_whole),
        ARENA_TEST(a_baseline_keeps_the_runs_under_each_spelling_of_its_hash),
        ARENA_TEST(migrate_reports_and_needs_citus_to_distribute),
        ARENA_TEST(the_views_give_the_same_rows_from_copied_names),
    };

    return cmocka_run_group_tests(tests, server_setup, server_teardown);
}
