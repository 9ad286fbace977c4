/* Checks the form of VIR before allocation: its edges, its SSA, each instruction's shape, and the flags.
 *
 * A block dominates another if every path to that one leads through it. Blocks follow their predecessors, but for the
 * edge that closes a loop, so one pass finds each block's nearest dominator. Numbering that tree in preorder then makes
 * "a dominates b" a test of whether b's number lies in a's interval. */
#include "compiler/vir/vir.h"

#define NOT_MADE UINT32_MAX

struct vir_block_facts {
    uint32_t dominator;
    uint32_t number, dominated; /* in the tree: its own number, and the size of its subtree */
    uint32_t next_number;       /* for its next child */
    bool has_flag;              /* flag A has been pushed on every path to its end */
};

struct vir_place {
    uint32_t block, step; /* step 0 is the phis, and step 1 + i instruction i */
};

struct vir_verifier {
    const struct vir_program *program;
    struct vir_block_facts *blocks;
    struct vir_place *made; /* by value */
    struct vir_place at;
    struct error *error;
};

static bool fail(const struct vir_verifier *verifier, const char *cause)
{
    const struct vir_place at = verifier->at;
    if (at.step == 0 || at.step > verifier->program->blocks.items[at.block].instructions.count)
        return error_set(verifier->error, ERROR_INTERNAL, "VIR block %u %s", at.block, cause);
    return error_set(verifier->error, ERROR_INTERNAL, "instruction %u of VIR block %u %s", at.step - 1, at.block,
                     cause);
}

static bool is_listed(const uint32_t blocks[2], uint32_t count, uint32_t block)
{
    return (count > 0 && blocks[0] == block) || (count > 1 && blocks[1] == block);
}

static bool check_edges(struct vir_verifier *verifier, uint32_t index)
{
    const struct vir_program *program = verifier->program;
    const struct vir_block *blocks = program->blocks.items, *block = &blocks[index];
    if (block->predecessor_count > 2 || block->successor_count > 2 || (block->predecessor_count == 0) != (index == 0) ||
        (block->successor_count == 0) != (index + 1 == program->blocks.count))
        return fail(verifier, "has a wrong number of edges");
    if (index > 0 && block->predecessors[0] >= index)
        return fail(verifier, "comes before its first predecessor");
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        const uint32_t from = block->predecessors[i];
        if (from >= program->blocks.count || !is_listed(blocks[from].successors, blocks[from].successor_count, index))
            return fail(verifier, "has an edge that its other end lacks");
        if (block->predecessor_count == 2 && blocks[from].successor_count == 2)
            return fail(verifier, "is reached by a critical edge");
    }
    for (uint32_t i = 0; i < block->successor_count; i++) {
        const uint32_t to = block->successors[i];
        if (to >= program->blocks.count || !is_listed(blocks[to].predecessors, blocks[to].predecessor_count, index))
            return fail(verifier, "has an edge that its other end lacks");
    }
    return true;
}

static void find_dominators(const struct vir_verifier *verifier)
{
    const struct vir_program *program = verifier->program;
    struct vir_block_facts *facts = verifier->blocks;
    for (uint32_t index = 1; index < program->blocks.count; index++) {
        const struct vir_block *block = &program->blocks.items[index];
        const bool joins = block->predecessor_count == 2 && block->predecessors[1] < index;
        uint32_t a = block->predecessors[0], b = block->predecessors[joins];
        while (a != b) {
            if (a > b)
                a = facts[a].dominator;
            else
                b = facts[b].dominator;
        }
        facts[index].dominator = a;
    }
    for (uint32_t index = program->blocks.count; index-- > 0;) {
        facts[index].dominated++;
        if (index > 0)
            facts[facts[index].dominator].dominated += facts[index].dominated;
    }
    facts[0].next_number = 1;
    for (uint32_t index = 1; index < program->blocks.count; index++) {
        facts[index].number = facts[facts[index].dominator].next_number;
        facts[index].next_number = facts[index].number + 1;
        facts[facts[index].dominator].next_number += facts[index].dominated;
    }
}

static bool define(const struct vir_verifier *verifier, uint32_t value)
{
    if (value >= verifier->program->values.count)
        return fail(verifier, "makes a value that the program does not list");
    if (verifier->made[value].block != NOT_MADE)
        return fail(verifier, "makes a value a second time");
    verifier->made[value] = verifier->at;
    return true;
}

static bool define_all(struct vir_verifier *verifier, uint32_t index)
{
    const struct vir_block *block = &verifier->program->blocks.items[index];
    for (uint32_t i = 0; i < block->phis.count; i++)
        if (!define(verifier, block->phis.items[i].result))
            return false;
    for (uint32_t i = 0; i < block->instructions.count; i++) {
        verifier->at.step = 1 + i;
        for (uint32_t k = 0; k < block->instructions.items[i].result_count; k++)
            if (!define(verifier, block->instructions.items[i].result + k))
                return false;
    }
    return true;
}

static bool check_operand(const struct vir_verifier *verifier, struct vir_operand operand, struct vir_place use)
{
    const struct vir_program *program = verifier->program;
    if (operand.kind == VIR_ABSENT)
        return true;
    if (operand.kind == VIR_UNIFORM)
        return operand.index < program->uniforms.count || fail(verifier, "uses a uniform that is not listed");
    if (operand.kind != VIR_VALUE)
        return fail(verifier, "names a register before allocation");
    if (operand.index >= program->values.count || verifier->made[operand.index].block == NOT_MADE)
        return fail(verifier, "uses a value that nothing makes");
    const struct vir_place made = verifier->made[operand.index];
    const struct vir_block_facts *maker = &verifier->blocks[made.block];
    const bool dominates = made.block == use.block
                               ? made.step < use.step
                               : verifier->blocks[use.block].number - maker->number < maker->dominated;
    return dominates || fail(verifier, "uses a value that is not made on every path to it");
}

static bool check_phis(const struct vir_verifier *verifier, const struct vir_block *block)
{
    if (block->phis.count && block->predecessor_count != 2)
        return fail(verifier, "has a phi, but not two predecessors");
    for (uint32_t i = 0; i < 2 * block->phis.count; i++) {
        const struct vir_operand source = block->phis.items[i / 2].sources[i % 2];
        if (source.kind == VIR_UNIFORM || source.unpack)
            return fail(verifier, "has a phi whose source is no plain value");
        if (!check_operand(verifier, source, (struct vir_place){ block->predecessors[i % 2], UINT32_MAX }))
            return false;
    }
    return true;
}

static bool check_alu(const struct vir_verifier *verifier, const struct vir_instruction *alu)
{
    if (alu->op >= QPU_OP_COUNT || !qpu_ops[alu->op].alus[qpu_version_index(verifier->program->target->version)])
        return fail(verifier, "is an operation that this GPU lacks");
    for (uint32_t i = 0; i < VIR_OLD; i++)
        if ((alu->operands[i].kind != VIR_ABSENT) != (i < qpu_ops[alu->op].inputs))
            return fail(verifier, "has a wrong number of operands");
    if (alu->operands[VIR_OLD].kind != VIR_ABSENT && alu->condition == QPU_ALWAYS)
        return fail(verifier, "keeps an old value, but has no condition");
    return alu->result_count <= 1 || fail(verifier, "has too many results");
}

static bool check_shape(const struct vir_verifier *verifier, const struct vir_instruction *instruction)
{
    switch (instruction->kind) {
    case VIR_ALU:
        return check_alu(verifier, instruction);
    case VIR_CONSTANT:
        return instruction->operands[0].kind == VIR_UNIFORM || fail(verifier, "is a constant, but of no uniform");
    case VIR_LOOKUP:
    case VIR_STREAM:
        if (instruction->result_count > VIR_MAX_RESULTS)
            return fail(verifier, "has too many results");
        if (instruction->texture)
            return instruction->texture <= verifier->program->textures.count ||
                   fail(verifier, "names a texture that is not listed");
        return instruction->operands[VIR_ADDRESS].kind == VIR_UNIFORM || fail(verifier, "has no address");
    default:
        return instruction->kind < VIR_SPILL || fail(verifier, "is of a kind that only the allocator makes");
    }
}

static bool check_block(struct vir_verifier *verifier, uint32_t index)
{
    const struct vir_block *block = &verifier->program->blocks.items[index];
    if (!check_phis(verifier, block))
        return false;
    /* Nothing unsets the flag, so the edge that closes a loop adds nothing. */
    bool has_flag = index > 0;
    for (uint32_t i = 0; i < block->predecessor_count; i++)
        has_flag &= block->predecessors[i] >= index || verifier->blocks[block->predecessors[i]].has_flag;
    for (uint32_t i = 0; i < block->instructions.count; i++) {
        const struct vir_instruction *instruction = &block->instructions.items[i];
        verifier->at.step = 1 + i;
        if (!check_shape(verifier, instruction))
            return false;
        for (uint32_t k = 0; k < VIR_MAX_OPERANDS; k++)
            if (!check_operand(verifier, instruction->operands[k], verifier->at))
                return false;
        if (!has_flag && (vir_reads_flags(instruction) || instruction->flags > QPU_PUSH_C))
            return fail(verifier, "reads a flag that may never have been pushed");
        has_flag |= instruction->flags != QPU_FLAGS_NONE;
    }
    verifier->at.step = 0;
    verifier->blocks[index].has_flag = has_flag;
    return has_flag || block->successor_count < 2 ||
           fail(verifier, "branches on a flag that may never have been pushed");
}

static bool check_each_block(struct vir_verifier *verifier,
                             bool (*check)(struct vir_verifier *verifier, uint32_t index))
{
    for (uint32_t index = 0; index < verifier->program->blocks.count; index++) {
        verifier->at = (struct vir_place){ .block = index };
        if (!check(verifier, index))
            return false;
    }
    return true;
}

bool vir_verify(const struct vir_program *program, struct arena *scratch, struct error *error)
{
    if (program->blocks.count == 0)
        return error_set(error, ERROR_INTERNAL, "the VIR has no block");
    struct vir_verifier verifier = { .program = program,
                                     .blocks = ARENA_ARRAY(scratch, struct vir_block_facts, program->blocks.count),
                                     .made = ARENA_ARRAY(scratch, struct vir_place, program->values.count),
                                     .error = error };
    for (uint32_t value = 0; value < program->values.count; value++)
        verifier.made[value].block = program->values.items[value].fixed == QPU_NO_REGISTER ? NOT_MADE : 0;
    if (!check_each_block(&verifier, check_edges))
        return false;
    find_dominators(&verifier);
    return check_each_block(&verifier, define_all) && check_each_block(&verifier, check_block);
}
