#include "analysis/drift.h"

#include "analysis/gradual.h"
#include "analysis/ramp.h"
#include "analysis/statistics.h"
#include "base/sort.h"

enum {
    SHORTEST_DRIFT = 10, /* moves */
    LONGEST_PAUSE = 10,  /* revisions between two parts of one drift */
    SMOOTHING = 8,       /* revisions in a running mean */
    END_DOUBT = 5,       /* revisions by which a fitted end may fall short */
    DRIFT_DIGITS = 7,
    LAST_STEPS = 2, /* before each of which a faint drift is sought again */
};

#define LEAST_STEPS 4.0  /* the smallest drift, in minimum steps */
#define LEAST_SPREAD 2.0 /* of the running means, in mean moves; 100 of noise stay below it */
#define TURN 3.0         /* times the wander: a move back that ends a rise or a fall */
#define TURN_SHARE 0.5   /* of that rise or fall, likewise */
#define LEAST_HEIGHT 3.0 /* times the wander */
#define LEAST_SCORE 24.0 /* that height, times the root of the length */
#define CONFIDENCE 0.9   /* not calibrated: no labelled history has drifts */

struct search {
    struct arena *arena;
    const struct dense_series *series;
    size_t start;
    struct gradual gradual;
    ARRAY(struct ramp) ramps; /* in order */
};

static double least_drift(const struct dense_series *series)
{
    return fmax(LEAST_STEPS * series->minimum_step, series->threshold);
}

static bool may_drift(const double *levels, size_t count, double least_change)
{
    const size_t width = MIN(SMOOTHING, count / 3);
    /* The range of noise grows as the root of the logarithm of its length. */
    const double spread = LEAST_SPREAD * sqrt(fmax(1, log((double)count) / log(100)));
    double least = INFINITY, most = -INFINITY, sum = levels[0], moves = 0;

    for (size_t i = 1; i < count; i++) {
        moves += fabs(levels[i] - levels[i - 1]);
        sum += levels[i] - (i >= width ? levels[i - width] : 0);
        if (i + 1 >= width) {
            least = MIN(least, sum);
            most = MAX(most, sum);
        }
    }
    return (most - least) / (double)width > spread * moves / (double)count &&
           most - least > least_change / 2 * fmin(fabs(least), fabs(most));
}

static double height_of(const struct ramp *ramp)
{
    return ramp->slope * (double)(ramp->last - ramp->first);
}

static double level_on(const struct search *search, const struct ramp *ramp, size_t at)
{
    return gradual_level(&search->gradual, ramp_at(ramp, at), at);
}

/* Without the steps inside it. */
static double own_change(const struct search *search, const struct ramp *ramp)
{
    return relative_change(level_on(search, ramp, ramp->first),
                           gradual_level(&search->gradual, ramp_at(ramp, ramp->last), ramp->first));
}

static double score_of(const struct search *search, const struct ramp *ramp)
{
    return fabs(height_of(ramp)) / search->gradual.wander *
           sqrt((double)(ramp->last - ramp->first));
}

/* The step that takes back most of what a ramp has gained until then, and so ends it; or 0. */
static size_t undoing_step(const struct gradual *gradual, const struct ramp *ramp)
{
    double undone = 0;

    for (size_t at = ramp->first + 1; at <= ramp->last; at++) {
        undone -= gradual->jumps[at] / ramp->slope;
        if (2 * undone > (double)(at - ramp->first))
            return at;
    }
    return 0;
}

/* Where one ramp does not describe the values, two with a pause between them may. */
// NOLINTNEXTLINE(misc-no-recursion): each call has fewer values, and a window has few
static void find_ramps(struct search *search, size_t from, size_t to)
{
    const struct gradual *gradual = &search->gradual;

    if (to < from + SHORTEST_DRIFT)
        return;

    const struct ramp ramp = ramp_fit(search->arena, gradual->values, from, to);
    if (fabs(height_of(&ramp)) < LEAST_HEIGHT * gradual->wander ||
        fabs(own_change(search, &ramp)) < least_drift(search->series))
        return;

    const size_t undone_at = undoing_step(gradual, &ramp);
    if (!undone_at && ramp.last - ramp.first >= SHORTEST_DRIFT &&
        score_of(search, &ramp) >= LEAST_SCORE &&
        ramp_beats_steps(search->arena, &ramp, gradual->values, from, to)) {
        find_ramps(search, from, ramp.first);
        ARRAY_APPEND(search->arena, &search->ramps, ramp);
        find_ramps(search, ramp.last, to);
        return;
    }

    const size_t split = undone_at ? undone_at : (ramp.first + ramp.last + 1) / 2;
    find_ramps(search, from, split - 1);
    find_ramps(search, split, to);
}

static double running_mean(const struct gradual *gradual, size_t at)
{
    const size_t reach = MIN(MIN(at, gradual->count - 1 - at), SMOOTHING / 2);
    double sum = 0;

    for (size_t i = at - reach; i <= at + reach; i++)
        sum += gradual->values[i];
    return sum / (double)(2 * reach + 1);
}

/* Searches each rise and each fall by itself. */
static void search_between_turns(struct search *search)
{
    const struct gradual *gradual = &search->gradual;
    const double turn = fmax(TURN * gradual->wander, search->series->minimum_step);
    double furthest = running_mean(gradual, SMOOTHING / 2);
    double origin = furthest;
    double direction = 0;
    size_t from = 0, furthest_at = 0;

    for (size_t at = SMOOTHING / 2; at + SMOOTHING / 2 < gradual->count; at++) {
        const double move = running_mean(gradual, at) - furthest;
        if (move * direction <= 0 && fabs(move) <= fmax(turn, TURN_SHARE * fabs(furthest - origin)))
            continue;
        if (move * direction < 0) {
            find_ramps(search, from, furthest_at);
            from = furthest_at;
            origin = furthest;
        }
        direction = copysign(1, move);
        furthest += move;
        furthest_at = at;
    }
    find_ramps(search, from, gradual->count - 1);
}

static struct changepoint drift_of(const struct search *search, const struct ramp *ramp)
{
    struct changepoint drift = {
        .is_drift = true,
        .previous = search->start + ramp->first,
        .index = search->start + ramp->last,
        .earliest = search->start + ramp->first + 1,
        .latest = search->start + ramp->last,
        .before = round_to_digits(level_on(search, ramp, ramp->first), DRIFT_DIGITS),
        .after = round_to_digits(level_on(search, ramp, ramp->last), DRIFT_DIGITS),
        .score = score_of(search, ramp),
        .confidence = CONFIDENCE,
    };

    drift.change = relative_change(drift.before, drift.after);
    return drift;
}

bool drift_join(struct changepoint *drift, const struct changepoint *later)
{
    const bool is_rise = drift->after > drift->before;
    const double halfway = drift->before / 2 + drift->after / 2;

    if (is_rise != (later->after > later->before) ||
        later->previous > drift->index + LONGEST_PAUSE ||
        (later->previous >= drift->index && is_rise != (later->before > halfway)))
        return false;
    if (later->index > drift->index && is_rise == (later->after > drift->before)) {
        drift->index = drift->latest = later->index;
        drift->to = later->to;
        drift->after = later->after;
        drift->change = relative_change(drift->before, drift->after);
        drift->score = fmax(drift->score, later->score);
    }
    return true;
}

/* Whether a step is more than a part of a ramp. If it lies on one, its levels become those right
 * beside it, since the medians further out hold some of the drift. */
static bool stands_apart(const struct search *search, const struct ramp *ramp,
                         struct changepoint *step)
{
    const size_t at = step->index - search->start;
    const bool is_inside = at > ramp->first && at <= ramp->last;

    if (at + END_DOUBT <= ramp->first || at > ramp->last + END_DOUBT || at >= search->gradual.count)
        return true;
    if (search->gradual.jumps[at] == 0) {
        const size_t from = step->from - search->start;
        const size_t to = MIN(step->to - search->start, search->gradual.count - 1);
        const double explained = level_on(search, ramp, to) - level_on(search, ramp, from);
        return explained / (step->after - step->before) < 0.5;
    }
    if (is_inside && step->before != search->series->levels[step->previous]) {
        step->before = round_to_digits(level_on(search, ramp, at - 1), DRIFT_DIGITS);
        step->after = round_to_digits(level_on(search, ramp, at), DRIFT_DIGITS);
        step->change = relative_change(step->before, step->after);
    }
    return step->before != step->after;
}

static void remove_parts(const struct search *search, const struct ramp *ramp,
                         struct changepoints *steps)
{
    size_t kept = 0;

    for (size_t i = 0; i < steps->count; i++)
        if (stands_apart(search, ramp, &steps->items[i]))
            steps->items[kept++] = steps->items[i];
    steps->count = kept;
}

static bool has_step_at(const struct changepoints *steps, size_t index)
{
    for (size_t i = 0; i < steps->count; i++)
        if (steps->items[i].index == index)
            return true;
    return false;
}

/* The jumps on a ramp and at its ends that are not among the steps yet. */
static void add_missed_steps(const struct search *search, const struct ramp *ramp,
                             struct changepoints *steps)
{
    const struct gradual *gradual = &search->gradual;

    for (size_t at = MAX(ramp->first, 1); at < MIN(ramp->last + END_DOUBT, gradual->count); at++) {
        const size_t index = search->start + at;
        if (gradual->jumps[at] == 0 || has_step_at(steps, index))
            continue;

        const double before = search->series->levels[index - 1];
        const double after = search->series->levels[index];
        if ((after - before) * gradual->jumps[at] > 0)
            ARRAY_APPEND(search->arena, steps,
                         (struct changepoint){index, index - 1, index - 1, index, before, after,
                                              .change = relative_change(before, after),
                                              .score = fabs(gradual->jumps[at]) / gradual->noise,
                                              .confidence = CONFIDENCE, .earliest = index,
                                              .latest = index, .location = {index, 1, {1}}});
    }
}

/* The level before a step is a median, which lags behind a ramp that ended shortly before. */
static void rebase_next_step(const struct search *search, const struct ramp *ramp,
                             struct changepoints *steps)
{
    const size_t last = search->start + ramp->last;
    size_t next = 0;

    while (next < steps->count && steps->items[next].index <= last)
        next++;
    if (next == steps->count || steps->items[next].index > last + LONGEST_PAUSE)
        return;

    struct changepoint *step = &steps->items[next];
    const double before = round_to_digits(level_on(search, ramp, ramp->last), DRIFT_DIGITS);
    if (step->before != search->series->levels[step->previous] &&
        (step->after - before) * (step->after - step->before) > 0) {
        step->before = before;
        step->change = relative_change(before, step->after);
    }
}

/* Sets how far the levels at its two ends hold. */
static void set_extent(struct changepoint *drift, const struct changepoints *changes, size_t from,
                       size_t to)
{
    for (size_t i = 0; i < changes->count; i++) {
        const struct changepoint *other = &changes->items[i];
        from = other->index <= drift->previous ? MAX(from, other->index) : from;
        to = other->previous >= drift->index ? MIN(to, other->previous) : to;
    }
    drift->from = from;
    drift->to = to;
}

static int compare_beginnings(const void *left, const void *right)
{
    const struct changepoint *a = left;
    const struct changepoint *b = right;

    return a->previous != b->previous ? (a->previous > b->previous) - (a->previous < b->previous)
                                      : b->is_drift - a->is_drift;
}

static struct search search_ramps(struct arena *arena, const struct dense_series *series,
                                  size_t start, size_t end, const struct changepoints *steps)
{
    struct search search = {.arena = arena, .series = series, .start = start};

    if (end - start > SHORTEST_DRIFT &&
        may_drift(series->levels + start, end - start, least_drift(series))) {
        search.gradual = gradual_part(arena, series, start, end, steps);
        search_between_turns(&search);
    }
    return search;
}

void find_drifts(struct arena *arena, const struct dense_series *series, size_t start, size_t end,
                 struct changepoints *changes)
{
    struct search search = search_ramps(arena, series, start, end, changes);
    struct changepoints earlier = *changes;

    /* A step can spoil the fit of a faint drift that stood before it came. */
    for (size_t i = 0; search.ramps.count == 0 && i < LAST_STEPS && earlier.count > 0; i++) {
        earlier.count--;
        search = search_ramps(arena, series, start, changes->items[earlier.count].index, &earlier);
    }
    if (search.ramps.count == 0)
        return;
    for (size_t i = 0; i < search.ramps.count; i++)
        remove_parts(&search, &search.ramps.items[i], changes);
    for (size_t i = 0; i < search.ramps.count; i++)
        rebase_next_step(&search, &search.ramps.items[i], changes);
    for (size_t i = 0; i < search.ramps.count; i++)
        add_missed_steps(&search, &search.ramps.items[i], changes);

    const size_t step_count = changes->count;
    for (size_t i = 0; i < search.ramps.count; i++) {
        const struct changepoint drift = drift_of(&search, &search.ramps.items[i]);
        if (isfinite(drift.after - drift.before) && drift.after != drift.before &&
            (changes->count == step_count ||
             !drift_join(&changes->items[changes->count - 1], &drift)))
            ARRAY_APPEND(arena, changes, drift);
    }
    for (size_t i = step_count; i < changes->count; i++)
        set_extent(&changes->items[i], changes, start, end == series->count ? SIZE_MAX : end - 1);
    ARRAY_SORT(changes, compare_beginnings);
}
