/* BIND. */
#include "host_tools/formats/amber/parser.h"

/* One descriptor while its BIND is read. */
struct amber_descriptor {
    uint32_t buffer;
    uint32_t dynamic_offset, offset, range;
};

#define WHOLE_RANGE UINT32_MAX

typedef LIST_OF(struct amber_descriptor) descriptor_list;

static bool read_placement(struct amber_parser *parser, descriptor_list *descriptors, bool dynamic)
{
    struct scanner *scanner = &parser->scanner;
    bool has_offsets = false;
    for (struct word keyword; (keyword = scan_word(scanner)).length;) {
        const bool offsets = dynamic && word_is(keyword, "OFFSET"), ranges = word_is(keyword, "DESCRIPTOR_RANGE");
        if (!offsets && !ranges && !word_is(keyword, "DESCRIPTOR_OFFSET"))
            return scan_fail_wanting(scanner, "DESCRIPTOR_OFFSET, DESCRIPTOR_RANGE, or OFFSET for a dynamic buffer",
                                     keyword);
        has_offsets |= offsets;
        for (uint32_t i = 0; i < descriptors->count; i++) {
            struct amber_descriptor *descriptor = &descriptors->items[i];
            uint32_t *field = offsets ? &descriptor->dynamic_offset : ranges ? &descriptor->range : &descriptor->offset;
            if (!(ranges && scan_keyword(scanner, "-1")) &&
                !scan_number(scanner, "a number of bytes for each buffer", field))
                return false;
        }
    }
    return has_offsets == dynamic || scan_fail(scanner, ERROR_INVALID, "a dynamic buffer needs an OFFSET");
}

static void unbind(struct amber_parser *parser, struct amber_pipeline *pipeline, const struct test_binding *slot)
{
    struct test_pipeline *bound = &pipeline->bound;
    const uint32_t inherited = pipeline->inherited_bindings;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < bound->bindings.count; i++) {
        const struct test_binding old = bound->bindings.items[i];
        if (old.set != slot->set || old.binding != slot->binding)
            bound->bindings.items[kept++] = old;
        else if (i < inherited)
            pipeline->inherited_bindings--;
        else
            amber_warn(parser, "this replaces %s %s at descriptor set %u binding %u",
                       old.kind == DESCRIPTOR_SAMPLER ? "sampler" : "buffer",
                       old.kind == DESCRIPTOR_SAMPLER ? parser->sampler_names.list.items[old.sampler]
                                                      : parser->test->buffers.items[old.buffer].name,
                       old.set, old.binding);
    }
    bound->bindings.count = kept;
}

static bool add_binding(struct amber_parser *parser, struct amber_pipeline *pipeline, struct test_binding binding)
{
    if (pipeline->bound.bindings.count == AMBER_MAX_NAMES)
        return scan_fail(&parser->scanner, ERROR_TOO_LARGE, "the limit is %u bindings", AMBER_MAX_NAMES);
    LIST_PUSH(parser->arena, &pipeline->bound.bindings, binding);
    return true;
}

static bool bind(struct amber_parser *parser, struct amber_pipeline *pipeline, struct test_binding binding,
                 const struct amber_descriptor *descriptor)
{
    const struct test_buffer *buffer = &parser->test->buffers.items[descriptor->buffer];
    const uint64_t offset = (uint64_t)descriptor->offset + descriptor->dynamic_offset;
    const uint64_t end = descriptor->range == WHOLE_RANGE ? buffer->bytes : offset + descriptor->range;
    if (offset > buffer->bytes || end > buffer->bytes)
        return scan_fail(&parser->scanner, ERROR_INVALID, "the binding reaches byte %llu, and buffer %s has %u",
                         (unsigned long long)(offset > end ? offset : end), buffer->name, buffer->bytes);
    if (!test_binds_buffer(&binding) && !buffer->image.format)
        return scan_fail(&parser->scanner, ERROR_GPU_LIMIT, "the type of buffer %s is no format of the GPU's",
                         buffer->name);
    if (binding.level >= buffer->image.levels)
        return scan_fail(&parser->scanner, ERROR_INVALID, "buffer %s has no level %u", buffer->name, binding.level);
    binding.buffer = descriptor->buffer;
    binding.offset = (uint32_t)offset;
    binding.bytes = (uint32_t)(end - offset);
    return add_binding(parser, pipeline, binding);
}

static bool read_bound_buffers(struct amber_parser *parser, descriptor_list *descriptors)
{
    struct scanner *scanner = &parser->scanner;
    const struct word object = scan_word(scanner);
    if (!word_is_among(object, "BUFFER BUFFER_ARRAY"))
        return scan_fail_wanting(scanner, "BUFFER, BUFFER_ARRAY, SAMPLER or SAMPLER_ARRAY", object);
    do {
        struct amber_descriptor descriptor = { .range = WHOLE_RANGE };
        if (!amber_read_known_name(parser, &parser->buffer_names, &descriptor.buffer))
            return false;
        LIST_PUSH(parser->arena, descriptors, descriptor);
    } while (word_is(object, "BUFFER_ARRAY") && !word_is(scan_peek_word(scanner), "AS"));
    return scan_needed_keyword(scanner, "AS");
}

static bool read_slot(struct amber_parser *parser, struct test_binding *binding)
{
    struct scanner *scanner = &parser->scanner;
    return scan_needed_keyword(scanner, "DESCRIPTOR_SET") &&
           scan_number(scanner, "the number of a set", &binding->set) && scan_needed_keyword(scanner, "BINDING") &&
           scan_number(scanner, "the number of a binding", &binding->binding);
}

static bool read_bound_samplers(struct amber_parser *parser, struct amber_pipeline *pipeline)
{
    const bool is_array = word_is(scan_word(&parser->scanner), "SAMPLER_ARRAY");
    index_list samplers = { 0 };
    do {
        if (!amber_read_known_name(parser, &parser->sampler_names, LIST_ADD(parser->arena, &samplers)))
            return false;
    } while (is_array && !word_is(scan_peek_word(&parser->scanner), "DESCRIPTOR_SET"));
    struct test_binding binding = { .kind = DESCRIPTOR_SAMPLER, .buffer = TEST_NO_BUFFER };
    if (!read_slot(parser, &binding))
        return false;
    unbind(parser, pipeline, &binding);
    for (; binding.element < samplers.count; binding.element++) {
        binding.sampler = samplers.items[binding.element];
        if (!add_binding(parser, pipeline, binding))
            return false;
    }
    return true;
}

bool amber_read_base_level(struct amber_parser *parser, uint32_t buffer, uint32_t *level)
{
    const struct test_buffer *image = &parser->test->buffers.items[buffer];
    *level = 0;
    return !scan_keyword(&parser->scanner, "BASE_MIP_LEVEL") ||
           (scan_number(&parser->scanner, "a level", level) &&
            (*level < min_u32(image->image.levels, RUNTIME_MAX_LEVELS) ||
             scan_fail(&parser->scanner, ERROR_INVALID, "buffer %s has no level %u", image->name, *level)));
}

static bool kind_of_use(struct amber_parser *parser, struct word use, enum kernel_descriptor_kind *kind)
{
    static const char *const uses[DESCRIPTOR_KIND_COUNT] = {
        [DESCRIPTOR_UNIFORM_BUFFER] = "uniform uniform_dynamic",
        [DESCRIPTOR_STORAGE_BUFFER] = "storage storage_dynamic",
        [DESCRIPTOR_SAMPLED_IMAGE] = "sampled_image",
        [DESCRIPTOR_COMBINED_IMAGE_SAMPLER] = "combined_image_sampler",
        [DESCRIPTOR_STORAGE_IMAGE] = "storage_image",
        [DESCRIPTOR_UNIFORM_TEXEL_BUFFER] = "uniform_texel_buffer",
        [DESCRIPTOR_STORAGE_TEXEL_BUFFER] = "storage_texel_buffer",
    };
    for (*kind = 0; *kind < DESCRIPTOR_KIND_COUNT; ++*kind)
        if (uses[*kind] && word_is_among(use, uses[*kind]))
            return true;
    return scan_fail_wanting(&parser->scanner, "a use such as storage, uniform, push_constant, storage_image or color",
                             use);
}

bool amber_read_bind(struct amber_parser *parser, struct amber_pipeline *pipeline)
{
    struct scanner *scanner = &parser->scanner;
    if (word_is_among(scan_peek_word(scanner), "SAMPLER SAMPLER_ARRAY"))
        return read_bound_samplers(parser, pipeline);
    descriptor_list descriptors = { 0 };
    if (!read_bound_buffers(parser, &descriptors))
        return false;
    const struct word use = scan_word(scanner);
    const uint32_t first = descriptors.items[0].buffer;
    if (word_is(use, "push_constant") && descriptors.count == 1) {
        pipeline->bound.push_buffer = first;
        return true;
    }
    if (word_is_among(use, "color depth_stencil resolve") && descriptors.count == 1)
        return amber_read_attachment(parser, pipeline, use, first);

    struct test_binding binding = { 0 };
    if (!kind_of_use(parser, use, &binding.kind) ||
        (test_binds_sampler(&binding) && (!scan_needed_keyword(scanner, "SAMPLER") ||
                                          !amber_read_known_name(parser, &parser->sampler_names, &binding.sampler))) ||
        !read_slot(parser, &binding) ||
        (test_binds_image(&binding) && !amber_read_base_level(parser, first, &binding.level)) ||
        (test_binds_buffer(&binding) && !read_placement(parser, &descriptors, !word_is_among(use, "storage uniform"))))
        return false;
    unbind(parser, pipeline, &binding);
    for (; binding.element < descriptors.count; binding.element++)
        if (!bind(parser, pipeline, binding, &descriptors.items[binding.element]))
            return false;
    return true;
}
