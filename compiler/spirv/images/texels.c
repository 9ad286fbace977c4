/* Lookups of single texels at integer coordinates, and the queries of an image's size. */
#include "compiler/spirv/images/formats.h"
#include "compiler/spirv/images/images.h"
#include "compiler/spirv/images/lookups.h"
#include "compiler/spirv/values/scopes.h"

enum {
    CUBE_FACES = 6
};

/* To a storage image, a cube is an array of its faces. */
static bool is_cube(const struct spirv_image *image)
{
    return image->type.dimension == DIMENSION_CUBE;
}

static uint32_t texel_axes(const struct spirv_image *image)
{
    return is_cube(image) ? 2 : spirv_image_axes(image);
}

static bool is_layered(const struct spirv_image *image)
{
    return image->type.arrayed || is_cube(image);
}

/* The coordinates are the lookup's first operands. */
static struct spirv_lookup start_lookup(struct spirv_reader *reader, const struct spirv_image *image, enum ir_op op,
                                        uint32_t coordinate_id)
{
    const ir_value *coordinates =
        spirv_leading_scalars(reader, coordinate_id, TYPE_INTEGER, texel_axes(image) + is_layered(image));
    struct spirv_lookup lookup = { .op = op,
                                   .form.kind = image->type.storage ? IR_LOOKUP_STORAGE : IR_LOOKUP_FETCH,
                                   .result_count = op == IR_TEXEL ? IR_TEXEL_WORDS : op == IR_IMAGE_ATOMIC };
    spirv_lookup_add_coordinates(reader, &lookup, coordinates, texel_axes(image), is_layered(image));
    return lookup;
}

static ir_value extent(struct spirv_reader *reader, const struct spirv_image *image, uint32_t axis)
{
    const enum kernel_uniform_kind along = (enum kernel_uniform_kind)(UNIFORM_IMAGE_WIDTH + axis);
    return spirv_image_property(reader, image, axis < texel_axes(image) ? along : UNIFORM_IMAGE_LAYERS);
}

static ir_value is_inside(struct spirv_reader *reader, const struct spirv_image *image,
                          const struct spirv_lookup *lookup)
{
    ir_value inside = integer(reader, 1);
    for (uint32_t axis = 0; axis < texel_axes(image) + is_layered(image); axis++) {
        ir_value size =
            axis < texel_axes(image) || image->type.arrayed ? extent(reader, image, axis) : integer(reader, 1);
        if (is_cube(image) && axis == 2)
            size = with_integer(reader, IR_MULTIPLY, size, CUBE_FACES);
        inside = binary(reader, IR_AND, inside, binary(reader, IR_LESS_UNSIGNED, lookup->operands[axis], size));
    }
    return inside;
}

/* Under `robust`, an access outside a storage image is left out, and gives 0. */
static void look_up_in_storage(struct spirv_reader *reader, const struct spirv_image *image,
                               struct spirv_lookup *lookup)
{
    if (!image->type.storage || image->type.multisampled)
        INVALID(reader, "its image is not a storage image with one sample");
    if (!reader->input->options->robust) {
        spirv_look_up(reader, image, lookup);
        return;
    }
    const uint32_t results = spirv_add_local(reader, lookup->result_count, NULL);
    for (uint32_t i = 0; i < lookup->result_count; i++)
        spirv_store_local(reader, results, i, reader->zero);
    spirv_if(reader, is_inside(reader, image, lookup));
    spirv_look_up(reader, image, lookup);
    spirv_store_locals(reader, results, lookup->result_count, lookup->results);
    spirv_else(reader);
    spirv_end_if(reader);
    for (uint32_t i = 0; i < lookup->result_count; i++)
        lookup->results[i] = spirv_load_local(reader, results, i);
}

static void set_texel_result(struct spirv_reader *reader, const struct spirv_image *image,
                             const struct spirv_lookup *lookup)
{
    spirv_set_vector_result(reader, image->scalar, lookup->results,
                            min_u32(result_type(reader)->words, IR_TEXEL_WORDS));
}

/* Also reads an input attachment, whose coordinates count from the fragment's own. */
static void fetch(struct spirv_reader *reader, const struct spirv_image *image)
{
    const struct spirv_image_operands operands = spirv_read_image_operands(reader, 5);
    const uint32_t axes = texel_axes(image);
    if (image->type.storage || is_cube(image) || (image->type.attachment && reader->module->stage != STAGE_FRAGMENT))
        INVALID(reader, "its image cannot be fetched from");
    struct spirv_lookup lookup = start_lookup(reader, image, IR_TEXEL, word(reader, 4));
    const ir_value *offsets =
        operands.offset ? spirv_vector_operand(reader, operands.offset, TYPE_INTEGER, axes) : NULL;
    for (uint32_t axis = 0; axis < axes; axis++) {
        ir_value *coordinate = &lookup.operands[axis];
        if (offsets)
            *coordinate = binary(reader, IR_ADD, *coordinate, offsets[axis]);
        if (image->type.attachment)
            *coordinate = binary(reader, IR_ADD, *coordinate,
                                 detailed(reader, IR_STAGE_VALUE, IR_NONE, IR_STAGE_COLUMN + axis, 0));
        if (operands.sample) { /* the four samples of a pixel lie in a square */
            const ir_value sample =
                with_integer(reader, IR_SHIFT_RIGHT, scalar_operand(reader, operands.sample, TYPE_INTEGER), axis);
            const ir_value corner = with_integer(reader, IR_SHIFT_LEFT, *coordinate, 1);
            *coordinate = binary(reader, IR_ADD, corner, with_integer(reader, IR_AND, sample, 1));
        }
    }
    spirv_lookup_add(reader, &lookup, IR_ROLE_LOD,
                     operands.lod ? scalar_operand(reader, operands.lod, TYPE_INTEGER) : reader->zero);
    spirv_look_up(reader, image, &lookup);
    set_texel_result(reader, image, &lookup);
}

static void read_texel(struct spirv_reader *reader, const struct spirv_image *image)
{
    const uint32_t channels = spirv_format_channels(image->type.format);
    struct spirv_lookup lookup = start_lookup(reader, image, IR_TEXEL, word(reader, 4));
    spirv_read_image_operands(reader, 5);
    lookup.result_count = channels ? channels : IR_TEXEL_WORDS;
    look_up_in_storage(reader, image, &lookup);
    for (uint32_t i = lookup.result_count; i < IR_TEXEL_WORDS; i++)
        lookup.results[i] = i < 3                         ? reader->zero
                            : image->scalar == TYPE_FLOAT ? real(reader, 1.0f)
                                                          : integer(reader, 1);
    set_texel_result(reader, image, &lookup);
}

/* Tells the driver how large a texel the kernel takes the image to have. */
static void note_stores(struct spirv_reader *reader, const struct spirv_image *image, uint32_t bytes)
{
    for (uint32_t i = 0; i < image->image.count; i++) {
        struct ir_object *object = &reader->module->objects.items[image->image.first + i];
        object->read_only = false;
        reader->module->descriptors.items[object->buffer].stored_bytes = (uint8_t)bytes;
    }
}

static void write_texel(struct spirv_reader *reader)
{
    const struct spirv_image image = spirv_image_operand(reader, 1, TYPE_IMAGE);
    const uint32_t bytes = spirv_format_bytes(image.type.format);
    if (!bytes)
        spirv_fail(reader, ERROR_UNSUPPORTED,
                   "an image that is written must declare a format of 8, 16 or 32 bits a channel");
    struct spirv_lookup lookup = start_lookup(reader, &image, IR_IMAGE_STORE, word(reader, 2));
    spirv_read_image_operands(reader, 4);
    const struct spirv_value texel = operand(reader, 3);
    spirv_require_vector(reader, texel.type, image.scalar, texel.type->words);
    ir_value channels[IR_TEXEL_WORDS], words[IR_TEXEL_WORDS];
    for (uint32_t i = 0; i < IR_TEXEL_WORDS; i++)
        channels[i] = i < texel.type->words ? texel.words[i] : reader->zero;
    spirv_pack_texel(reader, image.type.format, channels, words);
    for (uint32_t i = 0; i < divide_up(bytes, WORD_BYTES); i++)
        spirv_lookup_add(reader, &lookup, IR_ROLE_DATA, words[i]);
    note_stores(reader, &image, bytes);
    look_up_in_storage(reader, &image, &lookup);
}

/* The pointer stays one to the image, and only remembers the id of its coordinates. */
static void point_to_texel(struct spirv_reader *reader)
{
    struct spirv_pointer *pointer =
        arena_copy(reader->scratch, spirv_pointer(reader, word(reader, 3)), 1, sizeof *pointer);
    spirv_image_at(reader, pointer);
    definition(reader, word(reader, 4));
    pointer->texel = word(reader, 4);
    spirv_define_pointer(reader, word(reader, 2), pointer);
}

ir_value spirv_texel_atomic(struct spirv_reader *reader, const struct spirv_pointer *pointer, enum ir_atomic operation,
                            ir_value value, ir_value comparand)
{
    const struct spirv_image image = spirv_image_at(reader, pointer);
    struct spirv_lookup lookup = start_lookup(reader, &image, IR_IMAGE_ATOMIC, pointer->texel);
    lookup.atomic = operation;
    if (comparand)
        spirv_lookup_add(reader, &lookup, IR_ROLE_DATA, comparand);
    spirv_lookup_add(reader, &lookup, IR_ROLE_DATA, value);
    note_stores(reader, &image, WORD_BYTES);
    look_up_in_storage(reader, &image, &lookup);
    return lookup.results[0];
}

static void query_size(struct spirv_reader *reader, const struct spirv_image *image, ir_value level)
{
    const uint32_t count = texel_axes(image) + image->type.arrayed;
    ir_value sizes[MAX_COMPONENTS];
    for (uint32_t axis = 0; axis < count; axis++) {
        sizes[axis] = extent(reader, image, axis);
        if (level != reader->zero && axis < texel_axes(image))
            sizes[axis] = with_integer(reader, IR_MAX_UNSIGNED, binary(reader, IR_SHIFT_RIGHT, sizes[axis], level), 1);
    }
    spirv_set_vector_result(reader, TYPE_INTEGER, sizes, count);
}

static void read_or_query(struct spirv_reader *reader, SpvOp op)
{
    const struct spirv_image image = spirv_image_operand(reader, 3, TYPE_IMAGE);
    if (op == SpvOpImageFetch || (op == SpvOpImageRead && image.type.attachment))
        fetch(reader, &image);
    else if (op == SpvOpImageRead)
        read_texel(reader, &image);
    else if (op == SpvOpImageQuerySize || op == SpvOpImageQuerySizeLod)
        query_size(reader, &image, op == SpvOpImageQuerySize ? reader->zero : scalar_operand(reader, 4, TYPE_INTEGER));
    else
        spirv_set_scalar_result(
            reader, TYPE_INTEGER,
            spirv_image_property(reader, &image,
                                 op == SpvOpImageQueryLevels ? UNIFORM_IMAGE_LEVELS : UNIFORM_IMAGE_SAMPLES));
}

bool spirv_texel_access(struct spirv_reader *reader)
{
    switch (opcode(reader)) {
    case SpvOpImageFetch:
    case SpvOpImageRead:
    case SpvOpImageQuerySize:
    case SpvOpImageQuerySizeLod:
    case SpvOpImageQueryLevels:
    case SpvOpImageQuerySamples:
        read_or_query(reader, opcode(reader));
        return true;
    case SpvOpImageWrite:
        write_texel(reader);
        return true;
    case SpvOpImageTexelPointer:
        point_to_texel(reader);
        return true;
    default:
        return false;
    }
}
