/* Instructions that do the same to each component of a vector, as rows of a table. */
#ifndef COMPILER_SPIRV_INSTRUCTIONS_COMPONENTWISE_H
#define COMPILER_SPIRV_INSTRUCTIONS_COMPONENTWISE_H

#include "compiler/spirv/values/values.h"

enum spirv_componentwise_form {
    FORM_SWAPPED = 1, /* the op takes the two operands in the other order */
    FORM_NEGATED = 2, /* its Boolean result is inverted */
};

struct spirv_componentwise {
    /* A letter for the result and for each operand: b, i or f for Booleans, integers or floats; a capital for one
     * scalar that serves all components. NULL in an empty row. */
    const char *signature;
    enum ir_op op;
    uint8_t form;
    ir_value (*expand)(struct spirv_reader *reader, const ir_value *operands); /* instead of `op` */
};

/* Translates the instruction in hand, whose operands start at word `first`. */
void spirv_componentwise(struct spirv_reader *reader, const struct spirv_componentwise *row, uint32_t first);

#endif
