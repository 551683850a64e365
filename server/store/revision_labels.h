/* revision_labels.h - the tag and fields that are shown beside a revision's name. */
#pragma once

#include "base/map.h"
#include "store/suites.h"

struct revision_label {
    const char *tag;    /* or NULL */
    const char *fields; /* a JSON object, or NULL */
};

struct revision_labels {
    struct name_map names;
    ARRAY(struct revision_label) labels;
};

/* Reads those of some revisions in one statement. */
bool revision_labels_read(struct db *db, const struct suite *suite, const struct strings *names,
                          struct revision_labels *labels, struct error *err);

/* Empty if the revision has none. */
struct revision_label revision_label_of(const struct revision_labels *labels, const char *name);

/* The two together, for one revision. */
bool revision_label_find(struct db *db, const struct suite *suite, const char *name,
                         struct revision_label *label, struct error *err);

/* Most suites have marked no revision, and knowing that spares a series two round trips. */
struct suite_marks {
    bool may_have_labels; /* tags or fields */
    bool may_have_baselines;
};

/* Shares a round trip with the next statement, and says "may" until then. The result is in the
 * transaction's arena; NULL on failure. */
const struct suite_marks *suite_marks_ask(struct db *db, const struct suite *suite,
                                          struct error *err);

/* The numbers of the revisions whose tag holds the text, in any case. */
bool revisions_search_tags(struct db *db, const struct suite *suite, const char *text,
                           struct integers *numbers, struct error *err);
