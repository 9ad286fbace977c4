/* Looks at the allocated program as a whole: which registers are live into each block, where stores may be pending,
 * and in which order the blocks go.
 *
 * The allocator leaves its copies in small blocks on the edges. Left so, a loop would take two branches a round:
 *
 *     top:  body; branch to out if done            top:  body; copies; branch to top unless done
 *           copies; jump to top
 *
 * So an edge's code moves in front of the branch where the other way does not mind. */
#include "compiler/emit/flow.h"

#include "compiler/tuning.h"

/* The operands beyond these are absent. */
static uint32_t operand_limit(const struct vir_instruction *instruction)
{
    return instruction->kind == VIR_ALU ? VIR_OLD + 1 : VIR_MAX_OPERANDS;
}

struct block_summary {
    struct ra_set read_first, written;
    bool stores, waits; /* whichever it does last */
};

static struct block_summary summarise(const struct vir_block *block)
{
    struct block_summary summary = { 0 };
    for (uint32_t i = 0; i < block->instructions.count; i++) {
        const struct vir_instruction *instruction = &block->instructions.items[i];
        for (uint32_t k = 0; k < operand_limit(instruction); k++)
            if (instruction->operands[k].kind == VIR_REGISTER &&
                !ra_set_has(summary.written, instruction->operands[k].index))
                ra_set_add(&summary.read_first, instruction->operands[k].index);
        for (uint32_t k = 0; k < instruction->result_count; k++)
            ra_set_add(&summary.written, instruction->registers[k]);
        const bool waits = instruction->kind == VIR_BARRIER || instruction->kind == VIR_FENCE;
        if (waits || instruction->kind == VIR_SPILL ||
            (instruction->kind == VIR_LOOKUP && !instruction->result_count)) {
            summary.waits = waits;
            summary.stores = !waits;
        }
    }
    return summary;
}

static struct ra_set live_out(const struct vir_block *block, const struct emit_flow *flow)
{
    struct ra_set live = { { 0 } };
    for (uint32_t i = 0; i < block->successor_count; i++)
        for (size_t k = 0; k < COUNT_OF(live.bits); k++)
            live.bits[k] |= flow->blocks[block->successors[i]].live_in.bits[k];
    return live;
}

static bool update_liveness(const struct vir_block *block, const struct block_summary *summary, struct emit_flow *flow,
                            uint32_t index)
{
    struct emit_block_flow *entry = &flow->blocks[index];
    struct ra_set live = live_out(block, flow);
    for (size_t k = 0; k < COUNT_OF(live.bits); k++)
        live.bits[k] = (live.bits[k] & ~summary->written.bits[k]) | summary->read_first.bits[k];
    const bool changed = memcmp(&live, &entry->live_in, sizeof live) != 0;
    entry->live_in = live;
    return changed;
}

static bool update_stores(const struct vir_block *block, const struct block_summary *summary, struct emit_flow *flow,
                          uint32_t index)
{
    bool changed = false;
    if (summary->stores || (flow->blocks[index].stores_pending && !summary->waits)) {
        for (uint32_t i = 0; i < block->successor_count; i++) {
            changed |= !flow->blocks[block->successors[i]].stores_pending;
            flow->blocks[block->successors[i]].stores_pending = true;
        }
    }
    return changed;
}

static void solve(const struct vir_program *program, const struct block_summary *summaries, struct emit_flow *flow)
{
    const uint32_t count = program->blocks.count;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t forward = 0, backward = count - 1; forward < count; forward++, backward--) {
            changed |= update_liveness(&program->blocks.items[backward], &summaries[backward], flow, backward);
            changed |= update_stores(&program->blocks.items[forward], &summaries[forward], flow, forward);
        }
    }
}

static bool only_computes(const struct vir_block *block)
{
    for (uint32_t i = 0; i < block->instructions.count; i++) {
        const struct vir_instruction *instruction = &block->instructions.items[i];
        if ((instruction->kind != VIR_ALU && instruction->kind != VIR_CONSTANT && instruction->kind != VIR_SWAP) ||
            instruction->flags != QPU_FLAGS_NONE)
            return false;
    }
    return true;
}

/* A back edge or a short arm that changes nothing which the other way needs can run before the branch. */
static bool hoist_edge(struct vir_program *program, const struct block_summary *summaries, struct emit_flow *flow,
                       uint32_t index, uint32_t way, struct arena *arena)
{
    struct vir_block *block = &program->blocks.items[index];
    const uint32_t edge_index = block->successors[way], other = block->successors[!way];
    struct vir_block *edge = &program->blocks.items[edge_index];
    if (edge->successor_count != 1 || !only_computes(edge))
        return false;
    const bool back_edge = edge->successors[0] < edge_index;
    const bool arm = program->blocks.items[edge->successors[0]].predecessor_count == 2 &&
                     program->blocks.items[edge->successors[0]].predecessors[1] < edge->successors[0] &&
                     edge->loop_depth == block->loop_depth;
    if (!back_edge && (!arm || edge->instructions.count > PACK_MAX_HOISTED_ARM))
        return false;
    struct ra_set harmed = summaries[edge_index].written;
    for (uint32_t i = 0; i < edge->instructions.count; i++)
        if (vir_needs_uniform_register(program, &edge->instructions.items[i]))
            ra_set_add(&harmed, program->target->uniform_register);
    for (size_t k = 0; k < COUNT_OF(harmed.bits); k++)
        if (harmed.bits[k] & flow->blocks[other].live_in.bits[k])
            return false;
    for (uint32_t i = 0; i < edge->instructions.count; i++)
        LIST_PUSH(arena, &block->instructions, edge->instructions.items[i]);
    edge->instructions.count = 0;
    flow->blocks[edge_index].live_in = flow->blocks[edge->successors[0]].live_in;
    return true;
}

static void mark_deaths(const struct vir_program *program, struct vir_block *block, struct emit_flow *flow)
{
    struct ra_set live = live_out(block, flow);
    for (uint32_t i = block->instructions.count; i-- > 0;) {
        struct vir_instruction *instruction = &block->instructions.items[i];
        for (uint32_t k = 0; k < instruction->result_count; k++) {
            ra_set_remove(&live, instruction->registers[k]);
            flow->uses_uniform_register |= instruction->registers[k] == program->target->uniform_register;
        }
        instruction->accumulators_live = (uint8_t)live.bits[QPU_REGISTER_R0 / 64];
        instruction->dying = 0;
        struct ra_set repeated = live;
        for (uint32_t k = 0; k < operand_limit(instruction); k++)
            if (instruction->operands[k].kind == VIR_REGISTER)
                ra_set_add(ra_set_has(live, instruction->operands[k].index) ? &repeated : &live,
                           instruction->operands[k].index);
        for (uint32_t k = 0; k < operand_limit(instruction); k++)
            if (instruction->operands[k].kind == VIR_REGISTER && !ra_set_has(repeated, instruction->operands[k].index))
                instruction->dying |= (uint8_t)(1 << k);
        flow->uses_memory_or_barriers |= instruction->kind == VIR_LOOKUP || instruction->kind == VIR_BARRIER ||
                                         instruction->kind == VIR_SPILL || instruction->kind == VIR_FILL;
    }
}

static bool only_leads_on(const struct vir_program *program, uint32_t index)
{
    const struct vir_block *block = &program->blocks.items[index];
    return index != 0 && block->instructions.count == 0 && block->successor_count == 1;
}

/* A back edge that has code goes in front of its header and falls into it, so that a round takes one branch. */
static void lay_out(const struct vir_program *program, struct arena *arena, struct emit_flow *flow)
{
    LIST_RESERVE(arena, &flow->layout, program->blocks.count);
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const struct vir_block *block = &program->blocks.items[index];
        if (block->predecessor_count == 2 && block->predecessors[1] > index &&
            !only_leads_on(program, block->predecessors[1]))
            LIST_PUSH(arena, &flow->layout, block->predecessors[1]);
        if (!only_leads_on(program, index) && !(block->successor_count == 1 && block->successors[0] < index))
            LIST_PUSH(arena, &flow->layout, index);
    }
}

/* By block: the first block with code or a branch that it leads to. */
static const uint32_t *find_destinations(const struct vir_program *program, struct arena *arena)
{
    uint32_t *destinations = ARENA_UNINITIALISED(arena, uint32_t, program->blocks.count);
    for (uint32_t back_edges = 0; back_edges < 2; back_edges++) {
        for (uint32_t index = program->blocks.count; index-- > 0;) {
            const uint32_t next = program->blocks.items[index].successors[0];
            destinations[index] =
                only_leads_on(program, index) && (back_edges || next > index) ? destinations[next] : index;
        }
    }
    return destinations;
}

static void choose_exits(const struct vir_program *program, struct arena *arena, struct emit_flow *flow)
{
    const uint32_t *destinations = find_destinations(program, arena);
    for (uint32_t position = 0; position < flow->layout.count; position++) {
        const struct vir_block *block = &program->blocks.items[flow->layout.items[position]];
        struct emit_block_flow *entry = &flow->blocks[flow->layout.items[position]];
        const uint32_t next = position + 1 < flow->layout.count ? flow->layout.items[position + 1] : NO_BLOCK;
        entry->branch_target = NO_BLOCK;
        entry->jump_target = block->successor_count ? destinations[block->successors[0]] : NO_BLOCK;
        if (block->successor_count == 2 && destinations[block->successors[1]] != entry->jump_target) {
            const uint32_t if_any = entry->jump_target, if_none = destinations[block->successors[1]];
            const bool on_none = if_any == next;
            entry->branch_target = on_none ? if_none : if_any;
            entry->jump_target = on_none ? if_any : if_none;
            entry->branch_condition = on_none ? (block->inverted ? QPU_BRANCH_ALL_A : QPU_BRANCH_ALL_NOT_A)
                                              : (block->inverted ? QPU_BRANCH_ANY_NOT_A : QPU_BRANCH_ANY_A);
        }
        if (entry->jump_target == next)
            entry->jump_target = NO_BLOCK;
        if (entry->jump_target != NO_BLOCK)
            flow->blocks[entry->jump_target].is_target = true;
        if (entry->branch_target != NO_BLOCK)
            flow->blocks[entry->branch_target].is_target = true;
    }
}

void emit_analyse_flow(struct vir_program *program, struct arena *arena, struct emit_flow *flow)
{
    const uint32_t count = program->blocks.count;
    *flow = (struct emit_flow){ .blocks = ARENA_ARRAY(arena, struct emit_block_flow, count) };
    struct block_summary *summaries = ARENA_UNINITIALISED(arena, struct block_summary, count);
    for (uint32_t index = 0; index < count; index++)
        summaries[index] = summarise(&program->blocks.items[index]);
    solve(program, summaries, flow);
    for (uint32_t index = 0; index < count; index++)
        if (program->blocks.items[index].successor_count == 2 && !hoist_edge(program, summaries, flow, index, 1, arena))
            hoist_edge(program, summaries, flow, index, 0, arena);
    flow->uses_uniform_register = ra_set_has(flow->blocks[0].live_in, program->target->uniform_register);
    for (uint32_t index = 0; index < count; index++)
        mark_deaths(program, &program->blocks.items[index], flow);
    lay_out(program, arena, flow);
    choose_exits(program, arena, flow);
}
