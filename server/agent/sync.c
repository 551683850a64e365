/* The history is walked from its heads in pieces, and the server is asked which commits of each
 * piece it lacks. Having git exclude what the server holds would be shorter, but git then keeps the
 * whole walk in memory, and relies on the commits' clocks to end it. */
#include "agent/sync.h"

#include "agent/git.h"
#include "agent/git_commits.h"
#include "base/json_reader.h"
#include "base/json_writer.h"
#include "base/map.h"
#include "base/terminal.h"

#include <assert.h>
#include <pthread.h>

enum { FIRST_PIECE = 32, PIECE_GROWTH = 20, LARGEST_PIECE = 10000, SAMPLE_STEP = 100 };
enum { COMMITS_A_NOTE = 10 * LARGEST_PIECE };
enum { SHA1_DIGITS = 40, SHA256_DIGITS = 64, LONGEST_TEXT = 1000 };

struct session {
    struct arena *arena;
    struct sync *sync;
    bool has_claimed;       /* the server has been told of the default branch's present tip */
    struct buffer gaps;     /* of the last reply, one on each line */
    const char *repository; /* of this clone, or NULL */
    const char *followed;   /* the repository that the suite follows, or NULL */
};

/* The search for the commits that the server lacks. */
struct search {
    struct buffer frontier; /* where to walk on from, one on each line */
    struct key_map seen;    /* the commits in `found` */
    struct spool *found;    /* lines of one length, children first */
};

static bool is_hash(struct slice text)
{
    for (size_t i = 0; i < text.length; i++)
        if (hex_digit(text.data[i]) < 0)
            return false;
    return text.length == SHA1_DIGITS || text.length == SHA256_DIGITS;
}

/* A commit that shared its first 64 bits with another would be skipped, and then sent as a gap. */
static uint64_t key_of(struct slice id)
{
    uint64_t key = 0;

    assert(id.length >= 2 * sizeof key);
    for (size_t i = 0; i < 2 * sizeof key; i++)
        key = key << 4 | (uint64_t)hex_digit(id.data[i]);
    return key;
}

static void add_line(struct buffer *lines, struct slice id)
{
    buffer_add(lines, id);
    buffer_add_char(lines, '\n');
}

static void put_ids(struct json_writer *json, const char *key, const struct slices *ids)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < ids->count; i++)
        json_put_slice(json, NULL, ids->items[i]);
    json_end_array(json);
}

static void put_commits(struct json_writer *json, const struct git_commits *commits)
{
    json_begin_array(json, "commits");
    for (size_t i = 0; i < commits->count; i++) {
        const struct git_commit *commit = &commits->items[i];
        json_begin_object(json, NULL);
        json_put_slice(json, "id", commit->id);
        put_ids(json, "parents", &commit->parents);
        json_put_integer(json, "time", commit->time);
        json_put_slice(json, "author", slice_take(commit->author, LONGEST_TEXT));
        json_put_slice(json, "subject", slice_take(commit->subject, LONGEST_TEXT));
        json_end_object(json);
    }
    json_end_array(json);
}

static bool may_claim(const struct default_branch *branch)
{
    return branch->tip && !branch->job.is_request;
}

static void put_claim(struct json_writer *json, const struct session *session)
{
    const struct default_branch *branch = &session->sync->default_branch;

    json_begin_object(json, "main");
    json_put_string(json, "branch", branch->name);
    json_put_string(json, "tip", branch->tip);
    json_put_string(json, "repository", session->repository);
    json_put_string(json, "run_branch", session->sync->run_branch);
    if (branch->job.is_in_fork || default_branch_is_built(branch))
        json_put_bool(json, "fork", branch->job.is_in_fork);
    if (session->sync->is_forced)
        json_put_bool(json, "force", true);
    json_end_object(json);
}

static const char *copy_member(struct arena *arena, const json_t *object, const char *key)
{
    const char *text = json_member_string(object, key);

    return text ? arena_copy(arena, text) : NULL;
}

static bool read_reply(struct session *session, const json_t *reply, struct error *err)
{
    struct sync *sync = session->sync;
    const json_t *gaps = json_object_get(reply, "gaps");

    if (!json_is_array(gaps))
        return error_set(err, ERROR_MALFORMED, 0,
                         "the reply is not about commits; check that --url names a perfledger "
                         "server");
    sync->added += (size_t)json_integer_value(json_object_get(reply, "added"));
    sync->main_branch = copy_member(session->arena, json_object_get(reply, "main"), "branch");
    sync->main_tip = copy_member(session->arena, json_object_get(reply, "main"), "tip");
    session->followed = copy_member(session->arena, json_object_get(reply, "main"), "repository");
    sync->has_gaps = json_array_size(gaps) > 0;
    session->gaps.length = 0;
    for (size_t i = 0; i < json_array_size(gaps); i++) {
        const struct slice id = slice_of(json_string_value(json_array_get(gaps, i)));
        if (is_hash(id)) /* git would take other text for a name or an option */
            add_line(&session->gaps, id);
    }
    return true;
}

/* Either list may be NULL. The tip goes again with any commits, which may be what proves it. */
static const json_t *post(struct session *session, struct arena *arena,
                          const struct git_commits *commits, const struct slices *ask,
                          struct error *err)
{
    const struct default_branch *branch = &session->sync->default_branch;
    struct buffer path = remote_suite_path(arena, session->sync->suite, "/commits");
    struct buffer body = buffer_in(arena);
    struct json_writer json = json_writer_on(&body);

    json_begin_object(&json, NULL);
    if (commits)
        put_commits(&json, commits);
    if (ask)
        put_ids(&json, "ask", ask);
    if (may_claim(branch) && (commits || !session->has_claimed)) {
        put_claim(&json, session);
        session->has_claimed = true;
    }
    json_end_object(&json);

    const struct remote_call call = {.path = buffer_string(&path),
                                     .content_type = "application/json",
                                     .body = buffer_slice(&body)};
    const json_t *reply = remote_json(session->sync->remote, arena, &call, err);
    return reply && read_reply(session, reply, err) ? reply : NULL;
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
    const json_t *reply = post(session, arena, NULL, ids, err);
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
        add_line(&found, commit->id);
        for (size_t parent = 0; parent < commit->parents.count; parent++)
            name_map_add(&reached, commit->parents.items[parent]);
    }
    search->frontier.length = 0;
    for (size_t i = 0; i < reached.names.count; i++)
        if (is_new(search, &missing, reached.names.items[i]))
            add_line(&search->frontier, reached.names.items[i]);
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
        succeeded = piece.was_read && post(session, piece.arena, &piece.commits, NULL, err);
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

static bool send_heads(struct session *session, const struct strings *heads, struct error *err)
{
    const char *tip = session->sync->default_branch.tip;
    struct buffer lines = buffer_in(session->arena);
    size_t count;

    for (size_t i = 0; i < heads->count; i++)
        add_line(&lines, slice_of(heads->items[i]));
    if (tip)
        add_line(&lines, slice_of(tip));
    return send_history(session, buffer_slice(&lines), OLDEST_FIRST, &count, err);
}

static bool read_setting(struct session *session, const char **name, struct error *err)
{
    struct buffer path = remote_suite_path(session->arena, session->sync->suite, "");
    const json_t *suite = remote_json(session->sync->remote, session->arena,
                                      &(struct remote_call){.path = buffer_string(&path)}, err);

    *name = json_member_string(suite, "default_branch");
    return suite != NULL;
}

/* The suite's name for the default branch holds if this clone knows none, and also if the server
 * did not take ours: in a clone from before the branch was renamed, or if an admin chose another.
 */
static bool follow_suite(struct session *session, struct error *err)
{
    struct default_branch *branch = &session->sync->default_branch;
    const char *name = session->sync->main_branch;
    const char *tip = session->sync->main_tip;
    const bool was_taken = tip && (!name || slice_is(slice_of(branch->name), name));

    if (branch->job.is_request || (branch->name && (!branch->tip || was_taken)))
        return true;
    if (!tip && !read_setting(session, &name, err))
        return false;
    default_branch_follow(session->arena, branch, name, tip);
    if (!session->sync->is_forced)
        branch->tip = default_branch_vouch(session->arena, branch, tip);
    if (!branch->tip ||
        (slice_is(slice_of(tip), branch->tip) && (!name || strcmp(name, branch->name) == 0)))
        return true;
    session->has_claimed = false;
    return send_heads(session, &(struct strings){0}, err);
}

static bool send_dirty(struct session *session, const struct checkout *dirty, struct error *err)
{
    struct slice parent = slice_of(dirty->commit);
    struct git_commits commits = {0};

    if (!git_read_commits(session->arena, parent, &commits, err))
        return false;
    assert(commits.count == 1);
    commits.items[0] = (struct git_commit){.id = slice_of(dirty->revision),
                                           .parents = {&parent, 1, 1},
                                           .time = commits.items[0].time,
                                           .subject = SLICE("Uncommitted changes")};
    return post(session, session->arena, &commits, NULL, err) != NULL;
}

static bool fill_gaps(struct session *session, struct error *err)
{
    for (size_t count = 1; count > 0 && session->gaps.length > 0;) {
        struct slice present;
        if (!git_select_present(session->arena, buffer_slice(&session->gaps), &present, err) ||
            !send_history(session, present, NEWEST_FIRST, &count, err))
            return false;
    }
    return true;
}

/* A clone of a fork asks where the main line is before it claims a tip. */
static bool leave_out_fork(struct session *session, struct error *err)
{
    struct sync *sync = session->sync;

    if (sync->is_forced || !default_branch_upstream(session->arena, &sync->default_branch))
        return true;
    session->has_claimed = true;
    if (!post(session, session->arena, NULL, NULL, err))
        return false;
    session->has_claimed = false;
    sync->default_branch.tip =
        default_branch_vouch(session->arena, &sync->default_branch, sync->main_tip);
    return true;
}

/* The server cannot tell a history that was replaced whole from another repository's. */
static bool confirm_replacement(struct session *session, struct error *err)
{
    struct sync *sync = session->sync;

    if (!default_branch_has_replaced(session->arena, &sync->default_branch, sync->main_tip))
        return true;
    sync->is_forced = true;
    session->has_claimed = false;
    return post(session, session->arena, NULL, NULL, err) != NULL;
}

/* A project that has moved must hear why its runs are off the main line. */
static void warn_of_other_repository(const struct session *session)
{
    const struct sync *sync = session->sync;
    struct arena *arena = session->arena;

    if (sync->added > 0 && may_claim(&sync->default_branch) && session->repository &&
        session->followed && strcmp(session->repository, session->followed) != 0 &&
        !git_is_ancestor(arena, sync->default_branch.tip, git_resolve(arena, sync->main_tip)))
        terminal_note(
            "warning: the suite follows the repository \"%s\", so this clone of \"%s\" did "
            "not move its main line; if the project has moved, run \"perfledger sync --force\"",
            session->followed, session->repository);
}

bool sync_run(struct arena *arena, struct sync *sync, struct error *err)
{
    struct session session = {.arena = arena,
                              .sync = sync,
                              .gaps = buffer_in(arena),
                              .repository =
                                  git_remote_repository(arena, sync->default_branch.remote)};

    if (!leave_out_fork(&session, err) || !send_heads(&session, &sync->heads, err) ||
        !fill_gaps(&session, err) || !follow_suite(&session, err) ||
        !confirm_replacement(&session, err))
        return false;
    warn_of_other_repository(&session);
    return !sync->dirty || send_dirty(&session, sync->dirty, err);
}
