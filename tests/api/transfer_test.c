/* Moving data: `perfledger export` and `import`, and a backup. */
#include "base/buffer.h"
#include "base/random.h"
#include "store/names.h"
#include "store/transfer/records.h"
#include "store/transfer/transfer.h"
#include "tests/support/detection.h"
#include "tests/support/lnt.h"
#include "tests/support/odd_samples.h"
#include "tests/support/uploads.h"
#include "tests/support/workshop.h"

#include <signal.h>
#include <unistd.h>

/* The export of the suite "source", which has some of everything. */
static const char *original;

static struct program_result export_suite(struct arena *arena, const char *suite)
{
    return run_perfledger(arena, ARGUMENTS("export", "--suite", suite, "--database",
                                           test_server_database(arena, current_server)));
}

static struct program_result import_as(struct arena *arena, const char *suite, struct slice stream)
{
    const struct workshop workshop = workshop_new(arena);

    workshop_write(workshop, "stream", stream);
    return run_perfledger(arena, ARGUMENTS("import", "--suite", suite, "--database",
                                           test_server_database(arena, current_server),
                                           arena_printf(arena, "%s/stream", workshop.folder)));
}

static const char *replaced(struct arena *arena, const char *text, const char *old, const char *new)
{
    const char *start = strstr(text, old);

    if (!start)
        fail_msg("the export has no %s", old);
    return arena_printf(arena, "%.*s%s%s", (int)(start - text), text, new, start + strlen(old));
}

/* The stream with a last line that fits the others again. */
static const char *resealed(struct arena *arena, const char *stream)
{
    const struct slice body = {stream, (size_t)(strstr(stream, "{\"type\":\"end\"") - stream)};
    struct hasher *hasher = hasher_new(arena);

    hasher_add(hasher, body);
    return arena_printf(arena, "%.*s{\"type\":\"end\",\"sha256\":\"%s\"}\n", SLICE_PRINTF(body),
                        stream_checksum(arena, hasher));
}

static const char *renamed(struct arena *arena, const char *suite)
{
    return resealed(arena, replaced(arena, original, "\"name\":\"source\"",
                                    arena_printf(arena, "\"name\":\"%s\"", suite)));
}

/* Longer than one piece of a stored file. */
static struct slice many_stacks(struct arena *arena)
{
    struct buffer text = buffer_in(arena);

    for (int i = 0; i < 70000; i++)
        buffer_printf(&text, "main;function_%d 1\n", i % 10);
    return buffer_slice(&text);
}

static void fill_source(struct arena *arena)
{
    static const char *const files[] = {"massif/demo.out", "gpu/nvprof-summary.txt",
                                        "bundle/perf-symbol-archive.data.tar.bz2"};
    const struct call keyed = {
        .target = SUITES "source/runs?machine=other&revision=2&test=keyed&branch=topic"
                         "&revision_time=2026-02-03T04:05:06.789Z&ordinal=-9007199254740993",
        .body = many_stacks(arena),
        .headers = ARGUMENTS("Idempotency-Key: first"),
    };

    const struct feed feed = {arena, .suite = "source"};
    feed_levels(&feed, 1, 12, 1);
    feed_levels(&feed, 13, 20, 2);
    expect(201, http_call(arena, &keyed));
    expect(201, http_post(arena, odd_report(arena, 1, 1), SUITES "source/runs?machine=odd"));
    expect(201, http_post(arena, odd_report(arena, 2, 2), SUITES "source/runs?machine=odd"));
    for (size_t i = 0; i < COUNT_OF(files); i++)
        expect(201, http_post(arena, fixture(arena, files[i]),
                              SUITES "source/runs?machine=other&revision=1&test=file%zu", i));
    expect(201, http_post(arena, SLICE("gone;b 1\n"),
                          SUITES "source/runs?machine=odd&revision=1&test=t"));
    expect(200, http_post(arena, SLICE("{\"commits\": [{\"id\": \"b\", \"parents\": [\"a\"]}]}"),
                          SUITES "source/commits"));
    expect(204, http_admin(arena, "DELETE", NULL, SUITES "source/runs/27"));
    expect(200, http_admin(arena, "PATCH", "{\"commit_url\": \"https://example.org/{revision}\"}",
                           SUITES "source"));
    expect(200, http_admin(arena, "PATCH",
                           "{\"threshold\": 0.05, \"higher_is_better\": true, \"max\": 1e9}",
                           SUITES "source/metrics?metric=code_size&test=t3"));
    expect(200, http_admin(arena, "PATCH", "{\"name\": \"re\\nnamed\"}", SUITES "source/tests/1"));
    expect(201, http_admin(arena, "PUT", "{\"revision\": \"12\", \"comment\": \"last good\"}",
                           SUITES "source/baselines/release-19"));
    await_jobs(arena, "'detect', 'deliver'");
    expect(200, http_admin(arena, "PATCH",
                           "{\"state\": \"accepted\", \"note\": \"known\","
                           " \"culprits\": [{\"id\": \"abc1234\", \"change\": 0.5}],"
                           " \"bug\": \"https://example.org/1\"}",
                           SUITES "source/regressions/1"));
}

static int setup(void **state)
{
    server_setup(state);
    fill_source(current_server->arena);
    original = export_suite(current_server->arena, "source").out;
    return 0;
}

static void the_export_has_every_kind_of_record(void **state)
{
    for (enum record_kind kind = 0; kind < RECORD_PENDING_DETECTION; kind++)
        if (!strstr(original, arena_printf(*state, "\n{\"type\":\"%s\",", record_types[kind].name)))
            fail_msg("there is no %s", record_types[kind].name);
    assert_contains(export_suite(*state, "absent").err, "no suite \"absent\"");
}

static void assert_same_reply(struct arena *arena, const char *path)
{
    const struct response source = http_get(arena, SUITES "source/%s", path);
    const struct response copy = http_get(arena, SUITES "copy/%s", path);

    expect(200, source);
    if (!slice_equal(source.body, copy.body))
        fail_msg("%s differs:\n%.900s\n%.900s", path, source.body.data, copy.body.data);
}

static void a_copy_answers_and_exports_as_the_source_does(void **state)
{
    static const char *const paths[] = {
        "runs",
        "machines",
        "tests",
        "metrics",
        "metrics?test=t3",
        "revisions",
        "branches",
        "regressions/1",
        "runs/21",
        "runs/21/files/0",
        "runs/22",
        "runs/23",
        "runs/24/timelines",
        "runs/25/tables",
        "runs/26/files/0",
        "profile?machine=other&revision=1&test=file0",
        "series?machine=odd&test=t0&metric=execution_time",
    };
    const struct program_result result = import_as(*state, "copy", slice_of(original));

    assert_string_equal(result.err, "");
    assert_string_equal(result.out, "imported suite \"copy\" (runs: 26)\n");
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_same_reply(*state, paths[i]);
    assert_true(strcmp(export_suite(*state, "copy").out, renamed(*state, "copy")) == 0);

    /* It goes on where the source stood: retries are known, and no id is used again. */
    const struct call retry = {.target = SUITES
                               "copy/runs?machine=other&revision=2&test=keyed&branch=topic",
                               .body = SLICE("other;b 1\n"),
                               .headers = ARGUMENTS("Idempotency-Key: first")};
    const json_t *next = expect(201, http_post(*state, SLICE("a;b 1\n"),
                                               SUITES "copy/runs?machine=box&revision=21&test=a"));
    assert_close(number_at(expect(200, http_call(*state, &retry)), "id"), 21);
    assert_close(number_at(next, "id"), 28);
}

static void a_copy_knows_former_names_and_gets_its_function_weights(void **state)
{
    expect(201,
           http_post(*state, SLICE("a;b 1\n"), SUITES "merged/runs?machine=old&revision=1&test=t"));
    expect(201, http_post(*state,
                          tar_of(*state, FILES({"1.folded", SLICE("a;c 2\n")},
                                               {"2.folded", SLICE("a;c 3\n")})),
                          SUITES "merged/runs?machine=new&revision=1&test=t"));
    expect(200, http_admin(*state, "POST", NULL, SUITES "merged/machines/1/merge?into=new"));
    assert_string_equal(
        import_as(*state, "moved", slice_of(export_suite(*state, "merged").out)).err, "");
    expect(200,
           http_post(*state, SLICE("a;b 1\n"), SUITES "moved/runs?machine=old&revision=1&test=t"));

    await_jobs(*state, "'detect'");
    assert_string_equal(
        test_server_sql(*state, current_server,
                        "SELECT string_agg(total || '/' || recordings, ' ' ORDER BY total)"
                        " FROM function_weights"
                        " JOIN machines ON machines.id = machine_id"
                        " JOIN suites ON suites.id = suite_id WHERE suites.name = 'moved'"),
        "1/1 5/2");
}

static void old_regressions_keep_their_triage_and_are_not_announced(void **state)
{
    const char *untriaged =
        resealed(*state, replaced(*state, original, "\"triage\":\"accepted\"", "\"triage\":null"));

    assert_int_equal(import_as(*state, "quiet", slice_of(untriaged)).status, 0);
    test_server_sql(
        *state, current_server,
        "INSERT INTO webhooks (suite_id, url, secret, format, all_branches)"
        " SELECT id, 'file:nowhere', 'hush', 'json', true FROM suites WHERE name = 'quiet'");
    expect(200, http_admin(*state, "POST", NULL, SUITES "quiet/runs/13/reparse"));
    await_jobs(*state, "'detect', 'deliver'");

    const json_t *found = expect(200, http_get(*state, SUITES "quiet/regressions?machine=box"));
    assert_string_equal(column_at(*state, found, "items", "state"), "new");
    assert_string_equal(text_at(found, "items.0.note"), "known");
    assert_string_equal(text_at(found, "items.0.triage_history.0.to"), "accepted");
    assert_string_equal(test_server_sql(*state, current_server, "SELECT count(*) FROM deliveries"),
                        "0");
    assert_null(strstr(export_suite(*state, "quiet").out, "hush"));
}

static void an_existing_suite_is_refused_but_an_unused_stock_one_is_not(void **state)
{
    const struct program_result refused = import_as(*state, "source", slice_of(original));

    assert_int_equal(refused.status, 2);
    assert_contains(refused.err, "there is a suite \"source\" already");
    assert_contains(import_as(*state, "a/b", slice_of(original)).err, "cannot name a suite");

    assert_string_equal(import_as(*state, "nts", slice_of(original)).err, "");
    assert_true(strcmp(export_suite(*state, "nts").out, renamed(*state, "nts")) == 0);
    assert_int_equal(import_as(*state, "nts", slice_of(original)).status, 2);
}

static void assert_refused(struct arena *arena, struct slice stream, const char *message)
{
    const char *count = "SELECT (SELECT count(*) FROM suites) + (SELECT count(*) FROM runs)"
                        " + (SELECT count(*) FROM tiles) + (SELECT count(*) FROM file_pieces)";
    const char *before = test_server_sql(arena, current_server, count);
    const struct program_result result = import_as(arena, "bad", stream);

    assert_contains(result.err, message);
    assert_int_equal(result.status, 2);
    assert_string_equal(test_server_sql(arena, current_server, count), before);
}

static void a_cut_or_damaged_stream_leaves_nothing(void **state)
{
    const struct slice whole = slice_of(original);
    const size_t last_line = (size_t)(strstr(original, "{\"type\":\"end\"") - original);

    assert_refused(*state, SLICE(""), "is empty");
    assert_refused(*state, SLICE("\x28\xb5\x2f\xfd"), "pipe it through zstd -d");
    assert_refused(*state, slice_take(whole, whole.length / 2), "cut short");
    assert_refused(*state, slice_take(whole, last_line), "cut short");
    assert_refused(*state, slice_take(whole, whole.length - 5), "cut short");
    assert_refused(*state, slice_of(replaced(*state, original, "\"known\"", "\"knowm\"")),
                   "damaged");
    assert_refused(*state, slice_of(arena_printf(*state, "%s%s", original, original)),
                   "more after");
}

static void a_stream_with_a_valid_checksum_is_still_distrusted(void **state)
{
    static const char *const edits[][3] = {
        {"\"version\":1", "\"version\":2", "version 2 of the format"},
        {"\"type\":\"machine\"", "\"type\":\"token\"", "no type of record \"token\""},
        {"\"type\":\"revision\"", "\"type\":\"metric\"", "a metric cannot follow a machine"},
        {"https://example.org/{", "javascript:{", "must start with http:// or https:// (line 2)"},
        {"https://example.org/1", "data:1", "\"bug\" must start with"},
        {"\"lnt_fields\":{", "\"lnt_fields\":{\"run_fields\":[1]", "must hold only names"},
        {"\"last_run\":27", "\"last_run\":3", "run 4 is out of place"},
        {"\"name\":\"t1\"", "\"name\":\"t2\"", "\"t2\" is not unique"},
        {"\"kind\":\"real\"", "\"kind\":\"float\"", "the metric's \"kind\" cannot be \"float\""},
        {"\"slot\":1,", "\"slot\":5,", "must have the slot 1"},
        {"\"machine\":1,", "\"machine\":9,", "must be the id of an earlier machine"},
        {"\"revision\":1,", "\"revision\":99,", "no revision with the id 99"},
        {"\"parameters\":{}", "\"parameters\":[]", "must be an object"},
        {"{\"test\":0,", "{\"test\":4000,", "has no test_metric"},
        {"\"values\":[", "\"values\":[\"1\",", "not of the kind of metric"},
        {"\"failed\":[", "\"failed\":[99999,", "names a value"},
        {"\"piece\":1,", "\"piece\":2,", "not the run's next"},
        {"\"size\":", "\"size\":1", "does not fit the size"},
        {"\"kind\":\"timeline\"", "\"kind\":\"profile\"", "damaged"},
        {"\"regression\":1,", "\"regression\":7,", "belongs to no earlier record"},
    };

    for (size_t i = 0; i < COUNT_OF(edits); i++)
        assert_refused(
            *state,
            slice_of(resealed(*state, replaced(*state, original, edits[i][0], edits[i][1]))),
            edits[i][2]);
}

/* The stream with one member of one record set to a value that seldom belongs there. */
static const char *with_odd_member(struct arena *arena, const char *stream, uint64_t *seed)
{
    static const char *const values[] = {
        "null", "0",         "1",  "2147483648", "-1e308",           "true",
        "\"\"", "\"q,\\n\"", "[]", "[{}]",       "{\"metrics\":[1]}"};
    const char *start = NULL;

    while (!start)
        start = strstr(stream, arena_printf(arena, "\n{\"type\":\"%s\"",
                                            record_types[random_next(seed) % RECORD_KINDS].name));
    const int length = (int)strcspn(++start, "\n");
    json_t *record = json_adopt(arena, json_loadb(start, (size_t)length, 0, NULL));
    void *member = json_object_iter(record);
    const char *value = values[random_next(seed) % COUNT_OF(values)];

    for (size_t skips = 1 + random_next(seed) % (json_object_size(record) - 1); skips > 0; skips--)
        member = json_object_iter_next(record, member);
    json_object_iter_set_new(record, member, json_loads(value, JSON_DECODE_ANY, NULL));
    return resealed(arena, arena_printf(arena, "%.*s%s%s", (int)(start - stream), stream,
                                        json_to_string(arena, record), start + length));
}

/* In this process, which is many times quicker than the command. */
static bool import_directly(struct arena *arena, struct pool *pool, const char *stream,
                            struct error *err)
{
    FILE *in = fmemopen((void *)stream, strlen(stream), "r");
    struct db *db = db_begin(pool, arena, DB_WRITE, err);
    struct transfer_summary summary;

    assert_non_null(db);
    const bool imported =
        db_finish(db, suite_import(db, "odd", in, &default_limits, &summary, err), err);
    fclose(in);
    return imported;
}

static void an_edited_stream_is_refused_at_a_line_or_makes_a_suite_that_answers(void **state)
{
    enum { EDITS = 120 };
    static const char *const targets[] = {
        SUITES "odd/runs/1",
        SUITES "odd/runs/1/timelines",
        SUITES "odd/regressions?format=csv",
        SUITES "odd/compare?machine_id=1",
        LNT_API "/odd/runs/2",
        LNT_API "/odd/schema",
    };
    const struct feed feed = {*state, .suite = "small"};
    const struct pool_options options = {test_server_database(*state, current_server), 1, 60};
    struct pool *pool = pool_new(*state, &options);
    struct arena *scratch = arena_child(*state);
    uint64_t seed = 1;
    size_t accepted = 0;

    expect(201, http_post(*state, fixture(*state, "massif/demo.out"),
                          SUITES "small/runs?machine=box&revision=1&test=heap"));
    feed_levels(&feed, 1, 8, 1);
    feed_level(&feed, 9, 2);
    assert_string_equal(settled_summary(&feed, ""), "1:8>9:new");
    const char *stream = export_suite(*state, "small").out;

    for (size_t edit = 0; edit < EDITS; edit++, arena_clear(scratch)) {
        struct error err = {0};
        if (!import_directly(scratch, pool, with_odd_member(scratch, stream, &seed), &err)) {
            assert_true(err.line > 1);
            continue;
        }
        accepted++;
        for (size_t i = 0; i < COUNT_OF(targets); i++)
            assert_in_range(http_try(scratch, &(struct call){.target = targets[i]}).status, 200,
                            499);
        expect(204, http_admin(scratch, "DELETE", NULL, SUITES "odd"));
    }
    assert_in_range(accepted, 10, EDITS - 10);
}

static void copy_through_pipe(struct arena *arena, const char *name)
{
    workshop_run(
        workshop_new(arena),
        arena_printf(arena,
                     "export PERFLEDGER_DATA_DIR='%s/data'\n"
                     "\"$PERFLEDGER_TEST_PROGRAM\" export --suite source | sed 's/$/\\r/' |"
                     " \"$PERFLEDGER_TEST_PROGRAM\" import --suite %s",
                     current_server->folder, name));
}

static void a_pipe_works_with_and_without_a_server_even_through_crlf(void **state)
{
    copy_through_pipe(*state, "beside");
    test_server_stop(current_server, SIGTERM);
    copy_through_pipe(*state, "alone");
    test_server_start(current_server, NULL);
    assert_true(strcmp(export_suite(*state, "beside").out, renamed(*state, "beside")) == 0);
    assert_true(strcmp(export_suite(*state, "alone").out, renamed(*state, "alone")) == 0);
}

static void a_dump_of_the_private_cluster_restores_into_a_new_folder(void **state)
{
    const struct workshop workshop = workshop_new(*state);

    workshop_run(
        workshop,
        arena_printf(*state,
                     "set -e; perfledger() { \"$PERFLEDGER_TEST_PROGRAM\" \"$@\"; }\n"
                     "perfledger with-database --data-dir '%s/data' -- pg_dump -Fc > dump\n"
                     "perfledger with-database --data-dir 'a new one' --"
                     " pg_restore --single-transaction --no-owner --dbname=postgres dump\n"
                     "perfledger export --data-dir 'a new one' --suite source restored",
                     current_server->folder));
    assert_true(slice_is(workshop_read(workshop, "restored"), original));
}

static void a_setting_that_import_would_refuse_cannot_be_made(void **state)
{
    const struct slice body =
        repeated(*state, "{\"default_branch\": \"", "b", LONGEST_BRANCH + 1, "\"}");

    expect_refusal(400, "longer than", http_admin(*state, "PATCH", body.data, SUITES "source"));
}

static void a_mistyped_data_folder_is_not_made_just_to_be_read(void **state)
{
    const char *typo = arena_printf(*state, "%s/typo", scratch_folder(*state));

    assert_contains(
        run_perfledger(*state, ARGUMENTS("export", "--suite=source", "--data-dir", typo)).err,
        "holds no database");
    assert_int_equal(access(typo, F_OK), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_export_has_every_kind_of_record),
        ARENA_TEST(a_copy_answers_and_exports_as_the_source_does),
        ARENA_TEST(a_copy_knows_former_names_and_gets_its_function_weights),
        ARENA_TEST(old_regressions_keep_their_triage_and_are_not_announced),
        ARENA_TEST(an_existing_suite_is_refused_but_an_unused_stock_one_is_not),
        ARENA_TEST(a_cut_or_damaged_stream_leaves_nothing),
        ARENA_TEST(a_stream_with_a_valid_checksum_is_still_distrusted),
        ARENA_TEST(an_edited_stream_is_refused_at_a_line_or_makes_a_suite_that_answers),
        ARENA_TEST(a_pipe_works_with_and_without_a_server_even_through_crlf),
        ARENA_TEST(a_dump_of_the_private_cluster_restores_into_a_new_folder),
        ARENA_TEST(a_setting_that_import_would_refuse_cannot_be_made),
        ARENA_TEST(a_mistyped_data_folder_is_not_made_just_to_be_read),
    };

    return cmocka_run_group_tests(tests, setup, server_teardown);
}
