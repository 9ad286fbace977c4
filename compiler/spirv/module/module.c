#include "compiler/spirv/module/module.h"

#include "compiler/spirv/core/decorations.h"
#include "compiler/spirv/core/strings.h"
#include "compiler/spirv/flow/graph.h"
#include "compiler/spirv/memory/declarations.h"
#include "compiler/spirv/module/capabilities.h"
#include "compiler/spirv/module/entry.h"
#include "compiler/spirv/module/read_constants.h"
#include "compiler/spirv/module/read_types.h"

#include <spirv/unified1/GLSL.std.450.h>

struct spirv_scan {
    struct spirv_entry_notes notes;
    struct spirv_function *function; /* the one that is open */
    uint32_t next;                   /* the offset of the next instruction */
    uint32_t declaration;            /* of the one in hand, if it is whole and stands outside functions; else 0 */
};

static void read_import(struct spirv_reader *reader)
{
    static const char non_semantic[] = "NonSemantic.";
    const char *name = spirv_string(reader, 2);
    if (strcmp(name, "GLSL.std.450") == 0)
        define(reader, word(reader, 1), DEFINED_GLSL_SET);
    else if (strcmp(name, "NonSemantic.Shader.DebugInfo.100") == 0)
        define(reader, word(reader, 1), DEFINED_DEBUG_SET);
    else if (strcmp(name, "NonSemantic.DebugPrintf") == 0)
        define(reader, word(reader, 1), DEFINED_PRINT_SET);
    else if (strncmp(name, non_semantic, sizeof non_semantic - 1) == 0 || strcmp(name, "OpenCL.DebugInfo.100") == 0 ||
             strcmp(name, "DebugInfo") == 0)
        define(reader, word(reader, 1), DEFINED_IGNORED_SET);
    else
        spirv_fail(reader, ERROR_UNSUPPORTED, "the instruction set \"%.60s\" is not supported", name);
}

static void note_write(struct spirv_reader *reader, uint32_t pointer, uint32_t whole_value)
{
    const uint32_t root = definition(reader, pointer)->root;
    struct spirv_definition *variable = &reader->ids[root ? root : pointer];
    variable->writes = variable->writes || root || !whole_value ? 2 : 1;
    variable->stored = whole_value;
}

static void note_initialiser(struct spirv_reader *reader)
{
    if (reader->length > 4)
        note_write(reader, word(reader, 2), word(reader, 4));
}

/* The literals of an OpSwitch are as wide as its selector, and they are read before any value is. */
static void note_wide_result(struct spirv_reader *reader)
{
    if (reader->length < 3 || reader->instruction[1] >= reader->bound || reader->instruction[2] >= reader->bound)
        return;
    const struct spirv_definition *type = &reader->ids[reader->instruction[1]];
    if (type->kind == DEFINED_TYPE && type->type->kind == TYPE_INTEGER && type->type->bytes == WIDE_BYTES)
        reader->ids[reader->instruction[2]].is_wide = true;
}

static void scan_in_function(struct spirv_reader *reader, struct spirv_scan *scan)
{
    note_wide_result(reader);
    switch (opcode(reader)) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpCopyObject: {
        const uint32_t root = definition(reader, word(reader, 3))->root;
        definition(reader, word(reader, 2))->root = root ? root : reader->instruction[3];
        break;
    }
    case SpvOpVariable:
        note_initialiser(reader);
        break;
    case SpvOpStore:
        word(reader, 2);
        note_write(reader, reader->instruction[1], reader->instruction[2]);
        break;
    case SpvOpCopyMemory:
        note_write(reader, word(reader, 1), 0);
        break;
    case SpvOpFunctionCall:
        for (uint32_t i = 4; i < reader->length; i++)
            note_write(reader, word(reader, i), 0);
        break;
    case SpvOpExtInst:
        if (definition(reader, word(reader, 3))->kind == DEFINED_GLSL_SET &&
            (word(reader, 4) == GLSLstd450Modf || word(reader, 4) == GLSLstd450Frexp))
            note_write(reader, word(reader, 6), 0);
        break;
    case SpvOpLabel:
        scan->function->node_count++;
        break;
    case SpvOpLoopMerge:
        scan->function->node_count++;
        break;
    case SpvOpFunction:
        INVALID(reader, "the function before it has not ended");
    case SpvOpFunctionEnd:
        scan->function = NULL;
        break;
    default:
        break;
    }
}

static void open_function(struct spirv_reader *reader, struct spirv_scan *scan)
{
    scan->function = ARENA_NEW(reader->scratch, struct spirv_function);
    scan->function->offset = reader->offset;
    scan->function->return_type = result_type(reader);
    define(reader, word(reader, 2), DEFINED_FUNCTION)->function = scan->function;
}

static void scan_global(struct spirv_reader *reader, struct spirv_scan *scan)
{
    switch ((uint32_t)opcode(reader)) {
    case SpvOpNop:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpMemberName:
    case SpvOpModuleProcessed:
    case SpvOpLine:
    case SpvOpNoLine:

    case SpvOpDecorationGroup:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorateString:
        break;
    case SpvOpExtension: /* whatever an extension adds is judged where it is used */
        spirv_string(reader, 1);
        LIST_PUSH(reader->scratch, &reader->extensions, reader->offset);
        break;
    case SpvOpCapability:
        spirv_read_capability(reader);
        break;
    case SpvOpString:
        define(reader, word(reader, 1), DEFINED_STRING)->node = reader->offset;
        break;
    case SpvOpExtInstImport:
        read_import(reader);
        break;
    case SpvOpExtInst:
    case NEWER_OP_EXT_INST_WITH_FORWARD_REFS:
        if (definition(reader, word(reader, 3))->kind == DEFINED_GLSL_SET)
            INVALID(reader, "only non-semantic instructions can stand outside a function");
        break;
    case SpvOpMemoryModel:
        if (word(reader, 1) != SpvAddressingModelLogical &&
            word(reader, 1) != SpvAddressingModelPhysicalStorageBuffer64)
            spirv_fail(reader, ERROR_UNSUPPORTED, "only Vulkan's addressing models are supported");
        break;
    case SpvOpEntryPoint:
        LIST_PUSH(reader->scratch, &scan->notes.entry_points, reader->offset);
        break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        LIST_PUSH(reader->scratch, &scan->notes.modes, reader->offset);
        break;
    case SpvOpName:
        spirv_string(reader, 2);
        definition(reader, word(reader, 1))->name = reader->offset;
        break;
    case SpvOpDecorate:
    case SpvOpMemberDecorate:
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        spirv_read_decoration(reader);
        break;
    case SpvOpTypeVoid:
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
    case SpvOpTypeStruct:
    case SpvOpTypePointer:
    case SpvOpTypeForwardPointer:
    case SpvOpTypeFunction:
    case SpvOpTypeImage:
    case SpvOpTypeSampler:
    case SpvOpTypeSampledImage:
        spirv_read_type(reader);
        break;
    case SpvOpUndef:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstant:
    case SpvOpConstantComposite:
    case SpvOpConstantNull:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstant:
    case SpvOpSpecConstantComposite:
    case NEWER_OP_CONSTANT_REPLICATE:
    case NEWER_OP_SPEC_CONSTANT_REPLICATE:
    case SpvOpSpecConstantOp: {
        uint32_t built_in;
        spirv_read_constant(reader);
        if (spirv_decorated(reader, word(reader, 2), SpvDecorationBuiltIn, &built_in) &&
            built_in == SpvBuiltInWorkgroupSize)
            scan->notes.workgroup_size = word(reader, 2);
        break;
    }
    case SpvOpVariable:
        spirv_declare_global(reader);
        note_initialiser(reader);
        break;
    case SpvOpFunction:
        open_function(reader, scan);
        break;
    default:
        if (opcode(reader) <= SpvOpPtrDiff && !reader->declares_unsupported)
            INVALID(reader, "opcode %u cannot stand outside a function", (uint32_t)opcode(reader));
        spirv_refuse(reader, "instruction", NAME_OP, opcode(reader));
    }
}

/* Keeps the error of the declaration in hand for whatever uses its result. That is word 1 of a type and word 2 of the
 * rest, whose word 1 is a type: so it is the first of the two that is not yet defined, also for an unknown opcode. */
static bool put_off_refusal(struct spirv_reader *reader, uint32_t offset)
{
    const struct error *error = reader->input->error;
    const SpvOp op = seek(reader, offset);
    if ((error->kind != ERROR_UNSUPPORTED && error->kind != ERROR_TOO_LARGE) || op == SpvOpMemoryModel)
        return false;
    for (uint32_t i = 1; i < min_u32(reader->length, 3) && reader->instruction[i] < reader->bound; i++) {
        struct spirv_definition *result = &reader->ids[reader->instruction[i]];
        if (result->kind == DEFINED_NOT && reader->instruction[i] != 0) {
            result->kind = DEFINED_REFUSED;
            result->refusal = arena_copy(reader->scratch, error, 1, sizeof *error);
            return true;
        }
    }
    return false;
}

static void scan_from(struct spirv_reader *reader, struct spirv_scan *scan)
{
    const uint32_t end = reader->input->word_count;
    while (scan->next < end) {
        scan->declaration = 0;
        seek(reader, scan->next);
        if (reader->length == 0)
            INVALID(reader, "its length is 0");
        if (reader->length > end - scan->next)
            INVALID(reader, "it has %u words, but the module ends after %u", reader->length, end - scan->next);
        scan->next += reader->length;
        if (scan->function) {
            scan_in_function(reader, scan);
        } else {
            scan->declaration = reader->offset;
            scan_global(reader, scan);
        }
    }
}

static bool scan_until_failure(struct spirv_reader *reader, struct spirv_scan *scan)
{
    if (setjmp(reader->input->failure))
        return false;
    scan_from(reader, scan);
    return true;
}

void spirv_scan_module(struct spirv_reader *reader)
{
    struct spirv_scan scan = { .next = HEADER_WORDS };
    jmp_buf outer;
    memcpy(outer, reader->input->failure, sizeof outer);
    bool whole = false;
    do
        whole = scan_until_failure(reader, &scan);
    while (!whole && scan.declaration && put_off_refusal(reader, scan.declaration));
    memcpy(reader->input->failure, outer, sizeof outer);
    if (!whole)
        longjmp(reader->input->failure, 1);
    if (scan.function)
        INVALID(reader, "the module ends inside a function");
    spirv_choose_entry(reader, &scan.notes);
}
