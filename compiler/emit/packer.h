/* Packs operations into instructions.
 *
 * Operations arrive in program order. Each goes into the earliest slot, not far behind the newest, that its
 * dependences allow and in which it still encodes. So the holes that one leaves are filled by those after it, in time
 * that is linear in their number, with no dependence graph: a table says when each register was last used.
 *
 * The packer owns the uniform register. It loads an operation's uniform with a free signal of some earlier slot,
 * unless the word is there already. */
#ifndef COMPILER_EMIT_PACKER_H
#define COMPILER_EMIT_PACKER_H

#include "compiler/tuning.h"
#include "compiler/vir/vir.h"
#include "ra/ra.h"

#define NO_UNIFORM UINT32_MAX

struct packer_slot {
    struct qpu_instruction instruction;
    uint32_t taken;  /* the uniform that it takes from the stream */
    uint32_t held;   /* the uniform that must be in the uniform register as it starts */
    uint32_t target; /* of a branch: a block, until all are packed and it becomes a slot */
    uint32_t line;
    uint8_t peripherals;     /* enum peripheral */
    uint8_t mark;            /* enum kernel_mark */
    uint8_t words_requested; /* by its launch */
    bool reads_stream;       /* either one (R4) */
    bool writes_unifa;
    bool sealed;    /* nothing may join it */
    bool in_lookup; /* between a lookup's first write and its launch */
    bool at_switch; /* it has the thrsw */
    bool delays_switch;
    bool resumes; /* the switch falls just before it */
};

/* One ALU operation, or one signal with a destination. */
struct packer_operation {
    struct qpu_alu alu;
    uint16_t signal;
    struct qpu_destination signal_destination;
    uint8_t peripheral;
    uint8_t uniform_inputs; /* a bit for each input that is `uniform` */
    uint32_t uniform;
    uint32_t taken;
    uint32_t floor; /* the earliest slot that the caller allows */
    uint32_t reach; /* how far behind the newest slot it may go */
};

/* Times are slot numbers: the earliest at which the thing may next happen. */
struct packer {
    struct vir_program *program;
    const struct target *target;
    struct arena *arena;
    LIST_OF(struct packer_slot) slots; /* some beyond `end` may exist, empty */
    uint32_t begin, end;               /* of the open block */
    /* From here on, control can only have come straight down, so an operation that only writes a register which is
     * not `wanted_elsewhere` may fill a hole before the block, in the delay slots above all. */
    uint32_t trace_begin;
    struct ra_set wanted_elsewhere;
    uint32_t line;
    bool may_borrow_uniform_register; /* for small constants too, where the allocator has not been told */

    uint32_t readable[QPU_REGISTER_COUNT], writable[QPU_REGISTER_COUNT];
    uint32_t last_read[QPU_REGISTER_COUNT];
    bool from_sfu[QPU_REGISTER_COUNT];
    uint32_t flags_readable, flags_writable;
    uint32_t uniform_loadable;
    uint32_t accumulators_done; /* all that a switch would destroy has been used by now */
    uint32_t section;           /* the first slot after the last switch */
    uint32_t previous_section;  /* and after the one before it */
    uint32_t branchable;
    uint32_t varying_loadable;
};

void packer_begin_block(struct packer *packer, bool is_target);

/* An operation with a destination and up to two inputs: registers, uniforms or absent. */
struct packer_operation packer_alu_operation(enum qpu_op op, struct qpu_destination destination, struct vir_operand a,
                                             struct vir_operand b);
struct packer_operation packer_signal_operation(enum qpu_signal signal, uint32_t destination_register);
struct packer_operation packer_config_operation(uint32_t uniform); /* wrtmuc */

static inline struct qpu_destination packer_register_destination(uint32_t number)
{
    return number < QPU_REGISTER_R0 ? qpu_rf_destination(number) : qpu_magic_destination(number - QPU_REGISTER_R0);
}

/* The enum peripheral that an ALU operation addresses, or 0. */
unsigned packer_peripheral_of(enum qpu_op op, struct qpu_destination destination);

/* Returns the slot. */
uint32_t packer_add(struct packer *packer, const struct packer_operation *operation);

/* Adds an ldvary. The next operation to read the uniform register gets its constant part, and must be added before any
 * that takes a uniform. */
void packer_add_varying(struct packer *packer, uint32_t destination_register);

/* Packs whichever of two operations that do the same can go earlier. */
uint32_t packer_add_either(struct packer *packer, const struct packer_operation *first,
                           const struct packer_operation *second);

/* Gives the operations a new slot of their own, at `floor` or later. `second` may be NULL. */
struct packer_slot *packer_add_alone(struct packer *packer, const struct packer_operation *first,
                                     const struct packer_operation *second);

/* Sends the last result that was written to the register to `destination` instead, if it was made at `floor` or
 * later, nothing has read it, and it fits. Returns whether it did, and sets `slot`. */
bool packer_redirect_result(struct packer *packer, uint32_t number, const struct packer_operation *move,
                            uint32_t *slot);

struct packer_switch_request {
    uint32_t after;       /* the first slot that may lie after the switch */
    uint32_t first_thrsw; /* the earliest slot for the signal */
    bool is_last;         /* signal it twice */
    bool only_if_free;    /* give up rather than lengthen the block */
};

bool packer_add_switch(struct packer *packer, struct packer_switch_request request);

/* Makes the block's last switch the thread's last one, if its second signal fits. */
bool packer_mark_last_switch(struct packer *packer);

/* Ends the block with a branch, in front of as many of its last slots as can be delay slots.
 * `live` has the registers that the target needs. */
void packer_add_branch(struct packer *packer, enum qpu_branch_condition condition, uint32_t target, struct ra_set live,
                       enum qpu_branch_lanes lanes);

struct packer_slot *packer_slot_at(struct packer *packer, uint32_t index);

#endif
