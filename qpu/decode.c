/* Words to instructions. */
#include "qpu/encoding.h"
#include "qpu/forms.h"

enum {
    SET_EXISTS = 1 << 16,
    ALL_SIGNALS = QPU_SIGNAL_IMMEDIATE - 1,
};

#define ROW(code, set) [code] = SET_EXISTS | (set),
static const uint32_t signal_sets[QPU_VERSIONS][32] = { { QPU_SIGNAL_SETS_42(ROW) }, { QPU_SIGNAL_SETS_71(ROW) } };
#undef ROW

static const char *const unit_names[QPU_ALUS] = { "add", "mul" };

struct decoder {
    enum qpu_version version;
    uint64_t word;
    uint32_t signals; /* with the imm signals */
    struct qpu_instruction *instruction;
    struct error *error;
};

static uint8_t field(uint64_t word, uint32_t lowest, uint32_t width)
{
    return (uint8_t)((word >> lowest) & ((1u << width) - 1));
}

/* The mux (4.2) or read address (7.1) of an input. */
static uint8_t source_of(const struct decoder *decoder, uint32_t unit, uint32_t input)
{
    static const uint8_t muxes[QPU_ALUS] = { QPU_AT_RADDR_D, QPU_AT_RADDR_C };
    static const uint8_t addresses[QPU_ALUS][2] = { { QPU_AT_RADDR_A, QPU_AT_RADDR_B },
                                                    { QPU_AT_RADDR_C, QPU_AT_RADDR_D } };
    if (decoder->version == QPU_V42)
        return field(decoder->word, muxes[unit] + 3 * input, 3);
    return field(decoder->word, addresses[unit][input], 6);
}

static bool decode_modifier(struct qpu_field layout, uint32_t codes, uint8_t *modifier)
{
    const uint32_t wanted = QPU_CODE_EXISTS | ((codes >> layout.shift) & layout.mask);
    for (uint32_t candidate = 0; candidate < QPU_MODIFIERS; candidate++) {
        if (qpu_modifier_codes[layout.codes][candidate] == wanted) {
            *modifier = (uint8_t)candidate;
            return true;
        }
    }
    return false;
}

/* Finds the first op whose form matches, and its modifiers. The common ops come first in enum qpu_op. */
static bool decode_op(const struct decoder *decoder, uint32_t unit, struct qpu_alu *alu)
{
    const uint32_t opcode =
        unit == QPU_ADD_ALU ? field(decoder->word, QPU_AT_ADD_OPCODE, 8) : field(decoder->word, QPU_AT_MUL_OPCODE, 6);
    const uint32_t a = source_of(decoder, unit, 0), b = source_of(decoder, unit, 1);
    const uint32_t bare = QPU_FORM_EXISTS | opcode << QPU_SELECTOR_BITS;
    const bool muxed = decoder->version == QPU_V42;
    const uint32_t keys_by_inputs[3] = { bare | (muxed ? b << 3 | a : b), bare | (muxed ? b << 3 : b), bare };

    const struct qpu_form *forms = qpu_forms[qpu_version_index(decoder->version)][unit];
    for (uint32_t op = 0; op < QPU_OP_COUNT; op++) {
        const struct qpu_form *form = &forms[op];
        const uint32_t codes = keys_by_inputs[qpu_ops[op].inputs] - form->base;
        if (!(codes & ~(uint32_t)form->field_bits) && decode_modifier(form->fields[0], codes, &alu->destination.pack) &&
            decode_modifier(form->fields[1], codes, &alu->inputs[0].unpack) &&
            decode_modifier(form->fields[2], codes, &alu->inputs[1].unpack)) {
            alu->op = (uint8_t)op;
            return true;
        }
    }
    return error_set(decoder->error, ERROR_INVALID, "%s opcode %u with selector %u is undefined", unit_names[unit],
                     opcode, b);
}

static bool decode_input(const struct decoder *decoder, uint32_t unit, uint32_t position, struct qpu_input *input)
{
    const uint8_t source = source_of(decoder, unit, position);
    bool immediate = false;
    if (decoder->version == QPU_V71) {
        input->index = source;
        immediate = decoder->signals & ((uint32_t)QPU_SIGNAL_IMMEDIATE << (2 * unit + position));
        if (immediate)
            decoder->instruction->misuses_port = false;
    } else if (source == QPU_MUX_PORT_B) {
        input->index = field(decoder->word, QPU_AT_RADDR_B, 6);
        immediate = decoder->signals & QPU_SIGNAL_IMMEDIATE;
        decoder->instruction->misuses_port = decoder->signals & QPU_SIGNAL_ROTATE;
    } else if (source == QPU_MUX_PORT_A) {
        input->index = field(decoder->word, QPU_AT_RADDR_A, 6);
    } else {
        input->index = source;
        input->kind = QPU_INPUT_ACCUMULATOR;
    }
    if (!immediate)
        return true;
    input->kind = QPU_INPUT_IMMEDIATE;
    return input->index < QPU_SMALL_IMMEDIATES ||
           error_set(decoder->error, ERROR_INVALID, "small immediate %u is undefined", input->index);
}

static bool check_destination(const struct decoder *decoder, struct qpu_destination destination)
{
    return !destination.magic || qpu_magics[destination.index].names[qpu_version_index(decoder->version)] ||
           error_set(decoder->error, ERROR_INVALID, "magic address %u is reserved", destination.index);
}

static bool decode_alu(const struct decoder *decoder, uint32_t unit)
{
    struct qpu_alu *alu = &decoder->instruction->alus[unit];
    struct qpu_destination *destination = &alu->destination;
    if (!decode_op(decoder, unit, alu))
        return false;
    for (uint32_t i = 0; i < qpu_ops[alu->op].inputs; i++) {
        if (!decode_input(decoder, unit, i, &alu->inputs[i]))
            return false;
    }
    destination->magic = field(decoder->word, QPU_AT_MAGIC + unit, 1);
    destination->index = field(decoder->word, QPU_AT_DESTINATION + 6 * unit, 6);

    if (qpu_op_is_first_of_pair(alu->op)) {
        if (qpu_input_rank(decoder->version, alu->inputs[0], source_of(decoder, unit, 0)) >
            qpu_input_rank(decoder->version, alu->inputs[1], source_of(decoder, unit, 1)))
            alu->op++;
    } else if (qpu_op_has_out_twin(alu->op) && destination->magic) {
        alu->op++;
        destination->magic = false;
    } else if (alu->op == QPU_OP_STVPMV) {
        if (destination->magic || destination->index > QPU_OP_STVPMP - QPU_OP_STVPMV)
            return error_set(decoder->error, ERROR_INVALID, "this kind of stvpm is undefined");
        alu->op = (uint8_t)(alu->op + destination->index);
    }
    if (qpu_ops[alu->op].properties & QPU_OP_NO_DESTINATION)
        *destination = qpu_magic_destination(QPU_MAGIC_DISCARD);
    return check_destination(decoder, *destination);
}

static bool decode_conditions(const struct decoder *decoder, uint8_t code)
{
    struct qpu_alu *add = &decoder->instruction->alus[QPU_ADD_ALU], *mul = &decoder->instruction->alus[QPU_MUL_ALU];
    const uint8_t low_four = code & 15, low_two = code & 3;
    switch (code >> 4) {
    case 0:
        add->flags = low_four;
        return true;
    case 1:
        mul->flags = low_four;
        return low_four != 0 || error_set(decoder->error, ERROR_INVALID, "cond value 16 is undefined");
    case 2:
        add->condition = (uint8_t)(QPU_IF_A + (low_four >> 2));
        mul->flags = low_two;
        return true;
    case 3:
        mul->condition = (uint8_t)(QPU_IF_A + (low_four >> 2));
        add->flags = low_two;
        return true;
    default:
        mul->condition = (uint8_t)(QPU_IF_A + field(code, 4, 2));
        if (low_four < QPU_AND_Z)
            add->condition = (uint8_t)(QPU_IF_A + low_two);
        else
            add->flags = low_four;
        return true;
    }
}

static bool decode_alus(struct decoder *decoder)
{
    struct qpu_instruction *instruction = decoder->instruction;
    const uint32_t code = field(decoder->word, QPU_AT_SIGNALS, 5);
    const uint32_t set = signal_sets[qpu_version_index(decoder->version)][code];
    if (!set)
        return error_set(decoder->error, ERROR_INVALID, "signal set %u is reserved", code);
    decoder->signals = set ^ SET_EXISTS;
    instruction->signals = set & ALL_SIGNALS;
    /* Until an input turns out to take the immediate. */
    instruction->misuses_port = decoder->version == QPU_V71 && decoder->signals > ALL_SIGNALS;
    if (set & QPU_SIGNAL_ROTATE) {
        const uint8_t count = field(decoder->word, QPU_AT_RADDR_B, 6);
        instruction->rotation = count > 16 && count < 32 ? count % 16 : count;
    }
    if (!decode_alu(decoder, QPU_ADD_ALU) || !decode_alu(decoder, QPU_MUL_ALU))
        return false;

    const uint8_t conditions = field(decoder->word, QPU_AT_CONDITIONS, 7);
    if (!(set & QPU_SIGNALS_WITH_DESTINATION))
        return decode_conditions(decoder, conditions);
    instruction->signal_destination.magic = field(conditions, 6, 1);
    instruction->signal_destination.index = field(conditions, 0, 6);
    return check_destination(decoder, instruction->signal_destination);
}

static bool decode_branch(uint64_t word, struct qpu_branch *branch, struct error *error)
{
    branch->condition = field(word, QPU_AT_BRANCH_CONDITION, 3);
    branch->lanes = field(word, QPU_AT_BRANCH_LANES, 2);
    branch->target = field(word, QPU_AT_TARGET, 2);
    branch->link = field(word, QPU_AT_LINK, 1);
    branch->moves_uniforms = field(word, QPU_AT_MOVES_UNIFORMS, 1);
    if (branch->moves_uniforms)
        branch->uniform_target = field(word, QPU_AT_UNIFORM_TARGET, 3);
    if (branch->target <= QPU_TARGET_RELATIVE)
        branch->offset =
            (int32_t)(uint32_t)(((word >> QPU_AT_OFFSET_LOW) & QPU_OFFSET_LOW_MASK) | (word & 0xff000000u));
    if (branch->target == QPU_TARGET_REGISTER || branch->uniform_target == QPU_TARGET_REGISTER)
        branch->rf = field(word, QPU_AT_RADDR_A, 6);

    if (branch->condition == 1)
        return error_set(error, ERROR_INVALID, "branch condition 1 is undefined");
    if (branch->lanes > QPU_LIVE_QUADS)
        return error_set(error, ERROR_INVALID, "msfign %u is undefined", branch->lanes);
    if (branch->uniform_target > QPU_TARGET_REGISTER)
        return error_set(error, ERROR_INVALID, "uniform target %u is undefined", branch->uniform_target);
    return true;
}

bool qpu_is_branch(uint64_t word)
{
    return word >> QPU_AT_BRANCH_TAG == QPU_BRANCH_TAG;
}

bool qpu_decode(enum qpu_version version, uint64_t word, struct qpu_instruction *instruction, struct error *error)
{
    memset(instruction, 0, sizeof *instruction);
    if (word >> QPU_AT_MUL_OPCODE) {
        struct decoder decoder = { .version = version, .word = word, .instruction = instruction, .error = error };
        return decode_alus(&decoder);
    }
    if (!qpu_is_branch(word))
        return error_set(error, ERROR_INVALID, "the word is neither an ALU instruction nor a branch");
    instruction->is_branch = true;
    return decode_branch(word, &instruction->branch, error);
}
