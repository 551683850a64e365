#include "tests/support/reports.h"
#include "tests/support/uploads.h"

#define BLUR "kernel/void blur<float, int=4>(float const *, float*, int)"
#define MIB (1024.0 * 1024)
#define GIB (1024 * MIB)
#define TRACE "Start,Duration,Size,Throughput,Device,Stream,Name\n"
#define SUMMARY "Time(%),Time,Calls,Avg,Min,Max,Name\n"

static void a_trace_is_added_up_by_name(void **state)
{
    const struct report *report = parse_fixture(*state, "gpu/nvprof-trace.csv");

    assert_string_equal(report->format, "nvprof");
    assert_string_equal(json_string_value(json_object_get(report->meta, "command")),
                        "./blur photo.png");
    assert_samples(report, BLUR, "time", "s", 800e-6);
    assert_samples(report, BLUR, "calls", "count", 2);
    assert_samples(report, BLUR, "avg", "s", 400e-6);
    assert_samples(report, BLUR, "min", "s", 300e-6);
    assert_samples(report, BLUR, "max", "s", 500e-6);
    assert_samples(report, "memcpy/HtoD", "bytes", "B", 11 * MIB);
    assert_samples(report, "memcpy/HtoD", "throughput", "B/s", 11 * MIB / 1750e-6);
    assert_samples(report, "memset", "time", "s", 20e-6);
    assert_samples(report, "api/cudaLaunch", "time", "s", 12e-6);
    assert_int_equal(report->warnings.count, 0);
}

static void each_gpu_has_its_copies_and_timelines(void **state)
{
    const struct report *report = parse_fixture(*state, "gpu/nvprof-trace.csv");
    const struct timeline *uploads = timeline_of(report, "gpu/0", "HtoD");

    assert_samples(report, "gpu/0/memcpy/HtoD", "bytes", "B", 10 * MIB);
    assert_samples(report, "gpu/1/memcpy/HtoD", "bytes", "B", MIB);
    assert_int_equal(report->timelines.count, 3);
    assert_int_equal(uploads->x.count, 2);
    assert_close(uploads->x.items[1], 0.304);
    assert_close(uploads->y.items[0], 7.8125 * GIB);
}

static void sizes_are_decimal_when_the_throughput_says_so(void **state)
{
    const struct report *report =
        parse_text(*state, TRACE "s,ms,MB,GB/s,,,\n"
                                 "1,2,8,4,K20 (0),7,[CUDA memcpy DtoH]\n");

    assert_samples(report, "memcpy/DtoH", "bytes", "B", 8e6);
    assert_close(timeline_of(report, "gpu/0", "DtoH")->y.items[0], 4e9);
    warning_about(report, "read as decimal");
}

static void a_text_trace_has_units_in_its_cells_and_may_lose_the_device(void **state)
{
    const struct report *report = parse_text(
        *state,
        "   Start  Duration  Size  Throughput           Device  Stream  Unified Memory  Name\n"
        "1.50000s     800ns    4B  4.7684MB/s  GeForce RTX 208       7               -  "
        "[CUDA memcpy HtoD]\n"
        "1.60000s         -     -           -                -       -     PC 0x4005d0  "
        "[Unified Memory CPU page faults]\n"
        "1.70000s  4.0000us     -           -  GeForce RTX 208       -     8.000000KB  "
        "[Unified Memory Memcpy DtoH]\n");

    assert_samples(report, "memcpy/HtoD", "time", "s", 800e-9);
    assert_samples(report, "unified/DtoH", "bytes", "B", 8192);
    assert_samples(report, "unified/CPU page faults", "calls", "count", 1);
    assert_absent(report, "unified/CPU page faults", "time");
    assert_int_equal(report->timelines.count, 0);
    assert_int_equal(warning_about(report, "lost its index")->line, 2);
}

static void a_summary_is_read_by_section_and_ranges_do_not_count_twice(void **state)
{
    const struct report *report = parse_fixture(*state, "gpu/nvprof-summary.txt");

    assert_samples(report, BLUR, "time", "s", 800e-6);
    assert_samples(report, "memcpy/DtoH", "calls", "count", 1);
    assert_samples(report, "api/cudaMallocManaged", "min", "s", 900e-9);
    assert_samples(report, "api/cudaLaunchKernel", "max", "s", 1.5e-3);
    assert_samples(report, "unified/HtoD", "bytes", "B", 1.5 * MIB);
    assert_samples(report, "unified/GPU page faults", "time", "s", 600e-6);
    assert_samples(report, "unified/CPU page faults", "calls", "count", 7);
    warning_about(report, "OpenACC");
    warning_about(report, "NVTX");
    assert_int_equal(report->warnings.count, 2);
}

static void an_old_summary_has_a_row_of_units_and_a_second_table(void **state)
{
    const struct report *report =
        parse_text(*state, "==9== Profiling result:\n"
                           "Time(%)      Time     Calls       Avg       Min       Max  Name\n"
                           "      %        ms                  ms        us        ms\n"
                           " 100.00  3.000000         2  1.500000  900.0000  2.100000  cuSum\n"
                           "==9== API calls:\n"
                           "Time(%)      Time     Calls       Avg       Min       Max  Name\n"
                           "100.00%  5.0000ms         1  5.0000ms  5.0000ms  5.0000ms  cudaFree\n");

    assert_samples(report, "kernel/cuSum", "avg", "s", 1.5e-3);
    assert_samples(report, "kernel/cuSum", "min", "s", 900e-6);
    assert_samples(report, "api/cudaFree", "time", "s", 5e-3);
}

static void appended_runs_are_samples_but_further_gpus_are_not(void **state)
{
    const struct report *report = parse_text(
        *state, SUMMARY
        "%,us,,us,us,us,\n100,4,2,2,1,3,fill\n" SUMMARY "%,ms,,ms,ms,ms,\n100,1,1,1,1,1,fill\n"
        "==9== Device \"K80 (1)\"\n" SUMMARY "%,ms,,ms,ms,ms,\n100,5,1,5,5,5,fill\n");

    assert_samples(report, "kernel/fill", "time", "s", 4e-6, 6e-3);
    assert_samples(report, "kernel/fill", "avg", "s", 2e-6, 3e-3);
    assert_samples(report, "kernel/fill", "max", "s", 3e-6, 5e-3);
}

static void a_trace_and_its_summary_are_one_sample(void **state)
{
    const struct report *report =
        parse_text(*state, TRACE "s,us,,,,,\n1,4,,,K20 (0),7,fill\n" SUMMARY
                                 "%,us,,us,us,us,\n100,4,1,4,4,4,fill\n");

    assert_samples(report, "kernel/fill", "calls", "count", 1);
}

static void metrics_are_averaged_over_launches(void **state)
{
    const struct report *report = parse_fixture(*state, "gpu/nvprof-metrics.txt");

    assert_samples(report, "kernel/scale(float*)", "warps_launched", "count", 20);
    assert_samples(report, "kernel/scale(float*)", "gld_efficiency", "%", 60);
    assert_samples(report, "kernel/scale(float*)", "gld_throughput", "B/s", 2 * GIB);
    assert_samples(report, "kernel/scale(float*)", "dram_utilization", "count", 2);
    assert_absent(report, "kernel/scale(float*)", "ipc");
    warning_about(report, "<OVERFLOW>");

    report = parse_text(*state, "Device,Context,Stream,Kernel,Correlation_ID,ipc,gld_throughput\n"
                                ",,,,,,MB/s\n"
                                "T4 (0),1,7,fill,11,0.5,1\n"
                                "T4 (0),1,7,fill,12,1.5,3\n");
    assert_samples(report, "kernel/fill", "ipc", "count", 1);
    assert_samples(report, "kernel/fill", "gld_throughput", "B/s", 2 * MIB);
    assert_int_equal(report->measurements.count, 2);
}

static void a_spreadsheets_decimal_commas_are_read(void **state)
{
    const struct report *report =
        parse_text(*state, "==9== Profiling result:;;;;;;;\r\n"
                           "Time(%);Time;Calls;Avg;Min;Max;Name;\r\n"
                           "%;us;;us;us;us;;\r\n"
                           ";;;;;;;\r\n"
                           "100;1,125;1.500;7,5E-04;0;1;f(int, int);\r\n");

    assert_samples(report, "kernel/f(int, int)", "time", "s", 1.125e-6);
    assert_samples(report, "kernel/f(int, int)", "calls", "count", 1500);
    assert_int_equal(report->warnings.count, 0);
}

static void missing_and_stray_rows_are_warned_of(void **state)
{
    const struct report *report =
        parse_text(*state, SUMMARY "%,us,,us,us,us,\n70.5,4,2,2,1,3,fill\nstep 1 done\n");

    assert_int_equal(warning_about(report, "70.5%")->line, 1);
    assert_int_equal(warning_about(report, "step 1 done")->line, 4);
}

static void bad_cells_are_refused_with_their_line(void **state)
{
    static const struct {
        const char *text;
        size_t line;
        const char *message;
    } cases[] = {
        {TRACE "s,us,,,,,\n1,4x4,,,K20 (0),7,fill\n", 3, "\"4x4\" in column \"Duration\" is not a"},
        {TRACE "s,us,,,,,\n1,-4,,,K20 (0),7,fill\n", 3, "is negative"},
        {TRACE "s,KB,,,,,\n1,4,,,K20 (0),7,fill\n", 3, "does not belong"},
        {TRACE "1,4,,,K20 (0),7,fill\n", 2, "has no unit"},
        {TRACE "s,us,,,,,\n", 1, "has no rows"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct error err = parse_refused(*state, slice_of(cases[i].text));
        assert_int_equal(err.code, ERROR_MALFORMED);
        assert_int_equal(err.line, cases[i].line);
        assert_contains(err.message, cases[i].message);
    }
}

static const char *process_start(struct arena *arena, int id)
{
    return arena_printf(arena, "==%d== NVPROF is profiling process %d, command: ./a\n", id, id);
}

static const char *process_result(struct arena *arena, int id, int calls, int each)
{
    return arena_printf(arena,
                        "==%d== Profiling result:\n%s%%,ms,,ms,ms,ms,\n100,%d,%d,%d,%d,%d,fill\n",
                        id, SUMMARY, calls * each, calls, each, each, each);
}

static void processes_of_one_run_add_up_and_appended_runs_are_samples(void **state)
{
    struct arena *arena = *state;
    const char *run =
        arena_printf(arena, "%s%s%s%s", process_start(arena, 11), process_start(arena, 12),
                     process_result(arena, 12, 10, 1), process_result(arena, 11, 30, 5));
    const struct report *report =
        parse_text(arena, arena_printf(arena, "%s%s%s", process_start(arena, 7), run, run));

    assert_samples(report, "kernel/fill", "time", "s", 0.16, 0.16);
    assert_samples(report, "kernel/fill", "calls", "count", 40, 40);
    assert_samples(report, "kernel/fill", "avg", "s", 4e-3, 4e-3);
    assert_samples(report, "kernel/fill", "min", "s", 1e-3, 1e-3);
}

static void children_in_turn_are_not_taken_for_runs_of_their_parent(void **state)
{
    struct arena *arena = *state;
    const char *log =
        arena_printf(arena, "%s%s%s%s%s%s", process_start(arena, 10), process_start(arena, 11),
                     process_result(arena, 11, 10, 1), process_start(arena, 12),
                     process_result(arena, 12, 10, 1), process_result(arena, 10, 10, 1));
    const struct error refusal = parse_refused(arena, slice_of(log));

    assert_contains(refusal.message, "--log-file app.%p.csv");
}

static void a_remote_mapping_is_no_direction_of_a_copy(void **state)
{
    const struct report *report = parse_text(
        *state,
        "==9== Unified Memory profiling result:\n"
        "   Count  Avg Size  Min Size  Max Size  Total Size  Total Time  Name\n"
        "       2  1.0000KB  1.0000KB  1.0000KB  2.000000KB           -  Remote mapping to device\n"
        "Total remote mappings to CPU: 4\n");

    assert_samples(report, "unified/Remote mapping to device", "bytes", "B", 2048);
    assert_samples(report, "unified/remote mappings to CPU", "calls", "count", 4);
}

static void files_named_after_their_processes_are_one_run(void **state)
{
    struct arena *arena = *state;
    const struct slice first = slice_of(process_result(arena, 4101, 10, 1));
    const struct slice second = slice_of(process_result(arena, 4102, 30, 5));
    struct bundle processes =
        bundle_of(arena, NULL, FILES({"app.4101.csv", first}, {"app.4102.csv", second}));
    struct bundle runs = bundle_of(arena, "app", FILES({"run1.csv", first}, {"run2.csv", second}));
    struct bundle folders = bundle_of(
        arena, "app", FILES({"a/4101.csv", first}, {"a/4102.csv", second}, {"b/4101.csv", first}));
    const struct report *report = bundle_accepted(arena, &processes);

    assert_samples(report, "app/kernel/fill", "time", "s", 0.16);
    assert_samples(report, "app/kernel/fill", "avg", "s", 4e-3);
    assert_samples(report, "app/kernel/fill", "min", "s", 1e-3);
    assert_samples(report, "app/kernel/fill", "max", "s", 5e-3);
    assert_samples(bundle_accepted(arena, &runs), "app/kernel/fill", "calls", "count", 10, 30);
    assert_samples(bundle_accepted(arena, &folders), "app/kernel/fill", "calls", "count", 40, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_trace_is_added_up_by_name),
        ARENA_TEST(each_gpu_has_its_copies_and_timelines),
        ARENA_TEST(sizes_are_decimal_when_the_throughput_says_so),
        ARENA_TEST(a_text_trace_has_units_in_its_cells_and_may_lose_the_device),
        ARENA_TEST(a_summary_is_read_by_section_and_ranges_do_not_count_twice),
        ARENA_TEST(an_old_summary_has_a_row_of_units_and_a_second_table),
        ARENA_TEST(appended_runs_are_samples_but_further_gpus_are_not),
        ARENA_TEST(a_trace_and_its_summary_are_one_sample),
        ARENA_TEST(metrics_are_averaged_over_launches),
        ARENA_TEST(a_spreadsheets_decimal_commas_are_read),
        ARENA_TEST(missing_and_stray_rows_are_warned_of),
        ARENA_TEST(bad_cells_are_refused_with_their_line),
        ARENA_TEST(processes_of_one_run_add_up_and_appended_runs_are_samples),
        ARENA_TEST(children_in_turn_are_not_taken_for_runs_of_their_parent),
        ARENA_TEST(a_remote_mapping_is_no_direction_of_a_copy),
        ARENA_TEST(files_named_after_their_processes_are_one_run),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
