/* trends.c - how each metric moved over a digest's period. */
#include "service/digest/survey.h"
#include "service/main_metrics.h"

#include <math.h>

enum { MAIN_METRICS = 4, MOST_OF_ONE_QUANTITY = 2, REVISIONS_IN_USE = 50 };

static struct trend copy_of(struct arena *arena, const struct trend *trend)
{
    struct trend copy = {.direction = trend->direction,
                         .unit = trend->unit ? arena_copy(arena, trend->unit) : NULL,
                         .zero_steps = trend->zero_steps,
                         .change = trend->change,
                         .ratio_change = trend->ratio_change};

    for (size_t i = 0; i < trend->count; i++) {
        struct trend_point point = trend->items[i];
        point.revision = arena_copy(arena, point.revision);
        point.position.data = slice_copy(arena, point.position);
        ARRAY_APPEND(arena, &copy, point);
    }
    return copy;
}

static bool compares_anything(const struct trend *trend)
{
    return trend->count > 1 && (isnan(trend->change) || !isnan(trend->ratio_change));
}

bool survey_trends(struct survey *survey, struct error *err)
{
    const struct catalog *catalog = survey->digest->catalog;
    struct trend_request request = {
        .machine_id = survey->machine->id,
        .range = {"", survey->base ? survey->base->position : POSITION_FIRST,
                  survey->visits.items[0].position},
    };

    for (; request.metric < catalog->metrics.count; request.metric++) {
        const struct metric *metric = &catalog->metrics.items[request.metric];
        struct trend trend = {0};
        if (metric->kind != METRIC_REAL || metric->follows_load ||
            !name_passes_any(metric->name, &survey->digest->query.metrics))
            continue;
        if (!trend_read(survey->db, catalog, &request, &trend, err))
            return false;
        if (compares_anything(&trend))
            ARRAY_APPEND(survey->arena, &survey->digest->trends,
                         (struct digest_trend){survey->machine, request.metric,
                                               copy_of(survey->arena, &trend)});
    }
    return true;
}

static size_t count_of_quantity(const struct suite_digest *digest, enum quantity quantity)
{
    size_t count = 0;

    for (size_t i = 0; i < digest->main_metrics.count; i++)
        count += digest->catalog->metrics.items[digest->main_metrics.items[i]].quantity == quantity;
    return count;
}

bool choose_main_metrics(struct db *db, struct suite_digest *digest, struct error *err)
{
    const struct machine *machine = digest->query.machine;
    const struct integers slots = metrics_by_importance(db_arena(db), digest->catalog);
    struct trend_request request = {machine ? machine->id : 0, .range = whole_branch("")};

    request.range.last = REVISIONS_IN_USE;
    for (size_t i = 0; i < slots.count && digest->main_metrics.count < MAIN_METRICS; i++) {
        const struct metric *metric = &digest->catalog->metrics.items[slots.items[i]];
        struct trend trend = {0};
        if (metric->follows_load ||
            count_of_quantity(digest, metric->quantity) == MOST_OF_ONE_QUANTITY)
            continue;
        request.metric = (uint32_t)slots.items[i];
        if (machine && !trend_read(db, digest->catalog, &request, &trend, err))
            return false;
        if (!machine || trend.count > 0)
            ARRAY_APPEND(db_arena(db), &digest->main_metrics, slots.items[i]);
    }
    return true;
}
