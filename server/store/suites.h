/* suites.h - suites, and the locks that order changes to one.
 *
 * Locks last until the transaction ends, and are taken in this order:
 *   1. the suite: shared by uploads and merges, exclusive for whoever renames or deletes in it
 *   2. a machine's name, by an upload to that machine or a merge of it
 *   3. the suite's row, by whoever adds a name or takes a public id */
#pragma once

#include "base/slice.h"
#include "model/revision.h"
#include "store/db/db.h"

/* The branch of runs that were sent for the main line, at a commit that it does not hold. No branch
 * of git can have this name. */
#define OFF_MAIN "(off main)"

struct suite {
    int64_t id;
    const char *name;
    enum revision_order order;
    const char *default_branch; /* NULL means "main" or "master" */
    const char *commit_url;     /* with "{revision}" in it, or NULL */
    const char *source_url;     /* with "{file}" in it, or NULL */
    bool strict;                /* refuses metrics that it does not have */
    bool examine_all_runs;      /* even those sent with LNT's ignore_regressions */
    const char *order_fields;   /* the keys of an LNT run that make its revision, joined by "," */
    const char *lnt_fields;     /* JSON: what an LNT schema declared */
    int64_t catalog_version;
    int64_t last_revision;
    int64_t last_run;
    int64_t created_at;

    /* Its commit graph. */
    bool has_commits;
    bool has_measured_commits; /* one of its revisions is a commit */
    const char *main_tip;      /* NULL until a sender has named one */
    const char *awaited_tip;   /* named before its commit came, or NULL */
    const char *awaited_branch;
    struct strings former_branches; /* names that the default branch had, and that still mean it */
    const char *repository;         /* that the main line follows, as "owner/name"; or NULL */
    bool is_sure_of_repository;     /* its own CI has named it, or a forced sync */
    bool default_branch_is_set;     /* by an admin, and not by a sender of commits */
};

struct suites {
    ARRAY_FIELDS(struct suite);
};

/* ERROR_NOT_FOUND if there is none. */
bool suite_find(struct db *db, const char *name, struct suite *suite, struct error *err);

/* The same, but it is read along with the next statement. Its id is 0 if there is none. */
bool suite_find_deferred(struct db *db, const char *name, struct suite *suite, struct error *err);

/* The suite that has a machine; ERROR_NOT_FOUND if the machine is gone. */
bool suite_of_machine(struct db *db, int64_t machine_id, struct suite *suite, struct error *err);

/* All suites, by name, except the stock ones (nts, compile, link) that nobody has used yet. */
bool suites_list(struct db *db, struct suites *suites, struct error *err);

/* Whether it is one of those unused stock suites. */
bool suite_is_dormant(struct db *db, const struct suite *suite, bool *is_dormant,
                      struct error *err);

/* Refuses a name that no suite can have. */
bool suite_check_name(struct arena *arena, const char *name, struct error *err);

/* Finds the suite or creates it; `created` may be NULL. Refuses a name that cannot be one. A stock
 * suite that was deleted comes back with its metrics. */
bool suite_ensure(struct db *db, const char *name, struct suite *suite, bool *created,
                  struct error *err);

/* Writes the settings, and moves runs to where a new order or default branch puts them. Needs the
 * exclusive lock. */
bool suite_update(struct db *db, struct suite *suite, struct error *err);

/* Sets `*notice` to a sentence that says why recent runs are not examined, or to NULL if they are.
 */
bool suite_detection_notice(struct db *db, const struct suite *suite, const char **notice,
                            struct error *err);

/* Makes the public ids that are handed out from now on higher than these, so that an import finds
 * its own free. */
bool suite_reserve_ids(struct db *db, const struct suite *suite, int64_t machine, int64_t revision,
                       int64_t run, struct error *err);

/* Deletes the suite and all it holds. Needs the exclusive lock. */
bool suite_delete(struct db *db, const struct suite *suite, struct error *err);

/* Locks 1 and 2 for an upload. They go by name, so the suite and machine need not exist yet. */
bool suite_lock_for_upload(struct db *db, const char *name, const char *machine, struct error *err);

/* Lock 1, shared. */
bool suite_lock_shared(struct db *db, const char *name, struct error *err);

/* Lock 1, exclusive. Read the suite after taking it. */
bool suite_lock_exclusively(struct db *db, const char *name, struct error *err);

/* Lock 3. Reads the suite afresh. */
bool suite_lock_names(struct db *db, struct suite *suite, struct error *err);

/* The same, but along with the next statement, which runs under the lock. Needs lock 1. */
bool suite_lock_names_deferred(struct db *db, struct suite *suite, struct error *err);

/* The names of branches that mean the main line. */
static inline struct strings suite_main_branches(struct arena *arena, const struct suite *suite)
{
    struct strings names = {0};

    ARRAY_APPEND(arena, &names, suite->default_branch ? suite->default_branch : "main");
    if (!suite->default_branch)
        ARRAY_APPEND(arena, &names, "master");
    for (size_t i = 0; i < suite->former_branches.count; i++)
        ARRAY_APPEND(arena, &names, suite->former_branches.items[i]);
    return names;
}

/* A branch (or NULL) as it is stored: "" for the main line. */
const char *suite_branch(const struct suite *suite, const char *branch);

/* The same for a run, whose revision may be a commit that is off the main line. */
const char *suite_run_branch(const struct suite *suite, const char *given_branch, bool is_off_main);
