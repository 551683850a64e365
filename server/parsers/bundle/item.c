#include "parsers/bundle/item.h"

#include "base/utf8.h"
#include "parsers/bundle/file_digest.h"
#include "parsers/symbol_files/symbol_files.h"

enum { MAGIC_SIZE = 64 };

void item_leave_out(struct walk *walk, const struct item *item, const char *reason)
{
    ARRAY_APPEND(walk->arena, &walk->unused_files,
                 (struct unused_file){arena_copy(walk->arena, item->label),
                                      reason ? arena_copy(walk->arena, reason) : NULL});
}

static void postpone(struct walk *walk, const struct item *item)
{
    walk->recording_count++;
    for (; item; item = item->archive)
        name_map_add(&walk->postponed, slice_of(item->place));
}

/* Two files with one and the same name cannot be views of each other: curl drops the folders of
 * the files it sends. */
static const char *recording_of(struct walk *walk, const struct item *item)
{
    const char *archive = item->archive ? item->archive->place : "";
    const uint32_t path = name_map_add(
        &walk->paths, slice_of(arena_printf(item->scratch, "%s:%s", archive, item->name.path)));

    if (path == walk->path_uses.count)
        ARRAY_APPEND(walk->arena, &walk->path_uses, 0);
    return arena_printf(walk->arena, "%s:%u:%s", archive, walk->path_uses.items[path]++,
                        item->name.recording);
}

static bool parse_item(struct walk *walk, struct item *item, const struct format *format,
                       struct error *err)
{
    const char *start =
        fingerprint_start(walk->arena, source_peek(item->source, FINGERPRINT_START_SIZE));
    const struct symbol_finder symbols = symbol_set_finder(&walk->symbols);
    const struct recording_companions companions =
        walk->is_second_pass ? companions_of(&walk->companions, item->scratch, item->name.unpacked)
                             : (struct recording_companions){0};
    struct report *report = format_parse_with(arena_child(walk->arena), format, item->source,
                                              &walk->budget, &symbols, companions, err);

    if (!report)
        return false;

    struct slice test = report->submission ? SLICE("") : item->name.test;
    if (walk->bundle->test && *walk->bundle->test)
        test = slice_of(walk->bundle->test);
    test = slice_of(slice_copy(walk->arena, test));

    struct slice name = item->name.unpacked;
    struct slice folder = SLICE("");
    slice_cut_last(name, '/', &folder, &name);
    const struct member member = {
        .report = report,
        .label = is_lone_file(walk, item) ? "" : arena_copy(walk->arena, item->label),
        .test = test,
        .recording = recording_of(walk, item),
        .folder = arena_printf(walk->arena, "%s:%.*s", item->archive ? item->archive->place : "",
                               SLICE_PRINTF(folder)),
        .print =
            {
                .position = item->position,
                .place = arena_copy(walk->arena, item->place),
                .name = slice_copy(walk->arena, name),
                .test = slice_copy(walk->arena, utf8_repair(walk->arena, test)),
                .checksum = checksum_text(walk->arena, item->content.alone),
                .size = item->content.size,
                .start = start,
                .has_timestamps = format->has_timestamps,
                .has_profiles = report->profiles.count > 0,
            },
    };
    return collection_add(walk->collection, member, err);
}

/* Sets `*format` to NULL for a file that may be left out. */
static bool choose_format(struct walk *walk, struct item *item, const struct format **format,
                          struct error *err)
{
    const struct spool *uploaded = walk->bundle->files[item->position].content;
    struct error ignored; /* reading the file meets it again */

    if (is_lone_file(walk, item)) {
        *format = walk->format ? walk->format
                               : format_detect(item->scratch, uploaded, &walk->budget, err);
        return *format != NULL;
    }

    if (item->head.length == 0) /* empty, or unreadable from the start */
        return source_succeeded(item->source, err);
    *format = walk->format ? walk->format : format_by_signature(item->scratch, item->source);
    if (!*format && !source_succeeded(item->source, &ignored))
        *format = format_by_head(item->head);
    if (!*format && item->name.is_folded) /* they have no signature but their name */
        *format = format_named(item->scratch, "folded", &ignored);
    if (!*format && !item->archive && walk->may_guess)
        *format = format_detect(item->scratch, uploaded, &walk->budget, &ignored);
    if (!*format && item->name.is_perf_recording)
        return source_succeeded(item->source, err) &&
               error_set(err, ERROR_MALFORMED, 0,
                         "the file is damaged: it does not start as perf.data does");
    return true;
}

/* An unrelated log does no harm even when it is cut, as those of a killed monitor are. */
static bool skip_unknown(struct walk *walk, struct item *item, struct error *err)
{
    struct error failure;

    source_skip(item->source, UINT64_MAX);
    if (source_succeeded(item->source, &failure)) {
        item_leave_out(walk, item, unused_file_reason(item->scratch, item->head));
    } else if (failure.code == ERROR_MALFORMED && !item->name.is_from_mmtests) {
        item_leave_out(
            walk, item,
            arena_printf(item->scratch, "it is in no known format, and %s", failure.message));
    } else {
        *err = failure;
        return false;
    }
    return true;
}

static bool read_symbols(struct walk *walk, struct item *item, struct error *err)
{
    bool is_deferred = false;
    bool is_useful;

    item->kind = "symbols";
    if (walk->bundle->defers_symbols &&
        !deferred_symbols_add(&walk->symbols.deferred, item->name.path, item->label, item->source,
                              &is_deferred, err))
        return false;
    if (is_deferred)
        return true;
    if (!symbol_set_read(&walk->symbols, item->name.path, item->source, &is_useful, err))
        return false;
    walk->bundle->files[item->position].symbol_bytes += item->content.size;
    if (!is_useful && !item->archive)
        item_leave_out(walk, item, "it has no symbols under a build id");
    return true;
}

/* A preview only looks for copies among its own files, and a sole recording has none. */
static bool needs_checksum(const struct walk *walk)
{
    return !walk->bundle->is_preview || !walk->is_second_pass || walk->recording_count > 1;
}

bool item_read(struct walk *walk, struct item *item, struct error *err)
{
    const struct format *format = NULL;
    bool succeeded;

    item->content = (struct source_tally){.alone = checksum_new(item->scratch)};
    struct file_digest *digest =
        walk->bundle->is_preview
            ? NULL
            : file_digest_start(item->scratch, item->name.unpacked, item->source, &item->content);
    if (needs_checksum(walk))
        source_tally(item->source, &item->content);

    const enum companion_kind companion = companion_kind_of(item->name.unpacked, item->source);
    if (symbols_is_entry(slice_of(item->name.path), source_peek(item->source, MAGIC_SIZE))) {
        succeeded = read_symbols(walk, item, err);
    } else if (companion != COMPANION_NONE) {
        item->kind = companion == COMPANION_PART ? "perf-data" : "perf-map";
        succeeded = companions_add(&walk->companions, item->name.unpacked, item->source, err);
    } else if (!choose_format(walk, item, &format, err)) {
        return false;
    } else if (!format) {
        succeeded = skip_unknown(walk, item, err);
    } else {
        item->kind = format->name;
        if (strcmp(format->name, "perf-data") == 0 && !walk->is_second_pass &&
            !is_lone_file(walk, item)) {
            postpone(walk, item);
            return true;
        }
        succeeded = parse_item(walk, item, format, err);
    }
    return succeeded &&
           (!digest || file_digest_finish(digest, ARRAY_PUSH(walk->arena, &walk->digests), err));
}
