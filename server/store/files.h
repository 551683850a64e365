/* files.h - the files of a run, byte for byte as they were sent. */
#pragma once

#include "base/spool.h"
#include "base/task.h"
#include "store/runs.h"

/* One large value would cost PostgreSQL five times its size in memory. */
enum { FILE_PIECE_SIZE = 1024 * 1024 };

/* The first pieces of a file, packed for the store. It has an arena of its own, outside any budget,
 * so that a task can add to it. It is freed with `arena`, by when that task must have ended. */
struct packed_file *packed_file_new(struct arena *arena);

/* Does the slow part of file_write() ahead, with no database. It goes on where the last call ended.
 * Content that is not whole yet is packed up to its last full piece. It stops early if the task is
 * cancelled, and for good if the disk is full or the content is compressed already. */
void file_pack(struct packed_file *packed, const struct spool *content, bool is_whole,
               const struct task *task);

/* Starts a task that packs what file_pack() has left of the whole content, while file_write() sends
 * the earlier pieces. Call it at most once, last, and with the arena of packed_file_new(). */
void file_pack_rest(struct arena *arena, struct packed_file *packed, const struct spool *content);

/* Whether file_pack() would do anything for so much of the content. */
bool packed_file_is_behind(const struct packed_file *packed, uint64_t size);

/* `packed` is as much as file_pack() has made of the content, or NULL. */
bool file_write(struct db *db, int64_t run_id, size_t number, const struct spool *content,
                const struct packed_file *packed, struct error *err);

/* The content, in a new spool. NULL on failure; ERROR_NOT_FOUND if it is no longer kept. */
struct spool *file_read(struct db *db, int64_t run_id, size_t number, struct error *err);

struct sibling_run {
    int64_t id;
    int64_t number;
    bool has_other_key; /* its sender called it another measurement */
    const char *files;  /* as in struct run */
};

struct sibling_runs {
    ARRAY_FIELDS(struct sibling_run);
};

/* The other runs that can hold the same files: those of the machine, revision and branch that do
 * not name another test. Oldest first. */
bool files_of_siblings(struct db *db, const struct run *run, struct sibling_runs *siblings,
                       struct error *err);
