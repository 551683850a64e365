#include "service/ingest/binding.h"

#include "base/number.h"
#include "model/guess.h"
#include "model/report_json.h"
#include "model/unit.h"
#include "store/catalog/catalog_edit.h"
#include "store/jobs.h"

#include <assert.h>
#include <math.h>

/* What the suite lacks. New names are given the slots that they will get once added. */
struct additions {
    struct strings tests;
    ARRAY(struct metric) metrics; /* all of them, by slot: the catalog's, then the new */
    ARRAY(struct test_metric) test_metrics;
    struct test_roles roles;
    bool changes_direction; /* of a series that has been judged */
};

/* A status speaks of the samples with its index, so the failure goes after those that passed. */
static void add_failure_statuses(struct report *report)
{
    if (report->failures.count == 0)
        return;

    const uint32_t metric = report_metric_number(report, SLICE(FAILURE_METRIC));
    size_t *passes = ARENA_ARRAY(report->arena, size_t, report->tests.names.count);

    for (size_t i = 0; i < report->measurements.count; i++) {
        const struct measurement *measurement = report->measurements.items[i];
        if (measurement->metric_number != metric &&
            measurement_size(measurement) > passes[measurement->test_number])
            passes[measurement->test_number] = measurement_size(measurement);
    }
    for (size_t i = 0; i < report->failures.count; i++) {
        const uint32_t test = (uint32_t)report->failures.items[i];
        struct measurement *status = report_measurement_at(report, test, metric, "");
        status->kind = METRIC_STATUS;
        status->samples.count = 0;
        for (size_t place = 0; place <= passes[test]; place++)
            ARRAY_APPEND(report->arena, &status->samples, place == passes[test]);
    }
}

/* lld's benchmark.py names a counter by the word after its value, which under a current perf is
 * the unit of task-clock. */
static const char *stored_metric_name(const struct suite *suite, const struct report *report,
                                      const char *name)
{
    const bool is_alias = strcmp(name, "msec") == 0 && strcmp(suite->name, "link") == 0 &&
                          name_map_find(&report->metrics, SLICE("task-clock")) == MAP_ABSENT;

    return is_alias ? "task-clock" : name;
}

static void bind_tests(const struct report *report, struct binding *binding,
                       struct additions *additions)
{
    for (size_t i = 0; i < report->tests.names.count; i++) {
        const char *name = report->tests.names.items[i].data;
        binding->test_slots[i] = catalog_test_slot(binding->catalog, name);
        if (binding->test_slots[i] == MAP_ABSENT && *name) {
            binding->test_slots[i] =
                (uint32_t)(binding->catalog->tests.count + additions->tests.count);
            ARRAY_APPEND(report->arena, &additions->tests, name);
        }
    }
}

static uint32_t bind_metric(const struct suite *suite, const struct report *report,
                            const struct measurement *measurement, const struct catalog *catalog,
                            struct additions *additions)
{
    const char *name = stored_metric_name(suite, report, measurement->metric);
    const uint32_t slot = catalog_metric_slot(catalog, name);

    if (slot != MAP_ABSENT)
        return slot;
    ARRAY_APPEND(report->arena, &additions->metrics,
                 metric_with_defaults(name, measurement->kind, measurement->unit));
    return (uint32_t)additions->metrics.count - 1;
}

/* A test's first values take the metric's unit if they can, and otherwise keep their own. */
static struct test_metric first_entry(const struct measurement *measurement, uint32_t test,
                                      uint32_t slot, const struct metric *metric)
{
    struct test_metric entry = {.test = test,
                                .metric = slot,
                                .unit = metric->unit,
                                .threshold = NAN,
                                .higher_is_better = metric->higher_is_better,
                                .stated = measurement->direction};
    double probe = 1;

    if (*measurement->unit && !unit_convert(measurement->unit, metric->unit, &probe)) {
        entry.unit = measurement->unit;
        if (*metric->unit)
            entry.higher_is_better = metric_is_better_higher(metric->name, entry.unit);
    }
    return entry;
}

/* Who adds "ms" to a script's bare numbers means the earlier ones too, not the parser's "s". */
static const char *unit_as_written(struct arena *arena, const struct measurement *measurement)
{
    const char *symbol =
        measurement->written_unit ? unit_symbol(arena, slice_of(measurement->written_unit)) : NULL;

    return symbol ? symbol : measurement->unit;
}

static enum meaning meaning_of(const struct measurement *measurement,
                               const struct test_metric *known)
{
    if (measurement->meaning != MEANING_NONE)
        return measurement->meaning;
    return known ? known->meaning : metric_guess_meaning(measurement->metric);
}

/* A reparse calls a renamed test by its new name, which may no longer end as the parser's does. */
static void bind_role(struct arena *arena, const struct measurement *measurement,
                      const struct catalog *catalog, uint32_t slot, struct test_roles *roles)
{
    struct slice prefix = slice_of(measurement->test);

    if (measurement->role == ROLE_NONE || !slice_strip_suffix(&prefix, measurement->role_name) ||
        (slot < catalog->tests.count && catalog->tests.items[slot].role == measurement->role &&
         catalog->tests.items[slot].prefix_length == prefix.length))
        return;
    ARRAY_APPEND(arena, &roles->slots, slot);
    ARRAY_APPEND(arena, &roles->roles, role_names[measurement->role]);
    ARRAY_APPEND(arena, &roles->prefix_lengths, (int64_t)prefix.length);
}

static struct additions find_additions(const struct suite *suite, const struct report *report,
                                       struct binding *binding)
{
    const struct catalog *catalog = binding->catalog;
    struct additions additions = {0};

    bind_tests(report, binding, &additions);
    for (size_t i = 0; i < catalog->metrics.count; i++)
        ARRAY_APPEND(report->arena, &additions.metrics, catalog->metrics.items[i]);
    for (size_t i = 0; i < report->metrics.names.count; i++)
        binding->metric_slots[i] = MAP_ABSENT;

    for (size_t i = 0; i < report->measurements.count; i++) {
        const struct measurement *measurement = report->measurements.items[i];
        const uint32_t test = binding->test_slots[measurement->test_number];
        uint32_t *slot = &binding->metric_slots[measurement->metric_number];
        if (*slot == MAP_ABSENT)
            *slot = bind_metric(suite, report, measurement, catalog, &additions);
        bind_role(report->arena, measurement, catalog, test, &additions.roles);

        /* Values that came without a unit take the first one that is stated. */
        const struct test_metric *known = catalog_test_metric(catalog, test, *slot);
        const bool restates =
            known && direction_merge(known->stated, measurement->direction) != known->stated;
        const enum meaning meaning = meaning_of(measurement, known);
        const bool is_described = measurement->quantity != QUANTITY_OTHER;
        if (known && (*known->unit || !*measurement->unit) && !restates &&
            known->meaning == meaning &&
            (!is_described || known->quantity == measurement->quantity))
            continue;
        assert(additions.metrics.items && *slot < additions.metrics.count);
        const struct metric *metric = &additions.metrics.items[*slot];
        struct test_metric entry = first_entry(measurement, test, *slot, metric);
        if (known) {
            entry.unit = *known->unit ? known->unit : unit_as_written(report->arena, measurement);
            entry.stated = direction_merge(known->stated, measurement->direction);
        }
        entry.meaning = meaning;
        if (is_described)
            entry.quantity = measurement->quantity;
        else if (metric->kind == METRIC_REAL)
            entry.quantity = metric_guess_quantity(metric->name, entry.unit);
        additions.changes_direction |= restates && entry.stated != test_metric_direction(known);
        ARRAY_APPEND(report->arena, &additions.test_metrics, entry);
    }
    return additions;
}

static bool changes_known_tests(const struct additions *additions, const struct catalog *catalog)
{
    for (size_t i = 0; i < additions->test_metrics.count; i++)
        if (additions->test_metrics.items[i].test < catalog->tests.count)
            return true;
    for (size_t i = 0; i < additions->roles.slots.count; i++)
        if ((size_t)additions->roles.slots.items[i] < catalog->tests.count)
            return true;
    return false;
}

static bool add_names(struct db *db, struct suite *suite, const struct additions *additions,
                      struct binding *binding, struct error *err)
{
    const struct catalog *catalog = binding->catalog;

    for (size_t slot = catalog->metrics.count; slot < additions->metrics.count; slot++) {
        const struct metric *metric = &additions->metrics.items[slot];
        if (suite->strict && strcmp(metric->name, FAILURE_METRIC) != 0)
            return error_set(err, ERROR_MALFORMED, 0,
                             "suite \"%s\" is strict and has no metric \"%s\"; add it to the "
                             "suite's schema, or turn \"strict\" off",
                             suite->name, metric->name);
        if (!metric_write(db, suite, (uint32_t)slot, metric, err))
            return false;
        ARRAY_APPEND(db_arena(db), &binding->added_metrics, metric->name);
    }
    binding->added_tests = additions->tests.count;
    if (!tests_add(db, suite, catalog, &additions->tests, NULL, err) ||
        !tests_set_roles(db, suite, &additions->roles, err) ||
        !test_metrics_add(db, suite, additions->metrics.items, additions->test_metrics.items,
                          additions->test_metrics.count, err) ||
        (additions->changes_direction && !job_add_suite_detection(db, suite->id, err)))
        return false;
    binding->catalog =
        additions->tests.count == 0 || changes_known_tests(additions, catalog)
            ? catalog_publish(db, suite, err)
            : catalog_publish_tests(db, suite, catalog->tests.count + additions->tests.count, err);
    return binding->catalog != NULL;
}

/* A hash that happens to be all digits was read as a number. */
static void make_hash(struct arena *arena, struct measurement *measurement)
{
    const bool has_texts = measurement->texts.count == measurement->samples.count;

    if (!has_texts)
        measurement->texts.count = 0;
    for (size_t i = 0; i < measurement->samples.count; i++) {
        if (!has_texts)
            ARRAY_APPEND(arena, &measurement->texts, NULL);
        if (measurement->texts.items[i] || isnan(measurement->samples.items[i]))
            continue;
        struct buffer text = buffer_in(arena);
        buffer_add_double(&text, measurement->samples.items[i]);
        measurement->texts.items[i] = buffer_string(&text);
    }
}

static bool convert_kind(struct arena *arena, struct measurement *measurement,
                         enum metric_kind kind, struct error *err)
{
    if (measurement->kind == kind)
        return true;
    if (measurement->kind == METRIC_HASH)
        return error_set(err, ERROR_CONFLICT, 0,
                         "metric \"%s\" holds numbers, but test \"%s\" gives it text",
                         measurement->metric, measurement->test);
    if (kind == METRIC_HASH)
        make_hash(arena, measurement);
    for (size_t i = 0; kind == METRIC_STATUS && i < measurement->samples.count; i++) {
        const double value = measurement->samples.items[i];
        if (!isnan(value) && value != 0 && value != 1 && value != 2)
            return error_set(err, ERROR_CONFLICT, 0,
                             "metric \"%s\" is a status (0, 1 or 2), but test \"%s\" gives it %g",
                             measurement->metric, measurement->test, value);
    }
    measurement->kind = kind;
    return true;
}

static bool convert_unit(struct measurement *measurement, const char *unit, struct error *err)
{
    if (*measurement->unit && strcmp(measurement->unit, unit) != 0) {
        for (size_t i = 0; i < measurement->samples.count; i++) {
            double *value = &measurement->samples.items[i];
            if (!unit_convert(measurement->unit, unit, value) || isinf(*value))
                return error_set(err, ERROR_CONFLICT, 0,
                                 "metric \"%s\" of test \"%s\" is stored in \"%s\", and a value in "
                                 "\"%s\" cannot be converted; upload it under another test",
                                 measurement->metric, measurement->test, unit, measurement->unit);
        }
    }
    measurement->unit = unit;
    return true;
}

static bool convert_samples(struct report *report, const struct binding *binding, struct error *err)
{
    const struct catalog *catalog = binding->catalog;

    for (size_t i = 0; i < report->measurements.count; i++) {
        struct measurement *measurement = report->measurements.items[i];
        const uint32_t slot = binding->metric_slots[measurement->metric_number];
        const struct test_metric *entry =
            catalog_test_metric(catalog, binding->test_slots[measurement->test_number], slot);
        if (!convert_kind(report->arena, measurement, catalog->metrics.items[slot].kind, err) ||
            !convert_unit(measurement, entry->unit, err))
            return false;
    }
    return true;
}

bool report_bind(struct db *db, struct suite *suite, struct report *report, struct binding *binding,
                 struct error *err)
{
    add_failure_statuses(report);
    *binding = (struct binding){
        .test_slots = ARENA_ARRAY(report->arena, uint32_t, report->tests.names.count),
        .metric_slots = ARENA_ARRAY(report->arena, uint32_t, report->metrics.names.count),
    };

    /* Most uploads bring no new name. One that does looks again once it holds the lock. */
    for (bool is_locked = false;; is_locked = true) {
        binding->catalog = catalog_get(db, suite, err);
        if (!binding->catalog)
            return false;
        const struct additions additions = find_additions(suite, report, binding);
        if (additions.tests.count == 0 && additions.test_metrics.count == 0 &&
            additions.roles.slots.count == 0)
            return convert_samples(report, binding, err);
        if (is_locked)
            return add_names(db, suite, &additions, binding, err) &&
                   convert_samples(report, binding, err);
        if (!suite_lock_names(db, suite, err))
            return false;
    }
}
