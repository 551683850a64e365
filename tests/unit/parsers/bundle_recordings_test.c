#include "tests/support/reports.h"
#include "tests/support/uploads.h"

#define EVENT "cpu-clock:u"
#define TOTAL 44000000 /* as perf report gives them */
#define HEAVY 32000000

#define DATA fixture_file(*state, "perf-demo-cycles.data.gz")
#define CALL_GRAPH fixture_file(*state, "perf-demo-cycles-cg.txt")
#define BY_OBJECT fixture_file(*state, "perf-demo-cycles-dso.txt")
#define SYMBOLS fixture_file(*state, "perf-symbol-archive.data.tar.bz2")

static struct named_bytes fixture_file(struct arena *arena, const char *name)
{
    return (struct named_bytes){name, fixture(arena, arena_printf(arena, "bundle/%s", name))};
}

static struct named_bytes in_folder(struct arena *arena, const char *folder,
                                    struct named_bytes file)
{
    return (struct named_bytes){arena_printf(arena, "%s/%s", folder, file.name), file.bytes};
}

static void assert_one_recording(const struct report *report, const char *test, const char *format)
{
    assert_string_equal(report->format, format);
    assert_int_equal(report->profiles.count, 1);
    assert_close(weight_of(profile_of(report, test, EVENT), "heavy").self, HEAVY);
    assert_samples(report, test, EVENT "-total", "events", TOTAL);
}

static void symbols_serve_a_recording_in_any_order(void **state)
{
    const struct named_bytes *uploads[] = {
        FILES(DATA, SYMBOLS),
        FILES(SYMBOLS, DATA),
        FILES(
            {"", gzip_of(*state, tar_of(*state, FILES(in_folder(*state, "top", DATA), SYMBOLS)))}),
        FILES({"a.zip", zip_of(*state, FILES({"b.tar", tar_of(*state, FILES(DATA))}))}, SYMBOLS),
    };
    struct digest first = {0};

    for (size_t i = 0; i < COUNT_OF(uploads); i++) {
        struct bundle bundle = bundle_of(*state, NULL, uploads[i]);
        assert_one_recording(bundle_accepted(*state, &bundle), "demo", "perf-data");
        assert_int_equal(bundle.symbols.count, 1);
        if (i == 0)
            first = bundle.digest;
        if (i != 2) /* there the file is in a folder */
            assert_memory_equal(&bundle.digest, &first, sizeof first);
    }
}

static bool find_stored(void *file, struct arena *arena, const char *build_id, struct slice *packed,
                        struct error *err)
{
    const struct symbol_file *stored = file;

    (void)arena;
    (void)err;
    *packed = strcmp(stored->build_id, build_id) == 0 ? stored->packed : SLICE("");
    return true;
}

static void symbols_alone_are_an_upload_that_serves_later_ones(void **state)
{
    struct bundle earlier = bundle_of(*state, NULL, FILES(SYMBOLS));
    struct bundle later = bundle_of(*state, NULL, FILES(DATA));

    assert_int_equal(bundle_accepted(*state, &earlier)->measurements.count, 0);
    assert_int_equal(earlier.report->warnings.count, 0);
    assert_int_equal(earlier.symbols.count, 1);
    later.stored_symbols =
        &(struct symbol_finder){.find = find_stored, .state = earlier.symbols.items};
    assert_one_recording(bundle_accepted(*state, &later), "demo", "perf-data");
    assert_int_equal(later.symbols.count, 0);
}

static void recording_with_symbols_beats_its_reports(void **state)
{
    const struct report *report =
        report_of_files(*state, NULL, FILES(BY_OBJECT, CALL_GRAPH, DATA, SYMBOLS));

    assert_one_recording(report, "demo", "perf-data");
    warning_about(report, "not added to it: perf-demo-cycles-cg.txt, perf-demo-cycles-dso.txt");
}

static void report_with_symbols_beats_a_recording_without(void **state)
{
    assert_one_recording(report_of_files(*state, NULL, FILES(DATA, BY_OBJECT, CALL_GRAPH)), "demo",
                         "perf-report");
    assert_one_recording(report_of_files(*state, "link", FILES(CALL_GRAPH, BY_OBJECT, DATA)),
                         "link", "perf-report");
}

static void a_report_under_another_name_is_no_second_recording(void **state)
{
    const struct named_bytes text = {"report.txt", CALL_GRAPH.bytes};
    const struct named_bytes data = {"perf.data", DATA.bytes};

    assert_one_recording(report_of_files(*state, "link", FILES(data, text, SYMBOLS)), "link",
                         "perf-data");
}

static void folded_stacks_of_a_recording_are_no_second_profile(void **state)
{
    const struct report *report =
        report_of_files(*state, NULL,
                        FILES({"link.folded", SLICE("app;_start;heavy 8\napp;_start;light 3\n")},
                              {"link.data", DATA.bytes}, SYMBOLS));

    assert_one_recording(report, "link", "perf-data");
}

#define REPORT(columns, dots, rows)                                                                \
    SLICE("# Samples: 10  of event 'cycles'\n# Event count (approx.): 100\n#\n"                    \
          "# Overhead  " columns "\n# ........  " dots "\n#\n" rows)

static void functions_beat_commands_and_objects_of_the_same_name(void **state)
{
    const struct slice by_command = REPORT("Command", ".......", "   100.00%  fib\n");
    const struct slice by_object = REPORT("Shared Object", ".............", "   100.00%  fib\n");
    const struct slice by_function = REPORT("Shared Object  Symbol", ".............  ........",
                                            "    70.00%  fib            [.] fib\n"
                                            "    20.00%  fib            [.] main\n"
                                            "    10.00%  fib            [.] 0x0000000000001139\n");
    const struct report *report = report_of_files(
        *state, NULL, FILES({"a.log", by_command}, {"a.txt", by_function}, {"a.out", by_object}));

    assert_close(weight_of(profile_of(report, "a", "cycles"), "fib").self, 70);
}

static void iterations_in_folders_are_samples_of_one_test(void **state)
{
    const struct slice tar =
        tar_of(*state, FILES(in_folder(*state, "run/iter-0", DATA),
                             in_folder(*state, "run/iter-0", CALL_GRAPH),
                             in_folder(*state, "run/iter-1", CALL_GRAPH), SYMBOLS));
    const struct report *report = report_of_files(*state, NULL, FILES({"", tar}));

    assert_samples(report, "demo", EVENT "-total", "events", TOTAL, TOTAL);
    assert_close(weight_of(profile_of(report, "demo", EVENT), "heavy").self, 2 * HEAVY);
}

static void shapes_are_guessed_only_outside_archives_and_result_folders(void **state)
{
    const struct named_bytes log = {"wakeups.log", SLICE("EXECNAME      COUNT\n"
                                                         "kworker          12\n"
                                                         "dbench            7\n"
                                                         "sshd              2\n")};
    const struct named_bytes plain = {"demo.txt", CALL_GRAPH.bytes};
    const struct slice tar = tar_of(*state, FILES(log, plain));

    assert_samples(report_of_files(*state, NULL, FILES(log, plain)), "wakeups/sshd", "COUNT",
                   "count", 2);
    warning_about(report_of_files(*state, NULL, FILES({"", tar})),
                  "wakeups.log: left out: it has only the shape of stap output");
    assert_one_recording(report_of_files(*state, NULL, FILES(log, CALL_GRAPH)), "demo",
                         "perf-report");
}

static void folded_stacks_are_known_by_their_extension(void **state)
{
    const struct slice stacks = SLICE("main;heavy 8\nmain;light 3\n");
    const struct slice tar =
        tar_of(*state, FILES({"a.folded", stacks}, {"b.collapsed.txt.gz", gzip_of(*state, stacks)},
                             {"c.txt", stacks}));
    const struct report *report = report_of_files(*state, NULL, FILES({"", tar}));

    assert_samples(report, "a", "samples-total", "events", 11);
    assert_samples(report, "b", "samples-total", "events", 11);
    warning_about(report, "c.txt: left out: it has only the shape of folded output");
}

static void damaged_symbol_archive_refuses_the_upload(void **state)
{
    struct named_bytes cut = SYMBOLS;

    cut.bytes.length /= 2;
    assert_contains(bundle_refused(*state, bundle_of(*state, NULL, FILES(DATA, cut))).message,
                    "perf-symbol-archive.data.tar.bz2: the bzip2 data is cut short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(symbols_serve_a_recording_in_any_order),
        ARENA_TEST(symbols_alone_are_an_upload_that_serves_later_ones),
        ARENA_TEST(recording_with_symbols_beats_its_reports),
        ARENA_TEST(report_with_symbols_beats_a_recording_without),
        ARENA_TEST(a_report_under_another_name_is_no_second_recording),
        ARENA_TEST(folded_stacks_of_a_recording_are_no_second_profile),
        ARENA_TEST(functions_beat_commands_and_objects_of_the_same_name),
        ARENA_TEST(iterations_in_folders_are_samples_of_one_test),
        ARENA_TEST(shapes_are_guessed_only_outside_archives_and_result_folders),
        ARENA_TEST(folded_stacks_are_known_by_their_extension),
        ARENA_TEST(damaged_symbol_archive_refuses_the_upload),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
