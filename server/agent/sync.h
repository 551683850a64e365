/* sync.h - gives a suite the commits of this clone that it lacks, and the default branch's tip. */
#pragma once

#include "agent/checkout.h"
#include "client/remote.h"

struct sync {
    struct remote *remote;
    const char *suite;
    struct strings heads;                 /* full hashes, whose history is sent... */
    struct default_branch default_branch; /* ...as is this one's; without a name, the suite's */
    const struct checkout *dirty;         /* a modified checkout to send as a commit, or NULL */
    const char *run_branch;               /* of the run that is about to be stored, or NULL */
    bool is_forced;                       /* the tip holds whatever the main line is now */

    /* The outcome. */
    size_t added;            /* commits that were new to the suite */
    const char *main_branch; /* the suite's name for the default branch, or NULL */
    const char *main_tip;    /* NULL if the suite has no main line yet */
    bool has_gaps;           /* the suite lacks parents that this clone lacks too */
};

/* Takes one request if nothing is new, and shows progress if much is. Memory grows by a few words
 * for each commit that is sent. What was sent before a failure stays, and the next call goes on
 * from there. A server without the route gives ERROR_NOT_FOUND. */
bool sync_run(struct arena *arena, struct sync *sync, struct error *err);
