/* action_benchmark.c - the list of {name, unit, value} that github-action-benchmark takes from a
 * custom tool. */
#include "model/guess.h"
#include "model/unit.h"
#include "parsers/text/json_documents.h"

/* "ms", "ns/op" or "ns/iter". */
static bool find_time(struct slice unit, struct unit *found)
{
    if (!slice_strip_suffix(&unit, "/op"))
        slice_strip_suffix(&unit, "/iter");
    return unit_find_users(unit, found) && strcmp(found->base, "s") == 0;
}

/* The workflow sets the direction, and the file does not, so the unit must tell it. Lower is
 * only the usual rule, and must not overturn what an imported history has stated. */
static enum direction direction_of(const char *unit)
{
    return unit_is_per_time(slice_of(unit)) || metric_is_better_higher(unit, unit)
               ? DIRECTION_HIGHER
               : DIRECTION_UNSTATED;
}

static void add_entry(struct report *report, struct arena *scratch, const char *test,
                      const json_t *entry)
{
    const struct slice written = slice_trim(slice_of(json_string_at(entry, "unit")));
    const char *unit = slice_copy(scratch, written);
    double value;
    struct unit found;
    const bool is_time = find_time(written, &found);

    if (!json_to_number(json_value_at(entry, "value"), &value)) {
        report_warn(report, 0, "%s: \"value\" is not a finite number and was left out", test);
        return;
    }
    if (is_time || unit_find_users(written, &found)) {
        value = unit_apply(found, PREFIXES_DECIMAL, value);
        unit = found.base;
    }

    struct measurement *measurement = report_add_sample(
        report, slice_of(test), is_time ? SLICE("real_time") : SLICE("value"), unit, value);
    measurement_state(measurement, QUANTITY_OTHER, direction_of(unit));
    measurement_state_written_unit(report, measurement, written);
}

static bool read_document(struct report *report, struct arena *scratch, const json_t *document,
                          struct error *err)
{
    const struct json_values entries = json_values_at(scratch, document, "[]");
    const char **tests = json_require_names(scratch, entries, "name", err);

    for (size_t i = 0; tests && i < entries.count; i++)
        add_entry(report, scratch, tests[i], entries.items[i]);
    return tests != NULL;
}

static bool parse(struct parse_job *job, struct error *err)
{
    return json_documents_read(job, "[].value", read_document, err);
}

static bool has_names(struct slice document)
{
    return json_kinds_at(document, "[].name") & KIND_STRING;
}

static bool has_names_and_units(struct slice document)
{
    return has_names(document) && json_kinds_at(document, "[].unit");
}

/* Any program may print such a list, so among other output a tool's signature comes first. */
static bool detect(struct slice head)
{
    return json_text_is_documents(head) &&
           json_text_has_document(head, "[].value", KIND_BARE | KIND_STRING, has_names_and_units);
}

static bool guess(struct slice head)
{
    return json_text_has_document(head, "[].value", KIND_BARE | KIND_STRING, has_names_and_units) ||
           json_text_has_document(head, "[].value", KIND_BARE, has_names);
}

const struct format action_benchmark_format = {
    .name = "action-benchmark",
    .summary = "github-action-benchmark's JSON list of names, units and values",
    .detect = detect,
    .guess = guess,
    .parse = parse,
};
