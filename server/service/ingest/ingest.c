#include "service/ingest/ingest.h"

#include "base/json_reader.h"
#include "base/timestamp.h"
#include "parsers/bundle/reduction.h"
#include "service/ingest/artifacts.h"
#include "service/ingest/binding.h"
#include "service/ingest/branch_name.h"
#include "service/ingest/bundle_symbols.h"
#include "service/ingest/late_symbols.h"
#include "service/ingest/packing.h"
#include "service/ingest/reparse.h"
#include "service/lnt5/entities.h"
#include "store/blanks.h"
#include "store/commits.h"
#include "store/details.h"
#include "store/files.h"
#include "store/names.h"
#include "store/run_edit.h"
#include "store/samples/samples.h"
#include "store/symbols.h"

#include <assert.h>
#include <inttypes.h>

struct upload upload_of(const char *suite, struct bundle *bundle)
{
    const int64_t now = timestamp_now();

    return (struct upload){
        .suite = suite,
        .bundle = bundle,
        .revision = {.time = TIMESTAMP_NONE, .ordinal = ORDINAL_NONE, .arrived_at = now},
        .start_time = TIMESTAMP_NONE,
        .received_at = now,
    };
}

bool upload_parse(struct arena *arena, struct pool *pool, const struct upload *upload,
                  struct error *err)
{
    upload->bundle->stored_symbols = symbols_finder(arena, pool, upload->suite);
    return bundle_parse_and_pack(arena, upload->bundle, err) &&
           bundle_reduce(arena, upload->bundle, err) &&
           late_symbols_apply(pool, arena, upload->suite, upload->bundle, err);
}

bool upload_parse_lnt(struct arena *arena, const struct spool *content, const struct limits *limits,
                      struct upload *upload, struct error *err)
{
    struct bundle_file *file = ARENA_NEW(arena, struct bundle_file);

    *file = (struct bundle_file){.name = "", .content = content};
    upload->bundle = ARENA_NEW(arena, struct bundle);
    *upload->bundle =
        (struct bundle){.files = file, .file_count = 1, .format = "lnt", .limits = limits};
    return bundle_parse_and_pack(arena, upload->bundle, err) &&
           (upload->bundle->report->submission ||
            error_set(err, ERROR_MALFORMED, 0, "the upload is not one LNT report"));
}

static bool is_plist(const struct spool *report)
{
    char head[64];
    const size_t size = spool_size(report) < sizeof head ? (size_t)spool_size(report) : sizeof head;
    struct error ignored;

    return spool_read(report, 0, head, size, &ignored) &&
           slice_starts_with(slice_trim((struct slice){head, size}), "<");
}

const char *upload_lnt_default_suite(const struct upload *upload)
{
    const struct submission *submission = upload->bundle->report->submission;
    const bool has_tag =
        submission->version < 2 && submission->suite && !is_plist(upload->bundle->files[0].content);

    return has_tag ? submission->suite : "nts";
}

static bool check_tests_are_named(const struct report *report, struct error *err)
{
    if (report_names_its_tests(report))
        return true;
    error_format(err, ERROR_MALFORMED, 0, "%s output does not say what was measured",
                 report->format);
    error_name_parameter(err, "test", "name it with test=NAME");
    return false;
}

/* Joins the values of the suite's order fields. LNT wants them as text; a number becomes text. */
static const char *revision_of_submission(struct arena *arena, const struct suite *suite,
                                          json_t *parameters, struct error *err)
{
    struct slice fields = slice_of(suite->order_fields);
    struct buffer name = buffer_in(arena);

    for (struct slice field; slice_next(&fields, ',', &field);) {
        const char *key = slice_copy(arena, field);
        const json_t *value = json_object_get(parameters, key);
        if (json_is_number(value))
            json_object_set_new(parameters, key, json_string(json_to_string(arena, value)));
        const char *text = json_member_string(parameters, key);
        if (!text) {
            error_format(err, ERROR_MALFORMED, 0,
                         "the report's run has no \"%s\", which suite \"%s\" orders its runs by",
                         key, suite->name);
            return NULL;
        }
        buffer_printf(&name, "%.*s%s", SLICE_PRINTF(slice_trim(slice_of(text))),
                      fields.length ? "," : "");
    }
    return buffer_string(&name);
}

/* A number that happens to begin a hash must not be taken for it, so a prefix must be long. */
bool revision_complete_hash(struct db *db, const struct suite *suite, const char **name,
                            struct error *err)
{
    enum { SHORT_HASH = 7 };
    struct strings hashes = {0};

    if (strlen(*name) >= SHORT_HASH && !hashes_with_prefix(db, suite, *name, &hashes, err))
        return false;
    if (hashes.count == 1)
        *name = hashes.items[0];
    return true;
}

static const char *name_revision(struct db *db, const struct upload *upload,
                                 const struct suite *suite, struct error *err)
{
    struct arena *arena = db_arena(db);
    const struct submission *submission = upload->bundle->report->submission;
    const char *name = upload->revision.name;

    if (!name && !submission) {
        error_format(err, ERROR_MALFORMED, 0, "the upload names no revision");
        error_name_parameter(err, "revision", "add revision=COMMIT_OR_VERSION");
        return NULL;
    }
    if (!name)
        name = revision_of_submission(arena, suite, submission->run_parameters, err);
    else if (!upload->is_lnt5 && !revision_complete_hash(db, suite, &name, err))
        return NULL;
    return name && name_check(arena, "revision", name, LONGEST_REVISION, err) ? name : NULL;
}

static bool lock_numbered_machine(struct db *db, const struct upload *upload,
                                  struct receipt *receipt, struct error *err)
{
    /* The lock goes by name, so the machine is read once to learn that and once under it. */
    for (int look = 0;; look++) {
        if (!suite_find(db, upload->suite, &receipt->suite, err) ||
            !machine_find_by_number(db, &receipt->suite, upload->machine_number, &receipt->machine,
                                    err))
            return false;
        if (look == 1)
            return true;
        if (!suite_lock_for_upload(db, upload->suite, receipt->machine.name, err))
            return false;
    }
}

static bool lock_suite_and_machine(struct db *db, const struct upload *upload,
                                   struct receipt *receipt, struct error *err)
{
    const struct submission *submission = upload->bundle->report->submission;
    const char *name = !upload->machine && submission ? submission->machine : upload->machine;
    struct machines namesakes = {0};

    if (upload->machine_number)
        return lock_numbered_machine(db, upload, receipt, err);
    if (!name_trim_unless_stored(db, upload->suite, NAME_MACHINE, &name, err))
        return false;
    if (!name) {
        error_format(err, ERROR_MALFORMED, 0, "the upload names no machine");
        error_name_parameter(err, "machine", "add machine=NAME");
        return false;
    }
    return name_check(db_arena(db), "machine", name, LONGEST_MACHINE, err) &&
           suite_lock_for_upload(db, upload->suite, name, err) &&
           suite_find_deferred(db, upload->suite, &receipt->suite, err) &&
           machines_named_in(db, upload->suite, name, &namesakes, err) &&
           (receipt->suite.id ||
            suite_ensure(db, upload->suite, &receipt->suite, &receipt->added_suite, err)) &&
           machine_select(db, &receipt->suite, name, &namesakes,
                          submission ? submission->machine_parameters : NULL, upload->machine_rule,
                          &receipt->machine, &receipt->added_machine, err);
}

/* A run that names no branch is on that of its revision. */
static void place_on_branch(const struct suite *suite, const struct upload *upload,
                            const struct revision *revision, struct run *run)
{
    run->given_branch =
        upload->branch ? branch_plain_name(suite, upload->branch) : revision->branch;
    run->place.branch = suite_run_branch(suite, run->given_branch, revision->is_off_main);
}

/* Where the run will be, unless its revision moves before the suite is locked. */
static bool foresee_branch(struct db *db, const struct upload *upload, const struct suite *suite,
                           struct run *run, struct error *err)
{
    struct revision revision = {.is_off_main = true};
    struct commit commit;

    if (suite->order == ORDER_ORDINAL) {
        if (!revision_find(db, suite, run->place.revision, &revision, err) &&
            err->code != ERROR_NOT_FOUND)
            return false;
        revision.is_off_main &= upload->revision.ordinal == ORDINAL_NONE;
    } else {
        if (!commit_find(db, suite, suite->main_tip ? run->place.revision : NULL, &commit, err))
            return false;
        revision.is_off_main = commit.id && !commit.is_on_main;
    }
    place_on_branch(suite, upload, &revision, run);
    return true;
}

/* Fills in all of the run that is known before it has a place in history. */
static bool describe_run(struct db *db, const struct upload *upload, struct receipt *receipt,
                         struct error *err)
{
    struct arena *arena = db_arena(db);
    const struct report *report = upload->bundle->report;
    const struct submission *submission = report->submission;
    const bool has_start = submission && submission->start_time != TIMESTAMP_NONE;
    struct run *run = &receipt->run;

    run->place.revision = name_revision(db, upload, &receipt->suite, err);
    if (!run->place.revision || !artifacts_add(upload->bundle->report, upload->artifacts, err) ||
        (upload->branch && !name_check(arena, "branch", upload->branch, LONGEST_BRANCH, err)) ||
        !foresee_branch(db, upload, &receipt->suite, run, err))
        return false;
    run->place.number = upload->run_number;
    run->place.start_time = has_start ? submission->start_time : upload->start_time;
    if (run->place.start_time == TIMESTAMP_NONE)
        run->place.start_time = upload->received_at;
    run->place.is_lnt = submission != NULL;
    run->place.skip_detection = upload->skip_detection;
    run->machine_id = receipt->machine.id;
    run->uuid = upload->uuid;
    run->test = upload->bundle->test;
    run->received_at = upload->received_at;
    run->end_time = has_start && submission->end_time != TIMESTAMP_NONE ? submission->end_time
                                                                        : run->place.start_time;
    run->series_count = (int64_t)(report->measurements.count + report->failures.count);
    run->digest = digest_slice(&upload->bundle->digest);
    run->idempotency_key = upload->idempotency_key;
    run->parameters = submission           ? json_to_string(arena, submission->run_parameters)
                      : upload->parameters ? upload->parameters
                                           : "{}";
    run_describe_results(arena, upload->bundle, run);
    run->machine_parameters =
        machine_configure(db, &receipt->machine, upload->configuration, !*run->place.branch, err);
    return run->machine_parameters != NULL;
}

static bool find_first_attempt(struct db *db, const struct upload *upload, struct receipt *receipt,
                               struct error *err)
{
    int64_t number;
    bool differs;

    if (!run_find_repeated(db, &receipt->run, &number, &differs, err))
        return false;
    receipt->is_retry = number != 0;
    if (!receipt->is_retry)
        return true;
    if (!run_find(db, &receipt->suite, number, &receipt->run, err))
        return false;
    if (differs) {
        report_warn_of_upload(upload->bundle->report,
                              "nothing was stored: run %" PRId64
                              " came with the same Idempotency-Key, though with other content",
                              number);
        run_describe_warnings(db_arena(db), upload->bundle->report, &receipt->run);
    }
    return true;
}

/* The first attempt may have gone to a machine that has since been renamed or merged. */
static bool find_moved_attempt(struct db *db, const struct upload *upload, struct receipt *receipt,
                               struct error *err)
{
    struct machines successors = {0};

    if (!machines_formerly_named(db, &receipt->suite, receipt->machine.name, &successors, err))
        return false;
    for (size_t i = 0; i < successors.count && !receipt->is_retry; i++) {
        struct receipt moved = *receipt;
        moved.machine = successors.items[i];
        moved.run.machine_id = moved.machine.id;
        moved.added_machine = false;
        if (!find_first_attempt(db, upload, &moved, err))
            return false;
        if (moved.is_retry)
            *receipt = moved;
    }
    return true;
}

/* A run that left its results to another is no first attempt once that other is deleted. */
static bool count_once(struct db *db, const struct upload *upload, struct receipt *receipt,
                       struct error *err)
{
    const struct run sent = receipt->run;
    struct repeats repeats;

    if (!find_first_attempt(db, upload, receipt, err))
        return false;
    if (receipt->is_retry && (slice_compare(receipt->run.digest, sent.digest) != 0 ||
                              !run_omits_results(db_arena(db), &receipt->run)))
        return true;
    if (!repeats_find(db, &sent, upload->bundle, &repeats, err))
        return false;
    if (receipt->is_retry && (!repeats.has_new_results || repeats.displaced.count > 0))
        return true;
    receipt->is_retry = false;
    receipt->run = sent;
    return reparse_repeats(db, &receipt->suite, &repeats, upload->bundle, err) &&
           (repeats.omissions.count == 0 || describe_run(db, upload, receipt, err));
}

static bool reject_or_replace(struct db *db, const struct upload *upload,
                              const struct run_places *earlier, struct receipt *receipt,
                              struct error *err)
{
    struct run *run = &receipt->run;

    for (size_t i = 0; i < earlier->count; i++) {
        const struct run_place *old = &earlier->items[i];
        if (!old->is_lnt || *old->branch)
            continue;
        if (upload->merge == MERGE_REJECT)
            return error_set(err, ERROR_CONFLICT, 0,
                             "duplicate submission: machine \"%s\" already has run %" PRId64
                             " at \"%s\"; submit with merge=append or merge=replace",
                             receipt->machine.name, old->number, old->revision);
        if (receipt->replaced_runs.count == 0)
            run->place.number = old->number;
        ARRAY_APPEND(db_arena(db), &receipt->replaced_runs, old->id);
    }
    return true;
}

/* `earlier` gets the runs that reject_or_replace() must see, with the next statement. */
static bool apply_merge_rule(struct db *db, const struct upload *upload, struct run_places *earlier,
                             struct receipt *receipt, struct error *err)
{
    const struct run *run = &receipt->run;

    if (upload->merge == MERGE_UNLESS_REPEATED && !find_moved_attempt(db, upload, receipt, err))
        return false;
    if (upload->merge == MERGE_APPEND || receipt->added_machine || receipt->is_retry)
        return true;
    if (upload->merge == MERGE_UNLESS_REPEATED)
        return count_once(db, upload, receipt, err);
    return *run->place.branch ||
           runs_at_revision_deferred(db, run->machine_id, run->place.revision, earlier, err);
}

static bool enter_revision(struct db *db, const struct upload *upload, struct suite *suite,
                           const struct revision *stored, struct revision *revision,
                           struct error *err)
{
    bool added;

    if (upload->is_lnt5)
        return lnt5_commit_ensure(db, suite, revision, &added, err);
    if (!revision_ensure(db, suite, stored, revision, err))
        return false;
    if (suite->order == ORDER_ORDINAL && revision->is_off_main &&
        !*suite_branch(suite, branch_plain_name(suite, upload->branch)))
        report_warn_of_upload(upload->bundle->report,
                              "revision \"%s\" stays off the main line until it has an ordinal, "
                              "which is what this suite orders by; give the upload an \"ordinal\"",
                              revision->name);
    return true;
}

bool upload_find_by_uuid(struct db *db, const struct upload *upload, struct receipt *receipt,
                         struct error *err)
{
    if (!upload->uuid)
        return true;
    receipt->is_retry = run_find_by_uuid(db, &receipt->suite, upload->uuid, &receipt->run, err);
    return receipt->is_retry || err->code == ERROR_NOT_FOUND;
}

/* The last step, since it holds the lock that all of the suite's uploads need. */
static bool enter_into_history(struct db *db, const struct upload *upload,
                               const struct run_places *earlier, struct receipt *receipt,
                               struct error *err)
{
    const struct bundle *bundle = upload->bundle;
    struct suite *suite = &receipt->suite;
    struct run *run = &receipt->run;
    struct revision revision = upload->revision;
    struct revision stored;

    revision.name = run->place.revision;
    if (!suite_lock_names_deferred(db, suite, err) ||
        !revision_look_up(db, suite, revision.name, &stored, err) ||
        !reject_or_replace(db, upload, earlier, receipt, err) ||
        !upload_find_by_uuid(db, upload, receipt, err))
        return false;
    if (receipt->is_retry)
        return true;
    /* Not before the lock: its holder may be moving these runs to their revision's new time. */
    for (size_t i = 0; i < receipt->replaced_runs.count; i++)
        if (!run_delete(db, run->machine_id, receipt->replaced_runs.items[i], err))
            return false;

    if (suite->order == ORDER_UNDECIDED && !upload->is_lnt5)
        suite->order = revision_first_order(revision.name, revision.time != TIMESTAMP_NONE);
    if (suite->order == ORDER_NATURAL && !suite->has_commits &&
        revision_looks_like_hash(revision.name))
        report_warn_of_upload(
            bundle->report,
            "revision \"%s\" looks like a hash, but this suite orders revisions by their "
            "digits; to order them by time, send {\"revision_order\": \"time\"} to PATCH "
            "/api/v1/suites/%s",
            revision.name, suite->name);

    /* Otherwise a project that works on "trunk" would wait for regressions in vain. */
    if (receipt->added_suite && *run->place.branch)
        report_warn_of_upload(
            bundle->report,
            "branch \"%s\" is not on the main line, where regressions are announced; if it "
            "is your main branch, run perfledger sync, or set \"default_branch\" with PATCH "
            "/api/v1/suites/%s",
            run->given_branch, suite->name);

    const int64_t given_time = revision.time;
    if (!enter_revision(db, upload, suite, &stored, &revision, err))
        return false;
    if (suite->order == ORDER_TIME && given_time != TIMESTAMP_NONE && given_time != revision.time)
        report_warn_of_upload(
            bundle->report,
            "revision_time was not used: revision \"%s\" keeps the time that it was first "
            "given, %s",
            revision.name, timestamp_format(db_arena(db), revision.time, "Z"));
    run->place.revision_number = revision.number;
    run->place.position = revision.position;
    /* Again, since the main line may have moved before the lock was taken. */
    place_on_branch(suite, upload, &revision, run);
    run_describe_warnings(db_arena(db), bundle->report, run);
    return run_insert(db, suite, run, revision.time, err) &&
           bundle_symbols_store(db, suite, bundle, run, NULL, err);
}

static bool write_files(struct db *db, const struct bundle *bundle, const struct run *run,
                        struct error *err)
{
    for (size_t i = 0; i < bundle->file_count; i++) {
        const struct bundle_file *file = &bundle->files[i];
        if (!file_write(db, run->place.id, i, run_file_content(file),
                        file->reduced ? NULL : file->packed, err))
            return false;
    }
    return true;
}

static bool has_small_files(const struct bundle *bundle)
{
    enum { FEW_FILES = 8, SMALL_FILES = 32 * 1024 };
    uint64_t size = 0;

    for (size_t i = 0; i < bundle->file_count; i++)
        size += spool_size(run_file_content(&bundle->files[i]));
    return bundle->file_count <= FEW_FILES && size <= SMALL_FILES;
}

/* Large files are the slow part, and need no lock. Small ones wait, so that the run's id can share
 * a round trip with the locks. */
static bool write_files_and_lock(struct db *db, const struct upload *upload,
                                 struct receipt *receipt, struct error *err)
{
    struct run *run = &receipt->run;

    if (has_small_files(upload->bundle))
        return run_new_id_deferred(db, &run->place.id, err) &&
               lock_suite_and_machine(db, upload, receipt, err) &&
               write_files(db, upload->bundle, run, err);
    return run_new_id(db, &run->place.id, err) && write_files(db, upload->bundle, run, err) &&
           lock_suite_and_machine(db, upload, receipt, err);
}

/* It is about the suite, so it is in the reply alone and is not kept with the run. */
static bool warn_of_short_lived_machines(struct db *db, struct receipt *receipt, struct error *err)
{
    struct arena *arena = db_arena(db);
    bool are_short_lived = false;

    if (receipt->added_machine &&
        !machines_are_short_lived(db, &receipt->suite, &are_short_lived, err))
        return false;
    if (!are_short_lived)
        return true;

    json_t *warnings = json_adopt(arena, json_loads(receipt->run.warnings, 0, NULL));
    json_array_append_new(warnings, json_pack("{ss}", "message",
                                              "this suite keeps getting new machines with one "
                                              "revision each, and a change is found only "
                                              "within one machine's history; give runners of the "
                                              "same hardware one name, as the upload's "
                                              "\"machine\" or in PERFLEDGER_MACHINE"));
    receipt->run.warnings = json_to_string(arena, warnings);
    return true;
}

/* Packing takes long, so it is done before other uploads have to wait. */
struct packed_report {
    const struct report *report;
    struct slices profiles;
};

static bool write_results(struct db *db, const struct report *report,
                          const struct packed_report *packed, const struct receipt *receipt,
                          struct error *err)
{
    const struct run *run = &receipt->run;

    if (report != packed->report) /* it was parsed again, without the files that count elsewhere */
        return run_write_results(db, run, report, &receipt->binding, err);
    return samples_write(db, run->machine_id, run->place.id, report, &receipt->binding, err) &&
           details_write_packed(db, run->machine_id, run->place.id, report, &packed->profiles,
                                &receipt->binding, err);
}

bool ingest(struct db *db, const struct upload *upload, struct receipt *receipt, struct error *err)
{
    assert(upload->suite && upload->bundle->report);
    const struct packed_report packed = {
        upload->bundle->report, details_pack_profiles(db_arena(db), upload->bundle->report)};
    struct run_places earlier = {0};

    *receipt = (struct receipt){0};
    if (!check_tests_are_named(upload->bundle->report, err) ||
        !write_files_and_lock(db, upload, receipt, err) ||
        !describe_run(db, upload, receipt, err) ||
        !apply_merge_rule(db, upload, &earlier, receipt, err))
        return false;

    struct report *report = upload->bundle->report;
    return receipt->is_retry ||
           (report_bind(db, &receipt->suite, report, &receipt->binding, err) &&
            write_results(db, report, &packed, receipt, err) &&
            enter_into_history(db, upload, &earlier, receipt, err) &&
            (!upload->warns_of_new_machines || warn_of_short_lived_machines(db, receipt, err)));
}

bool upload_parse_symbols(struct arena *arena, struct pool *pool, const char *suite,
                          struct bundle *bundle, struct error *err)
{
    if (!bundle_parse(arena, bundle, err))
        return false;
    if (strcmp(bundle->report->format, "symbols") != 0)
        return error_set(err, ERROR_MALFORMED, 0,
                         "the upload holds results (%s), which belong in .../runs; send only "
                         "programs, libraries, debug files or a perf archive here",
                         bundle->report->format);
    return late_symbols_apply(pool, arena, suite, bundle, err);
}

bool ingest_symbols(struct db *db, const char *name, const struct bundle *bundle, struct error *err)
{
    struct suite suite;

    return suite_lock_for_upload(db, name, "", err) && suite_ensure(db, name, &suite, NULL, err) &&
           bundle_symbols_store(db, &suite, bundle, NULL, NULL, err);
}
