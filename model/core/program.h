/* The code that a job's threads run. Each instruction is decoded, and checked by itself, when a thread first reaches
 * it: code and data may share memory, so only a run can tell which words are instructions. */
#ifndef MODEL_CORE_PROGRAM_H
#define MODEL_CORE_PROGRAM_H

#include "model/core/lane_ops.h"

struct model_run;
struct model_thread;

/* A thread keeps all that an instruction can read or write in one array: its registers, then these. */
enum {
    FIRST_IMMEDIATE = QPU_REGISTER_COUNT,
    FIRST_HELD = FIRST_IMMEDIATE + QPU_SMALL_IMMEDIATES, /* a result that waits for the instruction's reads to end */
    HELD_FROM_UNIT = FIRST_HELD + QPU_ALUS,              /* what ldtmu or a stage's signal gave */
    HELD_UNIFORM,
    THREAD_PLACES,
};

/* What an instruction is, for the rules on distances. The first eight are what a later instruction looks back for. */
enum model_trait {
    TRAIT_BRANCH = 1 << 0,
    TRAIT_SWITCH = 1 << 1, /* T in the rules; only a run can tell it from the second thrsw of a pair */
    TRAIT_END = 1 << 2,    /* E */
    TRAIT_UNIFA_WRITE = 1 << 3,
    TRAIT_OLD_SFU = 1 << 4,
    TRAIT_SETMSF = 1 << 5,
    TRAIT_LATE_RESULT = 1 << 6, /* R14 */
    TRAITS_REMEMBERED = 0xff,
    TRAIT_THRSW = 1 << 8,
    TRAIT_CONSUMER = 1 << 9,
    TRAIT_LDUNIFA = 1 << 10,
    TRAIT_SFU = 1 << 11, /* SFU-class, but for rot */
    TRAIT_ROT = 1 << 12,
    TRAIT_TMUWT = 1 << 13,
    TRAIT_MSF_BRANCH = 1 << 14,
    TRAIT_TOUCHES_R4 = 1 << 15,
    TRAIT_WRITES_RF = 1 << 16,
    TRAIT_ALU_WRITES_RF = 1 << 17,
    TRAIT_READS_RF0_TO_2 = 1 << 18,
    TRAIT_TOUCHES_RF2_OR_3 = 1 << 19,

    /* For R11, on the register that ldunif writes: r5 or rf0. */
    TRAIT_USES_IMPLICIT = 1 << 20,       /* a read, or a branch, after which a value may rightly be dead */
    TRAIT_OVERWRITES_IMPLICIT = 1 << 21, /* without naming it */
    TRAIT_FILLS_IMPLICIT = 1 << 22,      /* an ALU writes it, and does nothing else */
    TRAITS_ON_IMPLICIT = TRAIT_USES_IMPLICIT | TRAIT_OVERWRITES_IMPLICIT | TRAIT_FILLS_IMPLICIT,

    TRAIT_FOR_STAGE = 1 << 23, /* `model_stage.admit` sets it to have `issue` called */
};

/* How to issue one ALU's half of an instruction (plan.c). Places are offsets in bytes from `model_thread.registers`. */
struct model_half {
    model_lane_function *compute; /* if this alone gives the result from inputs that are defined; else NULL */
    uint32_t first, second, result;
    bool launches;        /* the result, as it is, is the address of a buffer's lookup */
    bool needs_clear_top; /* `compute` holds only while no multop has left anything to add (R16) */
};

/* What is left to do once the ALUs have their results. */
enum model_chore {
    CHORE_WRITE_ADD = 1 << QPU_ADD_ALU, /* from where the result is held */
    CHORE_WRITE_MUL = 1 << QPU_MUL_ALU,
    CHORE_FLAGS = 1 << 2,
    CHORE_SIGNALS = 1 << 3,       /* unless the next two do for them all */
    CHORE_PLAIN_UNIFORM = 1 << 4, /* a uniform goes straight to `uniform_target` */
    CHORE_PLAIN_POP = 1 << 5,     /* ldtmu goes straight to `pop_place` */
    CHORE_BRANCH = 1 << 6,
};

/* An instruction, decoded the first time that it is reached. */
struct model_step {
    uint32_t traits;
    uint32_t forbidden;      /* what in the thread's history would break a rule, or stall */
    uint32_t chores;         /* enum model_chore */
    uint32_t issued;         /* how often */
    struct model_step *next; /* the one that follows in memory, once a thread has gone on to it */
    uint32_t pop_place, uniform_target;
    struct model_half halves[QPU_ALUS]; /* `result` is NO_PLACE for a nop */
    uint32_t uniform_place;             /* 1 + the offset in the stream from which it has taken a word, or 0 */

    struct qpu_instruction instruction;
    uint8_t sources[QPU_ALUS][2];                    /* a register, or FIRST_IMMEDIATE + a small immediate's number */
    uint8_t accumulators_read, accumulators_written; /* a bit each */
    uint64_t rf_read;                                /* a bit each */
    uint64_t rf_late;                                /* the destination of an SFU-class op */
};

#define NO_PLACE UINT32_MAX

/* What a shader stage adds to the instructions that every thread has. Compute adds nothing, and has no such table.
 * A hook objects to what it does not accept; it must still leave `result` a valid value. */
struct model_stage {
    const char *name;

    /* Called once for each instruction, after the core's own checks. With a stage, the core leaves all ops, signals and
     * addresses that are for graphics to be judged here. */
    void (*admit)(struct model_run *run, const struct model_thread *thread, struct model_step *step);

    /* Called before each instruction that has TRAIT_FOR_STAGE. */
    void (*issue)(struct model_run *run, struct model_thread *thread, const struct model_step *step);

    /* The ops that are for graphics, and msf and setmsf. */
    void (*evaluate)(struct model_run *run, struct model_thread *thread, const struct qpu_alu *alu,
                     const struct model_value *a, const struct model_value *b, struct model_value *result);

    /* ldvary, ldtlb and ldtlbu: gives what goes to the signal's destination. */
    void (*load)(struct model_run *run, struct model_thread *thread, uint32_t signals, struct model_value *result);

    /* Writes to the tile buffer, the VPM and the synchronisation unit. */
    void (*write)(struct model_run *run, struct model_thread *thread, enum qpu_magic address,
                  enum qpu_condition condition, const struct model_value *value);

    /* Called after the writes of each instruction that `model_thread.follow_ups` marks: for results that come late. */
    void (*follow_up)(struct model_run *run, struct model_thread *thread, const struct model_step *step);
};

/* What tells one program from another. */
struct model_program_key {
    uint32_t code_address;
    uint32_t threads; /* on a QPU: 2 or 4 */
    bool single_segment;
    const struct model_stage *stage; /* NULL for compute */
};

struct model_program {
    struct model_program_key key;
    struct model_program *next;
    uint32_t length; /* instructions from the code address to the end of its region */

    /* By index. Both grow as threads reach further, and always have a place for each thread's pc. */
    struct model_step **steps;
    uint32_t *issued; /* what `model_program_tally` copies from the steps */
    uint32_t capacity;
};

/* The run's program with that key, which is made if it is new. NULL after an objection. */
struct model_program *model_program_open(struct model_run *run, struct model_program_key key);

/* Brings `issued` up to date, and gives the number of its entries. */
uint32_t model_program_tally(const struct model_program *program);

/* Makes a place for the instruction at `index`, which is at most `length`. */
void model_program_reach(struct model_run *run, struct model_program *program, uint32_t index);

/* Decodes the instruction at the thread's pc and checks the rules within it. NULL after an objection. */
struct model_step *model_program_decode(struct model_run *run, const struct model_thread *thread);

#endif
