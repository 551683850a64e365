/* nvprof.c - nvprof's summaries, traces, metrics and events, as text or CSV. */
#include "base/number.h"
#include "parsers/formats/gpu/nvprof_messages.h"
#include "parsers/formats/gpu/rows.h"

#include <math.h>

enum table_kind {
    GPU_TRACE = 1,
    API_TRACE,
    SUMMARY,
    UNIFIED_SUMMARY,
    METRIC_SUMMARY,
    METRIC_TRACE,
};

enum trait {
    HAS_STREAM = 1 << 0,
    HAS_CONTEXT = 1 << 1,
    HAS_EVENTS = 1 << 2,
    HAS_INVOCATIONS = 1 << 3,
    HAS_SIZE_RANGE = 1 << 4,
};

static const struct title titles[] = {
    {"Start", COLUMN_START, 0},
    {"Duration", COLUMN_DURATION, 0},
    {"Size", COLUMN_SIZE, 0},
    {"Throughput", COLUMN_THROUGHPUT, 0},
    {"Unified Memory", COLUMN_UNIFIED_SIZE, 0},
    {"Device", COLUMN_DEVICE, 0},
    {"Context", COLUMN_UNUSED, HAS_CONTEXT},
    {"Stream", COLUMN_UNUSED, HAS_STREAM},
    {"Correlation_ID", COLUMN_UNUSED, 0},
    {"Name", COLUMN_NAME, 0},
    {"Type", COLUMN_TYPE, 0},
    {"Time(%)", COLUMN_PERCENT, 0},
    {"Time", COLUMN_TIME, 0},
    {"Calls", COLUMN_CALLS, 0},
    {"Avg", COLUMN_AVERAGE, 0},
    {"Min", COLUMN_LEAST, 0},
    {"Max", COLUMN_MOST, 0},
    {"Count", COLUMN_CALLS, 0},
    {"Avg Size", COLUMN_UNUSED, HAS_SIZE_RANGE},
    {"Total Size", COLUMN_SIZE, 0},
    {"Total Time", COLUMN_TIME, 0},
    {"Kernel", COLUMN_KERNEL, 0},
    {"Invocations", COLUMN_CALLS, HAS_INVOCATIONS},
    {"Metric Name", COLUMN_METRIC, 0},
    {"Event Name", COLUMN_METRIC, HAS_EVENTS},
    {"Total", COLUMN_UNUSED, 0},
    {NULL, COLUMN_NONE, 0},
};

static int classify(const struct heading *heading)
{
    const unsigned traits = heading->traits;

    if (!heading_has(heading, COLUMN_NAME)) {
        if (heading_has(heading, COLUMN_METRIC) && heading_has(heading, COLUMN_AVERAGE))
            return traits & HAS_INVOCATIONS ? METRIC_SUMMARY : TABLE_NONE;
        return heading_has(heading, COLUMN_KERNEL) && traits & HAS_STREAM && traits & HAS_CONTEXT
                   ? METRIC_TRACE
                   : TABLE_NONE;
    }
    if (heading_has(heading, COLUMN_START) && heading_has(heading, COLUMN_DURATION))
        return heading_has(heading, COLUMN_DEVICE) && traits & HAS_STREAM ? GPU_TRACE : API_TRACE;
    if (!heading_has(heading, COLUMN_TIME) || !heading_has(heading, COLUMN_CALLS))
        return TABLE_NONE;
    if (traits & HAS_SIZE_RANGE)
        return UNIFIED_SUMMARY;
    return heading_has(heading, COLUMN_PERCENT) && heading_has(heading, COLUMN_AVERAGE)
               ? SUMMARY
               : TABLE_NONE;
}

static const struct dialect dialect = {
    .titles = titles,
    .classify = classify,
    .sizes_are_binary = true,
    .percent_step = 0.01,
};

enum section {
    SECTION_UNKNOWN, /* nvprof's own lines were taken out of the file */
    SECTION_GPU,
    SECTION_API,
    SECTION_SKIPPED,
};

struct reader {
    struct sheet *sheet;
    enum section section;
    struct buffer type;   /* the Type of the summary's current rows */
    uint32_t kernel;      /* the test of the last "Kernel:" line, or MAP_ABSENT */
    bool is_next_device;  /* a line has just named the GPU that the next table is about */
    int64_t results_owed; /* processes that were started, less those reported */
    struct key_map processes;
    ARRAY(size_t) start_lines; /* by process; 0 once it has had its result */
    size_t result_line;        /* of the last result */
    size_t ended_line;         /* of the last result of the run before this one */
    size_t overlap_line;       /* of a result whose process outlasted that run, or 0 */
};

/* "Event result:", "NVTX result:"... */
static void begin_result(struct reader *reader, struct slice title)
{
    static const char *const read[] = {
        "Event result:", "Metric result:", "Unified Memory profiling result:", NULL};

    reader->section = SECTION_GPU;
    if (slice_is_one_of(title, read))
        return;
    /* NVTX ranges repeat rows of the summary, which would then count twice. */
    reader->section = SECTION_SKIPPED;
    sheet_warn_once(reader->sheet, "the section \"%.*s\" was left out",
                    SLICE_PRINTF(slice_take(title, 80)));
}

static size_t *start_line_of(struct reader *reader, uint64_t process)
{
    const uint32_t number = key_map_add(&reader->processes, process);

    if (number == reader->start_lines.count)
        ARRAY_APPEND(reader->sheet->job->arena, &reader->start_lines, 0);
    return &reader->start_lines.items[number];
}

/* A process that had started before the last result was printed is of that result's run. An
 * appended run starts only after it. */
static void begin_process(struct reader *reader, uint64_t process)
{
    struct sheet *sheet = reader->sheet;
    size_t *start_line = start_line_of(reader, process);

    if (*start_line > 0 && *start_line < reader->ended_line)
        reader->overlap_line = source_line_number(sheet->job->source);
    if (*start_line > 0 && *start_line < reader->result_line) {
        tally_next_process(sheet->tally);
    } else {
        tally_end_run(sheet->tally);
        reader->ended_line = reader->result_line;
    }
    *start_line = 0;
    sheet->job->report->process.id = reader->result_line == 0 ? process : 0;
    reader->result_line = source_line_number(sheet->job->source);
}

static void read_message(struct reader *reader, uint64_t process, struct slice message)
{
    struct sheet *sheet = reader->sheet;

    if (!source_line_is_whole(sheet->job->source))
        sheet_warn_once(sheet, "the file stops in a message of nvprof; it may have been cut");
    if (slice_starts_with(message, "NVPROF is profiling")) {
        reader->results_owed++;
        *start_line_of(reader, process) = source_line_number(sheet->job->source);
    } else if (slice_strip_prefix(&message, "Profiling application: ")) {
        report_set_meta(sheet->job->report, "command", message);
    } else if (slice_starts_with(message, "Warning") || slice_starts_with(message, "Error")) {
        sheet_tool_said(sheet, message, slice_starts_with(message, "Error"));
    } else if (slice_is(message, "Profiling result:")) {
        sheet_close_table(sheet);
        begin_process(reader, process);
        reader->section = SECTION_GPU;
        reader->results_owed--;
    } else if (slice_is(message, "API calls:")) {
        sheet_close_table(sheet);
        reader->section = SECTION_API;
    } else if (slice_starts_with(message, "Device \"")) {
        reader->is_next_device = true;
    } else if (slice_contains(message, " result") && slice_ends_with(message, ":")) {
        sheet_close_table(sheet);
        begin_result(reader, message);
    }
}

static uint32_t kernel_test(struct sheet *sheet, struct slice name)
{
    activity_name_kernel(&sheet->activity, name);
    return tally_test(sheet->tally, &sheet->activity, SLICE(""));
}

/* "Total CPU Page faults: 160" */
static bool read_unified_total(struct sheet *sheet, struct slice line)
{
    struct slice name;
    struct slice digits;
    uint64_t count;

    if (!slice_strip_prefix(&line, "Total ") || !slice_cut(line, ':', &name, &digits) ||
        !slice_to_u64(slice_trim(digits), &count))
        return false;
    activity_name_unified(&sheet->activity, name);
    tally_add_timing(sheet->tally, tally_test(sheet->tally, &sheet->activity, SLICE("")),
                     FROM_SUMMARY, (struct timing){(double)count, NAN, NAN, NAN, NAN});
    return true;
}

/* The lines without a mark that nvprof prints in and around its tables. */
static bool read_label(struct reader *reader, struct slice line)
{
    struct sheet *sheet = reader->sheet;

    if (!source_line_is_whole(sheet->job->source))
        return false;
    line = cells_without_padding(line);
    if (slice_starts_with(line, "Device \"") ||
        (slice_starts_with(line, "Device ") && is_digit(line.data[strlen("Device ")]))) {
        /* A table of metrics names its devices inside itself. */
        reader->is_next_device = sheet->heading.kind != METRIC_SUMMARY;
    } else if (sheet->heading.kind == METRIC_SUMMARY && slice_strip_prefix(&line, "Kernel: ")) {
        reader->kernel = kernel_test(sheet, slice_trim(line));
    } else if (slice_starts_with(line, "No kernels were profiled") ||
               slice_starts_with(line, "No events/metrics were profiled")) {
        slice_cut(line, '.', &line, NULL);
        sheet_tool_said(sheet, line, true);
    } else {
        return sheet->heading.kind == UNIFIED_SUMMARY && read_unified_total(sheet, line);
    }
    return true;
}

static void count_table(struct reader *reader, bool is_api)
{
    sheet_count_table(reader->sheet, is_api, reader->is_next_device);
    reader->is_next_device = false;
}

static void read_trace_row(struct reader *reader)
{
    struct sheet *sheet = reader->sheet;

    count_table(reader, false);
    activity_name(&sheet->activity, sheet_text(sheet, COLUMN_NAME),
                  sheet_text(sheet, COLUMN_DEVICE).length == 0);
    row_add_trace(sheet);
}

static void follow_type(struct reader *reader)
{
    struct slice type = sheet_text(reader->sheet, COLUMN_TYPE);

    slice_strip_suffix(&type, ":");
    if (reader->sheet->rows > 1 &&
        (type.length == 0 || slice_equal(type, buffer_slice(&reader->type))))
        return;
    sheet_end_section(reader->sheet);
    reader->type.length = 0;
    buffer_add(&reader->type, slice_take(type, 80));
}

static void read_summary_row(struct reader *reader)
{
    struct sheet *sheet = reader->sheet;
    const struct slice name = sheet_text(sheet, COLUMN_NAME);

    follow_type(reader);
    sheet_add_percent(sheet);

    const struct slice type = buffer_slice(&reader->type);
    bool is_api = slice_is_ignoring_case(type, "API calls");
    if (type.length == 0) {
        is_api = reader->section == SECTION_API ||
                 (reader->section == SECTION_UNKNOWN && activity_looks_like_api(name));
    } else if (!is_api && !slice_is_ignoring_case(type, "GPU activities")) {
        sheet_warn_once(sheet, "rows of type \"%.*s\" were left out", SLICE_PRINTF(type));
        return;
    }
    count_table(reader, is_api && type.length == 0);
    activity_name(&sheet->activity, name, is_api);
    row_add_summary(sheet);
}

static void read_unified_row(struct reader *reader)
{
    struct sheet *sheet = reader->sheet;

    count_table(reader, false);
    activity_name_unified(&sheet->activity, sheet_text(sheet, COLUMN_NAME));
    row_add_summary(sheet);
}

static void add_metric(struct reader *reader, struct slice metric, size_t position)
{
    struct sheet *sheet = reader->sheet;
    struct scale scale = sheet->heading.columns.items[position].scale;
    struct amount value;

    if (reader->kernel == MAP_ABSENT)
        sheet_warn_once(sheet, "metrics that belong to no kernel were left out");
    else if (row_read_metric(sheet, metric, sheet->cells.list.items[position], &scale, &value))
        tally_add_metric(sheet->tally, reader->kernel, metric, scale.unit, value,
                         row_launches(sheet));
}

static void read_metric_row(struct reader *reader)
{
    struct sheet *sheet = reader->sheet;
    const struct heading *heading = &sheet->heading;

    count_table(reader, false);
    if (heading_has(heading, COLUMN_KERNEL))
        reader->kernel = kernel_test(sheet, sheet_text(sheet, COLUMN_KERNEL));
    if (heading->kind == METRIC_SUMMARY) {
        add_metric(reader, sheet_text(sheet, COLUMN_METRIC), heading->positions[COLUMN_AVERAGE]);
        return;
    }
    if (heading->separator == CELLS_ALIGNED)
        sheet_warn_once(sheet,
                        "as text, this table cuts long kernel names short; --csv keeps them");
    for (size_t i = 0; i < sheet->cells.list.count; i++)
        if (heading->columns.items[i].role == COLUMN_NONE)
            add_metric(reader, heading->columns.items[i].title, i);
}

static bool parse(struct parse_job *job, struct error *err)
{
    static void (*const row_readers[])(struct reader *) = {
        [GPU_TRACE] = read_trace_row,       [API_TRACE] = read_trace_row,
        [SUMMARY] = read_summary_row,       [UNIFIED_SUMMARY] = read_unified_row,
        [METRIC_SUMMARY] = read_metric_row, [METRIC_TRACE] = read_metric_row,
    };
    struct sheet *sheet = sheet_new(job, &dialect);
    struct reader reader = {
        .sheet = sheet,
        .type = buffer_in(job->arena),
        .kernel = MAP_ABSENT,
        .processes = key_map_in(job->arena),
    };
    struct slice line;
    struct slice message;

    while (sheet_next_line(sheet, &line)) {
        if (nvprof_is_message(line, &message))
            read_message(&reader, nvprof_process_of(line), message);
        else if (reader.section != SECTION_SKIPPED && !read_label(&reader, line) &&
                 sheet_take_row(sheet, line))
            row_readers[sheet->heading.kind](&reader);
    }
    if (reader.overlap_line > 0)
        return error_set(
            err, ERROR_MALFORMED, reader.overlap_line,
            "this process outlasted others that ran in turn, which look like repeated runs; "
            "give each process a file with --log-file app.%%p.csv, and send them together");
    if (reader.results_owed > 0)
        report_warn(job->report, 0,
                    "nvprof started a process and has no result for it; it may have failed, or "
                    "the file may have been cut");
    return sheet_finish(sheet, err);
}

static bool detect(struct slice head)
{
    const unsigned kinds = heading_search(head, &dialect);

    /* Any table could have a start, a duration and a name. */
    if (kinds == 1U << API_TRACE)
        return slice_contains(head, "Profiling result:") ||
               slice_contains(head, "\"Start\",\"Duration\",\"Name\"");
    return kinds != 0;
}

const struct format nvprof_format = {
    .name = "nvprof",
    .summary = "summaries, traces, metrics and events from nvprof, as text or CSV",
    .detect = detect,
    .advise = nvprof_advise,
    .amid_other_output = true,
    .parse = parse,
};
