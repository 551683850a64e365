#include "tests/support/reports.h"
#include "tests/support/uploads.h"

#include <math.h>

#define STAT(cycles)                                                                               \
    SLICE(" Performance counter stats for 'app':\n\n"                                              \
          "             " #cycles "      cycles\n\n"                                               \
          "       0.500000000 seconds time elapsed\n")

#define SNAPSHOT(number, bytes, kind)                                                              \
    "#-----------\nsnapshot=" #number "\n#-----------\ntime=" #number "\nmem_heap_B=" #bytes       \
    "\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=" #kind "\nn1: " #bytes                       \
    " (heap allocation functions) malloc/new/new[], --alloc-fns, etc.\n n0: " #bytes               \
    " 0x1: load (app.c:3)\n"
#define MASSIF_OF(command, bytes)                                                                  \
    SLICE("desc: (none)\ncmd: " command "\ntime_unit: i\n" SNAPSHOT(0, 8, detailed)                \
              SNAPSHOT(1, bytes, peak))
#define MASSIF(bytes) MASSIF_OF("app", bytes)

#define LNT                                                                                        \
    SLICE("{\"format_version\": \"2\", \"machine\": {\"name\": \"m1\"}, "                          \
          "\"run\": {\"llvm_project_revision\": \"7\"}, \"tests\": [{\"name\": \"a\", "            \
          "\"execution_time\": [1, null, 3], \"hash\": \"abc\"}, {\"name\": \"idle\"}]}")

#define LOG SLICE("Started the benchmark.\n")

static struct digest digest_of_upload(struct arena *arena, const struct named_bytes *files)
{
    struct bundle bundle = bundle_of(arena, NULL, files);

    bundle_accepted(arena, &bundle);
    return bundle.digest;
}

static bool same_digest(struct digest a, struct digest b)
{
    return slice_equal(digest_slice(&a), digest_slice(&b));
}

static void test_comes_from_the_upload_or_the_name(void **state)
{
    assert_samples(report_of_files(*state, NULL, FILES({"", STAT(10)})), "", "cycles", "count", 10);
    assert_samples(report_of_files(*state, NULL, FILES({"link.txt", STAT(10)})), "link", "cycles",
                   "count", 10);
    assert_samples(report_of_files(*state, "ld", FILES({"link.txt", STAT(10)})), "ld", "cycles",
                   "count", 10);
}

static void lnt_report_keeps_its_names_unless_a_test_is_given(void **state)
{
    const struct report *plain = report_of_files(*state, NULL, FILES({"report.json", LNT}));
    const struct report *prefixed = report_of_files(*state, "nts", FILES({"report.json", LNT}));
    const struct measurement *times = measurement_of(prefixed, "nts/a", "execution_time");

    assert_string_equal(measurement_of(plain, "a", "hash")->texts.items[0], "abc");
    assert_string_equal(measurement_of(prefixed, "nts/a", "hash")->texts.items[0], "abc");
    assert_int_equal(times->samples.count, 3);
    assert_true(isnan(times->samples.items[1]));
    assert_int_equal(prefixed->tests.names.count, plain->tests.names.count);
    assert_string_equal(prefixed->submission->machine, "m1");
    assert_string_equal(prefixed->format, "lnt");
}

static void lnt_report_may_have_company_but_not_of_its_kind(void **state)
{
    const struct report *report =
        report_of_files(*state, NULL, FILES({"link.txt", STAT(10)}, {"report.json", LNT}));

    assert_string_equal(report->submission->machine, "m1");
    assert_string_equal(report->format, "mixed");
    assert_contains(
        bundle_refused(*state, bundle_of(*state, NULL, FILES({"a.json", LNT}, {"b.json", LNT})))
            .message,
        "b.json: an upload is one run, and \"a.json\" is an LNT report too");
}

static void different_recordings_add_samples_in_order(void **state)
{
    const struct slice tar = tar_of(*state, FILES({"run10.txt", STAT(50)}, {"run2.txt", STAT(40)}));
    const struct report *report = report_of_files(
        *state, "link",
        FILES({"z.txt", STAT(10)}, {"a.txt", STAT(20)}, {"a.txt", STAT(30)}, {"runs.tar", tar}));

    assert_samples(report, "link", "cycles", "count", 10, 20, 30, 40, 50);
}

static void one_recording_gives_each_figure_once(void **state)
{
    const struct report *report = report_of_files(
        *state, NULL,
        FILES({"link.txt", STAT(10)}, {"link.log", STAT(10)}, {"link.massif", MASSIF(64)}));

    assert_samples(report, "link", "cycles", "count", 10);
    assert_samples(report, "link", "peak-heap", "B", 64);
    warning_about(report, "link.log: left out 2 of its measurements");
}

static void the_heaps_of_a_parent_and_its_child_are_one_recording(void **state)
{
    const struct report *report = report_of_files(
        *state, "t",
        FILES({"massif.out.701", MASSIF(64)}, {"massif.out.702", MASSIF_OF("child 1", 16)},
              {"massif.out.710", MASSIF(96)}, {"massif.out.711", MASSIF_OF("child 2", 24)},
              {"seeded.massif", MASSIF_OF("app --seed 2", 100)}));

    assert_close(profile_of(report, "t", "heap")->total, 300);
    assert_int_equal(profile_of(report, "t", "heap")->recordings, 3);

    const struct report *printed = parse_bytes(*state, slice_of(report_as_json(*state, report)));
    assert_int_equal(profile_of(printed, "t", "heap")->recordings, 3);
}

static void profile_totals_become_measurements(void **state)
{
    const struct report *report = report_of_files(
        *state, NULL, FILES({"massif.out.7", MASSIF(64)}, {"massif.out.8", MASSIF(96)}));

    assert_samples(report, "massif", "heap-total", "B", 64, 96);
    assert_null(report_find_measurement(report, SLICE("massif"), SLICE("heap@0-total")));
    assert_close(stack_weight(profile_of(report, "massif", "heap"), "load"), 160);
    assert_close(profile_of(report, "massif", "heap@0 (2)")->total, 8);
    assert_close(profile_of(report, "massif", "heap@peak")->total, 64);
    assert_close(profile_of(report, "massif", "heap@peak (2)")->total, 96);
    assert_string_equal(table_of(report, "massif", "snapshots (2)")->title, "massif.out.8");
    assert_string_equal(table_of(report, "massif", "snapshots (2)")->cells.items[3].text,
                        "heap@0 (2)");
    assert_close(timeline_of(report, "massif", "mem_heap_B")->y.items[1], 64);
    assert_close(timeline_of(report, "massif", "mem_heap_B (2)")->y.items[1], 96);
}

static void preview_of_one_file_is_its_parsers_report(void **state)
{
    struct bundle plain = bundle_of(*state, NULL, FILES({"link.massif", MASSIF(64)}));
    struct bundle packed =
        bundle_of(*state, NULL, FILES({"", tar_of(*state, FILES({"link.massif", MASSIF(64)}))}));
    struct error err;

    assert_true(bundle_preview(*state, &plain, &err));
    assert_string_equal(report_as_json(*state, plain.report),
                        report_as_json(*state, parse_bytes(*state, MASSIF(64))));
    assert_true(bundle_preview(*state, &packed, &err));
    assert_samples(packed.report, "link", "heap-total", "B", 64);
}

static void every_packing_gives_the_same_report_and_digest(void **state)
{
    const struct named_bytes *files =
        FILES({"r\xc3\xa9sultats/a.txt", STAT(10)}, {"b.txt", STAT(20)}, {"log", LOG});
    const struct named_bytes *reordered =
        FILES({"./", SLICE("")}, {"./log", LOG}, {"./b.txt.gz", gzip_of(*state, STAT(20))},
              {"./r\xc3\xa9sultats/a.txt", STAT(10)});
    const struct slice packings[] = {
        tar_of(*state, files),
        zip_of(*state, files),
        gzip_of(*state, tar_of(*state, reordered)),
        zip_of(*state, FILES({"inner.tgz", gzip_of(*state, tar_of(*state, files))})),
    };

    for (size_t i = 0; i < COUNT_OF(packings); i++) {
        struct bundle bundle = bundle_of(*state, NULL, FILES({"upload", packings[i]}));
        const struct report *report = bundle_accepted(*state, &bundle);
        assert_samples(report, "r\xc3\xa9sultats/a", "cycles", "count", 10);
        assert_samples(report, "b", "cycles", "count", 20);
        assert_string_equal(bundle.files[0].format, i % 2 ? "zip" : "tar");
        assert_true(same_digest(bundle.digest, digest_of_upload(*state, files)));
    }
}

static void digest_follows_names_and_content(void **state)
{
    const struct digest digest = digest_of_upload(*state, FILES({"a.txt", STAT(10)}));

    assert_true(same_digest(
        digest, digest_of_upload(*state, FILES({"a.txt.gz", gzip_of(*state, STAT(10))}))));
    assert_false(same_digest(digest, digest_of_upload(*state, FILES({"b.txt", STAT(10)}))));
    assert_false(same_digest(digest, digest_of_upload(*state, FILES({"a.txt", STAT(11)}))));
}

static void unrelated_files_are_listed_and_do_no_harm(void **state)
{
    const struct slice packed_log = gzip_of(*state, LOG);
    const struct named_bytes *files =
        FILES({"a.txt", STAT(10)}, {"._a.txt", STAT(99)}, {"empty.log", SLICE("")},
              {"run.log", LOG}, {"killed.gz", slice_take(packed_log, packed_log.length - 4)});
    const struct named_bytes *uploads[] = {files, FILES({"", tar_of(*state, files)})};

    for (size_t i = 0; i < COUNT_OF(uploads); i++) {
        const struct report *report = report_of_files(*state, "link", uploads[i]);
        assert_samples(report, "link", "cycles", "count", 10);
        warning_about(report, "in no known format: empty.log, run.log");
        warning_about(report, "killed.gz: left out: it is in no known format, and the gzip data");
    }
}

static void upload_with_nothing_usable_is_refused(void **state)
{
    const struct error err =
        bundle_refused(*state, bundle_of(*state, NULL, FILES({"a.log", LOG}, {"b.log", LOG})));

    assert_int_equal(err.code, ERROR_UNRECOGNISED);
    assert_contains(err.message, "a.log, b.log");
    assert_contains(bundle_refused(*state, bundle_of(*state, NULL, FILES({"a.log", LOG}))).message,
                    "a.log: cannot tell the format");
    assert_contains(
        bundle_refused(*state,
                       bundle_of(*state, NULL, FILES({"", tar_of(*state, FILES({"a/", {0}}))})))
            .message,
        "holds no files");
}

static void corrupt_known_file_refuses_all_and_is_named(void **state)
{
    const struct slice packed = gzip_of(*state, STAT(20));
    const struct named_bytes damaged[] = {
        {"b.json", slice_take(LNT, LNT.length - 9)},
        {"b.txt.gz", slice_take(packed, packed.length - 4)},
        {"perf-b-cycles.data", LOG},
    };

    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        const struct slice tar = tar_of(*state, FILES({"a.txt", STAT(10)}, damaged[i]));
        const struct error err =
            bundle_refused(*state, bundle_of(*state, NULL, FILES({"r.tar", tar})));
        assert_int_equal(err.code, ERROR_MALFORMED);
        assert_contains(err.message, arena_printf(*state, "r.tar/%s: ", damaged[i].name));
    }
}

static void warnings_name_their_file(void **state)
{
    const struct slice partial = SLICE(" Performance counter stats for 'app':\n\n"
                                       "   <not supported>      cycles\n\n"
                                       "       0.500000000 seconds time elapsed\n");
    const struct report *report =
        report_of_files(*state, NULL, FILES({"a.txt", STAT(10)}, {"b.txt", partial}));

    assert_int_equal(warning_about(report, "b.txt: cycles")->line, 3);
}

static void cut_archive_is_refused(void **state)
{
    const struct named_bytes *files =
        FILES({"a.txt", STAT(10)}, {"run.log", LOG}, {"b.txt", STAT(20)});
    const struct slice tar = tar_of(*state, files);
    const struct slice zip = zip_of(*state, files);
    const struct slice packed = gzip_of(*state, tar);
    const struct slice needed[] = {
        slice_take(tar, tar.length - 512), /* one of its two last blocks will do */
        slice_take(zip, slice_find(zip, "PK\1\2")),
        packed,
    };

    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        for (size_t length = 0; length < needed[i].length; length += i == 0 ? 32 : 1) {
            struct arena *arena = arena_child(*state);
            bundle_refused(arena,
                           bundle_of(arena, NULL, FILES({"", slice_take(needed[i], length)})));
            arena_free(arena);
        }
    }
}

static void damaged_archive_never_changes_a_figure(void **state)
{
    const struct slice zip = zip_of(*state, FILES({"a.txt", STAT(10)}));
    uint64_t seed = 3;

    for (size_t i = 0; i < zip.length; i++) {
        struct arena *arena = arena_child(*state);
        char *copy = slice_copy(arena, zip);
        struct bundle bundle = bundle_of(arena, "link", FILES({"", {copy, zip.length}}));
        struct error err;
        copy[i] = (char)random_next(&seed);
        if (bundle_parse(arena, &bundle, &err))
            assert_samples(bundle.report, "link", "cycles", "count", 10);
        arena_free(arena);
    }
}

static void assert_past_limit(struct arena *arena, struct slice archive, struct limits limits,
                              const char *limit)
{
    struct bundle bundle = bundle_of(arena, NULL, FILES({"", archive}));

    bundle.limits = &limits;
    const struct error err = bundle_refused(arena, bundle);
    assert_int_equal(err.code, ERROR_TOO_LARGE);
    assert_contains(err.message, limit);
}

static void limits_cover_the_whole_upload(void **state)
{
    const struct slice zeros = {arena_alloc(*state, 300000, 1), 300000};
    const struct slice tar = tar_of(*state, FILES({"a.txt", STAT(10)}, {"b.txt", STAT(20)}));
    struct limits limits = default_limits;

    limits.archive_entries = 1;
    assert_past_limit(*state, tar, limits, "max-archive-entries");
    limits = default_limits;
    limits.series = 3;
    assert_past_limit(*state, tar, limits, "max-series");
    limits = default_limits;
    limits.unpacked = 500000;
    assert_past_limit(*state, zip_of(*state, FILES({"a", zeros}, {"._skipped", zeros})), limits,
                      "max-unpacked");
    assert_past_limit(
        *state,
        tar_of(*state, FILES({"a.gz", gzip_of(*state, zeros)}, {"b.gz", gzip_of(*state, zeros)})),
        limits, "max-unpacked");

    struct slice nested = tar;
    for (int depth = 0; depth < 3; depth++)
        nested = tar_of(*state, FILES({"inner.tar", nested}));
    assert_past_limit(*state, nested, default_limits, "nested more than 3 deep");
}

static void short_lines_count_for_more_than_their_bytes(void **state)
{
    enum { SIZE = 200000 };
    struct limits limits = default_limits;
    char *text = arena_alloc(*state, SIZE, 1);
    const struct slice bytes = {text, SIZE};

    limits.expansion_grace = 4 * SIZE;
    for (const char *ending = "\n\r"; *ending; ending++) {
        memset(text, *ending, SIZE);
        assert_past_limit(*state, gzip_of(*state, bytes), limits, "max-expansion");
        assert_past_limit(*state, zip_of(*state, FILES({"a", bytes})), limits, "max-expansion");
        assert_past_limit(*state, gzip_of(*state, tar_of(*state, FILES({"a", bytes}))), limits,
                          "max-expansion");
    }
    for (size_t at = 0; at < SIZE; at++)
        text[at] = "main;parse_an_expression;parse_a_term;my_factor 1\n"[at % 50];

    struct bundle bundle = bundle_of(*state, "t", FILES({"", gzip_of(*state, bytes)}));
    bundle.limits = &limits;
    assert_close(bundle_accepted(*state, &bundle)->profiles.items[0]->total, SIZE / 50.0);
}

/* A GNU sparse file of no bytes, whose map goes on for so many blocks, and then an ordinary file.
 */
static struct slice tar_with_sparse_map(struct arena *arena, size_t blocks)
{
    enum { BLOCK = 512, SIZE = 124, SUM = 148, TYPE = 156, MAGIC = 257 };
    enum { FIRST_MAP = 386, HAS_MAP = 482, HAS_MORE = 504 };
    char block[BLOCK] = "holes";
    struct buffer tar = buffer_in(arena);
    unsigned sum = 0;

    block[SIZE] = block[FIRST_MAP] = '0';
    block[TYPE] = 'S';
    block[HAS_MAP] = 1;
    memcpy(block + MAGIC, "ustar  ", 8);
    memset(block + SUM, ' ', 8);
    for (size_t i = 0; i < BLOCK; i++)
        sum += (unsigned char)block[i];
    memcpy(block + SUM, arena_printf(arena, "%06o", sum), 7);
    buffer_add_bytes(&tar, block, BLOCK);

    memset(block, 0, BLOCK);
    for (size_t i = 1; i <= blocks; i++) {
        block[HAS_MORE] = (char)(i < blocks);
        buffer_add_bytes(&tar, block, BLOCK);
    }
    buffer_add(&tar, tar_of(arena, FILES({"link.txt", STAT(10)})));
    return buffer_slice(&tar);
}

static void archive_header_is_bounded(void **state)
{
    enum { BLOCKS_IN_MIB = 2048 };
    const struct slice within = tar_with_sparse_map(*state, 7 * BLOCKS_IN_MIB);
    const struct slice past = tar_with_sparse_map(*state, 9 * BLOCKS_IN_MIB);

    assert_samples(report_of_files(*state, NULL, FILES({"", within})), "link", "cycles", "count",
                   10);
    assert_contains(bundle_refused(*state, bundle_of(*state, NULL, FILES({"", past}))).message,
                    "a header of over 8 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_comes_from_the_upload_or_the_name),
        ARENA_TEST(lnt_report_keeps_its_names_unless_a_test_is_given),
        ARENA_TEST(lnt_report_may_have_company_but_not_of_its_kind),
        ARENA_TEST(different_recordings_add_samples_in_order),
        ARENA_TEST(one_recording_gives_each_figure_once),
        ARENA_TEST(the_heaps_of_a_parent_and_its_child_are_one_recording),
        ARENA_TEST(profile_totals_become_measurements),
        ARENA_TEST(preview_of_one_file_is_its_parsers_report),
        ARENA_TEST(every_packing_gives_the_same_report_and_digest),
        ARENA_TEST(digest_follows_names_and_content),
        ARENA_TEST(unrelated_files_are_listed_and_do_no_harm),
        ARENA_TEST(upload_with_nothing_usable_is_refused),
        ARENA_TEST(corrupt_known_file_refuses_all_and_is_named),
        ARENA_TEST(warnings_name_their_file),
        ARENA_TEST(cut_archive_is_refused),
        ARENA_TEST(damaged_archive_never_changes_a_figure),
        ARENA_TEST(limits_cover_the_whole_upload),
        ARENA_TEST(short_lines_count_for_more_than_their_bytes),
        ARENA_TEST(archive_header_is_bounded),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
