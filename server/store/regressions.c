#include "store/regressions.h"

#include "analysis/statistics.h"
#include "base/map.h"
#include "base/sort.h"
#include "store/regression_rows.h"

#include <inttypes.h>
#include <math.h>

const char *const finding_type_names[FINDING_TYPES + 1] = {"step", "drift", "budget", "function"};
const char *const suspect_kind_names[SUSPECT_KINDS] = {NULL, "profile", "gpu", "tags"};

/* A change that is shown, and of the tests $2 and the metrics $3. */
#define IS_WANTED                                                                                  \
    "c.regression_id = r.id AND (NOT c.is_retracted OR r.finding = 'retracted')"                   \
    " AND ($2 IS NULL OR c.test IN (SELECT unnest($2))) AND ($3 IS NULL OR c.metric = ANY ($3))"

enum finding_type finding_type_from_row(const struct rows *rows, size_t row, int column)
{
    enum finding_type type = FINDING_TYPES - 1;

    while (type > FINDING_STEP && !slice_is(row_bytes(rows, row, column), finding_type_names[type]))
        type--;
    return type;
}

struct regression regression_from_row(const struct rows *rows, size_t row)
{
    return (struct regression){
        .id = row_integer(rows, row, 0),
        .number = row_integer(rows, row, 1),
        .machine_id = row_integer(rows, row, 2),
        .machine_number = row_integer(rows, row, 3),
        .machine = row_text(rows, row, 4),
        .branch = row_text(rows, row, 5),
        .is_improvement = row_bool(rows, row, 6),
        .revision = row_text(rows, row, 7),
        .previous_revision = row_text(rows, row, 8),
        .fixed_revision = row_text(rows, row, 9),
        .detected_at = row_time(rows, row, 10),
        .parameter_changes = row_text(rows, row, 11),
        .finding = row_text(rows, row, 12),
        .triage = row_text(rows, row, 13),
        .state = row_text(rows, row, 14),
        .note = row_text(rows, row, 15),
        .bug = row_text(rows, row, 16),
        .culprits = row_text(rows, row, 17),
        .type = finding_type_from_row(rows, row, 18),
        .is_whole_suite = row_bool(rows, row, 19),
        .triage_history = row_text(rows, row, 20),
    };
}

struct regression summarised_regression_from_row(const struct rows *rows, size_t row)
{
    const int first = REGRESSION_COLUMN_COUNT;
    struct regression regression = regression_from_row(rows, row);

    regression.summary = (struct change_summary){
        .harm = row_real(rows, row, first),
        .worst_test = (uint32_t)row_integer(rows, row, first + 1),
        .worst_metric = (uint32_t)row_integer(rows, row, first + 2),
        .count = (size_t)row_integer(rows, row, first + 3),
        .recovered_count = (size_t)row_integer(rows, row, first + 4),
        .is_provisional = row_bool(rows, row, first + 5),
    };
    return regression;
}

struct change change_from_row(struct arena *arena, const struct rows *rows, size_t row, int first)
{
    const struct strings names = row_texts(arena, rows, row, first + 16);
    const struct doubles bases = row_reals(arena, rows, row, first + 17);
    const struct doubles heads = row_reals(arena, rows, row, first + 18);
    const struct strings vias = row_texts(arena, rows, row, first + 19);
    const struct strings files = row_texts(arena, rows, row, first + 20);
    const struct integers lines = row_integers(arena, rows, row, first + 21);
    struct change change = {
        .test = (uint32_t)row_integer(rows, row, first),
        .metric = (uint32_t)row_integer(rows, row, first + 1),
        .previous_revision = row_text(rows, row, first + 2),
        .before = row_real(rows, row, first + 3),
        .after = row_real(rows, row, first + 4),
        .confidence = row_real(rows, row, first + 5),
        .is_provisional = row_bool(rows, row, first + 6),
        .is_common = row_bool(rows, row, first + 15),
        .fixed_revision = row_text(rows, row, first + 7),
        .source = {.name = row_text(rows, row, first + 9),
                   .prefix = row_text(rows, row, first + 10),
                   .unit = row_text(rows, row, first + 11),
                   .base = row_text(rows, row, first + 12),
                   .head = row_text(rows, row, first + 13),
                   .base_run = row_integer(rows, row, first + 14)},
    };

    for (enum suspect_kind kind = SUSPECTS_PROFILE; kind < SUSPECT_KINDS; kind++)
        if (slice_is(row_bytes(rows, row, first + 8), suspect_kind_names[kind]))
            change.source.kind = kind;
    for (size_t i = 0; i < names.count; i++)
        ARRAY_APPEND(
            arena, &change.suspects,
            (struct suspect){names.items[i],
                             bases.items[i],
                             heads.items[i],
                             *vias.items[i] ? vias.items[i] : NULL,
                             {*files.items[i] && lines.items[i] > 0 ? files.items[i] : NULL,
                              (uint32_t)lines.items[i]}});
    return change;
}

static int compare_by_size(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;
    const double a_size = fabs(relative_change(a->before, a->after));
    const double b_size = fabs(relative_change(b->before, b->after));

    if (a_size != b_size)
        return a_size > b_size ? -1 : 1;
    return key_pair(a->test, a->metric) < key_pair(b->test, b->metric) ? -1 : 1;
}

static int compare_peaks(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;

    if (a->test != b->test)
        return a->test < b->test ? -1 : 1;
    if (a->is_provisional != b->is_provisional)
        return a->is_provisional ? 1 : -1;
    if (a->after != b->after)
        return a->after > b->after ? -1 : 1;
    return a->metric < b->metric ? -1 : 1;
}

struct peaks {
    ARRAY_FIELDS(struct change);
};

/* A test's highest peak includes the others, so it stands for them. */
static void add_peaks(struct arena *arena, struct peaks *peaks, struct regression *regression)
{
    struct change *highest = NULL;

    ARRAY_SORT(peaks, compare_peaks);
    for (size_t i = 0; i < peaks->count; i++) {
        if (highest && highest->test == peaks->items[i].test) {
            ARRAY_APPEND(arena, &highest->related, peaks->items[i]);
            continue;
        }
        highest = ARRAY_PUSH(arena, &regression->changes);
        *highest = peaks->items[i];
    }
}

/* A budget is set for each metric, so crossing it is a change of its own. */
#define IS_HEAP_PEAK                                                                               \
    "r.type IN ('step', 'drift') AND EXISTS (SELECT FROM test_metrics e WHERE e.meaning = "        \
    "'heap-peak'"                                                                                  \
    " AND (e.suite_id, e.test, e.metric) = (r.suite_id, c.test, c.metric))"

/* Rows of a regression's id, whether the change is a heap peak, and the change. A cut list has all
 * the changes of the tests that hold the largest and the worst, so that their peaks are whole.
 * Behind CASE, the filters do not make the planner expect one row and sort them all. */
static const struct rows *select_changes(struct db *db, const struct regression_filter *filter,
                                         const struct integers *ids,
                                         const struct integers *worst_tests, struct error *err)
{
    const struct sql_value *values =
        VALUES(SQL_INTEGERS(ids), SQL_INTEGERS(filter->tests), SQL_INTEGERS(filter->metrics),
               SQL_INTEGERS(worst_tests), SQL_INTEGER(filter->most_changes));

    if (!filter->cuts_changes)
        return sql_query(db,
                         "SELECT r.id, " IS_HEAP_PEAK ", " CHANGE_COLUMNS
                         " FROM regressions r, changes c"
                         " WHERE r.id = ANY ($1) AND c.regression_id = ANY ($1) AND " IS_WANTED,
                         VALUES(values[0], values[1], values[2]), err);
    return sql_query(
        db,
        "SELECT r.id, " IS_HEAP_PEAK ", " CHANGE_COLUMNS
        " FROM unnest($1, $4) AS listed (id, worst_test) JOIN regressions r USING (id),"
        " LATERAL (SELECT listed.worst_test AS test UNION (SELECT test FROM shown_changes"
        "  WHERE regression_id = r.id AND CASE WHEN $2 IS NULL OR test IN (SELECT unnest($2))"
        "  THEN coalesce(metric = ANY ($3), NOT is_related) END"
        "  ORDER BY size DESC, test, metric LIMIT $5)) AS chosen,"
        " LATERAL (SELECT * FROM changes WHERE (regression_id, test) = (r.id, chosen.test)"
        "  ORDER BY metric OFFSET 0) AS c WHERE " IS_WANTED,
        values, err);
}

bool regressions_add_changes(struct db *db, const struct regression_filter *filter,
                             struct regression *regressions, size_t count, struct error *err)
{
    struct arena *arena = db_arena(db);
    struct key_map places = key_map_in(arena);
    struct peaks *peaks = ARENA_ARRAY(arena, struct peaks, count);
    struct integers ids = {0};
    struct integers worst_tests = {0};

    for (size_t i = 0; i < count; i++) {
        ARRAY_APPEND(arena, &ids, regressions[i].id);
        ARRAY_APPEND(arena, &worst_tests, regressions[i].summary.worst_test);
        regressions[i].lacks_changes = filter->cuts_changes;
        key_map_add(&places, (uint64_t)regressions[i].id);
    }

    const struct rows *rows = select_changes(db, filter, &ids, &worst_tests, err);
    if (!rows)
        return false;
    for (size_t i = 0; i < rows_count(rows); i++) {
        const uint32_t place = key_map_find(&places, (uint64_t)row_integer(rows, i, 0));
        const struct change change = change_from_row(arena, rows, i, 2);
        if (row_bool(rows, i, 1))
            ARRAY_APPEND(arena, &peaks[place], change);
        else
            ARRAY_APPEND(arena, &regressions[place].changes, change);
    }
    for (size_t i = 0; i < count; i++) {
        add_peaks(arena, &peaks[i], &regressions[i]);
        ARRAY_SORT(&regressions[i].changes, compare_by_size);
    }
    return true;
}

#define NO_SUCH_REGRESSION "suite \"%s\" has no regression %" PRId64

bool regression_find(struct db *db, const struct suite *suite, int64_t number,
                     struct regression *regression, struct error *err)
{
    const struct rows *rows = sql_query(
        db,
        "SELECT " REGRESSION_COLUMNS ", s.*" FROM_REGRESSIONS JOIN_SUMMARY
        " WHERE r.suite_id = $1 AND r.number = $4",
        VALUES(SQL_INTEGER(suite->id), SQL_INTEGERS(NULL), SQL_INTEGERS(NULL), SQL_INTEGER(number)),
        err);

    if (!ROWS_FOUND(rows, err, NO_SUCH_REGRESSION, suite->name, number))
        return false;
    *regression = summarised_regression_from_row(rows, 0);
    return regressions_add_changes(db, &(struct regression_filter){0}, regression, 1, err);
}

bool regressions_of_series(struct db *db, int64_t machine_id, const char *branch, uint32_t test,
                           uint32_t metric, struct regressions *regressions, struct error *err)
{
    const struct rows *rows = sql_query(
        db,
        "SELECT " REGRESSION_COLUMNS ", " CHANGE_COLUMNS FROM_REGRESSIONS
        " JOIN changes c ON c.regression_id = r.id"
        " JOIN revisions v ON v.suite_id = r.suite_id AND v.name = r.revision"
        " WHERE c.machine_id = $1 AND c.test = $2 AND c.metric = $3 AND NOT c.is_retracted"
        " AND r.branch = $4 AND r.type <> 'function' ORDER BY v.position, r.number",
        VALUES(SQL_INTEGER(machine_id), SQL_INTEGER(test), SQL_INTEGER(metric), SQL_TEXT(branch)),
        err);

    for (size_t i = 0; rows && i < rows_count(rows); i++) {
        struct regression regression = regression_from_row(rows, i);
        ARRAY_APPEND(db_arena(db), &regression.changes,
                     change_from_row(db_arena(db), rows, i, REGRESSION_COLUMN_COUNT));
        ARRAY_APPEND(db_arena(db), regressions, regression);
    }
    return rows != NULL;
}

bool regression_lock(struct db *db, const struct suite *suite, int64_t number, struct error *err)
{
    return sql_execute(
        db, "SELECT FROM regressions WHERE suite_id = $1 AND number = $2 FOR NO KEY UPDATE",
        VALUES(SQL_INTEGER(suite->id), SQL_INTEGER(number)), err);
}

bool regressions_lock(struct db *db, const struct suite *suite, const struct integers *numbers,
                      struct regressions *regressions, struct error *err)
{
    struct key_map places = key_map_in(db_arena(db));

    /* Locking in one order keeps two people's edits from waiting for each other. */
    const struct rows *rows =
        sql_query(db,
                  "SELECT " REGRESSION_COLUMNS FROM_REGRESSIONS " WHERE r.suite_id = $1"
                  " AND r.number = ANY ($2) ORDER BY r.id FOR NO KEY UPDATE OF r",
                  VALUES(SQL_INTEGER(suite->id), SQL_INTEGERS(numbers)), err);

    if (!rows)
        return false;
    for (size_t i = 0; i < rows_count(rows); i++)
        key_map_add(&places, (uint64_t)row_integer(rows, i, 1));
    for (size_t i = 0; i < numbers->count; i++) {
        const uint32_t row = key_map_find(&places, (uint64_t)numbers->items[i]);
        if (row == MAP_ABSENT)
            return error_set(err, ERROR_NOT_FOUND, 0, NO_SUCH_REGRESSION, suite->name,
                             numbers->items[i]);
        ARRAY_APPEND(db_arena(db), regressions, regression_from_row(rows, row));
    }
    return true;
}

bool regression_triage(struct db *db, struct regression *regression, const char *author,
                       struct error *err)
{
    const struct rows *rows = sql_query(
        db,
        "UPDATE regressions SET triage = $2, note = $3, bug = $4, culprits = $5::json,"
        " fixed_at = CASE WHEN 'fixed' IN ($2, finding) THEN coalesce(fixed_at, now()) END,"
        " triage_history = triage_history || CASE WHEN triage IS NOT DISTINCT FROM $2 THEN '[]'"
        "  ELSE jsonb_build_object('from', state,"
        "   'to', coalesce($2, nullif(finding, 'open'), 'new'), 'by', $6, 'at',"
        "   to_char(now() AT TIME ZONE 'UTC', 'YYYY-MM-DD\"T\"HH24:MI:SS\"Z\"')) END"
        " WHERE id = $1 RETURNING state",
        VALUES(SQL_INTEGER(regression->id), SQL_TEXT(regression->triage),
               SQL_TEXT(regression->note), SQL_TEXT(regression->bug),
               SQL_TEXT(regression->culprits), SQL_TEXT(author)),
        err);

    if (!ROWS_FOUND(rows, err, "regression %" PRId64 " is gone", regression->number))
        return false;
    regression->state = row_text(rows, 0, 0);
    return true;
}

bool regressions_move_all(struct db *db, int64_t from_machine, int64_t to_machine,
                          struct error *err)
{
    const struct sql_value *values = VALUES(SQL_INTEGER(from_machine), SQL_INTEGER(to_machine));

    return sql_execute(db, "UPDATE regressions SET machine_id = $2 WHERE machine_id = $1", values,
                       err) &&
           sql_execute(db, "UPDATE changes SET machine_id = $2 WHERE machine_id = $1", values, err);
}
