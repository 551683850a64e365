#include "parsers/history/action_tools.h"

#include "base/buffer.h"
#include "base/json_reader.h"
#include "base/number.h"
#include "model/unit.h"

#include <math.h>

/* One element of "benches". */
struct bench {
    struct arena *arena;
    struct figures *figures;
    const struct name_map *names; /* of all in its entry */
    enum direction direction;     /* of its tool */
    struct slice name, unit, extra;
    double value;
};

static void add(const struct bench *bench, struct slice metric, struct slice unit, double value)
{
    struct figure figure = {bench->name, metric, unit, value, .direction = bench->direction};

    figure_to_base_unit(&figure);
    if (isfinite(figure.value))
        ARRAY_APPEND(bench->arena, bench->figures, figure);
}

static bool is_time(struct slice unit)
{
    struct figure figure = {.unit = unit};

    figure_to_base_unit(&figure);
    return slice_is(figure.unit, "s");
}

/* False unless the unit is a time, alone or for each operation. */
static bool add_if_time(const struct bench *bench, struct slice unit, double value)
{
    if (!slice_strip_suffix(&unit, "/op"))
        slice_strip_suffix(&unit, "/iter");
    if (!is_time(unit))
        return false;
    add(bench, SLICE("real_time"), unit, value);
    return true;
}

static bool has_sibling(const struct bench *bench, struct slice name, const char *ending)
{
    const char *sibling =
        arena_printf(bench->arena, "%s%s", slice_copy(bench->arena, name), ending);

    return name_map_find(bench->names, slice_of(sibling)) != MAP_ABSENT;
}

/* The rest of the line of "extra" that has this start and end; empty if there is none. */
static struct slice extra_between(const struct bench *bench, const char *start, const char *end)
{
    for (struct slice rest = bench->extra, line; slice_next(&rest, '\n', &line);)
        if (slice_strip_prefix(&line, start) && slice_strip_suffix(&line, end))
            return line;
    return SLICE("");
}

static void read_plain(struct bench *bench)
{
    if (!add_if_time(bench, bench->unit, bench->value))
        add(bench, SLICE("value"), bench->unit, bench->value);
}

static void read_cargo(struct bench *bench)
{
    if (!add_if_time(bench, bench->unit, bench->value))
        add(bench, bench->unit, bench->unit, bench->value);
}

/* The action keeps the inverse of the mean. */
static void read_pytest(struct bench *bench)
{
    if (slice_is(bench->unit, "iter/sec"))
        add(bench, SLICE("real_time"), SLICE("s"), 1 / bench->value);
    else
        read_plain(bench);
}

static void add_go_figure(const struct bench *bench, struct slice unit, double value)
{
    static const struct {
        const char *printed, *metric, *unit;
    } known[] = {
        {"ns/op", "real_time", "ns"},
        {"MB/s", "bytes_per_second", "MB/s"},
        {"B/op", "allocated_bytes", "B"},
        {"allocs/op", "allocations", "count"},
    };

    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (slice_is(unit, known[i].printed)) {
            add(bench, slice_of(known[i].metric), slice_of(known[i].unit), value);
            return;
        }
    }
    ARRAY_APPEND(bench->arena, bench->figures,
                 (struct figure){bench->name, unit, unit, .value = value});
}

/* "BenchmarkName (package) - unit". A line with several figures is kept with all but its first in
 * the unit, and newer versions repeat each of them under its own name. */
static void read_go(struct bench *bench)
{
    const struct slice procs = extra_between(bench, "", " procs");
    struct slice rest = bench->unit;
    struct slice package = SLICE("");
    struct slice name = bench->name;
    struct slice unit = SLICE("");
    struct slice number;
    double value = bench->value;

    slice_next_word(&rest, &unit);
    if (has_sibling(bench, name,
                    arena_printf(bench->arena, " - %s", slice_copy(bench->arena, unit))))
        return;
    name = slice_take(name, slice_find(name, " - "));
    if (slice_contains(name, " (") && slice_strip_suffix(&name, ")"))
        slice_cut_last(name, '(', &name, &package);
    bench->name = slice_of(arena_printf(bench->arena, "%.*s%s%.*s%s%.*s", SLICE_PRINTF(package),
                                        package.length ? "/" : "", SLICE_PRINTF(slice_trim(name)),
                                        procs.length ? "-" : "", SLICE_PRINTF(procs)));
    while (unit.length > 0) {
        add_go_figure(bench, unit, value);
        if (!slice_next_word(&rest, &number) || !slice_to_double(number, &value) ||
            !slice_next_word(&rest, &unit))
            break;
    }
}

/* An aggregate counts only where the repetitions are missing. */
static void read_google(struct bench *bench)
{
    static const char *const aggregates[] = {"_mean", "_median", "_stddev", "_cv"};
    struct slice cpu = extra_between(bench, "cpu: ", "");
    struct slice unit;
    double value;

    for (size_t i = 0; i < COUNT_OF(aggregates); i++) {
        struct slice stem = bench->name;
        if (!slice_strip_suffix(&stem, aggregates[i]) || !has_sibling(bench, stem, "_stddev"))
            continue;
        if (i > 0 || has_sibling(bench, stem, ""))
            return;
        bench->name = stem;
        break;
    }
    read_plain(bench);
    if (slice_cut(cpu, ' ', &cpu, &unit) && slice_to_double(cpu, &value))
        add(bench, SLICE("cpu_time"), unit, value);
}

/* "benchmark ( {"size":"10"} )" */
static struct slice jmh_name(const struct bench *bench)
{
    const size_t end = slice_find(bench->name, " ( {");
    const struct slice threads = extra_between(bench, "threads: ", "");
    const struct slice text = slice_skip(slice_skip(bench->name, end), strlen(" ( "));
    json_t *parameters =
        json_adopt(bench->arena, json_loadb(text.data, text.length, JSON_DISABLE_EOF_CHECK, NULL));
    struct buffer name = buffer_in(bench->arena);
    const char *key;
    json_t *value;

    buffer_add(&name, parameters ? slice_take(bench->name, end) : bench->name);
    json_object_foreach (parameters, key, value) {
        buffer_printf(&name, "/%s=%s", key,
                      json_is_string(value) ? json_string_value(value)
                                            : json_to_string(bench->arena, value));
    }
    if (threads.length > 0 && !slice_is(threads, "1"))
        buffer_printf(&name, "/threads=%.*s", SLICE_PRINTF(threads));
    return buffer_slice(&name);
}

static void read_jmh(struct bench *bench)
{
    struct slice period = bench->unit;
    double seconds = 1;

    bench->name = jmh_name(bench);
    if (slice_strip_prefix(&period, "ops/") &&
        unit_convert(slice_copy(bench->arena, period), "s", &seconds))
        add(bench, SLICE("items_per_second"), SLICE("count/s"), bench->value / seconds);
    else
        read_plain(bench);
}

/* Where no direction is given, the units tell it better than the action does. */
static const struct tool {
    const char *name;
    void (*read)(struct bench *bench);
    enum direction direction;
} tools[] = {
    {"cargo", read_cargo, DIRECTION_UNSTATED},
    {"go", read_go, DIRECTION_UNSTATED},
    {"pytest", read_pytest, DIRECTION_UNSTATED},
    {"googlecpp", read_google, DIRECTION_UNSTATED},
    {"jmh", read_jmh, DIRECTION_UNSTATED},
    {"benchmarkjs", read_plain, DIRECTION_HIGHER},
    {"customBiggerIsBetter", read_plain, DIRECTION_HIGHER},
    {"customSmallerIsBetter", read_plain, DIRECTION_LOWER},
    {NULL, read_plain, DIRECTION_UNSTATED},
};

static bool read_value(const json_t *json, double *value)
{
    *value = json_number_value(json);
    return json_is_number(json) || slice_to_double(slice_of(json_string_value(json)), value);
}

void action_entry_read(struct report *notes, const json_t *entry, struct figures *figures)
{
    const json_t *benches = json_object_get(entry, "benches");
    struct arena *scratch = arena_child(notes->arena);
    struct name_map names = name_map_in(scratch);
    const struct tool *tool = tools;

    while (tool->name && !slice_is(slice_of(json_member_string(entry, "tool")), tool->name))
        tool++;
    for (size_t i = 0; i < json_array_size(benches); i++)
        name_map_add(&names, slice_of(json_member_string(json_array_get(benches, i), "name")));
    for (size_t i = 0; i < json_array_size(benches); i++) {
        const json_t *json = json_array_get(benches, i);
        struct bench bench = {
            notes->arena,
            figures,
            &names,
            tool->direction,
            .name = slice_trim(slice_of(json_member_string(json, "name"))),
            .unit = slice_trim(slice_of(json_member_string(json, "unit"))),
            .extra = slice_of(json_member_string(json, "extra")),
        };
        if (bench.name.length > 0 && read_value(json_object_get(json, "value"), &bench.value))
            tool->read(&bench);
        else
            report_warn(notes, 0, "\"%s\" lacks a name or a number at %.12s, and was left out",
                        slice_excerpt(scratch, bench.name),
                        slice_of(json_member_string(json_object_get(entry, "commit"), "id")).data);
    }
    arena_free(scratch);
}
