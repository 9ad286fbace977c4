#include "hal/v3d/chip.h"

static const struct v3d_chip bcm2711 = {
    .version = QPU_V42,
    .typical = { .version = QPU_V42, .revision = 14, .qpus = 8, .address_bits = 35 },
    .hub = 0xfec00000,
    .core = 0xfec04000,
    .grafx = 0xfe10010c,
    .bridges = 0xfec11000,
    .gmp = 0xfec04800,
    .mailbox = 0xfe00b880,
    .hub_bytes = 0x4000,
    .core_bytes = 0x4000,
    .mailbox_alias = 0xc0000000,
    .core_ident0 = 0x04443356,
    .job_done = 0x80,
    .queued_words = 0x904,
    .current_words = 0x920,
    .current_ids = 0x93c,
    .dispatch_words = 7,
    .propagate_nans = CFG5_PROPAGATE_NANS,
    .whole_batches_since = UINT32_MAX,
    .nop = UINT64_C(0x3c003186bb800000),
    .events = {
        [V3D_COUNTER_CYCLES] = 32,
        [V3D_COUNTER_COMPUTE_CYCLES] = 86,
        [V3D_COUNTER_QPU_ACTIVE] = 16,
        [V3D_COUNTER_TMU_STALLS] = 17,
        [V3D_COUNTER_INSTRUCTION_MISSES] = 21,
        [V3D_COUNTER_UNIFORM_MISSES] = 23,
        [V3D_COUNTER_TMU_QUADS] = 24,
        [V3D_COUNTER_L2_HITS] = 30,
        [V3D_COUNTER_L2_MISSES] = 31,
    },
    .client_mask = 0xff,
    .clients = {
        { 0x00, 0x1f, "L2T" }, { 0x20, 0x20, "PTB" }, { 0x40, 0x40, "PSE" }, { 0x60, 0x7f, "TLB" },
        { 0x80, 0x87, "CLE" }, { 0xa0, 0xa0, "TFU" }, { 0xc0, 0xdf, "MMU" }, { 0xe0, 0xe0, "GMP" },
    },
};

static const struct v3d_chip bcm2712 = {
    .version = QPU_V71,
    .typical = { .version = QPU_V71, .revision = 10, .compatible_revision = 2, .qpus = 12, .address_bits = 36 },
    .hub = UINT64_C(0x1002000000),
    .core = UINT64_C(0x1002008000),
    .grafx = UINT64_C(0x107d200304),
    .state_machine = UINT64_C(0x1002030800),
    .gmp = UINT64_C(0x1002000600),
    .mailbox = UINT64_C(0x107c013880),
    .hub_bytes = 0x4000,
    .core_bytes = 0x6000,
    .clocked_at_boot = true,
    .core_ident0 = 0x07443356,
    .job_done = 0x40,
    .queued_words = 0x930,
    .current_words = 0x958,
    .current_ids = 0x978,
    .dispatch_words = 8,
    .whole_batches_since = 6,
    .nop = UINT64_C(0x38003186bb03f000),
    .events = {
        [V3D_COUNTER_CYCLES] = 0,
        [V3D_COUNTER_COMPUTE_CYCLES] = 4,
        [V3D_COUNTER_QPU_ACTIVE] = 83,
        [V3D_COUNTER_TMU_STALLS] = 87,
        [V3D_COUNTER_INSTRUCTION_MISSES] = 19,
        [V3D_COUNTER_UNIFORM_MISSES] = 21,
        [V3D_COUNTER_TMU_QUADS] = 24,
        [V3D_COUNTER_L2_HITS] = 28,
        [V3D_COUNTER_L2_MISSES] = 29,
    },
    .client_mask = 0x7f,
    .clients = {
        { 0x00, 0x2f, "L2T" }, { 0x30, 0x37, "CLE" }, { 0x38, 0x38, "PTB" }, { 0x39, 0x39, "PSE" },
        { 0x3a, 0x3a, "CSD" }, { 0x40, 0x5f, "TLB" }, { 0x60, 0x6f, "MMU" }, { 0x7c, 0x7d, "TFU" },
        { 0x7f, 0x7f, "GMP" },
    },
};

const struct v3d_chip *v3d_chip(enum qpu_version version)
{
    return version == QPU_V42 ? &bcm2711 : &bcm2712;
}
