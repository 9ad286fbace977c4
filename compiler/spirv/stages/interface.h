/* The inputs and outputs of a graphics shader.
 *
 * Each such variable becomes a local one. The inputs are stored to theirs at the start, and the outputs are loaded from
 * theirs at the end or for each vertex. So indexing, and reading an output back, need nothing of their own, and the
 * optimiser drops the inputs that nothing uses. */
#ifndef COMPILER_SPIRV_STAGES_INTERFACE_H
#define COMPILER_SPIRV_STAGES_INTERFACE_H

#include "compiler/spirv/memory/pointers.h"

#define NO_BUILT_IN UINT32_MAX

/* Where one scalar of such a variable comes from, or goes. */
struct spirv_interface_word {
    uint32_t built_in;     /* or NO_BUILT_IN */
    uint32_t index;        /* its slot; of a built-in, which of its scalars it is */
    uint8_t vertex;        /* of a geometry shader's input */
    uint8_t interpolation; /* enum ir_interpolation */
};

/* Lays the entry point's variables out, and stores the inputs. Comes after spirv_start_globals. */
void spirv_open_interface(struct spirv_reader *reader);

/* An IR_OUTPUT for each scalar of the outputs, as they stand. */
void spirv_give_outputs(struct spirv_reader *reader);

/* Ends the program, and tells its module which outputs are ever written. */
void spirv_close_interface(struct spirv_reader *reader);

/* inputs.c: the value of one scalar of an input. */
ir_value spirv_input(struct spirv_reader *reader, const struct spirv_interface_word *input);

#endif
