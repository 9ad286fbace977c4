/* The wording of objections to a program. */
#include "model/core/machine.h"
#include "qpu/assembly.h"

#include <stdarg.h>
#include <stdio.h>

static const struct {
    const char *rule;
    const char *text;
    bool names_register, names_instruction;
} causes[CAUSE_COUNT] = {
    [CAUSE_NEVER_WRITTEN] = { "R10", " was never written in that lane", .names_register = true },
    [CAUSE_FLAG_NEVER_WRITTEN] = { "R10", "it depends on a flag or the link register, which was never written", false,
                                   false },
    [CAUSE_PADDING] = { "R10", "it comes from the payload of a padding lane", false, false },
    [CAUSE_ACCUMULATOR_LOST] = { "R27", " was lost at the switch after ", true, true },
    [CAUSE_RF0_LOST] = { "R28", " was lost at the switch after ", true, true },
    [CAUSE_IDLE_LANE] = { "R10", "the lane took no part in ", .names_instruction = true },
    [CAUSE_SCRATCH] = { "R10", "this thread has not written the scratch memory read by ", .names_instruction = true },
    [CAUSE_SHARED] = { "R10", "this workgroup has not written the shared memory read by ", .names_instruction = true },
    [CAUSE_PAST_REGION] = { "R10", "it lies past the end of the region read by ", .names_instruction = true },
    [CAUSE_NARROW_LOAD] = { "R10", "the upper bits are unknown after the narrow load ", .names_instruction = true },
    [CAUSE_UNKNOWN_RESULT] = { "R10", "it is unknown what silicon gives for ", .names_instruction = true },
    [CAUSE_VERTEX_ROW] = { "G9", "the vertex shader has not stored the row read by ", .names_instruction = true },
    [CAUSE_NO_CENTRE_W] = { "G22", " holds W only if the shader record asks for it", .names_register = true },
    [CAUSE_UNKNOWN_FLAG] = { "R10", "it is unknown what silicon leaves in the flag at ", .names_instruction = true },
};

void model_describe_instruction(const struct model_run *run, const struct model_program *program, uint32_t index,
                                char text[INSTRUCTION_TEXT_BYTES])
{
    char padded[QPU_TEXT_BYTES];
    qpu_disassemble(run->version, model_memory_peek_instruction(run->model, program->key.code_address + 8 * index),
                    padded);
    size_t length = (size_t)snprintf(text, INSTRUCTION_TEXT_BYTES, "[%u] ", index);
    for (const char *next = padded; *next; next++)
        if (*next != ' ' || (next[1] != ' ' && next[1] != ';' && next[1] != '\0'))
            text[length++] = *next;
    text[length] = '\0';
}

static void append(char message[ERROR_MESSAGE_BYTES], const char *format, ...) PRINTF_LIKE(2, 3);

static void append(char message[ERROR_MESSAGE_BYTES], const char *format, ...)
{
    const size_t length = strlen(message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + length, ERROR_MESSAGE_BYTES - length, format, arguments);
    va_end(arguments);
}

static void append_place(const struct model_run *run, const struct model_thread *thread, char *message)
{
    char instruction[INSTRUCTION_TEXT_BYTES];
    model_describe_instruction(run, thread->program, thread->pc, instruction);
    append(message, ": %s (batch %u)", instruction, thread->batch);
}

bool model_thread_object(const struct model_run *run, const struct model_thread *thread, enum model_certainty certainty,
                         const char *rule, const char *format, ...)
{
    char *message = model_complain(run->model, certainty, rule, format);
    if (message) {
        const size_t length = (size_t)snprintf(message, ERROR_MESSAGE_BYTES, "%s: ", rule);
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(message + length, ERROR_MESSAGE_BYTES - length, format, arguments);
        va_end(arguments);
        if (thread)
            append_place(run, thread, message);
    }
    if (thread && message == run->model->objection.message) {
        run->model->fault = model_fault_of_thread(run, thread, FAULT_RULE, ALL_LANES);
        run->model->fault_is_fresh = true;
    }
    return model_tolerates(run->model, certainty);
}

static void blame_undefined(const struct model_run *run, const struct model_thread *thread, const char *use,
                            uint32_t lane, uint32_t origin)
{
    struct model *model = run->model;
    model->fault = model_fault_of_thread(run, thread, FAULT_UNDEFINED, 1u << lane);
    model->fault.use = use;
    model->fault.cause = origin_cause(origin);
    model->fault.source_instruction = origin_instruction(origin);
    if (origin_cause(origin) == CAUSE_PAST_REGION && origin_register(origin))
        model_fault_name_region(&model->fault, &model->regions[origin_register(origin) - 1]);
}

bool model_thread_object_to_undefined(const struct model_run *run, const struct model_thread *thread, const char *use,
                                      uint32_t lane, uint32_t origin)
{
    const enum model_cause cause = origin_cause(origin);
    struct model *model = run->model;
    const bool defers = cause == CAUSE_SHARED && model->defers_unset_shared;
    if (defers && model->deferred.kind != ERROR_NONE)
        return true;
    char *message = defers ? model->deferred.message : model_complain(model, RULE_OPEN, causes[cause].rule, use);
    if (defers)
        model->deferred.kind = ERROR_RULE;
    if (defers || message == model->objection.message)
        blame_undefined(run, thread, use, lane, origin);
    if (message) {
        const uint32_t number = origin_register(origin);
        char source[INSTRUCTION_TEXT_BYTES] = "";
        snprintf(message, ERROR_MESSAGE_BYTES, "%s: an undefined value reaches %s in lane %u", causes[cause].rule, use,
                 lane);
        append_place(run, thread, message);
        append(message, "; ");
        if (causes[cause].names_register)
            append(message, number < QPU_REGISTER_R0 ? "rf%u" : "r%u", number % QPU_REGISTER_R0);
        if (causes[cause].names_instruction)
            model_describe_instruction(run, thread->program, origin_instruction(origin), source);
        append(message, "%s%s", causes[cause].text, source);
    }
    return defers || model_tolerates(model, RULE_OPEN);
}
