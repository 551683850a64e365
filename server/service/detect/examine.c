/* examine.c - reads the levels of a pass, a block at a time, while other threads examine them. */
#include "base/digest.h"
#include "base/task.h"
#include "service/detect/block.h"
#include "service/detect/series.h"

/* The blocks that are read or examined at one time, and the levels in them. A block that is larger
 * by itself goes alone. */
enum { MOST_BLOCKS = 3, MOST_LEVELS = 4000000 };

struct running_block {
    struct block block;
    struct arena *levels;
    struct task *task;
};

struct examiner {
    struct detection *detection;
    struct start *starts; /* for each series */
    uint32_t *priorities; /* for each revision of the history */
    ARRAY(struct running_block *) blocks;
    size_t finished; /* the first so many of them */
    size_t levels_held;
    struct checkpoints moved;
};

/* A series depends on its peers only up to its own last level. A sampled total also depends on the
 * other series of its test. */
static bool may_be_spared(const struct detection *detection, const struct checkpoint *stored)
{
    const struct test_metric *entry = catalog_test_metric(
        detection->catalog, series_test(stored->series), series_metric(stored->series));

    return stored->is_idle && slice_compare(detection->update->from, stored->last) > 0 &&
           key_map_find(&detection->affected, (uint64_t)stored->series) == MAP_ABSENT &&
           (entry->meaning != MEANING_SAMPLED_TOTAL || stored->last.length == 0);
}

static struct start start_from(const struct detection *detection, const struct checkpoint *stored)
{
    assert(detection->update); /* a pass over everything starts with none */
    if (slice_compare(detection->update->from, stored->through) <= 0)
        return (struct start){
            .checkpoint.series = stored->series, .is_stored = true, .is_outdated = true};
    return (struct start){*stored, .is_stored = true,
                          .is_spared = may_be_spared(detection, stored)};
}

/* A series that had no level so far can have none before the update. */
static void start_new_series(const struct detection *detection, struct start *starts, size_t count)
{
    if (!has_checkpoints(starts, count))
        return;
    for (size_t i = 0; i < count; i++) {
        struct checkpoint *checkpoint = &starts[i].checkpoint;
        if (!starts[i].is_stored || (checkpoint->is_idle && checkpoint->last.length == 0))
            checkpoint->start = checkpoint->budget.start = detection->update->from;
    }
}

static void choose_starts(struct examiner *examiner)
{
    const struct detection *detection = examiner->detection;
    struct key_map numbers = key_map_in(detection->arena);

    for (size_t i = 0; i < detection->checkpoints.count; i++)
        key_map_add(&numbers, (uint64_t)detection->checkpoints.items[i].series);
    for (size_t i = 0; i < detection->series.count; i++) {
        const int64_t series = detection->series.items[i];
        const uint32_t number = key_map_find(&numbers, (uint64_t)series);
        examiner->starts[i] = number == MAP_ABSENT
                                  ? (struct start){.checkpoint.series = series}
                                  : start_from(detection, &detection->checkpoints.items[number]);
    }
    for (size_t first = 0, count; first < detection->series.count; first += count) {
        count = levels_neighbours(detection->series.items + first, detection->series.count - first);
        start_new_series(detection, examiner->starts + first, count);
    }
}

/* The earliest position that any of some series needs. */
static struct slice earliest_of(const struct detection *detection, const struct start *starts,
                                size_t count)
{
    struct slice earliest = POSITION_LAST;

    for (size_t i = 0; i < count; i++) {
        const struct checkpoint *checkpoint = &starts[i].checkpoint;
        if (starts[i].is_spared)
            continue;
        if (slice_compare(checkpoint->start, earliest) < 0)
            earliest = checkpoint->start;
        if (slice_compare(checkpoint->budget.start, earliest) < 0 &&
            detection_heeds_budget(detection, checkpoint->series))
            earliest = checkpoint->budget.start;
    }
    return earliest.length ? earliest : POSITION_FIRST;
}

/* After a loss, a finding may stand at a revision that the history no longer has. */
static bool read_stored(struct detection *detection, struct slice earliest, struct error *err)
{
    struct strings revisions = {0};

    if (earliest.length == 0 || !detection->update || detection->update->has_lost_runs)
        return findings_read(detection->db, detection->machine_id, detection->branch,
                             detection->tests, &detection->stored, err);
    for (size_t i = 0; i < detection->history.count; i++)
        ARRAY_APPEND(detection->arena, &revisions, detection->history.items[i].name);
    return findings_read_recent(detection->db, detection->machine_id, detection->branch,
                                detection->tests, &revisions, &detection->stored, err);
}

static uint32_t *priorities_of(struct arena *arena, const struct measured_revisions *history)
{
    uint32_t *priorities = ARENA_ARRAY(arena, uint32_t, history->count + 1);

    for (size_t i = 0; i < history->count; i++) {
        const struct digest digest = digest_of(slice_of(history->items[i].name));
        for (size_t k = 0; k < sizeof *priorities; k++)
            priorities[i] = priorities[i] << 8 | digest.bytes[k];
    }
    return priorities;
}

/* The series of hashes that go with a table's series; NULL if none of its tests has one. */
static const int64_t *hash_series_of(struct arena *arena, const struct catalog *catalog,
                                     const struct level_table *table)
{
    const uint32_t hash = catalog->metrics.items[series_metric(table->series[0])].hash;
    int64_t *series = ARENA_ARRAY(arena, int64_t, table->height);
    bool has_any = false;

    for (size_t i = 0; hash != MAP_ABSENT && i < table->height; i++) {
        series[i] = series_key(series_test(table->series[i]), hash);
        has_any = has_any || catalog_test_metric(catalog, series_test(series[i]), hash);
    }
    return has_any ? series : NULL;
}

static bool read_levels(const struct detection *detection, struct arena *arena, struct block *block,
                        struct error *err)
{
    const struct level_table *table = &block->table;

    block->hashes = (struct level_table){hash_series_of(arena, detection->catalog, table),
                                         table->height, table->revisions, .width = table->width};

    struct arena *lasting = db_use_arena(detection->db, arena);
    const bool was_read =
        levels_read(detection->db, arena, detection->machine_id, &block->table, err) &&
        (!block->hashes.series ||
         levels_read(detection->db, arena, detection->machine_id, &block->hashes, err));
    db_use_arena(detection->db, lasting);
    return was_read;
}

static void examine_block(const struct task *task, struct arena *own, void *block)
{
    (void)task;
    block_examine(own, block);
}

static size_t levels_in(const struct block *block)
{
    return block->table.height * block->table.width;
}

/* Blocks are taken up in order, so the results do not depend on which thread was quicker. */
static void finish_oldest(struct examiner *examiner)
{
    struct detection *detection = examiner->detection;
    struct running_block *running = examiner->blocks.items[examiner->finished++];
    const struct block *block = &running->block;

    task_wait(running->task);
    arena_free(running->levels);
    examiner->levels_held -= levels_in(block);
    for (size_t i = 0; i < block->pass.found.count; i++)
        ARRAY_APPEND(detection->arena, &detection->found, block->pass.found.items[i]);
    for (size_t i = 0; i < block->pass.examined.count; i++)
        ARRAY_APPEND(detection->arena, &detection->examined, block->pass.examined.items[i]);
    for (size_t i = 0; i < block->pass.fixes.count; i++)
        ARRAY_APPEND(detection->arena, &detection->fixes, block->pass.fixes.items[i]);
    for (size_t i = 0; i < block->moved.count; i++)
        ARRAY_APPEND(detection->arena, &examiner->moved, block->moved.items[i]);
}

static void make_room(struct examiner *examiner, size_t levels)
{
    while (examiner->finished < examiner->blocks.count &&
           (examiner->blocks.count - examiner->finished >= MOST_BLOCKS ||
            examiner->levels_held + levels > MOST_LEVELS))
        finish_oldest(examiner);
    examiner->levels_held += levels;
}

/* Starts on the `count` series of one block, from the one at `first` on. */
static bool start_block(struct examiner *examiner, const struct detection *model, size_t first,
                        size_t count, struct error *err)
{
    const struct detection *detection = examiner->detection;
    const struct measured_revisions *history = &detection->history;
    const struct start *starts = examiner->starts + first;
    const size_t offset = revision_index(history, earliest_of(detection, starts, count));
    struct running_block *running = ARENA_NEW(detection->arena, struct running_block);

    running->block = (struct block){
        .pass = *model,
        .starts = starts,
        .table = {detection->series.items + first, count,
                  history->count ? history->items + offset : NULL,
                  .width = history->count - offset},
        .offset = offset,
        .priorities = examiner->priorities + offset,
    };
    make_room(examiner, levels_in(&running->block));
    running->levels = arena_child(detection->arena);
    if (!read_levels(detection, running->levels, &running->block, err))
        return false;
    running->task = task_start(detection->arena, examine_block, &running->block);
    ARRAY_APPEND(detection->arena, &examiner->blocks, running);
    return true;
}

static bool examine_blocks(struct examiner *examiner, struct error *err)
{
    const struct integers *series = &examiner->detection->series;
    struct detection model = *examiner->detection;
    bool succeeded = true;

    model.db = NULL;
    for (size_t first = 0, count; succeeded && first < series->count; first += count) {
        count = levels_neighbours(series->items + first, series->count - first);
        succeeded =
            detection_may_go_on(&model, err) && start_block(examiner, &model, first, count, err);
    }
    while (examiner->finished < examiner->blocks.count)
        finish_oldest(examiner);
    return succeeded && detection_may_go_on(&model, err);
}

bool detection_examine(struct detection *detection, struct error *err)
{
    struct examiner examiner = {
        detection, .starts = ARENA_ARRAY(detection->arena, struct start, detection->series.count)};

    choose_starts(&examiner);

    const struct slice earliest = earliest_of(detection, examiner.starts, detection->series.count);
    if (!stored_revisions_from(detection->db, detection->machine_id, detection->branch, earliest,
                               &detection->history, err) ||
        !read_stored(detection, earliest, err))
        return false;
    examiner.priorities = priorities_of(detection->arena, &detection->history);
    return examine_blocks(&examiner, err) && detection_apply_old_fixes(detection, err) &&
           checkpoints_write(detection->db, detection->machine_id, detection->branch,
                             &examiner.moved, err);
}
