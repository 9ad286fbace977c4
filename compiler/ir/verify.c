/* Checks the form of a program. */
#include "compiler/ir/ir.h"

struct verifier {
    const struct ir_program *program;
    struct error *error;
    ir_value *scope_of; /* the IF, ELSE or LOOP that opens the scope of each value; 0 at the top */
    bool *closed;       /* by the instruction that opens the scope */
    ir_value open[IR_MAX_NESTING + 1];
    uint32_t depth;
    unsigned header;       /* the kind of phi that may come next, or IR_NOP */
    ir_value last_arms[2]; /* the scopes of the construct that has just ended */
};

static bool fail(const struct verifier *verifier, ir_value at, const char *cause)
{
    const unsigned op = ir_at(verifier->program, at)->op;
    return error_set(verifier->error, ERROR_INTERNAL, "IR instruction %u (%s) %s", at,
                     op < IR_OP_COUNT ? ir_ops[op].name : "?", cause);
}

/* `value` must be made before `before`, in a scope that is open or is `also`. */
static bool check_use(const struct verifier *verifier, ir_value user, ir_value value, ir_value before, ir_value also)
{
    if (value == IR_NONE)
        return fail(verifier, user, "lacks an operand");
    if (value >= before)
        return fail(verifier, user, "uses a value before it is made");
    const unsigned op = ir_at(verifier->program, value)->op, user_op = ir_at(verifier->program, user)->op;
    if (!ir_has_result(op))
        return fail(verifier, user, "uses an instruction that has no result");
    if (op == IR_UNDEFINED && !ir_is_phi(user_op) && user_op != IR_SELECT)
        return fail(verifier, user, "uses an undefined value");
    if ((op == IR_OPERANDS) != ir_is_lookup(user_op) && ir_at(verifier->program, user)->operands[IR_PREDICATE] != value)
        return fail(verifier, user, "takes a lookup's operands for a word, or the reverse");
    const ir_value scope = verifier->scope_of[value];
    if (!ir_op_is(op, IR_IS_FLOATING) && verifier->closed[scope] && scope != also)
        return fail(verifier, user, "uses a value outside its scope");
    return true;
}

static bool has_operand(const struct ir_instruction *instruction, unsigned index)
{
    if (index == IR_PREDICATE)
        return ir_takes_predicate(instruction->op) && instruction->operands[index] != IR_NONE;
    if (instruction->op == IR_OPERANDS || ir_is_lookup(instruction->op))
        return index == 0 || (instruction->operands[index - 1] && instruction->operands[index]);
    if (!ir_op_is(instruction->op, IR_IS_MEMORY))
        return index < ir_ops[instruction->op].operand_count;
    if (index == 2)
        return instruction->op == IR_ATOMIC && instruction->detail == IR_ATOMIC_COMPARE_EXCHANGE;
    return index == 0 || instruction->op != IR_LOAD;
}

static bool check_operands(const struct verifier *verifier, ir_value at)
{
    const struct ir_instruction *instruction = ir_at(verifier->program, at);
    const bool leaves = instruction->op == IR_PHI || instruction->op == IR_EXIT;
    for (unsigned i = 0; i < IR_MAX_OPERANDS; i++) {
        if (!has_operand(instruction, i)) {
            if (instruction->operands[i] != IR_NONE)
                return fail(verifier, at, "has an operand too many");
        } else if (instruction->op != IR_LOOP_PHI || i == 0) {
            const ir_value before = instruction->op == IR_LOOP_PHI ? verifier->open[verifier->depth] : at;
            const ir_value value = instruction->operands[i];
            const bool floating = value < at && ir_op_is(ir_at(verifier->program, value)->op, IR_IS_FLOATING);
            if (!check_use(verifier, at, value, floating ? at : before, leaves ? verifier->last_arms[i] : 0))
                return false;
        }
    }
    return true;
}

static bool check_access(const struct verifier *verifier, ir_value at)
{
    const struct ir_instruction *access = ir_at(verifier->program, at);
    const struct ir_module *module = verifier->program->module;
    if (access->object == 0 || access->object >= module->objects.count)
        return fail(verifier, at, "names no object");
    const enum ir_space space = module->objects.items[access->object].space;
    if (access->op != IR_LOAD && (space == IR_SPACE_PUSH || space == IR_SPACE_TABLE))
        return fail(verifier, at, "writes to constant memory");
    if (access->op == IR_ATOMIC)
        return access->detail <= IR_ATOMIC_XOR || fail(verifier, at, "is no known atomic");
    const bool narrow = access->detail == 1 || access->detail == 2;
    return access->detail == 4 || (narrow && space != IR_SPACE_LOCAL) || fail(verifier, at, "has a wrong size");
}

static bool check_lookup(const struct verifier *verifier, ir_value at)
{
    const struct ir_instruction *lookup = ir_at(verifier->program, at);
    const struct ir_module *module = verifier->program->module;
    ir_value operands[IR_MAX_LOOKUP_OPERANDS];
    if (lookup->object >= module->objects.count || module->objects.items[lookup->object].space != IR_SPACE_IMAGE ||
        lookup->immediate >= module->lookups.count)
        return fail(verifier, at, "names no image or no lookup");
    return ir_lookup_operands(verifier->program, lookup, operands) ==
               module->lookups.items[lookup->immediate].operand_count ||
           fail(verifier, at, "has not one operand for each role");
}

static bool check_next_values(const struct verifier *verifier, ir_value loop, ir_value end)
{
    for (ir_value at = loop + 1; at < end; at++) {
        const struct ir_instruction *phi = ir_at(verifier->program, at);
        if (phi->op != IR_LOOP_PHI && !ir_op_is(phi->op, IR_IS_FLOATING))
            break;
        if (phi->op == IR_LOOP_PHI && !check_use(verifier, at, phi->operands[1], end, 0))
            return false;
    }
    return true;
}

static bool close_scope(struct verifier *verifier, ir_value at, unsigned opener, unsigned arm)
{
    const ir_value scope = verifier->open[verifier->depth];
    if (ir_at(verifier->program, scope)->op != opener)
        return fail(verifier, at, "closes a construct that is not open");
    if (opener == IR_LOOP && !check_next_values(verifier, scope, at))
        return false;
    verifier->closed[scope] = true;
    verifier->last_arms[arm] = scope;
    verifier->depth--;
    return true;
}

static bool follow_structure(struct verifier *verifier, ir_value at)
{
    const unsigned op = ir_at(verifier->program, at)->op;
    const ir_value scope = verifier->open[verifier->depth];
    verifier->scope_of[at] = scope;
    if (ir_op_is(op, IR_IS_FLOATING) || ir_is_phi(op))
        return true;
    verifier->header = op == IR_END_IF ? IR_PHI : op == IR_LOOP ? IR_LOOP_PHI : op == IR_END_LOOP ? IR_EXIT : IR_NOP;
    if (op == IR_END_LOOP)
        return close_scope(verifier, at, IR_LOOP, 0);
    if (op == IR_END_IF) {
        verifier->last_arms[0] = verifier->scope_of[scope]; /* an ELSE lies in the arm that it closes */
        return close_scope(verifier, at, IR_ELSE, 1);
    }
    if (op == IR_ELSE && !close_scope(verifier, at, IR_IF, 0))
        return false;
    if (op == IR_IF || op == IR_ELSE || op == IR_LOOP) {
        if (verifier->depth == IR_MAX_NESTING)
            return fail(verifier, at, "is nested too deeply");
        verifier->open[++verifier->depth] = at;
    }
    return true;
}

bool ir_verify(const struct ir_program *program, struct arena *scratch, struct error *error)
{
    const uint32_t count = program->instructions.count;
    if (count == 0 || ir_at(program, 0)->op != IR_NOP)
        return error_set(error, ERROR_INTERNAL, "the IR does not start with a nop");
    struct arena *arena = arena_child(scratch);
    struct verifier *verifier = ARENA_NEW(arena, struct verifier);
    verifier->program = program;
    verifier->error = error;
    verifier->scope_of = ARENA_ARRAY(arena, ir_value, count);
    verifier->closed = ARENA_ARRAY(arena, bool, count);
    bool good = true;
    for (ir_value at = 1; good && at < count; at++) {
        const unsigned op = ir_at(program, at)->op;
        if (op >= IR_OP_COUNT)
            good = fail(verifier, at, "is unknown");
        else if (ir_is_phi(op) && op != verifier->header)
            good = fail(verifier, at, "is not at the edge of its construct");
        else
            good = check_operands(verifier, at) && (!ir_op_is(op, IR_IS_MEMORY) || check_access(verifier, at)) &&
                   (!ir_is_lookup(op) || check_lookup(verifier, at)) && follow_structure(verifier, at);
    }
    if (good && verifier->depth)
        good = fail(verifier, verifier->open[verifier->depth], "is never closed");
    arena_destroy(arena);
    return good;
}
