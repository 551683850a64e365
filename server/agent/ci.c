#include "agent/ci.h"

#include "base/json_reader.h"

#include <stdlib.h>
#include <unistd.h>

/* The first match wins: Woodpecker sets some variables of Drone and of GitLab. */
static const struct ci_system ci_systems[] = {
    {"github",
     {"GITHUB_ACTIONS", "GITHUB_SHA"},
     .commit = "GITHUB_SHA",
     .event = "GITHUB_EVENT_PATH",
     .branch = "GITHUB_REF",
     .source = "GITHUB_HEAD_REF",
     .target = "GITHUB_BASE_REF",
     .is_hosted = "RUNNER_ENVIRONMENT=github-hosted",
     .is_self_hosted = "RUNNER_ENVIRONMENT=self-hosted"},
    {"woodpecker",
     {"CI=woodpecker", "CI_SYSTEM_NAME=woodpecker"},
     .commit = "CI_COMMIT_SHA",
     .branch = "CI_COMMIT_BRANCH",
     .default_branch = "CI_REPO_DEFAULT_BRANCH",
     .source = "CI_COMMIT_SOURCE_BRANCH",
     .target = "CI_COMMIT_TARGET_BRANCH",
     .is_request = "CI_COMMIT_PULL_REQUEST",
     .is_tag = "CI_COMMIT_TAG"},
    {"drone",
     {"DRONE"},
     .commit = "DRONE_COMMIT_SHA",
     .default_branch = "DRONE_REPO_BRANCH",
     .branch = "DRONE_BRANCH",
     .source = "DRONE_SOURCE_BRANCH",
     .target = "DRONE_TARGET_BRANCH",
     .is_request = "DRONE_PULL_REQUEST",
     .is_tag = "DRONE_TAG"},
    {"gitlab",
     {"GITLAB_CI", "CI_COMMIT_SHA"},
     .commit = "CI_COMMIT_SHA",
     .time = "CI_COMMIT_TIMESTAMP",
     .default_branch = "CI_DEFAULT_BRANCH",
     .branch = "CI_COMMIT_BRANCH",
     .source = "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
     .target = "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
     .is_hosted = "CI_RUNNER_TAGS=*saas-linux-*",
     .is_self_hosted = "CI_SHARED_ENVIRONMENT"}, /* the shell and ssh executors */
    {"buildkite",
     {"BUILDKITE", "BUILDKITE_COMMIT"},
     .commit = "BUILDKITE_COMMIT",
     .default_branch = "BUILDKITE_PIPELINE_DEFAULT_BRANCH",
     .branch = "BUILDKITE_BRANCH",
     .source = "BUILDKITE_BRANCH",
     .target = "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
     .is_request = "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
     .is_hosted = "BUILDKITE_COMPUTE_TYPE=hosted",
     .is_self_hosted = "BUILDKITE_COMPUTE_TYPE=self-hosted"},
    {"azure",
     {"TF_BUILD", "BUILD_SOURCEVERSION"},
     .commit = "BUILD_SOURCEVERSION",
     .branch = "BUILD_SOURCEBRANCH",
     .source = "SYSTEM_PULLREQUEST_SOURCEBRANCH",
     .target = "SYSTEM_PULLREQUEST_TARGETBRANCH",
     .is_hosted = "AGENT_ISSELFHOSTED=0",
     .is_self_hosted = "AGENT_ISSELFHOSTED=1"},
    {"circleci",
     {"CIRCLECI", "CIRCLE_SHA1"},
     .commit = "CIRCLE_SHA1",
     .branch = "CIRCLE_BRANCH",
     .source = "CIRCLE_BRANCH",
     .is_request = "CIRCLE_PR_NUMBER"},
    {"travis",
     {"TRAVIS"},
     .commit = "TRAVIS_COMMIT",
     .branch = "TRAVIS_BRANCH",
     .source = "TRAVIS_PULL_REQUEST_BRANCH",
     .target = "TRAVIS_BRANCH",
     .is_tag = "TRAVIS_TAG",
     .is_hosted = "TRAVIS"},
    {"bitbucket",
     {"BITBUCKET_BUILD_NUMBER", "BITBUCKET_COMMIT"},
     .commit = "BITBUCKET_COMMIT",
     .branch = "BITBUCKET_BRANCH",
     .source = "BITBUCKET_BRANCH",
     .target = "BITBUCKET_PR_DESTINATION_BRANCH",
     .is_request = "BITBUCKET_PR_DESTINATION_BRANCH"},
    {"codebuild",
     {"CODEBUILD_BUILD_ID", "CODEBUILD_BUILD_ARN"},
     .commit = "CODEBUILD_RESOLVED_SOURCE_VERSION",
     .branch = "CODEBUILD_WEBHOOK_HEAD_REF",
     .source = "CODEBUILD_WEBHOOK_HEAD_REF",
     .target = "CODEBUILD_WEBHOOK_BASE_REF",
     .is_request = "CODEBUILD_WEBHOOK_TRIGGER=pr/*",
     .is_hosted = "CODEBUILD_BUILD_ID"},
    {"cloudbuild", {"BUILDER_OUTPUT"}, .is_hosted = "BUILDER_OUTPUT"},
    {"teamcity", {"TEAMCITY_VERSION"}, .commit = "BUILD_VCS_NUMBER"},
    {"appveyor",
     {"APPVEYOR"},
     .commit = "APPVEYOR_REPO_COMMIT",
     .source = "APPVEYOR_PULL_REQUEST_HEAD_REPO_BRANCH",
     .target = "APPVEYOR_REPO_BRANCH"},
    {"cirrus",
     {"CIRRUS_CI"},
     .commit = "CIRRUS_CHANGE_IN_REPO",
     .source = "CIRRUS_BRANCH",
     .target = "CIRRUS_BASE_BRANCH",
     .is_request = "CIRRUS_PR"},
    {"semaphore",
     {"SEMAPHORE"},
     .commit = "SEMAPHORE_GIT_SHA",
     .source = "SEMAPHORE_GIT_PR_BRANCH",
     .target = "SEMAPHORE_GIT_BRANCH"},
    {"jenkins",
     {"JENKINS_URL", "JENKINS_HOME"},
     .commit = "GIT_COMMIT",
     .branch = "GIT_BRANCH",
     .other_branch = "BRANCH_NAME",
     .source = "CHANGE_BRANCH",
     .target = "CHANGE_TARGET",
     .is_tag = "TAG_NAME"},
    /* Scripts set Jenkins' variables too, which says nothing of the machine. */
    {NULL,
     {"GIT_COMMIT", "GIT_BRANCH", "CHANGE_BRANCH"},
     .commit = "GIT_COMMIT",
     .branch = "GIT_BRANCH",
     .source = "CHANGE_BRANCH",
     .target = "CHANGE_TARGET"},
};

/* Conditions that show a pull request even where its branch is not told, or not as above. */
static const char *const request_signs[] = {
    "GITHUB_EVENT_NAME=pull_request*",
    "CI_PIPELINE_SOURCE=merge_request_event",
    "CI_PIPELINE_SOURCE=external_pull_request_event",
    "CI_MERGE_REQUEST_IID",
    "CI_PIPELINE_EVENT=pull_request*",
    "DRONE_BUILD_EVENT=pull_request",
    "BUILDKITE_PULL_REQUEST_REPO",
    "BUILD_REASON=PullRequest",
    "CIRCLE_PR_NUMBER",
    "TRAVIS_EVENT_TYPE=pull_request",
    "BITBUCKET_PR_ID",
    "CODEBUILD_SOURCE_VERSION=pr/*",
    "APPVEYOR_PULL_REQUEST_NUMBER",
    "SEMAPHORE_GIT_PR_NUMBER",
    "BITRISE_PULL_REQUEST",
    "JOB_TYPE=presubmit", /* Prow */
    "CHANGE_TARGET",      /* Jenkins, and below its plugins */
    "ghprbPullId",
    "gitlabMergeRequestState=opened",
    "GERRIT_EVENT_TYPE=patchset-created",
    "GERRIT_EVENT_TYPE=comment-added",
};

const char *ci_variable(const char *name)
{
    const char *value = name ? getenv(name) : NULL;

    return value && *value ? value : NULL;
}

bool ci_holds(const char *condition)
{
    if (!condition || !strchr(condition, '='))
        return ci_variable(condition) != NULL;
    for (char **entry = environ; *entry; entry++)
        if (slice_matches(slice_of(*entry), slice_of(condition)))
            return true;
    return false;
}

struct ci_system ci_current(void)
{
    for (size_t i = 0; i < COUNT_OF(ci_systems); i++)
        for (size_t sign = 0; sign < COUNT_OF(ci_systems[i].signs); sign++)
            if (ci_holds(ci_systems[i].signs[sign]))
                return ci_systems[i];
    return (struct ci_system){0};
}

/* The branch that a variable names, in any of git's spellings; NULL for a tag. */
static const char *branch_in(const char *variable)
{
    struct slice name = slice_of(ci_variable(variable));

    if (name.length == 0 || slice_starts_with(name, "refs/tags/"))
        return NULL;
    if (slice_strip_prefix(&name, "refs/heads/"))
        return name.data;
    slice_strip_prefix(&name, "refs/");
    if (slice_strip_prefix(&name, "remotes/"))
        slice_cut(name, '/', NULL, &name);
    else
        slice_strip_prefix(&name, "origin/");
    return name.data;
}

static const json_t *read_event(struct arena *arena, const struct ci_system *ci)
{
    json_t *event = ci_variable(ci->event) ? json_load_file(ci_variable(ci->event), 0, NULL) : NULL;

    return event ? json_adopt(arena, event) : NULL;
}

/* The job of a comment on a pull request, or one that follows a request's job, runs under the
 * default branch's name and commit, whatever it checks out. */
static bool is_about_request(const json_t *event)
{
    return json_is_object(json_object_get(event, "pull_request")) ||
           json_is_object(json_object_get(json_object_get(event, "issue"), "pull_request")) ||
           slice_starts_with(
               slice_of(json_member_string(json_object_get(event, "workflow_run"), "event")),
               "pull_request");
}

static bool has_request_sign(void)
{
    for (size_t i = 0; i < COUNT_OF(request_signs); i++)
        if (ci_holds(request_signs[i]))
            return true;
    return false;
}

struct ci_job ci_job_current(struct arena *arena)
{
    const struct ci_system ci = ci_current();
    const struct slice reference = slice_of(ci_variable(ci.branch));
    const json_t *event = read_event(arena, &ci);
    const json_t *repository = json_object_get(event, "repository");
    struct ci_job job = {
        .commit = ci_variable(ci.commit),
        .time = ci_variable(ci.time),
        .default_branch =
            event ? json_member_string(repository, "default_branch") : branch_in(ci.default_branch),
        .is_in_fork = json_is_true(json_object_get(repository, "fork")),
    };

    if (ci_holds(ci.is_tag))
        return job;
    if (branch_in(ci.source) && (!ci.is_request || ci_holds(ci.is_request))) {
        job.is_request = true;
        job.branch = branch_in(ci.source);
        job.target = branch_in(ci.target);
    } else {
        job.is_request = slice_starts_with(reference, "refs/pull/") || is_about_request(event) ||
                         has_request_sign();
        job.branch = branch_in(reference.length > 0 ? ci.branch : ci.other_branch);
    }
    return job;
}
