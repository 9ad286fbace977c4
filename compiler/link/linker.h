/* What the files of linking share. */
#ifndef COMPILER_LINK_LINKER_H
#define COMPILER_LINK_LINKER_H

#include "compiler/ir/builder.h"
#include "compiler/link/link.h"

struct linker {
    const struct link_request *request;
    struct link_result *result;
    struct ir_builder builder;
    const struct ir_graphics *graphics;
    ir_value outputs[IR_SLOT_COUNT]; /* the latest IR_OUTPUT of each; IR_NONE if the shader declares none */
    uint32_t emitted;                /* of a geometry shader: the local object that counts its vertices */
    uint32_t packing_writes;
    bool discards, has_side_effects;
};

/* vertices.c */
void link_end_vertex_shader(struct linker *linker);
void link_begin_geometry_shader(struct linker *linker);
void link_emit_vertex(struct linker *linker);
void link_end_primitive(struct linker *linker);
void link_end_geometry_shader(struct linker *linker);

/* fragments.c */
void link_begin_fragment_shader(struct linker *linker);
void link_end_fragment_shader(struct linker *linker);

static inline ir_value link_constant(struct linker *linker, uint32_t bits)
{
    return ir_constant(&linker->builder, bits);
}

static inline ir_value link_op(struct linker *linker, enum ir_op op, ir_value a, ir_value b)
{
    return ir_emit(&linker->builder, op, a, b, IR_NONE);
}

static inline ir_value link_with_constant(struct linker *linker, enum ir_op op, ir_value a, uint32_t bits)
{
    return link_op(linker, op, a, link_constant(linker, bits));
}

/* An instruction with at most one operand, and a `detail` or an `immediate`. */
static inline ir_value link_detailed(struct linker *linker, enum ir_op op, ir_value a, uint32_t detail,
                                     uint32_t immediate)
{
    return ir_add(&linker->builder,
                  &(struct ir_instruction){
                      .op = (uint8_t)op, .detail = (uint8_t)detail, .operands = { a }, .immediate = immediate });
}

/* What the shader has given for the slot; 0 if nothing. */
static inline ir_value link_output(struct linker *linker, uint32_t slot)
{
    return linker->outputs[slot] ? linker->outputs[slot] : link_constant(linker, 0);
}

#endif
