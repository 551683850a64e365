#include "parsers/formats/csv/figures.h"

#include "base/buffer.h"
#include "base/timestamp.h"
#include "model/guess.h"
#include "model/unit.h"
#include "parsers/formats/csv/amounts.h"
#include "parsers/formats/csv/decimal_mark.h"
#include "parsers/formats/csv/numbers.h"

static const char *const headings[COLUMN_ROLES][8] = {
    [COLUMN_TEST] = {"test"},
    [COLUMN_METRIC] = {"metric"},
    [COLUMN_VALUE] = {"value"},
    [COLUMN_UNIT] = {"unit", "units"},
    [COLUMN_BETTER] = {"better"},
    [COLUMN_SAMPLE] = {"sample", "run", "repetition", "iteration"},
    [COLUMN_REVISION] = {"revision", "commit", "rev", "sha", "commit_id", "commit_sha"},
    [COLUMN_MACHINE] = {"machine", "host", "hostname"},
    [COLUMN_BRANCH] = {"branch"},
    [COLUMN_DATE] = {"date", "revision_time", "commit_time", "commit_date", "timestamp",
                     "datetime"},
};

/* "Peak memory [MiB]" */
static struct csv_column split_heading(struct slice heading)
{
    struct csv_column column = {.name = heading, .unit = SLICE("")};
    const char opening = slice_ends_with(heading, ")") ? '(' : '[';
    struct slice name;
    struct slice unit;

    if ((slice_strip_suffix(&heading, ")") || slice_strip_suffix(&heading, "]")) &&
        slice_cut_last(heading, opening, &name, &unit) && slice_trim(name).length > 0)
        column = (struct csv_column){.name = slice_trim(name), .unit = slice_trim(unit)};
    return column;
}

/* A column "time" may hold durations or moments. */
static bool holds_moments(const struct grid *grid, size_t column)
{
    const struct slice cell = grid_cell(&grid->rows.items[0], column);
    int64_t moment;

    return slice_is_ignoring_case(grid->heading.cells[column], "time") && !cell_is_number(cell) &&
           timestamp_parse(cell, &moment);
}

void figure_table_find_roles(struct figure_table *table)
{
    const struct grid_row *heading = &table->grid.heading;

    for (size_t role = 0; role < COLUMN_ROLES; role++) {
        table->places[role] = NO_COLUMN;
        for (size_t i = heading->count; i-- > 0;) {
            const struct csv_column column = split_heading(heading->cells[i]);
            const bool may_have_unit = role == COLUMN_VALUE || role == COLUMN_DATE;
            if (slice_is_one_of_ignoring_case(may_have_unit ? column.name : heading->cells[i],
                                              headings[role]) ||
                (role == COLUMN_DATE && holds_moments(&table->grid, i)))
                table->places[role] = i;
        }
    }
    table->is_long =
        table->places[COLUMN_METRIC] != NO_COLUMN && table->places[COLUMN_VALUE] != NO_COLUMN;
    table->is_history |= table->is_long || table->places[COLUMN_REVISION] != NO_COLUMN;
}

static enum column_role role_at(const struct figure_table *table, size_t column)
{
    enum column_role role = 0;

    while (role < COLUMN_ROLES && table->places[role] != column)
        role++;
    return role;
}

static bool is_placeholder(struct slice cell)
{
    static const char *const words[] = {"", "-", "n/a", "na", "#n/a", "nan", "null", NULL};

    return slice_is_one_of_ignoring_case(cell, words);
}

static void count_cell(struct csv_column *column, struct slice cell)
{
    struct amount amount;

    if (cell_is_number(cell)) {
        column->numbers++;
    } else if (cell_to_amount(cell, &amount)) {
        column->amounts++;
        column->known_amounts += amount.has_known_unit;
    } else if (!is_placeholder(cell)) {
        column->words++;
        column->near_figures += cell_resembles_figure(cell);
    }
}

static bool count_cells(struct figure_table *table, struct error *err)
{
    const struct grid *grid = &table->grid;

    for (size_t i = 0; i < grid->rows.count; i++) {
        const struct grid_row *row = &grid->rows.items[i];
        if (row->count > grid->heading.count)
            return error_set(err, ERROR_MALFORMED, row->line,
                             "the row has %zu cells, but the heading on line %zu has %zu; name "
                             "every column, and quote a cell that holds the separator",
                             row->count, grid->heading.line, grid->heading.count);
        for (size_t k = 0; k < row->count; k++)
            count_cell(&table->columns[k], row->cells[k]);
    }
    return true;
}

/* Whether two neighbouring rows of one run differ in a column. */
static bool varies_within_runs(const struct figure_table *table, size_t column)
{
    for (size_t i = 1; i < table->grid.rows.count; i++) {
        const struct grid_row *row = &table->grid.rows.items[i];
        bool is_same_run = true;
        for (size_t role = COLUMN_REVISION; role < COLUMN_ROLES; role++)
            is_same_run &= slice_equal(grid_cell(row, table->places[role]),
                                       grid_cell(row - 1, table->places[role]));
        if (is_same_run && !slice_equal(grid_cell(row, column), grid_cell(row - 1, column)))
            return true;
    }
    return false;
}

static void warn_of_doubtful_use(const struct figure_table *table, size_t place)
{
    const struct csv_column *column = &table->columns[place];
    const struct grid_row *heading = &table->grid.heading;
    const struct slice top = grid_cell(&table->grid.rows.items[0], place);
    const char *label = slice_excerpt(table->arena, heading->cells[place]);
    struct amount amount;
    const bool has_unit = cell_to_amount(top, &amount) || column->unit.length > 0;

    if (column->use == USE_NAME && place > 0 && column->unit.length > 0)
        report_warn(table->notes, heading->line,
                    "column \"%s\" holds no number, so it is part of the tests' names", label);
    if (place == table->places[COLUMN_UNIT])
        report_warn(table->notes, heading->line,
                    "column \"%s\" is part of the tests' names; it gives units only beside the "
                    "columns \"metric\" and \"value\"",
                    label);
    if (place == 0 && has_unit && cell_is_figure(top) && !slice_is_digits(amount.number))
        report_warn(table->notes, heading->line,
                    "the first column, \"%s\", names the tests; if it holds figures, put a column "
                    "of names before it",
                    label);
    if (column->use == USE_FIGURES && amounts_continue_heading(table, place))
        report_warn(table->notes, heading->line,
                    "the heading \"%s\" is a number; the first row must name the columns", label);
}

/* A figure that cannot be read must not end up in a name, where no change of it would be seen. */
static enum column_use use_by_cells(const struct csv_column *column)
{
    const size_t plain_words = column->words - column->near_figures;
    struct unit unit;

    if (column->words == 0 || column->numbers > 0 || unit_find_users(column->unit, &unit) ||
        (column->amounts > 0 && column->amounts + column->near_figures >= plain_words))
        return USE_FIGURES;
    return column->known_amounts + column->near_figures > 0 ? USE_UNCLEAR : USE_NAME;
}

static void use_wide_column(struct figure_table *table, size_t place, bool is_first)
{
    struct csv_column *column = &table->columns[place];
    const struct grid_row *heading = &table->grid.heading;
    const enum column_role role = role_at(table, place);
    const bool has_unit =
        column->unit.length > 0 || (column->known_amounts > 0 && column->words == 0);
    /* After a revision the figures may begin at once, as in "revision,errors,time (s)". */
    const bool leads = place == 0 || (is_first && place + 1 < heading->count && !has_unit &&
                                      varies_within_runs(table, place));

    column->use =
        leads || role == COLUMN_TEST || role == COLUMN_MACHINE ? USE_NAME : use_by_cells(column);
    if (column->use == USE_FIGURES && column->name.length == 0) {
        column->use = USE_NONE;
        if (column->numbers + column->amounts > 0)
            report_warn(table->notes, heading->line, "column %zu has no heading and was left out",
                        place + 1);
    }
    warn_of_doubtful_use(table, place);
}

static void use_columns(struct figure_table *table)
{
    bool is_first = true;

    for (size_t i = 0; i < table->grid.heading.count; i++) {
        const enum column_role role = role_at(table, i);
        struct csv_column *column = &table->columns[i];
        if (table->is_history && role >= COLUMN_REVISION && role < COLUMN_ROLES)
            continue;
        if (!table->is_long)
            use_wide_column(table, i, is_first);
        else if (role == COLUMN_VALUE)
            column->use = USE_FIGURES;
        else if (role == COLUMN_ROLES && column->numbers + column->amounts + column->words > 0)
            report_warn(table->notes, table->grid.heading.line,
                        "column \"%s\" was left out, and rows that differ only in it are samples; "
                        "to tell them apart, make it part of \"test\"",
                        slice_excerpt(table->arena, table->grid.heading.cells[i]));
        is_first = false;
    }
}

bool figure_table_open(struct figure_table *table, struct source *source, struct error *err)
{
    const struct slice text = grid_text(table->arena, source);
    const struct grid_row *heading = &table->grid.heading;

    if (!source_succeeded(source, err) || !grid_read(table->arena, text, false, &table->grid, err))
        return false;
    figure_table_find_roles(table);
    table->columns = ARENA_ARRAY(table->arena, struct csv_column, heading->count);
    for (size_t i = 0; i < heading->count; i++)
        table->columns[i] = split_heading(heading->cells[i]);
    if (!count_cells(table, err))
        return false;
    use_columns(table);
    return decimal_mark_find(table, err) && amounts_check(table, err);
}

void figure_to_base_unit(struct figure *figure)
{
    struct unit unit;

    if (!unit_find_users(figure->unit, &unit))
        return;
    figure->value = unit_apply(unit, PREFIXES_DECIMAL, figure->value);
    figure->written_unit = figure->unit;
    figure->unit = slice_of(unit.base);
}

static void add_figure(struct figure_table *table, const struct grid_row *row, size_t column,
                       struct figure figure, struct figures *figures)
{
    const struct slice cell = grid_cell(row, column);
    struct amount amount;

    if (cell_to_amount(cell, &amount))
        figure.unit = amount.unit;
    if (figure.metric.length == 0) {
        report_warn(table->notes, row->line, "a row that names no metric was left out");
    } else if (!cell_to_number(amount.number, table->decimal_mark, &figure.value)) {
        report_warn(table->notes, row->line, "%s: \"%s\" has no number (\"%s\") and was left out",
                    slice_excerpt(table->arena, figure.test),
                    slice_excerpt(table->arena, figure.metric), slice_excerpt(table->arena, cell));
    } else {
        figure_to_base_unit(&figure);
        ARRAY_APPEND(table->arena, figures, figure);
    }
}

static bool read_long_row(struct figure_table *table, const struct grid_row *row,
                          struct figures *figures, struct error *err)
{
    const size_t *places = table->places;
    const struct slice better = grid_cell(row, places[COLUMN_BETTER]);
    const struct slice unit = grid_cell(row, places[COLUMN_UNIT]);
    const struct figure figure = {
        .test = grid_cell(row, places[COLUMN_TEST]),
        .metric = grid_cell(row, places[COLUMN_METRIC]),
        .unit = unit.length > 0 ? unit : table->columns[places[COLUMN_VALUE]].unit,
        .direction = slice_is_ignoring_case(better, "higher")  ? DIRECTION_HIGHER
                     : slice_is_ignoring_case(better, "lower") ? DIRECTION_LOWER
                                                               : DIRECTION_UNSTATED,
    };

    if (better.length > 0 && figure.direction == DIRECTION_UNSTATED)
        return error_set(err, ERROR_MALFORMED, row->line,
                         "\"better\" is \"%s\", but must be \"higher\", \"lower\" or empty",
                         slice_excerpt(table->arena, better));
    add_figure(table, row, places[COLUMN_VALUE], figure, figures);
    return true;
}

/* False if the table names its tests, and this row has no name. */
static bool name_wide_row(struct figure_table *table, const struct grid_row *row,
                          struct slice *test)
{
    struct buffer name = buffer_in(table->arena);
    bool has_names = false;

    for (size_t i = 0; i < row->count; i++) {
        if (table->columns[i].use != USE_NAME)
            continue;
        has_names = true;
        if (name.length > 0 && row->cells[i].length > 0)
            buffer_add_char(&name, '/');
        buffer_add(&name, row->cells[i]);
    }
    *test = buffer_slice(&name);
    return name.length > 0 || !has_names;
}

static void read_wide_row(struct figure_table *table, const struct grid_row *row,
                          struct figures *figures)
{
    struct slice test;

    if (!name_wide_row(table, row, &test)) {
        report_warn(table->notes, row->line, "a row that names no test was left out");
        return;
    }

    const struct slice unit = grid_cell(row, table->places[COLUMN_UNIT]);
    const bool is_rate =
        unit.length > 0 && metric_is_better_higher("", slice_copy(table->arena, unit));
    /* One warning stands for all the cells that a short row lacks. */
    for (size_t i = 0; i <= row->count && i < table->grid.heading.count; i++) {
        const struct csv_column *column = &table->columns[i];
        if (column->use == USE_FIGURES)
            add_figure(table, row, i,
                       (struct figure){test, column->name, .unit = column->unit,
                                       .direction = is_rate && i == table->places[COLUMN_VALUE]
                                                        ? DIRECTION_HIGHER
                                                        : DIRECTION_UNSTATED},
                       figures);
        else if (i == row->count)
            report_warn(table->notes, row->line, "the row ends before column %zu", i + 1);
    }
}

bool figure_table_read_row(struct figure_table *table, const struct grid_row *row,
                           struct figures *figures, struct error *err)
{
    if (!table->is_long)
        read_wide_row(table, row, figures);
    else if (!read_long_row(table, row, figures, err))
        return false;
    return arena_within_budget(table->arena, 0, err);
}
