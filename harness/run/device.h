/* A GPU that tests can run on: the driver, over silicon or over a model of its own. */
#ifndef HARNESS_RUN_DEVICE_H
#define HARNESS_RUN_DEVICE_H

#include "hal/v3d/job.h"
#include "hal/v3d/memory.h"
#include "harness/report/tap.h"
#include "harness/suite/options.h"

/* A zeroed device is closed. An open one must not move. */
struct harness_device {
    bool open;            /* `v3d` can take its steps */
    bool up;              /* it has taken them all */
    struct error failure; /* of the latest try, unless ERROR_NONE; a broken board takes seconds over each */
    struct v3d v3d;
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

/* Maps zeroed memory, at `address` unless that is 0, and tells a model what it is for. */
MUST_USE bool harness_device_map(struct harness_device *device, uint32_t address, uint32_t bytes,
                                 enum model_region_kind kind, const char *name, struct v3d_region *region,
                                 struct error *error);

MUST_USE bool harness_device_map_code(struct harness_device *device, const uint64_t *code, uint32_t count,
                                      struct v3d_region *region, struct error *error);

void harness_device_unmap_all(struct harness_device *device);

#endif
