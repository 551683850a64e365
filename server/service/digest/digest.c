#include "base/sort.h"
#include "base/timestamp.h"
#include "service/digest/survey.h"

#include <math.h>

enum {
    RHYTHM_REVISIONS = 500, /* enough for a busy machine's weekend to show */
    RECENT_REVISIONS = 40,  /* among which a series needs its levels */
    DAYS_TO_RETIREMENT = 30,
};

/* The revisions that a machine reached in the period are those after `from`, up to `to`. */
struct progress {
    const struct machine *machine;
    struct slice from, to;
};

/* The times of the runs that came while their revision was the newest. The rest are backfills. */
static struct integers current_times(struct arena *arena, const struct visits *visits)
{
    struct integers times = {0};
    int64_t overtaken_at = INT64_MAX;

    for (size_t i = 0; i < visits->count; i++) {
        const struct visit *visit = &visits->items[i];
        if (visit->last_time <= overtaken_at)
            ARRAY_APPEND(arena, &times, visit->last_time);
        if (visit->first_time <= overtaken_at) {
            ARRAY_APPEND(arena, &times, visit->first_time);
            overtaken_at = visit->first_time;
        }
    }
    ARRAY_SORT(&times, compare_int64);
    return times;
}

/* Adds the machine if it is quiet, and says whether it is retired too. */
static bool judge_silence(struct survey *survey)
{
    struct suite_digest *digest = survey->digest;
    struct arena *scratch = db_arena(survey->db);
    const struct visit *newest = &survey->visits.items[0];
    const struct integers times = current_times(scratch, &survey->visits);
    const struct rhythm rhythm = rhythm_of(scratch, &times);
    const int64_t due = newest->last_time + rhythm.longest_silence;
    const bool is_retired = due < digest->query.since - DAYS_TO_RETIREMENT * MICROSECONDS_PER_DAY;

    if (due < digest->query.until && due < timestamp_now()) {
        digest->retired_machines += is_retired;
        ARRAY_APPEND(survey->arena, &digest->quiet,
                     (struct quiet_machine){survey->machine,
                                            arena_copy(survey->arena, newest->revision),
                                            newest->last_time, rhythm, is_retired});
    }
    return is_retired;
}

static bool read_recent(struct survey *survey, struct error *err)
{
    const struct visits *visits = &survey->visits;
    const size_t count = visits->count < RECENT_REVISIONS ? visits->count : RECENT_REVISIONS;
    const struct history_range range = {"", visits->items[count - 1].position,
                                        .to = visits->items[0].position};

    return measured_revisions_in_range(survey->db, survey->machine->id, &range, &survey->recent,
                                       err);
}

static struct slice kept(struct arena *arena, struct slice position)
{
    return (struct slice){slice_copy(arena, position), position.length};
}

static bool survey_machine(struct survey *survey, struct progress *progress, struct error *err)
{
    const struct digest_query *query = &survey->digest->query;
    const int64_t id = survey->machine->id;
    struct visits earlier = {0};
    bool is_pending;

    if (!visits_before(survey->db, id, query->until, RHYTHM_REVISIONS, &survey->visits, err))
        return false;
    if (survey->visits.count == 0 || judge_silence(survey))
        return true;
    if (!visits_before(survey->db, id, query->since, 1, &earlier, err) ||
        !machine_awaits_detection(survey->db, id, &is_pending, err) || !read_recent(survey, err))
        return false;
    survey->base = earlier.count ? earlier.items : NULL;
    progress->from = survey->base ? kept(survey->arena, survey->base->position) : POSITION_FIRST;
    progress->to = kept(survey->arena, survey->visits.items[0].position);
    if (is_pending)
        survey_doubt(survey, DOUBT_DETECTION_PENDING);
    if (!survey_failures(survey, err))
        return false;
    if (survey->visits.items[0].last_time < query->since || survey->recent.count == 0)
        return true;
    survey->digest->measured_machines++;
    return survey_coverage(survey, err) && survey_trends(survey, err);
}

static bool survey_in_scratch(struct db *db, struct suite_digest *digest, struct progress *progress,
                              struct error *err)
{
    struct survey survey = {db, db_arena(db), digest, .machine = progress->machine};
    struct arena *scratch = arena_child(survey.arena);

    db_use_arena(db, scratch);
    const bool succeeded = survey_machine(&survey, progress, err);
    db_use_arena(db, survey.arena);
    arena_free(scratch);
    return succeeded && arena_within_budget(survey.arena, 0, err);
}

/* DIGEST_SECTIONS if it is in none. What was found only after a period that is past still belongs
 * to it by its revision, or imported history would look clear. */
static enum digest_section section_of(const struct digest_query *query,
                                      const struct finding_summary *finding,
                                      const struct progress *progress)
{
    const bool is_late = finding->detected_at >= query->until;
    const bool is_new = is_late ? slice_compare(finding->position, progress->from) > 0
                                : finding->detected_at >= query->since;
    const bool is_fixed = finding->fixed_at != TIMESTAMP_NONE && finding->fixed_at < query->until;

    if (is_late && slice_compare(finding->position, progress->to) > 0)
        return DIGEST_SECTIONS;
    if (finding->is_improvement)
        return is_new && !is_fixed ? DIGEST_IMPROVED : DIGEST_SECTIONS;
    if (is_fixed)
        return DIGEST_FIXED;
    if (is_new)
        return DIGEST_NEW;
    if (strcmp(finding->state, "accepted") == 0 || (is_late && finding->fixed_at != TIMESTAMP_NONE))
        return DIGEST_SECTIONS;
    return DIGEST_STILL_OPEN;
}

static size_t limit_of(const struct suite_digest *digest)
{
    return digest->query.limit ? digest->query.limit : DIGEST_USUAL_LIMIT;
}

/* Findings come worst first, so the first of a commit stands for it. */
static void add_finding(struct arena *arena, struct suite_digest *digest,
                        enum digest_section section, struct digest_finding finding)
{
    digest->findings[section].total++;
    for (size_t i = 0; i < digest->findings[section].count; i++) {
        struct digest_finding *first = &digest->findings[section].items[i];
        if (first->summary->type == finding.summary->type &&
            strcmp(first->summary->revision, finding.summary->revision) == 0) {
            ARRAY_APPEND(arena, &first->others, finding);
            return;
        }
    }
    if (digest->findings[section].count < limit_of(digest))
        ARRAY_APPEND(arena, &digest->findings[section], finding);
}

static void add_findings(struct arena *arena, struct suite_digest *digest,
                         const struct finding_summaries *summaries, const struct progress *progress,
                         size_t machine_count)
{
    struct key_map places = key_map_in(arena);

    for (size_t i = 0; i < machine_count; i++)
        key_map_add(&places, (uint64_t)progress[i].machine->id);
    for (size_t i = 0; i < summaries->count; i++) {
        const struct finding_summary *summary = &summaries->items[i];
        const uint32_t place = key_map_find(&places, (uint64_t)summary->machine_id);
        if (place == MAP_ABSENT ||
            !catalog_test_metric(digest->catalog, summary->test, summary->metric))
            continue;

        const enum digest_section section = section_of(&digest->query, summary, &progress[place]);
        if (section != DIGEST_SECTIONS)
            add_finding(arena, digest, section,
                        (struct digest_finding){progress[place].machine, .summary = summary});
    }
}

static double harm_of(const struct digest_trend *entry)
{
    const double growth = log1p(entry->trend.ratio_change);

    if (trend_zeros_worsen(&entry->trend))
        return INFINITY;
    if (entry->trend.direction == DIRECTION_UNKNOWN || isnan(growth))
        return 0;
    return entry->trend.direction == DIRECTION_HIGHER ? -growth : growth;
}

static int worst_trend_first(const void *left, const void *right)
{
    const struct digest_trend *a = left;
    const struct digest_trend *b = right;

    if (harm_of(a) != harm_of(b))
        return harm_of(a) > harm_of(b) ? -1 : 1;
    if (a->metric != b->metric)
        return a->metric < b->metric ? -1 : 1;
    return compare_int64(&a->machine->number, &b->machine->number);
}

static int new_failure_first(const void *left, const void *right)
{
    const struct failing_test *a = left;
    const struct failing_test *b = right;

    if (a->is_new != b->is_new)
        return a->is_new ? -1 : 1;
    if (a->test != b->test)
        return a->test < b->test ? -1 : 1;
    return compare_int64(&a->machine->number, &b->machine->number);
}

static int last_heard_first(const void *left, const void *right)
{
    const struct quiet_machine *a = left;
    const struct quiet_machine *b = right;

    if (a->is_retired != b->is_retired)
        return a->is_retired ? 1 : -1;
    return compare_int64(&b->last_run_at, &a->last_run_at);
}

static void list_main_trends(struct arena *arena, struct suite_digest *digest)
{
    for (size_t i = 0; i < digest->main_metrics.count; i++)
        for (size_t k = 0; k < digest->trends.count; k++)
            if (digest->trends.items[k].metric == digest->main_metrics.items[i])
                ARRAY_APPEND(arena, &digest->main_trends, digest->trends.items[k]);
}

#define CAP(list, limit)                                                                           \
    ((list)->total = (list)->count,                                                                \
     (list)->count = (list)->count < (limit) ? (list)->count : (limit))

static void rank_and_cap(struct suite_digest *digest)
{
    const size_t limit = limit_of(digest);

    ARRAY_SORT(&digest->trends, worst_trend_first);
    ARRAY_SORT(&digest->failing, new_failure_first);
    ARRAY_SORT(&digest->quiet, last_heard_first);
    CAP(&digest->trends, limit);
    CAP(&digest->failing, limit);
    CAP(&digest->quiet, limit);
    for (size_t i = 0; i < DOUBTS; i++)
        CAP(&digest->doubted[i], limit);
}

static enum digest_status status_of(const struct suite_digest *digest)
{
    if (digest->findings[DIGEST_NEW].total > 0 || digest->findings[DIGEST_STILL_OPEN].total > 0 ||
        digest->failing.total > 0 || digest->quiet.total > digest->retired_machines)
        return DIGEST_ATTENTION;
    for (size_t i = 0; i < DOUBTS; i++)
        if (digest->has_doubt[i])
            return DIGEST_UNCHECKED;
    return DIGEST_CLEAR;
}

static void keep_matching(struct machines *machines, const struct strings *patterns)
{
    size_t count = 0;

    for (size_t i = 0; i < machines->count; i++)
        if (name_passes_any(machines->items[i].name, patterns))
            machines->items[count++] = machines->items[i];
    machines->count = count;
}

static void list_matching_slots(struct arena *arena, const struct suite_digest *digest,
                                struct integers *tests, struct integers *metrics)
{
    const struct catalog *catalog = digest->catalog;

    for (size_t i = 0; i < catalog->tests.count; i++)
        if (name_passes_any(catalog->tests.items[i].name, &digest->query.tests))
            ARRAY_APPEND(arena, tests, (int64_t)i);
    for (size_t i = 0; i < catalog->metrics.count; i++)
        if (name_passes_any(catalog->metrics.items[i].name, &digest->query.metrics))
            ARRAY_APPEND(arena, metrics, (int64_t)i);
}

bool suite_digest_read(struct db *db, const struct suite *suite, const struct digest_query *query,
                       struct suite_digest *digest, struct error *err)
{
    struct arena *arena = db_arena(db);
    struct finding_summaries summaries = {0};
    struct machines machines = {0};

    *digest = (struct suite_digest){suite, catalog_get(db, suite, err), .query = *query};
    if (query->machine)
        ARRAY_APPEND(arena, &machines, *query->machine);
    if (!digest->catalog || (!query->machine && !machines_list(db, suite, &machines, err)))
        return false;
    keep_matching(&machines, &query->machines);

    struct progress *progress = ARENA_ARRAY(arena, struct progress, machines.count);
    for (size_t i = 0; i < machines.count; i++) {
        progress[i] = (struct progress){&machines.items[i], POSITION_FIRST, POSITION_FIRST};
        if (!survey_in_scratch(db, digest, &progress[i], err))
            return false;
    }

    struct integers tests = {0};
    struct integers metrics = {0};
    list_matching_slots(arena, digest, &tests, &metrics);
    if (!finding_summaries_since(db, suite, query->machine ? query->machine->id : 0, query->since,
                                 query->tests.count ? &tests : NULL,
                                 query->metrics.count ? &metrics : NULL, &summaries, err))
        return false;
    add_findings(arena, digest, &summaries, progress, machines.count);
    digest->has_doubt[DOUBT_NOTHING_MEASURED] |= digest->measured_machines == 0;
    if (!choose_main_metrics(db, digest, err))
        return false;
    list_main_trends(arena, digest);
    rank_and_cap(digest);
    digest->status = status_of(digest);
    return true;
}
