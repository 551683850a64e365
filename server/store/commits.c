#include "store/commits.h"

#include "base/map.h"
#include "store/db/sql.h"
#include "store/short_hashes.h"

/* Every statement looks up one key after another, since these tables grow faster than their
 * statistics. */
#define COMMIT_NAMED(name)                                                                         \
    "LATERAL (SELECT * FROM commits WHERE suite_id = $1 AND id = " name " LIMIT 1) AS c"
#define MAIN_LINE_ROW(column)                                                                      \
    "(SELECT " column                                                                              \
    " FROM main_line m WHERE (m.suite_id, m.rank, m.commit_id) = ($1, c.rank, c.id))"
#define IS_ON_MAIN "EXISTS " MAIN_LINE_ROW("")
#define COMMIT_COLUMNS "c.id, c.parents, c.rank, c.commit_time, c.author, c.subject, c.arrived_at"

static struct strings split_parents(struct arena *arena, struct slice joined)
{
    struct strings parents = {0};

    for (struct slice parent; slice_next(&joined, ' ', &parent);)
        ARRAY_APPEND(arena, &parents, slice_copy(arena, parent));
    return parents;
}

/* After COMMIT_COLUMNS comes `follows_gap`, which is NULL off the main line. */
static void add_commits(struct arena *arena, const struct rows *rows, struct commits *commits)
{
    for (size_t i = 0; rows && i < rows_count(rows); i++)
        ARRAY_APPEND(arena, commits,
                     (struct commit){
                         .id = row_text(rows, i, 0),
                         .parents = split_parents(arena, row_bytes(rows, i, 1)),
                         .rank = row_integer(rows, i, 2),
                         .time = row_time(rows, i, 3),
                         .author = row_text(rows, i, 4),
                         .subject = row_text(rows, i, 5),
                         .arrived_at = row_time(rows, i, 6),
                         .is_on_main = !row_is_null(rows, i, 7),
                         .follows_gap = row_bool(rows, i, 7),
                     });
}

bool commits_find(struct db *db, const struct suite *suite, const struct strings *ids,
                  struct commits *commits, struct error *err)
{
    if (ids->count == 0)
        return true;

    const struct rows *rows = sql_query(
        db,
        "SELECT " COMMIT_COLUMNS
        ", " MAIN_LINE_ROW("follows_gap") " FROM unnest($2) WITH ORDINALITY AS wanted (name, "
                                          "place), " COMMIT_NAMED("name") " ORDER BY place",
        VALUES(SQL_INTEGER(suite->id), SQL_TEXTS(ids)), err);
    add_commits(db_arena(db), rows, commits);
    return rows != NULL;
}

bool commit_find(struct db *db, const struct suite *suite, const char *id, struct commit *commit,
                 struct error *err)
{
    const struct strings ids = {&id, id && suite->has_commits, 1};
    struct commits found = {0};
    const bool was_read = commits_find(db, suite, &ids, &found, err);

    *commit = found.count ? found.items[0] : (struct commit){0};
    return was_read;
}

bool commit_of_revision(struct db *db, const struct suite *suite, const char *revision,
                        struct commit *commit, struct error *err)
{
    struct commits found = {0};

    *commit = (struct commit){0};
    if (!revision || !suite->has_commits)
        return true;

    const struct rows *rows =
        sql_query(db,
                  "SELECT " COMMIT_COLUMNS
                  ", " MAIN_LINE_ROW("follows_gap") " FROM " COMMIT_OF_REVISION("$2"),
                  VALUES(SQL_INTEGER(suite->id), SQL_TEXT(revision)), err);
    add_commits(db_arena(db), rows, &found);
    if (found.count > 0)
        *commit = found.items[0];
    return rows != NULL;
}

struct collector {
    struct arena *arena;
    struct commits *commits;
};

static bool collect_ranked(const struct rows *row, void *state, struct error *err)
{
    const struct collector *collector = state;

    ARRAY_APPEND(collector->arena, collector->commits,
                 (struct commit){.id = arena_copy(collector->arena, row_text(row, 0, 0)),
                                 .parents = split_parents(collector->arena, row_bytes(row, 0, 1)),
                                 .rank = row_integer(row, 0, 2)});
    return arena_within_budget(collector->arena, 0, err);
}

bool commits_ranked(struct db *db, const struct suite *suite, int64_t least, int64_t most,
                    struct commits *commits, struct error *err)
{
    return sql_each(
        db, "SELECT id, parents, rank FROM commits WHERE suite_id = $1 AND rank BETWEEN $2 AND $3",
        VALUES(SQL_INTEGER(suite->id), SQL_INTEGER(least), SQL_INTEGER(most)), collect_ranked,
        &(struct collector){db_arena(db), commits}, err);
}

bool commits_insert(struct db *db, const struct suite *suite, const struct commits *commits,
                    struct error *err)
{
    struct buffer copy = copy_begin(db_arena(db));
    struct buffer parents = buffer_in(db_arena(db));

    for (size_t i = 0; i < commits->count; i++) {
        const struct commit *commit = &commits->items[i];
        parents.length = 0;
        for (size_t k = 0; k < commit->parents.count; k++)
            buffer_printf(&parents, "%s%s", k ? " " : "", commit->parents.items[k]);
        copy_add_row(&copy, 8);
        copy_add_integer(&copy, commit->rank, 8);
        copy_add_time(&copy, commit->time);
        copy_add_time(&copy, commit->arrived_at);
        copy_add_integer(&copy, suite->id, 4);
        copy_add_bytes(&copy, slice_of(commit->id));
        copy_add_bytes(&copy, buffer_slice(&parents));
        copy_add_bytes(&copy, slice_of(commit->author));
        copy_add_bytes(&copy, slice_of(commit->subject));
    }
    return copy_send(
        db,
        "COPY commits (rank, commit_time, arrived_at, suite_id, id, parents, author, subject)"
        " FROM STDIN (FORMAT binary)",
        &copy, err);
}

bool commits_update_ranks(struct db *db, const struct suite *suite, const struct commits *commits,
                          struct error *err)
{
    for (size_t i = 0; i < commits->count; i++)
        if (!sql_execute(db,
                         "WITH moved AS (UPDATE main_line SET rank = $3 WHERE suite_id = $1 AND "
                         "commit_id = $2"
                         "  AND rank = (SELECT rank FROM commits WHERE suite_id = $1 AND id = $2))"
                         " UPDATE commits SET rank = $3 WHERE suite_id = $1 AND id = $2",
                         VALUES(SQL_INTEGER(suite->id), SQL_TEXT(commits->items[i].id),
                                SQL_INTEGER(commits->items[i].rank)),
                         err))
            return false;
    return true;
}

bool missing_parents_add(struct db *db, const struct suite *suite, const struct edges *edges,
                         struct error *err)
{
    return edges->parents.count == 0 ||
           sql_execute(db,
                       "INSERT INTO missing_parents SELECT $1, unnest($2), unnest($3) ON CONFLICT "
                       "DO NOTHING",
                       VALUES(SQL_INTEGER(suite->id), SQL_TEXTS(&edges->parents),
                              SQL_TEXTS(&edges->children)),
                       err);
}

bool missing_parents_take(struct db *db, const struct suite *suite, const struct strings *ids,
                          struct edges *edges, struct error *err)
{
    const struct rows *rows =
        sql_query(db,
                  "DELETE FROM missing_parents WHERE suite_id = $1"
                  " AND (parent IN (SELECT unnest($2))) IS TRUE RETURNING child, parent",
                  VALUES(SQL_INTEGER(suite->id), SQL_TEXTS(ids)), err);

    for (size_t i = 0; rows && i < rows_count(rows); i++) {
        ARRAY_APPEND(db_arena(db), &edges->children, row_text(rows, i, 0));
        ARRAY_APPEND(db_arena(db), &edges->parents, row_text(rows, i, 1));
    }
    return rows != NULL;
}

bool missing_parents_list(struct db *db, const struct suite *suite, size_t most,
                          struct strings *ids, struct error *err)
{
    return sql_query_texts(db,
                           "SELECT parent FROM missing_parents p, " COMMIT_NAMED(
                               "child") " WHERE p.suite_id = $1 GROUP BY parent ORDER BY "
                                        "max(c.rank) DESC, parent LIMIT $2",
                           VALUES(SQL_INTEGER(suite->id), SQL_INTEGER(most)), ids, err);
}

/* The first-parent chain of the commit $2. It goes on past each row that meets the condition. */
#define WITH_CHAIN(goes_on)                                                                        \
    "WITH RECURSIVE chain (id, parent, rank, is_on_main) AS ("                                     \
    " SELECT c.id, split_part(c.parents, ' ', 1), c.rank, " IS_ON_MAIN " FROM " COMMIT_NAMED(      \
        "$2") " UNION ALL SELECT c.id, split_part(c.parents, ' ', 1), c.rank, " IS_ON_MAIN         \
              " FROM chain, " COMMIT_NAMED("chain.parent") " WHERE " goes_on ")"

bool main_line_lay(struct db *db, const struct suite *suite, const struct commit *top,
                   int64_t ceiling, size_t most, struct strings *changed, struct error *err)
{
    /* Below a root nothing can stay; below a gap, what is there may yet join up. */
    return sql_query_texts(
        db,
        WITH_CHAIN("NOT chain.is_on_main") ","
                                           " bottom AS (SELECT * FROM chain ORDER BY rank LIMIT 1),"
                                           " dropped AS (DELETE FROM main_line WHERE suite_id = $1 "
                                           "AND rank < $3 AND rank > (SELECT"
                                           "  CASE WHEN parent = '' AND NOT is_on_main THEN -1 "
                                           "ELSE rank END FROM bottom)"
                                           "  RETURNING commit_id),"
                                           " added AS (INSERT INTO main_line SELECT rank, $1,"
                                           "  parent <> '' AND id = (SELECT id FROM bottom), id "
                                           "FROM chain WHERE NOT is_on_main)"
                                           " (SELECT id FROM chain LIMIT $4) UNION ALL (SELECT "
                                           "commit_id FROM dropped LIMIT $4)",
        VALUES(SQL_INTEGER(suite->id), SQL_TEXT(top->id), SQL_INTEGER(ceiling),
               SQL_INTEGER(most + 1)),
        changed, err);
}

bool main_line_rank_below(struct db *db, const struct suite *suite, int64_t ceiling, int64_t *rank,
                          struct error *err)
{
    const struct rows *rows = sql_query(
        db,
        "SELECT rank FROM main_line WHERE suite_id = $1 AND rank < $2 ORDER BY rank DESC LIMIT 1",
        VALUES(SQL_INTEGER(suite->id), SQL_INTEGER(ceiling)), err);

    *rank = rows && rows_count(rows) > 0 ? row_integer(rows, 0, 0) : 0;
    return rows != NULL;
}

bool main_line_close_gap(struct db *db, const struct suite *suite, const struct commit *child,
                         struct error *err)
{
    return sql_execute(
        db,
        "UPDATE main_line SET follows_gap = false"
        " WHERE suite_id = $1 AND rank = $2 AND commit_id = $3",
        VALUES(SQL_INTEGER(suite->id), SQL_INTEGER(child->rank), SQL_TEXT(child->id)), err);
}

bool chain_holds(struct db *db, const struct suite *suite, const struct commit *top,
                 const struct commit *other, bool *holds, struct error *err)
{
    const struct rows *rows =
        sql_query(db, WITH_CHAIN("chain.rank > $4") " SELECT FROM chain WHERE id = $3",
                  VALUES(SQL_INTEGER(suite->id), SQL_TEXT(top->id), SQL_TEXT(other->id),
                         SQL_INTEGER(other->rank)),
                  err);

    *holds = rows && rows_count(rows) > 0;
    return rows != NULL;
}

bool chain_own_root(struct db *db, const struct suite *suite, const struct commit *top,
                    struct commit *root, struct error *err)
{
    struct strings ids = {0};

    return sql_query_texts(db,
                           WITH_CHAIN("NOT chain.is_on_main") " SELECT id FROM chain WHERE parent "
                                                              "= '' AND NOT is_on_main",
                           VALUES(SQL_INTEGER(suite->id), SQL_TEXT(top->id)), &ids, err) &&
           commit_find(db, suite, ids.count ? ids.items[0] : NULL, root, err);
}

bool main_line_read(struct db *db, const struct suite *suite, int64_t after, int64_t through,
                    size_t most, bool counts_all, struct commit_range *range, struct error *err)
{
    const struct rows *rows = sql_query(
        db,
        "SELECT " COMMIT_COLUMNS ", follows_gap, total, has_gap FROM ("
        " SELECT *, count(*) OVER () AS total, bool_or(follows_gap) OVER () AS has_gap FROM ("
        "  SELECT * FROM main_line WHERE suite_id = $1 AND rank > $2 AND rank <= $3"
        "  ORDER BY rank, commit_id LIMIT $5) AS counted ORDER BY rank, commit_id LIMIT $4) AS "
        "m, " COMMIT_NAMED("commit_id") " ORDER BY m.rank, commit_id",
        VALUES(SQL_INTEGER(suite->id), SQL_INTEGER(after), SQL_INTEGER(through), SQL_INTEGER(most),
               SQL_INTEGER(counts_all ? SQL_NULL_INTEGER : (int64_t)most)),
        err);

    *range = (struct commit_range){0};
    add_commits(db_arena(db), rows, &range->first);
    if (range->first.count > 0) {
        range->count = (size_t)row_integer(rows, 0, 8);
        range->has_gap = row_bool(rows, 0, 9);
    }
    return rows != NULL;
}

static bool is_among(const struct name_map *revisions, struct slice id)
{
    for (size_t size = SHORTEST_SHORT_HASH; size <= LONGEST_SHORT_HASH; size++)
        if (revision_looks_like_hash(id.data) &&
            name_map_find(revisions, slice_take(id, size)) != MAP_ABSENT)
            return true;
    return name_map_find(revisions, id) != MAP_ABSENT;
}

bool commits_mark_measured(struct db *db, const struct suite *suite, int64_t machine_id,
                           const char *branch, struct commits *commits, struct error *err)
{
    struct arena *arena = db_arena(db);
    struct name_map measured = name_map_in(arena);
    struct strings names = {0};

    if (commits->count == 0)
        return true;
    if (!sql_query_texts(db,
                         "SELECT DISTINCT revision FROM runs WHERE suite_id = $1 AND branch = $5"
                         " AND position >= $2 AND position < $3 AND ($4 = 0 OR machine_id = $4)",
                         VALUES(SQL_INTEGER(suite->id),
                                SQL_BYTES(revision_time_bound(arena, commits->items[0].rank)),
                                SQL_BYTES(revision_time_bound(
                                    arena, commits->items[commits->count - 1].rank + 1)),
                                SQL_INTEGER(machine_id), SQL_TEXT(branch)),
                         &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++)
        name_map_add(&measured, slice_of(names.items[i]));
    for (size_t i = 0; i < commits->count; i++)
        commits->items[i].is_measured = is_among(&measured, slice_of(commits->items[i].id));
    return true;
}

bool suite_update_graph(struct db *db, const struct suite *suite, struct error *err)
{
    return sql_execute(
        db,
        "UPDATE suites SET dormant = false, has_commits = $2, main_tip = $3, awaited_tip = $4,"
        " awaited_branch = $5, default_branch = $6, former_branches = $7, repository = $8,"
        " is_sure_of_repository = $9, default_branch_is_set = $10 WHERE id = $1",
        VALUES(SQL_INTEGER(suite->id), SQL_BOOL(suite->has_commits), SQL_TEXT(suite->main_tip),
               SQL_TEXT(suite->awaited_tip), SQL_TEXT(suite->awaited_branch),
               SQL_TEXT(suite->default_branch), SQL_TEXTS(&suite->former_branches),
               SQL_TEXT(suite->repository), SQL_BOOL(suite->is_sure_of_repository),
               SQL_BOOL(suite->default_branch_is_set)),
        err);
}

bool commits_finish_import(struct db *db, const struct suite *suite, struct error *err)
{
    const struct rows *rows = sql_query(
        db,
        "WITH odd AS (SELECT child.id, child.rank, parent, place, c.id IS NULL AS is_missing"
        "  FROM commits child, unnest(string_to_array(child.parents, ' ')) WITH ORDINALITY AS p "
        "(parent, place)"
        "  LEFT JOIN " COMMIT_NAMED(
            "parent") " ON true"
                      "  WHERE child.suite_id = $1 AND (c.id IS NULL OR c.rank >= child.rank OR "
                      "child.rank < 1)),"
                      " edges AS (INSERT INTO missing_parents SELECT DISTINCT $1, parent, id FROM "
                      "odd WHERE is_missing),"
                      " gaps AS (UPDATE main_line m SET follows_gap = true FROM odd WHERE "
                      "is_missing AND place = 1"
                      "  AND (m.suite_id, m.rank, m.commit_id) = ($1, odd.rank, odd.id)),"
                      " marked AS (UPDATE suites SET has_commits = EXISTS (SELECT FROM commits "
                      "WHERE suite_id = $1) WHERE id = $1)"
                      " SELECT id FROM odd WHERE NOT is_missing LIMIT 1",
        VALUES(SQL_INTEGER(suite->id)), err);

    return rows &&
           (rows_count(rows) == 0 ||
            error_set(err, ERROR_MALFORMED, 0,
                      "the rank of commit \"%s\" is not above its parents'", row_text(rows, 0, 0)));
}

bool commits_delete_all(struct db *db, const struct suite *suite, struct error *err)
{
    return sql_execute(db,
                       "WITH edges AS (DELETE FROM missing_parents WHERE suite_id = $1),"
                       " chain AS (DELETE FROM main_line WHERE suite_id = $1)"
                       " DELETE FROM commits WHERE suite_id = $1",
                       VALUES(SQL_INTEGER(suite->id)), err);
}
