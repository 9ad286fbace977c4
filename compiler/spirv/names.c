#include "compiler/spirv/names.h"

enum {
    MAX_NAME_BYTES = 80
};

struct name {
    uint32_t number;
    const char *text;
};

static const struct name ops[] = {
#include <spirv/names/Op.inc>
    { 0, NULL },
};

static const struct name capabilities[] = {
#include <spirv/names/Capability.inc>
    { 0, NULL },
};

static const struct name built_ins[] = {
#include <spirv/names/BuiltIn.inc>
    { 0, NULL },
};

static const struct name execution_modes[] = {
#include <spirv/names/ExecutionMode.inc>
    { 0, NULL },
};

static const struct name storage_classes[] = {
#include <spirv/names/StorageClass.inc>
    { 0, NULL },
};

const char *spirv_name(enum name_kind kind, uint32_t number)
{
    static const struct name *const lists[] = {
        [NAME_OP] = ops,
        [NAME_CAPABILITY] = capabilities,
        [NAME_BUILT_IN] = built_ins,
        [NAME_EXECUTION_MODE] = execution_modes,
        [NAME_STORAGE_CLASS] = storage_classes,
    };
    const struct name *name = lists[kind];
    while (name->text && name->number != number)
        name++;
    return name->text;
}

void spirv_refuse(struct reader *reader, const char *noun, enum name_kind kind, uint32_t number)
{
    const char *name = spirv_name(kind, number);
    if (!name)
        INVALID(reader, "%u is no known %s", number, noun);
    spirv_fail(reader, ERROR_UNSUPPORTED, "the %s %s%s is not supported", noun, kind == NAME_OP ? "Op" : "", name);
}

const char *spirv_string(struct reader *reader, uint32_t index)
{
    word(reader, index);
    const char *text = (const char *)(reader->instruction + index);
    if (!memchr(text, 0, (reader->length - index) * sizeof(uint32_t)))
        INVALID(reader, "its string does not end");
    return text;
}

const char *spirv_source_name(struct reader *reader, uint32_t id)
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
