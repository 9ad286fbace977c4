/* VIR: QPU operations on virtual registers, in SSA form over the blocks that really run.
 *
 * It leaves three things to the packer, which alone can do them well. A uniform is an operand, and gets into the
 * uniform register when a signal is free. A lookup is one instruction from its address to its results, so no spill can
 * land inside it. So is a 32-bit multiply. The flags are explicit: whatever writes or reads them keeps its order. */
#ifndef COMPILER_VIR_VIR_H
#define COMPILER_VIR_VIR_H

#include "base/text.h"
#include "compiler/kernel.h"
#include "compiler/target.h"

enum vir_operand_kind {
    VIR_ABSENT,
    VIR_VALUE,
    VIR_UNIFORM,
    VIR_REGISTER, /* after allocation, in place of VIR_VALUE */
};

struct vir_operand {
    uint8_t kind;   /* enum vir_operand_kind */
    uint8_t unpack; /* enum qpu_unpack */
    uint32_t index;
};

enum vir_kind {
    VIR_ALU,      /* `op` on operands 0 and 1; under a condition, the other lanes get operand VIR_OLD */
    VIR_MULTIPLY, /* multop and umul24 */
    VIR_CONSTANT, /* the uniform operand 0 */
    VIR_LOOKUP, /* at VIR_OFFSET, if present, plus the uniform VIR_ADDRESS, with the data from VIR_DATA on; or `texture`
                 */
    VIR_STREAM, /* consecutive words through unifa, addressed as a lookup */
    VIR_FENCE,
    VIR_BARRIER,
    VIR_ROTATE,     /* lane i gets operand 0 from lane i - operand 1, through the rotate signal */
    VIR_BROADCAST,  /* lane 0 of operand 0 */
    VIR_UNIT,       /* as VIR_ALU, but `op` works on the VPM or on the coverage, so it keeps its order */
    VIR_LIVE_QUADS, /* clears flag A in the quads that have no live lane; its two results are only room to work in */
    VIR_VARYING,    /* the next one: its V, times operand 0 if present, with its C added; or if `op` is mov, C alone */
    VIR_LOCK,       /* a fragment shader's last switch. Only VIR_TILE_WRITE follows it, and no spill code */
    VIR_TILE_WRITE, /* of operand 0, or of operands 0 and 1 as half floats, with the config byte `op` */
    /* Only the allocator makes these. */
    VIR_SPILL, /* operand 0 to `slot` */
    VIR_FILL,
    VIR_SWAP, /* two results */
};

enum {
    VIR_OLD = 2,
    VIR_OFFSET = 0,
    VIR_ADDRESS = 1,
    VIR_DATA = 2,
    VIR_MAX_OPERANDS = 7,
    VIR_MAX_CONFIG_WORDS = 3,
    VIR_MAX_RESULTS = 4,
};

/* A lookup's byte of the TMU's config register is VIR_PER_LANE + 8 x op + type. */
enum {
    VIR_PER_LANE = 0x80,
    VIR_OP_LOAD_STORE = 15,
    VIR_TYPE_BYTE = 5,
    VIR_TYPE_HALF = 6,
    VIR_TYPE_WORD = 7,
    VIR_DEFAULT_CONFIG = 0xff,
};

static inline uint8_t vir_config(uint32_t op, uint32_t words)
{
    return (uint8_t)(VIR_PER_LANE + 8 * op + (words > 1 ? words : VIR_TYPE_WORD));
}

/* A batch is some lookups that are launched together and share a thread switch. */
enum batch_role {
    BATCH_NONE,
    BATCH_FIRST,
    BATCH_FURTHER,
};

/* Lookups in different memories may pass each other. */
enum vir_memory {
    VIR_MEMORY_ANY, /* keeps its place among all lookups */
    VIR_MEMORY_CONSTANT,
    VIR_MEMORY_BUFFERS,
    VIR_MEMORY_SHARED,
    VIR_MEMORY_ARRAYS,
    VIR_MEMORY_SPILLS,
    VIR_MEMORY_COUNT,
};

struct vir_instruction {
    uint8_t kind;      /* enum vir_kind */
    uint8_t op;        /* enum qpu_op; of a lookup, its config byte */
    uint8_t condition; /* enum qpu_condition */
    uint8_t flags;     /* enum qpu_flag_write */
    uint8_t result_count;
    uint8_t batch_role; /* enum batch_role */
    uint8_t memory;     /* enum vir_memory */
    /* After allocation: */
    uint8_t dying;             /* a bit for each operand whose register nothing else reads, here or later */
    uint8_t accumulators_live; /* a bit for each that is live across it */
    uint8_t registers[VIR_MAX_RESULTS];
    union {
        uint32_t result; /* the first; the others follow it */
        uint32_t slot;
    };
    uint32_t line;
    uint32_t texture; /* of a lookup in an image: 1 + its index in `textures` */
    struct vir_operand operands[VIR_MAX_OPERANDS];
};

/* One write to a register of the TMU: `op` of the lookup's operands from number `operand` on. */
struct vir_texture_write {
    uint8_t port; /* enum qpu_magic */
    uint8_t op;   /* enum qpu_op */
    uint8_t operand;
};

/* How a lookup in an image is made. Write 0 launches it. */
struct vir_texture {
    uint8_t write_count, config_count;
    struct vir_texture_write writes[VIR_MAX_OPERANDS];
    uint32_t config[VIR_MAX_CONFIG_WORDS]; /* uniforms */
};

/* An entry of the varyings' queue, or a row of the VPM. */
struct vir_input {
    uint8_t slot;          /* enum ir_slot */
    uint8_t interpolation; /* enum ir_interpolation */
};

struct vir_phi {
    uint32_t result;
    struct vir_operand sources[2]; /* by predecessor: a value, or absent if any will do */
};

struct vir_block {
    LIST_OF(struct vir_phi) phis;
    LIST_OF(struct vir_instruction) instructions;
    /* With two successors, the first is taken if flag A, or with `inverted` its negation, is set in any live lane. */
    uint32_t predecessors[2], successors[2];
    uint8_t predecessor_count, successor_count;
    bool inverted;
    bool helpers_steer; /* the branch counts the helper lanes too */
    uint16_t loop_depth;
    uint32_t branch_line;
};

struct vir_value {
    uint8_t fixed; /* the payload register that it arrives in, or QPU_NO_REGISTER */
    uint8_t hint;  /* the accumulator that would let instructions pair, or QPU_NO_REGISTER */
    uint32_t line;
    uint32_t name; /* the IR object that it is a value of, or 0 */
};

/* The blocks are in the order that ra/ra.h asks for. */
struct vir_program {
    const struct target *target;
    struct arena *arena;
    bool is_allocated; /* results are in `registers`, and operands are VIR_REGISTER */
    LIST_OF(struct vir_block) blocks;
    LIST_OF(struct vir_value) values;
    LIST_OF(struct kernel_uniform) uniforms; /* no two are equal */
    uint32_t *uniform_table, uniform_table_size;
    LIST_OF(struct vir_texture) textures;

    enum kernel_stage stage;
    LIST_OF(struct vir_input) inputs;
    uint32_t implicit_inputs; /* the first of them, which no shader writes */
    bool uses_quads;          /* helper lanes must keep their values, through spills too */
    bool uses_centre_w, writes_z, reads_primitive_id;
};

static inline uint32_t vir_spill_base(const struct vir_program *program)
{
    return program->stage == STAGE_FRAGMENT ? program->target->fragment_spill_base : program->target->spill_base;
}

static inline const struct vir_texture *vir_texture_of(const struct vir_program *program,
                                                       const struct vir_instruction *lookup)
{
    return &program->textures.items[lookup->texture - 1];
}

/* A guess at how often code in so many loops runs. */
static inline uint32_t loop_weight(uint32_t depth)
{
    return 1u << 3 * min_u32(depth, 6);
}

/* A new value that may have any register. */
static inline uint32_t vir_add_value(struct vir_program *program, uint32_t line, uint32_t name)
{
    LIST_PUSH(program->arena, &program->values, (struct vir_value){ QPU_NO_REGISTER, QPU_NO_REGISTER, line, name });
    return program->values.count - 1;
}

static inline struct vir_operand vir_value_operand(uint32_t value)
{
    return (struct vir_operand){ .kind = VIR_VALUE, .index = value };
}

/* The operand for a word of the uniform stream; equal words give equal operands. */
struct vir_operand vir_uniform(struct vir_program *program, struct kernel_uniform uniform);

static inline struct vir_operand vir_constant(struct vir_program *program, uint32_t bits)
{
    return vir_uniform(program, (struct kernel_uniform){ .kind = UNIFORM_CONSTANT, .addend = bits });
}

/* The number of the small immediate that can stand for the operand, or -1. */
static inline int vir_small_immediate(const struct vir_program *program, struct vir_operand operand)
{
    if (operand.kind != VIR_UNIFORM || program->uniforms.items[operand.index].kind != UNIFORM_CONSTANT)
        return -1;
    return qpu_small_immediate(program->uniforms.items[operand.index].addend);
}

static inline uint32_t vir_data_count(const struct vir_instruction *lookup)
{
    uint32_t count = 0;
    while (VIR_DATA + count < VIR_MAX_OPERANDS && lookup->operands[VIR_DATA + count].kind != VIR_ABSENT)
        count++;
    return count;
}

static inline bool vir_reads_flags(const struct vir_instruction *instruction)
{
    return instruction->condition != QPU_ALWAYS ||
           (instruction->kind == VIR_ALU && (qpu_ops[instruction->op].properties & QPU_OP_READS_FLAGS));
}

/* Whether the allocator is to keep the accumulators free across it. */
static inline bool vir_switches_threads(const struct vir_instruction *instruction)
{
    return instruction->kind == VIR_BARRIER || instruction->kind == VIR_LOCK || instruction->batch_role == BATCH_FIRST;
}

/* Whether the instruction's expansion passes anything through the target's uniform register. */
bool vir_needs_uniform_register(const struct vir_program *program, const struct vir_instruction *instruction);

static inline bool vir_is_header(const struct vir_program *program, uint32_t index)
{
    return program->blocks.items[index].predecessor_count == 2 && program->blocks.items[index].predecessors[1] > index;
}

/* Each instruction has a position, and each block one before its instructions and one after. */
struct vir_lives {
    uint32_t *starts;   /* by block, and one for the end */
    uint32_t *made;     /* by value */
    uint32_t *last_use; /* by value, or 0. What a loop takes from outside is in use to the loop's end. */
};

struct vir_lives vir_find_lives(const struct vir_program *program, struct arena *scratch);

/* For each value, whether any of its bits may come from a variable, or from shared or local memory, that was never
 * set. */
const bool *vir_find_unset(const struct vir_program *program, struct arena *scratch);

/* Drops the instructions and phis whose results nothing uses, unless they write flags or memory. */
void vir_remove_dead_code(struct vir_program *program, struct arena *scratch);

void vir_print_uniform(struct kernel_uniform uniform, struct text *text);
void vir_print(const struct vir_program *program, struct text *text);

/* Checks the form of a program that has not been allocated. Fails with ERROR_INTERNAL. */
MUST_USE bool vir_verify(const struct vir_program *program, struct arena *scratch, struct error *error);

#endif
