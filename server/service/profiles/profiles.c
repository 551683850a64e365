#include "service/profiles/profiles.h"

#include "model/debug_coverage.h"
#include "model/unit.h"
#include "service/profiles/choice.h"

bool profiles_list(struct db *db, const struct catalog *catalog, int64_t machine_id,
                   const struct run_places *runs, struct details *distinct, struct error *err)
{
    struct arena *arena = db_arena(db);
    const struct integers run_ids = run_places_ids(arena, runs);
    struct name_map seen = name_map_in(arena);
    struct details all = {0};

    if (!details_of_runs(db, catalog, machine_id, &run_ids, &all, err))
        return false;
    *distinct = (struct details){0};
    for (size_t i = 0; i < all.count; i++) {
        const struct detail *detail = &all.items[i];
        if (detail->kind != DETAIL_PROFILE)
            continue;
        const char *pair =
            arena_printf(arena, "%zu:%s%s", strlen(detail->test), detail->test, detail->name);
        if (name_map_add(&seen, slice_of(pair)) == distinct->count)
            ARRAY_APPEND(arena, distinct, *detail);
    }
    return true;
}

static bool read_all(struct db *db, profile_reader *read, struct arena *arena, int64_t machine_id,
                     const struct details *details, struct profile_side *side, struct error *err)
{
    const struct profile **profiles = ARENA_ARRAY(arena, const struct profile *, details->count);

    *side = (struct profile_side){profiles, details->count};
    for (size_t i = 0; i < details->count; i++) {
        profiles[i] = read(db, arena, machine_id, &details->items[i], err);
        if (!profiles[i])
            return false;
    }
    return true;
}

bool profiles_of_run(struct db *db, const struct catalog *catalog, const struct run *run,
                     uint32_t test, struct profile_side *profiles, struct error *err)
{
    struct details details = {0};

    return profiles_of_test(db, catalog, run->machine_id, test, ONE_INTEGER(run->place.id),
                            &details, err) &&
           read_all(db, detail_read_profile, db_arena(db), run->machine_id, &details, profiles,
                    err);
}

bool profiles_sum(struct db *db, const struct profile_query *query, int64_t machine_id,
                  const struct run_places *runs, struct profile_sum *sum, struct error *err)
{
    struct arena *arena = db_arena(db);
    struct profile_choice choice;

    if (!profiles_choose(db, query, machine_id, runs, &choice, err))
        return false;
    *sum = (struct profile_sum){
        .profile = detail_read_profile(db, arena, machine_id, &choice.profiles.items[0], err),
        .run_count = choice.profiles.count,
        .events = choice.events,
    };
    if (!sum->profile)
        return false;
    sum->recording_count = sum->profile->recordings;
    sum->profile->recordings = 1;
    for (size_t i = 1; i < choice.profiles.count; i++) {
        struct arena *scratch = arena_child(arena);
        const struct profile *next =
            detail_read_profile(db, scratch, machine_id, &choice.profiles.items[i], err);
        double scale = 1;
        if (!next)
            return false;
        if (!unit_convert(next->unit, sum->profile->unit, &scale)) {
            error_format(err, ERROR_CONFLICT, 0,
                         "the revision has profiles in \"%s\" and in \"%s\", which do not add up",
                         sum->profile->unit, next->unit);
            error_name_parameter(err, "run", "choose one with run=ID");
            return false;
        }
        profile_merge(sum->profile, next, scale);
        sum->recording_count += next->recordings;
        arena_free(scratch);
        if (!arena_within_budget(arena, 0, err))
            return false;
    }
    return true;
}

void profile_sum_drop_inlined(struct arena *arena, struct profile_sum *sum)
{
    const struct profile *plain = profile_without_inlined(arena, sum->profile);

    if (plain == sum->profile)
        return;
    sum->profile = profile_new(arena, plain->test, plain->event, plain->unit);
    profile_merge(sum->profile, plain, 1);
}

static bool choose_both(struct db *db, const struct profile_query *query, const struct sides *sides,
                        struct profile_choice *base, struct profile_choice *head, struct error *err)
{
    return profiles_choose(db, query, sides->head.machine.id, &sides->head.runs, head, err) &&
           profiles_choose(db, query, sides->base.machine.id, &sides->base.runs, base, err);
}

static bool read_both(struct db *db, profile_reader *read, struct arena *arena,
                      const struct details *base, const struct details *head,
                      struct profile_comparison *compared, struct error *err)
{
    return read_all(db, read, arena, compared->sides.base.machine.id, base, &compared->base, err) &&
           read_all(db, read, arena, compared->sides.head.machine.id, head, &compared->head, err);
}

/* Flat copies do not serve where inlined frames must be folded, which takes the stacks. */
static bool read_chosen(struct db *db, const struct details *base, const struct details *head,
                        struct profile_comparison *compared, struct error *err)
{
    struct arena *arena = arena_child(db_arena(db));

    if (compared->needs_only_functions) {
        if (!read_both(db, detail_read_flat_profile, arena, base, head, compared, err))
            return false;
        if (profiles_are_comparable(arena, compared->base, compared->head))
            return true;
        arena_clear(arena);
    }
    return read_both(db, detail_read_profile, arena, base, head, compared, err);
}

bool profiles_read_sides(struct db *db, const struct profile_query *query,
                         struct profile_comparison *compared, struct error *err)
{
    const struct sides *sides = &compared->sides;
    struct name_map in_base = name_map_in(db_arena(db));
    struct profile_choice base;
    struct profile_choice head;

    if (!choose_both(db, query, sides, &base, &head, err))
        return false;
    for (size_t i = 0; i < base.events.count; i++)
        name_map_add(&in_base, slice_of(base.events.items[i]));
    for (size_t i = 0; i < head.events.count; i++)
        if (name_map_find(&in_base, slice_of(head.events.items[i])) != MAP_ABSENT)
            ARRAY_APPEND(db_arena(db), &compared->events, head.events.items[i]);
    if (compared->events.count == 0)
        return error_set(err, ERROR_NOT_FOUND, 0,
                         "the base has a profile of \"%s\" and the head one of \"%s\"; record the "
                         "same event at both",
                         base.event, head.event);

    const struct profile_query common = {query->catalog, query->test, compared->events.items[0]};
    if (strcmp(base.event, head.event) != 0 && !choose_both(db, &common, sides, &base, &head, err))
        return false;
    compared->test = query->catalog->tests.items[query->test].name;
    compared->event = head.event;
    return profiles_check_whole(&base, &sides->base.runs, err) &&
           profiles_check_whole(&head, &sides->head.runs, err) &&
           read_chosen(db, &base.profiles, &head.profiles, compared, err);
}
