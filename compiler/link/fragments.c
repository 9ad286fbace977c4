/* What a fragment shader does for the fixed hardware: clipping by distances, coverage, and its writes to the tile
 * buffer (docs/hardware/shader-stages.md, §6 and §7). */
#include "compiler/link/linker.h"

/* The config byte of an access to a colour target. Its low bits are the number of words, less one. */
enum {
    CONFIG_HALVES = 0xc2,
    CONFIG_PER_PIXEL = 0x04,
    CONFIG_TARGET_SHIFT = 3,
    ALPHA = 3,
};

void link_begin_fragment_shader(struct linker *linker)
{
    const ir_value zero = link_constant(linker, 0);
    ir_value outside = zero;
    for (uint32_t i = 0; i < linker->request->clip_distances; i++) {
        const ir_value distance = link_detailed(linker, IR_INPUT, IR_NONE, IR_SMOOTH, IR_SLOT_CLIP_DISTANCE + i);
        outside = link_op(linker, IR_OR, outside, link_op(linker, IR_FLOAT_LESS, distance, zero));
    }
    if (outside == zero)
        return;
    link_op(linker, IR_IF, outside, IR_NONE);
    link_op(linker, IR_SET_COVERAGE, zero, IR_NONE);
    link_op(linker, IR_ELSE, IR_NONE, IR_NONE);
    link_op(linker, IR_END_IF, IR_NONE, IR_NONE);
    linker->discards = true;
}

static void narrow_coverage(struct linker *linker, ir_value mask)
{
    link_op(linker, IR_SET_COVERAGE, link_op(linker, IR_AND, link_op(linker, IR_COVERAGE, IR_NONE, IR_NONE), mask),
            IR_NONE);
    linker->discards = true;
}

static void apply_masks(struct linker *linker)
{
    const struct graphics_source *source = linker->request->source;
    if (linker->graphics->written[IR_SLOT_SAMPLE_MASK]) {
        ir_value mask = link_output(linker, IR_SLOT_SAMPLE_MASK);
        if (!source->multisampled) { /* bit 0 stands for the whole pixel */
            const ir_value lowest = link_with_constant(linker, IR_AND, mask, 1);
            mask = link_op(linker, IR_SUBTRACT, link_constant(linker, 0), lowest);
        }
        narrow_coverage(linker, mask);
    }
    if (source->multisampled && source->alpha_to_coverage && linker->graphics->written[ALPHA])
        narrow_coverage(linker,
                        link_detailed(linker, IR_FRAGMENT_OP, link_output(linker, ALPHA), IR_ALPHA_TO_COVERAGE, 0));
}

static void write_tile(struct linker *linker, ir_value word, uint32_t config)
{
    link_detailed(linker, IR_TILE_WRITE, word, 0, config);
    linker->result->tile_registers++;
    if (ir_at(&linker->builder.program, word)->op == IR_PACK_HALVES && linker->packing_writes++ < IR_PACKING_WRITES)
        linker->result->tile_registers++;
}

/* Up to the last that the shader writes; 0 if it leaves the target alone. */
static uint32_t channel_count(const struct linker *linker, uint32_t target)
{
    uint32_t count = 0;
    for (uint32_t channel = 0; channel < 4 && linker->request->source->targets[target] != GRAPHICS_TARGET_NONE;
         channel++)
        count = linker->graphics->written[4 * target + channel] ? channel + 1 : count;
    return count;
}

static ir_value channel_of(struct linker *linker, uint32_t target, uint32_t channel)
{
    const bool holds_floats = !(linker->graphics->flat_locations >> target & 1);
    if (channel == ALPHA && linker->request->source->alpha_to_one && holds_floats)
        return link_constant(linker, float_to_bits(1.0f));
    return link_output(linker, 4 * target + channel);
}

static void write_colour(struct linker *linker, uint32_t target)
{
    const bool halves = linker->request->source->targets[target] == GRAPHICS_TARGET_HALVES;
    const uint32_t words = divide_up(channel_count(linker, target), halves ? 2 : 1);
    const uint32_t config =
        (halves ? CONFIG_HALVES : 0) | (7 - target) << CONFIG_TARGET_SHIFT | CONFIG_PER_PIXEL | (words - 1);
    for (uint32_t i = 0; i < words; i++) {
        ir_value word = channel_of(linker, target, halves ? 2 * i : i);
        if (halves)
            word = link_op(linker, IR_PACK_HALVES, word, channel_of(linker, target, 2 * i + 1));
        write_tile(linker, word, i == 0 ? config : IR_TILE_DEFAULT);
    }
}

/* A Z write holds the depth and stencil tests back until the shader has run. */
void link_end_fragment_shader(struct linker *linker)
{
    const bool own_depth = linker->graphics->written[IR_SLOT_DEPTH];
    bool has_colour = false;
    for (uint32_t target = 0; target < GRAPHICS_MAX_TARGETS; target++)
        has_colour |= channel_count(linker, target) > 0;
    apply_masks(linker);
    linker->result->disables_early_z =
        !linker->graphics->early_tests && (own_depth || linker->discards || linker->has_side_effects || !has_colour);
    if (linker->result->disables_early_z)
        write_tile(linker, link_output(linker, IR_SLOT_DEPTH), own_depth ? IR_TILE_SHADER_Z : IR_TILE_RASTERISER_Z);
    for (uint32_t target = 0; target < GRAPHICS_MAX_TARGETS; target++)
        if (channel_count(linker, target))
            write_colour(linker, target);
}
