/* names.c - whether requests slow down more than they must as a suite gains tests. */
#include "analysis/summary.h"
#include "base/buffer.h"
#include "tests/bench/bench.h"

#define MOST_SLOWDOWN 1.5

enum { SIZE_RATIO = 100, REVISIONS = 3 };

struct costs {
    double new_test, compare, aggregate, aggregate_page;
};

static bool upload(const struct bench *bench, const char *suite, size_t revision, size_t first_test,
                   size_t tests, double *seconds, struct error *err)
{
    struct buffer report = buffer_in(bench->arena);

    buffer_printf(&report,
                  "{\"format_version\": \"2\", \"machine\": {\"name\": \"bench\"},"
                  " \"run\": {\"llvm_project_revision\": \"%zu\"}, \"tests\": [",
                  revision);
    for (size_t i = 0; i < tests; i++)
        buffer_printf(&report, "%s{\"name\": \"test-%zu\", \"time\": %zu}", i ? "," : "",
                      first_test + i, 1000 + i * revision % 7);
    buffer_add_string(&report, "]}");

    struct exchange exchange = {arena_printf(bench->arena, "%s/runs", suite),
                                .body = buffer_slice(&report)};
    const bool succeeded = site_exchange(&bench->ours, bench->arena, &exchange, err);
    *seconds = exchange.seconds;
    return succeeded && site_settle(&bench->ours, err);
}

static bool measure(const struct bench *bench, size_t tests, struct costs *costs, struct error *err)
{
    struct arena *arena = bench->arena;
    const char *suite = arena_printf(arena, "/api/v1/suites/tests-%zu", tests);
    double *times = ARENA_ARRAY(arena, double, bench->repeats);

    for (size_t revision = 1; revision <= REVISIONS; revision++)
        if (!upload(bench, suite, revision, 0, tests, times, err))
            return false;
    if (!site_time(&bench->ours, arena_printf(arena, "%s/compare?machine=bench&limit=10", suite),
                   bench->repeats, &costs->compare, err) ||
        !site_time(&bench->ours,
                   arena_printf(arena, "%s/aggregate?metric=time&group_by=test", suite),
                   bench->repeats, &costs->aggregate, err) ||
        !site_time(&bench->ours,
                   arena_printf(arena, "%s/aggregate?metric=time&group_by=test&limit=10", suite),
                   bench->repeats, &costs->aggregate_page, err))
        return false;
    for (size_t i = 0; i < bench->repeats; i++)
        if (!upload(bench, suite, REVISIONS + 1 + i, tests + i, 1, &times[i], err))
            return false;
    costs->new_test = median_of(times, bench->repeats);
    return true;
}

static void print(const struct bench *bench, const char *work, size_t tests, double large,
                  double small, double most_ratio)
{
    bench_print(bench, &(struct row){
                           .work = arena_printf(bench->arena, "%s, %zu tests", work, tests),
                           .unit = "s",
                           .ours = large,
                           .peer_name = "1% of them",
                           .peer = small,
                           .most = most_ratio * small,
                       });
}

bool bench_names(struct bench *bench, struct error *err)
{
    const size_t tests = bench_size(bench, 100000, SIZE_RATIO);
    struct costs small;
    struct costs large;

    if (!measure(bench, tests / SIZE_RATIO, &small, err) || !measure(bench, tests, &large, err))
        return false;
    print(bench, "upload a new test", tests, large.new_test, small.new_test, MOST_SLOWDOWN);
    print(bench, "compare, 10 rows", tests, large.compare, small.compare, SIZE_RATIO);
    print(bench, "aggregate by test", tests, large.aggregate, small.aggregate, SIZE_RATIO);
    print(bench, "aggregate by test, 10 rows", tests, large.aggregate_page, small.aggregate_page,
          SIZE_RATIO);
    return true;
}
