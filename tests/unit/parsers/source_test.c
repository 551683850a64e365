#include "base/compress.h"
#include "parsers/formats.h"
#include "tests/support/reports.h"

#include <bzlib.h>
#include <lzma.h>

enum { WINDOW = 128 * 1024 };

static struct source *open_within(struct arena *arena, struct slice bytes,
                                  const struct limits *limits)
{
    struct unpack_budget *budget = ARENA_NEW(arena, struct unpack_budget);

    *budget = (struct unpack_budget){.limits = limits, .packed = bytes.length};
    return source_open(arena, spool_of_memory(arena, bytes), budget);
}

static struct source *open_bytes(struct arena *arena, struct slice bytes)
{
    return open_within(arena, bytes, &default_limits);
}

struct trickle {
    struct slice rest;
    size_t step;
};

static bool read_trickle(void *state, char *out, size_t capacity, size_t *count, struct error *err)
{
    struct trickle *trickle = state;
    const struct slice part = slice_take(slice_take(trickle->rest, trickle->step), capacity);

    (void)err;
    memcpy(out, part.data, part.length);
    trickle->rest = slice_skip(trickle->rest, part.length);
    *count = part.length;
    return true;
}

/* Each line, followed by "|". */
static const char *lines_of(struct arena *arena, struct source *source)
{
    struct buffer lines = buffer_in(arena);
    struct slice line;
    struct error err;

    while (source_line(source, &line))
        buffer_printf(&lines, "%.*s|", SLICE_PRINTF(line));
    if (!source_succeeded(source, &err))
        fail_msg("%s", err.message);
    return buffer_string(&lines);
}

/* The lines must be the same from memory and from a reader that gives a few bytes at a time. */
static void assert_lines(struct arena *arena, struct slice bytes, const char *expected)
{
    struct arena *scratch = arena_child(arena);

    assert_string_equal(lines_of(scratch, open_bytes(scratch, bytes)), expected);
    for (size_t step = 1; step <= 3; step += 2) {
        struct trickle trickle = {bytes, bytes.length > 1000 ? step * 4099 : step};
        struct unpack_budget budget = {.limits = &default_limits, .packed = bytes.length};
        struct source *source = source_open_reader(scratch, read_trickle, &trickle, &budget);
        assert_string_equal(lines_of(scratch, source), expected);
    }
    arena_free(scratch);
}

static struct error failure_of(struct source *source)
{
    struct error err = {0};
    struct slice line;

    while (source_line(source, &line))
        continue;
    assert_false(source_succeeded(source, &err));
    assert_false(source_line(source, &line));
    return err;
}

static void compress_bzip2(struct buffer *out, struct slice bytes)
{
    unsigned size = (unsigned)(bytes.length + bytes.length / 50 + 600);
    char *end = buffer_reserve(out, size);

    assert_int_equal(
        BZ2_bzBuffToBuffCompress(end, &size, (char *)bytes.data, (unsigned)bytes.length, 1, 0, 0),
        BZ_OK);
    out->length += size;
}

static void compress_xz(struct buffer *out, struct slice bytes)
{
    const size_t room = lzma_stream_buffer_bound(bytes.length);
    uint8_t *end = (uint8_t *)buffer_reserve(out, room);
    size_t size = 0;

    assert_int_equal(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC64, NULL, (const uint8_t *)bytes.data,
                                             bytes.length, end, &size, room),
                     LZMA_OK);
    out->length += size;
}

typedef void packer(struct buffer *out, struct slice bytes);

static packer *const packers[] = {compress_gzip, compress_zstd, compress_bzip2, compress_xz};

static struct slice packed(struct arena *arena, packer *pack, struct slice bytes)
{
    struct buffer out = buffer_in(arena);

    pack(&out, bytes);
    return buffer_slice(&out);
}

/* ASCII in UTF-16, where "^" stands for a byte order mark, and "<" and ">" for the halves of
 * U+1F600. */
static struct slice utf16(struct arena *arena, const char *text, bool big_endian)
{
    struct buffer out = buffer_in(arena);

    for (; *text; text++) {
        unsigned unit = *text == '^' ? 0xfeff : (unsigned char)*text;
        if (*text == '<' || *text == '>')
            unit = *text == '<' ? 0xd83d : 0xde00;
        buffer_add_char(&out, (char)(big_endian ? unit >> 8 : unit));
        buffer_add_char(&out, (char)(big_endian ? unit : unit >> 8));
    }
    return buffer_slice(&out);
}

static void lines_and_previews_hide_how_a_file_was_saved(void **state)
{
    static const char *const forms[] = {
        "one\n\ntwo\n",
        "one\r\n\r\ntwo\r\n",
        "one\r\r\n\r\r\ntwo\r\r\n",
        "one\r\rtwo\r",
        "\ufeffone\n\n\ufefftwo\n",
        "\x1b[1;31mone\x1b[0m\n\x1b[K\n\x1b]0;title\atw\x1b(Bo\n",
        "\x1b[32mone\r\x1b[0m\n\n\x1b]8;;link\x1b\\two\n",
    };

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const struct slice bytes = slice_of(forms[i]);
        assert_lines(*state, bytes, "one||two|");
        assert_true(
            slice_is(source_preview(open_bytes(*state, bytes), *state, 99), "one\n\ntwo\n"));
    }
}

static void an_empty_input_has_no_lines(void **state)
{
    assert_string_equal(lines_of(*state, open_bytes(*state, (struct slice){0})), "");
    assert_lines(*state, SLICE("\ufeff"), "");
    for (size_t i = 0; i < COUNT_OF(packers); i++)
        assert_lines(*state, packed(*state, packers[i], SLICE("")), "");
}

static void a_line_knows_its_number_and_whether_it_ended(void **state)
{
    struct source *source = open_bytes(*state, SLICE("a\nb"));
    struct slice line;

    assert_true(source_line(source, &line) && source_line_is_whole(source));
    assert_true(source_line(source, &line) && !source_line_is_whole(source));
    source_unread_line(source);
    assert_true(source_line(source, &line) && slice_is(line, "b"));
    assert_int_equal(source_line_number(source), 2);
    assert_false(source_line(source, &line));
}

static void utf16_is_read_in_the_order_that_its_mark_gives(void **state)
{
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        assert_lines(*state, utf16(*state, "^a\r\n<>", big_endian), "a|\U0001F600|");
        assert_contains(
            failure_of(open_bytes(*state, utf16(*state, "no mark at all\n", big_endian))).message,
            "byte order mark");
        assert_contains(failure_of(open_bytes(*state, utf16(*state, "^a<b", big_endian))).message,
                        "half of a surrogate pair");
        assert_contains(
            failure_of(open_bytes(*state, slice_take(utf16(*state, "^ab", big_endian), 5))).message,
            "cut inside a character");
    }
}

static void nothing_is_lost_at_the_edge_of_a_window(void **state)
{
    for (size_t length = WINDOW - 8; length <= WINDOW; length++) {
        const char *fill = repeated(*state, "", "x", length, "").data;
        const struct slice text = slice_of(arena_printf(*state, "%s\x1b[0m\r\nend\r\n", fill));
        const char *expected = arena_printf(*state, "%s|end|", fill);
        assert_lines(*state, text, expected);
        assert_lines(*state, packed(*state, compress_gzip, text), expected);

        fill += WINDOW / 2; /* two bytes a character */
        assert_lines(*state, utf16(*state, arena_printf(*state, "^%s<>", fill), false),
                     arena_printf(*state, "%s\U0001F600|", fill));
    }
}

static void a_long_progress_bar_does_not_hide_the_lines_after_it(void **state)
{
    const char *text =
        arena_printf(*state, "%sa\nb\r\nc\n", repeated(*state, "", "50%\r", WINDOW / 2, "").data);

    assert_true(
        slice_ends_with(slice_of(lines_of(*state, open_bytes(*state, slice_of(text)))), "a|b|c|"));
}

static void a_paragraph_ends_at_its_empty_line_wherever_that_is(void **state)
{
    static const char *const endings[] = {"\n", "\r\n"};

    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        for (int width = 1; width < 300; width++) {
            const char *end = endings[i];
            const char *lines = arena_printf(*state, "%*s%s\rb%sc%s", width, "a", end, end, end);
            const char *plain = arena_printf(*state, "%*s%s%200s%s", width, "a", end, "b", end);
            const char *text = arena_printf(*state, "title%s%s%s%s%s%s%300s", end, lines, end,
                                            plain, end, end, "z");
            const char *const expected[] = {lines, plain, ""};
            const size_t line_counts[] = {3, 2, 0};
            struct source *source = open_bytes(*state, slice_of(text));
            struct paragraph paragraph;
            struct slice line;

            for (size_t k = 0; k < COUNT_OF(expected); k++) {
                assert_true(source_line(source, &line) &&
                            source_peek_paragraph(source, &paragraph));
                assert_true(slice_is(paragraph.text, expected[k]));
                assert_int_equal(paragraph.line_count, line_counts[k]);
                source_skip_paragraph(source, paragraph);
            }
            assert_true(source_line(source, &line));
            assert_false(source_peek_paragraph(source, &paragraph));
        }
    }
}

static void members_are_joined_and_padding_is_ignored(void **state)
{
    for (size_t i = 0; i < COUNT_OF(packers); i++) {
        struct buffer file = buffer_in(*state);
        packers[i](&file, SLICE("one\ntw"));
        packers[i](&file, SLICE(""));
        packers[i](&file, SLICE("o\n"));
        buffer_add(&file, SLICE("\0\0\n"));
        assert_lines(*state, buffer_slice(&file), "one|two|");
        buffer_add(&file, SLICE("more"));
        assert_contains(failure_of(open_bytes(*state, buffer_slice(&file))).message,
                        "other data follows");
    }
}

static void encodings_nest_but_not_without_end(void **state)
{
    struct slice file = utf16(*state, "^deep\r\n", true);

    for (size_t i = 1; i < COUNT_OF(packers); i++)
        file = packed(*state, packers[i], file);
    assert_lines(*state, file, "deep|");
    file = packed(*state, compress_gzip, packed(*state, compress_gzip, file));
    assert_contains(failure_of(open_bytes(*state, file)).message, "times over");
}

static void a_cut_stream_is_refused(void **state)
{
    for (size_t i = 0; i < COUNT_OF(packers); i++) {
        const struct slice file = packed(*state, packers[i], SLICE("one\ntwo\nthree\n"));
        for (size_t size = 10; size < file.length; size++)
            assert_contains(failure_of(open_bytes(*state, slice_take(file, size))).message,
                            "cut short");
    }
}

static void a_damaged_stream_is_refused(void **state)
{
    for (size_t i = 0; i < COUNT_OF(packers); i++) {
        const struct slice file = packed(*state, packers[i], SLICE("one\ntwo\nthree\n"));
        char *copy = slice_copy(*state, file);
        copy[file.length - 3] ^= 0x10;
        assert_contains(failure_of(open_bytes(*state, (struct slice){copy, file.length})).message,
                        "damaged");
    }
}

static void a_zstd_window_that_is_too_large_is_not_called_damage(void **state)
{
    const struct slice asks_for_2_gib = SLICE("\x28\xb5\x2f\xfd\x00\xa8\x00\x00\x00");

    assert_contains(failure_of(open_bytes(*state, asks_for_2_gib)).message, "--long");
}

static void an_xz_dictionary_that_is_too_large_is_not_called_damage(void **state)
{
    enum { BLOCK_HEADER = 12, LZMA2_FILTER = 0x21, ONE_GIB = 36 };
    struct buffer file = buffer_in(*state);

    compress_xz(&file, SLICE("one\n"));
    uint8_t *header = (uint8_t *)file.data + BLOCK_HEADER;
    const size_t size = header[0] * (size_t)4; /* without its checksum */
    uint8_t *filter = memchr(header + 2, LZMA2_FILTER, size - 2);
    assert_non_null(filter);
    filter[2] = ONE_GIB;
    const uint32_t checksum = lzma_crc32(header, size, 0);
    for (size_t i = 0; i < sizeof checksum; i++)
        header[size + i] = (uint8_t)(checksum >> 8 * i);
    assert_contains(failure_of(open_bytes(*state, buffer_slice(&file))).message, "-0 to -9");
}

static void no_break_spaces_are_spaces_unless_they_group_digits(void **state)
{
    const char *fill = repeated(*state, "", "x", WINDOW - 1, "").data;

    assert_lines(*state, SLICE("\u00a0 1\u00a0234\u00a0\u00a05\u00a0à\n"), "  1\u00a0234  5 à|");
    assert_lines(*state, slice_of(arena_printf(*state, "%s\u00a0\n", fill)),
                 arena_printf(*state, "%s |", fill));
}

static const char *const pasted_files[] = {"perf-stat/german.txt", "perf-report/graph-callee.txt",
                                           "perf-script/default.txt"};

static struct slice replaced(struct arena *arena, struct slice text, const char *old,
                             const char *new)
{
    struct buffer out = buffer_in(arena);

    while (text.length > 0) {
        if (slice_strip_prefix(&text, old)) {
            buffer_add_string(&out, new);
        } else {
            buffer_add_char(&out, text.data[0]);
            text = slice_skip(text, 1);
        }
    }
    return buffer_slice(&out);
}

static void text_pasted_from_a_web_page_gives_the_same_report(void **state)
{
    for (size_t i = 0; i < COUNT_OF(pasted_files); i++) {
        const struct slice text = fixture(*state, pasted_files[i]);
        assert_string_equal(
            report_as_json(*state, parse_bytes(*state, replaced(*state, text, "  ", "\u00a0 "))),
            report_as_json(*state, parse_bytes(*state, text)));
    }
}

static void text_that_lost_its_line_breaks_is_told_how_to_send_it(void **state)
{
    for (size_t i = 0; i < COUNT_OF(pasted_files); i++) {
        const struct slice text = replaced(*state, fixture(*state, pasted_files[i]), "\n", "");
        assert_contains(parse_refused(*state, text).message, "curl -d drops them");
    }
}

static void each_limit_is_named_when_it_is_passed(void **state)
{
    const struct slice file =
        packed(*state, compress_zstd, repeated(*state, "", "abc\n", WINDOW, ""));
    struct limits limits = default_limits;
    struct slice document;
    struct error err;

    limits.line = 3;
    assert_string_equal(lines_of(*state, open_within(*state, SLICE("abc\n"), &limits)), "abc|");
    err = failure_of(open_within(*state, SLICE("abc\nabcd\n"), &limits));
    assert_int_equal(err.code, ERROR_TOO_LARGE);
    assert_int_equal(err.line, 2);
    assert_contains(err.message, "max-line");

    limits.json = WINDOW;
    assert_false(source_read_document(open_within(*state, file, &limits), &document, &err));
    assert_contains(err.message, "max-json");

    limits.expansion_grace = WINDOW;
    assert_contains(failure_of(open_within(*state, file, &limits)).message, "max-expansion");
    limits = default_limits;
    limits.unpacked = WINDOW;
    assert_contains(failure_of(open_within(*state, file, &limits)).message, "max-unpacked");
}

static void a_bomb_is_refused_before_its_first_line(void **state)
{
    const struct slice file =
        packed(*state, compress_zstd, repeated(*state, "", "abc\n", WINDOW, ""));
    struct limits limits = default_limits;
    struct slice line;

    assert_true(source_line(open_within(*state, file, &limits), &line));

    limits.expansion_grace = 30 * WINDOW; /* enough for the first half of the lines */
    struct source *source = open_within(*state, file, &limits);
    assert_false(source_line(source, &line));
    assert_contains(failure_of(source).message, "max-expansion");
}

static void bytes_can_be_peeked_skipped_and_spooled(void **state)
{
    const struct slice text = repeated(*state, "", "0123456789", WINDOW / 4, "");
    const struct slice files[] = {text, packed(*state, compress_gzip, text)};
    struct slice rest;
    struct error err;

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct source *source = open_bytes(*state, files[i]);
        assert_int_equal(source_skip(source, WINDOW - 1), WINDOW - 1);
        assert_true(slice_starts_with(source_peek(source, 4), "1234"));
        assert_true(spool_load(source_to_spool(source, &err), *state, &rest, &err));
        assert_true(slice_equal(rest, slice_skip(text, WINDOW - 1)));
    }
}

static void a_document_loses_its_colour_codes(void **state)
{
    struct source *source = open_bytes(*state, SLICE("\x1b[1;39m{\x1b[34m\"a\"\x1b[0m:\n1}"));
    struct slice document;
    struct error err;

    assert_true(source_read_document(source, &document, &err));
    assert_true(slice_is(document, "{\"a\":\n1}"));
}

static void a_report_is_found_after_a_megabyte_of_program_output(void **state)
{
    static const char *const outputs[] = {"compiling something\n", "[=====>    ] 50%\r"};

    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        const struct slice text =
            slice_of(arena_printf(*state, "%s%s", repeated(*state, "", outputs[i], 70000, "").data,
                                  fixture(*state, "perf-stat/german.txt").data));
        assert_samples(parse_bytes(*state, text), "", "page-faults", "count", 2132);
        assert_samples(parse_bytes(*state, packed(*state, compress_gzip, text)), "", "page-faults",
                       "count", 2132);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(lines_and_previews_hide_how_a_file_was_saved),
        ARENA_TEST(an_empty_input_has_no_lines),
        ARENA_TEST(a_line_knows_its_number_and_whether_it_ended),
        ARENA_TEST(utf16_is_read_in_the_order_that_its_mark_gives),
        ARENA_TEST(nothing_is_lost_at_the_edge_of_a_window),
        ARENA_TEST(a_long_progress_bar_does_not_hide_the_lines_after_it),
        ARENA_TEST(a_paragraph_ends_at_its_empty_line_wherever_that_is),
        ARENA_TEST(members_are_joined_and_padding_is_ignored),
        ARENA_TEST(encodings_nest_but_not_without_end),
        ARENA_TEST(a_cut_stream_is_refused),
        ARENA_TEST(a_damaged_stream_is_refused),
        ARENA_TEST(a_zstd_window_that_is_too_large_is_not_called_damage),
        ARENA_TEST(an_xz_dictionary_that_is_too_large_is_not_called_damage),
        ARENA_TEST(no_break_spaces_are_spaces_unless_they_group_digits),
        ARENA_TEST(text_pasted_from_a_web_page_gives_the_same_report),
        ARENA_TEST(text_that_lost_its_line_breaks_is_told_how_to_send_it),
        ARENA_TEST(each_limit_is_named_when_it_is_passed),
        ARENA_TEST(a_bomb_is_refused_before_its_first_line),
        ARENA_TEST(bytes_can_be_peeked_skipped_and_spooled),
        ARENA_TEST(a_document_loses_its_colour_codes),
        ARENA_TEST(a_report_is_found_after_a_megabyte_of_program_output),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
