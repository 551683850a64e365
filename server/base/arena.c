#include "base/arena.h"

#include "base/memory_pool.h"

#include <sanitizer/asan_interface.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum {
    ALIGNMENT = 8,
    FIRST_BLOCK = 8 * 1024,
    LARGEST_BLOCK = 64 * 1024,
    /* From this size an allocation gets a block of its own, which realloc() can grow. */
    LARGE = 4 * 1024,
#ifdef __SANITIZE_ADDRESS__
    GUARD = 8, /* a poisoned gap, so that an overrun does not land in the next allocation */
#else
    GUARD = 0,
#endif
};

struct block {
    struct block *next;
    struct block **link; /* the pointer that points here */
    size_t size;
    alignas(ALIGNMENT) char data[];
};

struct cleanup {
    struct cleanup *next;
    void (*run)(void *);
    void *resource;
};

struct arena {
    char *free_space;
    size_t free_size;
    size_t next_block_size;
    struct block *blocks;
    struct cleanup *cleanups;
    size_t charged;

    struct arena *root;
    struct arena *children;
    struct arena *sibling;
    struct arena **link; /* the parent's or sibling's pointer to this arena */

    size_t held; /* these three are kept in the root */
    size_t budget;
    struct memory_share share;
};

static _Noreturn void out_of_memory(void)
{
    fputs("perfledger: out of memory\n", stderr);
    abort();
}

struct arena *arena_new(void)
{
    struct arena *arena = calloc(1, sizeof *arena);

    if (!arena)
        out_of_memory();
    arena->root = arena;
    arena->next_block_size = FIRST_BLOCK;
    return arena;
}

struct arena *arena_child(struct arena *parent)
{
    struct arena *child = arena_new();

    child->root = parent->root;
    child->sibling = parent->children;
    if (child->sibling)
        child->sibling->link = &child->sibling;
    child->link = &parent->children;
    parent->children = child;
    return child;
}

static void set_held(struct arena *root, size_t held)
{
    root->held = held;
    memory_share_update(&root->share, held);
}

void arena_clear(struct arena *arena)
{
    for (struct arena *child = arena->children, *next; child; child = next) {
        next = child->sibling;
        arena_free(child);
    }
    for (struct cleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->next)
        cleanup->run(cleanup->resource);

    size_t released = arena->charged;
    for (struct block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        released += block->size;
        free(block);
    }
    set_held(arena->root, arena->root->held - released);
    arena->charged = 0;
    arena->blocks = NULL;
    arena->cleanups = NULL;
    arena->free_space = NULL;
    arena->free_size = 0;
}

void arena_free(struct arena *arena)
{
    if (!arena)
        return;
    arena_clear(arena);
    if (arena->link) {
        *arena->link = arena->sibling;
        if (arena->sibling)
            arena->sibling->link = arena->link;
    }
    free(arena);
}

static size_t copy_limit;

void arena_set_copy_limit(size_t size)
{
    copy_limit = size;
}

/* realloc() copies while it holds the heap's lock. If its thread has a low priority and loses the
 * processor then, all others wait for it. */
static struct block *resize(struct block *block, size_t size)
{
    if (!block || block->size >= copy_limit)
        return realloc(block, sizeof *block + size);

    struct block *copy = malloc(sizeof *copy + size);
    if (copy) {
        memcpy(copy, block, sizeof *block + MIN(block->size, size));
        free(block);
    }
    return copy;
}

/* Makes a block, or resizes `block` if there is one, and links it in. */
static char *place_block(struct arena *arena, struct block *block, size_t size)
{
    struct block **link = block ? block->link : &arena->blocks;
    struct block *next = block ? block->next : arena->blocks;

    set_held(arena->root, arena->root->held + size - (block ? block->size : 0));
    if (size > PTRDIFF_MAX - sizeof *block)
        out_of_memory();
    struct block *placed = resize(block, size);
    if (!placed)
        out_of_memory();
    placed->size = size;
    placed->next = next;
    placed->link = link;
    *link = placed;
    if (next)
        next->link = &placed->next;
    return placed->data;
}

static void *take(struct arena *arena, size_t size)
{
    if (size >= LARGE)
        return place_block(arena, NULL, size);

    const size_t padded = (size + GUARD + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (padded >= arena->free_size) {
        arena->free_size = arena->next_block_size;
        arena->free_space = place_block(arena, NULL, arena->free_size);
        ASAN_POISON_MEMORY_REGION(arena->free_space, arena->free_size);
        if (arena->next_block_size < LARGEST_BLOCK)
            arena->next_block_size *= 2;
    }
    char *memory = arena->free_space;
    arena->free_space += padded;
    arena->free_size -= padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

/* A table of many megabytes would cost more in page faults than in the work that fills it. Only
 * whole huge pages inside it are asked for, and all of it is zeroed, so it takes no more memory. */
static void *prefer_huge_pages(char *memory, size_t size)
{
    enum { HUGE_PAGE = 2 * 1024 * 1024 };

    if (size >= 2 * (size_t)HUGE_PAGE) {
        const size_t before = -(uintptr_t)memory % HUGE_PAGE;
        madvise(memory + before, (size - before) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
    return memory;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;

    if (__builtin_mul_overflow(count, size, &bytes))
        out_of_memory();
    return memset(prefer_huge_pages(take(arena, bytes), bytes), 0, bytes);
}

void *arena_grow(struct arena *arena, void *memory, size_t old_size, size_t new_size)
{
    if (old_size >= LARGE)
        return place_block(arena, (struct block *)((char *)memory - offsetof(struct block, data)),
                           new_size);

    void *moved = take(arena, new_size);
    if (old_size > 0) {
        memcpy(moved, memory, old_size);
        ASAN_POISON_MEMORY_REGION(memory, old_size);
    }
    return moved;
}

void arena_on_free(struct arena *arena, void (*cleanup)(void *), void *resource)
{
    struct cleanup *entry = ARENA_NEW(arena, struct cleanup);

    *entry = (struct cleanup){.next = arena->cleanups, .run = cleanup, .resource = resource};
    arena->cleanups = entry;
}

char *arena_copy(struct arena *arena, const char *text)
{
    const size_t size = strlen(text) + 1;

    return memcpy(take(arena, size), text, size);
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0)
        out_of_memory();

    char *text = take(arena, (size_t)length + 1);
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

void arena_set_budget(struct arena *arena, size_t bytes)
{
    arena->root->budget = bytes;
}

void arena_join_pool(struct arena *arena, struct memory_pool *pool)
{
    arena->root->share.pool = pool;
    set_held(arena->root, arena->root->held);
}

bool arena_pool_is_scarce(const struct arena *arena)
{
    return memory_share_is_scarce(&arena->root->share);
}

void arena_charge(struct arena *arena, size_t bytes)
{
    arena->charged += bytes;
    set_held(arena->root, arena->root->held + bytes);
}

bool arena_within_budget(const struct arena *arena, size_t more, struct error *err)
{
    struct arena *root = arena->root;

    if (root->budget == 0 || (root->held <= root->budget && more <= root->budget - root->held))
        return memory_share_await(&root->share, more, err);
    return error_set(err, ERROR_TOO_LARGE, 0,
                     "this needs more than %zu MiB of memory (the limit max-request-memory)",
                     root->budget >> 20);
}

size_t arena_size(const struct arena *arena)
{
    return arena->root->held;
}
