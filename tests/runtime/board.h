/* A device for the runtime's tests: the bus back end on a model. */
#ifndef TESTS_RUNTIME_BOARD_H
#define TESTS_RUNTIME_BOARD_H

#include "harness/run/device.h"
#include "tests/unit.h"

struct test_board {
    struct arena *arena;
    struct platform platform;
    struct tap tap;
    struct harness_device device;
    struct error error;
};

/* It is up, and has room for at least `bytes`. Destroying its arena ends it. */
struct test_board *test_board_open(enum qpu_version version, uint32_t bytes);

#define assert_board(board, call)                                                                                      \
    do {                                                                                                               \
        if (!(call))                                                                                                   \
            fail_msg("%s", (board)->error.message);                                                                    \
    } while (0)

#endif
