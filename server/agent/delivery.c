#include "agent/delivery.h"

#include "agent/artifacts.h"
#include "agent/git.h"
#include "agent/jit_maps.h"
#include "agent/symbol_supply.h"
#include "agent/sync.h"
#include "base/json_reader.h"
#include "base/terminal.h"
#include "base/url.h"
#include "model/parameter.h"

bool delivery_check_allowed(const struct delivery *delivery, struct error *err)
{
    struct arena *arena = delivery->arena;
    struct buffer path = buffer_in(arena);

    buffer_add_string(&path, "/api/v1/caller");
    remote_add_query(&path, "suite", delivery->suite);
    const struct remote_call call = {.path = buffer_string(&path)};
    const json_t *caller = remote_json(delivery->remote, arena, &call, err);
    const struct slice scope = slice_of(json_member_string(caller, "scope"));

    return caller && (slice_is(scope, "write") || slice_is(scope, "admin") ||
                      error_set(err, ERROR_FORBIDDEN, 0,
                                "pushing to suite \"%s\" needs a token with the scope \"write\"; "
                                "give it in PERFLEDGER_TOKEN or --token",
                                delivery->suite));
}

/* One value, since a server that does not know the name would refuse it if it were repeated. NULL
 * if there are none. */
static const char *parameters_as_json(const struct delivery *delivery)
{
    json_t *object = json_adopt(delivery->arena, json_object());
    struct parameter parameter;

    for (size_t i = 0; i < delivery->parameters.count; i++)
        if (parameter_read(delivery->arena, delivery->parameters.items[i], &parameter,
                           &(struct error){0}))
            json_object_set_new(object, parameter.key, json_string(parameter.value));
    return json_object_size(object) > 0 ? json_to_string(delivery->arena, object) : NULL;
}

static const char *upload_path(const struct delivery *delivery, const char *ordinal,
                               const char *artifacts)
{
    struct buffer path = remote_suite_path(delivery->arena, delivery->suite, "/runs");

    remote_add_query(&path, "machine", delivery->machine);
    remote_add_query(&path, "revision", delivery->checkout.revision);
    remote_add_query(&path, "revision_time", delivery->checkout.time);
    remote_add_query(&path, "ordinal", ordinal);
    remote_add_query(&path, "branch", delivery->checkout.branch);
    remote_add_query(&path, "test", delivery->test);
    remote_add_query(&path, "format", delivery->format);
    remote_add_query(&path, "parameters", parameters_as_json(delivery));
    remote_add_query(&path, "artifact", artifacts);
    remote_add_query(
        &path, "source_root",
        git_source_root(delivery->arena, delivery->build_folder ? delivery->build_folder : "."));
    return buffer_string(&path);
}

static const char *text_of(const json_t *object, const char *key)
{
    return slice_of(json_member_string(object, key)).data;
}

static void print_warnings(const json_t *warnings)
{
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const json_t *warning = json_array_get(warnings, i);
        const json_int_t line = json_integer_value(json_object_get(warning, "line"));
        if (line > 0)
            terminal_note("warning: %s (line %lld)", text_of(warning, "message"), line);
        else
            terminal_note("warning: %s", text_of(warning, "message"));
    }
}

const char *delivery_server_address(struct arena *arena, const json_t *receipt)
{
    const struct slice url = slice_of(json_member_string(receipt, "url"));

    return terminal_escape(
        arena, slice_copy(arena, slice_take(url, slice_find_last(url, "/api/v1/suites/"))));
}

static const char *dashboard_address(const struct delivery *delivery, const json_t *receipt)
{
    struct buffer address = buffer_in(delivery->arena);

    buffer_printf(&address, "%s/#/suites/", delivery_server_address(delivery->arena, receipt));
    url_encode(&address, slice_of(delivery->suite));
    buffer_printf(&address, "/runs/%lld", json_integer_value(json_object_get(receipt, "id")));
    return buffer_string(&address);
}

static bool print_receipt(const struct delivery *delivery, const json_t *receipt, struct error *err)
{
    struct arena *arena = delivery->arena;
    const json_t *id = json_object_get(receipt, "id");
    const char *branch = json_member_string(receipt, "branch");

    terminal_note("%s run %lld: %lld series of machine \"%s\" at \"%s\"%s",
                  json_is_false(json_object_get(receipt, "created")) ? "already stored as"
                                                                     : "stored",
                  json_integer_value(id), json_integer_value(json_object_get(receipt, "series")),
                  text_of(receipt, "machine"), text_of(receipt, "revision"),
                  branch ? arena_printf(arena, " on branch \"%s\"", branch) : "");

    const char *outcome = delivery->prints_json ? json_to_string(arena, receipt)
                                                : dashboard_address(delivery, receipt);
    return print_output(slice_of(arena_printf(arena, "%s\n", outcome)), err);
}

/* Whether the server now knows the revision's ancestry, which it cannot for a short hash. Results
 * are worth storing without it. */
static bool send_commits(const struct delivery *delivery)
{
    const struct checkout *checkout = &delivery->checkout;
    struct sync sync = {.remote = delivery->remote,
                        .suite = delivery->suite,
                        .default_branch = checkout->default_branch,
                        .run_branch = checkout->branch,
                        .dirty = checkout->is_dirty ? checkout : NULL};
    struct error cause = {0};

    ARRAY_APPEND(delivery->arena, &sync.heads, checkout->commit);
    if (sync_run(delivery->arena, &sync, &cause))
        return slice_starts_with(slice_of(checkout->revision), checkout->commit);
    switch (cause.code) {
    case ERROR_NOT_FOUND: /* an older server */
    case ERROR_WRONG_METHOD:
    case ERROR_UNAUTHORIZED: /* the upload will say so */
    case ERROR_FORBIDDEN:
        return false;
    case ERROR_UNAVAILABLE:
        delivery->remote->settings.retries = 0; /* they are spent */
        break;
    default:
        break;
    }
    terminal_note("warning: the commit graph was not sent: %s", cause.message);
    return false;
}

/* These of an upload's parameters are set by options of the same name. */
static void name_option(struct error *err)
{
    static const char *const options[] = {"machine", "revision", "test", NULL};

    if (slice_is_one_of_ignoring_case(slice_of(err->parameter), options))
        error_format(err, err->code, err->line, "%s; name it with --%s", err->message,
                     err->parameter);
}

const json_t *delivery_upload(const struct delivery *delivery, const struct payload *files,
                              const struct inspection *inspection, struct error *err)
{
    struct arena *arena = delivery->arena;
    const struct symbol_supply supply = {delivery->remote, delivery->suite, delivery->symbol_cache};
    const bool needs_ordinal = delivery->checkout.commit && !send_commits(delivery);
    const char *ordinal = needs_ordinal ? checkout_ordinal(arena, &delivery->checkout) : NULL;
    const char *artifacts;

    if (!artifacts_describe(arena, &delivery->artifacts, &artifacts, err) ||
        !symbols_supply(&supply, arena, &inspection->objects, err))
        return NULL;

    const struct payload all = with_jit_maps(arena, files, &inspection->objects);
    const json_t *receipt =
        payload_send(delivery->remote, arena, &all, upload_path(delivery, ordinal, artifacts), err);
    if (!receipt)
        name_option(err);
    if (receipt && !json_is_integer(json_object_get(receipt, "id"))) {
        error_format(err, ERROR_MALFORMED, 0,
                     "the reply names no run; check that --url names a perfledger server");
        return NULL;
    }
    print_warnings(json_object_get(receipt, "warnings"));
    return receipt;
}

bool delivery_send(const struct delivery *delivery, const struct payload *files,
                   const struct inspection *inspection, struct error *err)
{
    const json_t *receipt = delivery_upload(delivery, files, inspection, err);

    return receipt && print_receipt(delivery, receipt, err);
}
