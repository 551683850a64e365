#include "parsers/formats/csv/decimal_mark.h"

#include "parsers/formats/csv/numbers.h"

struct witness {
    struct slice cell;
    size_t line;
};

/* The first numbers that only one decimal mark can explain, and that either can. */
struct witnesses {
    struct witness of_point, of_comma, either_with_comma, either_with_point;
};

static void hear(struct witnesses *witnesses, struct slice cell, size_t line)
{
    double by_point = 0;
    double by_comma = 0;
    struct amount amount;

    cell_to_amount(cell, &amount);

    const bool fits_point = cell_to_number(amount.number, '.', &by_point);
    const bool fits_comma = cell_to_number(amount.number, ',', &by_comma);
    struct witness *witness = !fits_comma                 ? &witnesses->of_point
                              : !fits_point               ? &witnesses->of_comma
                              : slice_contains(cell, ",") ? &witnesses->either_with_comma
                                                          : &witnesses->either_with_point;

    if (!witness->line && (fits_point != fits_comma || by_point != by_comma))
        *witness = (struct witness){cell, line};
}

bool decimal_mark_find(struct figure_table *table, struct error *err)
{
    const struct grid *grid = &table->grid;
    struct witnesses seen = {0};

    for (size_t i = 0; i < grid->rows.count; i++)
        for (size_t k = 0; k < grid->rows.items[i].count; k++)
            if (table->columns[k].use == USE_FIGURES)
                hear(&seen, grid->rows.items[i].cells[k], grid->rows.items[i].line);
    if (seen.of_point.line && seen.of_comma.line)
        return error_set(err, ERROR_MALFORMED, seen.of_comma.line,
                         "\"%.*s\" has a decimal comma, but \"%.*s\" on line %zu a decimal point; "
                         "use one of them throughout",
                         SLICE_PRINTF(seen.of_comma.cell), SLICE_PRINTF(seen.of_point.cell),
                         seen.of_point.line);

    const bool is_sure = seen.of_point.line || seen.of_comma.line;
    const bool is_comma =
        is_sure ? seen.of_comma.line : grid->separator == ';' && seen.either_with_comma.line;
    const struct witness *doubt = seen.either_with_comma.line || grid->separator != ';'
                                      ? &seen.either_with_comma
                                      : &seen.either_with_point;
    table->decimal_mark = is_comma ? ',' : '.';
    if (!is_sure && doubt->line)
        report_warn(table->notes, doubt->line,
                    "\"%.*s\" can be read in two ways, and \"%c\" was taken for the decimal mark; "
                    "if that is wrong, save the numbers without grouping, with a decimal point",
                    SLICE_PRINTF(doubt->cell), table->decimal_mark);
    return true;
}
