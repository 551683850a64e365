#include "store/revisions.h"

#include "base/timestamp.h"
#include "store/commits.h"
#include "store/db/sql.h"
#include "store/placement.h"
#include "store/revision_labels.h"
#include "store/runs.h"
#include "store/short_hashes.h"

#include <inttypes.h>

#define SELECT_REVISIONS "SELECT " REVISION_SELECTION " FROM revisions"

struct revision revision_from_row(const struct rows *rows, size_t row)
{
    return (struct revision){
        .number = row_integer(rows, row, 0),
        .name = row_text(rows, row, 1),
        .time = row_time(rows, row, 2),
        .ordinal = row_integer(rows, row, 3),
        .arrived_at = row_time(rows, row, 4),
        .position = row_bytes(rows, row, 5),
        .is_off_main = row_bool(rows, row, 6),
        .tag = row_text(rows, row, 7),
        .branch = row_text(rows, row, 8),
        .fields = row_text(rows, row, 9),
        .inactive_days = row_integer(rows, row, 10),
    };
}

bool revision_find(struct db *db, const struct suite *suite, const char *name,
                   struct revision *revision, struct error *err)
{
    const struct rows *rows = sql_query(db, SELECT_REVISIONS " WHERE suite_id = $1 AND name = $2",
                                        VALUES(SQL_INTEGER(suite->id), SQL_TEXT(name)), err);

    if (!ROWS_FOUND(rows, err, "suite \"%s\" has no revision \"%s\"", suite->name,
                    slice_excerpt(db_arena(db), slice_of(name))))
        return false;
    *revision = revision_from_row(rows, 0);
    return true;
}

bool revision_find_by_number(struct db *db, const struct suite *suite, int64_t number,
                             struct revision *revision, struct error *err)
{
    const struct rows *rows = sql_query(db, SELECT_REVISIONS " WHERE suite_id = $1 AND number = $2",
                                        VALUES(SQL_INTEGER(suite->id), SQL_INTEGER(number)), err);

    if (!ROWS_FOUND(rows, err, "suite \"%s\" has no revision with the id %" PRId64, suite->name,
                    number))
        return false;
    *revision = revision_from_row(rows, 0);
    return true;
}

#define IS_HASH_WITH_PREFIX(name)                                                                  \
    name " > lower($2) AND " name " < lower($2) || 'g' AND starts_with(" name ", lower($2))"       \
         " AND " name " ~ '^[0-9a-f]{40}([0-9a-f]{24})?$'"

/* clang-format off */
#define HASHES_WITH_PREFIX \
    "SELECT * FROM ((SELECT name COLLATE \"C\" FROM revisions WHERE suite_id = $1" \
    "  AND " IS_HASH_WITH_PREFIX("name") " LIMIT 2)" \
    " UNION (SELECT id FROM commits WHERE suite_id = $1" \
    "  AND " IS_HASH_WITH_PREFIX("id") " LIMIT 2)) AS hashes" \
    " WHERE NOT EXISTS (SELECT FROM revisions WHERE suite_id = $1 AND name = $2) ORDER BY 1 LIMIT 2"
/* clang-format on */

/* Adds the names that a statement finds for `text`, unless that is a branch's name. */
static bool find_unless_branch(struct db *db, const struct suite *suite, const char *statement,
                               const char *text, struct strings *names, struct error *err)
{
    const struct sql_value *values = VALUES(SQL_INTEGER(suite->id), SQL_TEXT(text));
    struct strings found = {0};

    if (!sql_query_texts(db, statement, values, &found, err))
        return false;
    if (found.count == 0)
        return true;

    /* A statement of its own, since Citus cannot join the runs to the names. */
    const struct rows *branch = sql_query(
        db, "SELECT 1 FROM runs WHERE suite_id = $1 AND branch = $2 LIMIT 1", values, err);
    for (size_t i = 0; branch && rows_count(branch) == 0 && i < found.count; i++)
        ARRAY_APPEND(db_arena(db), names, found.items[i]);
    return branch != NULL;
}

bool hashes_with_prefix(struct db *db, const struct suite *suite, const char *prefix,
                        struct strings *hashes, struct error *err)
{
    enum { SHORTEST = 4, SHA1_LENGTH = 40 };
    const size_t length = strspn(prefix, "0123456789abcdefABCDEF");

    if (length < SHORTEST || length == SHA1_LENGTH || prefix[length] != '\0')
        return true;

    return find_unless_branch(db, suite, HASHES_WITH_PREFIX, prefix, hashes, err);
}

bool revisions_with_tag(struct db *db, const struct suite *suite, const char *tag,
                        struct strings *names, struct error *err)
{
    return !*suite_branch(suite, tag) ||
           find_unless_branch(
               db, suite,
               "SELECT name FROM revisions WHERE suite_id = $1 AND tag = $2"
               " AND NOT EXISTS (SELECT FROM revisions WHERE suite_id = $1 AND name = $2)"
               " ORDER BY number LIMIT 2",
               tag, names, err);
}

/* clang-format off */
#define SPELLINGS \
    "SELECT name FROM revisions WHERE suite_id = $1 AND name = ANY (ARRAY" NAMES_OF_COMMITS("ARRAY[$2]") ")" \
    " AND NOT EXISTS (SELECT FROM commits WHERE suite_id = $1 AND id > name COLLATE \"C\"" \
    "  AND id < (name || 'g') COLLATE \"C\" AND NOT starts_with(id, $2)) ORDER BY length(name) DESC"
/* clang-format on */

bool revision_spellings(struct db *db, const struct suite *suite, const char *name,
                        struct strings *names, struct error *err)
{
    const size_t digits = strspn(name, "0123456789abcdef");
    struct commit commit;

    return digits < SHORTEST_SHORT_HASH || name[digits] != '\0' ||
           (commit_of_revision(db, suite, digits <= LONGEST_SHORT_HASH ? name : NULL, &commit,
                               err) &&
            sql_query_texts(db, SPELLINGS,
                            VALUES(SQL_INTEGER(suite->id), SQL_TEXT(commit.id ? commit.id : name)),
                            names, err));
}

bool revisions_read_positions(struct db *db, const struct suite *suite, const struct strings *names,
                              struct slices *positions, struct error *err)
{
    const struct rows *rows =
        sql_query(db,
                  "SELECT (SELECT position FROM revisions WHERE suite_id = $1 AND name = wanted)"
                  " FROM unnest($2) WITH ORDINALITY AS names (wanted, place) ORDER BY place",
                  VALUES(SQL_INTEGER(suite->id), SQL_TEXTS(names)), err);

    for (size_t i = 0; rows && i < rows_count(rows); i++)
        ARRAY_APPEND(db_arena(db), positions, row_bytes(rows, i, 0));
    return rows != NULL;
}

bool revision_position(struct db *db, const struct suite *suite, const char *name, bool is_end,
                       struct slice *position, struct error *err)
{
    struct revision revision;
    struct commit commit;

    if (!commit_find(db, suite, suite->order == ORDER_ORDINAL ? NULL : name, &commit, err))
        return false;
    if (commit.id)
        revision.position =
            revision_time_position(db_arena(db), commit.rank, ORDINAL_NONE, is_end ? INT64_MAX : 0);
    else if (suite->order != ORDER_TIME && suite->order != ORDER_ORDINAL &&
             !suite->has_measured_commits)
        revision.position = revision_natural_position(db_arena(db), name);
    else if (!revision_find(db, suite, name, &revision, err))
        return false;
    *position = revision.position;
    return true;
}

static bool take_number(struct db *db, const struct suite *suite, struct revision *revision,
                        struct error *err)
{
    struct revision taken;

    if (revision->number > 0) {
        if (revision_find_by_number(db, suite, revision->number, &taken, err))
            revision->number = 0;
        else if (err->code != ERROR_NOT_FOUND)
            return false;
    }
    if (revision->number <= 0)
        revision->number = suite->last_revision + 1;
    return true;
}

static struct slice plain_position(struct arena *arena, const struct suite *suite,
                                   const struct revision *revision)
{
    if (suite->order != ORDER_TIME)
        return revision_natural_position(arena, revision->name);
    return revision_time_position(
        arena, revision->time != TIMESTAMP_NONE ? revision->time : revision->arrived_at,
        revision->ordinal, revision->number);
}

static bool write_revision(struct db *db, const struct suite *suite,
                           const struct revision *revision, struct error *err)
{
    return sql_defer(
        db,
        "INSERT INTO revisions (suite_id, number, name, revision_time, ordinal,"
        " arrived_at, position) VALUES ($1, $2, $3, $4, $5, $6, $7)"
        " ON CONFLICT (suite_id, number) DO UPDATE SET revision_time = $4, ordinal = $5",
        VALUES(SQL_INTEGER(suite->id), SQL_INTEGER(revision->number), SQL_TEXT(revision->name),
               SQL_TIME(revision->time), SQL_INTEGER(revision->ordinal),
               SQL_TIME(revision->arrived_at), SQL_BYTES(revision->position)),
        err);
}

static bool copy_time_to_runs(struct db *db, const struct suite *suite,
                              const struct revision *revision, struct error *err)
{
    struct integers machines;

    return suite_machine_ids(db, suite, &machines, err) &&
           sql_execute(
               db,
               "UPDATE runs SET revision_time = $3 WHERE machine_id = ANY ($1) AND revision = $2",
               VALUES(SQL_INTEGERS(&machines), SQL_TEXT(revision->name), SQL_TIME(revision->time)),
               err);
}

bool revision_look_up(struct db *db, const struct suite *suite, const char *name,
                      struct revision *stored, struct error *err)
{
    *stored = (struct revision){0};
    return revision_find(db, suite, name, stored, err) || err->code == ERROR_NOT_FOUND;
}

bool revision_ensure(struct db *db, struct suite *suite, const struct revision *stored,
                     struct revision *revision, struct error *err)
{
    const struct revision given = *revision;
    const char *name = given.name;

    if (stored->name) {
        *revision = *stored;
        revision->time = stored->time == TIMESTAMP_NONE ? given.time : stored->time;
        revision->ordinal = stored->ordinal == ORDINAL_NONE ? given.ordinal : stored->ordinal;
        if (revision->time == stored->time && revision->ordinal == stored->ordinal)
            return true;
        if (revision->time != stored->time && !copy_time_to_runs(db, suite, revision, err))
            return false;
    } else {
        if (!take_number(db, suite, revision, err))
            return false;
        revision->position = plain_position(db_arena(db), suite, revision);
        if (!suite->has_commits && suite->order != ORDER_ORDINAL)
            return write_revision(db, suite, revision, err);
    }
    return write_revision(db, suite, revision, err) &&
           revisions_place(db, suite, &(struct strings){&name, 1, 1}, err) &&
           revision_find(db, suite, name, revision, err);
}

static bool check_ordinal_is_free(struct db *db, const struct suite *suite,
                                  const struct revision *revision, struct error *err)
{
    struct strings holders = {0};

    return sql_query_texts(db,
                           "SELECT name FROM revisions WHERE suite_id = $1 AND ordinal = $2"
                           " AND branch IS NOT DISTINCT FROM $3 AND number <> $4 LIMIT 1",
                           VALUES(SQL_INTEGER(suite->id), SQL_INTEGER(revision->ordinal),
                                  SQL_TEXT(revision->branch), SQL_INTEGER(revision->number)),
                           &holders, err) &&
           (holders.count == 0 ||
            error_set(err, ERROR_CONFLICT, 0, "the ordinal %" PRId64 " is taken by commit \"%s\"",
                      revision->ordinal, holders.items[0]));
}

/* Runs that were sent for another branch than the revision's stay there. The revision loses its
 * position, so that placing it also works out the branches of its runs. */
static bool carry_runs_along(struct db *db, const struct suite *suite,
                             const struct revision *before, const char *branch, struct error *err)
{
    const struct rows *rows =
        sql_query(db,
                  "UPDATE revisions SET position = '' WHERE suite_id = $1 AND number = $2"
                  " RETURNING ARRAY(SELECT id::bigint FROM machines WHERE suite_id = $1)",
                  VALUES(SQL_INTEGER(suite->id), SQL_INTEGER(before->number)), err);

    if (!rows)
        return false;

    const struct integers machines = row_integers(db_arena(db), rows, 0, 0);
    return sql_execute(db,
                       "UPDATE runs SET given_branch = $4 WHERE machine_id = ANY ($1)"
                       " AND revision = $2 AND given_branch IS NOT DISTINCT FROM $3",
                       VALUES(SQL_INTEGERS(&machines), SQL_TEXT(before->name),
                              SQL_TEXT(before->branch), SQL_TEXT(branch)),
                       err);
}

bool revision_update(struct db *db, struct suite *suite, struct revision *revision,
                     struct error *err)
{
    const char *name = revision->name;
    struct revision before;

    if (!revision_find(db, suite, name, &before, err))
        return false;

    const bool changes_branch = !slice_equal(slice_of(before.branch), slice_of(revision->branch));
    const bool moves = changes_branch || before.ordinal != revision->ordinal;
    return (!moves || check_ordinal_is_free(db, suite, revision, err)) &&
           sql_execute(db,
                       "UPDATE revisions SET (ordinal, tag, branch, fields, inactive_days) ="
                       " ($3, $4, $5, $6, nullif($7, 0)) WHERE suite_id = $1 AND number = $2",
                       VALUES(SQL_INTEGER(suite->id), SQL_INTEGER(before.number),
                              SQL_INTEGER(revision->ordinal), SQL_TEXT(revision->tag),
                              SQL_TEXT(revision->branch), SQL_JSON(revision->fields),
                              SQL_INTEGER(revision->inactive_days)),
                       err) &&
           (!changes_branch || carry_runs_along(db, suite, &before, revision->branch, err)) &&
           (!moves || revisions_place(db, suite, &(struct strings){&name, 1, 1}, err)) &&
           revision_find(db, suite, name, revision, err);
}

#define REVISIONS_ON_BRANCH(beyond, direction)                                                     \
    "SELECT DISTINCT ON (position) revision_number FROM runs"                                      \
    " WHERE suite_id = $1 AND branch = $2 AND position " beyond " $3"                              \
    " AND ($4 = 0 OR machine_id = $4) AND ($5 IS NULL OR strpos(lower(revision), lower($5)) > 0"   \
    "  OR revision_number = ANY ($7))"                                                             \
    " ORDER BY position " direction " LIMIT $6"

bool revisions_list(struct db *db, const struct suite *suite, const struct revision_filter *filter,
                    struct revision_list *list, struct error *err)
{
    const struct slice start = filter->newest_first ? POSITION_LAST : POSITION_FIRST;
    struct integers numbers = {0};
    struct integers tagged = {0};

    if (filter->search && !revisions_search_tags(db, suite, filter->search, &tagged, err))
        return false;

    const struct rows *rows = sql_query(
        db,
        filter->newest_first ? REVISIONS_ON_BRANCH("<", "DESC") : REVISIONS_ON_BRANCH(">", "ASC"),
        VALUES(SQL_INTEGER(suite->id), SQL_TEXT(filter->branch),
               SQL_BYTES(filter->after.length ? filter->after : start),
               SQL_INTEGER(filter->machine_id), SQL_TEXT(filter->search),
               SQL_INTEGER(filter->limit), SQL_INTEGERS(&tagged)),
        err);

    if (!rows)
        return false;
    for (size_t i = 0; i < rows_count(rows); i++)
        ARRAY_APPEND(db_arena(db), &numbers, row_integer(rows, i, 0));
    rows = sql_query(db,
                     "SELECT found.* FROM unnest($2) WITH ORDINALITY AS wanted (number, place),"
                     " LATERAL (" SELECT_REVISIONS " WHERE suite_id = $1"
                     "  AND number = wanted.number LIMIT 1) AS found ORDER BY wanted.place",
                     VALUES(SQL_INTEGER(suite->id), SQL_INTEGERS(&numbers)), err);
    for (size_t i = 0; rows && i < rows_count(rows); i++)
        ARRAY_APPEND(db_arena(db), list, revision_from_row(rows, i));
    return rows != NULL;
}

bool branches_list(struct db *db, const struct suite *suite, struct strings *branches,
                   struct error *err)
{
    return sql_query_texts(db,
                           "SELECT branch FROM runs WHERE suite_id = $1 AND branch > ''"
                           " GROUP BY branch ORDER BY branch COLLATE \"C\"",
                           VALUES(SQL_INTEGER(suite->id)), branches, err);
}

bool default_branch_has_runs(struct db *db, const struct suite *suite, bool *has_runs,
                             struct error *err)
{
    const struct rows *rows = sql_query(
        db, "SELECT FROM runs WHERE suite_id = $1 AND branch = '' AND given_branch = $2 LIMIT 1",
        VALUES(SQL_INTEGER(suite->id), SQL_TEXT(suite->default_branch)), err);

    *has_runs = rows && rows_count(rows) > 0;
    return rows != NULL;
}

bool main_line_given_branches(struct db *db, const struct suite *suite, struct strings *branches,
                              struct error *err)
{
    return sql_query_texts(
        db,
        "SELECT DISTINCT given_branch FROM runs WHERE suite_id = $1 AND branch = ''"
        " AND given_branch IS NOT NULL ORDER BY 1",
        VALUES(SQL_INTEGER(suite->id)), branches, err);
}
