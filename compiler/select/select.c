/* Walks the planned order, and turns the structured control flow into blocks and phis. */
#include "compiler/lower/lower.h"
#include "compiler/schedule/accesses.h"
#include "compiler/select/selection.h"

struct select_construct {
    uint32_t position; /* of the IF or LOOP */
    uint32_t head;     /* the block that ends in the IF, or the loop's header */
    uint32_t then_end;
    struct vir_operand *from_then;
    ir_value mask; /* the LOOP_PHI that both ways into the loop leave in flag A, or IR_NONE */
};

struct select_walk {
    struct selection selection;
    index_list order;
    uint32_t *ends; /* by the position of an IF or LOOP: that of its end */
    struct select_construct *open;
    uint32_t *block_sizes; /* by block: its number of IR instructions */
};

static const struct ir_instruction *instruction_at(const struct select_walk *walk, uint32_t position)
{
    return ir_at(walk->selection.program, walk->order.items[position]);
}

/* How many `op`s directly follow the position. */
static uint32_t run_length(const struct select_walk *walk, uint32_t position, enum ir_op op)
{
    uint32_t length = 0;
    while (position + length + 1 < walk->order.count && instruction_at(walk, position + length + 1)->op == op)
        length++;
    return length;
}

static void note_use(struct selection *selection, ir_value value, uint32_t position, uint32_t block)
{
    selection->values[value].use_count++;
    /* What is folded into its user is used where that is. */
    for (bool folded = true; folded; value = ir_at(selection->program, value)->operands[0]) {
        struct select_value *selected = &selection->values[value];
        selected->last_use = max_u32(selected->last_use, position);
        selected->last_block = max_u32(selected->last_block, block);
        folded = selected->boolean == BOOLEAN_NEGATION || ir_at(selection->program, value)->op == IR_BALLOT;
    }
}

static uint32_t blocks_opened_by(unsigned op)
{
    return op == IR_END_LOOP ? 2 : ir_op_is(op, IR_IS_CONTROL) && !ir_is_phi(op);
}

static void note_phi_uses(struct select_walk *walk, uint32_t marker, enum ir_op op, uint32_t operand, uint32_t position,
                          uint32_t block)
{
    for (uint32_t i = run_length(walk, marker, op); i > 0; i--)
        note_use(&walk->selection, instruction_at(walk, marker + i)->operands[operand], position, block);
}

static uint32_t classify(struct select_walk *walk)
{
    struct selection *selection = &walk->selection;
    uint32_t open[IR_MAX_NESTING + 1], depth = 0, block = 0;
    for (uint32_t position = 0; position < walk->order.count; position++) {
        const unsigned op = instruction_at(walk, position)->op;
        if (op == IR_IF || op == IR_LOOP) {
            open[depth++] = position;
        } else if (op == IR_ELSE) {
            walk->ends[position] = open[depth - 1];
        } else if (op == IR_END_IF || op == IR_END_LOOP) {
            walk->ends[position] = open[--depth];
            walk->ends[open[depth]] = position;
        }
        block += blocks_opened_by(op);
        for (ir_value value = walk->order.items[position]; value; value = selection->plan->next_word[value]) {
            selection->values[value].block = block;
            selection->values[value].boolean = (uint8_t)select_classify_boolean(selection, value);
        }
    }
    return block + 1;
}

static void find_uses(struct select_walk *walk)
{
    struct selection *selection = &walk->selection;
    for (uint32_t position = 0, block = 0; position < walk->order.count; position++) {
        const struct ir_instruction *instruction = instruction_at(walk, position);
        const uint32_t *partner = &walk->ends[position];
        if (instruction->op == IR_ELSE) {
            note_phi_uses(walk, walk->ends[*partner], IR_PHI, 0, position, block);
        } else if (instruction->op == IR_END_IF) {
            /* What passes an empty arm is dead in the other one, so a SELECT there may take its register. */
            note_phi_uses(walk, position, IR_PHI, 1,
                          instruction_at(walk, position - 1)->op == IR_ELSE ? *partner : position, block);
        } else if (instruction->op == IR_LOOP) {
            note_phi_uses(walk, position, IR_LOOP_PHI, 0, position, block);
        } else if (instruction->op == IR_END_LOOP) {
            note_phi_uses(walk, *partner, IR_LOOP_PHI, 1, position, block);
            note_phi_uses(walk, position, IR_EXIT, 0, position, block);
        }
        ir_value held[IR_MAX_LOOKUP_OPERANDS];
        for (uint32_t i = ir_is_lookup(instruction->op) ? ir_lookup_operands(selection->program, instruction, held) : 0;
             i-- > 0;)
            note_use(selection, held[i], position, block);
        for (uint32_t i = 0; i < IR_MAX_OPERANDS && !ir_is_phi(instruction->op); i++)
            if (instruction->operands[i])
                note_use(selection, instruction->operands[i], position, block);
        for (ir_value word = walk->order.items[position];
             instruction->op == IR_STORE && (word = selection->plan->next_word[word]);)
            note_use(selection, ir_at(selection->program, word)->operands[1], position, block);
        if (instruction->op == IR_IF || instruction->op == IR_END_LOOP)
            selection->values[instruction->operands[0]].steers_only =
                ir_at(selection->program, instruction->operands[0])->op == IR_BALLOT;
        walk->block_sizes[block]++;
        block += blocks_opened_by(instruction->op);
    }
}

static void add_edge(struct vir_program *vir, uint32_t from, uint32_t to)
{
    struct vir_block *source = &vir->blocks.items[from], *target = &vir->blocks.items[to];
    source->successors[source->successor_count++] = to;
    target->predecessors[target->predecessor_count++] = from;
}

/* Opens the next block, with an edge from `predecessor`. The flags last only along a block's one way in. */
static void begin_block(struct select_walk *walk, uint32_t predecessor, uint32_t loop_depth, bool keeps_flags)
{
    struct selection *selection = &walk->selection;
    struct vir_program *vir = selection->vir;
    selection->block = vir->blocks.count++;
    selection->first_value = vir->values.count;
    selection->flags_touched = 0;
    struct vir_block *block = select_open_block(selection);
    *block = (struct vir_block){ .loop_depth = (uint16_t)loop_depth };
    const uint32_t size = walk->block_sizes[selection->block];
    LIST_RESERVE(vir->arena, &block->instructions, size + size / 4);
    if (selection->block)
        add_edge(vir, predecessor, selection->block);
    if (!keeps_flags)
        selection->a = (struct select_flag){ IR_NONE, false };
}

static void end_with_branch(struct selection *selection, ir_value condition)
{
    const struct ir_instruction *instruction = ir_at(selection->program, condition);
    const ir_value test = instruction->op == IR_BALLOT ? instruction->operands[0] : condition;
    select_open_block(selection)->inverted = select_condition_of(selection, test) != QPU_IF_A;
    select_open_block(selection)->branch_line = selection->line;
}

/* Counts the helper lanes too, but not the lanes of other quads, which might never stop. */
static void end_with_branch_of_quads(struct selection *selection, ir_value test)
{
    select_put_in_flag_a(selection, test);
    select_emit(selection, (struct vir_instruction){ .kind = VIR_LIVE_QUADS, .flags = QPU_AND_NZ, .result_count = 2 });
    selection->a = (struct select_flag){ .value = IR_NONE };
    struct vir_block *block = select_open_block(selection);
    block->helpers_steer = true;
    block->branch_line = selection->line;
}

static struct vir_operand incoming(struct selection *selection, ir_value phi, uint32_t operand)
{
    const ir_value source = ir_at(selection->program, phi)->operands[operand];
    if (ir_at(selection->program, source)->op == IR_UNDEFINED && ir_at(selection->program, phi)->op != IR_EXIT)
        return no_operand;
    return selection->values[phi].boolean ? select_truth_of(selection, source) : select_word_of(selection, source);
}

/* Puts in registers of the open block what the phis after `marker` take from it. */
static struct vir_operand *phi_sources(struct select_walk *walk, uint32_t marker, enum ir_op op, uint32_t operand)
{
    struct selection *selection = &walk->selection;
    const uint32_t count = run_length(walk, marker, op);
    struct vir_operand *sources = ARENA_UNINITIALISED(selection->scratch, struct vir_operand, count);
    for (uint32_t i = 0; i < count; i++) {
        selection->name = instruction_at(walk, marker + 1 + i)->name;
        sources[i] = select_in_register(selection, incoming(selection, walk->order.items[marker + 1 + i], operand));
    }
    return sources;
}

static void define_phi(struct selection *selection, ir_value phi, struct vir_operand operand)
{
    struct select_value *selected = &selection->values[phi];
    *(selected->boolean ? &selected->truth : &selected->word) = (struct select_copy){ operand, selected->block };
}

static void add_phis(struct select_walk *walk, uint32_t marker, enum ir_op op, const struct vir_operand *first,
                     const struct vir_operand *second)
{
    struct selection *selection = &walk->selection;
    for (uint32_t i = 0, count = run_length(walk, marker, op); i < count; i++) {
        selection->name = instruction_at(walk, marker + 1 + i)->name;
        const struct vir_phi phi = { select_new_value(selection), { first[i], second ? second[i] : no_operand } };
        LIST_PUSH(selection->vir->arena, &select_open_block(selection)->phis, phi);
        define_phi(selection, walk->order.items[marker + 1 + i], vir_value_operand(phi.result));
    }
}

/* The branch that closes a divergent loop tests the next round's mask, which can so stay in the flag. */
static ir_value find_mask(const struct select_walk *walk, uint32_t loop)
{
    const struct ir_instruction *again =
        ir_at(walk->selection.program, instruction_at(walk, walk->ends[loop])->operands[0]);
    const uint32_t count = run_length(walk, loop, IR_LOOP_PHI);
    const ir_value last = count ? walk->order.items[loop + count] : IR_NONE;
    return last && again->op == IR_BALLOT && ir_at(walk->selection.program, last)->operands[1] == again->operands[0]
               ? last
               : IR_NONE;
}

static void begin_loop(struct select_walk *walk, uint32_t position, uint32_t depth)
{
    struct selection *selection = &walk->selection;
    const struct vir_operand *first = phi_sources(walk, position, IR_LOOP_PHI, 0);
    const ir_value mask = find_mask(walk, position);
    if (mask)
        select_put_in_flag_a(selection, ir_at(selection->program, mask)->operands[0]);
    begin_block(walk, selection->block, depth + 1, false);
    selection->a.value = mask;
    *++walk->open = (struct select_construct){ .position = position, .head = selection->block, .mask = mask };
    add_phis(walk, position, IR_LOOP_PHI, first, NULL);
}

static void end_loop(struct select_walk *walk, uint32_t position, uint32_t depth)
{
    struct selection *selection = &walk->selection;
    struct vir_program *vir = selection->vir;
    const struct select_construct *loop = walk->open--;
    const struct vir_operand *next = phi_sources(walk, loop->position, IR_LOOP_PHI, 1);
    struct vir_block *header = &vir->blocks.items[loop->head];
    for (uint32_t i = 0; i < header->phis.count; i++)
        header->phis.items[i].sources[1] = next[i];
    const struct vir_operand *results = phi_sources(walk, position, IR_EXIT, 0);
    if (loop->mask)
        select_put_in_flag_a(selection, ir_at(selection->program, loop->mask)->operands[1]);
    const struct ir_instruction *end = instruction_at(walk, position);
    if ((end->flags & LOWERED_FOR_HELPERS) && ir_at(selection->program, end->operands[0])->op == IR_BALLOT)
        end_with_branch_of_quads(selection, ir_at(selection->program, end->operands[0])->operands[0]);
    else
        end_with_branch(selection, end->operands[0]);
    const uint32_t latch = selection->block;
    begin_block(walk, latch, depth, true);
    add_edge(vir, selection->block, loop->head);
    begin_block(walk, latch, depth - 1, true);
    for (uint32_t i = run_length(walk, position, IR_EXIT); i-- > 0;)
        define_phi(selection, walk->order.items[position + 1 + i], results[i]);
}

static void select_control(struct select_walk *walk, uint32_t position)
{
    struct selection *selection = &walk->selection;
    const struct ir_instruction *instruction = instruction_at(walk, position);
    const uint32_t block = selection->block, depth = select_open_block(selection)->loop_depth;
    if (instruction->op == IR_IF) {
        *++walk->open = (struct select_construct){ .position = position, .head = block };
        end_with_branch(selection, instruction->operands[0]);
        /* An arm that only helper lanes take may still make what a derivative reads. */
        select_open_block(selection)->helpers_steer =
            (instruction->flags & LOWERED_FOR_HELPERS) &&
            ir_at(selection->program, instruction->operands[0])->op == IR_BALLOT;
        begin_block(walk, block, depth, true);
    } else if (instruction->op == IR_ELSE) {
        walk->open->from_then = phi_sources(walk, walk->ends[walk->open->position], IR_PHI, 0);
        walk->open->then_end = block;
        begin_block(walk, walk->open->head, depth, false);
    } else if (instruction->op == IR_END_IF) {
        const struct vir_operand *from_else = phi_sources(walk, position, IR_PHI, 1);
        begin_block(walk, walk->open->then_end, depth, false);
        add_edge(selection->vir, block, selection->block);
        add_phis(walk, position, IR_PHI, walk->open--->from_then, from_else);
    } else if (instruction->op == IR_LOOP) {
        begin_loop(walk, position, depth);
    } else if (instruction->op == IR_END_LOOP) {
        end_loop(walk, position, depth);
    }
}

static void select_instruction(struct select_walk *walk, uint32_t position)
{
    struct selection *selection = &walk->selection;
    const ir_value value = walk->order.items[position];
    const struct ir_instruction *instruction = instruction_at(walk, position);
    const struct select_value *selected = &selection->values[value];
    selection->position = position;
    selection->line = instruction->line ? instruction->line : selection->line;
    selection->name = instruction->name;
    if (ir_op_is(instruction->op, IR_IS_CONTROL))
        select_control(walk, position);
    else if (ir_op_is(instruction->op, IR_IS_MEMORY))
        select_access(selection, value);
    else if (ir_is_lookup(instruction->op))
        select_image_access(selection, value);
    else if (ir_is_for_graphics(instruction->op))
        select_stage_instruction(selection, value);
    else if (ir_op_is(instruction->op, IR_IS_EFFECT))
        select_emit(selection,
                    (struct vir_instruction){ .kind = instruction->op == IR_BARRIER ? VIR_BARRIER : VIR_FENCE });
    else if (selected->boolean != BOOLEAN_NONE)
        select_boolean(selection, value);
    else if (!selected->steers_only || selected->use_count > 1)
        select_computation(selection, value);
}

uint32_t select_new_payload(struct selection *selection, uint8_t fixed)
{
    const uint32_t value = select_new_value(selection);
    selection->vir->values.items[value].fixed = fixed;
    return value;
}

void select_instructions(const struct plan *plan, index_list order, const uint8_t *roles, const struct target *target,
                         struct arena *arena, struct vir_program *vir)
{
    struct arena *scratch = arena_child(arena);
    *vir = (struct vir_program){ .target = target,
                                 .arena = arena,
                                 .stage = plan->program->module->stage,
                                 .uses_quads = plan->program->module->graphics.uses_quads };
    struct select_walk walk = {
        .selection = { .plan = plan,
                       .program = plan->program,
                       .roles = roles,
                       .vir = vir,
                       .scratch = scratch,
                       .values = ARENA_ARRAY(scratch, struct select_value, plan->program->instructions.count) },
        .order = order,
        .ends = ARENA_UNINITIALISED(scratch, uint32_t, order.count),
        .open = ARENA_UNINITIALISED(scratch, struct select_construct, IR_MAX_NESTING + 1),
    };
    struct selection *selection = &walk.selection;
    const uint32_t block_count = classify(&walk);
    walk.block_sizes = ARENA_ARRAY(scratch, uint32_t, block_count);
    find_uses(&walk);
    LIST_RESERVE(arena, &vir->blocks, block_count);
    LIST_RESERVE(arena, &vir->values, order.count + order.count / 2 + 2);
    LIST_RESERVE(scratch, &selection->makers, vir->values.capacity);
    if (vir->stage == STAGE_COMPUTE) {
        selection->payload_group = select_new_payload(selection, target->payload_group);
        selection->payload_index = select_new_payload(selection, target->payload_index);
    } else {
        select_stage_payloads(selection);
    }
    begin_block(&walk, 0, 0, false);
    if (selection->stage)
        select_begin_stage(selection, order);
    for (uint32_t position = 0; position < order.count; position++)
        select_instruction(&walk, position);
    if (selection->stage)
        select_end_stage(selection);
    vir_remove_dead_code(vir, scratch);
    arena_destroy(scratch);
}
