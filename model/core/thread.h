/* A thread: one batch of 16 lanes on its way through a program. */
#ifndef MODEL_CORE_THREAD_H
#define MODEL_CORE_THREAD_H

#include "model/core/program.h"

enum {
    THREAD_SLOTS = 4,      /* on one QPU */
    TMU_QUEUE_SHARES = 16, /* divided among the threads of a QPU */
    TMU_MOST_RESULTS = 8,
    TMU_MOST_DATA = 4,
    TMU_TEXTURE_WORDS = 3,
};

/* In the order of their magic addresses, tmut to tmuoff. */
enum model_operand {
    OPERAND_T,
    OPERAND_R,
    OPERAND_LAYER,
    OPERAND_BIAS,
    OPERAND_REFERENCE,
    OPERAND_OFFSETS,
    OPERAND_COUNT,
    FIRST_OPERAND_ADDRESS = 34,
};

struct model_stream {
    uint32_t address;
    struct model_page *page;           /* the last that it read, or NULL */
    uint32_t quick_start, quick_bytes; /* the part of that page that needs no checks */
};

struct model_tmu {
    uint32_t config;
    uint32_t share; /* of the QPU's queues */
    uint32_t data_count, first_result, result_count;
    uint32_t operands_written;                                     /* a bit for each of `operands` */
    uint32_t texture_words[TMU_TEXTURE_WORDS], texture_word_count; /* from wrtmuc */
    uint32_t unswitched_textures; /* a bit for each place in `results` that a texture filled since the last switch */
    bool store_unwaited, popped_since_switch;
    bool pop_comes_late; /* this instruction's pop leaves no room for its launch (R41) */
    uint64_t stores_done_at, last_done_at, done_at[TMU_MOST_RESULTS];
};

enum model_thread_state {
    THREAD_FREE,
    THREAD_READY,
    THREAD_WAITING, /* until its launcher makes it ready again */
};

/* Times are in slots of the cost model. All before `registers` is zeroed at the start. */
struct model_thread {
    enum model_thread_state state;
    uint64_t ready_at;
    struct model_qpu *qpu;
    struct model_program *program;
    void *context;         /* the launcher's: what this thread works on */
    uint32_t index, batch; /* tidx; how many threads of the job started before it */

    uint32_t pc; /* the index of the instruction that is being issued */
    const struct model_step *previous;
    uint32_t history; /* TRAITS_REMEMBERED of this instruction and the three before it, from the low byte up */
    uint32_t jumped_from, landed_at;   /* of the latest branch: its last delay slot, and its target */
    uint32_t branch_in, branch_target; /* counted down after each instruction; 0 if none is on its way */
    uint32_t switches;                 /* bit n: a switch falls after the nth instruction from this one */
    uint32_t switched_at;              /* the index of the last instruction before the latest switch */
    uint32_t kept_accumulators; /* a bit for each that has outlived that switch by luck, and is not yet written again */
    bool last_section, entering_last_section, ending;
    bool section_has_waited; /* it has launched a lookup or written syncb (R29) */
    bool barrier_pending;
    uint32_t barrier_at;  /* the index of the latest write to syncb */
    uint32_t looping;     /* lanes for whose sake it last branched backward; by choice, those of outer loops too */
    uint32_t barrier_id;  /* what barrierid gives */
    uint32_t follow_ups;  /* bit n asks for the stage's `follow_up`, n instructions after this one */
    uint32_t unused_fill; /* 1 + the index of the latest TRAIT_FILLS_IMPLICIT, until its value is used; else 0 */
    bool rf0_fragile;     /* the first condition of R28 */

    uint32_t live;
    struct model_flag a, b;
    struct model_flag held_flag; /* what this instruction is to write to them */
    enum {
        TOP_ZERO,
        TOP_PENDING,
        TOP_UNKNOWN
    } top_state;
    uint32_t first_uniform; /* its address */
    struct model_stream uniforms, unifa;
    bool unifa_written;
    struct model_tmu tmu;

    _Alignas(16) struct model_value registers[THREAD_PLACES];
    struct model_value top, link;
    struct model_value data[TMU_MOST_DATA], operands[OPERAND_COUNT], results[TMU_MOST_RESULTS];
    uint32_t owners[QPU_LANES]; /* in compute, whose shared memory each lane sees; never 0 */
};

enum model_thread_outcome {
    THREAD_PAUSED, /* at the horizon, or by an objection */
    THREAD_SWITCHED,
    THREAD_ENDED,
};

/* Issues instructions up to the next switch, or up to the core's horizon. */
enum model_thread_outcome model_thread_run(struct model_run *run, struct model_thread *thread);

#endif
