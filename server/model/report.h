/* report.h - what every parser produces, and all that the rest of the program sees of a file.
 *
 * A report lives in one arena. Its functions copy the texts they are given and repair their
 * UTF-8, so a parser can pass slices of the current line. Parts stay in order of first sight,
 * and pointers to them stay valid. `test` is relative: "" is the test that the upload names. */
#pragma once

#include "base/map.h"
#include "model/profile.h"

#include <jansson.h>

enum metric_kind {
    METRIC_REAL,
    METRIC_STATUS, /* 0 pass, 1 fail, 2 expected failure */
    METRIC_HASH,   /* text */
};

enum { STATUS_FAIL = 1 };

/* What a measurement measures. */
enum quantity {
    QUANTITY_OTHER,
    QUANTITY_TIME,
    QUANTITY_MEMORY, /* bytes that a heap profile can explain */
    QUANTITY_SIZE,   /* any other bytes: of code, of a copy */
    QUANTITY_RATE,
    QUANTITY_COUNT,
};

/* What detection must know of a measurement beyond its quantity. */
enum meaning {
    MEANING_NONE,
    MEANING_INSTRUCTIONS,  /* the count of those that ran */
    MEANING_SAMPLED_TOTAL, /* of a sampled profile: one figure for each recording */
    MEANING_HEAP_PEAK,     /* one of several views of the same peak of memory */
};

/* What part a test plays in the test that was uploaded. */
enum test_role {
    ROLE_NONE,
    ROLE_KERNEL, /* of a GPU */
    ROLE_COPY,   /* a GPU's memcpy or memset, or a move of unified memory */
    ROLE_TAG,    /* a span that SystemTap timed */
};

/* Which way a measurement is better, as far as its parser can say. */
enum direction {
    DIRECTION_UNSTATED, /* the usual rule holds: see model/guess.h */
    DIRECTION_LOWER,
    DIRECTION_HIGHER,
    DIRECTION_UNKNOWN, /* it may be either, so no change is called a regression */
};

/* What two statements come to: the later one, unless it says less. */
static inline enum direction direction_merge(enum direction earlier, enum direction later)
{
    const bool says_less = later == DIRECTION_UNSTATED ||
                           (later == DIRECTION_UNKNOWN && earlier != DIRECTION_UNSTATED);

    return says_less ? earlier : later;
}

/* Samples with the same index in one test's measurements belong together, so a place can be
 * empty: NaN among the numbers, NULL among the texts. */
struct measurement {
    const char *test;
    const char *metric;
    const char *unit;
    const char *written_unit; /* what the user wrote for `unit`, or NULL */
    uint32_t test_number;     /* in report->tests */
    uint32_t metric_number;
    enum metric_kind kind;
    enum direction direction;
    enum quantity quantity; /* QUANTITY_OTHER leaves it to model/guess.h */
    enum meaning meaning;   /* MEANING_NONE does likewise */
    enum test_role role;    /* of its test... */
    const char
        *role_name; /* ...and the end of the test's name that goes with that: "kernel/saxpy" */
    struct doubles samples; /* unless the kind is METRIC_HASH... */
    struct strings texts;   /* ...which has these */
};

struct timeline {
    const char *test;
    const char *name;
    const char *unit;
    const char *x_unit;
    struct doubles x;
    struct doubles y;
};

struct cell {
    const char *text; /* or NULL, and then... */
    double number;    /* ...this, or NaN for an empty cell */
};

struct table {
    const char *test;
    const char *name;
    const char *title; /* what its file calls it, or NULL */
    struct strings columns;
    ARRAY(struct cell) cells; /* row after row */
};

struct warning {
    size_t line; /* or 0 */
    const char *message;
    bool is_about_upload; /* and not about its files */
};

/* What an LNT report says about where it belongs. The report's arena owns the JSON objects. */
struct submission {
    int version;                /* 0, 1 or 2 */
    const char *suite;          /* the `tag` of versions 0 and 1, the `schema` of 2, or NULL */
    const char *machine;        /* its name */
    json_t *machine_parameters; /* without name and id */
    json_t *run_parameters;     /* with the order fields, without the times and ignored keys */
    int64_t start_time;         /* or TIMESTAMP_NONE */
    int64_t end_time;
};

/* How one process's figure combines with those of the other processes of its run. */
struct pooling {
    enum { POOL_SUM, POOL_LEAST, POOL_MOST, POOL_MEAN } rule;
    double weight; /* of a mean */
};

/* A file that shows one process, of a run that may have had more. */
struct process {
    uint64_t id;            /* 0 for any other file, and where... */
    bool id_is_in_name;     /* ...only the file's name has it, as in "cachegrind.out.4711" */
    const char *piece_mark; /* or NULL: ends the name of one of a process's files, as ".1-02" */
    ARRAY(struct pooling) poolings; /* by measurement; each has one sample */
};

struct report {
    struct arena *arena;
    const char *format;
    json_t *meta; /* an object of strings: command, CPU, kernel... */
    ARRAY(struct measurement *) measurements;
    ARRAY(struct timeline *) timelines;
    ARRAY(struct profile *) profiles;
    ARRAY(struct table *) tables;
    struct integers failures; /* the tests that failed, by number in `tests`, each once */
    ARRAY(struct warning) warnings;
    size_t warnings_left_out;
    struct submission *submission; /* NULL unless this is an LNT report */
    struct process process;
    bool measures_profile_totals; /* under their events' names, so none needs "<event>-total" */
    bool profiles_show_heap_peak; /* so that their totals are exact, and not sampled */

    struct name_map tests; /* of all four kinds of part */
    struct name_map metrics;

    struct name_map other_names; /* private */
    uint32_t ordered_count;      /* of the first measurements, whose test and metric numbers rise */
    struct key_map measurement_numbers; /* of the others */
    struct key_map timeline_numbers;
    struct key_map profile_numbers;
    struct key_map table_numbers;
    struct key_map failure_numbers;
};

struct report *report_new(struct arena *arena);

/* Records a fact about the run, replacing an earlier one with that key. */
void report_set_meta(struct report *report, const char *key, struct slice value);

/* Past a few hundred warnings, the rest are only counted. */
void report_warn(struct report *report, size_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* For what was sent beside the files, such as a parameter. Parsing them again cannot give such a
 * warning, so the run keeps it; nor do the files' warnings crowd it out. */
void report_warn_of_upload(struct report *report, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds a sample, converted to the measurement's unit if it has one already. A value that has no
 * name, is not finite, or whose unit does not convert, is left out with a warning, and the result
 * is NULL. */
struct measurement *report_add_sample(struct report *report, struct slice test, struct slice metric,
                                      const char *unit, double value);

/* What the format tells of a measurement, which may be NULL. The test's role begins after
 * `prefix_length` bytes of its name. */
void measurement_state(struct measurement *measurement, enum quantity quantity,
                       enum direction direction);
void measurement_state_meaning(struct measurement *measurement, enum meaning meaning);
void measurement_state_role(struct measurement *measurement, enum test_role role,
                            size_t prefix_length);

/* Keeps the first spelling that the parser has converted to the measurement's unit. */
void measurement_state_written_unit(struct report *report, struct measurement *measurement,
                                    struct slice spelling);

/* Takes over what is stated of `from`, whose arena must last as long. */
void measurement_inherit(struct measurement *into, const struct measurement *from);

/* Records that a benchmark failed, and warns "TEST: REASON". It is stored as failed, and a
 * comparison with a run in which it passed says `regressed`. Add no figures of the attempts that
 * failed. A benchmark that was skipped has not failed, and needs only report_warn(). */
void report_fail(struct report *report, size_t line, struct slice test, const char *reason, ...)
    __attribute__((format(printf, 4, 5)));

/* report_fail() without the warning, for copying a report. */
void report_add_failure(struct report *report, struct slice test);

/* These four find a part by its test and name, or add an empty one with the given units. */
struct measurement *report_measurement(struct report *report, struct slice test,
                                       struct slice metric, const char *unit);
struct timeline *report_timeline(struct report *report, struct slice test, struct slice name,
                                 const char *unit, const char *x_unit);
struct profile *report_profile(struct report *report, struct slice test, struct slice event,
                               const char *unit);
struct table *report_table(struct report *report, struct slice test, struct slice name);

/* report_measurement() in steps, for a parser that meets each name many times. */
uint32_t report_test_number(struct report *report, struct slice test);
uint32_t report_metric_number(struct report *report, struct slice metric);
struct measurement *report_measurement_at(struct report *report, uint32_t test_number,
                                          uint32_t metric_number, const char *unit);

/* NULL if there is none. */
struct measurement *report_find_measurement(const struct report *report, struct slice test,
                                            struct slice metric);

/* Whether every measurement, failure and profile says which test it belongs to. */
bool report_names_its_tests(const struct report *report);

/* Points whose x or y is not finite are left out. */
void timeline_add(struct report *report, struct timeline *timeline, double x, double y);

/* Name all the columns first, then add the cells row by row. */
void table_add_column(struct report *report, struct table *table, struct slice name);
void table_add_text(struct report *report, struct table *table, struct slice text);
void table_add_number(struct report *report, struct table *table, double number);

static inline size_t table_row_count(const struct table *table)
{
    return table->columns.count ? table->cells.count / table->columns.count : 0;
}

static inline size_t measurement_size(const struct measurement *measurement)
{
    return measurement->kind == METRIC_HASH ? measurement->texts.count : measurement->samples.count;
}
