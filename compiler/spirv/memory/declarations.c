#include "compiler/spirv/memory/declarations.h"

#include "compiler/spirv/core/decorations.h"
#include "compiler/spirv/memory/access.h"
#include "compiler/spirv/memory/objects.h"
#include "compiler/spirv/memory/pointer_values.h"
#include "compiler/spirv/values/scopes.h"

static struct spirv_variable *read_variable(struct spirv_reader *reader)
{
    const struct spirv_type *type = result_type(reader);
    if (type->kind != TYPE_POINTER || !type->element || type->element->kind > TYPE_POINTER)
        INVALID(reader, "its type is not a pointer to data");
    struct spirv_variable *variable = ARENA_NEW(reader->scratch, struct spirv_variable);
    variable->type = type->element;
    variable->id = word(reader, 2);
    variable->storage_class = word(reader, 3);
    variable->initialiser = reader->length > 4 ? word(reader, 4) : 0;
    return variable;
}

static struct spirv_pointer *point_to(struct spirv_reader *reader, struct spirv_variable *variable)
{
    struct spirv_pointer *pointer = ARENA_NEW(reader->scratch, struct spirv_pointer);
    pointer->variable = variable;
    pointer->type = variable->type;
    pointer->is_volatile = variable->qualifiers & QUALIFIER_VOLATILE;
    pointer->at_descriptors = variable->arrayed;
    for (uint32_t i = 0; i < POINTER_WORDS; i++)
        pointer->varying[i] = reader->zero;
    return pointer;
}

/* An array without a length gets the one that the options give for its binding. */
static void describe_binding(struct spirv_reader *reader, struct spirv_variable *variable)
{
    const struct compile_options *options = reader->input->options;
    spirv_decorated(reader, variable->id, SpvDecorationDescriptorSet, &variable->set);
    spirv_decorated(reader, variable->id, SpvDecorationBinding, &variable->binding);
    variable->arrayed = variable->type->kind == TYPE_ARRAY || variable->type->kind == TYPE_RUNTIME_ARRAY;
    variable->length = variable->type->count;
    if (variable->type->kind != TYPE_RUNTIME_ARRAY)
        return;
    for (uint32_t i = 0; i < options->array_length_count; i++)
        if (options->array_lengths[i].set == variable->set && options->array_lengths[i].binding == variable->binding)
            variable->length = max_u32(variable->length, options->array_lengths[i].length);
    variable->length_is_guessed = !variable->length;
    if (variable->length_is_guessed)
        variable->length = SPIRV_GUESSED_DESCRIPTORS;
}

static void describe_buffer(struct spirv_reader *reader, struct spirv_variable *variable)
{
    const struct spirv_type *block = variable->type;
    describe_binding(reader, variable);
    if (variable->arrayed)
        block = block->element;
    if (block->kind == TYPE_ARRAY)
        spirv_fail(reader, ERROR_UNSUPPORTED, "arrays of descriptor arrays are not supported");
    if (block->kind != TYPE_STRUCT)
        INVALID(reader, "a buffer must be a structure, or an array of them");
    variable->storage = variable->storage_class == SpvStorageClassStorageBuffer || block->buffer_block;
    variable->qualifiers |= variable->storage ? block->qualifiers : QUALIFIER_READ_ONLY;
}

static void describe_handle(struct spirv_reader *reader, struct spirv_variable *variable)
{
    describe_binding(reader, variable);
    variable->kind =
        is_handle(variable->arrayed ? variable->type->element : variable->type) ? VARIABLE_HANDLE : VARIABLE_FOREIGN;
}

void spirv_declare_global(struct spirv_reader *reader)
{
    struct spirv_variable *variable = read_variable(reader);
    struct spirv_definition *global = definition(reader, variable->id);
    for (uint32_t at = global->decorations; at; at = reader->decorations.items[at].next)
        variable->qualifiers |= spirv_qualifier(reader->decorations.items[at].kind);
    switch (variable->storage_class) {
    case SpvStorageClassPrivate:
        variable->kind = VARIABLE_LOCAL;
        break;
    case SpvStorageClassWorkgroup:
        variable->kind = VARIABLE_SHARED;
        variable->layout = variable->type->block ? LAYOUT_EXPLICIT : LAYOUT_TIGHT;
        break;
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        variable->kind = VARIABLE_BUFFER;
        variable->layout = LAYOUT_EXPLICIT;
        describe_buffer(reader, variable);
        break;
    case SpvStorageClassUniformConstant:
        describe_handle(reader, variable);
        break;
    case SpvStorageClassPushConstant:
        variable->kind = VARIABLE_PUSH;
        variable->layout = LAYOUT_EXPLICIT;
        break;
    default:
        variable->kind = variable->storage_class == SpvStorageClassInput &&
                                 spirv_decorated(reader, variable->id, SpvDecorationBuiltIn, &variable->built_in)
                             ? VARIABLE_BUILT_IN
                             : VARIABLE_FOREIGN;
        break;
    }
    define(reader, variable->id, DEFINED_GLOBAL); /* only now, so that a refusal above can be kept for it */
    global->type = result_type(reader);
    global->pointer = point_to(reader, variable);
    LIST_PUSH(reader->scratch, &reader->globals, variable->id);
}

/* Reading a local before its only write gives any value, so that write may as well have come first. */
static void start_local(struct spirv_reader *reader, struct spirv_variable *variable,
                        const struct spirv_pointer *pointer)
{
    const struct spirv_definition *own = definition(reader, variable->id);
    if (own->writes == 1 && definition(reader, own->stored)->kind == DEFINED_CONSTANT) {
        spirv_require_alike(reader, reader->ids[own->stored].type, variable->type);
        variable->kind = VARIABLE_CONSTANT;
        variable->initialiser = own->stored;
    } else if (variable->initialiser) {
        spirv_store(reader, pointer, spirv_any_value(reader, variable->initialiser));
    }
}

void spirv_declare_local(struct spirv_reader *reader)
{
    struct spirv_variable *variable = read_variable(reader);
    if (variable->storage_class != SpvStorageClassFunction)
        INVALID(reader, "a variable in a function must have the storage class Function");
    const struct spirv_pointer *pointer = point_to(reader, variable);
    spirv_define_pointer(reader, variable->id, pointer);
    start_local(reader, variable, pointer);
}

/* The invocations share the work: each clears every nth word. */
static void clear_shared(struct spirv_reader *reader, uint32_t object)
{
    const uint32_t bytes = reader->module->objects.items[object].bytes;
    const uint32_t step = ir_invocations(reader->module) * WORD_BYTES;
    const ir_value first = with_integer(reader, IR_MULTIPLY, nullary(reader, IR_LOCAL_INDEX), WORD_BYTES);
    const uint32_t cursor = spirv_add_local(reader, 1, NULL);
    spirv_store_local(reader, cursor, 0, first);
    spirv_if(reader, with_integer(reader, IR_LESS_UNSIGNED, first, bytes));
    const uint32_t outer = spirv_loop(reader, IR_LOOP_ANY);
    const ir_value offset = spirv_load_local(reader, cursor, 0);
    const struct ir_instruction store = {
        .op = IR_STORE, .detail = WORD_BYTES, .operands = { offset, reader->zero }, .object = object
    };
    ir_add(&reader->builder, &store);
    const ir_value next = with_integer(reader, IR_ADD, offset, step);
    spirv_store_local(reader, cursor, 0, next);
    spirv_end_loop(reader, step < bytes ? with_integer(reader, IR_LESS_UNSIGNED, next, bytes) : reader->zero, outer);
    spirv_else(reader);
    spirv_end_if(reader);
}

static bool padding_fits(const struct spirv_reader *reader)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < reader->globals.count; i++)
        if (global_at(reader, i)->kind == VARIABLE_SHARED)
            bytes += round_up(global_at(reader, i)->type->padded_bytes, KERNEL_ADDRESS_ALIGNMENT);
    return bytes <= KERNEL_V3DV_SHARED_BYTES;
}

/* Blocks lie over one another, so the initialiser of one also serves a kernel that touches only the others. A module
 * with blocks is new enough for its entry point to list all of its variables. */
static bool must_be_cleared(struct spirv_reader *reader, const struct spirv_variable *variable)
{
    if (variable->layout != LAYOUT_EXPLICIT || !variable->initialiser)
        return bitset_has(reader->input->cleared, variable->id);
    const uint32_t *entry_point = reader->input->words + reader->entry_point;
    const uint32_t length = entry_point[0] >> SpvWordCountShift;
    spend(reader, length);
    for (uint32_t i = 4 + (uint32_t)strlen((const char *)(entry_point + 3)) / WORD_BYTES; i < length; i++)
        if (entry_point[i] == variable->id)
            return true;
    return bitset_has(reader->input->cleared, variable->id);
}

void spirv_start_globals(struct spirv_reader *reader)
{
    const bool pad = padding_fits(reader);
    bool cleared = false;
    for (uint32_t i = 0; i < reader->globals.count; i++) {
        struct spirv_variable *variable = global_at(reader, i);
        if (variable->kind == VARIABLE_LOCAL)
            start_local(reader, variable, reader->ids[variable->id].pointer);
        if (variable->kind != VARIABLE_SHARED)
            continue;
        if (pad && variable->layout == LAYOUT_TIGHT)
            variable->layout = LAYOUT_PADDED;
        if (must_be_cleared(reader, variable)) {
            if (defined_as(reader, variable->initialiser, DEFINED_CONSTANT, "a constant")->bits)
                INVALID(reader, "the initialiser of the shared variable %%%u is not OpConstantNull", variable->id);
            clear_shared(reader, spirv_object_of(reader, variable));
            cleared = true;
        }
    }
    if (cleared)
        nullary(reader, IR_BARRIER);
}
