#include "parsers/formats.h"
#include "tests/support/reports.h"

static void the_long_form_has_a_figure_in_each_row(void **state)
{
    const struct report *report = parse_fixture(*state, "csv/long.csv");

    assert_string_equal(report->format, "csv");
    assert_samples(report, "link", "real_time", "s", 0.0125, 0.013);
    assert_samples(report, "link", "max_rss", "B", 2097152);
    assert_samples(report, "open \"big\", cold", "rows", "count", 1500);
    assert_samples(report, "serve", "rate", "req/s", 250);
    assert_int_equal(report->warnings.count, 0);

    report = parse_text(*state, "Value,Better,Metric,sample,Unit\n3,higher,'-x,0,Mb\n,,y,0,\n");
    assert_samples(report, "", "-x", "Mb", 3);
    assert_int_equal(measurement_of(report, "", "-x")->direction, DIRECTION_HIGHER);
    assert_int_equal(warning_about(report, "\"y\" has no number")->line, 3);
}

static void the_wide_form_has_a_test_in_each_row(void **state)
{
    const struct report *report = parse_fixture(*state, "csv/wide.csv");

    assert_samples(report, "large/fast", "Parse", "s", 1.2505, 1.24);
    assert_samples(report, "large/fast", "Heap", "B", 1048576, 1048576);
    assert_samples(report, "small/fast", "Heap", "B", 2048);

    report = parse_text(*state, "name,value,unit\nload,2,ms\nserve,700,req/s\n");
    assert_int_equal(measurement_of(report, "serve/req/s", "value")->direction, DIRECTION_HIGHER);
    assert_int_equal(warning_about(report, "gives units only beside")->line, 1);
}

static void a_cell_may_carry_its_unit(void **state)
{
    const struct report *report = parse_text(
        *state, "name,time,heap,rate,work\n"
                "a,900 ms,2MiB,250 req/s,500 cycles\na,1.5 s,2048 KiB,260 req/s,510 cycles\n");

    assert_samples(report, "a", "time", "s", 0.9, 1.5);
    assert_samples(report, "a", "heap", "B", 2097152, 2097152);
    assert_samples(report, "a", "rate", "req/s", 250, 260);
    assert_samples(report, "a", "work", "cycles", 500, 510);
    assert_int_equal(report->warnings.count, 0);

    assert_samples(parse_text(*state, "name,t\na,12 ms\na,2 s\n"), "a", "t", "s", 0.012, 2);
    assert_samples(parse_text(*state, "name,t (ms)\na,500\na,2s\n"), "a", "t", "s", 0.5, 2);
    assert_samples(parse_text(*state, "metric,value\nt,12 ms\n"), "", "t", "s", 0.012);
    assert_samples(parse_text(*state, "size,mode,t\n4 KB,1080p,2 s\n"), "4 KB/1080p", "t", "s", 2);

    report = parse_text(*state, "name,t,n\na,12 ms,1\nb,timeout,2\nc,1m30s,3\n");
    assert_samples(report, "b", "n", "", 2);
    assert_int_equal(warning_about(report, "1m30s")->line, 4);
}

static void a_table_is_the_same_however_it_was_saved(void **state)
{
    static const char *const files[] = {
        "name,t (s)\nK\xc3\xbc b,1234.5\n",
        "name,t (s)\rK\xfc b,1234.5\r",
        "name\tt (s)\nK\xc3\xbc b\t1234,5",
        "sep=|\nname|t (s)\nK\xc3\xbc b|1'234.5\n",
        "Timings; nightly\n\nname,t (s),\n,,\n\"K\xc3\xbc\r\nb\",\"1,234.5\",\n",
        "Timings, nightly\nname,t [Seconds],n\nK\xc3\xbc b, 1.2345E3 ,1\n",
        "name;t (s)\nK\xfc b;1\240234,5\n",
        "name;t\nK\xfc b;1.234,5\240s\n",
        "revision,machine,name,t (s)\n7,box,K\xc3\xbc b,1234.5\n",
    };

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const struct report *report = parse_text(*state, files[i]);
        assert_samples(report, "K\xc3\xbc b", "t", "s", 1234.5);
        assert_int_equal(report->warnings.count, 0);
    }
}

static void what_could_be_misread_is_named(void **state)
{
    static const struct {
        const char *text, *cause;
        size_t line;
    } faults[] = {
        {"name,t\na,1\nb,1,5\n", "the row has 3 cells", 3},
        {"name;t\na;1.5\nb;1,5\n", "decimal comma", 3},
        {"name,t\na,1\n\"b,1\n", "never closed", 3},
        {"revision,name,t\n1,a,1\n2,a,1\n", "import-history", 3},
        {"machine,metric,value\nx,t,1\ny,t,1\n", "import-history", 3},
        {"name,t\na,12 ms\nb,15\n", "units that convert", 3},
        {"name,t\na,12 ms\nb,3 MB\n", "units that convert", 3},
        {"metric,value,unit\nt,12 ms,MB\n", "cannot be converted", 2},
        {"name,block,t\na,4 KB,1\nb,4 KB,2\na,64 KB,9\n", "two samples or two tests", 4},
        {"name,t,n\na,1m30s,1\n", "\"1m30s\"", 2},
        {"name,t,n\na,failed,1\nb,failed,1\nc,2 s,1\n", "too few cells", 4},
        {"metric,value,better\nt,1,up\n", "\"higher\"", 2},
    };

    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const struct error err = parse_refused(*state, slice_of(faults[i].text));
        assert_contains(err.message, faults[i].cause);
        assert_int_equal(err.line, faults[i].line);
    }
    warning_about(parse_text(*state, "t (s),n\n0.5,1\n"), "names the tests");
    warning_about(parse_text(*state, "name\tt\na\t1,234\n"), "two ways");
    warning_about(parse_text(*state, "a,12 ms\nb,13 ms\n"), "must name the columns");
    warning_about(parse_text(*state, "metric,value,threads\nt,1,1\nt,2,8\n"), "\"threads\"");
}

/* A folder's files are sent only for their signatures. */
static void only_the_long_form_has_a_signature(void **state)
{
    (void)state;
    assert_null(format_by_head(SLICE("customer,balance\nx,12\n")));
    assert_string_equal(format_by_head(SLICE("metric,value\nx,12\n"))->name, "csv");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_long_form_has_a_figure_in_each_row),
        ARENA_TEST(the_wide_form_has_a_test_in_each_row),
        ARENA_TEST(a_cell_may_carry_its_unit),
        ARENA_TEST(a_table_is_the_same_however_it_was_saved),
        ARENA_TEST(what_could_be_misread_is_named),
        ARENA_TEST(only_the_long_form_has_a_signature),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
