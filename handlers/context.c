#include "handlers/context.h"

#include "service/baselines.h"
#include "store/blanks.h"
#include "store/revisions.h"
#include "store/short_hashes.h"

static bool complete_hash(const struct context *context, const char **name, struct error *err)
{
    struct strings hashes = {0};

    if (!hashes_with_prefix(context->db, &context->suite, *name, &hashes, err))
        return false;
    if (hashes.count > 1)
        return error_set(err, ERROR_MALFORMED, 0,
                         "\"%s\" is ambiguous, since both %s and %s begin so; give more digits",
                         *name, hashes.items[0], hashes.items[1]);
    if (hashes.count == 1)
        *name = hashes.items[0];
    return true;
}

static bool follow_tag(const struct context *context, const char **name, struct error *err)
{
    struct strings tagged = {0};

    if (!revisions_with_tag(context->db, &context->suite, *name, &tagged, err))
        return false;
    if (tagged.count > 1)
        return error_set(
            err, ERROR_CONFLICT, 0,
            "the revisions \"%s\" and \"%s\" both have the tag \"%s\"; name one of them",
            tagged.items[0], tagged.items[1], *name);
    if (tagged.count == 1)
        *name = tagged.items[0];
    return true;
}

bool context_resolve_revision(const struct context *context, const char **name, struct error *err)
{
    return !*name || (baseline_resolve(context->db, &context->suite, name, err) &&
                      follow_tag(context, name, err) && complete_hash(context, name, err));
}

/* A commit may have been stored only under a short hash. */
static bool respell_revision(const struct context *context, struct error *err)
{
    const char *name = request_query(context->request, "revision");
    struct strings spellings = {0};

    if (name && strlen(name) > LONGEST_SHORT_HASH &&
        !revision_spellings(context->db, &context->suite, name, &spellings, err))
        return false;
    if (spellings.count > 0)
        request_replace_query(context->request, "revision", spellings.items[0]);
    return true;
}

/* Gives the query's names as the suite spells them. A value of blanks alone counts as absent, as
 * an empty one does. */
static bool resolve_names(const struct context *context, struct error *err)
{
    static const struct {
        const char *parameter;
        unsigned kinds;
    } names[] = {
        {"machine", NAME_MACHINE},
        {"base_machine", NAME_MACHINE},
        {"into", NAME_MACHINE},
        {"revision", NAME_REVISION | NAME_BRANCH},
        {"base", NAME_REVISION | NAME_BRANCH},
        {"head", NAME_REVISION | NAME_BRANCH},
        {"from", NAME_REVISION},
        {"to", NAME_REVISION},
        {"branch", NAME_BRANCH},
        {"base_branch", NAME_BRANCH},
        {"test", NAME_TEST},
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *name = request_query(context->request, names[i].parameter);
        if (!name_trim_unless_stored(context->db, context->suite.name, names[i].kinds, &name,
                                     err) ||
            (names[i].kinds & NAME_REVISION && !context_resolve_revision(context, &name, err)))
            return false;
        request_replace_query(context->request, names[i].parameter, name);
    }
    return respell_revision(context, err);
}

bool context_open(struct request *request, struct context *context, struct error *err)
{
    *context = (struct context){
        .request = request, .arena = request->arena, .db = request_db(request, err)};
    if (!context->db ||
        !suite_find(context->db, request_path_value(request, "suite"), &context->suite, err))
        return false;
    context->catalog = catalog_get(context->db, &context->suite, err);
    return context->catalog && resolve_names(context, err);
}

bool context_open_exclusively(struct request *request, struct context *context, struct error *err)
{
    struct db *db = request_db(request, err);

    return db && suite_lock_exclusively(db, request_path_value(request, "suite"), err) &&
           context_open(request, context, err);
}

bool context_open_shared(struct request *request, struct context *context, struct error *err)
{
    struct db *db = request_db(request, err);

    return db && suite_lock_shared(db, request_path_value(request, "suite"), err) &&
           context_open(request, context, err);
}

static const char *id_parameter(const struct context *context, const char *parameter)
{
    return arena_printf(context->arena, "%s_id", parameter);
}

bool context_names_machine(const struct context *context, const char *parameter)
{
    return request_query(context->request, parameter) ||
           request_query(context->request, id_parameter(context, parameter));
}

bool context_machine(const struct context *context, const char *parameter, struct machine *machine,
                     struct error *err)
{
    int64_t number = 0;

    if (!request_query_integer(context->request, id_parameter(context, parameter), 1, INT64_MAX,
                               &number, err))
        return false;
    if (number)
        return machine_find_by_number(context->db, &context->suite, number, machine, err);

    const char *name = request_require(context->request, parameter, err);
    return name && machine_find(context->db, &context->suite, name, machine, err);
}

static bool find_slot(const struct context *context, const char *parameter,
                      uint32_t (*find)(const struct catalog *, const char *), uint32_t *slot,
                      struct error *err)
{
    const char *name = request_require(context->request, parameter, err);

    if (!name)
        return false;
    *slot = find(context->catalog, name);
    return *slot != MAP_ABSENT ||
           error_set(err, ERROR_NOT_FOUND, 0,
                     "suite \"%s\" has no %s \"%s\"; /api/v1/suites/%s/%ss lists them",
                     context->suite.name, parameter, slice_excerpt(context->arena, slice_of(name)),
                     context->suite.name, parameter);
}

bool context_test(const struct context *context, uint32_t *slot, struct error *err)
{
    return find_slot(context, "test", catalog_test_slot, slot, err);
}

bool context_metric(const struct context *context, uint32_t *slot, struct error *err)
{
    return find_slot(context, "metric", catalog_metric_slot, slot, err);
}

struct integers context_matching_tests(const struct context *context)
{
    const struct catalog *catalog = context->catalog;
    const char *pattern = request_query(context->request, "test");
    const uint32_t exact = pattern ? catalog_test_slot(catalog, pattern) : MAP_ABSENT;
    struct integers slots = {0};

    if (exact != MAP_ABSENT)
        ARRAY_APPEND(context->arena, &slots, exact);
    for (uint32_t slot = 0; exact == MAP_ABSENT && slot < catalog->tests.count; slot++)
        if (name_passes(catalog->tests.items[slot].name, pattern))
            ARRAY_APPEND(context->arena, &slots, slot);
    return slots;
}

const char *context_branch(const struct context *context, const char *parameter,
                           const char *fallback)
{
    const char *branch = request_query(context->request, parameter);

    return branch ? suite_branch(&context->suite, branch) : fallback;
}

static bool read_bound(const struct context *context, const char *parameter, struct slice *position,
                       struct error *err)
{
    const char *revision = request_query(context->request, parameter);

    return !revision || revision_position(context->db, &context->suite, revision,
                                          strcmp(parameter, "to") == 0, position, err);
}

bool context_range(const struct context *context, struct history_range *range, struct error *err)
{
    int64_t last = 0;

    *range = whole_branch(context_branch(context, "branch", ""));
    if (!read_bound(context, "from", &range->from, err) ||
        !read_bound(context, "to", &range->to, err) ||
        !request_query_integer(context->request, "last", 1, INT32_MAX, &last, err))
        return false;
    range->last = (size_t)last;
    return true;
}

bool context_run(const struct context *context, struct run *run, struct error *err)
{
    int64_t number;

    return request_path_id(context->request, "id", &number, err) &&
           run_find(context->db, &context->suite, number, run, err);
}

bool context_machine_in_path(const struct context *context, struct machine *machine,
                             struct error *err)
{
    int64_t number;

    return request_path_id(context->request, "id", &number, err) &&
           machine_find_by_number(context->db, &context->suite, number, machine, err);
}
