/* The offsets follow the declarations in glsl/declarations.c. */
#include "tests/random/program.h"

const struct memory memories[] = {
    /* text, scope, element, components, offset, count, flags */
    { "source.words[$]", SCOPE_INPUT, ELEMENT_WORD, 1, 128, 64, 0 },
    { "source.words[$ + 1u]", SCOPE_INPUT, ELEMENT_WORD, 1, 132, 32, 0 },
    { "source.words[$ + 2u]", SCOPE_INPUT, ELEMENT_WORD, 1, 136, 32, 0 },
    { "source.words[$ + 3u]", SCOPE_INPUT, ELEMENT_WORD, 1, 140, 32, 0 },
    { "source.quads[$]", SCOPE_INPUT, ELEMENT_WORD, 4, 0, 8, 0 },
    { "source.quads[1][$]", SCOPE_INPUT, ELEMENT_WORD, 1, 16, 4, 0 },
    { "source.pairs[$]", SCOPE_INPUT, ELEMENT_OF_PAIR, 2, 384, 4, 0 },
    { "source.halves[$]", SCOPE_INPUT, ELEMENT_U16, 1, 416, 8, 0 },
    { "source.signed_halves[$]", SCOPE_INPUT, ELEMENT_I16, 1, 448, 8, 0 },
    { "source.bytes[$]", SCOPE_INPUT, ELEMENT_U8, 1, 464, 16, 0 },
    { "source.signed_bytes[$]", SCOPE_INPUT, ELEMENT_I8, 1, 496, 16, 0 },
    { "source.byte_quads[$]", SCOPE_INPUT, ELEMENT_U8, 4, 480, 4, 0 },
    { "source.half_pairs[$]", SCOPE_INPUT, ELEMENT_U16, 2, 432, 4, 0 },
    { "constants.quads[$]", SCOPE_INPUT, ELEMENT_WORD, 4, 0, 8, 0 },
    { "table[$]", SCOPE_INPUT, ELEMENT_WORD, 1, 0, TABLE_WORDS, 0 },
    { "filled_table[$]", SCOPE_INPUT, ELEMENT_WORD, 1, 0, TABLE_WORDS, 0 },
    { "truths[$]", SCOPE_INPUT, ELEMENT_BOOL, 1, 0, NARROW_TABLE_LENGTH, 0 },
    { "small_table[$]", SCOPE_INPUT, ELEMENT_LOW_BITS, 1, 0, NARROW_TABLE_LENGTH, 0 },
    { "push.words[$]", SCOPE_PUSH, ELEMENT_WORD, 1, 0, 8, 0 },
    { "push.far[$]", SCOPE_PUSH, ELEMENT_WORD, 1, 4 * (ONE_WORD + 1), LARGE_PUSH_WORDS - ONE_WORD - 1, ONLY_LARGE },
    { "many[$].quad", SCOPE_PUSH, ELEMENT_WORD, 4, 0, MANY_BUFFERS, ONLY_LARGE },
    { "view[ID].quads[$]", SCOPE_VIEW, ELEMENT_WORD, 4, 0, 2, 0 },
    { "view[ID].bytes[$]", SCOPE_VIEW, ELEMENT_U8, 1, 84, 5, 0 },
    { "view[ID].words[$]", SCOPE_VIEW, ELEMENT_WORD, 1, 32, 6, 0 },
    { "twin[ID * SLOT_WORDS + $]", SCOPE_TWIN, ELEMENT_WORD, 1, TWIN_OFFSET, 10, TAKES_ATOMICS },
    { "slots[ID].quads[$]", SCOPE_SLOT, ELEMENT_WORD, 4, 0, 2, 0 },
    { "slots[ID].quads[1][$]", SCOPE_SLOT, ELEMENT_WORD, 1, 16, 4, 0 },
    { "slots[ID].words[$]", SCOPE_SLOT, ELEMENT_WORD, 1, 32, 6, TAKES_ATOMICS },
    { "slots[ID].words[$ + 1u]", SCOPE_SLOT, ELEMENT_WORD, 1, 36, 4, TAKES_ATOMICS },
    { "slots[ID].words[$ + 2u]", SCOPE_SLOT, ELEMENT_WORD, 1, 40, 4, TAKES_ATOMICS },
    { "slots[ID].pairs[$]", SCOPE_SLOT, ELEMENT_OF_PAIR, 2, 56, 2, 0 },
    { "slots[ID].halves[$]", SCOPE_SLOT, ELEMENT_U16, 1, 72, 3, 0 },
    { "slots[ID].floats[$]", SCOPE_SLOT, ELEMENT_HALF_FLOAT, 1, 78, 3, 0 },
    { "slots[ID].bytes[$]", SCOPE_SLOT, ELEMENT_U8, 1, 84, 5, 0 },
    { "slots[ID].signed_bytes[$]", SCOPE_SLOT, ELEMENT_I8, 1, 89, 3, 0 },
    { "slots[ID].byte_quads[$]", SCOPE_SLOT, ELEMENT_U8, 4, 92, 2, 0 },
    { "slots[ID].half_pairs[$]", SCOPE_SLOT, ELEMENT_U16, 2, 100, 1, 0 },
    { "slots[ID].float_pairs[$]", SCOPE_SLOT, ELEMENT_HALF_FLOAT, 2, 104, 1, 0 },
    { "pointed.words[ID * SLOT_WORDS + $]", SCOPE_SLOT, ELEMENT_WORD, 1, 0, 18, TAKES_ATOMICS | ONLY_WIDE },
    { "Words(uint64_t(pointed) + 4ul * uint64_t(ID * SLOT_WORDS + $)).words[8]", SCOPE_SLOT, ELEMENT_WORD, 1, 32, 6,
      ONLY_WIDE },
    { "slots[ID + 0x10000000u * (1u + $)].words[1]", SCOPE_OUTSIDE, ELEMENT_WORD, 1, 0, 15, TAKES_ATOMICS },
    { "slots[GROUPS * SIZE + $].quads[0]", SCOPE_OUTSIDE, ELEMENT_WORD, 4, 0, 3, 0 },
    { "array0[$]", SCOPE_ARRAY, ELEMENT_WORD, 1, 0, 0, 0 },
    { "array1[$]", SCOPE_ARRAY, ELEMENT_WORD, 1, 1, 0, 0 },
    { "array2[$]", SCOPE_ARRAY, ELEMENT_WORD, 3, 2, 0, 0 },
    { "shared_words[LOCAL * 4u + $]", SCOPE_OWN_SHARED, ELEMENT_WORD, 1, 0, 4, TAKES_ATOMICS },
    { "shared_pairs[LOCAL * 2u + $]", SCOPE_OWN_SHARED, ELEMENT_OF_PAIR, 2, 1, 2, 0 },
    { "shared_far[LOCAL * FAR_STRIDE + $]", SCOPE_OWN_SHARED, ELEMENT_WORD, 1, 2, 4, TAKES_ATOMICS | ONLY_LARGE },
    { "shared_bytes[LOCAL][$]", SCOPE_OWN_SHARED, ELEMENT_U8, 1, 3, 4, ONLY_WIDE },
    { "shared_words[$]", SCOPE_ALL_SHARED, ELEMENT_WORD, 1, 0, 4, 0 },
    { "shared_pairs[$]", SCOPE_ALL_SHARED, ELEMENT_OF_PAIR, 2, 1, 2, 0 },
    { "shared_tallies[$]", SCOPE_SHARED_TALLY, ELEMENT_WORD, 1, 0, TALLY_WORDS, TAKES_ATOMICS },
    { "tallies[$]", SCOPE_TALLY, ELEMENT_WORD, 1, 0, TALLY_WORDS, TAKES_ATOMICS },
    { "sums[$]", SCOPE_SUMS, ELEMENT_WORD, 1, 0, 2, TAKES_ATOMICS | ONLY_WIDE },
};

const uint32_t memory_count = COUNT_OF(memories);

uint32_t memory_length(const struct program *program, const struct memory *memory)
{
    if (memory->scope == SCOPE_ARRAY)
        return program->array_lengths[memory->offset];
    return memory->scope == SCOPE_ALL_SHARED ? memory->count * program_invocations(program) : memory->count;
}
