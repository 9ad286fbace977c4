/* The validator's messages. */
#include "qpu/assembly.h"
#include "qpu/rules/validator.h"

/* The instruction's text without the padding of its columns. */
static void describe(const struct qpu_program *program, uint32_t index, char text[QPU_TEXT_BYTES])
{
    qpu_disassemble(program->version, program->words[index], text);
    char *out = text;
    for (const char *in = text; *in; in++) {
        if (in[0] != ' ' || (in[1] != ' ' && in[1] != ';'))
            *out++ = *in;
    }
    *out = '\0';
}

static bool compose(const struct qpu_program *program, uint32_t rule, uint32_t at, uint32_t other, const char *cause,
                    struct error *error)
{
    char culprit[QPU_TEXT_BYTES], earlier[QPU_TEXT_BYTES];
    const char family = "RGTU"[rule / RULES_OF_STAGES];
    rule %= RULES_OF_STAGES;
    describe(program, at, culprit);
    if (other == NOWHERE || other == at)
        return error_set(error, ERROR_RULE, "%c%u: %s: [%u] `%s`", family, rule, cause, at, culprit);
    describe(program, other, earlier);
    return error_set(error, ERROR_RULE, "%c%u: %s: [%u] `%s`, after [%u] `%s`", family, rule, cause, at, culprit, other,
                     earlier);
}

bool rule_broken(struct validator *validator, uint32_t rule, uint32_t at, uint32_t other, const char *cause)
{
    return compose(validator->program, rule, at, other, cause, validator->error);
}

bool rule_warning(struct validator *validator, uint32_t rule, uint32_t at, uint32_t other, const char *cause)
{
    if (validator->warnings && !((validator->warned_rules >> rule) & 1)) {
        struct error warning;
        compose(validator->program, rule, at, other, cause, &warning);
        text_printf(validator->warnings, "%s\n", warning.message);
        validator->warned_rules |= UINT64_C(1) << rule;
    }
    return true;
}

bool rule_doubted(struct validator *validator, uint32_t rule, uint32_t at, uint32_t other, const char *cause)
{
    return validator->program->foreign ? rule_warning(validator, rule, at, other, cause)
                                       : rule_broken(validator, rule, at, other, cause);
}
