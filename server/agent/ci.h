/* ci.h - the CI systems that the agent knows, by their variables. */
#pragma once

#include "base/slice.h"

/* A condition is "NAME" for a variable that is set, or "NAME=PATTERN". Any member may be NULL. */
struct ci_system {
    const char *name;     /* starts the name of a machine */
    const char *signs[3]; /* conditions, of which any tells that this is the system */

    /* Names of variables. */
    const char *commit;
    const char *time;
    const char *default_branch;
    const char *event; /* the path of a JSON file about the repository and the job's cause */
    const char *branch;
    const char *other_branch; /* where `branch` is not always set */
    const char *source;       /* in a pull request, its branch... */
    const char *target;       /* ...and the one that it is to be merged into */

    /* Conditions. */
    const char *is_request; /* where `source` is also set outside a pull request */
    const char *is_tag;     /* where `branch` then holds the tag */
    const char *is_hosted;  /* the service lends the runner for one job */
    const char *is_self_hosted;
};

/* The system that runs this job; all NULL if there is none. */
struct ci_system ci_current(void);

/* NULL if the name is NULL, or the variable is unset or empty. */
const char *ci_variable(const char *name);

/* False for NULL. */
bool ci_holds(const char *condition);

/* What the job was started for, which need not be what it has checked out. Any text may be NULL. */
struct ci_job {
    const char *commit;
    const char *time;
    const char *branch; /* of a pull request, its own; NULL for a tag */
    const char *target; /* of a pull request */
    const char *default_branch;
    bool is_request;
    bool is_in_fork; /* the CI says that the job's repository is a fork */
};

/* All zero outside a CI. */
struct ci_job ci_job_current(struct arena *arena);
