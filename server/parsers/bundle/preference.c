#include "parsers/bundle/preference.h"

#include "base/number.h"
#include "symbols/symbols.h"

#include <math.h>

/* Rounding and a report's thresholds move the share of named functions by less than this. */
#define SAME_SHARE 0.005

/* A flat list of names without modules may be of functions, or just of commands. */
#define DOUBTFUL_SHARE 0.5

/* From the furthest from the recording to the recording itself. */
static const char *const views[] = {"folded", "perf-report", "perf-script", "perf-data"};

/* In order of importance; more is better. */
enum { EVENTS, HAS_STACKS, HAS_EXACT_WEIGHTS, HAS_WHOLE_STACKS, NEARNESS, NODES, MERIT_COUNT };

struct quality {
    double named_share; /* of the self weight, in functions that have a symbol */
    size_t merits[MERIT_COUNT];
    bool is_incomplete;
};

static size_t nearness(const struct report *report)
{
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (strcmp(report->format, views[i]) == 0)
            return i + 1;
    return 0;
}

bool report_shows_perf_samples(const struct report *report)
{
    return report->profiles.count > 0 && nearness(report) > 0;
}

double report_sampled_weight(const struct report *report)
{
    double weight = 0;

    for (size_t i = 0; nearness(report) > 0 && i < report->profiles.count; i++) {
        const struct profile *profile = report->profiles.items[i];
        if (profile->is_incomplete || strcmp(profile->unit, "%") == 0)
            return 0;
        weight += profile->total;
    }
    return isfinite(weight) ? weight : 0;
}

/* Without a symbol, a function goes by its address or by a word in brackets. */
static bool has_symbol(const struct profile_function *function)
{
    uint64_t address;

    return function->name[0] != '[' &&
           !(function->name[0] == '0' && slice_to_hex_u64(slice_of(function->name), &address));
}

/* All must agree, since a program may well have a function of its own name. */
static bool is_by_object(const struct profile *profile)
{
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct profile_function *function = &profile->functions.items[i];
        if (has_symbol(function) && strcmp(function->name, function->module) != 0)
            return false;
    }
    return true;
}

static double named_share(const struct profile *profile, bool *has_stacks, bool *has_modules)
{
    double named = 0;

    for (size_t i = PROFILE_ROOT + 1; i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        const struct profile_function *function = &profile->functions.items[node->function];
        *has_stacks |= node->parent != PROFILE_ROOT;
        *has_modules |= *function->module != '\0';
        if (node->self > 0 && has_symbol(function))
            named += node->self;
    }
    return profile->total > 0 && !is_by_object(profile) ? named / profile->total : 0;
}

static struct quality quality_of(const struct report *report)
{
    struct quality quality = {.merits = {[EVENTS] = report->profiles.count}};
    bool has_stacks = false;
    bool has_modules = false;
    bool is_partial = false;

    for (size_t i = 0; i < report->profiles.count; i++) {
        const struct profile *profile = report->profiles.items[i];
        quality.named_share =
            fmax(quality.named_share, named_share(profile, &has_stacks, &has_modules));
        quality.merits[NODES] += profile->nodes.count;
        is_partial |= profile->stacks_are_partial;
        quality.is_incomplete |= profile->is_incomplete;
    }
    quality.named_share = fmin(quality.named_share, symbols_coverage(report));
    if (!has_stacks && !has_modules)
        quality.named_share = fmin(quality.named_share, DOUBTFUL_SHARE);
    quality.merits[HAS_STACKS] = has_stacks;
    /* A report by command has no modules, and only the rounded shares of its trees. */
    quality.merits[HAS_EXACT_WEIGHTS] = has_modules;
    quality.merits[HAS_WHOLE_STACKS] = has_stacks && !is_partial;
    quality.merits[NEARNESS] = nearness(report);
    return quality;
}

struct reading_quality report_quality(const struct report *report)
{
    if (!report_shows_perf_samples(report))
        return (struct reading_quality){0};
    return (struct reading_quality){quality_of(report).named_share, (int64_t)nearness(report)};
}

bool quality_is_better(struct reading_quality a, struct reading_quality b)
{
    if (fabs(a.named_share - b.named_share) > SAME_SHARE)
        return a.named_share > b.named_share;
    return a.nearness > b.nearness;
}

int compare_quality(const struct report *a, const struct report *b)
{
    const struct quality first = quality_of(a);
    const struct quality second = quality_of(b);

    if (first.is_incomplete != second.is_incomplete)
        return first.is_incomplete ? -1 : 1;
    if (fabs(first.named_share - second.named_share) > SAME_SHARE)
        return first.named_share > second.named_share ? 1 : -1;
    for (size_t i = 0; i < MERIT_COUNT; i++)
        if (first.merits[i] != second.merits[i])
            return first.merits[i] > second.merits[i] ? 1 : -1;
    return 0;
}
