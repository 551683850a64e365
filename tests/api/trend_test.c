/* The chained geometric mean of a suite. */
#include "base/buffer.h"
#include "tests/support/detection.h"

/* `levels` is such as "a=1 b=2". */
static int send(const struct feed *feed, int revision, const char *levels)
{
    struct buffer tests = buffer_in(feed->arena);
    struct slice rest = slice_of(levels);

    for (struct slice word; slice_next_word(&rest, &word);)
        buffer_printf(&tests, "%s{\"name\": \"%c\", \"execution_time\": %.*s}",
                      tests.length ? "," : "", word.data[0], (int)word.length - 2, word.data + 2);
    return feed_tests(feed, revision, buffer_string(&tests));
}

static json_t *get_trend(const struct feed *feed, const char *query)
{
    return expect(
        200, http_get(feed->arena, SUITES "%s/trend?metric=execution_time&%s", feed->suite, query));
}

static const char *indexes(const struct feed *feed, const char *query)
{
    const json_t *points = json_at(get_trend(feed, query), "machines.0.points");
    struct buffer text = buffer_in(feed->arena);

    for (size_t i = 0; i < json_array_size(points); i++)
        buffer_printf(&text, "%s%.4g", i ? " " : "", number_at(json_array_get(points, i), "index"));
    return buffer_string(&text);
}

#define assert_trend(feed, query, expected)                                                        \
    do {                                                                                           \
        assert_string_equal(indexes((feed), (query)), (expected));                                 \
        await_jobs((feed)->arena, "'detect'");                                                     \
        assert_string_equal(indexes((feed), (query)), (expected));                                 \
    } while (0)

static void tests_that_come_and_go_cause_no_step(void **state)
{
    const struct feed feed = {*state, .suite = "members"};

    send(&feed, 1, "a=1 b=100");
    send(&feed, 2, "a=1 b=100 c=5000");
    send(&feed, 3, "a=1 c=5000 z=0");
    send(&feed, 4, "a=2 c=10000 z=0");
    assert_trend(&feed, "", "1 1 1 2");
    assert_trend(&feed, "from=3", "1 2");
    assert_trend(&feed, "last=2&test=c", "1 2");
    assert_close(number_at(get_trend(&feed, "test=a"), "machines.0.points.0.value"), 1);
    assert_contains(
        http_get(*state, SUITES "members/trend?metric=execution_time&format=csv").body.data,
        "machine,revision,index,value,tests,compared\nbox,1,1,");
    expect_refusal(404, "no test that matches",
                   http_get(*state, SUITES "members/trend?metric=execution_time&test=q*"));
}

static void an_absent_test_keeps_its_share_and_counts_when_it_is_slower(void **state)
{
    const struct feed feed = {*state, .suite = "absent"};

    send(&feed, 1, "a=1 b=1");
    send(&feed, 2, "a=4");
    send(&feed, 3, "a=4 b=1");
    send(&feed, 4, "a=4 b=0");
    send(&feed, 5, "a=4 b=4");
    assert_trend(&feed, "", "1 2 2 2 4");
    assert_trend(&feed, "to=2", "1 2");
    assert_trend(&feed, "last=2", "1 2");
}

static void a_step_from_or_to_zero_is_never_called_no_change(void **state)
{
    const struct feed feed = {*state, .suite = "zeros"};

    send(&feed, 1, "a=0 b=2 c=3");
    send(&feed, 2, "a=0 b=2 c=3");
    send(&feed, 3, "b=2 c=3");
    await_jobs(*state, "'detect'");
    send(&feed, 4, "a=5 b=2 c=3");
    assert_trend(&feed, "test=a", "0 0 1");
    assert_close(number_at(get_trend(&feed, "test=a"), "machines.0.points.1.value"), 0);
    assert_close(number_at(get_trend(&feed, "test=a"), "machines.0.points.2.value"), 5);
    assert_close(number_at(get_trend(&feed, "test=a&to=2"), "machines.0.change"), 0);
    assert_close(number_at(get_trend(&feed, "to=3"), "machines.0.change"), 0);

    const json_t *trend = json_at(get_trend(&feed, ""), "machines.0");
    assert_true(json_is_null(json_at(trend, "change")));
    assert_int_equal(number_at(trend, "zero_steps.from_zero"), 1);
    assert_true(json_is_true(json_at(trend, "zero_steps.worse")));
    assert_close(number_at(trend, "zero_steps.other_change"), 0);
    assert_contains(
        http_get(*state, SUITES "zeros/report?since=2000-01-01&format=markdown").body.data,
        "1 rise from zero and otherwise");

    send(&feed, 5, "a=5 b=0 c=3");
    assert_trend(&feed, "from=4&test=b", "1 0");
    trend = json_at(get_trend(&feed, "from=4"), "machines.0");
    assert_int_equal(number_at(trend, "zero_steps.from_zero"), 0);
    assert_int_equal(number_at(trend, "zero_steps.to_zero"), 1);
    assert_true(json_is_false(json_at(trend, "zero_steps.worse")));
}

static void a_negative_level_is_not_called_zero(void **state)
{
    const struct feed feed = {*state, .suite = "negative"};

    send(&feed, 1, "a=-5");
    send(&feed, 2, "a=-3");
    send(&feed, 3, "a=-4");
    send(&feed, 4, "a=-2");
    await_jobs(*state, "'detect'");

    const json_t *trend = json_at(get_trend(&feed, ""), "machines.0");
    assert_true(json_is_null(json_at(trend, "change")));
    assert_int_equal(number_at(trend, "zero_steps.from_zero"), 0);
    assert_int_equal(number_at(trend, "zero_steps.to_zero"), 0);
    assert_int_equal(number_at(trend, "zero_steps.below_zero"), 3);
    assert_true(json_is_true(json_at(trend, "zero_steps.worse")));
    assert_true(json_is_false(json_at(get_trend(&feed, "to=3"), "machines.0.zero_steps.worse")));
    assert_contains(
        http_get(*state, SUITES "negative/report?since=2000-01-01&format=markdown").body.data,
        "3 steps below zero");
}

static void a_test_that_returns_after_long_is_compared_with_its_last_level(void **state)
{
    enum { RETURN = 60 };
    const struct feed feed = {*state, .suite = "return"};

    for (int revision = 1; revision <= RETURN; revision++)
        send(&feed, revision, revision == 1 ? "a=1 b=1" : revision == RETURN ? "a=1 b=4" : "a=1");
    assert_trend(&feed, "last=2", "1 2");
    assert_trend(&feed, "last=2&test=*", "1 2");
}

static void tests_that_take_turns_count_once(void **state)
{
    const struct feed feed = {*state, .suite = "turns"};

    for (int revision = 1; revision <= 4; revision++)
        send(&feed, revision, revision % 2 ? "a=1" : "b=100");
    send(&feed, 5, "a=4");
    assert_trend(&feed, "", "1 1 1 1 2");
    send(&feed, 6, "b=400");
    send(&feed, 7, "a=4");
    assert_trend(&feed, "", "1 1 1 1 2 4 4");
}

static void links_follow_backfills_deletions_directions_and_merges(void **state)
{
    const struct feed feed = {*state, .suite = "edits"};
    const struct feed other = {*state, "edits", .machine = "other"};

    send(&feed, 2, "a=1 b=1");
    send(&feed, 5, "a=4 b=4");
    assert_trend(&feed, "", "1 4");
    const int run = send(&feed, 3, "a=4 b=1");
    assert_trend(&feed, "", "1 2 4");
    expect(204, http_admin(*state, "DELETE", NULL, SUITES "edits/runs/%d", run));
    assert_trend(&feed, "", "1 4");

    send(&other, 1, "a=4 b=1");
    assert_int_equal(count_at(get_trend(&feed, ""), "machines"), 2);
    expect(200, http_admin(*state, "POST", NULL, SUITES "edits/machines/2/merge?into=box"));
    assert_trend(&feed, "", "1 0.5 2");

    expect(200, http_admin(*state, "PATCH", "{\"higher_is_better\": true}",
                           SUITES "edits/metrics?metric=execution_time&test=b"));
    assert_trend(&feed, "", "1 0.5 0.5");
    assert_true(json_is_null(json_at(get_trend(&feed, ""), "machines.0.points.0.value")));
    assert_trend(&feed, "test=b", "1 1 4");

    /* With the levels gone, only the stored links can give the answer. */
    test_server_sql(*state, current_server, "DELETE FROM levels");
    assert_string_equal(indexes(&feed, ""), "1 0.5 0.5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(tests_that_come_and_go_cause_no_step),
        ARENA_TEST(an_absent_test_keeps_its_share_and_counts_when_it_is_slower),
        ARENA_TEST(a_step_from_or_to_zero_is_never_called_no_change),
        ARENA_TEST(a_negative_level_is_not_called_zero),
        ARENA_TEST(a_test_that_returns_after_long_is_compared_with_its_last_level),
        ARENA_TEST(tests_that_take_turns_count_once),
        ARENA_TEST(links_follow_backfills_deletions_directions_and_merges),
    };

    return cmocka_run_group_tests(tests, server_setup, server_teardown);
}
