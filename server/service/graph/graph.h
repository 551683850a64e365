/* graph.h - what a suite knows of its repository: taking in commits, and asking about ancestry. */
#pragma once

#include "store/commits.h"
#include "store/regressions.h"

/* What the sender knows of its repository. */
enum repository_role { REPOSITORY_UNKNOWN, REPOSITORY_PROJECT, REPOSITORY_FORK };

struct graph_upload {
    struct commits commits; /* in any order; they may be stored already */
    const char *branch;     /* the default branch, or NULL */
    const char *tip;        /* its newest commit as the sender sees it, or NULL */
    bool is_forced;         /* the tip holds whatever the main line is now */
    const char *repository; /* whose tip it is, as "owner/name"; or NULL */
    const char *run_branch; /* of the run that the sender is about to store, or NULL */
    enum repository_role role;
    struct strings asked; /* ids that the sender would like to know about */
};

struct graph_receipt {
    struct suite suite;
    size_t added;
    struct strings missing; /* those asked about that are not stored */
    struct strings gaps;    /* some parents that have not come, the newest first */
};

/* Stores commits in the suite `name`, which is made if need be, moves its main line, and puts its
 * revisions where they now belong. A cycle, or parents that differ from the stored ones, is
 * ERROR_CONFLICT. Needs a DB_WRITE transaction. */
bool graph_add(struct db *db, const char *name, struct graph_upload *upload,
               struct graph_receipt *receipt, struct error *err);

/* The newest commit of the main line that is `commit` or its ancestor. Its id stays NULL if a gap
 * in the graph hides it. */
bool graph_fork_point(struct db *db, const struct suite *suite, const struct commit *commit,
                      struct commit *fork_point, struct error *err);

/* The rank of a commit of the main line; ERROR_NOT_FOUND for any other name. */
bool graph_main_rank(struct db *db, const struct suite *suite, const char *id, int64_t *rank,
                     struct error *err);

/* The commits that `head` adds to `base`, along its first parents; empty if either is unknown. */
bool graph_commits_between(struct db *db, const struct suite *suite, const char *base,
                           const char *head, struct commit_range *range, struct error *err);

/* Fills in `regression->commits`, and the labels of its two revisions. */
bool graph_add_commits(struct db *db, const struct suite *suite, struct regression *regression,
                       struct error *err);
