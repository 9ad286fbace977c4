/* GPU memory through the device interface. */
#include "base/random.h"
#include "hal/v3d/memory.h"
#include "runtime/pool.h"
#include "tests/runtime/board.h"

enum {
    WINDOW_BYTES = 8 << 20,
    SLOTS = 40,
};

static bool allocate(struct test_board *board, uint32_t address, uint32_t bytes, struct runtime_memory *memory)
{
    const struct runtime_request request = { .name = "a buffer", .bytes = bytes, .address = address };
    return runtime_allocate(&board->device.gpu, &request, memory, &board->error);
}

static void assert_filled(const struct runtime_memory *memory, uint8_t byte)
{
    assert_int_equal(memory->data[0], byte);
    assert_memory_equal(memory->data, memory->data + 1, memory->bytes - 1);
}

static void memory_is_freed_in_any_order(void **state)
{
    (void)state;
    struct test_board *board = test_board_open(QPU_V42, WINDOW_BYTES);
    struct runtime_memory slots[SLOTS] = { 0 };
    struct random random = { 1 };
    for (uint32_t step = 0; step < 2000; step++) {
        const uint8_t index = (uint8_t)random_below(&random, SLOTS);
        struct runtime_memory *memory = &slots[index];
        if (memory->address) {
            assert_filled(memory, index + 1);
            assert_ptr_equal(v3d_find(&board->device.v3d, memory->address, memory->bytes), memory->data);
            runtime_free(&board->device.gpu, memory);
            assert_null(v3d_find(&board->device.v3d, memory->address, 1));
            memory->address = 0;
        } else {
            assert_board(board, allocate(board, 0, 1 + random_below(&random, 40000), memory));
            assert_filled(memory, 0);
            memset(memory->data, index + 1, memory->bytes);
        }
    }
    for (uint32_t i = 0; i < SLOTS; i++)
        if (slots[i].address)
            runtime_free(&board->device.gpu, &slots[i]);
    assert_board(board, allocate(board, 0, WINDOW_BYTES - RUNTIME_READ_AHEAD_BYTES, &slots[0]));
    arena_destroy(board->arena);
}

static void addresses_come_from_a_gap_once_the_top_is_taken(void **state)
{
    (void)state;
    struct test_board *board = test_board_open(QPU_V71, WINDOW_BYTES);
    struct runtime_memory top, first, second;
    assert_board(board, allocate(board, 0xffffe000, 0x1000, &top));
    assert_board(board, allocate(board, 0, 5000, &first));
    assert_board(board, allocate(board, 0, 1, &second));
    assert_int_equal(second.address, first.address + 3 * V3D_PAGE_BYTES);
    arena_destroy(board->arena);
}

static void code_is_padded_with_nops(void **state)
{
    (void)state;
    struct test_board *board = test_board_open(QPU_V42, WINDOW_BYTES);
    struct runtime_pool pool = { .device = &board->device.gpu, .arena = board->arena };
    uint32_t address = 0;
    assert_board(board, runtime_pool_copy_code(&pool, &(uint64_t){ 7 }, 1, &address, &board->error));
    const uint64_t *words = (const void *)v3d_find(&board->device.v3d, address, 2 * V3D_PAGE_BYTES);
    assert_non_null(words);
    assert_int_equal(words[0], 7);
    assert_int_equal(words[32], 0x3c003186bb800000);
    runtime_pool_empty(&pool);
    assert_null(v3d_find(&board->device.v3d, address, 1));
    arena_destroy(board->arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_is_freed_in_any_order),
        cmocka_unit_test(addresses_come_from_a_gap_once_the_top_is_taken),
        cmocka_unit_test(code_is_padded_with_nops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
