/* States the QPU's constraints (C1 to C12 in docs/allocators.md) as the sets of an ra_target. */
#include "compiler/allocate/allocate.h"

/* A set for operands is the general registers less some of these; a set of clobbers is some of these. */
enum group {
    GROUP_UNIFORM_REGISTER = 1,
    GROUP_ACCUMULATORS = 2,
    GROUP_ROTATED = 4, /* the accumulator that a rotation goes through */
    GROUP_COMBINATIONS = 8,
};

static uint8_t clobbering(unsigned groups)
{
    return (uint8_t)groups;
}

static uint8_t all_but(unsigned groups)
{
    return (uint8_t)(GROUP_COMBINATIONS + groups);
}

static void describe_target(const struct vir_program *vir, const struct allocate_options *options, struct arena *arena,
                            struct ra_target *description)
{
    const struct target *target = vir->target;
    struct ra_set *sets = ARENA_ARRAY(arena, struct ra_set, 2 * GROUP_COMBINATIONS);
    *description = (struct ra_target){ .sets = sets, .set_count = 2 * GROUP_COMBINATIONS };
    for (uint32_t i = 0; i < target->accumulators; i++)
        ra_set_add(&description->accumulators, QPU_REGISTER_R0 + i);
    description->general = description->accumulators;
    for (uint32_t i = 0; i < options->file_registers; i++)
        ra_set_add(&description->general, i);
    if (ra_set_has(description->general, target->uniform_register))
        ra_set_add(&description->avoided, target->uniform_register);

    for (unsigned groups = 0; groups < GROUP_COMBINATIONS; groups++) {
        struct ra_set *set = &sets[clobbering(groups)];
        if (groups & GROUP_ROTATED)
            ra_set_add(set, QPU_REGISTER_R0);
        for (size_t i = 0; i < COUNT_OF(set->bits); i++) {
            set->bits[i] |= groups & GROUP_UNIFORM_REGISTER ? description->avoided.bits[i] : 0;
            set->bits[i] |= groups & GROUP_ACCUMULATORS ? description->accumulators.bits[i] : 0;
            set->bits[i] &= description->general.bits[i];
            sets[all_but(groups)].bits[i] = description->general.bits[i] & ~set->bits[i];
        }
    }
    ra_set_add(&description->spill_reserves, vir_spill_base(vir));
    /* Any fill may need a thread switch. */
    description->fill_clobbers = description->accumulators;
    description->spill_clobbers =
        sets[clobbering(GROUP_UNIFORM_REGISTER | (options->switches_at_spills ? GROUP_ACCUMULATORS : 0))];
}

static uint32_t count_operands(const struct vir_instruction *instruction)
{
    uint32_t count = instruction->result_count;
    for (uint32_t i = 0; i < VIR_MAX_OPERANDS; i++)
        count += instruction->operands[i].kind == VIR_VALUE;
    return count;
}

static struct ra_operand describe_operand(uint32_t value, unsigned forbidden)
{
    return (
        struct ra_operand){ .value = value, .allowed = all_but(forbidden), .tie = RA_NO_TIE, .number = RA_NO_REGISTER };
}

static struct ra_instruction describe_instruction(const struct vir_program *vir,
                                                  const struct vir_instruction *instruction,
                                                  struct ra_operand *operands)
{
    const bool alu = instruction->kind == VIR_ALU;
    unsigned implicit = vir_needs_uniform_register(vir, instruction) ? GROUP_UNIFORM_REGISTER : 0;
    if (instruction->kind == VIR_ROTATE)
        implicit |= GROUP_ROTATED;
    const bool writes_file_only = (alu && (qpu_ops[instruction->op].properties & QPU_OP_IS_SFU)) ||
                                  instruction->kind == VIR_UNIT || instruction->kind == VIR_LIVE_QUADS; /* R7, G5 */
    const unsigned not_for_result = implicit | (writes_file_only ? GROUP_ACCUMULATORS : 0);
    /* Spill code may cut a batch, and each piece then has a switch of its own. */
    const bool may_switch = vir_switches_threads(instruction) || instruction->batch_role == BATCH_FURTHER;
    struct ra_instruction description = {
        .flags = instruction->kind == VIR_LOCK      ? RA_NO_SPILL_AFTER
                 : instruction->kind == VIR_VARYING ? RA_SEPARATE
                                                    : 0,
        .result_count = instruction->result_count,
        .clobbers = clobbering(implicit | (may_switch ? GROUP_ACCUMULATORS : 0)),
        .operands = operands,
    };
    for (uint32_t i = 0; i < instruction->result_count; i++)
        operands[i] = describe_operand(instruction->result + i, not_for_result);
    for (uint32_t i = 0; i < VIR_MAX_OPERANDS; i++) {
        if (instruction->operands[i].kind != VIR_VALUE)
            continue;
        const bool old = alu && i == VIR_OLD;
        if (old)
            operands[0].tie = description.use_count;
        operands[description.result_count + description.use_count++] =
            describe_operand(instruction->operands[i].index, old ? not_for_result : implicit);
    }
    return description;
}

static void describe_block(const struct vir_program *vir, const struct vir_block *block, uint32_t first_client,
                           struct arena *arena, struct ra_block *description)
{
    *description = (struct ra_block){ .predecessors = { block->predecessors[0], block->predecessors[1] },
                                      .successors = { block->successors[0], block->successors[1] },
                                      .predecessor_count = block->predecessor_count,
                                      .successor_count = block->successor_count,
                                      .loop_depth = block->loop_depth };
    LIST_RESERVE(arena, &description->phis, block->phis.count);
    for (uint32_t i = 0; i < block->phis.count; i++) {
        const struct vir_phi *phi = &block->phis.items[i];
        struct ra_phi *copy = LIST_ADD(arena, &description->phis);
        copy->result = phi->result;
        for (uint32_t k = 0; k < 2; k++)
            copy->sources[k] = phi->sources[k].kind == VIR_VALUE ? phi->sources[k].index : RA_NO_VALUE;
    }
    LIST_RESERVE(arena, &description->instructions, block->instructions.count);
    for (uint32_t i = 0; i < block->instructions.count; i++) {
        const struct vir_instruction *instruction = &block->instructions.items[i];
        struct ra_instruction *copy = LIST_ADD(arena, &description->instructions);
        *copy = describe_instruction(vir, instruction,
                                     ARENA_UNINITIALISED(arena, struct ra_operand, count_operands(instruction)));
        copy->client = first_client + i;
    }
}

/* Whether the op has no input, and gives each lane the same word wherever it stands. */
static bool names_its_lane(unsigned op)
{
    return op == QPU_OP_EIDX || (op >= QPU_OP_XCD && op <= QPU_OP_FYCD) || op == QPU_OP_IID || op == QPU_OP_SAMPID;
}

static bool is_rematerialisable(const struct vir_instruction *instruction)
{
    return instruction->kind == VIR_CONSTANT ||
           (instruction->kind == VIR_ALU && names_its_lane(instruction->op) && instruction->result_count == 1 &&
            instruction->condition == QPU_ALWAYS && instruction->flags == QPU_FLAGS_NONE);
}

bool allocate_registers(const struct vir_program *vir, const struct allocate_options *options, struct arena *arena,
                        struct allocation *allocation, struct error *error)
{
    uint32_t instruction_count = 0;
    for (uint32_t index = 0; index < vir->blocks.count; index++)
        instruction_count += vir->blocks.items[index].instructions.count;
    struct ra_value *values = ARENA_UNINITIALISED(arena, struct ra_value, vir->values.count);
    for (uint32_t i = 0; i < vir->values.count; i++)
        values[i] = (struct ra_value){
            .size = 1, .alignment = 1, .fixed = vir->values.items[i].fixed, .hint = vir->values.items[i].hint
        };

    *allocation = (struct allocation){
        .program = { ARENA_UNINITIALISED(arena, struct ra_block, vir->blocks.count), vir->blocks.count, values,
                     vir->values.count },
        .instructions = ARENA_UNINITIALISED(arena, const struct vir_instruction *, instruction_count),
    };
    describe_target(vir, options, arena, &allocation->target);
    for (uint32_t index = 0, client = 0; index < vir->blocks.count; index++) {
        const struct vir_block *block = &vir->blocks.items[index];
        describe_block(vir, block, client, arena, &allocation->program.blocks[index]);
        for (uint32_t i = 0; i < block->instructions.count; i++) {
            const struct vir_instruction *instruction = allocation->instructions[client++] =
                &block->instructions.items[i];
            if (is_rematerialisable(instruction))
                values[instruction->result].rematerialisable = true;
        }
    }
    return ra_allocate(&allocation->target, &allocation->program, &options->ra, arena, &allocation->result, error);
}

static void apply_to_instruction(const struct allocation *allocation, const struct ra_instruction *allocated,
                                 struct vir_instruction *instruction)
{
    static const uint8_t kinds[] = {
        [RA_MOVE] = VIR_ALU, [RA_SWAP] = VIR_SWAP, [RA_SPILL] = VIR_SPILL, [RA_FILL] = VIR_FILL
    };
    if (allocated->kind == RA_CLIENT || allocated->kind == RA_REMATERIALISE) {
        *instruction = *allocation->instructions[allocated->client];
    } else {
        *instruction = (struct vir_instruction){ .kind = kinds[allocated->kind],
                                                 .op = QPU_OP_MOV,
                                                 .result_count = allocated->result_count,
                                                 .slot = allocated->slot };
        for (uint32_t i = 0; i < allocated->use_count; i++)
            instruction->operands[i].kind = VIR_VALUE;
    }
    const struct ra_operand *operand = allocated->operands;
    for (uint32_t i = 0; i < allocated->result_count; i++)
        instruction->registers[i] = operand++->number;
    for (uint32_t i = 0; i < VIR_MAX_OPERANDS; i++)
        if (instruction->operands[i].kind == VIR_VALUE)
            instruction->operands[i] =
                (struct vir_operand){ VIR_REGISTER, instruction->operands[i].unpack, operand++->number };
}

void allocate_apply(const struct vir_program *vir, const struct allocation *allocation, struct arena *arena,
                    struct vir_program *allocated)
{
    *allocated = *vir;
    allocated->is_allocated = true;
    allocated->blocks.items = arena_copy(arena, vir->blocks.items, vir->blocks.count, sizeof *vir->blocks.items);
    for (uint32_t index = 0; index < vir->blocks.count; index++) {
        const struct ra_block *source = &allocation->result.program.blocks[index];
        struct vir_block *block = &allocated->blocks.items[index];
        block->phis.count = 0;
        block->instructions.count = block->instructions.capacity = source->instructions.count;
        block->instructions.items = ARENA_UNINITIALISED(arena, struct vir_instruction, source->instructions.count);
        for (uint32_t i = 0; i < source->instructions.count; i++)
            apply_to_instruction(allocation, &source->instructions.items[i], &block->instructions.items[i]);
    }
}
