/* The kernels of the bring-up ladder. They are assembly, so that a failure here is not the compiler's. */
#ifndef HARNESS_BRINGUP_KERNELS_H
#define HARNESS_BRINGUP_KERNELS_H

#include "harness/run/device.h"

enum bring_up_kernel {
    BRING_UP_END,
    BRING_UP_STORE,
    BRING_UP_BARRIER,
    BRING_UP_SPILL,
    BRING_UP_TEXTURE,
    BRING_UP_KERNEL_COUNT,
};

/* Drops the device's regions, runs the kernel and checks what it stored. A wrong word is ERROR_DEVICE. */
MUST_USE bool bring_up_run_kernel(struct harness_device *device, enum bring_up_kernel kernel, struct arena *arena,
                                  struct error *error);

#endif
