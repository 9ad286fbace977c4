/* The last pass: it copies the live code, each instruction to the place that the plans for motion give it. */
#include "compiler/optimise/motion.h"
#include "compiler/optimise/optimise.h"

/* Where the operand is read: a phi reads at the edge that the value comes from. */
static ir_value place_of_use(const struct outline *source, ir_value at, unsigned operand)
{
    const unsigned op = source->code[at].op;
    if (!ir_is_phi(op))
        return at;
    const ir_value start = outline_partner(source, at), next = outline_partner(source, start);
    if (op == IR_PHI)
        return operand ? outline_partner(source, next) : next;
    return op == IR_LOOP_PHI && operand == 0 ? start : next;
}

ir_value *motion_live_ends(const struct outline *source, struct arena *arena)
{
    ir_value *ends = ARENA_ARRAY(arena, ir_value, source->count);
    ir_value *loops = ARENA_UNINITIALISED(arena, ir_value, source->depth + 1);
    uint32_t depth = 0;
    for (ir_value at = 1; at < source->count; at++) {
        const struct ir_instruction *instruction = &source->code[at];
        if (!outline_is_work(source, at))
            continue;
        for (unsigned i = 0; i < IR_PREDICATE && instruction->operands[i] != IR_NONE; i++) {
            const ir_value operand = instruction->operands[i];
            ir_value end = place_of_use(source, at, i);
            if (end <= ends[operand])
                continue;
            for (uint32_t level = depth; level > 0 && loops[level] > operand && loops[level] < end; level--)
                end = outline_partner(source, loops[level]);
            ends[operand] = end;
        }
        if (instruction->op == IR_LOOP)
            loops[++depth] = at;
        depth -= instruction->op == IR_END_LOOP;
    }
    return ends;
}

/* A floating operand goes along with its user. */
static void anchor_floating(const struct outline *source, ir_value *anchors)
{
    for (ir_value at = 1; at < source->count; at++) {
        for (unsigned i = 0; i < IR_PREDICATE && anchors[at] && anchors[at] < at; i++) {
            const ir_value operand = source->code[at].operands[i];
            if (operand > anchors[at] && ir_op_is(source->code[operand].op, IR_IS_FLOATING))
                anchors[operand] = anchors[operand] ? min_u32(anchors[operand], anchors[at]) : anchors[at];
        }
    }
}

static ir_value opening_if(const struct outline *source, ir_value arm)
{
    return source->code[arm].op == IR_ELSE ? outline_partner(source, outline_partner(source, arm)) : arm;
}

static ir_value *plan_motion(struct optimise_pass *pass)
{
    const struct outline *source = &pass->source;
    ir_value *anchors = ARENA_ARRAY(pass->scratch, ir_value, source->count);
    if (source->depth == 0 || !(pass->allowed & OPTIMISE_CODE_MOTION))
        return anchors;
    const ir_value *live_ends = motion_live_ends(source, pass->scratch);
    const bool hoisted = motion_plan_hoisting(pass, live_ends, anchors);
    if (motion_plan_sinking(pass, live_ends, anchors) || hoisted)
        pass->applied |= OPTIMISE_CODE_MOTION;
    if (hoisted)
        anchor_floating(source, anchors);
    return anchors;
}

void motion_apply(const struct outline *source, const ir_value *anchors, struct ir_program *result, struct arena *arena,
                  struct arena *scratch)
{
    /* A counting sort: `next` starts as the number anchored at each instruction, and becomes where they go. */
    ir_value *map = ARENA_ARRAY(scratch, ir_value, source->count);
    ir_value *next = ARENA_ARRAY(scratch, ir_value, source->count);
    for (ir_value at = 1; at < source->count; at++)
        if (anchors[at])
            next[anchors[at]]++;
    uint32_t count = 1;
    for (ir_value at = 1; at < source->count; at++) {
        const uint32_t anchored = next[at];
        next[at] = count;
        count += anchored;
        if (source->places[at].uses && !anchors[at])
            map[at] = count++;
    }
    for (ir_value at = 1; at < source->count; at++)
        if (anchors[at])
            map[at] = next[anchors[at]]++;

    struct ir_instruction *code = ARENA_UNINITIALISED(arena, struct ir_instruction, count);
    code[0] = source->code[0];
    for (ir_value at = 1; at < source->count; at++) {
        if (!map[at])
            continue;
        code[map[at]] = source->code[at];
        for (unsigned i = 0; i < IR_PREDICATE; i++)
            code[map[at]].operands[i] = map[source->code[at].operands[i]];
    }
    *result = (struct ir_program){ .module = result->module, .instructions = { code, count, count } };
}

static void lift_operand(const struct outline *source, ir_value *anchors, ir_value at, unsigned index)
{
    const ir_value operand = source->code[at].operands[index];
    if (source->code[operand].op <= IR_UNIFORM)
        return;
    const ir_value use = anchors[at] ? anchors[at] : place_of_use(source, at, index);
    for (ir_value arm = source->places[anchors[operand] ? anchors[operand] : operand].scope;
         arm && (use <= arm || use > outline_partner(source, arm)); arm = source->places[arm].scope)
        anchors[operand] = opening_if(source, arm);
}

void motion_lift_revived(struct ir_program *program, struct arena *arena, struct arena *scratch)
{
    struct outline outline;
    outline_structure(&outline, program, scratch);
    ir_value *anchors = ARENA_ARRAY(scratch, ir_value, outline.count);
    /* Each value's users are seen before it is, so the loop phis come first. */
    for (ir_value at = 1; at < outline.count && outline.loop_count; at++)
        if (outline.code[at].op == IR_LOOP_PHI)
            lift_operand(&outline, anchors, at, 1);
    for (ir_value at = outline.count - 1; at > 0; at--)
        for (unsigned i = 0; i < IR_PREDICATE && outline.code[at].operands[i] != IR_NONE; i++)
            lift_operand(&outline, anchors, at, i);
    anchor_floating(&outline, anchors);
    motion_apply(&outline, anchors, program, arena, scratch);
}

bool optimise_place(struct optimise_pass *pass)
{
    pass->result.module = pass->module;
    motion_apply(&pass->source, plan_motion(pass), &pass->result, pass->arena, pass->scratch);
    return true;
}
