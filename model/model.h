/* A strict model of a board's V3D at register level: mailbox, power, bridges, identity, MMU, caches, dispatch, QPUs.
 *
 * It stops where silicon would go wrong silently. The objection comes out through `bus_check`, and so as the error
 * of the driver call that caused it. Beside the bus, the model needs to be told only what each region is for. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "base/arena.h"
#include "hal/board/bus.h"
#include "qpu/version.h"

struct model;
struct model_observer;

/* The bus's clock is virtual: while a job runs, a microsecond passes for this many instructions. So a deadline is a
 * budget of work, the same on every machine. */
enum {
    MODEL_INSTRUCTIONS_PER_US = 10
};

enum {
    MODEL_WARNING_KINDS = 12
};

/* The broken boards that the model can play. */
enum model_defect {
    MODEL_HEALTHY,
    MODEL_MAILBOX_SILENT, /* never answers */
    MODEL_MAILBOX_IDLE,   /* says yes and does nothing */
    MODEL_NO_GPU,         /* as in QEMU: the registers around V3D read 0 */
    MODEL_DEADBEEF,       /* V3D stays in reset */
    MODEL_BRIDGE_SILENT,  /* a bridge, or on a Pi 5 the power state machine, never answers */
    MODEL_MMU_STUCK,      /* a flush never ends */
    MODEL_QPUS_DEAD,      /* a dispatch never starts */
    MODEL_STORES_LOST,    /* jobs end, and memory stays as it was */
    MODEL_DEFECT_COUNT,
};

/* Lower-case words joined by hyphens. */
const char *model_defect_name(enum model_defect defect);

/* Zeroes give the defaults of all but the first two fields. */
struct model_config {
    enum qpu_version version;
    struct bus_ram ram; /* any memory, with a made-up physical address such as 0x10000000 */
    uint32_t qpus;      /* 4.2 has 8. On 7.1, 12 is the D0 stepping and the default, and 16 the C1 */
    uint32_t seed;      /* unless 0, memory latencies vary at random, and with them the order of threads */
    uint32_t list_bytes_per_primitive; /* what a primitive takes in each tile's list; more brings OUTOMEM sooner */
    enum model_defect defect;
    bool other_guesses;     /* answer the open questions about the hardware differently */
    bool unlabelled_memory; /* a mapped page that is in no region counts as MODEL_REGION_UNLABELLED */
};

/* A board as its firmware hands it over. The model lives in `arena`, and takes more from it while a job runs: about
 * 1 MiB, and up to three times the scratch and shared memory that the job touches. */
MUST_USE bool model_create(struct arena *arena, const struct model_config *config, struct model **model,
                           struct error *error);

const struct bus *model_bus(const struct model *model);

enum model_strictness {
    MODEL_OWN_CODE,     /* every rule stops the job; the default */
    MODEL_FOREIGN_CODE, /* rules that silicon is known to forgive, and what works only by luck, only warn */
    MODEL_EXPERIMENT,   /* so do rules that are open questions, and undefined values may be stored */
};

void model_set_strictness(struct model *model, enum model_strictness strictness);

enum model_region_kind {
    MODEL_REGION_CODE,
    MODEL_REGION_READ_ONLY, /* uniforms, push constants, tables */
    MODEL_REGION_BUFFER,
    MODEL_REGION_SCRATCH,    /* undefined at the start of each thread */
    MODEL_REGION_SHARED,     /* undefined at the start of each supergroup */
    MODEL_REGION_UNLABELLED, /* code or data; may be read and written, and is defined throughout */
};

/* Says what a mapped region is for, and forgets any region that it overlaps. Jobs may touch only described regions,
 * unless the model was made with `unlabelled_memory`.
 * `address` is that of a page. Between `bytes` and the end of the page, loads are undefined and stores an error.
 * The start of `name` is copied, for messages. Fails past 1024 regions. */
MUST_USE bool model_describe(struct model *model, uint32_t address, uint32_t bytes, enum model_region_kind kind,
                             const char *name, struct error *error);

void model_forget_regions(struct model *model);

/* Tells `observer` (observe/observer.h) of all that later jobs do, until `model_forget_observers`. It stays the
 * caller's. */
void model_add_observer(struct model *model, struct model_observer *observer);
void model_forget_observers(struct model *model);

/* Rounded up. */
static inline uint64_t model_microseconds(uint64_t cycles, uint32_t clock_hertz)
{
    const uint32_t kilohertz = max_u32(clock_hertz / 1000, 1);
    return (1000 * cycles + kilohertz - 1) / kilohertz;
}

struct model_counts {
    uint64_t executed;      /* instructions issued by all threads, nops and delay slots included */
    uint64_t scratch_words; /* 16-lane words moved to or from scratch regions */
    uint64_t tmu_lookups;
    uint64_t cycles; /* an estimate, from the cost model */
    uint32_t clock_hertz;
    uint64_t run_us; /* those cycles at that clock; the bus's own clock measures work, not time */

    uint64_t guesses; /* how often a value rests on a guess about the hardware */
    uint64_t warnings;
    const char *first_warning;                      /* or NULL */
    const char *warning_kinds[MODEL_WARNING_KINDS]; /* the first warning of each kind, up to a NULL or the end */

    const uint32_t
        *issued; /* how often each instruction was issued, counted from the code address of the job's first program */
    uint32_t issued_count;
};

/* The counts of the latest job, finished or not. The pointers in them last until the next. */
struct model_counts model_counts(const struct model *model);

#endif
