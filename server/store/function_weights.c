#include "store/function_weights.h"

#include "store/db/sql.h"

bool function_weights_write(struct db *db, int64_t machine_id, const struct detail *profile,
                            int64_t series, const struct top_functions *top, struct error *err)
{
    const struct top_functions *plain = top->plain ? top->plain : &(struct top_functions){0};
    const struct sql_value *values =
        VALUES(SQL_INTEGER(machine_id), SQL_INTEGER(profile->run_id), SQL_INTEGER(profile->place),
               SQL_INTEGER(profile->packed_size), SQL_INTEGER(series), SQL_TEXT(profile->name),
               SQL_TEXT(profile->unit), SQL_REAL(top->total), SQL_BOOL(top->has_stacks),
               SQL_TEXTS(&top->names), SQL_REALS(&top->self), SQL_REALS(&top->unlisted),
               SQL_INTEGERS(&top->calls), SQL_TEXTS(&top->described_modules),
               SQL_TEXTS(&top->inlining_modules), SQL_TEXTS(&plain->names), SQL_REALS(&plain->self),
               SQL_REALS(&plain->unlisted), SQL_INTEGERS(&plain->calls), SQL_TEXTS(&top->modules),
               SQL_REALS(&top->inclusive), SQL_REALS(top->plain ? &plain->inclusive : NULL),
               SQL_INTEGER(top->recordings));

    return sql_execute(db,
                       "DELETE FROM function_weights"
                       " WHERE machine_id = $1 AND run_id = $2 AND place = $3",
                       VALUES(values[0], values[1], values[2]), err) &&
           sql_execute(db,
                       "INSERT INTO function_weights"
                       " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13,"
                       " $14, $15, $16, $17, $18, $19, $20, $21, $22, $23)",
                       values, err);
}

bool function_weights_delete_orphans(struct db *db, int64_t machine_id, struct error *err)
{
    return sql_execute(db,
                       "DELETE FROM function_weights w WHERE machine_id = $1 AND NOT EXISTS ("
                       "SELECT FROM runs r WHERE r.machine_id = $1 AND r.id = w.run_id)",
                       VALUES(SQL_INTEGER(machine_id)), err);
}

/* One look into the index for each series, however long its history. */
bool series_with_weights(struct db *db, int64_t machine_id, struct integers *series,
                         struct error *err)
{
    const struct rows *rows =
        sql_query(db,
                  "WITH RECURSIVE found (series) AS (SELECT $2::bigint UNION ALL"
                  " SELECT (SELECT w.series FROM function_weights w WHERE machine_id = $1"
                  "  AND w.series > found.series ORDER BY w.series LIMIT 1) FROM found"
                  " WHERE series IS NOT NULL) SELECT series FROM found WHERE series > $2",
                  VALUES(SQL_INTEGER(machine_id), SQL_INTEGER(NO_SERIES)), err);

    for (size_t i = 0; rows && i < rows_count(rows); i++)
        ARRAY_APPEND(db_arena(db), series, row_integer(rows, i, 0));
    return rows != NULL;
}

#define RUNS_WITH_WEIGHTS                                                                          \
    " FROM runs r, LATERAL (SELECT * FROM function_weights WHERE machine_id = $1"                  \
    " AND series = $3 AND run_id = r.id OFFSET 0) w WHERE r.machine_id = $1 AND r.branch = $2"

/* The names are in column `first`. */
static struct top_functions read_weights(struct arena *arena, const struct rows *rows, size_t row,
                                         int first)
{
    return (struct top_functions){
        .total = row_real(rows, row, 6),
        .has_stacks = row_bool(rows, row, 7),
        .names = row_texts(arena, rows, row, first),
        .self = row_reals(arena, rows, row, first + 1),
        .unlisted = row_reals(arena, rows, row, first + 2),
        .calls = row_integers(arena, rows, row, first + 3),
    };
}

static struct top_functions read_top(struct arena *arena, const struct rows *rows, size_t row)
{
    struct top_functions top = read_weights(arena, rows, row, 8);
    const struct top_functions plain = read_weights(arena, rows, row, 12);

    top.recordings = (size_t)row_integer(rows, row, 19);
    top.described_modules = row_texts(arena, rows, row, 16);
    top.inlining_modules = row_texts(arena, rows, row, 17);
    if (plain.names.count > 0) {
        top.plain = ARENA_NEW(arena, struct top_functions);
        *top.plain = plain;
    }
    return top;
}

bool function_weights_read(struct db *db, int64_t machine_id, const char *branch, int64_t series,
                           struct slice position, size_t lead, struct weight_history *history,
                           struct error *err)
{
    struct arena *arena = db_arena(db);
    /* The runs of a revision are ordered by content, so that their sums round the same way. */
    const struct rows *rows = sql_query(
        db,
        "SELECT r.revision, r.position, r.number, r.skip_detection, w.event, w.unit, w.total,"
        " w.has_stacks, w.names, w.self, w.unlisted, w.calls, w.plain_names, w.plain_self,"
        " w.plain_unlisted, w.plain_calls, w.described_modules, w.inlining_modules, "
        "r.id, w.recordings" RUNS_WITH_WEIGHTS
        " AND r.position >= coalesce((SELECT DISTINCT r.position" RUNS_WITH_WEIGHTS
        "  AND r.position < $4 ORDER BY r.position DESC OFFSET $5 - 1 LIMIT 1), '')"
        " ORDER BY r.position, w.total, w.self, w.recordings",
        VALUES(SQL_INTEGER(machine_id), SQL_TEXT(branch), SQL_INTEGER(series), SQL_BYTES(position),
               SQL_INTEGER(lead)),
        err);

    for (size_t i = 0; rows && i < rows_count(rows); i++)
        ARRAY_APPEND(arena, history,
                     (struct run_weights){
                         .revision = row_text(rows, i, 0),
                         .position = row_bytes(rows, i, 1),
                         .run_number = row_integer(rows, i, 2),
                         .skips_detection = row_bool(rows, i, 3),
                         .event = row_text(rows, i, 4),
                         .unit = row_text(rows, i, 5),
                         .run_id = row_integer(rows, i, 18),
                         .top = read_top(arena, rows, i),
                     });
    return rows != NULL;
}

bool function_weights_find(struct db *db, int64_t machine_id, const struct details *profiles,
                           const char *function, struct listed_function *found, struct error *err)
{
    struct arena *arena = db_arena(db);
    struct integers runs = {0};
    struct integers places = {0};
    struct integers sizes = {0};

    for (size_t i = 0; i < profiles->count; i++) {
        ARRAY_APPEND(arena, &runs, profiles->items[i].run_id);
        ARRAY_APPEND(arena, &places, profiles->items[i].place);
        ARRAY_APPEND(arena, &sizes, profiles->items[i].packed_size);
    }

    const struct rows *rows = sql_query(
        db,
        "SELECT p.number - 1, w.total, w.modules[n], w.modules[n] = ANY (w.described_modules),"
        " w.self[n], w.inclusive[n], coalesce(w.plain_self[k], w.self[n]),"
        " coalesce(w.plain_inclusive[k], w.inclusive[n]), w.recordings"
        " FROM unnest($2, $3, $4) WITH ORDINALITY p (run_id, place, size, number),"
        " LATERAL (SELECT *, array_position(names, $5) n, array_position(plain_names, $5) k"
        "  FROM function_weights WHERE machine_id = $1 AND run_id = p.run_id AND place = p.place"
        "  AND packed_size = p.size OFFSET 0) w"
        " WHERE w.inclusive[n] IS NOT NULL AND (k IS NOT NULL OR w.plain_inclusive IS NULL)",
        VALUES(SQL_INTEGER(machine_id), SQL_INTEGERS(&runs), SQL_INTEGERS(&places),
               SQL_INTEGERS(&sizes), SQL_TEXT(function)),
        err);

    for (size_t i = 0; rows && i < rows_count(rows); i++)
        found[row_integer(rows, i, 0)] = (struct listed_function){
            .profile_total = row_real(rows, i, 1),
            .module = row_text(rows, i, 2),
            .is_described = row_bool(rows, i, 3),
            .self = row_real(rows, i, 4),
            .inclusive = row_real(rows, i, 5),
            .plain_self = row_real(rows, i, 6),
            .plain_inclusive = row_real(rows, i, 7),
            .recordings = (size_t)row_integer(rows, i, 8),
        };
    return rows != NULL;
}
