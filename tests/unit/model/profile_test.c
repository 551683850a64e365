#include "model/detail_codec.h"
#include "model/report_json.h"
#include "tests/support/reports.h"

#include <stdlib.h>

static struct profile *empty_profile(struct arena *arena)
{
    return profile_new(arena, "", "cycles", "events");
}

static uint32_t add_stack(struct profile *profile, const char *stack, double weight)
{
    struct slice rest = slice_of(stack);
    uint32_t node = PROFILE_ROOT;

    for (struct slice name; slice_next(&rest, ';', &name);)
        node = profile_child(profile, node, profile_function(profile, name, SLICE("")));
    profile_add_weight(profile, node, weight);
    return node;
}

static void a_function_is_its_name_and_module(void **state)
{
    struct profile *profile = empty_profile(*state);
    const uint32_t first = profile_function(profile, SLICE("init"), SLICE("a.so"));

    assert_int_not_equal(profile_function(profile, SLICE("init"), SLICE("b.so")), first);
    assert_int_not_equal(profile_function(profile, SLICE("inita"), SLICE(".so")), first);
    assert_int_equal(profile_function(profile, SLICE("init"), SLICE("a.so")), first);
    assert_string_equal(profile->functions.items[first].module, "a.so");
}

static void a_borrowed_function_is_found_like_any_other(void **state)
{
    struct profile *lender = empty_profile(*state);
    struct profile *profile = empty_profile(*state);
    const uint32_t lent = profile_function(lender, SLICE("init"), SLICE("a.so"));

    assert_int_equal(profile_function(profile, SLICE("main"), SLICE("")), 0);
    assert_int_equal(profile_borrow_function(profile, lender->functions.items[lent]), 1);
    assert_int_equal(profile_function(profile, SLICE("exit"), SLICE("")), 2);
    assert_int_equal(profile_function(profile, SLICE("init"), SLICE("a.so")), 1);
    assert_string_equal(profile->functions.items[2].name, "exit");
}

static void a_compact_copy_can_be_added_to(void **state)
{
    struct profile *draft = empty_profile(*state);
    const uint32_t first = add_stack(draft, "main;read", 1);
    const uint32_t fork = add_stack(draft, "main;write", 2);
    struct profile *profile = profile_compact(*state, draft);

    assert_int_equal(add_stack(profile, "main;write", 4), fork);
    assert_int_equal(add_stack(profile, "main;read", 8), first);
    assert_int_equal(add_stack(profile, "main;exit", 16), draft->nodes.count);
    assert_int_equal(profile->functions.count, 4);
    assert_true(profile->nodes.items[fork].self == 6 && profile->total == 31);
    assert_true(draft->nodes.items[fork].self == 2);
}

static void a_bad_name_is_repaired_once(void **state)
{
    struct profile *profile = empty_profile(*state);

    profile_function(profile, SLICE("x\xff"), SLICE("m"));
    profile_function(profile, SLICE("x\xff"), SLICE("m"));
    assert_int_equal(profile->functions.count, 1);
    assert_string_equal(profile->functions.items[0].name, "x\xef\xbf\xbd");
    assert_string_equal(profile->functions.items[0].module, "m");
}

static void a_recursive_function_counts_once_a_stack(void **state)
{
    struct profile *profile = empty_profile(*state);

    add_stack(profile, "main;even;odd;even", 5);
    add_stack(profile, "main;even", 2);
    add_stack(profile, "main;odd", 1);
    add_stack(profile, "", 10);
    assert_close(profile->total, 18);
    assert_close(weight_of(profile, "main").total, 8);
    assert_close(weight_of(profile, "even").self, 7);
    assert_close(weight_of(profile, "even").total, 7);
    assert_close(weight_of(profile, "odd").total, 6);
}

static void the_summary_is_ordered_by_self_then_total_then_name(void **state)
{
    static const char *const order[] = {"hot", "z", "a", "b", "main"};
    struct profile *profile = empty_profile(*state);

    add_stack(profile, "main;b", 1);
    add_stack(profile, "main;a", 1);
    add_stack(profile, "main;z", 1);
    add_stack(profile, "main;z;hot", 4);

    const struct function_weight *weights = profile_summarize(*state, profile);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        assert_string_equal(profile->functions.items[weights[i].function].name, order[i]);
}

static void weights_that_differ_very_little_are_ordered_too(void **state)
{
    static const char *const order[] = {"f", "e", "d", "c", "b", "a"};
    struct profile *profile = empty_profile(*state);

    add_stack(profile, "a;c", 1e-300);
    add_stack(profile, "d", 1e15);
    add_stack(profile, "b;e", 1e15 + 1);
    add_stack(profile, "f", 1e300);

    const struct function_weight *weights = profile_summarize(*state, profile);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        assert_string_equal(profile->functions.items[weights[i].function].name, order[i]);
}

static void the_tree_lists_children_in_order_of_first_sight(void **state)
{
    struct profile *profile = empty_profile(*state);
    const uint32_t first = add_stack(profile, "main;b", 1);
    const uint32_t second = add_stack(profile, "main;a", 2);
    const uint32_t parent = add_stack(profile, "main", 4);
    const struct profile_tree tree = profile_tree(*state, profile);

    assert_int_equal(tree.first_child[parent], first);
    assert_int_equal(tree.next_sibling[first], second);
    assert_int_equal(tree.next_sibling[second], PROFILE_ROOT);
    assert_close(tree.total[parent], 7);
    assert_close(tree.total[PROFILE_ROOT], 7);
}

static void merging_scales_stacks_and_keeps_stated_totals(void **state)
{
    struct profile *whole = empty_profile(*state);
    struct profile *partial = empty_profile(*state);

    add_stack(whole, "main;work", 6);
    add_stack(partial, "work", 8);

    const uint32_t caller = profile_function(partial, SLICE("main"), SLICE(""));
    partial->functions.items[caller].stated_total = 8;
    partial->stacks_are_partial = true;
    profile_merge(whole, partial, 0.5);

    assert_true(whole->stacks_are_partial);
    assert_close(whole->total, 10);
    assert_close(stack_weight(whole, "main;work"), 6);
    assert_close(stack_weight(whole, "work"), 4);
    assert_close(weight_of(whole, "main").total, 10);
    assert_close(weight_of(whole, "work").total, 10);
}

static void a_very_deep_stack_needs_no_recursion(void **state)
{
    struct profile *profile = empty_profile(*state);
    const uint32_t function = profile_function(profile, SLICE("f"), SLICE(""));
    uint32_t node = PROFILE_ROOT;

    for (int depth = 0; depth < 300000; depth++)
        node = profile_child(profile, node, function);
    profile_add_weight(profile, node, 3);
    assert_close(weight_of(profile, "f").total, 3);
}

static void an_annotation_is_stored_merged_and_folded(void **state)
{
    struct profile *profile = empty_profile(*state);
    struct profile *stored = empty_profile(*state);
    struct profile *sum = empty_profile(*state);
    const struct source_place place = {SLICE("src/a.c"), 12};
    struct error err;

    annotation_mark_inlined(&profile->annotation, add_stack(profile, "main;step", 3));
    add_stack(profile, "main;step;read", 1);
    annotation_add_line(&profile->annotation, (struct line_weight){1, place, 3});
    annotation_add_instruction(&profile->annotation,
                               (struct instruction_weight){0, 0x40, place, SLICE("nop"), 3});
    assert_true(profile_unpack(profile_pack(*state, profile), stored, &err));
    add_stack(sum, "other", 1);
    profile_merge(sum, stored, 1);
    profile_merge(sum, stored, 2);

    const struct line_weight *line = sum->annotation.lines.items;
    assert_int_equal(sum->annotation.lines.count, 1);
    assert_string_equal(sum->functions.items[line->function].name, "step");
    assert_string_equal(line->place.file.data, "src/a.c");
    assert_close(line->self, 9);
    assert_string_equal(sum->annotation.instructions.items[0].text.data, "nop");

    const struct profile *plain = profile_without_inlined(*state, sum);
    assert_int_equal(plain->functions.count, 3);
    assert_close(weight_of(plain, "main").self, 9);
    assert_close(weight_of(plain, "main").total, 12);
}

static void many_profiles_are_streamed_as_they_are_written_whole(void **state)
{
    enum { PROFILES = 9, FUNCTIONS = 3000 };
    struct report *report = report_new(*state);
    struct buffer rest = buffer_in(*state);
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);

    for (int i = 0; i < PROFILES; i++) {
        struct profile *profile =
            report_profile(report, SLICE(""), slice_of(arena_printf(*state, "e%d", i)), "B");
        for (int function = 0; function < FUNCTIONS; function++)
            add_stack(profile, arena_printf(*state, "f%d", function), function + i);
    }
    report_write(&(struct json_writer){.out = &rest, .stream = stream}, report);
    fputs(buffer_string(&rest), stream);
    assert_int_equal(fclose(stream), 0);
    arena_on_free(*state, free, text);
    assert_string_equal(text, report_as_json(*state, report));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_function_is_its_name_and_module),
        ARENA_TEST(a_borrowed_function_is_found_like_any_other),
        ARENA_TEST(a_compact_copy_can_be_added_to),
        ARENA_TEST(a_bad_name_is_repaired_once),
        ARENA_TEST(a_recursive_function_counts_once_a_stack),
        ARENA_TEST(the_summary_is_ordered_by_self_then_total_then_name),
        ARENA_TEST(weights_that_differ_very_little_are_ordered_too),
        ARENA_TEST(the_tree_lists_children_in_order_of_first_sight),
        ARENA_TEST(merging_scales_stacks_and_keeps_stated_totals),
        ARENA_TEST(an_annotation_is_stored_merged_and_folded),
        ARENA_TEST(a_very_deep_stack_needs_no_recursion),
        ARENA_TEST(many_profiles_are_streamed_as_they_are_written_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
