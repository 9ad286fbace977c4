/* Images, as language/images.c means them. Each lookup becomes a function of its own, which the reader inlines. */
#include "tests/random/glsl/writer.h"

static const char *const shape_names[] = { "1D", "2D", "3D", "Buffer" };

static const char *prefix_of(const struct image *image)
{
    return image->format->kind == CHANNEL_UINT ? "u" : image->format->kind == CHANNEL_SINT ? "i" : "";
}

static void declare_sampled(struct text *text, const struct image *image, uint32_t number)
{
    const char *prefix = prefix_of(image), *shape = shape_names[image->shape];
    const char *shadow = image->format->kind == CHANNEL_DEPTH ? "Shadow" : "";
    text_printf(text, "layout(binding = %u) uniform ", FIRST_IMAGE_BINDING + number);
    if (!image->has_separate_sampler) {
        text_printf(text, "%ssampler%s%s image%u;\n", prefix, shape, shadow, number);
        return;
    }
    text_printf(text, "%stexture%s texels%u;\nlayout(binding = %u) uniform sampler%s filter%u;\n", prefix, shape,
                number, FIRST_SAMPLER_BINDING + number, shadow, number);
    text_printf(text, "#define image%u %ssampler%s%s(texels%u, filter%u)\n", number, prefix, shape, shadow, number,
                number);
}

/* OWN(x) is one of the invocation's texels, and CHANNEL(word) what to store so that a channel gets `word`. */
static void declare_storage(struct text *text, const struct image *image)
{
    static const char *const places[] = { "int(2u * ID + x % 2u)", "ivec2(x % 2u, ID)", "ivec3(x % 2u, LOCAL, GROUP)",
                                          "int(2u * ID + x % 2u)" };
    const struct image_format *format = image->format;
    const uint32_t spare = 32 - format->bits;
    text_printf(text, "layout(binding = %u, %s) uniform %simage%s own;\n#define OWN(x) %s\n#define CHANNEL(word) ",
                FIRST_IMAGE_BINDING + STORAGE_IMAGE, format->qualifier, prefix_of(image), shape_names[image->shape],
                places[image->shape]);
    if (format->kind == CHANNEL_SINT)
        text_printf(text, "(int((word) << %u) >> %u)\n", spare, spare);
    else if (format->kind == CHANNEL_FLOAT)
        text_printf(text, "float((word) & 1023u)\n");
    else if (format->kind == CHANNEL_SNORM)
        text_printf(text, "(float(int((word) %% 255u) - 127) / 127.0)\n");
    else if (format->kind == CHANNEL_UNORM)
        text_printf(text, "(float((word) & %uu) / %u.0)\n", format_scale(format), format_scale(format));
    else
        text_printf(text, "((word) & %#xu)\n", UINT32_MAX >> spare);
}

void glsl_declare_images(struct writer *writer)
{
    const struct image *images = writer->program->images;
    for (uint32_t i = 0; i < SAMPLED_IMAGES; i++)
        if (writer->uses_image[i])
            declare_sampled(writer->text, &images[i], i);
    if (writer->uses_image[STORAGE_IMAGE])
        declare_storage(writer->text, &images[STORAGE_IMAGE]);
    put(writer, text_string(&writer->lookups));
}

/* The first components of a vector of three, for an image of one, two or three axes. */
static const char *const swizzles[] = { [1] = ".x", ".xy", "" };

static void write_size(struct text *text, const struct image *image, uint32_t number)
{
    static const char *const padding[] = { [1] = ", 0, 0", ", 0", "" };
    const bool has_levels = number != STORAGE_IMAGE && image->shape != IMAGE_TEXEL_BUFFER;
    if (number == STORAGE_IMAGE)
        text_printf(text, "  uvec3 found = uvec3(imageSize(own)");
    else
        text_printf(text, "  uvec3 found = uvec3(textureSize(image%u%s)", number, has_levels ? ", level" : "");
    text_printf(text, "%s);\n  return found.x + 3u * found.y + 5u * found.z + 7u", padding[image_axes(image)]);
    text_printf(text, has_levels ? " * uint(textureQueryLevels(image%u));\n" : ";\n", number);
}

static void write_gather(struct text *text, const struct image *image, uint32_t number, struct lookup lookup)
{
    const bool is_depth = image->format->kind == CHANNEL_DEPTH, moves = lookup.form == LOOKUP_GATHER_OFFSET;
    text_printf(text, "textureGather%s(image%u, (at.xy + 1.0) / vec2(%u, %u)%s",
                lookup.has_offset || moves ? "Offset" : "", number, image->size[0], image->size[1],
                is_depth ? ", reference" : "");
    if (moves)
        text_printf(text, ", ivec2(w & 15u, w >> 4 & 15u) - 8");
    else if (lookup.has_offset)
        text_printf(text, ", ivec2(%d, %d)", lookup.offset[0], lookup.offset[1]);
    text_printf(text, is_depth ? ")" : ", %u)", lookup.component);
}

static void write_sample(struct text *text, const struct image *image, uint32_t number, struct lookup lookup)
{
    const char *swizzle = swizzles[image_axes(image)];
    const bool is_depth = image->format->kind == CHANNEL_DEPTH, projects = lookup.form == LOOKUP_PROJECTED;
    text_printf(text, "texture%s%s%s(image%u, ", projects ? "Proj" : "",
                lookup.form == LOOKUP_GRADIENT ? "Grad" : "Lod", lookup.has_offset ? "Offset" : "", number);
    if (projects)
        text_printf(text, "vec%s * float(1u + x %% 3u)", is_depth ? "4(point.xy, reference, 1)" : "3(point.xy, 1)");
    else
        text_printf(text, is_depth ? "vec3(point%s, reference)" : "point%s", swizzle);
    if (lookup.form == LOOKUP_GRADIENT)
        text_printf(text, ", vec3(float(1 << level) / %u.0, 0, 0)%s, vec3(0)%s", image->size[0], swizzle, swizzle);
    else
        text_printf(text, ", float(level)");
    if (lookup.has_offset)
        text_printf(text, ", ivec3(%d, %d, %d)%s", lookup.offset[0], lookup.offset[1], lookup.offset[2], swizzle);
    text_printf(text, ")");
}

static void write_texel(struct text *text, const struct image *image, uint32_t number, struct lookup lookup)
{
    const struct image_format *format = image->format;
    const bool is_scaled = format->kind == CHANNEL_UNORM || format->kind == CHANNEL_SNORM;
    if (lookup.form >= LOOKUP_LEVEL)
        text_printf(text,
                    "  vec3 at = vec3(ivec3(uvec3(x, y, z) & %uu) - %u), point = (at + 0.5) / vec3(size);\n"
                    "  float reference = float((1u + z %% 15u) * %uu) / 65535.0;\n",
                    COORDINATE_MASK, COORDINATE_BIAS, DEPTH_STEP);
    text_printf(text, "  uvec4 found = uvec4(ivec4(%s(", is_scaled ? "round" : "");
    if (number == STORAGE_IMAGE)
        text_printf(text, "imageLoad(own, OWN(x))");
    else if (lookup.form == LOOKUP_FETCH)
        text_printf(text, "texelFetch(image%u, ivec3(uvec3(x, y, z) %% size)%s%s)", number, swizzles[image_axes(image)],
                    image->shape == IMAGE_TEXEL_BUFFER ? "" : ", level");
    else if (lookup.form >= LOOKUP_GATHER)
        write_gather(text, image, number, lookup);
    else
        write_sample(text, image, number, lookup);
    text_printf(text, is_scaled ? " * %u.0)));\n  return 0u" : ")));\n  return 0u", format_scale(format));
    const uint32_t mask = format->kind == CHANNEL_DEPTH && lookup.form < LOOKUP_GATHER ? 1 : lookup.channel_mask;
    for (uint32_t i = 0; i < 4; i++)
        if (mask >> i & 1)
            text_printf(text, " + %uu * found[%u]", 2 * i + 1, i);
    text_printf(text, ";\n");
}

void glsl_look_up(struct writer *writer, const struct node *node)
{
    const struct image *image = &writer->program->images[node->a];
    const struct lookup lookup = lookup_of(node->b, node->d);
    const uint32_t function = writer->lookup_count++;
    struct text *text = &writer->lookups;
    writer->uses_image[node->a] = true;
    text_printf(text, "uint lookup%u(uint x, uint y, uint z, uint w) {\n", function);
    text_printf(text, "  int level = int(w %% %uu); uvec3 size = max(uvec3(%u, %u, %u) >> level, 1u);\n", image->levels,
                image->size[0], image->size[1], image->size[2]);
    if (lookup.form == LOOKUP_SIZE)
        write_size(text, image, node->a);
    else
        write_texel(text, image, node->a, lookup);
    text_printf(text, "}\n");
    text_printf(writer->text, "lookup%u", function);
    glsl_expand(writer, "($0, $1, $2, $3)", node);
}

void glsl_write_texel(struct writer *writer, const struct node *node)
{
    writer->uses_image[STORAGE_IMAGE] = true;
    glsl_expand(writer, "{ uint x = $0, word = $1; ", node);
    if (node->kind == NODE_STORE_TEXEL) {
        text_printf(writer->text,
                    "imageStore(own, OWN(x), %svec4(CHANNEL(word), CHANNEL(word * 3u), CHANNEL(word * 5u), "
                    "CHANNEL(word * 7u))); }",
                    prefix_of(&writer->program->images[STORAGE_IMAGE]));
        return;
    }
    glsl_variable(writer, node->variable);
    text_printf(writer->text, " = imageAtomic%s(own, OWN(x), ", glsl_atomic_names[node->b]);
    glsl_expand(writer, node->b == ATOMIC_COMPARE_SWAP ? "$2, word); }" : "word); }", node);
}
