/* The public interface to images, and the records of what is bound. */
#include "library/internal.h"

_Static_assert(QPURIG_RECORD_BYTES == 2 * RUNTIME_RECORD_BYTES, "a texture record, and then a sampler record");

bool library_take_format(uint32_t number, const struct runtime_format **format, struct error *error)
{
    *format = runtime_format_numbered(number);
    return *format || error_set(error, number ? ERROR_GPU_LIMIT : ERROR_INVALID, "the GPU has no format %u", number);
}

bool library_plan_image(const struct qpurig_image *given, struct runtime_image *image, struct error *error)
{
    if (given->dimensions < 1 || given->dimensions > 3)
        return error_set(error, ERROR_INVALID, "the image has %u dimensions; it takes 1, 2 or 3", given->dimensions);
    struct runtime_image_shape shape = { .dimension = (enum kernel_dimension)(DIMENSION_1D + given->dimensions - 1),
                                         .width = given->width,
                                         .height = max_u32(given->height, 1),
                                         .depth = max_u32(given->depth, 1),
                                         .layers = max_u32(given->layers, 1),
                                         .levels = max_u32(given->levels, 1),
                                         .samples = max_u32(given->samples, 1) };
    return library_take_format(given->format, &shape.format, error) && runtime_image_plan(&shape, image, error);
}

uint32_t qpurig_image_bytes(const struct qpurig_image *image, struct qpurig_error *error)
{
    struct runtime_image planned = { 0 };
    struct error cause;
    if (library_plan_image(image, &planned, &cause))
        return planned.bytes;
    library_publish_error(&cause, error);
    return 0;
}

/* One level of one layer, as rows. */
struct library_rows {
    struct runtime_image image;
    uint32_t level, layer;
    uint32_t count, bytes; /* of one row */
};

static bool plan_rows(const struct qpurig_image *image, struct library_rows *rows, struct qpurig_error *error)
{
    struct error cause;
    if (!library_plan_image(image, &rows->image, &cause))
        return library_publish_error(&cause, error);
    const struct runtime_image_shape *shape = &rows->image.shape;
    if (rows->level >= shape->levels || rows->layer >= shape->layers) {
        error_set(&cause, ERROR_INVALID, "the image has no level %u of a layer %u", rows->level, rows->layer);
        return library_publish_error(&cause, error);
    }
    const struct runtime_level *level = &rows->image.levels[rows->level];
    rows->count = level->height * level->depth;
    rows->bytes = level->width * shape->format->channels->bytes;
    return true;
}

static struct runtime_row row_at(const struct library_rows *rows, uint32_t index)
{
    const uint32_t height = rows->image.levels[rows->level].height;
    return (struct runtime_row){ .level = rows->level, .slice = rows->layer + index / height, .y = index % height };
}

bool qpurig_image_write(const struct qpurig_image *image, void *memory, uint32_t level, uint32_t layer,
                        const void *texels, struct qpurig_error *error)
{
    struct library_rows rows = { .level = level, .layer = layer };
    if (!plan_rows(image, &rows, error))
        return false;
    for (uint32_t i = 0; i < rows.count; i++)
        runtime_image_write_row(&rows.image, memory, row_at(&rows, i), (const uint8_t *)texels + i * rows.bytes);
    return true;
}

bool qpurig_image_read(const struct qpurig_image *image, const void *memory, uint32_t level, uint32_t layer,
                       void *texels, struct qpurig_error *error)
{
    struct library_rows rows = { .level = level, .layer = layer };
    if (!plan_rows(image, &rows, error))
        return false;
    for (uint32_t i = 0; i < rows.count; i++)
        runtime_image_read_row(&rows.image, memory, row_at(&rows, i), (uint8_t *)texels + i * rows.bytes);
    return true;
}

/* The shader says whether the layers are an array, or the faces of cubes. */
static bool make_texture(enum qpu_version version, const struct kernel_descriptor *wanted,
                         const struct qpurig_binding *binding, struct runtime_texture *texture, struct error *error)
{
    enum {
        CUBE_FACES = 6
    };
    if (wanted->dimension == DIMENSION_TEXEL_BUFFER) {
        const struct runtime_format *format;
        return library_take_format(binding->format, &format, error) &&
               runtime_texture_of_buffer(version, format, binding->address, binding->bytes, texture, error);
    }
    if (!binding->image)
        return error_set(error, ERROR_INVALID, "the shader takes an image, and the binding has none");
    struct runtime_view view = { .first_level = binding->first_level,
                                 .levels = binding->levels,
                                 .first_layer = binding->first_layer,
                                 .layers = binding->layers,
                                 .cube = wanted->dimension == DIMENSION_CUBE,
                                 .arrayed = wanted->arrayed,
                                 .storage = wanted->kind == DESCRIPTOR_STORAGE_IMAGE };
    if (!view.arrayed && !view.layers)
        view.layers = view.cube ? CUBE_FACES : 1;
    memcpy(view.swizzle, binding->swizzle, sizeof view.swizzle);
    struct runtime_image image;
    return library_plan_image(binding->image, &image, error) &&
           runtime_texture_of_image(version, &image, binding->address, &view, texture, error);
}

static bool make_sampler_record(const struct qpurig_sampler *given, uint32_t record[RUNTIME_RECORD_WORDS],
                                struct error *error)
{
    /* By VkSamplerAddressMode. VkBorderColor has each of the GPU's colours twice, for floats and for integers. */
    static const enum runtime_wrap wraps[] = { RUNTIME_WRAP_REPEAT, RUNTIME_WRAP_MIRROR, RUNTIME_WRAP_CLAMP,
                                               RUNTIME_WRAP_BORDER, RUNTIME_WRAP_MIRROR_ONCE };
    if (!given)
        return error_set(error, ERROR_INVALID, "the shader takes a sampler, and the binding has none");
    if (max_u32(max_u32(given->address_modes[0], given->address_modes[1]), given->address_modes[2]) >=
            COUNT_OF(wraps) ||
        given->border_colour >= 2 * RUNTIME_BORDER_COUNT || given->compare_op > V3D_ALWAYS)
        return error_set(error, ERROR_INVALID, "the sampler has an unknown address mode, border colour or comparison");
    struct runtime_sampler sampler = { .linear_magnify = given->linear_magnify,
                                       .linear_minify = given->linear_minify,
                                       .linear_levels = given->linear_levels,
                                       .border = (enum runtime_border)(given->border_colour / 2),
                                       .compare = (enum v3d_comparison)given->compare_op,
                                       .least_lod = given->min_lod,
                                       .most_lod = given->max_lod,
                                       .lod_bias = given->lod_bias,
                                       .anisotropy = given->max_anisotropy };
    for (size_t axis = 0; axis < COUNT_OF(sampler.wrap); axis++)
        sampler.wrap[axis] = wraps[given->address_modes[axis]];
    runtime_sampler_record(&sampler, record);
    return true;
}

static bool write_records(const struct library_bindings *bindings, const struct kernel_descriptor *wanted,
                          uint32_t slot, struct runtime_descriptor *descriptor, struct error *error)
{
    const struct qpurig_binding *binding = &bindings->items[slot];
    const struct qpurig_memory *records = &bindings->records;
    if (!records->data || records->address % RUNTIME_RECORD_BYTES != 0 || records->bytes / QPURIG_RECORD_BYTES <= slot)
        return error_set(error, ERROR_INVALID, "the records need %u bytes for each binding, at a multiple of %u",
                         QPURIG_RECORD_BYTES, RUNTIME_RECORD_BYTES);
    uint8_t *place = (uint8_t *)records->data + slot * QPURIG_RECORD_BYTES;
    const uint32_t address = records->address + slot * QPURIG_RECORD_BYTES;
    if (wanted->kind != DESCRIPTOR_SAMPLER) {
        struct runtime_texture texture = { 0 };
        if (!make_texture(bindings->version, wanted, binding, &texture, error))
            return false;
        memcpy(place, texture.record, sizeof texture.record);
        descriptor->texture_record = address;
        descriptor->facts = texture.facts;
    }
    if (wanted->kind == DESCRIPTOR_SAMPLER || binding->sampler) {
        uint32_t record[RUNTIME_RECORD_WORDS];
        if (!make_sampler_record(binding->sampler, record, error))
            return false;
        memcpy(place + RUNTIME_RECORD_BYTES, record, sizeof record);
        descriptor->sampler_record = address + RUNTIME_RECORD_BYTES;
        descriptor->unnormalised = binding->sampler->unnormalised;
    }
    return true;
}

bool library_find_descriptor(const void *context, const struct kernel_descriptor *wanted, uint32_t index,
                             struct runtime_descriptor *descriptor, struct error *error)
{
    (void)index;
    const struct library_bindings *bindings = context;
    for (uint32_t slot = 0; slot < bindings->count; slot++) {
        const struct qpurig_binding *binding = &bindings->items[slot];
        if (binding->set != wanted->set || binding->binding != wanted->binding || binding->element != wanted->element)
            continue;
        *descriptor = (struct runtime_descriptor){ .address = binding->address, .bytes = binding->bytes };
        return wanted->kind == DESCRIPTOR_UNIFORM_BUFFER || wanted->kind == DESCRIPTOR_STORAGE_BUFFER ||
               write_records(bindings, wanted, slot, descriptor, error) ||
               error_prefix(error, "descriptor set %u binding %u", wanted->set, wanted->binding);
    }
    return error_set(error, ERROR_INVALID, "no %s is bound to descriptor set %u binding %u element %u",
                     kernel_descriptor_names[wanted->kind], wanted->set, wanted->binding, wanted->element);
}
