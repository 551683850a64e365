#include "model/detail_codec.h"

#include "base/binary.h"
#include "base/compress.h"
#include "model/flat_profile.h"

enum { VERSION = 1, REPEATED = 0x10, WITH_FLAT = 0x20, ANNOTATED = 0x40, INCOMPLETE = 0x80 };
enum { SMALLEST_NODE = 2 + sizeof(double) };

/* With fewer nodes, a flat copy would save too little time for its room. */
enum { LEAST_NODES_FOR_FLAT = 16 * 1024, LEAST_NODES_A_FUNCTION = 8 };

/* Packs `content` and frees the scratch arena that holds it. */
static struct slice seal(struct arena *arena, const struct buffer *content, unsigned flags)
{
    struct buffer packed = buffer_in(content->arena);

    buffer_add_char(&packed, (char)(VERSION | flags));
    compress_zstd(&packed, buffer_slice(content));

    const struct slice value = {slice_copy(arena, buffer_slice(&packed)), packed.length};
    arena_free(content->arena);
    return value;
}

/* Takes the flat copy out of a value, and leaves its frame, which is empty if that failed. */
static struct slice split(struct slice packed, struct slice *frame)
{
    struct binary_reader in = {.rest = slice_skip(packed, 1)};
    const bool has_flat = packed.length > 0 && (packed.data[0] & WITH_FLAT);
    const struct slice flat = has_flat ? binary_read_text(&in) : SLICE("");

    *frame = in.rest;
    return flat;
}

static bool unseal(struct arena *scratch, struct slice packed, struct binary_reader *reader,
                   struct error *err)
{
    struct buffer content = buffer_in(scratch);
    struct slice frame;

    if (packed.length == 0)
        return error_set(err, ERROR_INTERNAL, 0, "a stored value is damaged");
    if (((unsigned char)packed.data[0] & ~(REPEATED | WITH_FLAT | ANNOTATED | INCOMPLETE)) !=
        VERSION)
        return error_set(err, ERROR_INTERNAL, 0,
                         "a stored value was written by a newer perfledger; upgrade this server");
    split(packed, &frame);
    if (!decompress_zstd(&content, frame, err))
        return false;
    *reader = (struct binary_reader){.rest = buffer_slice(&content)};
    return true;
}

static bool finish(struct arena *scratch, const struct binary_reader *reader, struct error *err)
{
    arena_free(scratch);
    if (reader->failed || reader->rest.length > 0)
        return error_set(err, ERROR_INTERNAL, 0, "a stored value is damaged");
    return true;
}

static struct slice pack_stacks(struct arena *arena, const struct profile *profile)
{
    struct buffer out = buffer_in(arena_child(arena));
    const bool is_repeated = profile->recordings > 1;

    if (is_repeated)
        binary_add_varint(&out, profile->recordings);
    binary_add_double(&out, profile->total);
    binary_add_varint(&out, profile->stacks_are_partial);
    binary_add_double(&out, profile->nodes.items[PROFILE_ROOT].self);
    binary_add_varint(&out, profile->functions.count);
    for (size_t i = 0; i < profile->functions.count; i++) {
        binary_add_text(&out, slice_of(profile->functions.items[i].name));
        binary_add_text(&out, slice_of(profile->functions.items[i].module));
        binary_add_double(&out, profile->functions.items[i].stated_total);
    }
    binary_add_varint(&out, profile->nodes.count - 1);
    for (size_t i = 1; i < profile->nodes.count; i++) {
        binary_add_varint(&out, i - profile->nodes.items[i].parent);
        binary_add_varint(&out, profile->nodes.items[i].function);
        binary_add_double(&out, profile->nodes.items[i].self);
    }

    const bool is_annotated = !annotation_is_empty(&profile->annotation);
    if (is_annotated)
        annotation_pack(&out, &profile->annotation);
    return seal(arena, &out,
                (is_repeated ? REPEATED : 0) | (is_annotated ? ANNOTATED : 0) |
                    (profile->is_incomplete ? INCOMPLETE : 0));
}

struct slice profile_pack(struct arena *arena, const struct profile *profile)
{
    if (profile->nodes.count < LEAST_NODES_FOR_FLAT ||
        profile->nodes.count / LEAST_NODES_A_FUNCTION < profile->functions.count)
        return pack_stacks(arena, profile);

    struct arena *scratch = arena_child(arena);
    const struct slice whole = pack_stacks(scratch, profile);
    const struct slice flat = pack_stacks(scratch, profile_flatten(scratch, profile));
    struct buffer packed = buffer_in(arena);

    buffer_add_char(&packed, (char)(whole.data[0] | WITH_FLAT));
    binary_add_text(&packed, flat);
    buffer_add(&packed, slice_skip(whole, 1));
    arena_free(scratch);
    return buffer_slice(&packed);
}

struct slice packed_flat_copy(struct slice packed)
{
    struct slice frame;
    const struct slice flat = split(packed, &frame);

    return flat.length > 0 ? flat : packed;
}

bool packed_is_incomplete(struct slice packed)
{
    return packed.length > 0 && ((unsigned char)packed.data[0] & INCOMPLETE);
}

bool profile_unpack(struct slice packed, struct profile *profile, struct error *err)
{
    struct arena *scratch = arena_child(profile->arena);
    struct binary_reader in;

    if (!unseal(scratch, packed, &in, err))
        return false;
    profile->is_incomplete = packed_is_incomplete(packed);
    profile->recordings = packed.data[0] & REPEATED ? binary_read_varint(&in) : 1;
    in.failed |= profile->recordings == 0 || profile->recordings > INT64_MAX;
    profile->total = binary_read_double(&in);
    profile->stacks_are_partial = binary_read_varint(&in);
    profile->nodes.items[PROFILE_ROOT].self = binary_read_double(&in);
    for (size_t left = binary_read_count(&in); left > 0; left--) {
        const struct slice name = binary_read_text(&in);
        const uint32_t function = profile_function(profile, name, binary_read_text(&in));
        profile->functions.items[function].stated_total = binary_read_double(&in);
    }

    const size_t node_count = binary_read_count(&in);
    in.failed |= node_count > in.rest.length / SMALLEST_NODE;
    profile_reserve_nodes(profile, in.failed ? 0 : node_count);
    for (size_t left = node_count; left > 0 && !in.failed; left--) {
        const uint64_t parent = profile->nodes.count - binary_read_varint(&in);
        const uint64_t function = binary_read_varint(&in);
        if (parent >= profile->nodes.count || function >= profile->functions.count) {
            in.failed = true;
            break;
        }
        const uint32_t node = profile_append_child(profile, (uint32_t)parent, (uint32_t)function);
        profile->nodes.items[node].self = binary_read_double(&in);
    }
    if (packed.data[0] & ANNOTATED)
        annotation_unpack(&in, &profile->annotation, profile->functions.count,
                          profile->nodes.count);
    return finish(scratch, &in, err);
}

struct slice timeline_pack(struct arena *arena, const struct timeline *timeline)
{
    struct buffer out = buffer_in(arena_child(arena));

    binary_add_text(&out, slice_of(timeline->x_unit));
    binary_add_varint(&out, timeline->x.count);
    for (size_t i = 0; i < timeline->x.count; i++) {
        binary_add_double(&out, timeline->x.items[i]);
        binary_add_double(&out, timeline->y.items[i]);
    }
    return seal(arena, &out, 0);
}

bool timeline_unpack(struct slice packed, struct report *report, struct timeline *timeline,
                     struct error *err)
{
    struct arena *scratch = arena_child(report->arena);
    struct binary_reader in;

    if (!unseal(scratch, packed, &in, err))
        return false;
    timeline->x_unit = slice_copy(report->arena, binary_read_text(&in));
    for (size_t left = binary_read_count(&in); left > 0; left--) {
        const double x = binary_read_double(&in);
        timeline_add(report, timeline, x, binary_read_double(&in));
    }
    return finish(scratch, &in, err);
}

struct slice table_pack(struct arena *arena, const struct table *table)
{
    struct buffer out = buffer_in(arena_child(arena));

    binary_add_varint(&out, table->columns.count);
    for (size_t i = 0; i < table->columns.count; i++)
        binary_add_text(&out, slice_of(table->columns.items[i]));
    binary_add_varint(&out, table->cells.count);
    for (size_t i = 0; i < table->cells.count; i++) {
        const struct cell *cell = &table->cells.items[i];
        binary_add_varint(&out, cell->text != NULL);
        if (cell->text)
            binary_add_text(&out, slice_of(cell->text));
        else
            binary_add_double(&out, cell->number);
    }
    if (table->title)
        binary_add_text(&out, slice_of(table->title));
    return seal(arena, &out, 0);
}

bool table_unpack(struct slice packed, struct report *report, struct table *table,
                  struct error *err)
{
    struct arena *scratch = arena_child(report->arena);
    struct binary_reader in;

    if (!unseal(scratch, packed, &in, err))
        return false;
    for (size_t left = binary_read_count(&in); left > 0; left--)
        table_add_column(report, table, binary_read_text(&in));
    for (size_t left = binary_read_count(&in); left > 0; left--) {
        if (binary_read_varint(&in))
            table_add_text(report, table, binary_read_text(&in));
        else
            table_add_number(report, table, binary_read_double(&in));
    }
    if (in.rest.length > 0)
        table->title = slice_copy(report->arena, binary_read_text(&in));
    return finish(scratch, &in, err);
}
