/* functions.c - turns the steps of a profile's functions into findings.
 *
 * The functions that moved one way at one revision make one change, which goes by the largest. */
#include "service/detect/functions.h"

#include "analysis/function_steps.h"
#include "base/digest.h"
#include "model/unit.h"
#include "store/function_weights.h"

#include <assert.h>
#include <math.h>

enum { MOST_SUSPECTS_NAMED = 10 };
#define FIXING_SHARE 0.7     /* of a regression, that a later step must undo */
#define MOST_CONFIDENCE 0.99 /* a p-value knows nothing of what else changed on the machine */
#define PROVISIONAL_CONFIDENCE 0.5

struct examination {
    const struct profiled_series *series;
    struct detection *detection;
    struct arena *scratch;
    ARRAY(struct top_functions) profiles; /* the mean of each revision */
    ARRAY(struct run_weights) revisions;
    size_t first_found; /* of its changes in the pass */
};

/* Callgrind's profiles are in "events", and their totals are a plain "count". */
static bool convert(const char *unit, const struct test_metric *entry, double *factor)
{
    return unit_convert(unit, entry->unit, factor) ||
           (entry->quantity == QUANTITY_COUNT && strcmp(unit, "events") == 0);
}

static void pool_revision(struct examination *exam, const struct run_weights *runs, size_t count)
{
    struct run_weights revision = runs[0];
    struct top_functions mean = {0};
    double recordings = 0;

    for (size_t i = 0; i < count; i++)
        recordings += (double)runs[i].top.recordings;
    for (size_t i = 0; i < count; i++) {
        double factor = 1;
        if (convert(runs[i].unit, exam->series->entry, &factor))
            top_functions_add(exam->scratch, &mean, &runs[i].top, factor / recordings);
        revision.skips_detection &= runs[i].skips_detection;
        if (runs[i].run_number < revision.run_number)
            revision.run_number = runs[i].run_number;
    }
    if (mean.total > 0) {
        ARRAY_APPEND(exam->scratch, &exam->profiles, mean);
        ARRAY_APPEND(exam->scratch, &exam->revisions, revision);
    }
}

static void pool_revisions(struct examination *exam, const struct weight_history *history)
{
    for (size_t first = 0, end = 0; first < history->count; first = end) {
        while (end < history->count &&
               slice_equal(history->items[end].position, history->items[first].position))
            end++;
        pool_revision(exam, history->items + first, end - first);
    }
}

/* The first profile at or after a position. */
static size_t index_at(const struct examination *exam, struct slice position)
{
    size_t index = exam->revisions.count;

    while (index > 0 && slice_compare(exam->revisions.items[index - 1].position, position) >= 0)
        index--;
    return index;
}

static const char *name_at(const struct examination *exam, size_t index)
{
    return arena_copy(exam->detection->arena, exam->revisions.items[index].revision);
}

/* Where a step was fixed; empty if it was not. Only a stored one knows that by itself. */
static struct slice fix_position(const struct detection *detection, const struct finding *step)
{
    if (!step->change.fixed_revision)
        return (struct slice){0};
    for (size_t i = detection->history.count; i-- > 0;)
        if (strcmp(detection->history.items[i].name, step->change.fixed_revision) == 0)
            return detection->history.items[i].position;
    return step->fixed_position;
}

static bool lies_beside(const struct examination *exam, const struct function_step *step,
                        struct slice position)
{
    if (position.length == 0)
        return false;

    const size_t index = index_at(exam, position);
    return index + 1 >= step->index && index <= step->index + 1;
}

/* Whether a step of the test went the same way, between the same two profiles or next to them.
 * The step that fixes a regression is no finding, and shows only as that fix. */
static bool is_explained(const struct examination *exam, const struct function_step *step)
{
    const struct profiled_series *series = exam->series;

    for (size_t i = 0; i < series->steps.count; i++) {
        const struct finding *total = &series->steps.items[i];
        const struct test_metric *entry =
            catalog_test_metric(exam->detection->catalog, total->change.test, total->change.metric);
        const bool is_fall = step->after < step->before;
        if (!entry ||
            (entry->quantity == QUANTITY_MEMORY) != (series->entry->quantity == QUANTITY_MEMORY))
            continue;
        if (total->is_improvement == is_fall &&
            (lies_beside(exam, step, total->position) ||
             finding_may_be_at(total, exam->revisions.items[step->index].revision)))
            return true;
        if (is_fall && lies_beside(exam, step, fix_position(exam->detection, total)))
            return true;
    }
    return false;
}

/* Marks the regressions that a step down fixes, and tells whether it does no more than that. */
static bool settle_return(const struct examination *exam, const struct function_step *step)
{
    const char *revision = exam->revisions.items[step->index].revision;
    double left = step->before / step->after; /* of the step, as a factor */
    bool is_return = false;

    for (size_t i = exam->detection->found.count; i-- > exam->first_found;) {
        struct finding *earlier = &exam->detection->found.items[i].finding;
        struct change *change = &earlier->change;
        if (earlier->is_improvement ||
            (change->fixed_revision && strcmp(change->fixed_revision, revision) != 0))
            continue;
        for (size_t rank = 0; rank < change->suspects.count; rank++) {
            const struct suspect *suspect = &change->suspects.items[rank];
            if (strcmp(suspect->name, step->function) != 0 ||
                1 - 1 / left < FIXING_SHARE * (1 - suspect->base / suspect->head))
                continue;
            left = suspect->base > 0 ? left * suspect->base / suspect->head : 1;
            is_return = true;
            if (rank == 0)
                change->fixed_revision = name_at(exam, step->index);
        }
    }
    return is_return && 1 / left > FIXING_SHARE;
}

static struct finding finding_of(const struct examination *exam, const struct function_step *step)
{
    struct arena *arena = exam->detection->arena;
    const struct test_metric *entry = exam->series->entry;
    const struct run_weights *head = &exam->revisions.items[step->index];
    const char *revision = name_at(exam, step->index);
    const char *previous = name_at(exam, step->index - 1);

    return (struct finding){
        .change = {.test = entry->test,
                   .metric = entry->metric,
                   .previous_revision = previous,
                   .before = step->before,
                   .after = step->after,
                   .confidence = step->is_provisional ? PROVISIONAL_CONFIDENCE : MOST_CONFIDENCE,
                   .is_provisional = step->is_provisional,
                   .source = {.kind = SUSPECTS_PROFILE,
                              .name = arena_copy(arena, head->event),
                              .unit = entry->unit,
                              .base = previous,
                              .head = revision,
                              .base_run = head[-1].run_number}},
        .type = FINDING_FUNCTION,
        .is_improvement = step->after < step->before,
        .revision = revision,
        .position = {slice_copy(arena, head->position), head->position.length},
    };
}

static struct change *change_for(const struct examination *exam, const struct function_step *step)
{
    struct detection *detection = exam->detection;

    for (size_t i = exam->first_found; i < detection->found.count; i++) {
        struct finding *finding = &detection->found.items[i].finding;
        if (finding->is_improvement == (step->after < step->before) &&
            slice_equal(finding->position, exam->revisions.items[step->index].position))
            return &finding->change;
    }
    ARRAY_APPEND(detection->arena, &detection->found,
                 (struct detected){.finding = finding_of(exam, step)});
    return &detection->found.items[detection->found.count - 1].finding.change;
}

static void add_step(const struct examination *exam, const struct function_step *step)
{
    struct arena *arena = exam->detection->arena;

    assert(step->index < exam->revisions.count && exam->revisions.items);
    if (fabs(step->after - step->before) < exam->series->entry->threshold * step->before ||
        (step->after < step->before && settle_return(exam, step)) || is_explained(exam, step) ||
        (exam->revisions.items[step->index].skips_detection &&
         !exam->detection->suite->examine_all_runs))
        return;

    struct change *change = change_for(exam, step);
    if (change->suspects.count < MOST_SUSPECTS_NAMED)
        ARRAY_APPEND(arena, &change->suspects,
                     (struct suspect){arena_copy(arena, step->function), .base = step->before,
                                      .head = step->after});
}

/* Keeps the stored findings before the profile `first`. A fix from there on must be found again. */
static void keep_settled(const struct examination *exam, size_t first, bool *is_taken)
{
    const struct findings *stored = &exam->series->stored;

    for (size_t i = 0; i < stored->count; i++) {
        const struct slice fixed_at = stored->items[i].fixed_position;
        /* A revision that has been deleted has no position. */
        is_taken[i] = stored->items[i].position.length > 0 &&
                      index_at(exam, stored->items[i].position) < first;
        if (!is_taken[i]) {
            ARRAY_APPEND(exam->detection->arena, &exam->detection->examined, &stored->items[i]);
            continue;
        }
        struct change *change = &detection_keep(exam->detection, &stored->items[i])->change;
        if (fixed_at.length == 0 || index_at(exam, fixed_at) >= first)
            change->fixed_revision = NULL;
    }
}

/* The stored finding of the same function that lies nearest, within `reach` profiles. */
static const struct finding *take_predecessor(const struct examination *exam,
                                              const struct finding *found, size_t reach,
                                              bool *is_taken)
{
    const size_t is = index_at(exam, found->position);

    for (size_t k = 0; k < exam->series->stored.count; k++) {
        const struct finding *stored = &exam->series->stored.items[k];
        if (is_taken[k] || stored->is_improvement != found->is_improvement)
            continue;
        const size_t was = index_at(exam, stored->position);
        const bool is_backfill = was > is && strcmp(stored->change.previous_revision,
                                                    found->change.previous_revision) == 0;
        if ((was > is ? was - is : is - was) <= reach || (reach > 0 && is_backfill)) {
            is_taken[k] = true;
            return stored;
        }
    }
    return NULL;
}

static int64_t evidence_of(struct arena *scratch, const struct change *change)
{
    struct buffer text = buffer_in(scratch);
    uint64_t bits;

    buffer_printf(&text, "%lld;", (long long)change->source.base_run);
    for (size_t i = 0; i < change->suspects.count; i++)
        buffer_printf(&text, "%s %a %a %u;", change->suspects.items[i].name,
                      change->suspects.items[i].base, change->suspects.items[i].head,
                      change->suspects.items[i].line.number);
    memcpy(&bits, digest_of(buffer_slice(&text)).bytes, sizeof bits);
    return (int64_t)(bits >> 1);
}

static struct integers runs_at(const struct examination *exam, const struct weight_history *history,
                               size_t index)
{
    struct integers runs = {0};

    assert(index < exam->revisions.count && exam->revisions.items);
    for (size_t i = 0; i < history->count; i++)
        if (slice_equal(history->items[i].position, exam->revisions.items[index].position))
            ARRAY_APPEND(exam->scratch, &runs, history->items[i].run_id);
    return runs;
}

/* Completes the findings of the pass from `first_new` on. */
static bool add_evidence(const struct examination *exam, const struct weight_history *history,
                         size_t first_new, struct error *err)
{
    for (size_t i = first_new; i < exam->detection->found.count; i++) {
        struct detected *found = &exam->detection->found.items[i];
        const size_t index = index_at(exam, found->finding.position);
        const struct integers base = runs_at(exam, history, index - 1);
        const struct integers head = runs_at(exam, history, index);
        if (!function_finding_locate(exam->detection, found, &base, &head, err))
            return false;
        found->finding.evidence = evidence_of(exam->scratch, &found->finding.change);
    }
    return true;
}

static void pair_up(const struct examination *exam, bool *is_taken)
{
    for (size_t reach = 0; reach <= FURTHEST_MOVE; reach++) {
        for (size_t i = exam->first_found; i < exam->detection->found.count; i++) {
            struct detected *found = &exam->detection->found.items[i];
            if (!found->predecessor)
                found->predecessor = take_predecessor(exam, &found->finding, reach, is_taken);
        }
    }
}

bool profiled_series_examine(const struct profiled_series *series, struct error *err)
{
    struct detection *detection = series->detection;
    const struct test_metric *entry = series->entry;
    struct examination exam = {series, detection, db_arena(detection->db),
                               .first_found = detection->found.count};
    bool *is_taken = ARENA_ARRAY(exam.scratch, bool, series->stored.count);
    struct weight_history history = {0};

    if (isfinite(entry->threshold) &&
        !function_weights_read(detection->db, detection->machine_id, detection->branch,
                               series_key(entry->test, entry->metric), series->from,
                               FUNCTION_STEP_PAST + FUNCTION_STEP_FUTURE, &history, err))
        return false;
    pool_revisions(&exam, &history);

    const size_t changed = index_at(&exam, series->from);
    const size_t first = changed > FUNCTION_STEP_FUTURE ? changed - FUNCTION_STEP_FUTURE : 0;
    const struct function_steps steps =
        function_steps_find(exam.scratch, exam.profiles.items, exam.profiles.count, first);
    keep_settled(&exam, first, is_taken);

    const size_t first_new = detection->found.count;
    for (size_t i = 0; i < steps.count; i++)
        add_step(&exam, &steps.items[i]);
    pair_up(&exam, is_taken);
    return add_evidence(&exam, &history, first_new, err);
}
