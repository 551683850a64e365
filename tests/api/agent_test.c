/* push, measure and compare, run from a shell as a CI job would, against a real server. */
#include "tests/support/job.h"

#define REPOSITORY "git init -q -b main .; commit one; commit two;"

/* `report 15` prints what hyperfine would for ten runs of about 0.15 s. */
#define REPORT                                                                                     \
    "report() { printf '{\"results\": [{\"command\": \"zip\\\\u009b\", \"mean\": 1,"               \
    " \"stddev\": 0, \"times\": [%s]}]}' \"$(seq -s , -f \"0.$1%g\" 10 19)\"; };"

static void expect_no_suite(struct job job)
{
    expect(404, http_get(job.workshop.arena, "/api/v1/suites/%s", job.suite));
}

static void skip_without_perf(struct job job)
{
    if (!workshop_try(job.workshop, "perf stat true && perf record -N -o probe true"))
        skip_because("perf may not record here");
}

static void files_come_back_as_they_were_and_a_repeat_stores_nothing(void **state)
{
    const struct job job = job_new(*state, "files");
    const char *push = "perfledger push \"$PWD/a \\\"b\\\".folded\" --machine box --revision 7";

    workshop_write(job.workshop, "a \"b\".folded", SLICE("main;work 7\r\nno count\r\n"));
    const char *first = job_run(job, 0, push);
    assert_contains(first, arena_printf(*state, "%s/#/suites/files/runs/1\n", current_server->url));
    assert_contains(first, "warning: ");
    assert_contains(job_run(job, 0, push), "already stored as run 1");

    assert_int_equal(count_at(job_get(job, "/runs"), "items"), 1);
    assert_string_equal(text_at(job_get(job, "/runs/1"), "files.0.name"), "a \"b\".folded");
    assert_string_equal(http_get(*state, "/api/v1/suites/files/runs/1/files/0").body.data,
                        "main;work 7\r\nno count\r\n");
}

static void a_file_of_many_frames_arrives_whole(void **state)
{
    const struct job job = job_new(*state, "large");

    job_run(job, 0,
            "yes \"main;$(printf %0993d 0) 1\" | head -n 9000 | perfledger push - --revision 1 "
            "--test t");
    assert_close(number_at(job_get(job, "/runs/1"), "measurements.0.samples.0"), 9000);
    assert_close(number_at(job_get(job, "/runs/1"), "files.0.size"), 9000 * 1001);
}

static void a_folder_is_its_tar_and_files_of_one_name_stay_apart(void **state)
{
    const struct job job = job_new(*state, "folder");

    workshop_write(job.workshop, "stat", fixture(*state, "perf-stat/german.txt"));
    job_run(job, 0,
            "mkdir -p out/a out/\303\251; cp stat out/a/x.txt; cp stat out/\303\251/x.txt;"
            "ln -s ../stat out/link; perfledger push out/ --revision 1");
    assert_string_equal(column_at(*state, job_get(job, "/tests"), "items", "name"),
                        "out/a/x out/\303\251/x");
    assert_contains(job_run(job, 0, "tar czf out.tgz out; perfledger push out.tgz --revision 1"),
                    "already stored as run 1");
    assert_contains(job_run(job, 0, "perfledger push \"$PWD/out\" --revision 1"), "already stored");
    job_run(job, 0, "perfledger push out/*/x.txt --revision 2");
    assert_int_equal(count_at(job_get(job, "/tests"), "items"), 2);
}

static void a_folder_gives_only_results_and_symbols(void **state)
{
    const struct job job = job_new(*state, "private");

    workshop_write(job.workshop, "stat", fixture(*state, "perf-stat/german.txt"));
    const char *log = job_run(
        job, 0,
        "mkdir -p out/.git in; echo KEY=hush | tee out/.env out/.git/config out/id_rsa >in/notes;"
        "(echo hush; cat stat) >out/quotes.c; cp stat out/a.txt; cp stat in/b.txt; : >out/cut.json;"
        "tar czf out/more.tgz in; perfledger push out --revision 1");
    assert_contains(log, "out/.env, out/.git, out/id_rsa, out/more.tgz/in/notes, out/quotes.c");
    assert_contains(log, "damaged or in no known format: out/cut.json");
    assert_string_equal(column_at(*state, job_get(job, "/tests"), "items", "name"),
                        "out/a out/in/b");
    workshop_write(job.workshop, "sent.tar",
                   http_get(*state, "/api/v1/suites/private/runs/1/files/0").body);
    assert_string_equal(job_run(job, 0, "tar tf sent.tar"), "out/a.txt\nout/more.tgz\n");
    assert_string_equal(job_run(job, 0, "tar xOf sent.tar out/more.tgz | tar t"), "in/b.txt\n");

    assert_contains(job_run(job, 0,
                            "mkdir named; cp stacks.folded named/x.txt; cp out/id_rsa named;"
                            "perfledger push named --format folded --revision 2"),
                    "to send: named/id_rsa");
    assert_contains(job_run(job, 2, "echo junk >out/perf.data; perfledger push out --revision 3"),
                    "perf.data: the file is damaged");
    assert_contains(job_run(job, 2,
                            "rm out/perf.data; gzip <stat | head -c 200 >out/c.txt.gz;"
                            "perfledger push out --revision 3"),
                    "c.txt.gz");
    assert_contains(job_run(job, 2,
                            "rm out/c.txt.gz; truncate -s 200 out/more.tgz;"
                            "perfledger push out --revision 3"),
                    "more.tgz");
}

static const char *machine_under(struct job job, const char *variables)
{
    struct arena *arena = job.workshop.arena;

    return job_run(job, 0,
                   arena_printf(arena,
                                "(export %s; perfledger push stacks.folded --revision 1 2>&1 |"
                                " sed -n 's/.* of machine \"\\([^\"]*\\)\".*/\\1/p')",
                                variables));
}

static void a_ci_runner_is_named_by_its_hardware_unless_it_has_a_history(void **state)
{
    const struct job job = job_new(*state, "runners");
    const char *hosted = "GITHUB_ACTIONS=true RUNNER_ENVIRONMENT=github-hosted";
    const char *hardware = machine_under(job, hosted);

    assert_true(slice_matches(slice_of(hardware), SLICE("github-*cpu-*")));
    assert_string_equal(machine_under(job, "GITHUB_ACTIONS=true RUNNER_ENVIRONMENT=self-hosted "
                                           "KUBERNETES_SERVICE_HOST=pod"),
                        hardware);
    assert_string_equal(machine_under(job, "JENKINS_URL=x"),
                        arena_printf(*state, "jenkins%s", hardware + strlen("github")));

    const char *host = job_run(job, 0, "uname -n");
    assert_string_equal(machine_under(job, "CI="), host);
    assert_string_equal(machine_under(job, "JENKINS_URL=x"), host);
    assert_string_equal(machine_under(job, hosted), hardware);
}

static void the_server_warns_of_a_new_machine_for_each_revision(void **state)
{
    const struct job job = job_new(*state, "fleeting");
    const char *warning = "new machines with one revision each";

    assert_null(strstr(
        job_run(job, 0,
                "for m in a b c; do perfledger push stacks.folded --machine $m --revision 1; done"),
        warning));
    assert_contains(
        job_run(job, 0,
                "for r in 2 3; do perfledger push stacks.folded --machine m$r --revision $r; done"),
        warning);
    expect(201,
           http_post(*state, SLICE("main;work 7\n"),
                     "/api/v1/suites/fleeting/runs?machine=m4&revision=4&test=t&format=folded"));
}

static void a_loopback_server_is_never_reached_through_a_proxy(void **state)
{
    const struct job job = job_new(*state, "direct");

    /* libcurl refuses a proxy of this scheme, so a request that would use it goes nowhere. */
    job_run(
        job, 0,
        "unset no_proxy NO_PROXY; for name in http_proxy all_proxy ALL_PROXY; do "
        "for host in 127.0.0.1 127.1 LocalHost a.localhost '[::ffff:127.0.0.1]'; do "
        "env $name=none://127.0.0.1 \"$PERFLEDGER_TEST_PROGRAM\" push stacks.folded --retries 0 "
        "--revision 1 --url \"http://$host:${PERFLEDGER_URL##*:}\" 2>&1; done; done | "
        "{ ! grep -i 'proxy\\|no reply'; }");
    assert_int_equal(count_at(job_get(job, "/runs"), "items"), 1);
}

static void git_gives_the_revision_and_its_place(void **state)
{
    const struct job job = job_new(*state, "git");
    const char *log = job_run(job, 0,
                              REPOSITORY "perfledger push stacks.folded --machine box;"
                                         "git checkout -q HEAD~1;"
                                         "perfledger push stacks.folded --machine box;"
                                         "git log --reverse --format=%H main | xargs echo");
    const json_t *series = job_get(job, "/series?machine=box&test=stacks&metric=samples-total");

    /* Both commits are of one second, and the older arrived last. */
    assert_int_equal(count_at(series, "points"), 2);
    assert_contains(log, column_at(*state, series, "points", "revision"));
    assert_string_equal(text_at(job_get(job, "/revisions"), "items.0.time"),
                        "2026-01-02T03:04:05Z");

    job_run(job, 0, "commit aside; perfledger push stacks.folded");
    assert_string_equal(branch_of_run(job, 3), "detached");
    job_run(job, 0, "git checkout -q -b topic; commit more; perfledger push stacks.folded");
    assert_string_equal(branch_of_run(job, 4), "topic");
    job_run(job, 0, "perfledger push stacks.folded --revision 1.2");
    assert_string_equal(branch_of_run(job, 5), "");
    job_run(job, 0, "perfledger push stacks.folded --branch ''");
    assert_string_equal(branch_of_run(job, 6), "");
}

static void ci_variables_keep_pull_requests_off_the_main_line(void **state)
{
    static const struct {
        const char *variables;
        const char *branch;
    } cases[] = {
        {"GITHUB_SHA=c1 GITHUB_REF=refs/heads/main", "main"},
        {"GITHUB_SHA=c2 GITHUB_REF=refs/tags/v1", ""},
        {"GITHUB_SHA=c3 GITHUB_REF=refs/pull/9/merge GITHUB_HEAD_REF=fix/a", "fix/a"},
        {"GITHUB_SHA=c4 GITHUB_HEAD_REF=trunk GITHUB_BASE_REF=trunk", "pull-request/trunk"},
        {"CI_COMMIT_SHA=c5 CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=master", "pull-request/master"},
        {"CI_COMMIT_SHA=c6 CI_COMMIT_BRANCH=next", "next"},
        {"BUILDKITE_COMMIT=c7 BUILDKITE_BRANCH=main", "main"},
        {"GIT_COMMIT=c8 GIT_BRANCH=origin/next", "next"},
        {"TRAVIS=true TRAVIS_COMMIT=c9 TRAVIS_BRANCH=main TRAVIS_PULL_REQUEST_BRANCH=fix", "fix"},
        {"DRONE=true DRONE_COMMIT_SHA=c10 DRONE_BRANCH=main DRONE_SOURCE_BRANCH=main", "main"},
        {"CI=woodpecker CI_COMMIT_SHA=c11 CI_COMMIT_BRANCH=main CI_COMMIT_PULL_REQUEST=4 "
         "CI_COMMIT_SOURCE_BRANCH=fix",
         "fix"},
        {"GIT_COMMIT=c12 GIT_BRANCH=refs/remotes/origin/main", "main"},
        {"JENKINS_URL=x GIT_COMMIT=c13 BRANCH_NAME=fix", "fix"},
        {"CI_COMMIT_SHA=c14 CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=trunk CI_DEFAULT_BRANCH=trunk",
         "pull-request/trunk"},
        {"CI_COMMIT_SHA=c15 CI_COMMIT_BRANCH=main CI_PIPELINE_SOURCE=external_pull_request_event",
         "pull-request/main"},
        {"GIT_COMMIT=c16 GIT_BRANCH=origin/main ghprbPullId=7", "pull-request/main"},
        {"GIT_COMMIT=c17 GERRIT_EVENT_TYPE=patchset-created", "pull-request"},
    };
    const struct job job = job_new(*state, "ci");

    for (int i = 0; i < (int)COUNT_OF(cases); i++) {
        assert_contains(job_run(job, 0,
                                arena_printf(*state, "export %s; perfledger push stacks.folded",
                                             cases[i].variables)),
                        arena_printf(*state, "at \"c%d\"", i + 1));
        assert_string_equal(branch_of_run(job, i + 1), cases[i].branch);
    }
}

static void without_git_the_default_branch_of_the_ci_is_the_main_line(void **state)
{
    const struct job job = job_new(*state, "trunk");

    job_run(job, 0,
            "echo '{\"repository\": {\"default_branch\": \"trunk\"}}' >event;"
            "export GITHUB_SHA=c1 GITHUB_REF=refs/heads/trunk GITHUB_EVENT_PATH=event;"
            "perfledger push stacks.folded");
    assert_string_equal(branch_of_run(job, 1), "");
    assert_int_equal(count_at(job_get(job, "/runs/1"), "warnings"), 0);
}

static void an_lnt_report_keeps_its_own_machine_and_revision(void **state)
{
    const struct job job = job_new(*state, "lnt");

    workshop_write(job.workshop, "report.json", fixture(*state, "lnt/version-2.json"));
    assert_contains(job_run(job, 0, REPOSITORY "perfledger push report.json"),
                    "machine \"linker-box\" at \"7100\"");
}

static void errors_say_what_to_do(void **state)
{
    static const char *const cases[][2] = {
        {"perfledger push", "name a file"},
        {"perfledger push absent --revision 1", "absent"},
        {"mkdir empty; perfledger push empty", "holds no file"},
        {"perfledger push stacks.folded --suite ''", "--suite or PERFLEDGER_SUITE"},
        {"perfledger push stacks.folded", "name the revision with --revision"},
        {"perfledger push stacks.folded --revision ''", "--revision is empty"},
        {"perfledger push - --revision 1 <stacks.folded", "--test"},
        {"perfledger push stacks.folded --revision 1 --token wrong", "PERFLEDGER_TOKEN"},
        {"perfledger push stacks.folded --revision 1 --url ftp://x", "must start with http"},
        {"perfledger push stacks.folded --revision 1 --format \"$(printf '\\033[2J')\"", "[2J"},
        {"perfledger measure --revision 1", "name the command"},
        {"perfledger compare", "name one revision or two"},
        {"perfledger compare 1 2 3", "name one revision or two"},
        {"perfledger sync", "not a git repository"},
        {"perfledger compare 1 2 --threshold 5", "such as 5%"},
        {"perfledger compare 1 2 --format xml", "table, markdown or json"},
        {"perfledger compare 1 2", "no suite \"errors\""},
    };
    const struct job job = job_new(*state, "errors");

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *log = job_run(job, 2, cases[i][0]);
        assert_contains(log, cases[i][1]);
        assert_null(strchr(log, '\033'));
    }
    expect_no_suite(job);
}

static bool names_function(struct job job, const char *revision, const char *name)
{
    struct arena *arena = job.workshop.arena;
    const json_t *profile =
        job_get(job, arena_printf(arena, "/profile?machine=box&test=t&revision=%s", revision));

    return strstr(column_at(arena, profile, "functions", "name"), name) != NULL;
}

static void symbols_are_sent_once_and_only_with_the_right_build_id(void **state)
{
    const struct job job = job_new(*state, "symbols");
    const char *push = "perfledger push perf.data --machine box --test t --revision 2";

    skip_without_perf(job);
    workshop_write(job.workshop, "workload.c", fixture(*state, "perf-data/workload.c"));
    const char *log = job_run(job, 0,
                              "gcc -Wl,--build-id workload.c -o workload;"
                              "perf record --no-bpf-event -N -e cpu-clock:u ./workload;"
                              "mv workload right; gcc -O1 -Wl,--build-id workload.c -o workload;"
                              "perfledger push perf.data --machine box --test t --revision 1");
    const char *sent = arena_printf(*state, "sent the symbols of %s/workload", job.workshop.folder);
    assert_null(strstr(log, sent));
    assert_false(names_function(job, "1", "heavy"));

    job_run(job, 0, "strip right -o workload; perfledger push perf.data --test t --revision 1.5");
    assert_contains(job_run(job, 0, arena_printf(*state, "mv right workload; %s", push)), sent);
    assert_true(names_function(job, "2", "heavy"));

    log = job_run(job, 0, push);
    assert_null(strstr(log, "sent the symbols"));
    assert_contains(log, "already stored as run 3");
}

static void the_symbols_route_pages_and_takes_no_results(void **state)
{
    const struct job job = job_new(*state, "set");

    job_run(job, 0,
            "echo 'int main(void) { return 0; }' >a.c;"
            "for id in aa bb; do gcc a.c -Wl,--build-id=0x${id}00000000000000 -o $id; done;"
            "tar cf both.tar aa bb");
    expect_refusal(400, "holds results",
                   http_post(*state, SLICE("main;work 7\n"), "/api/v1/suites/set/symbols"));
    expect_no_suite(job);
    expect(200, http_post(*state, workshop_read(job.workshop, "both.tar"),
                          "/api/v1/suites/set/symbols"));

    const json_t *first = job_get(job, "/symbols?limit=1");
    const json_t *rest =
        job_get(job, arena_printf(*state, "/symbols?cursor=%s", text_at(first, "next")));
    assert_string_equal(column_at(*state, first, "items", "build_id"), "aa00000000000000");
    assert_string_equal(column_at(*state, rest, "items", "build_id"), "bb00000000000000");
    assert_int_equal(count_at(job_get(job, "/symbols?build_id=BB00000000000000"), "items"), 1);
    assert_int_equal(count_at(job_get(job, "/symbols?build_id=cc"), "items"), 0);
    assert_int_equal(count_at(job_get(job, "/runs"), "items"), 0);
}

static void measure_warms_up_counts_and_profiles(void **state)
{
    const struct job job = job_new(*state, "measure");

    skip_without_perf(job);
    job_run(job, 0,
            "perfledger measure --machine box --revision 1 --runs 3 -- "
            "sh -c 'sleep 0.02; echo \"$0\" >>calls' '$(a); b'");
    assert_string_equal(workshop_read(job.workshop, "calls").data,
                        "$(a); b\n$(a); b\n$(a); b\n$(a); b\n");
    assert_close(
        number_at(job_get(job, "/series?machine=box&test=sh&metric=seconds-elapsed"), "points.0.n"),
        3);

    workshop_write(job.workshop, "workload.c", fixture(*state, "perf-data/optimized.c"));
    job_run(job, 0,
            "gcc -O2 -g -fomit-frame-pointer -Wl,--build-id workload.c -o workload; perfledger "
            "measure --machine box "
            "--revision 2 --test t --runs 1 --warmup 0 --record -- ./workload 50");
    assert_true(names_function(job, "2", "stir"));           /* which is inlined */
    assert_true(names_function(job, "2", "through_signal")); /* which only calls */
    job_run(job, 1, "ls -a | grep -e ^perfledger- -e ^.debug");
}

static void measure_keeps_our_credentials_from_the_command(void **state)
{
    const struct job job = job_new(*state, "secrets");

    skip_without_perf(job);
    job_run(job, 0,
            "export PERFLEDGER_ADMIN_TOKEN=hush-hush-hush COPY='Bearer hush-hush-hush' OWN=kept "
            "PERFLEDGER_DATABASE='host=db password=hush' PERFLEDGER_NEW_SECRET=hush;"
            "perfledger measure --revision 1 --runs 1 --record -- sh -c 'sleep 0.02; env >>seen'");
    const char *seen = workshop_read(job.workshop, "seen").data;
    assert_null(strstr(seen, "hush"));
    assert_contains(seen, "OWN=kept");
    assert_contains(seen, "PERFLEDGER_SUITE=secrets");
    assert_contains(job_run(job, 2,
                            "export PERFLEDGER_ADMIN_TOKEN=hush-hush-hush;"
                            "perfledger measure --revision 1 -- echo hush-hush-hush"),
                    "word 2 of the command");
}

static void measure_finds_the_peak_of_a_heap_that_is_never_freed(void **state)
{
    const struct job job = job_new(*state, "heap");

    skip_without_perf(job);
    if (!workshop_try(job.workshop, "valgrind --version"))
        skip_because("valgrind is not installed");
    workshop_write(job.workshop, "hoard.c",
                   SLICE("#include <stdlib.h>\n"
                         "int main(void) {\n"
                         "    for (int i = 0; i < 2000; i++)\n"
                         "        if (!malloc(100)) return 1;\n"
                         "    return !malloc(50000000);\n"
                         "}\n"));
    job_run(job, 0,
            "gcc -fno-builtin hoard.c -o hoard; "
            "perfledger measure --machine box --revision 3 --runs 1 --massif -- ./hoard");
    assert_close(number_at(job_get(job, "/series?machine=box&test=hoard&metric=peak-heap"),
                           "points.0.median"),
                 50200000);
    assert_close(number_at(job_get(job, "/profile?machine=box&test=hoard&revision=3"), "total"),
                 50200000);
}

static void measure_pushes_nothing_if_any_run_fails(void **state)
{
    static const char *const cases[][2] = {
        {"-- ./absent", "cannot run \"./absent\""},
        {"-- false", "warm-up: the command exited with status 1"},
        {"--warmup 0 -- false", "run 1 of 10: the command exited with status 1"},
        {"-- sh -c '[ ! -e a ] || { echo why >&2; exit 3; }; touch a'", "  | why"},
        {"-- sh -c '[ ! -e b ] || kill -KILL $$; touch b'", "killed by signal 9"},
        {"--events absent-event -- true", "check --events"},
    };
    const struct job job = job_new(*state, "failing");

    skip_without_perf(job);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(
            job_run(job, 2,
                    arena_printf(*state, "perfledger measure --revision 1 %s", cases[i][0])),
            cases[i][1]);
    expect_no_suite(job);
}

static void compare_gates_on_a_regression(void **state)
{
    const struct job job = job_new(*state, "gate");

    job_run(job, 0,
            REPOSITORY REPORT "report 10 | perfledger push - --machine box --revision HEAD~1;"
                              "report 15 | perfledger push - --machine box");

    const char *table = job_run(job, 1, "perfledger compare HEAD~1 HEAD");
    assert_contains(table, "regressed  +49.3%");
    assert_contains(table, "101.5 ms  151.4 ms  real_time  zip\\u009b\n");
    assert_contains(table, "\n1 regressed");
    assert_contains(job_run(job, 1, "perfledger compare HEAD^ main --format markdown"),
                    "### Performance: 1 regressed");
    assert_contains(job_run(job, 0, "perfledger compare HEAD HEAD~1 --format json"),
                    "\"improved\":1");
    assert_contains(job_run(job, 0, "perfledger compare HEAD~1 HEAD --threshold 60% --all"),
                    "unchanged  +49.3%");
    assert_contains(job_run(job, 2, "perfledger compare HEAD~1 absent"), "\"absent\"");
    assert_contains(job_run(job, 2, "perfledger compare HEAD~1 HEAD --test typo"), "typo");
    assert_contains(job_run(job, 2, "perfledger compare HEAD~1 HEAD --test a --test b"),
                    "one pattern");
    assert_contains(job_run(job, 2, "perfledger compare main HEAD"), "are the same runs");

    job_run(job, 0, "perfledger push stacks.folded --machine box --revision other --branch other");
    assert_contains(job_run(job, 2, "perfledger compare main other"), "no series in common");

    /* A gate measures the base again, on a branch of its own. */
    job_run(job, 0,
            REPORT
            "export PERFLEDGER_BRANCH=pr PERFLEDGER_MACHINE=box;"
            "for commit in HEAD^ HEAD; do report 20 | perfledger push - --revision $commit; done;"
            "perfledger compare HEAD^ HEAD --base-branch pr");
    job_run(job, 1, "perfledger compare HEAD^ HEAD --branch pr");
}

static void compare_fails_if_the_names_of_the_sides_differ(void **state)
{
    const struct job job = job_new(*state, "apart");

    job_run(job, 0,
            "for side in base head; do cp stacks.folded $side.folded;"
            "perfledger push $side.folded --revision $side; done;"
            "for event in task-clock task-clock:u; do echo \"5.00,msec,$event,5000000,100.00,,\" |"
            "perfledger push - --test t --revision $event; done");
    const char *log = job_run(job, 2, "perfledger compare base head");
    assert_contains(log, "Tests only in the base: \"base\"; only in the head: \"head\"");
    assert_contains(log, "--test");
    assert_null(strstr(log, "0 regressed"));
    assert_contains(
        job_run(job, 2, "perfledger compare task-clock task-clock:u --metric task-clock"),
        "Metrics only in the base: \"task-clock\"; only in the head: \"task-clock:u\"");
    assert_contains(job_run(job, 2, "perfledger compare base head --format markdown"),
                    "### Performance: nothing was compared");
    assert_contains(job_run(job, 2, "perfledger compare base head --test t"), "neither side has");
}

static void every_command_has_help_and_refuses_what_it_does_not_know(void **state)
{
    const struct job job = job_new(*state, "commands");
    struct slice names = slice_of(job_run(job, 0, "perfledger --help | awk '/^  / { print $1 }'"));

    assert_contains(names.data, "\ndemo\n");
    for (struct slice name; slice_next(&names, '\n', &name);) {
        const char *command = slice_copy(*state, name);
        const struct program_result help = run_perfledger(*state, ARGUMENTS(command, "--help"));
        assert_contains(help.out,
                        arena_printf(*state, "usage: perfledger %s [OPTION...]", command));
        assert_null(strstr(help.out, "(null)"));
        assert_contains(run_perfledger(*state, ARGUMENTS(command, "--typo")).err,
                        "unknown option \"--typo\"");
    }

    const char *help = job_run(job, 0, "perfledger serve --help");
    assert_contains(help, "(default: 8G) [PERFLEDGER_MAX_UNPACKED]");
    assert_contains(help, "(default: 128M) [PERFLEDGER_MAX_JSON]");
    assert_contains(help, "(default: 8192) [PERFLEDGER_MAX_STACK_DEPTH]");
    assert_contains(job_run(job, 2, "perfledger demo http://host"), "unexpected argument");
    assert_contains(job_run(job, 2, "perfledger migrate --data-dir ''"), "--data-dir is empty");
    assert_contains(job_run(job, 2, "perfledger migrate --database ''"), "--database is empty");
    assert_contains(job_run(job, 2, "perfledger compare 1 2 --machine ''"), "--machine is empty");
}

static void measure_runs_nothing_if_it_may_not_push(void **state)
{
    const struct job job = job_new(*state, "closed");
    const char *url = test_server_beside(*state, ARGUMENTS("--anonymous=read"))->url;

    assert_contains(
        job_run(job, 2,
                arena_printf(*state, "perfledger measure --url %s --revision 1 -- touch ran", url)),
        "needs a token with the scope \"write\"");
    job_run(job, 1, "test -e ran");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(files_come_back_as_they_were_and_a_repeat_stores_nothing),
        ARENA_TEST(a_file_of_many_frames_arrives_whole),
        ARENA_TEST(a_folder_is_its_tar_and_files_of_one_name_stay_apart),
        ARENA_TEST(a_folder_gives_only_results_and_symbols),
        ARENA_TEST(a_ci_runner_is_named_by_its_hardware_unless_it_has_a_history),
        ARENA_TEST(the_server_warns_of_a_new_machine_for_each_revision),
        ARENA_TEST(a_loopback_server_is_never_reached_through_a_proxy),
        ARENA_TEST(measure_keeps_our_credentials_from_the_command),
        ARENA_TEST(git_gives_the_revision_and_its_place),
        ARENA_TEST(ci_variables_keep_pull_requests_off_the_main_line),
        ARENA_TEST(without_git_the_default_branch_of_the_ci_is_the_main_line),
        ARENA_TEST(an_lnt_report_keeps_its_own_machine_and_revision),
        ARENA_TEST(errors_say_what_to_do),
        ARENA_TEST(symbols_are_sent_once_and_only_with_the_right_build_id),
        ARENA_TEST(the_symbols_route_pages_and_takes_no_results),
        ARENA_TEST(measure_warms_up_counts_and_profiles),
        ARENA_TEST(measure_finds_the_peak_of_a_heap_that_is_never_freed),
        ARENA_TEST(measure_pushes_nothing_if_any_run_fails),
        ARENA_TEST(compare_gates_on_a_regression),
        ARENA_TEST(compare_fails_if_the_names_of_the_sides_differ),
        ARENA_TEST(every_command_has_help_and_refuses_what_it_does_not_know),
        ARENA_TEST(measure_runs_nothing_if_it_may_not_push),
    };

    return cmocka_run_group_tests(tests, server_setup, server_teardown);
}
