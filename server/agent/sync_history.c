/* The history is walked from its heads in pieces, and the server is asked which commits of each
 * piece it lacks. Having git exclude what the server holds would be shorter, but git then keeps the
 * whole walk in memory, and relies on the commits' clocks to end it. */
#include "agent/sync_history.h"

#include "agent/git.h"
#include "base/map.h"
#include "base/terminal.h"

#include <assert.h>
#include <pthread.h>

enum { FIRST_PIECE = 32, PIECE_GROWTH = 20, LARGEST_PIECE = 10000, SAMPLE_STEP = 100 };
enum { COMMITS_A_NOTE = 10 * LARGEST_PIECE };

/* The search for the commits that the server lacks. */
struct search {
    struct buffer frontier; /* where to walk on from, one on each line */
    struct key_map seen;    /* the commits in `found` */
    struct spool *found;    /* lines of one length, children first */
};

/* A commit that shared its first 64 bits with another would be skipped, and then sent as a gap. */
static uint64_t key_of(struct slice id)
{
    uint64_t key = 0;

    assert(id.length >= 2 * sizeof key);
    for (size_t i = 0; i < 2 * sizeof key; i++)
        key = key << 4 | (uint64_t)hex_digit(id.data[i]);
    return key;
}

static struct name_map names_in_lines(struct arena *arena, struct slice lines)
{
    struct name_map names = name_map_in(arena);

    for (struct slice line; slice_next(&lines, '\n', &line);)
        name_map_add(&names, line);
    return names;
}

static bool ask(struct session *session, struct arena *arena, const struct slices *ids,
                struct name_map *missing, struct error *err)
{
    const json_t *reply = session_post(session, arena, NULL, ids, err);
    const json_t *list = json_object_get(reply, "missing");

    for (size_t i = 0; i < json_array_size(list); i++)
        name_map_add(missing, slice_of(json_string_value(json_array_get(list, i))));
    return reply != NULL;
}

/* Asks about the frontier, and the parents in a piece of the history behind it. A whole piece
 * counts as missing if a sample of it is: to send a few commits twice costs less than to ask. */
static bool ask_about(struct session *session, struct arena *arena, struct slice frontier,
                      const struct git_commits *piece, struct name_map *missing, struct error *err)
{
    struct name_map asked = names_in_lines(arena, frontier);
    const size_t frontier_count = asked.names.count;
    struct slices sample = {0};

    for (size_t i = 0; i < piece->count; i++)
        for (size_t parent = 0; parent < piece->items[i].parents.count; parent++)
            name_map_add(&asked, piece->items[i].parents.items[parent]);
    if (piece->count < LARGEST_PIECE)
        return ask(session, arena, &asked.names, missing, err);

    for (size_t i = 0; i < asked.names.count; i++)
        if (i < frontier_count || i % SAMPLE_STEP == 0)
            ARRAY_APPEND(arena, &sample, asked.names.items[i]);
    if (!ask(session, arena, &sample, missing, err))
        return false;
    if (missing->names.count < sample.count)
        return ask(session, arena, &asked.names, missing, err);
    *missing = asked;
    return true;
}

static bool is_new(const struct search *search, const struct name_map *missing, struct slice id)
{
    return name_map_find(missing, id) != MAP_ABSENT &&
           key_map_find(&search->seen, key_of(id)) == MAP_ABSENT;
}

/* The search does not pass a commit that the server holds: what it lacks behind one is a gap. */
static bool search_piece(struct session *session, struct arena *arena, struct search *search,
                         size_t size, struct error *err)
{
    const struct slice frontier = buffer_slice(&search->frontier);
    struct name_map reached = names_in_lines(arena, frontier);
    struct name_map missing = name_map_in(arena);
    struct buffer found = buffer_in(arena);
    struct git_commits piece = {0};

    if (!git_walk_commits(arena, frontier, size, &piece, err) ||
        !ask_about(session, arena, frontier, &piece, &missing, err))
        return false;
    for (size_t i = 0; i < piece.count; i++) {
        const struct git_commit *commit = &piece.items[i];
        if (name_map_find(&reached, commit->id) == MAP_ABSENT ||
            !is_new(search, &missing, commit->id))
            continue;
        key_map_add(&search->seen, key_of(commit->id));
        add_id_line(&found, commit->id);
        for (size_t parent = 0; parent < commit->parents.count; parent++)
            name_map_add(&reached, commit->parents.items[parent]);
    }
    search->frontier.length = 0;
    for (size_t i = 0; i < reached.names.count; i++)
        if (is_new(search, &missing, reached.names.items[i]))
            add_id_line(&search->frontier, reached.names.items[i]);
    return spool_append(search->found, buffer_slice(&found), err);
}

static bool search_all(struct session *session, struct arena *scratch, struct search *search,
                       struct error *err)
{
    size_t size = FIRST_PIECE;

    while (search->frontier.length > 0) {
        if (search->seen.count >= LARGEST_PIECE)
            terminal_status("looking for new commits: %u", search->seen.count);
        arena_clear(scratch);
        if (!search_piece(session, scratch, search, size, err))
            return false;
        size = size * PIECE_GROWTH < LARGEST_PIECE ? size * PIECE_GROWTH : LARGEST_PIECE;
    }
    return true;
}

/* In either order, each piece joins what the server holds already. */
enum order { OLDEST_FIRST, NEWEST_FIRST };

/* A piece of the commits that were found, which a thread may read on its own. */
struct piece {
    const struct search *search;
    enum order order;
    size_t sent; /* how many go before it */

    struct arena *arena; /* a root */
    struct git_commits commits;
    bool was_read;
    struct error failure;
};

static void *read_piece(void *argument)
{
    struct piece *piece = argument;
    const struct spool *found = piece->search->found;
    const size_t total = piece->search->seen.count;
    const size_t left = total - piece->sent;
    const size_t count = left < LARGEST_PIECE ? left : LARGEST_PIECE;
    const size_t first = piece->order == NEWEST_FIRST ? piece->sent : left - count;
    const size_t width = (size_t)(spool_size(found) / total);
    char *ids = ARENA_ARRAY(piece->arena, char, count *width);

    piece->was_read = spool_read(found, first * width, ids, count * width, &piece->failure) &&
                      git_read_commits(piece->arena, (struct slice){ids, count * width},
                                       &piece->commits, &piece->failure);
    return NULL;
}

/* A job's log has no status line, so it gets a note now and then. */
static void show_progress(size_t sent, size_t total)
{
    if (sent > 0 && sent % COMMITS_A_NOTE == 0)
        terminal_note("sent %zu of %zu commits", sent, total);
    if (total > LARGEST_PIECE)
        terminal_status("sending %zu commits: %zu%%", total, sent * 100 / total);
}

/* git reads the next piece while the server stores this one. */
static bool send_found(struct session *session, const struct search *search, enum order order,
                       struct error *err)
{
    const size_t total = search->seen.count;
    struct piece piece = {search, order, .arena = arena_new()};
    bool succeeded = true;

    while (succeeded && piece.sent < total) {
        struct piece next = {search, order, piece.sent + LARGEST_PIECE, .arena = arena_new()};
        pthread_t reader;

        show_progress(piece.sent, total);
        if (!piece.was_read)
            read_piece(&piece);
        if (!piece.was_read)
            *err = piece.failure;

        const bool reads_ahead = piece.was_read && next.sent < total &&
                                 pthread_create(&reader, NULL, read_piece, &next) == 0;
        succeeded = piece.was_read && session_post(session, piece.arena, &piece.commits, NULL, err);
        if (reads_ahead)
            pthread_join(reader, NULL);
        arena_free(piece.arena);
        piece = next;
    }
    arena_free(piece.arena);
    return succeeded;
}

/* Sends what the server lacks of the history of `heads`, which are lines, and counts it. */
static bool send_history(struct session *session, struct slice heads, enum order order,
                         size_t *total, struct error *err)
{
    struct arena *arena = arena_child(session->arena);
    struct arena *scratch = arena_child(arena);
    struct search search = {buffer_in(arena), key_map_in(arena), spool_new(arena)};

    buffer_add(&search.frontier, heads);

    const bool succeeded =
        search_all(session, scratch, &search, err) && send_found(session, &search, order, err);
    *total = search.seen.count;
    terminal_clear_status();
    arena_free(arena);
    return succeeded;
}

bool sync_send_heads(struct session *session, const struct strings *heads, struct error *err)
{
    const char *tip = session->sync->default_branch.tip;
    struct buffer lines = buffer_in(session->arena);
    size_t count;

    for (size_t i = 0; i < heads->count; i++)
        add_id_line(&lines, slice_of(heads->items[i]));
    if (tip)
        add_id_line(&lines, slice_of(tip));
    return send_history(session, buffer_slice(&lines), OLDEST_FIRST, &count, err);
}

bool sync_fill_gaps(struct session *session, struct error *err)
{
    for (size_t count = 1; count > 0 && session->gaps.length > 0;) {
        struct slice present;
        if (!git_select_present(session->arena, buffer_slice(&session->gaps), &present, err) ||
            !send_history(session, present, NEWEST_FIRST, &count, err))
            return false;
    }
    return true;
}
