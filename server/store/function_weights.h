/* function_weights.h - the top functions of each profile, kept so that it is unpacked only once.
 *
 * The machine's detection job writes them. They go with their run, and outlast its profiles. */
#pragma once

#include "model/top_functions.h"
#include "store/details.h"
#include "store/levels.h"

/* `series` is that of the profile's total, or NO_SERIES if the profile is not to be followed. */
enum { NO_SERIES = -1 };
bool function_weights_write(struct db *db, int64_t machine_id, const struct detail *profile,
                            int64_t series, const struct top_functions *top, struct error *err);

/* Deletes what was written for runs that were being deleted at the time. */
bool function_weights_delete_orphans(struct db *db, int64_t machine_id, struct error *err);

/* Adds the series that have any. */
bool series_with_weights(struct db *db, int64_t machine_id, struct integers *series,
                         struct error *err);

struct run_weights {
    const char *revision;
    struct slice position;
    int64_t run_id, run_number;
    bool skips_detection;
    const char *event, *unit;
    struct top_functions top;
};

struct weight_history {
    ARRAY_FIELDS(struct run_weights);
};

/* Those of a series from `lead` profiled revisions before a position on, in the order of history.
 */
bool function_weights_read(struct db *db, int64_t machine_id, const char *branch, int64_t series,
                           struct slice position, size_t lead, struct weight_history *history,
                           struct error *err);

struct listed_function {
    const char *module;
    bool is_described; /* the module had debug information */
    double self, inclusive;
    double plain_self, plain_inclusive; /* without inlined frames */
    double profile_total;
    size_t recordings; /* that all these weights are the sum of */
};

/* Sets the entry of `found` for each of the profiles that lists the function, both with and without
 * inlined frames. The others are left as they are. */
bool function_weights_find(struct db *db, int64_t machine_id, const struct details *profiles,
                           const char *function, struct listed_function *found, struct error *err);
