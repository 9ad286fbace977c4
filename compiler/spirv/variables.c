#include "compiler/spirv/variables.h"

#include "compiler/spirv/access.h"
#include "compiler/spirv/decorations.h"
#include "compiler/spirv/names.h"
#include "compiler/spirv/scopes.h"

static struct variable *global_at(const struct reader *reader, uint32_t index)
{
    return reader->ids[reader->globals.items[index]].pointer->variable;
}

static struct variable *read_variable(struct reader *reader)
{
    const struct type *type = result_type(reader);
    if (type->kind != TYPE_POINTER || type->element->kind >= TYPE_POINTER)
        INVALID(reader, "its type is not a pointer to data");
    struct variable *variable = ARENA_NEW(reader->scratch, struct variable);
    variable->type = type->element;
    variable->id = word(reader, 2);
    variable->storage_class = word(reader, 3);
    variable->initialiser = reader->length > 4 ? word(reader, 4) : 0;
    return variable;
}

static struct pointer *point_to(struct reader *reader, struct variable *variable)
{
    struct pointer *pointer = ARENA_NEW(reader->scratch, struct pointer);
    pointer->variable = variable;
    pointer->type = variable->type;
    pointer->is_volatile = variable->qualifiers & QUALIFIER_VOLATILE;
    pointer->at_descriptors = variable->arrayed;
    pointer->varying[POINTER_OFFSET] = pointer->varying[POINTER_DESCRIPTOR] = reader->zero;
    return pointer;
}

static void describe_buffer(struct reader *reader, struct variable *variable)
{
    const struct type *block = variable->type;
    if (block->kind == TYPE_RUNTIME_ARRAY)
        spirv_fail(reader, ERROR_UNSUPPORTED, "descriptor arrays without a length are not supported");
    variable->arrayed = block->kind == TYPE_ARRAY;
    if (variable->arrayed)
        block = block->element;
    if (block->kind == TYPE_ARRAY)
        spirv_fail(reader, ERROR_UNSUPPORTED, "arrays of descriptor arrays are not supported");
    if (block->kind != TYPE_STRUCT)
        INVALID(reader, "a buffer must be a structure, or an array of them");
    variable->storage = variable->storage_class == SpvStorageClassStorageBuffer || block->buffer_block;
    variable->qualifiers |= variable->storage ? block->qualifiers : QUALIFIER_READ_ONLY;
    spirv_decorated(reader, variable->id, SpvDecorationDescriptorSet, &variable->set);
    spirv_decorated(reader, variable->id, SpvDecorationBinding, &variable->binding);
}

void spirv_declare_global(struct reader *reader)
{
    struct variable *variable = read_variable(reader);
    struct definition *global = define(reader, variable->id, DEFINED_GLOBAL);
    for (uint32_t at = global->decorations; at; at = reader->decorations.items[at].next)
        variable->qualifiers |= spirv_qualifier(reader->decorations.items[at].kind);
    switch (variable->storage_class) {
    case SpvStorageClassPrivate:
        variable->kind = VARIABLE_LOCAL;
        break;
    case SpvStorageClassWorkgroup:
        variable->kind = VARIABLE_SHARED;
        variable->layout = variable->type->block ? LAYOUT_EXPLICIT : LAYOUT_WORDS;
        break;
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        variable->kind = VARIABLE_BUFFER;
        variable->layout = LAYOUT_EXPLICIT;
        describe_buffer(reader, variable);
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
    global->pointer = point_to(reader, variable);
    LIST_PUSH(reader->scratch, &reader->globals, variable->id);
}

/* Reading a local before its only write gives any value, so that write may as well have come first. */
static void start_local(struct reader *reader, struct variable *variable, const struct pointer *pointer)
{
    const struct definition *own = definition(reader, variable->id);
    if (own->writes == 1 && definition(reader, own->stored)->kind == DEFINED_CONSTANT) {
        spirv_require_alike(reader, reader->ids[own->stored].type, variable->type);
        variable->kind = VARIABLE_CONSTANT;
        variable->initialiser = own->stored;
    } else if (variable->initialiser) {
        spirv_store(reader, pointer, spirv_value(reader, variable->initialiser));
    }
}

void spirv_declare_local(struct reader *reader)
{
    struct variable *variable = read_variable(reader);
    if (variable->storage_class != SpvStorageClassFunction)
        INVALID(reader, "a variable in a function must have the storage class Function");
    const struct pointer *pointer = point_to(reader, variable);
    spirv_define_pointer(reader, variable->id, pointer);
    start_local(reader, variable, pointer);
}

static uint32_t make_table(struct reader *reader, const struct variable *variable)
{
    struct definition *constant = &reader->ids[variable->initialiser];
    if (constant->object)
        return constant->object;
    const uint32_t count = constant->type->words;
    if (count > SPIRV_MAX_VALUE_WORDS)
        spirv_fail(reader, ERROR_TOO_LARGE, "a table holds %u scalars; the limit is %u", count, SPIRV_MAX_VALUE_WORDS);
    spend(reader, count);
    struct ir_object table = { .space = IR_SPACE_TABLE, .bytes = count * WORD_BYTES, .read_only = true };
    table.name = spirv_source_name(reader, variable->id);
    table.line = reader->builder.line;
    table.words = constant->bits ? arena_copy(reader->arena, constant->bits, count, sizeof(uint32_t))
                                 : ARENA_ARRAY(reader->arena, uint32_t, count);
    constant->object = spirv_add_object(reader, table);
    return constant->object;
}

static uint32_t make_shared(struct reader *reader, const struct variable *variable)
{
    struct ir_object object = { .space = IR_SPACE_SHARED, .name = spirv_source_name(reader, variable->id) };
    if (variable->layout != LAYOUT_EXPLICIT) {
        const struct type *type = variable->type;
        reader->shared_bytes += (uint64_t)type->words * WORD_BYTES;
        object.bytes = max_u32(1, variable->layout == LAYOUT_PADDED ? type->padded_words : type->words) * WORD_BYTES;
        return spirv_add_object(reader, object);
    }
    /* All blocks lie over one another. */
    if (!reader->shared_block)
        reader->shared_block = spirv_add_object(reader, object);
    const uint32_t bytes = round_up(spirv_extent(reader, reader->ids[variable->id].pointer), WORD_BYTES);
    struct ir_object *block = &reader->module->objects.items[reader->shared_block];
    if (bytes > block->bytes) {
        reader->shared_bytes += bytes - block->bytes;
        block->bytes = bytes;
    }
    return reader->shared_block;
}

static uint32_t make_push(struct reader *reader, const struct variable *variable)
{
    const uint32_t bytes = round_up(spirv_extent(reader, reader->ids[variable->id].pointer), WORD_BYTES);
    const char *name = spirv_source_name(reader, variable->id);
    if (bytes > reader->push_bytes)
        reader->push_bytes = bytes;
    return spirv_add_object(
        reader, (struct ir_object){ .space = IR_SPACE_PUSH, .name = name, .bytes = bytes, .read_only = true });
}

static uint32_t add_descriptors(struct reader *reader, const struct variable *variable, uint32_t count)
{
    struct ir_module *module = reader->module;
    if (variable->storage)
        reader->storage_buffers += count;
    if (count > SPIRV_MAX_BUFFERS - module->descriptors.count) {
        if (reader->storage_buffers > KERNEL_MAX_STORAGE_BUFFERS)
            spirv_fail(reader, ERROR_GPU_LIMIT,
                       "the kernel needs at least %llu storage buffers (the GPU's limit is %u)",
                       (unsigned long long)reader->storage_buffers, KERNEL_MAX_STORAGE_BUFFERS);
        spirv_fail(reader, ERROR_TOO_LARGE, "the kernel uses more than %u buffers", SPIRV_MAX_BUFFERS);
    }
    const uint32_t first = module->objects.count;
    struct ir_object object = { .space = IR_SPACE_BUFFER, .read_only = true, .restricted = true };
    object.name = spirv_source_name(reader, variable->id);
    for (uint32_t element = 0; element < count; element++) {
        const struct kernel_descriptor buffer = { .set = variable->set,
                                                  .binding = variable->binding,
                                                  .element = element,
                                                  .kind = variable->storage ? DESCRIPTOR_STORAGE_BUFFER
                                                                            : DESCRIPTOR_UNIFORM_BUFFER };
        object.buffer = module->descriptors.count;
        LIST_PUSH(reader->arena, &module->descriptors, buffer);
        spirv_add_object(reader, object);
    }
    return first;
}

/* All variables with one set and binding share their objects. */
static uint32_t make_buffer(struct reader *reader, const struct variable *variable)
{
    uint32_t first = 0;
    uint32_t count = 0;
    spend(reader, reader->globals.count);
    for (uint32_t i = 0; i < reader->globals.count; i++) {
        const struct variable *alias = global_at(reader, i);
        if (alias->kind != VARIABLE_BUFFER || alias->set != variable->set || alias->binding != variable->binding)
            continue;
        if (alias->object && alias->storage != variable->storage)
            INVALID(reader, "set %u, binding %u is both a uniform and a storage buffer", alias->set, alias->binding);
        count = max_u32(count, descriptor_count(alias));
        first = max_u32(first, alias->object);
    }
    if (!first)
        first = add_descriptors(reader, variable, count);
    for (uint32_t element = 0; element < count; element++) {
        struct ir_object *object = &reader->module->objects.items[first + element];
        object->read_only &= (variable->qualifiers & QUALIFIER_READ_ONLY) != 0;
        object->restricted &= (variable->qualifiers & QUALIFIER_RESTRICT) != 0;
    }
    return first;
}

static uint32_t make_object(struct reader *reader, const struct variable *variable)
{
    switch (variable->kind) {
    case VARIABLE_LOCAL: {
        const uint32_t object = spirv_add_local(reader, variable->type->words, spirv_source_name(reader, variable->id));
        reader->module->objects.items[object].line = reader->builder.line;
        return object;
    }
    case VARIABLE_CONSTANT:
        return make_table(reader, variable);
    case VARIABLE_SHARED:
        return make_shared(reader, variable);
    case VARIABLE_BUFFER:
        return make_buffer(reader, variable);
    case VARIABLE_PUSH:
        return make_push(reader, variable);
    default:
        spirv_refuse(reader, "storage class", NAME_STORAGE_CLASS, variable->storage_class);
    }
}

uint32_t spirv_object_of(struct reader *reader, struct variable *variable)
{
    if (!variable->object)
        variable->object = make_object(reader, variable);
    return variable->object;
}

/* The invocations share the work: each clears every nth word. */
static void clear_shared(struct reader *reader, uint32_t object)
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

static bool padding_fits(const struct reader *reader)
{
    uint64_t words = 0;
    for (uint32_t i = 0; i < reader->globals.count; i++)
        if (global_at(reader, i)->kind == VARIABLE_SHARED)
            words += round_up(global_at(reader, i)->type->padded_words, MAX_COMPONENTS);
    return words * WORD_BYTES <= KERNEL_MAX_SHARED_BYTES;
}

void spirv_start_globals(struct reader *reader)
{
    const bool pad = padding_fits(reader);
    bool cleared = false;
    for (uint32_t i = 0; i < reader->globals.count; i++) {
        struct variable *variable = global_at(reader, i);
        if (variable->kind == VARIABLE_LOCAL)
            start_local(reader, variable, reader->ids[variable->id].pointer);
        if (variable->kind != VARIABLE_SHARED)
            continue;
        if (pad && variable->layout == LAYOUT_WORDS)
            variable->layout = LAYOUT_PADDED;
        if (variable->initialiser) {
            if (defined_as(reader, variable->initialiser, DEFINED_CONSTANT, "a constant")->bits)
                INVALID(reader, "the initialiser of the shared variable %%%u is not OpConstantNull", variable->id);
            clear_shared(reader, spirv_object_of(reader, variable));
            cleared = true;
        }
    }
    if (cleared)
        nullary(reader, IR_BARRIER);
}
