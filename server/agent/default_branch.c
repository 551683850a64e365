#include "agent/default_branch.h"

#include "agent/git.h"

static const char *const usual_names[] = {"main", "master", "trunk", "develop", NULL};

/* In a job, the branch may have moved on since, or the clone may hold no branch at all. */
static const char *tip_of(struct arena *arena, const struct default_branch *branch,
                          const char *name)
{
    const struct ci_job *job = &branch->job;
    const bool is_built = !job->is_request && slice_is(slice_of(job->branch), name);
    const char *built = is_built ? git_resolve(arena, job->commit) : NULL;

    if (built && !branch->remote)
        return built;

    const char *fetched = git_branch_tip(arena, branch->remote, name);
    return built && !git_is_ancestor(arena, built, fetched) ? built : fetched;
}

static void choose(struct arena *arena, struct default_branch *branch, const char *name)
{
    branch->name = name;
    branch->tip = tip_of(arena, branch, name);
}

/* A clone of someone's checkout has the branch that they were working on as the remote's HEAD. */
static const char *named_by_remote(struct arena *arena, const char *remote)
{
    const char *name = git_remote_head(arena, remote);

    if (!name || slice_is_one_of_ignoring_case(slice_of(name), usual_names) ||
        !git_remote_is_checkout(arena, remote))
        return name;
    for (const char *const *usual = usual_names; *usual; usual++)
        if (git_branch_tip(arena, remote, *usual))
            return NULL;
    return name;
}

struct default_branch default_branch_find(struct arena *arena)
{
    struct default_branch branch = {.job = ci_job_current(arena), .remote = git_remote(arena)};
    const char *name = branch.remote ? named_by_remote(arena, branch.remote) : NULL;

    if (name)
        choose(arena, &branch, name);
    /* After a branch is renamed, the remote's HEAD can name one that is gone. */
    if (!branch.tip)
        branch.name = NULL;
    if (!branch.name && branch.job.default_branch)
        choose(arena, &branch, branch.job.default_branch);
    return branch;
}

void default_branch_guess(struct arena *arena, struct default_branch *branch)
{
    /* A clone may have fetched "develop" alone, from a project that also has "main". */
    const size_t count = branch->remote || branch->job.branch ? 2 : COUNT_OF(usual_names) - 1;

    for (size_t i = 0; i < count && !branch->tip; i++) {
        branch->tip = tip_of(arena, branch, usual_names[i]);
        if (branch->tip)
            branch->name = usual_names[i];
    }
}

void default_branch_follow(struct arena *arena, struct default_branch *branch, const char *name,
                           const char *tip)
{
    if (!name) {
        default_branch_guess(arena, branch);
        return;
    }
    choose(arena, branch, name);
    if (branch->tip || branch->remote || !tip)
        return;

    /* With no remote to say so, a branch was renamed if it is gone and another goes on from it. */
    struct default_branch successor = *branch;
    default_branch_guess(arena, &successor);
    if (git_is_ancestor(arena, tip, successor.tip))
        *branch = successor;
}

bool default_branch_may_be(const struct default_branch *branch, const char *name)
{
    return !name || strcmp(name, "main") == 0 || strcmp(name, "master") == 0 ||
           slice_is(slice_of(branch->name), name) ||
           slice_is(slice_of(branch->job.default_branch), name);
}

const char *default_branch_upstream(struct arena *arena, const struct default_branch *branch)
{
    /* A job's own repository is the project, whatever else the job has fetched. */
    if (!branch->tip || branch->job.commit)
        return NULL;

    const char *tip = git_branch_tip(arena, "upstream", branch->name);
    return git_is_ancestor(arena, branch->tip, tip) ? NULL : tip;
}

bool default_branch_may_claim(const struct default_branch *branch)
{
    return branch->tip && !branch->job.is_request;
}

bool default_branch_is_built(const struct default_branch *branch)
{
    const struct ci_job *job = &branch->job;

    return branch->tip && job->commit && !job->is_request &&
           slice_is(slice_of(job->branch), branch->name) &&
           slice_starts_with(slice_of(branch->tip), job->commit);
}

bool default_branch_has_replaced(struct arena *arena, const struct default_branch *branch,
                                 const char *former)
{
    if (!branch->tip || !former || strcmp(former, branch->tip) == 0)
        return false;

    const char *commit = git_resolve(arena, former);
    const char *reference =
        branch->remote ? arena_printf(arena, "refs/remotes/%s/%s", branch->remote, branch->name)
                       : arena_printf(arena, "refs/heads/%s", branch->name);
    return commit && !GIT(arena, "merge-base", commit, branch->tip) &&
           slice_is(slice_of(GIT(arena, "merge-base", "--fork-point", reference, commit)), commit);
}

const char *default_branch_vouch(struct arena *arena, const struct default_branch *branch,
                                 const char *suite_tip)
{
    const char *upstream = suite_tip ? default_branch_upstream(arena, branch) : NULL;
    const char *known = upstream ? git_resolve(arena, suite_tip) : NULL;
    const char *shared = known ? GIT(arena, "merge-base", known, branch->tip) : NULL;

    if (!upstream || (shared && !git_is_ancestor(arena, shared, upstream)))
        return branch->tip;
    return GIT(arena, "merge-base", branch->tip, upstream);
}
