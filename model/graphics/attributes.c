/* From attribute records to a vertex's input rows (docs/hardware/shader-stages.md, section 3). */
#include "model/graphics/shaders.h"

#include "model/core/floats.h"
#include "model/memory/texels.h"

enum {
    DEFAULTS_BYTES = 16, /* of one attribute, in the table of 4.2 */
};

#define FIXED_POINT_ONE 65536.0f

/* The format of the first `count` values of an element. */
static struct model_texel_format format_of(const struct v3d_attribute_record *attribute, uint32_t count)
{
    static const uint8_t first_shapes[] = {
        [V3D_ATTRIBUTE_HALF] = TEXEL_16, [V3D_ATTRIBUTE_FLOAT] = TEXEL_32, [V3D_ATTRIBUTE_FIXED] = TEXEL_32,
        [V3D_ATTRIBUTE_BYTE] = TEXEL_8,  [V3D_ATTRIBUTE_SHORT] = TEXEL_16, [V3D_ATTRIBUTE_INTEGER] = TEXEL_32,
    };
    struct model_texel_format format = { .shape = TEXEL_10_10_10_2 };
    if (attribute->type != V3D_ATTRIBUTE_10_10_10_2)
        format.shape = (uint8_t)(first_shapes[attribute->type] + count - 1);
    if (attribute->type <= V3D_ATTRIBUTE_FLOAT)
        format.kind = TEXEL_FLOAT;
    else if (attribute->type == V3D_ATTRIBUTE_FIXED)
        format.kind = TEXEL_SIGNED;
    else if (attribute->normalised && !attribute->as_integer)
        format.kind = attribute->is_signed ? TEXEL_SNORM : TEXEL_UNORM;
    else
        format.kind = attribute->is_signed ? TEXEL_SIGNED : TEXEL_UNSIGNED;
    return format;
}

static bool fetch_element(struct model_run *run, const struct v3d_attribute_record *attribute, uint32_t index,
                          uint32_t count, uint32_t *values)
{
    const struct model_texel_format format = format_of(attribute, count);
    const uint32_t address = attribute->address + attribute->stride * min_u32(index, attribute->highest_index);
    uint8_t bytes[TEXEL_MOST_BYTES];
    uint32_t channels[4];
    if (!model_read_bytes(run, address, bytes, model_texel_shapes[format.shape].bytes, "an attribute"))
        return false;
    model_texel_unpack(format, bytes, channels);
    for (uint32_t i = 0; i < count; i++) {
        values[i] = channels[i];
        if (!texel_is_integer(format) || attribute->as_integer)
            continue;
        const float value = format.kind == TEXEL_SIGNED ? (float)(int32_t)channels[i] : (float)channels[i];
        values[i] = float_to_bits(attribute->type == V3D_ATTRIBUTE_FIXED ? value / FIXED_POINT_ONE : value);
    }
    return true;
}

static bool fetch_default(struct model_run *run, const struct model_shaders *shaders, uint32_t attribute,
                          uint32_t component, uint32_t *value)
{
    if (run->version == QPU_V42)
        return model_read_bytes(run, shaders->record.default_attributes + DEFAULTS_BYTES * attribute + 4 * component,
                                value, sizeof *value, "the table of default attributes");
    const uint32_t one = shaders->attributes[attribute].as_integer ? 1 : FLOAT_ONE;
    *value = component == 3 ? one : 0;
    return true;
}

bool model_attributes_fetch(struct model_run *run, const struct model_shaders *shaders, uint32_t vertex,
                            uint32_t instance, uint32_t base_instance, uint32_t *rows)
{
    if (shaders->vertex.reads_instance_id)
        *rows++ = instance;
    if (shaders->vertex.reads_base_instance)
        *rows++ = base_instance;
    if (shaders->vertex.reads_vertex_id)
        *rows++ = vertex;
    for (uint32_t i = 0; i < shaders->attribute_count; i++) {
        const struct v3d_attribute_record *attribute = &shaders->attributes[i];
        const uint32_t wanted = attribute->values_read[shaders->pass], stored = min_u32(wanted, attribute->size);
        const uint32_t index = attribute->divisor ? base_instance + instance / attribute->divisor : vertex;
        if (stored && !fetch_element(run, attribute, index, stored, rows))
            return false;
        for (uint32_t component = stored; component < wanted; component++)
            if (!fetch_default(run, shaders, i, component, &rows[component]))
                return false;
        rows += wanted;
    }
    return true;
}
