#include "service/baselines.h"

#include "service/compare/sides.h"
#include "store/names.h"
#include "store/revisions.h"
#include "store/runs.h"
#include "store/samples/samples.h"

/* Every series' reply holds them all. */
enum { MOST_BASELINES = 200, LONGEST_COMMENT = 4096 };

static const struct baseline *find(const struct baselines *baselines, struct slice name)
{
    for (size_t i = 0; i < baselines->count; i++)
        if (slice_is(name, baselines->items[i].name))
            return &baselines->items[i];
    return NULL;
}

static bool check_texts(struct arena *arena, const struct baseline *baseline, struct error *err)
{
    const struct slice name = slice_of(baseline->name);

    if (!name_check(arena, "baseline", baseline->name, LONGEST_BRANCH, err))
        return false;
    if (slice_trim(name).length != name.length || strchr(baseline->name, ':'))
        return error_set(err, ERROR_MALFORMED, 0,
                         "a baseline's name cannot hold \":\", or begin or end with a blank");
    return slice_of(baseline->comment).length <= LONGEST_COMMENT ||
           error_set(err, ERROR_MALFORMED, 0, "a comment has at most %d bytes", LONGEST_COMMENT);
}

/* A commit may have been stored only under a short hash. */
static bool find_revision(struct db *db, const struct suite *suite, const char *name,
                          struct revision *revision, struct error *err)
{
    struct strings spellings = {0};

    return revision_spellings(db, suite, name, &spellings, err) &&
           revision_find(db, suite, spellings.count > 0 ? spellings.items[0] : name, revision, err);
}

bool baseline_set(struct db *db, const struct suite *suite, struct baseline *baseline, bool *is_new,
                  struct error *err)
{
    struct baselines baselines = {0};
    struct revision revision;
    const char *rival;

    if (!check_texts(db_arena(db), baseline, err) || !baselines_list(db, suite, &baselines, err) ||
        !find_revision(db, suite, baseline->revision, &revision, err))
        return false;
    baseline->revision = revision.name;
    baseline->revision_number = revision.number;
    *is_new = !find(&baselines, slice_of(baseline->name));
    if (*is_new && baselines.count >= MOST_BASELINES)
        return error_set(err, ERROR_CONFLICT, 0, "a suite has at most %d baselines; delete one",
                         MOST_BASELINES);
    if (!baseline_find_rival(db, suite, baseline, &rival, err))
        return false;
    if (*is_new && rival)
        return error_set(err, ERROR_CONFLICT, 0,
                         "\"%s\" is the name of a %s; give the baseline another", baseline->name,
                         rival);
    return baseline_put(db, suite, baseline, err);
}

bool baseline_resolve(struct db *db, const struct suite *suite, const char **name,
                      struct error *err)
{
    struct slice bare = slice_of(*name);
    const bool means_baseline = slice_strip_prefix(&bare, "baseline:");
    const bool means_other = !means_baseline && (slice_strip_prefix(&bare, "revision:") ||
                                                 slice_strip_prefix(&bare, "branch:"));
    struct baselines baselines = {0};
    const char *rival = NULL;

    if (!baselines_list(db, suite, &baselines, err))
        return false;

    const struct baseline *baseline = find(&baselines, bare);
    if (!baseline)
        return !means_baseline ||
               error_set(err, ERROR_NOT_FOUND, 0, "suite \"%s\" has no baseline \"%s\"",
                         suite->name, slice_excerpt(db_arena(db), bare));
    if (!means_baseline && !means_other && !baseline_find_rival(db, suite, baseline, &rival, err))
        return false;
    if (rival)
        return error_set(err, ERROR_CONFLICT, 0,
                         "\"%s\" is both a baseline and a %s; write \"baseline:%s\" or \"%s:%s\"",
                         baseline->name, rival, baseline->name, rival, baseline->name);
    *name = means_other ? baseline->name : baseline->revision;
    return true;
}

struct pool_of_samples {
    struct arena *arena;
    struct doubles samples;
};

static bool add_samples(const struct samples *samples, void *state, struct error *err)
{
    struct pool_of_samples *pool = state;

    samples_add_passing(samples, pool->arena, &pool->samples);
    return arena_within_budget(pool->arena, 0, err);
}

bool baselines_read_series(struct db *db, const struct suite *suite, int64_t machine_id,
                           uint32_t test, uint32_t metric, struct baseline_figures_list *list,
                           struct error *err)
{
    struct arena *arena = db_arena(db);
    struct baselines baselines = {0};

    if (!baselines_list(db, suite, &baselines, err))
        return false;
    for (size_t i = 0; i < baselines.count; i++) {
        struct baseline_figures figures = {.baseline = baselines.items[i]};
        struct pool_of_samples pool = {.arena = arena};
        struct side side = {.machine.id = machine_id};
        if (!side_read_revision(db, suite, figures.baseline.revision, NULL, &side, err))
            return false;

        const struct integers runs = run_places_ids(arena, &side.runs);
        const struct sample_query query = {machine_id, &runs, ONE_INTEGER(metric),
                                           ONE_INTEGER(test)};
        if (runs.count > 0 && !samples_scan(db, &query, add_samples, &pool, err))
            return false;
        if (pool.samples.count > 0)
            figures.summary = summarize(pool.samples.items, pool.samples.count);
        ARRAY_APPEND(arena, list, figures);
    }
    return true;
}
