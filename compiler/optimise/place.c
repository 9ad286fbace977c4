/* Copies the live code. */
#include "compiler/optimise/passes.h"

bool place_code(struct pass *pass)
{
    const struct outline *source = &pass->source;
    ir_value *map = ARENA_ARRAY(pass->scratch, ir_value, source->count);
    uint32_t count = 1;
    for (ir_value at = 1; at < source->count; at++)
        if (source->places[at].uses)
            map[at] = count++;
    struct ir_instruction *code = ARENA_UNINITIALISED(pass->arena, struct ir_instruction, count);
    code[0] = source->code[0];
    for (ir_value at = 1; at < source->count; at++) {
        if (!map[at])
            continue;
        code[map[at]] = source->code[at];
        for (unsigned i = 0; i < IR_MAX_OPERANDS; i++)
            code[map[at]].operands[i] = map[source->code[at].operands[i]];
    }
    pass->result = (struct ir_program){ .module = pass->module, .instructions = { code, count, count } };
    return true;
}
