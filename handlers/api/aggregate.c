/* aggregate.c - statistics of one metric over groups of its samples. */
#include "service/aggregate/aggregate.h"
#include "handlers/api/api.h"
#include "handlers/api/listing.h"
#include "handlers/context.h"

static bool read_group_by(const struct request *request, struct grouping *grouping,
                          struct error *err)
{
    const struct slices keys = request_query_list(request, "group_by");

    for (size_t i = 0; i < keys.count; i++) {
        const struct slice key = keys.items[i];
        if (slice_is(key, "machine"))
            grouping->by_machine = true;
        else if (slice_is(key, "test"))
            grouping->by_test = true;
        else if (slice_is(key, "revision"))
            grouping->by_revision = true;
        else
            return error_set(err, ERROR_MALFORMED, 0,
                             "cannot group by \"%s\"; use machine, test or revision",
                             slice_excerpt(request->arena, key));
    }
    return true;
}

static bool select_machines(const struct context *context, struct machines *selected,
                            struct error *err)
{
    const char *pattern = request_query(context->request, "machine");
    struct machines all = {0};

    if (request_query(context->request, "machine_id") || (pattern && !strchr(pattern, '*')))
        return context_machine(context, "machine", ARRAY_PUSH(context->arena, selected), err);
    if (!machines_list(context->db, &context->suite, &all, err))
        return false;
    for (size_t i = 0; i < all.count; i++)
        if (name_passes(all.items[i].name, pattern))
            ARRAY_APPEND(context->arena, selected, all.items[i]);
    return true;
}

static bool read_grouping(const struct context *context, struct grouping *grouping,
                          struct error *err)
{
    *grouping = (struct grouping){.revision_pattern = request_query(context->request, "revision")};
    if (request_query(context->request, "test")) {
        struct integers *tests = ARENA_NEW(context->arena, struct integers);
        *tests = context_matching_tests(context);
        grouping->tests = tests;
    }
    if (!context_metric(context, &grouping->metric, err))
        return false;

    const struct metric *metric = &context->catalog->metrics.items[grouping->metric];
    if (metric->kind == METRIC_HASH)
        return error_set(err, ERROR_MALFORMED, 0,
                         "metric \"%s\" holds text, which has no statistics", metric->name);
    return read_group_by(context->request, grouping, err) &&
           select_machines(context, &grouping->machines, err) &&
           context_range(context, &grouping->range, err);
}

static const char *const *column_names(struct arena *arena, const struct grouping *grouping)
{
    static const char *const figures[] = {"n",       "min",    "max", "sum", "mean",
                                          "median",  "stddev", "p90", "p95", "p99",
                                          "geomean", "unit",   NULL};
    struct strings names = {0};

    if (grouping->by_machine)
        ARRAY_APPEND(arena, &names, "machine");
    if (grouping->by_test)
        ARRAY_APPEND(arena, &names, "test");
    if (grouping->by_revision)
        ARRAY_APPEND(arena, &names, "revision");
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        ARRAY_APPEND(arena, &names, figures[i]);
    return names.items;
}

static void write_group(struct listing *listing, const struct group *group, struct summary summary)
{
    const double figures[] = {(double)summary.n, summary.min,    summary.max,    summary.sum,
                              summary.mean,      summary.median, summary.stddev, summary.p90,
                              summary.p95,       summary.p99,    summary.geomean};

    listing_begin_row(listing);
    if (group->machine)
        listing_text(listing, group->machine->name);
    if (group->test)
        listing_text(listing, group->test);
    if (group->revision)
        listing_text(listing, group->revision);
    listing_numbers(listing, figures, COUNT_OF(figures));
    listing_text(listing, group->unit);
    if (group->machine && listing->json)
        json_put_integer(listing->json, "machine_id", group->machine->number);
    listing_end_row(listing);
}

static bool is_found(const struct listing *listing, const struct group *group)
{
    return !listing->search || (group->machine && listing_finds(listing, group->machine->name)) ||
           (group->test && listing_finds(listing, group->test)) ||
           (group->revision && listing_finds(listing, group->revision));
}

/* The group after the page tells whether there is another page. A search may need any group. */
static size_t groups_read_by(const struct listing *listing)
{
    size_t end;

    return listing->search || __builtin_add_overflow(listing->first, listing->limit, &end)
               ? 0
               : end + 1;
}

bool api_aggregate(struct request *request, struct reply *reply, struct error *err)
{
    struct context context;
    struct grouping grouping;
    struct groups groups = {0};
    struct listing listing;
    struct summary summary;

    if (!context_open(request, &context, err) || !read_grouping(&context, &grouping, err) ||
        !listing_open_numbered(request, reply, column_names(request->arena, &grouping),
                               LISTING_WHOLE, &listing, err))
        return false;
    grouping.groups_read = groups_read_by(&listing);
    if (!groups_gather(context.db, context.catalog, &request->service->limits, &grouping, &groups,
                       err))
        return false;
    request_end_db(request);

    if (listing.json)
        json_put_string(listing.json, "metric",
                        context.catalog->metrics.items[grouping.metric].name);
    listing_begin_items(&listing, "items");
    for (size_t i = 0; i < groups.count; i++) {
        struct group *group = &groups.items[i];
        if (!is_found(&listing, group) || !listing_takes_number(&listing, (int64_t)i))
            continue;
        if (!group_summarize(&groups, group, &summary, err))
            return false;
        write_group(&listing, group, summary);
    }
    listing_end(&listing);
    return true;
}
