/* What the files of instruction selection share. */
#ifndef COMPILER_SELECT_SELECTION_H
#define COMPILER_SELECT_SELECTION_H

#include "compiler/select/select.h"

/* Where a Boolean is kept. */
enum boolean_kind {
    BOOLEAN_NONE,       /* in a register, exactly, like any other word */
    BOOLEAN_COMPARISON, /* one instruction puts it in the flags */
    BOOLEAN_CHAIN,      /* an AND or an OR, which a flag update works out */
    BOOLEAN_NEGATION,   /* the flags of its operand, read the other way */
    BOOLEAN_LOOSE,      /* in a register, as a word that is 0 or odd */
};

/* An operand that stands for a value in the block that made it, and in every later one if that is the value's own. */
struct select_copy {
    struct vir_operand operand;
    uint32_t block;
};

struct select_value {
    struct select_copy word;  /* the value itself */
    struct select_copy truth; /* of a Boolean: 0 or odd */
    uint32_t block;           /* where the IR has it */
    uint32_t last_use;        /* a position in the order */
    uint32_t last_block;
    uint32_t use_count;
    uint8_t boolean;  /* enum boolean_kind */
    uint8_t depth;    /* of a chain that has not been worked out */
    bool steers_only; /* a ballot that only a branch uses */
};

/* The Boolean that a flag holds, or IR_NONE. */
struct select_flag {
    ir_value value;
    bool inverted;
};

struct select_stage;

struct selection {
    const struct plan *plan;
    const struct ir_program *program;
    const uint8_t *roles;
    struct vir_program *vir;
    struct arena *scratch;
    struct select_value *values; /* by IR value */
    index_list makers;           /* by VIR value: its instruction's index in its block */
    uint32_t block, first_value; /* the open block, and the first VIR value made in it */
    uint32_t position, line, name;
    uint32_t payload_group, payload_index; /* VIR values */
    struct select_stage *stage;            /* NULL in a compute kernel */
    struct select_flag a;
    uint32_t flags_touched; /* how many of the block's instructions there were after the last that used the flags */
    struct vir_operand recent_uniform, recent_copy; /* the last uniform that was put in a register to be shared */
};

/* emit.c */
uint32_t select_new_value(struct selection *selection);
uint32_t select_new_payload(struct selection *selection, uint8_t fixed);
struct vir_block *select_open_block(const struct selection *selection);
/* Gives the instruction new values as results, adds it, and returns the first. */
struct vir_operand select_emit(struct selection *selection, struct vir_instruction instruction);
/* A VIR_ALU with one result, whose operands can be encoded together. */
struct vir_instruction select_make_alu(struct selection *selection, enum qpu_op op, struct vir_operand a,
                                       struct vir_operand b);
struct vir_operand select_emit_alu(struct selection *selection, enum qpu_op op, struct vir_operand a,
                                   struct vir_operand b);
/* The operand itself, or a fresh register with the uniform that it is. */
struct vir_operand select_in_register(struct selection *selection, struct vir_operand operand);
/* The plain ALU instruction of the open block that makes the operand, or NULL. */
struct vir_instruction *select_maker_of(const struct selection *selection, struct vir_operand operand);
void select_set_word(struct selection *selection, ir_value value, struct vir_operand operand);

/* booleans.c */
enum boolean_kind select_classify_boolean(const struct selection *selection, ir_value value);
/* Called where the IR has a Boolean; works it out there if its uses cannot. */
void select_boolean(struct selection *selection, ir_value value);
/* The three forms of a value. Each may write the flags. */
struct vir_operand select_word_of(struct selection *selection, ir_value value);
struct vir_operand select_truth_of(struct selection *selection, ir_value value);
enum qpu_condition select_condition_of(struct selection *selection, ir_value value);

/* Leaves flag A set where the Boolean is true, not where it is false. */
void select_put_in_flag_a(struct selection *selection, ir_value value);

/* arithmetic.c */
struct vir_operand select_float_operand(struct selection *selection, ir_value value);
/* The nearby instruction that makes `word`, which is `value`, if its one user may do that work itself; or NULL. */
const struct vir_instruction *select_foldable_maker(const struct selection *selection, ir_value value,
                                                    struct vir_operand word);
void select_computation(struct selection *selection, ir_value value);

/* memory.c */
void select_access(struct selection *selection, ir_value value);
/* The TMU's op for an atomic with this operand, which an increment or a decrement does not take. */
uint32_t select_atomic_op(const struct selection *selection, enum ir_atomic atomic, ir_value operand, bool *takes_data);
/* The condition under which the instruction's lanes act. May write the flags, so it comes after the operands. */
enum qpu_condition select_predicate(struct selection *selection, const struct ir_instruction *instruction);
/* Gives `value` and the further words of its vector the `count` results from `first` on. */
void select_set_results(struct selection *selection, ir_value value, uint32_t count, struct vir_operand first);

/* textures.c */
void select_image_access(struct selection *selection, ir_value value);

/* stages.c, in the order of their calls. The first comes before any block is open. */
void select_stage_payloads(struct selection *selection);
void select_begin_stage(struct selection *selection, index_list order);
void select_stage_instruction(struct selection *selection, ir_value value);
void select_end_stage(struct selection *selection);

static const struct vir_operand no_operand = { .kind = VIR_ABSENT };

static inline enum qpu_condition opposite(enum qpu_condition condition)
{
    return condition == QPU_IF_A ? QPU_IF_NOT_A : QPU_IF_A;
}

#endif
