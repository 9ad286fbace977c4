/* Instructions to words. Each step returns why it failed, or NULL, so that a refusal costs no formatting. */
#include "qpu/encoding.h"
#include "qpu/forms.h"

struct encoder {
    enum qpu_version version;
    struct qpu_alu alus[QPU_ALUS]; /* respelt and reordered as the word needs */
    uint32_t input_counts[QPU_ALUS];
    uint32_t sources[QPU_ALUS][2]; /* of real inputs: muxes on 4.2, read addresses on 7.1 */
    uint32_t ports[2];             /* 4.2 */
    uint32_t signals;              /* with the imm signals */
};

enum {
    FREE_PORT = 0x100,
    IMMEDIATE_PORT = 0x200, /* beside the number */
    ROTATION_PORT = 0x400,
    ADDRESS_MASK = 63,
};

static int signal_code(enum qpu_version version, uint32_t signals)
{
#define ROW(code, set)                                                                                                 \
    case set:                                                                                                          \
        return code;
    if (version == QPU_V42) {
        switch (signals) {
            QPU_SIGNAL_SETS_42(ROW)
        default:
            return -1;
        }
    }
    switch (signals) {
        QPU_SIGNAL_SETS_71(ROW)
    default:
        return -1;
    }
#undef ROW
}

bool qpu_signals_encode(enum qpu_version version, uint32_t signals, bool with_immediate)
{
    return signal_code(version, signals | (with_immediate ? QPU_SIGNAL_IMMEDIATE : 0)) >= 0;
}

static void exchange_inputs(struct qpu_alu *alu)
{
    const struct qpu_input first = alu->inputs[0];
    alu->inputs[0] = alu->inputs[1];
    alu->inputs[1] = first;
}

/* Makes the ALU one that the tables hold, with no modifier on an operand that it lacks. */
static void respell(enum qpu_version version, uint32_t unit, struct qpu_alu *alu)
{
    if (alu->op == QPU_OP_MOV && unit == QPU_ADD_ALU && version == QPU_V42) {
        alu->op = QPU_OP_OR;
        alu->inputs[1] = alu->inputs[0];
    }
    const struct qpu_op_info *info = &qpu_ops[alu->op];
    if (info->properties & QPU_OP_NO_DESTINATION)
        alu->destination = qpu_magic_destination(QPU_MAGIC_DISCARD);
    if (info->inputs < 2)
        alu->inputs[1].unpack = QPU_UNPACK_NONE;
    if (info->inputs < 1)
        alu->inputs[0].unpack = QPU_UNPACK_NONE;
    if (alu->op >= QPU_OP_VFMIN && alu->op <= QPU_OP_VFMUL && alu->inputs[0].unpack == QPU_UNPACK_NONE &&
        alu->inputs[1].unpack != QPU_UNPACK_NONE)
        exchange_inputs(alu);
}

static const char *find_key(enum qpu_version version, uint32_t unit, const struct qpu_alu *alu, uint32_t *key)
{
    const struct qpu_form *form = &qpu_forms[qpu_version_index(version)][unit][alu->op];
    if (!form->base) {
        if (!qpu_ops[alu->op].alus[qpu_version_index(version)])
            return "this version lacks the op";
        return unit == QPU_ADD_ALU ? "only the mul ALU has the op" : "only the add ALU has the op";
    }
    const struct qpu_field *fields = form->fields;
    const uint32_t pack = qpu_modifier_codes[fields[0].codes][alu->destination.pack % QPU_MODIFIERS];
    const uint32_t a = qpu_modifier_codes[fields[1].codes][alu->inputs[0].unpack % QPU_MODIFIERS];
    const uint32_t b = qpu_modifier_codes[fields[2].codes][alu->inputs[1].unpack % QPU_MODIFIERS];
    if (!(pack & a & b & QPU_CODE_EXISTS))
        return pack ? "the op cannot unpack its input that way" : "the op cannot pack its result";
    *key = (form->base ^ (uint32_t)QPU_FORM_EXISTS) + ((pack & 7) << fields[0].shift) + ((a & 7) << fields[1].shift) +
           ((b & 7) << fields[2].shift);
    return NULL;
}

bool qpu_alu_encodes(enum qpu_version version, enum qpu_unit unit, const struct qpu_alu *alu)
{
    struct qpu_alu spelt = *alu;
    uint32_t key;
    respell(version, unit, &spelt);
    return !find_key(version, unit, &spelt, &key);
}

static const char *check_input(struct qpu_input input)
{
    static const uint8_t limits[] = { [QPU_INPUT_RF] = QPU_RF_REGISTERS,
                                      [QPU_INPUT_ACCUMULATOR] = QPU_ACCUMULATORS,
                                      [QPU_INPUT_IMMEDIATE] = QPU_SMALL_IMMEDIATES };
    return input.index < limits[input.kind] ? NULL : "an input is out of range";
}

static const char *assign_mux(struct encoder *encoder, struct qpu_input input, uint32_t *mux)
{
    uint32_t *ports = encoder->ports;
    if (input.kind == QPU_INPUT_ACCUMULATOR) {
        *mux = input.index;
        return NULL;
    }
    const bool immediate = input.kind == QPU_INPUT_IMMEDIATE;
    const uint32_t wanted = immediate ? input.index | (uint32_t)IMMEDIATE_PORT : input.index;
    const uint32_t port = immediate || (ports[0] != FREE_PORT && ports[0] != wanted);
    if (ports[port] != FREE_PORT && ports[port] != wanted)
        return "the two read ports give two rf registers, or one with one immediate or rotate (R2)";
    ports[port] = wanted;
    *mux = QPU_MUX_PORT_A + port;
    if (immediate)
        encoder->signals |= QPU_SIGNAL_IMMEDIATE;
    return NULL;
}

static const char *assign_ports(struct encoder *encoder, const struct qpu_instruction *instruction)
{
    const struct qpu_alu *add = &encoder->alus[QPU_ADD_ALU];
    if (instruction->signals & QPU_SIGNAL_ROTATE) {
        if (instruction->rotation > ADDRESS_MASK)
            return "the rotation is out of range";
        encoder->ports[1] = instruction->rotation | (uint32_t)ROTATION_PORT;
    }
    /* Port A ranks lower, so this spares exchanging the inputs, and text survives the round trip. */
    const bool descending = qpu_op_is_second_of_pair(add->op);
    if (descending && add->inputs[1].kind == QPU_INPUT_RF)
        encoder->ports[0] = add->inputs[1].index;

#pragma GCC unroll 2
    for (uint32_t unit = 0; unit < QPU_ALUS; unit++) {
#pragma GCC unroll 2
        for (uint32_t i = 0; i < 2; i++) {
            if (i == encoder->input_counts[unit])
                break;
            const struct qpu_input input = encoder->alus[unit].inputs[i];
            const char *cause = check_input(input);
            if (cause || (cause = assign_mux(encoder, input, &encoder->sources[unit][i])))
                return cause;
        }
    }

    uint32_t *muxes = encoder->sources[QPU_ADD_ALU];
    if (descending && muxes[0] == QPU_MUX_PORT_A && muxes[1] == QPU_MUX_PORT_A && encoder->ports[1] == FREE_PORT) {
        encoder->ports[1] = encoder->ports[0];
        muxes[0] = QPU_MUX_PORT_B;
    }
    if (add->op == QPU_OP_VPMSETUP && muxes[0] == 0)
        return "vpmsetup cannot read r0";
    return NULL;
}

static const char *assign_read_addresses(struct encoder *encoder)
{
#pragma GCC unroll 2
    for (uint32_t unit = 0; unit < QPU_ALUS; unit++) {
#pragma GCC unroll 2
        for (uint32_t i = 0; i < 2; i++) {
            if (i == encoder->input_counts[unit])
                break;
            const struct qpu_input input = encoder->alus[unit].inputs[i];
            const char *cause = check_input(input);
            if (cause)
                return cause;
            if (input.kind == QPU_INPUT_ACCUMULATOR)
                return "V3D 7.1 has no accumulators";
            if (input.kind == QPU_INPUT_IMMEDIATE) {
                if (encoder->signals >= QPU_SIGNAL_IMMEDIATE)
                    return "only one input can be an immediate (R2)";
                encoder->signals |= (uint32_t)QPU_SIGNAL_IMMEDIATE << (2 * unit + i);
            }
            encoder->sources[unit][i] = input.index;
        }
    }
    return NULL;
}

/* The order of the inputs tells fadd from faddnf and fmin from fmax. */
static void order_inputs(struct encoder *encoder)
{
    struct qpu_alu *add = &encoder->alus[QPU_ADD_ALU];
    const bool descending = qpu_op_is_second_of_pair(add->op);
    if (!descending && !qpu_op_is_first_of_pair(add->op))
        return;
    uint32_t *sources = encoder->sources[QPU_ADD_ALU];
    const uint32_t a = sources[0], b = sources[1];
    if ((qpu_input_rank(encoder->version, add->inputs[0], a) > qpu_input_rank(encoder->version, add->inputs[1], b)) ==
        descending)
        return;
    exchange_inputs(add);
    sources[0] = b;
    sources[1] = a;
    const uint32_t add_immediates = 3 * QPU_SIGNAL_IMMEDIATE;
    if (encoder->version == QPU_V71 && (encoder->signals & add_immediates))
        encoder->signals ^= add_immediates;
}

static const char *check_destination(enum qpu_version version, struct qpu_destination destination)
{
    if (destination.index > ADDRESS_MASK)
        return "a destination is out of range";
    if (destination.magic && !qpu_magics[destination.index].names[qpu_version_index(version)])
        return "this version lacks the magic destination";
    return NULL;
}

/* The graphics ops that keep part of their name in the destination's fields. */
static const char *hide_op_in_destination(struct qpu_alu *alu)
{
    if (alu->op >= QPU_OP_STVPMV) {
        alu->destination = qpu_rf_destination(alu->op - (uint32_t)QPU_OP_STVPMV);
    } else if (qpu_op_has_out_twin(alu->op) || qpu_op_has_out_twin(alu->op - 1u)) {
        if (alu->destination.magic)
            return "the op writes only rf registers";
        alu->destination.magic = !qpu_op_has_out_twin(alu->op);
    }
    return NULL;
}

static const char *encode_conditions(const struct qpu_alu *add, const struct qpu_alu *mul, uint32_t *field)
{
    const uint32_t add_if = add->condition - 1u, mul_if = mul->condition - 1u;
    if ((add->condition && add->flags) || (mul->condition && mul->flags))
        return "an ALU cannot both have a condition and write flags";
    if (add->flags && mul->flags)
        return "only one ALU can write flags";
    if (add->condition && mul->flags > QPU_PUSH_C)
        return "the mul ALU cannot update flags while the add ALU has a condition";

    if (!mul->condition && !add->condition)
        *field = mul->flags ? 0x10u | mul->flags : add->flags;
    else if (!mul->condition)
        *field = 0x20 | add_if << 2 | mul->flags;
    else if (add->condition)
        *field = 0x40 | mul_if << 4 | add_if;
    else if (add->flags <= QPU_PUSH_C)
        *field = 0x30 | mul_if << 2 | add->flags;
    else
        *field = 0x40 | mul_if << 4 | add->flags;
    return NULL;
}

static const char *encode_signals(const struct encoder *encoder, const struct qpu_instruction *instruction,
                                  uint64_t *word)
{
    const int code = encoder->signals ? signal_code(encoder->version, encoder->signals) : 0;
    if (code < 0) {
        return signal_code(encoder->version, instruction->signals) < 0 ? "no signal set holds just these signals"
                                                                       : "these signals exclude an immediate";
    }
    const struct qpu_alu *add = &encoder->alus[QPU_ADD_ALU], *mul = &encoder->alus[QPU_MUL_ALU];
    const bool conditional = add->condition | add->flags | mul->condition | mul->flags;
    const char *cause = NULL;
    uint32_t field = 0;
    if (instruction->signals & QPU_SIGNALS_WITH_DESTINATION) {
        const struct qpu_destination destination = instruction->signal_destination;
        if (conditional)
            return "a signal with a destination excludes conditions and flag writes";
        cause = destination.pack ? "a signal cannot pack" : check_destination(encoder->version, destination);
        field = (destination.magic ? 0x40u : 0) | destination.index;
    } else if (conditional) {
        cause = encode_conditions(add, mul, &field);
    }
    *word |= (uint64_t)code << QPU_AT_SIGNALS | (uint64_t)field << QPU_AT_CONDITIONS;
    return cause;
}

static uint32_t encode_sources(const struct encoder *encoder, const uint32_t keys[QPU_ALUS])
{
    const uint32_t *add = encoder->sources[QPU_ADD_ALU], *mul = encoder->sources[QPU_MUL_ALU];
    const uint32_t add_selector = keys[QPU_ADD_ALU] & ADDRESS_MASK, mul_selector = keys[QPU_MUL_ALU] & ADDRESS_MASK;
    if (encoder->version == QPU_V42) {
        return (mul_selector | mul[1] << 3 | mul[0]) << QPU_AT_RADDR_C |
               (add_selector | add[1] << 3 | add[0]) << QPU_AT_RADDR_D |
               (encoder->ports[0] & ADDRESS_MASK) << QPU_AT_RADDR_A |
               (encoder->ports[1] & ADDRESS_MASK) << QPU_AT_RADDR_B;
    }
    return mul[0] << QPU_AT_RADDR_C | (mul_selector | mul[1]) << QPU_AT_RADDR_D | add[0] << QPU_AT_RADDR_A |
           (add_selector | add[1]) << QPU_AT_RADDR_B;
}

/* Sets `culprit` if one ALU alone is at fault. */
static const char *encode_alus(enum qpu_version version, const struct qpu_instruction *instruction, uint64_t *result,
                               const struct qpu_alu **culprit)
{
    struct encoder state, *encoder = &state;
    encoder->version = version;
    encoder->signals = instruction->signals;
    encoder->ports[0] = encoder->ports[1] = FREE_PORT;
#pragma GCC unroll 2
    for (uint32_t unit = 0; unit < QPU_ALUS; unit++) {
        encoder->alus[unit] = instruction->alus[unit];
        respell(version, unit, &encoder->alus[unit]);
        encoder->input_counts[unit] = qpu_ops[encoder->alus[unit].op].inputs;
        encoder->sources[unit][0] = encoder->sources[unit][1] = 0;
    }
    const char *cause = version == QPU_V42 ? assign_ports(encoder, instruction) : assign_read_addresses(encoder);
    if (cause)
        return cause;
    order_inputs(encoder);

    uint64_t word = 0;
    uint32_t keys[QPU_ALUS];
#pragma GCC unroll 2
    for (uint32_t unit = 0; unit < QPU_ALUS; unit++) {
        struct qpu_alu *alu = &encoder->alus[unit];
        if ((cause = find_key(version, unit, alu, &keys[unit])) ||
            (cause = check_destination(version, alu->destination)) ||
            (alu->op >= QPU_OP_LDVPMV_IN && (cause = hide_op_in_destination(alu)))) {
            *culprit = &instruction->alus[unit];
            return cause;
        }
        word |= (uint64_t)alu->destination.magic << (QPU_AT_MAGIC + unit) | (uint64_t)alu->destination.index
                                                                                << (QPU_AT_DESTINATION + 6 * unit);
    }
    if ((cause = encode_signals(encoder, instruction, &word)))
        return cause;
    *result = word | (uint64_t)(keys[QPU_MUL_ALU] >> QPU_SELECTOR_BITS) << QPU_AT_MUL_OPCODE |
              (keys[QPU_ADD_ALU] >> QPU_SELECTOR_BITS) << QPU_AT_ADD_OPCODE | encode_sources(encoder, keys);
    return NULL;
}

static const char *encode_branch(const struct qpu_branch *branch, uint64_t *word)
{
    const uint32_t uniform_target = branch->moves_uniforms ? branch->uniform_target : 0;
    const uint32_t offset = branch->target <= QPU_TARGET_RELATIVE ? (uint32_t)branch->offset : 0;
    const uint32_t rf = branch->target == QPU_TARGET_REGISTER || uniform_target == QPU_TARGET_REGISTER ? branch->rf : 0;
    if (offset % 8 != 0)
        return "a branch's offset must be a multiple of 8";
    if (branch->condition == 1 || branch->condition > QPU_BRANCH_ALL_NOT_A || branch->lanes > QPU_LIVE_QUADS ||
        branch->target > QPU_TARGET_REGISTER || uniform_target > QPU_TARGET_REGISTER || rf > ADDRESS_MASK)
        return "a field of the branch is out of range";
    *word = (uint64_t)QPU_BRANCH_TAG << QPU_AT_BRANCH_TAG |
            (uint64_t)(offset & QPU_OFFSET_LOW_MASK) << QPU_AT_OFFSET_LOW |
            (uint64_t)branch->condition << QPU_AT_BRANCH_CONDITION | (offset & 0xff000000u) |
            (uint32_t)branch->link << QPU_AT_LINK | (uint32_t)branch->lanes << QPU_AT_BRANCH_LANES |
            uniform_target << QPU_AT_UNIFORM_TARGET | (uint32_t)branch->moves_uniforms << QPU_AT_MOVES_UNIFORMS |
            (uint32_t)branch->target << QPU_AT_TARGET | rf << QPU_AT_RADDR_A;
    return NULL;
}

/* Flattened, and with the version a constant, the encoder's state can stay in registers. */
__attribute__((flatten)) static const char *encode(enum qpu_version version, const struct qpu_instruction *instruction,
                                                   uint64_t *word, const struct qpu_alu **culprit)
{
    if (instruction->is_branch)
        return encode_branch(&instruction->branch, word);
    return version == QPU_V42 ? encode_alus(QPU_V42, instruction, word, culprit)
                              : encode_alus(QPU_V71, instruction, word, culprit);
}

bool qpu_try_encode(enum qpu_version version, const struct qpu_instruction *instruction, uint64_t *word)
{
    const struct qpu_alu *culprit;
    return !encode(version, instruction, word, &culprit);
}

bool qpu_encode(enum qpu_version version, const struct qpu_instruction *instruction, uint64_t *word,
                struct error *error)
{
    const struct qpu_alu *culprit = NULL;
    const char *cause = encode(version, instruction, word, &culprit);
    if (!cause)
        return true;
    if (culprit)
        return error_set(error, ERROR_INVALID, "%s: %s", qpu_ops[culprit->op].name, cause);
    return error_set(error, ERROR_INVALID, "%s", cause);
}
