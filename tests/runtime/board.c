#include "tests/runtime/board.h"

static uint64_t no_time(void *context)
{
    (void)context;
    return 0;
}

struct test_board *test_board_open(enum qpu_version version, uint32_t bytes)
{
    struct arena *arena = arena_create(512 << 20);
    struct test_board *board = ARENA_NEW(arena, struct test_board);
    board->arena = arena;
    board->platform.now_us = no_time;
    board->tap.platform = &board->platform;
    const struct model_config config = { .version = version };
    assert_board(board, harness_device_open_model(&board->device, &board->tap, &config, bytes, arena, &board->error) &&
                            harness_device_bring_up(&board->device, &board->error));
    return board;
}
