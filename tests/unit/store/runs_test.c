/* What the store keeps of a run. */
#include "tests/support/database.h"

#include "store/db/sql.h"
#include "store/files.h"
#include "tests/support/lnt.h"

static void a_file_comes_back_whatever_its_last_piece_holds(void **state)
{
    static const size_t sizes[] = {0, 1, FILE_PIECE_SIZE, FILE_PIECE_SIZE + 1};
    struct db *db = test_begin(*state, DB_WRITE);
    struct error err;

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const struct slice sent = {repeated(*state, "", "abcdefg", FILE_PIECE_SIZE / 6, "").data,
                                   sizes[i]};
        struct slice kept;
        assert_ok(file_write(db, INT64_MAX, i, spool_of_memory(*state, sent), NULL, &err), err);

        const struct spool *content = file_read(db, INT64_MAX, i, &err);
        assert_ok(content && spool_load(content, *state, &kept, &err), err);
        assert_true(slice_equal(kept, sent));
    }
    assert_refused(file_read(db, INT64_MAX, COUNT_OF(sizes), &err), err, ERROR_NOT_FOUND,
                   "no longer kept");
}

struct packing {
    const struct spool *content;
    struct packed_file *packed;
    bool is_whole;
};

static void pack(const struct task *task, struct arena *own, void *state)
{
    struct packing *packing = state;

    (void)own;
    file_pack(packing->packed, packing->content, packing->is_whole, task);
}

static void a_file_that_was_packed_ahead_comes_back(void **state)
{
    const struct slice sent = repeated(*state, "", "abcdefg", FILE_PIECE_SIZE / 2, "");
    const struct spool *whole = spool_of_memory(*state, sent);
    struct packing packing = {.packed = packed_file_new(*state)};
    struct db *db = test_begin(*state, DB_WRITE);
    struct slice kept;
    struct error err;

    /* It grows in steps that end inside pieces. */
    for (uint64_t size = FILE_PIECE_SIZE + 1; size < 3 * FILE_PIECE_SIZE; size *= 2) {
        packing.content = spool_range(*state, whole, 0, size);
        assert_true(packed_file_is_behind(packing.packed, size));
        task_wait(task_start(*state, pack, &packing));
        assert_false(packed_file_is_behind(packing.packed, size));
    }
    /* The rest is first left to file_write(), and then packed ahead too. */
    packing.content = whole;
    packing.is_whole = true;
    for (size_t number = 0; number < 2; number++) {
        assert_ok(file_write(db, INT64_MAX, number, whole, packing.packed, &err), err);
        const struct spool *content = file_read(db, INT64_MAX, number, &err);
        assert_ok(content && spool_load(content, *state, &kept, &err), err);
        assert_true(slice_equal(kept, sent));
        task_wait(task_start(*state, pack, &packing));
    }
}

static void a_file_whose_rest_is_packed_meanwhile_comes_back(void **state)
{
    struct buffer sent = buffer_in(*state);
    struct db *db = test_begin(*state, DB_WRITE);
    struct slice kept;
    struct error err;

    while (sent.length < 2 * FILE_PIECE_SIZE + 1)
        buffer_printf(&sent, "%1000zu\n", sent.length);

    /* From no piece before the rest to all of them. */
    const struct spool *whole = spool_of_memory(*state, buffer_slice(&sent));
    for (size_t ahead = 0; ahead <= 3; ahead++) {
        struct packing packing = {spool_range(*state, whole, 0, ahead * FILE_PIECE_SIZE),
                                  packed_file_new(*state), ahead == 3};
        task_wait(task_start(*state, pack, &packing));
        file_pack_rest(*state, packing.packed, whole);
        assert_ok(file_write(db, INT64_MAX, ahead, whole, packing.packed, &err), err);

        const struct spool *content = file_read(db, INT64_MAX, ahead, &err);
        assert_ok(content && spool_load(content, *state, &kept, &err), err);
        assert_true(slice_equal(kept, buffer_slice(&sent)));
    }
}

static void siblings_share_the_machine_revision_branch_and_test(void **state)
{
    const struct test_upload first = {"siblings",
                                      "main;work 3\n",
                                      "box",
                                      "1",
                                      "t",
                                      .merge = MERGE_APPEND,
                                      .idempotency_key = "one"};
    struct test_upload others[] = {first, first, first, first, first};
    const struct run run = store_upload(*state, &first).run;
    struct sibling_runs siblings = {0};
    struct error err;

    others[0].machine = "other";
    others[1].revision = "2";
    others[2].branch = "topic";
    others[3].test = "u";
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        others[i].idempotency_key = arena_printf(*state, "%zu", i);
        store_upload(*state, &others[i]);
    }
    assert_ok(files_of_siblings(test_begin(*state, DB_READ), &run, &siblings, &err), err);
    assert_int_equal(siblings.count, 1);
    assert_int_equal(siblings.items[0].number, 6);
    assert_true(siblings.items[0].has_other_key);
}

static void a_filter_on_names_reaches_the_key_of_the_tiles(void **state)
{
    struct buffer tests = buffer_in(*state);

    for (int i = 0; i < 2000; i++)
        buffer_printf(&tests, "%s{'name': 't%d', 'code_size': 1, 'score': 2}", i ? "," : "", i);
    for (int revision = 1; revision <= 30; revision++)
        store_run(*state, .suite = "plan",
                  .bytes = lnt_body(*state, "box", revision, buffer_string(&tests)));
    test_sql(*state, "ANALYZE");

    const char *plan =
        test_sql(*state, "EXPLAIN (FORMAT JSON)"
                         " SELECT * FROM results WHERE suite = 'plan' AND machine = 'box'"
                         " AND test = 't40' AND metric = 'code_size'");
    assert_contains(plan, "\"Index Name\": \"tiles_pkey\"");
    assert_contains(plan, "(metric = metrics.slot) AND (tile = (tests.slot / 32))");
}

static int64_t entries_read_of_runs(struct db *db)
{
    struct error err;
    const struct rows *rows =
        sql_query(db,
                  "SELECT sum(pg_stat_get_xact_tuples_returned(indexrelid))::bigint"
                  " FROM pg_index WHERE indrelid = 'runs'::regclass",
                  NULL, &err);

    assert_ok(rows, err);
    return row_integer(rows, 0, 0);
}

/* With statistics that give each run a machine of its own, the planner expects one row. */
static void a_few_runs_are_found_without_reading_the_machines_history(void **state)
{
    enum { REVISIONS = 10 };
    const struct run run = store_run(*state, .suite = "long", .machine = "old", .revision = "1",
                                     .test = "t", .text = "main;work 3\n")
                               .run;
    struct db *db = test_begin(*state, DB_WRITE);
    struct run_places newest = {0};
    struct run_places first = {0};
    struct error err;

    assert_ok(sql_script(db,
                         "INSERT INTO runs SELECT copy.* FROM runs, generate_series(1, 300) AS n,"
                         " json_populate_record(runs, json_build_object('id', -n, 'number', -n,"
                         "  'revision', 'r' || n, 'position', position || int4send(n))) AS copy"
                         " WHERE runs.suite_id = (SELECT id FROM suites WHERE name = 'long');"
                         " ALTER TABLE runs ALTER machine_id SET (n_distinct = -1); ANALYZE runs",
                         &err),
              err);

    const int64_t before = entries_read_of_runs(db);
    assert_ok(runs_before(db, run.machine_id, "", POSITION_LAST, REVISIONS, &newest, &err), err);
    assert_ok(runs_at_revision(db, run.machine_id, "1", NULL, &first, &err), err);
    assert_in_range(entries_read_of_runs(db) - before, REVISIONS, 3 * REVISIONS);
    assert_int_equal(newest.count, REVISIONS);
    assert_string_equal(newest.items[0].revision, "r291");
    assert_int_equal(first.count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_file_comes_back_whatever_its_last_piece_holds),
        ARENA_TEST(a_file_that_was_packed_ahead_comes_back),
        ARENA_TEST(a_file_whose_rest_is_packed_meanwhile_comes_back),
        ARENA_TEST(siblings_share_the_machine_revision_branch_and_test),
        ARENA_TEST(a_filter_on_names_reaches_the_key_of_the_tiles),
        ARENA_TEST(a_few_runs_are_found_without_reading_the_machines_history),
    };

    return cmocka_run_group_tests(tests, database_setup, database_teardown);
}
