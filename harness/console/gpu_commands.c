/* The commands that work on the GPU, be it silicon or the model. */
#include "harness/console/commands.h"

static void print_register(void *context, const char *line)
{
    console_print(context, "%s", line);
}

/* A GPU that does not come up still has the registers that power it. */
bool command_registers(const struct command_call *call, struct error *error)
{
    struct harness_device *device = NULL;
    const bool up = command_device(call, &device, error);
    if (device && device->open) {
        console_print(call->console, "registers of the %s:", harness_device_name(device));
        v3d_dump(&device->v3d, V3D_REGISTERS_ALL, print_register, call->console);
    }
    return up;
}

bool command_access_register(const struct command_call *call, const uint32_t *written, struct error *error)
{
    struct harness_device *device;
    uint64_t address;
    if (!command_device(call, &device, error))
        return false;
    const enum qpu_version version = device->v3d.identity.version;
    if (!v3d_register_named(version, call->words[0], &address))
        return error_set(error, ERROR_INVALID, "'%s' is no number, nor a register that `regs` shows", call->words[0]);
    if (written) {
        bus_write32(device->inner, address, *written);
    } else {
        char line[V3D_LINE_BYTES];
        v3d_describe_register(version, address, bus_read32(device->inner, address), line);
        console_print(call->console, "%s", line);
    }
    return bus_check(device->inner, error);
}

static void print_access(void *context, bool write, uint64_t address, uint32_t value)
{
    struct console *console = context;
    const struct harness_device *model = &console->harness.model;
    char line[V3D_LINE_BYTES];
    console->trace.version = model->open ? model->config.version : console->platform.version;
    if (v3d_trace_access(&console->trace, write, address, value, line))
        console_print(console, "# %s", line);
}

bool command_trace(const struct command_call *call, struct error *error)
{
    const bool on = !strcmp(call->words[0], "on");
    if (!on && strcmp(call->words[0], "off") != 0)
        return error_set(error, ERROR_INVALID, "trace takes on or off, not '%s'", call->words[0]);
    call->console->platform.trace = on ? print_access : NULL;
    return true;
}

bool command_counters(const struct command_call *call, struct error *error)
{
    const struct harness *harness = &call->console->harness;
    if (harness->latest_counters[V3D_COUNTER_CYCLES] == 0)
        return error_set(error, ERROR_INVALID, "there is no dispatch to count yet; `run` a test");
    console_print(call->console, "%s:", harness->latest_on_model ? "estimated by the model" : "counted on silicon");
    for (uint32_t i = 0; i < V3D_COUNTER_COUNT; i++)
        console_print(call->console, "%-20s %llu", v3d_counter_name((enum v3d_counter)i),
                      (unsigned long long)harness->latest_counters[i]);
    return true;
}

bool command_reset(const struct command_call *call, struct error *error)
{
    struct harness_device *device = NULL;
    if (!command_device(call, &device, error) && !(device && device->open))
        return false;
    device->up = v3d_reset(&device->v3d, error);
    if (device->up)
        console_print(call->console, "the %s is reset and up", harness_device_name(device));
    return device->up;
}
