/* Pairs the control instructions, and marks what is live from the effects backward. */
#include "compiler/optimise/outline.h"

void outline_structure(struct outline *outline, const struct ir_program *program, struct arena *arena)
{
    const struct ir_instruction *code = program->instructions.items;
    const uint32_t count = program->instructions.count;
    struct outline_place *places = ARENA_UNINITIALISED(arena, struct outline_place, count);
    *outline = (struct outline){ .code = code, .count = count, .places = places };
    ir_value scope = 0, construct = 0;
    uint32_t depth = 0;
    for (ir_value at = 0; at < count; at++) {
        const unsigned op = code[at].op;
        places[at] = (struct outline_place){ .scope = scope, .uses = 1 };
        if (op < IR_IF || op > IR_EXIT)
            continue;
        if (ir_is_phi(op)) {
            places[at].partner = construct;
        } else if (op == IR_IF || op == IR_LOOP) {
            scope = construct = at;
            outline->loop_count += op == IR_LOOP;
            outline->depth = max_u32(outline->depth, ++depth);
        } else if (op == IR_ELSE) {
            places[scope].partner = at;
            places[at] = (struct outline_place){ .scope = places[scope].scope, .partner = scope, .uses = 1 };
            scope = at;
        } else {
            construct = op == IR_END_IF ? places[scope].partner : scope;
            places[scope].partner = at;
            scope = places[scope].scope;
            places[at] = (struct outline_place){ .scope = scope, .partner = construct, .uses = 1 };
            depth--;
        }
    }
}

/* A sweep from the end to the start. What turns out live behind it waits in `late`. */
struct marker {
    struct outline *outline;
    struct arena *arena;
    ir_value sweep;
    index_list late;
};

static inline void use(struct marker *marker, ir_value value)
{
    if (marker->outline->places[value].uses++ == 0 && value > marker->sweep)
        LIST_PUSH(marker->arena, &marker->late, value);
}

static inline void use_inputs(struct marker *marker, ir_value at)
{
    const struct ir_instruction *instruction = &marker->outline->code[at];
    const struct outline_place *place = &marker->outline->places[at];
    use(marker, instruction->operands[0]);
    use(marker, instruction->operands[1]);
    if (instruction->operands[2])
        use(marker, instruction->operands[2]);
    if (place->partner)
        use(marker, place->partner);
    if (place->scope && instruction->op > IR_UNIFORM)
        use(marker, place->scope);
}

/* A loop that compares a sum with a bound is taken to end. Any other may be meant to hang. */
static bool is_counted(const struct outline *outline, ir_value end)
{
    ir_value test = outline->code[end].operands[0];
    if (outline_negated(outline, test))
        test = outline_negated(outline, test);
    const struct ir_instruction *comparison = &outline->code[test];
    if (comparison->op != IR_LESS_SIGNED && comparison->op != IR_LESS_UNSIGNED)
        return false;
    for (unsigned i = 0; i < 2; i++)
        if (outline->code[comparison->operands[i]].op == IR_ADD &&
            comparison->operands[i] > outline_partner(outline, end))
            return true;
    return false;
}

void outline_uses(struct outline *outline, struct arena *arena)
{
    struct marker marker = { .outline = outline, .arena = arena };
    struct outline_place *places = outline->places;
    for (ir_value at = 0; at < outline->count; at++)
        places[at].uses = 0;
    for (ir_value at = outline->count - 1; at > 0; at--) {
        const struct ir_instruction *instruction = &outline->code[at];
        const unsigned op = instruction->op;
        if (op < IR_LOAD) {
            /* The usual case: all that it needs comes before it. */
            if (places[at].uses && op > IR_UNIFORM) {
                places[instruction->operands[0]].uses++;
                places[instruction->operands[1]].uses++;
                if (op == IR_SELECT)
                    places[instruction->operands[2]].uses++;
                places[places[at].scope].uses++;
            }
            continue;
        }
        if (ir_op_is(op, IR_IS_EFFECT) || (op == IR_LOAD && instruction->flags & IR_VOLATILE) ||
            (op == IR_END_LOOP && !is_counted(outline, at)))
            places[at].uses++;
        if (places[at].uses == 0)
            continue;
        marker.sweep = at;
        use_inputs(&marker, at);
        while (marker.late.count)
            use_inputs(&marker, marker.late.items[--marker.late.count]);
    }
}
