/* Profiles that are cut short, and files that are sent more than once. */
#include "tests/support/http.h"

#include "tests/support/detection.h"
#include "tests/support/uploads.h"

#define WHOLE "main;parse 10\nmain;link 70\nmain;hash 20\n"
#define CUT_IN_LINE "main;parse 10\nmain;li"
#define OTHER "main;parse 12\nmain;link 70\nmain;hash 28\n"

#define PLACE SUITES "s/%s?machine=%s&test=t&"

static json_t *send_named(struct arena *arena, const char *machine, int revision, const char *name,
                          struct slice bytes)
{
    return expect(201, http_post(arena, bytes, PLACE "revision=%d&filename=%s", "runs", machine,
                                 revision, name));
}

static json_t *send_text(struct arena *arena, const char *machine, int revision, const char *text)
{
    return send_named(arena, machine, revision, "", slice_of(text));
}

static json_t *profile_at(struct arena *arena, const char *machine, int revision)
{
    return expect(200, http_get(arena, PLACE "revision=%d", "profile", machine, revision));
}

/* The pooled profile and the tracked samples must both add up to `total`. */
static void assert_counts(struct arena *arena, const char *machine, double samples, double total)
{
    const json_t *profile = profile_at(arena, machine, 1);
    const json_t *series = expect(200, http_get(arena, PLACE "metric=%s-total", "series", machine,
                                                escaped(arena, text_at(profile, "event"))));

    assert_true(json_is_false(json_at(profile, "incomplete")));
    assert_close(number_at(profile, "total"), total);
    assert_close(number_at(series, "points.0.n"), samples);
    assert_close(number_at(series, "points.0.mean") * samples, total);
}

static void an_incomplete_profile_is_shown_but_not_used(void **state)
{
    send_text(*state, "cut", 1, WHOLE);
    assert_close(number_at(send_text(*state, "cut", 2, CUT_IN_LINE), "series"), 0);
    assert_true(json_is_true(json_at(profile_at(*state, "cut", 2), "incomplete")));
    expect_refusal(409, "cut short",
                   http_get(*state, PLACE "base=1&head=2", "profile/diff", "cut"));
    expect_refusal(409, "cut short",
                   http_get(*state, PLACE "base=2&head=1", "profile/diff", "cut"));

    const json_t *series =
        expect(200, http_get(*state, PLACE "function=parse", "profile/series", "cut"));
    assert_string_equal(column_at(*state, series, "points", "revision"), "1");

    send_text(*state, "cut", 2, OTHER);
    const json_t *diff =
        expect(200, http_get(*state, PLACE "base=1&head=2", "profile/diff", "cut"));
    assert_close(number_at(diff, "head_total"), 110);
    assert_close(number_at(profile_at(*state, "cut", 2), "total"), 110);
}

static void an_incomplete_profile_names_no_suspects(void **state)
{
    const struct feed feed = {*state, .suite = "blame"};
    const char *const runs = SUITES "blame/runs?machine=box&test=a&revision=";

    feed_levels(&feed, 1, 8, 100);
    feed_levels(&feed, 9, 12, 150);
    expect(201, http_post(*state, SLICE(CUT_IN_LINE), "%s8", runs));
    expect(201,
           http_post(*state, SLICE("main;parse 10\nmain;link 70\nmain;hash 70\n"), "%s9", runs));
    assert_int_equal(count_at(settled_regressions(&feed, ""), "items.0.changes.0.suspects"), 0);

    expect(201, http_post(*state, SLICE(WHOLE), "%s8", runs));
    assert_string_equal(
        column_at(*state, settled_regressions(&feed, ""), "items.0.changes.0.suspects", "name"),
        "hash");
}

static void a_file_counts_once_whatever_comes_with_it(void **state)
{
    const struct slice both =
        tar_of(*state, FILES({"a.folded", SLICE(WHOLE)}, {"b.folded", SLICE(OTHER)}));
    const json_t *first = send_named(*state, "company", 1, "a.folded", SLICE(WHOLE));
    const json_t *second = send_named(*state, "company", 1, "a.tar", both);

    assert_contains(text_at(second, "warnings.0.message"), "already has these results");
    assert_counts(*state, "company", 2, 210);
    expect(200, http_post(*state, both, PLACE "revision=1&filename=a.tar", "runs", "company"));

    expect(204, http_admin(*state, "DELETE", NULL, SUITES "s/runs/%g", number_at(first, "id")));
    send_named(*state, "company", 1, "a.tar", both);
    assert_counts(*state, "company", 2, 210);

    /* Exact counts can be equal, and another name says that they are another measurement. */
    send_named(*state, "company", 1, "c.folded", SLICE(WHOLE));
    assert_counts(*state, "company", 3, 310);
}

static void a_recording_and_its_text_count_once_in_either_order(void **state)
{
    const struct slice views[] = {fixture(*state, "bundle/perf-demo-cycles.data.gz"),
                                  fixture(*state, "bundle/perf-demo-cycles-cg.txt")};
    static const char *const machines[] = {"data-first", "text-first"};

    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        send_named(*state, machines[i], 1, "", views[i]);
        send_named(*state, machines[i], 1, "", views[1 - i]);
        assert_counts(*state, machines[i], 1, 44000000);
        assert_string_equal(text_at(profile_at(*state, machines[i], 1), "functions.0.name"),
                            "heavy");
    }
}

static void assert_parse_weighs(struct arena *arena, int head, double base_weight,
                                double head_weight)
{
    const json_t *diff = expect(
        200, http_get(arena, PLACE "base=1&head=%d&search=parse", "profile/diff", "spread", head));

    assert_close(number_at(diff, "functions.0.base"), base_weight);
    assert_close(number_at(diff, "functions.0.head"), head_weight);
    assert_close(number_at(diff, "functions.0.head_total"), head_weight);
    assert_close(number_at(diff, "head_total"), head_weight + 90);
}

static void weights_are_per_recording_however_they_were_uploaded(void **state)
{
    const struct named_bytes a = {"a.folded", SLICE("main;parse 10\nmain;link 90\n")};
    const struct named_bytes b = {"b.folded", SLICE("main;parse 20\nmain;link 90\n")};
    const struct named_bytes c = {"c.folded", SLICE("main;parse 60\nmain;link 90\n")};

    const json_t *run = send_named(*state, "spread", 1, "all.tar", tar_of(*state, FILES(a, b, c)));
    expect(200,
           http_admin(*state, "POST", NULL, SUITES "s/runs/%d/reparse", (int)number_at(run, "id")));
    send_named(*state, "spread", 2, "two.tar", tar_of(*state, FILES(a, b)));
    send_named(*state, "spread", 2, c.name, c.bytes);
    send_named(*state, "spread", 3, a.name, a.bytes);
    send_named(*state, "spread", 3, b.name, b.bytes);
    send_named(*state, "spread", 3, c.name, c.bytes);
    send_named(*state, "spread", 4, c.name, c.bytes);
    assert_parse_weighs(*state, 2, 30, 30);
    assert_parse_weighs(*state, 3, 30, 30);
    assert_parse_weighs(*state, 4, 30, 60);
    assert_counts(*state, "spread", 3, 360);
    assert_close(number_at(profile_at(*state, "spread", 2), "recordings"), 3);

    /* "parse" is among the stored top functions, and "main" is read from the profiles. */
    await_jobs(*state, "'detect'");
    const json_t *listed =
        expect(200, http_get(*state, PLACE "function=parse", "profile/series", "spread"));
    const json_t *unlisted =
        expect(200, http_get(*state, PLACE "function=main", "profile/series", "spread"));
    assert_string_equal(column_at(*state, listed, "points", "n"), "3 3 3 1");
    assert_string_equal(column_at(*state, listed, "points", "self"), "30 30 30 60");
    assert_string_equal(column_at(*state, listed, "points", "profile_total"), "120 120 120 150");
    assert_string_equal(column_at(*state, unlisted, "points", "total"), "120 120 120 150");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(an_incomplete_profile_is_shown_but_not_used),
        ARENA_TEST(an_incomplete_profile_names_no_suspects),
        ARENA_TEST(a_file_counts_once_whatever_comes_with_it),
        ARENA_TEST(a_recording_and_its_text_count_once_in_either_order),
        ARENA_TEST(weights_are_per_recording_however_they_were_uploaded),
    };

    return cmocka_run_group_tests(tests, server_setup, server_teardown);
}
