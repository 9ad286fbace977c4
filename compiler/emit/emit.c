/* Packs the blocks in their layout, then resolves the branches, lays out the uniform stream and encodes. */
#include "compiler/emit/emit.h"

#include "compiler/emit/ending.h"
#include "compiler/emit/expand.h"
#include "compiler/emit/flow.h"
#include "compiler/emit/repack/repack.h"
#include "compiler/lower/lower.h"
#include "qpu/encoding.h"

/* The target of each branch ends as a slot. */
static void pack_blocks(struct expander *expander, const struct emit_flow *flow, const struct emit_options *options)
{
    struct packer *packer = &expander->packer;
    uint32_t *starts = ARENA_UNINITIALISED(packer->arena, uint32_t, expander->program->blocks.count);
    packer->may_borrow_uniform_register = !flow->uses_uniform_register;
    for (uint32_t position = 0; position < flow->layout.count; position++) {
        const uint32_t index = flow->layout.items[position];
        const struct emit_block_flow *entry = &flow->blocks[index];
        const struct vir_block *block = &expander->program->blocks.items[index];
        packer_begin_block(packer, entry->is_target);
        starts[index] = packer->begin;
        if (index == 0 && options->spill_slots)
            expand_spill_base(expander);

        expand_block(expander, block, entry->stores_pending);
        packer->line = block->branch_line ? block->branch_line : packer->line;
        if (entry->branch_target != NO_BLOCK)
            packer_add_branch(packer, (enum qpu_branch_condition)entry->branch_condition, entry->branch_target,
                              flow->blocks[entry->branch_target].live_in,
                              block->helpers_steer ? QPU_ALL_LANES : QPU_LIVE_LANES);
        if (entry->jump_target != NO_BLOCK)
            packer_add_branch(packer, QPU_BRANCH_ALWAYS, entry->jump_target, flow->blocks[entry->jump_target].live_in,
                              QPU_ALL_LANES);
        if (block->successor_count == 0)
            expand_thread_end(expander, expander->program->stage != STAGE_FRAGMENT && flow->uses_memory_or_barriers);
    }
    for (uint32_t index = 0; index < packer->end; index++)
        if (packer->slots.items[index].instruction.is_branch)
            packer->slots.items[index].target = starts[packer->slots.items[index].target];
}

/* The stream is in code order, so a branch moves the pointer by the words that lie between it and its target. */
static void resolve(struct packer *packer, struct arena *arena, struct kernel *kernel)
{
    uint32_t *words_before = ARENA_UNINITIALISED(packer->arena, uint32_t, packer->end);
    kernel->uniform_count = 0;
    for (uint32_t index = 0; index < packer->end; index++) {
        words_before[index] = kernel->uniform_count;
        kernel->uniform_count +=
            packer->slots.items[index].taken != NO_UNIFORM || packer->slots.items[index].instruction.is_branch;
    }
    struct kernel_uniform *uniforms = ARENA_UNINITIALISED(arena, struct kernel_uniform, kernel->uniform_count);
    kernel->uniforms = uniforms;
    for (uint32_t index = 0; index < packer->end; index++) {
        struct packer_slot *slot = &packer->slots.items[index];
        if (slot->instruction.is_branch) {
            const uint32_t target = slot->target;
            slot->instruction.branch.offset = 8 * ((int32_t)target - (int32_t)index - 1 - QPU_BRANCH_DELAY_SLOTS);
            *uniforms++ = (struct kernel_uniform){ .addend = 4 * (words_before[target] - words_before[index] - 1) };
        } else if (slot->taken != NO_UNIFORM) {
            const struct kernel_uniform uniform = packer->program->uniforms.items[slot->taken];
            const bool ours = (unsigned)uniform.kind == UNIFORM_SCRATCH_WORDS;
            *uniforms++ = ours ? (struct kernel_uniform){ .addend = kernel->scratch_bytes / 4 } : uniform;
        }
    }
}

static bool waits_for_sfu(const struct packer_slot *before, const struct qpu_instruction *instruction)
{
    for (uint32_t unit = 0; unit < QPU_ALUS && (before->peripherals & PERIPHERAL_SFU); unit++)
        for (uint32_t i = 0; i < qpu_ops[instruction->alus[unit].op].inputs; i++)
            if (qpu_read_register(instruction->alus[unit].inputs[i]) ==
                before->instruction.alus[QPU_ADD_ALU].destination.index)
                return true;
    return false;
}

static bool encode(const struct packer *packer, struct arena *arena, struct kernel *kernel, struct error *error)
{
    uint64_t *code = ARENA_UNINITIALISED(arena, uint64_t, packer->end);
    uint8_t *marks = ARENA_UNINITIALISED(arena, uint8_t, packer->end);
    uint32_t *lines = ARENA_UNINITIALISED(arena, uint32_t, packer->end);
    kernel->code = code;
    kernel->lines = lines;
    kernel->marks = marks;
    kernel->code_count = packer->end;
    kernel->statistics.nops = kernel->statistics.sfu_stalls = 0;
    for (uint32_t index = 0; index < packer->end; index++) {
        const struct packer_slot *slot = &packer->slots.items[index];
        const struct qpu_instruction *instruction = &slot->instruction;
        if (!qpu_encode(packer->target->version, instruction, &code[index], error)) {
            error->kind = ERROR_INTERNAL;
            return error_prefix(error, "encoding instruction %u", index);
        }
        marks[index] = slot->mark;
        lines[index] = slot->line;
        kernel->statistics.nops += !instruction->is_branch && !instruction->signals &&
                                   instruction->alus[QPU_ADD_ALU].op == QPU_OP_NOP &&
                                   instruction->alus[QPU_MUL_ALU].op == QPU_OP_NOP;
        kernel->statistics.sfu_stalls += index > 0 && waits_for_sfu(slot - 1, instruction);
    }
    return true;
}

bool emit_kernel(struct vir_program *program, const struct emit_options *options, struct arena *arena,
                 struct kernel *kernel, struct error *error)
{
    struct arena *scratch = program->arena;
    struct emit_flow flow;
    emit_analyse_flow(program, scratch, &flow);
    struct expander expander = {
        .packer = { .program = program, .target = program->target, .arena = scratch },
        .program = program,
        .queue_words = target_queue_words(options->threads),
        .first_spill_byte = kernel->statistics.array_bytes,
        .switches_at_spills = options->switches_at_spills,
        .shares_switches = options->shares_switches,
        .spilled = ARENA_ARRAY(scratch, uint32_t, options->spill_slots),
    };
    uint32_t expected = 16;
    for (uint32_t index = 0; index < program->blocks.count; index++)
        expected += program->blocks.items[index].instructions.count + QPU_BRANCH_DELAY_SLOTS;
    LIST_RESERVE(scratch, &expander.packer.slots, expected + expected / 4);
    pack_blocks(&expander, &flow, options);
    if (options->repack_registers)
        repack_program(&expander.packer, &(struct repack_options){ options->repack_registers, expander.queue_words });

    if (program->stage != STAGE_COMPUTE)
        emit_advance_thread_end(&expander.packer);

    kernel->version = program->target->version;
    kernel->threads = options->threads;
    kernel->single_segment = program->stage != STAGE_FRAGMENT && !flow.uses_memory_or_barriers;
    kernel->statistics.lookups = expander.lookups;
    kernel->statistics.spill_bytes = 4 * QPU_LANES * options->spill_slots;
    kernel->scratch_bytes =
        max_u32(options->least_scratch_bytes, kernel->statistics.array_bytes + kernel->statistics.spill_bytes);
    resolve(&expander.packer, arena, kernel);
    return encode(&expander.packer, arena, kernel, error);
}
