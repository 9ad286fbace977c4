#include "compiler/spirv/instructions/translate.h"

#include "compiler/spirv/core/strings.h"
#include "compiler/spirv/images/images.h"
#include "compiler/spirv/instructions/prints.h"
#include "compiler/spirv/memory/access.h"
#include "compiler/spirv/memory/declarations.h"
#include "compiler/spirv/memory/pointer_values.h"
#include "compiler/spirv/memory/probes.h"
#include "compiler/spirv/stages/operations.h"
#include "compiler/spirv/values/constants.h"

bool spirv_compute(struct spirv_reader *reader)
{
    return spirv_arithmetic(reader) || spirv_composite(reader) || spirv_conversion(reader) ||
           spirv_linear_algebra(reader) || spirv_wide_integer(reader);
}

static void set_exactness(struct spirv_reader *reader)
{
    const uint32_t result = reader->length > 2 ? reader->instruction[2] : 0;
    reader->builder.flags = reader->exact || (result < reader->bound && reader->ids[result].exact) ? IR_EXACT : 0;
}

static void copy_object(struct spirv_reader *reader)
{
    if (result_type(reader)->kind == TYPE_POINTER) {
        const struct spirv_pointer *pointer = spirv_pointer(reader, word(reader, 3));
        spirv_define_pointer(reader, word(reader, 2), pointer);
        return;
    }
    const struct spirv_value value = operand(reader, 3);
    spirv_require_alike(reader, value.type, result_type(reader));
    set_result(reader, value.words);
}

static void define_undefined(struct spirv_reader *reader)
{
    const struct spirv_type *type = result_type(reader);
    ir_value *words = spirv_new_words(reader, type);
    for (uint32_t i = 0; i < type->words; i++)
        words[i] = reader->zero;
    set_result(reader, words);
}

static void translate_extended(struct spirv_reader *reader)
{
    enum {
        DEBUG_LINE = 103,
        DEBUG_NO_LINE = 104,
        DEBUG_LINE_START = 6, /* the word that names the line */
    };
    const uint8_t set = definition(reader, word(reader, 3))->kind;
    if (set == DEFINED_DEBUG_SET) {
        if (word(reader, 4) == DEBUG_LINE)
            reader->builder.line = spirv_constant_integer(reader, word(reader, DEBUG_LINE_START));
        else if (word(reader, 4) == DEBUG_NO_LINE)
            reader->builder.line = 0;
    } else if (set == DEFINED_PRINT_SET) {
        spirv_print(reader);
    } else if (set != DEFINED_IGNORED_SET) {
        defined_as(reader, word(reader, 3), DEFINED_GLSL_SET, "an instruction set");
        set_exactness(reader);
        spirv_glsl(reader);
    }
}

void spirv_translate(struct spirv_reader *reader)
{
    reader->builder.flags = 0;
    switch ((uint32_t)opcode(reader)) {
    case SpvOpNop:
    case SpvOpAssumeTrueKHR:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
        break;
    case SpvOpLine:
        reader->builder.line = word(reader, 2);
        break;
    case SpvOpNoLine:
        reader->builder.line = 0;
        break;
    case SpvOpVariable:
        spirv_declare_local(reader);
        break;
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff:
        spirv_compare_pointers(reader);
        break;
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        spirv_access_chain(reader, reader->input->options->probes ? spirv_probe_index : NULL);
        break;
    case SpvOpSampledImage:
    case SpvOpImage:
        spirv_handle_instruction(reader);
        break;
    case SpvOpLoad:
        if (spirv_pointer(reader, word(reader, 3))->variable->kind == VARIABLE_HANDLE)
            spirv_handle_instruction(reader);
        else
            spirv_memory_instruction(reader);
        break;
    case SpvOpStore:
    case SpvOpCopyMemory:
    case SpvOpArrayLength:
        spirv_memory_instruction(reader);
        break;
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpExpectKHR:
        copy_object(reader);
        break;
    case SpvOpUndef:
        define_undefined(reader);
        break;
    case SpvOpExtInst:
    case NEWER_OP_EXT_INST_WITH_FORWARD_REFS:
        translate_extended(reader);
        break;
    default:
        set_exactness(reader);
        if (!spirv_compute(reader) && !spirv_synchronise(reader) && !spirv_subgroup(reader) &&
            !spirv_sampling(reader) && !spirv_texel_access(reader) && !spirv_stage_operation(reader))
            spirv_refuse(reader, "instruction", NAME_OP, opcode(reader));
        break;
    }
}
