#include "tests/support/job.h"

#include <stdlib.h>

/* Scripts see none of the variables of the CI system that runs these tests. */
#define PRELUDE                                                                                    \
    "unset $(env | grep -oE "                                                                      \
    "'^(GITHUB|CI|BUILD|BUILDKITE|CIRCLE|DRONE|TRAVIS|BITBUCKET|GIT|CHANGE|SYSTEM)_[A-Z0-9_]+');"  \
    "unset RUNNER_ENVIRONMENT KUBERNETES_SERVICE_HOST GITLAB_CI BUILDKITE TF_BUILD JENKINS_URL;"   \
    "unset JOB_TYPE ghprbPullId gitlabMergeRequestState GERRIT_EVENT_TYPE;"                        \
    "export HOME=\"$PWD\" TMPDIR=\"$PWD\" GIT_CEILING_DIRECTORIES=\"${PWD%/*}\" LC_ALL=C;"         \
    "perfledger() { \"$PERFLEDGER_TEST_PROGRAM\" \"$@\"; };"                                       \
    "commit() { GIT_COMMITTER_DATE=2026-01-02T03:04:05Z git -c user.name=t -c user.email=t@t"      \
    "  commit -q --allow-empty -m \"$1\"; };"                                                      \
    "echo 'main;work 7' >stacks.folded;"

struct job job_new(struct arena *arena, const char *suite)
{
    char *program = realpath("build/perfledger", NULL);

    if (program)
        setenv("PERFLEDGER_TEST_PROGRAM", program, 0);
    free(program);
    return (struct job){workshop_new(arena), suite};
}

const char *job_run(struct job job, int status, const char *script)
{
    struct arena *arena = job.workshop.arena;

    workshop_run(job.workshop,
                 arena_printf(arena,
                              "%s export PERFLEDGER_URL=%s PERFLEDGER_SUITE=%s; "
                              "%s && status=0 || status=$?; [ $status = %d ]",
                              PRELUDE, current_server->url, job.suite, script, status));
    return workshop_read(job.workshop, "log").data;
}

json_t *job_get(struct job job, const char *rest)
{
    return expect(200, http_get(job.workshop.arena, "/api/v1/suites/%s%s", job.suite, rest));
}

const char *branch_of_run(struct job job, int id)
{
    const json_t *run = job_get(job, arena_printf(job.workshop.arena, "/runs/%d", id));

    return slice_of(json_member_string(run, "branch")).data;
}
