/* The TMU takes its records' addresses only from the uniform stream. So a varying index into a descriptor array becomes
 * a row of IFs, one for each element, with the whole lookup in each. */
#include "compiler/spirv/images/lookups.h"

#include "compiler/spirv/values/scopes.h"

struct spirv_image_operands spirv_read_image_operands(struct spirv_reader *reader, uint32_t index)
{
    struct spirv_image_operands operands = { 0 };
    const struct {
        uint32_t bit, words;
        uint32_t *place;
    } rows[] = {
        { SpvImageOperandsBiasMask, 1, &operands.bias },
        { SpvImageOperandsLodMask, 1, &operands.lod },
        { SpvImageOperandsGradMask, 2, &operands.gradients },
        { SpvImageOperandsConstOffsetMask, 1, &operands.offset },
        { SpvImageOperandsOffsetMask, 1, &operands.offset },
        { SpvImageOperandsConstOffsetsMask, 1, &operands.offsets },
        { SpvImageOperandsSampleMask, 1, &operands.sample },
    };
    /* No lookup is merged with another or held in a cache of its own, so these ask for nothing. */
    const uint32_t ignored = SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask |
                             SpvImageOperandsNonPrivateTexelMask | SpvImageOperandsVolatileTexelMask |
                             SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask |
                             SpvImageOperandsNontemporalMask;
    uint32_t mask = index < reader->length ? word(reader, index++) & ~ignored : 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (mask & rows[i].bit) {
            *rows[i].place = index;
            index += rows[i].words;
        }
        mask &= ~rows[i].bit;
    }
    if (mask)
        spirv_fail(reader, ERROR_UNSUPPORTED, "the image operands %#x are not supported", mask);
    return operands;
}

const ir_value *spirv_leading_scalars(struct spirv_reader *reader, uint32_t id, enum spirv_type_kind scalar,
                                      uint32_t count)
{
    const struct spirv_value value = spirv_value(reader, id);
    spirv_require_vector(reader, value.type, scalar, max_u32(count, value.type->words));
    return value.words;
}

void spirv_lookup_add(struct spirv_reader *reader, struct spirv_lookup *lookup, enum ir_role role, ir_value value)
{
    if (lookup->form.operand_count == IR_MAX_LOOKUP_OPERANDS)
        INVALID(reader, "it has operands that cannot go together on this image");
    lookup->form.roles[lookup->form.operand_count] = (uint8_t)role;
    lookup->operands[lookup->form.operand_count++] = value;
}

void spirv_lookup_add_coordinates(struct spirv_reader *reader, struct spirv_lookup *lookup, const ir_value *coordinates,
                                  uint32_t axes, bool layered)
{
    for (uint32_t axis = 0; axis < axes; axis++)
        spirv_lookup_add(reader, lookup, (enum ir_role)(IR_ROLE_S + axis), coordinates[axis]);
    if (layered)
        spirv_lookup_add(reader, lookup, IR_ROLE_LAYER, coordinates[axes]);
}

static void add_instructions(struct spirv_reader *reader, struct spirv_lookup *lookup, uint32_t image, uint32_t sampler)
{
    struct ir_module *module = reader->module;
    struct ir_instruction access = { .op = (uint8_t)lookup->op, .immediate = module->lookups.count, .object = image };
    lookup->form.sampler = module->objects.items[sampler].buffer;
    LIST_PUSH(reader->arena, &module->lookups, lookup->form);
    for (uint32_t first = 0; first < lookup->form.operand_count; first += IR_PREDICATE) {
        struct ir_instruction held = { .op = IR_OPERANDS };
        for (uint32_t i = 0; i < IR_PREDICATE && first + i < lookup->form.operand_count; i++)
            held.operands[i] = lookup->operands[first + i];
        access.operands[first / IR_PREDICATE] = ir_add(&reader->builder, &held);
    }
    for (uint32_t i = 0; i < max_u32(lookup->result_count, 1); i++) {
        access.detail = (uint8_t)(lookup->op == IR_TEXEL ? i : (uint32_t)lookup->atomic);
        lookup->results[i] = ir_add(&reader->builder, &access);
    }
    spend(reader, IR_MAX_LOOKUP_OPERANDS);
}

/* Returns the local object that has the results: `results`, or a new one. */
static uint32_t add_if_picked(struct spirv_reader *reader, struct spirv_lookup *lookup, ir_value picked, uint32_t image,
                              uint32_t sampler, uint32_t results)
{
    uint32_t certain;
    const bool varies = !is_constant(reader, picked, &certain);
    if (!varies) {
        if (certain)
            add_instructions(reader, lookup, image, sampler);
        return results;
    }
    results = results ? results : spirv_add_local(reader, lookup->result_count, NULL);
    spirv_if(reader, picked);
    add_instructions(reader, lookup, image, sampler);
    spirv_store_locals(reader, results, lookup->result_count, lookup->results);
    spirv_else(reader);
    spirv_end_if(reader);
    return results;
}

void spirv_look_up(struct spirv_reader *reader, const struct spirv_image *image, struct spirv_lookup *lookup)
{
    const struct spirv_handle *images = &image->image, *samplers = &image->sampler;
    const bool one_index =
        !samplers->count || (samplers->first == images->first && samplers->element == images->element);
    uint32_t results = 0;
    for (uint32_t i = 0; i < images->count; i++) {
        const ir_value picked = spirv_handle_picks(reader, images, i);
        if (one_index)
            results = add_if_picked(reader, lookup, picked, images->first + i, images->first + i, results);
        for (uint32_t k = 0; !one_index && picked != reader->zero && k < samplers->count; k++) {
            const ir_value both = binary(reader, IR_AND, picked, spirv_handle_picks(reader, samplers, k));
            results = add_if_picked(reader, lookup, both, images->first + i, samplers->first + k, results);
        }
    }
    for (uint32_t i = 0; results && i < lookup->result_count; i++)
        lookup->results[i] = spirv_load_local(reader, results, i);
}

void spirv_set_vector_result(struct spirv_reader *reader, enum spirv_type_kind scalar, const ir_value *words,
                             uint32_t count)
{
    spirv_require_vector(reader, result_type(reader), scalar, count);
    set_result(reader, arena_copy(reader->scratch, words, count, sizeof *words));
}
