/* The buffers, the pipeline and the expectations of a random kernel's script. */
#include "tests/random/program.h"

static void write_words(struct text *text, const uint32_t *words, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        text_printf(text, " %u", words[i]);
}

static void write_input(struct text *text, const char *name, const struct program *program, uint32_t count)
{
    text_printf(text, "BUFFER %s DATA_TYPE uint32 DATA", name);
    write_words(text, program->input, count);
    text_printf(text, " END\n");
}

void program_write_commands(const struct program *program, const struct results *results, struct text *text)
{
    const uint32_t slots = program->groups * program_invocations(program);
    text_printf(text, "BUFFER slots DATA_TYPE uint32 SIZE %u FILL %u\n", slots * SLOT_WORDS, FILL_WORD);
    text_printf(text, "BUFFER tallies DATA_TYPE uint32 SIZE %u FILL %u\n", TALLY_WORDS, FILL_WORD);
    write_input(text, "source", program, INPUT_WORDS);
    write_input(text, "constants", program, 32);
    write_input(text, "push", program, 8);
    text_printf(text,
                "PIPELINE compute pipeline\n  ATTACH kernel\n"
                "  BIND BUFFER slots AS storage DESCRIPTOR_SET 0 BINDING 0\n"
                "  BIND BUFFER source AS storage DESCRIPTOR_SET 0 BINDING 1\n"
                "  BIND BUFFER tallies AS storage DESCRIPTOR_SET 0 BINDING 2\n"
                "  BIND BUFFER constants AS uniform DESCRIPTOR_SET 0 BINDING 3\n"
                "  BIND BUFFER push AS push_constant\n"
                "END\nRUN pipeline %u 1 1\nEXPECT tallies IDX 0 EQ",
                program->groups);
    write_words(text, results->tallies, TALLY_WORDS);
    for (uint32_t i = 0; i < slots; i++) {
        text_printf(text, "\nEXPECT slots IDX %u EQ", i * SLOT_WORDS * 4);
        write_words(text, results->slots + i * SLOT_WORDS, SLOT_WORDS);
    }
    text_printf(text, "\n");
}
