/* main_line.c - whose word on the default branch counts, and what the main line then is. */
#include "base/timestamp.h"
#include "service/graph/growth.h"
#include "store/revisions.h"

/* In commits. A longer piece is a part of a sync, whose next piece joins it up. */
enum { LONGEST_SHALLOW_PIECE = 100 };

static bool lay(struct growth *growth, const struct commit *top, int64_t ceiling, struct error *err)
{
    return main_line_lay(growth->db, growth->suite, top, ceiling, FEW_COMMITS, &growth->changed,
                         err);
}

/* The commit at which the chain of `top` ends in a gap before it meets the main line; or none. */
static bool find_loose_end(const struct growth *growth, const struct commit *top,
                           struct commit *end, struct error *err)
{
    struct commit at = *top;

    *end = (struct commit){0};
    for (size_t i = 0; i < LONGEST_SHALLOW_PIECE && !at.is_on_main && at.parents.count > 0; i++) {
        const struct commit child = at;
        if (!commit_find(growth->db, growth->suite, child.parents.items[0], &at, err))
            return false;
        if (!at.id)
            *end = child;
    }
    return true;
}

/* A piece replaces the part of the line that it spans, and one with a backdated commit at its loose
 * end spans too much. So it goes above that part, which stays until the gap closes and tells. */
static bool lift_loose_piece(struct growth *growth, const struct commit *top, int64_t ceiling,
                             struct error *err)
{
    struct commit end;
    int64_t highest = 0;

    if (!find_loose_end(growth, top, &end, err) ||
        (end.id && !main_line_rank_below(growth->db, growth->suite, ceiling, &highest, err)))
        return false;
    return highest <= end.rank || ranks_raise(growth, end.rank, highest, end.id, err);
}

static bool close_gap(struct growth *growth, struct commit child, struct error *err)
{
    struct commit parent;

    return commit_find(growth->db, growth->suite, child.parents.items[0], &parent, err) &&
           lift_loose_piece(growth, &parent, child.rank, err) &&
           commit_find(growth->db, growth->suite, child.id, &child, err) &&
           lay(growth, &parent, child.rank, err) &&
           main_line_close_gap(growth->db, growth->suite, &child, err);
}

/* Closing one gap can take the child of another off the main line, so each is read afresh. */
static bool close_gaps(struct growth *growth, struct error *err)
{
    for (size_t i = 0; growth->suite->main_tip && i < growth->joined.children.count; i++) {
        const char *id = growth->joined.parents.items[i];
        struct commit child;
        if (!commit_find(growth->db, growth->suite, growth->joined.children.items[i], &child, err))
            return false;
        if (child.follows_gap && strcmp(child.parents.items[0], id) == 0 &&
            !close_gap(growth, child, err))
            return false;
    }
    return true;
}

/* Within one second, clocks say nothing: then ancestry decides, or else which came last. */
static bool is_newer(const struct growth *growth, const struct commit *claimed,
                     const struct commit *tip, bool *newer, struct error *err)
{
    const int64_t lead =
        claimed->rank / MICROSECONDS_PER_SECOND - tip->rank / MICROSECONDS_PER_SECOND;

    *newer = lead > 0 || (lead == 0 && claimed->arrived_at > tip->arrived_at) ||
             (lead == 0 && claimed->arrived_at == tip->arrived_at && claimed->rank > tip->rank);
    return *newer || lead < 0 || chain_holds(growth->db, growth->suite, claimed, tip, newer, err);
}

/* A stale tip was once on the main line, which is worth knowing where the line has a gap. */
static bool lay_into_gap(struct growth *growth, const struct commit *claimed, struct error *err)
{
    struct commit_range next;

    if (!main_line_read(growth->db, growth->suite, claimed->rank, INT64_MAX, 1, false, &next, err))
        return false;
    return !next.has_gap || (lift_loose_piece(growth, claimed, next.first.items[0].rank, err) &&
                             lay(growth, claimed, next.first.items[0].rank, err));
}

static bool is_former(const struct suite *suite, const char *branch)
{
    for (size_t i = 0; branch && i < suite->former_branches.count; i++)
        if (strcmp(suite->former_branches.items[i], branch) == 0)
            return true;
    return false;
}

/* The names under which the main line's runs came go on meaning it. */
static bool rename_default_branch(struct growth *growth, const char *branch, struct error *err)
{
    struct suite *suite = growth->suite;
    struct strings names = suite->former_branches;

    if (suite->default_branch && suite->main_tip)
        ARRAY_APPEND(growth->arena, &names, suite->default_branch);
    if (!main_line_given_branches(growth->db, suite, &names, err))
        return false;
    suite->former_branches = (struct strings){0};
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.items[i], branch) != 0 && !is_former(suite, names.items[i]))
            ARRAY_APPEND(growth->arena, &suite->former_branches, names.items[i]);
    suite->default_branch = branch;
    suite->default_branch_is_set = false;
    growth->changes_all = true;
    return true;
}

/* A tool that rewrites every commit keeps these. */
static bool is_rewrite_of(const struct commit *a, const struct commit *b)
{
    return a->time == b->time && slice_equal(slice_of(a->author), slice_of(b->author)) &&
           slice_equal(slice_of(a->subject), slice_of(b->subject));
}

/* Whether the graph proves `claimed` to be of another repository, which takes both roots. */
static bool is_unrelated(const struct growth *growth, const struct commit *claimed, bool *unrelated,
                         struct error *err)
{
    struct commit root;
    struct commit shared;
    struct commit_range line = {0};

    *unrelated = false;
    if (!chain_own_root(growth->db, growth->suite, claimed, &root, err) ||
        (root.id && !main_line_read(growth->db, growth->suite, 0, INT64_MAX, 1, false, &line, err)))
        return false;
    if (line.first.count == 0 || line.has_gap || is_rewrite_of(&root, line.first.items))
        return true;
    if (!graph_fork_point(growth->db, growth->suite, claimed, &shared, err))
        return false;
    *unrelated = !shared.id;
    return true;
}

static bool move_tip(struct growth *growth, const struct commit *claimed, struct error *err)
{
    struct suite *suite = growth->suite;

    if (suite->main_tip && !lift_loose_piece(growth, claimed, INT64_MAX, err))
        return false;
    growth->changes_all |= !suite->main_tip;
    suite->main_tip = claimed->id;
    return lay(growth, claimed, INT64_MAX, err);
}

static bool force_tip(struct growth *growth, const struct commit *claimed, const char *branch,
                      struct error *err)
{
    return (!branch || slice_is(slice_of(growth->suite->default_branch), branch) ||
            rename_default_branch(growth, branch, err)) &&
           move_tip(growth, claimed, err);
}

static bool follow_tip(struct growth *growth, const struct commit *claimed, const char *branch,
                       struct error *err)
{
    struct suite *suite = growth->suite;
    const bool has_new_name = branch && *suite_branch(suite, branch);
    const bool has_old_name = is_former(suite, branch);
    struct commit tip;
    bool moves = !claimed->is_on_main;
    bool unrelated = false;

    if (!commit_find(growth->db, suite, suite->main_tip, &tip, err) ||
        (moves && tip.id && !is_unrelated(growth, claimed, &unrelated, err)))
        return false;
    if (unrelated)
        return true;
    /* A clone that has missed a renaming speaks of a branch that may have gone another way since.
     */
    if (moves && tip.id &&
        !(has_old_name ? chain_holds(growth->db, suite, claimed, &tip, &moves, err)
                       : is_newer(growth, claimed, &tip, &moves, err)))
        return false;
    if (has_new_name && (moves || claimed->is_on_main) &&
        !rename_default_branch(growth, branch, err))
        return false;
    if (moves)
        return move_tip(growth, claimed, err);
    return claimed->is_on_main || has_old_name || has_new_name ||
           lay_into_gap(growth, claimed, err);
}

bool main_line_update(struct growth *growth, struct error *err)
{
    struct suite *suite = growth->suite;
    const char *branch = suite->awaited_branch;
    struct commit claimed;

    if (!close_gaps(growth, err) ||
        !commit_find(growth->db, suite, suite->awaited_tip, &claimed, err))
        return false;
    if (!claimed.id)
        return true;
    suite->awaited_tip = suite->awaited_branch = NULL;
    return (growth->is_forced ? force_tip : follow_tip)(growth, &claimed, branch, err);
}
