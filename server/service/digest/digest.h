/* digest.h - what happened on a suite's main line between two times, and whether all is clear.
 * docs/reports.md gives the rules. */
#pragma once

#include "analysis/rhythm.h"
#include "service/trend.h"
#include "store/finding_summaries.h"
#include "store/machines.h"
#include "store/webhooks.h"

enum { DIGEST_USUAL_LIMIT = 10 };

struct digest_query {
    int64_t since, until;          /* from the first up to, but not including, the second */
    const struct machine *machine; /* NULL for all */
    size_t limit;                  /* of each list; 0 for the usual */

    /* Patterns, as a subscription has them. A trend is that of all tests, whatever `tests` holds.
     */
    struct strings machines, tests, metrics;
};

/* The worst few, of `total`. */
#define DIGEST_LIST(type)                                                                          \
    struct {                                                                                       \
        ARRAY_FIELDS(type);                                                                        \
        size_t total;                                                                              \
    }

/* A finding is in one of these at most. */
enum digest_section {
    DIGEST_NEW,
    DIGEST_STILL_OPEN, /* found before the period */
    DIGEST_FIXED,
    DIGEST_IMPROVED,
    DIGEST_SECTIONS
};

struct digest_finding {
    const struct machine *machine;
    const struct finding_summary *summary;
    ARRAY(struct digest_finding) others; /* less harmful ones of its revision and type */
};

struct digest_trend {
    const struct machine *machine;
    uint32_t metric;
    struct trend trend; /* with two points or more */
};

struct failing_test {
    const struct machine *machine;
    uint32_t test;
    const char *revision; /* the newest that ran it */
    bool is_new;          /* it did not fail at the last revision before the period */
};

struct quiet_machine {
    const struct machine *machine;
    const char *revision; /* its newest */
    int64_t last_run_at;  /* of those that were no backfill */
    struct rhythm rhythm;
    bool is_retired; /* quiet for so long that it no longer stands in the way of "all clear" */
};

/* Why finding no regression proves nothing. */
enum doubt {
    DOUBT_NOTHING_MEASURED,
    DOUBT_EVERY_TEST_FAILING,
    DOUBT_DETECTION_OFF,
    DOUBT_DETECTION_PENDING,
    DOUBT_TOO_FEW_REVISIONS,
    DOUBT_TESTS_MISSING,
    DOUBTS
};

enum digest_status {
    DIGEST_CLEAR,
    DIGEST_UNCHECKED, /* nothing was found, but there is a doubt */
    DIGEST_ATTENTION, /* regressions, failing tests or quiet machines */
};

struct suite_digest {
    const struct suite *suite;
    const struct catalog *catalog;
    struct digest_query query;
    enum digest_status status;

    DIGEST_LIST(struct digest_finding) findings[DIGEST_SECTIONS]; /* `total` counts others too */
    DIGEST_LIST(struct digest_trend) trends;
    struct integers main_metrics;           /* the slots of the few whose trends say the most */
    ARRAY(struct digest_trend) main_trends; /* all trends of those, whatever the limit */
    DIGEST_LIST(struct failing_test) failing;
    DIGEST_LIST(struct quiet_machine) quiet;
    size_t retired_machines; /* among the quiet */

    bool has_doubt[DOUBTS];
    DIGEST_LIST(const struct machine *) doubted[DOUBTS]; /* may be empty if nothing was measured */

    /* The machines that ran in the period, and the series of their newest revisions. */
    size_t measured_machines, checked_series, young_series;
};

/* Best in a DB_READ transaction. The digest lies in the transaction's arena, and points to `suite`
 * and to the query's machine. */
bool suite_digest_read(struct db *db, const struct suite *suite, const struct digest_query *query,
                       struct suite_digest *digest, struct error *err);
