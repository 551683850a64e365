#include "model/report.h"

#include "base/json_reader.h"
#include "base/utf8.h"
#include "model/unit.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { MOST_WARNINGS = 200, LONGEST_WARNING = 1024 };

struct report *report_new(struct arena *arena)
{
    struct report *report = ARENA_NEW(arena, struct report);

    *report = (struct report){
        .arena = arena,
        .format = "",
        .meta = json_adopt(arena, json_object()),
        .tests = name_map_in(arena),
        .metrics = name_map_in(arena),
        .other_names = name_map_in(arena),
        .measurement_numbers = key_map_in(arena),
        .timeline_numbers = key_map_in(arena),
        .profile_numbers = key_map_in(arena),
        .table_numbers = key_map_in(arena),
        .failure_numbers = key_map_in(arena),
    };
    return report;
}

static uint32_t number_of(struct name_map *map, struct slice name)
{
    const uint32_t number = name_map_find(map, name);

    return number != MAP_ABSENT ? number : name_map_add(map, utf8_repair(map->arena, name));
}

/* As number_of(), but MAP_ABSENT for a new name. */
static uint32_t find_number(const struct name_map *map, struct slice name)
{
    const uint32_t number = name_map_find(map, name);

    if (number != MAP_ABSENT || utf8_is_valid(name))
        return number;

    struct arena *scratch = arena_new();
    const uint32_t repaired = name_map_find(map, utf8_repair(scratch, name));
    arena_free(scratch);
    return repaired;
}

static const char *name_at(const struct name_map *map, uint32_t number)
{
    return map->names.items[number].data;
}

/* A lasting, valid copy, shared by equal texts. */
static const char *keep(struct report *report, struct slice text)
{
    return name_at(&report->other_names, number_of(&report->other_names, text));
}

void report_set_meta(struct report *report, const char *key, struct slice value)
{
    value = utf8_repair(report->arena, value);
    json_object_set_new(report->meta, keep(report, slice_of(key)),
                        json_stringn(value.data ? value.data : "", value.length));
}

__attribute__((format(printf, 3, 0))) static void
add_warning(struct report *report, struct warning warning, const char *format, va_list arguments)
{
    char message[LONGEST_WARNING];

    vsnprintf(message, sizeof message, format, arguments);
    warning.message = keep(report, slice_of(message));
    ARRAY_APPEND(report->arena, &report->warnings, warning);
}

void report_warn(struct report *report, size_t line, const char *format, ...)
{
    va_list arguments;

    if (report->warnings.count >= MOST_WARNINGS) {
        report->warnings_left_out++;
        return;
    }
    va_start(arguments, format);
    add_warning(report, (struct warning){.line = line}, format, arguments);
    va_end(arguments);
}

void report_warn_of_upload(struct report *report, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add_warning(report, (struct warning){.is_about_upload = true}, format, arguments);
    va_end(arguments);
}

void report_add_failure(struct report *report, struct slice test)
{
    const uint32_t number = report_test_number(report, test);

    if (key_map_add(&report->failure_numbers, number) == report->failures.count)
        ARRAY_APPEND(report->arena, &report->failures, number);
}

void report_fail(struct report *report, size_t line, struct slice test, const char *reason, ...)
{
    char message[LONGEST_WARNING];
    va_list arguments;

    va_start(arguments, reason);
    vsnprintf(message, sizeof message, reason, arguments);
    va_end(arguments);
    report_warn(report, line, "%.*s%s%s", SLICE_PRINTF(test), test.length ? ": " : "", message);
    report_add_failure(report, test);
}

uint32_t report_test_number(struct report *report, struct slice test)
{
    return number_of(&report->tests, test);
}

uint32_t report_metric_number(struct report *report, struct slice metric)
{
    return number_of(&report->metrics, metric);
}

static uint64_t key_at(const struct report *report, size_t number)
{
    const struct measurement *measurement = report->measurements.items[number];

    return key_pair(measurement->test_number, measurement->metric_number);
}

static uint32_t find_measurement(const struct report *report, uint64_t key)
{
    const uint32_t unordered = key_map_find(&report->measurement_numbers, key);
    size_t low = 0;

    if (unordered != MAP_ABSENT)
        return report->ordered_count + unordered;
    for (size_t high = report->ordered_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (key_at(report, middle) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low < report->ordered_count && key_at(report, low) == key ? (uint32_t)low : MAP_ABSENT;
}

/* Large reports mostly come test by test, each with its metrics in one order. While that lasts, a
 * new measurement is known by its key alone, and needs no place in the table. */
static uint32_t number_measurement(struct report *report, uint64_t key)
{
    const size_t count = report->measurements.count;

    if (report->ordered_count == count && (count == 0 || key > key_at(report, count - 1)))
        return report->ordered_count++;

    const uint32_t number = find_measurement(report, key);
    return number != MAP_ABSENT
               ? number
               : report->ordered_count + key_map_add(&report->measurement_numbers, key);
}

struct measurement *report_measurement_at(struct report *report, uint32_t test_number,
                                          uint32_t metric_number, const char *unit)
{
    const uint32_t number = number_measurement(report, key_pair(test_number, metric_number));

    if (number == report->measurements.count) {
        struct measurement *measurement = ARENA_NEW(report->arena, struct measurement);
        measurement->test = name_at(&report->tests, test_number);
        measurement->metric = name_at(&report->metrics, metric_number);
        measurement->unit = *unit ? keep(report, slice_of(unit)) : "";
        measurement->test_number = test_number;
        measurement->metric_number = metric_number;
        ARRAY_APPEND(report->arena, &report->measurements, measurement);
    }
    return report->measurements.items[number];
}

struct measurement *report_measurement(struct report *report, struct slice test,
                                       struct slice metric, const char *unit)
{
    return report_measurement_at(report, report_test_number(report, test),
                                 report_metric_number(report, metric), unit);
}

struct measurement *report_find_measurement(const struct report *report, struct slice test,
                                            struct slice metric)
{
    const uint32_t number = find_measurement(
        report, key_pair(find_number(&report->tests, test), find_number(&report->metrics, metric)));

    return number == MAP_ABSENT ? NULL : report->measurements.items[number];
}

struct measurement *report_add_sample(struct report *report, struct slice test, struct slice metric,
                                      const char *unit, double value)
{
    if (metric.length == 0) {
        report_warn(report, 0, "a value with no name was left out");
        return NULL;
    }
    if (!isfinite(value)) {
        report_warn(report, 0, "a value of \"%.*s\" is not a finite number and was left out",
                    SLICE_PRINTF(metric));
        return NULL;
    }

    struct measurement *measurement = report_measurement(report, test, metric, unit);
    if (!unit_convert(keep(report, slice_of(unit)), measurement->unit, &value) ||
        !isfinite(value)) {
        report_warn(report, 0, "a value of \"%s\" in \"%s\" was left out: the others are in \"%s\"",
                    measurement->metric, unit, measurement->unit);
        return NULL;
    }
    ARRAY_APPEND(report->arena, &measurement->samples, value);
    return measurement;
}

void measurement_state(struct measurement *measurement, enum quantity quantity,
                       enum direction direction)
{
    if (measurement && quantity != QUANTITY_OTHER)
        measurement->quantity = quantity;
    if (measurement)
        measurement->direction = direction_merge(measurement->direction, direction);
}

void measurement_state_role(struct measurement *measurement, enum test_role role,
                            size_t prefix_length)
{
    if (measurement) {
        assert(prefix_length <= strlen(measurement->test));
        measurement->role = role;
        measurement->role_name = measurement->test + prefix_length;
    }
}

void measurement_state_meaning(struct measurement *measurement, enum meaning meaning)
{
    if (measurement && meaning != MEANING_NONE)
        measurement->meaning = meaning;
}

void measurement_state_written_unit(struct report *report, struct measurement *measurement,
                                    struct slice spelling)
{
    if (measurement && !measurement->written_unit && !slice_is(spelling, measurement->unit))
        measurement->written_unit = slice_copy(report->arena, spelling);
}

void measurement_inherit(struct measurement *into, const struct measurement *from)
{
    measurement_state(into, from->quantity, from->direction);
    measurement_state_meaning(into, from->meaning);
    if (!into->written_unit)
        into->written_unit = from->written_unit;
    if (from->role != ROLE_NONE) {
        into->role = from->role;
        into->role_name = from->role_name;
    }
}

/* The number that `numbers` has for a part, and lasting copies of its two names. */
static uint32_t part_number(struct report *report, struct key_map *numbers, struct slice test,
                            struct slice name, const char *names[2])
{
    const uint32_t test_number = report_test_number(report, test);
    const uint32_t name_number = number_of(&report->other_names, name);

    names[0] = name_at(&report->tests, test_number);
    names[1] = name_at(&report->other_names, name_number);
    return key_map_add(numbers, key_pair(test_number, name_number));
}

struct timeline *report_timeline(struct report *report, struct slice test, struct slice name,
                                 const char *unit, const char *x_unit)
{
    const char *names[2];
    const uint32_t number = part_number(report, &report->timeline_numbers, test, name, names);

    if (number == report->timelines.count) {
        struct timeline *timeline = ARENA_NEW(report->arena, struct timeline);
        timeline->test = names[0];
        timeline->name = names[1];
        timeline->unit = keep(report, slice_of(unit));
        timeline->x_unit = keep(report, slice_of(x_unit));
        ARRAY_APPEND(report->arena, &report->timelines, timeline);
    }
    return report->timelines.items[number];
}

struct profile *report_profile(struct report *report, struct slice test, struct slice event,
                               const char *unit)
{
    const char *names[2];
    const uint32_t number = part_number(report, &report->profile_numbers, test, event, names);

    if (number == report->profiles.count)
        ARRAY_APPEND(report->arena, &report->profiles,
                     profile_new(report->arena, names[0], names[1], keep(report, slice_of(unit))));
    return report->profiles.items[number];
}

struct table *report_table(struct report *report, struct slice test, struct slice name)
{
    const char *names[2];
    const uint32_t number = part_number(report, &report->table_numbers, test, name, names);

    if (number == report->tables.count) {
        struct table *table = ARENA_NEW(report->arena, struct table);
        table->test = names[0];
        table->name = names[1];
        ARRAY_APPEND(report->arena, &report->tables, table);
    }
    return report->tables.items[number];
}

bool report_names_its_tests(const struct report *report)
{
    for (size_t i = 0; i < report->measurements.count; i++)
        if (!*report->measurements.items[i]->test)
            return false;
    for (size_t i = 0; i < report->failures.count; i++)
        if (report->tests.names.items[report->failures.items[i]].length == 0)
            return false;
    for (size_t i = 0; i < report->profiles.count; i++)
        if (!*report->profiles.items[i]->test)
            return false;
    return true;
}

void timeline_add(struct report *report, struct timeline *timeline, double x, double y)
{
    if (!isfinite(x) || !isfinite(y))
        return;
    ARRAY_APPEND(report->arena, &timeline->x, x);
    ARRAY_APPEND(report->arena, &timeline->y, y);
}

void table_add_column(struct report *report, struct table *table, struct slice name)
{
    ARRAY_APPEND(report->arena, &table->columns, keep(report, name));
}

void table_add_text(struct report *report, struct table *table, struct slice text)
{
    ARRAY_APPEND(report->arena, &table->cells, (struct cell){keep(report, text), NAN});
}

void table_add_number(struct report *report, struct table *table, double number)
{
    ARRAY_APPEND(report->arena, &table->cells, (struct cell){NULL, number});
}
