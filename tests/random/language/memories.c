/* The offsets follow the declarations in glsl/declarations.c. */
#include "tests/random/program.h"

const struct memory memories[] = {
    /* text, scope, element, components, offset, count, takes atomics */
    { "source.words[$]", SCOPE_INPUT, ELEMENT_WORD, 1, 128, 64, false },
    { "source.words[$ + 1u]", SCOPE_INPUT, ELEMENT_WORD, 1, 132, 32, false },
    { "source.words[$ + 2u]", SCOPE_INPUT, ELEMENT_WORD, 1, 136, 32, false },
    { "source.words[$ + 3u]", SCOPE_INPUT, ELEMENT_WORD, 1, 140, 32, false },
    { "source.quads[$]", SCOPE_INPUT, ELEMENT_WORD, 4, 0, 8, false },
    { "source.quads[1][$]", SCOPE_INPUT, ELEMENT_WORD, 1, 16, 4, false },
    { "source.pairs[$]", SCOPE_INPUT, ELEMENT_WORD, 2, 384, 4, false },
    { "source.halves[$]", SCOPE_INPUT, ELEMENT_U16, 1, 416, 8, false },
    { "source.signed_halves[$]", SCOPE_INPUT, ELEMENT_I16, 1, 448, 8, false },
    { "source.bytes[$]", SCOPE_INPUT, ELEMENT_U8, 1, 464, 16, false },
    { "source.signed_bytes[$]", SCOPE_INPUT, ELEMENT_I8, 1, 496, 16, false },
    { "source.byte_quads[$]", SCOPE_INPUT, ELEMENT_U8, 4, 480, 4, false },
    { "source.half_pairs[$]", SCOPE_INPUT, ELEMENT_U16, 2, 432, 4, false },
    { "constants.quads[$]", SCOPE_INPUT, ELEMENT_WORD, 4, 0, 8, false },
    { "table[$]", SCOPE_INPUT, ELEMENT_WORD, 1, 0, TABLE_WORDS, false },
    { "filled_table[$]", SCOPE_INPUT, ELEMENT_WORD, 1, 0, TABLE_WORDS, false },
    { "truths[$]", SCOPE_INPUT, ELEMENT_BOOL, 1, 0, NARROW_TABLE_LENGTH, false },
    { "small_table[$]", SCOPE_INPUT, ELEMENT_LOW_BITS, 1, 0, NARROW_TABLE_LENGTH, false },
    { "push.words[$]", SCOPE_PUSH, ELEMENT_WORD, 1, 0, 8, false },
    { "view[ID].quads[$]", SCOPE_VIEW, ELEMENT_WORD, 4, 0, 2, false },
    { "view[ID].bytes[$]", SCOPE_VIEW, ELEMENT_U8, 1, 84, 5, false },
    { "view[ID].words[$]", SCOPE_VIEW, ELEMENT_WORD, 1, 32, 6, false },
    { "twin[ID * SLOT_WORDS + $]", SCOPE_TWIN, ELEMENT_WORD, 1, TWIN_OFFSET, 10, true },
    { "slots[ID].quads[$]", SCOPE_SLOT, ELEMENT_WORD, 4, 0, 2, false },
    { "slots[ID].quads[1][$]", SCOPE_SLOT, ELEMENT_WORD, 1, 16, 4, false },
    { "slots[ID].words[$]", SCOPE_SLOT, ELEMENT_WORD, 1, 32, 6, true },
    { "slots[ID].words[$ + 1u]", SCOPE_SLOT, ELEMENT_WORD, 1, 36, 4, true },
    { "slots[ID].words[$ + 2u]", SCOPE_SLOT, ELEMENT_WORD, 1, 40, 4, true },
    { "slots[ID].pairs[$]", SCOPE_SLOT, ELEMENT_WORD, 2, 56, 2, false },
    { "slots[ID].halves[$]", SCOPE_SLOT, ELEMENT_U16, 1, 72, 3, false },
    { "slots[ID].floats[$]", SCOPE_SLOT, ELEMENT_HALF_FLOAT, 1, 78, 3, false },
    { "slots[ID].bytes[$]", SCOPE_SLOT, ELEMENT_U8, 1, 84, 5, false },
    { "slots[ID].signed_bytes[$]", SCOPE_SLOT, ELEMENT_I8, 1, 89, 3, false },
    { "slots[ID].byte_quads[$]", SCOPE_SLOT, ELEMENT_U8, 4, 92, 2, false },
    { "slots[ID].half_pairs[$]", SCOPE_SLOT, ELEMENT_U16, 2, 100, 1, false },
    { "slots[ID].float_pairs[$]", SCOPE_SLOT, ELEMENT_HALF_FLOAT, 2, 104, 1, false },
    { "slots[GROUPS * SIZE + $].quads[0]", SCOPE_OUTSIDE, ELEMENT_WORD, 4, 0, 3, false },
    { "array0[$]", SCOPE_ARRAY, ELEMENT_WORD, 1, 0, 0, false },
    { "array1[$]", SCOPE_ARRAY, ELEMENT_WORD, 1, 1, 0, false },
    { "array2[$]", SCOPE_ARRAY, ELEMENT_WORD, 3, 2, 0, false },
    { "shared_words[LOCAL * 4u + $]", SCOPE_OWN_SHARED, ELEMENT_WORD, 1, 0, 4, true },
    { "shared_pairs[LOCAL * 2u + $]", SCOPE_OWN_SHARED, ELEMENT_WORD, 2, 1, 2, false },
    { "shared_words[$]", SCOPE_ALL_SHARED, ELEMENT_WORD, 1, 0, 4, false },
    { "shared_pairs[$]", SCOPE_ALL_SHARED, ELEMENT_WORD, 2, 1, 2, false },
    { "shared_tallies[$]", SCOPE_SHARED_TALLY, ELEMENT_WORD, 1, 0, TALLY_WORDS, true },
    { "tallies[$]", SCOPE_TALLY, ELEMENT_WORD, 1, 0, TALLY_WORDS, true },
};

const uint32_t memory_count = COUNT_OF(memories);

uint32_t memory_length(const struct program *program, const struct memory *memory)
{
    if (memory->scope == SCOPE_ARRAY)
        return program->array_lengths[memory->offset];
    return memory->scope == SCOPE_ALL_SHARED ? memory->count * program_invocations(program) : memory->count;
}
