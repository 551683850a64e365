/* The commit graph, from repositories that real git makes to what a real server then says. */
#include "tests/support/job.h"

/* Scripts start in the repository "app", whose commits are tagged with their subjects. Unless
 * $WHEN says otherwise, each commit is a minute younger than the last. `measure 15` pushes ten runs
 * of about 0.15 s, and `clone NAME [OPTION...]` goes into a new clone. */
#define TOOLS                                                                                      \
    "export GIT_AUTHOR_NAME='Ada Byron' GIT_COMMITTER_NAME=Bot GIT_AUTHOR_EMAIL=ada@example.org "  \
    "  GIT_COMMITTER_EMAIL=bot@example.org PERFLEDGER_MACHINE=box;"                                \
    "tick() { echo >>~/clock; export GIT_COMMITTER_DATE="                                          \
    "\"${WHEN:-$((1700000000 + 60 * $(wc -l <~/clock)))} +0000\"; };"                              \
    "add() { for name; do tick; echo $name >$name.txt; git add $name.txt; git commit -qm $name;"   \
    "  git tag $name; done; };"                                                                    \
    "measure() { level=$1; shift; printf '{\"results\": [{\"command\": \"zip\", \"mean\": 1,"      \
    "  \"stddev\": 0, \"times\": [%s]}]}' \"$(seq -s , -f \"0.$level%g\" 10 19)\" |"               \
    "  perfledger push - \"$@\"; };"                                                               \
    "clone() { cd; name=$1; shift; git clone -q \"$@\" \"file://$PWD/app\" $name; cd $name; };"    \
    "[ -d app ] || git init -q -b main app; cd app;"

static const char *in_app(struct job job, int status, const char *script)
{
    return job_run(job, status, arena_printf(job.workshop.arena, "%s %s", TOOLS, script));
}

static const char *main_line(struct job job)
{
    return column_at(job.workshop.arena, job_get(job, "/commits"), "items", "subject");
}

static const char *hash_of(struct job job, const char *name)
{
    struct arena *arena = job.workshop.arena;

    return slice_copy(
        arena, slice_trim(slice_of(in_app(job, 0, arena_printf(arena, "git rev-parse %s", name)))));
}

/* The subjects of the commits at the points of the main line's series. */
static const char *points(struct job job)
{
    struct arena *arena = job.workshop.arena;
    const json_t *series = job_get(job, "/series?machine=box&test=zip&metric=real_time");
    const char *script = arena_printf(arena, "echo $(git log --no-walk=unsorted --format=%%s %s)",
                                      column_at(arena, series, "points", "revision"));

    assert_true(count_at(series, "points") > 0);
    return slice_copy(arena, slice_trim(slice_of(in_app(job, 0, script))));
}

static void sync_sends_each_commit_once_with_its_name_and_subject(void **state)
{
    const struct job job = job_new(*state, "plain");

    assert_contains(in_app(job, 2, "perfledger sync"), "no commits");
    assert_contains(
        in_app(job, 0,
               "add a; tick; git commit -q --allow-empty -m 'Two\n\"lines\" <b>' -m Body;"
               "GIT_AUTHOR_NAME=$(printf 'Ren\\351') git -c i18n.commitEncoding=latin1 commit -q "
               "--allow-empty -m \"$(printf 'caf\\351')\";"
               "GIT_AUTHOR_NAME=ada@example.org git -c i18n.commitEncoding=unknown commit -q "
               "--allow-empty -m \"$(printf 'bad \\377')\"; perfledger sync"),
        "4 new commits");
    assert_contains(in_app(job, 0, "perfledger sync"), "0 new commits");

    const json_t *commits = job_get(job, "/commits");
    assert_string_equal(main_line(job), "a Two \"lines\" <b> caf\303\251 bad \357\277\275");
    assert_string_equal(column_at(*state, commits, "items", "author"),
                        "Ada Byron Ada Byron Ren\303\251 ada");
    assert_string_equal(text_at(commits, "items.0.time"), "2023-11-14T22:14:20Z");
    assert_string_equal(text_at(commits, "items.1.parents.0"), hash_of(job, "a"));
}

static void a_history_of_several_pieces_arrives_whole(void **state)
{
    const struct job job = job_new(*state, "long");

    /* The clocks jump about, and every third commit merges a much older one. */
    in_app(
        job, 0,
        "seq 12000 | awk '{ print \"commit refs/heads/main\\nmark :\" $1 \"\\ncommitter A <a@a> \""
        " 1600000000 + $1 * 7919 % 5003 \" +0000\\ndata 0\"; if ($1 % 3 == 0) print \"merge :\""
        " int($1 / 3) }' | git fast-import --quiet; git tag old main~11000");
    assert_contains(in_app(job, 0, "perfledger sync"), "12000 new commits");
    assert_int_equal(count_at(job_get(job, arena_printf(*state, "/commits?limit=1000&to=%s",
                                                        hash_of(job, "old"))),
                              "items"),
                     1000);
}

static void the_side_of_a_merge_is_no_point_of_the_main_line(void **state)
{
    const struct job job = job_new(*state, "merge");

    in_app(
        job, 0,
        "add a; measure 10; git checkout -qb topic; add side; measure 20 --branch '';"
        "git checkout -q main; add b; measure 10; tick; git merge -q topic -m merge; measure 10");
    assert_string_equal(main_line(job), "a b merge");
    assert_string_equal(points(job), "a b merge");
    in_app(job, 1, "perfledger compare a side");
}

static void squashed_and_rebased_commits_stay_off_and_a_fast_forward_joins(void **state)
{
    const struct job job = job_new(*state, "squash");

    in_app(
        job, 0,
        "add a; measure 10; git checkout -qb one; add x; measure 20 --branch '';"
        "git checkout -q main; git merge -q --squash one; tick; git commit -qm squash; measure 10;"
        "git checkout -qb two a; add y; measure 20 --branch '';"
        "tick; git rebase -q main; git commit -q --amend -m rebased; measure 10 --branch ''");
    assert_string_equal(points(job), "a squash");
    in_app(job, 0, "git checkout -q main; git merge -q two; perfledger sync");
    assert_string_equal(points(job), "a squash rebased");
}

static void a_force_push_moves_the_main_line_and_a_stale_clone_does_not(void **state)
{
    const struct job job = job_new(*state, "force");

    in_app(job, 0,
           "add a; measure 10; (clone older); add b; measure 10; (clone stale);"
           "git reset -q --hard a; add c; measure 10");
    assert_string_equal(points(job), "a c");
    in_app(job, 0, "cd ~/stale; perfledger sync; cd ~/older; perfledger sync");
    assert_string_equal(main_line(job), "a c");
}

static void shallow_clones_join_up(void **state)
{
    const struct job job = job_new(*state, "shallow");

    in_app(job, 0,
           "add a b c; (clone one --depth 1; measure 10); add d; (clone two --depth 1; measure 10);"
           "add e f; (clone three --depth 1; measure 10)");
    assert_string_equal(points(job), "c d f");
    assert_string_equal(text_at(job_get(job, "/commits"), "items.0.parents.0"), hash_of(job, "b"));
    assert_contains(in_app(job, 0, "cd ~/one; perfledger sync"), "--unshallow");
    assert_string_equal(main_line(job), "c d f");

    in_app(job, 0, "measure 11");
    assert_string_equal(main_line(job), "a b c d e f");
    assert_string_equal(points(job), "c d f");
}

static void grafts_and_replacements_are_not_history(void **state)
{
    const struct job job = job_new(*state, "grafts");

    in_app(job, 0,
           "add a b c d e; git replace --graft e a; git rev-parse c >.git/info/grafts;"
           "git tag -d a b c d; perfledger sync");
    assert_string_equal(main_line(job), "a b c d e");
}

static void uploads_take_their_places_when_their_commits_come(void **state)
{
    const struct job job = job_new(*state, "early");

    in_app(job, 0,
           "add a b; git checkout -qb release; add fix; git checkout -q main; add c;"
           "for name in c fix a b; do hash=$(git rev-parse $name);"
           "(cd; measure 10 --revision $hash); done");
    assert_string_equal(points(job), "c fix a b");
    in_app(job, 0, "perfledger sync");
    assert_string_equal(points(job), "a b c");
}

static void agents_may_send_at_once(void **state)
{
    const struct job job = job_new(*state, "together");

    in_app(job, 0,
           "for name in a b c d; do add $name; (clone at-$name); done;"
           "for name in d a c b; do (cd ~/at-$name; measure 10) & pids=\"$pids $!\"; done;"
           "for pid in $pids; do wait $pid; done");
    assert_string_equal(main_line(job), "a b c d");
    assert_string_equal(points(job), "a b c d");
}

static void a_repository_may_use_sha256(void **state)
{
    const struct job job = job_new(*state, "sha256");

    job_run(job, 0, "git init -q -b main --object-format=sha256 app");
    in_app(job, 0,
           "add a b; (clone one --depth 1; measure 10); add c; measure 10; echo more >>a.txt;"
           "measure 20");
    assert_int_equal(strlen(text_at(job_get(job, "/commits"), "items.0.id")), 64);
    assert_string_equal(main_line(job), "a b c");
    assert_string_equal(points(job), "b c");
    in_app(job, 1, "perfledger compare HEAD");
}

static void the_default_branch_may_be_renamed(void **state)
{
    const struct job job = job_new(*state, "renamed");

    in_app(job, 0,
           "add a; (clone old; measure 10); git branch -m stable; add b; (clone new; measure 10);"
           "cd ~/old; perfledger sync");
    assert_string_equal(text_at(job_get(job, ""), "default_branch"), "stable");
    assert_string_equal(points(job), "a b");

    /* The old clone's origin/HEAD still names the old branch. */
    in_app(job, 0, "add c; cd ~/old; git fetch -q; git checkout -q stable; measure 10");
    assert_string_equal(points(job), "a b c");
    in_app(job, 0, "git branch -m trunk; add d; measure 10");
    assert_string_equal(points(job), "a b c d");
}

static void a_clone_of_a_checkout_does_not_take_its_topic_for_the_default(void **state)
{
    const struct job job = job_new(*state, "borrowed");

    in_app(job, 0, "add a; measure 10; git checkout -qb topic; add b; clone copy; measure 20");
    assert_string_equal(points(job), "a");
}

static void the_default_branch_may_be_given_as_a_reference(void **state)
{
    const struct job job = job_new(*state, "spelled");

    in_app(job, 0,
           "n=1; for ref in refs/heads/main refs/remotes/up/main origin/main team/main; do"
           "  add c$n; measure 1$n --branch $ref; n=$((n + 1)); done");
    assert_string_equal(points(job), "c1 c2 c3");
}

static void without_a_remote_the_ci_or_the_suite_names_the_default_branch(void **state)
{
    const struct job job = job_new(*state, "named");

    assert_contains(in_app(job, 0, "git checkout -qb next; add a; perfledger sync"),
                    "does not show the default branch");
    expect(200, http_admin(*state, "PATCH", "{\"default_branch\": \"next\"}", SUITES "named"));
    in_app(job, 0, "measure 10");
    assert_string_equal(main_line(job), "a");
    in_app(job, 0,
           "add b; git checkout -q --detach; export CI_COMMIT_SHA=$(git rev-parse HEAD) "
           "CI_COMMIT_BRANCH=live CI_DEFAULT_BRANCH=live; perfledger sync --force; measure 10");
    assert_string_equal(text_at(job_get(job, ""), "default_branch"), "live");
    assert_string_equal(points(job), "a b");
}

static void an_admin_s_default_branch_holds_while_it_is_measured(void **state)
{
    const struct job job = job_new(*state, "chosen");

    expect(201, http_admin(*state, "PUT", "{\"default_branch\": \"develop\"}", SUITES "chosen"));
    in_app(job, 0,
           "add a; git checkout -qb develop; add b; git checkout -q main; clone work;"
           "git checkout -q develop; measure 10");
    assert_string_equal(main_line(job), "a b");
    in_app(job, 0,
           "git checkout -q develop; add c; git checkout -q main; add fix; cd ~/work;"
           "git pull -q --ff-only; measure 10; git checkout -q main; git pull -q --ff-only;"
           "measure 20");
    assert_string_equal(text_at(job_get(job, ""), "default_branch"), "develop");
    assert_string_equal(points(job), "b c");
}

static void a_setting_that_no_run_uses_gives_way_to_the_remote(void **state)
{
    const struct job job = job_new(*state, "unused");

    expect(201, http_admin(*state, "PUT", "{\"default_branch\": \"trunk\"}", SUITES "unused"));
    in_app(job, 0, "add a; clone work; measure 10");
    assert_string_equal(points(job), "a");
}

static void ancestry_outranks_clocks(void **state)
{
    const struct job job = job_new(*state, "clocks");

    in_app(job, 0,
           "add a; (WHEN=1500000000; add past); (WHEN=4000000000; add future); add b c;"
           "for name in b future c a past; do measure 10 --revision $(git rev-parse $name); done");
    assert_string_equal(points(job), "a past future b c");
    in_app(job, 0, "(WHEN=4000000000; add later); measure 10; add d; measure 10");
    assert_string_equal(points(job), "a past future b c later d");
}

static void a_branch_is_compared_with_its_fork_point(void **state)
{
    const struct job job = job_new(*state, "fork");

    in_app(job, 0,
           "add a; measure 20; add b c; git branch topic; add faster; measure 10;"
           "git checkout -q topic; add idle; measure 20");
    in_app(job, 1, "perfledger compare main topic");

    const char *table = in_app(job, 0, "perfledger compare topic");
    assert_contains(table, hash_of(job, "a"));
    assert_contains(table, "2 commits before the fork point");
    assert_contains(in_app(job, 0, "perfledger compare HEAD --format markdown"),
                    "2 commits before the fork point");
    assert_null(
        strstr(in_app(job, 0, "measure 20 --revision $(git rev-parse c); perfledger compare topic"),
               "fork point"));
}

static void a_modified_checkout_is_a_child_of_its_commit(void **state)
{
    const struct job job = job_new(*state, "dirty");

    in_app(job, 0,
           "add a; touch -d 2020-01-01 a.txt untracked; measure 10; echo 1 >>a.txt; measure 20");
    assert_string_equal(text_at(job_get(job, "/runs/1"), "revision"), hash_of(job, "a"));

    const char *dirty = text_at(job_get(job, "/runs/2"), "revision");
    assert_contains(dirty, arena_printf(*state, "%s-dirty-", hash_of(job, "a")));
    assert_string_equal(branch_of_run(job, 2), "dirty");
    assert_contains(in_app(job, 0, "git add a.txt; mkdir sub; cd sub; measure 20"),
                    "already stored as run 2");
    assert_contains(in_app(job, 1, "perfledger compare HEAD"), dirty);
    assert_null(strstr(in_app(job, 0, "echo 2 >>a.txt; measure 20 --branch ''"), dirty));
    assert_string_equal(points(job), "a");
}

static void unmerged_code_stays_off_the_main_line(void **state)
{
    static const char *const scripts[] = {
        /* The job of the main branch checks out something else. */
        "clone c1; export GITHUB_SHA=$(git rev-parse HEAD) GITHUB_REF=refs/heads/main;"
        "git checkout -q fix",
        "clone c2 --depth 1 -b fix; export GITHUB_SHA=$(git -C ~/app rev-parse main) "
        "GITHUB_REF=refs/heads/main",
        /* A release tag. */
        "clone c3 --depth 1 -b fix; export GITHUB_SHA=$(git rev-parse HEAD) "
        "GITHUB_REF=refs/tags/fix",
        /* Jenkins without GIT_COMMIT. */
        "clone c4 --depth 1 -b fix; export JENKINS_URL=x BRANCH_NAME=release",
        "clone c5 --depth 1 -b fix; export CHANGE_BRANCH=main CHANGE_TARGET=main",
        "clone c6; git checkout -q fix; export JENKINS_URL=x GIT_BRANCH=origin/main",
        /* A commit that was not pushed. */
        "clone c7; git merge -q fix",
        /* A pull request from a fork whose main branch is ahead. */
        "clone c8; git merge -q fix; git update-ref refs/remotes/origin/main HEAD;"
        "export GITHUB_SHA=$(git rev-parse HEAD) GITHUB_HEAD_REF=main GITHUB_BASE_REF=main",
    };
    const struct job job = job_new(*state, "unmerged");

    in_app(job, 0, "add a; measure 10; git checkout -qb release; add fix; git checkout -q main");
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        in_app(job, 0, arena_printf(*state, "%s; measure 2%zu", scripts[i], i));
        assert_string_equal(points(job), "a");
    }
    in_app(job, 0,
           "add b; clone c9 --depth 1 -b b; export GIT_COMMIT=$(git rev-parse HEAD) "
           "GIT_BRANCH=refs/remotes/origin/main; measure 10");
    assert_string_equal(points(job), "a b");
    assert_string_equal(main_line(job), "a b");
}

static void a_refused_graph_does_not_cost_the_upload(void **state)
{
    const struct job job = job_new(*state, "refused");

    in_app(job, 0, "add a b");

    /* A stored commit makes `a` a child of `b`. */
    const char *body = arena_printf(*state, "{'commits': [{'id': '%s', 'parents': ['%s']}]}",
                                    hash_of(job, "a"), hash_of(job, "b"));
    expect(200, http_call(*state,
                          &(struct call){.target = SUITES "refused/commits",
                                         .body = slice_of(quoted_json(*state, body)),
                                         .headers = ARGUMENTS("Content-Type: application/json")}));
    assert_contains(in_app(job, 2, "perfledger sync"), "cycle");

    const char *log = in_app(job, 0, "measure 10");
    assert_contains(log, "the commit graph was not sent");
    assert_contains(log, "stored run 1");
}

static void a_unique_prefix_stands_for_its_hash(void **state)
{
    const struct job job = job_new(*state, "prefixes");

    in_app(job, 0,
           "add a; measure 10; add b; perfledger sync; measure 20 --revision 0000aaaa;"
           "measure 20 --revision 0000bbbb$(printf %032d 1);"
           "measure 20 --revision 0000bbbb$(printf %032d 2)");

    const char *a = hash_of(job, "a");
    const char *b = hash_of(job, "b");
    const json_t *receipt =
        expect(201, http_post(*state, SLICE("main;zip 5\n"),
                              SUITES "prefixes/runs?machine=box&test=zip&revision=%.7s", b));
    assert_string_equal(text_at(receipt, "revision"), b);
    assert_contains(
        json_to_string(
            *state,
            job_get(job, arena_printf(*state, "/compare?machine=box&base=%.5s&head=%.12s", a, b))),
        a);
    assert_string_equal(
        column_at(*state, job_get(job, arena_printf(*state, "/commits?from=%.6s&to=%.6s", a, b)),
                  "items", "id"),
        b);
    assert_int_equal(count_at(job_get(job, "/runs?revision=0000aaaa"), "items"), 1);
    expect_refusal(400, "ambiguous", http_get(*state, SUITES "prefixes/runs?revision=0000b"));
}

static void short_hashes_that_came_before_their_commits_take_their_places(void **state)
{
    const struct job job = job_new(*state, "short");

    in_app(job, 0,
           "add a b c; git checkout -qb side b; add s; git checkout -q main; add d;"
           "early() { name=$(git rev-parse --short=9 $1); (cd; measure $2 --revision $name); };"
           "early c 12; early s 13; early a 11; perfledger sync; add e f; early f 15; early e 14;"
           "perfledger sync");
    assert_string_equal(points(job), "a c e f");
    assert_string_equal(column_at(*state, job_get(job, "/commits"), "items", "measured"),
                        "true false true false true true");

    const json_t *comparison =
        job_get(job, arena_printf(*state, "/compare?machine=box&head=%.9s", hash_of(job, "e")));
    assert_int_equal(number_at(comparison, "base_distance"), 1);
}

static void a_name_from_git_finds_runs_under_short_hashes(void **state)
{
    const struct job job = job_new(*state, "abbreviated");

    in_app(job, 0,
           "add a b; early() { name=$(git rev-parse --short=$2 $1); shift 2;"
           "  (cd; measure \"$@\" --revision $name); }; early a 7 10; early b 12 20");
    in_app(job, 1, "perfledger compare HEAD~1 HEAD");

    const char *runs = arena_printf(*state, "/runs?revision=%s", hash_of(job, "a"));
    assert_int_equal(count_at(job_get(job, runs), "items"), 1);

    in_app(job, 0, "measure 10 --machine other; add c");
    in_app(job, 1, "perfledger compare HEAD~1");
    in_app(job, 1, "perfledger compare HEAD~1 HEAD~1 --base-machine other");
    assert_contains(in_app(job, 2, "perfledger compare HEAD"), "no run");
}

static void an_unrelated_repository_moves_the_main_line_only_by_force(void **state)
{
    const struct job job = job_new(*state, "unrelated");

    in_app(job, 0, "add a b; measure 10; git init -q -b trunk ../other; cd ../other; add x y");
    assert_contains(in_app(job, 0, "cd ../other; measure 20; perfledger sync"), "--force");
    in_app(job, 0, "cd ../other; git branch -m main; measure 21");
    assert_string_equal(main_line(job), "a b");
    assert_int_equal(
        count_at(job_get(job, "/series?machine=box&test=zip&metric=real_time"), "points"), 1);
    assert_true(json_is_null(json_at(job_get(job, ""), "default_branch")));

    in_app(job, 0, "cd ../other; perfledger sync --force");
    assert_string_equal(main_line(job), "x y");
    in_app(job, 0, "perfledger sync --force");
    assert_string_equal(points(job), "b");

    /* This clone saw the branch being replaced. */
    in_app(job, 0, "git checkout -q --orphan new; add c; git checkout -qB main; measure 10");
    assert_string_equal(main_line(job), "c");
}

static void a_fork_does_not_move_a_main_line_that_follows_upstream(void **state)
{
    const struct job job = job_new(*state, "forked");

    in_app(job, 0,
           "add a; measure 10; add b; clone fork; add x; cd; git clone -q fork work; cd work;"
           "git remote add -f upstream ~/app; measure 20");
    assert_string_equal(main_line(job), "a b");
    assert_string_equal(points(job), "a");

    /* A suite that has the fork's own commits follows the fork. */
    in_app(job, 0,
           "cd ~/work; perfledger sync --force; (cd ~/fork; add y); git pull -q; measure 20");
    assert_string_equal(main_line(job), "a b x y");
}

static void the_job_of_a_comment_on_a_pull_request_moves_nothing(void **state)
{
    const struct job job = job_new(*state, "commented");

    in_app(job, 0,
           "add a; measure 10; export GITHUB_SHA=$(git rev-parse a) GITHUB_REF=refs/heads/main"
           "  GITHUB_EVENT_PATH=~/event; add x; clone fork --depth 1;"
           "echo '{\"issue\": {\"pull_request\": {}}}' >~/event; measure 20;"
           "echo '{\"workflow_run\": {\"event\": \"pull_request\"}}' >~/event; perfledger sync");
    assert_string_equal(main_line(job), "a");
    assert_string_equal(branch_of_run(job, 2), "pull-request/main");
}

/* `from ADDRESS` makes the checkout a fresh clone of that address, and `ci` its job. */
#define HOSTED                                                                                     \
    "from() { git config remote.origin.url $1; git update-ref refs/remotes/origin/main HEAD; };"   \
    "ci() { GITHUB_SHA=$(git rev-parse HEAD) GITHUB_REF=refs/heads/main "                          \
    "GITHUB_EVENT_PATH=~/event \"$PERFLEDGER_TEST_PROGRAM\" sync; };"

static void a_suite_follows_the_repository_that_its_ci_builds(void **state)
{
    const struct job job = job_new(*state, "followed");

    in_app(job, 0, HOSTED "add a; from https://ci:secret@example.org/Team/app.git; ci");
    assert_contains(in_app(job, 0, HOSTED "add b; from git@example.org:ada/app; perfledger sync"),
                    "follows the repository \"team/app\"");
    in_app(job, 0, HOSTED "echo '{\"repository\": {\"fork\": true}}' >~/event; ci; rm ~/event");
    assert_string_equal(main_line(job), "a");

    /* The same repository by another protocol, and then under a new name. */
    in_app(job, 0, HOSTED "from ssh://git@example.org:22/team/app/; perfledger sync");
    assert_string_equal(main_line(job), "a b");
    in_app(job, 0, HOSTED "add c; from git@example.org:team/new; ci");
    assert_string_equal(main_line(job), "a b c");

    in_app(job, 0,
           HOSTED
           "git checkout -q --orphan lib; add x y; clone lib --depth 1; git checkout -qb main;"
           "git remote set-head origin -d; from git@example.org:team/lib; ci");
    assert_string_equal(main_line(job), "a b c");
}

static void a_series_does_not_change_while_its_artifact_stays_the_same(void **state)
{
    const struct job job = job_new(*state, "artifacts");
    const char *compare = "/compare?machine=box&metric=real_time&head=";

    in_app(job, 0,
           "echo one >~/zip.bin; add a; measure 10 --artifact ~/zip.bin --revision 1;"
           "measure 20 --artifact ~/zip.bin --revision 2; echo second >~/zip.bin;"
           "measure 40 --artifact ~/zip.bin --revision 3");
    expect(200, http_admin(*state, "POST", NULL, SUITES "artifacts/runs/2/reparse"));
    assert_string_equal(
        text_at(job_get(job, arena_printf(*state, "%s2", compare)), "items.0.basis"), "same-hash");
    assert_string_equal(
        text_at(job_get(job, arena_printf(*state, "%s3", compare)), "items.0.verdict"),
        "regressed");
    assert_string_equal(
        column_at(*state, job_get(job, "/series?machine=box&test=zip.bin&metric=artifact-size"),
                  "points", "median"),
        "4 4 7");
    assert_contains(in_app(job, 2, "measure 10 --artifact absent 2>&1"), "absent");
    expect_refusal(400, "NAME:SIZE:HASH",
                   http_post(*state, SLICE("main;zip 5\n"),
                             SUITES "artifacts/runs?machine=box&test=zip&revision=4&artifact=zip"));
}

static void a_version_sends_no_commits(void **state)
{
    const struct job job = job_new(*state, "version");

    in_app(job, 0, "add a; measure 10 --revision 1.4.2");
    assert_int_equal(count_at(job_get(job, "/commits"), "items"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(sync_sends_each_commit_once_with_its_name_and_subject),
        ARENA_TEST(a_history_of_several_pieces_arrives_whole),
        ARENA_TEST(the_side_of_a_merge_is_no_point_of_the_main_line),
        ARENA_TEST(squashed_and_rebased_commits_stay_off_and_a_fast_forward_joins),
        ARENA_TEST(a_force_push_moves_the_main_line_and_a_stale_clone_does_not),
        ARENA_TEST(shallow_clones_join_up),
        ARENA_TEST(grafts_and_replacements_are_not_history),
        ARENA_TEST(uploads_take_their_places_when_their_commits_come),
        ARENA_TEST(agents_may_send_at_once),
        ARENA_TEST(a_repository_may_use_sha256),
        ARENA_TEST(the_default_branch_may_be_renamed),
        ARENA_TEST(a_clone_of_a_checkout_does_not_take_its_topic_for_the_default),
        ARENA_TEST(the_default_branch_may_be_given_as_a_reference),
        ARENA_TEST(without_a_remote_the_ci_or_the_suite_names_the_default_branch),
        ARENA_TEST(an_admin_s_default_branch_holds_while_it_is_measured),
        ARENA_TEST(a_setting_that_no_run_uses_gives_way_to_the_remote),
        ARENA_TEST(ancestry_outranks_clocks),
        ARENA_TEST(a_branch_is_compared_with_its_fork_point),
        ARENA_TEST(a_modified_checkout_is_a_child_of_its_commit),
        ARENA_TEST(unmerged_code_stays_off_the_main_line),
        ARENA_TEST(a_refused_graph_does_not_cost_the_upload),
        ARENA_TEST(a_unique_prefix_stands_for_its_hash),
        ARENA_TEST(short_hashes_that_came_before_their_commits_take_their_places),
        ARENA_TEST(a_name_from_git_finds_runs_under_short_hashes),
        ARENA_TEST(an_unrelated_repository_moves_the_main_line_only_by_force),
        ARENA_TEST(a_fork_does_not_move_a_main_line_that_follows_upstream),
        ARENA_TEST(the_job_of_a_comment_on_a_pull_request_moves_nothing),
        ARENA_TEST(a_suite_follows_the_repository_that_its_ci_builds),
        ARENA_TEST(a_series_does_not_change_while_its_artifact_stays_the_same),
        ARENA_TEST(a_version_sends_no_commits),
    };

    return cmocka_run_group_tests(tests, server_setup, server_teardown);
}
