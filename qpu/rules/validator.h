/* What the parts of the validator share. */
#ifndef QPU_RULES_VALIDATOR_H
#define QPU_RULES_VALIDATOR_H

#include "qpu/instruction.h"
#include "qpu/validate.h"

#define NOWHERE UINT32_MAX

enum trait {
    IS_SUMMARISED = 1 << 0,
    IS_BRANCH = 1 << 1,
    SWITCHES = 1 << 2,
    TAKES_UNIFORM = 1 << 3,
    WRITES_UNIFA = 1 << 4,
    READS_UNIFA = 1 << 5,
    WRITES_OLD_SFU = 1 << 6,
    HAS_SFU_OP = 1 << 7,
    HAS_ROT = 1 << 8,
    HAS_MULTOP = 1 << 9,
    HAS_UMUL24 = 1 << 10,
    HAS_SETMSF = 1 << 11,
    HAS_TMUWT = 1 << 12,
    POPS = 1 << 13,
    WRITES_TMUD = 1 << 14,
    WRITES_TMUC = 1 << 15,
    RESETS_TMUC = 1 << 16, /* with all ones, for certain */
    LAUNCHES = 1 << 17,
    LAUNCHES_CONDITIONALLY = 1 << 18,
    LOADS_CONFIG = 1 << 19,
    WRITES_SYNCB = 1 << 20,
    ALU_WRITES_RF = 1 << 21,
    SIGNAL_WRITES_RF = 1 << 22,
    LOADS_UNIFORM_BESIDE_LDTMU = 1 << 23, /* to an rf register: the first condition of R28 */
    WRITES_TEXTURE_OPERAND = 1 << 24,
    TAKES_CONFIG_WORD = 1 << 25, /* wrtmuc */
    LAUNCHES_TEXTURE = 1 << 26,  /* beside LAUNCHES */
};

enum stage_trait {
    LOADS_FROM_VPM = 1 << 0,
    STORES_TO_VPM = 1 << 1,
    WAITS_FOR_VPM = 1 << 2,
    LOADS_VARYING = 1 << 3,
    READS_TILE = 1 << 4,
    WRITES_TILE = 1 << 5,
    LOADS_TILE_CONFIG = 1 << 6,
    READS_MSF = 1 << 7,
};

/* Added to a rule's number: G3 is RULES_OF_STAGES + 3. These rules are only ever broken, never doubted. */
enum {
    RULES_OF_STAGES = 100,
    RULES_OF_TEXTURES = 200,
    RULES_OF_PROOF = 3 * RULES_OF_STAGES,
};

struct register_set {
    uint64_t rf;
    uint8_t accumulators;
};

/* All that the rules between instructions need to know of one. */
struct summary {
    struct register_set reads, writes;
    uint32_t traits;
    uint16_t stage_traits;
    bool reads_flag_b, pushes_flag;
    uint8_t rotated; /* the accumulators that `rotate` needs early */
};

/* Things that have happened, on some path to here, and still matter. */
enum event {
    EVENT_UNIFA_1, /* a unifa write one instruction ago, then two, then three */
    EVENT_UNIFA_2,
    EVENT_UNIFA_3,
    EVENT_OLD_SFU, /* in the last instruction */
    EVENT_SETMSF,  /* the same */
    EVENT_ACCUMULATOR_WRITE,
    EVENT_NO_UNIFA,
    EVENT_MULTOP,
    EVENT_SWITCH,
    EVENT_IDLE_SECTION, /* neither a launch nor syncb yet */
    EVENT_RF0_FRAGILE,
    EVENT_RF0_LOST,
    EVENT_TMUD,
    EVENT_REQUEST,
    EVENT_POP, /* since the last switch */
    EVENT_STORE,
    EVENT_BARRIER,
    EVENT_TEXTURE_SETUP, /* a config word or an operand, with no launch yet */
    EVENT_VARYING,       /* in the last instruction */
    EVENT_VPM_STORE,
    EVENT_Z_WRITE,
    EVENT_TILE_UNKNOWN, /* a config word that cannot be followed */
    EVENT_OLD_FLAG_B,   /* a switch, with no push since */
    EVENT_COUNT
};

/* What holds before an instruction, over all paths to it. Merging only ever adds possibilities, and there are few to
 * add, which bounds how often a stretch of code is walked. */
struct path {
    uint32_t events;                 /* a bit for each enum event */
    uint32_t witnesses[EVENT_COUNT]; /* an instruction that caused the event */
    struct register_set written;
    uint8_t lost_accumulators, just_written_accumulators;
    bool in_last_section;
    bool knows_uniform;
    uint32_t uniform;        /* the index of the next word */
    uint32_t config;         /* of the TMU */
    uint32_t known_config;   /* a mask of whole bytes */
    uint32_t data_counts;    /* bit n: n tmud writes may await a launch */
    uint32_t awaited_counts; /* bit n: n of the outstanding words may be from before the last switch */
    uint32_t result_counts;  /* bit n: n words may be outstanding. 0 if that is unknown */

    uint32_t config_counts;   /* bit n: n config words may await a launch */
    uint32_t texture_results; /* bit n: the first of them may ask for n words. 0 if that is unknown */
    uint32_t safe_pops;       /* bit n: n words may precede the first of a texture launched since the last switch */

    /* These are the same on all paths. */
    uint32_t varyings;
    uint8_t tile_words; /* that the open access still lacks */
    uint8_t written_targets;
};

struct validator {
    const struct qpu_program *program;
    struct summary *summaries;
    struct text *warnings;
    uint64_t warned_rules;
    bool paths_are_complete; /* only then does an unwritten register mean anything */
    bool saw_unwritten_read;
    struct error *error;
};

/* Each reports that instruction `at` breaks a rule, with `other` unless that is NOWHERE, and says whether to go on. */
bool rule_broken(struct validator *validator, uint32_t rule, uint32_t at, uint32_t other, const char *cause);
bool rule_doubted(struct validator *validator, uint32_t rule, uint32_t at, uint32_t other, const char *cause); /* W* */
bool rule_warning(struct validator *validator, uint32_t rule, uint32_t at, uint32_t other, const char *cause);

/* Fills in the summary of one instruction, and checks R1 to R9. */
MUST_USE bool rules_summarise(struct validator *validator, uint32_t at);

/* The rules between instructions. Each function checks one step and moves `path` past it. */
struct path rules_start(const struct qpu_program *program);
MUST_USE bool rules_step(struct validator *validator, struct path *path, uint32_t at);
MUST_USE bool rules_switch(struct validator *validator, struct path *path, uint32_t thrsw, bool last);
MUST_USE bool rules_end(struct validator *validator, const struct path *path, uint32_t thrsw);

/* The part of `rules_step` for the TMU and barriers. `uniform` is the word that the instruction took, or NULL. */
MUST_USE bool rules_step_memory(struct validator *validator, struct path *path, uint32_t at, const uint32_t *uniform);

/* stages.c: the parts of the functions above for the G rules. `other_accesses` counts what R5 or R6 does. */
MUST_USE bool rules_summarise_stage(struct validator *validator, uint32_t at,
                                    const struct qpu_instruction *instruction);
MUST_USE bool rules_check_stage_pairing(struct validator *validator, uint32_t at, uint32_t other_accesses);
MUST_USE bool rules_step_stage(struct validator *validator, struct path *path, uint32_t at, const uint32_t *uniform);
MUST_USE bool rules_check_stage_slot(struct validator *validator, const struct path *path, uint32_t thrsw, uint32_t at);
MUST_USE bool rules_merge_stage(struct validator *validator, const struct path *a, const struct path *b, uint32_t at);
MUST_USE bool rules_end_stage(struct validator *validator, const struct path *path, uint32_t thrsw);

/* The parts of `rules_summarise`, `rules_step` and `rules_switch` for the forms that are not proven on boards. */
MUST_USE bool rules_summarise_proof(struct validator *validator, uint32_t at,
                                    const struct qpu_instruction *instruction);
MUST_USE bool rules_step_proof(struct validator *validator, struct path *path, uint32_t at);
MUST_USE bool rules_switch_proof(struct validator *validator, struct path *path, uint32_t thrsw);

/* The word that the next consumer takes, or NULL if it is not known. */
const uint32_t *rules_next_uniform(const struct qpu_program *program, const struct path *path);

static inline bool path_has(const struct path *path, enum event event)
{
    return (path->events >> event) & 1;
}

static inline void path_note(struct path *path, enum event event, uint32_t witness)
{
    path->events |= 1u << event;
    path->witnesses[event] = witness;
}

static inline void path_forget(struct path *path, enum event event)
{
    path->events &= ~(1u << event);
}

static inline uint32_t path_witness(const struct path *path, enum event event)
{
    return path_has(path, event) ? path->witnesses[event] : NOWHERE;
}

#endif
