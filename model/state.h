/* The model's state outside a job, and what its files share. */
#ifndef MODEL_STATE_H
#define MODEL_STATE_H

#include "base/random.h"
#include "hal/v3d/chip.h"
#include "hal/v3d/transfer.h"
#include "model/fault.h"

enum {
    MODEL_MAX_REGIONS = 1024,
    MODEL_MAX_QPUS = 16,
    MODEL_TLB_ENTRIES = 256,
    MODEL_LAST_CFG = 7,
};

/* One stepping of one chip, as its registers and the cost model describe it. */
struct model_stepping {
    enum qpu_version version;
    uint32_t qpus;
    uint32_t hub_identity[3], core_identity[2], mmu_debug_info; /* the IDENT words from 1 */
    uint32_t board_revision;
    uint32_t boot_hertz, highest_hertz;
    uint32_t read_bytes_per_kilocycle, written_bytes_per_kilocycle;
    uint8_t group_id_register; /* where the payload has the workgroup's x and y */
    bool vectors_wrap;
};

/* Firmware, clock, reset and bridges. Times are those of the bus. */
struct model_board {
    uint32_t letter; /* the mailbox's answer, or 0 */
    bool clock_on;
    uint32_t clock_hertz;
    uint32_t grafx;
    uint64_t clock_changed_at; /* or when the reset began, if that is later */
    bool reset_saw_clock, ever_reset;
    struct model_bridge {
        bool stop_requested;
        uint64_t obeys_at;
    } bridges[2];
    bool power_off_cleared, state_machine_ran;
    uint64_t state_machine_idle_at;
};

enum model_cache {
    CACHE_L2T = 1 << 0,
    CACHE_INSTRUCTIONS = 1 << 1,
    CACHE_UNIFORMS = 1 << 2,
    CACHE_TMU = 1 << 3,
    CACHE_COMBINER = 1 << 4,
};

/* One of the two caches of page table entries. */
struct model_translations {
    bool flushed; /* since the reset; until then it holds anything */
    uint64_t idle_at;
    struct model_translation {
        uint32_t page, entry; /* page 0 is never mapped, and marks a free place */
    } held[MODEL_TLB_ENTRIES];
};

enum model_job_state {
    JOB_NONE,
    JOB_RUNNING,
    JOB_STUCK, /* until a reset */
};

enum model_gpu_block {
    GPU_HUB,
    GPU_CORE,
    GPU_BLOCKS,
};

struct model_tfu {
    uint32_t registers[TFU_REGISTERS];
    uint32_t written; /* a bit for each, since the last start */
    uint32_t completed;
    bool busy;
};

/* Of bin and render jobs. The pairs are by enum v3d_pass. */
struct model_list_registers {
    uint32_t starts[2], ends[2], positions[2], returns[2], finished[2];
    uint32_t tile_memory, tile_memory_bytes, tile_state;
    uint32_t pool, pool_bytes, overflow, overflow_bytes;
    uint32_t written; /* a bit for each register, since the start that needed it */
};

/* The registers of hub and core. A reset zeroes them. */
struct model_gpu {
    uint32_t interrupts[GPU_BLOCKS], masked[GPU_BLOCKS];
    uint32_t bus_control;

    uint32_t mmu_control, mmu_cache_control, table_page, fault_page, fault_id, fault_address;
    struct model_translations mmu_cache, tlb;

    uint32_t cache_first, cache_last, cache_operation;
    uint64_t cache_idle_at;
    uint32_t fresh, dirty; /* enum model_cache: invalidated since the CPU last wrote; holding stores */
    bool results_unfenced; /* a job's end is acknowledged, and no barrier has followed */

    uint32_t queued[MODEL_LAST_CFG + 1], current[MODEL_LAST_CFG + 1];
    uint32_t queued_since_start; /* a bit for each word */
    uint32_t current_ids[2];
    uint32_t completed;
    enum model_job_state job;

    struct model_tfu tfu;
    struct model_list_registers lists;

    uint32_t counters_enabled, counters[V3D_COUNTER_SLOTS];
    uint8_t counter_events[V3D_COUNTER_SLOTS];
};

struct model_region {
    uint32_t address, bytes, pages;
    enum model_region_kind kind;
    char name[32];
};

/* Two warnings are of one kind if they have the same rule and come from the same format. */
struct model_warning {
    const char *rule, *format;
    char message[ERROR_MESSAGE_BYTES];
};

struct model_launcher;
struct model_run;
struct model_thread;

struct model {
    struct model_config config;
    const struct v3d_chip *chip;
    const struct model_stepping *stepping;
    struct bus bus;
    enum model_strictness strictness;
    uint64_t now_us;
    struct random random;

    struct error objection;                             /* the first that `bus_check` has not yet taken */
    struct model_warning warnings[MODEL_WARNING_KINDS]; /* the first of each kind in the latest job */
    uint32_t warning_kinds;
    struct model_fault fault; /* the facts of the latest job's objection */
    bool fault_is_fresh;      /* the caller that has just objected may add to them */
    bool defers_unset_shared;
    struct error deferred; /* an objection that waits for the job's end */
    struct model_counts counts;

    struct model_board board;
    struct model_gpu gpu;
    bool ram_unfenced; /* the CPU has written regions, and no barrier has followed */

    struct model_region regions[MODEL_MAX_REGIONS];
    uint32_t region_count;

    struct model_frame *frames; /* that bin jobs have left, the latest first (graphics/frames.h) */
    uint32_t frames_begun;

    struct arena *arena;
    struct arena *run_arena;          /* a child, which lasts from one job to the next */
    struct model_observer *observers; /* a chain */
    struct model_run *run;            /* the latest, or NULL */
    struct model_thread *threads;     /* four for each QPU */
    uint64_t threads_used;            /* a bit for each that has its small immediates */
};

/* How sure it is that breaking a rule goes wrong on silicon. */
enum model_certainty {
    RULE_SUSPECTED, /* the program may be right, so this only ever warns */
    RULE_FORGIVEN,  /* class W* */
    RULE_OPEN,      /* marked [?], or among the open questions */
    RULE_FIRM,
};

/* model.c */

/* Whether the strictness lets a rule of this certainty be broken. */
bool model_tolerates(const struct model *model, enum model_certainty certainty);

/* Counts a warning or an objection, and gives the place for its words: ERROR_MESSAGE_BYTES, or NULL if none are needed
 * since an earlier one has them. An objection stops any job. */
char *model_complain(struct model *model, enum model_certainty certainty, const char *rule, const char *format);

/* Records a warning and returns true, or records an objection, stops any job and returns false. */
bool model_object(struct model *model, enum model_certainty certainty, const char *format, ...) PRINTF_LIKE(3, 4);

/* Where the CPU sees `bytes` at a physical address, or NULL outside the RAM window. */
uint8_t *model_ram(const struct model *model, uint64_t physical, uint32_t bytes);

/* firmware.c: the mailbox. Offsets are from its base. */
uint32_t model_firmware_read(struct model *model, uint32_t offset);
void model_firmware_write(struct model *model, uint32_t offset, uint32_t value);

/* board.c. The accesses return false at an address that is not the board's. */
void model_board_hand_over(struct model *model);
void model_board_switch_clock(struct model *model, bool on);
bool model_board_read(struct model *model, uint64_t address, uint32_t *value);
bool model_board_write(struct model *model, uint64_t address, uint32_t value);

/* Why the registers of V3D cannot be reached now, or NULL. */
const char *model_board_obstacle(const struct model *model);

/* gpu.c */
uint32_t model_gpu_read(struct model *model, enum model_gpu_block block, uint32_t offset);
void model_gpu_write(struct model *model, enum model_gpu_block block, uint32_t offset, uint32_t value);

/* Starts a job on the core, unless the GPU is not ready for one. `name` is for messages, `done` is the job's bit in
 * INT_STS, and `missing` names a register that it needs and that has not been written, or is NULL. */
void model_gpu_start_job(struct model *model, const struct model_launcher *launcher, const char *name, uint32_t done,
                         const char *missing);

/* caches.c: the protocol of the caches, the MMU's included. */
void model_caches_operate_l2t(struct model *model, uint32_t operation);
void model_caches_invalidate_slices(struct model *model, uint32_t bits);
void model_caches_flush_translations(struct model *model, struct model_translations *translations);
void model_caches_note_barrier(struct model *model);
void model_caches_note_cpu_access(struct model *model);
bool model_caches_ready_for_job(struct model *model);
bool model_caches_ready_for_transfer(struct model *model);

/* run.c: starts a job, whose registers are written; runs it for a while, and ends it if it is done. */
void model_run_start(struct model *model, const struct model_launcher *launcher);
void model_run_advance(struct model *model);

/* One for each kind of job. */
extern const struct model_launcher model_compute_launcher, model_bin_launcher, model_render_launcher;

#endif
