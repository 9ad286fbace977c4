/* Instructions to text. */
#include <stdarg.h>
#include <stdio.h>

#include "qpu/assembly.h"
#include "qpu/encoding.h"
#include "qpu/names.h"

enum {
    MUL_COLUMN = 30,
    SIGNAL_COLUMN = 60,
    MAGIC_TMUSCM = 40,
    MAGIC_TMUHSCM = 44,
};

struct line {
    enum qpu_version version;
    bool as_mesa;
    char *text;
    uint32_t length;
};

static PRINTF_LIKE(2, 3) void print(struct line *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(line->text + line->length, QPU_TEXT_BYTES - line->length, format, arguments);
    va_end(arguments);
    line->length = min_u32(line->length + (uint32_t)length, QPU_TEXT_BYTES - 1);
}

static void pad_to(struct line *line, uint32_t column)
{
    if (line->length < column)
        print(line, "%*s", (int)(column - line->length), "");
}

static void print_suffix(struct line *line, const char *name)
{
    if (name)
        print(line, ".%s", name);
}

static void print_destination(struct line *line, struct qpu_destination destination)
{
    if (destination.magic) {
        const uint32_t address = line->as_mesa && destination.index == MAGIC_TMUHSCM ? MAGIC_TMUSCM : destination.index;
        const char *name =
            address < QPU_MAGIC_COUNT ? qpu_magics[address].names[qpu_version_index(line->version)] : NULL;
        if (name)
            print(line, "%s", name);
        else
            print(line, "magic%u", address);
    } else {
        print(line, "rf%u", destination.index);
    }
    print_suffix(line, qpu_pack_names[destination.pack]);
}

static void print_input(struct line *line, struct qpu_input input)
{
    if (input.kind != QPU_INPUT_IMMEDIATE)
        print(line, input.kind == QPU_INPUT_RF ? "rf%u" : "r%u", input.index);
    else if (input.index < 32)
        print(line, "%d", (int)qpu_small_immediate_bits(input.index));
    else
        print(line, "0x%08x", qpu_small_immediate_bits(input.index));
    print_suffix(line, qpu_unpack_names[input.unpack]);
}

static void print_alu(struct line *line, const struct qpu_alu *alu)
{
    const struct qpu_op_info *info = &qpu_ops[alu->op];
    const bool old_name = line->as_mesa && line->version == QPU_V42 && alu->op == QPU_OP_IID;
    print(line, "%s", old_name ? QPU_OLD_NAME_OF_IID : info->name);
    print_suffix(line, qpu_condition_names[alu->condition]);
    print_suffix(line, qpu_flag_write_names[alu->flags]);

    const char *separator = " ";
    if (!(info->properties & QPU_OP_NO_DESTINATION)) {
        print(line, " ");
        print_destination(line, alu->destination);
        separator = ", ";
    }
    for (uint32_t i = 0; i < info->inputs; i++) {
        print(line, "%s", separator);
        print_input(line, alu->inputs[i]);
        separator = ", ";
    }
}

static void print_signals(struct line *line, const struct qpu_instruction *instruction)
{
    for (uint32_t bit = 0; bit < QPU_SIGNAL_COUNT; bit++) {
        const uint32_t signal = instruction->signals & (1u << bit);
        if (!signal || (line->as_mesa && (signal & (QPU_SIGNAL_UCB | QPU_SIGNAL_ROTATE))))
            continue;
        pad_to(line, SIGNAL_COLUMN);
        print(line, "; %s", qpu_signal_names[bit]);
        if (signal & QPU_SIGNALS_WITH_DESTINATION) {
            print(line, ".");
            print_destination(line, instruction->signal_destination);
        } else if (signal == QPU_SIGNAL_ROTATE && instruction->rotation) {
            print(line, ".%u", instruction->rotation);
        } else if (signal == QPU_SIGNAL_ROTATE) {
            print(line, ".r5");
        }
    }
}

static void print_branch(struct line *line, const struct qpu_branch *branch)
{
    static const char *const lanes[] = { "", "p", "q" };
    static const char *const uniform_targets[] = { "a:unif", "r:unif", "lri" };
    print(line, "b%s%s", branch->link ? "l" : "", branch->moves_uniforms ? "u" : "");
    print_suffix(line, qpu_branch_condition_names[branch->condition]);
    print(line, "%s ", lanes[branch->lanes]);

    if (branch->target == QPU_TARGET_ABSOLUTE)
        print(line, "zero_addr+0x%08x", (uint32_t)branch->offset);
    else if (branch->target == QPU_TARGET_RELATIVE)
        print(line, "%d", (int)branch->offset);
    else if (branch->target == QPU_TARGET_LINK)
        print(line, "lri");
    else
        print(line, "rf%u", branch->rf);

    if (branch->moves_uniforms && branch->uniform_target == QPU_TARGET_REGISTER)
        print(line, ", rf%u", branch->rf);
    else if (branch->moves_uniforms)
        print(line, ", %s", uniform_targets[branch->uniform_target]);
}

static void print_instruction(struct line line, const struct qpu_instruction *instruction)
{
    if (instruction->is_branch) {
        print_branch(&line, &instruction->branch);
        return;
    }
    print_alu(&line, &instruction->alus[QPU_ADD_ALU]);
    pad_to(&line, MUL_COLUMN);
    print(&line, "; ");
    print_alu(&line, &instruction->alus[QPU_MUL_ALU]);
    print_signals(&line, instruction);
}

void qpu_format(enum qpu_version version, const struct qpu_instruction *instruction, char text[QPU_TEXT_BYTES])
{
    print_instruction((struct line){ .version = version, .text = text }, instruction);
}

void qpu_format_as_mesa(enum qpu_version version, const struct qpu_instruction *instruction, char text[QPU_TEXT_BYTES])
{
    print_instruction((struct line){ .version = version, .as_mesa = true, .text = text }, instruction);
}

bool qpu_disassemble(enum qpu_version version, uint64_t word, char text[QPU_TEXT_BYTES])
{
    struct qpu_instruction instruction;
    struct error error;
    if (!qpu_decode(version, word, &instruction, &error)) {
        snprintf(text, QPU_TEXT_BYTES, ".word 0x%08x%08x", (uint32_t)(word >> 32), (uint32_t)word);
        return false;
    }
    qpu_format(version, &instruction, text);
    return true;
}
