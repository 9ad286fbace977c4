#include "qpu/parse.h"

#include <stdlib.h>

#include "qpu/names.h"

enum {
    QUOTED_BYTES = 40
};

struct parser {
    enum qpu_version version;
    const char *start, *next, *end;
    uint32_t number;
    struct error *error;
};

bool qpu_refuse_token(struct qpu_token token, const char *complaint, struct error *error)
{
    return error_set(error, ERROR_INVALID, "%u:%u: `%.*s` %s", token.line, token.column,
                     (int)min_u32(token.length, QUOTED_BYTES), token.start, complaint);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_byte(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

/* The next byte that is no space, or a line feed at the end or at a comment. */
static char peek(struct parser *parser)
{
    while (parser->next < parser->end && (*parser->next == ' ' || *parser->next == '\t'))
        parser->next++;
    const char *next = parser->next;
    if (next == parser->end || *next == '#' || (*next == '/' && next + 1 < parser->end && next[1] == '/'))
        return '\n';
    return *next;
}

static bool accept(struct parser *parser, char wanted)
{
    if (peek(parser) != wanted)
        return false;
    parser->next++;
    return true;
}

static bool expected(struct parser *parser, const char *what)
{
    const uint8_t found = (uint8_t)peek(parser);
    if (found == '\n')
        error_set(parser->error, ERROR_INVALID, "expected %s, found the end of the line", what);
    else if (found > ' ' && found <= '~')
        error_set(parser->error, ERROR_INVALID, "expected %s, found `%c`", what, found);
    else
        error_set(parser->error, ERROR_INVALID, "expected %s, found byte 0x%02x, which is not printable ASCII", what,
                  found);
    return error_prefix(parser->error, "%u:%u", parser->number, (uint32_t)(parser->next - parser->start) + 1);
}

/* A name or a number, with its sign and fraction; or a lone `-`. */
static struct qpu_token scan(struct parser *parser)
{
    const bool negative = peek(parser) == '-';
    const char *start = parser->next, *next = start + negative;
    const bool number = next < parser->end && is_digit(*next);
    while (next < parser->end &&
           (is_name_byte(*next) || (number && *next == '.' && next + 1 < parser->end && is_digit(next[1]))))
        next++;
    parser->next = next;
    return (struct qpu_token){ .start = start,
                               .length = (uint32_t)(next - start),
                               .line = parser->number,
                               .column = (uint32_t)(start - parser->start) + 1 };
}

static bool expect_token(struct parser *parser, const char *what, struct qpu_token *token)
{
    *token = scan(parser);
    return token->length || expected(parser, what);
}

static bool is(struct qpu_token token, const char *name)
{
    return name && strlen(name) == token.length && memcmp(name, token.start, token.length) == 0;
}

static bool look_up(struct qpu_token token, const char *const *names, uint8_t count, uint8_t *index)
{
    for (uint8_t i = 0; i < count; i++) {
        if (is(token, names[i])) {
            *index = i;
            return true;
        }
    }
    return false;
}

static bool strip_prefix(struct qpu_token *token, const char *prefix)
{
    const uint32_t length = (uint32_t)strlen(prefix);
    if (token->length < length || memcmp(token->start, prefix, length) != 0)
        return false;
    token->start += length;
    token->length -= length;
    return true;
}

/* `prefix`, then digits in `base` for a number of at most `largest`. */
static bool read_number(struct qpu_token token, const char *prefix, uint32_t base, uint64_t largest, uint64_t *value)
{
    if (!strip_prefix(&token, prefix) || token.length == 0)
        return false;
    *value = 0;
    for (uint32_t i = 0; i < token.length; i++) {
        const char c = token.start[i];
        const uint32_t digit = (uint32_t)(is_digit(c) ? c - '0' : c >= 'A' ? (c | 0x20) - 'a' + 10 : (int)base);
        if (digit >= base || digit > largest || *value > (largest - digit) / base)
            return false;
        *value = *value * base + digit;
    }
    return true;
}

static bool read_index(struct qpu_token token, const char *prefix, uint32_t count, uint8_t *index)
{
    uint64_t value;
    if (!read_number(token, prefix, 10, count - 1, &value))
        return false;
    *index = (uint8_t)value;
    return true;
}

static bool read_integer(struct qpu_token token, uint32_t *bits)
{
    uint64_t value;
    if (read_number(token, "-", 10, (uint64_t)INT32_MAX + 1, &value))
        value = 0 - value;
    else if (!read_number(token, "0x", 16, UINT32_MAX, &value) && !read_number(token, "", 10, INT32_MAX, &value))
        return false;
    *bits = (uint32_t)value;
    return true;
}

static bool read_float(struct qpu_token token, uint32_t *bits)
{
    char copy[QUOTED_BYTES] = "", *end;
    if (token.length >= sizeof copy || !memchr(token.start, '.', token.length))
        return false;
    memcpy(copy, token.start, token.length);
    *bits = float_to_bits(strtof(copy, &end));
    return *end == '\0';
}

static bool parse_modifier(struct parser *parser, const char *const *names, uint8_t count, const char *complaint,
                           uint8_t *modifier)
{
    struct qpu_token token;
    if (!accept(parser, '.'))
        return true;
    return expect_token(parser, "a suffix", &token) &&
           (look_up(token, names, count, modifier) || qpu_refuse_token(token, complaint, parser->error));
}

static bool parse_destination(struct parser *parser, struct qpu_destination *destination)
{
    struct qpu_token token;
    if (!expect_token(parser, "a destination", &token))
        return false;
    if (!read_index(token, "rf", QPU_RF_REGISTERS, &destination->index)) {
        uint8_t address = 0;
        while (address < QPU_MAGIC_COUNT && !is(token, qpu_magics[address].names[qpu_version_index(parser->version)]))
            address++;
        if (address == QPU_MAGIC_COUNT)
            return qpu_refuse_token(token, "is neither rf0 to rf63 nor a magic address of this version", parser->error);
        *destination = qpu_magic_destination(address);
    }
    return parse_modifier(parser, qpu_pack_names, QPU_PACK_COUNT, "is no pack", &destination->pack);
}

static bool parse_input(struct parser *parser, struct qpu_input *input)
{
    struct qpu_token token;
    uint32_t bits;
    if (!expect_token(parser, "an input", &token))
        return false;
    if (read_index(token, "rf", QPU_RF_REGISTERS, &input->index))
        input->kind = QPU_INPUT_RF;
    else if (read_index(token, "r", QPU_ACCUMULATORS, &input->index))
        input->kind = QPU_INPUT_ACCUMULATOR;
    else if (!read_integer(token, &bits) && !read_float(token, &bits))
        return qpu_refuse_token(token, "is none of rf0 to rf63, r0 to r5 and a small immediate", parser->error);
    else if (qpu_small_immediate(bits) < 0)
        return qpu_refuse_token(token, "is no small immediate: those are -16 to 15 and the floats 2^-8 to 2^7",
                                parser->error);
    else
        *input = qpu_immediate_input((uint32_t)qpu_small_immediate(bits));
    return parse_modifier(parser, qpu_unpack_names, QPU_UNPACK_COUNT, "is no unpack", &input->unpack);
}

static bool parse_alu(struct parser *parser, struct qpu_alu *alu)
{
    while (accept(parser, '.')) {
        struct qpu_token token;
        if (!expect_token(parser, "a suffix", &token))
            return false;
        if (alu->condition || alu->flags)
            return qpu_refuse_token(token, "is one too many: an ALU has one condition or flag write", parser->error);
        if (!look_up(token, qpu_condition_names, QPU_CONDITION_COUNT, &alu->condition) &&
            !look_up(token, qpu_flag_write_names, QPU_FLAG_WRITE_COUNT, &alu->flags))
            return qpu_refuse_token(token, "is neither a condition nor a flag write", parser->error);
    }
    const struct qpu_op_info *info = &qpu_ops[alu->op];
    const bool has_destination = !(info->properties & QPU_OP_NO_DESTINATION);
    if (has_destination && !parse_destination(parser, &alu->destination))
        return false;
    for (uint32_t i = 0; i < info->inputs; i++) {
        if ((has_destination || i > 0) && !accept(parser, ','))
            return expected(parser, "a comma and an input");
        if (!parse_input(parser, &alu->inputs[i]))
            return false;
    }
    return true;
}

static bool parse_signal(struct parser *parser, struct qpu_token name, uint32_t signal,
                         struct qpu_instruction *instruction)
{
    if (instruction->signals & signal)
        return qpu_refuse_token(name, "is there twice", parser->error);
    instruction->signals |= (uint16_t)signal;
    if (signal & QPU_SIGNALS_WITH_DESTINATION) {
        return accept(parser, '.') ? parse_destination(parser, &instruction->signal_destination)
                                   : expected(parser, "a dot and the signal's destination");
    }
    if (signal != QPU_SIGNAL_ROTATE)
        return true;
    struct qpu_token count;
    if (!accept(parser, '.'))
        return expected(parser, "a dot and the rotation");
    if (!expect_token(parser, "the rotation", &count))
        return false;
    return is(count, "r5") ||
           (read_index(count, "", QPU_RF_REGISTERS, &instruction->rotation) && instruction->rotation != 0) ||
           qpu_refuse_token(count, "is no rotation: give 1 to 15, or r5", parser->error);
}

static bool find_op(struct qpu_token name, uint8_t *op)
{
    for (*op = 0; *op < QPU_OP_COUNT; ++*op) {
        if (is(name, qpu_ops[*op].name))
            return true;
    }
    *op = QPU_OP_IID;
    return is(name, QPU_OLD_NAME_OF_IID);
}

/* Ops and signals between semicolons. The first op takes the add ALU if that has it, the second the other ALU. */
static bool parse_parts(struct parser *parser, struct qpu_token name, struct qpu_instruction *instruction)
{
    uint32_t op_count = 0, unit = QPU_ADD_ALU;
    for (;;) {
        uint8_t found;
        if (look_up(name, qpu_signal_names, QPU_SIGNAL_COUNT, &found)) {
            if (!parse_signal(parser, name, 1u << found, instruction))
                return false;
        } else if (find_op(name, &found)) {
            if (op_count == QPU_ALUS)
                return qpu_refuse_token(name, "is a third op, and there are two ALUs", parser->error);
            unit = op_count++ ? !unit : !qpu_op_runs_on(parser->version, found, QPU_ADD_ALU);
            instruction->alus[unit].op = found;
            if (!parse_alu(parser, &instruction->alus[unit]))
                return false;
        } else {
            return qpu_refuse_token(name, "is neither an op nor a signal", parser->error);
        }
        if (!accept(parser, ';'))
            return true;
        if (!expect_token(parser, "an op or a signal", &name))
            return false;
    }
}

static void strip_lanes(struct qpu_token *token, struct qpu_branch *branch)
{
    const char last = token->length ? token->start[token->length - 1] : '\0';
    if (last == 'p' || last == 'q') {
        branch->lanes = last == 'p' ? QPU_LIVE_LANES : QPU_LIVE_QUADS;
        token->length--;
    }
}

static bool read_branch_name(struct qpu_token name, struct qpu_branch *result)
{
    struct qpu_branch branch = { 0 };
    if (!strip_prefix(&name, "b"))
        return false;
    branch.link = strip_prefix(&name, "l");
    branch.moves_uniforms = strip_prefix(&name, "u");
    strip_lanes(&name, &branch);
    if (name.length == 0)
        *result = branch;
    return name.length == 0;
}

static bool parse_target(struct parser *parser, struct qpu_branch *branch, struct qpu_token *label)
{
    struct qpu_token token;
    uint32_t offset = 0;
    if (!expect_token(parser, "the branch's target", &token))
        return false;
    branch->target = QPU_TARGET_RELATIVE;
    if (is(token, "lri")) {
        branch->target = QPU_TARGET_LINK;
    } else if (read_index(token, "rf", QPU_RF_REGISTERS, &branch->rf)) {
        branch->target = QPU_TARGET_REGISTER;
    } else if (is(token, "zero_addr")) {
        branch->target = QPU_TARGET_ABSOLUTE;
        if (!accept(parser, '+'))
            return expected(parser, "`+` and an address");
        if (!expect_token(parser, "an address", &token))
            return false;
        if (!read_integer(token, &offset))
            return qpu_refuse_token(token, "is no 32-bit address", parser->error);
    } else if (!read_integer(token, &offset)) {
        *label = token;
    }
    branch->offset = (int32_t)offset;
    return true;
}

static bool parse_uniform_target(struct parser *parser, struct qpu_branch *branch)
{
    struct qpu_token token;
    uint8_t rf;
    if (!accept(parser, ','))
        return expected(parser, "a comma and the uniforms' target");
    if (!expect_token(parser, "the uniforms' target", &token))
        return false;
    if (is(token, "lri")) {
        branch->uniform_target = QPU_TARGET_LINK;
    } else if (read_index(token, "rf", QPU_RF_REGISTERS, &rf)) {
        if (branch->target == QPU_TARGET_REGISTER && rf != branch->rf)
            return qpu_refuse_token(token, "is a second register, and a branch reads one", parser->error);
        branch->uniform_target = QPU_TARGET_REGISTER;
        branch->rf = rf;
    } else if ((is(token, "a") || is(token, "r")) && accept(parser, ':') && is(scan(parser), "unif")) {
        branch->uniform_target = is(token, "a") ? QPU_TARGET_ABSOLUTE : QPU_TARGET_RELATIVE;
    } else {
        return qpu_refuse_token(token, "is none of a:unif, r:unif, lri and an rf register", parser->error);
    }
    return true;
}

static bool parse_branch(struct parser *parser, struct qpu_branch *branch, struct qpu_token *label)
{
    if (accept(parser, '.')) {
        struct qpu_token token;
        if (!expect_token(parser, "a condition", &token))
            return false;
        struct qpu_token condition = token;
        strip_lanes(&condition, branch);
        if (!look_up(condition, qpu_branch_condition_names, COUNT_OF(qpu_branch_condition_names), &branch->condition))
            return qpu_refuse_token(token, "is no branch condition", parser->error);
    }
    return parse_target(parser, branch, label) && (!branch->moves_uniforms || parse_uniform_target(parser, branch));
}

static bool parse_statement(struct parser *parser, struct qpu_line *line)
{
    if (accept(parser, '.')) {
        if (!expect_token(parser, "`word`", &line->first))
            return false;
        if (!is(line->first, "word"))
            return qpu_refuse_token(line->first, "is no directive: there is only .word", parser->error);
        line->is_word = true;
    }
    if (!expect_token(parser, line->is_word ? "a word" : "an instruction", &line->first))
        return false;
    if (line->is_word || is_digit(*line->first.start)) {
        line->is_word = true;
        return read_number(line->first, "0x", 16, UINT64_MAX, &line->word) ||
               qpu_refuse_token(line->first, "is not 0x and at most 16 hex digits", parser->error);
    }
    line->instruction.is_branch = read_branch_name(line->first, &line->instruction.branch);
    return line->instruction.is_branch ? parse_branch(parser, &line->instruction.branch, &line->target)
                                       : parse_parts(parser, line->first, &line->instruction);
}

bool qpu_parse_line(enum qpu_version version, const char *start, const char *end, uint32_t number,
                    struct qpu_line *line, struct error *error)
{
    struct parser parser = {
        .version = version, .start = start, .next = start, .end = end, .number = number, .error = error
    };
    memset(line, 0, sizeof *line);
    const struct qpu_token name = scan(&parser);
    if (name.length && accept(&parser, ':')) {
        uint8_t rf;
        if (is_digit(*name.start) || *name.start == '-' || is(name, "lri") || is(name, "zero_addr") ||
            read_index(name, "rf", QPU_RF_REGISTERS, &rf))
            return qpu_refuse_token(name, "cannot be a label: a branch would read it as something else", error);
        line->label = name;
    } else {
        parser.next = start;
    }
    if (peek(&parser) == '\n')
        return true;
    return parse_statement(&parser, line) && (peek(&parser) == '\n' || expected(&parser, "the end of the line"));
}
