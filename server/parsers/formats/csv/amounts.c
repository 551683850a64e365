#include "parsers/formats/csv/amounts.h"

#include "base/buffer.h"
#include "base/map.h"
#include "model/unit.h"
#include "parsers/formats/csv/numbers.h"

#include <math.h>

/* Sizes and loads that a benchmark is run with lie this far apart, and its samples seldom do. */
#define LEAST_PARAMETER_STEP 1.5

struct reading {
    struct slice cell;
    size_t line; /* 0 if the cell has no number */
    double value;
    struct slice unit; /* its own, or empty; a time or size is in its base unit */
    bool is_whole;     /* as it is written */
};

static struct slice base_of(struct slice spelling, double *value)
{
    struct unit unit;

    if (!unit_find_users(spelling, &unit))
        return spelling;
    *value = unit_apply(unit, PREFIXES_DECIMAL, *value);
    return slice_of(unit.base);
}

static struct reading read_cell(const struct figure_table *table, const struct grid_row *row,
                                size_t place)
{
    struct reading reading = {.cell = grid_cell(row, place)};
    struct amount amount;

    cell_to_amount(reading.cell, &amount);
    if (cell_to_number(amount.number, table->decimal_mark, &reading.value)) {
        reading.line = row->line;
        reading.is_whole = slice_is_digits(amount.number);
        reading.unit = base_of(amount.unit, &reading.value);
    }
    return reading;
}

static const char *label_of(const struct figure_table *table, size_t place)
{
    return slice_excerpt(table->arena, table->grid.heading.cells[place]);
}

static bool check_stated_unit(const struct figure_table *table, const struct grid_row *row,
                              size_t place, struct error *err)
{
    const struct reading own = read_cell(table, row, place);
    const struct slice beside =
        grid_cell(row, table->is_long ? table->places[COLUMN_UNIT] : NO_COLUMN);
    const struct slice stated = beside.length > 0 ? beside : table->columns[place].unit;

    return own.unit.length == 0 || stated.length == 0 ||
           slice_equal(own.unit, base_of(stated, &(double){0})) ||
           error_set(err, ERROR_MALFORMED, row->line,
                     "\"%s\" cannot be converted to \"%s\", which the table gives as its unit",
                     slice_excerpt(table->arena, own.cell), slice_excerpt(table->arena, stated));
}

/* A column is one metric, except for "value", whose rows may each measure something else. */
static bool check_units(const struct figure_table *table, size_t place, struct error *err)
{
    const bool needs_one_unit =
        place != table->places[COLUMN_VALUE] && table->columns[place].unit.length == 0;
    struct reading first = {0};

    for (size_t i = 0; i < table->grid.rows.count; i++) {
        const struct reading now = read_cell(table, &table->grid.rows.items[i], place);
        if (!check_stated_unit(table, &table->grid.rows.items[i], place, err))
            return false;
        if (!needs_one_unit || !now.line || (now.value == 0 && now.unit.length == 0))
            continue;
        first = first.line ? first : now;
        if (!slice_equal(now.unit, first.unit))
            return error_set(
                err, ERROR_MALFORMED, now.line,
                "column \"%s\" has \"%s\", but \"%s\" on line %zu; give all its figures "
                "units that convert into each other, or make it the first column if it names tests",
                label_of(table, place), slice_excerpt(table->arena, now.cell),
                slice_excerpt(table->arena, first.cell), first.line);
    }
    return true;
}

/* For each row, a number that it shares with the rows of the same test and run. */
static const uint32_t *group_rows(const struct figure_table *table)
{
    uint32_t *groups = ARENA_ARRAY(table->arena, uint32_t, table->grid.rows.count);
    struct name_map keys = name_map_in(table->arena);
    struct buffer key = buffer_in(table->arena);

    for (size_t i = 0; i < table->grid.rows.count; i++, key.length = 0) {
        const struct grid_row *row = &table->grid.rows.items[i];
        for (size_t k = 0; k < row->count; k++) {
            if (table->columns[k].use == USE_FIGURES)
                continue;
            buffer_add(&key, row->cells[k]);
            buffer_add_char(&key, '\n');
        }
        groups[i] = name_map_add(&keys, buffer_slice(&key));
    }
    return groups;
}

/* To read "4 KB" and "64 KB" as samples of one test would pool the other figures of their rows. */
static bool check_is_no_parameter(const struct figure_table *table, size_t place,
                                  const uint32_t *groups, struct arena *scratch, struct error *err)
{
    struct reading *firsts = ARENA_ARRAY(scratch, struct reading, table->grid.rows.count);
    struct reading distant = {0};
    struct reading origin = {0};

    for (size_t i = 0; i < table->grid.rows.count; i++) {
        const struct reading now = read_cell(table, &table->grid.rows.items[i], place);
        struct reading *first = &firsts[groups[i]];
        if (!now.line)
            continue;
        if (!now.is_whole)
            return true;
        *first = first->line ? *first : now;
        if (!distant.line && now.value != first->value &&
            fmax(now.value, first->value) >= LEAST_PARAMETER_STEP * fmin(now.value, first->value)) {
            distant = now;
            origin = *first;
        }
    }
    return !distant.line ||
           error_set(
               err, ERROR_MALFORMED, distant.line,
               "\"%s\" here and \"%s\" on line %zu may be two samples or two tests; if column "
               "\"%s\" holds figures, put a unit in its heading, as in \"time (ms)\", and if it "
               "names tests, make it the first column",
               slice_excerpt(table->arena, distant.cell), slice_excerpt(table->arena, origin.cell),
               origin.line, label_of(table, place));
}

static bool check_parameters(const struct figure_table *table, struct error *err)
{
    struct arena *scratch = arena_child(table->arena);
    const uint32_t *groups = NULL;
    size_t columns_of_figures = 0;
    bool is_clear = true;

    for (size_t i = 0; i < table->grid.heading.count; i++)
        columns_of_figures += table->columns[i].use == USE_FIGURES;
    for (size_t i = 0; is_clear && columns_of_figures > 1 && i < table->grid.heading.count; i++) {
        const struct csv_column *column = &table->columns[i];
        if (column->use != USE_FIGURES || column->amounts == 0 || column->unit.length > 0)
            continue;
        groups = groups ? groups : group_rows(table);
        is_clear = check_is_no_parameter(table, i, groups, scratch, err);
        arena_clear(scratch);
    }
    arena_free(scratch);
    return is_clear;
}

static bool refuse_unclear(const struct figure_table *table, size_t place, struct error *err)
{
    const struct grid_row *row = table->grid.rows.items;

    while (!cell_is_figure(grid_cell(row, place)) && !cell_resembles_figure(grid_cell(row, place)))
        row++;
    return error_set(
        err, ERROR_MALFORMED, row->line,
        "column \"%s\" has \"%s\", but too few cells with one number and a unit; if it "
        "holds figures, write them as in \"12.5 ms\" and leave other cells empty, and if "
        "it names tests, make it the first column",
        label_of(table, place), slice_excerpt(table->arena, grid_cell(row, place)));
}

bool amounts_check(const struct figure_table *table, struct error *err)
{
    for (size_t i = 0; i < table->grid.heading.count; i++) {
        const struct csv_column *column = &table->columns[i];
        if (column->use == USE_UNCLEAR)
            return refuse_unclear(table, i, err);
        if (column->use == USE_FIGURES && column->amounts > 0 && !check_units(table, i, err))
            return false;
    }
    return check_parameters(table, err);
}

bool amounts_continue_heading(const struct figure_table *table, size_t place)
{
    const struct slice heading = table->grid.heading.cells[place];
    struct amount above;
    struct amount below;
    double ignored = 0;

    if (!cell_to_amount(heading, &above))
        return cell_is_number(heading);
    cell_to_amount(grid_cell(&table->grid.rows.items[0], place), &below);
    return slice_equal(base_of(above.unit, &ignored), base_of(below.unit, &ignored));
}
