/* What a fragment shader reads: varyings, position and coverage (docs/hardware/shader-stages.md, section 6; rules G11
 * to G14, G20 and G21). */
#include "model/core/floats.h"
#include "model/graphics/fragments.h"
#include "model/graphics/stages.h"

/* Those that come before the record's own. */
static uint32_t implicit_varyings(const struct model_shaders *shaders)
{
    static const uint8_t by_type[] = { [V3D_TYPE_POINTS] = 2, [V3D_TYPE_LINES] = 1, [V3D_TYPE_TRIANGLES] = 0 };
    return shaders->record.inserts_primitive_id + (shaders->record.no_implicit_varyings ? 0u : by_type[shaders->type]);
}

static void give_implicit(struct model_fragment_batch *batch, uint32_t number, uint32_t *constants,
                          struct model_value *result)
{
    const struct model_shaders *shaders = batch->fragments->shaders;
    const bool is_id = shaders->record.inserts_primitive_id && number == 0;
    const uint32_t constant = shaders->type == V3D_TYPE_LINES ? FLOAT_ONE : 0;
    for (uint32_t i = 0; i < batch->quad_count; i++)
        constants[i] = is_id ? batch->quads[i].primitive_id : constant;
    EACH_LANE(lane)
        result->bits[lane] =
            is_id ? 0 : float_result(batch->implicit[number - shaders->record.inserts_primitive_id][lane]);
}

/* C is the first vertex's value, and V the rest. Without perspective, a weight is no longer divided by its w. */
static void interpolate(struct model_fragment_batch *batch, uint32_t number, uint32_t *constants,
                        struct model_value *result)
{
    const uint64_t *flags = batch->fragments->draw->varying_flags;
    const bool is_flat = (flags[VARYING_FLAT] >> number) & 1, on_screen = (flags[VARYING_NO_PERSPECTIVE] >> number) & 1;
    const bool at_centroid = (flags[VARYING_CENTROID] >> number) & 1 && batch->fragments->has_centroid;
    float(*weights)[QPU_LANES] = batch->weights[at_centroid ? SITE_CENTROID : SITE_CENTRE];
    model_value_splat(result, 0);
    for (uint32_t i = 0; i < batch->quad_count; i++) {
        const struct model_quad *quad = &batch->quads[i];
        constants[i] = is_flat ? quad->provoking[number] : quad->varyings[0][number];
        if (is_flat)
            continue;
        float differences[3];
        for (uint32_t vertex = 1; vertex < 3; vertex++) {
            const uint32_t value = quad->varyings[vertex][number];
            differences[vertex] = value == constants[i] ? 0 : bits_to_float(value) - bits_to_float(constants[i]);
            differences[vertex] *= on_screen ? quad->w[vertex] : 1;
        }
        for (uint32_t lane = QUAD_LANES * i; lane < QUAD_LANES * (i + 1); lane++)
            result->bits[lane] = float_result(weights[1][lane] * differences[1] + weights[2][lane] * differences[2]);
    }
}

static void load_varying(struct model_run *run, struct model_thread *thread, struct model_value *result)
{
    struct model_fragment_batch *batch = thread->context;
    const struct model_shaders *shaders = batch->fragments->shaders;
    const uint32_t number = batch->progress.varyings_read++, implicit = implicit_varyings(shaders);
    uint32_t *constants = batch->constants[number % 2];
    thread->follow_ups |= 1u << 1;
    if (model_thread_follows(thread, TRAIT_SWITCH, run->version == QPU_V42 ? 1 : 2, 2) ||
        model_thread_follows(thread, TRAIT_END, 0, 2))
        model_thread_object(run, thread, RULE_FIRM, "G12", "ldvary lies too near a switch, or at the thread's end");
    if (number >= implicit + shaders->record.varyings) {
        model_thread_object(run, thread, RULE_OPEN, "G14", "ldvary finds the queue empty, after %u varyings",
                            implicit + shaders->record.varyings);
        model_give_nothing(thread, result);
        return;
    }
    if (number < implicit)
        give_implicit(batch, number, constants, result);
    else
        interpolate(batch, number - implicit, constants, result);
    model_batch_end_value(batch, result);
}

/* C lands as if the instruction after the ldvary had written it. */
static void write_constant(struct model_run *run, struct model_thread *thread, const struct model_step *step)
{
    struct model_fragment_batch *batch = thread->context;
    const struct qpu_instruction *instruction = &step->instruction;
    const uint32_t target = qpu_implicit_writes[qpu_version_index(run->version)].uniform;
    const uint32_t *constants = batch->constants[batch->progress.constants_written++ % 2];
    if (model_step_writes(run->version, step, target))
        model_thread_object(run, thread, RULE_FIRM, "G11", "%s is written as the C of the ldvary before arrives there",
                            target == QPU_REGISTER_RF0 ? "rf0" : "r5");
    EACH_LANE(lane)
        thread->registers[target].bits[lane] = constants[lane / QUAD_LANES];
    model_batch_end_value(batch, &thread->registers[target]);
    thread->kept_accumulators &= ~(1u << (QPU_REGISTER_R5 - QPU_REGISTER_R0));
    thread->rf0_fragile = target == QPU_REGISTER_RF0 && instruction->signals & QPU_SIGNALS_WITH_DESTINATION &&
                          !instruction->signal_destination.magic; /* G13 */
}

static void load(struct model_run *run, struct model_thread *thread, uint32_t signals, struct model_value *result)
{
    if (signals & QPU_SIGNAL_LDVARY)
        load_varying(run, thread, result);
    else
        model_tile_access_read(run, thread, signals & QPU_SIGNAL_LDTLBU, result);
}

static void write(struct model_run *run, struct model_thread *thread, enum qpu_magic address,
                  enum qpu_condition condition, const struct model_value *value)
{
    if (address == QPU_MAGIC_SYNCB) /* a subgroup's barrier, for which nothing waits */
        thread->section_has_waited = true;
    else if (condition == QPU_ALWAYS ||
             model_thread_object(run, thread, RULE_OPEN, "G17", "a write to the tile buffer is conditional"))
        model_tile_access_write(run, thread, address == QPU_MAGIC_TLBU, value);
}

static void check_coverage_is_known(struct model_run *run, struct model_thread *thread, const struct model_step *step)
{
    (void)step;
    const struct model_fragment_batch *batch = thread->context;
    if (batch->progress.has_written_depth)
        model_thread_object(run, thread, RULE_FIRM, "G20", "msf is used after the Z write");
}

static void set_coverage(struct model_run *run, struct model_thread *thread, const struct qpu_alu *alu,
                         const struct model_value *masks)
{
    struct model_fragment_batch *batch = thread->context;
    const struct model_flag condition = model_flags_condition(thread, alu->condition);
    const uint32_t doubtful = condition.undefined & thread->live, lanes = condition.set & thread->live;
    const uint32_t samples = (1u << batch->fragments->tile->samples) - 1;
    if (batch->progress.targets_written)
        model_thread_object(run, thread, RULE_FIRM, "G21", "setmsf follows a colour write");
    if (doubtful)
        model_thread_object_to_undefined(run, thread, "the condition of setmsf", lowest_bit(doubtful),
                                         condition.origin);
    model_thread_needs_defined(run, thread, "setmsf", masks, lanes, samples);
    for (uint32_t rest = lanes; rest; rest &= rest - 1) {
        const uint32_t lane = lowest_bit(rest);
        if (masks->bits[lane] & samples & ~(uint32_t)batch->masks[lane])
            model_thread_object(run, thread, RULE_OPEN, "G21", "setmsf adds a sample in lane %u", lane);
        batch->masks[lane] &= (uint8_t)masks->bits[lane];
    }
    thread->live = model_batch_live(batch);
}

static uint32_t lane_value(const struct model_fragment_batch *batch, enum qpu_op op, uint32_t lane)
{
    const struct model_quad *quad = &batch->quads[lane / QUAD_LANES];
    const uint32_t axis = op == QPU_OP_YCD || op == QPU_OP_FYCD;
    const uint32_t pixel = axis ? model_batch_y(batch, lane) : model_batch_x(batch, lane);
    const float eighths = batch->fragments->by_sample ? (float)model_sample_positions[quad->sample][axis] : 4.0f;
    switch (op) {
    case QPU_OP_XCD:
    case QPU_OP_YCD:
        return pixel;
    case QPU_OP_FXCD:
    case QPU_OP_FYCD:
        return float_to_bits((float)pixel + eighths / 8);
    case QPU_OP_REVF:
        return quad->is_reverse;
    default:
        return quad->sample;
    }
}

static void evaluate(struct model_run *run, struct model_thread *thread, const struct qpu_alu *alu,
                     const struct model_value *a, const struct model_value *b, struct model_value *result)
{
    (void)b;
    const struct model_fragment_batch *batch = thread->context;
    if (alu->op == QPU_OP_SETMSF) {
        check_coverage_is_known(run, thread, NULL);
        set_coverage(run, thread, alu, a);
        model_give_nothing(thread, result);
    } else if (alu->op == QPU_OP_MSF) {
        check_coverage_is_known(run, thread, NULL);
        EACH_LANE(lane)
            result->bits[lane] = batch->masks[lane];
        result->state = VALUE_DEFINED;
    } else {
        EACH_LANE(lane)
            result->bits[lane] = lane_value(batch, alu->op, lane);
        model_batch_end_value(batch, result);
    }
}

void model_fragment_check_end(struct model_run *run, const struct model_thread *thread)
{
    const struct model_fragment_batch *batch = thread->context;
    const struct model_shaders *shaders = batch->fragments->shaders;
    const uint32_t queued = implicit_varyings(shaders) + shaders->record.varyings;
    if (batch->progress.varyings_read < queued)
        model_thread_object(run, thread, RULE_OPEN, "G14", "the thread ends having read %u of its %u varyings",
                            batch->progress.varyings_read, queued);
    if (batch->access.done != batch->access.count)
        model_thread_object(run, thread, RULE_OPEN, "G17", "the thread ends after %u words of an access of %u",
                            batch->access.done, batch->access.count);
    if (batch->progress.config != UINT32_MAX)
        model_thread_object(run, thread, RULE_OPEN, "G17", "the thread ends with 0x%08x in the tile buffer's config",
                            batch->progress.config);
    if (shaders->record.writes_z && !batch->progress.has_written_depth)
        model_thread_object(run, thread, RULE_FIRM, "G19", "the thread ends without the Z write that its record names");
}

const struct model_stage model_fragment_stage = {
    .name = "fragment shader",
    .admit = model_stage_admit,
    .issue = check_coverage_is_known, /* only branches that count live lanes ask for it */
    .evaluate = evaluate,
    .load = load,
    .write = write,
    .follow_up = write_constant,
};
