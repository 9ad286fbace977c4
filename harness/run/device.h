/* A GPU that tests can run on: our driver over silicon or over a model of its own, or the platform's GPU.
 * Tests see only `gpu`; the rest is for the bring-up ladder and the console. */
#ifndef HARNESS_RUN_DEVICE_H
#define HARNESS_RUN_DEVICE_H

#include "harness/report/tap.h"
#include "harness/suite/options.h"
#include "runtime/bus_device.h"

/* A zeroed device is closed. An open one must not move. */
struct harness_device {
    bool open;            /* it can be brought up */
    bool up;              /* it can run jobs */
    struct error failure; /* of the latest try, unless ERROR_NONE; a broken board takes seconds over each */
    struct runtime_device gpu;

    bool has_driver; /* else nothing below is used but `tap` */
    struct v3d v3d;
    struct runtime_bus_device on_bus;
    struct model *model; /* NULL for silicon */

    /* The driver's bus passes all on to `inner`. Meanwhile it keeps the board alive, and ends any wait that lasts
     * beyond `deadline_us` on the platform's clock. */
    struct bus bus;
    const struct bus *inner;
    struct tap *tap;
    uint64_t deadline_us; /* 0 for none */
    uint64_t watched_us;  /* the latest look at that clock, by the bus's */
    bool late;

    struct model_config config;
    struct arena *arena;
};

bool harness_device_is_model(const struct options *options, const struct platform *platform);

/* Each leaves the device as it was if it is already open in this way, and touches no register. */
MUST_USE bool harness_device_open_silicon(struct harness_device *device, struct tap *tap, struct error *error);

/* `config` lacks only its RAM, which gets room for `memory_bytes` of regions. */
MUST_USE bool harness_device_open_model(struct harness_device *device, struct tap *tap,
                                        const struct model_config *config, uint64_t memory_bytes, struct arena *arena,
                                        struct error *error);

/* Does nothing if the device is up, and only repeats its `failure` if it has one. */
MUST_USE bool harness_device_bring_up(struct harness_device *device, struct error *error);

void harness_device_close(struct harness_device *device);

/* "model" or "silicon". */
const char *harness_device_name(const struct harness_device *device);

/* Frees all memory, and sets the device up for a test's jobs. The model's clock counts instructions, so if
 * `wall_limit_ms` is not 0, its jobs also fail once that much time has passed on the wall. */
void harness_device_begin_test(struct harness_device *device, enum model_strictness strictness,
                               uint32_t highest_supergroup, uint32_t wall_limit_ms);
void harness_device_end_test(struct harness_device *device);

/* The driver, if its latest job failed and left the GPU as it was for a dump of its registers; else NULL. */
const struct v3d *harness_device_stopped(const struct harness_device *device);

/* 0 if it is not known. */
uint32_t harness_device_clock_hertz(const struct harness_device *device);

/* The boot firmware's word about heat and voltage. Returns false if there is none to be had. */
bool harness_device_throttling(struct harness_device *device, uint32_t *throttling);

#endif
