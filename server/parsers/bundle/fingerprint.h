/* fingerprint.h - what tells that a file of results has been seen before, whole or in part. */
#pragma once

#include "base/digest.h"
#include "parsers/bundle/preference.h"

/* The start of a file that fingerprint_start() needs. */
enum { FINGERPRINT_START_SIZE = 4096 };

struct fingerprint {
    size_t position;   /* of the uploaded file that is or holds this one */
    const char *place; /* "2/17": that position, then its number in each archive */
    const char *name;  /* without folders and .gz; "" for a raw body */
    const char *test;
    const char *checksum; /* this and the next two are of its unpacked bytes */
    uint64_t size;
    const char *start;
    bool has_timestamps; /* as in struct format */
    bool has_profiles;

    /* These three are the same for all files of the upload that show one recording. */
    struct reading_quality quality;
    double sampled_weight; /* as report_sampled_weight() gives it */
    bool is_counted;
};

struct fingerprints {
    ARRAY_FIELDS(struct fingerprint);
};

/* Short digests of ever longer starts of a file. That of a cut file begins that of the whole. */
const char *fingerprint_start(struct arena *arena, struct slice bytes);

/* Whether the two are one measurement. Exact counts can give equal files twice, so those without
 * timestamps must have one name too, and must not be `declared_distinct` by their sender. */
bool fingerprint_is_same(const struct fingerprint *a, const struct fingerprint *b,
                         bool declared_distinct);

/* Whether they show one recording in two formats, as perf.data and its `perf script` do. Two
 * recordings can weigh the same, but they seldom come in different formats too. */
bool fingerprint_is_other_view(const struct fingerprint *a, const struct fingerprint *b);

/* Whether `part` may be `whole` cut short. Only a digest of the start of `whole` can settle it. */
bool fingerprint_may_begin(const struct fingerprint *part, const struct fingerprint *whole);
