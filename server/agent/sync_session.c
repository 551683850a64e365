#include "agent/sync_session.h"

#include "base/json_reader.h"
#include "base/json_writer.h"

enum { SHA1_DIGITS = 40, SHA256_DIGITS = 64, LONGEST_TEXT = 1000 };

static bool is_hash(struct slice text)
{
    for (size_t i = 0; i < text.length; i++)
        if (hex_digit(text.data[i]) < 0)
            return false;
    return text.length == SHA1_DIGITS || text.length == SHA256_DIGITS;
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
            add_id_line(&session->gaps, id);
    }
    return true;
}

const json_t *session_post(struct session *session, struct arena *arena,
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
    if (default_branch_may_claim(branch) && (commits || !session->has_claimed)) {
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
