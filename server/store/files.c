#include "store/files.h"

#include "base/compress.h"
#include "store/db/sql.h"

static uint64_t piece_count(const struct spool *content)
{
    return spool_size(content) ? (spool_size(content) - 1) / FILE_PIECE_SIZE + 1 : 1;
}

/* `plain` and `frame` serve one piece after another, since fresh memory is slow. */
struct packer {
    const struct spool *content;
    struct buffer plain, frame;
    const struct packed_file *packed; /* or NULL */
    uint64_t offset; /* of the next piece there, where each frame follows its length */
};

static struct packer packer_in(struct arena *arena, const struct spool *content)
{
    return (struct packer){content, buffer_in(arena), buffer_in(arena), NULL, 0};
}

static bool pack_piece(struct packer *packer, uint64_t piece, struct error *err)
{
    const uint64_t start = piece * FILE_PIECE_SIZE;
    const uint64_t left = spool_size(packer->content) - start;
    const size_t size = left < FILE_PIECE_SIZE ? (size_t)left : FILE_PIECE_SIZE;
    char *bytes = buffer_reserve(&packer->plain, size);

    if (!spool_read(packer->content, start, bytes, size, err))
        return false;
    packer->frame.length = 0;
    compress_zstd(&packer->frame, (struct slice){bytes, size});
    return true;
}

struct packed_file {
    struct arena *arena;
    struct spool *frames;
    uint64_t piece_count; /* with those before its own, if it is a rest */
    bool is_given_up;
    struct packed_rest *rest;
};

struct packed_rest {
    const struct spool *content;
    struct packed_file *packed; /* the task's, until that has ended */
    struct task *task;
};

static void free_packed_file(void *arena)
{
    arena_free(arena);
}

struct packed_file *packed_file_new(struct arena *arena)
{
    struct arena *own = arena_new();
    struct packed_file *packed = ARENA_NEW(own, struct packed_file);

    arena_on_free(arena, free_packed_file, own);
    *packed = (struct packed_file){.arena = own, .frames = spool_new(own)};
    return packed;
}

bool packed_file_is_behind(const struct packed_file *packed, uint64_t size)
{
    return !packed->is_given_up && packed->piece_count < size / FILE_PIECE_SIZE;
}

static bool add_piece(struct packed_file *packed, struct packer *packer)
{
    const size_t *length = &packer->frame.length;
    struct error ignored; /* file_write() meets it again, or does without */

    return pack_piece(packer, packed->piece_count, &ignored) &&
           (packed->piece_count > 0 || *length < FILE_PIECE_SIZE) &&
           spool_append(packed->frames, (struct slice){(const char *)length, sizeof *length},
                        &ignored) &&
           spool_append(packed->frames, buffer_slice(&packer->frame), &ignored);
}

void file_pack(struct packed_file *packed, const struct spool *content, bool is_whole,
               const struct task *task)
{
    const uint64_t size = is_whole ? piece_count(content) * FILE_PIECE_SIZE : spool_size(content);
    struct arena *scratch = arena_child(packed->arena);
    struct packer packer = packer_in(scratch, content);

    while (packed_file_is_behind(packed, size) && !task_is_cancelled(task)) {
        if (add_piece(packed, &packer))
            packed->piece_count++;
        else
            packed->is_given_up = true;
    }
    arena_free(scratch);
}

static void pack_rest(const struct task *task, struct arena *own, void *state)
{
    const struct packed_rest *rest = state;

    (void)own;
    file_pack(rest->packed, rest->content, true, task);
}

void file_pack_rest(struct arena *arena, struct packed_file *packed, const struct spool *content)
{
    if (packed->is_given_up)
        return;

    struct packed_rest *rest = packed->rest = ARENA_NEW(arena, struct packed_rest);
    rest->content = content;
    rest->packed = packed_file_new(arena);
    rest->packed->piece_count = packed->piece_count;
    rest->task = task_start(arena, pack_rest, rest);
}

static bool read_frame(struct packer *packer, const struct spool *packed, struct error *err)
{
    size_t length;

    packer->frame.length = 0;
    if (!spool_read(packed, packer->offset, &length, sizeof length, err) ||
        !spool_read(packed, packer->offset + sizeof length, buffer_reserve(&packer->frame, length),
                    length, err))
        return false;
    packer->frame.length = length;
    packer->offset += sizeof length + length;
    return true;
}

static bool write_piece(struct db *db, int64_t run_id, size_t number, uint64_t piece,
                        const struct packer *packer, struct error *err)
{
    const char *statement =
        "INSERT INTO file_pieces (run_id, file, piece, data) VALUES ($1, $2, $3, $4)";
    const struct sql_value *values =
        VALUES(SQL_INTEGER(run_id), SQL_INTEGER(number), SQL_INTEGER(piece),
               SQL_BYTES(buffer_slice(&packer->frame)));

    return piece_count(packer->content) > 1 ? sql_write_in_turn(db, statement, values, err)
                                            : sql_defer(db, statement, values, err);
}

/* Pieces must be asked for in their order. */
static bool get_frame(struct packer *packer, uint64_t piece, struct error *err)
{
    const struct packed_file *packed = packer->packed;

    if (packed && packed->rest && piece == packed->piece_count) {
        task_wait(packed->rest->task);
        packed = packer->packed = packed->rest->packed;
        packer->offset = 0;
    }
    return packed && !packed->is_given_up && piece < packed->piece_count
               ? read_frame(packer, packed->frames, err)
               : pack_piece(packer, piece, err);
}

bool file_write(struct db *db, int64_t run_id, size_t number, const struct spool *content,
                const struct packed_file *packed, struct error *err)
{
    struct arena *scratch = arena_child(db_arena(db));
    struct packer packer = packer_in(scratch, content);
    bool written = true;

    packer.packed = packed;
    for (uint64_t piece = 0; written && piece < piece_count(content); piece++)
        written =
            get_frame(&packer, piece, err) && write_piece(db, run_id, number, piece, &packer, err);
    arena_free(scratch);
    return written;
}

struct reader {
    struct spool *content;
    struct buffer piece;
    bool was_found;
};

static bool read_piece(const struct rows *row, void *state, struct error *err)
{
    struct reader *reader = state;

    reader->was_found = true;
    reader->piece.length = 0;
    return decompress_zstd(&reader->piece, row_bytes(row, 0, 0), err) &&
           spool_append(reader->content, buffer_slice(&reader->piece), err);
}

struct spool *file_read(struct db *db, int64_t run_id, size_t number, struct error *err)
{
    struct reader reader = {.content = spool_new(db_arena(db)), .piece = buffer_in(db_arena(db))};

    if (!sql_each(db, "SELECT data FROM file_pieces WHERE run_id = $1 AND file = $2 ORDER BY piece",
                  VALUES(SQL_INTEGER(run_id), SQL_INTEGER(number)), read_piece, &reader, err))
        return NULL;
    if (!reader.was_found)
        error_format(err, ERROR_NOT_FOUND, 0,
                     "the file is no longer kept: it was dropped for its age (--keep-originals)");
    return reader.was_found ? reader.content : NULL;
}

bool files_of_siblings(struct db *db, const struct run *run, struct sibling_runs *siblings,
                       struct error *err)
{
    const struct rows *rows =
        sql_query(db,
                  "SELECT id, number, coalesce(idempotency_key <> $6, false), files FROM runs"
                  " WHERE machine_id = $1 AND revision = $2 AND branch = $3 AND id <> $4"
                  " AND coalesce(test = $5, true) ORDER BY number",
                  VALUES(SQL_INTEGER(run->machine_id), SQL_TEXT(run->place.revision),
                         SQL_TEXT(run->place.branch), SQL_INTEGER(run->place.id),
                         SQL_TEXT(run->test), SQL_TEXT(run->idempotency_key)),
                  err);

    for (size_t i = 0; rows && i < rows_count(rows); i++)
        ARRAY_APPEND(db_arena(db), siblings,
                     (struct sibling_run){row_integer(rows, i, 0), row_integer(rows, i, 1),
                                          row_bool(rows, i, 2), row_text(rows, i, 3)});
    return rows != NULL;
}
