/* The values of ids.
 *
 * SPIR-V may use a value wherever its definition dominates; the IR, only inside the construct that makes it. Few
 * modules have such a use. One that does is read twice: the first reading notes the ids, and the second passes them
 * through local objects. */
#ifndef COMPILER_SPIRV_VALUES_VALUES_H
#define COMPILER_SPIRV_VALUES_VALUES_H

#include "base/bitset.h"
#include "compiler/spirv/core/emit.h"
#include "compiler/spirv/values/types.h"

struct spirv_value {
    const struct spirv_type *type;
    const ir_value *words;
};

struct spirv_value spirv_value(struct spirv_reader *reader, uint32_t id);

/* The value named by word `index` of the instruction in hand. */
static inline struct spirv_value operand(struct spirv_reader *reader, uint32_t index)
{
    return spirv_value(reader, word(reader, index));
}

/* The same, which must be a scalar or vector of `count` 32-bit scalars of this kind. */
const ir_value *spirv_vector_operand(struct spirv_reader *reader, uint32_t index, enum spirv_type_kind scalar,
                                     uint32_t count);

static inline ir_value scalar_operand(struct spirv_reader *reader, uint32_t index, enum spirv_type_kind scalar)
{
    return spirv_vector_operand(reader, index, scalar, 1)[0];
}

/* Fails unless the type is a scalar or vector of `count` 32-bit scalars of this kind. */
void spirv_require_vector(struct spirv_reader *reader, const struct spirv_type *type, enum spirv_type_kind scalar,
                          uint32_t count);

/* The same two for scalars of any width. */
void spirv_require_numbers(struct spirv_reader *reader, const struct spirv_type *type, enum spirv_type_kind scalar,
                           uint32_t count);
struct spirv_value spirv_numbers_operand(struct spirv_reader *reader, uint32_t index, enum spirv_type_kind scalar,
                                         uint32_t count);

/* Fails unless the two types are of one kind and size. */
void spirv_require_alike(struct spirv_reader *reader, const struct spirv_type *found, const struct spirv_type *wanted);

/* Room for a value of this type. */
ir_value *spirv_new_words(struct spirv_reader *reader, const struct spirv_type *type);

/* `words` must last, and stay as they are. */
void spirv_define_value(struct spirv_reader *reader, uint32_t id, const struct spirv_type *type, const ir_value *words);

/* Defines the result of the instruction in hand. */
static inline void set_result(struct spirv_reader *reader, const ir_value *words)
{
    const struct spirv_type *type = result_type(reader);
    spirv_define_value(reader, word(reader, 2), type, words);
}

/* The same, for a result that must be one 32-bit scalar of this kind. */
void spirv_set_scalar_result(struct spirv_reader *reader, enum spirv_type_kind scalar, ir_value value);

/* For the two halves of passing the `count` words of a value or pointer out of their scope. */
void spirv_keep_words(struct spirv_reader *reader, uint32_t id, const ir_value *words, uint32_t count);
const ir_value *spirv_recall_words(struct spirv_reader *reader, uint32_t id, uint32_t count);

/* To be called when `id` is defined. */
static inline void note_scope(struct spirv_reader *reader, uint32_t id, const ir_value *words, uint32_t count)
{
    reader->ids[id].scope = reader->scope;
    reader->ids[id].object = 0;
    if (bitset_has(reader->input->escaping, id))
        spirv_keep_words(reader, id, words, count);
}

#endif
