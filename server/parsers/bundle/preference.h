/* preference.h - which of two files that show one perf recording shows it better. */
#pragma once

#include "model/report.h"

/* Whether the report holds the profiles of perf.data, or of something made from it. */
bool report_shows_perf_samples(const struct report *report);

/* The sum of those profiles, which every whole view of one recording shares; or else 0. */
double report_sampled_weight(const struct report *report);

/* The two merits that are stored with a run, to hold a later reading of its files against. */
struct reading_quality {
    double named_share; /* of the self weight, in functions that have a symbol */
    int64_t nearness;   /* to the recording; 0 unless the report shows perf's samples */
};

struct reading_quality report_quality(const struct report *report);
bool quality_is_better(struct reading_quality a, struct reading_quality b);

/* Positive if `a` is better, negative if `b` is, 0 if nothing tells them apart. Being whole
 * counts most, then symbols, events, call stacks, and nearness to the recording. */
int compare_quality(const struct report *a, const struct report *b);
