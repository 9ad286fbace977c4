#include "host_tools/formats/source_lines.h"

#include <spirv/unified1/spirv.h>

enum {
    MODULE_HEADER_WORDS = 5,
    SOURCE_FILE_WORD = 3,
    MOST_NAME_BYTES = 4096,
};

/* 0 where the module ends, or is malformed. */
static uint32_t length_at(const uint32_t *words, uint32_t count, uint32_t at)
{
    const uint32_t length = at < count ? words[at] >> SpvWordCountShift : 0;
    return length <= count - at ? length : 0;
}

static uint32_t main_file(const uint32_t *words, uint32_t count)
{
    for (uint32_t at = MODULE_HEADER_WORDS, length; (length = length_at(words, count, at)); at += length)
        if ((words[at] & SpvOpCodeMask) == SpvOpSource && length > SOURCE_FILE_WORD)
            return words[at + SOURCE_FILE_WORD];
    return 0;
}

struct test_blob source_lines_place(struct test_blob spirv, const char *name, uint32_t first_line, struct arena *arena)
{
    const uint32_t *words = (const void *)spirv.bytes, count = spirv.size / 4;
    const uint32_t file = count > MODULE_HEADER_WORDS ? main_file(words, count) : 0;
    if (!file)
        return spirv;
    const uint32_t name_bytes = (uint32_t)strnlen(name, MOST_NAME_BYTES), name_words = name_bytes / 4 + 1;
    uint32_t *copy = ARENA_ARRAY(arena, uint32_t, count + name_words), end = MODULE_HEADER_WORDS;
    bool is_named = false;
    memcpy(copy, words, sizeof *words * MODULE_HEADER_WORDS);
    for (uint32_t at = MODULE_HEADER_WORDS, length; (length = length_at(words, count, at)); at += length) {
        const uint32_t opcode = words[at] & SpvOpCodeMask, operand = length > 1 ? words[at + 1] : 0;
        if (opcode == SpvOpSourceContinued || opcode == SpvOpModuleProcessed ||
            (opcode == SpvOpLine && operand != file))
            continue;
        uint32_t kept = opcode == SpvOpSource ? min_u32(length, SOURCE_FILE_WORD + 1) : length;
        if (opcode == SpvOpString && operand == file && !is_named) {
            is_named = true;
            kept = 2 + name_words;
            copy[end + 1] = file;
            memcpy(&copy[end + 2], name, name_bytes);
        } else {
            memcpy(&copy[end], &words[at], sizeof *words * kept);
        }
        if (opcode == SpvOpLine && length > 2)
            copy[end + 2] += first_line - 1;
        copy[end] = kept << SpvWordCountShift | opcode;
        end += kept;
    }
    return (struct test_blob){ .bytes = (const void *)copy, .size = 4 * end };
}
