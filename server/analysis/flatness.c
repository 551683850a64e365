#include "analysis/flatness.h"

#include "analysis/statistics.h"
#include "analysis/summary.h"

#include <string.h>

/* In squared standard errors: somewhat less than the least that pruning.c asks of one step, and of
 * two that enclose a stretch. As there, it grows with the logarithm of a count above 100. */
#define ONE_STEP 8.5
#define TWO_STEPS 16.0

/* `sums[i]` is the sum of the first i deviations, in units of the noise. */
static bool stands_out(const double *sums, size_t count, size_t from, size_t length, double bar)
{
    const double share = (double)length / (double)count;
    const double excess = sums[from + length] - sums[from] - share * sums[count];

    return excess * excess > bar * (double)length * (1 - share);
}

static bool has_shift(const double *sums, size_t count)
{
    const double growth = fmax(1, log((double)count) / log(100));

    for (size_t length = 3; length + 3 <= count; length++)
        if (stands_out(sums, count, 0, length, growth * ONE_STEP))
            return true;
    for (size_t length = 3; 3 * length < 2 * count; length += length / 3)
        for (size_t from = 1; from + length < count; from += 1 + length / 6)
            if (stands_out(sums, count, from, length, growth * TWO_STEPS))
                return true;
    return false;
}

bool series_is_constant(const double *levels, size_t count, double minimum_step)
{
    double least = levels[0];
    double most = levels[0];

    for (size_t i = 1; i < count; i++) {
        least = levels[i] < least ? levels[i] : least;
        most = levels[i] > most ? levels[i] : most;
    }
    return most == least || most - least < 0.9 * minimum_step * fmax(least, -most);
}

bool series_is_flat(struct arena *scratch, const double *levels, size_t count)
{
    enum { FEWEST = 20 }; /* levels from which the noise can be told */

    if (count < FEWEST)
        return false;

    double *work = ARENA_ARRAY(scratch, double, count + 1);
    for (size_t i = 1; i < count; i++)
        work[i - 1] = fabs(levels[i] - levels[i - 1]);
    const double noise = median_of(work, count - 1) / 0.9539;
    const double centre = median_of(memcpy(work, levels, count * sizeof *work), count);

    /* The newest level can be a provisional step by itself. */
    if (!(fabs(levels[count - 1] - centre) < 4 * noise) || !isfinite(noise))
        return false;
    work[0] = 0;
    for (size_t i = 0; i < count; i++)
        work[i + 1] = work[i] + clip((levels[i] - centre) / noise, 3);
    return !has_shift(work, count);
}
