/* The back end that is our own driver on a bus: silicon with no operating system, or the model. */
#ifndef RUNTIME_BUS_DEVICE_H
#define RUNTIME_BUS_DEVICE_H

#include "runtime/device.h"

struct runtime_bus_device {
    struct v3d *v3d; /* the owner opens it, and brings it up before the first job */

    /* May be NULL. Is told of all new memory, for a model that wants to know what it is for. */
    bool (*describe)(void *context, const struct runtime_request *request, uint32_t address, struct error *error);
    void *context;

    struct v3d_measurement latest;
};

/* `bus_device` must outlive it, and not move. */
struct runtime_device runtime_device_on_bus(struct runtime_bus_device *bus_device, bool is_model);

#endif
