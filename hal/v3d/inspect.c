#include "hal/v3d/inspect.h"

#include "hal/v3d/chip.h"

#include <ctype.h>
#include <stdio.h>

/* A field of one bit shows as its name when it is set; a wider one as name=value. A list ends with a nameless one. */
struct field {
    const char *name;
    uint8_t shift, width;
    enum qpu_version only;
};

enum block {
    BLOCK_GRAFX,
    BLOCK_BRIDGES,
    BLOCK_STATE_MACHINE,
    BLOCK_MAILBOX,
    BLOCK_HUB,
    BLOCK_GMP,
    BLOCK_CORE,
    BLOCK_QUEUED,
    BLOCK_CURRENT,
    BLOCK_IDS,
};

/* clang-format off */
#define FIELDS(...) { __VA_ARGS__, { 0 } }
#define BIT(text, bit) { .name = (text), .shift = (bit), .width = 1 }
#define BITS(text, high, low) { .name = (text), .shift = (low), .width = (high) - (low) + 1 }
#define BIT_ON(version, text, bit) { .name = (text), .shift = (bit), .width = 1, .only = (version) }

static const struct field grafx[] = FIELDS(BIT("out-of-reset", 6));
static const struct field bridge[] = FIELDS(BIT("stop-requested", 0), BIT("stopped", 1), BIT("empty", 2), BIT("full", 3));
static const struct field state_machine[] =
    FIELDS(BITS("state", 3, 0), BITS("old-mode", 5, 4), BITS("new-mode", 7, 6), BIT("clear-power-off", 29), BIT("off", 30));
static const struct field mailbox_status[] = FIELDS(BIT("empty", 30), BIT("full", 31));
static const struct field hub_version[] = FIELDS(BITS("major", 3, 0), BITS("minor", 7, 4), BITS("cores", 11, 8));
static const struct field hub_features[] = FIELDS(BIT("mmu", 8));
static const struct field hub_revision[] = FIELDS(BITS("revision", 15, 8), BITS("compatible", 23, 16));
static const struct field core_size[] = FIELDS(BITS("slices", 7, 4), BITS("qpus-per-slice", 11, 8), BITS("tmus", 15, 12));
static const struct field mmu_size[] = FIELDS(BITS("virtual-bits-over-30", 7, 4), BITS("physical-bits-over-30", 11, 8));
static const struct field hub_interrupts[] =
    FIELDS(BIT("mmu-cap", 3), BIT("mmu-invalid-entry", 4), BIT("mmu-write", 5), BIT_ON(QPU_V71, "gmp-violation", 6));
static const struct field core_interrupts[] =
    FIELDS(BIT_ON(QPU_V42, "job-done", 7), BIT_ON(QPU_V71, "job-done", 6), BIT_ON(QPU_V42, "counter-overflow", 6),
           BIT_ON(QPU_V71, "counter-overflow", 5), BIT_ON(QPU_V42, "gmp-violation", 5), BITS("qpus", 27, 16));
static const struct field mmu_cache[] = FIELDS(BIT("on", 0), BIT("flush", 1), BIT("flushing", 2));
static const struct field mmu_control[] =
    FIELDS(BIT("on", 0), BIT("clear-tlb", 2), BIT("clearing", 7), BIT("write-fault", 12), BIT("invalid-entry-fault", 20),
           BIT("cap-fault", 27));
static const struct field gmp_status[] =
    FIELDS(BIT("violation", 0), BIT("busy", 3), BITS("reads", 22, 16), BITS("writes", 30, 24));
static const struct field gmp_control[] = FIELDS(BIT("protect", 0), BIT("stop", 1));
static const struct field l2t[] = FIELDS(BIT("busy", 0), BITS("mode", 2, 1), BIT("draining", 8));
static const struct field job_status[] =
    FIELDS(BIT("queued", 0), BIT("current", 1), BITS("active", 3, 2), BITS("completed", 11, 4));
static const struct field errors[] = FIELDS(BIT("idle", 12));
static const struct field axis[] = FIELDS(BITS("workgroups", 31, 16), BITS("first", 15, 0));
static const struct field packing[] =
    FIELDS(BITS("invocations", 7, 0), BITS("packed", 11, 8), BITS("last-batch", 19, 12), BITS("highest-supergroup", 25, 20));
static const struct field code[] = FIELDS(BIT("four-threads", 0), BIT("single-segment", 1), BIT_ON(QPU_V42, "nans", 2));
static const struct field first_ids[] = FIELDS(BITS("x", 31, 16), BITS("index", 7, 0), BITS("member", 11, 8));
static const struct field second_ids[] = FIELDS(BITS("y", 15, 0), BITS("z", 31, 16));

#define ROW(text, its_block, its_offset, its_group, its_fields)                                                        \
    { .name = (text), .block = BLOCK_##its_block, .offset = (its_offset), .group = (its_group), .fields = (its_fields) }

enum {
    POWER = V3D_REGISTERS_POWER,
    IDENTITY = V3D_REGISTERS_IDENTITY,
    SET_UP = V3D_REGISTERS_SET_UP,
    JOB = V3D_REGISTERS_JOB,
    NO_DUMP = 0, /* a read has an effect, or no meaning */
};

static const struct named_register {
    const char *name;
    enum block block;
    uint32_t offset, group;
    const struct field *fields;
} registers[] = {
    ROW("GRAFX", GRAFX, 0, POWER, grafx),
    ROW("ASB_SLAVE", BRIDGES, ASB_SLAVE, POWER, bridge),
    ROW("ASB_MASTER", BRIDGES, ASB_MASTER, POWER, bridge),
    ROW("ASB_IDENT", BRIDGES, ASB_IDENT, POWER, NULL),
    ROW("REE_CS", STATE_MACHINE, SMS_REE_CS, POWER, state_machine),
    ROW("TEE_CS", STATE_MACHINE, SMS_TEE_CS, POWER, state_machine),
    ROW("MAILBOX_READ", MAILBOX, MAILBOX_READ, NO_DUMP, NULL),
    ROW("MAILBOX_READ_STATUS", MAILBOX, MAILBOX_READ_STATUS, NO_DUMP, mailbox_status),
    ROW("MAILBOX_WRITE", MAILBOX, MAILBOX_WRITE, NO_DUMP, NULL),
    ROW("MAILBOX_WRITE_STATUS", MAILBOX, MAILBOX_WRITE_STATUS, NO_DUMP, mailbox_status),

    ROW("HUB_IDENT0", HUB, HUB_IDENT0, IDENTITY, NULL),
    ROW("HUB_IDENT1", HUB, HUB_IDENT1, IDENTITY, hub_version),
    ROW("HUB_IDENT2", HUB, HUB_IDENT2, IDENTITY, hub_features),
    ROW("HUB_IDENT3", HUB, HUB_IDENT3, IDENTITY, hub_revision),
    ROW("HUB_UIFCFG", HUB, HUB_UIFCFG, IDENTITY, NULL),
    ROW("MMU_DEBUG_INFO", HUB, HUB_MMU_DEBUG_INFO, IDENTITY, mmu_size),
    ROW("AXICFG", HUB, HUB_AXICFG, SET_UP, NULL),
    ROW("HUB_INT_STS", HUB, V3D_INT_STS, JOB, hub_interrupts),
    ROW("HUB_INT_CLR", HUB, V3D_INT_CLR, NO_DUMP, NULL),
    ROW("HUB_INT_MSK_STS", HUB, V3D_INT_MSK_STS, SET_UP, NULL),
    ROW("HUB_INT_MSK_SET", HUB, V3D_INT_MSK_SET, NO_DUMP, NULL),
    ROW("HUB_INT_MSK_CLR", HUB, V3D_INT_MSK_CLR, NO_DUMP, NULL),
    ROW("MMUC_CONTROL", HUB, HUB_MMUC_CONTROL, SET_UP, mmu_cache),
    ROW("MMU_CTL", HUB, HUB_MMU_CTL, JOB, mmu_control),
    ROW("MMU_PT_PA_BASE", HUB, HUB_MMU_PT_PA_BASE, SET_UP, NULL),
    ROW("MMU_ILLEGAL_ADDR", HUB, HUB_MMU_ILLEGAL_ADDR, SET_UP, NULL),
    ROW("MMU_VIO_ID", HUB, HUB_MMU_VIO_ID, JOB, NULL),
    ROW("MMU_VIO_ADDR", HUB, HUB_MMU_VIO_ADDR, JOB, NULL),
    ROW("GMP_STATUS", GMP, GMP_STATUS, JOB, gmp_status),
    ROW("GMP_CFG", GMP, GMP_CFG, SET_UP, gmp_control),

    ROW("CORE_IDENT0", CORE, CORE_IDENT0, IDENTITY, NULL),
    ROW("CORE_IDENT1", CORE, CORE_IDENT1, IDENTITY, core_size),
    ROW("CORE_IDENT2", CORE, CORE_IDENT2, IDENTITY, NULL),
    ROW("MISCCFG", CORE, CORE_MISCCFG, SET_UP, NULL),
    ROW("L2CACTL", CORE, CORE_L2CACTL, NO_DUMP, NULL),
    ROW("SLCACTL", CORE, CORE_SLCACTL, NO_DUMP, NULL),
    ROW("L2TCACTL", CORE, CORE_L2TCACTL, JOB, l2t),
    ROW("L2TFLSTA", CORE, CORE_L2TFLSTA, SET_UP, NULL),
    ROW("L2TFLEND", CORE, CORE_L2TFLEND, SET_UP, NULL),
    ROW("CORE_INT_STS", CORE, V3D_INT_STS, JOB, core_interrupts),
    ROW("CORE_INT_CLR", CORE, V3D_INT_CLR, NO_DUMP, NULL),
    ROW("CORE_INT_MSK_STS", CORE, V3D_INT_MSK_STS, SET_UP, NULL),
    ROW("CORE_INT_MSK_SET", CORE, V3D_INT_MSK_SET, NO_DUMP, NULL),
    ROW("CORE_INT_MSK_CLR", CORE, V3D_INT_MSK_CLR, NO_DUMP, NULL),
    ROW("COUNTER_ENABLE", CORE, CORE_COUNTER_ENABLE, SET_UP, NULL),
    ROW("COUNTER_CLEAR", CORE, CORE_COUNTER_CLEAR, NO_DUMP, NULL),
    ROW("COUNTER_OVERFLOW", CORE, CORE_COUNTER_OVERFLOW, SET_UP, NULL),
    ROW("ERR_STAT", CORE, CORE_ERR_STAT, JOB, errors),
    ROW("CT0CA", CORE, CORE_CT0CA, JOB, NULL),
    ROW("CT1CA", CORE, CORE_CT1CA, JOB, NULL),
    ROW("BFC", CORE, CORE_BFC, JOB, NULL),
    ROW("RFC", CORE, CORE_RFC, JOB, NULL),
    ROW("BPCS", CORE, CORE_BPCS, JOB, NULL),
    ROW("CSD_STATUS", CORE, CORE_CSD_STATUS, JOB, job_status),
    ROW("QUEUED_CFG0", QUEUED, 0, NO_DUMP, axis),
    ROW("QUEUED_CFG1", QUEUED, 4, NO_DUMP, axis),
    ROW("QUEUED_CFG2", QUEUED, 8, NO_DUMP, axis),
    ROW("QUEUED_CFG3", QUEUED, 12, NO_DUMP, packing),
    ROW("QUEUED_CFG4", QUEUED, 16, NO_DUMP, NULL),
    ROW("QUEUED_CFG5", QUEUED, 20, NO_DUMP, code),
    ROW("QUEUED_CFG6", QUEUED, 24, NO_DUMP, NULL),
    ROW("QUEUED_CFG7", QUEUED, 28, NO_DUMP, NULL),
    ROW("CURRENT_CFG0", CURRENT, 0, JOB, axis),
    ROW("CURRENT_CFG1", CURRENT, 4, JOB, axis),
    ROW("CURRENT_CFG2", CURRENT, 8, JOB, axis),
    ROW("CURRENT_CFG3", CURRENT, 12, JOB, packing),
    ROW("CURRENT_CFG4", CURRENT, 16, JOB, NULL),
    ROW("CURRENT_CFG5", CURRENT, 20, JOB, code),
    ROW("CURRENT_CFG6", CURRENT, 24, JOB, NULL),
    ROW("CURRENT_ID0", IDS, 0, JOB, first_ids),
    ROW("CURRENT_ID1", IDS, 4, JOB, second_ids),
};
/* clang-format on */

/* 0 if the chip lacks the register. */
static uint64_t address_on(const struct v3d_chip *chip, const struct named_register *row)
{
    const uint64_t bases[] = {
        [BLOCK_GRAFX] = chip->grafx,
        [BLOCK_BRIDGES] = chip->bridges,
        [BLOCK_STATE_MACHINE] = chip->state_machine,
        [BLOCK_MAILBOX] = chip->mailbox,
        [BLOCK_HUB] = chip->hub,
        [BLOCK_GMP] = chip->gmp,
        [BLOCK_CORE] = chip->core,
        [BLOCK_QUEUED] = row->offset < 4 * chip->dispatch_words ? chip->core + chip->queued_words : 0,
        [BLOCK_CURRENT] = chip->core + chip->current_words,
        [BLOCK_IDS] = chip->core + chip->current_ids,
    };
    return bases[row->block] ? bases[row->block] + row->offset : 0;
}

static void describe(enum qpu_version version, const char *name, const struct field *field, uint32_t value, char *line,
                     size_t room)
{
    size_t length = (size_t)snprintf(line, room, "%-16s 0x%08x", name, value);
    for (; field && field->name && length < room; field++) {
        const uint32_t bits = (value >> field->shift) & ((1u << field->width) - 1);
        if (field->width > 1)
            length += (size_t)snprintf(line + length, room - length, " %s=%u", field->name, bits);
        else if (bits && (!field->only || field->only == version))
            length += (size_t)snprintf(line + length, room - length, " %s", field->name);
    }
}

static void describe_address(enum qpu_version version, uint64_t address, uint32_t value, char *line, size_t room)
{
    const struct v3d_chip *chip = v3d_chip(version);
    for (size_t i = 0; i < COUNT_OF(registers) && address; i++) {
        if (address_on(chip, &registers[i]) == address) {
            describe(version, registers[i].name, registers[i].fields, value, line, room);
            return;
        }
    }
    char name[24];
    const uint64_t source = address - (chip->core + CORE_COUNTER_SOURCES);
    const uint64_t counter = address - (chip->core + CORE_COUNTER_VALUES);
    if (source < V3D_COUNTER_SLOTS)
        snprintf(name, sizeof name, "COUNTER_EVENTS%u", (uint32_t)source / 4);
    else if (counter < 4 * V3D_COUNTER_SLOTS)
        snprintf(name, sizeof name, "COUNTER%u", (uint32_t)counter / 4);
    else
        snprintf(name, sizeof name, "0x%llx", (unsigned long long)address);
    describe(version, name, NULL, value, line, room);
}

void v3d_describe_register(enum qpu_version version, uint64_t address, uint32_t value, char line[V3D_LINE_BYTES])
{
    describe_address(version, address, value, line, V3D_LINE_BYTES);
}

void v3d_dump(const struct v3d *v3d, uint32_t groups, v3d_line_printer *print, void *context)
{
    if (!v3d->ready)
        groups &= V3D_REGISTERS_POWER;
    for (size_t i = 0; i < COUNT_OF(registers); i++) {
        const uint64_t address = address_on(v3d->chip, &registers[i]);
        if (!address || !(registers[i].group & groups))
            continue;
        char line[V3D_LINE_BYTES];
        describe(v3d->chip->version, registers[i].name, registers[i].fields, bus_read32(v3d->bus, address), line,
                 sizeof line);
        print(context, line);
    }
}

static bool is_named(const char *upper, const char *name)
{
    for (; *upper && *upper == toupper((unsigned char)*name); upper++)
        name++;
    return !*upper && !*name;
}

bool v3d_register_named(enum qpu_version version, const char *name, uint64_t *address)
{
    for (size_t i = 0; i < COUNT_OF(registers); i++) {
        if (is_named(registers[i].name, name)) {
            *address = address_on(v3d_chip(version), &registers[i]);
            return *address != 0;
        }
    }
    return false;
}

static bool is_repeated_read(struct v3d_trace *trace, uint64_t address, uint32_t value)
{
    uint32_t place = 0;
    while (place < min_u32(trace->read_count, COUNT_OF(trace->reads)) && trace->reads[place].address != address)
        place++;
    if (place == min_u32(trace->read_count, COUNT_OF(trace->reads)))
        place = trace->read_count++ % COUNT_OF(trace->reads);
    else if (trace->reads[place].value == value)
        return true;
    trace->reads[place].address = address;
    trace->reads[place].value = value;
    return false;
}

bool v3d_trace_access(struct v3d_trace *trace, bool write, uint64_t address, uint32_t value, char line[V3D_LINE_BYTES])
{
    if (write)
        trace->read_count = 0;
    else if (is_repeated_read(trace, address, value))
        return false;
    const size_t length = (size_t)snprintf(line, V3D_LINE_BYTES, "%s ", write ? "write" : "read ");
    describe_address(trace->version, address, value, line + length, V3D_LINE_BYTES - length);
    return true;
}
