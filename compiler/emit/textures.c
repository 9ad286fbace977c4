/* Expands the writes of a texture lookup. Config words ride on signals and operands take ALUs, in any order, until the
 * write of s launches it. Where only the lookup uses an operand, its operation writes the TMU's register itself:
 *
 *     fadd tmut, y, dy ; wrtmuc
 *     fadd tmus, x, dx ; wrtmuc
 */
#include "compiler/emit/expand.h"

static uint32_t add_write(struct expander *expander, const struct vir_instruction *lookup, uint32_t index,
                          uint32_t floor)
{
    const struct vir_texture_write *write = &vir_texture_of(expander->program, lookup)->writes[index];
    struct vir_operand inputs[2] = { no_input, no_input };
    for (uint32_t i = 0; i < qpu_ops[write->op].inputs; i++)
        inputs[i] = lookup->operands[write->operand + i];
    struct packer_operation operation =
        packer_alu_operation((enum qpu_op)write->op, qpu_magic_destination(write->port), inputs[0], inputs[1]);
    operation.alu.condition = index == 0 ? lookup->condition : QPU_ALWAYS;
    operation.floor = floor;
    const bool only_moves = write->op == QPU_OP_MOV && inputs[0].unpack == QPU_UNPACK_NONE;
    return only_moves ? expand_operand_write(expander, lookup, write->operand, &operation)
                      : packer_add(&expander->packer, &operation);
}

struct expand_span expand_texture_writes(struct expander *expander, const struct vir_instruction *lookup,
                                         uint32_t floor)
{
    const struct vir_texture *texture = vir_texture_of(expander->program, lookup);
    uint32_t first = UINT32_MAX, after_data = floor, launchable = floor;
    for (uint32_t i = 1; i < texture->write_count; i++) {
        const bool is_data = texture->writes[i].port == QPU_MAGIC_TMUD; /* these keep their order */
        const uint32_t slot = add_write(expander, lookup, i, is_data ? after_data : floor);
        first = min_u32(first, slot);
        after_data = is_data ? slot + 1 : after_data;
        launchable = max_u32(launchable, slot + 1);
    }
    for (uint32_t i = 0; i < texture->config_count; i++) {
        struct packer_operation config = packer_config_operation(texture->config[i]);
        config.floor = floor;
        const uint32_t slot = packer_add(&expander->packer, &config);
        first = min_u32(first, slot);
        floor = slot + 1;
        launchable = max_u32(launchable, slot);
    }
    return (struct expand_span){ first, add_write(expander, lookup, 0, launchable) };
}
