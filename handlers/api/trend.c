/* trend.c - a metric's geometric mean over all tests, revision by revision, for each machine. */
#include "service/trend.h"
#include "handlers/api/api.h"
#include "handlers/api/listing.h"
#include "handlers/context.h"
#include "render/trend.h"

static const char *const columns[] = {"machine", "revision", "index", "value",
                                      "tests",   "compared", NULL};

static bool read_machines(const struct context *context, struct machines *machines,
                          struct error *err)
{
    if (context_names_machine(context, "machine"))
        return context_machine(context, "machine", ARRAY_PUSH(context->arena, machines), err);
    return machines_list(context->db, &context->suite, machines, err);
}

static bool read_tests(const struct context *context, struct trend_request *question,
                       struct error *err)
{
    const char *pattern = request_query(context->request, "test");

    if (!pattern)
        return true;

    struct integers *tests = ARENA_NEW(context->arena, struct integers);
    *tests = context_matching_tests(context);
    question->tests = tests->count < context->catalog->tests.count ? tests : NULL;
    for (size_t i = 0; i < tests->count; i++)
        if (catalog_test_metric(context->catalog, (uint32_t)tests->items[i], question->metric))
            return true;
    return error_set(err, ERROR_NOT_FOUND, 0, "no test that matches \"%s\" has the metric \"%s\"",
                     slice_excerpt(context->arena, slice_of(pattern)),
                     context->catalog->metrics.items[question->metric].name);
}

static void write_points(struct listing *listing, const char *machine, const struct trend *trend)
{
    for (size_t i = 0; i < trend->count; i++) {
        const struct trend_point *point = &trend->items[i];
        listing_begin_row(listing);
        if (!listing->json)
            listing_text(listing, machine);
        listing_text(listing, point->revision);
        listing_number(listing, point->index);
        listing_number(listing, point->value);
        listing_number(listing, (double)point->tests);
        listing_number(listing, (double)point->compared);
        listing_end_row(listing);
    }
}

static void write_trend(struct listing *listing, const struct machine *machine,
                        const struct trend *trend)
{
    struct json_writer *json = listing->json;

    if (json) {
        json_begin_object(json, NULL);
        json_put_string(json, "machine", machine->name);
        json_put_integer(json, "machine_id", machine->number);
        trend_put_movement(json, trend);
        json_begin_array(json, "points");
    }
    write_points(listing, machine->name, trend);
    if (json) {
        json_end_array(json);
        json_end_object(json);
    }
}

static bool add_machine(const struct context *context, struct trend_request question,
                        const struct machine *machine, struct listing *listing, struct error *err)
{
    struct arena *scratch = arena_child(context->arena);
    struct arena *lasting = db_use_arena(context->db, scratch);
    struct trend trend;

    question.machine_id = machine->id;

    const bool was_read = trend_read(context->db, context->catalog, &question, &trend, err);
    if (was_read && trend.count > 0)
        write_trend(listing, machine, &trend);
    db_use_arena(context->db, lasting);
    arena_free(scratch);
    return was_read && limits_allow_rows(&context->request->service->limits, listing->count, err);
}

bool api_trend(struct request *request, struct reply *reply, struct error *err)
{
    struct context context;
    struct trend_request question = {0};
    struct machines machines = {0};
    struct listing listing;

    if (!context_open(request, &context, err) || !context_metric(&context, &question.metric, err) ||
        !read_tests(&context, &question, err) || !context_range(&context, &question.range, err) ||
        !read_machines(&context, &machines, err) ||
        !listing_open(request, reply, columns, LISTING_WHOLE, &listing, err))
        return false;
    if (listing.json) {
        listing.columns++; /* the machine stands once, above its points */
        json_put_string(listing.json, "metric",
                        context.catalog->metrics.items[question.metric].name);
    }
    listing_begin_items(&listing, "machines");
    for (size_t i = 0; i < machines.count; i++)
        if (!add_machine(&context, question, &machines.items[i], &listing, err))
            return false;
    listing_end_whole(&listing);
    return true;
}
