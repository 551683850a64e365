#include "agent/checkout.h"

#include "agent/git.h"
#include "base/digest.h"
#include "model/revision.h"

enum { DIRTY_DIGEST_BYTES = 6, SHORT_HASH_DIGITS = 7 };

/* A pull request from a fork's own main branch must not land on our main line. */
static const char *branch_of_job(struct arena *arena, const struct default_branch *main)
{
    const struct ci_job *job = &main->job;

    if (job->is_request && !job->branch)
        return "pull-request";
    if (job->is_request &&
        (default_branch_may_be(main, job->branch) || slice_is(slice_of(job->target), job->branch)))
        return arena_printf(arena, "pull-request/%s", job->branch);
    return job->branch;
}

/* No commits go with such a run, so the server may not know the default branch by its name. */
const char *checkout_ci_branch(struct arena *arena)
{
    const struct default_branch main = {.job = ci_job_current(arena)};
    const char *branch = branch_of_job(arena, &main);

    return branch && slice_is(slice_of(main.job.default_branch), branch) ? NULL : branch;
}

/* A commit that no branch is checked out for belongs to the main line, as in a backfill, unless
 * the default branch is here and does not hold it. Where it is not here, as beside a tag in a
 * shallow clone, the server's graph decides. */
static bool is_unmerged(struct arena *arena, struct default_branch main, const char *commit)
{
    if (!main.name)
        default_branch_guess(arena, &main);

    const char *local = main.name ? git_branch_tip(arena, NULL, main.name) : NULL;
    return (main.tip || local) && !git_is_ancestor(arena, commit, main.tip) &&
           !git_is_ancestor(arena, commit, local);
}

/* A job may check out another commit than its own, and its branch then says nothing of it. */
static const char *branch_of_commit(struct arena *arena, const struct default_branch *main,
                                    const char *commit, bool is_head)
{
    const char *claimed = branch_of_job(arena, main);
    const char *built = claimed ? git_resolve(arena, main->job.commit) : NULL;

    if (main->job.is_request || slice_is(slice_of(built), commit) ||
        !default_branch_may_be(main, claimed))
        return claimed;

    const char *current = is_head ? git_current_branch(arena) : NULL;
    if (current)
        return current;
    if (git_is_ancestor(arena, commit, built))
        return claimed;
    return (claimed && main->job.commit && !main->tip) || is_unmerged(arena, *main, commit)
               ? "detached"
               : NULL;
}

/* Unlike `git diff`, diff-index follows no user's settings and never writes the index. */
const char *checkout_dirty_revision(struct arena *arena, const char *head)
{
    struct arena *scratch = arena_child(arena);
    const char *revision = NULL;
    struct slice patch;

    if (child_capture(scratch,
                      GIT_ARGUMENTS("diff-index", "--patch", "--full-index", "--submodule=diff",
                                    "--ignore-submodules=untracked", head, "--"),
                      SLICE(""), &patch, &(struct error){0}) &&
        patch.length > 0) {
        const struct digest digest = digest_of(patch);
        revision = arena_printf(
            arena, "%s-dirty-%s", head,
            slice_to_hex(scratch, slice_take(digest_slice(&digest), DIRTY_DIGEST_BYTES)));
    }
    arena_free(scratch);
    return revision;
}

const char *checkout_ordinal(struct arena *arena, const struct checkout *checkout)
{
    if (!slice_is(slice_of(GIT(arena, "rev-parse", "--is-shallow-repository")), "false"))
        return NULL;
    return GIT(arena, "rev-list", "--count", checkout->commit, "--");
}

static struct checkout describe_commit(struct arena *arena, const char *commit, bool is_head)
{
    struct checkout checkout = {
        .revision = commit,
        .time = GIT(arena, "log", "-1", "--no-show-signature", "--format=%ct", commit, "--"),
        .commit = commit,
        .default_branch = default_branch_find(arena),
    };

    checkout.branch = branch_of_commit(arena, &checkout.default_branch, commit, is_head);
    return checkout;
}

static struct checkout describe_working_tree(struct arena *arena, const char *head)
{
    struct checkout checkout = describe_commit(arena, head, true);
    const char *dirty = checkout_dirty_revision(arena, head);

    if (!dirty)
        return checkout;
    checkout.revision = dirty;
    checkout.is_dirty = true;
    if (default_branch_may_be(&checkout.default_branch, checkout.branch))
        checkout.branch = "dirty";
    return checkout;
}

static struct checkout describe_without_git(struct arena *arena, const char *revision)
{
    const struct ci_job job = ci_job_current(arena);
    struct checkout checkout = {.revision = revision ? revision : job.commit,
                                .branch = checkout_ci_branch(arena)};

    if (slice_equal(slice_of(checkout.revision), slice_of(job.commit)))
        checkout.time = job.time;
    return checkout;
}

/* One short hash in thirty has no letter, and only git can tell it from a number. */
static bool is_hash_of_digits(struct arena *arena, const char *name)
{
    const size_t length = strspn(name, "0123456789");

    return length >= SHORT_HASH_DIGITS && name[length] == '\0' &&
           slice_starts_with(slice_of(git_resolve(arena, name)), name);
}

/* git is asked before the CI system, since a job may check out another commit than its own. */
struct checkout checkout_describe(struct arena *arena, const char *revision)
{
    const char *name = revision ? revision : "HEAD";
    const bool names_head = strcmp(name, "HEAD") == 0;
    const bool is_relative =
        slice_starts_with(slice_of(name), "HEAD^") || slice_starts_with(slice_of(name), "HEAD~");
    const bool is_hash = revision_looks_like_hash(name) || is_hash_of_digits(arena, name);
    const char *commit = names_head || is_relative || is_hash ? git_resolve(arena, name) : NULL;

    if (!commit)
        return is_relative ? (struct checkout){0}
                           : describe_without_git(arena, names_head ? NULL : name);
    if (!revision)
        return describe_working_tree(arena, commit);

    struct checkout checkout =
        describe_commit(arena, commit, slice_is(slice_of(git_resolve(arena, "HEAD")), commit));
    if (is_hash)
        checkout.revision = revision;
    return checkout;
}
