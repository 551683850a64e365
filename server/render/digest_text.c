/* digest_text.c - the wording of a digest. */
#include "analysis/statistics.h"
#include "base/timestamp.h"
#include "base/url.h"
#include "render/comparison_text.h"
#include "render/digest.h"
#include "render/links.h"
#include "render/regression.h"
#include "render/trend.h"

#include <inttypes.h>

const char *const doubt_messages[DOUBTS] = {
    [DOUBT_NOTHING_MEASURED] = "Nothing new was measured on the main line in this period.",
    [DOUBT_EVERY_TEST_FAILING] = "Every test fails at the newest revision.",
    [DOUBT_DETECTION_OFF] = "Detection is off: runs came with ignore_regressions, or no measured "
                            "metric has a threshold.",
    [DOUBT_DETECTION_PENDING] = "Detection has not yet examined all the runs.",
    [DOUBT_TOO_FEW_REVISIONS] = "Too few revisions were measured. A series needs five before a "
                                "change in it can be found.",
    [DOUBT_TESTS_MISSING] =
        "At least half of the series that ran at every revision are missing at the newest one.",
};

struct writing {
    struct document document;
    struct arena *arena;
    const struct suite_digest *digest;
    const char *suite_url; /* on the dashboard, or NULL */
};

static const char *counted(struct arena *arena, size_t count, const char *noun)
{
    return arena_printf(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

const char *suite_digest_headline(struct arena *arena, const struct suite_digest *digest)
{
    static const char *const reasons[DOUBTS] = {"nothing measured",  "every test failing",
                                                "detection off",     "detection pending",
                                                "too few revisions", "tests missing"};
    const struct {
        size_t count;
        const char *noun;
    } troubles[] = {
        {digest->findings[DIGEST_NEW].total, "new regression"},
        {digest->findings[DIGEST_STILL_OPEN].total, "older open regression"},
        {digest->failing.total, "failing test"},
        {digest->quiet.total - digest->retired_machines, "quiet machine"},
    };
    struct buffer line = buffer_in(arena);

    for (size_t i = 0; i < COUNT_OF(troubles); i++)
        if (troubles[i].count > 0)
            buffer_printf(&line, "%s%s", line.length ? ", " : "",
                          counted(arena, troubles[i].count, troubles[i].noun));
    for (size_t i = 0; i < DOUBTS && digest->status == DIGEST_UNCHECKED; i++)
        if (digest->has_doubt[i])
            buffer_printf(&line, "%s%s", line.length ? ", " : "Not checked: ", reasons[i]);
    return digest->status == DIGEST_CLEAR ? "All clear" : buffer_string(&line);
}

static const char *minute_text(struct arena *arena, int64_t moment)
{
    const char *text = timestamp_format(arena, moment, "");

    return arena_printf(arena, "%.10s %.5s UTC", text, strchr(text, 'T') + 1);
}

static void say_name(struct writing *writing, const char *before, const char *name)
{
    document_add(&writing->document, (struct span){.text = before});
    document_add(&writing->document, (struct span){name, .is_foreign = true});
}

static void say_revision(struct writing *writing, const char *before, const char *revision)
{
    enum { SHORT_HASH = 12, SHORTEST_FULL_HASH = 40 };
    const bool is_long =
        strlen(revision) >= SHORTEST_FULL_HASH && revision_looks_like_hash(revision);

    document_add(&writing->document, (struct span){.text = before});
    document_add(
        &writing->document,
        (struct span){
            is_long ? arena_printf(writing->arena, "%.*s", SHORT_HASH, revision) : revision, true,
            commit_link(writing->arena, writing->digest->suite->commit_url, revision)});
}

static void begin_section(struct writing *writing, const char *title, size_t total)
{
    if (total > 0)
        document_begin(&writing->document, PASSAGE_HEADING,
                       arena_printf(writing->arena, "%s (%zu)", title, total));
}

static void end_section(struct writing *writing, size_t shown, size_t total)
{
    if (total > shown)
        document_begin(&writing->document, PASSAGE_ITEM,
                       arena_printf(writing->arena, "and %zu more", total - shown));
}

static const char *page_link(const struct writing *writing)
{
    const struct digest_query *query = &writing->digest->query;
    struct buffer link = buffer_in(writing->arena);

    if (!writing->suite_url)
        return NULL;
    buffer_printf(&link, "%s/report?since=%s&until=%s", writing->suite_url,
                  timestamp_format(writing->arena, query->since, "Z"),
                  timestamp_format(writing->arena, query->until, "Z"));
    if (query->machine)
        buffer_printf(&link, "&machine_id=%" PRId64, query->machine->number);
    return buffer_string(&link);
}

static void say_opening(struct writing *writing)
{
    const struct suite_digest *digest = writing->digest;
    struct document *document = &writing->document;
    struct arena *arena = writing->arena;

    document_begin(document, PASSAGE_TITLE, "Report on ");
    document_add(document, (struct span){digest->suite->name, true, page_link(writing)});
    if (digest->query.machine)
        say_name(writing, ", machine ", digest->query.machine->name);
    document_begin(document, PASSAGE_PARAGRAPH, suite_digest_headline(arena, digest));
    document_say(document, ".");
    document_begin(document, PASSAGE_PARAGRAPH, "");
    document_say(document, "From %s to %s, %s ran.", minute_text(arena, digest->query.since),
                 minute_text(arena, digest->query.until),
                 counted(arena, digest->measured_machines, "machine"));
    if (digest->checked_series > 0)
        document_say(document, " Detection covers %zu series.", digest->checked_series);
    if (digest->young_series > 0)
        document_say(document, " It has too few revisions for %zu series.", digest->young_series);
}

static void say_doubts(struct writing *writing)
{
    const struct suite_digest *digest = writing->digest;
    bool has_heading = false;

    for (size_t doubt = 0; doubt < DOUBTS; doubt++) {
        const size_t shown = digest->doubted[doubt].count;
        if (!digest->has_doubt[doubt])
            continue;
        if (!has_heading)
            document_begin(&writing->document, PASSAGE_HEADING, "Not checked");
        has_heading = true;
        document_begin(&writing->document, PASSAGE_ITEM, doubt_messages[doubt]);
        for (size_t i = 0; i < shown; i++)
            say_name(writing, i ? ", " : " This concerns ", digest->doubted[doubt].items[i]->name);
        if (digest->doubted[doubt].total > shown)
            document_say(&writing->document, " and %zu more", digest->doubted[doubt].total - shown);
        document_say(&writing->document, "%s", shown ? "." : "");
    }
}

static void say_worst_change(struct writing *writing, const struct finding_summary *summary)
{
    const struct catalog *catalog = writing->digest->catalog;
    const struct comparison_item item = {.base = summary->before,
                                         .head = summary->after,
                                         .change =
                                             relative_change(summary->before, summary->after)};
    const struct comparison_text text = comparison_text_of(
        writing->arena, &item, catalog_test_metric(catalog, summary->test, summary->metric)->unit);

    say_name(writing, summary->type == FINDING_FUNCTION ? ": one function of " : ": ",
             catalog->tests.items[summary->test].name);
    say_name(writing, " ", catalog->metrics.items[summary->metric].name);
    say_name(writing, ", ", text.base);
    say_name(writing, " to ", text.head);
    document_say(&writing->document, " (%s)", text.change);
    if (summary->change_count > 1)
        document_say(&writing->document, ", and %zu more series", summary->change_count - 1);
}

static void say_others(struct writing *writing, const struct digest_finding *finding)
{
    enum { MOST_NAMED = 5 };
    const size_t count = finding->others.count;

    for (size_t i = 0; i < count && i < MOST_NAMED; i++)
        say_name(writing, i ? ", " : " It also shows on ", finding->others.items[i].machine->name);
    if (count > MOST_NAMED)
        document_say(&writing->document, " and %zu more", count - MOST_NAMED);
    if (count > 0)
        document_say(&writing->document, ".");
}

static void say_finding(struct writing *writing, const struct digest_finding *finding)
{
    static const char *const remarks[FINDING_TYPES] = {
        [FINDING_DRIFT] = "It is a drift.", [FINDING_BUDGET] = "It crossed a budget."};
    const struct finding_summary *summary = finding->summary;
    struct document *document = &writing->document;
    struct span name = {.text = arena_printf(writing->arena, "%s %" PRId64,
                                             summary->is_improvement ? "Improvement" : "Regression",
                                             summary->number)};

    if (writing->suite_url)
        name.link = arena_printf(writing->arena, "%s/regressions/%" PRId64, writing->suite_url,
                                 summary->number);
    document_begin(document, PASSAGE_ITEM, "");
    document_add(document, name);
    say_name(writing, " on ", finding->machine->name);
    say_revision(writing, " at ", summary->revision);
    say_worst_change(writing, summary);
    if (summary->fixed_revision)
        say_revision(writing, ", fixed at ", summary->fixed_revision);
    else if (strcmp(summary->state, "new") != 0)
        document_say(document, ", marked %s", summary->state);
    else if (summary->is_provisional)
        document_say(document, ", provisional");
    document_say(document, ".");
    say_others(writing, finding);
    if (remarks[summary->type])
        document_say(document, " %s", remarks[summary->type]);
    if (summary->is_whole_suite)
        document_say(document, " Note: " WHOLE_SUITE_NOTICE ".");
}

static void say_findings(struct writing *writing, const char *title, enum digest_section section)
{
    const struct suite_digest *digest = writing->digest;
    size_t shown = 0;

    begin_section(writing, title, digest->findings[section].total);
    for (size_t i = 0; i < digest->findings[section].count; i++) {
        say_finding(writing, &digest->findings[section].items[i]);
        shown += 1 + digest->findings[section].items[i].others.count;
    }
    end_section(writing, shown, digest->findings[section].total);
}

static void say_failures(struct writing *writing)
{
    const struct suite_digest *digest = writing->digest;

    begin_section(writing, "Failing tests", digest->failing.total);
    for (size_t i = 0; i < digest->failing.count; i++) {
        const struct failing_test *failing = &digest->failing.items[i];
        document_begin(&writing->document, PASSAGE_ITEM, failing->is_new ? "New" : "Still failing");
        say_name(writing, ": ", digest->catalog->tests.items[failing->test].name);
        say_name(writing, " on ", failing->machine->name);
        say_revision(writing, " at ", failing->revision);
    }
    end_section(writing, digest->failing.count, digest->failing.total);
}

static const char *span_text(struct arena *arena, int64_t span)
{
    const bool is_long = span >= 2 * MICROSECONDS_PER_DAY;
    const int64_t unit = is_long ? MICROSECONDS_PER_DAY : MICROSECONDS_PER_HOUR;

    return counted(arena, (size_t)((span + unit / 2) / unit), is_long ? "day" : "hour");
}

static void say_quiet_machines(struct writing *writing)
{
    const struct suite_digest *digest = writing->digest;

    begin_section(writing, "Quiet machines", digest->quiet.total);
    for (size_t i = 0; i < digest->quiet.count; i++) {
        const struct quiet_machine *quiet = &digest->quiet.items[i];
        document_begin(&writing->document, PASSAGE_ITEM,
                       quiet->is_retired ? "The retired machine" : "The machine");
        say_name(writing, " ", quiet->machine->name);
        say_revision(writing, " last ran at ", quiet->revision);
        document_say(&writing->document, ", on %s.",
                     minute_text(writing->arena, quiet->last_run_at));
        if (quiet->rhythm.usual_gap > 0)
            document_say(&writing->document, " Its runs were usually %s apart.",
                         span_text(writing->arena, quiet->rhythm.usual_gap));
    }
    end_section(writing, digest->quiet.count, digest->quiet.total);
}

static void say_trends(struct writing *writing)
{
    const struct suite_digest *digest = writing->digest;

    begin_section(writing, "Trends", digest->trends.total);
    for (size_t i = 0; i < digest->trends.count; i++) {
        const struct digest_trend *entry = &digest->trends.items[i];
        const struct trend_point *last = &entry->trend.items[entry->trend.count - 1];
        document_begin(&writing->document, PASSAGE_ITEM,
                       trend_movement_text(writing->arena, &entry->trend));
        say_name(writing, " in ", digest->catalog->metrics.items[entry->metric].name);
        if (entry->trend.direction == DIRECTION_HIGHER)
            document_say(&writing->document, " (higher is better)");
        say_name(writing, " on ", entry->machine->name);
        say_revision(writing, ", from ", entry->trend.items[0].revision);
        say_revision(writing, " to ", last->revision);
        if (last->tests > 0)
            document_say(&writing->document, ", over %s",
                         counted(writing->arena, last->tests, "test"));
    }
    end_section(writing, digest->trends.count, digest->trends.total);
}

struct document suite_digest_document(struct arena *arena, const struct suite_digest *digest,
                                      const char *public_url)
{
    struct writing writing = {{.arena = arena}, arena, .digest = digest};
    struct buffer address = buffer_in(arena);

    if (public_url) {
        buffer_printf(&address, "%s/#/suites/", public_url);
        url_encode(&address, slice_of(digest->suite->name));
        writing.suite_url = buffer_string(&address);
    }
    say_opening(&writing);
    say_doubts(&writing);
    say_findings(&writing, "New regressions", DIGEST_NEW);
    say_failures(&writing);
    say_quiet_machines(&writing);
    say_findings(&writing, "Still open", DIGEST_STILL_OPEN);
    say_findings(&writing, "Fixed", DIGEST_FIXED);
    say_findings(&writing, "Improvements", DIGEST_IMPROVED);
    say_trends(&writing);
    return writing.document;
}
