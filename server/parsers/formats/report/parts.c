#include "parsers/formats/report/parts.h"

#include "model/report_json.h"

#include <math.h>

enum { STATUS_COUNT = 3 }; /* see METRIC_STATUS */

static void add_sample(const struct json_place *sample, struct measurement *measurement,
                       struct unit unit)
{
    struct arena *arena = sample->reader->report->arena;
    double value = NAN;

    if (measurement->kind == METRIC_HASH) {
        ARRAY_APPEND(arena, &measurement->texts,
                     sample->value ? arena_copy(arena, place_text(sample, "")) : NULL);
        return;
    }
    if (sample->value)
        value = measurement->kind == METRIC_STATUS && !sample->reader->was_printed
                    ? (double)place_index(sample, STATUS_COUNT)
                    : place_amount(sample, unit);
    ARRAY_APPEND(arena, &measurement->samples, value);
}

static void describe(const struct json_place *item, struct measurement *measurement)
{
    static const char *const directions[] = {"lower", "higher", "unknown", NULL};
    const enum test_role role = (enum test_role)member_choice(item, "role", role_names);
    const enum direction direction =
        place_member(item, "direction").value
            ? direction_named(slice_of(directions[member_choice(item, "direction", directions)]))
            : DIRECTION_UNSTATED;
    struct slice prefix = slice_of(measurement->test);

    if (direction != DIRECTION_UNSTATED && measurement->direction != DIRECTION_UNSTATED &&
        direction != measurement->direction)
        place_refuse(item, "an earlier entry gives this test and metric another direction");
    measurement_state(measurement, (enum quantity)member_choice(item, "quantity", quantity_names),
                      direction);
    measurement_state_meaning(measurement,
                              (enum meaning)member_choice(item, "meaning", meaning_names));
    if (!slice_strip_suffix(&prefix, member_text(item, "role_name", measurement->test)))
        place_refuse(item, "role_name must be the end of the test's name");
    else if (role != ROLE_NONE)
        measurement_state_role(measurement, role, prefix.length);
}

static void set_kind(const struct json_place *item, struct measurement *measurement)
{
    struct report_reader *reader = item->reader;

    measurement->kind = (enum metric_kind)member_choice(item, "kind", metric_kind_names);
    if (measurement->metric_number == reader->kinds.count)
        ARRAY_APPEND(reader->job->arena, &reader->kinds, measurement->kind);
    if (reader->kinds.items[measurement->metric_number] != measurement->kind)
        place_refuse(item, "an earlier entry gives this metric another kind");
}

static bool has_any_value(const struct json_place *list)
{
    for (size_t i = 0; i < place_length(list); i++)
        if (place_item(list, i).value)
            return true;
    return false;
}

void report_read_measurement(const struct json_place *item)
{
    static const char *const keys[] = {"test",    "metric",    "unit",      "value",
                                       "samples", "direction", "kind",      "quantity",
                                       "meaning", "role",      "role_name", NULL};
    struct report *report = item->reader->report;

    if (!place_is_object_of(item, keys))
        return;

    const char *test = member_text(item, "test", "");
    const char *metric = member_text(item, "metric", NULL);
    const struct unit unit = member_unit(item, "unit", "");
    const struct json_place value = place_member(item, "value");
    const struct json_place samples = place_member(item, "samples");
    if (!json_object_get(item->value, "value") == !json_object_get(item->value, "samples"))
        place_refuse(item, "needs either \"value\" or \"samples\"");
    if (!value.value && !has_any_value(&samples)) {
        report_warn(report, 0, "%s%s\"%s\" has no value and was left out", test, *test ? ": " : "",
                    metric);
        return;
    }

    struct measurement *measurement =
        report_measurement(report, slice_of(test), slice_of(metric), unit.base);
    if (strcmp(measurement->unit, unit.base) != 0)
        place_refuse(item, "an earlier entry gives this test and metric the unit \"%s\"",
                     measurement->unit);
    if (!item->reader->was_printed)
        measurement_state_written_unit(report, measurement,
                                       slice_of(member_text(item, "unit", "")));
    set_kind(item, measurement);
    describe(item, measurement);
    if (value.value)
        add_sample(&value, measurement, unit);
    for (size_t i = 0; i < place_length(&samples); i++) {
        const struct json_place sample = place_item(&samples, i);
        add_sample(&sample, measurement, unit);
    }
}

void report_read_timeline(const struct json_place *item)
{
    static const char *const keys[] = {"test", "name", "unit", "x_unit", "x", "y", NULL};
    struct report *report = item->reader->report;
    const size_t known = report->timelines.count;

    if (!place_is_object_of(item, keys))
        return;

    const struct unit unit = member_unit(item, "unit", "");
    const struct unit x_unit = member_unit(item, "x_unit", "s");
    const struct json_place xs = place_member(item, "x");
    const struct json_place ys = place_member(item, "y");
    struct timeline *timeline =
        report_timeline(report, slice_of(member_text(item, "test", "")),
                        slice_of(member_text(item, "name", NULL)), unit.base, x_unit.base);
    if (report->timelines.count == known)
        place_refuse(item, "an earlier timeline has this test and name");
    if (!xs.value || !ys.value || place_length(&xs) != place_length(&ys))
        place_refuse(item, "needs lists \"x\" and \"y\" of the same length");
    for (size_t i = 0; i < place_length(&xs); i++) {
        const struct json_place x = place_item(&xs, i);
        const struct json_place y = place_item(&ys, i);
        timeline_add(report, timeline, place_amount(&x, x_unit), place_amount(&y, unit));
    }
}

static void add_row(const struct json_place *row, struct table *table)
{
    struct report *report = row->reader->report;

    if (place_length(row) != table->columns.count)
        place_refuse(row, "needs one cell for each of the %zu columns", table->columns.count);
    for (size_t i = 0; i < place_length(row); i++) {
        const struct json_place cell = place_item(row, i);
        if (json_is_string(cell.value))
            table_add_text(report, table, slice_of(json_string_value(cell.value)));
        else
            table_add_number(report, table, cell.value ? place_number(&cell, NAN) : NAN);
    }
}

void report_read_table(const struct json_place *item)
{
    static const char *const keys[] = {"test", "name", "title", "columns", "rows", NULL};
    struct report *report = item->reader->report;
    const size_t known = report->tables.count;

    if (!place_is_object_of(item, keys))
        return;

    const struct json_place columns = place_member(item, "columns");
    const struct json_place rows = place_member(item, "rows");
    struct table *table = report_table(report, slice_of(member_text(item, "test", "")),
                                       slice_of(member_text(item, "name", NULL)));
    if (report->tables.count == known)
        place_refuse(item, "an earlier table has this test and name");

    const char *title = member_text(item, "title", "");
    if (*title)
        table->title = arena_copy(report->arena, title);
    if (place_length(&columns) == 0)
        place_refuse(&columns, "is missing");
    for (size_t i = 0; i < place_length(&columns); i++) {
        const struct json_place column = place_item(&columns, i);
        table_add_column(report, table, slice_of(place_text(&column, "")));
    }
    for (size_t i = 0; i < place_length(&rows); i++) {
        const struct json_place row = place_item(&rows, i);
        add_row(&row, table);
    }
}
