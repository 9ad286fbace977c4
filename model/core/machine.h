/* The state of one dispatch: its program, threads and memory. */
#ifndef MODEL_CORE_MACHINE_H
#define MODEL_CORE_MACHINE_H

#include "model/core/lane_ops.h"
#include "model/state.h"

enum {
    THREAD_SLOTS = 4,      /* on one QPU */
    TMU_QUEUE_SHARES = 16, /* divided among the threads of a QPU */
    TMU_MOST_RESULTS = 8,
    TMU_MOST_DATA = 4,
    PAGE_WORDS = V3D_PAGE_BYTES / 4,
    DIRECTORY_PAGES = 1024,
    FIRST_IMMEDIATE = QPU_REGISTER_COUNT, /* in the numbering of sources */
};

/* What an instruction is, for the rules on distances. The first eight are what a later instruction looks back for. */
enum trait {
    TRAIT_BRANCH = 1 << 0,
    TRAIT_SWITCH = 1 << 1, /* T in the rules; only a run can tell it from the second thrsw of a pair */
    TRAIT_END = 1 << 2,    /* E */
    TRAIT_UNIFA_WRITE = 1 << 3,
    TRAIT_OLD_SFU = 1 << 4,
    TRAIT_SETMSF = 1 << 5,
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
};

/* An instruction, decoded the first time that it is reached. */
struct step {
    struct qpu_instruction instruction;
    uint8_t sources[QPU_ALUS][2];              /* a register, or FIRST_IMMEDIATE + a small immediate's number */
    uint8_t accumulators_written;              /* a bit each */
    uint8_t plain_targets[QPU_ALUS];           /* the register that the ALU overwrites whole, or QPU_NO_REGISTER */
    const struct lane_op *plain_ops[QPU_ALUS]; /* if the op alone gives the result, and no flag is written */
    uint32_t traits;
    uint32_t forbidden;       /* what must not be in the thread's history */
    uint64_t rf_read;         /* a bit each */
    uint64_t rf_late;         /* the destination of an SFU-class op */
    uint32_t uniform_address; /* from which it has taken a word, or 0 */
};

/* What is known of each word in a page of scratch or shared memory. */
struct shadow {
    uint32_t owners[PAGE_WORDS]; /* who stored last; to any other, the word is undefined */
    uint32_t undefined[PAGE_WORDS], origins[PAGE_WORDS];
};

/* A page that the dispatch has touched. */
struct page {
    uint32_t number;
    uint32_t limit; /* how many of its bytes belong to the region */
    uint8_t *bytes;
    bool writeable;
    const struct region *region;
    struct shadow *shadow;
    uint64_t stored[PAGE_WORDS / 64], streamed[PAGE_WORDS / 64]; /* bitsets of words, for R47 */
};

struct stream {
    uint32_t address;
    struct page *page; /* the last that it read, or NULL */
};

struct tmu {
    uint32_t config;
    uint32_t data_count, first_result, result_count;
    bool store_unwaited, popped_since_switch;
    bool pop_comes_late; /* this instruction's pop leaves no room for its launch (R41) */
    uint64_t stores_done_at, last_done_at, done_at[TMU_MOST_RESULTS];
};

struct supergroup {
    uint32_t number, batches;
    uint64_t first_workgroup;
    uint32_t workgroups;
    uint32_t started, waiting, ended; /* batches */
    uint64_t last_arrival;
};

enum thread_state {
    THREAD_FREE,
    THREAD_READY,
    THREAD_AT_BARRIER,
};

/* Times are in slots of the cost model. All before `registers` is zeroed at the start. */
struct thread {
    enum thread_state state;
    uint64_t ready_at;
    struct qpu *qpu;
    struct supergroup *supergroup;
    uint32_t index, batch; /* tidx; the batch's number in the dispatch */

    uint32_t pc; /* the index of the instruction that is being issued */
    const struct step *previous;
    uint32_t history;        /* TRAITS_REMEMBERED of this instruction and the three before it, from the low byte up */
    uint32_t earlier_pcs[4]; /* by `age` modulo 4 */
    uint32_t age;
    uint32_t branch_in, branch_target; /* counted down after each instruction; 0 if none is on its way */
    uint32_t switch_in;
    bool last_section, entering_last_section, ending;
    bool section_has_waited; /* it has launched a lookup or written syncb (R29) */
    bool barrier_pending;
    uint32_t unused_fill; /* 1 + the index of the latest TRAIT_FILLS_IMPLICIT, until its value is used; else 0 */
    bool rf0_fragile;     /* the first condition of R28 */

    uint32_t live;
    struct flag a, b;
    enum {
        TOP_ZERO,
        TOP_PENDING,
        TOP_UNKNOWN
    } top_state;
    struct stream uniforms, unifa;
    bool unifa_written;
    struct tmu tmu;

    struct value registers[QPU_REGISTER_COUNT];
    struct value top, link;
    struct value data[TMU_MOST_DATA], results[TMU_MOST_RESULTS];
    uint32_t workgroups[QPU_LANES]; /* the low bits of each lane's linear workgroup number */
};

struct qpu {
    uint64_t clock;
    struct thread *threads;
    struct thread *running; /* or NULL between sections */
    uint32_t resident, next_slot;
    uint32_t leftover_config; /* of the TMU, when its last thread ended */
};

struct run {
    struct model *model;
    enum qpu_version version;
    bool other_guesses;

    /* From the dispatch words */
    uint32_t counts[3], first_ids[3];
    uint64_t workgroups, batches;
    uint32_t invocations, packing, supergroup_batches, slot_bits;
    uint32_t threads, code_address, uniform_address;
    bool single_segment;

    struct step **steps; /* from the code address to the end of its region */
    uint32_t *issued;
    uint32_t step_count;
    struct value immediates[QPU_SMALL_IMMEDIATES];

    struct qpu qpus[MODEL_MAX_QPUS];
    struct supergroup supergroups[MODEL_MAX_QPUS * THREAD_SLOTS + 1]; /* free if `ended` equals `batches` */
    struct supergroup *starting;
    uint32_t supergroups_started, resident;
    uint64_t batches_started;
    uint64_t horizon; /* each QPU in turn runs up to this time */

    struct page **directory[MMU_PAGES / DIRECTORY_PAGES];
    uint64_t bytes_read, bytes_written, quads, stalls;
};

static inline bool run_goes_on(const struct run *run)
{
    return run->model->gpu.job == JOB_RUNNING;
}

/* objection.c. Both add the rule, the instruction and the thread to the message, and return as `model_object` does.
 * After an objection the instruction runs to its end, so callers must only keep that safe. */
bool thread_object(const struct run *run, const struct thread *thread, enum certainty certainty, const char *rule,
                   const char *format, ...) PRINTF_LIKE(5, 6);
bool thread_object_to_undefined(const struct run *run, const struct thread *thread, const char *use, uint32_t lane,
                                uint32_t origin);

/* Objects if any of `bits` is undefined in `lanes`. */
static inline bool thread_needs_defined(const struct run *run, const struct thread *thread, const char *use,
                                        const struct value *value, uint32_t lanes, uint32_t bits)
{
    const uint32_t undefined = value_undefined_lanes(value, bits) & lanes;
    return !undefined ||
           thread_object_to_undefined(run, thread, use, lowest_bit(undefined), value->origins[lowest_bit(undefined)]);
}

enum {
    INSTRUCTION_TEXT_BYTES = 176
};

/* "[index] text", on one line without padding. */
void describe_instruction(const struct run *run, uint32_t index, char text[INSTRUCTION_TEXT_BYTES]);

/* program.c: decodes the instruction at the thread's pc and checks the rules within it. NULL after an objection. */
struct step *program_decode(struct run *run, const struct thread *thread);

/* distances.c */
uint32_t distances_forbidden(enum qpu_version version, uint32_t traits);
void distances_object(const struct run *run, const struct thread *thread, const struct step *step);

/* memory.c. `thread` may be NULL. Each returns NULL or false after an objection. */
struct page *memory_open_page(struct run *run, const struct thread *thread, uint32_t address, const char *use);
bool memory_is_mapped(struct run *run, const struct thread *thread, uint32_t address, const char *use);
bool memory_may_store(struct run *run, const struct thread *thread, const struct page *page, uint32_t address,
                      uint32_t bytes);

static inline struct page *memory_page(struct run *run, const struct thread *thread, uint32_t address, const char *use)
{
    const uint32_t number = address >> MMU_PAGE_SHIFT;
    struct page **pages = run->directory[number / DIRECTORY_PAGES];
    struct page *page = pages ? pages[number % DIRECTORY_PAGES] : NULL;
    return page ? page : memory_open_page(run, thread, address, use);
}

/* The bits of the word at `offset` in the page that lie past the end of its region. */
static inline uint32_t page_bits_past_limit(const struct page *page, uint32_t offset)
{
    if (offset + 4 <= page->limit)
        return 0;
    return offset >= page->limit ? UINT32_MAX : UINT32_MAX << 8 * (page->limit - offset);
}

/* The word at the code address + 8 * `index`, or 0 if it cannot be read. Never objects. */
uint64_t memory_peek_instruction(const struct run *run, uint32_t index);

/* streams.c */
uint32_t stream_take_uniform(struct run *run, struct thread *thread);
void stream_take_unifa(struct run *run, struct thread *thread, struct value *result);

/* tmu.c */
void tmu_write_data(struct run *run, struct thread *thread, const struct value *value, const struct flag *condition);
void tmu_launch(struct run *run, struct thread *thread, const struct value *addresses, const struct flag *condition,
                bool conditional);
void tmu_pop(struct run *run, struct thread *thread, struct value *result);
void tmu_wait(struct run *run, struct thread *thread);

/* alu.c: works out one ALU's result, and the flag that it is to write, without writing either. */
void alu_evaluate(struct run *run, struct thread *thread, const struct step *step, enum qpu_unit unit,
                  struct value *result, struct flag *flag);
void alu_compute(struct run *run, const struct thread *thread, enum qpu_op op, const struct value *a,
                 const struct value *b, struct value *result);

/* flags.c */
struct flag flags_condition(const struct thread *thread, enum qpu_condition condition);
struct flag flags_of_result(const struct run *run, const struct thread *thread, const struct qpu_alu *alu,
                            const struct value *a, const struct value *b, const struct value *result);
void flags_write(const struct run *run, struct thread *thread, enum qpu_flag_write write, struct flag flag);

/* cross_lane.c */
void cross_lane_evaluate(struct run *run, struct thread *thread, const struct qpu_alu *alu, const struct value *a,
                         const struct value *b, struct value *result);
void cross_lane_rotate(struct run *run, struct thread *thread, const struct step *step, struct value *result);

/* guesses.c: turns a result into what the other set of guesses gives. */
void guess_otherwise(enum qpu_op op, const struct value *a, const struct value *b, struct value *result);

/* writes.c */
void write_destination(struct run *run, struct thread *thread, struct qpu_destination destination,
                       enum qpu_condition condition, const struct value *value);

/* What barrierid gives. */
static inline uint32_t barrier_descriptor(const struct thread *thread)
{
    return 0xba000000u | (thread->supergroup->number & 0xffffff);
}

/* branch.c */
void branch_issue(struct run *run, struct thread *thread, const struct qpu_branch *branch);

/* thread.c */
enum thread_outcome {
    THREAD_PAUSED, /* at the horizon, or by an objection */
    THREAD_SWITCHED,
    THREAD_ENDED,
};

enum thread_outcome thread_run(struct run *run, struct thread *thread);

static inline const struct value *thread_read(struct run *run, struct thread *thread, uint32_t source)
{
    if (source >= FIRST_IMMEDIATE)
        return &run->immediates[source - FIRST_IMMEDIATE];
    struct value *value = &thread->registers[source];
    if (value->state == VALUE_BLANK)
        value_fill_blank(value);
    return value;
}

/* batch.c: reads the dispatch words into `run`; gives a free thread the next batch of `run->starting`. */
bool batch_read_dispatch(struct run *run);
void batch_start(struct run *run, struct qpu *qpu, struct thread *thread);

#endif
