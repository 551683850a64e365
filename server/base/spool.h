/* spool.h - bytes of any size that can be read at any offset.
 *
 * A spool starts in memory and moves to a file when it grows. The file never has a name, so
 * nothing is left behind however the process ends. The arena closes it. */
#pragma once

#include "base/slice.h"

struct spool;

/* Where spool files go, instead of $TMPDIR or /tmp. Call before any thread starts; the text must
 * outlive every spool. */
void spool_set_directory(const char *directory);

/* An empty spool for spool_append(). */
struct spool *spool_new(struct arena *arena);

/* Read-only spools over borrowed bytes, or over part of another spool that no longer grows. */
struct spool *spool_of_memory(struct arena *arena, struct slice bytes);
struct spool *spool_range(struct arena *arena, const struct spool *whole, uint64_t offset,
                          uint64_t size);

/* The content of a file; "-" is standard input, and a pipe is read to its end. For the command
 * line only: the server never opens a path that a request names. NULL on failure. */
struct spool *spool_open(struct arena *arena, const char *path, struct error *err);

/* Fails with ERROR_UNAVAILABLE when the disk is full. */
bool spool_append(struct spool *spool, struct slice bytes, struct error *err);

/* Says how large the spool will become, so that a large one begins in its file. */
void spool_expect(struct spool *spool, uint64_t size);

uint64_t spool_size(const struct spool *spool);

/* Copies exactly `size` bytes; a range past the end is ERROR_MALFORMED. */
bool spool_read(const struct spool *spool, uint64_t offset, void *out, size_t size,
                struct error *err);

/* True, with all the bytes, if the spool is in memory. */
bool spool_in_memory(const struct spool *spool, struct slice *bytes);

/* The file behind a spool, which stays the spool's, and where the bytes start in it; or -1. */
int spool_file(const struct spool *spool, uint64_t *offset);

/* All the bytes, read into `arena` if need be, within its budget. */
bool spool_load(const struct spool *spool, struct arena *arena, struct slice *bytes,
                struct error *err);
