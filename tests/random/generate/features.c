/* A kernel's own mix of statements, memories, operations and types, and its shape. */
#include "tests/random/generate/generator.h"

const char *const feature_names[FEATURE_COUNT] = { "images", "wide", "large", "vertex", "fragment" };

static bool has(uint32_t features, enum feature feature)
{
    return features >> feature & 1;
}

uint32_t generate_main_features(struct random *random, uint32_t wanted)
{
    static const uint32_t percents[FEATURE_COUNT] = {
        [FEATURE_IMAGES] = 20, [FEATURE_WIDE] = 25, [FEATURE_LARGE] = 5, [FEATURE_VERTEX] = 7, [FEATURE_FRAGMENT] = 10
    };
    const uint32_t exclusive = 1u << FEATURE_LARGE | 1u << FEATURE_VERTEX | 1u << FEATURE_FRAGMENT;
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++)
        if (random_below(random, 100) < percents[feature] && !(has(exclusive, feature) && (wanted & exclusive)))
            wanted |= 1u << feature;
    return wanted;
}

/* A vertex shader runs twice, and a helper invocation stores nothing. So neither the first nor a shader that takes
 * derivatives has effects. */
static void choose_stage(struct generator *generator, uint32_t features)
{
    struct program *program = generator->program;
    program->stage = has(features, FEATURE_VERTEX)     ? PROGRAM_VERTEX
                     : has(features, FEATURE_FRAGMENT) ? PROGRAM_FRAGMENT
                                                       : PROGRAM_COMPUTE;
    const bool is_compute = program->stage == PROGRAM_COMPUTE, is_fragment = program->stage == PROGRAM_FRAGMENT;
    program->is_wide = has(features, FEATURE_WIDE);
    program->is_large = is_compute && has(features, FEATURE_LARGE);
    program->has_effects = is_compute || (is_fragment && chance(generator, 45));
    program->discards = is_fragment && chance(generator, 60);
    program->output_vectors = is_compute ? 0 : 1 + below(generator, is_fragment ? 4 : 15);
    program->robust = is_compute && chance(generator, 10);
    program->aliases = program->has_effects && chance(generator, 15);
}

static void choose_shape(struct generator *generator)
{
    static const uint32_t usual[][2] = { { 16, 1 }, { 16, 1 }, { 4, 4 }, { 32, 1 }, { 8, 3 },  { 20, 1 },
                                         { 7, 1 },  { 3, 2 },  { 1, 1 }, { 17, 1 }, { 12, 1 }, { 16, 4 } };
    static const uint32_t large[][2] = { { 257, 1 }, { 20, 15 },  { 512, 1 }, { 32, 16 },
                                         { 700, 1 }, { 1024, 1 }, { 32, 32 } };
    static const uint32_t whole_quads[][2] = { { 2, 2 }, { 4, 4 }, { 6, 2 }, { 10, 4 } };
    struct program *program = generator->program;
    const uint32_t *shape = usual[below(generator, COUNT_OF(usual))];
    if (program->is_large && chance(generator, 60))
        shape = large[below(generator, COUNT_OF(large))];
    else if (program->stage == PROGRAM_FRAGMENT && !program->has_effects)
        shape = whole_quads[below(generator, COUNT_OF(whole_quads))];
    program->width = program->stage == PROGRAM_VERTEX ? shape[0] * shape[1] : shape[0];
    program->height = program->stage == PROGRAM_VERTEX ? 1 : shape[1];
    const uint32_t most_groups = program->stage != PROGRAM_COMPUTE ? 1 : program_invocations(program) > 20 ? 2 : 3;
    program->groups = 1 + below(generator, most_groups);
    /* An invocation that is alone has uniform addresses, and so may read its slot through the uniform stream. */
    if (program->aliases && chance(generator, 30))
        program->width = program->height = program->groups = 1;
}

static void choose_memories(struct generator *generator, bool has_images)
{
    static const char *const qualifiers[] = { "coherent ", "volatile ", "restrict " };
    struct program *program = generator->program;
    program->qualifiers =
        chance(generator, 85) ? "" : qualifiers[below(generator, program->aliases || program->is_wide ? 2 : 3)];
    const uint32_t percent = 10 + below(generator, 55);
    generator->memory_weights = ARENA_ARRAY(generator->arena, uint32_t, memory_count);
    for (uint32_t i = 0; i < memory_count; i++) {
        const enum scope scope = memories[i].scope;
        const bool is_rare =
            scope == SCOPE_VIEW || scope == SCOPE_TWIN || (memories[i].flags & (ONLY_WIDE | ONLY_LARGE));
        if (generate_has_memory(generator, i) && chance(generator, is_rare ? 70 : percent))
            generator->memory_weights[i] = is_rare || scope == SCOPE_ARRAY ? 12 : 4;
    }
    generator->load_percent = (has_images ? 10 : 2) + below(generator, 30);
    generator->detour_percent = chance(generator, 25) ? 20 + below(generator, 80) : 0;

    for (uint32_t i = 0; i < ARRAYS; i++)
        program->array_lengths[i] = 2 + below(generator, chance(generator, 85) ? 7 : MAX_ARRAY_LENGTH - 1);
    for (uint32_t i = 0; i < INPUT_WORDS; i++)
        program->input[i] = chance(generator, 30) ? generate_word(generator) : random_next(generator->random);
    program->input[ONE_WORD] = 1;
    if (program->stage == PROGRAM_COMPUTE && !program->is_large && chance(generator, 15))
        record_generate(generator->random, generator->arena, &program->record);
    if (!has_images)
        return;
    for (uint32_t i = 0; i < SAMPLED_IMAGES; i++)
        image_generate_sampled(generator->random, &program->images[i]);
    image_generate_storage(generator->random, &program->images[STORAGE_IMAGE]);
    image_fit_storage(&program->images[STORAGE_IMAGE], program->groups, program_invocations(program));
}

static bool can_have(const struct program *program, enum node_kind kind)
{
    const struct image_format *stored = program->has_effects ? program->images[STORAGE_IMAGE].format : NULL;
    switch (kind) {
    case NODE_STORE_FIELD:
    case NODE_COPY_FIELD:
        return program->record.paths.count;
    case NODE_STORE_TEXEL:
        return stored;
    case NODE_TEXEL_ATOMIC:
        return stored && strcmp(stored->name, "R32_UINT") == 0;
    case NODE_ATOMIC:
    case NODE_FENCE:
        return program->has_effects;
    case NODE_EXCHANGE:
    case NODE_SUBGROUP:
        return program->stage == PROGRAM_COMPUTE;
    case NODE_DERIVATIVE:
        return program->stage == PROGRAM_FRAGMENT && !program->has_effects;
    default:
        return true;
    }
}

static void choose_statements(struct generator *generator)
{
    /* The weight of each statement, and the chance in percent that a kernel has it if it can. */
    static const uint32_t statements[NODE_KINDS][2] = {
        [NODE_ASSIGN] = { 30, 100 },   [NODE_SET_PARTLY] = { 8, 20 },    [NODE_CHECKSUM] = { 6, 70 },
        [NODE_STORE] = { 14, 80 },     [NODE_ATOMIC] = { 6, 35 },        [NODE_STORE_FIELD] = { 10, 90 },
        [NODE_COPY_FIELD] = { 8, 70 }, [NODE_STORE_TEXEL] = { 10, 80 },  [NODE_TEXEL_ATOMIC] = { 8, 80 },
        [NODE_FENCE] = { 2, 10 },      [NODE_DERIVATIVE] = { 12, 80 },   [NODE_EXCHANGE] = { 8, 30 },
        [NODE_SUBGROUP] = { 6, 15 },   [NODE_IF] = { 12, 85 },           [NODE_SWITCH] = { 3, 40 },
        [NODE_LOOP] = { 10, 85 },      [NODE_DRIFTING_LOOP] = { 4, 10 }, [NODE_CALL] = { 4, 35 },
        [NODE_BREAK] = { 9, 70 },      [NODE_CONTINUE] = { 7, 60 },      [NODE_RETURN] = { 4, 60 },
    };
    const bool is_crowded = program_invocations(generator->program) > 64;
    for (enum node_kind kind = NODE_ASSIGN; kind < NODE_KINDS; kind++) {
        /* What is new in a large workgroup is how it keeps together. */
        const bool is_wanted = is_crowded && (kind == NODE_EXCHANGE || kind == NODE_SUBGROUP) && chance(generator, 70);
        if (can_have(generator->program, kind) && (is_wanted || chance(generator, statements[kind][1])))
            generator->statement_weights[kind] = statements[kind][0];
    }
    generator->statements_left = 4 + below(generator, is_crowded ? 16 : chance(generator, 20) ? 90 : 36);
    generator->special_loop_percent = chance(generator, 30) ? 50 : 0;
}

static bool has_types_of(const struct generator *generator, const struct operation *operation)
{
    for (const char *letter = operation->signature; *letter; letter++)
        if (!(generator->types >> type_of_letter(*letter) & 1))
            return false;
    return true;
}

static void choose_operations(struct generator *generator)
{
    const bool is_wide = generator->program->is_wide;
    generator->types = (1u << TYPE_BYTE) - 1;
    while (is_wide && generator->types < 1u << TYPE_BYTE)
        generator->types |= below(generator, 1u << TYPE_COUNT);
    const uint32_t percent = 10 + below(generator, 90);
    for (uint32_t i = 0; i < (is_wide ? OPERATION_COUNT : FIRST_WIDE_OPERATION); i++) {
        const struct operation *operation = &operations[i];
        const bool is_needed = i <= OPERATION_TO_FLOAT || i == types[type_of_letter(operation->signature[0])].from_word;
        if (has_types_of(generator, operation) && (is_needed || chance(generator, percent)))
            generator->operation_weights[i] = operation->weight * (i < FIRST_WIDE_OPERATION ? 1 : 3);
    }
    generator->uniform_percent = 10 + below(generator, 60);
    generator->repeat_percent = below(generator, 25);
    generator->depth = 1 + below(generator, 3);
}

static enum type other_type(struct generator *generator)
{
    enum type type;
    do
        type = TYPE_BOOL + below(generator, TYPE_COUNT - TYPE_BOOL);
    while (!(generator->types >> type & 1));
    return type;
}

/* Vertex and fragment shaders are the more often short of registers. */
static void choose_variables(struct generator *generator)
{
    struct program *program = generator->program;
    const uint32_t few_percent = program_invocations(program) > 64 ? 95 : program->stage == PROGRAM_COMPUTE ? 65 : 40;
    const uint32_t most = chance(generator, few_percent) ? 20 : chance(generator, 85) ? 80 : MAX_VARIABLES;
    const uint32_t other_types_percent = below(generator, 40) + (program->is_wide ? 30 : 0);
    const uint32_t small_percent = chance(generator, 30) ? 40 : 0;
    program->variable_count = 5 + below(generator, most - 4);
    for (uint32_t i = 1; i < program->variable_count; i++) {
        program->types[i] = chance(generator, other_types_percent) ? other_type(generator) : TYPE_UINT;
        generator->is_uniform[i] = chance(generator, generator->uniform_percent / 2);
        generator->is_small[i] = program->types[i] == TYPE_UINT && chance(generator, small_percent);
    }
}

void generate_features(struct generator *generator, uint32_t features)
{
    choose_stage(generator, features);
    choose_shape(generator);
    choose_memories(generator, has(features, FEATURE_IMAGES));
    choose_statements(generator);
    choose_operations(generator);
    choose_variables(generator);
}
