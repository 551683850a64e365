#include "analysis/adjustment.h"

#include <math.h>
#include <sys/param.h>

enum {
    FEWEST_LEVELS = 10,
    FEWEST_LEVELS_FOR_TWIN = 30, /* among fewer, some peer is alike by chance */
    MOST_QUARTERS = 8,           /* of the factor that a series may have in it */
};

#define LEAST_GAIN 0.05    /* in steadiness */
#define LEAST_LIKENESS 0.4 /* the share of the variance that a twin must explain */

/* Steps hardly show in the moves from one revision to the next, so all is fitted on those. */
static void take_moves(const struct dense_series *series, const struct run_factor *factor,
                       const double *noise, double *moves)
{
    for (size_t i = 1; i < series->count; i++)
        moves[i] = noise[series->columns[i] - factor->first] -
                   noise[series->columns[i - 1] - factor->first];
}

static double roughness(const double *moves, const double *common, size_t count, double load)
{
    double sum = 0;

    for (size_t i = 1; i < count; i++)
        sum += fabs(moves[i] - load * common[i]);
    return sum;
}

/* Spares most series of a steady machine their logarithms. Roughness is convex in the load, so it
 * falls no faster than it does at first, and that rate needs only the signs of the moves. */
static bool may_gain(const double *levels, const double *common, size_t count)
{
    double largest = fabs(levels[0]);
    double distance = 0;
    double rate = 0;

    for (size_t i = 1; i < count; i++) {
        const double move = fabs(levels[i]) - fabs(levels[i - 1]);
        largest = MAX(largest, fabs(levels[i]));
        distance += fabs(move);
        rate += common[i] * ((move > 0) - (move < 0));
    }
    return rate * MOST_QUARTERS / 4 > LEAST_GAIN * distance / largest;
}

/* How much of the factor the series has in it. Roughness is convex in that. */
static double best_load(const double *moves, const double *common, size_t count)
{
    const double plain = roughness(moves, common, count, 0);
    double least = plain;
    double load = 0;

    for (int quarters = 1; quarters <= MOST_QUARTERS; quarters++) {
        const double rough = roughness(moves, common, count, quarters / 4.0);
        if (!(rough < least))
            break;
        least = rough;
        load = quarters / 4.0;
    }
    return least < (1 - LEAST_GAIN) * plain ? load : 0;
}

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The peer whose remainder is most like that of the series, and how much of it the series has. */
struct twin {
    const double *noise;
    double load;
};

static struct twin find_twin(const struct dense_series *series, const struct run_factor *factor,
                             const double *moves, double *work)
{
    double most = LEAST_LIKENESS * dot(moves, moves, series->count);
    struct twin twin = {factor->noise, 0};

    for (size_t i = 0; i < factor->remainders.count && series->count >= FEWEST_LEVELS_FOR_TWIN;
         i++) {
        const struct remainder *remainder = &factor->remainders.items[i];
        take_moves(series, factor, remainder->noise, work);
        const double product = dot(moves, work, series->count);
        const double load = product / dot(work, work, series->count);
        if (remainder->row != series->row && load * product > most) {
            most = load * product;
            twin = (struct twin){remainder->noise, load};
        }
    }
    return twin;
}

double *adjusted_levels(struct arena *arena, const struct run_factor *factor,
                        const struct dense_series *series)
{
    const size_t count = series->count;

    if (!factor->noise || count < FEWEST_LEVELS)
        return NULL;

    double *work = ARENA_ARRAY(arena, double, count);
    take_moves(series, factor, factor->noise, work);
    if (!may_gain(series->levels, work, count))
        return NULL;

    double *moves = ARENA_ARRAY(arena, double, count);
    for (size_t i = 1; i < count; i++)
        moves[i] = log(series->levels[i] / series->levels[i - 1]);

    /* A zero, or a change of sign, makes the roughness no number, and the load 0. */
    const double load = best_load(moves, work, count);
    if (load == 0)
        return NULL;
    for (size_t i = 1; i < count; i++)
        moves[i] -= load * work[i];

    const struct twin twin = find_twin(series, factor, moves, work);
    for (size_t i = 0; i < count; i++) {
        const size_t k = series->columns[i] - factor->first;
        work[i] = series->levels[i] * exp(-load * factor->noise[k] - twin.load * twin.noise[k]);
        if (!isfinite(work[i]))
            return NULL;
    }
    return work;
}
