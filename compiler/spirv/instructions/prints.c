/* debugPrintfEXT takes room for a record with one atomic, and stores its arguments there. The host of the run, or the
 * firmware, has the format and does the rest. */
#include "compiler/spirv/instructions/prints.h"

#include "compiler/spirv/core/strings.h"
#include "compiler/spirv/memory/probes.h"
#include "compiler/spirv/values/scopes.h"
#include "compiler/spirv/values/values.h"

enum {
    DEBUG_PRINTF = 1, /* the set's only instruction */
    FORMAT_WORD = 5,
    MOST_RECORD_WORDS = 256,
};

static const char *format_of(struct spirv_reader *reader, uint32_t id)
{
    const uint32_t offset = reader->offset;
    seek(reader, defined_as(reader, id, DEFINED_STRING, "a string")->node);
    const char *format = spirv_string(reader, 2);
    seek(reader, offset);
    spend(reader, (uint32_t)strlen(format) / WORD_BYTES);
    return arena_string(reader->arena, format, strlen(format));
}

static ir_value join_halves(struct spirv_reader *reader, ir_value low, ir_value high)
{
    return binary(reader, IR_OR, low, with_integer(reader, IR_SHIFT_LEFT, high, 16));
}

static void name_invocation(struct spirv_reader *reader, ir_value *record)
{
    record[PRINT_GROUP_WORD] = record[PRINT_INDEX_WORD] = reader->zero;
    if (reader->module->stage != STAGE_COMPUTE)
        return;
    ir_value group[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        group[axis] = detailed(reader, IR_GROUP_ID, IR_NONE, 0, axis);
    record[PRINT_GROUP_WORD] = join_halves(reader, group[0], group[1]);
    record[PRINT_INDEX_WORD] = join_halves(reader, group[2], nullary(reader, IR_LOCAL_INDEX));
}

static void take_arguments(struct spirv_reader *reader, struct kernel_print *print, ir_value *record)
{
    for (uint32_t index = FORMAT_WORD + 1; index < reader->length; index++) {
        const struct spirv_value value = operand(reader, index);
        if (!is_scalar_or_vector(value.type))
            INVALID(reader, "an argument of debugPrintfEXT is neither a scalar nor a vector");
        if (value.type->words >= MOST_RECORD_WORDS - print->record_words)
            spirv_fail(reader, ERROR_TOO_LARGE, "debugPrintfEXT has more than %u words of arguments",
                       MOST_RECORD_WORDS - PRINT_FIRST_ARGUMENT_WORD - 1);
        const uint8_t components = (uint8_t)(is_scalar(value.type) ? 1 : value.type->count);
        const uint8_t bytes = value.type->words > components    ? 8
                              : value.type->scalar == TYPE_BOOL ? WORD_BYTES
                                                                : value.type->bytes;
        LIST_PUSH(reader->arena, &print->arguments,
                  (struct kernel_print_argument){ components, bytes, value.type->scalar == TYPE_FLOAT });
        for (uint32_t i = 0; i < value.type->words; i++)
            record[print->record_words++] = value.words[i];
    }
}

void spirv_print(struct spirv_reader *reader)
{
    if (!reader->input->options->prints || word(reader, 4) != DEBUG_PRINTF)
        return;
    struct kernel_debug *debug = &reader->module->debug;
    struct kernel_print print = { .format = format_of(reader, word(reader, FORMAT_WORD)),
                                  .line = reader->builder.line,
                                  .record_words = PRINT_FIRST_ARGUMENT_WORD };
    ir_value *record = ARENA_UNINITIALISED(reader->scratch, ir_value, min_u32(MOST_RECORD_WORDS, 8 * reader->length));
    record[PRINT_NUMBER_WORD] = integer(reader, debug->prints.count + 1);
    name_invocation(reader, record);
    take_arguments(reader, &print, record);
    record[print.record_words++] = integer(reader, 1);
    LIST_PUSH(reader->arena, &debug->prints, print);

    const ir_value size = integer(reader, print.record_words);
    const ir_value taken = ir_add(
        &reader->builder, &(struct ir_instruction){ .op = IR_ATOMIC,
                                                    .detail = IR_ATOMIC_ADD,
                                                    .flags = IR_VOLATILE,
                                                    .operands = { reader->zero, size },
                                                    .object = spirv_debug_buffer(reader, DEBUG_BINDING_PRINTS) });
    spirv_if(reader, with_integer(reader, IR_LESS_UNSIGNED, taken, PRINT_BUFFER_WORDS - print.record_words));
    const ir_value offset = with_integer(reader, IR_MULTIPLY, taken, WORD_BYTES);
    for (uint32_t i = 0; i < print.record_words; i++)
        spirv_debug_store(reader, DEBUG_BINDING_PRINTS, offset, 1 + i, record[i]);
    spirv_else(reader);
    spirv_end_if(reader);
}
