/* Lookups of one texel at integer coordinates: fetches, and the loads, stores and atomics of storage images.
 *
 * Lanes that a shader has switched off still take part in a load, with whatever their registers hold. So an undefined
 * or wild coordinate is no fault there, and gives an undefined result or zeros. */
#include "base/bitset.h"
#include "model/texture/lookup.h"

static void depend_on_place(struct model_texture_lookup *lookup, uint32_t lane)
{
    const struct model_value *inputs[] = { lookup->coordinates[0], lookup->coordinates[1], lookup->coordinates[2],
                                           lookup->layer, lookup->bias };
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        model_texture_depend(lookup, lane, inputs[i], model_lane_bits[lane]);
}

/* False if it is outside the image. */
static bool locate(const struct model_texture_lookup *lookup, uint32_t lane, struct model_texel_place *place)
{
    const struct model_image *image = &lookup->image;
    const uint32_t level = lookup->bias ? lookup->bias->bits[lane] : 0;
    *place = (struct model_texel_place){ .level = image->base_level + level,
                                         .layer = lookup->layer ? lookup->layer->bits[lane] : 0 };
    bool inside = level <= image->last_level - image->base_level && place->layer < image->layers;
    for (uint32_t axis = 0; inside && axis < lookup->dimensions; axis++) {
        place->at[axis] = lookup->coordinates[axis]->bits[lane] + (uint32_t)lookup->config.offsets[axis];
        inside = place->at[axis] < image->levels[place->level].size[axis];
    }
    return inside;
}

static void load(struct model_texture_lookup *lookup, uint32_t lane)
{
    struct model_texel_place place;
    uint32_t channels[4] = { 0 };
    if (locate(lookup, lane, &place)) {
        model_texture_read(lookup, lane, &place, channels);
    } else {
        lookup->guessed = true;
        if (lookup->run->other_guesses)
            channels[3] = texel_is_integer(lookup->image.type->format) ? 1 : FLOAT_ONE;
    }
    for (uint32_t i = 0; i < 4; i++)
        lookup->channels[lane][i] = model_texture_swizzled(&lookup->image, channels, i);
}

/* A store copies the shader's bits, and an atomic works on a texel of one word. */
static void change(struct model_texture_lookup *lookup, uint32_t lane, uint32_t bytes)
{
    struct model_run *run = lookup->run;
    const struct model_thread *thread = lookup->thread;
    struct model_texel_place place;
    uint32_t address, words[TMU_MOST_DATA] = { 0 };
    if (!locate(lookup, lane, &place)) {
        lookup->guessed = true;
        TEXTURE_OBJECT(lookup, RULE_SUSPECTED, "lane %u stores outside its image, which the GPU is presumed to drop",
                       lane);
        return;
    }
    struct model_page *page = model_texture_find(lookup, lane, &place, &address);
    if (!page)
        return;
    const uint32_t offset = address % V3D_PAGE_BYTES, count = thread->tmu.data_count;
    for (uint32_t done = 0; done < bytes; done += 4) {
        if (!model_memory_may_store(run, thread, page, address + done, min_u32(bytes, 4)))
            return;
        bitset_add(page->stored, (offset + done) / 4);
    }
    for (uint32_t i = 0; i < count; i++)
        words[i] = thread->data[i].bits[lane];
    if (lookup->config.op != TMU_PLAIN) {
        uint32_t *old = &lookup->channels[lane][0];
        memcpy(old, page->bytes + offset, sizeof *old);
        words[0] = model_tmu_combine(lookup->config.op, count, *old, words[0], words[count ? count - 1 : 0]);
    }
    if (run->model->config.defect != MODEL_STORES_LOST)
        memcpy(page->bytes + offset, words, bytes);
}

static bool check_data(const struct model_texture_lookup *lookup, uint32_t bytes)
{
    const struct model_thread *thread = lookup->thread;
    const struct model_image *image = &lookup->image;
    const bool is_atomic = lookup->config.op != TMU_PLAIN;
    if (image->type->block_bytes || (is_atomic && image->type->format.shape != TEXEL_32))
        return TEXTURE_OBJECT(lookup, RULE_FIRM, "%s goes to a texel of the type %u",
                              is_atomic ? "an atomic" : "a store", image->type_number);
    if (!is_atomic && thread->tmu.data_count != divide_up(bytes, 4) &&
        !TEXTURE_OBJECT(lookup, RULE_OPEN, "a store of a texel of %u bytes has %u tmud writes", bytes,
                        thread->tmu.data_count))
        return false;
    const uint32_t stored_bits = bytes < 4 ? (1u << 8 * bytes) - 1 : UINT32_MAX;
    for (uint32_t i = 0; i < thread->tmu.data_count; i++)
        if (!model_thread_needs_defined(lookup->run, thread, "stored data", &thread->data[i], lookup->lanes,
                                        stored_bits))
            return false;
    return true;
}

void model_texture_access(struct model_texture_lookup *lookup)
{
    struct model *model = lookup->run->model;
    const bool writes = lookup->thread->tmu.data_count || lookup->config.op != TMU_PLAIN;
    const uint32_t bytes = model_type_bytes(lookup->image.type);
    if (writes && !check_data(lookup, bytes))
        return;
    const uint32_t order = writes && model->config.seed ? random_below(&model->random, QPU_LANES) : 0;
    EACH_LANE(turn) {
        const uint32_t lane = turn ^ order;
        if (!(lookup->lanes & model_lane_bits[lane]))
            continue;
        depend_on_place(lookup, lane);
        if (lookup->undefined_lanes & model_lane_bits[lane]) {
            if (writes)
                model_thread_object_to_undefined(lookup->run, lookup->thread, "the coordinates of a store", lane,
                                                 lookup->origins[lane]);
        } else if (writes) {
            change(lookup, lane, bytes);
        } else {
            load(lookup, lane);
        }
    }
}
