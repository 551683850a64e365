/* `perfledger import-lnt`, with a second perfledger in the part of LNT. */
#include "tests/support/lnt.h"

#define VALUES "{'name': 'b', 'time': [1.5, 2], 'status': [0, 1]}, {'name': 'a', 'hash': '00f'}"

/* The importer reads current_server and writes this one's database, while it serves. */
static struct test_server *target;

static int setup(void **state)
{
    const int status = server_setup(state);

    target = test_server_new(current_server->arena, NULL);
    return status;
}

static struct program_result import_from(struct arena *arena, const char *url, const char *suite)
{
    return run_perfledger(arena, ARGUMENTS("import-lnt", url, "--suite", suite, "--data-dir",
                                           arena_printf(arena, "%s/data", target->folder)));
}

static const char *import(struct arena *arena, const char *suite)
{
    const struct program_result result = import_from(arena, current_server->url, suite);

    if (result.status != 0)
        fail_msg("%s", result.err);
    return result.out;
}

static json_t *get_here(struct arena *arena, const char *path)
{
    return expect(200, http_call(arena, &(struct call){.target = path, .server = target}));
}

static void assert_same_on_both(struct arena *arena, const char *suite, const char *resource)
{
    const char *path = arena_printf(arena, LNT_API "/%s/%s", suite, resource);

    assert_string_equal(json_to_string(arena, get_here(arena, path)),
                        json_to_string(arena, expect(200, http_get(arena, "%s", path))));
}

static json_t *store_here(struct arena *arena, const char *suite, const char *machine, int order)
{
    struct call call =
        lnt_submission(arena, arena_printf(arena, "/v4/%s/submitRun", suite),
                       lnt_report(arena, machine, order, "{'name': 'z', 'time': 1}"), "");

    call.server = target;
    return expect(200, http_call(arena, &call));
}

static void everything_arrives_with_its_id(void **state)
{
    static const char *const resources[] = {"schema",     "fields",     "tests",  "machines",
                                            "machines/2", "machines/3", "runs/2", "runs/3",
                                            "orders/3",   "graph/2/1/0"};

    expect(201, lnt_post_yaml(
                    *state, "ids",
                    "format_version: '2'\nname: ids\nrun_fields: [{name: llvm_project_revision,"
                    " order: true}]\nmetrics: [{name: time, unit: seconds, bigger_is_better:"
                    " true}, {name: status, type: Status}, {name: hash, type: Hash}]\n"));
    lnt_store(*state, "ids", "deleted", 1, "");
    lnt_store(*state, "ids", "'name': 'box', 'ram': 8", 20, VALUES);
    expect(200, lnt_send(*state, "ids", lnt_report(*state, "'name': 'box', 'ram': 16", 3, VALUES),
                         "&select_machine=split"));
    expect(200, http_admin(*state, "DELETE", NULL, LNT_API "/ids/machines/deleted"));

    assert_string_equal(import(*state, "ids"), "Copied 2 runs. Here now: 2 of LNT's 2 runs, 2 of 2 "
                                               "machines, 2 of 2 tests.\n");
    for (size_t i = 0; i < COUNT_OF(resources); i++)
        assert_same_on_both(*state, "ids", resources[i]);
    assert_int_equal(integer_at(store_here(*state, "ids", "later", 21), "run_id"), 4);
}

static void a_second_import_brings_only_what_is_missing(void **state)
{
    for (int order = 1; order <= 3; order++)
        lnt_store(*state, "again", "box", order, VALUES);
    import(*state, "again");
    assert_contains(import(*state, "again"), "Copied 0 runs");

    /* Run 3 is as if the import had been cut off before it; the rest is LNT going on. */
    expect(200,
           http_call(*state, &(struct call){"DELETE", LNT_API "/again/runs/3", .server = target,
                                            .headers = ARGUMENTS("AuthToken: " ADMIN_TOKEN)}));
    expect(200, lnt_send(*state, "again",
                         "{'machine': {'name': 'box'}, 'run': {'llvm_project_revision': '2'},"
                         " 'tests': [{'name': 'c', 'time': 7}]}",
                         "&merge=replace"));
    expect(200, lnt_send(*state, "again", lnt_report(*state, "box", 1, VALUES), "&merge=append"));

    assert_contains(import(*state, "again"), "Copied 3 runs. Here now: 4 of LNT's 4 runs");
    assert_same_on_both(*state, "again", "machines/box");
    assert_same_on_both(*state, "again", "runs/2");
    assert_contains(audit_record_about(*state, target, "runs_in_lnt"),
                    "|again|perfledger import-lnt|{\"runs_in_lnt\":4}");
    assert_contains(audit_record_about(*state, target, "replaced_run"), "{\"replaced_run\":2}");

    expect(200, http_admin(*state, "POST", "action=rename&name=new", LNT_API "/again/machines/1"));
    assert_contains(audit_record_about(*state, NULL, "again/machines/1"),
                    "{\"machine\":\"box\",\"new_name\":\"new\"}");
    lnt_store(*state, "again", "new", 5, VALUES);
    import(*state, "again");
    assert_int_equal(count_at(get_here(*state, LNT_API "/again/machines/box"), "runs"), 5);
}

static void runs_that_came_first_keep_their_ids(void **state)
{
    store_here(*state, "busy", "early", 50);
    store_here(*state, "busy", "box", 50);
    for (int order = 1; order <= 3; order++)
        lnt_store(*state, "busy", "box", order, VALUES);

    assert_contains(import(*state, "busy"), "New ids were given to 2 of the runs");
    assert_contains(import(*state, "busy"), "Copied 0 runs");
    const json_t *box = get_here(*state, LNT_API "/busy/machines/box");
    assert_string_equal(column_at(*state, box, "runs", "id"), "2 3 4 5");
    assert_string_equal(column_at(*state, box, "runs", "llvm_project_revision"), "50 3 1 2");
}

static void lnt_s_directions_for_nts_are_not_trusted(void **state)
{
    expect(200, http_admin(*state, "PATCH", "{\"higher_is_better\": true}",
                           "/api/v1/suites/nts/metrics?metric=execution_time"));
    lnt_store(*state, "nts", "box", 1, "{'name': 't', 'execution_time': 1}");
    const char *bookmark = arena_printf(*state, "%s" LNT_PAGES "/nts/1?x=1", current_server->url);

    assert_int_equal(import_from(*state, bookmark, "nts").status, 0);
    assert_same_on_both(*state, "nts", "fields");
    assert_string_equal(column_at(*state, get_here(*state, "/api/v1/suites/nts/metrics"), "items",
                                  "higher_is_better"),
                        "false false false false true false false false false");
}

static void a_run_that_is_refused_fails_the_count_but_not_the_rest(void **state)
{
    lnt_store(*state, "odd", "box", 1, "{'name': 'a', 'time': 1}, {'name': 'b', 'time': 1}");
    lnt_store(*state, "odd", "box", 2, "{'name': 'a', 'time': 1}");
    const struct program_result result = run_perfledger(
        *state, ARGUMENTS("import-lnt", current_server->url, "--suite=odd", "--max-series=1",
                          "--database", test_server_database(*state, target)));

    assert_int_equal(result.status, 2);
    assert_contains(result.err, "run 1 is left out");
    assert_contains(result.out, "1 of LNT's 2 runs");
    assert_contains(import(*state, "odd"), "Copied 1 run. Here now: 2 of LNT's 2 runs");
}

static void a_machine_gets_the_keys_that_changed_since_the_last_import(void **state)
{
    lnt_store(*state, "keys", "'name': 'box', 'ram': 8", 1, VALUES);
    import(*state, "keys");
    expect(200, lnt_send(*state, "keys", lnt_report(*state, "'name': 'box', 'ram': 16", 2, VALUES),
                         "&select_machine=update"));
    import(*state, "keys");
    store_here(*state, "keys", "'name': 'box', 'ram': 16", 3);
}

static void blanks_around_a_name_leave_no_test_missing(void **state)
{
    lnt_store(*state, "blanks", "box", 1, "{'name': 'padded', 'time': 1}");
    test_server_sql(*state, current_server,
                    "UPDATE tests SET name = 'padded ' WHERE name = 'padded'");
    /* A setting makes the server read the names again. */
    expect(200, http_admin(*state, "PATCH", "{\"threshold\": 0.1}",
                           SUITES "blanks/metrics?metric=time"));
    assert_contains(http_get(*state, LNT_API "/blanks/tests").body.data, "\"padded \"");
    assert_contains(import(*state, "blanks"), "1 of 1 test");
}

static void a_wrong_address_or_suite_is_explained(void **state)
{
    assert_contains(import_from(*state, current_server->url, "absent").err,
                    "LNT answers 404 for \"schema\" of suite \"absent\"");
    assert_contains(run_perfledger(*state, ARGUMENTS("import-lnt", current_server->url)).err,
                    "--suite");
    expect(404,
           http_call(*state, &(struct call){.target = "/api/v1/suites/absent", .server = target}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(everything_arrives_with_its_id),
        ARENA_TEST(a_second_import_brings_only_what_is_missing),
        ARENA_TEST(runs_that_came_first_keep_their_ids),
        ARENA_TEST(lnt_s_directions_for_nts_are_not_trusted),
        ARENA_TEST(a_run_that_is_refused_fails_the_count_but_not_the_rest),
        ARENA_TEST(a_machine_gets_the_keys_that_changed_since_the_last_import),
        ARENA_TEST(blanks_around_a_name_leave_no_test_missing),
        ARENA_TEST(a_wrong_address_or_suite_is_explained),
    };

    return cmocka_run_group_tests(tests, setup, server_teardown);
}
