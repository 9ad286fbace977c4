/* The IR as text, for `--dump ir`. Floating values are written where they are used. */
#include "compiler/ir/ir.h"

static const char *const space_names[] = {
    [IR_SPACE_LOCAL] = "local", [IR_SPACE_SHARED] = "shared", [IR_SPACE_BUFFER] = "buffer",    [IR_SPACE_PUSH] = "push",
    [IR_SPACE_TABLE] = "table", [IR_SPACE_IMAGE] = "image",   [IR_SPACE_ADDRESSED] = "memory",
};

static const char *const atomic_names[] = {
    [IR_ATOMIC_ADD] = "add",
    [IR_ATOMIC_SUBTRACT] = "subtract",
    [IR_ATOMIC_EXCHANGE] = "exchange",
    [IR_ATOMIC_COMPARE_EXCHANGE] = "compare_exchange",
    [IR_ATOMIC_MIN_UNSIGNED] = "min_unsigned",
    [IR_ATOMIC_MAX_UNSIGNED] = "max_unsigned",
    [IR_ATOMIC_MIN_SIGNED] = "min_signed",
    [IR_ATOMIC_MAX_SIGNED] = "max_signed",
    [IR_ATOMIC_AND] = "and",
    [IR_ATOMIC_OR] = "or",
    [IR_ATOMIC_XOR] = "xor",
};

static void print_number(uint32_t bits, struct text *text)
{
    if (bits + 256 < 65536)
        text_printf(text, "%d", (int)bits);
    else
        text_printf(text, "0x%x", bits);
}

static void print_value(const struct ir_program *program, ir_value value, struct text *text)
{
    const struct ir_instruction *maker = ir_at(program, value);
    if (maker->op == IR_CONSTANT)
        print_number(maker->immediate, text);
    else if (maker->op == IR_UNIFORM)
        text_printf(text, "%s[%u]",
                    maker->detail < UNIFORM_KIND_COUNT ? kernel_uniform_names[maker->detail].name : "scratch_words",
                    maker->immediate);
    else if (maker->op == IR_UNDEFINED)
        text_printf(text, "undefined");
    else
        text_printf(text, "%%%u", value);
}

static void print_place(const struct ir_program *program, const struct ir_instruction *access, struct text *text)
{
    const struct ir_object *object = &program->module->objects.items[access->object];
    if (access->op == IR_ATOMIC)
        text_printf(text, " %s", atomic_names[access->detail]);
    else if (access->detail != 4)
        text_printf(text, "%u", 8u * access->detail);
    text_printf(text, " %s%u[", space_names[object->space], access->object);
    if (!ir_is_constant(program, access->operands[0], 0)) {
        print_value(program, access->operands[0], text);
        text_printf(text, " + ");
    }
    print_number(access->immediate, text);
    text_printf(text, "]");
}

/* What `detail` and `immediate` say of a lookup or of an op for graphics. */
static void print_details(const struct ir_instruction *instruction, struct text *text)
{
    static const char *const stage_values[IR_STAGE_VALUE_COUNT] = { "column", "row",      "x",      "y",         "z",
                                                                    "w",      "reversed", "sample", "invocation" };
    static const char *const fragment_ops[] = { "derivative_x", "derivative_y", "alpha_to_coverage" };
    const unsigned op = instruction->op;
    if (ir_is_lookup(op))
        text_printf(text, " image%u lookup%u", instruction->object, instruction->immediate);
    if (op == IR_TEXEL)
        text_printf(text, " word%u", instruction->detail);
    else if (op == IR_IMAGE_ATOMIC)
        text_printf(text, " %s", atomic_names[instruction->detail]);
    else if (op == IR_INPUT || op == IR_OUTPUT)
        text_printf(text, " slot%u.%u", instruction->immediate, instruction->detail);
    else if (op == IR_STAGE_VALUE || op == IR_FRAGMENT_OP)
        text_printf(text, " %s", (op == IR_STAGE_VALUE ? stage_values : fragment_ops)[instruction->detail]);
    else if (op == IR_TILE_WRITE)
        text_printf(text, ".%02x", instruction->immediate);
}

static void print_operands(const struct ir_program *program, const struct ir_instruction *instruction,
                           struct text *text)
{
    const bool access = ir_op_is(instruction->op, IR_IS_MEMORY);
    if (access)
        print_place(program, instruction, text);
    print_details(instruction, text);
    for (unsigned i = access; i < IR_MAX_OPERANDS; i++) {
        if (instruction->operands[i] == IR_NONE)
            continue;
        text_printf(text, "%s", i == IR_PREDICATE ? " where " : i ? ", " : " ");
        print_value(program, instruction->operands[i], text);
    }
    if (instruction->op == IR_GROUP_ID)
        text_printf(text, " %u", instruction->immediate);
    if (instruction->op >= IR_REDUCE && instruction->op <= IR_EXCLUSIVE_SCAN)
        text_printf(text, " by %s", ir_ops[instruction->detail].name);
    if (instruction->op == IR_REDUCE)
        text_printf(text, " over %u", instruction->immediate);
    text_printf(text, "%s%s", instruction->flags & IR_EXACT ? " exact" : "",
                instruction->flags & IR_VOLATILE ? " volatile" : "");
}

static void print_remarks(const struct ir_program *program, const struct ir_instruction *instruction, struct text *text)
{
    const char *name = instruction->name ? program->module->objects.items[instruction->name].name : NULL;
    const bool bounded = ir_has_result(instruction->op) && instruction->maximum < 1u << 31;
    if (name || bounded || instruction->line)
        text_printf(text, "  ;");
    if (name)
        text_printf(text, " %s", name);
    if (bounded)
        text_printf(text, " <= %u", instruction->maximum);
    if (instruction->line)
        text_printf(text, " line %u", instruction->line);
}

static void print_line(const struct ir_program *program, ir_value value, int *depth, struct text *text)
{
    const struct ir_instruction *instruction = ir_at(program, value);
    const unsigned op = instruction->op;
    if (op == IR_NOP || ir_op_is(op, IR_IS_FLOATING))
        return;
    *depth -= op == IR_ELSE || op == IR_END_IF || op == IR_END_LOOP;
    text_printf(text, "%*s", 2 * *depth, "");
    *depth += op == IR_IF || op == IR_ELSE || op == IR_LOOP;
    if (ir_has_result(op))
        text_printf(text, "%%%u = ", value);
    text_printf(text, "%s", ir_ops[op].name);
    print_operands(program, instruction, text);
    print_remarks(program, instruction, text);
    text_printf(text, "\n");
}

void ir_print(const struct ir_program *program, struct text *text)
{
    int depth = 0;
    for (ir_value value = 1; value < program->instructions.count; value++)
        print_line(program, value, &depth, text);
}

void ir_print_in_order(const struct ir_program *program, index_list order, struct text *text)
{
    int depth = 0;
    for (uint32_t position = 0; position < order.count; position++)
        print_line(program, order.items[position], &depth, text);
}
