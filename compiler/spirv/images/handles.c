#include "compiler/spirv/images/handles.h"

#include "compiler/spirv/core/strings.h"
#include "compiler/spirv/values/scopes.h"

/* The words of a handle. A sampled image has the image's, then the sampler's. */
enum {
    WORD_FIRST,
    WORD_COUNT,
    WORD_ELEMENT,
};

static enum kernel_descriptor_kind kind_of(const struct spirv_type *type)
{
    if (type->kind == TYPE_SAMPLER)
        return DESCRIPTOR_SAMPLER;
    if (type->image.dimension == DIMENSION_TEXEL_BUFFER)
        return type->image.storage ? DESCRIPTOR_STORAGE_TEXEL_BUFFER : DESCRIPTOR_UNIFORM_TEXEL_BUFFER;
    if (type->kind == TYPE_SAMPLED_IMAGE)
        return DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
    return type->image.storage ? DESCRIPTOR_STORAGE_IMAGE : DESCRIPTOR_SAMPLED_IMAGE;
}

static void add_descriptors(struct spirv_reader *reader, struct spirv_variable *variable, const struct spirv_type *type)
{
    struct ir_module *module = reader->module;
    const uint32_t count = descriptor_count(variable);
    if (count > SPIRV_MAX_HANDLES - reader->handles)
        spirv_fail(reader, ERROR_TOO_LARGE, "the kernel uses more than %u images and samplers", SPIRV_MAX_HANDLES);
    reader->handles += count;
    const bool constant = (variable->qualifiers & (QUALIFIER_READ_ONLY | QUALIFIER_VOLATILE)) == QUALIFIER_READ_ONLY;
    struct ir_object object = { .space = IR_SPACE_IMAGE,
                                .name = spirv_source_name(reader, variable->id),
                                .read_only = constant || !type->image.storage };
    variable->object = module->objects.count;
    for (uint32_t element = 0; element < count; element++) {
        object.buffer = module->descriptors.count;
        LIST_PUSH(reader->arena, &module->descriptors,
                  (struct kernel_descriptor){ .set = variable->set,
                                              .binding = variable->binding,
                                              .element = element,
                                              .kind = kind_of(type),
                                              .dimension = type->image.dimension,
                                              .arrayed = type->image.arrayed,
                                              .multisampled = type->image.multisampled });
        spirv_add_object(reader, object);
    }
}

static struct spirv_handle handle_at(struct spirv_reader *reader, const struct spirv_pointer *pointer)
{
    struct spirv_variable *variable = pointer->variable;
    if (variable->kind != VARIABLE_HANDLE || !is_handle(pointer->type))
        spirv_fail(reader, ERROR_UNSUPPORTED, "images and samplers can be loaded only one by one, from descriptors");
    if (!variable->object)
        add_descriptors(reader, variable, pointer->type);
    return (struct spirv_handle){ variable->object, descriptor_count(variable), pointer->varying[POINTER_DESCRIPTOR] };
}

struct spirv_image spirv_image_at(struct spirv_reader *reader, const struct spirv_pointer *pointer)
{
    if (pointer->type->kind != TYPE_IMAGE)
        INVALID(reader, "its operand does not point to an image");
    return (struct spirv_image){ .type = pointer->type->image,
                                 .scalar = pointer->type->element->kind,
                                 .image = handle_at(reader, pointer) };
}

/* The words come from the module, which may have made them up with OpUndef or a cast. */
static struct spirv_handle unpack_handle(struct spirv_reader *reader, const ir_value *words)
{
    struct spirv_handle handle = { .element = words[WORD_ELEMENT] };
    const uint32_t objects = reader->module->objects.count;
    bool known = is_constant(reader, words[WORD_FIRST], &handle.first) &&
                 is_constant(reader, words[WORD_COUNT], &handle.count) && handle.first < objects &&
                 handle.count - 1 < objects - handle.first;
    for (uint32_t i = 0; known && i < handle.count; i++)
        known = reader->module->objects.items[handle.first + i].space == IR_SPACE_IMAGE;
    if (!known)
        spirv_fail(reader, ERROR_UNSUPPORTED,
                   "which variable an image or sampler comes from is known only at run time");
    spend(reader, handle.count);
    return handle;
}

static struct spirv_value handle_operand(struct spirv_reader *reader, uint32_t index, enum spirv_type_kind kind)
{
    const struct spirv_value value = operand(reader, index);
    if (value.type->kind != kind)
        INVALID(reader, "%%%u is not %s", word(reader, index),
                kind == TYPE_IMAGE     ? "an image"
                : kind == TYPE_SAMPLER ? "a sampler"
                                       : "a sampled image");
    return value;
}

struct spirv_image spirv_image_operand(struct spirv_reader *reader, uint32_t index, enum spirv_type_kind kind)
{
    const struct spirv_value value = handle_operand(reader, index, kind);
    struct spirv_image image = { .type = value.type->image,
                                 .scalar = value.type->element->kind,
                                 .image = unpack_handle(reader, value.words) };
    if (kind == TYPE_SAMPLED_IMAGE)
        image.sampler = unpack_handle(reader, value.words + HANDLE_WORDS);
    return image;
}

void spirv_handle_instruction(struct spirv_reader *reader)
{
    const struct spirv_type *type = result_type(reader);
    const SpvOp op = opcode(reader);
    if (op != SpvOpLoad && type->kind != (op == SpvOpImage ? TYPE_IMAGE : TYPE_SAMPLED_IMAGE))
        INVALID(reader, "its result has the wrong type");
    ir_value *words = spirv_new_words(reader, type);
    if (op == SpvOpImage) {
        memcpy(words, handle_operand(reader, 3, TYPE_SAMPLED_IMAGE).words, HANDLE_WORDS * sizeof *words);
    } else if (op == SpvOpSampledImage) {
        memcpy(words, handle_operand(reader, 3, TYPE_IMAGE).words, HANDLE_WORDS * sizeof *words);
        memcpy(words + HANDLE_WORDS, handle_operand(reader, 4, TYPE_SAMPLER).words, HANDLE_WORDS * sizeof *words);
    } else {
        const struct spirv_pointer *pointer = spirv_pointer(reader, word(reader, 3));
        const struct spirv_handle handle = handle_at(reader, pointer);
        spirv_require_alike(reader, pointer->type, type);
        for (ir_value *part = words; part < words + type->words; part += HANDLE_WORDS) {
            part[WORD_FIRST] = integer(reader, handle.first);
            part[WORD_COUNT] = integer(reader, handle.count);
            part[WORD_ELEMENT] = handle.element;
        }
    }
    set_result(reader, words);
}

ir_value spirv_handle_picks(struct spirv_reader *reader, const struct spirv_handle *handle, uint32_t index)
{
    spend(reader, 1);
    if (index + 1 < handle->count)
        return with_integer(reader, IR_EQUAL, handle->element, index);
    return index ? negation(reader, with_integer(reader, IR_LESS_UNSIGNED, handle->element, index))
                 : integer(reader, 1);
}

ir_value spirv_image_property(struct spirv_reader *reader, const struct spirv_image *image,
                              enum kernel_uniform_kind kind)
{
    const uint32_t first = reader->module->objects.items[image->image.first].buffer;
    ir_value value = uniform(reader, kind, first);
    for (uint32_t index = 1; index < image->image.count; index++) {
        const ir_value picked = spirv_handle_picks(reader, &image->image, index);
        const uint32_t descriptor = reader->module->objects.items[image->image.first + index].buffer;
        value = choose(reader, picked, uniform(reader, kind, descriptor), value);
    }
    return value;
}
