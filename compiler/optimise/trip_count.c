/* Counts a loop's rounds by running the few instructions that its test depends on, on intervals.
 *
 * For `for (i = index; i < 256; i += 64)` in a workgroup of 64, i is [0, 63], then [64, 127], and so on. After the
 * fourth round the test is false for the whole interval, and before it true, so there are exactly four. Where the test
 * could go either way, the least and the most rounds differ. */
#include "compiler/ir/fold.h"
#include "compiler/optimise/induction.h"

enum {
    MAX_NODES = 32,
    MAX_DEPTH = 5,
    UNKNOWN_NODE = 0,
};

/* Unsigned, with both ends included. */
struct interval {
    uint32_t low, high;
    bool folds; /* in an unrolled copy of the round, the builder will find this one word too */
};

struct slice_node {
    ir_value value;
    uint8_t op; /* IR_NOP for one whose interval is the same in every round */
    uint8_t inputs[3];
    struct interval now, next;
};

/* Each node follows its inputs, except that a phi's next value may come later. */
struct slice {
    struct rewriter *rewriter;
    ir_value loop;
    bool is_mapped;
    bool needs_folding; /* as in the trip count */
    uint32_t count;
    struct slice_node nodes[MAX_NODES];
};

static const struct interval any_word = { .high = UINT32_MAX }, either = { .high = 1 };

static struct interval between(uint32_t low, uint32_t high)
{
    return (struct interval){ .low = low, .high = high };
}

static struct interval interval_of(const struct ir_instruction *maker)
{
    if (maker->op == IR_CONSTANT)
        return (struct interval){ .low = maker->immediate, .high = maker->immediate, .folds = true };
    return between(0, maker->maximum);
}

static struct interval interval_before(const struct slice *slice, ir_value value)
{
    struct rewriter *rewriter = slice->rewriter;
    if (!slice->is_mapped)
        return interval_of(&rewriter->source.code[value]);
    value = mapped(rewriter, value);
    return interval_of(ir_at(&rewriter->builder.program, value));
}

static uint8_t add_node(struct slice *slice, ir_value value, unsigned depth)
{
    const struct outline *source = &slice->rewriter->source;
    const struct ir_instruction *maker = &source->code[value];
    for (uint32_t i = 0; i < slice->count; i++)
        if (slice->nodes[i].value == value)
            return (uint8_t)i;
    struct slice_node node = { .value = value, .now = interval_of(maker) };
    if (outline_precedes(source, value, slice->loop)) {
        node.now = interval_before(slice, value);
    } else if (maker->op == IR_LOOP_PHI) {
        node.op = IR_LOOP_PHI;
        node.now = interval_before(slice, maker->operands[0]);
    } else if (maker->op == IR_PHI && depth > 0) {
        node.op = IR_SELECT;
        node.inputs[0] = add_node(slice, source->code[outline_partner(source, value)].operands[0], depth - 1);
        for (unsigned i = 0; i < 2; i++)
            node.inputs[1 + i] = add_node(slice, maker->operands[i], depth - 1);
    } else if (ir_is_computation(maker->op) && depth > 0) {
        node.op = maker->op;
        /* The later operand first: a test that rotation put last must not be crowded out. */
        for (unsigned i = ir_ops[maker->op].operand_count; i-- > 0;)
            node.inputs[i] = add_node(slice, maker->operands[i], depth - 1);
    }
    if (slice->count == MAX_NODES)
        return UNKNOWN_NODE;
    slice->nodes[slice->count] = node;
    return (uint8_t)slice->count++;
}

static struct interval compare(struct interval a, struct interval b)
{
    return between(a.high < b.low, a.low < b.high);
}

static struct interval unless_wrapped(uint64_t low, uint64_t high)
{
    return low >> 32 == high >> 32 ? between((uint32_t)low, (uint32_t)high) : any_word;
}

static struct interval biased(struct interval a)
{
    return unless_wrapped(a.low + UINT64_C(0x80000000), a.high + UINT64_C(0x80000000));
}

static struct interval choose(struct interval condition, struct interval a, struct interval b)
{
    if (condition.low == 0 && condition.high != 0)
        return between(min_u32(a.low, b.low), max_u32(a.high, b.high));
    struct interval chosen = condition.low ? a : b;
    chosen.folds &= condition.folds;
    return chosen;
}

static struct interval evaluate(struct slice *slice, enum ir_op op, struct interval a, struct interval b,
                                struct interval c)
{
    const bool exact_b = ir_ops[op].operand_count < 2 || b.low == b.high;
    const bool folds = a.folds && (ir_ops[op].operand_count < 2 || b.folds), is_float = op >= IR_FLOAT_EQUAL;
    if (op == IR_SELECT)
        return choose(a, b, c);
    if (is_float ? folds : a.low == a.high && exact_b) {
        const uint32_t bits = ir_fold(op, a.low, b.low, 0);
        slice->needs_folding |= is_float;
        return (struct interval){ .low = bits, .high = bits, .folds = folds };
    }
    const bool booleans = a.high <= 1 && b.high <= 1;
    switch (op) {
    case IR_ADD:
        return unless_wrapped((uint64_t)a.low + b.low, (uint64_t)a.high + b.high);
    case IR_SHIFT_LEFT:
        return exact_b ? unless_wrapped((uint64_t)a.low << (b.low & 31), (uint64_t)a.high << (b.low & 31)) : any_word;
    case IR_SHIFT_RIGHT:
        return exact_b ? between(a.low >> (b.low & 31), a.high >> (b.low & 31)) : any_word;
    case IR_AND:
        return between(booleans ? a.low & b.low : 0, min_u32(a.high, b.high));
    case IR_OR:
        return booleans ? between(a.low | b.low, a.high | b.high) : any_word;
    case IR_XOR:
        return booleans ? either : any_word;
    case IR_EQUAL:
        return between(0, a.low <= b.high && b.low <= a.high);
    case IR_LESS_UNSIGNED:
        return compare(a, b);
    case IR_LESS_SIGNED:
        return compare(biased(a), biased(b));
    default:
        return op >= IR_FLOAT_EQUAL && op <= IR_FLOAT_LESS_EQUAL ? either : any_word;
    }
}

/* Runs one round, and says whether any phi changed. */
static bool run_round(struct slice *slice, uint8_t test, struct interval *again)
{
    struct slice_node *nodes = slice->nodes, *end = nodes + slice->count;
    bool moved = false;
    for (struct slice_node *node = nodes; node < end; node++)
        if (node->op != IR_NOP && node->op != IR_LOOP_PHI)
            node->now = evaluate(slice, node->op, nodes[node->inputs[0]].now, nodes[node->inputs[1]].now,
                                 nodes[node->inputs[2]].now);
    *again = nodes[test].now;
    for (struct slice_node *node = nodes; node < end; node++)
        node->next = node->op == IR_LOOP_PHI ? nodes[node->inputs[0]].now : node->now;
    for (struct slice_node *node = nodes; node < end; node++) {
        moved |= node->now.low != node->next.low || node->now.high != node->next.high;
        node->now = node->next;
    }
    return moved;
}

/* The usual test, counter + step < bound, needs no running. */
static bool count_steps(const struct slice *slice, uint8_t test, struct trip_count *trips)
{
    const struct slice_node *comparison = &slice->nodes[test], *sum = &slice->nodes[comparison->inputs[0]];
    const struct slice_node *bound = &slice->nodes[comparison->inputs[1]];
    const struct slice_node *counter = &slice->nodes[sum->inputs[0]], *step = &slice->nodes[sum->inputs[1]];
    if ((comparison->op != IR_LESS_UNSIGNED && comparison->op != IR_LESS_SIGNED) || sum->op != IR_ADD ||
        counter->op != IR_LOOP_PHI || counter->inputs[0] != comparison->inputs[0] || step->op != IR_NOP ||
        bound->op != IR_NOP || step->now.low == 0 ||
        (uint64_t)max_u32(counter->now.high, bound->now.high) + step->now.high > INT32_MAX)
        return false;
    trips->least = max_u32(divide_up(bound->now.low - min_u32(bound->now.low, counter->now.high), step->now.high), 1);
    trips->most = max_u32(divide_up(bound->now.high - min_u32(bound->now.high, counter->now.low), step->now.low), 1);
    return true;
}

struct trip_count induction_trip_count(struct rewriter *rewriter, ir_value loop, uint32_t limit, bool is_mapped)
{
    const struct outline *source = &rewriter->source;
    struct slice slice = { .rewriter = rewriter, .loop = loop, .is_mapped = is_mapped, .count = 1 };
    slice.nodes[UNKNOWN_NODE].now = any_word;
    const uint8_t test = add_node(&slice, source->code[outline_partner(source, loop)].operands[0], MAX_DEPTH);
    for (uint32_t i = 0; i < slice.count; i++)
        if (slice.nodes[i].op == IR_LOOP_PHI)
            slice.nodes[i].inputs[0] = add_node(&slice, source->code[slice.nodes[i].value].operands[1], MAX_DEPTH);
    struct trip_count trips = { 0 };
    if (count_steps(&slice, test, &trips))
        return trips;
    for (uint32_t round = 1; round <= limit && (trips.least == 0 || round <= trips.least + MAX_UNCERTAIN_ROUNDS);
         round++) {
        struct interval again;
        const bool moved = run_round(&slice, test, &again);
        if (again.low == 0 && trips.least == 0)
            trips.least = round;
        if (again.high == 0)
            trips.most = round;
        if (again.high == 0 || !moved)
            break;
    }
    trips.needs_folding = slice.needs_folding;
    return trips;
}
