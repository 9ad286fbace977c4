/* Performance monitors. One counts the jobs that name it, and of their events only those that our driver takes. */
#include "hal/v3d/chip.h"
#include "shim/kernel/internal.h"

#include <stdio.h>

uint32_t shim_event_count(const struct shim_kernel *kernel)
{
    return shim_gpu_driver(kernel->gpu)->identity.version == QPU_V42 ? 87 : 93;
}

/* V3D_COUNTER_COUNT if the driver does not take the event. */
static enum v3d_counter counter_of(const struct shim_kernel *kernel, uint8_t event)
{
    enum v3d_counter counter = 0;
    while (counter < V3D_COUNTER_COUNT && shim_gpu_driver(kernel->gpu)->chip->events[counter] != event)
        counter++;
    return counter;
}

struct shim_monitor *shim_monitor_of(const struct shim_file *file, uint32_t id)
{
    return shim_handle_find(&file->monitors, id) ? &file->monitor_states.items[id - 1] : NULL;
}

void shim_monitor_add(const struct shim_kernel *kernel, struct shim_monitor *monitor,
                      const struct v3d_measurement *measurement)
{
    for (uint32_t i = 0; i < monitor->count; i++) {
        const enum v3d_counter counter = counter_of(kernel, monitor->events[i]);
        monitor->values[i] += counter < V3D_COUNTER_COUNT ? measurement->counters[counter] : 0;
    }
}

int shim_create_monitor(struct shim_call *call)
{
    struct drm_monitor_create *create = &call->argument.create_monitor;
    struct shim_file *file = call->file;
    if (create->count == 0 || create->count > DRM_MONITOR_EVENTS)
        return EINVAL;
    for (uint32_t i = 0; i < create->count; i++)
        if (create->events[i] >= shim_event_count(call->kernel))
            return EINVAL;
    LIST_RESERVE(file->arena, &file->monitor_states, file->monitor_states.count + 1);
    create->id = shim_handle_add(&file->monitors, true, file->arena);
    file->monitor_states.count = file->monitors.values.count;
    struct shim_monitor *monitor = shim_monitor_of(file, create->id);
    *monitor = (struct shim_monitor){ .count = create->count };
    memcpy(monitor->events, create->events, sizeof monitor->events);
    return 0;
}

int shim_destroy_monitor(struct shim_call *call)
{
    return shim_handle_remove(&call->file->monitors, call->argument.handle.handle) ? 0 : EINVAL;
}

int shim_get_monitor_values(struct shim_call *call)
{
    const struct drm_monitor_values *query = &call->argument.monitor_values;
    const struct shim_monitor *monitor = shim_monitor_of(call->file, query->id);
    if (!monitor || query->padding != 0)
        return EINVAL;
    const size_t bytes = monitor->count * sizeof *monitor->values;
    return call->caller->write(call->caller->context, query->values, monitor->values, bytes) ? 0 : EFAULT;
}

int shim_describe_event(struct shim_call *call)
{
    struct drm_monitor_event *query = &call->argument.event;
    static const uint8_t zeros[sizeof query->reserved];
    if (query->event >= shim_event_count(call->kernel) || memcmp(query->reserved, zeros, sizeof zeros) != 0)
        return EINVAL;
    const enum v3d_counter counter = counter_of(call->kernel, query->event);
    const bool taken = counter < V3D_COUNTER_COUNT;
    if (taken)
        snprintf(query->name, sizeof query->name, "%s", v3d_counter_name(counter));
    else
        snprintf(query->name, sizeof query->name, "event_%u", query->event);
    snprintf(query->category, sizeof query->category, "model");
    snprintf(query->description, sizeof query->description, "%s",
             taken ? "The model's estimate; it counts no cache events" : "Always 0 on the model");
    return 0;
}
