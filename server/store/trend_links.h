/* trend_links.h - how the tests at a measured revision have moved since each was last measured.
 *
 * Links are stored with the revision's levels, and go when those do. Only the machine's detection
 * job writes them. service/trend_links.h says whether a stored one still holds. */
#pragma once

#include "store/levels.h"

/* Tests whose last level is equally far back. */
struct link_group {
    size_t distance; /* in measured revisions */
    size_t tests;
};

/* Steps that have no ratio, since one of their two levels is zero or less. */
struct zero_steps {
    size_t from_zero;  /* to a level above it */
    size_t to_zero;    /* from a level above it */
    size_t below_zero; /* with a negative level at either end */
    size_t for_worse;  /* those of all three that went against their test's direction */
};

/* One metric. Only levels above zero have logarithms and are in groups. */
struct metric_link {
    uint32_t metric;
    uint32_t last_test;  /* the highest slot with a level */
    uint64_t directions; /* a fingerprint of the directions of the tests up to that one */
    size_t tests;        /* above zero */
    size_t zeros;        /* tests at zero exactly */
    struct zero_steps zero_steps;
    double log_sum;   /* of the levels above zero */
    double worsening; /* the sum of log(level / last level), negated where higher is better */
    ARRAY(struct link_group) groups;
};

struct trend_link {
    size_t span;                       /* how many earlier revisions it depends on */
    uint64_t fingerprint;              /* of their runs and its own; 0 if there is no link */
    ARRAY(struct metric_link) metrics; /* those that were measured, by slot */
};

/* Sets `links[i]` for each of some neighbouring revisions that has a stored link. It keeps only
 * `metric`, or for MAP_ABSENT all metrics without their groups. */
bool trend_links_read(struct db *db, int64_t machine_id, const struct measured_revision *revisions,
                      size_t count, uint32_t metric, struct trend_link *links, struct error *err);

bool trend_link_write(struct db *db, int64_t machine_id, int64_t measured_id,
                      const struct trend_link *link, struct error *err);

/* The first series of each block in which one of these stored revisions has levels; ascending. */
bool trend_link_blocks(struct db *db, int64_t machine_id, const struct measured_revision *revisions,
                       size_t count, struct integers *firsts, struct error *err);
