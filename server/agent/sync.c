/* sync.c - the steps of a sync, and which tip it claims for the main line. */
#include "agent/sync.h"

#include "agent/git.h"
#include "agent/sync_history.h"
#include "base/json_reader.h"
#include "base/terminal.h"

#include <assert.h>

static bool read_setting(struct session *session, const char **name, struct error *err)
{
    struct buffer path = remote_suite_path(session->arena, session->sync->suite, "");
    const json_t *suite = remote_json(session->sync->remote, session->arena,
                                      &(struct remote_call){.path = buffer_string(&path)}, err);

    *name = json_member_string(suite, "default_branch");
    return suite != NULL;
}

/* The suite's name for the default branch holds if this clone knows none, and also if the server
 * did not take ours: in a clone from before the branch was renamed, or if an admin chose another.
 */
static bool follow_suite(struct session *session, struct error *err)
{
    struct default_branch *branch = &session->sync->default_branch;
    const char *name = session->sync->main_branch;
    const char *tip = session->sync->main_tip;
    const bool was_taken = tip && (!name || slice_is(slice_of(branch->name), name));

    if (branch->job.is_request || (branch->name && (!branch->tip || was_taken)))
        return true;
    if (!tip && !read_setting(session, &name, err))
        return false;
    default_branch_follow(session->arena, branch, name, tip);
    if (!session->sync->is_forced)
        branch->tip = default_branch_vouch(session->arena, branch, tip);
    if (!branch->tip ||
        (slice_is(slice_of(tip), branch->tip) && (!name || strcmp(name, branch->name) == 0)))
        return true;
    session->has_claimed = false;
    return sync_send_heads(session, &(struct strings){0}, err);
}

static bool send_dirty(struct session *session, const struct checkout *dirty, struct error *err)
{
    struct slice parent = slice_of(dirty->commit);
    struct git_commits commits = {0};

    if (!git_read_commits(session->arena, parent, &commits, err))
        return false;
    assert(commits.count == 1);
    commits.items[0] = (struct git_commit){.id = slice_of(dirty->revision),
                                           .parents = {&parent, 1, 1},
                                           .time = commits.items[0].time,
                                           .subject = SLICE("Uncommitted changes")};
    return session_post(session, session->arena, &commits, NULL, err) != NULL;
}

/* A clone of a fork asks where the main line is before it claims a tip. */
static bool leave_out_fork(struct session *session, struct error *err)
{
    struct sync *sync = session->sync;

    if (sync->is_forced || !default_branch_upstream(session->arena, &sync->default_branch))
        return true;
    session->has_claimed = true;
    if (!session_post(session, session->arena, NULL, NULL, err))
        return false;
    session->has_claimed = false;
    sync->default_branch.tip =
        default_branch_vouch(session->arena, &sync->default_branch, sync->main_tip);
    return true;
}

/* The server cannot tell a history that was replaced whole from another repository's. */
static bool confirm_replacement(struct session *session, struct error *err)
{
    struct sync *sync = session->sync;

    if (!default_branch_has_replaced(session->arena, &sync->default_branch, sync->main_tip))
        return true;
    sync->is_forced = true;
    session->has_claimed = false;
    return session_post(session, session->arena, NULL, NULL, err) != NULL;
}

/* A project that has moved must hear why its runs are off the main line. */
static void warn_of_other_repository(const struct session *session)
{
    const struct sync *sync = session->sync;
    struct arena *arena = session->arena;

    if (sync->added > 0 && default_branch_may_claim(&sync->default_branch) && session->repository &&
        session->followed && strcmp(session->repository, session->followed) != 0 &&
        !git_is_ancestor(arena, sync->default_branch.tip, git_resolve(arena, sync->main_tip)))
        terminal_note(
            "warning: the suite follows the repository \"%s\", so this clone of \"%s\" did "
            "not move its main line; if the project has moved, run \"perfledger sync --force\"",
            session->followed, session->repository);
}

bool sync_run(struct arena *arena, struct sync *sync, struct error *err)
{
    struct session session = {.arena = arena,
                              .sync = sync,
                              .gaps = buffer_in(arena),
                              .repository =
                                  git_remote_repository(arena, sync->default_branch.remote)};

    if (!leave_out_fork(&session, err) || !sync_send_heads(&session, &sync->heads, err) ||
        !sync_fill_gaps(&session, err) || !follow_suite(&session, err) ||
        !confirm_replacement(&session, err))
        return false;
    warn_of_other_repository(&session);
    return !sync->dirty || send_dirty(&session, sync->dirty, err);
}
