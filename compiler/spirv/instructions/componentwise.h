/* Instructions that do the same to each component of a vector, as rows of a table. */
#ifndef COMPILER_SPIRV_INSTRUCTIONS_COMPONENTWISE_H
#define COMPILER_SPIRV_INSTRUCTIONS_COMPONENTWISE_H

#include "compiler/spirv/numbers/scalars.h"

enum spirv_componentwise_form {
    FORM_SWAPPED = 1,  /* the op takes the two operands in the other order */
    FORM_NEGATED = 2,  /* its Boolean result is inverted */
    FORM_FROM_TOP = 4, /* a narrow result is in the top bits of its word */
};

struct spirv_componentwise {
    /* A letter for the result and for each operand; NULL in an empty row. A capital is one scalar for all components.
     *     b  Boolean      i  integer      s  signed integer      f  float
     *     n  a count, which is one signed word whatever its type's width
     *     e  the same, but a count of two words saturates */
    const char *signature;
    enum ir_op op;
    uint8_t form;
    /* Instead of `op`: for scalars of one word, and for any. The first is preferred. */
    ir_value (*expand)(struct spirv_reader *reader, const ir_value *operands);
    struct spirv_pair (*general)(struct spirv_reader *reader, const struct spirv_pair *operands);
};

/* Translates the instruction in hand, whose operands start at word `first`. */
void spirv_componentwise(struct spirv_reader *reader, const struct spirv_componentwise *row, uint32_t first);

#endif
