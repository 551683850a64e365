#include "store/revision_labels.h"

#include "store/db/sql.h"

#define FIRST_LABELLED                                                                             \
    "SELECT name FROM revisions WHERE suite_id = $1"                                               \
    " AND (tag IS NOT NULL OR fields IS NOT NULL) ORDER BY name LIMIT 1"

/* Most suites have no labels, and then no name is looked up, nor a long list of them sent. */
bool revision_labels_read(struct db *db, const struct suite *suite, const struct strings *names,
                          struct revision_labels *labels, struct error *err)
{
    enum { FEW_NAMES = 32 };
    struct strings labelled = {0};

    *labels = (struct revision_labels){.names = name_map_in(db_arena(db))};
    if (names->count > FEW_NAMES) {
        if (!sql_query_texts(db, FIRST_LABELLED, VALUES(SQL_INTEGER(suite->id)), &labelled, err))
            return false;
        if (labelled.count == 0)
            return true;
    }

    const struct rows *rows = sql_query(
        db,
        "SELECT found.* FROM (SELECT DISTINCT unnest($2)) AS wanted (one),"
        " LATERAL (SELECT name, tag, fields FROM revisions WHERE suite_id = $1 AND name = one"
        "  AND (tag IS NOT NULL OR fields IS NOT NULL) LIMIT 1) AS found"
        " WHERE (" FIRST_LABELLED ") IS NOT NULL",
        VALUES(SQL_INTEGER(suite->id), SQL_TEXTS(names)), err);

    for (size_t i = 0; rows && i < rows_count(rows); i++) {
        name_map_add(&labels->names, slice_of(row_text(rows, i, 0)));
        ARRAY_APPEND(db_arena(db), &labels->labels,
                     (struct revision_label){row_text(rows, i, 1), row_text(rows, i, 2)});
    }
    return rows != NULL;
}

struct revision_label revision_label_of(const struct revision_labels *labels, const char *name)
{
    const uint32_t number = name_map_find(&labels->names, slice_of(name));

    return number < labels->labels.count ? labels->labels.items[number]
                                         : (struct revision_label){0};
}

bool revision_label_find(struct db *db, const struct suite *suite, const char *name,
                         struct revision_label *label, struct error *err)
{
    struct revision_labels labels;

    if (!revision_labels_read(db, suite, &(struct strings){&name, 1, 1}, &labels, err))
        return false;
    *label = revision_label_of(&labels, name);
    return true;
}

static void read_marks(struct db *db, const struct rows *rows, void *marks)
{
    (void)db;
    *(struct suite_marks *)marks = (struct suite_marks){row_bool(rows, 0, 0), row_bool(rows, 0, 1)};
}

const struct suite_marks *suite_marks_ask(struct db *db, const struct suite *suite,
                                          struct error *err)
{
    struct suite_marks *marks = ARENA_NEW(db_arena(db), struct suite_marks);

    *marks = (struct suite_marks){true, true};
    return sql_defer_query(db,
                           "SELECT (" FIRST_LABELLED ") IS NOT NULL,"
                           " EXISTS (SELECT FROM baselines WHERE suite_id = $1)",
                           VALUES(SQL_INTEGER(suite->id)), read_marks, marks, err)
               ? marks
               : NULL;
}

bool revisions_search_tags(struct db *db, const struct suite *suite, const char *text,
                           struct integers *numbers, struct error *err)
{
    const struct rows *rows =
        sql_query(db,
                  "SELECT ARRAY(SELECT number FROM revisions WHERE suite_id = $1"
                  " AND tag IS NOT NULL AND strpos(lower(tag), lower($2)) > 0)",
                  VALUES(SQL_INTEGER(suite->id), SQL_TEXT(text)), err);

    if (rows)
        *numbers = row_integers(db_arena(db), rows, 0, 0);
    return rows != NULL;
}
