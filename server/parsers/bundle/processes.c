#include "parsers/bundle/processes.h"

#include "base/number.h"
#include "parsers/bundle/file_name.h"

#include <inttypes.h>
#include <math.h>

struct process_run {
    struct report *report;
    struct key_map numbers; /* of its measurements, by test and metric */
    bool has_other_ids;
};

/* An id this short can be a run's number, as in "run2", unless it is a word of its own. */
enum { SHORT_ID = 2, LARGEST_SHORT_ID = 99 };

/* "out.txt" for "out.4711.txt"; the name itself if it does not hold the id. */
static struct slice without_id(struct arena *arena, struct slice name, uint64_t id)
{
    const struct slice digits = slice_of(arena_printf(arena, "%" PRIu64, id));

    for (size_t at = name.length; at-- > 0;) {
        struct slice before = slice_take(name, at);
        struct slice after = slice_skip(name, at);
        const char last = (char)(at > 0 ? name.data[at - 1] : '/');
        if (is_digit(last) || (is_letter(last) && digits.length <= SHORT_ID) ||
            !slice_equal(slice_take(after, slice_count_digits(after)), digits))
            continue;
        after = slice_skip(after, digits.length);
        if (at > 0 && strchr("._-/", last) &&
            (last != '/' || after.length == 0 || after.data[0] == '/'))
            before.length--;
        else if (last == '/' && after.length > 0 && strchr("._-/", after.data[0]))
            after = slice_skip(after, 1);
        return slice_of(arena_printf(arena, "%.*s%.*s", SLICE_PRINTF(before), SLICE_PRINTF(after)));
    }
    return name;
}

/* 4711 for "cachegrind.out.4711", as Valgrind names a file. Any other number, as in
 * "sort-1000.out", may tell two tests apart, and gives 0. */
static uint64_t id_in_name(struct slice name)
{
    struct slice digits;
    uint64_t id = 0;

    if (slice_cut_last(name, '.', &name, &digits) && slice_ends_with(name, ".out"))
        (void)slice_to_u64(digits, &id);
    return id;
}

static bool shows_one_process(const struct report *report)
{
    for (size_t i = 0; i < report->measurements.count; i++)
        if (report->measurements.items[i]->samples.count != 1)
            return false;
    return (report->process.id != 0 || report->process.id_is_in_name) &&
           report->process.poolings.count == report->measurements.count;
}

static uint32_t number_of(struct process_run *run, const struct measurement *measurement)
{
    return key_map_add(&run->numbers,
                       key_pair(measurement->test_number, measurement->metric_number));
}

static void pool(double *into, struct pooling *pooling, double value, double weight)
{
    switch (pooling->rule) {
    case POOL_SUM:
        *into += value;
        break;
    case POOL_LEAST:
        *into = fmin(*into, value);
        break;
    case POOL_MOST:
        *into = fmax(*into, value);
        break;
    case POOL_MEAN:
        pooling->weight += weight;
        *into += (value - *into) * weight / pooling->weight;
        break;
    }
}

static void move_measurements(struct process_run *run, struct report *from)
{
    struct report *report = run->report;

    for (size_t i = 0; i < from->measurements.count; i++) {
        const struct measurement *figure = from->measurements.items[i];
        const struct pooling pooling = from->process.poolings.items[i];
        struct measurement *into = report_measurement(report, slice_of(figure->test),
                                                      slice_of(figure->metric), figure->unit);
        const uint32_t number = number_of(run, into);
        if (into->samples.count == 0) {
            measurement_inherit(into, figure);
            ARRAY_APPEND(report->arena, &into->samples, figure->samples.items[0]);
            ARRAY_APPEND(report->arena, &report->process.poolings, pooling);
        } else if (strcmp(into->unit, figure->unit) == 0) {
            pool(&into->samples.items[0], &report->process.poolings.items[number],
                 figure->samples.items[0], pooling.weight);
        } else {
            report_warn(
                from, 0,
                "\"%s\" is in another unit than in the run's other processes, and was left out",
                figure->metric);
        }
    }
    from->measurements.count = 0;
}

/* What the files of one run have in common, which also leaves the member's test; empty for a file
 * that is a run by itself. */
static struct slice take_run_name(struct arena *arena, struct member *member)
{
    struct process *process = &member->report->process;
    const char *mark = process->piece_mark;
    struct slice path = file_name_read(arena, slice_of(member->label)).unpacked;

    if (process->id_is_in_name)
        process->id = id_in_name(path);
    if (process->id == 0)
        return SLICE("");
    if (mark && *mark && slice_strip_suffix(&path, mark) && slice_strip_suffix(&member->test, mark))
        member->test = file_name_read(arena, member->test).test;
    member->test = without_id(arena, member->test, process->id);

    const struct slice shared = without_id(arena, path, process->id);
    if (!slice_equal(shared, path))
        return shared;
    /* No path has a line break, so this joins only the pieces of this process. */
    return mark ? slice_of(arena_printf(arena, "%.*s\n%" PRIu64, SLICE_PRINTF(path), process->id))
                : SLICE("");
}

static struct process_run *run_named(struct processes *processes, struct slice name,
                                     struct report *report)
{
    struct arena *arena = processes->arena;
    const uint32_t number = name_map_add(&processes->paths, name);

    if (number == processes->runs.count)
        ARRAY_APPEND(arena, &processes->runs,
                     (struct process_run){.report = report, .numbers = key_map_in(arena)});
    return &processes->runs.items[number];
}

static bool has_same_command(const struct process_run *run, const struct report *report)
{
    return json_equal(json_object_get(report->meta, "command"),
                      json_object_get(run->report->meta, "command"));
}

/* massif names the files of repeats as it does those of children. Only the command differs. */
static bool is_heap_of_child(struct processes *processes, const struct member *member)
{
    struct arena *arena = processes->arena;
    const struct slice path = file_name_read(arena, slice_of(member->label)).unpacked;
    const uint64_t id = id_in_name(path);

    if (id == 0)
        return false;

    /* The line break keeps it apart from the runs of other tools. */
    const struct slice shared = without_id(arena, path, id);
    const char *name = arena_printf(arena, "%.*s\nheap", SLICE_PRINTF(shared));
    const struct process_run *run = run_named(processes, slice_of(name), member->report);
    return run->report != member->report && !has_same_command(run, member->report);
}

/* People number repeats of one command as "cachegrind.out.1" and "cachegrind.out.2". */
static bool is_numbered_repeat(const struct process_run *run, const struct report *report)
{
    return report->process.id_is_in_name && report->process.id <= LARGEST_SHORT_ID &&
           has_same_command(run, report);
}

bool processes_pool(struct processes *processes, struct member *member)
{
    struct arena *arena = processes->arena;
    struct report *report = member->report;
    const struct slice name = shows_one_process(report) ? take_run_name(arena, member) : SLICE("");

    if (name.length == 0)
        return report->profiles_show_heap_peak && is_heap_of_child(processes, member);

    struct process_run *run = run_named(processes, name, report);
    if (run->report == report) {
        for (size_t i = 0; i < report->measurements.count; i++)
            number_of(run, report->measurements.items[i]);
        return false;
    }
    if (is_numbered_repeat(run, report))
        return false;
    move_measurements(run, report);
    if (report->process.id != run->report->process.id && !run->has_other_ids) {
        run->has_other_ids = true;
        report_warn(run->report, 0,
                    "files whose names differ from this only in the process id were added to it, "
                    "as one run; give each run a folder or a name of its own");
    }
    return true;
}
