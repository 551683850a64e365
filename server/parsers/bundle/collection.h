/* collection.h - the reports of an upload's files, gathered into one.
 *
 * Files of one recording give each figure once. Files of different recordings add samples. */
#pragma once

#include "base/limits.h"
#include "model/report.h"
#include "parsers/bundle/fingerprint.h"

struct member {
    struct report *report; /* in a child of the collection's arena that holds nothing else */
    const char *label;     /* what messages call the file, or "" */
    struct slice test;     /* goes before the report's own names, unless it is empty */
    const char *recording; /* equal for the files of one recording */
    const char *folder;    /* equal for the files of one folder of one archive */
    struct fingerprint print;
};

struct collection;

struct collection *collection_new(struct arena *arena, const struct limits *limits);

/* Takes over the report's arena, and frees it once a better file shows the same recording. The
 * member's texts are borrowed. */
bool collection_add(struct collection *collection, struct member member, struct error *err);

bool collection_is_empty(const struct collection *collection);

/* One for each file that was added, other than an LNT report. They belong to the collection. */
struct fingerprints collection_fingerprints(struct collection *collection);

/* Leaves out a file, by its index among the fingerprints, with all that show its recording.
 * `reason` becomes a warning. */
void collection_leave_out(struct collection *collection, size_t index, const char *reason);

/* Whether two files, by those indexes, give their results together. */
bool collection_joins(const struct collection *collection, size_t a, size_t b);

/* The report of them all, with each whole profile's total as a measurement. NULL on failure. */
struct report *collection_finish(struct collection *collection, struct error *err);
