/* Finds which values differ between the guests of a lane, how long each lives, and where the barriers are. */
#include "compiler/optimise/guests.h"

/* A chain of loop phis takes a sweep for each link. After this many, all count as differing. */
enum {
    MOST_SWEEPS = 8
};

static bool differs_by_itself(const struct ir_module *module, const struct ir_instruction *instruction)
{
    if (instruction->op != IR_LOAD)
        return instruction->op == IR_LOCAL_INDEX ||
               !ir_op_is(instruction->op, IR_IS_PURE | IR_IS_FLOATING | IR_IS_CONTROL);
    const struct ir_object *object = &module->objects.items[instruction->object];
    return instruction->flags & IR_VOLATILE || !(object->read_only || object->space == IR_SPACE_TABLE);
}

/* The IF or END_LOOP that decides which value a PHI or an EXIT gets. */
static ir_value decider_of(const struct outline *source, ir_value phi)
{
    const ir_value opening = outline_partner(source, phi);
    return source->code[phi].op == IR_PHI ? opening : outline_partner(source, opening);
}

/* Returns whether a loop's phi has changed, or will in the next sweep. */
static bool sweep(const struct outline *source, const struct ir_module *module, bool gives_up, bool *differs)
{
    for (ir_value at = 1; at < source->count; at++) {
        const struct ir_instruction *instruction = &source->code[at];
        const ir_value *operands = instruction->operands;
        differs[at] |= differs_by_itself(module, instruction) || differs[operands[0]] || differs[operands[1]] ||
                       differs[operands[2]] || (instruction->op == IR_LOOP_PHI && gives_up) ||
                       ((instruction->op == IR_PHI || instruction->op == IR_EXIT) && differs[decider_of(source, at)]);
    }
    for (ir_value at = 1; at < source->count; at++)
        if (source->code[at].op == IR_LOOP_PHI && !differs[at] && differs[source->code[at].operands[1]])
            return true;
    return false;
}

/* A lookup's IR_OPERANDS is made anew where it is used, so what it holds lives as long as it does. */
static ir_value *find_last_uses(const struct outline *source, struct arena *arena)
{
    ir_value *last_use = ARENA_ARRAY(arena, ir_value, source->count);
    for (ir_value at = source->count; at-- > 1;) {
        const struct ir_instruction *user = &source->code[at];
        for (unsigned i = 0; i < IR_PREDICATE && source->places[at].uses; i++) {
            const bool is_next = user->op == IR_LOOP_PHI && i == 1;
            const ir_value place = is_next                   ? outline_partner(source, outline_partner(source, at))
                                   : user->op == IR_OPERANDS ? last_use[at]
                                                             : at;
            last_use[user->operands[i]] = max_u32(last_use[user->operands[i]], place);
        }
    }
    return last_use;
}

struct guest_facts guests_survey(const struct outline *source, const struct ir_module *module, struct arena *arena)
{
    const struct guest_facts facts = { .differs = ARENA_ARRAY(arena, bool, source->count),
                                       .last_use = find_last_uses(source, arena),
                                       .barriers_before = ARENA_ARRAY(arena, uint32_t, source->count + 1) };
    for (uint32_t sweeps = 1; sweep(source, module, sweeps >= MOST_SWEEPS, facts.differs);)
        sweeps++;
    for (ir_value at = 0; at < source->count; at++)
        facts.barriers_before[at + 1] = facts.barriers_before[at] + (source->code[at].op == IR_BARRIER);
    return facts;
}
