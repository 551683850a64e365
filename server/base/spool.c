#include "base/spool.h"

#include "base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LARGEST_IN_MEMORY = 2 * 1024 * 1024,
    LARGEST_IN_SCARCE_MEMORY = 64 * 1024,
    COPY_SIZE = 64 * 1024,
};

struct spool {
    struct buffer written; /* what was appended, until it moved to the file */
    const char *memory;
    int file; /* or -1 */
    uint64_t start;
    uint64_t size;
    uint64_t expected_size;
};

static const char *spool_directory;

void spool_set_directory(const char *directory)
{
    spool_directory = directory;
}

struct spool *spool_new(struct arena *arena)
{
    struct spool *spool = ARENA_NEW(arena, struct spool);

    *spool = (struct spool){.written = buffer_in(arena), .memory = "", .file = -1};
    return spool;
}

struct spool *spool_of_memory(struct arena *arena, struct slice bytes)
{
    struct spool *spool = spool_new(arena);

    spool->memory = bytes.data ? bytes.data : "";
    spool->size = bytes.length;
    return spool;
}

struct spool *spool_range(struct arena *arena, const struct spool *whole, uint64_t offset,
                          uint64_t size)
{
    struct spool *part = spool_new(arena);

    if (offset > whole->size)
        offset = whole->size;
    part->memory = whole->memory;
    part->file = whole->file;
    part->start = whole->start + offset;
    part->size = size < whole->size - offset ? size : whole->size - offset;
    return part;
}

static void close_file(void *spool)
{
    close(((struct spool *)spool)->file);
}

static void own_file(struct spool *spool, int file)
{
    spool->file = file;
    arena_on_free(spool->written.arena, close_file, spool);
}

static bool write_all(int file, struct slice bytes, struct error *err)
{
    while (bytes.length > 0) {
        const ssize_t count = write(file, bytes.data, bytes.length);
        if (count < 0 && errno != EINTR)
            return error_set(err, ERROR_UNAVAILABLE, 0, "could not write a temporary file: %s",
                             strerror(errno));
        bytes = slice_skip(bytes, count > 0 ? (size_t)count : 0);
    }
    return true;
}

static bool move_to_file(struct spool *spool, struct error *err)
{
    const char *directory = spool_directory ? spool_directory : getenv("TMPDIR");

    if (!directory || !*directory)
        directory = "/tmp";
    int file = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (file < 0) { /* not every file system has O_TMPFILE */
        char *path = arena_printf(spool->written.arena, "%s/perfledger-XXXXXX", directory);
        file = mkostemp(path, O_CLOEXEC);
        if (file < 0)
            return error_set(err, ERROR_UNAVAILABLE, 0, "could not make a temporary file: %s",
                             strerror(errno));
        unlink(path);
    }
    own_file(spool, file);
    return write_all(file, buffer_slice(&spool->written), err);
}

void spool_expect(struct spool *spool, uint64_t size)
{
    spool->expected_size = size;
}

bool spool_append(struct spool *spool, struct slice bytes, struct error *err)
{
    const size_t largest =
        arena_pool_is_scarce(spool->written.arena) ? LARGEST_IN_SCARCE_MEMORY : LARGEST_IN_MEMORY;

    if (spool->file < 0 && spool->size + bytes.length <= largest &&
        spool->expected_size <= largest) {
        buffer_add(&spool->written, bytes);
        spool->memory = buffer_slice(&spool->written).data;
    } else if ((spool->file < 0 && !move_to_file(spool, err)) ||
               !write_all(spool->file, bytes, err)) {
        return false;
    }
    spool->size += bytes.length;
    return true;
}

static bool append_stream(struct spool *spool, int file, const char *path, struct error *err)
{
    char *piece = arena_alloc(spool->written.arena, COPY_SIZE, 1);

    for (;;) {
        const ssize_t count = read(file, piece, COPY_SIZE);
        if (count == 0)
            return true;
        if (count < 0 && errno != EINTR)
            return error_set(err, ERROR_MALFORMED, 0, "could not read \"%s\": %s", path,
                             strerror(errno));
        if (count > 0 && !spool_append(spool, (struct slice){piece, (size_t)count}, err))
            return false;
    }
}

struct spool *spool_open(struct arena *arena, const char *path, struct error *err)
{
    const int file = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (file < 0) {
        error_format(err, ERROR_NOT_FOUND, 0, "could not open \"%s\": %s", path, strerror(errno));
        return NULL;
    }

    struct spool *spool = spool_new(arena);
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
        lseek(file, 0, SEEK_CUR) == 0) {
        own_file(spool, file);
        spool->size = (uint64_t)status.st_size;
        return spool;
    }
    const bool copied = append_stream(spool, file, path, err);
    close(file);
    return copied ? spool : NULL;
}

uint64_t spool_size(const struct spool *spool)
{
    return spool->size;
}

bool spool_read(const struct spool *spool, uint64_t offset, void *out, size_t size,
                struct error *err)
{
    if (offset > spool->size || size > spool->size - offset)
        return error_set(err, ERROR_MALFORMED, 0, "the file is cut short");
    if (spool->file < 0) {
        if (size > 0)
            memcpy(out, spool->memory + spool->start + offset, size);
        return true;
    }
    for (size_t done = 0; done < size;) {
        const ssize_t count = pread(spool->file, (char *)out + done, size - done,
                                    (off_t)(spool->start + offset + done));
        if (count == 0 || (count < 0 && errno != EINTR))
            return error_set(err, ERROR_INTERNAL, 0, "could not read a file: %s",
                             count ? strerror(errno) : "it has become shorter");
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

bool spool_in_memory(const struct spool *spool, struct slice *bytes)
{
    if (spool->file >= 0)
        return false;
    *bytes = (struct slice){spool->memory + spool->start, (size_t)spool->size};
    return true;
}

int spool_file(const struct spool *spool, uint64_t *offset)
{
    *offset = spool->start;
    return spool->file;
}

bool spool_load(const struct spool *spool, struct arena *arena, struct slice *bytes,
                struct error *err)
{
    if (spool_in_memory(spool, bytes))
        return true;

    const size_t size = (size_t)spool->size;
    if (!arena_within_budget(arena, size, err))
        return false;
    char *copy = arena_grow(arena, NULL, 0, size);
    *bytes = (struct slice){copy, size};
    return spool_read(spool, 0, copy, size, err);
}
