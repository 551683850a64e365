#include "agent/git.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

const char *git_resolve(struct arena *arena, const char *name)
{
    if (!name || *name == '-' || *name == '^')
        return NULL;
    return GIT(arena, "rev-parse", "--quiet", "--verify", arena_printf(arena, "%s^{commit}", name));
}

bool git_is_ancestor(struct arena *arena, const char *ancestor, const char *commit)
{
    return ancestor && commit &&
           (strcmp(ancestor, commit) == 0 ||
            GIT(arena, "merge-base", "--is-ancestor", ancestor, commit));
}

/* What follows `prefix` in the reference that a symbolic one stands for, or NULL. */
static const char *follow(struct arena *arena, const char *symbolic, const char *prefix)
{
    struct slice name = slice_of(GIT(arena, "symbolic-ref", "--quiet", symbolic));

    return slice_strip_prefix(&name, prefix) ? name.data : NULL;
}

const char *git_current_branch(struct arena *arena)
{
    return follow(arena, "HEAD", "refs/heads/");
}

const char *git_remote(struct arena *arena)
{
    struct slice names = slice_of(GIT(arena, "remote"));
    const char *chosen = NULL;

    for (struct slice name; slice_next(&names, '\n', &name);)
        if (!chosen || slice_is(name, "origin"))
            chosen = slice_copy(arena, name);
    return chosen;
}

const char *git_remote_head(struct arena *arena, const char *remote)
{
    const char *prefix = arena_printf(arena, "refs/remotes/%s/", remote);

    return follow(arena, arena_printf(arena, "%sHEAD", prefix), prefix);
}

bool git_remote_is_checkout(struct arena *arena, const char *remote)
{
    struct slice path = slice_of(GIT(arena, "remote", "get-url", "--", remote));

    slice_strip_prefix(&path, "file://");
    slice_strip_suffix(&path, "/");
    slice_strip_suffix(&path, "/.git");
    return slice_starts_with(path, "/") &&
           access(arena_printf(arena, "%.*s/.git", SLICE_PRINTF(path)), F_OK) == 0;
}

/* What follows the host in "scheme://host/path" or "host:path"; empty for a folder. */
static struct slice path_on_host(struct slice address)
{
    struct slice front;
    struct slice path;

    if (!slice_cut(address, ':', &front, &path) || slice_contains(front, "/") ||
        slice_is(front, "file") ||
        (slice_strip_prefix(&path, "//") && !slice_cut(path, '/', NULL, &path)))
        return SLICE("");
    slice_cut(path, '?', &path, NULL);
    return path;
}

const char *git_remote_repository(struct arena *arena, const char *remote)
{
    const char *address =
        remote ? GIT(arena, "config", "--get", arena_printf(arena, "remote.%s.url", remote)) : NULL;
    struct slice path = path_on_host(slice_of(address));
    struct slice owner = SLICE("");
    struct slice name = SLICE("");

    for (struct slice part; slice_next(&path, '/', &part);) {
        if (part.length == 0 || slice_is(part, "_git")) /* Azure Repos has that only in HTTPS */
            continue;
        owner = name;
        name = part;
    }
    slice_strip_suffix(&name, ".git");
    if (name.length == 0 || slice_contains(owner, "@")) /* a password with a slash in it */
        return NULL;

    char *repository = arena_printf(arena, "%.*s%s%.*s", SLICE_PRINTF(owner),
                                    owner.length ? "/" : "", SLICE_PRINTF(name));
    for (char *c = repository; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return repository;
}

const char *git_branch_tip(struct arena *arena, const char *remote, const char *branch)
{
    return git_resolve(arena, remote ? arena_printf(arena, "refs/remotes/%s/%s", remote, branch)
                                     : arena_printf(arena, "refs/heads/%s", branch));
}

const char *git_source_root(struct arena *arena, const char *folder)
{
    const char *top = GIT(arena, "-C", folder, "rev-parse", "--show-toplevel");

    if (!top)
        return NULL;

    const char *inner = slice_of(GIT(arena, "-C", folder, "rev-parse", "--show-prefix")).data;
    struct slice spelled = slice_of(
        arena_printf(arena, "%s/", *folder == '/' ? folder : slice_of(getenv("PWD")).data));
    if (!slice_strip_suffix(&spelled, inner) || !slice_strip_suffix(&spelled, "/") ||
        slice_is(spelled, top) ||
        !slice_is(slice_of(realpath(slice_copy(arena, spelled), (char[PATH_MAX]){0})), top))
        return top;
    return arena_printf(arena, "%s:%.*s", top, SLICE_PRINTF(spelled));
}
