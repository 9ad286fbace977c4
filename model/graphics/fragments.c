#include "model/graphics/fragments.h"

#include "model/core/floats.h"
#include "model/graphics/stages.h"

enum {
    CENTROID_W_REGISTER = 1,
    DEPTH_REGISTER = 2,
    ALL_SAMPLES = (1 << V3D_SAMPLES) - 1,
};

const uint8_t model_sample_positions[V3D_SAMPLES][2] = { { 3, 1 }, { 7, 3 }, { 1, 5 }, { 5, 7 } };

static struct model_fragment_batch *new_batch(struct model_fragments *fragments)
{
    struct model_fragment_batch *batch = ARENA_NEW(fragments->run->arena, struct model_fragment_batch);
    batch->fragments = fragments;
    return batch;
}

void model_fragments_create(struct model_fragments *fragments, struct model_run *run, struct model_tile_buffer *tile)
{
    const uint32_t quads = tile->size.tile_width * tile->size.tile_height / QUAD_LANES;
    *fragments = (struct model_fragments){ .run = run, .tile = tile };
    fragments->scoreboard = ARENA_ARRAY(run->arena, uint8_t, quads * tile->samples);
    fragments->filling = new_batch(fragments);
}

/* Early Z only saves work, so the model leaves it out and checks its conditions (control-lists.md, section 9). */
static const char *early_z_obstacle(const struct model_tile_buffer *tile, const struct model_draw *draw)
{
    const uint32_t backwards = tile->mode.early_z_greater ? V3D_LESS : V3D_GREATER;
    if (tile->mode.no_early_z)
        return "Common disables it";
    if (draw->switches.depth_function & backwards)
        return "the depth function does not run in Common's direction";
    if (draw->earlier_depth_writes & backwards)
        return "an earlier draw wrote depth against Common's direction";
    for (uint32_t face = 0; face < 2 && draw->switches.stencil; face++)
        if (draw->stencils[face].function != V3D_ALWAYS || draw->stencils[face].on_depth_fail != V3D_STENCIL_KEEP)
            return "the stencil needs the fragments that it would drop";
    const bool is_odd = (tile->size.width | tile->size.height) & 1;
    if (tile->loaded & ASPECT_DEPTH && (is_odd || (tile->samples > 1 && tile->mode.depth_type == V3D_DEPTH_16)))
        return "it loads this depth buffer wrongly (erratum GFXH-1918)";
    return NULL;
}

static bool check_draw(const struct model_fragments *fragments)
{
    struct model *model = fragments->run->model;
    const struct model_draw *draw = fragments->draw;
    const struct model_tile_buffer *tile = fragments->tile;
    const char *obstacle = draw->switches.early_z ? early_z_obstacle(tile, draw) : NULL;
    if (obstacle && !fragments->shaders->record.no_early_z &&
        !model_object(model, RULE_FORGIVEN, "draw: early Z is on, but %s", obstacle))
        return false;
    if (tile->samples == 1 && draw->switches.oversample &&
        !model_object(model, RULE_FORGIVEN, "draw: oversampling is on in a frame of one sample"))
        return false;
    if (tile->samples == 1 && draw->sample_mask % ALL_SAMPLES != 0 &&
        !model_object(model, RULE_OPEN, "draw: with one sample, the sample mask is %u, wanted 15 or 0",
                      draw->sample_mask))
        return false;
    for (uint32_t rest = draw->switches.blend ? draw->blend_enables : 0; rest; rest &= rest - 1) {
        const struct model_target *target = &tile->targets[lowest_bit(rest)];
        if (target->exists && !model_target_takes_halves(target) &&
            !model_object(model, RULE_FORGIVEN, "draw: target %u has a type that cannot be blended", lowest_bit(rest)))
            return false;
    }
    return !(fragments->shaders->record.fragment.code & CFG5_SINGLE_SEGMENT) ||
           model_object(model, RULE_FIRM, "G16: a fragment shader starts in its last section");
}

bool model_fragments_open(struct model_fragments *fragments, const struct model_draw *draw,
                          const struct model_shaders *shaders)
{
    const bool has_samples = fragments->tile->samples > 1;
    fragments->draw = draw;
    fragments->shaders = shaders;
    fragments->by_sample = has_samples && shaders->record.sample_rate;
    fragments->has_centroid = has_samples && !fragments->by_sample;
    fragments->samples_passed = 0;
    return check_draw(fragments) &&
           (fragments->program = model_shaders_open(fragments->run, shaders->record.fragment, &model_fragment_stage));
}

static uint8_t *scoreboard_entry(const struct model_fragments *fragments, const struct model_quad *quad)
{
    const struct model_tile_buffer *tile = fragments->tile;
    const uint32_t place = (quad->y - tile->top) / 2 * (tile->size.tile_width / 2) + (quad->x - tile->left) / 2;
    return &fragments->scoreboard[place * tile->samples + quad->sample];
}

static void write_w(const struct model_fragment_batch *batch, enum model_site site, struct model_value *value)
{
    const float(*weights)[QPU_LANES] = batch->weights[site];
    EACH_LANE(lane)
        value->bits[lane] = float_result(1 / (weights[0][lane] + weights[1][lane] + weights[2][lane]));
    model_batch_end_value(batch, value);
}

static void write_payload(const struct model_fragments *fragments, const struct model_fragment_batch *batch,
                          struct model_thread *thread)
{
    const uint32_t w_register = fragments->run->version == QPU_V42 ? 0 : 3;
    write_w(batch, SITE_CENTRE, &thread->registers[w_register]);
    write_w(batch, fragments->has_centroid ? SITE_CENTROID : SITE_CENTRE, &thread->registers[CENTROID_W_REGISTER]);
    if (!fragments->shaders->record.centre_w)
        model_value_spoil(&thread->registers[w_register], ALL_LANES, UINT32_MAX,
                          origin_of(CAUSE_NO_CENTRE_W, w_register, 0));
    EACH_LANE(lane)
        thread->registers[DEPTH_REGISTER].bits[lane] = float_result(batch->depth[lane]);
    model_batch_end_value(batch, &thread->registers[DEPTH_REGISTER]);
    thread->live = model_batch_live(batch);
}

bool model_fragments_flush(struct model_fragments *fragments, uint64_t now)
{
    const struct v3d_shader_record *record = &fragments->shaders->record;
    struct model_fragment_batch *batch = fragments->filling;
    if (!batch->quad_count)
        return true;
    struct model_thread *thread =
        model_core_start_thread(fragments->run, fragments->program, record->fragment.uniforms, now);
    if (!thread)
        return false;
    struct model_fragment_batch *spare = fragments->running[thread->index];
    fragments->running[thread->index] = batch;
    fragments->filling = spare ? spare : new_batch(fragments);
    fragments->filling->quad_count = 0;

    memset(&batch->masks[QUAD_LANES * batch->quad_count], 0, QUAD_LANES * (BATCH_QUADS - batch->quad_count));
    batch->progress = (struct model_fragment_progress){ .config = UINT32_MAX };
    batch->access.count = batch->access.done = 0;
    for (uint32_t i = 0; i < batch->quad_count; i++) {
        uint8_t *entry = scoreboard_entry(fragments, &batch->quads[i]);
        batch->progress.waits_for |= *entry ? UINT64_C(1) << (*entry - 1) : 0;
        *entry = (uint8_t)(1 + thread->index);
    }
    thread->context = batch;
    thread->section_has_waited = record->lock_at_first_switch; /* for the lock, so R29 asks for no lookup */
    write_payload(fragments, batch, thread);
    return true;
}

bool model_fragments_make_room(struct model_fragments *fragments, const struct model_quad *quad, uint64_t now)
{
    const struct model_fragment_batch *batch = fragments->filling;
    bool fits = batch->quad_count < BATCH_QUADS;
    for (uint32_t i = 0; i < batch->quad_count; i++) {
        const struct model_quad *other = &batch->quads[i];
        fits &= other->x != quad->x || other->y != quad->y || other->sample != quad->sample;
    }
    return fits || model_fragments_flush(fragments, now);
}

uint32_t model_fragments_test(struct model_fragments *fragments, uint32_t x, uint32_t y, uint32_t mask,
                              const float depths[V3D_SAMPLES], bool is_reverse)
{
    const uint32_t first = model_tile_sample(fragments->tile, x, y);
    for (uint32_t rest = mask; rest; rest &= rest - 1) {
        const uint32_t sample = lowest_bit(rest);
        if (model_tile_test(fragments->tile, fragments->draw, first + sample, depths[sample], is_reverse))
            fragments->samples_passed++;
        else
            mask &= ~(1u << sample);
    }
    return mask;
}

void model_fragments_close(struct model_fragments *fragments)
{
    const uint32_t address = fragments->draw->occlusion_address;
    uint32_t count;
    if (!address || !model_read_bytes(fragments->run, address, &count, sizeof count, "the occlusion counter"))
        return;
    count += fragments->samples_passed;
    model_write_bytes(fragments->run, address, &count, sizeof count, "the occlusion counter");
}

void model_fragment_thread_switched(struct model_run *run, struct model_thread *thread)
{
    (void)run;
    struct model_fragment_batch *batch = thread->context;
    if (!thread->last_section && !batch->fragments->shaders->record.lock_at_first_switch)
        return;
    batch->progress.has_lock = true;
    if (batch->progress.waits_for)
        thread->state = THREAD_WAITING;
}

void model_fragment_thread_ended(struct model_run *run, struct model_thread *thread)
{
    const struct model_fragment_batch *batch = thread->context;
    struct model_fragments *fragments = batch->fragments;
    const uint64_t bit = UINT64_C(1) << thread->index;
    bool is_awaited = false;
    thread->pc--; /* for the messages: the last that it issued */
    model_fragment_check_end(run, thread);
    for (uint32_t i = 0; i < batch->quad_count; i++) {
        uint8_t *entry = scoreboard_entry(fragments, &batch->quads[i]);
        if (*entry == 1 + thread->index)
            *entry = 0;
        else
            is_awaited = true;
    }
    for (uint32_t i = 0; i < GRAPHICS_MOST_THREADS && is_awaited; i++) {
        struct model_fragment_batch *other = fragments->running[i];
        if (!other || !(other->progress.waits_for & bit))
            continue;
        struct model_thread *waiter = &run->model->threads[i];
        other->progress.waits_for &= ~bit;
        if (!other->progress.waits_for && waiter->state == THREAD_WAITING) {
            waiter->state = THREAD_READY;
            waiter->ready_at = waiter->ready_at > thread->qpu->clock ? waiter->ready_at : thread->qpu->clock;
        }
    }
}
