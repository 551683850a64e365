#include "service/lnt_import/names.h"

#include "base/json_reader.h"
#include "service/lnt_schema.h"
#include "store/catalog/catalog_edit.h"
#include "store/runs.h"

#include <inttypes.h>

enum { RUNS_AT_ONCE = 2000 };

bool copies_read(struct db *db, struct arena *arena, const struct suite *suite,
                 struct copies *copies, struct error *err)
{
    struct arena *scratch = arena_child(arena);
    struct arena *former = db_use_arena(db, scratch);
    struct run_filter filter = {.limit = RUNS_AT_ONCE};
    struct run_list runs;
    bool succeeded;

    *copies = (struct copies){.marks = name_map_in(arena)};
    do {
        arena_clear(scratch);
        runs = (struct run_list){0};
        succeeded = runs_list(db, suite, &filter, &runs, err);
        for (size_t i = 0; i < runs.count; i++) {
            const struct run *run = &runs.items[i];
            if (run->idempotency_key &&
                name_map_add(&copies->marks, slice_of(run->idempotency_key)) ==
                    copies->machine_ids.count)
                ARRAY_APPEND(arena, &copies->machine_ids, run->machine_id);
            filter.below = run->place.number;
        }
    } while (succeeded && runs.count == RUNS_AT_ONCE);
    db_use_arena(db, former);
    arena_free(scratch);
    return succeeded;
}

/* The schema lists its metrics by name; bookmarks need the order of the fields. */
static void order_as_fields(const json_t *fields, struct lnt_schema *schema)
{
    struct metric *metrics = schema->metrics.items;
    size_t placed = 0;

    for (size_t i = 0; i < json_array_size(fields); i++) {
        const struct slice name =
            slice_of(json_member_string(json_array_get(fields, i), "column_name"));
        for (size_t j = placed; j < schema->metrics.count; j++) {
            if (!slice_is(name, metrics[j].name))
                continue;
            const struct metric found = metrics[j];
            metrics[j] = metrics[placed];
            metrics[placed++] = found;
            break;
        }
    }
}

/* LNT says of nts that longer times are better, so a metric that a schema has declared here, as
 * the stock ones have, keeps its settings. So do those that were changed since the last import. */
static void keep_known_settings(struct arena *arena, const struct suite *suite,
                                const struct catalog *catalog, struct lnt_schema *schema)
{
    const json_t *declared = json_object_get(lnt_schema_declared(arena, suite), "metrics");

    for (size_t i = 0; i < schema->metrics.count; i++) {
        struct metric *metric = &schema->metrics.items[i];
        const uint32_t slot = catalog_metric_slot(catalog, metric->name);
        if (slot != MAP_ABSENT && json_object_get(declared, metric->name) &&
            catalog->metrics.items[slot].kind == metric->kind)
            *metric = catalog->metrics.items[slot];
        metric->higher_is_better &= metric->kind == METRIC_REAL;
    }
}

static const struct catalog *import_schema(struct db *db, const struct origin *origin,
                                           struct suite *suite, struct error *err)
{
    const struct catalog *catalog = catalog_get(db, suite, err);
    struct lnt_schema schema;

    if (!catalog || !lnt_schema_read(origin->arena, origin->schema, &schema, err))
        return NULL;
    if (origin->order_by)
        schema.order_fields = origin->order_by;
    order_as_fields(origin->fields, &schema);
    keep_known_settings(origin->arena, suite, catalog, &schema);

    /* A suite that was never used takes LNT's indexes and order, even if it is a stock one. */
    if (suite->last_run == 0 && catalog->tests.count == 0) {
        suite->lnt_fields = "{}";
        if (!metrics_clear(db, suite, err) || !catalog_publish(db, suite, err))
            return NULL;
    }
    catalog = lnt_schema_apply(db, &schema, suite, err);
    for (size_t i = 0; catalog && i < schema.metrics.count; i++)
        if (catalog_metric_slot(catalog, schema.metrics.items[i].name) != i)
            origin->import->on_note(arena_printf(
                origin->arena, "metric \"%s\" has another index here, so its graph links differ",
                schema.metrics.items[i].name));
    return catalog;
}

static bool import_tests(struct db *db, const struct origin *origin, struct suite *suite,
                         const struct catalog *catalog, struct error *err)
{
    struct strings names = {0};
    struct integers ids = {0};

    for (size_t i = 0; i < origin->test_names.count; i++) {
        const char *name = origin->test_names.items[i];
        if (catalog_test_slot(catalog, name) != MAP_ABSENT)
            continue;
        ARRAY_APPEND(origin->arena, &names, name);
        ARRAY_APPEND(origin->arena, &ids, origin->test_ids.items[i]);
    }
    return tests_add(db, suite, catalog, &names, &ids, err) && catalog_publish(db, suite, err);
}

/* Whatever needs a new id, in the import or in a bot's upload, then cannot take one of LNT's. */
static bool reserve_ids(struct db *db, const struct origin *origin, const struct suite *suite,
                        struct error *err)
{
    int64_t machine = 0;
    int64_t revision = 0;

    for (size_t i = 0; i < origin->machines.count; i++)
        if (origin->machines.items[i].number > machine)
            machine = origin->machines.items[i].number;
    for (size_t i = 0; i < origin->runs.count; i++)
        if (origin->runs.items[i].order_id > revision)
            revision = origin->runs.items[i].order_id;
    return suite_reserve_ids(db, suite, machine, revision,
                             origin->runs.count ? origin->runs.items[origin->runs.count - 1].id : 0,
                             err);
}

struct pairing {
    struct machines ours;
    bool *is_paired;  /* by index in `ours` */
    int64_t *numbers; /* by index in LNT's machines; 0 while it has no partner */
};

/* A machine that holds a copy of a run is that run's machine, whatever either is called by now. */
static void pair_by_runs(const struct origin *origin, const struct copies *copies,
                         struct pairing *pairing)
{
    struct key_map indexes = key_map_in(origin->arena);

    for (size_t i = 0; i < pairing->ours.count; i++)
        key_map_add(&indexes, (uint64_t)pairing->ours.items[i].id);
    for (size_t i = 0; i < origin->runs.count; i++) {
        const struct origin_run *run = &origin->runs.items[i];
        const uint32_t copy = name_map_find(&copies->marks, slice_of(run->mark));
        const uint32_t index =
            copy == MAP_ABSENT ? copy
                               : key_map_find(&indexes, (uint64_t)copies->machine_ids.items[copy]);
        if (index < pairing->ours.count && !pairing->numbers[run->machine]) {
            pairing->numbers[run->machine] = pairing->ours.items[index].number;
            pairing->is_paired[index] = true;
        }
    }
}

/* Names can repeat on both sides, so the closest likeness is tried first. */
enum likeness { SAME_ID, SAME_KEYS, SAME_NAME, LIKENESS_COUNT };

static bool are_alike(const struct machine *a, const struct machine *b, enum likeness likeness)
{
    return (likeness != SAME_ID || a->number == b->number) && strcmp(a->name, b->name) == 0 &&
           (likeness != SAME_KEYS || strcmp(a->parameters, b->parameters) == 0);
}

static void pair_by_likeness(const struct origin *origin, enum likeness likeness,
                             struct pairing *pairing)
{
    for (size_t theirs = origin->machines.count; theirs-- > 0;) {
        for (size_t ours = pairing->ours.count; !pairing->numbers[theirs] && ours-- > 0;) {
            const struct machine *machine = &pairing->ours.items[ours];
            if (pairing->is_paired[ours] ||
                !are_alike(machine, &origin->machines.items[theirs], likeness))
                continue;
            pairing->numbers[theirs] = machine->number;
            pairing->is_paired[ours] = true;
        }
    }
}

static bool has_new_run(const struct origin *origin, const struct copies *copies, size_t machine)
{
    for (size_t i = 0; i < origin->runs.count; i++)
        if (origin->runs.items[i].machine == machine &&
            name_map_find(&copies->marks, slice_of(origin->runs.items[i].mark)) == MAP_ABSENT)
            return true;
    return false;
}

/* A run since the last import may have changed a key, and with the old one its bot would be
 * refused. */
static bool update_keys(struct db *db, const struct origin *origin, const struct copies *copies,
                        size_t theirs, struct machine *ours, struct error *err)
{
    json_t *keys = json_adopt(origin->arena, json_loads(ours->parameters, 0, NULL));
    const json_t *before = json_adopt(origin->arena, json_copy(keys));

    json_object_update_new(keys, json_loads(origin->machines.items[theirs].parameters, 0, NULL));
    return json_equal(keys, before) || !has_new_run(origin, copies, theirs) ||
           machine_set_parameters(db, ours, keys, err);
}

static bool import_machines(struct db *db, const struct origin *origin, const struct suite *suite,
                            const struct copies *copies, struct integers *numbers,
                            struct error *err)
{
    const size_t count = origin->machines.count;
    struct pairing pairing = {.numbers = ARENA_ARRAY(origin->arena, int64_t, count)};

    if (!machines_list(db, suite, &pairing.ours, err))
        return false;
    pairing.is_paired = ARENA_ARRAY(origin->arena, bool, pairing.ours.count);
    pair_by_runs(origin, copies, &pairing);
    for (enum likeness likeness = SAME_ID; likeness < LIKENESS_COUNT; likeness++)
        pair_by_likeness(origin, likeness, &pairing);
    for (size_t i = 0; i < count; i++) {
        struct machine machine = origin->machines.items[i];
        if (pairing.numbers[i]) {
            if (!machine_find_by_number(db, suite, pairing.numbers[i], &machine, err) ||
                !update_keys(db, origin, copies, i, &machine, err))
                return false;
            continue;
        }
        if (!machine_add(db, suite, &machine, err))
            return false;
        pairing.numbers[i] = machine.number;
        if (machine.number != origin->machines.items[i].number)
            origin->import->on_note(arena_printf(
                origin->arena, "machine \"%s\" gets the id %" PRId64 ": its own is taken",
                machine.name, machine.number));
    }
    *numbers = (struct integers){pairing.numbers, count, count};
    return true;
}

bool import_names(struct db *db, const struct origin *origin, struct copies *copies,
                  struct integers *machines, struct error *err)
{
    struct suite suite;

    if (!suite_lock_exclusively(db, origin->import->suite, err) ||
        !suite_ensure(db, origin->import->suite, &suite, NULL, err))
        return false;

    const struct catalog *catalog = import_schema(db, origin, &suite, err);
    return catalog && import_tests(db, origin, &suite, catalog, err) &&
           reserve_ids(db, origin, &suite, err) &&
           copies_read(db, origin->arena, &suite, copies, err) &&
           import_machines(db, origin, &suite, copies, machines, err);
}
