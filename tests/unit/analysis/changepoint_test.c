#include "analysis/changepoint.h"
#include "analysis/flatness.h"
#include "analysis/run_factor.h"
#include "base/buffer.h"
#include "tests/support/testing.h"

#include <float.h>
#include <math.h>

#define DETECT(arena, ...)                                                                         \
    detect((arena), (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

static struct changepoints detect(struct arena *arena, const double *levels, size_t count)
{
    return changepoint_detect(arena, levels, count, CHANGEPOINT_MINIMUM_STEP);
}

/* About 100, with 1% of noise. */
static double *quiet_series(struct arena *arena, size_t count, uint64_t *seed)
{
    double *levels = ARENA_ARRAY(arena, double, count);

    for (size_t i = 0; i < count; i++)
        levels[i] = 100 + random_normal(seed);
    return levels;
}

static void add_step(double *levels, size_t count, size_t at, double ratio)
{
    for (size_t i = at; i < count; i++)
        levels[i] *= ratio;
}

static struct changepoint only_change(struct changepoints changes, size_t index)
{
    assert_int_equal(changes.count, 1);
    assert_non_null(changes.items);
    assert_int_equal(changes.items[0].index, index);
    return changes.items[0];
}

static void a_level_is_the_trimmed_mean(void **state)
{
    (void)state;
    assert_true(isnan(revision_level(NULL, 0)));
    assert_close(revision_level((double[]){1, 90, 2}, 3), 2);
    assert_close(revision_level((double[]){900, 1, 2, 6, -50}, 5), 3);
    assert_true(revision_level((double[]){0.1, 0.1, 0.1, 0.1, 0.1}, 5) == 0.1);
    assert_true(revision_level((double[]){DBL_MAX, DBL_MAX, DBL_MAX, DBL_MAX}, 4) == DBL_MAX);
}

static void a_doubling_is_found_at_every_length(void **state)
{
    const double levels[] = {4.01, 3.98, 4, 4.03, 3.99, 4, 8.02, 7.98, 8, 8};

    assert_int_equal(detect(*state, levels, 6).count, 0);
    for (size_t count = 7; count <= 10; count++)
        assert_int_equal(only_change(detect(*state, levels, count), 6).provisional, count < 9);

    const struct changepoint change = only_change(detect(*state, levels, 10), 6);
    assert_close(change.before, 4);
    assert_close(change.after, 8);
    assert_close(change.change, 1);
    assert_true(change.confidence >= 0.99 && change.score > 20);
}

static void short_series_show_a_doubling_and_seldom_more(void **state)
{
    uint64_t seed = 6;
    size_t alarms = 0;

    for (int round = 0; round < 1000; round++) {
        const size_t at = 4 + random_next(&seed) % 12;
        const size_t count = at + 1 + random_next(&seed) % 8;
        double *levels = quiet_series(*state, count, &seed);
        size_t hits = 0;

        alarms += detect(*state, levels, count).count;
        add_step(levels, count, at, 2);
        const struct changepoints changes = detect(*state, levels, count);
        for (size_t i = 0; i < changes.count; i++)
            hits += changes.items[i].index == at;
        assert_int_equal(hits, 1);
    }
    assert_in_range(alarms, 0, 10);
}

static void gaps_keep_their_places(void **state)
{
    const struct changepoints changes =
        DETECT(*state, NAN, 5, 5, NAN, 5, 5, INFINITY, NAN, 3, 3, 3, NAN);
    assert_int_equal(only_change(changes, 8).previous, 5);
}

static void any_sign_and_magnitude_gives_the_same_change(void **state)
{
    static const double pairs[][2] = {
        {0, 3},           {3, 0},         {-4, -8},        {-1, 1},
        {1e-310, 2e-310}, {1e307, 1e308}, {1e-300, 1e300}, {-1e308, 1e308},
    };

    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const double a = pairs[i][0];
        const double b = pairs[i][1];
        const struct changepoint change = only_change(DETECT(*state, a, a, a, a, a, b, b, b, b), 5);
        assert_true(change.before == a && change.after == b);
        only_change(DETECT(*state, a, a, a, a, a, b), 5);
        assert_int_equal(DETECT(*state, a, a, a, a, a, a, a).count, 0);
    }
    assert_int_equal(detect(*state, NULL, 0).count, 0);
    assert_int_equal(DETECT(*state, 1, 2).count, 0);
}

static void the_minimum_step_is_a_setting(void **state)
{
    const double counts[] = {1e9, 1e9, 1e9, 1e9, 1e9, 1e9 + 100, 1e9 + 100, 1e9 + 100};

    assert_int_equal(detect(*state, counts, 8).count, 0);
    only_change(changepoint_detect(*state, counts, 8, 0), 5);
    assert_int_equal(changepoint_detect(*state, (double[]){4, 4, 4, 5, 5, 5}, 6, 0.3).count, 0);
}

static void a_gross_change_is_reported_at_once_and_retracted_if_it_was_a_spike(void **state)
{
    uint64_t seed = 1;
    double *levels = quiet_series(*state, 100, &seed);

    levels[60] = 125;
    assert_true(only_change(detect(*state, levels, 61), 60).provisional);
    assert_int_equal(detect(*state, levels, 62).count, 0);

    levels[99] = 130; /* by now the series is known to have spikes */
    assert_int_equal(detect(*state, levels, 100).count, 0);
}

enum noise { PLAIN, SPIKES, TWO_MODES, MEMORY, DRIFT, LOUDER, COARSE, FAILURES, NOISE_COUNT };

static double *noisy_series(struct arena *arena, enum noise noise, size_t step, uint64_t *seed)
{
    double *levels = quiet_series(arena, 300, seed);
    double memory = 0;

    for (size_t i = 0; i < 300; i++) {
        const double z = levels[i] - 100;
        const double chance = random_uniform(seed);
        memory = 0.75 * memory + 0.66 * z;
        const double deviations[NOISE_COUNT] = {
            [PLAIN] = z,
            [SPIKES] = z + 25 * (chance < 0.04),
            [TWO_MODES] = z + 15 * (chance < 0.35),
            [MEMORY] = memory,
            [DRIFT] = z + (double)i / 60,
            [LOUDER] = z * (i < 200 ? 0.5 : 1.5),
            [COARSE] = 3 * round(z / 3),
            [FAILURES] = chance < 0.02 ? -100 : z,
        };
        levels[i] = (100 + deviations[noise]) * (i >= step ? 1.06 : 1);
    }
    return levels;
}

static void steps_are_told_from_every_kind_of_noise(void **state)
{
    uint64_t seed = 2;

    for (enum noise noise = 0; noise < NOISE_COUNT; noise++) {
        size_t hits = 0;
        size_t reports = 0;
        for (size_t round = 0; round < 20; round++) {
            const size_t step = 30 + 12 * round;
            const struct changepoints found =
                detect(*state, noisy_series(*state, noise, step, &seed), 300);
            for (size_t i = 0; i < found.count; i++)
                hits += found.items[i].index + 2 >= step && found.items[i].index <= step + 2;
            reports +=
                found.count + detect(*state, noisy_series(*state, noise, 300, &seed), 300).count;
        }
        assert_in_range(hits, 19, 20);
        assert_in_range(reports - hits, 0, 2);
    }
}

static const char *summary_of(struct arena *arena, struct changepoints changes)
{
    struct buffer text = buffer_in(arena);

    for (size_t i = 0; i < changes.count; i++)
        buffer_printf(&text, "%s%zu:%.0f>%.0f%s", i ? " " : "", changes.items[i].index,
                      changes.items[i].before, changes.items[i].after,
                      changes.items[i].provisional ? "?" : "");
    return buffer_string(&text);
}

static void steps_clear_of_the_noise_are_told_apart_however_close(void **state)
{
    static const struct {
        double between[2];
        const char *expected;
    } cases[] = {{{102, 165}, "8:100>102 9:102>165"},
                 {{120, 120}, "8:100>120 10:120>165"},
                 {{120, 140}, "8:100>120 9:120>140 10:140>165"}};
    uint64_t seed = 8;

    for (size_t c = 0; c < COUNT_OF(cases); c++)
        for (int round = 0; round < 20; round++) {
            double levels[17];
            for (size_t i = 0; i < COUNT_OF(levels); i++)
                levels[i] = (i < 8    ? 100
                             : i < 10 ? cases[c].between[i - 8]
                                      : 165) *
                            (1 + (round ? 0.001 * random_normal(&seed) : 0));
            assert_string_equal(summary_of(*state, detect(*state, levels, COUNT_OF(levels))),
                                cases[c].expected);
        }
}

static void in_exact_counts_every_jump_stands_at_once(void **state)
{
    assert_string_equal(summary_of(*state, DETECT(*state, 100, 100, 100, 100, 110)), "4:100>110");
    assert_string_equal(
        summary_of(*state, DETECT(*state, 900, 900, 900, 900, 900, 990, 900, 900, 900, 900)),
        "5:900>990 6:990>900");

    const struct dense_series allocations = {(double[]){1, 1, 1, 1, 2}, 5, .is_count = true};
    assert_string_equal(summary_of(*state, changepoint_resume(*state, &allocations,
                                                              &(struct changepoint_progress){0})),
                        "4:1>2");

    /* One tick of a coarse timer is no such jump. */
    assert_int_equal(DETECT(*state, 0.12, 0.12, 0.12, 0.12, 0.12, 0.13, 0.12, 0.12).count, 0);
}

static void a_burst_that_returns_is_no_change(void **state)
{
    uint64_t seed = 9;
    double *levels = quiet_series(*state, 60, &seed);

    add_step(levels, 34, 30, 1.3);
    assert_int_equal(detect(*state, levels, 60).count, 0);
}

static void the_likely_range_holds_a_faint_step(void **state)
{
    uint64_t seed = 10;
    size_t exact = 0;
    size_t covered = 0;
    size_t width = 0;

    for (int round = 0; round < 200; round++) {
        double *levels = quiet_series(*state, 100, &seed);
        add_step(levels, 100, 50, 1.02);
        const struct changepoints changes = detect(*state, levels, 100);
        for (size_t i = 0; i < changes.count; i++) {
            exact += changes.items[i].index == 50;
            covered += changes.items[i].earliest <= 50 && changes.items[i].latest >= 50;
            width += changes.items[i].latest - changes.items[i].earliest + 1;
        }
    }
    assert_in_range(exact, 100, 150);
    assert_in_range(covered, 170, 200);
    assert_in_range(width, 200, 800);
}

enum { PEERS = 12, RUNS = 80 };

/* Whole runs vary by 10%, and each test by 1% more. The first `slowed` tests take a step. */
static struct changepoints detect_among_peers(struct arena *arena, size_t row, size_t slowed,
                                              double ratio)
{
    double *levels = ARENA_ARRAY(arena, double, (size_t)PEERS *RUNS);
    size_t *columns = ARENA_ARRAY(arena, size_t, RUNS);
    struct peers peers = {arena, levels, PEERS, .width = RUNS};
    uint64_t seed = 11;

    for (size_t run = 0; run < RUNS; run++) {
        const double pace = exp(0.1 * random_normal(&seed));
        columns[run] = run;
        for (size_t test = 0; test < PEERS; test++)
            levels[test * RUNS + run] =
                pace * (100 + random_normal(&seed)) * (test < slowed && run >= 40 ? ratio : 1);
    }

    const struct dense_series series = {levels + row * RUNS, RUNS,       CHANGEPOINT_MINIMUM_STEP,
                                        .peers = &peers,     .row = row, .columns = columns};
    return changepoint_resume(arena, &series, &(struct changepoint_progress){0});
}

static void peers_show_a_step_that_the_machine_hides(void **state)
{
    const struct changepoint alone = only_change(detect_among_peers(*state, 0, 2, 1.1), 40);

    assert_true(fabs(alone.change - 0.1) < 0.01 && !alone.is_common);
    assert_true(only_change(detect_among_peers(*state, 0, PEERS, 1.6), 40).is_common);
    for (size_t row = 2; row < PEERS; row++)
        assert_int_equal(detect_among_peers(*state, row, 2, 1.1).count, 0);
}

static void a_step_beside_a_common_one_is_its_own(void **state)
{
    double levels[PEERS][RUNS];
    size_t columns[RUNS];
    struct peers peers = {*state, levels[0], PEERS, .width = RUNS};

    for (size_t run = 0; run < RUNS; run++) {
        columns[run] = run;
        for (size_t test = 0; test < PEERS; test++)
            levels[test][run] = run >= (test ? 40 : 38) ? 200 : 100;
    }
    for (size_t row = 0; row < 2; row++) {
        const struct dense_series series = {levels[row], RUNS, .peers = &peers, .row = row,
                                            .columns = columns};
        const struct changepoints changes =
            changepoint_resume(*state, &series, &(struct changepoint_progress){0});
        assert_int_equal(only_change(changes, row ? 40 : 38).is_common, row == 1);
    }
}

/* Each series misses 2% of the revisions, and takes a step of its own. */
static void series_with_different_gaps_share_their_windows(void **state)
{
    enum { SERIES = 40, COLUMNS = 2000, WINDOWS = 3 };
    double *table = ARENA_ARRAY(*state, double, (size_t)SERIES *COLUMNS);
    uint32_t priorities[COLUMNS];
    struct peers peers = {*state, table, SERIES, COLUMNS, .priorities = priorities};
    uint64_t seed = 5;

    for (size_t column = 0; column < COLUMNS; column++) {
        priorities[column] = (uint32_t)(random_uniform(&seed) * UINT32_MAX);
        for (size_t row = 0; row < SERIES; row++) {
            const bool is_gap = column > 0 && column + 1 < COLUMNS && random_uniform(&seed) < 0.02;
            table[row * COLUMNS + column] =
                is_gap ? NAN : (column >= 600 + 20 * row ? 120 : 100) + random_normal(&seed);
        }
    }
    for (size_t row = 0; row < SERIES; row++) {
        double levels[COLUMNS];
        size_t columns[COLUMNS];
        struct dense_series series = {levels,          0,          CHANGEPOINT_MINIMUM_STEP,
                                      .peers = &peers, .row = row, .columns = columns};
        size_t step = 0;
        for (size_t column = 0; column < COLUMNS; column++) {
            levels[series.count] = table[row * COLUMNS + column];
            columns[series.count] = column;
            series.count += !isnan(levels[series.count]);
            step = column < 600 + 20 * row ? series.count : step;
        }
        only_change(changepoint_resume(*state, &series, &(struct changepoint_progress){0}), step);
    }
    assert_in_range(peers.known.count, WINDOWS, 4 * WINDOWS);
}

static void a_smooth_curve_has_no_steps(void **state)
{
    double levels[200];

    for (size_t i = 0; i < 200; i++)
        levels[i] = 100 + (double)i + 10 * sin((double)i / 20);
    assert_int_equal(detect(*state, levels, 200).count, 0);
}

static void a_long_series_has_each_change_once(void **state)
{
    enum { COUNT = 4000 };
    uint64_t seed = 3;

    for (size_t spacing = 8; spacing < COUNT; spacing = spacing * 3 + 1) {
        double *levels = quiet_series(*state, COUNT, &seed);
        for (size_t i = 0; i < COUNT; i++)
            levels[i] *= i / spacing % 2 ? 1.2 : 1;

        const struct changepoints changes = detect(*state, levels, COUNT);
        assert_int_equal(changes.count, (COUNT - 1) / spacing);
        for (size_t i = 0; i < changes.count; i++)
            assert_int_equal(changes.items[i].index, (i + 1) * spacing);
    }
}

static void wild_values_give_orderly_changes(void **state)
{
    static const double wild[] = {0, 1, 1, 1.01, 2, -1, 1e-320, DBL_MAX, -DBL_MAX, 1e12, NAN};
    double levels[80];
    uint64_t seed = 4;

    for (int round = 0; round < 2000; round++) {
        const size_t count = random_next(&seed) % COUNT_OF(levels);
        const size_t choices = 1 + random_next(&seed) % COUNT_OF(wild);
        const double stickiness = random_uniform(&seed);
        for (size_t i = 0; i < count; i++)
            levels[i] = i && random_uniform(&seed) < stickiness
                            ? levels[i - 1]
                            : wild[random_next(&seed) % choices];

        const struct changepoints changes =
            changepoint_detect(*state, levels, count, round % 2 * 0.005);
        for (size_t i = 0; i < changes.count; i++) {
            const struct changepoint *change = &changes.items[i];
            assert_in_range(change->index, i ? change[-1].index + 1 : 1, count - 1);
            assert_true(isfinite(change->before) && isfinite(change->after) && change->change != 0);
            assert_true(change->confidence >= 0 && change->confidence <= 1);
        }
    }
}

static void most_quiet_series_are_flat_and_none_with_a_step(void **state)
{
    static const struct {
        size_t count, fewest_flat;
    } lengths[] = {{100, 240}, {800, 280}};
    uint64_t seed = 5;

    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        const size_t count = lengths[i].count;
        size_t flat = 0;
        for (int round = 0; round < 300; round++) {
            double *levels = quiet_series(*state, count, &seed);
            flat += series_is_flat(*state, levels, count);
            add_step(levels, count, count - 10, 1.03);
            assert_false(series_is_flat(*state, levels, count));
        }
        assert_in_range(flat, lengths[i].fewest_flat, 300);
    }
    assert_true(series_is_constant((double[64]){0}, 64, CHANGEPOINT_MINIMUM_STEP));
}

static void resuming_gives_the_changes_of_the_whole_series(void **state)
{
    enum { COUNT = 3000 };
    uint64_t seed = 6;

    for (int round = 0; round < 6; round++) {
        double *levels = quiet_series(*state, COUNT, &seed);
        struct changepoint_progress progress = {0};
        size_t start = 0;
        size_t settled = 0;
        for (size_t at = 0; (at += 6 + random_next(&seed) % (8U << round)) < COUNT;)
            add_step(levels, COUNT, at, random_uniform(&seed) < 0.5 ? 1.1 : 0.9);

        const struct changepoints whole = detect(*state, levels, COUNT);
        for (size_t count = 600; count <= COUNT; count += 600) {
            const struct changepoints part =
                changepoint_resume(*state,
                                   &(struct dense_series){levels + start, count - start,
                                                          .minimum_step = CHANGEPOINT_MINIMUM_STEP},
                                   &progress);
            const size_t sure = count == COUNT ? part.count : progress.change_count;
            for (size_t i = 0; i < sure; i++, settled++) {
                assert_in_range(settled, 0, whole.count - 1);
                assert_int_equal(start + part.items[i].index, whole.items[settled].index);
                assert_true(part.items[i].after == whole.items[settled].after);
            }
            start += progress.start;
        }
        assert_int_equal(settled, whole.count);
        assert_in_range(start, COUNT - 900, COUNT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_level_is_the_trimmed_mean),
        ARENA_TEST(a_doubling_is_found_at_every_length),
        ARENA_TEST(short_series_show_a_doubling_and_seldom_more),
        ARENA_TEST(gaps_keep_their_places),
        ARENA_TEST(any_sign_and_magnitude_gives_the_same_change),
        ARENA_TEST(the_minimum_step_is_a_setting),
        ARENA_TEST(a_gross_change_is_reported_at_once_and_retracted_if_it_was_a_spike),
        ARENA_TEST(steps_are_told_from_every_kind_of_noise),
        ARENA_TEST(steps_clear_of_the_noise_are_told_apart_however_close),
        ARENA_TEST(in_exact_counts_every_jump_stands_at_once),
        ARENA_TEST(a_burst_that_returns_is_no_change),
        ARENA_TEST(the_likely_range_holds_a_faint_step),
        ARENA_TEST(peers_show_a_step_that_the_machine_hides),
        ARENA_TEST(a_step_beside_a_common_one_is_its_own),
        ARENA_TEST(a_smooth_curve_has_no_steps),
        ARENA_TEST(series_with_different_gaps_share_their_windows),
        ARENA_TEST(a_long_series_has_each_change_once),
        ARENA_TEST(wild_values_give_orderly_changes),
        ARENA_TEST(most_quiet_series_are_flat_and_none_with_a_step),
        ARENA_TEST(resuming_gives_the_changes_of_the_whole_series),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
