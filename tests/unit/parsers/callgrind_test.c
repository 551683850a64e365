#include "parsers/formats.h"
#include "tests/support/reports.h"
#include "tests/support/uploads.h"

/* The fixtures are of one program, and these figures are callgrind_annotate's. */
enum { TOTAL = 9768, HASH = 6824, FIB = 2827, LOOKUP_INCLUSIVE = 5119 };

#define CALLGRIND                                                                                  \
    "# callgrind format\nversion: 1\ncreator: callgrind-3.19.0\ncmd: ./app\nevents: Ir\n"

static const struct profile *instructions_of(struct arena *arena, const char *text)
{
    return profile_of(parse_text(arena, text), "", "Ir");
}

static void options_do_not_change_the_costs(void **state)
{
    static const char *const files[] = {"default", "uncompressed", "instr-jumps-cache", "callers",
                                        "parts"};

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const struct report *report =
            parse_fixture(*state, arena_printf(*state, "callgrind/%s.out", files[i]));
        const struct profile *profile = profile_of(report, "", "Ir");
        assert_string_equal(report->format, "callgrind");
        assert_int_equal(report->warnings.count, 0);
        assert_samples(report, "", "Ir", "count", TOTAL);
        assert_samples(report, "", "instructions", "count", TOTAL);
        assert_close(profile->total, TOTAL);
        assert_close(weight_of(profile, "hash").self, HASH);
        assert_close(weight_of(profile, "fib").self, FIB);
        assert_close(weight_of(profile, "fib").total, FIB);
        assert_close(weight_of(profile, "lookup").total, LOOKUP_INCLUSIVE);
    }
}

static void cachegrind_has_no_calls(void **state)
{
    const struct report *report = parse_fixture(*state, "callgrind/cachegrind.out");
    const struct function_weight lookup = weight_of(profile_of(report, "", "Ir"), "lookup");

    assert_int_equal(report->profiles.count, 13);
    assert_samples(report, "", "Ir", "count", 9772);
    assert_close(weight_of(profile_of(report, "", "Ir"), "hash").self, HASH);
    assert_close(lookup.total, lookup.self);
    assert_samples(parse_text(*state, "cmd: ./app\nevents: Ir\nsummary: 0\n"), "", "Ir", "count",
                   0);
    assert_close(instructions_of(*state, "cmd: python -c for x in y:\n 2 * x\nfn=1\nevents: Dr Ir\n"
                                         "fl=a.c\nfn=f\n1 . 7\nsummary: 0 7\n")
                     ->total,
                 7);
}

static void a_function_stands_under_its_only_caller(void **state)
{
    const struct profile *profile =
        profile_of(parse_fixture(*state, "callgrind/default.out"), "", "Ir");

    assert_true(profile->stacks_are_partial);
    assert_close(stack_weight(profile, "(below main);run;fib"), FIB);
    assert_close(stack_weight(profile, "hash"), HASH);
    assert_string_equal(profile->functions.items[weight_of(profile, "hash").function].module,
                        "demo");
}

static void a_cycle_costs_at_most_the_total(void **state)
{
    const struct profile *profile =
        instructions_of(*state, CALLGRIND "fn=even\n1 6\ncfn=odd\ncalls=3 1\n1 18\n"
                                          "fn=odd\n1 4\ncfn=even\ncalls=2 1\n1 5\ntotals: 10\n");

    assert_close(profile->total, 10);
    assert_close(weight_of(profile, "even").self, 6);
    assert_close(weight_of(profile, "even").total, 10);
    assert_close(weight_of(profile, "odd").total, 9);
}

static void a_chain_past_the_depth_limit_starts_again(void **state)
{
    struct limits limits = default_limits;
    struct error err = {0};

    limits.stack_depth = 2;
    const struct report *report =
        parse_file(*state, spool_of_memory(*state, fixture(*state, "callgrind/default.out")), NULL,
                   &limits, &err);
    assert_non_null(report);
    assert_close(stack_weight(profile_of(report, "", "Ir"), "fib"), FIB);
}

static void names_lose_only_what_callgrind_added(void **state)
{
    static const char *const cases[][2] = {
        {"(below main)'2", "(below main)"},
        {"(7) f(int)'2'g'main", "f(int)"},
        {"(8) (1)'(1)", "known"},
        {"(2)", "jumped"},
        {"operator<(A, B)'sort", "operator<(A, B)"},
        {"<Iter<'a, 'b> as Read<&'c T>>::next'2", "<Iter<'a, 'b> as Read<&'c T>>::next"},
        {"foldl'", "foldl'"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = arena_printf(
            *state,
            CALLGRIND "cfn=(1) known\nfl=(1) a.c\njfn=(2) jumped\nfi=(9)\nfn=%s\n1 5\ntotals: 5\n",
            cases[i][0]);
        assert_close(weight_of(instructions_of(*state, text), cases[i][1]).self, 5);
    }
}

static void parts_may_order_their_events_differently(void **state)
{
    const struct report *report =
        parse_text(*state, "events: A B\nfn=(1) f\n1 2 3\n"
                           "positions: instr line\nevents: B C\nfn=(1)\n0x10 4 0x10 1\n");

    assert_samples(report, "", "A", "count", 2);
    assert_samples(report, "", "B", "count", 19);
    assert_samples(report, "", "C", "count", 1);
}

static void other_writers_need_no_totals(void **state)
{
    const struct report *report =
        parse_text(*state, "version: 1\ncreator: xdebug 3.2.0 (PHP 8.2.7)\ncmd: /srv/a.php\npart: "
                           "1\npositions: line\n\n"
                           "events: Time_(10ns) Memory_(bytes)\n\nfl=(1) php:internal\nfn=(1) "
                           "php::usleep\n2 900 -32\n\n"
                           "fl=(2) /srv/a.php\nfn=(2) {main}\n1 100 64\ncfl=(1)\ncfn=(1)\ncalls=1 "
                           "0 0\n2 900 0\n\nsummary: 1200 4096\n");

    assert_samples(report, "", "Time_(10ns)", "count", 1000);
    assert_close(weight_of(profile_of(report, "", "Time_(10ns)"), "{main}").total, 1000);
    assert_absent(report, "", "Memory_(bytes)");
    assert_int_equal(warning_about(report, "negative")->line, 11);
    warning_about(parse_text(*state, "events: Hits\nfn=f\n1 2\ntotals: 3\n"), "add up to 2");
    warning_about(parse_text(*state, "events: Hits\nfn=f\n1 2"), "may be cut");
}

static void a_cut_never_gives_a_lower_count_in_silence(void **state)
{
    static const char *const files[] = {"callgrind/parts.out", "callgrind/cachegrind.out"};

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const struct slice whole = fixture(*state, files[i]);
        const double total = profile_of(parse_bytes(*state, whole), "", "Ir")->total;
        /* The first part alone is the same as a dump in a file of its own. */
        const size_t second_part = slice_find(whole, "part: 2");
        for (size_t length = second_part == SLICE_NOT_FOUND ? 0 : second_part + 1;
             length < whole.length; length++) {
            struct arena *scratch = arena_child(*state);
            struct error err = {0};
            const struct report *report =
                parse_file(scratch, spool_of_memory(scratch, slice_take(whole, length)),
                           "callgrind", &default_limits, &err);
            if (report && report->warnings.count == 0)
                assert_close(profile_of(report, "", "Ir")->total, total);
            arena_free(scratch);
        }
    }
}

static void faults_are_explained(void **state)
{
    static const struct {
        const char *text;
        const char *message;
        size_t line;
    } cases[] = {
        {CALLGRIND "fn=f\n1 5\n", "\"totals:\" that ends it is missing", 7},
        {"cmd: ./app\nevents: Ir\nfn=f\n1 5\n", "\"summary:\" that ends it is missing", 4},
        {CALLGRIND "fn=f\n1 5\n" CALLGRIND "fn=f\n1 5\ntotals: 5\n", "the file is cut", 9},
        {CALLGRIND "fn=f\n1 5\ntotals: 6\n", "add up to 5, but this line states 6", 8},
        {CALLGRIND "fn=f\n1 5\ntotals: 5\n1 2\n", "put %p in its name", 9},
        {CALLGRIND "fn=(3)\n", "no earlier line has named", 6},
        {CALLGRIND "1 5\n", "whose cost", 6},
        {CALLGRIND "fn=f\n1 5 6\n", "more costs than the 1", 7},
        {CALLGRIND "fn=f\n1 5x\n", "found \"5x\"", 7},
        {CALLGRIND "fn=f\ncalls=1 2\n", "which function is called", 7},
        {CALLGRIND "fn=f\ncfn=g\ncalls=1 2\nfn=g\n", "a cost must follow", 9},
        {CALLGRIND "fn=f\nrcalls=1 2\n", "no part of the callgrind format", 7},
        {"# callgrind format\nversion: 2\n", "version 2", 2},
        {"# callgrind format\nevents: Ir Ir\n", "twice", 2},
        {"# callgrind format\npositions: line instr\n", "in that order", 2},
        {"desc: Files compared:   a; b\ncmd: a; b\nevents: Ir\nfl=a\n", "cg_diff", 1},
        {"events: Ir\nfn=f\n0 -4\n", "negative", 3},
        {"-----\nEvents recorded:  Ir\nEvents shown:     Ir\n", "callgrind_annotate", 0},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct error err = parse_refused(*state, slice_of(cases[i].text));
        assert_contains(err.message, cases[i].message);
        assert_int_equal(err.line, cases[i].line);
    }
}

#define EARLY "desc: Trigger: Client Request\n"

static struct slice dump(struct arena *arena, int pid, const char *header, int cost)
{
    return slice_of(arena_printf(arena,
                                 "# callgrind format\ncreator: callgrind-3.19.0\npid: "
                                 "%d\n%sevents: Ir\nfn=f\n1 %d\ntotals: %d\n",
                                 pid, header, cost, cost));
}

static struct slice counted(struct arena *arena, const char *command, int cost)
{
    return slice_of(arena_printf(arena, "cmd: %s\nevents: Ir\nfl=a.c\nfn=f\n1 %d\nsummary: %d\n",
                                 command, cost, cost));
}

static void processes_dumps_and_threads_are_one_run(void **state)
{
    const struct named_bytes *files =
        FILES({"callgrind.out.71.1-02.gz",
               gzip_of(*state, dump(*state, 71, "part: 1\nthread: 2\n" EARLY, 1))},
              {"callgrind.out.71-01", dump(*state, 71, "part: 2\nthread: 1\n", 20)},
              {"callgrind.out.72.1", dump(*state, 72, "part: 1\n" EARLY, 300)},
              {"callgrind.out.72", dump(*state, 72, "part: 2\n", 4000)});
    const struct report *report = report_of_files(*state, NULL, files);

    assert_int_equal(report->measurements.count, 2);
    assert_samples(report, "callgrind", "instructions", "count", 4321);
    assert_close(profile_of(report, "callgrind", "Ir")->total, 4321);
    assert_int_equal(profile_of(report, "callgrind", "Ir")->recordings, 1);
    warning_about(report, "as one run");
    assert_samples(report_of_files(*state, "app", files), "app", "Ir", "count", 4321);
}

static void dumps_join_by_the_process_in_them(void **state)
{
    const struct report *report =
        report_of_files(*state, NULL,
                        FILES({"app.out.1", dump(*state, 71, "part: 1\n" EARLY, 1)},
                              {"app.out", dump(*state, 71, "part: 2\n", 20)},
                              {"app.out.2", dump(*state, 90, "part: 1\n", 22)}));

    assert_samples(report, "app", "Ir", "count", 21, 22);
    assert_int_equal(report->warnings.count, 0);
}

static void cachegrinds_processes_are_known_by_their_names(void **state)
{
    const struct report *report =
        report_of_files(*state, NULL,
                        FILES({"forks/cachegrind.out.4711", counted(*state, "app", 5)},
                              {"forks/cachegrind.out.4712", counted(*state, "app", 5)},
                              {"shell/cachegrind.out.7", counted(*state, "sh", 1)},
                              {"shell/cachegrind.out.8", counted(*state, "app", 5)},
                              {"repeats/cachegrind.out.1", counted(*state, "app", 5)},
                              {"repeats/cachegrind.out.2", counted(*state, "app", 6)},
                              {"sort-1000.out", counted(*state, "sort", 7)},
                              {"sort-2000.out", counted(*state, "sort", 8)}));

    assert_samples(report, "forks/cachegrind", "Ir", "count", 10);
    assert_close(profile_of(report, "forks/cachegrind", "Ir")->total, 10);
    assert_samples(report, "shell/cachegrind", "Ir", "count", 6);
    assert_samples(report, "repeats/cachegrind", "Ir", "count", 5, 6);
    assert_int_equal(profile_of(report, "repeats/cachegrind", "Ir")->recordings, 2);
    assert_samples(report, "sort-2000", "Ir", "count", 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(options_do_not_change_the_costs),
        ARENA_TEST(cachegrind_has_no_calls),
        ARENA_TEST(a_function_stands_under_its_only_caller),
        ARENA_TEST(a_cycle_costs_at_most_the_total),
        ARENA_TEST(a_chain_past_the_depth_limit_starts_again),
        ARENA_TEST(names_lose_only_what_callgrind_added),
        ARENA_TEST(parts_may_order_their_events_differently),
        ARENA_TEST(other_writers_need_no_totals),
        ARENA_TEST(a_cut_never_gives_a_lower_count_in_silence),
        ARENA_TEST(faults_are_explained),
        ARENA_TEST(processes_dumps_and_threads_are_one_run),
        ARENA_TEST(dumps_join_by_the_process_in_them),
        ARENA_TEST(cachegrinds_processes_are_known_by_their_names),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
