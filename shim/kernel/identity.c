/* What the device says of itself. */
#include "hal/v3d/chip.h"
#include "shim/kernel/internal.h"

/* Writes as much of the text as there is room for, and no terminator. */
static bool give_string(const struct shim_call *call, struct drm_string *string, const char *text)
{
    const size_t length = strlen(text), count = string->length < length ? string->length : length;
    string->length = length;
    return !count || !string->text || call->caller->write(call->caller->context, string->text, text, count);
}

int shim_get_version(struct shim_call *call)
{
    struct drm_version *version = &call->argument.version;
    version->major = 1;
    version->minor = version->patch = 0;
    const bool given = give_string(call, &version->name, "v3d") && give_string(call, &version->date, "20180419") &&
                       give_string(call, &version->description, DRM_DESCRIPTION_OF_MODEL);
    return given ? 0 : EFAULT;
}

int shim_get_capability(struct shim_call *call)
{
    struct drm_get_cap *query = &call->argument.capability;
    switch (query->capability) {
    case DRM_CAP_TIMESTAMP_MONOTONIC:
    case DRM_CAP_SYNCOBJ:
        query->value = 1;
        return 0;
    case DRM_CAP_PRIME:
    case DRM_CAP_SYNCOBJ_TIMELINE:
        query->value = 0;
        return 0;
    default:
        return EOPNOTSUPP; /* the others are for displays */
    }
}

static const struct {
    bool in_hub;
    uint32_t offset;
} identity_registers[] = {
    [DRM_PARAM_HUB_UIFCFG] = { true, HUB_UIFCFG },    [DRM_PARAM_HUB_IDENT1] = { true, HUB_IDENT1 },
    [DRM_PARAM_HUB_IDENT2] = { true, HUB_IDENT2 },    [DRM_PARAM_HUB_IDENT3] = { true, HUB_IDENT3 },
    [DRM_PARAM_CORE_IDENT0] = { false, CORE_IDENT0 }, [DRM_PARAM_CORE_IDENT1] = { false, CORE_IDENT1 },
    [DRM_PARAM_CORE_IDENT2] = { false, CORE_IDENT2 },
};

int shim_get_parameter(struct shim_call *call)
{
    struct drm_get_param *query = &call->argument.parameter;
    if (query->parameter < COUNT_OF(identity_registers)) {
        if (query->value != 0)
            return EINVAL;
        const struct v3d *v3d = shim_gpu_driver(call->kernel->gpu);
        const uint64_t block = identity_registers[query->parameter].in_hub ? v3d->chip->hub : v3d->chip->core;
        query->value = bus_read32(v3d->bus, block + identity_registers[query->parameter].offset);
        return 0;
    }
    if (query->parameter > DRM_PARAM_EVENT_COUNT)
        return EINVAL;
    if (query->parameter == DRM_PARAM_EVENT_COUNT)
        query->value = shim_event_count(call->kernel);
    else /* without the queue for CPU jobs, a client does their work itself */
        query->value = query->parameter != DRM_PARAM_HAS_CPU_QUEUE;
    return 0;
}
