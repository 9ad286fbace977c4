/* A random kernel's buffers and images: what they start as, and where they are bound. */
#include "tests/random/program.h"

const char *const buffer_names[BUFFER_COUNT] = {
    "slots",      "tallies",      "source",        "constants",      "push",   "sums",   "addresses", "outputs",
    "attributes", "input_record", "first_records", "second_records", "image0", "image1", "own"
};

const struct binding bindings[FIRST_IMAGE_BINDING] = {
    { .buffer = BUFFER_SLOTS },
    { .buffer = BUFFER_SOURCE },
    { .buffer = BUFFER_TALLIES },
    { .buffer = BUFFER_CONSTANTS, .is_uniform = true },
    { .buffer = BUFFER_SLOTS, .is_alias = true },
    { .buffer = BUFFER_SLOTS, .is_alias = true, .offset = TWIN_OFFSET },
    { .buffer = BUFFER_RECORDS + HOME_INPUT, .is_uniform = true },
    { .buffer = BUFFER_RECORDS + HOME_FIRST },
    { .buffer = BUFFER_RECORDS + HOME_SECOND },
    { .buffer = BUFFER_SOURCE, .elements = MANY_BUFFERS },
    { .buffer = BUFFER_SUMS },
    { .buffer = BUFFER_ADDRESSES, .is_uniform = true },
    [OUTPUTS_BINDING] = { .buffer = BUFFER_OUTPUTS },
};

uint32_t program_output_variable(const struct program *program, uint32_t word)
{
    uint32_t number = word * 7 % program->variable_count;
    while (program->types[number] != TYPE_UINT)
        number--;
    return number;
}

static uint32_t *start_buffer(struct contents *buffer, uint32_t count, uint32_t word, struct arena *arena)
{
    buffer->count = count;
    buffer->before = ARENA_UNINITIALISED(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        buffer->before[i] = word;
    return buffer->before;
}

static void start_input(struct contents *buffer, uint32_t count, const struct program *program, struct arena *arena)
{
    start_buffer(buffer, count, 0, arena);
    for (uint32_t i = 0; i < count; i++)
        buffer->before[i] = program->input[i % INPUT_WORDS];
}

static void start_records(const struct program *program, struct contents *buffers, struct arena *arena)
{
    for (enum home home = 0; home < HOME_LOCAL; home++) {
        const uint32_t copies = home == HOME_INPUT ? 1 : program->groups * program_invocations(program);
        const uint32_t stride = program->record.homes[home].words;
        uint32_t *words = start_buffer(&buffers[home], copies * stride, FILL_WORD, arena);
        for (uint32_t copy = 0; copy < copies; copy++)
            record_fill(&program->record, home, program->input[home] + copy, words + copy * stride);
    }
}

static void start_images(const struct program *program, struct contents *buffers, struct arena *arena)
{
    for (uint32_t i = 0; i < SAMPLED_IMAGES + (uint32_t)program->has_effects; i++) {
        const struct image *image = &program->images[i];
        struct random random = { program->input[i] };
        uint32_t *words = start_buffer(&buffers[i], image_words(image), 0, arena);
        for (uint32_t k = 0; k < buffers[i].count; k++)
            words[k] = format_channel_of(image->format, random_next(&random));
    }
}

void program_fill_buffers(const struct program *program, struct arena *arena, struct results *results)
{
    const uint32_t invocations = program->groups * program_invocations(program);
    struct contents *buffers = results->buffers;
    *results = (struct results){ 0 };
    start_input(&buffers[BUFFER_SOURCE], INPUT_WORDS, program, arena);
    start_input(&buffers[BUFFER_CONSTANTS], 32, program, arena);
    start_input(&buffers[BUFFER_PUSH], program->is_large ? LARGE_PUSH_WORDS : ONE_WORD + 1, program, arena);
    if (program->has_effects) {
        start_buffer(&buffers[BUFFER_SLOTS], invocations * SLOT_WORDS, FILL_WORD, arena);
        start_buffer(&buffers[BUFFER_TALLIES], TALLY_WORDS, FILL_WORD, arena);
    }
    if (program->has_effects && program->is_wide) {
        start_buffer(&buffers[BUFFER_SUMS], 2, 0, arena);
        start_buffer(&buffers[BUFFER_ADDRESSES], 4, 0, arena)[0] = SLOTS_ADDRESS;
    }
    if (program->stage != PROGRAM_COMPUTE)
        start_buffer(&buffers[BUFFER_OUTPUTS], invocations * 4 * program->output_vectors, 0, arena);
    if (program->stage == PROGRAM_VERTEX)
        start_input(&buffers[BUFFER_ATTRIBUTES], 4 * (invocations + STAGE_INPUT_VECTORS), program, arena);
    if (program->record.paths.count)
        start_records(program, buffers + BUFFER_RECORDS, arena);
    if (program_has_images(program))
        start_images(program, buffers + BUFFER_IMAGES, arena);
    for (struct contents *buffer = buffers; buffer < buffers + BUFFER_COUNT; buffer++)
        buffer->after = buffer->count ? arena_copy(arena, buffer->before, buffer->count, sizeof(uint32_t)) : NULL;
}
