/* amounts.h - the doubts about columns whose cells carry units, such as "12 ms". */
#pragma once

#include "parsers/formats/csv/figures.h"

/* Refuses a column of figures whose units disagree, or that may as well name the tests. The uses
 * of the columns and the decimal mark must be settled. */
bool amounts_check(const struct figure_table *table, struct error *err);

/* Whether a column's heading is a figure like those below it. */
bool amounts_continue_heading(const struct figure_table *table, size_t place);
