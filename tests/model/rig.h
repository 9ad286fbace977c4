/* The driver on the model, with a bus between them that a test can tap, and regions at fixed addresses. */
#ifndef TESTS_MODEL_RIG_H
#define TESTS_MODEL_RIG_H

#include "hal/v3d/job.h"
#include "hal/v3d/memory.h"
#include "model/model.h"

enum {
    RIG_PHYSICAL = 0x10000000,
    RIG_BUFFER = 0x20000,
    RIG_BUFFER_BYTES = 0x8000 - 8,
    RIG_SCRATCH = 0x30000,
    RIG_SHARED = 0x40000,
    RIG_UNIFORMS = 0x50000,
    RIG_CODE = 0x60000,
    RIG_UNMAPPED = 0x70000,
    RIG_MOST_UNIFORMS = 8,
};

#define NOP "nop; nop\n"
#define SWITCH "nop; nop; thrsw\n" NOP NOP
#define LAST_SWITCH "nop; nop; thrsw\nnop; nop; thrsw\n" NOP
#define END LAST_SWITCH SWITCH
#define WAIT "tmuwt -; nop\n"
#define BARRIER "barrierid syncb; nop; thrsw\n" NOP NOP
#define UNIFORM(rf) "nop; nop; ldunifrf." #rf "\n"
#define POP(rf) "nop; nop; ldtmu." #rf "\n"

/* Takes a uniform, and leaves it + 4 * lane in rf10, the lane in rf11 and 4 * lane in rf12. Four instructions. */
#define ADDRESSES UNIFORM(rf10) "eidx rf11; nop\nshl rf12, rf11, 2; nop\nadd rf10, rf10, rf12; nop\n"
#define STORE(rf) "mov tmud, " #rf "; nop\nmov tmua, rf10; nop\n" WAIT
#define LOAD(rf) "mov tmua, rf10; nop\n" POP(rf)

enum rig_access {
    RIG_READ,
    RIG_WRITE,
    RIG_DELAY,
    RIG_BARRIER,
};

struct rig {
    struct arena *arena;
    struct model *model;
    struct bus bus;
    struct v3d v3d;
    struct v3d_measurement measurement;
    struct error error;

    /* If not NULL, sees each access first, and may change its value. One that it refuses does not reach the model. */
    bool (*tap)(struct rig *rig, enum rig_access access, uint64_t address, uint32_t *value);
    void *tap_context;

    uint32_t *buffer; /* after `rig_load` */
    struct v3d_dispatch dispatch;
};

/* Zeroes give one workgroup of 16 on two threads, with one uniform: the buffer's address. */
struct rig_program {
    const char *text;
    uint32_t uniforms[RIG_MOST_UNIFORMS];
    uint32_t invocations, workgroups, threads;
    bool single_segment, packs;
};

/* Opens the driver but does not bring it up. `config.ram` is filled in here. */
struct rig *rig_open(struct model_config config);
struct rig *rig_up(enum qpu_version version);
void rig_close(struct rig *rig);

/* Drops all regions, maps the program with zeroed memory, and builds its dispatch words. */
void rig_load(struct rig *rig, const struct rig_program *program);

/* Runs what is loaded. On failure, `error` has the cause. */
bool rig_start(struct rig *rig);

/* Loads and runs, and fails the test if the job fails. */
void rig_pass(struct rig *rig, const struct rig_program *program);

#define assert_succeeds(rig, call)                                                                                     \
    do {                                                                                                               \
        if (!(call))                                                                                                   \
            fail_msg("%s", (rig)->error.message);                                                                      \
    } while (0)

#endif
