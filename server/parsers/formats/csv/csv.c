/* A person's own table, with one figure in a row (the long form) or one test (the wide form). */
#include "parsers/formats/csv/figures.h"
#include "parsers/formats/csv/numbers.h"
#include "parsers/text/diagnostics.h"

/* So many of the rows must have figures, and fit under the heading. */
enum { LEAST_TABLE_PERCENT = 50 };

static bool has_figure(const struct grid_row *row)
{
    for (size_t i = 1; i < row->count; i++)
        if (cell_is_figure(row->cells[i]) || cell_resembles_figure(row->cells[i]))
            return true;
    return false;
}

static bool looks_like_table(const struct figure_table *table)
{
    const struct grid *grid = &table->grid;
    size_t fitting = 0;

    if (table->is_long)
        return true;
    /* A script's printf() pads its columns and repeats its heading; a spreadsheet does not. */
    if (grid->separator == '\t' && (grid->is_padded || grid->repeats_heading))
        return false;
    for (size_t i = 0; i < grid->rows.count; i++)
        fitting += has_figure(&grid->rows.items[i]);
    return 100 * fitting >= LEAST_TABLE_PERCENT * (grid->rows.count + grid->heading.line / 4) &&
           !cell_is_number(grid->heading.cells[grid->heading.count - 1]);
}

static bool is_table(struct slice head, bool must_be_long)
{
    const struct slice text = slice_trim_start(head);

    if (text.length == 0 || strchr("{[<", text.data[0]) || memchr(text.data, '\0', text.length))
        return false;

    struct arena *arena = arena_new();
    struct figure_table table = {.arena = arena};
    struct error ignored;
    bool is_one = grid_read(arena, grid_head_text(arena, head), true, &table.grid, &ignored);
    if (is_one) {
        figure_table_find_roles(&table);
        is_one =
            must_be_long ? table.is_long && table.grid.heading.line == 1 : looks_like_table(&table);
    }
    arena_free(arena);
    return is_one;
}

/* Only the long form's heading is a signature; any data may have the shape of the wide form. */
static bool csv_detect(struct slice head)
{
    return is_table(head, true);
}

static bool csv_guess(struct slice head)
{
    return is_table(head, false);
}

/* The first row whose cell differs from that of the first row, or NULL. */
static const struct grid_row *find_other(const struct grid *grid, size_t column)
{
    for (size_t i = 1; i < grid->rows.count; i++)
        if (grid->rows.items[i].count > 1 && !slice_equal(grid_cell(&grid->rows.items[i], column),
                                                          grid_cell(&grid->rows.items[0], column)))
            return &grid->rows.items[i];
    return NULL;
}

static bool check_is_one_run(const struct figure_table *table, struct error *err)
{
    const struct grid *grid = &table->grid;

    for (size_t role = COLUMN_REVISION; role < COLUMN_ROLES; role++) {
        const size_t column = table->places[role];
        const struct grid_row *other = find_other(grid, column);
        if (!other || (role == COLUMN_DATE && table->places[COLUMN_REVISION] != NO_COLUMN))
            continue;

        const char *message = arena_printf(
            table->arena,
            "column \"%s\" has both \"%s\" and \"%s\", but an upload is one run; store a history "
            "with perfledger import-history",
            slice_excerpt(table->arena, grid->heading.cells[column]),
            slice_excerpt(table->arena, grid_cell(&grid->rows.items[0], column)),
            slice_excerpt(table->arena, grid_cell(other, column)));
        if (table->is_history && role != COLUMN_DATE)
            return error_set(err, ERROR_MALFORMED, other->line, "%s", message);
        report_warn(table->notes, other->line, "%s", message);
    }
    return true;
}

static bool csv_parse(struct parse_job *job, struct error *err)
{
    struct figure_table table = {.arena = job->arena, .notes = job->report};
    struct figures figures = {0};

    if (!figure_table_open(&table, job->source, err) || !check_is_one_run(&table, err))
        return false;
    for (size_t i = 0; i < table.grid.rows.count; i++) {
        figures.count = 0;
        if (!figure_table_read_row(&table, &table.grid.rows.items[i], &figures, err))
            return false;
        for (size_t k = 0; k < figures.count; k++) {
            const struct figure *figure = &figures.items[k];
            struct measurement *measurement =
                report_add_sample(job->report, figure->test, figure->metric,
                                  slice_copy(job->arena, figure->unit), figure->value);
            measurement_state(measurement, QUANTITY_OTHER, figure->direction);
            measurement_state_written_unit(job->report, measurement, figure->written_unit);
        }
    }
    if (job->report->measurements.count > 0)
        return true;
    if (job->report->warnings.count > 0)
        return refuse_with_first_warning(job->report, "the table has no figures", err);
    return error_set(err, ERROR_MALFORMED, table.grid.heading.line,
                     "the table has no figures: no column after the first holds a number");
}

const struct format csv_format = {
    .name = "csv",
    .summary = "Your own table of figures, separated by commas, semicolons or tabs",
    .detect = csv_detect,
    .guess = csv_guess,
    .parse = csv_parse,
};
