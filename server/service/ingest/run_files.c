#include "service/ingest/run_files.h"

#include "base/json_reader.h"
#include "base/utf8.h"
#include "model/report_json.h"
#include "store/files.h"

#define FINGERPRINT_SHAPE(real, weight)                                                            \
    "{s:s, s:s, s:s, s:s, s:I, s:s, s:b, s:b, s:" real ", s:I, " weight ", s:b}"

static void describe_fingerprints(const struct bundle *bundle, json_t *files)
{
    for (size_t i = 0; i < bundle->fingerprints.count; i++) {
        const struct fingerprint *print = &bundle->fingerprints.items[i];
        json_t *file = json_array_get(files, print->position);
        if (!json_object_get(file, "results"))
            json_object_set_new(file, "results", json_array());
        json_array_append_new(
            json_object_get(file, "results"),
            json_pack(FINGERPRINT_SHAPE("f", "s:f"), "place", print->place, "name", print->name,
                      "test", print->test, "checksum", print->checksum, "size",
                      (json_int_t)print->size, "start", print->start, "has_timestamps",
                      print->has_timestamps, "has_profiles", print->has_profiles, "named_share",
                      print->quality.named_share, "nearness", (json_int_t)print->quality.nearness,
                      "weight", print->sampled_weight, "counted", print->is_counted));
    }
}

/* False for anything else, which an edited export can hold. */
static bool read_fingerprint(json_t *json, struct fingerprint *print)
{
    json_int_t size;
    json_int_t nearness;
    int has_timestamps;
    int has_profiles;
    int is_counted;

    if (json_unpack(json, FINGERPRINT_SHAPE("F", "s?F"), "place", &print->place, "name",
                    &print->name, "test", &print->test, "checksum", &print->checksum, "size", &size,
                    "start", &print->start, "has_timestamps", &has_timestamps, "has_profiles",
                    &has_profiles, "named_share", &print->quality.named_share, "nearness",
                    &nearness, "weight", &print->sampled_weight, "counted", &is_counted) != 0)
        return false;
    print->size = (uint64_t)size;
    print->quality.nearness = nearness;
    print->has_timestamps = has_timestamps;
    print->has_profiles = has_profiles;
    print->is_counted = is_counted;
    return true;
}

struct fingerprints run_files_fingerprints(struct arena *arena, const json_t *files)
{
    struct fingerprints prints = {0};

    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *results = json_object_get(json_array_get(files, i), "results");
        for (size_t k = 0; k < json_array_size(results); k++) {
            struct fingerprint print = {.position = i};
            if (read_fingerprint(json_array_get(results, k), &print))
                ARRAY_APPEND(arena, &prints, print);
        }
    }
    return prints;
}

json_t *run_files_read(struct arena *arena, const char *text)
{
    return json_adopt(arena, json_loads(text, 0, NULL));
}

const struct spool *run_file_content(const struct bundle_file *file)
{
    return file->reduced ? file->reduced : file->content;
}

static json_t *describe_file(struct arena *arena, const struct bundle_file *file)
{
    json_t *json = json_pack("{s:s, s:n, s:I}", "name",
                             slice_copy(arena, utf8_repair(arena, slice_of(file->name))), "format",
                             "size", (json_int_t)spool_size(run_file_content(file)));

    if (file->reduced)
        json_object_set_new(json, "sent_size", json_integer((json_int_t)spool_size(file->content)));
    return json;
}

void run_describe_results(struct arena *arena, const struct bundle *bundle, struct run *run)
{
    json_t *files = run_files_read(arena, run->files ? run->files : "[]");

    for (size_t i = 0; i < bundle->file_count; i++) {
        const struct bundle_file *file = &bundle->files[i];
        if (i == json_array_size(files))
            json_array_append_new(files, describe_file(arena, file));
        json_object_set_new(json_array_get(files, i), "format", json_pack("s?", file->format));
        json_object_del(json_array_get(files, i), "results");
    }
    describe_fingerprints(bundle, files);
    run->format = bundle->report->format;
    run->meta = json_to_string(arena, bundle->report->meta);
    run->files = json_to_string(arena, files);
}

void run_describe_warnings(struct arena *arena, const struct report *report, struct run *run)
{
    struct buffer text = buffer_in(arena);
    struct json_writer json = json_writer_on(&text);

    report_write_warnings(&json, NULL, report);
    run->warnings = buffer_string(&text);
}

bool run_files_are_kept(const json_t *files)
{
    const json_t *first = json_array_get(files, 0);

    return first && !json_is_false(json_object_get(first, "kept"));
}

bool run_files_load(struct db *db, int64_t run_id, const json_t *files, size_t position,
                    struct bundle *bundle, struct error *err)
{
    bundle->file_count = json_array_size(files);
    bundle->files = ARENA_ARRAY(db_arena(db), struct bundle_file, bundle->file_count);
    for (size_t i = 0; i < bundle->file_count; i++) {
        bundle->files[i].name = json_member_string(json_array_get(files, i), "name");
        bundle->files[i].content = position == EVERY_FILE || position == i
                                       ? file_read(db, run_id, i, err)
                                       : spool_new(db_arena(db));
        if (!bundle->files[i].content)
            return false;
    }
    return true;
}
