/* A server keeps the histories that it has read, and must never answer from one that is stale. */
#include "base/buffer.h"
#include "tests/support/detection.h"
#include "tests/support/lnt.h"
#include "tests/support/processes.h"

#define SUITE SUITES "kept"
#define V5 "/api/suites/kept"
#define RETENTION ARGUMENTS("--keep-branch-runs=30")

static const char *sql(struct arena *arena, const char *statement)
{
    return test_server_sql(arena, current_server, statement);
}

/* Test "a" of machine "box", as "REVISION=MEAN" for each point. */
static const char *points(struct arena *arena, const struct test_server *server, const char *query)
{
    const struct call call = {
        .target =
            arena_printf(arena, SUITE "/series?machine=box&test=a&metric=execution_time%s", query),
        .server = server};
    const json_t *items = json_at(expect(200, http_call(arena, &call)), "points");
    struct buffer text = buffer_in(arena);

    for (size_t i = 0; i < json_array_size(items); i++)
        buffer_printf(&text, "%s%s=%g", i ? " " : "", text_at(json_array_get(items, i), "revision"),
                      number_at(json_array_get(items, i), "mean"));
    return buffer_string(&text);
}

/* The main line, and after a bar the branch "next". */
static const char *both_lines(struct arena *arena, const struct test_server *server)
{
    return arena_printf(arena, "%s|%s", points(arena, server, ""),
                        points(arena, server, "&branch=next"));
}

static void age_the_branch(struct arena *arena)
{
    sql(arena, "UPDATE runs SET received_at = now() - interval '40 days' WHERE branch = 'next';"
               " UPDATE jobs SET due_at = now() WHERE kind = 'retention'");
    assert_eventually(strcmp(sql(arena, "SELECT count(*) FROM runs WHERE branch = 'next'"), "0") ==
                      0);
}

/* As if an older parser had found nothing in the run. */
static void lose_a_runs_samples(struct arena *arena)
{
    sql(arena, "DELETE FROM tiles WHERE run_id = (SELECT id FROM runs WHERE number = 1);"
               " UPDATE history_versions SET version = 1");
}

static void transfer(struct arena *arena, const char *command)
{
    const struct program_result result =
        run_perfledger(arena, ARGUMENTS(command, "--suite=kept", "--database",
                                        test_server_database(arena, current_server),
                                        arena_printf(arena, "%s/kept", current_server->folder)));

    assert_int_equal(result.status, 0);
}

static void export_suite(struct arena *arena)
{
    transfer(arena, "export");
}

static void import_suite(struct arena *arena)
{
    transfer(arena, "import");
}

/* A request or a function, and what both_lines() then gives. NULL leaves that to a later step. */
struct step {
    const char *method, *target, *body;
    void (*act)(struct arena *arena);
    const char *expected;
};

#define REPORT(machine, revision, tests)                                                           \
    "{'format_version': '2', 'machine': {'name': '" machine "'},"                                  \
    " 'run': {'llvm_project_revision': '" #revision "'}, 'tests': [" tests "]}"
#define RESULT(test, value) "{'name': '" test "', 'execution_time': " #value "}"
#define UPLOAD(query, machine, revision, value)                                                    \
    "POST", SUITE "/runs" query, .body = REPORT(machine, revision, RESULT("a", value))

static const struct step steps[] = {
    {UPLOAD("", "box", 1, 10)},
    {UPLOAD("", "box", 3, 30)},
    {UPLOAD("?branch=next", "box", 5, 50)},
    {UPLOAD("", "crate", 4, 40), .expected = "1=10 3=30|5=50"},

    /* Runs */
    {UPLOAD("", "box", 2, 20), .expected = "1=10 2=20 3=30|5=50"},
    {"DELETE", SUITE "/runs/5", .expected = "1=10 3=30|5=50"},
    {"POST", LNT_API "/kept/runs?merge=replace", .body = REPORT("box", 3, RESULT("a", 31)),
     .expected = "1=10 3=31|5=50"},
    {.act = lose_a_runs_samples, .expected = "3=31|5=50"},
    {"POST", SUITE "/runs/1/reparse", .expected = "1=10 3=31|5=50"},
    {.act = export_suite},

    /* Machines */
    {"PATCH", SUITE "/machines/1", .body = "{'name': 'chest'}"},
    {"PATCH", SUITE "/machines/2", .body = "{'name': 'box'}", .expected = "4=40|"},
    {"POST", SUITE "/machines/1/merge?into=box", .expected = "1=10 3=31 4=40|5=50"},

    /* Branches and order, also through another machine's upload */
    {"PATCH", SUITE, .body = "{'default_branch': 'next'}",
     .expected = "1=10 3=31 4=40 5=50|1=10 3=31 4=40 5=50"},
    {"PATCH", SUITE, .body = "{'default_branch': 'main'}", .expected = "1=10 3=31 4=40|5=50"},
    {.act = age_the_branch, .expected = "1=10 3=31 4=40|"},
    {UPLOAD("?revision_time=1700000000", "other", 3, 0)},
    {"PATCH", SUITE, .body = "{'revision_order': 'time'}", .expected = "3=31 1=10 4=40|"},
    {UPLOAD("?revision_time=1600000000", "other", 4, 0), .expected = "4=40 3=31 1=10|"},
    {"POST", SUITE "/commits",
     .body =
         "{'main': {'branch': 'main', 'tip': '3'}, 'commits': [{'id': '1', 'parents': [], 'time': "
         "1},"
         " {'id': '4', 'parents': ['1'], 'time': 2}, {'id': '3', 'parents': ['4'], 'time': 3}]}",
     .expected = "1=10 4=40 3=31|"},
    {"POST", SUITE "/commits",
     .body = "{'main': {'branch': 'main', 'tip': '6'},"
             " 'commits': [{'id': '6', 'parents': ['4'], 'time': 4}]}",
     .expected = "1=10 4=40|"},

    /* The same names for other things */
    {"DELETE", SUITE "/machines/2", .expected = NULL},
    {"POST", SUITE "/runs", .body = REPORT("box", 6, RESULT("a", 60) ", " RESULT("b", 61)),
     .expected = "6=60|"},
    {"PATCH", SUITE "/tests/1", .body = "{'name': 'c'}"},
    {"PATCH", SUITE "/tests/2", .body = "{'name': 'a'}", .expected = "6=61|"},
    {"DELETE", SUITE, .expected = NULL},
    {.act = import_suite, .expected = "1=10 3=31|5=50"},

    /* LNT v5's edits */
    {"DELETE", SUITE, .expected = NULL},
    {"POST", "/api/suites",
     .body = "{'name': 'kept', 'metrics': [{'name': 'execution_time', 'type': 'real'}]}"},
    {UPLOAD("?revision=x&ordinal=1", "box", 0, 70)},
    {UPLOAD("?revision=y&ordinal=2", "box", 0, 80), .expected = "x=70 y=80|"},
    {"PATCH", V5 "/commits/x", .body = "{'ordinal': 3}", .expected = "y=80 x=70|"},
    {"PATCH", V5 "/commits/x", .body = "{'branch': 'next'}", .expected = "y=80|x=70"},
    {"DELETE", V5 "/commits/x", .expected = "y=80|"},
    {"PATCH", V5 "/schema?confirm=true", .body = "{'metrics': {'remove': ['execution_time']}}"},
    {"PATCH", V5 "/schema",
     .body = "{'metrics': {'add': [{'name': 'execution_time', 'type': 'real'}]}}"},
    {UPLOAD("?revision=y", "other", 0, 90), .expected = "|"},
};

static void take_step(struct arena *arena, const struct step *step)
{
    if (step->act) {
        step->act(arena);
        return;
    }

    const struct response response =
        http_admin(arena, step->method, step->body ? quoted_json(arena, step->body) : NULL, "%s",
                   step->target);
    if (response.status >= 400)
        fail_msg("%s %s: %s", step->method, step->target, response.body.data);
}

/* Each read after the job leaves a history in the reader's cache for the next step to outdate. */
static void another_servers_changes_are_seen(void **state)
{
    struct arena *arena = *state;
    const struct test_server *reader = test_server_beside(arena, RETENTION);

    for (const struct step *step = steps; step < steps + COUNT_OF(steps); step++) {
        take_step(arena, step);
        if (!step->expected)
            continue;
        assert_string_equal(both_lines(arena, reader), step->expected);
        await_jobs(arena, "'detect'");
        assert_string_equal(both_lines(arena, reader), step->expected);
    }
    assert_string_equal(sql(arena, "SELECT count(*) FROM history_versions"
                                   " WHERE machine_id NOT IN (SELECT id FROM machines)"),
                        "0");
}

static void a_settled_history_is_read_without_its_rows(void **state)
{
    const struct feed feed = {*state, .suite = "kept"};

    feed_level(&feed, 1, 10);
    feed_level(&feed, 3, 30);
    feed_level(&(struct feed){*state, "kept", .query = "branch=next"}, 5, 50);
    await_jobs(*state, "'detect'");
    assert_string_equal(points(*state, NULL, ""), "1=10 3=30");

    sql(*state, "DELETE FROM tiles");
    assert_string_equal(both_lines(*state, NULL), "1=10 3=30|5=50");
    assert_string_equal(points(*state, NULL, "&last=1"), "3=30");
    assert_string_equal(points(*state, NULL, "&to=1"), "1=10");
    expect(204, http_admin(*state, "DELETE", NULL, SUITE));
}

/* A read with `from` does not use the cache. */
static void uneven_tiles_read_the_same_from_the_cache(void **state)
{
    const struct feed feed = {*state, .suite = "uneven"};

    feed_tests(&feed, 1,
               "{\"name\": \"a\", \"execution_time\": [1, 2]},"
               "{\"name\": \"b\", \"execution_time\": [3, 4]},"
               "{\"name\": \"c\", \"execution_time\": [5, 6]}");
    feed_tests(&feed, 2,
               "{\"name\": \"a\", \"execution_time\": [7, 8, 9]},"
               "{\"name\": \"c\", \"execution_time\": 10}");
    feed_tests(&feed, 2,
               "{\"name\": \"b\", \"execution_time\": [11, 12], \"execution_status\": [1, 0]},"
               "{\"name\": \"c\", \"execution_time\": 13, \"execution_status\": 1}");
    feed_tests(&feed, 3, "{\"name\": \"a\", \"compile_time\": 14}");
    await_jobs(*state, "'detect'");
    /* This history has none of the places that the next needs. */
    expect(200, http_get(*state, SUITES "uneven/series?machine=box&metric=compile_time&test=a"));
    for (const char *test = "abc"; *test; test++) {
        const char *path = arena_printf(
            *state, SUITES "uneven/series?machine=box&metric=execution_time&test=%c", *test);
        const struct response kept = http_get(*state, "%s", path);
        assert_int_equal(count_at(expect(200, kept), "points"), 2);
        assert_string_equal(kept.body.data, http_get(*state, "%s&from=1", path).body.data);
    }
}

static int start_with_retention(void **state)
{
    (void)state;
    current_server = test_server_new(arena_new(), RETENTION);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_settled_history_is_read_without_its_rows),
        ARENA_TEST(another_servers_changes_are_seen),
        ARENA_TEST(uneven_tiles_read_the_same_from_the_cache),
    };

    return cmocka_run_group_tests(tests, start_with_retention, server_teardown);
}
