#include "cli/resources.h"

#include "base/arena.h"
#include "base/log.h"
#include "http/watchdog.h"

#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
    FILES_PER_CONNECTION = 2, /* its socket and a spool */
    SPARE_FILES = 32,
    FEWEST_CONNECTIONS = 8,
};

/* Left alone, glibc makes eight heaps for each core, and malloc_trim() can shorten only the first.
 * One will do, since arenas ask for few, large blocks. The starting thresholds are too low, on the
 * other hand: each upload or comparison would fault its pages in afresh. */
void resources_tune_memory(void)
{
#ifdef __GLIBC__
    enum { SMALLEST_MAPPED = 4 * 1024 * 1024 };

    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, SMALLEST_MAPPED);
    arena_set_copy_limit(SMALLEST_MAPPED);
    mallopt(M_TRIM_THRESHOLD, 24 * 1024 * 1024);
#endif
}

/* Page faults are a fifth of the time that a large file takes. So the heap is grown beforehand, by
 * addresses that cost nothing until they are used, and these are asked to be huge pages. */
void resources_expect_input(uint64_t size)
{
#ifdef __GLIBC__
    enum { HUGE_PAGE = 2 * 1024 * 1024, LEAST_INPUT = 2 * HUGE_PAGE, ROOM = 64 * HUGE_PAGE };

    if (size < LEAST_INPUT)
        return;
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TRIM_THRESHOLD, 2 * ROOM);
    mallopt(M_MMAP_MAX, 0);

    char *room = malloc(ROOM);
    if (room)
        madvise(room + -(uintptr_t)room % HUGE_PAGE, ROOM - HUGE_PAGE, MADV_HUGEPAGE);
    free(room);
    mallopt(M_MMAP_MAX, INT_MAX);
#else
    (void)size;
#endif
}

void resources_return_memory(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

size_t resources_fit_connections(size_t wanted, size_t other_files)
{
    const size_t reserved = other_files + WATCHDOG_HEADROOM + SPARE_FILES;
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return wanted;
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) == 0)
        files.rlim_cur = files.rlim_max;

    const size_t most_files = (size_t)files.rlim_cur;
    size_t fitting = most_files > reserved ? (most_files - reserved) / FILES_PER_CONNECTION : 0;
    if (fitting < FEWEST_CONNECTIONS)
        fitting = FEWEST_CONNECTIONS;
    if (fitting >= wanted)
        return wanted;
    log_message(LOG_WARNING,
                "this process may open only %zu files, so max-connections is %zu instead of %zu; "
                "raise ulimit -n to %zu",
                most_files, fitting, wanted, reserved + wanted * FILES_PER_CONNECTION);
    return fitting;
}
