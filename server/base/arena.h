/* arena.h - memory that is freed all at once, when a request or a job ends.
 *
 * Allocation never fails: if the system has no memory left, the process ends. What protects the
 * server from a hungry input is the budget. An arena counts what it and its children hold, and
 * loops whose appetite the input decides call arena_within_budget() as they go. A size that the
 * input merely states must be checked before it is allocated.
 *
 * An arena and its children belong to one thread at a time. */
#pragma once

#include "base/error.h"

#include <stddef.h>

struct arena;
struct memory_pool;

/* A new arena with no budget. Release it with arena_free(). */
struct arena *arena_new(void);

/* Scratch space that counts against the parent's budget. It may be freed early; otherwise it
 * goes with the parent. */
struct arena *arena_child(struct arena *parent);

/* Frees the children, runs the cleanups (newest first) and releases the memory. Takes NULL. */
void arena_free(struct arena *arena);

/* As arena_free(), but the arena stays usable. */
void arena_clear(struct arena *arena);

/* Zeroed memory for `count` objects, aligned for any of our types. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));

#define ARENA_NEW(arena, type) ((type *)arena_alloc((arena), 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc((arena), (count), sizeof(type)))

/* Grows an allocation, which may move; `memory` is NULL when `old_size` is 0. The added bytes are
 * not zeroed. Large allocations leave no copy behind. */
void *arena_grow(struct arena *arena, void *memory, size_t old_size, size_t new_size)
    __attribute__((returns_nonnull));

/* From now on, allocations below this size grow by a copy that holds up no other thread. Name the
 * size from which realloc() needs no copy, before the first thread starts. */
void arena_set_copy_limit(size_t size);

/* Ties a foreign resource to the arena's lifetime. */
void arena_on_free(struct arena *arena, void (*cleanup)(void *), void *resource);

/* NUL-terminated text in the arena. */
char *arena_copy(struct arena *arena, const char *text) __attribute__((returns_nonnull));
char *arena_printf(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));

/* The budget is shared by a root and all its descendants; 0 means none. */
void arena_set_budget(struct arena *arena, size_t bytes);

/* Makes the tree draw on a pool that others share; see memory_pool.h. */
void arena_join_pool(struct arena *arena, struct memory_pool *pool);

/* Whether that pool is running low. */
bool arena_pool_is_scarce(const struct arena *arena);

/* Counts memory that a library holds, until the arena is cleared or freed. */
void arena_charge(struct arena *arena, size_t bytes);

/* False, with ERROR_TOO_LARGE, if the tree would be over budget after `more` further bytes. If it
 * has joined a pool, this may wait for others to free memory, and fail with ERROR_UNAVAILABLE. */
bool arena_within_budget(const struct arena *arena, size_t more, struct error *err);

/* Bytes that the whole tree of arenas holds. */
size_t arena_size(const struct arena *arena);
