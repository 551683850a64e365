/* Named baselines. */
#include "tests/support/detection.h"

static struct response put(const struct feed *feed, const char *name, const char *revision)
{
    return http_admin(feed->arena, "PUT",
                      arena_printf(feed->arena, "{\"revision\": \"%s\"}", revision),
                      SUITES "%s/baselines/%s", feed->suite, name);
}

static const char *base_of(const struct feed *feed, const char *base)
{
    return text_at(expect(200, http_get(feed->arena, SUITES "%s/compare?machine=box&base=%s",
                                        feed->suite, base)),
                   "base.revision");
}

static void a_baseline_stands_for_its_revision_until_it_is_deleted(void **state)
{
    const struct feed feed = {*state, .suite = "named"};
    const char *series = SUITES "named/series?machine=box&test=a&metric=execution_time";

    for (int revision = 1; revision <= 4; revision++)
        feed_level(&feed, revision, 10 * revision);
    feed_level(&(struct feed){*state, "named", .machine = "other"}, 5, 1);
    expect(201, put(&feed, "release-19", "1"));
    assert_string_equal(base_of(&feed, "release-19"), "1");
    expect(200, put(&feed, "release-19", "3"));
    expect(201, put(&feed, "stable", "release-19"));
    expect(201, put(&feed, "unmeasured", "5"));
    assert_string_equal(column_at(*state, expect(200, http_get(*state, SUITES "named/baselines")),
                                  "items", "revision"),
                        "3 3 5");

    const json_t *reply = expect(200, http_get(*state, "%s&from=release-19", series));
    assert_string_equal(column_at(*state, reply, "points", "revision"), "3 4");
    reply = expect(200, http_get(*state, "%s&last=1", series));
    assert_close(number_at(reply, "baselines.0.value"), 30);
    assert_true(json_is_null(json_at(reply, "baselines.2.value")));

    expect(204, http_admin(*state, "DELETE", NULL, SUITES "named/baselines/stable"));
    expect(404, http_admin(*state, "DELETE", NULL, SUITES "named/baselines/stable"));
    expect(404, http_get(*state, SUITES "named/compare?machine=box&base=stable"));
    expect_refusal(404, "no revision", put(&feed, "next", "99"));
    expect_refusal(400, "cannot hold", put(&feed, "a:b", "1"));
    expect(204, http_admin(*state, "DELETE", NULL, SUITES "named"));
}

static void a_name_with_two_meanings_is_refused(void **state)
{
    const struct feed feed = {*state, .suite = "rivals"};

    feed_levels(&feed, 1, 3, 10);
    expect_refusal(409, "name of a revision", put(&feed, "2", "1"));
    expect_refusal(409, "name of a branch", put(&feed, "main", "1"));
    expect(201, put(&feed, "stable", "1"));
    feed_level(&(struct feed){*state, "rivals", .query = "branch=stable"}, 7, 10);
    expect_refusal(409, "both a baseline and a branch",
                   http_get(*state, SUITES "rivals/compare?machine=box&base=stable"));
    assert_string_equal(base_of(&feed, "baseline:stable"), "1");
    assert_string_equal(base_of(&feed, "branch:stable"), "7");
}

#define HASH "abcdef0123456789abcdef0123456789abcdef01"

static void upload(const struct feed *feed, const char *machine, const char *revision, int level)
{
    expect(201, http_post(feed->arena,
                          slice_of(arena_printf(feed->arena, "test,metric,value\na,t,%d\n", level)),
                          SUITES "%s/runs?machine=%s&revision=%s", feed->suite, machine, revision));
}

static void a_baseline_finds_its_commit_however_that_was_spelled(void **state)
{
    const struct feed feed = {*state, .suite = "spelled"};
    const char *series = SUITES "spelled/series?machine=box&test=a&metric=t";

    upload(&feed, "box", "abcdef012", 10);
    expect(200,
           http_admin(*state, "POST", "{\"commits\": [{\"id\": \"" HASH "\", \"parents\": []}]}",
                      SUITES "spelled/commits"));
    assert_string_equal(text_at(expect(201, put(&feed, "stable", HASH)), "revision"), "abcdef012");
    assert_string_equal(text_at(expect(200, put(&feed, "stable", "abcdef0")), "revision"),
                        "abcdef012");

    upload(&feed, "other", HASH, 20);
    assert_string_equal(text_at(expect(200, put(&feed, "stable", "abcdef0")), "revision"), HASH);
    assert_close(number_at(expect(200, http_get(*state, "%s", series)), "baselines.0.value"), 10);
}

static void a_tag_stands_for_its_revision_and_can_be_searched(void **state)
{
    const struct feed feed = {*state, .suite = "tagged"};
    const char *tag =
        "UPDATE revisions SET tag = CASE name WHEN '1' THEN 'Release-1' WHEN '2' THEN '1'"
        " ELSE 'twice' END WHERE suite_id = (SELECT id FROM suites WHERE name = 'tagged')";

    feed_levels(&feed, 1, 4, 10);
    test_server_sql(*state, current_server, tag);
    assert_string_equal(base_of(&feed, "Release-1"), "1");
    assert_string_equal(base_of(&feed, "1"), "1");
    expect_refusal(409, "both have the tag",
                   http_get(*state, SUITES "tagged/compare?machine=box&base=twice"));
    assert_string_equal(
        column_at(*state, expect(200, http_get(*state, SUITES "tagged/revisions?search=release")),
                  "items", "name"),
        "1");
    assert_string_equal(column_at(*state,
                                  expect(200, http_get(*state, SUITES "tagged/runs?search=twice")),
                                  "items", "revision"),
                        "4 3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_baseline_stands_for_its_revision_until_it_is_deleted),
        ARENA_TEST(a_name_with_two_meanings_is_refused),
        ARENA_TEST(a_baseline_finds_its_commit_however_that_was_spelled),
        ARENA_TEST(a_tag_stands_for_its_revision_and_can_be_searched),
    };

    return cmocka_run_group_tests(tests, server_setup, server_teardown);
}
