/* default_branch.h - the project's default branch and its tip, as far as this clone can tell. */
#pragma once

#include "agent/ci.h"

/* The tip is the commit that the CI builds for the branch, or the remote's branch, or in a
 * repository without a remote the local one. */
struct default_branch {
    const char *name; /* NULL if it is not known */
    const char *tip;  /* NULL if this clone cannot vouch for one */

    /* What the answer rests on. */
    struct ci_job job;
    const char *remote; /* or NULL */
};

/* The branch that the remote's HEAD names, or else the CI. */
struct default_branch default_branch_find(struct arena *arena);

/* Takes a suite's word instead: its name for the branch and its tip, of which either may be NULL.
 */
void default_branch_follow(struct arena *arena, struct default_branch *branch, const char *name,
                           const char *tip);

/* Takes the first of the usual names that has a tip, if there is one. */
void default_branch_guess(struct arena *arena, struct default_branch *branch);

/* Whether a server may file the runs of a branch on the main line, as it does for NULL. */
bool default_branch_may_be(const struct default_branch *branch, const char *name);

/* The tip of the same branch at the remote "upstream", if this clone's own remote may be a fork of
 * that with commits of its own; otherwise NULL. */
const char *default_branch_upstream(struct arena *arena, const struct default_branch *branch);

/* Whether there is a tip to tell the server of. The job of a pull request tells none. */
bool default_branch_may_claim(const struct default_branch *branch);

/* Whether this is a CI job of the default branch, and the tip is the commit that it builds. */
bool default_branch_is_built(const struct default_branch *branch);

/* Whether this clone saw the branch go from the commit `former` to a history unrelated to it. */
bool default_branch_has_replaced(struct arena *arena, const struct default_branch *branch,
                                 const char *former);

/* The newest commit that is surely on the main line of a suite that has this tip, or NULL. That is
 * the branch's own tip, unless it is a fork's and the suite has none of the fork's commits. */
const char *default_branch_vouch(struct arena *arena, const struct default_branch *branch,
                                 const char *suite_tip);
