/* numbers.h - numbers as people write them, with either decimal mark and with groups of digits. */
#pragma once

#include "base/slice.h"

/* `mark` is '.' or ','. The other one, a space or an apostrophe may group digits. */
bool cell_to_number(struct slice cell, char mark, double *value);

/* Whether it is a number with either mark. */
bool cell_is_number(struct slice cell);

/* A cell such as "12 ms". Both parts point into it. */
struct amount {
    struct slice number, unit;
    bool has_known_unit; /* one of model/unit.h, or a quotient with one, such as "req/s" */
};

/* Whether a cell is a number and a unit. An unknown unit counts only after a space or a fraction,
 * since "1080p" is a name. If it is not, `number` is the whole cell and `unit` is empty. */
bool cell_to_amount(struct slice cell, struct amount *amount);

/* Whether it is a number, with or without a known unit. */
bool cell_is_figure(struct slice cell);

/* Whether it speaks of a figure but is none, as "1m30s", "<1 ms" and "12 +/- 1" do. */
bool cell_resembles_figure(struct slice cell);
