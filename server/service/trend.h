/* trend.h - how one metric of a machine has moved through history, over all of its tests.
 *
 * The trend is a chained geometric mean. At each revision, every test is set against its own last
 * level, and one that is absent for a while keeps that level. So a test that is added, removed or
 * absent causes no step, and one that comes back slower counts. docs/reports.md has the method. */
#pragma once

#include "store/catalog/catalog.h"
#include "store/runs.h"
#include "store/trend_links.h"

struct trend_request {
    int64_t machine_id;
    uint32_t metric;              /* the slot of a metric of numbers */
    struct history_range range;   /* `last` counts the machine's revisions */
    const struct integers *tests; /* slots; NULL for all */
};

struct trend_point {
    const char *revision;
    int64_t revision_number;
    struct slice position;
    int64_t run_id;  /* the storage id of the revision's newest run */
    double index;    /* it starts at 1; the quotient of two is the change between them */
    double value;    /* the index, scaled to end at the tests' geometric mean; NaN without a unit */
    size_t tests;    /* that have a level above zero here */
    size_t compared; /* those of them that had an earlier one */
};

/* A point for each revision of the range at which the metric was measured, in history's order. */
struct trend {
    ARRAY_FIELDS(struct trend_point);

    /* Of the index. Where tests differ, a test for which higher is better counts by its inverse,
     * and it is lower, or unknown if that of any test is. */
    enum direction direction;
    const char *unit; /* of `value`; NULL if the tests differ in unit or direction */

    struct zero_steps zero_steps; /* after the first point; the index cannot show them */
    double change;       /* from the first point to the last; NaN if there is such a step */
    double ratio_change; /* the same of the steps that have a ratio; NaN if there are none */
};

/* Whether more of the steps without a ratio were for the worse than for the better. */
bool trend_zeros_worsen(const struct trend *trend);

/* The result is in the transaction's arena. It is the same before and after detection has run. */
bool trend_read(struct db *db, const struct catalog *catalog, const struct trend_request *request,
                struct trend *trend, struct error *err);
