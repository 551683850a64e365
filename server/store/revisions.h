/* revisions.h - the revisions of a suite, and where each stands in its order. */
#pragma once

#include "store/suites.h"

struct revision {
    int64_t number; /* the public id */
    const char *name;
    int64_t time;    /* as it was given, or TIMESTAMP_NONE */
    int64_t ordinal; /* or ORDINAL_NONE */
    int64_t arrived_at;
    struct slice position; /* in the suite's order */
    bool is_off_main; /* it is a commit that the main line does not hold, or lacks the ordinal that
                         its suite goes by */

    /* What LNT v5 clients say of it. Each is NULL or 0 if they have not. */
    const char *tag;
    const char *branch;
    const char *fields;    /* a JSON object */
    int64_t inactive_days; /* kept for them; nothing expires */
};

/* For other files of store/ that select revisions: the columns, and a row that begins with them. */
#define REVISION_SELECTION                                                                         \
    "number, name, revision_time, ordinal, arrived_at, position, is_off_main, tag, branch, "       \
    "fields, coalesce(inactive_days, 0)"
struct rows;
struct revision revision_from_row(const struct rows *rows, size_t row);

/* ERROR_NOT_FOUND if there is none. */
bool revision_find(struct db *db, const struct suite *suite, const char *name,
                   struct revision *revision, struct error *err);
bool revision_find_by_number(struct db *db, const struct suite *suite, int64_t number,
                             struct revision *revision, struct error *err);

/* Adds up to two of the suite's revisions and commits whose names are whole hashes that begin so.
 * It adds none if a revision or a branch has that very name, and asks nothing of the database
 * unless `prefix` is four or more hexadecimal digits. */
bool hashes_with_prefix(struct db *db, const struct suite *suite, const char *prefix,
                        struct strings *hashes, struct error *err);

/* Adds up to two of the revisions that have this tag. It adds none if a revision or a branch has
 * that very name. */
bool revisions_with_tag(struct db *db, const struct suite *suite, const char *tag,
                        struct strings *names, struct error *err);

/* Adds the names of the suite's revisions that stand for the same commit as `name`: its whole hash
 * and its short ones, the longest first. Unless the graph has the commit, `name` must be whole. */
bool revision_spellings(struct db *db, const struct suite *suite, const char *name,
                        struct strings *names, struct error *err);

/* Adds the position of each of these revisions, or an empty one if the suite lacks it. */
bool revisions_read_positions(struct db *db, const struct suite *suite, const struct strings *names,
                              struct slices *positions, struct error *err);

/* Where a range starts or ends that has this revision as its bound. A commit need not have been
 * measured, and in natural order a revision need not exist. */
bool revision_position(struct db *db, const struct suite *suite, const char *name, bool is_end,
                       struct slice *position, struct error *err);

/* Like revision_find(), but if there is none, `stored` is left without a name. */
bool revision_look_up(struct db *db, const struct suite *suite, const char *name,
                      struct revision *stored, struct error *err);

/* Adds the revision with this name, time, ordinal and arrival unless it is stored, and fills in the
 * rest. A positive number is kept for a new revision if it is free. A revision that had no time or
 * ordinal takes the given one, and its runs move. The suite and `stored` must have been read under
 * the lock on the suite's names. The caller must then reserve the number, by run_insert() or
 * suite_reserve_ids(). */
bool revision_ensure(struct db *db, struct suite *suite, const struct revision *stored,
                     struct revision *revision, struct error *err);

/* Stores the ordinal, tag, branch, fields and inactive_days of a revision that was found, moves its
 * runs to match, and reads it afresh. An ordinal that another revision of the branch has is
 * ERROR_CONFLICT. Needs the lock on the suite's names, or its exclusive lock. */
bool revision_update(struct db *db, struct suite *suite, struct revision *revision,
                     struct error *err);

struct revision_filter {
    const char *branch; /* "" for the main line */
    int64_t machine_id; /* or 0 for any */
    const char *search; /* a part of the name or tag, or NULL */
    struct slice after; /* list only what follows this position in the listing, unless empty */
    bool newest_first;
    size_t limit;
};

struct revision_list {
    ARRAY_FIELDS(struct revision);
};

/* The revisions that have runs on a branch. */
bool revisions_list(struct db *db, const struct suite *suite, const struct revision_filter *filter,
                    struct revision_list *list, struct error *err);

/* The branches beside the main line that have runs, by name. */
bool branches_list(struct db *db, const struct suite *suite, struct strings *branches,
                   struct error *err);

/* Whether a run of the main line was sent with the default branch's present name. */
bool default_branch_has_runs(struct db *db, const struct suite *suite, bool *has_runs,
                             struct error *err);

/* Adds the branches that the main line's runs were sent with. */
bool main_line_given_branches(struct db *db, const struct suite *suite, struct strings *branches,
                              struct error *err);
