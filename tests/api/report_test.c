/* The report on a suite: what it lists, and when it may say that all is clear. */
#include "tests/support/detection.h"
#include "tests/support/lnt.h"

#include <math.h>

static json_t *report(const struct feed *feed, const char *query)
{
    await_jobs(feed->arena, "'detect'");
    return expect(200, http_get(feed->arena, SUITES "%s/report?%s", feed->suite, query));
}

#define assert_headline(feed, query, headline)                                                     \
    assert_string_equal(text_at(report((feed), (query)), "headline"), (headline))

/* Moves all that has happened in a suite into the past. */
static void let_pass(const struct feed *feed, const char *interval)
{
    await_jobs(feed->arena, "'detect'");

    const char *suite = test_server_sql(
        feed->arena, current_server,
        arena_printf(feed->arena, "SELECT id FROM suites WHERE name = '%s'", feed->suite));
    static const char *const times[][2] = {
        {"runs", "received_at"},        {"runs", "start_time"},      {"runs", "end_time"},
        {"regressions", "detected_at"}, {"regressions", "fixed_at"},
    };

    /* Citus updates only with functions that do not depend on the time zone. */
    for (size_t i = 0; i < COUNT_OF(times); i++)
        test_server_sql(feed->arena, current_server,
                        arena_printf(feed->arena,
                                     "UPDATE %s SET %s = timezone('UTC', timezone('UTC', %s)"
                                     " - interval '%s') WHERE suite_id = %s",
                                     times[i][0], times[i][1], times[i][1], interval, suite));
}

/* A report that states no time, so that its run is of this moment. */
static void send_tests(const struct feed *feed, int revision, const char *tests)
{
    const char *body =
        arena_printf(feed->arena,
                     "{\"format_version\": \"2\", \"machine\": {\"name\": \"%s\"}, \"tests\": [%s],"
                     " \"run\": {\"llvm_project_revision\": \"%d\"}}",
                     feed->machine ? feed->machine : "box", tests, revision);

    expect(201, http_post(feed->arena, slice_of(body), SUITES "%s/runs", feed->suite));
}

static void send_levels(const struct feed *feed, int from, int to, int a, int b)
{
    for (int revision = from; revision <= to; revision++)
        send_tests(feed, revision,
                   arena_printf(feed->arena,
                                "{\"name\": \"a\", \"execution_time\": %d},"
                                "{\"name\": \"<b>*\", \"execution_time\": %d}",
                                a, b));
}

static void all_is_clear_only_when_that_was_checked(void **state)
{
    const struct feed feed = {*state, .suite = "clear"};

    send_levels(&feed, 1, 4, 100, 100);
    assert_headline(&feed, "", "Not checked: too few revisions");
    send_levels(&feed, 5, 5, 100, 100);
    assert_headline(&feed, "", "All clear");
    assert_int_equal(integer_at(report(&feed, ""), "series_checked"), 2);

    test_server_sql(*state, current_server,
                    "INSERT INTO jobs (kind, subject, item, due_at)"
                    " SELECT 'detect', id, 0, now() + interval '1h' FROM machines");
    assert_string_equal(
        text_at(expect(200, http_get(*state, SUITES "clear/report")), "unchecked.0.reason"),
        "detection-pending");
    test_server_sql(*state, current_server, "DELETE FROM jobs WHERE kind = 'detect'");

    let_pass(&feed, "25h");
    assert_headline(&feed, "", "Not checked: nothing measured");
    assert_headline(&feed, "since=2d", "All clear");
    send_tests(&feed, 6, "{\"name\": \"renamed\", \"execution_time\": 1}");
    assert_headline(&feed, "", "Not checked: too few revisions, tests missing");
    expect(301, http_admin(*state, "POST",
                           lnt_body(*state, "box", 7, "{'name': 'a', 'execution_time': 900}").data,
                           LNT_API "/clear/runs?ignore_regressions=True"));
    assert_string_equal(text_at(report(&feed, "since=2025-01-01"), "unchecked.0.reason"),
                        "detection-off");
}

static void regressions_are_new_then_open_then_fixed(void **state)
{
    const struct feed feed = {*state, .suite = "life"};

    send_levels(&feed, 1, 8, 100, 100);
    let_pass(&feed, "25h");
    send_levels(&feed, 9, 16, 110, 100);
    send_levels(&feed, 17, 22, 110, 400);

    const json_t *found = report(&feed, "limit=1");
    assert_string_equal(text_at(found, "status"), "attention");
    assert_int_equal(integer_at(found, "new_regressions.count"), 2);
    assert_string_equal(column_at(*state, found, "new_regressions.items", "revision"), "17");
    assert_close(number_at(found, "new_regressions.items.0.worst.change"), 3);
    assert_string_equal(text_at(found, "trends.items.0.points.0.revision"), "8");
    assert_close(pow(1 + number_at(found, "trends.items.0.change"), 2), 4.4);
    assert_contains(http_get(*state, SUITES "life/report?format=markdown").body.data,
                    " on box at 17: &lt;b&gt;\\* execution_time, 100 s to 400 s (+300.0%).\n");
    assert_headline(&feed, "until=1d", "All clear");

    let_pass(&feed, "25h");
    send_levels(&feed, 23, 30, 110, 100);
    found = report(&feed, "");
    assert_string_equal(text_at(found, "headline"), "1 older open regression");
    assert_string_equal(column_at(*state, found, "fixed_regressions.items", "fixed_revision"),
                        "23");
    assert_headline(&feed, "until=1d", "2 new regressions");

    expect(200, http_admin(*state, "PATCH", "{\"state\": \"fixed\"}", SUITES "life/regressions/%d",
                           integer_at(found, "still_open.items.0.id")));
    assert_int_equal(integer_at(report(&feed, ""), "fixed_regressions.count"), 2);
    assert_headline(&feed, "", "All clear");
    let_pass(&feed, "25h");
    assert_int_equal(integer_at(report(&feed, ""), "fixed_regressions.count"), 0);
}

static void a_past_day_holds_what_was_found_in_it_later(void **state)
{
    const struct feed feed = {*state, .suite = "past"};

    send_levels(&feed, 1, 8, 100, 100);
    send_levels(&feed, 9, 12, 200, 50);
    let_pass(&feed, "25h");
    test_server_sql(*state, current_server,
                    "UPDATE regressions SET detected_at = now()"
                    " WHERE suite_id = (SELECT id FROM suites WHERE name = 'past')");
    assert_headline(&feed, "until=1d", "1 new regression");
    assert_int_equal(integer_at(report(&feed, "until=1d"), "improvements.count"), 1);
    assert_headline(&feed, "until=2d", "Not checked: nothing measured");
}

#define FAILS(name) "{\"name\": \"" name "\", \"execution_time\": 1, \"execution_status\": 1}"
#define PASSES(name) "{\"name\": \"" name "\", \"execution_time\": 1}"

static void a_test_fails_until_it_passes(void **state)
{
    const struct feed feed = {*state, .suite = "failing"};

    send_tests(&feed, 1, FAILS("a") "," PASSES("b") "," PASSES("c"));
    let_pass(&feed, "25h");
    send_tests(&feed, 2, FAILS("a") "," FAILS("b") "," FAILS("c"));
    assert_string_equal(text_at(report(&feed, ""), "unchecked.0.reason"), "every-test-failing");
    send_tests(&feed, 3, PASSES("b"));

    const json_t *found = report(&feed, "");
    assert_string_equal(column_at(*state, found, "failing_tests.items", "test"), "c a");
    assert_true(json_is_true(json_at(found, "failing_tests.items.0.new")));
    assert_true(json_is_false(json_at(found, "failing_tests.items.1.new")));
}

static void tests_that_vanish_are_no_all_clear_but_tests_in_turns_are(void **state)
{
    const struct feed vanish = {*state, .suite = "vanish"};
    const struct feed turns = {*state, .suite = "turns"};

    send_levels(&vanish, 1, 5, 1, 1);
    let_pass(&vanish, "25h");
    send_tests(&vanish, 6, PASSES("a"));
    assert_headline(&vanish, "", "Not checked: tests missing");
    let_pass(&vanish, "25h");
    send_tests(&vanish, 7, PASSES("a"));
    assert_headline(&vanish, "", "All clear");

    for (int revision = 1; revision <= 10; revision++)
        send_tests(&turns, revision, revision % 2 ? PASSES("a") : PASSES("b"));
    assert_headline(&turns, "", "All clear");
}

static void a_backfill_changes_no_machines_silence(void **state)
{
    const struct feed daily = {*state, "quiet", .machine = "daily"};
    const struct feed weekly = {*state, "quiet", .machine = "weekly"};

    for (int day = 0; day < 15; day++) {
        if (day >= 10)
            send_levels(&daily, 100 + day, 100 + day, 1, 1);
        if (day % 7 == 0)
            send_levels(&weekly, 100 + day, 100 + day, 1, 1);
        let_pass(&daily, "24h");
    }
    expect(201,
           http_post(*state, lnt_body(*state, "daily", 1, "{'name': 'a', 'execution_time': 1}"),
                     SUITES "quiet/runs"));
    assert_int_equal(integer_at(report(&daily, ""), "quiet_machines.count"), 0);

    let_pass(&daily, "96h");
    send_levels(&daily, 2, 3, 1, 1);
    assert_string_equal(column_at(*state, report(&daily, ""), "quiet_machines.items", "machine"),
                        "daily");
    assert_headline(&daily, "machine=weekly", "Not checked: nothing measured");
    let_pass(&daily, "90 days");
    assert_true(json_is_true(json_at(report(&daily, ""), "quiet_machines.items.1.retired")));
}

static void bad_periods_are_refused(void **state)
{
    expect_refusal(400, "nor a span", http_get(*state, SUITES "clear/report?since=7"));
    expect_refusal(400, "nor a span", http_get(*state, SUITES "clear/report?since=1e99d"));
    expect_refusal(400, "before until", http_get(*state, SUITES "clear/report?since=9000-01-01"));
    expect_refusal(400, "markdown", http_get(*state, SUITES "clear/report?format=csv"));
    expect(404, http_get(*state, SUITES "clear/report?machine=other"));
}

static void lnts_reports_open_ours(void **state)
{
    assert_contains(http_get(*state, "/v4/life/daily_report/2025/6/30").body.data,
                    "until=2025-07-01T00");
    expect(404, http_get(*state, "/v4/life/daily_report/2025/6/31"));
    assert_contains(http_get(*state, "/v4/life/summary_report").body.data,
                    "/life/report?since=30d");
    expect(200, http_get(*state, "/db_default/summary_report"));
    assert_contains(http_get(*state, "/v4/life/17/text_report").body.data, "+300.0%");
    assert_contains(http_get(*state, "/v4/life/23/text_report?compare_to=1").body.data, "base: 1");
    assert_contains(http_get(*state, "/v4/life/1/text_report").body.data, "no earlier run");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(all_is_clear_only_when_that_was_checked),
        ARENA_TEST(regressions_are_new_then_open_then_fixed),
        ARENA_TEST(a_past_day_holds_what_was_found_in_it_later),
        ARENA_TEST(a_test_fails_until_it_passes),
        ARENA_TEST(tests_that_vanish_are_no_all_clear_but_tests_in_turns_are),
        ARENA_TEST(a_backfill_changes_no_machines_silence),
        ARENA_TEST(bad_periods_are_refused),
        ARENA_TEST(lnts_reports_open_ours),
    };

    return cmocka_run_group_tests(tests, server_setup, server_teardown);
}
