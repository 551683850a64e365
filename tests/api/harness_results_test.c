/* Failures and directions, from a harness's file to the verdict. */
#include "base/buffer.h"
#include "tests/support/detection.h"
#include "tests/support/http.h"

#define TWICE(entry) entry ", " entry

static void upload(struct arena *arena, const char *suite, int revision, const char *entries)
{
    const char *body = arena_printf(
        arena, "{\"context\": {\"mhz_per_cpu\": 2000}, \"benchmarks\": [%s]}", entries);

    expect(201, http_post(arena, slice_of(body), SUITES "%s/runs?machine=box&revision=%d", suite,
                          revision));
}

static const json_t *compare(struct arena *arena, const char *suite, const char *query)
{
    return expect(200, http_get(arena, SUITES "%s/compare?machine=box%s", suite, query));
}

static void a_new_failure_is_a_regression_and_a_skip_is_not(void **state)
{
    upload(*state, "fails", 1,
           "{\"name\": \"a\", \"real_time\": 1}, {\"name\": \"b\", \"real_time\": 1}");
    expect(200, http_admin(*state, "PATCH", "{\"strict\": true}", SUITES "fails"));
    upload(*state, "fails", 2,
           "{\"name\": \"a\", \"error_occurred\": true}, {\"name\": \"b\", \"skipped\": true}");

    const json_t *reply = compare(*state, "fails", "");
    assert_string_equal(column_at(*state, reply, "items", "verdict"), "regressed removed");
    assert_string_equal(text_at(reply, "items.0.basis"), "new-failure");
    assert_string_equal(text_at(reply, "summary.tests_newly_failing.0"), "a");
    assert_int_equal(
        run_perfledger(*state, ARGUMENTS("compare", "--url", current_server->url, "--suite",
                                         "fails", "--machine", "box", "1", "2"))
            .status,
        1);

    upload(*state, "fails", 3, "{\"name\": \"a\", \"real_time\": 1}");
    assert_string_equal(text_at(compare(*state, "fails", ""), "items.0.basis"), "old-failure");
}

static void a_base_that_passed_its_second_try_still_guards_the_test(void **state)
{
    const char *const fails = "{\"name\": \"a\", \"error_occurred\": true}";

    upload(*state, "retried", 1, fails);
    upload(*state, "retried", 1, TWICE("{\"name\": \"a\", \"real_time\": 1}"));
    upload(*state, "retried", 2, fails);
    assert_string_equal(text_at(compare(*state, "retried", ""), "items.0.basis"), "new-failure");

    upload(*state, "retried", 2, TWICE("{\"name\": \"a\", \"real_time\": 2}"));
    const json_t *reply = compare(*state, "retried", "");
    assert_string_equal(text_at(reply, "items.0.verdict"), "regressed");
    assert_string_equal(text_at(reply, "items.0.basis"), "samples");
}

static void a_group_that_fails_to_start_is_no_all_clear(void **state)
{
    upload(*state, "group", 1, "{\"name\": \"sort/8\", \"real_time\": 1}");
    upload(*state, "group", 2, "{\"name\": \"sort\", \"error_occurred\": true}");
    assert_string_equal(column_at(*state, compare(*state, "group", ""), "items", "verdict"),
                        "regressed removed");
}

static void the_runs_that_passed_stay_beside_a_failure(void **state)
{
    for (int code = 0; code <= 1; code++) {
        const char *body = arena_printf(*state,
                                        "{\"results\": [{\"command\": \"a\", \"mean\": 2,"
                                        " \"times\": [1, 2, 2], \"exit_codes\": [%d, 0, 0]}]}",
                                        code);
        expect(201, http_post(*state, slice_of(body),
                              SUITES "flaky/runs?machine=box&test=cli&revision=%d", code + 1));
    }

    const json_t *reply = compare(*state, "flaky", "");
    assert_string_equal(text_at(reply, "items.0.test"), "cli/a");
    assert_string_equal(text_at(reply, "items.0.verdict"), "regressed");
    assert_close(number_at(reply, "items.0.head_n"), 2);
}

static void bare_numbers_take_the_unit_that_the_user_wrote(void **state)
{
    static const char *const forms[][2] = {
        {"test,metric,value,unit\na,value,100,", "\n"},
        {"{\"measurements\": [{\"test\": \"a\", \"metric\": \"value\", \"value\": 100, \"unit\": "
         "\"",
         "\"}]}"},
        {"[{\"name\": \"a\", \"value\": 100, \"unit\": \"", "\"}]"},
    };
    static const char *const units[][2] = {{"ms", "ms"}, {"Megabytes", "MB"}, {"MiB/s", "MiB/s"}};

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *suite = arena_printf(*state, "bare%zu", i);
        for (int revision = 1; revision <= 2; revision++) {
            const char *body = arena_printf(*state, "%s%s%s", forms[i][0],
                                            revision == 1 ? "" : units[i][0], forms[i][1]);
            expect(201, http_post(*state, slice_of(body), SUITES "%s/runs?machine=box&revision=%d",
                                  suite, revision));
        }

        const json_t *reply = compare(*state, suite, "");
        assert_string_equal(text_at(reply, "items.0.unit"), units[i][1]);
        assert_close(number_at(reply, "items.0.head"), 100);
    }
}

static void a_script_states_directions_failures_and_heap_profiles(void **state)
{
    for (int revision = 1; revision <= 2; revision++) {
        const int held = 1000 * revision;
        const char *samples = arena_printf(*state, "'samples': [%d, %d, %d, %d, %d]", held,
                                           held + 1, held + 2, held + 3, held + 4);
        const char *body = arena_printf(
            *state,
            "{'failures': [%s], 'measurements': ["
            "{'test': 'a', 'metric': 'rss', 'unit': 'kB', %s},"
            "{'test': 'b', 'metric': 'hits', 'direction': 'higher', %s},"
            "{'test': 'c', 'metric': 'n', 'value': %s}], 'profile_totals': 'measured',"
            "'profiles': [{'test': 'a', 'event': 'alloc_space', 'unit': 'bytes', 'stacks': ["
            "{'frames': ['main', 'hold'], 'weight': %d000}, {'frames': ['main'], 'weight': 9}]}]}",
            revision == 2 ? "'c'" : "", samples, samples, revision == 2 ? "null" : "1", held);
        expect(201, http_post(*state, slice_of(quoted_json(*state, body)),
                              SUITES "own/runs?machine=box&revision=%d", revision));
    }

    assert_contains(http_get(*state, SUITES "own/compare?machine=box&format=markdown").body.data,
                    "hold");
    assert_string_equal(text_at(compare(*state, "own", "&test=b"), "items.0.verdict"), "improved");
    assert_string_equal(text_at(compare(*state, "own", "&test=c"), "items.0.basis"), "new-failure");
}

/* Three repetitions, with a counter "rows" that is a rate of `amount` or else is `amount`. */
static const char *repetitions(struct arena *arena, double time, double amount, bool is_rate)
{
    struct buffer text = buffer_in(arena);

    for (int i = 0; i < 3; i++) {
        const double own = time * (1 + i * 0.0013);
        buffer_printf(&text,
                      "%s{\"name\": \"a\", \"real_time\": %.17g, \"cpu_time\": %.17g,"
                      " \"time_unit\": \"s\", \"rows\": %.17g}",
                      i ? "," : "", own, own, is_rate ? amount / own : amount);
    }
    return buffer_string(&text);
}

static const char *verdict_of_rows(struct arena *arena, const char *suite)
{
    return text_at(compare(arena, suite, "&metric=rows&base=1"), "items.0.verdict");
}

static const char *direction_of_rows(struct arena *arena, const char *suite)
{
    return text_at(expect(200, http_get(arena, SUITES "%s/metrics?test=a", suite)),
                   "items.2.direction");
}

static size_t count_regressions(struct arena *arena, const char *suite)
{
    return count_at(settled_regressions(&(struct feed){.arena = arena, .suite = suite}, ""),
                    "items");
}

static void a_counter_is_not_judged_until_its_direction_is_set(void **state)
{
    for (int revision = 1; revision <= 24; revision++)
        upload(*state, "plain", revision, repetitions(*state, 2, revision <= 14 ? 10 : 20, false));
    assert_string_equal(direction_of_rows(*state, "plain"), "unknown");
    assert_string_equal(verdict_of_rows(*state, "plain"), "unsure");
    assert_int_equal(count_regressions(*state, "plain"), 0);

    expect(200, http_admin(*state, "PATCH", "{\"higher_is_better\": false}",
                           SUITES "plain/metrics?metric=rows"));
    assert_string_equal(verdict_of_rows(*state, "plain"), "regressed");
    assert_int_equal(count_regressions(*state, "plain"), 1);
}

static void an_upload_corrects_the_default_but_not_an_admin(void **state)
{
    static const char unstated[] =
        "{\"format_version\": \"2\", \"machine\": {\"name\": \"box\"}, \"run\": {}, \"tests\":"
        " [{\"name\": \"a\", \"real_time\": 2, \"cpu_time\": 2, \"rows\": [5, 5.01, 5.02]}]}";

    expect(201, http_post(*state, slice_of(unstated), SUITES "rate/runs?machine=box&revision=1"));
    assert_string_equal(direction_of_rows(*state, "rate"), "lower");
    upload(*state, "rate", 2, repetitions(*state, 1, 10, true));
    assert_string_equal(verdict_of_rows(*state, "rate"), "improved");
    upload(*state, "rate", 3, repetitions(*state, 1, 10, false));
    assert_string_equal(direction_of_rows(*state, "rate"), "higher");

    expect(200, http_admin(*state, "PATCH", "{\"higher_is_better\": false}",
                           SUITES "rate/metrics?metric=rows&test=a"));
    upload(*state, "rate", 4, repetitions(*state, 1, 10, true));
    assert_string_equal(verdict_of_rows(*state, "rate"), "regressed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_new_failure_is_a_regression_and_a_skip_is_not),
        ARENA_TEST(bare_numbers_take_the_unit_that_the_user_wrote),
        ARENA_TEST(a_script_states_directions_failures_and_heap_profiles),
        ARENA_TEST(a_base_that_passed_its_second_try_still_guards_the_test),
        ARENA_TEST(a_group_that_fails_to_start_is_no_all_clear),
        ARENA_TEST(the_runs_that_passed_stay_beside_a_failure),
        ARENA_TEST(a_counter_is_not_judged_until_its_direction_is_set),
        ARENA_TEST(an_upload_corrects_the_default_but_not_an_admin),
    };

    return cmocka_run_group_tests(tests, server_setup, server_teardown);
}
