#include "store/samples/tiles.h"

#include "base/sort.h"
#include "store/db/sql.h"
#include "store/samples/tile_rows.h"

/* One test's samples in a tile: the indexes from `begin` up to `end`. */
struct tile_span {
    uint32_t test;
    size_t begin;
    size_t end;
    uint32_t visited; /* private */
    size_t stride;
};

/* The index after the samples of the first `count` tests that are present. */
static size_t end_of_tests(const struct tile *tile, size_t count)
{
    uint32_t end;

    if (count == 0)
        return 0;
    if (!tile->ends.length)
        return tile->samples.length / sizeof(double) / (size_t)__builtin_popcount(tile->tests) *
               count;
    memcpy(&end, tile->ends.data + sizeof end * (count - 1), sizeof end);
    return le32toh(end);
}

/* Steps through the tests that are present:
 *     for (struct tile_span span = {0}; tile_next(tile, &span);) */
static bool tile_next(const struct tile *tile, struct tile_span *span)
{
    const uint32_t left = tile->tests & ~span->visited;

    if (!left)
        return false;
    span->begin = span->end;
    if (tile->ends.length) {
        span->end = end_of_tests(tile, ++span->stride);
    } else {
        if (!span->visited)
            span->stride = end_of_tests(tile, 1);
        span->end += span->stride;
    }
    span->test = tile->first_test + (uint32_t)__builtin_ctz(left);
    span->visited |= left & -left;
    return true;
}

struct scan {
    tile_visitor *visit;
    void *state;
    int64_t metric, tile; /* of rows that leave them out */
};

static bool visit_row(const struct rows *row, void *state, struct error *err)
{
    const struct scan *scan = state;
    const int64_t metric = row_integer(row, 0, 1);
    const bool has_key = metric != SQL_NULL_INTEGER;
    const struct tile tile = {
        .run_id = row_integer(row, 0, 0),
        .metric = (uint32_t)(has_key ? metric : scan->metric),
        .first_test = (uint32_t)(has_key ? row_integer(row, 0, 2) : scan->tile) * TILE_WIDTH,
        .tests = (uint32_t)row_integer(row, 0, 3),
        .ends = row_bytes(row, 0, 4),
        .failed = row_bytes(row, 0, 5),
        .texts = row_bytes(row, 0, 6),
        .samples = row_bytes(row, 0, 7),
    };

    return scan->visit(&tile, scan->state, err);
}

/* Most of a short row's cost is in sending each column, and a NULL costs nothing. */
#define TILE_CONTENT "tests, nullif(ends, ''), nullif(failed, ''), nullif(texts, ''), samples"
#define SELECT_OF_RUN                                                                              \
    "SELECT run_id, metric, tile, " TILE_CONTENT                                                   \
    " FROM tiles WHERE machine_id = $1 AND " TILES_OF_RUN("$2")

/* Every statement looks up one key after another, by equality. Given "= ANY" and statistics from
 * when the table was small, the planner reads the machine's whole history instead. */
#define SELECT_TILES(keys, condition)                                                              \
    "SELECT found.* FROM " keys ", LATERAL ("                                                      \
    "SELECT run_id, metric, tile, " TILE_CONTENT " FROM tiles"                                     \
    " WHERE machine_id = $1 AND tests & $5 <> 0 AND " condition " OFFSET 0) AS found"
#define EACH_TILE "unnest($3) AS m, unnest($4) AS t"
#define EACH_RUN(ids) "(SELECT DISTINCT unnest(" ids ") ORDER BY 1) AS wanted (r)"
#define AMONG(column, list) "(" list " IS NULL OR " column " IN (SELECT unnest(" list ")))"

struct bounds {
    int64_t least, most;
};

static struct bounds bounds_of(const struct integers *list)
{
    struct bounds bounds = {list ? INT64_MAX : 0, list ? 0 : INT64_MAX};

    for (size_t i = 0; list && i < list->count; i++) {
        bounds.least = list->items[i] < bounds.least ? list->items[i] : bounds.least;
        bounds.most = list->items[i] > bounds.most ? list->items[i] : bounds.most;
    }
    return bounds;
}

/* A run's tiles lie together, so going by run reads each page once. The primary key reads a page
 * for every row, and is quicker only when very few tiles of each run are wanted. */
static const char *scan_statement(const struct sample_query *query, size_t tile_count,
                                  struct bounds *bounds)
{
    enum { FEW_TILES = 16 };
    const size_t keys =
        query->metrics && query->tests ? query->metrics->count * tile_count : SIZE_MAX;

    *bounds = bounds_of(keys > FEW_TILES ? query->metrics : query->runs);
    if (keys > FEW_TILES)
        return SELECT_TILES(
            EACH_RUN("coalesce($2, ARRAY(SELECT id FROM runs WHERE machine_id = $1))"),
            TILES_OF_RUN("r") " AND metric BETWEEN $6 AND $7 AND " AMONG(
                "metric", "$3") " AND " AMONG("tile", "$4"));
    if (keys > 1 && query->runs)
        return SELECT_TILES(EACH_TILE ", " EACH_RUN("$2"),
                            "metric = m AND tile = t AND run_id = r");
    return SELECT_TILES(
        EACH_TILE,
        "metric = m AND tile = t AND run_id BETWEEN $6 AND $7 AND " AMONG("run_id", "$2"));
}

#define OF_KEY " FROM tiles WHERE machine_id = $1 AND metric = $2 AND tile = $3"

bool tiles_scan_key(struct db *db, struct tile_key key, uint32_t tests, tile_visitor *visit,
                    void *state, struct error *err)
{
    return sql_each(db,
                    "SELECT run_id, NULL::integer, NULL::integer, " TILE_CONTENT OF_KEY
                    " AND tests & $4 <> 0",
                    VALUES(SQL_INTEGER(key.machine_id), SQL_INTEGER(key.metric),
                           SQL_INTEGER(key.tile), SQL_INTEGER(tests)),
                    visit_row, &(struct scan){visit, state, key.metric, key.tile}, err);
}

bool tiles_measure_key(struct db *db, struct tile_key key, uint32_t test, size_t most_runs,
                       struct tile_extent *extent, struct error *err)
{
    const struct rows *rows = sql_query(
        db,
        "SELECT count(*), count(*) FILTER (WHERE tests & $4 <> 0), coalesce(sum(bytes), 0) FROM"
        " (SELECT tests, length(samples) + length(texts) AS bytes" OF_KEY
        "  ORDER BY run_id DESC LIMIT $5) AS newest",
        VALUES(SQL_INTEGER(key.machine_id), SQL_INTEGER(key.metric), SQL_INTEGER(key.tile),
               SQL_INTEGER(1U << test % TILE_WIDTH), SQL_INTEGER(most_runs)),
        err);

    if (rows)
        *extent =
            (struct tile_extent){(size_t)row_integer(rows, 0, 0), (size_t)row_integer(rows, 0, 1),
                                 (size_t)row_integer(rows, 0, 2)};
    return rows != NULL;
}

/* Tiles also hold tests that were not asked for. */
static bool tiles_scan(struct db *db, const struct sample_query *query, tile_visitor *visit,
                       void *state, struct error *err)
{
    struct scan scan = {visit, .state = state};
    struct key_map seen = key_map_in(db_arena(db));
    struct integers tiles = {0};
    uint32_t bits = query->tests ? 0 : UINT32_MAX;
    struct bounds bounds;

    for (size_t i = 0; query->tests && i < query->tests->count; i++) {
        const int64_t tile = query->tests->items[i] / TILE_WIDTH;
        bits |= 1U << query->tests->items[i] % TILE_WIDTH;
        if (key_map_add(&seen, (uint64_t)tile) == tiles.count)
            ARRAY_APPEND(db_arena(db), &tiles, tile);
    }
    if (!bits || (query->runs && query->runs->count == 0))
        return true;
    if (!query->runs && query->metrics && query->metrics->count == 1 && tiles.count == 1) {
        const struct tile_key key = {query->machine_id, (uint32_t)query->metrics->items[0],
                                     (uint32_t)tiles.items[0]};
        return tiles_scan_key(db, key, bits, visit, state, err);
    }
    if (query->runs && query->runs->count == 1 && !query->metrics && !query->tests)
        return sql_each(db, SELECT_OF_RUN,
                        VALUES(SQL_INTEGER(query->machine_id), SQL_INTEGER(query->runs->items[0])),
                        visit_row, &scan, err);

    const char *statement = scan_statement(query, tiles.count, &bounds);
    return sql_each(db, statement,
                    VALUES(SQL_INTEGER(query->machine_id), SQL_INTEGERS(query->runs),
                           SQL_INTEGERS(query->metrics), SQL_INTEGERS(query->tests ? &tiles : NULL),
                           SQL_INTEGER(bits), SQL_INTEGER(bounds.least), SQL_INTEGER(bounds.most)),
                    visit_row, &scan, err);
}

struct series_scan {
    sample_visitor *visit;
    void *state;
    struct key_map tiles;  /* by number, an index into `masks` */
    struct integers masks; /* a bit for each wanted test of a tile; empty if all are wanted */
};

static struct samples samples_at(const struct tile *tile, const struct tile_span *span)
{
    return (struct samples){
        .run_id = tile->run_id,
        .test = span->test,
        .metric = tile->metric,
        .count = span->end - span->begin,
        .first = span->begin,
        .values = tile->samples.data,
        .failed = tile->failed.length ? tile->failed.data : NULL,
        .texts = tile->texts,
    };
}

bool tile_find(const struct tile *tile, uint32_t test, struct samples *samples)
{
    const uint32_t bit = 1U << test % TILE_WIDTH;
    const size_t before = (size_t)__builtin_popcount(tile->tests & (bit - 1));

    if (!(tile->tests & bit))
        return false;
    *samples = samples_at(tile, &(struct tile_span){test, .begin = end_of_tests(tile, before),
                                                    .end = end_of_tests(tile, before + 1)});
    return true;
}

struct tile tile_copy(struct arena *arena, const struct tile *tile)
{
    struct tile copy = *tile;
    struct slice *const parts[] = {&copy.ends, &copy.failed, &copy.texts, &copy.samples};

    for (size_t i = 0; i < COUNT_OF(parts); i++)
        parts[i]->data = parts[i]->length ? slice_copy(arena, *parts[i]) : "";
    return copy;
}

static bool visit_tile(const struct tile *tile, void *state, struct error *err)
{
    const struct series_scan *scan = state;
    const uint32_t mask =
        scan->masks.count
            ? (uint32_t)scan->masks.items[key_map_find(&scan->tiles, tile->first_test / TILE_WIDTH)]
            : UINT32_MAX;

    for (struct tile_span span = {0};
         tile->tests & mask & ~span.visited && tile_next(tile, &span);) {
        const struct samples samples = samples_at(tile, &span);
        if (mask >> span.test % TILE_WIDTH & 1 && !scan->visit(&samples, scan->state, err))
            return false;
    }
    return true;
}

bool samples_scan(struct db *db, const struct sample_query *query, sample_visitor *visit,
                  void *state, struct error *err)
{
    struct series_scan scan = {visit, state, key_map_in(db_arena(db)), {0}};

    for (size_t i = 0; query->tests && i < query->tests->count; i++) {
        const uint32_t number = key_map_add(&scan.tiles, query->tests->items[i] / TILE_WIDTH);
        if (number == scan.masks.count)
            ARRAY_APPEND(db_arena(db), &scan.masks, 0);
        scan.masks.items[number] |= 1U << query->tests->items[i] % TILE_WIDTH;
    }
    return tiles_scan(db, query, visit_tile, &scan, err);
}

bool samples_scan_run(struct db *db, int64_t machine_id, int64_t run_id, sample_visitor *visit,
                      void *state, struct error *err)
{
    struct series_scan series = {.visit = visit, .state = state};

    return sql_each(db, "SELECT * FROM (" SELECT_OF_RUN " OFFSET 0) t ORDER BY metric, tile",
                    VALUES(SQL_INTEGER(machine_id), SQL_INTEGER(run_id)), visit_row,
                    &(struct scan){visit_tile, .state = &series}, err);
}

struct held_tile {
    struct tile tile;
    struct tile_span span;
};

struct held_tiles {
    ARRAY_FIELDS(struct held_tile);
    struct arena *arena;
    size_t series;
};

static bool hold_tile(const struct tile *tile, void *state, struct error *err)
{
    struct held_tiles *held = state;

    ARRAY_PUSH(held->arena, held)->tile = tile_copy(held->arena, tile);
    held->series += (size_t)__builtin_popcount(tile->tests);
    return arena_within_budget(held->arena, held->series * sizeof(struct samples), err);
}

static int compare_held(const void *left, const void *right)
{
    const struct tile *a = &((const struct held_tile *)left)->tile;
    const struct tile *b = &((const struct held_tile *)right)->tile;

    return key_pair(a->first_test, a->metric) < key_pair(b->first_test, b->metric) ? -1 : 1;
}

bool samples_of_run(struct db *db, struct arena *arena, int64_t machine_id, int64_t run_id,
                    struct sample_list *list, struct error *err)
{
    struct held_tiles held = {.arena = arena};

    if (!tiles_scan(db, &(struct sample_query){machine_id, .runs = ONE_INTEGER(run_id)}, hold_tile,
                    &held, err))
        return false;
    *list = (struct sample_list){ARENA_ARRAY(arena, struct samples, held.series), 0, held.series};
    ARRAY_SORT(&held, compare_held);
    for (size_t first = 0, end = 0; first < held.count; first = end) {
        while (end < held.count &&
               held.items[end].tile.first_test == held.items[first].tile.first_test)
            end++;
        for (uint32_t bit = 0; bit < TILE_WIDTH; bit++)
            for (struct held_tile *at = held.items + first; at < held.items + end; at++)
                if (at->tile.tests >> bit & 1 && tile_next(&at->tile, &at->span))
                    list->items[list->count++] = samples_at(&at->tile, &at->span);
    }
    return true;
}
