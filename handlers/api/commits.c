/* commits.c - taking in a repository's commits, and listing its main line. */
#include "render/commits.h"
#include "base/timestamp.h"
#include "handlers/api/api.h"
#include "handlers/api/listing.h"
#include "handlers/api/patch.h"
#include "handlers/context.h"
#include "service/graph/graph.h"

static bool read_ids(struct arena *arena, const json_t *object, const char *key,
                     struct strings *ids, struct error *err)
{
    const json_t *list = json_object_get(object, key);
    bool is_valid = !list || json_is_array(list);

    for (size_t i = 0; is_valid && i < json_array_size(list); i++) {
        is_valid = json_is_string(json_array_get(list, i));
        ARRAY_APPEND(arena, ids, json_string_value(json_array_get(list, i)));
    }
    return is_valid ||
           error_set(err, ERROR_MALFORMED, 0, "\"%s\" must be a list of commit ids", key);
}

static bool read_time(const json_t *value, int64_t *moment, struct error *err)
{
    const double seconds = json_number_value(value);

    *moment = TIMESTAMP_NONE;
    if (json_is_number(value) && seconds >= 0 && seconds < 253402300800.0) /* the year 10000 */
        *moment = (int64_t)(seconds * (double)MICROSECONDS_PER_SECOND);
    /* A repository can hold any number as a date, and its history must still go in. */
    return !value || json_is_null(value) || json_is_number(value) ||
           timestamp_read(slice_of(json_string_value(value)), moment) ||
           error_set(err, ERROR_MALFORMED, 0, "\"time\" must be seconds since 1970, or ISO 8601");
}

static bool read_commit(struct arena *arena, const json_t *json, struct commit *commit,
                        struct error *err)
{
    if (!patch_text(json, "id", &commit->id, err))
        return false;
    if (!commit->id || !json_object_get(json, "parents"))
        return error_set(err, ERROR_MALFORMED, 0,
                         "it must be an object with \"id\" and \"parents\"");
    return read_ids(arena, json, "parents", &commit->parents, err) &&
           read_time(json_object_get(json, "time"), &commit->time, err) &&
           patch_optional_text(json, "author", &commit->author, err) &&
           patch_optional_text(json, "subject", &commit->subject, err);
}

static bool read_main(const json_t *head, struct graph_upload *upload, struct error *err)
{
    const json_t *force = json_object_get(head, "force");
    const json_t *fork = json_object_get(head, "fork");

    if (!patch_optional_text(head, "branch", &upload->branch, err) ||
        !patch_optional_text(head, "repository", &upload->repository, err) ||
        !patch_optional_text(head, "run_branch", &upload->run_branch, err) ||
        !patch_text(head, "tip", &upload->tip, err))
        return false;
    if (head && !json_is_null(head) && !upload->tip)
        return error_set(err, ERROR_MALFORMED, 0,
                         "\"main\" must be an object with \"branch\" and \"tip\"");
    if (force && !json_is_boolean(force))
        return error_set(err, ERROR_MALFORMED, 0, "\"force\" must be true or false");
    if (fork && !json_is_boolean(fork))
        return error_set(err, ERROR_MALFORMED, 0, "\"fork\" must be true or false");
    upload->is_forced = json_is_true(force);
    if (fork)
        upload->role = json_is_true(fork) ? REPOSITORY_FORK : REPOSITORY_PROJECT;
    return true;
}

static bool read_upload(struct request *request, struct graph_upload *upload, struct error *err)
{
    static const char *const keys[] = {"commits", "main", "ask", NULL};
    const json_t *body =
        request_begin_parsing(request, err) ? patch_read(request, keys, err) : NULL;
    const json_t *commits = json_object_get(body, "commits");

    if (!body || !read_ids(request->arena, body, "ask", &upload->asked, err) ||
        !read_main(json_object_get(body, "main"), upload, err))
        return false;
    if (commits && !json_is_array(commits))
        return error_set(err, ERROR_MALFORMED, 0, "\"commits\" must be a list");
    for (size_t i = 0; i < json_array_size(commits); i++)
        if (!read_commit(request->arena, json_array_get(commits, i),
                         ARRAY_PUSH(request->arena, &upload->commits), err))
            return error_prefix(err, arena_printf(request->arena, "commit %zu of the list", i + 1));
    return true;
}

static void write_ids(struct json_writer *json, const char *key, const struct strings *ids)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < ids->count; i++)
        json_put_string(json, NULL, ids->items[i]);
    json_end_array(json);
}

bool api_add_commits(struct request *request, struct reply *reply, struct error *err)
{
    struct graph_upload upload = {0};
    struct graph_receipt receipt;
    struct db *db = read_upload(request, &upload, err) ? request_db(request, err) : NULL;

    if (!db || !graph_add(db, request_path_value(request, "suite"), &upload, &receipt, err))
        return false;

    struct json_writer *json = reply_json(reply);
    json_begin_object(json, NULL);
    json_put_integer(json, "added", (int64_t)receipt.added);
    write_ids(json, "missing", &receipt.missing);
    write_ids(json, "gaps", &receipt.gaps);
    if (receipt.suite.main_tip) {
        json_begin_object(json, "main");
        json_put_string(json, "branch", receipt.suite.default_branch);
        json_put_string(json, "tip", receipt.suite.main_tip);
        if (receipt.suite.repository)
            json_put_string(json, "repository", receipt.suite.repository);
        json_end_object(json);
    } else {
        json_put_null(json, "main");
    }
    json_end_object(json);
    return true;
}

static bool read_rank(const struct context *context, const char *parameter, int64_t *rank,
                      struct error *err)
{
    const char *id = request_query(context->request, parameter);

    return !id || graph_main_rank(context->db, &context->suite, id, rank, err);
}

bool api_list_commits(struct request *request, struct reply *reply, struct error *err)
{
    struct context context;
    struct listing listing;
    struct machine machine = {0};
    struct commit_range range;
    struct commits *commits = &range.first;
    int64_t after = 0;
    int64_t through = INT64_MAX;

    if (!context_open(request, &context, err) ||
        !listing_open_numbered(request, reply, commit_columns, LISTING_PAGE, &listing, err) ||
        (context_names_machine(&context, "machine") &&
         !context_machine(&context, "machine", &machine, err)) ||
        !read_rank(&context, "from", &after, err) || !read_rank(&context, "to", &through, err) ||
        !main_line_read(context.db, &context.suite, listing.first > after ? listing.first : after,
                        through, listing.limit + 1, false, &range, err) ||
        !commits_mark_measured(context.db, &context.suite, machine.id, "", commits, err))
        return false;
    listing_begin_items(&listing, "items");
    for (size_t i = 0; i < commits->count && i < listing.limit; i++)
        commit_write(&listing, &commits->items[i]);
    if (commits->count > listing.limit)
        listing.next = listing_number_cursor(&listing, commits->items[listing.limit - 1].rank);
    listing_end(&listing);
    return true;
}
