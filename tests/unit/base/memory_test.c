/* Arenas, and the containers that live in them. */
#include "base/binary.h"
#include "base/compress.h"
#include "base/map.h"
#include "base/spool.h"
#include "tests/support/testing.h"

#define ZLIB_CONST
#include <zlib.h>

static struct slice noise(struct arena *arena, size_t size)
{
    char *bytes = arena_alloc(arena, size, 1);
    uint64_t seed = size;

    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)random_next(&seed);
    return (struct slice){bytes, size};
}

struct mark {
    struct buffer *log;
    char letter;
};

static void log_mark(void *resource)
{
    const struct mark *mark = resource;

    buffer_add_char(mark->log, mark->letter);
}

static void children_go_first_then_the_newest_cleanup(void **state)
{
    struct buffer log = buffer_in(*state);
    struct mark marks[] = {{&log, 'a'}, {&log, 'b'}, {&log, 'c'}, {&log, 'd'}};
    struct arena *arena = arena_new();
    struct arena *early = arena_child(arena);

    arena_on_free(arena, log_mark, &marks[0]);
    arena_on_free(arena, log_mark, &marks[1]);
    arena_on_free(arena_child(arena), log_mark, &marks[2]);
    arena_on_free(early, log_mark, &marks[3]);
    arena_free(early);
    arena_clear(arena);
    assert_string_equal(arena_printf(arena, "%s %d", "still", 1), "still 1");
    arena_free(arena);
    assert_string_equal(buffer_string(&log), "dcba");
}

static void the_budget_counts_the_whole_family(void **state)
{
    struct arena *child = arena_child(*state);
    struct error err = {0};

    arena_set_budget(*state, 1 << 20);
    assert_true(arena_within_budget(child, 1000, &err));
    assert_false(arena_within_budget(child, SIZE_MAX, &err));
    arena_alloc(child, 2, 1 << 20);
    assert_false(arena_within_budget(*state, 0, &err));
    assert_int_equal(err.code, ERROR_TOO_LARGE);
    assert_contains(err.message, "max-request-memory");
    arena_free(child);
    assert_true(arena_within_budget(*state, 0, &err));
}

static void arrays_keep_their_items_and_leave_no_large_copies(void **state)
{
    enum { COUNT = 1 << 16 };
    struct integers up = {0};
    struct integers down = {0};

    for (int64_t i = 0; i < COUNT; i++) {
        ARRAY_APPEND(*state, &up, i);
        ARRAY_APPEND(*state, &down, -i);
    }
    for (int64_t i = 0; i < COUNT; i++)
        assert_true(up.items[i] == i && down.items[i] == -i);
    assert_true(arena_size(*state) < sizeof(int64_t) * COUNT * 5 / 2);
}

static void arrays_grow_alike_below_and_above_the_copy_limit(void **state)
{
    arena_set_copy_limit(64 * 1024);
    arrays_keep_their_items_and_leave_no_large_copies(state);
    arena_set_copy_limit(0);
}

static void maps_number_keys_in_order_of_first_sight(void **state)
{
    enum { COUNT = 5000 };
    struct name_map names = name_map_in(*state);
    struct key_map keys = key_map_in(*state);

    assert_int_equal(name_map_find(&names, SLICE("")), MAP_ABSENT);
    assert_int_equal(key_map_find(&keys, 0), MAP_ABSENT);
    for (uint32_t i = 0; i < 2 * COUNT; i++) {
        const uint32_t number = i % COUNT;
        const struct slice name = {(const char *)&number, sizeof number};
        assert_int_equal(name_map_add(&names, name), number);
        assert_int_equal(name_map_find(&names, name), number);
        assert_int_equal(key_map_add(&keys, key_pair(number, 0)), number);
        assert_int_equal(key_map_find(&keys, key_pair(number, 1)), MAP_ABSENT);
    }
    assert_int_equal(name_map_add(&names, (struct slice){0}), COUNT);
    assert_string_equal(names.names.items[COUNT].data, "");
    assert_int_equal(key_map_add(&keys, UINT64_MAX), COUNT);
}

static void binary_values_read_back_and_cuts_fail(void **state)
{
    struct buffer out = buffer_in(*state);

    binary_add_little(&out, 0x0102, 2);
    binary_add_big(&out, 0x010203, 3);
    binary_add_varint(&out, 300);
    binary_add_varint(&out, UINT64_MAX);
    binary_add_double(&out, -0.1);
    binary_add_text(&out, SLICE("end"));
    assert_memory_equal(out.data, "\x02\x01\x01\x02\x03\xac\x02", 7);

    for (size_t size = 0; size <= out.length; size++) {
        struct binary_reader reader = {.rest = slice_take(buffer_slice(&out), size)};
        const bool same =
            binary_read_little(&reader, 2) == 0x0102 && binary_read_big(&reader, 3) == 0x010203 &&
            binary_read_varint(&reader) == 300 && binary_read_varint(&reader) == UINT64_MAX &&
            binary_read_double(&reader) == -0.1 && slice_is(binary_read_text(&reader), "end");
        assert_int_equal(same, size == out.length);
        assert_int_equal(reader.failed, !same);
    }
}

static void numbers_too_large_to_be_true_fail(void **state)
{
    struct binary_reader count = {.rest = SLICE("\x05\x01\x02")};
    struct binary_reader wide = {.rest = SLICE("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02")};

    (void)state;
    assert_int_equal(binary_read_count(&count), 0);
    assert_true(count.failed);
    assert_int_equal(binary_read_varint(&wide), 0);
    assert_true(wide.failed);
}

static void a_spool_reads_the_same_after_it_moves_to_a_file(void **state)
{
    const struct slice piece = noise(*state, 1 << 20);
    struct spool *spool = spool_new(*state);
    struct error err = {0};
    struct slice bytes;
    char out[4];

    for (int i = 0; i < 3; i++) {
        assert_true(spool_append(spool, piece, &err));
        assert_int_equal(spool_in_memory(spool, &bytes), i < 2);
        assert_true(spool_load(spool_range(*state, spool, i * piece.length + 7, UINT64_MAX), *state,
                               &bytes, &err));
        assert_true(slice_equal(bytes, slice_skip(piece, 7)));
    }
    assert_true(spool_read(spool, piece.length, out, sizeof out, &err));
    assert_memory_equal(out, piece.data, sizeof out);
    assert_false(spool_read(spool, spool_size(spool) - 3, out, sizeof out, &err));
    assert_false(spool_read(spool, UINT64_MAX, out, sizeof out, &err));
    assert_int_equal(err.code, ERROR_MALFORMED);
    assert_int_equal(spool_size(spool_range(*state, spool, UINT64_MAX, 5)), 0);
    assert_null(spool_open(*state, "no/such/file", &err));
    assert_contains(err.message, "No such file");
}

static void a_spool_that_will_be_large_begins_in_its_file(void **state)
{
    struct spool *spool = spool_new(*state);
    struct slice bytes;
    struct error err;

    spool_expect(spool, UINT32_MAX);
    assert_true(spool_append(spool, SLICE("start"), &err));
    assert_false(spool_in_memory(spool, &bytes));
    assert_true(spool_load(spool, *state, &bytes, &err));
    assert_true(slice_is(bytes, "start"));
}

static void zstd_reads_back_and_notices_damage(void **state)
{
    const struct slice bytes = noise(*state, 5000);
    struct buffer frame = buffer_in(*state);
    struct buffer out = buffer_in(*state);
    struct error err = {0};

    compress_zstd(&frame, bytes);
    assert_true(decompress_zstd(&out, buffer_slice(&frame), &err));
    assert_true(slice_equal(buffer_slice(&out), bytes));
    frame.data[frame.length / 2] ^= 1;
    assert_false(decompress_zstd(&out, buffer_slice(&frame), &err));
    assert_false(decompress_zstd(&out, SLICE("plain"), &err));
    assert_int_equal(out.length, bytes.length);
}

static void zlib_reads_our_gzip(void **state)
{
    static const size_t sizes[] = {0, 1, 600000};

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const struct slice bytes = noise(*state, sizes[i]);
        struct buffer packed = buffer_in(*state);
        char *out = arena_alloc(*state, bytes.length + 1, 1);
        compress_gzip(&packed, bytes);

        z_stream stream = {.next_in = (const Bytef *)packed.data,
                           .avail_in = (uInt)packed.length,
                           .next_out = (Bytef *)out,
                           .avail_out = (uInt)bytes.length + 1};
        assert_int_equal(inflateInit2(&stream, MAX_WBITS + 16), Z_OK);
        const int status = inflate(&stream, Z_FINISH);
        inflateEnd(&stream);
        assert_int_equal(status, Z_STREAM_END);
        assert_true(slice_equal((struct slice){out, stream.total_out}, bytes));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(children_go_first_then_the_newest_cleanup),
        ARENA_TEST(the_budget_counts_the_whole_family),
        ARENA_TEST(arrays_keep_their_items_and_leave_no_large_copies),
        ARENA_TEST(arrays_grow_alike_below_and_above_the_copy_limit),
        ARENA_TEST(a_spool_that_will_be_large_begins_in_its_file),
        ARENA_TEST(maps_number_keys_in_order_of_first_sight),
        ARENA_TEST(binary_values_read_back_and_cuts_fail),
        ARENA_TEST(numbers_too_large_to_be_true_fail),
        ARENA_TEST(a_spool_reads_the_same_after_it_moves_to_a_file),
        ARENA_TEST(zstd_reads_back_and_notices_damage),
        ARENA_TEST(zlib_reads_our_gzip),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
