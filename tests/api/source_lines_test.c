/* From a function to its line, and across revisions with and without debug information. */
#include "base/buffer.h"
#include "tests/support/detection.h"
#include "tests/support/job.h"

#define SOURCE_URL "{\"source_url\": \"https://git.example.org/{revision}/{file}#L{line}\"}"

static void upload(const struct feed *feed, int revision, const char *body)
{
    expect(201, http_post(feed->arena, slice_of(body),
                          SUITES "%s/runs?machine=box&test=a&revision=%d", feed->suite, revision));
}

static struct response ask(const struct feed *feed, const char *route, const char *query)
{
    return http_get(feed->arena, SUITES "%s/%s?machine=box&test=a&%s", feed->suite, route, query);
}

static void ab_names_the_planted_line_of_a_real_program(void **state)
{
    const struct job job = job_new(*state, "planted");

    workshop_write(job.workshop, "base.c",
                   SLICE("volatile int sink;\nint main(void)\n{\n"
                         "    for (int i = 0; i < 90000; i++) sink++;\n"
                         "    for (int i = 0; i < 1000; i++) sink--;\n}\n"));
    workshop_write(job.workshop, "head.c",
                   SLICE("/* moved */\n\nvolatile int sink;\nint main(void)\n{\n    sink = 1;\n"
                         "    for (int i = 0; i < 90000; i++) sink++;\n"
                         "    for (int i = 0; i < 30000; i++) sink--;\n}\n"));
    if (!workshop_try(job.workshop, "valgrind --version"))
        skip_because("valgrind is not installed");
    assert_contains(job_run(job, 1,
                            "git init -q -b main app; cd app; mkdir src; cp ../base.c src/app.c;"
                            "git add src; commit base; cp ../head.c src/app.c;"
                            "perfledger ab --method instructions --max-time 1"
                            " --build 'cc -g -static -o app src/app.c' -- ./app"),
                    " at src/app.c:8\n");
}

/* `parse` begins at line `top`, and its second line has the cost `second`. */
static const char *callgrind_file(struct arena *arena, int top, int second, int rest)
{
    struct buffer body = buffer_in(arena);

    buffer_printf(&body,
                  "# callgrind format\nevents: ticks\nfl=src/a (b).c\nfn=parse\n%d 900\n+1 %d\n"
                  "fi=/usr/include/x.h\n7 50\nfl=src/rest.c\nfn=rest\n1 %d\n",
                  top, second, rest);
    for (int i = 0; i < 4; i++)
        buffer_printf(&body, "fn=f%d\n%d 10000\n", i, 10 + i);
    return buffer_string(&body);
}

static void a_suspect_has_its_line_and_a_link(void **state)
{
    const struct feed feed = {*state, .suite = "linked"};
    const char *link = "https://git.example.org/13/src/a%20%28b%29.c#L31";

    for (int revision = 1; revision <= 18; revision++)
        upload(&feed, revision,
               revision < 13 ? callgrind_file(*state, 10, 100, 1)
                             : callgrind_file(*state, 30, 9000, 1));
    expect_refusal(
        400, "{file}",
        http_admin(*state, "PATCH", "{\"source_url\": \"https://example.org\"}", SUITES "linked"));
    expect(200, http_admin(*state, "PATCH", SOURCE_URL, SUITES "linked"));

    const json_t *one = expect(200, ask(&feed, "profile/lines", "revision=1&function=parse"));
    assert_int_equal(number_at(one, "lines.0.line"), 10);
    assert_int_equal(number_at(one, "lines.0.self"), 900);
    assert_string_equal(text_at(one, "lines.2.file"), "/usr/include/x.h");
    assert_true(json_is_null(json_at(one, "lines.2.url")));

    const json_t *two = expect(200, ask(&feed, "profile/lines", "base=12&head=13&function=parse"));
    assert_int_equal(count_at(two, "lines"), 3);
    assert_int_equal(number_at(two, "lines.0.base_line"), 11);
    assert_int_equal(number_at(two, "lines.0.delta"), 8900);
    assert_string_equal(text_at(two, "lines.0.url"), link);
    expect_refusal(404, "no function", ask(&feed, "profile/lines", "revision=1&function=gone"));

    assert_string_equal(
        text_at(expect(200, ask(&feed, "profile/diff", "base=12&head=13")), "functions.0.url"),
        link);
    assert_string_equal(
        text_at(settled_regressions(&feed, "kind=all"), "items.0.changes.0.suspects.0.url"), link);
    assert_contains(ask(&feed, "compare", "base=12&head=13&format=markdown").body.data, link);
}

static void a_finding_of_a_function_has_its_line(void **state)
{
    const struct feed feed = {*state, .suite = "function"};

    /* The total stands still, and `rest` shrinks by too little of its own weight to count. */
    for (int revision = 1; revision <= 18; revision++)
        upload(&feed, revision,
               revision < 13 ? callgrind_file(*state, 10, 100, 40000)
                             : callgrind_file(*state, 30, 700, 39900));

    const json_t *found = json_at(settled_regressions(&feed, "type=function"), "items.0.changes.0");
    assert_string_equal(text_at(found, "function"), "parse");
    assert_int_equal(number_at(found, "suspects.0.line"), 31);
}

/* With debug information, `grow` is seen to be inlined into `load`. */
static const char *massif_file(struct arena *arena, bool has_lines)
{
    return arena_printf(
        arena,
        "desc: (none)\ncmd: ./app\ntime_unit: i\n#-----------\nsnapshot=0\n#-----------\n"
        "time=1\nmem_heap_B=9000\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=peak\n"
        "n2: 9000 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.\n%s",
        has_lines ? " n1: 6000 0x1100: grow (a.c:4)\n  n0: 6000 0x1100: load (a.c:9)\n"
                    " n0: 3000 0x1200: load (a.c:12)\n"
                  : " n0: 6000 0x1100: load (in /opt/app)\n"
                    " n0: 3000 0x1200: load (in /opt/app)\n");
}

static void gaining_debug_information_changes_nothing(void **state)
{
    const struct feed feed = {*state, .suite = "gained"};

    for (int revision = 1; revision <= 14; revision++)
        upload(&feed, revision, massif_file(*state, revision > 8));
    assert_string_equal(settled_summary(&feed, "kind=all"), "");

    const json_t *diff = expect(200, ask(&feed, "profile/diff", "base=8&head=9"));
    assert_string_equal(column_at(*state, diff, "functions", "name"), "load");
    assert_int_equal(number_at(diff, "functions.0.delta"), 0);
    expect_refusal(404, "the base has no source lines",
                   ask(&feed, "profile/lines", "base=8&head=9&function=grow"));

    const json_t *named = expect(200, ask(&feed, "profile", "revision=9"));
    assert_string_equal(column_at(*state, named, "functions", "name"), "grow load");
    assert_true(json_is_true(json_at(named, "functions.0.inlined")));
    assert_int_equal(
        count_at(expect(200, ask(&feed, "profile", "revision=9&inlined=false")), "functions"), 1);
    assert_int_equal(number_at(expect(200, ask(&feed, "profile/lines", "revision=9&function=load")),
                               "lines.0.line"),
                     12);

    assert_int_equal(
        number_at(expect(200, ask(&feed, "profile/series", "function=load")), "points.13.self"),
        9000);
    assert_int_equal(count_at(expect(200, ask(&feed, "profile/series", "function=grow")), "points"),
                     6);
}

/* Enough stacks for a flat copy, beside which `load` is too light to be a top function. */
static const char *large_massif_file(struct arena *arena, bool has_lines)
{
    enum { FUNCTIONS = 130, BYTES = 1000, LIGHT = 9 };
    const int total = FUNCTIONS * FUNCTIONS * BYTES + LIGHT;
    const char *place = has_lines ? "a.c:1" : "in /opt/app";
    struct buffer file = buffer_in(arena);

    buffer_printf(&file,
                  "desc: (none)\ncmd: ./app\ntime_unit: i\n#-----------\nsnapshot=0\n#-----------\n"
                  "time=1\nmem_heap_B=%d\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=peak\n"
                  "n%d: %d (heap allocation functions) malloc/new/new[], --alloc-fns, etc.\n",
                  total, FUNCTIONS + 2, total);
    for (int site = 0; site < FUNCTIONS; site++) {
        buffer_printf(&file, " n%d: %d 0x2%03X: site%d (%s)\n", FUNCTIONS, FUNCTIONS * BYTES, site,
                      site, place);
        for (int caller = 0; caller < FUNCTIONS; caller++)
            buffer_printf(&file, "  n0: %d 0x3%03X: caller%d (%s)\n", BYTES, caller, caller, place);
    }
    buffer_add_string(&file, has_lines
                                 ? " n1: 6 0x1100: grow (a.c:4)\n  n0: 6 0x1100: load (a.c:9)\n"
                                   " n0: 3 0x1200: load (a.c:12)\n"
                                 : " n0: 6 0x1100: load (in /opt/app)\n"
                                   " n0: 3 0x1200: load (in /opt/app)\n");
    return buffer_string(&file);
}

static const char *weights(const struct feed *feed, const char *query, const char *kind)
{
    return column_at(feed->arena, expect(200, ask(feed, "profile/series", query)), "points", kind);
}

static void a_series_unpacks_stacks_only_to_fold_inlined_frames(void **state)
{
    const struct feed feed = {*state, .suite = "flat"};

    upload(&feed, 1, large_massif_file(*state, false));
    upload(&feed, 2, large_massif_file(*state, true));
    await_jobs(*state, "'detect'");
    assert_string_equal(weights(&feed, "function=load", "self"), "9 9");
    assert_string_equal(weights(&feed, "function=grow", "self"), "6");

    /* This spoils the stacks, which stand after the flat copy. */
    test_server_sql(*state, current_server,
                    "UPDATE details SET data = substr(data, 1, length(data) - 8)"
                    " WHERE kind = 'profile' AND machine_id = (SELECT max(id) FROM machines)");
    assert_string_equal(weights(&feed, "function=caller7", "total"), "130000 130000");
    assert_string_equal(weights(&feed, "function=load&from=2", "self"), "3");
    assert_string_equal(weights(&feed, "function=load&from=2", "total"), "9");
    expect(500, ask(&feed, "profile/series", "function=load"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(ab_names_the_planted_line_of_a_real_program),
        ARENA_TEST(a_suspect_has_its_line_and_a_link),
        ARENA_TEST(a_finding_of_a_function_has_its_line),
        ARENA_TEST(gaining_debug_information_changes_nothing),
        ARENA_TEST(a_series_unpacks_stacks_only_to_fold_inlined_frames),
    };

    return cmocka_run_group_tests(tests, server_setup, server_teardown);
}
