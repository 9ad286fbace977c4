/* One stretch of code while it is packed again: what the files of this folder share.
 *
 * A `position` is a slot of the old code, and a `slot` one of the new, counted from the stretch's start. */
#ifndef COMPILER_EMIT_REPACK_STRETCH_H
#define COMPILER_EMIT_REPACK_STRETCH_H

#include "compiler/emit/repack/repack.h"

#define REPACK_NONE UINT32_MAX

/* A register's contents, from the write that replaces them whole to their last read. */
struct repack_value {
    uint32_t first, last;  /* positions; `last` is REPACK_NONE if it outlives the stretch, and so must be at home */
    uint32_t next_at_home; /* the value that followed it in that register */
    uint32_t uses_left;    /* reads and conditional writes */
    uint32_t writer;       /* while the graph is built: the last task to write it, */
    uint32_t readers;      /* and a list in `links` of those that have read it since */
    uint32_t uniform;      /* the word that it is, if it is only a copy of one */
    uint32_t made, ready;  /* slots: of its first write, and from which it can be read without a stall */
    uint8_t home;          /* its register in the old code */
    uint8_t number;        /* and in the new */
    bool is_inherited;     /* from before the stretch */
    bool needs_file;
};

enum repack_kind {
    REPACK_ALU,
    REPACK_SIGNAL,
    REPACK_SWITCH, /* it falls before its slot, so its thrsw is three earlier */
    REPACK_LAST_SWITCH,
};

/* One operation. */
struct repack_task {
    struct qpu_alu alu; /* of a signal, only the destination */
    uint8_t kind;       /* enum repack_kind */
    uint8_t units;      /* QPU_ON_ADD and QPU_ON_MUL */
    uint8_t peripheral; /* enum peripheral */
    uint8_t mark;       /* enum kernel_mark */
    uint16_t signal;
    bool amends; /* it writes only some lanes or bits of `result` */
    bool is_done;
    uint32_t values[2], uniforms[2]; /* each input is one or the other, or neither */
    uint32_t result;
    uint32_t taken; /* the uniform that it takes from the stream */
    uint32_t line, position;

    uint32_t successors; /* a list in `links` */
    uint32_t waiting;    /* predecessors that have no slot yet */
    uint32_t earliest;   /* the slot that those with one allow */
    uint32_t height;     /* slots from its own to the end of the stretch, at the least */
    int32_t priority;
};

struct repack_link {
    uint32_t task, next;
    uint32_t latency;
};

struct repack_slot {
    uint32_t alus[QPU_ALUS]; /* tasks, or REPACK_NONE */
    uint32_t signal_task;    /* the one with a destination */
    uint32_t taken;
    uint16_t signals;
    uint8_t loaded_register; /* by an ldunifrf that is no task */
    uint8_t peripherals;
    bool has_immediate, has_condition, reads_stream, writes_unifa;
    bool is_load_unread; /* its uniform was loaded ahead of need, and nothing has read it yet */
};

struct repack_register {
    uint32_t occupant;   /* a value, or REPACK_NONE */
    uint32_t free_since; /* the first slot that may write it */
    uint32_t wanted_by;  /* the first value, of those not yet made, whose home it is */
    uint32_t uniform;    /* the word that was last loaded into it, while it has no occupant */
    uint32_t loaded_at;
};

struct repack_stretch {
    struct vir_program *program;
    const struct target *target;
    const struct repack_options *options;
    struct arena *arena;

    LIST_OF(struct repack_task) tasks; /* by position; each follows its predecessors */
    LIST_OF(struct repack_value) values;
    LIST_OF(struct repack_link) links;
    const struct packer_slot *branch; /* that ends it, or NULL */
    uint32_t last_flag_write;         /* a task */
    uint32_t *uniform_uses;           /* by uniform: the reads that are to come */
    uint8_t *uniform_holders;         /* by uniform: the register that it was last loaded into */

    LIST_OF(struct repack_slot) slots; /* the last is open */
    uint32_t spoken_for;               /* the register that the task being tried is to write */
    uint32_t section;                  /* the first slot after the last switch */
    uint32_t switch_position;          /* of the next switch, or REPACK_NONE */
    uint32_t tasks_left;
    struct repack_register registers[QPU_REGISTER_COUNT];
    uint64_t free_file; /* a bit for each file register that has no occupant and may be given out */
};

/* graph.c. Takes `count` old slots apart. `words_read` is the number of ldtmu before them, `words_requested` the number
 * of words that were asked for. Returns false if two operations of one slot each need what the other overwrites. */
struct repack_source {
    const struct packer_slot *slots;
    uint32_t count;
    struct ra_set live_in, live_out;
    uint32_t words_read, words_requested;
};
bool repack_build_graph(struct repack_stretch *stretch, const struct repack_source *source);

/* schedule.c. Gives every task a slot. Returns false if that takes more than `limit`. */
bool repack_schedule(struct repack_stretch *stretch, uint32_t limit);

/* fit.c. Puts the task into the open slot, if it fits there. */
bool repack_fit(struct repack_stretch *stretch, uint32_t task);

/* The task's operation, with the registers that its values have now. */
struct qpu_alu repack_alu_of(const struct repack_stretch *stretch, const struct repack_task *task);

/* registers.c */
void repack_start_registers(struct repack_stretch *stretch);
/* A register for the task's result, or QPU_NO_REGISTER. */
uint32_t repack_choose_register(const struct repack_stretch *stretch, const struct repack_task *task);
/* An accumulator, other than these two, in which the value could have been since it was made; or QPU_NO_REGISTER. */
uint32_t repack_find_accumulator(const struct repack_stretch *stretch, uint32_t index, uint32_t except,
                                 uint32_t also_except);
void repack_move_to_accumulator(struct repack_stretch *stretch, uint32_t index, uint32_t number);
/* Notes what the task, now in the open slot, reads and writes. */
void repack_use_registers(struct repack_stretch *stretch, const struct repack_task *task, uint32_t result_register);

/* uniforms.c. A way to get a uniform to the open slot. */
struct repack_supply {
    struct qpu_input input;
    uint32_t load_slot; /* REPACK_NONE if it needs no load */
};
enum {
    REPACK_MAX_SUPPLIES = 5
};
/* Lists the ways, the best first, and returns their number. */
uint32_t repack_list_supplies(const struct repack_stretch *stretch, const struct repack_task *task, uint32_t uniform,
                              struct repack_supply supplies[REPACK_MAX_SUPPLIES]);
void repack_load_uniform(struct repack_stretch *stretch, uint32_t uniform, struct repack_supply supply);
void repack_read_uniform(struct repack_stretch *stretch, uint32_t uniform, struct qpu_input input);

static inline struct repack_slot repack_empty_slot(void)
{
    return (
        struct repack_slot){ .alus = { REPACK_NONE, REPACK_NONE }, .signal_task = REPACK_NONE, .taken = NO_UNIFORM };
}

static inline uint32_t repack_now(const struct repack_stretch *stretch)
{
    return stretch->slots.count - 1;
}

/* The uniform that the task only copies, or NO_UNIFORM. */
static inline uint32_t repack_copied_uniform(const struct repack_task *task)
{
    if (task->signal == QPU_SIGNAL_LDUNIFRF)
        return task->taken;
    return task->alu.op == QPU_OP_MOV && !task->alu.inputs[0].unpack && !task->alu.flags ? task->uniforms[0]
                                                                                         : NO_UNIFORM;
}

/* A register in which the uniform lies, or QPU_NO_REGISTER. */
static inline uint32_t repack_holder(const struct repack_stretch *stretch, uint32_t uniform)
{
    const uint32_t number = stretch->uniform_holders[uniform];
    return number != QPU_NO_REGISTER && stretch->registers[number].uniform == uniform ? number : QPU_NO_REGISTER;
}

static inline struct qpu_input repack_input(uint32_t number, uint8_t unpack)
{
    const bool in_file = number < QPU_REGISTER_R0;
    return (struct qpu_input){ .kind = in_file ? QPU_INPUT_RF : QPU_INPUT_ACCUMULATOR,
                               .index = (uint8_t)(in_file ? number : number - QPU_REGISTER_R0),
                               .unpack = unpack };
}

/* The register that an ALU or a signal names as its destination, or QPU_NO_REGISTER. */
static inline uint32_t repack_named_register(struct qpu_destination destination)
{
    if (!destination.magic)
        return destination.index;
    return destination.index <= QPU_MAGIC_R4 ? QPU_REGISTER_R0 + (uint32_t)destination.index : QPU_NO_REGISTER;
}

static inline bool repack_has_destination(const struct qpu_alu *alu)
{
    return alu->op != QPU_OP_NOP && !(qpu_ops[alu->op].properties & QPU_OP_NO_DESTINATION);
}

static inline bool repack_writes_port(const struct qpu_alu *alu, enum qpu_magic port)
{
    return alu->op != QPU_OP_NOP && alu->destination.magic && alu->destination.index == port;
}

#endif
