#include "service/compare/sides.h"

#include "service/graph/graph.h"
#include "store/revisions.h"

static bool read_newest(struct db *db, const char *branch, struct side *side, struct error *err)
{
    struct history_range range = whole_branch(branch);

    range.last = 1;
    return runs_in_range(db, side->machine.id, &range, &side->runs, err);
}

static const char *branch_in_words(struct arena *arena, const char *branch)
{
    return *branch ? arena_printf(arena, "branch \"%s\"", slice_excerpt(arena, slice_of(branch)))
                   : "the main line";
}

static bool find_newest(struct db *db, const char *branch, struct side *side, struct error *err)
{
    return read_newest(db, branch, side, err) &&
           (side->runs.count > 0 ||
            error_set(err, ERROR_NOT_FOUND, 0, "machine \"%s\" has no run on %s",
                      side->machine.name, branch_in_words(db_arena(db), branch)));
}

bool side_read_revision(struct db *db, const struct suite *suite, const char *name,
                        const char *branch, struct side *side, struct error *err)
{
    struct strings spellings = {0};

    if (!runs_at_revision(db, side->machine.id, name, branch, &side->runs, err) ||
        (side->runs.count == 0 && !revision_spellings(db, suite, name, &spellings, err)))
        return false;
    for (size_t i = 0; i < spellings.count && side->runs.count == 0; i++)
        if (!runs_at_revision(db, side->machine.id, spellings.items[i], branch, &side->runs, err))
            return false;
    return true;
}

/* A name is a revision's, or else a branch's. */
static bool find_named(struct db *db, const struct suite *suite, const char *name,
                       const char *branch, struct side *side, struct error *err)
{
    const char *as_branch = suite_branch(suite, name);
    struct arena *arena = db_arena(db);

    if (!side_read_revision(db, suite, name, branch, side, err))
        return false;
    if (side->runs.count == 0 && (!branch || strcmp(branch, as_branch) == 0) &&
        !read_newest(db, as_branch, side, err))
        return false;
    return side->runs.count > 0 ||
           error_set(err, ERROR_NOT_FOUND, 0,
                     "machine \"%s\" has no run at revision \"%s\" on %s; "
                     "/api/v1/suites/%s/revisions lists the revisions",
                     side->machine.name, slice_excerpt(arena, slice_of(name)),
                     branch ? branch_in_words(arena, branch) : "any branch", suite->name);
}

/* The newest commit of the main line, up to the rank `through`, that the machine has measured. */
static bool find_measured_commit(struct db *db, const struct suite *suite, int64_t through,
                                 struct side *base, struct commit *commit, struct error *err)
{
    enum { LOOK_BACK = 100 }; /* revisions, since those that are not commits may lie between */
    struct run_places earlier = {0};

    *commit = (struct commit){0};
    if (!runs_before(db, base->machine.id, "", revision_time_bound(db_arena(db), through + 1),
                     LOOK_BACK, &earlier, err))
        return false;
    for (size_t i = earlier.count; i-- > 0;) {
        const char *revision = earlier.items[i].revision;
        if (!commit_of_revision(db, suite, revision, commit, err))
            return false;
        if (commit->id)
            return runs_at_revision(db, base->machine.id, revision, "", &base->runs, err);
    }
    return true;
}

/* Where ordinals give the order, the graph tells only where a branch left the main line. The base
 * is the newest measured revision up to the nearest ancestor that has an ordinal. */
static bool find_base_by_ordinal(struct db *db, const struct suite *suite, struct commit ancestor,
                                 struct side *base, struct error *err)
{
    enum { MOST_ANCESTORS = 1000 };
    struct history_range range = whole_branch("");
    struct revision revision;

    range.last = 1;
    for (size_t i = 0; ancestor.id && i < MOST_ANCESTORS; i++) {
        const bool is_known = revision_find(db, suite, ancestor.id, &revision, err);
        if (is_known && !revision.is_off_main && !*suite_branch(suite, revision.branch)) {
            range.to = revision.position;
            return runs_in_range(db, base->machine.id, &range, &base->runs, err);
        }
        if ((!is_known && err->code != ERROR_NOT_FOUND) ||
            !commit_find(db, suite, ancestor.parents.count ? ancestor.parents.items[0] : NULL,
                         &ancestor, err))
            return false;
    }
    return true;
}

/* Leaves the base empty where the graph cannot tell. */
static bool find_fork_base(struct db *db, const struct suite *suite, struct sides *sides,
                           struct error *err)
{
    struct commit head;
    struct commit fork_point;
    struct commit base;
    struct commit_range between;

    if (!commit_of_revision(db, suite, suite->main_tip ? sides->head.revision : NULL, &head, err))
        return false;
    if (!head.id)
        return true;
    if (suite->order == ORDER_ORDINAL)
        return !*sides->head.branch || find_base_by_ordinal(db, suite, head, &sides->base, err);
    if (!graph_fork_point(db, suite, &head, &fork_point, err))
        return false;
    if (!fork_point.id)
        return true;

    /* A revision of the main line is compared with an earlier one. */
    const int64_t through = fork_point.rank - !*sides->head.branch;
    if (!find_measured_commit(db, suite, through, &sides->base, &base, err))
        return false;
    if (!base.id)
        return (runs_before(db, sides->base.machine.id, "",
                            revision_time_bound(db_arena(db), through + 1), 1, &sides->base.runs,
                            err)) &&
               (sides->base.runs.count > 0 ||
                error_set(
                    err, ERROR_NOT_FOUND, 0,
                    "machine \"%s\" has no main-line revision before \"%s\" to compare it with; "
                    "measure its %s, or give \"base\"",
                    sides->base.machine.name, head.id,
                    *sides->head.branch ? arena_printf(db_arena(db), "fork point %s", fork_point.id)
                                        : "parent"));
    if (!main_line_read(db, suite, base.rank, through, 1, true, &between, err))
        return false;
    sides->has_base_distance = true;
    sides->base_distance = between.count;
    return true;
}

/* In natural order "pr-7" or a hash lands among versions by digits that mean something else. */
static bool sorts_among(const struct suite *suite, const char *name, const char *neighbour)
{
    static const char digits[] = "0123456789";
    const size_t prefix = strcspn(name, digits);

    return suite->order != ORDER_NATURAL ||
           (!revision_looks_like_hash(name) && prefix == strcspn(neighbour, digits) &&
            strncmp(name, neighbour, prefix) == 0);
}

/* The main-line revision before the head, where that says something. */
static bool find_preceding(struct db *db, const struct suite *suite, const struct run_place *head,
                           struct side *base, struct error *err)
{
    if (!runs_before(db, base->machine.id, "", head->position, 1, &base->runs, err))
        return false;
    if (base->runs.count > 0 && *head->branch &&
        !sorts_among(suite, head->revision, base->runs.items[0].revision))
        base->runs.count = 0;
    return true;
}

static bool find_default_base(struct db *db, const struct suite *suite, struct sides *sides,
                              struct error *err)
{
    const struct side *head = &sides->head;
    struct side *base = &sides->base;
    const struct run_place *place = &head->runs.items[0];
    const int64_t machine_id = base->machine.id;

    /* Two machines are best compared on the same code. */
    if (machine_id != head->machine.id &&
        !side_read_revision(db, suite, place->revision, NULL, base, err))
        return false;
    if (base->runs.count == 0 && !find_fork_base(db, suite, sides, err))
        return false;
    if (base->runs.count == 0 && !find_preceding(db, suite, place, base, err))
        return false;
    /* A branch's revisions need not be named so that they sort among the main line's. */
    if (base->runs.count == 0 && *place->branch && !read_newest(db, "", base, err))
        return false;
    return base->runs.count > 0 ||
           error_set(err, ERROR_NOT_FOUND, 0,
                     "machine \"%s\" has no main-line revision before \"%s\" to compare it with; "
                     "upload one, or give \"base\"",
                     base->machine.name, place->revision);
}

static bool find_side(struct db *db, const struct suite *suite, const struct side_query *query,
                      struct sides *sides, struct side *side, struct error *err)
{
    bool is_found;

    *side = (struct side){.machine = query->machine};
    if (query->name)
        is_found = find_named(db, suite, query->name, query->branch, side, err);
    else if (query->branch || side == &sides->head)
        is_found = find_newest(db, query->branch ? query->branch : "", side, err);
    else
        is_found = find_default_base(db, suite, sides, err);
    if (is_found) {
        side->revision = side->runs.items[0].revision;
        side->branch = side->runs.items[0].branch;
    }
    return is_found && revision_label_find(db, suite, side->revision, &side->label, err);
}

bool sides_find(struct db *db, const struct suite *suite, const struct side_query *base,
                const struct side_query *head, struct sides *sides, struct error *err)
{
    sides->has_base_distance = false;
    return find_side(db, suite, head, sides, &sides->head, err) &&
           find_side(db, suite, base, sides, &sides->base, err);
}
