#include "service/ingest/repeats.h"

#include "service/ingest/run_files.h"
#include "store/files.h"

#include <inttypes.h>

static struct omissions omissions_of(struct arena *arena, const struct fingerprints *prints)
{
    struct omissions omissions = {0};

    for (size_t i = 0; i < prints->count; i++)
        if (!prints->items[i].is_counted)
            ARRAY_APPEND(arena, &omissions,
                         (struct omission){arena_copy(arena, prints->items[i].place),
                                           "another copy of the file gives its results"});
    return omissions;
}

bool run_omits_results(struct arena *arena, const struct run *run)
{
    const struct fingerprints prints =
        run_files_fingerprints(arena, run_files_read(arena, run->files));

    return omissions_of(arena, &prints).count > 0;
}

/* Another run of the revision. */
struct peer {
    struct arena *arena;
    const struct sibling_run *run;
    bool has_originals;
    const json_t *files;
    struct fingerprints prints;
    struct omissions omissions;
};

struct search {
    struct db *db;
    struct bundle *bundle;
    struct repeats *repeats;
    bool *is_omitted; /* by the bundle's fingerprints */
};

enum relation { UNRELATED, SAME_RESULTS, STORED_IS_CUT, SENT_IS_CUT };

static bool peer_begins_with(const struct search *search, const struct peer *peer,
                             const struct fingerprint *whole, const struct fingerprint *part,
                             bool *begins, struct error *err)
{
    struct bundle stored = {.limits = search->bundle->limits};
    struct arena *lasting = db_use_arena(search->db, peer->arena);
    const bool was_read =
        run_files_load(search->db, peer->run->id, peer->files, whole->position, &stored, err);

    db_use_arena(search->db, lasting);
    return was_read && bundle_begins_with(peer->arena, &stored, whole, part, begins, err);
}

static bool relate(const struct search *search, const struct peer *peer,
                   const struct fingerprint *stored, const struct fingerprint *sent,
                   enum relation *relation, struct error *err)
{
    /* Without profiles, a longer file under another key is one more measurement. */
    const bool may_be_cut = peer->has_originals && (!peer->run->has_other_key ||
                                                    stored->has_profiles || sent->has_profiles);
    bool begins = false;

    *relation = UNRELATED;
    if (fingerprint_is_same(stored, sent, peer->run->has_other_key) ||
        fingerprint_is_other_view(stored, sent)) {
        *relation = SAME_RESULTS;
    } else if (may_be_cut && fingerprint_may_begin(stored, sent)) {
        if (!bundle_begins_with(peer->arena, search->bundle, sent, stored, &begins, err))
            return false;
        *relation = begins ? STORED_IS_CUT : UNRELATED;
    } else if (may_be_cut && fingerprint_may_begin(sent, stored)) {
        if (!peer_begins_with(search, peer, stored, sent, &begins, err))
            return false;
        *relation = begins ? SENT_IS_CUT : UNRELATED;
    }
    return true;
}

/* A cut text does not matter when the recording itself came with it. */
static bool sent_is_better(enum relation relation, const struct fingerprint *stored,
                           const struct fingerprint *sent)
{
    if (relation == SAME_RESULTS)
        return quality_is_better(sent->quality, stored->quality);
    if (sent->quality.nearness != stored->quality.nearness)
        return sent->quality.nearness > stored->quality.nearness;
    return relation == STORED_IS_CUT;
}

/* Each stored file is matched once, since a folder may rightly hold equal results twice. */
static bool match_file(const struct search *search, struct peer *peer, size_t index,
                       struct error *err)
{
    struct arena *arena = db_arena(search->db);
    const struct fingerprint *sent = &search->bundle->fingerprints.items[index];
    enum relation relation = UNRELATED;

    for (size_t i = 0; relation == UNRELATED && i < peer->prints.count; i++) {
        struct fingerprint *stored = &peer->prints.items[i];
        if (stored->is_counted && !relate(search, peer, stored, sent, &relation, err))
            return false;
        if (relation == UNRELATED)
            continue;
        stored->is_counted = false;
        if (peer->has_originals && sent_is_better(relation, stored, sent)) {
            ARRAY_APPEND(
                arena, &peer->omissions,
                (struct omission){arena_copy(arena, stored->place),
                                  relation == STORED_IS_CUT
                                      ? "it is cut short, and another run has the whole file"
                                      : "another run has a better reading of the recording"});
            continue;
        }
        search->is_omitted[index] = true;
        ARRAY_APPEND(
            arena, &search->repeats->omissions,
            (struct omission){
                sent->place,
                arena_printf(arena, "run %" PRId64 " already has %s", peer->run->number,
                             relation == SENT_IS_CUT ? "the whole file, of which this is the start"
                                                     : "these results")});
    }
    return true;
}

static bool match_peer(const struct search *search, struct peer *peer, struct error *err)
{
    struct arena *arena = db_arena(search->db);
    const struct fingerprints *sent = &search->bundle->fingerprints;

    peer->files = run_files_read(peer->arena, peer->run->files);
    peer->has_originals = run_files_are_kept(peer->files);
    peer->prints = run_files_fingerprints(peer->arena, peer->files);
    peer->omissions = omissions_of(arena, &peer->prints);

    const size_t omitted_before = peer->omissions.count;
    for (size_t i = 0; i < sent->count; i++)
        if (sent->items[i].is_counted && !search->is_omitted[i] &&
            !match_file(search, peer, i, err))
            return false;
    if (peer->omissions.count > omitted_before)
        ARRAY_APPEND(arena, &search->repeats->displaced,
                     (struct displaced_run){peer->run->number, peer->omissions});
    return true;
}

bool repeats_find(struct db *db, const struct run *run, struct bundle *bundle,
                  struct repeats *repeats, struct error *err)
{
    const struct fingerprints *sent = &bundle->fingerprints;

    *repeats = (struct repeats){0};
    if (sent->count == 0)
        return true;

    const struct search search = {db, bundle, repeats,
                                  ARENA_ARRAY(db_arena(db), bool, sent->count)};
    struct sibling_runs siblings = {0};
    struct arena *scratch = arena_child(db_arena(db));
    bool succeeded = files_of_siblings(db, run, &siblings, err);

    for (size_t i = 0; succeeded && i < siblings.count; i++) {
        struct peer peer = {.arena = scratch, .run = &siblings.items[i]};
        succeeded = match_peer(&search, &peer, err);
        arena_clear(scratch);
    }
    arena_free(scratch);

    /* Otherwise the upload's second copy would count in place of the one that is omitted. */
    const struct omissions copies = omissions_of(db_arena(db), sent);
    for (size_t i = 0; repeats->omissions.count > 0 && i < copies.count; i++)
        ARRAY_APPEND(db_arena(db), &repeats->omissions, copies.items[i]);
    for (size_t i = 0; i < sent->count; i++)
        repeats->has_new_results |= sent->items[i].is_counted && !search.is_omitted[i];
    return succeeded;
}
