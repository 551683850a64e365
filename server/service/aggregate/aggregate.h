/* aggregate.h - the samples of one metric, gathered into groups by machine, test and revision. */
#pragma once

#include "base/limits.h"
#include "service/aggregate/spill_file.h"
#include "store/catalog/catalog.h"
#include "store/machines.h"
#include "store/runs.h"

struct grouping {
    uint32_t metric; /* of numbers */
    bool by_machine;
    bool by_test;
    bool by_revision;

    struct machines machines;
    const struct integers *tests; /* slots; NULL for all */
    const char *revision_pattern; /* with "*" for any text; NULL lets all pass */
    struct history_range range;

    size_t groups_read; /* if not 0, the groups after so many may be left out */
};

/* Of the keys, those that the grouping does not go by are NULL. */
struct group {
    const struct machine *machine;
    const char *test;
    const char *revision;
    struct slice position;
    const char *unit;

    struct doubles samples; /* private; in the end, exactly one of the two has samples */
    struct spill spill;
};

struct groups {
    ARRAY_FIELDS(struct group);
    struct arena *arena; /* private */
    size_t most_held;
};

/* Sorted by machine, test and history. A group's tests are converted to one unit; if they cannot
 * be, that is ERROR_CONFLICT. The groups are in the transaction's arena, and outlast the
 * transaction. */
bool groups_gather(struct db *db, const struct catalog *catalog, const struct limits *limits,
                   const struct grouping *grouping, struct groups *groups, struct error *err);

bool group_summarize(const struct groups *groups, struct group *group, struct summary *summary,
                     struct error *err);
