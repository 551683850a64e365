#include "store/suites.h"

#include "store/commits.h"
#include "store/db/sql.h"
#include "store/jobs.h"
#include "store/placement.h"

#include <inttypes.h>

enum { LONGEST_NAME = 100 };

#define SELECT_SUITES                                                                              \
    "SELECT id, name, revision_order, default_branch, commit_url, strict, order_fields,"           \
    " lnt_fields, catalog_version, last_run, created_at, examine_all_runs, has_commits,"           \
    " has_measured_commits, main_tip, awaited_tip, awaited_branch, former_branches,"               \
    " source_url, last_revision, repository, is_sure_of_repository, default_branch_is_set"         \
    " FROM suites"
#define FIND_SUITE SELECT_SUITES " WHERE name = $1"
#define LOCK_SUITE FIND_SUITE " FOR NO KEY UPDATE"

static struct suite read_suite(struct arena *arena, const struct rows *rows, size_t row)
{
    return (struct suite){
        .id = row_integer(rows, row, 0),
        .name = row_text(rows, row, 1),
        .order = revision_order_named(row_text(rows, row, 2)),
        .default_branch = row_text(rows, row, 3),
        .commit_url = row_text(rows, row, 4),
        .strict = row_bool(rows, row, 5),
        .order_fields = row_text(rows, row, 6),
        .lnt_fields = row_text(rows, row, 7),
        .catalog_version = row_integer(rows, row, 8),
        .last_run = row_integer(rows, row, 9),
        .created_at = row_time(rows, row, 10),
        .examine_all_runs = row_bool(rows, row, 11),
        .has_commits = row_bool(rows, row, 12),
        .has_measured_commits = row_bool(rows, row, 13),
        .main_tip = row_text(rows, row, 14),
        .awaited_tip = row_text(rows, row, 15),
        .awaited_branch = row_text(rows, row, 16),
        .former_branches = row_texts(arena, rows, row, 17),
        .source_url = row_text(rows, row, 18),
        .last_revision = row_integer(rows, row, 19),
        .repository = row_text(rows, row, 20),
        .is_sure_of_repository = row_bool(rows, row, 21),
        .default_branch_is_set = row_bool(rows, row, 22),
    };
}

static bool select_one(struct db *db, const char *statement, const char *name, struct suite *suite,
                       struct error *err)
{
    const struct rows *rows = sql_query(db, statement, VALUES(SQL_TEXT(name)), err);

    if (!ROWS_FOUND(rows, err, "there is no suite \"%s\"; a suite is made by its first upload",
                    slice_excerpt(db_arena(db), slice_of(name))))
        return false;
    *suite = read_suite(db_arena(db), rows, 0);
    return true;
}

bool suite_find(struct db *db, const char *name, struct suite *suite, struct error *err)
{
    return select_one(db, FIND_SUITE, name, suite, err);
}

bool suite_lock_names(struct db *db, struct suite *suite, struct error *err)
{
    return select_one(db, LOCK_SUITE, suite->name, suite, err);
}

static void read_if_found(struct db *db, const struct rows *rows, void *suite)
{
    if (rows_count(rows) > 0)
        *(struct suite *)suite = read_suite(db_arena(db), rows, 0);
}

bool suite_find_deferred(struct db *db, const char *name, struct suite *suite, struct error *err)
{
    *suite = (struct suite){0};
    return sql_defer_query(db, FIND_SUITE, VALUES(SQL_TEXT(name)), read_if_found, suite, err);
}

bool suite_lock_names_deferred(struct db *db, struct suite *suite, struct error *err)
{
    return sql_defer_query(db, LOCK_SUITE, VALUES(SQL_TEXT(suite->name)), read_if_found, suite,
                           err);
}

bool suite_of_machine(struct db *db, int64_t machine_id, struct suite *suite, struct error *err)
{
    const struct rows *rows =
        sql_query(db, SELECT_SUITES " WHERE id = (SELECT suite_id FROM machines WHERE id = $1)",
                  VALUES(SQL_INTEGER(machine_id)), err);

    if (!ROWS_FOUND(rows, err, "the machine has been deleted"))
        return false;
    *suite = read_suite(db_arena(db), rows, 0);
    return true;
}

bool suites_list(struct db *db, struct suites *suites, struct error *err)
{
    const struct rows *rows = sql_query(
        db, SELECT_SUITES " WHERE NOT dormant OR last_run > 0 ORDER BY name COLLATE \"C\"", NULL,
        err);

    for (size_t i = 0; rows && i < rows_count(rows); i++)
        ARRAY_APPEND(db_arena(db), suites, read_suite(db_arena(db), rows, i));
    return rows != NULL;
}

bool suite_is_dormant(struct db *db, const struct suite *suite, bool *is_dormant, struct error *err)
{
    const struct rows *rows =
        sql_query(db, "SELECT 1 FROM suites WHERE id = $1 AND dormant AND last_run = 0",
                  VALUES(SQL_INTEGER(suite->id)), err);

    *is_dormant = rows && rows_count(rows) > 0;
    return rows != NULL;
}

/* A suite's name stands in paths, so it is kept to what needs no escaping there. */
static bool is_suite_name(const char *name)
{
    for (const char *c = name; *c; c++)
        if (!is_letter(*c) && !is_digit(*c) && *c != '_' && (c == name || !strchr(".+-", *c)))
            return false;
    return *name && strlen(name) <= LONGEST_NAME;
}

bool suite_check_name(struct arena *arena, const char *name, struct error *err)
{
    return is_suite_name(name) ||
           error_set(err, ERROR_MALFORMED, 0,
                     "\"%s\" cannot name a suite: use up to %d letters, digits and \"_.+-\", "
                     "starting with a letter or digit",
                     slice_excerpt(arena, slice_of(name)), LONGEST_NAME);
}

bool suite_ensure(struct db *db, const char *name, struct suite *suite, bool *created,
                  struct error *err)
{
    if (created)
        *created = false;
    if (suite_find(db, name, suite, err))
        return true;
    if (err->code != ERROR_NOT_FOUND)
        return false;
    if (!suite_check_name(db_arena(db), name, err))
        return false;

    const struct rows *rows =
        sql_query(db, "INSERT INTO suites (name) VALUES ($1) ON CONFLICT DO NOTHING",
                  VALUES(SQL_TEXT(name)), err);
    if (!rows)
        return false;
    if (created)
        *created = rows_changed(rows) > 0;
    return (rows_changed(rows) == 0 ||
            sql_execute(db, "SELECT furnish_suite($1)", VALUES(SQL_TEXT(name)), err)) &&
           suite_find(db, name, suite, err);
}

bool suite_update(struct db *db, struct suite *suite, struct error *err)
{
    struct suite before;

    if (!suite_find(db, suite->name, &before, err) ||
        !sql_execute(
            db,
            "UPDATE suites SET revision_order = $2, default_branch = $3, commit_url = $4,"
            " source_url = $9, dormant = false,"
            " strict = $5, order_fields = $6, lnt_fields = $7, examine_all_runs = $8 WHERE id = $1",
            VALUES(SQL_INTEGER(suite->id), SQL_TEXT(revision_order_name(suite->order)),
                   SQL_TEXT(suite->default_branch), SQL_TEXT(suite->commit_url),
                   SQL_BOOL(suite->strict), SQL_TEXT(suite->order_fields),
                   SQL_JSON(suite->lnt_fields), SQL_BOOL(suite->examine_all_runs),
                   SQL_TEXT(suite->source_url)),
            err))
        return false;
    if (suite->examine_all_runs != before.examine_all_runs &&
        !job_add_suite_detection(db, suite->id, err))
        return false;
    if (slice_equal(slice_of(suite->default_branch), slice_of(before.default_branch)))
        return suite->order == before.order || revisions_place(db, suite, NULL, err);
    suite->former_branches.count = 0;
    suite->default_branch_is_set = suite->default_branch != NULL;
    return suite_update_graph(db, suite, err) && revisions_place(db, suite, NULL, err);
}

bool suite_detection_notice(struct db *db, const struct suite *suite, const char **notice,
                            struct error *err)
{
    *notice = NULL;
    if (suite->examine_all_runs)
        return true;

    const struct rows *rows = sql_query(
        db,
        "SELECT count(*) FILTER (WHERE skip_detection), count(*) FROM (SELECT skip_detection"
        " FROM runs WHERE suite_id = $1 AND branch = '' ORDER BY number DESC LIMIT 50) newest",
        VALUES(SQL_INTEGER(suite->id)), err);
    if (rows && row_integer(rows, 0, 0) > 0)
        *notice = arena_printf(
            db_arena(db),
            "%" PRId64 " of the newest %" PRId64 " runs came with ignore_regressions, and are not "
            "being examined for regressions; an admin can turn on the suite's \"examine_all_runs\"",
            row_integer(rows, 0, 0), row_integer(rows, 0, 1));
    return rows != NULL;
}

bool suite_reserve_ids(struct db *db, const struct suite *suite, int64_t machine, int64_t revision,
                       int64_t run, struct error *err)
{
    return sql_execute(db,
                       "UPDATE suites SET last_machine = greatest(last_machine, $2),"
                       " last_revision = greatest(last_revision, $3),"
                       " last_run = greatest(last_run, $4) WHERE id = $1",
                       VALUES(SQL_INTEGER(suite->id), SQL_INTEGER(machine), SQL_INTEGER(revision),
                              SQL_INTEGER(run)),
                       err);
}

bool suite_lock_for_upload(struct db *db, const char *name, const char *machine, struct error *err)
{
    return sql_defer(db,
                     "SELECT pg_advisory_xact_lock_shared(hashtextextended($1, 1)),"
                     " pg_advisory_xact_lock(hashtextextended($1 || '/' || $2, 2))",
                     VALUES(SQL_TEXT(name), SQL_TEXT(machine)), err);
}

bool suite_lock_shared(struct db *db, const char *name, struct error *err)
{
    return sql_execute(db, "SELECT pg_advisory_xact_lock_shared(hashtextextended($1, 1))",
                       VALUES(SQL_TEXT(name)), err);
}

bool suite_lock_exclusively(struct db *db, const char *name, struct error *err)
{
    const bool locked = sql_execute(db, "SELECT pg_advisory_xact_lock(hashtextextended($1, 1))",
                                    VALUES(SQL_TEXT(name)), err);

    db_allow_long_statements(db); /* what needs this lock may touch every run */
    return locked;
}

const char *suite_branch(const struct suite *suite, const char *branch)
{
    const struct slice name = slice_of(branch);
    bool is_default = suite->default_branch ? slice_is(name, suite->default_branch)
                                            : slice_is(name, "main") || slice_is(name, "master");

    for (size_t i = 0; i < suite->former_branches.count; i++)
        is_default |= slice_is(name, suite->former_branches.items[i]);
    return !branch || is_default ? "" : branch;
}

const char *suite_run_branch(const struct suite *suite, const char *given_branch, bool is_off_main)
{
    const char *branch = suite_branch(suite, given_branch);

    return !*branch && is_off_main ? OFF_MAIN : branch;
}
