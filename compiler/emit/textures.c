/* Expands the writes of a texture lookup. Config words ride on signals and operands take ALUs, in any order, until the
 * write of s launches it. Where an operand has just been computed, its operation writes the TMU's register itself:
 *
 *     fadd tmut, y, dy ; wrtmuc
 *     fadd tmus, x, dx ; wrtmuc
 */
#include "compiler/emit/expand.h"

struct expand_span expand_texture_writes(struct expander *expander, const struct vir_instruction *lookup,
                                         uint32_t floor)
{
    const struct vir_texture *texture = vir_texture_of(expander->program, lookup);
    uint32_t first = UINT32_MAX, after_data = floor, launchable = floor;
    for (uint32_t i = 1; i < texture->operand_count; i++) {
        const bool is_data = texture->ports[i] == QPU_MAGIC_TMUD; /* these keep their order */
        struct packer_operation write = expand_port_write((enum qpu_magic)texture->ports[i], lookup->operands[i]);
        write.floor = is_data ? after_data : floor;
        const uint32_t slot = expand_operand_write(expander, lookup, i, &write);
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
    struct packer_operation launch = expand_port_write((enum qpu_magic)texture->ports[0], lookup->operands[0]);
    launch.alu.condition = lookup->condition;
    launch.floor = launchable;
    return (struct expand_span){ first, expand_operand_write(expander, lookup, 0, &launch) };
}
