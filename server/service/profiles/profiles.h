/* profiles.h - a test's stored profiles: at one revision, between two sides, and over history. */
#pragma once

#include "analysis/profile_diff.h"
#include "analysis/summary.h"
#include "base/limits.h"
#include "service/compare/sides.h"
#include "store/details.h"

struct profile_query {
    const struct catalog *catalog;
    uint32_t test;     /* a slot */
    const char *event; /* NULL for the first that there is; heap profiles come last */
};

/* One profile for each test and event in some runs, without its content. */
bool profiles_list(struct db *db, const struct catalog *catalog, int64_t machine_id,
                   const struct run_places *runs, struct details *distinct, struct error *err);

/* A test's profiles in one run, one for each event; there may be none. */
bool profiles_of_run(struct db *db, const struct catalog *catalog, const struct run *run,
                     uint32_t test, struct profile_side *profiles, struct error *err);

/* The samples of a revision's runs pool, so their profiles add up. Incomplete profiles are left
 * out, unless there is no other: then the sum is the newest. */
struct profile_sum {
    struct profile *profile; /* counts as one recording, so that nothing divides the sum */
    size_t run_count, recording_count;
    struct strings events; /* all that the test has in those runs */
};

/* Here and below, ERROR_NOT_FOUND says what there is, or what to upload. */
bool profiles_sum(struct db *db, const struct profile_query *query, int64_t machine_id,
                  const struct run_places *runs, struct profile_sum *sum, struct error *err);

/* Counts each inlined frame for the function that holds its code. */
void profile_sum_drop_inlined(struct arena *arena, struct profile_sum *sum);

struct profile_comparison {
    struct sides sides;
    bool needs_only_functions; /* the profiles may then be flat copies, for profile_diff_functions()
                                */
    const char *source_url;    /* the suite's, or NULL */
    const char *test;
    const char *event;
    struct strings events;          /* that both sides have */
    struct profile_side base, head; /* one profile a run */
    struct profile_diff diff;       /* for the caller to make, which needs no database */
};

/* The comparison is empty but for its first two members. A side that has only an incomplete profile
 * is ERROR_CONFLICT. */
bool profiles_read_sides(struct db *db, const struct profile_query *query,
                         struct profile_comparison *compared, struct error *err);

/* A function's weight at one revision. Functions of one name count as one, as in a difference. */
struct function_point {
    const struct run_place *first; /* of its runs */
    struct integers runs;          /* their numbers */
    struct summary self; /* `n` and `mean` are of the recordings, the rest of the runs' means */
    double total, profile_total; /* means of the recordings */
};

struct function_series {
    const struct machine *machine; /* the caller sets these two */
    const char *function;
    const char *test, *event, *unit;
    ARRAY(struct function_point) points; /* oldest first */
};

/* Where debug information comes or goes in the range, an inlined function has no point at the
 * revisions without it, and any other counts what was inlined into it throughout.
 * More profiles than limits->rows are ERROR_TOO_LARGE. */
bool profiles_read_series(struct db *db, const struct suite *suite,
                          const struct profile_query *query, const struct history_range *range,
                          const struct limits *limits, struct function_series *series,
                          struct error *err);
