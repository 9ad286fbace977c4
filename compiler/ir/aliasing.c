#include "compiler/ir/aliasing.h"

static bool is_among(const struct ir_module *module, const struct ir_object *object, const struct kernel_alias *aliases,
                     uint32_t count)
{
    if (object->space != IR_SPACE_BUFFER && object->space != IR_SPACE_IMAGE)
        return false;
    const struct kernel_descriptor *buffer = &module->descriptors.items[object->buffer];
    for (uint32_t i = 0; i < count; i++)
        if (aliases[i].set == buffer->set && aliases[i].binding == buffer->binding &&
            aliases[i].element == buffer->element)
            return true;
    return false;
}

void ir_note_aliases(struct ir_module *module, const struct kernel_alias *aliases, uint32_t count)
{
    struct ir_object *objects = module->objects.items;
    bool any_is_written = false;
    for (uint32_t i = 1; i < module->objects.count; i++)
        any_is_written |= !objects[i].read_only && is_among(module, &objects[i], aliases, count);
    for (uint32_t i = 1; i < module->objects.count && any_is_written; i++)
        if (is_among(module, &objects[i], aliases, count))
            objects[i].read_only = objects[i].restricted = false;
}

void ir_note_stores_by_address(const struct ir_program *program)
{
    struct ir_module *module = program->module;
    bool any = false;
    for (ir_value value = 1; value < program->instructions.count; value++) {
        const struct ir_instruction *access = ir_at(program, value);
        any |= ir_writes_memory(access) && module->objects.items[access->object].space == IR_SPACE_ADDRESSED;
    }
    for (uint32_t i = 1; i < module->objects.count && any; i++) {
        struct ir_object *object = &module->objects.items[i];
        if (object->space == IR_SPACE_BUFFER && object->read_only && ir_alias_class(module, i) == IR_ALIAS_BUFFERS) {
            object->read_only = false;
            module->distrusted_buffers++;
        }
    }
}

uint32_t ir_alias_class(const struct ir_module *module, uint32_t object)
{
    const struct ir_object *described = &module->objects.items[object];
    if (described->space == IR_SPACE_PUSH || described->space == IR_SPACE_TABLE)
        return IR_ALIAS_CONSTANT;
    if (described->space == IR_SPACE_ADDRESSED)
        return IR_ALIAS_BUFFERS;
    if (described->space == IR_SPACE_IMAGE)
        return described->read_only ? IR_ALIAS_CONSTANT : IR_ALIAS_BUFFERS;
    if (described->space != IR_SPACE_BUFFER || described->restricted)
        return IR_ALIAS_FIRST_OWN + object;
    const bool is_uniform_buffer = module->descriptors.items[described->buffer].kind == DESCRIPTOR_UNIFORM_BUFFER;
    return is_uniform_buffer && described->read_only ? IR_ALIAS_CONSTANT : IR_ALIAS_BUFFERS;
}
