#include "parsers/bundle/collection.h"

#include "base/sort.h"
#include "model/unit.h"
#include "parsers/bundle/heap_files.h"
#include "parsers/bundle/preference.h"
#include "parsers/bundle/processes.h"

#include <stdlib.h>

struct collected {
    struct member member;
    uint32_t recording;
    struct strings passed_over; /* the labels of poorer files of its recording */
    ARRAY(size_t) prints;       /* of all these files */
    const char *left_out_for;   /* the reason, or NULL */
    bool continues_run;         /* as a further process or dump, and so is no repeat */
};

struct collection {
    struct arena *arena;
    const struct limits *limits;
    ARRAY(struct collected) files;
    struct fingerprints prints;
    ARRAY(size_t) owners; /* by fingerprint: its index in `files` */
    struct name_map recordings;
    ARRAY(size_t) best;       /* by recording: 1 + the index of the file with its samples, or 0 */
    struct name_map weights;  /* a folder, a test and the weight of a file with samples... */
    ARRAY(size_t) weighed;    /* ...and the index of the first such file */
    const char *submitted_by; /* the label of the LNT report */

    struct report *report;
    struct buffer test;
    struct buffer key;
    struct name_map parts; /* a part's kind, test and name... */
    ARRAY(uint32_t) times_given;
    struct key_map given; /* ...and with each part, the recordings that gave it */
};

struct collection *collection_new(struct arena *arena, const struct limits *limits)
{
    struct collection *collection = ARENA_NEW(arena, struct collection);

    *collection = (struct collection){
        .arena = arena,
        .limits = limits,
        .recordings = name_map_in(arena),
        .weights = name_map_in(arena),
        .test = buffer_in(arena),
        .key = buffer_in(arena),
        .parts = name_map_in(arena),
        .given = key_map_in(arena),
    };
    return collection;
}

/* Keeps the better of two files that show one recording. */
static void keep_better(struct collection *collection, struct collected *kept, struct member other)
{
    const int order = compare_quality(other.report, kept->member.report);

    if (order > 0 || (order == 0 && strcmp(other.label, kept->member.label) < 0)) {
        const struct member poorer = kept->member;
        kept->member = other;
        other = poorer;
    }
    json_object_update_missing(kept->member.report->meta, other.report->meta);
    ARRAY_APPEND(collection->arena, &kept->passed_over, other.label);
    arena_free(other.report->arena);
}

static void add_fingerprint(struct collection *collection, size_t owner, struct fingerprint print)
{
    print.is_counted = true;
    ARRAY_APPEND(collection->arena, &collection->files.items[owner].prints,
                 collection->prints.count);
    ARRAY_APPEND(collection->arena, &collection->prints, print);
    ARRAY_APPEND(collection->arena, &collection->owners, owner);
}

/* 1 + the index of a file in the member's folder that shows its samples in another format and under
 * another stem, as perf.data does for script.txt. With 0, the member must become the next file. */
static size_t find_other_view(struct collection *collection, const struct member *member)
{
    const double weight = report_sampled_weight(member->report);

    if (weight == 0)
        return 0;
    collection->key.length = 0;
    buffer_printf(&collection->key, "%a\n%s\n%.*s", weight, member->folder,
                  SLICE_PRINTF(member->test));

    const uint32_t number = name_map_add(&collection->weights, buffer_slice(&collection->key));
    if (number == collection->weighed.count) {
        ARRAY_APPEND(collection->arena, &collection->weighed, collection->files.count);
        return 0;
    }

    const size_t index = collection->weighed.items[number];
    const struct report *first = collection->files.items[index].member.report;
    return strcmp(first->format, member->report->format) != 0 ? index + 1 : 0;
}

bool collection_add(struct collection *collection, struct member member, struct error *err)
{
    if (member.report->submission) {
        if (collection->submitted_by)
            return error_set(err, ERROR_MALFORMED, 0,
                             "an upload is one run, and \"%s\" is an LNT report too; send each "
                             "report on its own",
                             collection->submitted_by);
        collection->submitted_by = member.label;
    }

    const uint32_t recording = name_map_add(&collection->recordings, slice_of(member.recording));
    if (recording == collection->best.count)
        ARRAY_APPEND(collection->arena, &collection->best, 0);
    if (report_shows_perf_samples(member.report)) {
        size_t *best = &collection->best.items[recording];
        if (!*best)
            *best = find_other_view(collection, &member);
        if (*best) {
            keep_better(collection, &collection->files.items[*best - 1], member);
            add_fingerprint(collection, *best - 1, member.print);
            return true;
        }
        *best = collection->files.count + 1;
    }
    ARRAY_APPEND(collection->arena, &collection->files,
                 (struct collected){.member = member, .recording = recording});
    if (!member.report->submission)
        add_fingerprint(collection, collection->files.count - 1, member.print);
    return true;
}

bool collection_is_empty(const struct collection *collection)
{
    return collection->files.count == 0;
}

struct fingerprints collection_fingerprints(struct collection *collection)
{
    for (size_t i = 0; i < collection->files.count; i++) {
        const struct collected *file = &collection->files.items[i];
        const struct reading_quality quality = report_quality(file->member.report);
        for (size_t k = 0; k < file->prints.count; k++) {
            struct fingerprint *print = &collection->prints.items[file->prints.items[k]];
            print->quality = quality;
            print->sampled_weight = report_sampled_weight(file->member.report);
        }
    }
    return collection->prints;
}

void collection_leave_out(struct collection *collection, size_t index, const char *reason)
{
    struct collected *file = &collection->files.items[collection->owners.items[index]];

    file->left_out_for = reason;
    for (size_t i = 0; i < file->prints.count; i++)
        collection->prints.items[file->prints.items[i]].is_counted = false;
}

bool collection_joins(const struct collection *collection, size_t a, size_t b)
{
    return collection->owners.items[a] == collection->owners.items[b];
}

static bool is_snapshot(const struct report *report, const struct profile *profile)
{
    return report->profiles_show_heap_peak && strchr(profile->event, '@');
}

static void add_total(struct report *report, const struct profile *profile)
{
    const enum quantity quantity = unit_quantity(profile->unit);
    const char *metric = arena_printf(report->arena, "%s-total", profile->event);
    struct measurement *total = report_add_sample(report, slice_of(profile->test), slice_of(metric),
                                                  profile->unit, profile->total);

    measurement_state(total, quantity == QUANTITY_SIZE ? QUANTITY_MEMORY : quantity,
                      DIRECTION_LOWER);
    measurement_state_meaning(total, report->profiles_show_heap_peak ? MEANING_HEAP_PEAK
                                                                     : MEANING_SAMPLED_TOTAL);
}

/* Percentages always add up to 100, which is nothing to track. */
static void add_totals(struct report *report)
{
    for (size_t i = 0; i < report->profiles.count; i++) {
        const struct profile *profile = report->profiles.items[i];
        if (is_snapshot(report, profile) || report->measures_profile_totals)
            continue;
        if (profile->is_incomplete)
            report_warn(report, 0,
                        "the profile of \"%s\" is incomplete, so it is not pooled, compared or "
                        "tracked as a total; send the whole file",
                        profile->event);
        else if (strcmp(profile->unit, "%") != 0)
            add_total(report, profile);
    }
    report->measures_profile_totals = true;
}

/* Valid until the next call. */
static struct slice whole_test(struct collection *collection, const struct collected *file,
                               const char *test)
{
    collection->test.length = 0;
    buffer_add(&collection->test, file->member.test);
    if (file->member.test.length > 0 && *test)
        buffer_add_char(&collection->test, '/');
    buffer_add_string(&collection->test, test);
    return buffer_slice(&collection->test);
}

/* How many recordings have now given this part; 0 if the file's own has given it before. */
static uint32_t claim_part(struct collection *collection, const struct collected *file, char kind,
                           struct slice test, const char *name)
{
    collection->key.length = 0;
    buffer_add_char(&collection->key, kind);
    buffer_add_bytes(&collection->key, name, strlen(name) + 1);
    buffer_add(&collection->key, test);

    const uint32_t part = name_map_add(&collection->parts, buffer_slice(&collection->key));
    const uint32_t claims = collection->given.count;
    if (part == collection->times_given.count)
        ARRAY_APPEND(collection->arena, &collection->times_given, 0);
    if (key_map_add(&collection->given, key_pair(part, file->recording)) < claims)
        return 0;
    return ++collection->times_given.items[part];
}

/* For parts that cannot be pooled: "threads", "threads (2)"... */
static struct slice numbered(struct collection *collection, const char *name, uint32_t number)
{
    return slice_of(number > 1 ? arena_printf(collection->arena, "%s (%u)", name, number) : name);
}

static bool add_samples(struct collection *collection, struct slice test,
                        const struct measurement *from, struct error *err)
{
    struct arena *arena = collection->arena;
    struct measurement *into =
        report_measurement(collection->report, test, slice_of(from->metric), from->unit);

    if (measurement_size(into) == 0)
        into->kind = from->kind;
    measurement_inherit(into, from);
    for (size_t i = 0; i < from->samples.count; i++) {
        double value = from->samples.items[i];
        if (into->kind != from->kind || !unit_convert(from->unit, into->unit, &value))
            return error_set(err, ERROR_MALFORMED, 0,
                             "\"%s\" of the test \"%s\" is in \"%s\" here and in \"%s\" in another "
                             "file; give the two different tests",
                             into->metric, into->test, from->unit, into->unit);
        ARRAY_APPEND(arena, &into->samples, value);
    }
    if (into->kind != from->kind)
        return error_set(err, ERROR_MALFORMED, 0,
                         "\"%s\" of the test \"%s\" is text here and a number in another file",
                         into->metric, into->test);
    for (size_t i = 0; i < from->texts.count; i++)
        ARRAY_APPEND(arena, &into->texts, from->texts.items[i]);
    return true;
}

static bool add_measurements(struct collection *collection, const struct collected *file,
                             struct error *err)
{
    const struct report *report = file->member.report;
    size_t repeated = 0;

    /* An LNT report can name a test that has no values. */
    for (size_t i = 0; i < report->tests.names.count; i++)
        report_test_number(collection->report,
                           whole_test(collection, file, report->tests.names.items[i].data));
    for (size_t i = 0; i < report->failures.count; i++) {
        const char *test = report->tests.names.items[report->failures.items[i]].data;
        report_add_failure(collection->report, whole_test(collection, file, test));
    }
    for (size_t i = 0; i < report->measurements.count; i++) {
        const struct measurement *from = report->measurements.items[i];
        const struct slice test = whole_test(collection, file, from->test);
        if (collection->files.count > 1 && !claim_part(collection, file, 'm', test, from->metric))
            repeated++;
        else if (!add_samples(collection, test, from, err))
            return false;
        if (!arena_within_budget(collection->arena, 0, err))
            return false;
    }
    if (repeated > 0)
        report_warn(collection->report, 0,
                    "%s: left out %zu of its measurements, which a file with the same stem gave; "
                    "rename it if it is a run of its own",
                    file->member.label, repeated);
    return true;
}

/* The parts below hand over their content, which stays in their file's arena. */

static void add_timeline(struct collection *collection, const struct collected *file,
                         struct timeline *from)
{
    const struct slice test = whole_test(collection, file, from->test);
    uint32_t number = claim_part(collection, file, 'l', test, from->name);

    for (; number > 0; number++) {
        struct timeline *into =
            report_timeline(collection->report, test, numbered(collection, from->name, number),
                            from->unit, from->x_unit);
        if (into->x.count == 0) {
            into->x = from->x;
            into->y = from->y;
            return;
        }
    }
}

static void add_table(struct collection *collection, const struct collected *file,
                      struct table *from)
{
    const struct slice test = whole_test(collection, file, from->test);
    uint32_t number = claim_part(collection, file, 't', test, from->name);

    for (; number > 0; number++) {
        struct table *into =
            report_table(collection->report, test, numbered(collection, from->name, number));
        if (into->columns.count == 0) {
            from->test = into->test;
            from->name = into->name;
            *into = *from;
            return;
        }
    }
}

static void add_profile(struct collection *collection, const struct collected *file,
                        struct profile *from)
{
    struct report *report = collection->report;
    const struct slice test = whole_test(collection, file, from->test);
    const uint32_t number = claim_part(collection, file, 'p', test, from->event);

    if (number == 0)
        return;

    const size_t known = report->profiles.count;
    struct profile *into = report_profile(report, test, slice_of(from->event), from->unit);
    if (is_snapshot(file->member.report, from) || strcmp(into->unit, from->unit) != 0)
        into = report_profile(report, test, numbered(collection, from->event, number), from->unit);
    if (report->profiles.count == known && from->is_incomplete)
        return;
    if (report->profiles.count == known && !into->is_incomplete) {
        profile_merge(into, from, 1);
        into->recordings += file->continues_run ? 0 : from->recordings;
    } else {
        from->test = into->test;
        from->event = into->event;
        *into = *from;
    }
}

static int compare_labels(const void *left, const void *right)
{
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

static void add_warnings(struct collection *collection, struct collected *file)
{
    const struct report *from = file->member.report;
    const char *label = file->member.label;

    for (size_t i = 0; i < from->warnings.count; i++)
        report_warn(collection->report, from->warnings.items[i].line, "%s%s%s", label,
                    *label ? ": " : "", from->warnings.items[i].message);
    collection->report->warnings_left_out += from->warnings_left_out;
    if (file->passed_over.count == 0)
        return;

    struct buffer others = buffer_in(collection->arena);
    ARRAY_SORT(&file->passed_over, compare_labels);
    for (size_t i = 0; i < file->passed_over.count; i++) {
        struct slice name = slice_of(file->passed_over.items[i]);
        slice_cut_last(name, '/', NULL, &name);
        buffer_printf(&others, "%s%.*s", i ? ", " : "", SLICE_PRINTF(name));
    }
    report_warn(collection->report, 0,
                "%s: gives the profile, as the best file of its recording; not added to it: %s",
                label, buffer_string(&others));
}

static bool add_file(struct collection *collection, struct collected *file, struct error *err)
{
    struct report *into = collection->report;
    const struct report *from = file->member.report;

    into->format =
        !*into->format || strcmp(into->format, from->format) == 0 ? from->format : "mixed";
    json_object_update_missing(into->meta, from->meta);
    if (file->left_out_for) {
        report_warn(into, 0, "%s%snot counted here: %s", file->member.label,
                    *file->member.label ? ": " : "", file->left_out_for);
        return true;
    }
    if (from->submission)
        into->submission = from->submission;
    add_warnings(collection, file);
    if (!add_measurements(collection, file, err))
        return false;
    for (size_t i = 0; i < from->timelines.count; i++)
        add_timeline(collection, file, from->timelines.items[i]);
    for (size_t i = 0; i < from->profiles.count; i++)
        add_profile(collection, file, from->profiles.items[i]);
    for (size_t i = 0; i < from->tables.count; i++)
        add_table(collection, file, from->tables.items[i]);
    return arena_within_budget(collection->arena, 0, err);
}

static bool within_series_limit(const struct collection *collection, struct error *err)
{
    return collection->report->measurements.count <= collection->limits->series ||
           error_set(err, ERROR_TOO_LARGE, 0,
                     "the upload has more than %zu series (the limit max-series)",
                     collection->limits->series);
}

/* As uploaded; within an archive by name, since its order is the file system's whim. */
static int compare_files(const void *left, const void *right)
{
    const struct collected *a = left;
    const struct collected *b = right;

    if (a->member.print.position != b->member.print.position)
        return a->member.print.position < b->member.print.position ? -1 : 1;
    const int by_label = strverscmp(a->member.label, b->member.label);
    return by_label ? by_label : (a->recording > b->recording) - (a->recording < b->recording);
}

/* Joins the files that are parts of one run, and sets apart those that only share a test. */
static void relate_files(struct collection *collection)
{
    struct collected *files = collection->files.items;
    struct processes processes = processes_in(collection->arena);
    struct heap_files heaps = heap_files_in(collection->arena);

    for (size_t i = 0; i < collection->files.count; i++) {
        if (files[i].left_out_for)
            continue;
        files[i].continues_run = processes_pool(&processes, &files[i].member);
        heap_files_count(&heaps, &files[i].member, files[i].recording);
    }
    for (size_t i = 0; i < collection->files.count; i++)
        if (!files[i].left_out_for)
            heap_files_set_apart(&heaps, &files[i].member, files[i].recording);
}

struct report *collection_finish(struct collection *collection, struct error *err)
{
    struct collected *files = collection->files.items;
    const size_t count = collection->files.count;

    for (size_t i = 0; i < count; i++)
        add_totals(files[i].member.report);
    if (count == 1 && files[0].member.test.length == 0 && files[0].passed_over.count == 0 &&
        !files[0].left_out_for) {
        collection->report = files[0].member.report;
        return within_series_limit(collection, err) ? collection->report : NULL;
    }

    collection->report = report_new(collection->arena);
    collection->report->measures_profile_totals = true;
    if (count > 1)
        qsort(files, count, sizeof *files, compare_files);

    relate_files(collection);
    for (size_t i = 0; i < count; i++) {
        if (!add_file(collection, &files[i], err)) {
            if (*files[i].member.label)
                error_prefix(err, files[i].member.label);
            return NULL;
        }
        if (!within_series_limit(collection, err))
            return NULL;
    }
    return collection->report;
}
