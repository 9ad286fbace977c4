/* All that the back end needs to know of a V3D version, beyond the instruction tables of qpu/. */
#ifndef COMPILER_TARGET_H
#define COMPILER_TARGET_H

#include "qpu/instruction.h"

/* The units outside the ALUs that an instruction can address. */
enum peripheral {
    PERIPHERAL_TMU_WRITE = 1,
    PERIPHERAL_TMU_READ = 2, /* ldtmu */
    PERIPHERAL_TMU_WAIT = 4,
    PERIPHERAL_SFU = 8,
    PERIPHERAL_SYNC = 16,
    PERIPHERAL_TMU_CONFIG = 32, /* wrtmuc, which may join a TMU write */
    PERIPHERAL_VPM = 64,
    PERIPHERAL_TILE = 128,
};

/* What a fragment shader starts with. */
enum target_payload {
    PAYLOAD_W,
    PAYLOAD_CENTROID_W,
    PAYLOAD_Z,
    TARGET_FRAGMENT_PAYLOADS,
};

/* Registers are numbered as in qpu/instruction.h. */
struct target {
    enum qpu_version version;
    uint8_t accumulators;     /* those that can hold a value per lane */
    uint8_t read_ports;       /* different file registers and small immediates in one instruction */
    uint8_t uniform_register; /* what ldunif and a broadcast write */
    uint8_t payload_group;    /* workgroup x and y */
    uint8_t payload_index;    /* workgroup z, shared-memory slot and local index */
    uint8_t spill_base;       /* neither a payload nor implicitly written */
    uint8_t fragment_payloads[TARGET_FRAGMENT_PAYLOADS];
    uint8_t fragment_spill_base;
    uint8_t colour_targets;
    uint8_t refilled_at_end; /* a bit for each file register that the next thread's payload may overwrite (R35, R36) */
    uint8_t entry_temporary; /* free at the entry under any register cap */
    uint8_t exclusive_peripherals; /* an instruction may address only one of these (R5, R6) */
    bool vectors_wrap;             /* a vector lookup stays inside 16 aligned bytes (R44) */
    bool sfu_in_switch_slots;      /* R26 */
    bool results_outlast_switches; /* a result may stay in the TMU across more than one (U2) */
    bool waits_for_vpm;            /* a thread must, before it ends (G6) */
    bool floors_screen_position;   /* it rounds again later; otherwise the shader rounds to nearest */
    bool moves_modify;             /* mov can take half a word, and fmov can clamp */
    bool has_shuffle;              /* and ballot and rot; otherwise there is only the rotate signal */
};

/* NULL for a version that we do not know. */
const struct target *target_for(enum qpu_version version);

static inline uint32_t target_file_registers(uint32_t threads)
{
    return 2 * QPU_RF_REGISTERS / threads;
}

/* The result words that a thread may have outstanding, and the register writes of one lookup (R39, R42). */
static inline uint32_t target_queue_words(uint32_t threads)
{
    return 16 / threads;
}

/* Whether one instruction can address both sets of peripherals. A config word may join a write to the TMU. */
static inline bool target_peripherals_share(const struct target *target, unsigned first, unsigned second)
{
    first &= target->exclusive_peripherals;
    second &= target->exclusive_peripherals;
    return !first || !second ||
           (!(first & second) && (first | second) == (PERIPHERAL_TMU_WRITE | PERIPHERAL_TMU_CONFIG));
}

/* The ALUs that may run an op whose first input has this modifier. An integer move that takes half a word is proven
 * only on the add ALU (U3). */
static inline uint8_t target_alus(const struct target *target, unsigned op, unsigned unpack)
{
    const uint8_t alus = qpu_ops[op].alus[qpu_version_index(target->version)];
    return op == QPU_OP_MOV && unpack != QPU_UNPACK_NONE ? alus & QPU_ON_ADD : alus;
}

/* The cost model's guess at the slots from a lookup's launch to its result. */
enum {
    TARGET_LOOKUP_LATENCY = 40
};

#endif
