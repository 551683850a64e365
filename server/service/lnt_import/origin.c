#include "service/lnt_import/origin.h"

#include "base/json_reader.h"
#include "base/map.h"
#include "base/sort.h"
#include "base/url.h"

#include <inttypes.h>
#include <unistd.h>

enum { RETRIES = 3 };

/* Takes the server's address and the name of its database from whatever was pasted. */
static const char *api_of(struct arena *arena, const char *address, const char *suite)
{
    struct slice url = slice_trim(slice_of(address));
    struct slice database = SLICE("db_default");
    struct buffer api = buffer_in(arena);

    slice_cut(url, '#', &url, NULL);
    slice_cut(url, '?', &url, NULL);
    url = slice_take(url, slice_find(url, "/v4/"));

    const size_t at = slice_find_last(url, "/db_");
    if (at != SLICE_NOT_FOUND && at > 0 && url.data[at - 1] != '/') {
        database = slice_skip(url, at + 1);
        slice_cut(database, '/', &database, NULL);
        url = slice_take(url, at);
        slice_strip_suffix(&url, "/api");
    }
    slice_strip_suffix(&url, "/");
    buffer_printf(&api, "%.*s/api/%.*s/v4/", SLICE_PRINTF(url), SLICE_PRINTF(database));
    url_encode(&api, slice_of(suite));
    buffer_add_char(&api, '/');
    return buffer_string(&api);
}

static bool get_once(const struct origin *origin, struct arena *arena, const char *resource,
                     struct slice *body, struct error *err)
{
    const struct fetch_request request = {
        .url = arena_printf(arena, "%s%s", origin->api, resource),
        .reply_limit = origin->import->limits->json,
        .follows_redirects = true,
        .ca_file = origin->import->ca_file,
    };
    struct fetch_reply reply;

    if (!fetch(origin->fetcher, arena, &request, &reply, err))
        return error_prefix(err, arena_printf(arena, "could not get \"%s\" from LNT", resource));
    *body = reply.body;
    if (reply.status == 200)
        return true;

    const bool may_pass = reply.status == 429 || (reply.status >= 502 && reply.status <= 504);
    const enum error_code code = may_pass ? ERROR_UNAVAILABLE : ERROR_MALFORMED;
    return error_set(err, reply.status == 404 ? ERROR_NOT_FOUND : code, 0,
                     "LNT answers %u for \"%s\" of suite \"%s\"", reply.status, resource,
                     origin->import->suite);
}

/* A server that has never answered is more likely a wrong address than a busy one. */
bool origin_get(const struct origin *origin, struct arena *arena, const char *resource,
                struct slice *body, struct error *err)
{
    for (unsigned retry = 0; !get_once(origin, arena, resource, body, err); retry++) {
        if (err->code != ERROR_UNAVAILABLE || retry == RETRIES || !origin->schema)
            return false;
        origin->import->on_note(arena_printf(arena, "%s; trying again", err->message));
        sleep(1U << retry);
    }
    return true;
}

/* The list `key` of a resource. NULL on failure; otherwise `document` may be asked for too. */
static const json_t *get_list(const struct origin *origin, struct arena *arena,
                              const char *resource, const char *key, const json_t **document,
                              struct error *err)
{
    struct slice body;

    if (!origin_get(origin, arena, resource, &body, err))
        return NULL;

    const json_t *tree = json_read(arena, body, 0, origin->import->limits, err);
    if (document)
        *document = tree;
    if (json_is_array(json_object_get(tree, key)))
        return json_object_get(tree, key);
    if (tree || err->code != ERROR_TOO_LARGE)
        error_format(err, ERROR_MALFORMED, 0,
                     "the reply to \"%s\" is not LNT's (\"%s\"); check the URL", resource,
                     slice_excerpt(arena, slice_trim(body)));
    return NULL;
}

/* Ids far beyond LNT's own 32 bits could overflow the counters that follow them. */
static int64_t id_at(const json_t *object, const char *key)
{
    const json_int_t id = json_integer_value(json_object_get(object, key));

    return id > 0 && id < INT64_C(1) << 53 ? id : 0;
}

static bool check_entry(const json_t *entry, const char *list, bool has_name, struct error *err)
{
    return (id_at(entry, "id") && (!has_name || json_member_string(entry, "name"))) ||
           error_set(err, ERROR_MALFORMED, 0, "one of LNT's %s lacks its id or name", list);
}

static bool list_tests(struct origin *origin, struct error *err)
{
    struct arena *scratch = arena_child(origin->arena);
    const json_t *tests = get_list(origin, scratch, "tests", "tests", NULL, err);
    struct name_map names = name_map_in(origin->arena);

    for (size_t i = 0; i < json_array_size(tests); i++) {
        const json_t *test = json_array_get(tests, i);
        if (!check_entry(test, "tests", true, err))
            return false;
        /* Without the blanks around it, as the reports will name it. */
        const struct slice name = slice_trim(slice_of(json_member_string(test, "name")));
        if (name.length == 0 || name_map_add(&names, name) < origin->test_names.count)
            continue;
        ARRAY_APPEND(origin->arena, &origin->test_names,
                     names.names.items[names.names.count - 1].data);
        ARRAY_APPEND(origin->arena, &origin->test_ids, id_at(test, "id"));
    }
    arena_free(scratch);
    return tests != NULL;
}

const char *origin_mark_prefix(struct arena *arena, int64_t run_id)
{
    return arena_printf(arena, "lnt-import/%" PRId64 "/", run_id);
}

static bool add_machine(struct origin *origin, struct arena *scratch, const json_t *entry,
                        struct error *err)
{
    struct machine machine = {.number = id_at(entry, "id")};
    const json_t *runs =
        check_entry(entry, "machines", true, err)
            ? get_list(origin, scratch, arena_printf(scratch, "machines/%" PRId64, machine.number),
                       "runs", NULL, err)
            : NULL;

    if (!runs)
        return err->code == ERROR_NOT_FOUND; /* deleted since it was listed */
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        if (!check_entry(run, "runs", false, err))
            return false;
        if (!origin->order_by && json_member_string(run, "order_by"))
            origin->order_by = arena_copy(origin->arena, json_member_string(run, "order_by"));
        const char *mark =
            arena_printf(origin->arena, "%s%.*s", origin_mark_prefix(scratch, id_at(run, "id")),
                         SLICE_PRINTF(slice_of(json_member_string(run, "start_time"))));
        ARRAY_APPEND(origin->arena, &origin->runs,
                     (struct origin_run){id_at(run, "id"), id_at(run, "order_id"),
                                         origin->machines.count, mark});
    }

    json_t *keys = json_adopt(scratch, json_copy((json_t *)entry));
    json_object_del(keys, "id");
    json_object_del(keys, "name");
    machine.name = json_member_string(entry, "name");
    machine.parameters = json_to_string(origin->arena, keys);
    ARRAY_APPEND(origin->arena, &origin->machines, machine);
    return true;
}

static bool list_machines(struct origin *origin, struct error *err)
{
    const json_t *machines = get_list(origin, origin->arena, "machines", "machines", NULL, err);
    struct arena *scratch = arena_child(origin->arena);

    for (size_t i = 0; i < json_array_size(machines); i++) {
        origin->import->on_progress("machines", i, json_array_size(machines));
        if (!add_machine(origin, scratch, json_array_get(machines, i), err))
            return false;
        arena_clear(scratch);
    }
    ARRAY_SORT(&origin->runs, compare_int64);
    return machines != NULL;
}

/* Tests come last, so that they include those of every run that was listed. */
bool origin_inspect(struct arena *arena, const struct lnt_import *import, struct origin *origin,
                    struct error *err)
{
    *origin = (struct origin){
        .arena = arena,
        .import = import,
        .fetcher = fetcher_new(arena),
        .api = api_of(arena, import->url, import->suite),
    };
    if (!fetch_check_url(origin->api, err) ||
        !get_list(origin, arena, "schema", "metrics", &origin->schema, err))
        return false;
    origin->fields = get_list(origin, arena, "fields", "fields", NULL, err);
    return origin->fields && list_machines(origin, err) && list_tests(origin, err);
}
