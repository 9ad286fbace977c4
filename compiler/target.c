#include "compiler/target.h"

static const struct target targets[] = {
    {
        .version = QPU_V42,
        .accumulators = 5,
        .read_ports = 2,
        .uniform_register = QPU_REGISTER_R5,
        .payload_group = 0,
        .payload_index = 2,
        .spill_base = 1,
        .fragment_payloads = { [PAYLOAD_W] = 0, [PAYLOAD_CENTROID_W] = 1, [PAYLOAD_Z] = 2 },
        .fragment_spill_base = 3,
        .colour_targets = 4,
        .refilled_at_end = 1 << 0 | 1 << 1 | 1 << 2,
        .entry_temporary = QPU_REGISTER_R0,
        .exclusive_peripherals = PERIPHERAL_TMU_WRITE | PERIPHERAL_TMU_READ | PERIPHERAL_TMU_WAIT | PERIPHERAL_SFU |
                                 PERIPHERAL_SYNC | PERIPHERAL_TMU_CONFIG | PERIPHERAL_VPM | PERIPHERAL_TILE,
        .waits_for_vpm = true,
        .floors_screen_position = true,
        .vectors_wrap = true,
        .sfu_in_switch_slots = true,
        .results_outlast_switches = true,
    },
    {
        .version = QPU_V71,
        .read_ports = 4,
        .uniform_register = QPU_REGISTER_RF0,
        .payload_group = 3,
        .payload_index = 2,
        .spill_base = 1,
        .fragment_payloads = { [PAYLOAD_W] = 3, [PAYLOAD_CENTROID_W] = 1, [PAYLOAD_Z] = 2 },
        .fragment_spill_base = 4,
        .colour_targets = 8,
        .refilled_at_end = 1 << 2 | 1 << 3,
        .entry_temporary = QPU_REGISTER_RF0,
        .exclusive_peripherals =
            PERIPHERAL_TMU_WRITE | PERIPHERAL_SFU | PERIPHERAL_SYNC | PERIPHERAL_TMU_CONFIG | PERIPHERAL_VPM,
        .moves_modify = true,
        .has_shuffle = true,
    },
};

const struct target *target_for(enum qpu_version version)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (targets[i].version == version)
            return &targets[i];
    return NULL;
}
