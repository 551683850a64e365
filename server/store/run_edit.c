#include "store/run_edit.h"

#include "base/uuid.h"
#include "store/db/sql.h"
#include "store/details.h"
#include "store/jobs.h"
#include "store/run_columns.h"
#include "store/samples/samples.h"

static void read_id(struct db *db, const struct rows *rows, void *id)
{
    (void)db;
    *(int64_t *)id = row_integer(rows, 0, 0);
}

bool run_new_id_deferred(struct db *db, int64_t *id, struct error *err)
{
    return sql_defer_query(db, "SELECT nextval('run_ids')", NULL, read_id, id, err);
}

bool run_new_id(struct db *db, int64_t *id, struct error *err)
{
    return run_new_id_deferred(db, id, err) && sql_run_deferred(db, err);
}

static bool take_number(struct db *db, const struct suite *suite, struct run *run,
                        struct error *err)
{
    struct run taken;

    if (run->place.number > 0) {
        if (run_find(db, suite, run->place.number, &taken, err))
            run->place.number = 0;
        else if (err->code != ERROR_NOT_FOUND)
            return false;
    }
    if (run->place.number <= 0)
        run->place.number = suite->last_run + 1;
    return sql_defer(db,
                     "UPDATE suites SET last_run = greatest(last_run, $2), revision_order = $3,"
                     " last_revision = greatest(last_revision, $4) WHERE id = $1",
                     VALUES(SQL_INTEGER(suite->id), SQL_INTEGER(run->place.number),
                            SQL_TEXT(revision_order_name(suite->order)),
                            SQL_INTEGER(run->place.revision_number)),
                     err);
}

bool run_insert(struct db *db, const struct suite *suite, struct run *run, int64_t revision_time,
                struct error *err)
{
    const struct run_place *place = &run->place;

    if (!run->uuid)
        run->uuid = uuid_random(db_arena(db));
    return job_add_detection(db, run->machine_id, place->revision_number, err) &&
           take_number(db, suite, run, err) &&
           sql_defer(
               db,
               "INSERT INTO runs (" PLACE_COLUMNS ", " OTHER_COLUMNS ", machine_id, suite_id,"
               " revision_time)"
               " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16,"
               " $17, $18, $19, $20, $21, $22, $23, $24, $25, $26)",
               VALUES(SQL_INTEGER(place->id), SQL_INTEGER(place->number), SQL_TEXT(place->revision),
                      SQL_INTEGER(place->revision_number), SQL_BYTES(place->position),
                      SQL_TEXT(place->branch), SQL_TIME(place->start_time), SQL_BOOL(place->is_lnt),
                      SQL_BOOL(place->skip_detection), SQL_TEXT(run->given_branch),
                      SQL_TEXT(run->test), SQL_TEXT(run->format), SQL_TIME(run->received_at),
                      SQL_TIME(run->end_time), SQL_INTEGER(run->series_count),
                      SQL_BYTES(run->digest), SQL_TEXT(run->idempotency_key),
                      SQL_JSON(run->parameters), SQL_JSON(run->machine_parameters),
                      SQL_JSON(run->meta), SQL_JSON(run->warnings), SQL_JSON(run->files),
                      SQL_TEXT(run->uuid), SQL_INTEGER(run->machine_id), SQL_INTEGER(suite->id),
                      SQL_TIME(revision_time)),
               err);
}

bool run_write_results(struct db *db, const struct run *run, const struct report *report,
                       const struct binding *binding, struct error *err)
{
    return samples_write(db, run->machine_id, run->place.id, report, binding, err) &&
           details_write(db, run->machine_id, run->place.id, report, binding, err);
}

#define DELETE_WEIGHTS_OF_RUN "DELETE FROM function_weights WHERE machine_id = $1 AND run_id = $2"

bool run_replace_results(struct db *db, const struct run *run, const struct report *report,
                         const struct binding *binding, struct error *err)
{
    const struct sql_value *key = VALUES(SQL_INTEGER(run->machine_id), SQL_INTEGER(run->place.id));

    return sql_execute(db,
                       "UPDATE runs SET format = $3, series_count = $4, meta = $5, warnings = $6,"
                       " files = $7, profiles_expired = false, reparse_count = reparse_count + 1 "
                       "WHERE machine_id = $1 AND id = $2",
                       VALUES(key[0], key[1], SQL_TEXT(run->format), SQL_INTEGER(run->series_count),
                              SQL_JSON(run->meta), SQL_JSON(run->warnings), SQL_JSON(run->files)),
                       err) &&
           samples_delete_run(db, run->machine_id, run->place.id, err) &&
           sql_execute(db, "DELETE FROM details WHERE machine_id = $1 AND run_id = $2", key, err) &&
           sql_execute(db, DELETE_WEIGHTS_OF_RUN, key, err) &&
           run_write_results(db, run, report, binding, err) &&
           job_add_detection(db, run->machine_id, run->place.revision_number, err);
}

static bool execute_all(struct db *db, const char *const *statements,
                        const struct sql_value *values, struct error *err)
{
    for (; *statements; statements++)
        if (!sql_execute(db, *statements, values, err))
            return false;
    return true;
}

bool run_delete(struct db *db, int64_t machine_id, int64_t id, struct error *err)
{
    static const char *const statements[] = {
        "DELETE FROM details WHERE machine_id = $1 AND run_id = $2",
        DELETE_WEIGHTS_OF_RUN,
        "DELETE FROM file_pieces WHERE run_id = $2",
        NULL,
    };
    const struct sql_value *key = VALUES(SQL_INTEGER(machine_id), SQL_INTEGER(id));
    const struct rows *rows = sql_query(
        db, "DELETE FROM runs WHERE machine_id = $1 AND id = $2 RETURNING revision_number", key,
        err);

    return rows && execute_all(db, statements, key, err) &&
           samples_delete_run(db, machine_id, id, err) &&
           (rows_count(rows) == 0 ||
            job_add_detection(db, machine_id, row_integer(rows, 0, 0), err));
}

static bool delete_results_of_machine(struct db *db, int64_t machine_id, struct error *err)
{
    static const char *const statements[] = {
        "DELETE FROM details WHERE machine_id = $1",
        "DELETE FROM function_weights WHERE machine_id = $1",
        NULL,
    };

    return execute_all(db, statements, VALUES(SQL_INTEGER(machine_id)), err) &&
           samples_delete_machine(db, machine_id, err);
}

/* The job deletes the machine's levels. */
static bool delete_rows_of_machine(struct db *db, int64_t machine_id, struct error *err)
{
    return sql_execute(db, "DELETE FROM runs WHERE machine_id = $1",
                       VALUES(SQL_INTEGER(machine_id)), err) &&
           job_add_detection(db, machine_id, WHOLE_MACHINE, err);
}

bool runs_delete_all(struct db *db, int64_t machine_id, struct error *err)
{
    const struct rows *rows = sql_query(db, "SELECT id FROM runs WHERE machine_id = $1",
                                        VALUES(SQL_INTEGER(machine_id)), err);
    struct integers ids = {0};

    if (!rows)
        return false;
    for (size_t i = 0; i < rows_count(rows); i++)
        ARRAY_APPEND(db_arena(db), &ids, row_integer(rows, i, 0));
    return sql_execute(db, "DELETE FROM file_pieces WHERE run_id = ANY ($1)",
                       VALUES(SQL_INTEGERS(&ids)), err) &&
           delete_results_of_machine(db, machine_id, err) &&
           delete_rows_of_machine(db, machine_id, err);
}

/* New rows rather than an UPDATE, since the machine may decide which server holds them. */
#define COPY_TO_MACHINE(table, columns)                                                            \
    "INSERT INTO " table " (machine_id, " columns ") SELECT $2, " columns " FROM " table           \
    " WHERE machine_id = $1"

bool runs_move_results(struct db *db, int64_t from_machine, int64_t to_machine, struct error *err)
{
    static const char *const statements[] = {
        COPY_TO_MACHINE("details", "run_id, kind, place, test, name, unit, data"),
        COPY_TO_MACHINE("function_weights",
                        "run_id, place, packed_size, series, event, unit,"
                        " total, has_stacks, names, self, unlisted, calls,"
                        " described_modules, inlining_modules, plain_names, plain_self,"
                        " plain_unlisted, plain_calls, modules, inclusive, plain_inclusive,"
                        " recordings"),
        NULL,
    };

    return execute_all(db, statements, VALUES(SQL_INTEGER(from_machine), SQL_INTEGER(to_machine)),
                       err) &&
           samples_copy_machine(db, from_machine, to_machine, err) &&
           delete_results_of_machine(db, from_machine, err);
}

bool runs_move_rows(struct db *db, int64_t from_machine, int64_t to_machine, struct error *err)
{
    static const char *const statements[] = {
        COPY_TO_MACHINE("runs",
                        "suite_id, " PLACE_COLUMNS ", " OTHER_COLUMNS ", build_ids, revision_time"),
        "UPDATE jobs SET item = $2 WHERE kind = '" JOB_SYMBOLIZE "' AND item = $1",
        NULL,
    };

    return execute_all(db, statements, VALUES(SQL_INTEGER(from_machine), SQL_INTEGER(to_machine)),
                       err) &&
           delete_rows_of_machine(db, from_machine, err) &&
           job_add_detection(db, to_machine, WHOLE_MACHINE, err);
}
