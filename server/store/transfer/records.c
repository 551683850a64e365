#include "store/transfer/records.h"

#include "store/jobs.h"
#include "store/names.h"

#include <assert.h>

#define FIELDS(...) ((const struct field[]){__VA_ARGS__, {0}})

/* clang-format off */
#define NEED(name, type) {name, FIELD_##type, false, 0, NULL}
#define MAYBE(name, type) {name, FIELD_##type, true, 0, NULL}
#define NAME(name, longest) {name, FIELD_TEXT, false, longest, NULL}
#define MAYBE_NAME(name, longest) {name, FIELD_TEXT, true, longest, NULL}
#define CHOICE(name, ...) {name, FIELD_TEXT, false, 0, (const char *const[]){__VA_ARGS__, NULL}}
#define MAYBE_CHOICE(name, ...) \
    {name, FIELD_TEXT, true, 0, (const char *const[]){__VA_ARGS__, NULL}}

/* The two statements of a table whose rows belong to the suite. */
#define SELECT_ROWS(table, columns, order) \
    "SELECT " columns " FROM " table " WHERE suite_id = $1 ORDER BY " order
#define INSERT_ROW(table, columns, values) \
    "INSERT INTO " table " (suite_id, " columns ") VALUES ($1, " values ")"
#define ROWS(table, columns, order, values) \
    SELECT_ROWS(table, columns, order), INSERT_ROW(table, columns, values)

#define SUITE_COLUMNS \
    "revision_order, default_branch, commit_url, strict, order_fields, lnt_fields," \
    " last_machine, last_revision, last_run, created_at"
#define MACHINE_COLUMNS "number, name, parameters, display_name, is_untracked, inactive_days"
#define REVISION_COLUMNS \
    "number, name, revision_time, ordinal, arrived_at, tag, branch, fields, inactive_days"
#define RUN_COLUMNS \
    "number, machine_id, revision_number, given_branch, test, format, is_lnt, skip_detection," \
    " received_at, start_time, end_time, series_count, digest, idempotency_key, parameters," \
    " machine_parameters, meta, warnings, files"
#define REGRESSION_COLUMNS \
    "number, machine_id, branch, is_improvement, revision, previous_revision, fixed_revision," \
    " detected_at, finding, change_count, parameter_changes, triage, note, bug, culprits," \
    " type, is_whole_suite, fixed_at"
#define CHANGE_FIELDS \
    "test, metric, previous_revision, fixed_revision, before, after, confidence," \
    " is_provisional, is_retracted"

const struct record_type record_types[RECORD_KINDS] = {
    [RECORD_SUITE] = {
        "suite",
        FIELDS(NEED("name", TEXT), MAYBE_CHOICE("revision_order", "natural", "time", "ordinal"),
               MAYBE_NAME("default_branch", LONGEST_BRANCH), MAYBE("commit_url", TEXT),
               NEED("strict", BOOL), NAME("order_fields", LONGEST_TEST), NEED("lnt_fields", OBJECT),
               NEED("last_machine", COUNT), NEED("last_revision", COUNT), NEED("last_run", COUNT),
               NEED("created_at", TIME), NEED("last_regression", COUNT),
               MAYBE("examine_all_runs", BOOL), MAYBE_NAME("main_tip", LONGEST_REVISION),
               MAYBE("former_branches", ARRAY), MAYBE("source_url", TEXT),
               MAYBE("lnt5_schema", OBJECT), MAYBE("project_display_name", TEXT),
               MAYBE_NAME("repository", LONGEST_BRANCH), MAYBE("is_sure_of_repository", BOOL),
               MAYBE_NAME("awaited_tip", LONGEST_REVISION),
               MAYBE_NAME("awaited_branch", LONGEST_BRANCH), MAYBE("default_branch_is_set", BOOL)),
        "SELECT name, " SUITE_COLUMNS ", coalesce(last_number, 0), examine_all_runs, main_tip,"
        " to_json(former_branches), source_url, lnt5_schema, (SELECT display_name FROM projects p"
        "  WHERE starts_with(suites.name, p.name || '.')), repository, is_sure_of_repository,"
        " awaited_tip, awaited_branch, default_branch_is_set FROM suites"
        " LEFT JOIN regression_counters ON suite_id = id WHERE id = $1",
        /* The row is there already, and may be that of a stock suite with its metrics. */
        "WITH stock AS (DELETE FROM metrics WHERE suite_id = $1),"
        " counter AS (INSERT INTO regression_counters VALUES ($1, $13)),"
        " project AS (INSERT INTO projects SELECT split_part(name, '.', 1), $19 FROM suites"
        "  WHERE id = $1 AND $18 IS NOT NULL AND strpos(name, '.') > 0 ON CONFLICT DO NOTHING)"
        " UPDATE suites SET lnt5_schema = $18, dormant = false, examine_all_runs = coalesce($14, false),"
        " main_tip = $15, former_branches = ARRAY(SELECT name FROM json_array_elements_text($16) name"
        "  WHERE name IS NOT NULL), source_url = $17, repository = $20,"
        " is_sure_of_repository = $20 IS NOT NULL AND $21 IS TRUE,"
        " awaited_tip = $22, awaited_branch = $23,"
        " default_branch_is_set = $4 IS NOT NULL AND coalesce($24, $15 IS NULL),"
        " (" SUITE_COLUMNS ") = ($3, $4, $5, $6, $7, $8, $9, $10, $11, $12) WHERE id = $1",
    },
    [RECORD_METRIC] = {
        "metric",
        FIELDS(NEED("slot", COUNT), NAME("name", LONGEST_METRIC),
               CHOICE("kind", "real", "status", "hash"),
               NEED("unit", TEXT), NEED("higher_is_better", BOOL), MAYBE("threshold", REAL),
               NEED("ignore_same_hash", BOOL), MAYBE("display_name", TEXT),
               MAYBE("unit_name", TEXT), MAYBE("direction_is_set", BOOL),
               MAYBE("follows_load", BOOL), MAYBE("max", REAL), MAYBE("min", REAL)),
        ROWS("metrics", "slot, name, kind, unit, higher_is_better, threshold, ignore_same_hash,"
             " display_name, unit_name, direction_is_set, follows_load, budget_max, budget_min",
             "slot", "$2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14"),
    },
    [RECORD_TEST] = {
        "test",
        FIELDS(NEED("slot", COUNT), NEED("id", ID), NAME("name", LONGEST_TEST),
               MAYBE_CHOICE("role", "none", "kernel", "copy", "tag"),
               MAYBE("prefix_length", COUNT)),
        ROWS("tests", "slot, number, name, role, prefix_length", "slot", "$2, $3, $4, $5, $6"),
    },
    [RECORD_TEST_METRIC] = {
        "test_metric",
        FIELDS(NEED("test", TEST), NEED("metric", METRIC), NEED("unit", TEXT),
               MAYBE("higher_is_better", BOOL), MAYBE("threshold", REAL),
               MAYBE_CHOICE("stated_direction", "lower", "higher", "unknown"),
               MAYBE_CHOICE("quantity", "other", "time", "memory", "size", "rate", "count"),
               MAYBE("max", REAL), MAYBE("min", REAL),
               MAYBE_CHOICE("meaning", "none", "instructions", "sampled-total", "heap-peak")),
        ROWS("test_metrics", "test, metric, unit, higher_is_better, threshold, stated_direction,"
             " quantity, budget_max, budget_min, meaning", "test, metric",
             "$2, $3, $4, $5, $6, $7, $8, $9, $10, $11"),
    },
    [RECORD_TEST_RENAME] = {
        "test_rename",
        FIELDS(NEED("test", TEST), NAME("former_name", LONGEST_TEST), NEED("last_run", COUNT)),
        ROWS("test_renames", "test, former_name, last_run", "id", "$2, $3, $4"),
    },
    [RECORD_COMMIT] = {
        "commit",
        FIELDS(NAME("id", LONGEST_REVISION), NEED("parents", ARRAY), MAYBE("time", TIME),
               NEED("author", TEXT), NEED("subject", TEXT), NEED("rank", INTEGER),
               NEED("arrived_at", TIME), NEED("is_on_main", BOOL)),
        "SELECT id, to_json(string_to_array(parents, ' ')), commit_time, author, subject, rank,"
        " arrived_at, EXISTS (SELECT FROM main_line m"
        "  WHERE (m.suite_id, m.rank, m.commit_id) = ($1, c.rank, c.id))"
        " FROM commits c WHERE suite_id = $1 ORDER BY rank, id",
        "WITH chain AS (INSERT INTO main_line SELECT $7, $1, false, $2 WHERE $9) "
        INSERT_ROW("commits", "id, parents, commit_time, author, subject, rank, arrived_at",
                   "$2, array_to_string(ARRAY(SELECT json_array_elements_text($3)), ' '),"
                   " $4, $5, $6, $7, $8"),
    },
    [RECORD_MACHINE] = {
        "machine",
        FIELDS(NEED("id", ID), NAME("name", LONGEST_MACHINE), NEED("parameters", OBJECT),
               MAYBE("display_name", TEXT), MAYBE("is_untracked", BOOL),
               MAYBE("inactive_days", ID), MAYBE("former_names", ARRAY)),
        SELECT_ROWS("machines", MACHINE_COLUMNS ", to_json(former_names)", "number"),
        INSERT_ROW("machines", MACHINE_COLUMNS ", former_names",
                   "$2, $3, $4, $5, coalesce($6, false), $7,"
                   " ARRAY(SELECT name FROM json_array_elements_text($8) name"
                   "  WHERE name IS NOT NULL)"),
    },
    [RECORD_REVISION] = {
        "revision",
        FIELDS(NEED("id", ID), NAME("name", LONGEST_REVISION), MAYBE("time", TIME),
               MAYBE("ordinal", INTEGER), NEED("arrived_at", TIME), MAYBE("tag", TEXT),
               MAYBE_NAME("branch", LONGEST_BRANCH), MAYBE("fields", OBJECT),
               MAYBE("inactive_days", ID)),
        SELECT_ROWS("revisions", REVISION_COLUMNS, "number"),
        /* They are placed once all are in. */
        INSERT_ROW("revisions", REVISION_COLUMNS ", position",
                   "$2, $3, $4, $5, $6, $7, $8, $9, $10, ''"),
    },
    [RECORD_SYMBOL_TABLE] = {
        "symbol_table",
        FIELDS(NAME("build_id", LONGEST_REVISION), NEED("symbol_count", COUNT),
               NEED("data", BYTES), MAYBE("lines_size", COUNT), MAYBE("unwind_size", COUNT),
               MAYBE("code_size", COUNT)),
        ROWS("symbol_tables", "build_id, symbol_count, data, lines_size, unwind_size, code_size",
             "build_id COLLATE \"C\"",
             "$2, $3, $4, coalesce($5, 0), coalesce($6, 0), coalesce($7, 0)"),
    },
    [RECORD_RUN] = {
        "run",
        FIELDS(NEED("id", ID), NEED("machine", MACHINE), NEED("revision", REVISION),
               MAYBE_NAME("branch", LONGEST_BRANCH), MAYBE("test", TEXT), NEED("format", TEXT),
               NEED("is_lnt", BOOL), NEED("skip_detection", BOOL), NEED("received_at", TIME),
               NEED("start_time", TIME), NEED("end_time", TIME), NEED("series", COUNT),
               NEED("digest", BYTES), MAYBE("idempotency_key", TEXT), NEED("parameters", OBJECT),
               NEED("machine_parameters", OBJECT), NEED("meta", OBJECT), NEED("warnings", ARRAY),
               NEED("files", ARRAY), MAYBE("build_ids", ARRAY), MAYBE("uuid", TEXT)),
        /* A page of runs after the number $2 and up to $3, each with its storage id at the end. */
        "SELECT " RUN_COLUMNS ", to_json(build_ids), uuid, id FROM runs WHERE suite_id = $1"
        " AND number > $2 AND number <= $3 ORDER BY number LIMIT 64",
        /* Citus takes no subquery in VALUES. */
        "INSERT INTO runs (suite_id, " RUN_COLUMNS ", build_ids, uuid, id, revision, position, branch,"
        " revision_time)"
        " SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18,"
        " $19, $20, array_agg(id), coalesce($22, gen_random_uuid()::text), $23, $24, $25, $26, $27"
        " FROM json_array_elements_text($21) id",
    },
    [RECORD_SAMPLES] = {
        "samples",
        FIELDS(NEED("metric", METRIC)), /* and "series", which is not a column */
        NULL,
        NULL,
    },
    [RECORD_DETAIL] = {
        "detail",
        FIELDS(CHOICE("kind", "profile", "timeline", "table"), NEED("place", COUNT),
               MAYBE("test", TEST), NEED("name", TEXT),
               NEED("unit", TEXT), NEED("data", BYTES)),
        "SELECT kind, place, test, name, unit, data FROM details"
        " WHERE machine_id = $1 AND run_id = $2 ORDER BY kind, place",
        "INSERT INTO details (kind, place, test, name, unit, data, machine_id, run_id)"
        " VALUES ($2, $3, $4, $5, $6, $7, $8, $9)",
    },
    [RECORD_FILE_PIECE] = {
        "file_piece",
        FIELDS(NEED("file", COUNT), NEED("piece", COUNT), NEED("data", BYTES)),
        "SELECT file, piece, data FROM file_pieces WHERE run_id = $2 ORDER BY file, piece",
        "INSERT INTO file_pieces (file, piece, data, run_id) VALUES ($2, $3, $4, $5)",
    },
    [RECORD_REGRESSION] = {
        "regression",
        FIELDS(NEED("id", ID), NEED("machine", MACHINE), NEED("line", TEXT),
               NEED("is_improvement", BOOL), NAME("revision", LONGEST_REVISION),
               NEED("previous_revision", TEXT), MAYBE("fixed_revision", TEXT),
               NEED("detected_at", TIME), CHOICE("finding", "open", "fixed", "retracted"),
               NEED("change_count", COUNT), NEED("parameter_changes", ARRAY),
               MAYBE_CHOICE("triage", "confirmed", "accepted", "false-alarm", "fixed"),
               MAYBE("note", TEXT), MAYBE("bug", TEXT), MAYBE("culprits", ARRAY),
               MAYBE_CHOICE("finding_type", "step", "drift", "budget", "function"),
               MAYBE("is_whole_suite", BOOL), MAYBE("fixed_at", TIME),
               MAYBE("triage_history", ARRAY)),
        SELECT_ROWS("regressions", REGRESSION_COLUMNS ", triage_history::json", "number"),
        INSERT_ROW("regressions", REGRESSION_COLUMNS ", triage_history, stands_since",
                   "$2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16,"
                   " coalesce($17, 'step'), coalesce($18, false),"
                   " coalesce($19, CASE WHEN 'fixed' IN ($10, $13) THEN $9 END),"
                   " coalesce($20::jsonb, '[]'), '-infinity'"),
    },
    [RECORD_CHANGE] = {
        "change",
        FIELDS(NEED("regression", ID), NEED("test", TEST), NEED("metric", METRIC),
               NEED("previous_revision", TEXT), MAYBE("fixed_revision", TEXT), NEED("before", REAL),
               NEED("after", REAL), NEED("confidence", REAL), NEED("is_provisional", BOOL),
               NEED("is_retracted", BOOL), NEED("suspects", ARRAY),
               MAYBE("suspects_source", OBJECT)),
        /* json_strip_nulls() also leaves out the blanks. */
        "SELECT number, " CHANGE_FIELDS ", (SELECT json_strip_nulls(coalesce(json_agg("
        "  json_build_object('name', name, 'base', base, 'head', head, 'delta', head - base,"
        "  'via', via, 'file', nullif(file, ''), 'line', nullif(line, 0))"
        "  ORDER BY rank), '[]')) FROM suspects s"
        "  WHERE (s.regression_id, s.test, s.metric) = (c.regression_id, c.test, c.metric)),"
        " CASE WHEN source_kind IS NOT NULL THEN json_strip_nulls(json_build_object("
        "  'kind', source_kind, 'prefix', source_prefix,"
        "  CASE source_kind WHEN 'profile' THEN 'event' ELSE 'metric' END, source_name,"
        "  'unit', source_unit, 'base', source_base, 'head', source_head,"
        "  'base_run', nullif(source_base_run, 0))) END FROM changes c"
        " JOIN (SELECT id, number FROM regressions WHERE suite_id = $1) AS owners"
        " ON id = regression_id ORDER BY number, test, metric",
        "WITH owner AS (SELECT id, machine_id FROM regressions WHERE suite_id = $1 AND number = $2),"
        " listed AS (INSERT INTO suspects SELECT id, $3, $4, place - 1, suspect ->> 'name',"
        "  (suspect ->> 'base')::float8, (suspect ->> 'head')::float8, suspect ->> 'via',"
        "  suspect ->> 'file', (suspect ->> 'line')::integer"
        "  FROM owner, json_array_elements($12) WITH ORDINALITY AS listed (suspect, place))"
        " INSERT INTO changes (regression_id, machine_id, evidence, " CHANGE_FIELDS ", source_kind,"
        "  source_name, source_prefix, source_unit, source_base, source_head, source_base_run)"
        " SELECT id, machine_id, 0, $3, $4, $5, $6, $7, $8, $9, $10, $11, $13 ->> 'kind',"
        "  coalesce($13 ->> 'event', $13 ->> 'metric'), $13 ->> 'prefix', $13 ->> 'unit',"
        "  $13 ->> 'base', $13 ->> 'head', ($13 ->> 'base_run')::bigint FROM owner",
    },
    [RECORD_BASELINE] = {
        "baseline",
        FIELDS(NAME("name", LONGEST_BRANCH), NEED("revision", REVISION), MAYBE("comment", TEXT),
               NEED("set_at", TIME)),
        ROWS("baselines", "name, revision_number, comment, set_at", "name COLLATE \"C\"",
             "$2, $3, $4, $5"),
    },
    [RECORD_PENDING_DETECTION] = {
        "pending_detection",
        FIELDS(NEED("machine", MACHINE)),
        "SELECT id FROM machines WHERE suite_id = $1 AND EXISTS (SELECT FROM jobs"
        " WHERE kind = '" JOB_DETECT "' AND item >= 0 AND subject = machines.id)"
        " ORDER BY number",
        NULL,
    },
};
/* clang-format on */

int record_field_index(enum record_kind kind, const char *name)
{
    const struct field *fields = record_types[kind].fields;
    int index = 0;

    while (fields[index].name && strcmp(fields[index].name, name) != 0)
        index++;
    assert(fields[index].name);
    return index;
}

const char *stream_checksum(struct arena *arena, struct hasher *hasher)
{
    const struct digest digest = hasher_finish(hasher);

    return slice_to_hex(arena, digest_slice(&digest));
}
