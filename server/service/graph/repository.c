/* repository.c - which repository a suite follows. A fork's new commits look just like the
 * project's, so only the sender's address and its CI can tell them apart. */
#include "service/graph/growth.h"
#include "store/revisions.h"

/* A fork or a transfer changes only the owner. */
static bool has_same_name(const char *a, const char *b)
{
    const char *end_of_a = strrchr(a, '/');
    const char *end_of_b = strrchr(b, '/');

    return strcmp(end_of_a ? end_of_a + 1 : a, end_of_b ? end_of_b + 1 : b) == 0;
}

static bool joins_main_line(const struct growth *growth, const char *tip, bool *joins,
                            struct error *err)
{
    struct commit commit;
    struct commit shared = {0};

    if (!commit_find(growth->db, growth->suite, tip, &commit, err) ||
        (commit.id && !graph_fork_point(growth->db, growth->suite, &commit, &shared, err)))
        return false;
    *joins = shared.id != NULL;
    return true;
}

static void await_tip(struct growth *growth, const struct graph_upload *upload)
{
    growth->suite->awaited_tip = upload->tip;
    growth->suite->awaited_branch = upload->branch;
    growth->is_forced = upload->is_forced;
}

static void follow_repository(struct growth *growth, const struct graph_upload *upload)
{
    struct suite *suite = growth->suite;

    suite->repository = upload->repository;
    suite->is_sure_of_repository =
        upload->repository && (upload->is_forced || upload->role == REPOSITORY_PROJECT);
    await_tip(growth, upload);
}

static bool take_other_tip(struct growth *growth, const struct graph_upload *upload,
                           struct error *err)
{
    const struct suite *suite = growth->suite;
    const bool is_project = upload->role == REPOSITORY_PROJECT;
    const bool is_namesake = has_same_name(suite->repository, upload->repository);
    bool is_related = is_namesake;

    if (upload->role == REPOSITORY_FORK || (suite->is_sure_of_repository && !is_project))
        return true;
    if (!is_related && !joins_main_line(growth, upload->tip, &is_related, err))
        return false;
    if (is_related && (is_project || !is_namesake))
        follow_repository(growth, upload);
    else if (is_related)
        await_tip(growth, upload);
    return true;
}

/* A project may measure "develop" while its repository's default is "main". Following the latter
 * would take the whole history off the main line, so an admin's choice holds while it is in use. */
static bool is_overruled(const struct growth *growth, const struct graph_upload *upload,
                         bool *overruled, struct error *err)
{
    const struct suite *suite = growth->suite;

    *overruled = false;
    if (upload->is_forced || !suite->default_branch_is_set || !*suite_branch(suite, upload->branch))
        return true;
    *overruled = upload->run_branch && !*suite_branch(suite, upload->run_branch);
    return *overruled || default_branch_has_runs(growth->db, suite, overruled, err);
}

bool repository_take_tip(struct growth *growth, const struct graph_upload *upload,
                         struct error *err)
{
    struct suite *suite = growth->suite;
    bool overruled;

    if (!is_overruled(growth, upload, &overruled, err))
        return false;
    if (overruled)
        return true;
    if (upload->is_forced || !suite->repository || !suite->main_tip) {
        follow_repository(growth, upload);
    } else if (upload->repository && strcmp(upload->repository, suite->repository) != 0) {
        return take_other_tip(growth, upload, err);
    } else {
        suite->is_sure_of_repository |= upload->repository && upload->role == REPOSITORY_PROJECT;
        await_tip(growth, upload);
    }
    return true;
}
