#include "compiler/spirv/core/strings.h"

enum {
    MAX_NAME_BYTES = 80
};

void spirv_refuse(struct spirv_reader *reader, const char *noun, enum spirv_name_kind kind, uint32_t number)
{
    const char *name = spirv_name(kind, number);
    if (!name && !reader->extensions.count)
        INVALID(reader, "%u is no known %s", number, noun);
    if (!name) {
        reader->meets_unknown = true;
        spirv_fail(reader, ERROR_UNSUPPORTED, "the %s %u is not supported", noun, number);
    }
    spirv_fail(reader, ERROR_UNSUPPORTED, "the %s %s%s is not supported", noun, kind == NAME_OP ? "Op" : "", name);
}

const char *spirv_string(struct spirv_reader *reader, uint32_t index)
{
    word(reader, index);
    const char *text = (const char *)(reader->instruction + index);
    if (!memchr(text, 0, (reader->length - index) * sizeof(uint32_t)))
        INVALID(reader, "its string does not end");
    return text;
}

const char *spirv_source_name(struct spirv_reader *reader, uint32_t id)
{
    const uint32_t offset = reader->ids[id].name;
    if (!offset)
        return NULL;
    const char *text = (const char *)(reader->input->words + offset + 2);
    size_t length = 0;
    while (text[length] && length < MAX_NAME_BYTES)
        length++;
    while (length && ((unsigned char)text[length] & 0xc0) == 0x80) /* never cut a UTF-8 character */
        length--;
    return length ? arena_string(reader->arena, text, length) : NULL;
}
