/* A fragment shader's reads and writes of the tile buffer (docs/hardware/shader-stages.md, section 7; rules G15 and G17
 * to G19).
 *
 *     vfpack tlbu, red, green    loads the config register; its low byte, say 0xf7, opens an access of two words
 *     vfpack tlb, blue, alpha    ends it: target 1 gets these four halves in all covered samples
 *
 * A write takes effect with its last word, and a read with its first. */
#include "model/core/floats.h"
#include "model/graphics/fragments.h"
#include "model/graphics/stages.h"

enum {
    FORM_KIND = 0xc0,
    KIND_WORDS = 0x00,
    KIND_HALVES = 0xc0,
    FORM_LOW_HALF_FIRST = 0x02,
    FORM_PER_PIXEL = 0x04,
    FORM_RASTERISED_DEPTH = 0x84,
    FORM_OWN_DEPTH = 0x8c,
};

static bool is_depth(uint32_t form)
{
    return form == FORM_RASTERISED_DEPTH || form == FORM_OWN_DEPTH;
}

static bool has_halves(uint32_t form)
{
    return (form & FORM_KIND) == KIND_HALVES;
}

static uint32_t target_of(uint32_t form)
{
    return 7 - ((form >> 3) & 7);
}

static uint32_t words_per_sample(uint32_t form)
{
    return 1 + (form & (has_halves(form) ? 1 : 3));
}

static bool check_depth_write(struct model_run *run, const struct model_thread *thread, uint32_t form)
{
    const struct model_fragment_batch *batch = thread->context;
    const struct v3d_shader_record *record = &batch->fragments->shaders->record;
    if (!record->writes_z || batch->progress.has_written_depth)
        return model_thread_object(run, thread, RULE_FIRM, "G19", "a Z write is more than the record allows");
    if (batch->progress.targets_written || model_thread_follows(thread, TRAIT_END, 2, 2))
        return model_thread_object(run, thread, RULE_FIRM, "G19", "the Z write follows a colour, or comes last of all");
    return form != FORM_OWN_DEPTH || !batch->fragments->draw->switches.early_z || record->no_early_z ||
           model_thread_object(run, thread, RULE_FIRM, "G19", "the shader writes its own depth with early Z on");
}

static bool check_colour(struct model_run *run, const struct model_thread *thread, uint32_t form, bool writes)
{
    const struct model_fragment_batch *batch = thread->context;
    const struct model_tile_buffer *tile = batch->fragments->tile;
    const uint32_t target = target_of(form);
    if ((form & FORM_KIND) != KIND_WORDS && !(has_halves(form) && form & FORM_LOW_HALF_FIRST))
        return model_thread_object(run, thread, RULE_FIRM, "G17", "it is unknown what the access 0x%02x does", form);
    if (!tile->targets[target].exists)
        return model_thread_object(run, thread, RULE_FIRM, "G17", "the frame has no target %u", target);
    if (has_halves(form) && !model_target_takes_halves(&tile->targets[target]))
        return model_thread_object(run, thread, RULE_FIRM, "G17",
                                   "the access 0x%02x does not suit target %u, of type %u", form, target,
                                   (uint32_t)tile->targets[target].type);
    if (!(form & FORM_PER_PIXEL) && tile->samples == 1)
        return model_thread_object(run, thread, RULE_FIRM, "G17", "the access 0x%02x is for four samples", form);
    if (writes && batch->fragments->shaders->record.writes_z && !batch->progress.has_written_depth)
        return model_thread_object(run, thread, RULE_FIRM, "G19", "a colour is written before Z");
    return !writes || !((batch->progress.targets_written >> target) & 1) ||
           model_thread_object(run, thread, RULE_OPEN, "G18", "target %u is written twice", target);
}

/* Opens an access if none is open. False if this word is to do nothing. */
static bool take_word(struct model_run *run, struct model_thread *thread, bool takes_config, bool writes)
{
    struct model_fragment_batch *batch = thread->context;
    struct model_tile_access *access = &batch->access;
    if (takes_config)
        batch->progress.config = model_stream_take_uniform(run, thread);
    if (!batch->progress.has_lock)
        return model_thread_object(run, thread, RULE_FIRM, "G15",
                                   "the tile buffer is used before the scoreboard's lock");
    if (writes && !thread->last_section &&
        !model_thread_object(run, thread, RULE_OPEN, "G18", "the tile buffer is written before the last section"))
        return false;
    if (access->done < access->count)
        return (!takes_config && writes == access->writes) ||
               model_thread_object(run, thread, RULE_FIRM, "G17", "another access starts after %u words of %u",
                                   access->done, access->count);
    const uint32_t form = batch->progress.config & 0xff;
    batch->progress.config = batch->progress.config >> 8 | 0xff000000;
    if (!(is_depth(form) && writes ? check_depth_write(run, thread, form) : check_colour(run, thread, form, writes)))
        return false;
    access->form = form;
    access->writes = writes;
    access->done = 0;
    access->count = is_depth(form) ? 1 : words_per_sample(form) * (form & FORM_PER_PIXEL ? 1 : V3D_SAMPLES);
    return true;
}

static void write_depth(struct model_thread *thread)
{
    struct model_fragment_batch *batch = thread->context;
    for (uint32_t rest = thread->live; rest; rest &= rest - 1) {
        const uint32_t lane = lowest_bit(rest);
        float *depths = batch->sample_depths[lane];
        for (uint32_t sample = 0; sample < V3D_SAMPLES && batch->access.form == FORM_OWN_DEPTH; sample++)
            depths[sample] = bits_to_float(batch->access.words[0][lane]);
        batch->masks[lane] =
            (uint8_t)model_fragments_test(batch->fragments, model_batch_x(batch, lane), model_batch_y(batch, lane),
                                          batch->masks[lane], depths, batch->quads[lane / QUAD_LANES].is_reverse);
    }
    batch->progress.has_written_depth = true;
    thread->live = model_batch_live(batch);
}

/* The channels that the shader does not give are undefined. */
static void gather_colour(const struct model_tile_access *access, uint32_t lane, uint32_t sample, uint32_t colour[4])
{
    const uint32_t count = words_per_sample(access->form), first = access->form & FORM_PER_PIXEL ? 0 : sample * count;
    colour[1] = colour[2] = colour[3] = GRAPHICS_JUNK;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t word = access->words[first + i][lane];
        if (has_halves(access->form)) {
            colour[2 * i] = model_half_widen(word & 0xffff);
            colour[2 * i + 1] = model_half_widen(word >> 16);
        } else {
            colour[i] = word;
        }
    }
}

static void write_colours(struct model_thread *thread)
{
    struct model_fragment_batch *batch = thread->context;
    const struct model_fragments *fragments = batch->fragments;
    const uint32_t target = target_of(batch->access.form);
    batch->progress.targets_written |= 1u << target;
    for (uint32_t lanes = thread->live; lanes; lanes &= lanes - 1) {
        const uint32_t lane = lowest_bit(lanes);
        const uint32_t first =
            model_tile_sample(fragments->tile, model_batch_x(batch, lane), model_batch_y(batch, lane));
        for (uint32_t samples = batch->masks[lane]; samples; samples &= samples - 1) {
            uint32_t colour[4];
            gather_colour(&batch->access, lane, lowest_bit(samples), colour);
            model_tile_write_colour(fragments->tile, fragments->draw, target, first + lowest_bit(samples), colour);
        }
    }
}

void model_tile_access_write(struct model_run *run, struct model_thread *thread, bool takes_config,
                             const struct model_value *value)
{
    struct model_fragment_batch *batch = thread->context;
    struct model_tile_access *access = &batch->access;
    if (!take_word(run, thread, takes_config, true))
        return;
    if (access->form != FORM_RASTERISED_DEPTH)
        model_check_output(run, thread, "the tile buffer", value, thread->live);
    memcpy(access->words[access->done++], value->bits, sizeof value->bits);
    if (access->done == access->count)
        (is_depth(access->form) ? write_depth : write_colours)(thread);
}

/* For the whole pixel, a read gives sample 0. */
static void read_colours(struct model_fragment_batch *batch)
{
    struct model_tile_access *access = &batch->access;
    const struct model_tile_buffer *tile = batch->fragments->tile;
    const uint32_t index = target_of(access->form), count = words_per_sample(access->form);
    const struct model_target *target = &tile->targets[index];
    for (uint32_t lane = 0; lane < QUAD_LANES * batch->quad_count; lane++) {
        const uint32_t first = model_tile_sample(tile, model_batch_x(batch, lane), model_batch_y(batch, lane));
        for (uint32_t word = 0; word < access->count; word++) {
            const uint32_t part = word % count;
            uint32_t colour[4];
            model_texel_unpack(target->format,
                               tile->contents.colours[index] + (first + word / count) * target->sample_bytes, colour);
            access->words[word][lane] = has_halves(access->form) ? model_half_narrow(colour[2 * part]) |
                                                                       model_half_narrow(colour[2 * part + 1]) << 16
                                                                 : colour[part];
        }
    }
}

void model_tile_access_read(struct model_run *run, struct model_thread *thread, bool takes_config,
                            struct model_value *result)
{
    struct model_fragment_batch *batch = thread->context;
    struct model_tile_access *access = &batch->access;
    if (!take_word(run, thread, takes_config, false)) {
        model_give_nothing(thread, result);
        return;
    }
    if (access->done == 0)
        read_colours(batch);
    memcpy(result->bits, access->words[access->done++], sizeof result->bits);
    model_batch_end_value(batch, result);
}
