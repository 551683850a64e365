#include "store/retention.h"

#include "base/json_reader.h"
#include "base/json_writer.h"
#include "base/timestamp.h"
#include "store/audit.h"
#include "store/db/sql.h"
#include "store/run_edit.h"

enum { STEP_RUNS = 128 };

struct old_run {
    int64_t machine_id;
    int64_t id;
    const char *suite; /* expire() reads this and what follows */
    const char *machine;
    int64_t number;
    const char *revision;
    const char *branch;
    json_t *files;
    json_t *warnings;
};

struct old_runs {
    ARRAY_FIELDS(struct old_run);
};

/* A run that is only trimmed says so itself; one that is deleted needs the audit trail. */
static bool drop_run(struct db *db, const struct old_run *run, struct error *err)
{
    struct buffer details = buffer_in(db_arena(db));
    struct json_writer json = json_writer_on(&details);

    json_begin_object(&json, NULL);
    json_put_integer(&json, "run", run->number);
    json_put_string(&json, "machine", run->machine);
    json_put_string(&json, "revision", run->revision);
    json_put_string(&json, "branch", run->branch);
    json_end_object(&json);

    const struct audit_record record = {
        .actor = "retention",
        .suite = run->suite,
        .action = "--keep-branch-runs",
        .details = buffer_string(&details),
    };
    return run_delete(db, run->machine_id, run->id, err) && audit_add(db, &record, err);
}

static bool drop_originals(struct db *db, const struct old_run *run, struct error *err)
{
    for (size_t i = 0; i < json_array_size(run->files); i++)
        json_object_set_new(json_array_get(run->files, i), "kept", json_false());
    return sql_execute(db, "DELETE FROM file_pieces WHERE run_id = $1",
                       VALUES(SQL_INTEGER(run->id)), err) &&
           sql_execute(db,
                       "UPDATE runs SET originals_expired = true, files = $3"
                       " WHERE machine_id = $1 AND id = $2",
                       VALUES(SQL_INTEGER(run->machine_id), SQL_INTEGER(run->id),
                              SQL_JSON(json_to_string(db_arena(db), run->files))),
                       err);
}

static bool drop_profiles(struct db *db, const struct old_run *run, struct error *err)
{
    const struct rows *dropped = sql_query(
        db, "DELETE FROM details WHERE machine_id = $1 AND run_id = $2 AND kind = 'profile'",
        VALUES(SQL_INTEGER(run->machine_id), SQL_INTEGER(run->id)), err);

    if (!dropped)
        return false;
    if (rows_changed(dropped) > 0)
        json_array_append_new(
            run->warnings, json_pack("{s:s}", "message", "the run's profiles are no longer kept"));
    return sql_execute(db,
                       "UPDATE runs SET profiles_expired = true, warnings = $3"
                       " WHERE machine_id = $1 AND id = $2",
                       VALUES(SQL_INTEGER(run->machine_id), SQL_INTEGER(run->id),
                              SQL_JSON(json_to_string(db_arena(db), run->warnings))),
                       err);
}

/* `rows` are of (machine_id, id), or NULL after a failure. */
static bool add_runs(struct db *db, const struct rows *rows, struct old_runs *runs)
{
    for (size_t i = 0; rows && i < rows_count(rows); i++)
        ARRAY_APPEND(db_arena(db), runs,
                     (struct old_run){row_integer(rows, i, 0), .id = row_integer(rows, i, 1)});
    return rows != NULL;
}

/* The baselines travel as a value, since Citus cannot join them to the runs. */
#define NOT_OF_BASELINE(parameter) " AND suite_id || ':' || revision_number <> ALL (" parameter ")"

/* A commit's runs may lie under its whole hash and under short ones. */
static bool list_baselines(struct db *db, struct strings *kept, struct error *err)
{
    return sql_query_texts(
        db,
        "SELECT suite_id || ':' || revision_number FROM baselines UNION"
        " SELECT b.suite_id || ':' || same.number FROM baselines b"
        " JOIN revisions r ON (r.suite_id, r.number) = (b.suite_id, b.revision_number)"
        " JOIN revisions same ON same.suite_id = b.suite_id"
        "  AND same.name >= left(r.name, 7) AND same.name < left(r.name, 7) || 'g'"
        " WHERE r.name ~ '^[0-9a-f]{7,}$' AND same.name ~ '^[0-9a-f]+$'"
        "  AND (starts_with(same.name, r.name) OR starts_with(r.name, same.name))",
        NULL, kept, err);
}

#define OLDEST_RUNS(condition)                                                                     \
    "SELECT machine_id, id FROM runs WHERE received_at < $1 AND " condition NOT_OF_BASELINE(       \
        "$3") " ORDER BY received_at LIMIT $2"

static bool find_originals(struct db *db, int64_t cutoff, const struct strings *kept,
                           struct old_runs *runs, struct error *err)
{
    return add_runs(db,
                    sql_query(db, OLDEST_RUNS("NOT originals_expired"),
                              VALUES(SQL_TIME(cutoff), SQL_INTEGER(STEP_RUNS), SQL_TEXTS(kept)),
                              err),
                    runs);
}

static bool find_profiles(struct db *db, int64_t cutoff, const struct strings *kept,
                          struct old_runs *runs, struct error *err)
{
    return add_runs(db,
                    sql_query(db, OLDEST_RUNS("NOT profiles_expired"),
                              VALUES(SQL_TIME(cutoff), SQL_INTEGER(STEP_RUNS), SQL_TEXTS(kept)),
                              err),
                    runs);
}

/* Reads no more of the main line than the answer needs. */
static bool main_line_reaches(struct db *db, int64_t suite_id, int64_t revisions, bool *reaches,
                              struct error *err)
{
    const struct rows *rows =
        sql_query(db,
                  "SELECT count(*) FROM (SELECT DISTINCT position FROM runs"
                  " WHERE suite_id = $1 AND branch = '' ORDER BY position LIMIT $2) AS earliest",
                  VALUES(SQL_INTEGER(suite_id), SQL_INTEGER(revisions)), err);

    *reaches = rows && row_integer(rows, 0, 0) == revisions;
    return rows != NULL;
}

/* The runs of branches to which no machine has added since the cutoff. A branch with the most
 * revisions of its suite is spared, since it may be the main line under a name that was never set.
 */
static bool find_idle_branches(struct db *db, int64_t cutoff, const struct strings *kept,
                               struct old_runs *runs, struct error *err)
{
    const struct rows *idle =
        sql_query(db,
                  "SELECT suite_id, branch, revisions, revisions < most FROM ("
                  " SELECT *, max(revisions) OVER (PARTITION BY suite_id) AS most FROM ("
                  "  SELECT suite_id, branch, count(DISTINCT position) AS revisions, "
                  "max(received_at) AS newest"
                  "  FROM runs WHERE branch NOT IN ('', '" OFF_MAIN
                  "') GROUP BY suite_id, branch) AS branches) AS ranked"
                  " WHERE newest < $1 ORDER BY newest",
                  VALUES(SQL_TIME(cutoff)), err);

    for (size_t i = 0; idle && i < rows_count(idle) && runs->count < STEP_RUNS; i++) {
        const int64_t suite_id = row_integer(idle, i, 0);
        bool may_go = row_bool(idle, i, 3);
        if (!may_go && !main_line_reaches(db, suite_id, row_integer(idle, i, 2), &may_go, err))
            return false;
        if (may_go &&
            !add_runs(db,
                      sql_query(db,
                                "SELECT machine_id, id FROM runs WHERE suite_id = $1 AND branch = "
                                "$2" NOT_OF_BASELINE("$4") " ORDER BY position LIMIT $3",
                                VALUES(SQL_INTEGER(suite_id), SQL_TEXT(row_text(idle, i, 1)),
                                       SQL_INTEGER(STEP_RUNS), SQL_TEXTS(kept)),
                                err),
                      runs))
            return false;
    }
    return idle != NULL;
}

#define RUN_IF(condition)                                                                          \
    "SELECT files, warnings, number, revision, given_branch FROM runs"                             \
    " WHERE machine_id = $1 AND id = $2 AND " condition NOT_OF_BASELINE("$3")

static const struct rule {
    bool (*find)(struct db *db, int64_t cutoff, const struct strings *kept, struct old_runs *runs,
                 struct error *err);
    const char *confirm; /* under the lock */
    bool (*drop)(struct db *db, const struct old_run *run, struct error *err);
} rules[EXPIRABLE_COUNT] = {
    [EXPIRE_BRANCH_RUNS] = {find_idle_branches, RUN_IF("branch NOT IN ('', '" OFF_MAIN "')"),
                            drop_run},
    [EXPIRE_ORIGINALS] = {find_originals, RUN_IF("NOT originals_expired"), drop_originals},
    [EXPIRE_PROFILES] = {find_profiles, RUN_IF("NOT profiles_expired"), drop_profiles},
};

/* A run that has moved or gone in the meantime is left for the next step. */
static bool expire(struct db *db, const struct rule *rule, struct old_run run, size_t *done,
                   struct error *err)
{
    const struct sql_value *key = VALUES(SQL_INTEGER(run.machine_id), SQL_INTEGER(run.id));
    const struct rows *rows =
        sql_query(db,
                  "SELECT suites.name, machines.name FROM machines"
                  " JOIN suites ON suites.id = suite_id WHERE machines.id = $1",
                  key, err);

    if (!rows || rows_count(rows) == 0)
        return rows != NULL;
    run.suite = row_text(rows, 0, 0);
    run.machine = row_text(rows, 0, 1);

    struct strings kept = {0};
    if (!suite_lock_for_upload(db, run.suite, run.machine, err) || !list_baselines(db, &kept, err))
        return false;
    rows =
        sql_query(db, rule->confirm,
                  VALUES(SQL_INTEGER(run.machine_id), SQL_INTEGER(run.id), SQL_TEXTS(&kept)), err);
    if (!rows || rows_count(rows) == 0)
        return rows != NULL;
    run.files = json_adopt(db_arena(db), json_loads(row_text(rows, 0, 0), 0, NULL));
    run.warnings = json_adopt(db_arena(db), json_loads(row_text(rows, 0, 1), 0, NULL));
    run.number = row_integer(rows, 0, 2);
    run.revision = row_text(rows, 0, 3);
    run.branch = row_text(rows, 0, 4);
    ++*done;
    return rule->drop(db, &run, err);
}

int64_t retention_cutoff(size_t days)
{
    return timestamp_now() - (int64_t)days * MICROSECONDS_PER_DAY;
}

static bool apply_rule(struct pool *pool, struct arena *arena, const struct rule *rule, size_t days,
                       size_t *done, struct error *err)
{
    const int64_t cutoff = retention_cutoff(days);
    struct db *db = db_begin(pool, arena, DB_READ, err);
    struct old_runs runs = {0};
    struct strings kept = {0};
    const bool found =
        db && list_baselines(db, &kept, err) && rule->find(db, cutoff, &kept, &runs, err);

    db_end(db);
    for (size_t i = 0; found && i < runs.count; i++) {
        db = db_begin(pool, arena, DB_WRITE, err);
        if (!db || !db_finish(db, expire(db, rule, runs.items[i], done, err), err))
            return false;
    }
    return found;
}

bool retention_step(struct pool *pool, const struct retention *retention, size_t *done,
                    struct error *err)
{
    struct arena *arena = arena_new();
    bool succeeded = true;

    *done = 0;
    for (size_t i = 0; succeeded && i < EXPIRABLE_COUNT; i++)
        if (retention->days[i])
            succeeded = apply_rule(pool, arena, &rules[i], retention->days[i], done, err);
    arena_free(arena);
    return succeeded;
}
