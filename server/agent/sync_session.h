/* sync_session.h - the requests of one sync, and what their replies have told. */
#pragma once

#include "agent/git_commits.h"
#include "agent/sync.h"

struct session {
    struct arena *arena;
    struct sync *sync;
    bool has_claimed;       /* the server has been told of the default branch's present tip */
    struct buffer gaps;     /* of the last reply, one on each line */
    const char *repository; /* of this clone, or NULL */
    const char *followed;   /* the repository that the suite follows, or NULL */
};

/* Sends commits, and asks which of some ids the server lacks; either list may be NULL. The tip goes
 * again with any commits, which may be what proves it. The reply lives in `arena`; NULL on failure.
 */
const json_t *session_post(struct session *session, struct arena *arena,
                           const struct git_commits *commits, const struct slices *ask,
                           struct error *err);

static inline void add_id_line(struct buffer *lines, struct slice id)
{
    buffer_add(lines, id);
    buffer_add_char(lines, '\n');
}
