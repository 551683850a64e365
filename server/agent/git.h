/* git.h - questions to git about the repository of the working folder. None changes it. */
#pragma once

#include "agent/child.h"

/* A command line for git. Replace refs are off, since they differ from clone to clone. */
#define GIT_ARGUMENTS(...) ((const char *const[]){"git", "--no-replace-objects", __VA_ARGS__, NULL})

/* What git prints, trimmed; NULL if it fails. */
#define GIT(arena, ...) child_output((arena), GIT_ARGUMENTS(__VA_ARGS__))

/* The full hash of the commit that git knows by this name; NULL if there is none, or for NULL. */
const char *git_resolve(struct arena *arena, const char *name);

/* Whether this clone shows `ancestor` to be `commit` or to precede it. False if either is NULL. */
bool git_is_ancestor(struct arena *arena, const char *ancestor, const char *commit);

/* The top of the checkout that holds `folder`, as model/source_root.h takes it; or NULL. A compiler
 * may know it by the links that lead there, so both spellings are given. */
const char *git_source_root(struct arena *arena, const char *folder);

/* The branch that is checked out, or NULL. */
const char *git_current_branch(struct arena *arena);

/* "origin", or else the first remote; NULL if there is none. */
const char *git_remote(struct arena *arena);

/* The branch that the remote's HEAD named when it was last asked, or NULL. */
const char *git_remote_head(struct arena *arena, const char *remote);

/* The end of the remote's address, as "owner/name" in lower case, which is the same over SSH and
 * HTTPS and holds no credentials. NULL for a folder, or if `remote` is. */
const char *git_remote_repository(struct arena *arena, const char *remote);

/* Whether the remote is a folder with a working tree, whose HEAD is whatever was checked out. */
bool git_remote_is_checkout(struct arena *arena, const char *remote);

/* The commit at a branch of the remote, or at a local branch if `remote` is NULL; or NULL. */
const char *git_branch_tip(struct arena *arena, const char *remote, const char *branch);
