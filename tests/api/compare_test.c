/* Comparing stored results, and the detector's own route. */
#include "base/buffer.h"
#include "tests/support/http.h"
#include "tests/support/lnt.h"

#include <math.h>

/* `tests` is the inside of an LNT report's list, with ' for ". `place` is "MACHINE&revision=R". */
static void upload(struct arena *arena, const char *suite, const char *place, const char *tests)
{
    expect(201, http_post(arena, lnt_body(arena, "any", 0, tests), SUITES "%s/runs?machine=%s",
                          suite, place));
}

static const json_t *compare(struct arena *arena, const char *suite, const char *query)
{
    return expect(200, http_get(arena, SUITES "%s/compare?%s", suite, query));
}

static void the_query_names_the_sides_and_the_format(void **state)
{
    static const char *const places[] = {"box&revision=2", "box&revision=4", "arm&revision=3",
                                         "box&revision=5&branch=pr"};
    static const char *const cases[][3] = {
        {"head=2&base=4", "4", "2"},
        {"branch=pr&base=main", "4", "5"},
        {"base_branch=pr", "5", "4"},
        {"base_machine=arm", "3", "4"},
    };
    const char *target = SUITES "sides/compare?machine=box";

    for (size_t i = 0; i < COUNT_OF(places); i++)
        upload(*state, "sides", places[i], "{'name':'t','time':1}");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *reply = expect(200, http_get(*state, "%s&%s", target, cases[i][0]));
        assert_string_equal(text_at(reply, "base.revision"), cases[i][1]);
        assert_string_equal(text_at(reply, "head.revision"), cases[i][2]);
    }
    assert_string_equal(text_at(compare(*state, "sides", "machine=box&head=5"), "head.branch"),
                        "pr");
    assert_string_equal(http_get(*state, "%s&format=markdown", target).content_type,
                        "text/markdown; charset=utf-8");
    expect_refusal(404, "on the main line", http_get(*state, "%s&head=5&branch=main", target));
    expect_refusal(404, "no test that matches", http_get(*state, "%s&test=u*", target));
    expect_refusal(404, "no metric that matches", http_get(*state, "%s&metric=size", target));
    expect_refusal(400, "0.05 for", http_get(*state, "%s&threshold=5x", target));
    expect_refusal(400, "no format", http_get(*state, "%s&format=pdf", target));
}

static void digits_place_a_branch_only_among_names_of_its_kind(void **state)
{
    static const char *const cases[][2] = {{"pr-3", "9"}, {"3fa9c1d", "9"}, {"3-rc1", "2"}};

    upload(*state, "digits", "box&revision=2", "{'name':'t','time':1}");
    upload(*state, "digits", "box&revision=9", "{'name':'t','time':1}");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        upload(*state, "digits", arena_printf(*state, "box&branch=b&revision=%s", cases[i][0]),
               "{'name':'t','time':1}");
        const char *query = arena_printf(*state, "machine=box&head=%s", cases[i][0]);
        assert_string_equal(text_at(compare(*state, "digits", query), "base.revision"),
                            cases[i][1]);
    }
}

static void every_kind_of_outcome_is_told_apart(void **state)
{
    upload(*state, "kinds", "box&revision=1",
           "{'name':'slower','time':[10,10.01,9.99],'hash':'a'},"
           "{'name':'better','score':[10,10.01,9.99]},"
           "{'name':'same','time':[10,10.01,9.99],'hash':'a'},"
           "{'name':'gone','time':1},{'name':'breaks','time':1},{'name':'check','status':0}");
    upload(*state, "kinds", "box&revision=2",
           "{'name':'slower','time':[12,12.01],'hash':'b'},{'name':'better','score':[15,15.01,14."
           "99]}");
    upload(*state, "kinds", "box&revision=2",
           "{'name':'slower','time':11.99},{'name':'same','time':[30,30.01,29.99],'hash':'a'},"
           "{'name':'new','time':1},{'name':'breaks','status':1},{'name':'check','status':1}");
    expect(200, http_admin(*state, "PATCH", "{\"ignore_same_hash\": true}",
                           SUITES "kinds/metrics?metric=time"));

    const json_t *reply = compare(*state, "kinds", "machine=box");
    assert_string_equal(column_at(*state, reply, "items", "test"),
                        "breaks check slower better new gone same");
    assert_string_equal(column_at(*state, reply, "items", "verdict"),
                        "regressed regressed regressed improved added removed unchanged");
    assert_string_equal(text_at(reply, "items.6.basis"), "same-hash");
    assert_close(number_at(reply, "items.2.change"), 0.2);
    assert_close(number_at(reply, "items.2.head_n"), 3);
    assert_close(number_at(reply, "summary.regressed"), 3);
    assert_string_equal(json_to_string(*state, json_at(reply, "summary.tests_newly_failing")),
                        "[\"breaks\",\"check\"]");
    assert_string_equal(json_to_string(*state, json_at(reply, "summary.tests_added")), "[\"new\"]");
    assert_string_equal(json_to_string(*state, json_at(reply, "summary.tests_removed")),
                        "[\"gone\"]");

    reply = compare(*state, "kinds", "machine=box&test=s*&metric=time&threshold=0.25");
    assert_string_equal(column_at(*state, reply, "items", "verdict"), "unchanged unchanged");
    assert_close(number_at(reply, "summary.geomeans.0.change"), sqrt(1.2 * 3) - 1);
    assert_contains(http_get(*state, SUITES "kinds/compare?machine=box&format=csv").body.data,
                    "\nbetter,score,,10,15,0.5,improved,");
}

static void a_name_with_a_star_means_only_itself(void **state)
{
    static const char *const cases[][2] = {{"f(int*)", "f(int*)"}, {"f(in*)", "f(int) f(int*)"}};

    upload(*state, "star", "box&revision=1", "{'name':'f(int*)','t':1},{'name':'f(int)','t':1}");
    upload(*state, "star", "box&revision=2", "{'name':'f(int*)','t':1},{'name':'f(int)','t':1}");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *query = arena_printf(*state, "machine=box&metric=t&test=%s", cases[i][0]);
        const json_t *groups =
            expect(200, http_get(*state, SUITES "star/aggregate?group_by=test&%s", query));
        assert_string_equal(column_at(*state, compare(*state, "star", query), "items", "test"),
                            cases[i][1]);
        assert_string_equal(column_at(*state, groups, "items", "test"), cases[i][1]);
    }
}

static void upload_simulated(struct arena *arena, int revision, size_t slower, uint64_t *seed)
{
    struct buffer tests = buffer_in(arena);

    for (size_t test = 0; test < 1000; test++) {
        buffer_printf(&tests, "%s{'name':'%s%zu','time':[", test ? "," : "",
                      test < 50 ? "slow" : "rest", test);
        for (size_t sample = 0; sample < 10; sample++)
            buffer_printf(&tests, "%s%f", sample ? "," : "",
                          (test < slower ? 1.03 : 1) * (1 + 0.01 * random_normal(seed)));
        buffer_add_string(&tests, "]}");
    }
    upload(arena, "simulated", arena_printf(arena, "box&revision=%d", revision),
           buffer_string(&tests));
}

static double flagged(const json_t *reply)
{
    return number_at(reply, "summary.regressed") + number_at(reply, "summary.improved");
}

static void a_thousand_tests_give_few_false_alarms_and_miss_little(void **state)
{
    uint64_t seed = 1;
    size_t found = 0;

    upload_simulated(*state, 1, 0, &seed);
    upload_simulated(*state, 2, 0, &seed);
    upload_simulated(*state, 3, 50, &seed);
    assert_true(flagged(compare(*state, "simulated", "machine=box&head=2")) <= 1);

    const json_t *reply = compare(*state, "simulated", "machine=box&head=3");
    assert_int_equal(count_at(reply, "items"), 1000);
    for (size_t i = 0; i < (size_t)number_at(reply, "summary.regressed"); i++)
        found += *text_at(json_array_get(json_at(reply, "items"), i), "test") == 's';
    assert_true(found >= 47);
    assert_true(flagged(reply) - (double)found <= 4);

    const struct slice comment =
        http_get(*state, SUITES "simulated/compare?machine=box&format=markdown").body;
    assert_true(comment.length < 6000);
    assert_true(slice_find(comment, "| slow") < slice_find(comment, "<details>"));
    assert_contains(comment.data, " more.\n");
}

static void upload_profiles(struct arena *arena, const char *suite)
{
    static const char *const uploads[][2] = {
        {"1", "main;parse 100\nmain;hash 50\n"},
        {"1", "main;parse 102\nmain;hash 50\n"},
        {"2", "main;parse 101\nmain;hash 80\nmain;hash;hash 10\nmain;hash;copy 5\n"},
        {"3", "main;parse 99\n"},
    };

    for (size_t i = 0; i < COUNT_OF(uploads); i++)
        expect(201,
               http_post(arena, slice_of(uploads[i][1]),
                         SUITES "%s/runs?machine=box&test=t&revision=%s", suite, uploads[i][0]));
}

static void a_profile_difference_is_per_run_and_largest_growth_first(void **state)
{
    const char *target = SUITES "diff/profile/diff?machine=box&test=t";

    upload_profiles(*state, "diff");
    const json_t *list = expect(200, http_get(*state, "%s&head=2", target));
    assert_string_equal(column_at(*state, list, "functions", "name"), "hash copy main parse");
    assert_close(number_at(list, "base_total"), 151);
    assert_close(number_at(list, "functions.0.delta"), 40);
    assert_close(number_at(list, "functions.0.head_total"), 95);
    assert_string_equal(text_at(list, "functions.3.variation"), "within");
    assert_contains(http_get(*state, "%s&head=2&format=csv", target).body.data,
                    "\nhash,,50,90,40,");

    const json_t *tree = expect(200, http_get(*state, "%s&base=1&head=3&format=tree", target));
    assert_string_equal(column_at(*state, tree, "functions", "name"), "main parse hash");
    assert_string_equal(json_to_string(*state, json_at(tree, "nodes")),
                        "{\"parent\":[-1,0,1,1],\"function\":[-1,0,1,2],"
                        "\"base\":[0,0,101,50],\"head\":[0,0,99,0]}");

    for (int revision = 4; revision <= 5; revision++)
        expect(201, http_post(*state, fixture(*state, "massif/demo.out"),
                              SUITES "diff/runs?machine=box&test=t&revision=%d", revision));
    const json_t *heap = expect(200, http_get(*state, "%s", target));
    assert_string_equal(text_at(heap, "event"), "heap");
    assert_string_equal(text_at(heap, "unit"), "B");
    assert_close(number_at(heap, "base_total"), number_at(heap, "head_total"));

    upload(*state, "diff", "box&revision=6", "{'name':'t','time':1}");
    expect_refusal(404, "record the same event", http_get(*state, "%s&head=4", target));
    expect_refusal(404, "upload perf.data", http_get(*state, "%s&head=6", target));
}

static void metrics_that_follow_the_load_fail_no_gate_unless_asked_to(void **state)
{
    upload(*state, "load", "box&revision=1",
           "{'name':'t','context-switches:u':[2,3,2,3],'cpu-migrations':[0,0,0,0]}");
    upload(*state, "load", "box&revision=2",
           "{'name':'t','context-switches:u':[90,91,90,91],'cpu-migrations':[4,4,4,4]}");

    const json_t *reply = compare(*state, "load", "machine=box&threshold=0.05");
    assert_string_equal(column_at(*state, reply, "items", "verdict"), "unsure unsure");
    assert_true(json_is_null(json_at(reply, "items.0.threshold")));
    reply = compare(*state, "load", "machine=box&threshold=0.05&metric=cpu-migrations");
    assert_string_equal(column_at(*state, reply, "items", "verdict"), "regressed");

    expect(200, http_admin(*state, "PATCH", "{\"threshold\": 0.01}",
                           SUITES "load/metrics?metric=context-switches:u"));
    reply = compare(*state, "load", "machine=box");
    assert_string_equal(column_at(*state, reply, "items", "metric"),
                        "context-switches:u cpu-migrations");
    assert_string_equal(column_at(*state, reply, "items", "verdict"), "regressed unsure");
}

static void a_function_is_a_series(void **state)
{
    const char *target = SUITES "function/profile/series?machine=box&test=t";

    upload_profiles(*state, "function");
    const json_t *reply = expect(200, http_get(*state, "%s&function=hash", target));
    assert_string_equal(column_at(*state, reply, "points", "revision"), "1 2 3");
    assert_close(number_at(reply, "points.0.n"), 2);
    assert_close(number_at(reply, "points.0.median"), 50);
    assert_close(number_at(reply, "points.1.self"), 90);
    assert_close(number_at(reply, "points.1.total"), 95);
    assert_close(number_at(reply, "points.2.self"), 0);

    reply = expect(200, http_get(*state, "%s&function=parse&last=2", target));
    assert_string_equal(column_at(*state, reply, "points", "revision"), "2 3");
    expect_refusal(404, "has a function", http_get(*state, "%s&function=absent", target));
    expect_refusal(404, "no profile", http_get(*state, "%s&function=hash&branch=pr", target));
    expect_refusal(400, "function", http_get(*state, "%s", target));
}

static struct response detect(struct arena *arena, const char *body)
{
    return http_post(arena, slice_of(body), "/api/v1/changepoints");
}

static void the_detector_takes_a_series_with_gaps(void **state)
{
    const char *series = "[[5,5],5,[5],[5],5,5,[],null,[6,null],6,6,6,6,6]";
    const json_t *reply =
        expect(200, detect(*state, arena_printf(*state, "{\"samples\":%s}", series)));

    assert_int_equal(count_at(reply, "changes"), 1);
    assert_close(number_at(reply, "changes.0.index"), 8);
    assert_close(number_at(reply, "changes.0.previous"), 5);
    assert_close(number_at(reply, "changes.0.change"), 0.2);

    reply = expect(
        200, detect(*state, arena_printf(*state, "{\"samples\":%s,\"minimum_step\":0.5}", series)));
    assert_int_equal(count_at(reply, "changes"), 0);
    assert_int_equal(count_at(expect(200, detect(*state, "{\"samples\":[]}")), "changes"), 0);
    expect_refusal(400, "samples[1]", detect(*state, "{\"samples\":[[1],[\"2\"]]}"));
    expect_refusal(400, "for each revision", detect(*state, "{}"));
}

static void the_demo_plants_what_it_says_and_can_run_twice(void **state)
{
    const char *const *demo = ARGUMENTS("demo", "--url", current_server->url);
    const struct program_result first = run_perfledger(*state, demo);

    assert_int_equal(first.status, 0);
    assert_contains(first.out, "slower on the branch: filter_row");
    assert_contains(run_perfledger(*state, demo).out, "(0 new)");

    const char *branch = "machine=demo-x86&head=pr-218-simd-rows";
    const json_t *reply = compare(*state, "demo", branch);
    assert_string_equal(text_at(reply, "summary.tests_newly_failing.0"), "decode/gif");
    assert_string_equal(text_at(reply, "items.1.test"), "resize/lanczos");
    assert_string_equal(text_at(reply, "items.1.verdict"), "regressed");
    reply =
        expect(200, http_get(*state, SUITES "demo/profile/diff?%s&test=resize/lanczos", branch));
    assert_string_equal(text_at(reply, "functions.0.name"), "filter_row");

    reply = expect(200, http_get(*state, SUITES "demo/runs?limit=9&machine=demo-x86"));
    assert_string_equal(
        column_at(*state, reply, "items", "format"),
        "lnt stap nvprof nvprof massif perf-stat perf-script perf-script perf-script");
    reply = expect(200, http_get(*state, SUITES "demo/machines"));
    assert_true(strncmp(text_at(reply, "items.2.last_run_at"),
                        text_at(reply, "items.0.last_run_at"), strlen("2026-01-31")) < 0);

    const struct program_result other =
        run_perfledger(*state, ARGUMENTS("demo", "--url", current_server->url, "--seed", "2"));
    assert_int_equal(other.status, 2);
    assert_contains(other.err, "already holds other results");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_query_names_the_sides_and_the_format),
        ARENA_TEST(digits_place_a_branch_only_among_names_of_its_kind),
        ARENA_TEST(every_kind_of_outcome_is_told_apart),
        ARENA_TEST(a_name_with_a_star_means_only_itself),
        ARENA_TEST(a_thousand_tests_give_few_false_alarms_and_miss_little),
        ARENA_TEST(a_profile_difference_is_per_run_and_largest_growth_first),
        ARENA_TEST(metrics_that_follow_the_load_fail_no_gate_unless_asked_to),
        ARENA_TEST(a_function_is_a_series),
        ARENA_TEST(the_detector_takes_a_series_with_gaps),
        ARENA_TEST(the_demo_plants_what_it_says_and_can_run_twice),
    };

    return cmocka_run_group_tests(tests, server_setup, server_teardown);
}
