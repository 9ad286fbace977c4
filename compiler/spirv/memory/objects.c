#include "compiler/spirv/memory/objects.h"

#include "compiler/spirv/core/strings.h"
#include "compiler/spirv/memory/pointers.h"
#include "compiler/spirv/values/scopes.h"

static uint32_t make_table(struct spirv_reader *reader, const struct spirv_variable *variable)
{
    struct spirv_definition *constant = &reader->ids[variable->initialiser];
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

static uint32_t make_shared(struct spirv_reader *reader, const struct spirv_variable *variable)
{
    if (variable->initialiser && !bitset_has(reader->input->cleared, variable->id)) {
        bitset_add(reader->input->cleared, variable->id);
        reader->input->read_again = true;
    }
    struct ir_object object = { .space = IR_SPACE_SHARED, .name = spirv_source_name(reader, variable->id) };
    if (variable->layout != LAYOUT_EXPLICIT) {
        const struct spirv_type *type = variable->type;
        reader->shared_bytes += type->tight_bytes;
        object.bytes = round_up(max_u32(1, variable->layout == LAYOUT_PADDED ? type->padded_bytes : type->tight_bytes),
                                WORD_BYTES);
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

static uint32_t make_push(struct spirv_reader *reader, const struct spirv_variable *variable)
{
    const uint32_t bytes = round_up(spirv_extent(reader, reader->ids[variable->id].pointer), WORD_BYTES);
    const char *name = spirv_source_name(reader, variable->id);
    if (bytes > reader->push_bytes)
        reader->push_bytes = bytes;
    return spirv_add_object(
        reader, (struct ir_object){ .space = IR_SPACE_PUSH, .name = name, .bytes = bytes, .read_only = true });
}

static uint32_t add_descriptors(struct spirv_reader *reader, const struct spirv_variable *variable, uint32_t count)
{
    struct ir_module *module = reader->module;
    if (variable->storage)
        reader->storage_buffers += count;
    if (count > SPIRV_MAX_BUFFERS + reader->handles - module->descriptors.count) {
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
static uint32_t make_buffer(struct spirv_reader *reader, const struct spirv_variable *variable)
{
    uint32_t first = 0;
    uint32_t count = 0;
    spend(reader, reader->globals.count);
    for (uint32_t i = 0; i < reader->globals.count; i++) {
        const struct spirv_variable *alias = global_at(reader, i);
        if (alias->kind != VARIABLE_BUFFER || alias->set != variable->set || alias->binding != variable->binding)
            continue;
        if (alias->object && alias->storage != variable->storage)
            spirv_fail(reader, ERROR_UNSUPPORTED, "set %u, binding %u is both a uniform and a storage buffer",
                       alias->set, alias->binding);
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

static uint32_t make_object(struct spirv_reader *reader, const struct spirv_variable *variable)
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
    case VARIABLE_ADDRESSED:
        if (!reader->address_space)
            reader->address_space = spirv_add_object(reader, (struct ir_object){ .space = IR_SPACE_ADDRESSED });
        return reader->address_space;
    case VARIABLE_PUSH:
        return make_push(reader, variable);
    default:
        spirv_refuse(reader, "storage class", NAME_STORAGE_CLASS, variable->storage_class);
    }
}

uint32_t spirv_object_of(struct spirv_reader *reader, struct spirv_variable *variable)
{
    if (!variable->object)
        variable->object = make_object(reader, variable);
    return variable->object;
}
