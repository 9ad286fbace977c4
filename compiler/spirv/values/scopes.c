/* Every arm and loop body gets a serial number, and `scopes` has the numbers of those that are open, by depth. So
 * whether a word that was made earlier may still be used is one comparison. That lets a load from a small local
 * give the word last stored:
 *
 *     x = 1;   if (c) { y = x;  x = 2; }   z = x;
 *
 * y is 1 with no load, as the outer scope is still open. z needs a load, as the scope that stored 2 has closed. */
#include "compiler/spirv/values/scopes.h"

#include "compiler/spirv/values/types.h"

enum {
    MAX_TRACKED_WORDS = 32
};

_Static_assert((int)SPIRV_MAX_NESTING <= (int)IR_MAX_NESTING, "the IR takes all that the reader nests");

static void enter(struct spirv_reader *reader, uint32_t depth)
{
    if (depth > SPIRV_MAX_NESTING)
        spirv_fail(reader, ERROR_TOO_LARGE, "branches and loops are nested more than %u deep", SPIRV_MAX_NESTING);
    reader->scope = (struct spirv_scope){ .depth = depth, .serial = ++reader->scope_count };
    reader->scopes[depth] = reader->scope.serial;
}

static void leave(struct spirv_reader *reader)
{
    reader->scope.serial = reader->scopes[--reader->scope.depth];
}

void spirv_if(struct spirv_reader *reader, ir_value condition)
{
    enter(reader, reader->scope.depth + 1);
    detailed(reader, IR_IF, condition, 0, 0);
}

void spirv_else(struct spirv_reader *reader)
{
    enter(reader, reader->scope.depth);
    nullary(reader, IR_ELSE);
}

void spirv_end_if(struct spirv_reader *reader)
{
    leave(reader);
    nullary(reader, IR_END_IF);
}

uint32_t spirv_loop(struct spirv_reader *reader, enum ir_loop_hint hint)
{
    const uint32_t outer = reader->loop_depth;
    enter(reader, reader->scope.depth + 1);
    reader->loop_depth = reader->scope.depth;
    detailed(reader, IR_LOOP, IR_NONE, hint, 0);
    return outer;
}

void spirv_end_loop(struct spirv_reader *reader, ir_value again, uint32_t outer)
{
    detailed(reader, IR_END_LOOP, again, 0, 0);
    leave(reader);
    reader->loop_depth = outer;
}

uint32_t spirv_add_object(struct spirv_reader *reader, struct ir_object object)
{
    spend(reader, 1);
    LIST_PUSH(reader->arena, &reader->module->objects, object);
    LIST_PUSH(reader->scratch, &reader->known, NULL);
    return reader->known.count - 1;
}

uint32_t spirv_add_local(struct spirv_reader *reader, uint32_t words, const char *name)
{
    if (words > SPIRV_MAX_VALUE_WORDS)
        spirv_fail(reader, ERROR_TOO_LARGE, "a variable holds %u scalars; the limit is %u", words,
                   SPIRV_MAX_VALUE_WORDS);
    words = max_u32(words, 1);
    spend(reader, words);
    const uint32_t object = spirv_add_object(
        reader, (struct ir_object){ .space = IR_SPACE_LOCAL, .name = name, .bytes = words * WORD_BYTES });
    if (words <= MAX_TRACKED_WORDS)
        reader->known.items[object] = ARENA_ARRAY(reader->scratch, struct spirv_known_word, words);
    return object;
}

static uint32_t local_words(const struct spirv_reader *reader, uint32_t object)
{
    return reader->module->objects.items[object].bytes / WORD_BYTES;
}

static ir_value add_access(struct spirv_reader *reader, enum ir_op op, uint32_t object, uint32_t index, ir_value value)
{
    const struct ir_instruction instruction = {
        .op = (uint8_t)op,
        .detail = WORD_BYTES,
        .operands = { reader->zero, value },
        .immediate = index * WORD_BYTES,
        .object = object,
    };
    return ir_add(&reader->builder, &instruction);
}

static void remember(struct spirv_reader *reader, uint32_t object, uint32_t index, ir_value value)
{
    if (reader->known.items[object])
        reader->known.items[object][index] = (struct spirv_known_word){ .value = value, .scope = reader->scope };
}

ir_value spirv_load_local(struct spirv_reader *reader, uint32_t object, uint32_t index)
{
    if (index >= local_words(reader, object))
        return reader->zero;
    if (reader->known.items[object]) {
        /* What was known before the innermost loop began may be overwritten further down in its body. */
        const struct spirv_known_word *known = &reader->known.items[object][index];
        if (known->value && known->scope.depth >= reader->loop_depth && is_open(reader, known->scope))
            return known->value;
    }
    const ir_value value = add_access(reader, IR_LOAD, object, index, IR_NONE);
    remember(reader, object, index, value);
    return value;
}

void spirv_store_local(struct spirv_reader *reader, uint32_t object, uint32_t index, ir_value value)
{
    if (index >= local_words(reader, object) || value == IR_NONE)
        return;
    add_access(reader, IR_STORE, object, index, value);
    ir_give_name(&reader->builder, value, object); /* now, since no load may be left to keep the store alive */
    remember(reader, object, index, value);
}

ir_value *spirv_load_locals(struct spirv_reader *reader, uint32_t object, uint32_t count)
{
    spend(reader, count);
    ir_value *words = ARENA_UNINITIALISED(reader->scratch, ir_value, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = spirv_load_local(reader, object, i);
    return words;
}

void spirv_store_locals(struct spirv_reader *reader, uint32_t object, uint32_t count, const ir_value *words)
{
    spend(reader, count);
    for (uint32_t i = 0; i < count; i++)
        spirv_store_local(reader, object, i, words[i]);
}

void spirv_forget_local(struct spirv_reader *reader, uint32_t object)
{
    if (reader->known.items[object])
        memset(reader->known.items[object], 0, local_words(reader, object) * sizeof(struct spirv_known_word));
}
