/* The commit graph over HTTP: what a regression says of its commits, and moving it all. */
#include "base/buffer.h"
#include "tests/support/detection.h"

/* Commits 1 to 14 in a row, and 99 beside them. */
static json_t *send_graph(struct arena *arena, const char *suite)
{
    struct buffer body = buffer_in(arena);

    buffer_add_string(
        &body, "{\"main\": {\"branch\": \"trunk\", \"tip\": \"14\"}, \"ask\": [\"3\", \"x\"],"
               " \"commits\": [{\"id\": \"99\", \"parents\": [\"8\"]}");
    for (int id = 1; id <= 14; id++)
        buffer_printf(&body,
                      ", {\"id\": \"%d\", \"parents\": [\"%d\"], \"time\": %d, \"author\": \"Ada\","
                      " \"subject\": \"<b>%d</b>\"}",
                      id, id - 1, 1700000000 + id, id);
    buffer_add_string(&body, "]}");
    return expect(200, http_post(arena, buffer_slice(&body), SUITES "%s/commits", suite));
}

static void findings_move_with_their_triage_and_name_their_commits(void **state)
{
    const struct feed feed = {*state, "graph", .query = "revision_time=1700000008"};
    const struct feed later = {*state, "graph", .query = "revision_time=1700000020"};

    feed_levels(&feed, 1, 8, 100);
    feed_level(&feed, 99, 150);
    feed_levels(&later, 11, 14, 150);
    assert_string_equal(settled_summary(&feed, ""), "1:8>99:new");
    expect(200,
           http_admin(*state, "PATCH", "{\"state\": \"confirmed\"}", SUITES "graph/regressions/1"));

    const json_t *receipt = send_graph(*state, "graph");
    assert_string_equal(json_to_string(*state, receipt),
                        "{\"added\":15,\"missing\":[\"x\"],\"gaps\":[\"0\"],"
                        "\"main\":{\"branch\":\"trunk\",\"tip\":\"14\"}}");
    assert_string_equal(settled_summary(&feed, "branch=*"), "1:8>11:confirmed");

    const json_t *found = expect(200, http_get(*state, SUITES "graph/regressions/1"));
    assert_string_equal(column_at(*state, found, "commits", "subject"),
                        "<b>9</b> <b>10</b> <b>11</b>");
    assert_int_equal(number_at(found, "commit_count"), 3);
    assert_true(json_is_false(json_at(found, "commits.1.measured")));
    assert_true(json_is_true(json_at(found, "commits.2.measured")));
    assert_contains(
        http_get(*state, SUITES "graph/compare?machine=box&head=11&format=markdown").body.data,
        "- 10 &lt;b&gt;10&lt;/b&gt; (Ada)\n");
    assert_int_equal(number_at(send_graph(*state, "graph"), "added"), 0);
}

static void the_main_line_is_listed_in_pages(void **state)
{
    const char *list = SUITES "graph/commits?from=8&to=12&limit=3";
    const json_t *page = expect(200, http_get(*state, "%s", list));

    assert_string_equal(column_at(*state, page, "items", "id"), "9 10 11");
    page = expect(200, http_get(*state, "%s&cursor=%s", list, text_at(page, "next")));
    assert_string_equal(column_at(*state, page, "items", "id"), "12");
    expect_refusal(404, "no commit", http_get(*state, SUITES "graph/commits?to=99"));
    expect_refusal(
        400, "commit 1 of the list",
        http_post(*state, SLICE("{\"commits\": [{\"id\": \"a\"}]}"), SUITES "graph/commits"));
}

static void copy_suite(struct arena *arena, const char *from, const char *to)
{
    const char *database =
        arena_printf(arena, "--database=%s", test_server_database(arena, current_server));
    const char *file = arena_printf(arena, "%s/%s.jsonl", scratch_folder(arena), from);

    assert_int_equal(
        run_perfledger(arena, ARGUMENTS("export", database, "--suite", from, file)).status, 0);
    assert_int_equal(
        run_perfledger(arena, ARGUMENTS("import", database, "--suite", to, file)).status, 0);
}

static void an_export_carries_the_graph(void **state)
{
    static const char *const routes[] = {"commits", "revisions", "regressions/1",
                                         "compare?machine=box&head=99"};

    copy_suite(*state, "graph", "copy");
    await_jobs(*state, "'detect'");
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        assert_true(json_equal(expect(200, http_get(*state, SUITES "graph/%s", routes[i])),
                               expect(200, http_get(*state, SUITES "copy/%s", routes[i]))));
    assert_string_equal(text_at(send_graph(*state, "copy"), "gaps.0"), "0");

    expect(204, http_admin(*state, "DELETE", NULL, SUITES "copy"));
    assert_string_equal(test_server_sql(*state, current_server, "SELECT count(*) FROM commits"),
                        "15");
}

static const char *tip_after(struct arena *arena, const char *suite, const char *body)
{
    return text_at(expect(200, http_post(arena, slice_of(quoted_json(arena, body)),
                                         SUITES "%s/commits", suite)),
                   "main.tip");
}

static void a_copy_heeds_the_same_senders(void **state)
{
    expect(201, http_admin(*state, "PUT", "{\"default_branch\": \"next\"}", SUITES "owned"));
    tip_after(*state, "owned",
              "{'commits': [{'id': 'a', 'parents': []}, {'id': 'b', 'parents': ['a']}], 'main':"
              " {'branch': 'next', 'tip': 'a', 'repository': 'team/app', 'fork': false}}");
    tip_after(*state, "owned", "{'main': {'branch': 'next', 'tip': 'c'}}");
    copy_suite(*state, "owned", "heir");

    assert_string_equal(
        tip_after(*state, "heir", "{'main': {'tip': 'b', 'repository': 'someone/app'}}"), "a");
    assert_string_equal(
        tip_after(*state, "heir", "{'main': {'branch': 'main', 'tip': 'b', 'run_branch': 'next'}}"),
        "a");
    assert_string_equal(tip_after(*state, "heir", "{'commits': [{'id': 'c', 'parents': ['b']}]}"),
                        "c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(findings_move_with_their_triage_and_name_their_commits),
        ARENA_TEST(the_main_line_is_listed_in_pages),
        ARENA_TEST(an_export_carries_the_graph),
        ARENA_TEST(a_copy_heeds_the_same_senders),
    };

    return cmocka_run_group_tests(tests, server_setup, server_teardown);
}
