#include "analysis/profile_diff.h"
#include "tests/support/testing.h"

#include <math.h>

#define SIDE(...)                                                                                  \
    ((struct profile_side){(const struct profile *[]){__VA_ARGS__},                                \
                           sizeof((const struct profile *[]){__VA_ARGS__}) / sizeof(void *)})

/* Each letter of `stack` is a function, from the root. */
static void add_stack(struct profile *profile, const char *module, const char *stack, double weight)
{
    uint32_t node = PROFILE_ROOT;

    for (; *stack; stack++) {
        const char name[] = {*stack, '\0'};
        node = profile_child(profile, node,
                             profile_function(profile, slice_of(name), slice_of(module)));
    }
    profile_add_weight(profile, node, weight);
}

static struct profile *run_of(struct arena *arena, const char *module, double a, double b)
{
    struct profile *profile = profile_new(arena, "", "cpu", "ms");

    add_stack(profile, module, "ma", a);
    if (b > 0)
        add_stack(profile, module, "mb", b);
    return profile;
}

static struct profile_diff diff_of(struct arena *arena, struct profile_side base,
                                   struct profile_side head)
{
    struct profile_diff diff;
    struct error err;

    assert_true(profile_diff(arena, base, head, &diff, &err));
    return diff;
}

static void growth_is_absolute_and_matched_by_name(void **state)
{
    const struct profile_diff diff = diff_of(*state, SIDE(run_of(*state, "/old/app", 10, 30)),
                                             SIDE(run_of(*state, "/new/app", 70, 30)));

    assert_int_equal(diff.function_count, 3);
    assert_string_equal(diff.functions[0].name, "a");
    assert_string_equal(diff.functions[0].module, "/new/app");
    assert_close(diff.functions[0].delta, 60);
    assert_int_equal(diff.functions[0].variation, VARIATION_UNKNOWN);
    assert_string_equal(diff.functions[1].name, "b");
    assert_true(diff.functions[1].delta == 0);
    assert_true(diff.functions[2].base_total == 40 && diff.functions[2].head_total == 100);
    assert_true(diff.base_total == 40 && diff.head_total == 100);
}

/* The expected p-values are from SciPy's ttest_ind. */
static void several_runs_show_what_exceeds_the_usual_variation(void **state)
{
    struct arena *arena = *state;
    const struct profile_diff diff = diff_of(
        arena,
        SIDE(run_of(arena, "", 100, 10), run_of(arena, "", 104, 0), run_of(arena, "", 96, 8)),
        SIDE(run_of(arena, "", 150, 7), run_of(arena, "", 146, 9), run_of(arena, "", 157, 11)));

    assert_close(diff.functions[0].delta, 51);
    assert_close(diff.functions[0].p_value, 0.00020921010461963873);
    assert_int_equal(diff.functions[0].variation, VARIATION_EXCEEDED);
    assert_close(diff.functions[1].base, 6);
    assert_close(diff.functions[1].p_value, 0.4103036364236828);
    assert_int_equal(diff.functions[1].variation, VARIATION_WITHIN);
    assert_close(diff.base_total, 106);
}

static void a_sum_counts_for_each_of_its_recordings(void **state)
{
    struct profile *three = run_of(*state, "", 30, 0);

    three->recordings = 3;
    const struct profile_diff diff =
        diff_of(*state, SIDE(three, run_of(*state, "", 14, 0)), SIDE(run_of(*state, "", 20, 0)));
    assert_close(diff.functions[0].base, 11);
    assert_close(diff.functions[0].deviation, sqrt(3 * 1 * 1 + 3 * 3));
    assert_close(diff.nodes[0].base_total, 11);
    assert_int_equal(diff_of(*state, SIDE(three), SIDE(three)).functions[0].variation,
                     VARIATION_UNKNOWN);
}

static void the_tree_holds_both_sides_depth_first(void **state)
{
    struct profile *base = run_of(*state, "", 1, 0);
    struct profile *head = run_of(*state, "", 2, 4);

    add_stack(base, "", "max", 8);
    add_stack(base, "", "", 16);
    const struct profile_diff diff = diff_of(*state, SIDE(base), SIDE(head));
    static const struct node_diff expected[] = {
        {"", 0, 0, 16, 0, 25, 6}, {"m", 0, 1, 0, 0, 9, 6}, {"a", 1, 2, 1, 2, 9, 2},
        {"x", 2, 3, 8, 0, 8, 0},  {"b", 1, 2, 0, 4, 0, 4},
    };

    assert_int_equal(diff.node_count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const struct node_diff *node = &diff.nodes[i];
        assert_string_equal(node->name, expected[i].name);
        assert_true(node->parent == expected[i].parent && node->depth == expected[i].depth);
        assert_true(node->base_self == expected[i].base_self &&
                    node->head_self == expected[i].head_self);
        assert_true(node->base_total == expected[i].base_total &&
                    node->head_total == expected[i].head_total);
    }
}

static void one_name_in_two_modules_counts_once_a_stack(void **state)
{
    struct profile *profile = profile_new(*state, "", "cpu", "ms");
    const uint32_t outer = profile_function(profile, SLICE("read"), SLICE("libc"));
    const uint32_t inner = profile_function(profile, SLICE("read"), SLICE("kernel"));

    profile_add_weight(
        profile, profile_child(profile, profile_child(profile, PROFILE_ROOT, outer), inner), 5);
    const struct profile_diff diff = diff_of(*state, (struct profile_side){0}, SIDE(profile));
    assert_int_equal(diff.function_count, 1);
    assert_true(diff.functions[0].delta == 5 && diff.functions[0].head_total == 5);
    assert_int_equal(diff_of(*state, (struct profile_side){0}, (struct profile_side){0}).node_count,
                     1);
}

static void stated_totals_survive(void **state)
{
    struct profile *flat = profile_new(*state, "", "cpu", "ms");

    add_stack(flat, "", "a", 3);
    add_stack(flat, "", "b", 2);
    flat->functions.items[0].stated_total = 5;
    flat->stacks_are_partial = true;
    const struct profile_diff diff = diff_of(*state, (struct profile_side){0}, SIDE(flat));
    assert_true(diff.stacks_are_partial);
    assert_close(diff.functions[0].head_total, 5);
}

static void units_are_converted_or_refused(void **state)
{
    struct profile *base = run_of(*state, "", 1, 0);
    const struct profile_side head = SIDE(run_of(*state, "", 1500, 0));
    struct profile_diff diff;
    struct error err;

    base->unit = "s";
    diff = diff_of(*state, SIDE(base), head);
    assert_string_equal(diff.unit, "ms");
    assert_close(diff.functions[0].delta, 500);

    base->unit = "B";
    assert_false(profile_diff(*state, SIDE(base), head, &diff, &err));
    assert_contains(err.message, "in \"B\" with one in \"ms\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(growth_is_absolute_and_matched_by_name),
        ARENA_TEST(several_runs_show_what_exceeds_the_usual_variation),
        ARENA_TEST(a_sum_counts_for_each_of_its_recordings),
        ARENA_TEST(the_tree_holds_both_sides_depth_first),
        ARENA_TEST(one_name_in_two_modules_counts_once_a_stack),
        ARENA_TEST(stated_totals_survive),
        ARENA_TEST(units_are_converted_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
