#include "model/report_json.h"

#include "base/task.h"

const char *const metric_kind_names[] = {"real", "status", "hash", NULL};
const char *const meaning_names[] = {"none", "instructions", "sampled-total", "heap-peak", NULL};
const char *const quantity_names[] = {"other", "time", "memory", "size", "rate", "count", NULL};
const char *const role_names[] = {"none", "kernel", "copy", "tag", NULL};
const char *const profile_totals_names[] = {"sampled", "heap-peak", "measured", NULL};
static const char *const stated_directions[] = {"lower", "higher", "unknown", NULL};

int value_named(const char *const *names, const char *name)
{
    for (int i = 0; name && names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return 0;
}

const char *metric_kind_name(enum metric_kind kind)
{
    return metric_kind_names[kind];
}

const char *direction_name(enum direction direction)
{
    return direction == DIRECTION_UNSTATED ? NULL : stated_directions[direction - DIRECTION_LOWER];
}

enum direction direction_named(struct slice name)
{
    for (enum direction direction = DIRECTION_LOWER; direction <= DIRECTION_UNKNOWN; direction++)
        if (slice_is(name, direction_name(direction)))
            return direction;
    return DIRECTION_UNSTATED;
}

void measurement_write(struct json_writer *json, const struct measurement *measurement)
{
    json_begin_object(json, NULL);
    json_put_string(json, "test", measurement->test);
    json_put_string(json, "metric", measurement->metric);
    json_put_string(json, "unit", measurement->unit);
    if (measurement->kind != METRIC_REAL)
        json_put_string(json, "kind", metric_kind_name(measurement->kind));
    if (measurement->direction != DIRECTION_UNSTATED)
        json_put_string(json, "direction", direction_name(measurement->direction));
    if (measurement->quantity != QUANTITY_OTHER)
        json_put_string(json, "quantity", quantity_names[measurement->quantity]);
    if (measurement->meaning != MEANING_NONE)
        json_put_string(json, "meaning", meaning_names[measurement->meaning]);
    if (measurement->role != ROLE_NONE)
        json_put_string(json, "role", role_names[measurement->role]);
    if (measurement->role_name && strcmp(measurement->role_name, measurement->test) != 0)
        json_put_string(json, "role_name", measurement->role_name);
    if (measurement->kind == METRIC_HASH)
        json_put_strings(json, "samples", &measurement->texts);
    else
        json_put_numbers(json, "samples", measurement->samples.items, measurement->samples.count);
    json_end_object(json);
}

void timeline_write(struct json_writer *json, const struct timeline *timeline)
{
    json_begin_object(json, NULL);
    json_put_string(json, "test", timeline->test);
    json_put_string(json, "name", timeline->name);
    json_put_string(json, "unit", timeline->unit);
    json_put_string(json, "x_unit", timeline->x_unit);
    json_put_numbers(json, "x", timeline->x.items, timeline->x.count);
    json_put_numbers(json, "y", timeline->y.items, timeline->y.count);
    json_end_object(json);
}

void table_write(struct json_writer *json, const struct table *table)
{
    const struct cell *cell = table->cells.items;

    json_begin_object(json, NULL);
    json_put_string(json, "test", table->test);
    json_put_string(json, "name", table->name);
    if (table->title)
        json_put_string(json, "title", table->title);
    json_put_strings(json, "columns", &table->columns);
    json_begin_array(json, "rows");
    for (size_t row = 0; row < table_row_count(table); row++) {
        json_begin_array(json, NULL);
        for (size_t column = 0; column < table->columns.count; column++, cell++) {
            if (cell->text)
                json_put_string(json, NULL, cell->text);
            else
                json_put_number(json, NULL, cell->number);
        }
        json_end_array(json);
    }
    json_end_array(json);
    json_end_object(json);
}

/* `path` has room for a whole stack, and `positions` gives each function's place in the list. */
static void write_stack(struct json_writer *json, const struct profile *profile, uint32_t leaf,
                        const uint32_t *positions, uint32_t *path)
{
    const struct profile_node *nodes = profile->nodes.items;
    bool has_inlined = false;
    size_t depth = 0;

    for (uint32_t node = leaf; node != PROFILE_ROOT; node = nodes[node].parent) {
        path[depth++] = node;
        has_inlined |= annotation_is_inlined(&profile->annotation, node);
    }
    json_begin_object(json, NULL);
    json_begin_array(json, "frames");
    for (size_t i = depth; i-- > 0;)
        json_put_integer(json, NULL, positions[nodes[path[i]].function]);
    json_end_array(json);
    if (has_inlined) {
        json_begin_array(json, "inlined");
        for (size_t i = 0; i < depth; i++)
            if (annotation_is_inlined(&profile->annotation, path[depth - 1 - i]))
                json_put_integer(json, NULL, (int64_t)i);
        json_end_array(json);
    }
    json_put_number(json, "weight", nodes[leaf].self);
    json_end_object(json);
}

static void write_stacks(struct json_writer *json, struct arena *scratch,
                         const struct profile *profile, const struct function_weight *weights)
{
    uint32_t *positions = ARENA_ARRAY(scratch, uint32_t, profile->functions.count);
    uint32_t *path = ARENA_ARRAY(scratch, uint32_t, profile->nodes.count);

    for (uint32_t i = 0; i < profile->functions.count; i++)
        positions[weights[i].function] = i;
    json_begin_array(json, "stacks");
    for (uint32_t node = 0; node < profile->nodes.count; node++)
        if (profile->nodes.items[node].self > 0)
            write_stack(json, profile, node, positions, path);
    json_end_array(json);
    json_begin_array(json, "lines");
    for (size_t i = 0; i < profile->annotation.lines.count; i++) {
        const struct line_weight *line = &profile->annotation.lines.items[i];
        json_begin_object(json, NULL);
        json_put_integer(json, "function", positions[line->function]);
        json_put_slice(json, "file", line->place.file);
        json_put_integer(json, "line", line->place.line);
        json_put_number(json, "self", line->self);
        json_end_object(json);
    }
    json_end_array(json);
}

/* The next value takes no key. One that is quoted beforehand costs no more than its copy. */
static inline void put_quoted_key(struct json_writer *json, struct slice key)
{
    buffer_add(json->out, key);
    json->needs_comma = false;
}

/* These are nearly all of a large report. */
static void write_function(struct json_writer *json, const struct profile_function *function,
                           const struct function_weight *weight)
{
    json_begin_object(json, NULL);
    put_quoted_key(json, SLICE("\"name\":"));
    json_put_string(json, NULL, function->name);
    put_quoted_key(json, SLICE(",\"module\":"));
    json_put_string(json, NULL, function->module);
    put_quoted_key(json, SLICE(",\"self\":"));
    json_put_number(json, NULL, weight->self);
    put_quoted_key(json, SLICE(",\"total\":"));
    json_put_number(json, NULL, weight->total);
    json_end_object(json);
}

static void write_profile_members(struct json_writer *json, const struct profile *profile,
                                  bool with_stacks)
{
    struct arena *scratch = arena_child(json->out->arena);
    const struct function_weight *weights = profile_summarize(scratch, profile);

    json_put_string(json, "test", profile->test);
    json_put_string(json, "event", profile->event);
    json_put_string(json, "unit", profile->unit);
    json_put_number(json, "total", profile->total);
    if (profile->recordings > 1)
        json_put_integer(json, "recordings", (int64_t)profile->recordings);
    json_put_bool(json, "partial_stacks", profile->stacks_are_partial);
    json_put_bool(json, "incomplete", profile->is_incomplete);
    json_begin_array(json, "functions");
    for (size_t i = 0; i < profile->functions.count; i++)
        write_function(json, &profile->functions.items[weights[i].function], &weights[i]);
    json_end_array(json);
    if (with_stacks)
        write_stacks(json, scratch, profile, weights);
    arena_free(scratch);
}

/* Profiles that follow one another in a report. */
struct batch {
    struct profile *const *profiles;
    size_t count;
    bool with_stacks;
    struct slice text; /* if a task has written them */
};

static void write_batch(struct json_writer *json, const struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        json_begin_object(json, NULL);
        write_profile_members(json, batch->profiles[i], batch->with_stacks);
        json_end_object(json);
    }
}

static void write_batch_aside(const struct task *task, struct arena *own, void *state)
{
    struct batch *batch = state;
    struct buffer text = buffer_in(own);
    struct json_writer json = json_writer_on(&text);

    (void)task;
    write_batch(&json, batch);
    batch->text = buffer_slice(&text);
}

/* Takes enough profiles from `rest` to be worth a thread, or all that are left. */
static struct batch take_batch(struct batch *rest)
{
    enum { LEAST_FUNCTIONS = 8 * 1024 };
    struct batch batch = {.profiles = rest->profiles, .with_stacks = rest->with_stacks};

    for (size_t functions = 0; functions < LEAST_FUNCTIONS && batch.count < rest->count;)
        functions += rest->profiles[batch.count++]->functions.count;
    rest->profiles += batch.count;
    rest->count -= batch.count;
    return batch;
}

/* A command, whose text goes to a stream, has every other batch written by a second thread. A
 * server has other uses for its cores, and must keep the text within the request's budget. */
static void write_profiles(struct json_writer *json, const struct report *report, bool with_stacks)
{
    struct batch rest = {report->profiles.items, report->profiles.count, with_stacks, {0}};

    while (rest.count > 0) {
        const struct batch first = take_batch(&rest);
        if (!json->stream || rest.count == 0) {
            write_batch(json, &first);
            continue;
        }

        struct arena *scratch = arena_child(json->out->arena);
        struct batch second = take_batch(&rest);
        struct task *task = task_start(scratch, write_batch_aside, &second);
        write_batch(json, &first);
        task_wait(task);
        json_put_raw(json, NULL, second.text);
        arena_free(scratch);
    }
}

static void write_warning(struct json_writer *json, struct warning warning)
{
    json_begin_object(json, NULL);
    if (warning.line)
        json_put_integer(json, "line", (int64_t)warning.line);
    json_put_string(json, "message", warning.message);
    if (warning.is_about_upload)
        json_put_bool(json, "about_upload", true);
    json_end_object(json);
}

void report_write_warnings(struct json_writer *json, const char *key, const struct report *report)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < report->warnings.count; i++)
        write_warning(json, report->warnings.items[i]);
    if (report->warnings_left_out)
        write_warning(json, (struct warning){.message = arena_printf(json->out->arena,
                                                                     "%zu" WARNINGS_LEFT_OUT,
                                                                     report->warnings_left_out)});
    json_end_array(json);
}

static void write_submission(struct json_writer *json, const struct submission *submission)
{
    json_begin_object(json, "submission");
    json_put_integer(json, "version", submission->version);
    json_put_string(json, "suite", submission->suite);
    json_put_string(json, "machine", submission->machine);
    json_put_tree(json, "machine_parameters", submission->machine_parameters);
    json_put_tree(json, "run_parameters", submission->run_parameters);
    json_put_time(json, "start_time", submission->start_time);
    json_put_time(json, "end_time", submission->end_time);
    json_end_object(json);
}

static void write_failures(struct json_writer *json, const struct report *report)
{
    json_begin_array(json, "failures");
    for (size_t i = 0; i < report->failures.count; i++)
        json_put_string(json, NULL, report->tests.names.items[report->failures.items[i]].data);
    json_end_array(json);
}

static void write_report(struct json_writer *json, const struct report *report, bool with_stacks)
{
    json_begin_object(json, NULL);
    json_put_string(json, "format", report->format);
    json_put_tree(json, "meta", report->meta);
    if (report->submission)
        write_submission(json, report->submission);

    json_begin_array(json, "measurements");
    for (size_t i = 0; i < report->measurements.count; i++)
        measurement_write(json, report->measurements.items[i]);
    json_end_array(json);

    if (report->failures.count > 0)
        write_failures(json, report);

    json_begin_array(json, "timelines");
    for (size_t i = 0; i < report->timelines.count; i++)
        timeline_write(json, report->timelines.items[i]);
    json_end_array(json);

    if (report->profiles.count > 0)
        json_put_string(
            json, "profile_totals",
            profile_totals_names[report->measures_profile_totals   ? PROFILE_TOTALS_MEASURED
                                 : report->profiles_show_heap_peak ? PROFILE_TOTALS_HEAP_PEAK
                                                                   : PROFILE_TOTALS_SAMPLED]);
    json_begin_array(json, "profiles");
    write_profiles(json, report, with_stacks);
    json_end_array(json);

    json_begin_array(json, "tables");
    for (size_t i = 0; i < report->tables.count; i++)
        table_write(json, report->tables.items[i]);
    json_end_array(json);

    report_write_warnings(json, "warnings", report);
    json_end_object(json);
}

void report_write(struct json_writer *json, const struct report *report)
{
    write_report(json, report, false);
}

void report_write_with_stacks(struct json_writer *json, const struct report *report)
{
    write_report(json, report, true);
}
