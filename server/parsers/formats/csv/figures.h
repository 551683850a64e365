/* figures.h - what the columns of a person's own table mean, and the figures in its rows. */
#pragma once

#include "model/report.h"
#include "parsers/formats/csv/grid.h"

#define NO_COLUMN SIZE_MAX

/* The columns that are known by their headings. */
enum column_role {
    COLUMN_TEST,
    COLUMN_METRIC,
    COLUMN_VALUE,
    COLUMN_UNIT,
    COLUMN_BETTER,
    COLUMN_SAMPLE,
    COLUMN_REVISION, /* from here on they say where a row belongs in history */
    COLUMN_MACHINE,
    COLUMN_BRANCH,
    COLUMN_DATE,
    COLUMN_ROLES,
};

struct figure {
    struct slice test, metric, unit;
    double value;
    enum direction direction;
    struct slice written_unit; /* before figure_to_base_unit() */
};

struct figures {
    ARRAY_FIELDS(struct figure);
};

enum column_use { USE_NONE, USE_NAME, USE_FIGURES, USE_UNCLEAR };

struct csv_column {
    enum column_use use;
    struct slice name, unit; /* from its heading */

    /* How many of its cells are of each kind. */
    size_t numbers;
    size_t amounts;       /* such as "12 ms" */
    size_t known_amounts; /* those of them whose unit is known */
    size_t words;
    size_t near_figures; /* those of them such as "1m30s" */
};

struct figure_table {
    struct arena *arena;
    struct report *notes; /* takes the warnings */
    struct grid grid;
    size_t places[COLUMN_ROLES]; /* or NO_COLUMN */
    bool is_long;
    bool is_history; /* so its revisions, machines, branches and dates name no tests */
    char decimal_mark;

    struct csv_column *columns; /* private to this folder */
};

/* Finds the columns that are known by their headings, in a table that has its grid. */
void figure_table_find_roles(struct figure_table *table);

/* Reads the grid and settles the rest. Set `arena` and `notes` first, and `is_history` if it is
 * one even without revisions. */
bool figure_table_open(struct figure_table *table, struct source *source, struct error *err);

/* Adds a row's figures, in base units. Their texts last as long as the table. */
bool figure_table_read_row(struct figure_table *table, const struct grid_row *row,
                           struct figures *figures, struct error *err);

/* Converts a figure in a time, a size or bytes per second to "s", "B" or "B/s". */
void figure_to_base_unit(struct figure *figure);
