/* Each probe is a store, in front of what it tells of. For `tile[i] = x`, with 64 elements:
 *
 *     IF i >= 64;  STORE probes[2], i;  END_IF        folds away if the optimiser can tell that i is small
 *     STORE probes[0], x;  STORE probes[3], 4 i
 *     STORE tile[4 i], x
 */
#include "compiler/spirv/memory/probes.h"

#include "compiler/spirv/core/strings.h"
#include "compiler/spirv/memory/objects.h"
#include "compiler/spirv/memory/pointers.h"
#include "compiler/spirv/values/scopes.h"

uint32_t spirv_debug_buffer(struct spirv_reader *reader, enum kernel_debug_binding binding)
{
    struct ir_module *module = reader->module;
    if (!reader->debug_objects[binding]) {
        const struct ir_object object = { .space = IR_SPACE_BUFFER,
                                          .buffer = module->descriptors.count,
                                          .restricted = true };
        LIST_PUSH(reader->arena, &module->descriptors,
                  (struct kernel_descriptor){ .set = KERNEL_DEBUG_SET,
                                              .binding = binding,

                                              .kind = DESCRIPTOR_STORAGE_BUFFER });
        reader->debug_objects[binding] = spirv_add_object(reader, object);
    }
    return reader->debug_objects[binding];
}

void spirv_debug_store(struct spirv_reader *reader, enum kernel_debug_binding binding, ir_value offset, uint32_t word,
                       ir_value value)
{
    spend(reader, 1);
    ir_add(&reader->builder, &(struct ir_instruction){ .op = IR_STORE,
                                                       .detail = WORD_BYTES,
                                                       .flags = IR_VOLATILE,
                                                       .operands = { offset, value },
                                                       .immediate = WORD_BYTES * word,
                                                       .object = spirv_debug_buffer(reader, binding) });
}

static void add_probe(struct spirv_reader *reader, struct kernel_probe probe, ir_value value)
{
    struct kernel_debug *debug = &reader->module->debug;
    if (debug->probes.count == DEBUG_BUFFER_WORDS - PROBE_FIRST_WORD)
        spirv_fail(reader, ERROR_TOO_LARGE, "the kernel has more than %u accesses and indices to check",
                   debug->probes.count);
    probe.line = reader->builder.line;
    if (ir_invocations(reader->module) > KERNEL_MAX_LANES)
        spirv_debug_store(reader, DEBUG_BINDING_PROBES, reader->zero, PROBE_WHO_WORD, nullary(reader, IR_LOCAL_INDEX));
    spirv_debug_store(reader, DEBUG_BINDING_PROBES, reader->zero, PROBE_FIRST_WORD + debug->probes.count, value);
    LIST_PUSH(reader->arena, &debug->probes, probe);
}

static enum kernel_probe_place place_of(const struct spirv_variable *variable)
{
    return variable->kind == VARIABLE_BUFFER   ? PLACE_BUFFER
           : variable->kind == VARIABLE_SHARED ? PLACE_SHARED
                                               : PLACE_LOCAL;
}

/* The last element counts even if the buffer lacks its padding. */
static ir_value runtime_length(struct spirv_reader *reader, const struct kernel_probe *probe)
{
    const ir_value bytes =
        with_integer(reader, IR_MAX_UNSIGNED, uniform(reader, UNIFORM_BUFFER_BYTES, probe->object), probe->offset);
    return with_integer(reader, IR_DIVIDE, with_integer(reader, IR_ADD, bytes, probe->bytes - 1 - probe->offset),
                        probe->bytes);
}

void spirv_probe_index(struct spirv_reader *reader, const struct spirv_pointer *pointer, ir_value index,
                       uint32_t stride)
{
    const struct compile_options *options = reader->input->options;
    const struct spirv_type *type = pointer->type;
    const bool is_runtime = type->kind == TYPE_RUNTIME_ARRAY;
    uint32_t fixed, element = 0;
    if (!is_runtime && is_constant(reader, index, &fixed) && fixed < type->count)
        return;
    struct kernel_probe probe = { .kind = PROBE_INDEX,
                                  .place = pointer->at_descriptors ? PLACE_LOCAL : place_of(pointer->variable),
                                  .name = spirv_source_name(reader, pointer->variable->id),
                                  .offset = pointer->offset,
                                  .bytes = stride,
                                  .length = is_runtime ? 0 : type->count };
    if (probe.place == PLACE_BUFFER) {
        /* Under `robust` any index is allowed. Where the buffer varies, the probe of the access holds it to its size.
         */
        if (options->robust || (!is_constant(reader, pointer->varying[POINTER_DESCRIPTOR], &element) && is_runtime))
            return;
        const uint32_t first = spirv_object_of(reader, pointer->variable);
        probe.object =
            reader->module->objects.items[first + min_u32(element, descriptor_count(pointer->variable) - 1)].buffer;
    } else if (is_runtime) {
        return;
    }
    const ir_value length = is_runtime ? runtime_length(reader, &probe) : integer(reader, type->count);
    spirv_if(reader, negation(reader, binary(reader, IR_LESS_UNSIGNED, index, length)));
    add_probe(reader, probe, index);
    spirv_else(reader);
    spirv_end_if(reader);
}

static enum kernel_probe_kind kind_of(const struct spirv_reader *reader, const struct ir_instruction *access)
{
    if (access->op == IR_ATOMIC || opcode(reader) == SpvOpAtomicStore)
        return PROBE_ATOMIC_WRITE;
    return opcode(reader) == SpvOpAtomicLoad ? PROBE_ATOMIC_READ : access->op == IR_STORE ? PROBE_WRITE : PROBE_READ;
}

/* Only compute has workgroups and barriers, by which to tell a race. */
static bool looks_for_races(const struct spirv_reader *reader)
{
    return reader->input->options->probes && reader->module->stage == STAGE_COMPUTE;
}

/* Whether another variable has the same set and binding, and so may write to what this one only reads. */
static bool is_bound_twice(struct spirv_reader *reader, const struct spirv_variable *variable)
{
    spend(reader, reader->globals.count);
    for (uint32_t i = 0; i < reader->globals.count; i++) {
        const struct spirv_variable *other = global_at(reader, i);
        if (other != variable && other->kind == VARIABLE_BUFFER && other->set == variable->set &&
            other->binding == variable->binding)
            return true;
    }
    return false;
}

void spirv_probe_access(struct spirv_reader *reader, const struct spirv_variable *variable,
                        const struct ir_instruction *access, uint32_t bytes, bool continues)
{
    const enum kernel_probe_place place = place_of(variable);
    const struct ir_object *object = &reader->module->objects.items[access->object];
    if (!looks_for_races(reader) || place == PLACE_LOCAL)
        return;
    if (place == PLACE_BUFFER && variable->qualifiers & QUALIFIER_READ_ONLY && !variable->arrayed &&
        !reader->input->options->alias_count && !is_bound_twice(reader, variable))
        return; /* nothing can write to it */
    const struct kernel_probe probe = { .kind = kind_of(reader, access),
                                        .place = place,
                                        .name = object->name,
                                        .object = place == PLACE_BUFFER ? object->buffer : access->object,
                                        .offset = access->immediate,
                                        .bytes = bytes,
                                        .alignment = bytes,
                                        .length = object->bytes };
    struct kernel_debug *debug = &reader->module->debug;
    struct kernel_probe *last = continues && debug->probes.count ? &debug->probes.items[debug->probes.count - 1] : NULL;
    if (probe.kind == PROBE_READ && last && last->kind == PROBE_READ && last->offset + last->bytes == probe.offset &&
        last->alignment == bytes) {
        last->bytes += bytes;
        return;
    }
    if (probe.kind == PROBE_WRITE)
        spirv_debug_store(reader, DEBUG_BINDING_PROBES, reader->zero, PROBE_VALUE_WORD, access->operands[1]);
    add_probe(reader, probe, access->operands[0]);
}

void spirv_probe_event(struct spirv_reader *reader, enum kernel_probe_kind kind)
{
    if (looks_for_races(reader))
        add_probe(reader, (struct kernel_probe){ .kind = kind }, reader->zero);
}
