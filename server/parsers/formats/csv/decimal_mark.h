/* decimal_mark.h - whether a table writes "1.5" or "1,5". */
#pragma once

#include "parsers/formats/csv/figures.h"

/* Sets the table's `decimal_mark` from its columns of figures. A table with both is refused. */
bool decimal_mark_find(struct figure_table *table, struct error *err);
