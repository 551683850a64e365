/* digest_json.c - a digest for programs. */
#include "analysis/statistics.h"
#include "base/timestamp.h"
#include "model/report_json.h"
#include "render/digest.h"
#include "render/trend.h"

#include <math.h>

static void begin_list(struct json_writer *json, const char *key, size_t total)
{
    json_begin_object(json, key);
    json_put_integer(json, "count", (int64_t)total);
    json_begin_array(json, "items");
}

static void end_list(struct json_writer *json)
{
    json_end_array(json);
    json_end_object(json);
}

static void begin_item(struct json_writer *json, const struct machine *machine)
{
    json_begin_object(json, NULL);
    json_put_string(json, "machine", machine->name);
    json_put_integer(json, "machine_id", machine->number);
}

static void put_finding(struct json_writer *json, const struct catalog *catalog,
                        const struct digest_finding *finding)
{
    const struct finding_summary *summary = finding->summary;

    begin_item(json, finding->machine);
    json_put_integer(json, "id", summary->number);
    json_put_string(json, "type", finding_type_names[summary->type]);
    json_put_string(json, "state", summary->state);
    json_put_string(json, "previous_revision", summary->previous_revision);
    json_put_string(json, "revision", summary->revision);
    json_put_string(json, "fixed_revision", summary->fixed_revision);
    json_put_time(json, "detected_at", summary->detected_at);
    json_put_time(json, "fixed_at", summary->fixed_at);
    json_put_bool(json, "whole_suite", summary->is_whole_suite);
    json_put_integer(json, "change_count", (int64_t)summary->change_count);
    json_begin_array(json, "others");
    for (size_t i = 0; i < finding->others.count; i++) {
        begin_item(json, finding->others.items[i].machine);
        json_put_integer(json, "id", finding->others.items[i].summary->number);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_object(json, "worst");
    json_put_string(json, "test", catalog->tests.items[summary->test].name);
    json_put_string(json, "metric", catalog->metrics.items[summary->metric].name);
    json_put_string(json, "unit",
                    catalog_test_metric(catalog, summary->test, summary->metric)->unit);
    json_put_number(json, "before", summary->before);
    json_put_number(json, "after", summary->after);
    json_put_number(json, "change", relative_change(summary->before, summary->after));
    json_put_bool(json, "provisional", summary->is_provisional);
    json_end_object(json);
    json_end_object(json);
}

static void put_trend(struct json_writer *json, const struct catalog *catalog,
                      const struct digest_trend *entry)
{
    const struct trend *trend = &entry->trend;

    begin_item(json, entry->machine);
    json_put_string(json, "metric", catalog->metrics.items[entry->metric].name);
    trend_put_movement(json, trend);
    json_put_integer(json, "tests", (int64_t)trend->items[trend->count - 1].tests);
    json_begin_array(json, "points");
    for (size_t i = 0; i < trend->count; i++) {
        json_begin_object(json, NULL);
        json_put_string(json, "revision", trend->items[i].revision);
        json_put_number(json, "index", trend->items[i].index);
        json_put_number(json, "value", trend->items[i].value);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_failing(struct json_writer *json, const struct catalog *catalog,
                        const struct failing_test *failing)
{
    begin_item(json, failing->machine);
    json_put_string(json, "test", catalog->tests.items[failing->test].name);
    json_put_string(json, "revision", failing->revision);
    json_put_bool(json, "new", failing->is_new);
    json_end_object(json);
}

static void put_quiet(struct json_writer *json, const struct quiet_machine *quiet)
{
    const int64_t seconds = quiet->rhythm.usual_gap / MICROSECONDS_PER_SECOND;

    begin_item(json, quiet->machine);
    json_put_string(json, "revision", quiet->revision);
    json_put_time(json, "last_run_at", quiet->last_run_at);
    json_put_time(json, "quiet_since", quiet->last_run_at + quiet->rhythm.longest_silence);
    json_put_number(json, "usual_gap_seconds", seconds ? (double)seconds : NAN);
    json_put_bool(json, "retired", quiet->is_retired);
    json_end_object(json);
}

static void put_doubts(struct json_writer *json, const struct suite_digest *digest)
{
    static const char *const reasons[DOUBTS] = {"nothing-measured",  "every-test-failing",
                                                "detection-off",     "detection-pending",
                                                "too-few-revisions", "tests-missing"};

    json_begin_array(json, "unchecked");
    for (size_t doubt = 0; doubt < DOUBTS; doubt++) {
        if (!digest->has_doubt[doubt])
            continue;
        json_begin_object(json, NULL);
        json_put_string(json, "reason", reasons[doubt]);
        json_put_string(json, "message", doubt_messages[doubt]);
        begin_list(json, "machines", digest->doubted[doubt].total);
        for (size_t i = 0; i < digest->doubted[doubt].count; i++) {
            begin_item(json, digest->doubted[doubt].items[i]);
            json_end_object(json);
        }
        end_list(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_lists(struct json_writer *json, const struct suite_digest *digest)
{
    static const char *const sections[DIGEST_SECTIONS] = {"new_regressions", "still_open",
                                                          "fixed_regressions", "improvements"};

    for (size_t section = 0; section < DIGEST_SECTIONS; section++) {
        begin_list(json, sections[section], digest->findings[section].total);
        for (size_t i = 0; i < digest->findings[section].count; i++)
            put_finding(json, digest->catalog, &digest->findings[section].items[i]);
        end_list(json);
    }
    begin_list(json, "trends", digest->trends.total);
    for (size_t i = 0; i < digest->trends.count; i++)
        put_trend(json, digest->catalog, &digest->trends.items[i]);
    end_list(json);
    begin_list(json, "failing_tests", digest->failing.total);
    for (size_t i = 0; i < digest->failing.count; i++)
        put_failing(json, digest->catalog, &digest->failing.items[i]);
    end_list(json);
    begin_list(json, "quiet_machines", digest->quiet.total);
    for (size_t i = 0; i < digest->quiet.count; i++)
        put_quiet(json, &digest->quiet.items[i]);
    end_list(json);
}

void suite_digest_write_json(struct json_writer *json, const struct suite_digest *digest)
{
    static const char *const statuses[] = {"clear", "unchecked", "attention"};

    json_begin_object(json, NULL);
    json_put_string(json, "suite", digest->suite->name);
    json_put_time(json, "since", digest->query.since);
    json_put_time(json, "until", digest->query.until);
    json_put_string(json, "status", statuses[digest->status]);
    json_put_string(json, "headline", suite_digest_headline(json->out->arena, digest));
    put_doubts(json, digest);
    json_put_integer(json, "machines_measured", (int64_t)digest->measured_machines);
    json_put_integer(json, "series_checked", (int64_t)digest->checked_series);
    json_put_integer(json, "series_too_new", (int64_t)digest->young_series);
    json_begin_array(json, "main_metrics");
    for (size_t i = 0; i < digest->main_metrics.count; i++)
        json_put_string(json, NULL,
                        digest->catalog->metrics.items[digest->main_metrics.items[i]].name);
    json_end_array(json);
    json_begin_array(json, "main_trends");
    for (size_t i = 0; i < digest->main_trends.count; i++)
        put_trend(json, digest->catalog, &digest->main_trends.items[i]);
    json_end_array(json);
    put_lists(json, digest);
    json_end_object(json);
}
