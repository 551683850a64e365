/* One function that gets slower while its test's total hides it. */
#include "tests/support/detection.h"

#include "base/buffer.h"
#include "tests/support/uploads.h"

#include <math.h>

/* About 10,000 samples at a pace that varies, of which `parse` has this many. */
static struct slice recording(const struct feed *feed, int revision, double parse)
{
    static const double others[] = {4000, 2000, 1200, 900, 600, 500, 300, 150, 150};
    struct buffer body = buffer_in(feed->arena);
    uint64_t seed = (uint64_t)revision;
    const double pace = 0.7 + 0.3 * (revision % 3);

    for (size_t i = 0; i <= COUNT_OF(others); i++) {
        const double mean = pace * (i ? others[i - 1] : parse);
        buffer_printf(&body, "main;%s %.0f\n", i ? arena_printf(feed->arena, "f%zu", i) : "parse",
                      mean + sqrt(mean) * random_normal(&seed));
    }
    return buffer_slice(&body);
}

static int64_t upload_body(const struct feed *feed, int revision, struct slice body)
{
    return (int64_t)number_at(
        expect(201,
               http_post(feed->arena, body, "/api/v1/suites/%s/runs?machine=box&test=a&revision=%d",
                         feed->suite, revision)),
        "id");
}

static int64_t upload(const struct feed *feed, int revision, double parse)
{
    return upload_body(feed, revision, recording(feed, revision, parse));
}

static void upload_all(const struct feed *feed, int from, int to, double parse)
{
    for (int revision = from; revision <= to; revision++)
        upload(feed, revision, parse);
}

static void a_function_is_found_and_much_later_fixed(void **state)
{
    const struct feed feed = {*state, .suite = "hidden"};

    upload_all(&feed, 1, 20, 200);
    upload_all(&feed, 21, 25, 300);
    assert_string_equal(settled_summary(&feed, "kind=all"), "1:20>21:new");

    const json_t *found = json_at(settled_regressions(&feed, "type=function"), "items.0");
    assert_true(json_is_false(json_at(found, "provisional")));
    assert_string_equal(text_at(found, "changes.0.function"), "parse");
    assert_string_equal(text_at(found, "changes.0.suspects.0.name"), "parse");
    assert_true(fabs(number_at(found, "changes.0.before") - 200) < 20);
    assert_true(fabs(number_at(found, "changes.0.after") - 300) < 30);

    /* As retention does it. */
    test_server_sql(*state, current_server, "DELETE FROM details");
    upload_all(&feed, 26, 70, 300);
    assert_string_equal(settled_summary(&feed, "kind=all"), "1:20>21:new");

    int64_t fixes[5];
    for (size_t i = 0; i < COUNT_OF(fixes); i++)
        fixes[i] = upload(&feed, 71 + (int)i, 200);
    assert_string_equal(settled_summary(&feed, "kind=all"), "1:20>21:fixed");
    for (size_t i = 0; i < COUNT_OF(fixes); i++)
        expect(204,
               http_admin(*state, "DELETE", NULL, "/api/v1/suites/hidden/runs/%d", (int)fixes[i]));
    assert_string_equal(settled_summary(&feed, "kind=all"), "1:20>21:new");

    feed_level(&(struct feed){*state, "hidden", .machine = "other"}, 1, 1);
    expect(200,
           http_admin(*state, "POST", NULL, "/api/v1/suites/hidden/machines/1/merge?into=other"));
    assert_string_equal(settled_summary(&feed, "machine=other"), "1:20>21:new");
}

static void a_finding_moves_when_a_gap_is_filled(void **state)
{
    const struct feed feed = {*state, .suite = "gap"};

    upload_all(&feed, 24, 29, 400);
    upload_all(&feed, 1, 15, 200);
    assert_string_equal(settled_summary(&feed, ""), "1:15>24:new");
    upload_all(&feed, 21, 23, 400);
    upload(&feed, 20, 200);
    assert_string_equal(settled_summary(&feed, "state=new"), "1:20>21:new");
}

static void a_step_is_measured_per_recording(void **state)
{
    const struct feed feed = {*state, .suite = "repeated"};

    for (int revision = 1; revision <= 12; revision++) {
        const struct slice one = recording(&feed, revision, 200);
        upload_body(&feed, revision,
                    tar_of(*state, FILES({"1.folded", one}, {"2.folded", one}, {"3.folded", one})));
    }
    upload_all(&feed, 13, 18, 400);
    assert_string_equal(settled_summary(&feed, "kind=all"), "1:12>13:new");

    const json_t *change = json_at(settled_regressions(&feed, ""), "items.0.changes.0");
    assert_true(fabs(number_at(change, "before") - 200) < 20);
    assert_true(fabs(number_at(change, "after") - 400) < 40);
}

static void a_step_of_the_total_is_not_told_twice(void **state)
{
    const struct feed feed = {*state, .suite = "told"};

    upload_all(&feed, 1, 12, 200);
    upload_all(&feed, 13, 18, 400);
    assert_string_equal(settled_summary(&feed, "type=function"), "1:12>13:new");
    feed_levels(&feed, 1, 12, 100);
    feed_levels(&feed, 13, 18, 102);
    assert_int_equal(count_at(settled_regressions(&feed, "type=step&state=new"), "items"), 1);
    assert_string_equal(settled_summary(&feed, "type=function&state=new"), "");

    feed_levels(&feed, 19, 24, 100);
    upload_all(&feed, 19, 24, 200);
    assert_int_equal(count_at(settled_regressions(&feed, "type=step&state=fixed"), "items"), 1);
    assert_string_equal(settled_summary(&feed, "kind=improvement&state=new"), "");
}

/* As after an upgrade or an import. */
static void a_pass_over_everything_agrees_and_fills_in_weights(void **state)
{
    const struct feed feed = {*state, .suite = "whole"};

    for (int revision = 1; revision <= 60; revision++) {
        upload(&feed, revision, revision <= 10 || (revision > 30 && revision <= 45) ? 200 : 400);
        if (revision % 10 == 0)
            await_jobs(*state, "'detect'");
    }
    assert_string_equal(settled_summary(&feed, "kind=all"), "2:45>46:new 1:10>11:fixed");

    const char *gradual = json_to_string(*state, settled_regressions(&feed, "kind=all"));
    test_server_sql(*state, current_server,
                    "DELETE FROM function_weights; INSERT INTO jobs (kind, subject, item, due_at)"
                    " SELECT 'detect', id, 0, now() FROM machines");
    assert_string_equal(json_to_string(*state, settled_regressions(&feed, "kind=all")), gradual);
}

static const char *series_of_walk(struct arena *arena)
{
    return json_to_string(
        arena, expect(200, http_get(arena, "/api/v1/suites/listed/profile/series?machine=box&"
                                           "test=a&function=walk")));
}

static void the_series_of_a_top_function_needs_no_profile(void **state)
{
    const struct slice stacks = SLICE("main;walk 5\nmain;walk;f;walk 7\nmain;walk;f 11\nf 2\n");

    expect(201,
           http_post(*state, stacks, "/api/v1/suites/listed/runs?machine=box&test=a&revision=1"));
    await_jobs(*state, "'detect'");

    const char *listed = series_of_walk(*state);
    test_server_sql(*state, current_server, "UPDATE function_weights SET place = place + 1");
    assert_string_equal(series_of_walk(*state), listed);

    /* Reading a profile would now fail. */
    test_server_sql(*state, current_server,
                    "UPDATE function_weights SET place = place - 1;"
                    " UPDATE details SET data = set_byte(data, 1, 0)");
    assert_string_equal(series_of_walk(*state), listed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_function_is_found_and_much_later_fixed),
        ARENA_TEST(a_finding_moves_when_a_gap_is_filled),
        ARENA_TEST(a_step_is_measured_per_recording),
        ARENA_TEST(a_step_of_the_total_is_not_told_twice),
        ARENA_TEST(a_pass_over_everything_agrees_and_fills_in_weights),
        ARENA_TEST(the_series_of_a_top_function_needs_no_profile),
    };

    return cmocka_run_group_tests(tests, server_setup, server_teardown);
}
