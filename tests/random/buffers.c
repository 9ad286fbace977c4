/* A random kernel's buffers: what they start as, where they are bound, and the part of the script that says so. */
#include "tests/random/program.h"

const char *const buffer_names[BUFFER_COUNT] = { "slots", "tallies",      "source",        "constants",
                                                 "push",  "input_record", "first_records", "second_records" };

const struct binding bindings[] = {
    { .buffer = BUFFER_SLOTS },
    { .buffer = BUFFER_SOURCE },
    { .buffer = BUFFER_TALLIES },
    { .buffer = BUFFER_CONSTANTS, .is_uniform = true },
    { .buffer = BUFFER_SLOTS, .is_alias = true },
    { .buffer = BUFFER_SLOTS, .is_alias = true, .offset = TWIN_OFFSET },
    { .buffer = BUFFER_RECORDS + HOME_INPUT, .is_uniform = true },
    { .buffer = BUFFER_RECORDS + HOME_FIRST },
    { .buffer = BUFFER_RECORDS + HOME_SECOND },
};

const uint32_t binding_count = COUNT_OF(bindings);

static uint32_t *start_buffer(struct contents *buffer, uint32_t count, const uint32_t *words, struct arena *arena)
{
    buffer->count = count;
    buffer->before = ARENA_UNINITIALISED(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        buffer->before[i] = words ? words[i] : FILL_WORD;
    return buffer->before;
}

void program_fill_buffers(const struct program *program, struct arena *arena, struct results *results)
{
    const uint32_t invocations = program->groups * program_invocations(program);
    struct contents *buffers = results->buffers;
    *results = (struct results){ 0 };
    start_buffer(&buffers[BUFFER_SLOTS], invocations * SLOT_WORDS, NULL, arena);
    start_buffer(&buffers[BUFFER_TALLIES], TALLY_WORDS, NULL, arena);
    start_buffer(&buffers[BUFFER_SOURCE], INPUT_WORDS, program->input, arena);
    start_buffer(&buffers[BUFFER_CONSTANTS], 32, program->input, arena);
    start_buffer(&buffers[BUFFER_PUSH], 8, program->input, arena);
    for (enum home home = 0; home < HOME_LOCAL && program->record.paths.count; home++) {
        const uint32_t copies = home == HOME_INPUT ? 1 : invocations, stride = program->record.homes[home].words;
        uint32_t *words = start_buffer(&buffers[BUFFER_RECORDS + home], copies * stride, NULL, arena);
        for (uint32_t copy = 0; copy < copies; copy++)
            record_fill(&program->record, home, program->input[home] + copy, words + copy * stride);
    }
    for (struct contents *buffer = buffers; buffer < buffers + BUFFER_COUNT; buffer++)
        buffer->after = buffer->count ? arena_copy(arena, buffer->before, buffer->count, sizeof(uint32_t)) : NULL;
}

/* Scripts are mostly numbers, and printf would take a tenth of a trial's time over them. */
static void write_words(struct text *text, const uint32_t *words, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        char digits[12], *start = digits + sizeof digits;
        uint32_t rest = words[i];
        do
            *--start = (char)('0' + rest % 10);
        while (rest /= 10);
        *--start = ' ';
        text_append(text, start, (size_t)(digits + sizeof digits - start));
    }
}

static void write_buffer(struct text *text, enum buffer which, const struct contents *buffer)
{
    text_printf(text, "BUFFER %s DATA_TYPE uint32 ", buffer_names[which]);
    if (which == BUFFER_SLOTS || which == BUFFER_TALLIES) {
        text_printf(text, "SIZE %u FILL %u\n", buffer->count, FILL_WORD);
        return;
    }
    text_printf(text, "DATA");
    write_words(text, buffer->before, buffer->count);
    text_printf(text, " END\n");
}

static void write_pipeline(const struct program *program, const struct results *results, struct text *text)
{
    text_printf(text, "PIPELINE compute pipeline\n  ATTACH kernel\n  BIND BUFFER push AS push_constant\n");
    for (uint32_t i = 0; i < binding_count; i++) {
        const struct binding *binding = &bindings[i];
        if (!results->buffers[binding->buffer].count || (binding->is_alias && !program->aliases))
            continue;
        text_printf(text, "  BIND BUFFER %s AS %s DESCRIPTOR_SET 0 BINDING %u", buffer_names[binding->buffer],
                    binding->is_uniform ? "uniform" : "storage", i);
        text_printf(text, binding->offset ? " DESCRIPTOR_OFFSET %u\n" : "\n", binding->offset);
    }
    text_printf(text, "END\nRUN pipeline %u 1 1\n", program->groups);
}

/* One line for each `line_words` words. */
static void write_expectations(struct text *text, const struct results *results, enum buffer which, uint32_t line_words)
{
    const struct contents *buffer = &results->buffers[which];
    for (uint32_t first = 0; first < buffer->count; first += line_words) {
        text_printf(text, "EXPECT %s IDX %u EQ", buffer_names[which], first * 4);
        write_words(text, buffer->after + first, line_words);
        text_printf(text, "\n");
    }
}

void program_write_commands(const struct program *program, const struct results *results, struct text *text)
{
    for (enum buffer which = 0; which < BUFFER_COUNT; which++)
        if (results->buffers[which].count)
            write_buffer(text, which, &results->buffers[which]);
    write_pipeline(program, results, text);
    write_expectations(text, results, BUFFER_TALLIES, TALLY_WORDS);
    write_expectations(text, results, BUFFER_SLOTS, SLOT_WORDS);
    for (enum home home = HOME_FIRST; home <= HOME_SECOND; home++)
        write_expectations(text, results, BUFFER_RECORDS + home, program->record.homes[home].words);
}
