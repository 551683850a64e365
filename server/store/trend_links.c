#include "store/trend_links.h"

#include "base/map.h"
#include "store/db/sql.h"

/* A link is stored as 64-bit words. The migrations "steps_from_zero" and "steps_below_zero"
 * describe them. */
enum { LINK_WORDS = 2, METRIC_WORDS = 12, GROUP_WORDS = 2 };

union word {
    int64_t bits;
    double real;
};

#define IN_STRETCH " WHERE machine_id = $1 AND branch = $2 AND position BETWEEN $3 AND $4"
#define STRETCH(machine_id, revisions, count)                                                      \
    VALUES(SQL_INTEGER(machine_id), SQL_TEXT((revisions)->branch),                                 \
           SQL_BYTES((revisions)->position), SQL_BYTES((revisions)[(count)-1].position))

struct link_reader {
    struct arena *arena, *scratch;
    struct key_map indexes; /* by id */
    uint32_t metric;
    struct trend_link *links;
};

static struct metric_link unpack_metric(const struct link_reader *reader, const int64_t *words)
{
    struct metric_link link = {
        .metric = (uint32_t)words[1],
        .last_test = (uint32_t)words[2],
        .directions = (uint64_t)words[3],
        .tests = (size_t)words[4],
        .log_sum = (union word){words[5]}.real,
        .worsening = (union word){words[6]}.real,
        .zeros = (size_t)words[7],
        .zero_steps = {(size_t)words[8], (size_t)words[9], (size_t)words[10], (size_t)words[11]},
    };

    if (reader->metric == MAP_ABSENT)
        return link;
    for (int64_t at = METRIC_WORDS; at + GROUP_WORDS <= words[0]; at += GROUP_WORDS)
        ARRAY_APPEND(reader->arena, &link.groups,
                     (struct link_group){(size_t)words[at], (size_t)words[at + 1]});
    return link;
}

static bool unpack_link(const struct rows *row, void *state, struct error *err)
{
    const struct link_reader *reader = state;
    const uint32_t index = key_map_find(&reader->indexes, (uint64_t)row_integer(row, 0, 0));

    arena_clear(reader->scratch);

    const struct integers words = row_integers(reader->scratch, row, 0, 1);
    if (index == MAP_ABSENT || words.count < LINK_WORDS)
        return true;

    struct trend_link *link = &reader->links[index];
    *link = (struct trend_link){(size_t)words.items[0], .fingerprint = (uint64_t)words.items[1]};
    for (size_t at = LINK_WORDS; at < words.count; at += (size_t)words.items[at]) {
        if (words.items[at] < METRIC_WORDS || (size_t)words.items[at] > words.count - at)
            return error_set(err, ERROR_INTERNAL, 0, "a link of the trend is damaged");
        if (reader->metric == MAP_ABSENT || reader->metric == words.items[at + 1])
            ARRAY_APPEND(reader->arena, &link->metrics, unpack_metric(reader, words.items + at));
    }
    return true;
}

bool trend_links_read(struct db *db, int64_t machine_id, const struct measured_revision *revisions,
                      size_t count, uint32_t metric, struct trend_link *links, struct error *err)
{
    struct arena *arena = db_arena(db);
    struct link_reader reader = {arena, arena_child(arena), key_map_in(arena), metric, links};

    for (size_t i = 0; i < count; i++)
        key_map_add(&reader.indexes, (uint64_t)revisions[i].id);

    const bool was_read =
        count == 0 || sql_each(db, "SELECT id, trend_link FROM measured_revisions" IN_STRETCH,
                               STRETCH(machine_id, revisions, count), unpack_link, &reader, err);
    arena_free(reader.scratch);
    return was_read;
}

static void pack_metric(struct arena *arena, struct integers *words, const struct metric_link *link)
{
    /* The one word that SQL would take for NULL is that of -0.0, which no sum from 0.0 gives. */
    const int64_t head[METRIC_WORDS] = {
        (int64_t)(METRIC_WORDS + GROUP_WORDS * link->groups.count),
        link->metric,
        link->last_test,
        (int64_t)link->directions,
        (int64_t)link->tests,
        (union word){.real = link->log_sum}.bits,
        (union word){.real = link->worsening}.bits,
        (int64_t)link->zeros,
        (int64_t)link->zero_steps.from_zero,
        (int64_t)link->zero_steps.to_zero,
        (int64_t)link->zero_steps.below_zero,
        (int64_t)link->zero_steps.for_worse,
    };

    for (size_t i = 0; i < METRIC_WORDS; i++)
        ARRAY_APPEND(arena, words, head[i]);
    for (size_t i = 0; i < link->groups.count; i++) {
        ARRAY_APPEND(arena, words, (int64_t)link->groups.items[i].distance);
        ARRAY_APPEND(arena, words, (int64_t)link->groups.items[i].tests);
    }
}

bool trend_link_write(struct db *db, int64_t machine_id, int64_t measured_id,
                      const struct trend_link *link, struct error *err)
{
    struct arena *arena = db_arena(db);
    struct integers words = {0};

    ARRAY_APPEND(arena, &words, (int64_t)link->span);
    ARRAY_APPEND(arena, &words, (int64_t)link->fingerprint);
    for (size_t i = 0; i < link->metrics.count; i++)
        pack_metric(arena, &words, &link->metrics.items[i]);
    return sql_execute(
        db, "UPDATE measured_revisions SET trend_link = $3 WHERE machine_id = $1 AND id = $2",
        VALUES(SQL_INTEGER(machine_id), SQL_INTEGER(measured_id), SQL_INTEGERS(&words)), err);
}

bool trend_link_blocks(struct db *db, int64_t machine_id, const struct measured_revision *revisions,
                       size_t count, struct integers *firsts, struct error *err)
{
    const struct rows *rows = sql_query(
        db, "SELECT DISTINCT unnest(blocks) FROM measured_revisions" IN_STRETCH " ORDER BY 1",
        STRETCH(machine_id, revisions, count), err);

    for (size_t i = 0; rows && i < rows_count(rows); i++) {
        const int64_t block = row_integer(rows, i, 0);
        ARRAY_APPEND(db_arena(db), firsts,
                     series_key(series_test(block) * BLOCK_WIDTH, series_metric(block)));
    }
    return rows != NULL;
}
