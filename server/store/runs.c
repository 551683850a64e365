#include "store/runs.h"

#include "base/map.h"
#include "base/sort.h"
#include "store/db/sql.h"
#include "store/revision_labels.h"
#include "store/run_columns.h"
#include "store/samples/test_filter.h"

#include <inttypes.h>
#include <sys/param.h>

#define SELECT_PLACES "SELECT " PLACE_COLUMNS " FROM runs WHERE machine_id = $1"
#define RUN_COLUMNS PLACE_COLUMNS ", " OTHER_COLUMNS ", machine_id"
#define SELECT_RUNS "SELECT " RUN_COLUMNS " FROM runs"
#define IN_HISTORY_ORDER " ORDER BY position, number"

static struct run_place read_place(const struct rows *rows, size_t row)
{
    return (struct run_place){
        .id = row_integer(rows, row, 0),
        .number = row_integer(rows, row, 1),
        .revision = row_text(rows, row, 2),
        .revision_number = row_integer(rows, row, 3),
        .position = row_bytes(rows, row, 4),
        .branch = row_text(rows, row, 5),
        .start_time = row_time(rows, row, 6),
        .is_lnt = row_bool(rows, row, 7),
        .skip_detection = row_bool(rows, row, 8),
    };
}

static struct run read_run(const struct rows *rows, size_t row)
{
    return (struct run){
        .place = read_place(rows, row),
        .given_branch = row_text(rows, row, 9),
        .test = row_text(rows, row, 10),
        .format = row_text(rows, row, 11),
        .received_at = row_time(rows, row, 12),
        .end_time = row_time(rows, row, 13),
        .series_count = row_integer(rows, row, 14),
        .digest = row_bytes(rows, row, 15),
        .idempotency_key = row_text(rows, row, 16),
        .parameters = row_text(rows, row, 17),
        .machine_parameters = row_text(rows, row, 18),
        .meta = row_text(rows, row, 19),
        .warnings = row_text(rows, row, 20),
        .files = row_text(rows, row, 21),
        .uuid = row_text(rows, row, 22),
        .machine_id = row_integer(rows, row, 23),
    };
}

bool run_find(struct db *db, const struct suite *suite, int64_t number, struct run *run,
              struct error *err)
{
    /* Given "suite_id = $1", a planner without statistics takes any index that begins so. */
    const struct rows *rows = sql_query(db,
                                        "SELECT * FROM (SELECT " RUN_COLUMNS
                                        ", suite_id FROM runs WHERE (suite_id, number) <= ($1, $2)"
                                        " ORDER BY suite_id DESC, number DESC LIMIT 1) AS nearest "
                                        "WHERE suite_id = $1 AND number = $2",
                                        VALUES(SQL_INTEGER(suite->id), SQL_INTEGER(number)), err);

    if (!ROWS_FOUND(rows, err, "suite \"%s\" has no run %" PRId64, suite->name, number))
        return false;
    *run = read_run(rows, 0);
    return true;
}

bool run_find_by_uuid(struct db *db, const struct suite *suite, const char *uuid, struct run *run,
                      struct error *err)
{
    /* The sum keeps the planner from the indexes that begin with the suite. */
    const struct rows *rows =
        sql_query(db, SELECT_RUNS " WHERE suite_id + 0 = $1 AND uuid = lower($2)",
                  VALUES(SQL_INTEGER(suite->id), SQL_TEXT(uuid)), err);

    if (!ROWS_FOUND(rows, err, "suite \"%s\" has no run \"%s\"", suite->name,
                    slice_excerpt(db_arena(db), slice_of(uuid))))
        return false;
    *run = read_run(rows, 0);
    return true;
}

/* Behind CASE, the optional filters do not make the planner expect one row and sort all runs. */
#define LIST_RUNS(narrowing)                                                                       \
    SELECT_RUNS                                                                                    \
    " WHERE suite_id = $1 AND number < $2" narrowing                                               \
    " AND CASE WHEN ($3 = 0 OR machine_id = $3) AND ($4 IS NULL OR revision = $4)"                 \
    " AND ($5 IS NULL OR branch = $5) AND ($6 IS NULL OR test = $6)"                               \
    " AND ($7 IS NULL OR strpos(lower(concat_ws(' ', revision, given_branch, test, format)),"      \
    "  lower($7)) > 0 OR machine_id = ANY ($9) OR revision_number = ANY ($13)"                     \
    "  OR " RUN_HAS_TESTS("$10", "$11", "$12") ") THEN true END ORDER BY number DESC LIMIT $8"

struct named {
    struct integers machines;
    struct integers metrics; /* all of the suite's */
    struct test_filter tests;
    struct integers revisions; /* by their tags */
};

static bool find_named(struct db *db, const struct suite *suite, const char *text,
                       struct named *named, struct error *err)
{
    struct arena *arena = db_arena(db);
    const struct rows *rows =
        sql_query(db,
                  "SELECT ARRAY(SELECT id::bigint FROM machines WHERE suite_id = $1"
                  "  AND strpos(lower(name), lower($2)) > 0),"
                  " ARRAY(SELECT slot::bigint FROM metrics WHERE suite_id = $1),"
                  " ARRAY(SELECT slot::bigint FROM tests WHERE suite_id = $1"
                  "  AND strpos(lower(name), lower($2)) > 0 ORDER BY slot)",
                  VALUES(SQL_INTEGER(suite->id), SQL_TEXT(text)), err);

    if (!rows)
        return false;

    const struct integers tests = row_integers(arena, rows, 0, 2);
    *named = (struct named){row_integers(arena, rows, 0, 0), row_integers(arena, rows, 0, 1),
                            .tests = test_filter_of(arena, &tests)};
    return revisions_search_tags(db, suite, text, &named->revisions, err);
}

bool runs_list(struct db *db, const struct suite *suite, const struct run_filter *filter,
               struct run_list *runs, struct error *err)
{
    struct named named = {0};

    if (filter->search && filter->searches_names &&
        !find_named(db, suite, filter->search, &named, err))
        return false;

    const char *statement = filter->machine_id && filter->revision
                                ? LIST_RUNS(" AND machine_id = $3 AND revision = $4")
                                : LIST_RUNS("");
    const struct rows *rows = sql_query(
        db, statement,
        VALUES(SQL_INTEGER(suite->id), SQL_INTEGER(filter->below ? filter->below : INT64_MAX),
               SQL_INTEGER(filter->machine_id), SQL_TEXT(filter->revision),
               SQL_TEXT(filter->branch), SQL_TEXT(filter->test), SQL_TEXT(filter->search),
               SQL_INTEGER(filter->limit ? (int64_t)filter->limit : SQL_NULL_INTEGER),
               SQL_INTEGERS(&named.machines), SQL_INTEGERS(&named.metrics),
               SQL_INTEGERS(&named.tests.tiles), SQL_INTEGERS(&named.tests.masks),
               SQL_INTEGERS(&named.revisions)),
        err);

    for (size_t i = 0; rows && i < rows_count(rows); i++)
        ARRAY_APPEND(db_arena(db), runs, read_run(rows, i));
    return rows != NULL;
}

static bool select_places(struct db *db, const char *statement, const struct sql_value *values,
                          struct run_places *places, struct error *err)
{
    const struct rows *rows = sql_query(db, statement, values, err);

    for (size_t i = 0; rows && i < rows_count(rows); i++)
        ARRAY_APPEND(db_arena(db), places, read_place(rows, i));
    return rows != NULL;
}

static int compare_places(const void *left, const void *right)
{
    const struct run_place *a = left;
    const struct run_place *b = right;
    const int order = slice_compare(a->position, b->position);

    return order ? order : (a->number > b->number) - (a->number < b->number);
}

/* Runs mostly arrive in the order of history. */
static void sort_places(struct run_places *places)
{
    size_t sorted = 1;

    while (sorted < places->count &&
           compare_places(&places->items[sorted - 1], &places->items[sorted]) <= 0)
        sorted++;
    if (sorted < places->count)
        ARRAY_SORT(places, compare_places);
}

#define WITHIN(up_to) " AND branch = $2 AND position >= $3 AND position " up_to " $4"
#define NEWEST_REVISIONS(up_to)                                                                    \
    SELECT_PLACES WITHIN(up_to) " AND position > coalesce((SELECT DISTINCT position FROM runs"     \
                                " WHERE machine_id = $1" WITHIN(                                   \
                                    up_to) " ORDER BY position DESC OFFSET $5 LIMIT 1), '')"       \
                                           " ORDER BY position"

static void add_in_history_order(struct db *db, const struct rows *rows, void *state)
{
    struct run_places *places = state;
    struct run_places found = {0};

    for (size_t i = 0; i < rows_count(rows); i++)
        ARRAY_APPEND(db_arena(db), &found, read_place(rows, i));
    sort_places(&found);
    for (size_t i = 0; i < found.count; i++)
        ARRAY_APPEND(db_arena(db), places, found.items[i]);
}

static bool select_by_index(struct db *db, const char *statement, const struct sql_value *values,
                            struct run_places *places, struct error *err)
{
    return sql_defer_in_index_order(db, statement, values, add_in_history_order, places, err) &&
           sql_run_deferred(db, err) && arena_within_budget(db_arena(db), 0, err);
}

bool runs_in_range(struct db *db, int64_t machine_id, const struct history_range *range,
                   struct run_places *places, struct error *err)
{
    const struct sql_value *values =
        VALUES(SQL_INTEGER(machine_id), SQL_TEXT(range->branch), SQL_BYTES(range->from),
               SQL_BYTES(range->to), SQL_INTEGER(range->last));

    if (range->last)
        return select_by_index(db, NEWEST_REVISIONS("<="), values, places, err);
    return select_places(db, SELECT_PLACES WITHIN("<=") " AND $5 = 0" IN_HISTORY_ORDER, values,
                         places, err);
}

bool runs_newest_in_range(struct db *db, int64_t machine_id, const struct history_range *range,
                          size_t most, struct run_places *places, struct error *err)
{
    return select_places(db,
                         "SELECT * FROM (" SELECT_PLACES
                         " AND branch = $2 AND position BETWEEN $3 AND $4"
                         " ORDER BY position DESC LIMIT $5) AS newest" IN_HISTORY_ORDER,
                         VALUES(SQL_INTEGER(machine_id), SQL_TEXT(range->branch),
                                SQL_BYTES(range->from), SQL_BYTES(range->to), SQL_INTEGER(most)),
                         places, err);
}

bool runs_before(struct db *db, int64_t machine_id, const char *branch, struct slice position,
                 size_t revisions, struct run_places *places, struct error *err)
{
    return select_by_index(db, NEWEST_REVISIONS("<"),
                           VALUES(SQL_INTEGER(machine_id), SQL_TEXT(branch),
                                  SQL_BYTES(POSITION_FIRST), SQL_BYTES(position),
                                  SQL_INTEGER(revisions)),
                           places, err);
}

/* The main line if one of the runs is on it, and otherwise the branch of the last. */
static const char *usual_branch(const struct run_places *places)
{
    const char *branch = "";

    for (size_t i = 0; i < places->count; i++) {
        branch = places->items[i].branch;
        if (!*branch)
            break;
    }
    return branch;
}

/* Given "revision = $2", the planner would drop the order that names the index. */
#define AT_REVISION SELECT_PLACES " AND revision BETWEEN $2 AND $2 ORDER BY revision"

bool runs_at_revision_deferred(struct db *db, int64_t machine_id, const char *revision,
                               struct run_places *places, struct error *err)
{
    return sql_defer_in_index_order(db, AT_REVISION,
                                    VALUES(SQL_INTEGER(machine_id), SQL_TEXT(revision)),
                                    add_in_history_order, places, err);
}

bool runs_at_revision(struct db *db, int64_t machine_id, const char *revision, const char *branch,
                      struct run_places *places, struct error *err)
{
    struct run_places all = {0};

    if (!select_by_index(db, AT_REVISION, VALUES(SQL_INTEGER(machine_id), SQL_TEXT(revision)), &all,
                         err))
        return false;

    const char *chosen = branch ? branch : usual_branch(&all);
    for (size_t i = 0; i < all.count; i++)
        if (strcmp(all.items[i].branch, chosen) == 0)
            ARRAY_APPEND(db_arena(db), places, all.items[i]);
    return true;
}

/* Reads the machine's runs in one pass from the first wanted id on, but not many more than are
 * wanted. `rest` gets the ids that the pass did not reach. */
static bool select_close_ids(struct db *db, int64_t machine_id, const struct integers *ids,
                             struct run_places *places, struct integers *rest, struct error *err)
{
    const size_t most_rows = ids->count + ids->count / 2;
    struct key_map wanted = key_map_in(db_arena(db));
    int64_t least = INT64_MAX;
    int64_t most = 0;

    for (size_t i = 0; i < ids->count; i++) {
        key_map_add(&wanted, (uint64_t)ids->items[i]);
        least = MIN(least, ids->items[i]);
        most = MAX(most, ids->items[i]);
    }

    const struct rows *rows =
        sql_query(db,
                  "SELECT " PLACE_COLUMNS
                  " FROM runs WHERE machine_id = $1 AND id >= $2 AND id <= $3 ORDER BY id LIMIT $4",
                  VALUES(SQL_INTEGER(machine_id), SQL_INTEGER(least), SQL_INTEGER(most),
                         SQL_INTEGER(most_rows)),
                  err);
    if (!rows)
        return false;
    for (size_t i = 0; i < rows_count(rows); i++)
        if (key_map_find(&wanted, (uint64_t)row_integer(rows, i, 0)) != MAP_ABSENT)
            ARRAY_APPEND(db_arena(db), places, read_place(rows, i));

    const int64_t reached =
        rows_count(rows) < most_rows ? most : row_integer(rows, most_rows - 1, 0);
    for (size_t i = 0; i < ids->count; i++)
        if (ids->items[i] > reached)
            ARRAY_APPEND(db_arena(db), rest, ids->items[i]);
    return true;
}

/* Not "id = ANY": a planner that expects few runs would compare each run with each id. */
bool runs_with_ids(struct db *db, int64_t machine_id, const struct integers *ids,
                   struct run_places *places, struct error *err)
{
    enum { FEW_IDS = 16 };
    struct integers rest = ids->count <= FEW_IDS ? *ids : (struct integers){0};

    if (ids->count > FEW_IDS && !select_close_ids(db, machine_id, ids, places, &rest, err))
        return false;
    if (rest.count > 0 &&
        !select_places(db,
                       "SELECT found.* FROM (SELECT DISTINCT unnest($2)) AS wanted (run),"
                       " LATERAL (" SELECT_PLACES " AND id = wanted.run LIMIT 1) AS found",
                       VALUES(SQL_INTEGER(machine_id), SQL_INTEGERS(&rest)), places, err))
        return false;
    sort_places(places);
    return true;
}

struct integers run_places_ids(struct arena *arena, const struct run_places *places)
{
    struct integers ids = {0};

    for (size_t i = 0; i < places->count; i++)
        ARRAY_APPEND(arena, &ids, places->items[i].id);
    return ids;
}

/* Two different keys say that equal files are two measurements, as exact counts can be. */
bool run_find_repeated(struct db *db, const struct run *run, int64_t *number, bool *differs,
                       struct error *err)
{
    const struct rows *rows =
        sql_query(db,
                  "SELECT number, digest <> $5 FROM runs WHERE machine_id = $1 AND revision = $2"
                  " AND branch = $3 AND test IS NOT DISTINCT FROM $4"
                  " AND coalesce(idempotency_key = $6, digest = $5) ORDER BY number LIMIT 1",
                  VALUES(SQL_INTEGER(run->machine_id), SQL_TEXT(run->place.revision),
                         SQL_TEXT(run->place.branch), SQL_TEXT(run->test), SQL_BYTES(run->digest),
                         SQL_TEXT(run->idempotency_key)),
                  err);

    if (!rows)
        return false;
    *number = rows_count(rows) ? row_integer(rows, 0, 0) : 0;
    *differs = rows_count(rows) && row_bool(rows, 0, 1);
    return true;
}
