#include "service/trend.h"

#include "service/trend_links.h"

#include <math.h>
#include <sys/param.h>

/* For so many revisions at most, tests that are measured in turns wait for their next one. */
enum { LONGEST_WAIT = 32 };

/* Nearly always, each test was measured within so many revisions before. */
enum { USUAL_ABSENCE = 16 };

/* Indexes into a chain. */
struct extent {
    size_t linked;     /* the first revision that needs a link */
    size_t first, end; /* of the range */
};

static void describe(const struct catalog *catalog, const struct trend_request *request,
                     struct trend *trend)
{
    const struct integers *tests = request->tests;
    const struct test_metric *model = NULL;
    bool has_unknown = false;
    bool has_one_unit = true;
    bool has_one_direction = true;

    for (size_t i = 0; i < (tests ? tests->count : catalog->tests.count); i++) {
        const uint32_t test = (uint32_t)(tests ? (size_t)tests->items[i] : i);
        const struct test_metric *entry = catalog_test_metric(catalog, test, request->metric);
        if (!entry)
            continue;
        model = model ? model : entry;
        has_unknown |= entry->direction_is_unknown;
        has_one_unit &= strcmp(entry->unit, model->unit) == 0;
        has_one_direction &= test_metric_direction(entry) == test_metric_direction(model);
    }
    trend->unit = model && has_one_unit && has_one_direction ? model->unit : NULL;
    if (model && has_one_direction)
        trend->direction = test_metric_direction(model);
    else
        trend->direction = has_unknown ? DIRECTION_UNKNOWN : DIRECTION_LOWER;
}

/* Revisions on both sides of the range say which tests belong to the suite within it. */
static bool read_chain(struct chain *chain, struct history_range range, size_t absence,
                       struct extent *extent, struct error *err)
{
    struct history_range around = whole_branch(range.branch);
    struct measured_revisions *revisions = &chain->revisions;
    struct run_places newest = {0};

    if (range.last && !runs_in_range(chain->db, chain->machine_id, &range, &newest, err))
        return false;
    if (newest.count > 0)
        range.from = newest.items[0].position;
    if (!chain_find_start(chain, range.branch, range.from, LONGEST_WAIT + absence, &around.from,
                          err) ||
        !measured_revisions_in_range(chain->db, chain->machine_id, &around, revisions, err))
        return false;

    *extent = (struct extent){0};
    for (size_t i = 0; i < revisions->count; i++) {
        extent->first += slice_compare(revisions->items[i].position, range.from) < 0;
        extent->end += slice_compare(revisions->items[i].position, range.to) <= 0;
    }
    extent->linked = extent->first - MIN(extent->first, LONGEST_WAIT);
    revisions->count = MIN(revisions->count, extent->end + LONGEST_ABSENCE);
    chain_prepare(chain);
    return true;
}

/* Whether some link looked for a test before the chain's beginning, and the branch goes on there.
 */
static bool is_too_short(const struct chain *chain, struct extent extent, size_t absence)
{
    for (size_t i = extent.linked; extent.linked >= absence && i < chain->revisions.count; i++)
        if (chain->links[i].span > i)
            return true;
    return false;
}

static bool link_chain(struct chain *chain, const struct trend_request *request, size_t absence,
                       struct extent *extent, struct error *err)
{
    chain->revisions.count = 0;
    return read_chain(chain, request->range, absence, extent, err) &&
           (extent->first >= extent->end ||
            chain_link(chain, extent->linked, request->metric, request->tests, err));
}

/* NULL where the metric was not measured. */
static const struct metric_link *link_at(const struct chain *chain, size_t index)
{
    return chain->links[index].metrics.count ? chain->links[index].metrics.items : NULL;
}

/* How long most of a revision's tests had not been measured. */
static size_t usual_distance(const struct metric_link *link)
{
    struct link_group largest = {0};

    for (size_t i = 0; i < link->groups.count; i++)
        if (link->groups.items[i].tests > largest.tests)
            largest = link->groups.items[i];
    return largest.distance;
}

/* For each revision, how many tests share in its change. A test does so from one of its levels to
 * the next, and after its last one until the next is due. */
static int64_t *count_members(const struct chain *chain, size_t linked)
{
    const size_t count = chain->revisions.count;
    int64_t *members = ARENA_ARRAY(db_arena(chain->db), int64_t, count + 1); /* differences first */
    size_t *continued = ARENA_ARRAY(db_arena(chain->db), size_t, count);

    for (size_t i = count; i-- > linked;) {
        const struct metric_link *link = link_at(chain, i);
        if (!link)
            continue;
        for (size_t k = 0; k < link->groups.count; k++) {
            const struct link_group *group = &link->groups.items[k];
            const size_t earlier = i - MIN(i, group->distance);
            continued[earlier] += group->tests;
            members[earlier + 1] += (int64_t)group->tests;
            members[i + 1] -= (int64_t)group->tests;
        }

        const size_t due = MIN(i + MIN(usual_distance(link), LONGEST_WAIT), count);
        if (due > i) {
            members[i + 1] += (int64_t)(link->tests - continued[i]);
            members[due] -= (int64_t)(link->tests - continued[i]);
        }
    }
    for (size_t i = 1; i < count; i++)
        members[i] += members[i - 1];
    return members;
}

static size_t count_compared(const struct metric_link *link)
{
    size_t compared = 0;

    for (size_t i = 0; i < link->groups.count; i++)
        compared += link->groups.items[i].tests;
    return compared;
}

static void add_zero_steps(struct zero_steps *sum, struct zero_steps more)
{
    sum->from_zero += more.from_zero;
    sum->to_zero += more.to_zero;
    sum->below_zero += more.below_zero;
    sum->for_worse += more.for_worse;
}

static size_t count_zero_steps(struct zero_steps steps)
{
    return steps.from_zero + steps.to_zero + steps.below_zero;
}

/* A test that fell to zero is a member until it rises again. Others are only absent. */
static bool is_all_zero(const struct metric_link *link, int64_t members, struct zero_steps so_far)
{
    return link->tests == 0 && link->zeros > 0 &&
           members <= (int64_t)(so_far.to_zero - MIN(so_far.to_zero, so_far.from_zero));
}

/* Until now, a point's `value` only says whether it is zero. */
static void scale_points(struct trend *trend, double scale)
{
    const bool has_zero_steps = count_zero_steps(trend->zero_steps) > 0;

    trend->change = has_zero_steps ? NAN : trend->items[trend->count - 1].index - 1;
    for (size_t i = 0; i < trend->count; i++) {
        struct trend_point *point = &trend->items[i];
        const bool is_zero = point->value == 0;
        point->value = !trend->unit ? NAN : is_zero ? 0 : point->index * scale;
        if (is_zero && has_zero_steps)
            point->index = 0;
    }
}

static void add_points(const struct chain *chain, struct extent extent, struct trend *trend)
{
    const int64_t *members = count_members(chain, extent.linked);
    const double sign = trend->direction == DIRECTION_HIGHER ? -1 : 1;
    double logarithm = 0;
    double scale = NAN;

    for (size_t i = extent.first; i < extent.end; i++) {
        const struct measured_revision *revision = &chain->revisions.items[i];
        const struct metric_link *link = link_at(chain, i);
        if (!link)
            continue;

        const size_t compared = count_compared(link);
        if (trend->count > 0)
            add_zero_steps(&trend->zero_steps, link->zero_steps);
        if (trend->count > 0 && compared > 0) {
            logarithm += sign * link->worsening / (double)members[i];
            trend->ratio_change = expm1(logarithm);
        }
        if (link->tests > 0)
            scale = exp(link->log_sum / (double)link->tests - logarithm);
        ARRAY_APPEND(db_arena(chain->db), trend,
                     (struct trend_point){
                         revision->name, revision->number, revision->position, revision->id,
                         exp(logarithm), is_all_zero(link, members[i], trend->zero_steps) ? 0 : NAN,
                         link->tests, compared});
    }
    if (trend->count > 0)
        scale_points(trend, scale);
}

bool trend_zeros_worsen(const struct trend *trend)
{
    return trend->direction != DIRECTION_UNKNOWN &&
           2 * trend->zero_steps.for_worse > count_zero_steps(trend->zero_steps);
}

bool trend_read(struct db *db, const struct catalog *catalog, const struct trend_request *request,
                struct trend *trend, struct error *err)
{
    const struct metric *metric = &catalog->metrics.items[request->metric];
    struct chain chain = {db, catalog, .machine_id = request->machine_id};
    struct extent extent;

    *trend = (struct trend){.change = NAN, .ratio_change = NAN};
    if (metric->kind != METRIC_REAL)
        return error_set(err, ERROR_MALFORMED, 0,
                         "metric \"%s\" holds statuses or hashes, which have no trend",
                         metric->name);
    describe(catalog, request, trend);
    if (!link_chain(&chain, request, USUAL_ABSENCE, &extent, err) ||
        (is_too_short(&chain, extent, USUAL_ABSENCE) &&
         !link_chain(&chain, request, LONGEST_ABSENCE, &extent, err)))
        return false;
    if (extent.first < extent.end)
        add_points(&chain, extent, trend);
    return true;
}
