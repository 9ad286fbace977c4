#include "base/bitset.h"
#include "base/text.h"
#include "tests/unit.h"

static bool take_a_mebibyte(void *arena, struct error *error)
{
    (void)error;
    for (int i = 0; i < 1024; i++)
        arena_zeroed(arena, 1024, 1);
    return true;
}

static void exhaustion_is_an_error_and_the_tree_stays_usable(void **state)
{
    (void)state;
    struct arena *root = arena_create(512 * 1024);
    struct arena *child = arena_child(root);
    struct error error;
    assert_false(arena_guard(child, take_a_mebibyte, child, &error));
    assert_int_equal(error.kind, ERROR_NO_MEMORY);
    assert_contains(error.message, "the limit is 512 KiB");
    arena_destroy(child);
    assert_int_equal(arena_bytes(root), 0);
    assert_int_equal(arena_peak_bytes(root), 512 * 1024);
    assert_int_equal(*ARENA_NEW(root, int), 0);
    arena_destroy(root);
}

static bool expect_an_empty_arena(void *arena, struct error *error)
{
    (void)error;
    INVARIANT(arena, arena_bytes(arena) == 0);
    return true;
}

static void a_broken_invariant_is_an_internal_error(void **state)
{
    (void)state;
    struct arena *root = arena_create(512 * 1024);
    struct error error;
    assert_true(arena_guard(root, expect_an_empty_arena, root, &error));
    assert_non_null(ARENA_NEW(root, int));
    assert_false(arena_guard(root, expect_an_empty_arena, root, &error));
    assert_int_equal(error.kind, ERROR_INTERNAL);
    assert_contains(error.message, "internal error at test_base.c:");
    assert_contains(error.message, ": expected arena_bytes(arena) == 0");
    assert_false(arena_guard(root, take_a_mebibyte, root, &error));
    assert_int_equal(error.kind, ERROR_NO_MEMORY);
    arena_destroy(root);
}

static void a_planned_failure_happens_once(void **state)
{
    (void)state;
    struct arena *root = arena_create(SIZE_MAX);
    struct error error;
    arena_fail_after(root, 1024);
    assert_false(arena_guard(root, take_a_mebibyte, root, &error));
    assert_true(arena_guard(root, take_a_mebibyte, root, &error));
    arena_destroy(root);
}

static void a_list_may_push_its_own_item_while_it_grows(void **state)
{
    (void)state;
    struct arena *arena = arena_create(SIZE_MAX);
    index_list list = { 0 };
    LIST_PUSH(arena, &list, 1);
    for (int i = 0; i < 9999; i++)
        LIST_PUSH(arena, &list, list.items[list.count - 1] + 1);
    assert_int_equal(list.items[9999], 10000);
    arena_destroy(arena);
}

static void a_bitset_is_walked_in_order(void **state)
{
    (void)state;
    struct arena *arena = arena_create(SIZE_MAX);
    uint64_t *set = bitset_new(arena, 200);
    const uint32_t members[] = { 0, 5, 63, 64, 199 };
    for (size_t i = 0; i < COUNT_OF(members); i++)
        bitset_add(set, members[i]);
    bitset_remove(set, 5);
    struct text text = { .arena = arena };
    BITSET_FOR_EACH(member, set, 200)
        text_printf(&text, "%u ", member);
    assert_string_equal(text_string(&text), "0 63 64 199 ");
    arena_destroy(arena);
}

static void callers_add_their_context_in_front(void **state)
{
    (void)state;
    struct error error;
    error_set(&error, ERROR_TIMEOUT, "found %d", 1);
    error_prefix(&error, "step %d", 2);
    assert_string_equal(error.message, "step 2: found 1");
    assert_int_equal(error.kind, ERROR_TIMEOUT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exhaustion_is_an_error_and_the_tree_stays_usable),
        cmocka_unit_test(a_broken_invariant_is_an_internal_error),
        cmocka_unit_test(a_planned_failure_happens_once),
        cmocka_unit_test(a_list_may_push_its_own_item_while_it_grows),
        cmocka_unit_test(a_bitset_is_walked_in_order),
        cmocka_unit_test(callers_add_their_context_in_front),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
