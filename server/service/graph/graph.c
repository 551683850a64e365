/* graph.c - checks new commits against the stored ones, ranks them and stores them. */
#include "analysis/ancestry.h"
#include "base/map.h"
#include "base/timestamp.h"
#include "service/graph/growth.h"
#include "store/names.h"
#include "store/placement.h"

enum { LONGEST_TEXT = 1000, MOST_GAPS = 1000 };

/* Commits by their ids. */
struct commit_index {
    struct name_map numbers;
    struct commits commits;
};

static const struct commit *find(const struct commit_index *index, const char *id)
{
    const uint32_t number = name_map_find(&index->numbers, slice_of(id));

    return number < index->commits.count ? &index->commits.items[number] : NULL;
}

/* Reads the stored commits among `ids`, which are distinct and not in the index yet. */
static bool read_into(const struct growth *growth, const struct strings *ids,
                      struct commit_index *index, struct error *err)
{
    if (!commits_find(growth->db, growth->suite, ids, &index->commits, err))
        return false;
    for (size_t i = index->numbers.names.count; i < index->commits.count; i++)
        name_map_add(&index->numbers, slice_of(index->commits.items[i].id));
    return true;
}

static void add_distinct(struct name_map *seen, struct strings *list, const char *id)
{
    const size_t count = seen->names.count;

    if (name_map_add(seen, slice_of(id)) == count)
        ARRAY_APPEND(seen->arena, list, id);
}

static bool check_id(struct arena *arena, const char *id, struct error *err)
{
    return name_check(arena, "commit", id, LONGEST_REVISION, err) &&
           (!strpbrk(id, " \t\n\v\f\r") ||
            error_set(err, ERROR_MALFORMED, 0, "the commit id \"%s\" has a blank in it",
                      slice_excerpt(arena, slice_of(id))));
}

static bool check_same_parents(const struct commit *known, const struct commit *sent,
                               struct error *err)
{
    bool are_same = known->parents.count == sent->parents.count;

    for (size_t i = 0; are_same && i < sent->parents.count; i++)
        are_same = strcmp(known->parents.items[i], sent->parents.items[i]) == 0;
    return are_same ||
           error_set(err, ERROR_CONFLICT, 0,
                     "commit \"%s\" is already known with other parents (%zu, the first \"%s\"); a "
                     "shallow clone must send a commit's true parents",
                     sent->id, known->parents.count,
                     known->parents.count ? known->parents.items[0] : "");
}

static const char *shorten(struct arena *arena, struct slice text)
{
    size_t length = text.length < LONGEST_TEXT ? text.length : LONGEST_TEXT;

    while (length < text.length && (text.data[length] & 0xc0) == 0x80)
        length--;
    return slice_copy(arena, slice_trim(slice_take(text, length)));
}

/* "Ada <ada@example.org>" is Ada, and a bare address is its first part. */
static const char *without_address(struct arena *arena, const char *author)
{
    struct slice name = slice_of(author);

    slice_cut(name, '<', &name, NULL);
    slice_cut(name, '@', &name, NULL);
    return shorten(arena, name);
}

/* Leaves the commits that are new in `fresh`, and the stored ones that any names in `stored`. */
static bool sort_out(const struct growth *growth, const struct commits *sent,
                     struct commit_index *fresh, struct commit_index *stored, struct error *err)
{
    struct arena *arena = growth->arena;
    struct name_map seen = name_map_in(arena);
    struct strings ids = {0};

    for (size_t i = 0; i < sent->count; i++) {
        add_distinct(&seen, &ids, sent->items[i].id);
        for (size_t k = 0; k < sent->items[i].parents.count; k++)
            add_distinct(&seen, &ids, sent->items[i].parents.items[k]);
    }
    for (size_t i = 0; i < ids.count; i++)
        if (!check_id(arena, ids.items[i], err))
            return false;
    if (!read_into(growth, &ids, stored, err))
        return false;
    for (size_t i = 0; i < sent->count; i++) {
        struct commit commit = sent->items[i];
        const struct commit *known = find(stored, commit.id);
        known = known ? known : find(fresh, commit.id);
        if (known && !check_same_parents(known, &commit, err))
            return false;
        if (known)
            continue;
        struct slice subject = slice_of(commit.subject);
        slice_cut(subject, '\n', &subject, NULL);
        commit.subject = shorten(arena, subject);
        commit.author = without_address(arena, commit.author);
        name_map_add(&fresh->numbers, slice_of(commit.id));
        ARRAY_APPEND(arena, &fresh->commits, commit);
    }
    return arena_within_budget(arena, 0, err);
}

/* The least rank that a commit's own time gives it. One from the future would drag all its
 * descendants there, so it counts as none. */
static int64_t own_rank(const struct commit *commit, bool lacks_parent, const struct commit *tip)
{
    const int64_t second = MICROSECONDS_PER_SECOND;

    if (commit->time == TIMESTAMP_NONE || commit->time > commit->arrived_at + 3600 * second)
        return lacks_parent ? commit->arrived_at : 1;
    /* Beyond a gap only time can tell, and git's is in whole seconds. */
    if (lacks_parent && tip->id && commit->time >= tip->time && commit->time <= tip->rank)
        return tip->rank + 1;
    return commit->time > 1 ? commit->time : 1;
}

static bool rank_and_insert(struct growth *growth, struct commit_index *fresh,
                            const struct commit_index *stored, struct error *err)
{
    const int64_t now = timestamp_now();
    struct edges missing = {0};
    struct commit tip;

    if (!commit_find(growth->db, growth->suite, growth->suite->main_tip, &tip, err))
        return false;
    for (size_t i = 0; i < fresh->commits.count; i++) {
        struct commit *commit = &fresh->commits.items[i];
        bool lacks_parent = false;
        int64_t floor = 0;
        for (size_t k = 0; k < commit->parents.count; k++) {
            const char *id = commit->parents.items[k];
            const struct commit *parent = find(stored, id);
            floor = parent && parent->rank >= floor ? parent->rank + 1 : floor;
            if (parent || find(fresh, id))
                continue;
            lacks_parent |= k == 0;
            ARRAY_APPEND(growth->arena, &missing.children, commit->id);
            ARRAY_APPEND(growth->arena, &missing.parents, id);
        }
        commit->arrived_at = now;
        commit->rank = own_rank(commit, lacks_parent, &tip);
        commit->rank = commit->rank > floor ? commit->rank : floor;
        ARRAY_APPEND(growth->arena, &growth->changed, commit->id);
    }
    growth->suite->has_commits = true;
    return commits_rank(growth->arena, &fresh->commits, err) &&
           commits_insert(growth->db, growth->suite, &fresh->commits, err) &&
           missing_parents_take(growth->db, growth->suite, &growth->changed, &growth->joined,
                                err) &&
           missing_parents_add(growth->db, growth->suite, &missing, err);
}

/* A stored child may stand below the parent that has just come. Whatever must rise with it, and any
 * cycle that the parent closes, lies between the two. */
static bool raise_children(struct growth *growth, const struct commit_index *fresh,
                           struct error *err)
{
    struct commits children = {0};
    int64_t least = INT64_MAX;
    int64_t most = 0;

    if (!commits_find(growth->db, growth->suite, &growth->joined.children, &children, err))
        return false;
    for (size_t i = 0; i < children.count; i++) {
        const int64_t rank = find(fresh, growth->joined.parents.items[i])->rank;
        if (children.items[i].rank > rank)
            continue;
        least = children.items[i].rank < least ? children.items[i].rank : least;
        most = rank > most ? rank : most;
    }
    return least > most || ranks_raise(growth, least, most, NULL, err);
}

static bool answer(const struct growth *growth, const struct strings *asked,
                   struct graph_receipt *receipt, struct error *err)
{
    struct commit_index stored = {.numbers = name_map_in(growth->arena)};
    struct name_map seen = name_map_in(growth->arena);
    struct strings ids = {0};

    for (size_t i = 0; i < asked->count; i++)
        add_distinct(&seen, &ids, asked->items[i]);
    if (!read_into(growth, &ids, &stored, err))
        return false;
    for (size_t i = 0; i < ids.count; i++)
        if (!find(&stored, ids.items[i]))
            ARRAY_APPEND(growth->arena, &receipt->missing, ids.items[i]);
    return missing_parents_list(growth->db, growth->suite, MOST_GAPS, &receipt->gaps, err);
}

bool graph_add(struct db *db, const char *name, struct graph_upload *upload,
               struct graph_receipt *receipt, struct error *err)
{
    struct arena *arena = db_arena(db);
    struct suite *suite = &receipt->suite;
    struct growth growth = {db, arena, .suite = suite};
    struct commit_index fresh = {.numbers = name_map_in(arena)};
    struct commit_index stored = {.numbers = name_map_in(arena)};

    *receipt = (struct graph_receipt){0};
    if ((upload->tip && !check_id(arena, upload->tip, err)) ||
        (upload->branch &&
         !name_check(arena, "default branch", upload->branch, LONGEST_BRANCH, err)) ||
        (upload->repository &&
         !name_check(arena, "repository", upload->repository, LONGEST_BRANCH, err)) ||
        !suite_lock_shared(db, name, err) || !suite_ensure(db, name, suite, NULL, err))
        return false;
    db_allow_long_statements(db); /* a first tip lays the whole main line */
    if (!suite_lock_names(db, suite, err) ||
        !sort_out(&growth, &upload->commits, &fresh, &stored, err))
        return false;
    if (fresh.commits.count > 0 &&
        (!rank_and_insert(&growth, &fresh, &stored, err) || !raise_children(&growth, &fresh, err)))
        return false;
    receipt->added = fresh.commits.count;
    if ((upload->tip && !repository_take_tip(&growth, upload, err)) ||
        !main_line_update(&growth, err) || !suite_update_graph(db, suite, err))
        return false;
    growth.changes_all |= growth.changed.count > FEW_COMMITS;
    if ((growth.changes_all || growth.changed.count > 0) &&
        !revisions_place(db, suite, growth.changes_all ? NULL : &growth.changed, err))
        return false;
    return answer(&growth, &upload->asked, receipt, err);
}
