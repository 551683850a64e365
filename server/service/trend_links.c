#include "service/trend_links.h"

#include "base/sort.h"
#include "base/timestamp.h"

#include <math.h>
#include <sys/param.h>

#define LONGEST_TURN 2.0 /* seconds */

/* The size of the largest table of levels that is held at once. */
enum { BATCH_SERIES = 16 * BLOCK_WIDTH, BATCH_REVISIONS = 64 };

/* The tests of one metric for which higher is better. */
struct inverted_tests {
    struct integers slots;        /* ascending */
    struct integers fingerprints; /* of the slots up to each */
};

/* Never 0, and never negative as a signed number. */
static uint64_t fingerprint_add(uint64_t fingerprint, uint64_t value)
{
    static const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    const uint64_t product = (fingerprint * golden_ratio + value + 1) * golden_ratio;

    return (product ^ product >> 32) >> 1 | 1;
}

static bool is_inverted(const struct test_metric *entry)
{
    return entry && test_metric_direction(entry) == DIRECTION_HIGHER;
}

void chain_prepare(struct chain *chain)
{
    struct arena *arena = db_arena(chain->db);
    const struct catalog *catalog = chain->catalog;

    chain->links = ARENA_ARRAY(arena, struct trend_link, chain->revisions.count);
    chain->fingerprints = ARENA_ARRAY(arena, uint64_t, chain->revisions.count);
    for (size_t i = 0; i < chain->revisions.count; i++) {
        const struct measured_revision *revision = &chain->revisions.items[i];
        uint64_t fingerprint = fingerprint_add(0, (uint64_t)revision->reparse_count);
        for (size_t k = 0; k < revision->runs.count; k++)
            fingerprint = fingerprint_add(fingerprint, (uint64_t)revision->runs.items[k]);
        chain->fingerprints[i] = fingerprint;
    }

    chain->inverted = ARENA_ARRAY(arena, struct inverted_tests, catalog->metrics.count);
    for (size_t i = 0; i < catalog->test_metrics.count; i++) {
        const struct test_metric *entry = &catalog->test_metrics.items[i];
        struct inverted_tests *tests = &chain->inverted[entry->metric];
        const size_t count = tests->slots.count;
        if (!is_inverted(entry))
            continue;
        const uint64_t earlier = count ? (uint64_t)tests->fingerprints.items[count - 1] : 0;
        ARRAY_APPEND(arena, &tests->slots, entry->test);
        ARRAY_APPEND(arena, &tests->fingerprints, (int64_t)fingerprint_add(earlier, entry->test));
    }
}

bool chain_find_start(const struct chain *chain, const char *branch, struct slice position,
                      size_t revisions, struct slice *start, struct error *err)
{
    struct run_places runs = {0};

    if (!runs_before(chain->db, chain->machine_id, branch, position, revisions, &runs, err))
        return false;
    *start = runs.count ? runs.items[0].position : position;
    return true;
}

static uint64_t fingerprint_of_runs(const struct chain *chain, size_t index)
{
    uint64_t fingerprint = 0;

    for (size_t i = index - MIN(index, chain->links[index].span); i <= index; i++)
        fingerprint = fingerprint_add(fingerprint, chain->fingerprints[i]);
    return fingerprint;
}

/* Later tests are left out, so that adding one spoils no link. */
static uint64_t fingerprint_of_directions(const struct chain *chain, const struct metric_link *link)
{
    const struct inverted_tests *tests = &chain->inverted[link->metric];
    size_t low = 0;

    for (size_t high = tests->slots.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (tests->slots.items[middle] <= link->last_test)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? (uint64_t)tests->fingerprints.items[low - 1] : 0;
}

static bool link_holds(const struct chain *chain, size_t index)
{
    const struct trend_link *link = &chain->links[index];

    for (size_t i = 0; i < link->metrics.count; i++) {
        const struct metric_link *part = &link->metrics.items[i];
        if (part->metric >= chain->catalog->metrics.count ||
            part->directions != fingerprint_of_directions(chain, part))
            return false;
    }
    return link->fingerprint == fingerprint_of_runs(chain, index);
}

/* Moves `*first` to the next link that does not hold, and returns how many such stand together. */
static size_t next_stale(const struct chain *chain, size_t *first)
{
    size_t count = 0;

    while (*first < chain->revisions.count && link_holds(chain, *first))
        ++*first;
    while (count < BATCH_REVISIONS && *first + count < chain->revisions.count &&
           !link_holds(chain, *first + count))
        count++;
    return count;
}

struct last_level {
    double level;
    size_t index; /* of its revision */
    bool is_known;
};

/* A series' last level, and its last one that can be part of a ratio. */
struct past {
    struct last_level any, positive;
};

/* Some series at the revisions whose links are being computed. */
struct batch {
    const struct chain *chain;
    struct arena *lasting, *scratch;
    size_t first; /* the index of the table's first revision */
    struct level_table table;
    struct past *before; /* for each row, before the table */
};

/* Adds what `past` lacks from a row of a table that begins at the revision `first`. */
static void look_back(const struct level_table *table, size_t row, size_t first, struct past *past)
{
    for (size_t column = table->width; column-- > 0 && !past->positive.is_known;) {
        const double level = table->values[row * table->width + column];
        const struct last_level found = {level, first + column, isfinite(level)};
        if (!past->any.is_known)
            past->any = found;
        if (level > 0)
            past->positive = found;
    }
}

/* A series that stays at zero needs no level above it, which would be sought in vain. */
static bool lacks_past(const struct batch *batch, size_t row)
{
    const struct past *before = &batch->before[row];
    struct past own = {0};

    look_back(&batch->table, row, batch->first, &own);
    return (own.any.is_known && !before->any.is_known) ||
           (own.positive.is_known && !before->positive.is_known);
}

/* Most tests were measured at the revision before, so it looks back in growing steps. */
static bool find_earlier_levels(struct batch *batch, struct error *err)
{
    const struct chain *chain = batch->chain;
    const size_t oldest = batch->first - MIN(batch->first, LONGEST_ABSENCE);
    int64_t *series = ARENA_ARRAY(batch->scratch, int64_t, batch->table.height);
    size_t *rows = ARENA_ARRAY(batch->scratch, size_t, batch->table.height);
    struct arena *cells = arena_child(batch->scratch);
    size_t sought = 0;

    for (size_t row = 0; row < batch->table.height; row++) {
        series[sought] = batch->table.series[row];
        rows[sought] = row;
        sought += lacks_past(batch, row);
    }
    for (size_t end = batch->first, step = 1; sought > 0 && end > oldest; arena_clear(cells)) {
        const size_t width = MIN(step, end - oldest);
        end -= width;
        step = MIN(2 * step, BATCH_REVISIONS);

        struct level_table table = {series, sought, chain->revisions.items + end, .width = width};
        if (!levels_read(chain->db, cells, chain->machine_id, &table, err))
            return false;
        sought = 0;
        for (size_t i = 0; i < table.height; i++) {
            look_back(&table, i, end, &batch->before[rows[i]]);
            if (lacks_past(batch, rows[i])) {
                series[sought] = series[i];
                rows[sought++] = rows[i];
            }
        }
    }
    return true;
}

static void add_to_group(struct arena *arena, struct metric_link *link, size_t distance)
{
    size_t i = 0;

    while (i < link->groups.count && link->groups.items[i].distance != distance)
        i++;
    if (i == link->groups.count)
        ARRAY_APPEND(arena, &link->groups, (struct link_group){.distance = distance});
    link->groups.items[i].tests++;
}

/* Series come by metric, so theirs is the last or a new one. */
static struct metric_link *part_for(struct arena *arena, struct trend_link *link, uint32_t metric)
{
    if (link->metrics.count == 0 || link->metrics.items[link->metrics.count - 1].metric != metric)
        ARRAY_APPEND(arena, &link->metrics, (struct metric_link){.metric = metric});
    return &link->metrics.items[link->metrics.count - 1];
}

/* Whether `last` is near enough to be compared with `now`. The link then depends on it. */
static bool reaches(struct trend_link *link, struct last_level now, struct last_level last)
{
    const size_t distance = last.is_known ? now.index - last.index : SIZE_MAX;

    link->span = MAX(link->span, MIN(distance, LONGEST_ABSENCE));
    return distance <= LONGEST_ABSENCE;
}

static void count_zero_step(struct zero_steps *steps, double from, double to, bool inverts)
{
    if (from == to || (from > 0 && to > 0))
        return;
    steps->from_zero += from == 0 && to > 0;
    steps->to_zero += from > 0 && to == 0;
    steps->below_zero += from < 0 || to < 0;
    steps->for_worse += (to > from) != inverts;
}

static void add_row(const struct batch *batch, size_t row)
{
    const uint32_t test = series_test(batch->table.series[row]);
    const uint32_t metric = series_metric(batch->table.series[row]);
    const bool inverts = is_inverted(catalog_test_metric(batch->chain->catalog, test, metric));
    struct past past = batch->before[row];
    double last_logarithm = past.positive.is_known ? log(past.positive.level) : 0;

    for (size_t column = 0; column < batch->table.width; column++) {
        const double level = batch->table.values[row * batch->table.width + column];
        if (!isfinite(level))
            continue;

        const struct last_level now = {level, batch->first + column, true};
        struct trend_link *link = &batch->chain->links[now.index];
        struct metric_link *part = part_for(batch->lasting, link, metric);
        part->last_test = test;
        part->zeros += level == 0;
        if (reaches(link, now, past.any))
            count_zero_step(&part->zero_steps, past.any.level, level, inverts);
        past.any = now;
        if (level <= 0)
            continue;

        const double logarithm = log(level);
        part->tests++;
        part->log_sum += logarithm;
        if (reaches(link, now, past.positive)) {
            part->worsening += (inverts ? -1 : 1) * (logarithm - last_logarithm);
            add_to_group(batch->lasting, part, now.index - past.positive.index);
        }
        past.positive = now;
        last_logarithm = logarithm;
    }
}

static bool add_batch(struct batch *batch, struct error *err)
{
    const struct chain *chain = batch->chain;

    batch->before = ARENA_ARRAY(batch->scratch, struct past, batch->table.height);
    if (!levels_read(chain->db, batch->scratch, chain->machine_id, &batch->table, err) ||
        !find_earlier_levels(batch, err))
        return false;
    for (size_t row = 0; row < batch->table.height; row++)
        add_row(batch, row);
    return true;
}

/* `series` are ascending. */
static bool compute_links(const struct chain *chain, size_t first, size_t count,
                          const struct integers *series, struct error *err)
{
    struct arena *scratch = arena_child(db_arena(chain->db));
    struct arena *lasting = db_use_arena(chain->db, scratch);
    bool succeeded = true;

    memset(chain->links + first, 0, count * sizeof *chain->links);
    for (size_t at = 0; succeeded && at < series->count; at += BATCH_SERIES, arena_clear(scratch)) {
        struct batch batch = {chain, lasting, scratch, first,
                              .table = {series->items + at, MIN(BATCH_SERIES, series->count - at),
                                        chain->revisions.items + first, .width = count}};
        succeeded = add_batch(&batch, err);
    }
    db_use_arena(chain->db, lasting);
    arena_free(scratch);

    for (size_t i = first; i < first + count; i++) {
        struct trend_link *link = &chain->links[i];
        link->fingerprint = fingerprint_of_runs(chain, i);
        for (size_t k = 0; k < link->metrics.count; k++)
            link->metrics.items[k].directions =
                fingerprint_of_directions(chain, &link->metrics.items[k]);
    }
    return succeeded;
}

static bool read_stored(const struct chain *chain, size_t first, uint32_t metric, struct error *err)
{
    return first == chain->revisions.count ||
           trend_links_read(chain->db, chain->machine_id, chain->revisions.items + first,
                            chain->revisions.count - first, metric, chain->links + first, err);
}

static struct integers series_of_metric(const struct chain *chain, uint32_t metric,
                                        const struct integers *tests)
{
    struct integers series = {0};

    for (size_t i = 0; i < (tests ? tests->count : chain->catalog->tests.count); i++) {
        const uint32_t test = (uint32_t)(tests ? (size_t)tests->items[i] : i);
        if (catalog_test_metric(chain->catalog, test, metric))
            ARRAY_APPEND(db_arena(chain->db), &series, series_key(test, metric));
    }
    ARRAY_SORT(&series, compare_int64);
    return series;
}

bool chain_link(struct chain *chain, size_t first, uint32_t metric, const struct integers *tests,
                struct error *err)
{
    struct integers series = {0};

    if (!tests && !read_stored(chain, first, metric, err))
        return false;
    for (size_t count; (count = next_stale(chain, &first)) > 0; first += count) {
        if (series.count == 0)
            series = series_of_metric(chain, metric, tests);
        if (!compute_links(chain, first, count, &series, err))
            return false;
    }
    return true;
}

/* The series of numbers in the blocks that some stored revisions have. */
static bool find_stored_series(const struct chain *chain, size_t first, size_t count,
                               struct integers *series, struct error *err)
{
    struct integers blocks = {0};

    if (!trend_link_blocks(chain->db, chain->machine_id, chain->revisions.items + first, count,
                           &blocks, err))
        return false;
    for (size_t i = 0; i < blocks.count; i++) {
        for (int64_t key = blocks.items[i]; key < blocks.items[i] + BLOCK_WIDTH; key++) {
            if (catalog_test_metric(chain->catalog, series_test(key), series_metric(key)) &&
                chain->catalog->metrics.items[series_metric(key)].kind == METRIC_REAL)
                ARRAY_APPEND(db_arena(chain->db), series, key);
        }
    }
    return true;
}

static bool store_links(const struct chain *chain, size_t first, size_t count, struct error *err)
{
    struct arena *scratch = arena_child(db_arena(chain->db));
    struct arena *lasting = db_use_arena(chain->db, scratch);
    struct integers series = {0};
    bool succeeded = find_stored_series(chain, first, count, &series, err) &&
                     compute_links(chain, first, count, &series, err);

    for (size_t i = first; succeeded && i < first + count; i++)
        succeeded = trend_link_write(chain->db, chain->machine_id, chain->revisions.items[i].id,
                                     &chain->links[i], err);
    memset(chain->links + first, 0, count * sizeof *chain->links);
    db_use_arena(chain->db, lasting);
    arena_free(scratch);
    return succeeded;
}

/* The link before the change is checked too, which shows when an upload has turned a direction. */
static bool update_branch(struct chain chain, const char *branch, struct slice from,
                          double deadline, bool *is_done, struct error *err)
{
    struct slice start;
    size_t first = 0;

    if (!chain_find_start(&chain, branch, from, LONGEST_ABSENCE + 1, &start, err) ||
        !stored_revisions_from(chain.db, chain.machine_id, branch, start, &chain.revisions, err))
        return false;
    chain_prepare(&chain);
    while (first < chain.revisions.count &&
           slice_compare(chain.revisions.items[first].position, from) < 0)
        first++;
    if (!read_stored(&chain, first - (first > 0), MAP_ABSENT, err))
        return false;
    if (first > 0 && chain.links[first - 1].fingerprint == fingerprint_of_runs(&chain, first - 1) &&
        !link_holds(&chain, first - 1))
        *is_done = false;

    for (size_t count; *is_done && (count = next_stale(&chain, &first)) > 0; first += count) {
        if (!store_links(&chain, first, count, err))
            return false;
        *is_done = first + count == chain.revisions.count || monotonic_seconds() < deadline;
    }
    return true;
}

bool trend_links_update(struct db *db, const struct catalog *catalog, int64_t machine_id,
                        const struct branch_updates *updates, bool *is_done, struct error *err)
{
    const struct chain chain = {db, catalog, .machine_id = machine_id};
    const double deadline = updates ? INFINITY : monotonic_seconds() + LONGEST_TURN;
    struct strings branches = {0};
    bool succeeded = updates || branches_with_levels(db, machine_id, 1, &branches, err);
    struct arena *scratch = arena_child(db_arena(db));
    struct arena *lasting = db_use_arena(db, scratch);

    *is_done = true;
    for (size_t i = 0; succeeded && *is_done && i < (updates ? updates->count : branches.count);
         i++, arena_clear(scratch))
        succeeded = update_branch(chain, updates ? updates->items[i].branch : branches.items[i],
                                  updates ? updates->items[i].from : POSITION_FIRST, deadline,
                                  is_done, err);
    db_use_arena(db, lasting);
    arena_free(scratch);
    return succeeded;
}
