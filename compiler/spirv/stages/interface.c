#include "compiler/spirv/stages/interface.h"

#include "compiler/spirv/core/decorations.h"
#include "compiler/spirv/core/strings.h"
#include "compiler/spirv/memory/access.h"
#include "compiler/spirv/memory/objects.h"
#include "compiler/spirv/values/scopes.h"

enum {
    NO_LOCATION = UINT16_MAX,
    MAX_PRIMITIVE_VERTICES = 6, /* of a triangle with adjacency */
};

/* A walk over the scalars of one variable's type. */
struct interface_walk {
    struct spirv_interface_word *words;
    uint32_t count;
    uint32_t location; /* the next that is free */
    uint32_t built_in_index;
};

/* What the decorations of a variable and of its members say so far. */
struct interface_place {
    uint32_t built_in, component;
    uint8_t vertex;
    bool flat, noperspective, centroid;
};

static void apply_decorations(struct spirv_reader *reader, uint32_t id, uint32_t member, struct interface_walk *walk,
                              struct interface_place *place)
{
    for (uint32_t at = definition(reader, id)->decorations; at; at = reader->decorations.items[at].next) {
        const struct spirv_decoration *decoration = &reader->decorations.items[at];
        spend(reader, 1);
        if (decoration->member != member)
            continue;
        if (decoration->kind == SpvDecorationLocation)
            walk->location = min_u32(decoration->value, NO_LOCATION - 1);
        if (decoration->kind == SpvDecorationComponent)
            place->component = decoration->value;
        if (decoration->kind == SpvDecorationBuiltIn) {
            place->built_in = decoration->value;
            walk->built_in_index = 0;
        }
        if (decoration->kind == SpvDecorationIndex && decoration->value)
            spirv_fail(reader, ERROR_UNSUPPORTED, "blending with two sources is not supported");
        place->flat |= decoration->kind == SpvDecorationFlat;
        place->noperspective |= decoration->kind == SpvDecorationNoPerspective;
        place->centroid |= decoration->kind == SpvDecorationCentroid;
        reader->module->graphics.per_sample |= decoration->kind == SpvDecorationSample;
    }
}

static enum ir_interpolation interpolation_of(const struct spirv_reader *reader, const struct spirv_type *type,
                                              const struct interface_place *place)
{
    if (place->flat || type->scalar != TYPE_FLOAT)
        return IR_FLAT;
    if (place->noperspective)
        return IR_NOPERSPECTIVE;
    return place->centroid && reader->input->target.multisampled ? IR_CENTROID : IR_SMOOTH;
}

static void check_location(struct spirv_reader *reader, const struct spirv_type *type,
                           const struct interface_walk *walk, const struct interface_place *place)
{
    if (walk->location == NO_LOCATION)
        INVALID(reader, "an input or output has neither a Location nor a BuiltIn");
    if (place->component > MAX_COMPONENTS - type->words)
        INVALID(reader, "an input or output at component %u passes the end of its location", place->component);
    if (walk->location >= IR_MAX_LOCATIONS)
        spirv_fail(reader, ERROR_GPU_LIMIT, "the shader needs location %u (the GPU's last is %u)", walk->location,
                   IR_MAX_LOCATIONS - 1u);
}

static void place_vector(struct spirv_reader *reader, const struct spirv_type *type, struct interface_walk *walk,
                         const struct interface_place *place)
{
    const bool located = place->built_in == NO_BUILT_IN;
    if (type->bytes != WORD_BYTES)
        spirv_fail(reader, ERROR_UNSUPPORTED, "inputs and outputs of %u bits are not supported", 8u * type->bytes);
    if (located)
        check_location(reader, type, walk, place);
    for (uint32_t i = 0; i < type->words; i++)
        walk->words[walk->count++] = (struct spirv_interface_word){
            .built_in = place->built_in,
            .index = located ? MAX_COMPONENTS * walk->location + place->component + i : walk->built_in_index++,
            .vertex = place->vertex,
            .interpolation = (uint8_t)interpolation_of(reader, type, place),
        };
    walk->location += located;
}

static void place_parts(struct spirv_reader *reader, const struct spirv_type *type, struct interface_walk *walk,
                        const struct interface_place *place)
{
    spend(reader, 1);
    if (is_scalar_or_vector(type)) {
        place_vector(reader, type, walk, place);
        return;
    }
    if (type->kind > TYPE_STRUCT || type->kind == TYPE_RUNTIME_ARRAY)
        INVALID(reader, "an input or output has a type that cannot pass between stages");
    for (uint32_t i = 0; i < type->count; i++) {
        struct interface_place inner = *place;
        if (type->kind == TYPE_STRUCT)
            apply_decorations(reader, type->id, i, walk, &inner);
        place_parts(reader, type->kind == TYPE_STRUCT ? type->members[i].type : type->element, walk, &inner);
    }
}

static void lay_out(struct spirv_reader *reader, struct spirv_variable *variable)
{
    const struct spirv_type *type = variable->type;
    spirv_object_of(reader, variable); /* which limits its size */
    struct interface_walk walk = { .words = ARENA_ARRAY(reader->scratch, struct spirv_interface_word, type->words),
                                   .location = NO_LOCATION };
    struct interface_place place = { .built_in = NO_BUILT_IN };
    apply_decorations(reader, variable->id, NO_MEMBER, &walk, &place);
    variable->interface = walk.words;
    if (reader->module->stage != STAGE_GEOMETRY || variable->storage_class != SpvStorageClassInput ||
        type->kind != TYPE_ARRAY) {
        place_parts(reader, type, &walk, &place);
        return;
    }
    if (type->count > MAX_PRIMITIVE_VERTICES)
        INVALID(reader, "an input has %u vertices, more than any primitive", type->count);
    for (const uint32_t location = walk.location; place.vertex < type->count; place.vertex++) {
        walk.location = location;
        walk.built_in_index = 0;
        place_parts(reader, type->element, &walk, &place);
    }
}

static void open_variable(struct spirv_reader *reader, const struct spirv_pointer *pointer)
{
    struct spirv_variable *variable = pointer->variable;
    const bool input = variable->storage_class == SpvStorageClassInput;
    /* HelperInvocation may change, so it is read where it is used. */
    if ((!input && variable->storage_class != SpvStorageClassOutput) || variable->interface ||
        (variable->kind == VARIABLE_BUILT_IN && variable->built_in == SpvBuiltInHelperInvocation))
        return;
    variable->kind = VARIABLE_LOCAL;
    lay_out(reader, variable);
    for (uint32_t i = 0; input && i < variable->type->words; i++)
        spirv_store_local(reader, variable->object, i, spirv_input(reader, &variable->interface[i]));
    if (!input && variable->initialiser)
        spirv_store(reader, pointer, spirv_value(reader, variable->initialiser));
    if (!input)
        LIST_PUSH(reader->scratch, &reader->outputs, variable->id);
}

void spirv_open_interface(struct spirv_reader *reader)
{
    seek(reader, reader->entry_point);
    const uint32_t first = 3 + (uint32_t)strlen(spirv_string(reader, 3)) / WORD_BYTES + 1;
    for (uint32_t i = first; i < reader->length; i++)
        open_variable(reader, defined_as(reader, word(reader, i), DEFINED_GLOBAL, "a variable")->pointer);
    reader->offset = 0;
}

/* IR_SLOT_COUNT for a scalar that nothing takes. */
static uint32_t output_slot(struct spirv_reader *reader, const struct spirv_interface_word *output)
{
    static const struct {
        uint32_t built_in;
        uint8_t slot, count;
    } built_ins[] = {
        { SpvBuiltInPosition, IR_SLOT_POSITION, 4 },
        { SpvBuiltInPointSize, IR_SLOT_POINT_SIZE, 1 },
        { SpvBuiltInClipDistance, IR_SLOT_CLIP_DISTANCE, IR_MAX_CLIP_DISTANCES },
        { SpvBuiltInCullDistance, 0, 0 }, /* gl_PerVertex has it; writing it takes a capability that we lack */
        { SpvBuiltInLayer, IR_SLOT_LAYER, 1 },
        { SpvBuiltInPrimitiveId, IR_SLOT_PRIMITIVE_ID, 1 },
        { SpvBuiltInFragDepth, IR_SLOT_DEPTH, 1 },
        { SpvBuiltInSampleMask, IR_SLOT_SAMPLE_MASK, 1 },
    };
    if (output->built_in == NO_BUILT_IN)
        return output->index;
    if (output->built_in == SpvBuiltInLayer && reader->module->stage != STAGE_GEOMETRY)
        spirv_fail(reader, ERROR_UNSUPPORTED, "on this GPU only a geometry shader can choose a layer");
    if (output->built_in == SpvBuiltInClipDistance && output->index >= IR_MAX_CLIP_DISTANCES)
        spirv_fail(reader, ERROR_GPU_LIMIT, "the shader needs more than %u clip distances, the GPU's limit",
                   IR_MAX_CLIP_DISTANCES);
    for (size_t i = 0; i < COUNT_OF(built_ins); i++)
        if (built_ins[i].built_in == output->built_in)
            return output->index < built_ins[i].count ? built_ins[i].slot + output->index : IR_SLOT_COUNT;
    spirv_refuse(reader, "built-in", NAME_BUILT_IN, output->built_in);
}

void spirv_give_outputs(struct spirv_reader *reader)
{
    for (uint32_t k = 0; k < reader->outputs.count; k++) {
        const struct spirv_variable *variable = reader->ids[reader->outputs.items[k]].pointer->variable;
        spend(reader, variable->type->words);
        for (uint32_t i = 0; i < variable->type->words; i++) {
            const uint32_t slot = output_slot(reader, &variable->interface[i]);
            if (slot < IR_SLOT_COUNT)
                detailed(reader, IR_OUTPUT, spirv_load_local(reader, variable->object, i), 0, slot);
        }
    }
}

/* A variable with a location counts as written as a whole; a block of built-ins, word by word. */
static void note_written(struct spirv_reader *reader, const struct spirv_variable *variable)
{
    struct ir_graphics *graphics = &reader->module->graphics;
    for (uint32_t i = 0; i < variable->type->words && variable->stored_words; i++) {
        const struct spirv_interface_word *output = &variable->interface[i];
        const uint32_t slot = output_slot(reader, output);
        if (slot < IR_SLOT_COUNT && (output->built_in == NO_BUILT_IN || (variable->stored_words >> min_u32(i, 31) & 1)))
            graphics->written[slot] = true;
        if (output->built_in == NO_BUILT_IN && output->interpolation == IR_FLAT)
            graphics->flat_locations |= 1u << slot / MAX_COMPONENTS;
    }
}

void spirv_close_interface(struct spirv_reader *reader)
{
    reader->offset = 0;
    if (reader->module->uses_subgroups || reader->shared_bytes)
        spirv_fail(reader, ERROR_UNSUPPORTED, "subgroups and shared memory are supported only in compute kernels");
    if (reader->module->stage != STAGE_GEOMETRY)
        spirv_give_outputs(reader);
    for (uint32_t k = 0; k < reader->outputs.count; k++)
        note_written(reader, reader->ids[reader->outputs.items[k]].pointer->variable);
}
