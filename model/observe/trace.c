#include "model/observe/trace.h"

#include <stdio.h>

struct line {
    char *text;
    size_t length;
    const char *separator; /* before the next place */
};

static void add_text(struct line *line, const char *text)
{
    const size_t length = strlen(text), room = MODEL_TRACE_BYTES - 1 - line->length;
    memcpy(line->text + line->length, text, length < room ? length : room);
    line->length += length < room ? length : room;
    line->text[line->length] = '\0';
}

static void add_place(struct line *line, const char *name)
{
    add_text(line, line->separator);
    add_text(line, name);
    add_text(line, " =");
    line->separator = "; ";
}

static void add_word(struct line *line, uint32_t bits, uint32_t undefined)
{
    char digits[10] = " ?";
    const uint32_t count = undefined == UINT32_MAX ? 0 : highest_bit(bits | undefined | 1) / 4 + 1;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t shift = 4 * (count - 1 - i);
        digits[1 + i] = "0123456789abcdef?"[(undefined >> shift) & 15 ? 16 : (bits >> shift) & 15];
    }
    add_text(line, digits);
}

static void add_value(struct line *line, const char *name, const struct model_value *value)
{
    const bool is_alike = value->state == VALUE_DEFINED && model_value_is_same_in_all_lanes(value);
    add_place(line, name);
    for (uint32_t lane = 0; lane < (is_alike ? 1 : QPU_LANES); lane++)
        add_word(line, value->bits[lane],
                 value->state == VALUE_BLANK ? UINT32_MAX : model_value_undefined(value)[lane]);
}

static void add_register(struct line *line, const struct model_thread *thread, uint32_t number)
{
    char name[16];
    snprintf(name, sizeof name, number < QPU_REGISTER_R0 ? "rf%u" : "r%u", number % QPU_REGISTER_R0);
    add_value(line, name, &thread->registers[number]);
}

/* `held` is what went to the destination, if that is no register. */
static void add_destination(struct line *line, enum qpu_version version, const struct model_thread *thread,
                            struct qpu_destination destination, const struct model_value *held)
{
    const uint32_t number = qpu_written_register(version, destination);
    if (number != QPU_NO_REGISTER)
        add_register(line, thread, number);
    else if (destination.index != QPU_MAGIC_DISCARD)
        add_value(line, qpu_magics[destination.index].names[qpu_version_index(version)], held);
}

static void add_flag(struct line *line, struct model_flag flag)
{
    char digits[QPU_LANES + 2] = " ";
    EACH_LANE(lane)
        digits[1 + lane] = "01?"[(flag.undefined >> lane) & 1 ? 2 : (flag.set >> lane) & 1];
    add_place(line, "A");
    add_text(line, digits);
}

void model_trace_instruction(const struct model_run *run, const struct model_thread *thread,
                             const struct model_step *step, char text[MODEL_TRACE_BYTES])
{
    const struct qpu_instruction *instruction = &step->instruction;
    model_describe_instruction(run, thread->program, thread->pc, text);
    struct line line = { .text = text, .length = strlen(text), .separator = " -> " };
    if (instruction->is_branch) {
        add_text(&line, thread->branch_in > QPU_BRANCH_DELAY_SLOTS ? " -> taken" : " -> not taken");
        return;
    }
    for (enum qpu_unit unit = QPU_ADD_ALU; unit < QPU_ALUS; unit++) {
        const struct qpu_alu *alu = &instruction->alus[unit];
        if (alu->op != QPU_OP_NOP && !(qpu_ops[alu->op].properties & QPU_OP_NO_DESTINATION))
            add_destination(&line, run->version, thread, alu->destination, &thread->registers[FIRST_HELD + unit]);
    }
    if (instruction->signals & QPU_SIGNALS_WITH_DESTINATION) {
        const bool is_uniform = instruction->signals & (QPU_SIGNAL_LDUNIFRF | QPU_SIGNAL_LDUNIFARF);
        add_destination(&line, run->version, thread, instruction->signal_destination,
                        &thread->registers[is_uniform ? HELD_UNIFORM : HELD_FROM_UNIT]);
    }
    if (instruction->signals & (QPU_SIGNAL_LDUNIF | QPU_SIGNAL_LDUNIFA))
        add_register(&line, thread, qpu_implicit_writes[qpu_version_index(run->version)].uniform);
    if (step->chores & CHORE_FLAGS)
        add_flag(&line, thread->a);
}
