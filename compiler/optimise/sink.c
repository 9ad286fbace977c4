/* Moves a pure instruction into the one arm that uses its value, where that holds no more registers on the way. */
#include "compiler/optimise/motion.h"

/* The first and last places that use a value. */
struct sink_span {
    ir_value first, last;
};

/* The arm directly below `scope` that holds all of the span, or IR_NONE. */
static ir_value arm_holding(const struct outline *source, ir_value scope, struct sink_span span)
{
    ir_value arm = source->places[span.first].scope;
    while (arm > scope && source->places[arm].scope != scope)
        arm = source->places[arm].scope;
    if (arm <= scope || source->code[arm].op == IR_LOOP || span.last >= outline_partner(source, arm))
        return IR_NONE;
    return arm;
}

static bool lengthens_lives(const struct outline *source, const ir_value *live_ends, ir_value at, ir_value arm)
{
    uint32_t dying = 0;
    for (unsigned i = 0; i < IR_PREDICATE; i++) {
        const ir_value operand = source->code[at].operands[i];
        dying += source->code[operand].op > IR_UNIFORM && live_ends[operand] < arm;
    }
    return dying > 1;
}

bool motion_plan_sinking(const struct optimise_pass *pass, const ir_value *live_ends, ir_value *anchors)
{
    const struct outline *source = &pass->source;
    struct sink_span *spans = ARENA_ARRAY(pass->scratch, struct sink_span, source->count);
    bool moved = false;
    /* A loop phi's next value comes after it, and must stay where it is. */
    for (ir_value at = 1; at < source->count && source->loop_count; at++)
        if (source->code[at].op == IR_LOOP_PHI && source->places[at].uses)
            spans[source->code[at].operands[1]].last = source->count;
    for (ir_value at = source->count - 1; at > 0; at--) {
        const struct ir_instruction *instruction = &source->code[at];
        if (!outline_is_work(source, at))
            continue;
        if (ir_op_is(instruction->op, IR_IS_PURE) && anchors[at] == 0 && spans[at].first > at) {
            const ir_value arm = arm_holding(source, source->places[at].scope, spans[at]);
            if (arm != IR_NONE && !lengthens_lives(source, live_ends, at, arm)) {
                anchors[at] = arm + 1;
                moved = true;
            }
        }
        const ir_value place = anchors[at] ? anchors[at] : at;
        for (unsigned i = 0; i < IR_PREDICATE; i++) {
            struct sink_span *span = &spans[instruction->operands[i]];
            span->first = span->first ? min_u32(span->first, place) : place;
            span->last = max_u32(span->last, place);
        }
    }
    return moved;
}
