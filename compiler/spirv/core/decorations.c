#include "compiler/spirv/core/decorations.h"

static void add(struct spirv_reader *reader, uint32_t id, struct spirv_decoration decoration)
{
    struct spirv_definition *target = definition(reader, id);
    spend(reader, 1);
    if (decoration.kind == SpvDecorationNoContraction || decoration.kind == SpvDecorationFPFastMathMode) {
        target->exact = true;
    }
    if (!reader->decorations.count)
        LIST_PUSH(reader->scratch, &reader->decorations, (struct spirv_decoration){ 0 });
    decoration.next = target->decorations;
    target->decorations = reader->decorations.count;
    LIST_PUSH(reader->scratch, &reader->decorations, decoration);
}

static void apply_group(struct spirv_reader *reader, uint32_t id, uint32_t member)
{
    for (uint32_t at = definition(reader, word(reader, 1))->decorations; at; at = reader->decorations.items[at].next) {
        struct spirv_decoration decoration = reader->decorations.items[at];
        decoration.member = member;
        add(reader, id, decoration);
    }
}

static void add_written(struct spirv_reader *reader, uint32_t member, uint32_t index)
{
    const uint32_t kind = word(reader, index);
    const uint32_t value = reader->length > index + 1 ? word(reader, index + 1) : 0;
    add(reader, word(reader, 1), (struct spirv_decoration){ .kind = kind, .member = member, .value = value });
}

void spirv_read_decoration(struct spirv_reader *reader)
{
    switch (opcode(reader)) {
    case SpvOpDecorate:
        add_written(reader, NO_MEMBER, 2);
        break;
    case SpvOpMemberDecorate:
        add_written(reader, word(reader, 2), 3);
        break;
    case SpvOpGroupDecorate:
        for (uint32_t i = 2; i < reader->length; i++)
            apply_group(reader, word(reader, i), NO_MEMBER);
        break;
    default:
        for (uint32_t i = 2; i < reader->length; i += 2)
            apply_group(reader, reader->instruction[i], word(reader, i + 1));
        break;
    }
}

bool spirv_decorated(struct spirv_reader *reader, uint32_t id, SpvDecoration kind, uint32_t *value)
{
    for (uint32_t at = definition(reader, id)->decorations; at; at = reader->decorations.items[at].next) {
        const struct spirv_decoration *decoration = &reader->decorations.items[at];
        spend(reader, 1);
        if (decoration->kind == (uint32_t)kind && decoration->member == NO_MEMBER) {
            if (value)
                *value = decoration->value;
            return true;
        }
    }
    return false;
}
