/* The local arrays that the optimiser left in scratch memory, and the index that keeps each there. */
#include "compiler/report/build.h"

enum {
    FROM_CONSTANTS = 0, /* else the loop + 1 whose counter a value follows */
};

#define FROM_DATA UINT32_MAX

static bool is_counter(const struct ir_program *program, ir_value phi)
{
    const struct ir_instruction *next = ir_at(program, ir_at(program, phi)->operands[1]);
    return !ir_op_is(next->op, IR_IS_MEMORY | IR_IS_CONTROL) && next->operands[0] == phi &&
           ir_at(program, next->operands[1])->op == IR_CONSTANT;
}

/* By value: what it is made from. */
static const uint32_t *find_origins(const struct ir_program *program, struct arena *arena)
{
    uint32_t *origins = ARENA_ARRAY(arena, uint32_t, program->instructions.count);
    for (ir_value value = 1, loop = 0; value < program->instructions.count; value++) {
        const struct ir_instruction *instruction = ir_at(program, value);
        const uint32_t operand_count = ir_ops[instruction->op].operand_count;
        if (instruction->op == IR_LOOP)
            loop = value;
        if (instruction->op == IR_LOOP_PHI && is_counter(program, value))
            origins[value] = max_u32(loop + 1, origins[instruction->operands[0]]);
        else if (ir_op_is(instruction->op, IR_IS_PURE) && operand_count)
            for (uint32_t o = 0; o < operand_count; o++)
                origins[value] = max_u32(origins[value], origins[instruction->operands[o]]);
        else if (instruction->op != IR_CONSTANT)
            origins[value] = FROM_DATA;
    }
    return origins;
}

void report_list_arrays(const struct attempt *attempt, struct arena *arena, struct spill_report *report)
{
    const struct ir_program *program = &attempt->preparation->optimised;
    const uint32_t *origins = find_origins(program, attempt->arena);
    uint32_t *listed = ARENA_ARRAY(attempt->arena, uint32_t, program->module->objects.count); /* + 1 */
    for (ir_value value = 1; value < program->instructions.count; value++) {
        const struct ir_instruction *access = ir_at(program, value);
        if (!ir_op_is(access->op, IR_IS_MEMORY) ||
            program->module->objects.items[access->object].space != IR_SPACE_LOCAL)
            continue;
        const struct ir_object *object = &program->module->objects.items[access->object];
        if (!listed[access->object]) {
            const char *name = object->name ? arena_string(arena, object->name, strlen(object->name)) : NULL;
            LIST_PUSH(arena, &report->arrays, { .name = name, .bytes = object->bytes, .counter_line = REPORT_NONE });
            listed[access->object] = report->arrays.count;
        }
        struct report_array *array = &report->arrays.items[listed[access->object] - 1];
        *(access->op == IR_LOAD ? &array->loads : &array->stores) += 1;
        /* An index from data is the deeper cause: unrolling would not mend it. */
        const uint32_t origin = origins[access->operands[0]];
        if (origin != FROM_CONSTANTS && (!array->line || (origin == FROM_DATA && array->counter_line != REPORT_NONE))) {
            array->line = access->line;
            array->counter_line = origin == FROM_DATA ? REPORT_NONE : ir_at(program, origin - 1)->line;
        }
    }
}
