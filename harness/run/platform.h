/* What the harness needs from the program around it: the firmware, or the host command. */
#ifndef HARNESS_RUN_PLATFORM_H
#define HARNESS_RUN_PLATFORM_H

#include "hal/board/bus.h"
#include "model/model.h"
#include "qpu/version.h"

struct runtime_device;

struct platform {
    void *context;

    /* Sends one line, which comes without its end. The line must be out on return: the next step may hang the board. */
    void (*print_line)(void *context, const char *line);

    uint64_t (*now_us)(void *context);

    /* May be NULL. Called before each test, compile and dispatch, and often during a job: feed a watchdog here.
     */
    void (*keep_alive)(void *context);

    /* May be NULL. Asked before each test; if it says yes, the report ends with `Bail out!`. */
    bool (*interrupted)(void *context);

    /* May be NULL, and may change at any time. Sees each of the driver's register accesses: before a write, after a
     * read. */
    void (*trace)(void *context, bool write, uint64_t address, uint32_t value);

    const void *built_in_suite; /* its bytes, so that a report can say when that is what ran; or NULL */
    const char *board;          /* for the banner */
    enum qpu_version version;   /* of the board's GPU; the default of the `v3d` option */
    const struct bus *silicon;  /* NULL in an emulator and on the host */

    /* May be NULL. A GPU that another driver has brought up, such as Linux's. It takes the place of `silicon`. */
    const struct runtime_device *gpu;

    /* May be NULL. Gives that GPU a test's settings. The strictness counts if it is a model. */
    void (*prepare_gpu)(const struct runtime_device *gpu, enum model_strictness strictness,
                        uint32_t highest_supergroup);
};

#endif
