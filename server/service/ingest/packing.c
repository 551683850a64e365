#include "service/ingest/packing.h"

#include "store/files.h"

#include <stdatomic.h>
#include <sys/param.h>

enum {
    LARGE_FILE = 128 * 1024, /* takes several times as long to pack as a thread takes to start */
    LONG_FILE = 8 * FILE_PIECE_SIZE,
    MOST_FILES = 4,
    MEMORY_OF_FRAMES = 2 * FILE_PIECE_SIZE, /* before their spool moves to a file */
    MEMORY_OF_PACKER = 2 * FILE_PIECE_SIZE,
};

static atomic_flag is_packing_early = ATOMIC_FLAG_INIT;

/* Each task packs what had arrived when it started, so none waits for a slow client. */
struct early_packing {
    struct arena *turn; /* clearing it lets the next body be packed */
    struct arena *task_arena;
    const struct spool *body;
    const struct spool *arrived;
    struct packed_file *packed;
    atomic_bool is_busy;
};

static void end_turn(void *state)
{
    (void)state;
    atomic_flag_clear(&is_packing_early);
}

struct early_packing *early_packing_start(struct arena *arena, const struct spool *body)
{
    if (arena_pool_is_scarce(arena) || atomic_flag_test_and_set(&is_packing_early))
        return NULL;

    struct early_packing *packing = ARENA_NEW(arena, struct early_packing);
    packing->body = body;
    packing->packed = packed_file_new(arena);
    packing->turn = arena_child(arena);
    packing->task_arena = arena_child(packing->turn);
    arena_charge(arena, MEMORY_OF_FRAMES); /* the frames outlast the turn */
    arena_charge(packing->turn, MEMORY_OF_PACKER);
    arena_on_free(packing->turn, end_turn, NULL);
    return packing;
}

static void pack_arrived(const struct task *task, struct arena *own, void *state)
{
    struct early_packing *packing = state;

    (void)own;
    file_pack(packing->packed, packing->arrived, false, task);
    atomic_store(&packing->is_busy, false);
}

void early_packing_advance(struct early_packing *packing)
{
    const uint64_t size = spool_size(packing->body);

    /* A small spool is in memory that moves as it grows. */
    if (spool_file(packing->body, &(uint64_t){0}) < 0 || atomic_load(&packing->is_busy) ||
        !packed_file_is_behind(packing->packed, size))
        return;
    arena_clear(packing->task_arena);
    packing->arrived = spool_range(packing->task_arena, packing->body, 0, size);
    atomic_store(&packing->is_busy, true);
    task_start(packing->task_arena, pack_arrived, packing);
}

struct packed_file *early_packing_stop(struct early_packing *packing)
{
    arena_clear(packing->turn);
    return packing->packed;
}

/* Each takes a spool, so any further ones wait until they are stored. */
struct large_files {
    struct bundle_file *items[MOST_FILES];
    size_t count;
    uint64_t size;
    const struct spool *start_of_last; /* if only this much of it is packed during the parse */
};

static void pack_files(const struct task *task, struct arena *own, void *state)
{
    const struct large_files *files = state;

    (void)own;
    for (size_t i = 0; i < files->count; i++) {
        const struct bundle_file *file = files->items[i];
        const bool is_whole = i + 1 < files->count || !files->start_of_last;
        file_pack(file->packed, is_whole ? file->content : files->start_of_last, is_whole, task);
    }
}

bool bundle_parse_and_pack(struct arena *arena, struct bundle *bundle, struct error *err)
{
    struct large_files files = {0};

    for (size_t i = 0; i < bundle->file_count && files.count < MOST_FILES; i++) {
        const uint64_t size = spool_size(bundle->files[i].content);
        if (size > LARGE_FILE) {
            files.items[files.count++] = &bundle->files[i];
            files.size += size;
        }
    }
    if (files.count == 0 || arena_pool_is_scarce(arena))
        return bundle_parse(arena, bundle, err);

    arena_charge(arena, MIN(files.size, MEMORY_OF_FRAMES) + MIN(2 * files.size, MEMORY_OF_PACKER));
    for (size_t i = 0; i < files.count; i++)
        if (!files.items[i]->packed)
            files.items[i]->packed = packed_file_new(arena);

    /* Parsing and hashing keep two cores busy, and storing hardly one. So the last third of a long
     * file is packed while the rest is stored, which takes about as long. */
    const struct bundle_file *last = files.items[files.count - 1];
    if (spool_size(last->content) > LONG_FILE) {
        arena_charge(arena, MEMORY_OF_FRAMES);
        files.start_of_last =
            spool_range(arena, last->content, 0, spool_size(last->content) / 3 * 2);
    }

    struct task *task = task_start(arena, pack_files, &files);
    const bool is_parsed = bundle_parse(arena, bundle, err);
    if (!is_parsed)
        task_cancel(task);
    task_wait(task);
    if (is_parsed && files.start_of_last)
        file_pack_rest(arena, last->packed, last->content);
    return is_parsed;
}
