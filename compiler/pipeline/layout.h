/* Tells the driver, from the inputs that instruction selection has laid out, what the hardware must supply. */
#ifndef COMPILER_PIPELINE_LAYOUT_H
#define COMPILER_PIPELINE_LAYOUT_H

#include "compiler/graphics.h"
#include "compiler/vir/vir.h"

/* Fails with ERROR_GPU_LIMIT if the program reads more than the stage before can pass. */
MUST_USE bool layout_check_inputs(const struct vir_program *program, struct error *error);

/* The lowest location that a vertex shader reads, or GRAPHICS_NO_LOCATION. */
uint8_t layout_first_location(const struct vir_program *program);

/* Sets the pipeline's attribute records and the flags of the IDs, and gives each copy's number of input rows. */
void layout_attributes(const struct vir_program *bin, const struct vir_program *render,
                       struct graphics_pipeline *pipeline, uint32_t rows[GRAPHICS_JOBS]);

/* Sets all of `fragment` that follows from the program's code. */
void layout_varyings(const struct vir_program *program, struct graphics_fragment *fragment);

#endif
