/* The launch of a texture lookup: config words and operands in, result words out (docs/hardware/textures.md, sections
 * 1 to 4). */
#include "model/texture/lookup.h"

#include "model/observe/observer.h"

enum {
    DEFAULT_P1 = 0x00000004,
    DEFAULT_P2 = 0x00f00000,
};

#define UNTRIED_IN_P2 0xfe00001du

static const struct model_value *operand(const struct model_thread *thread, enum model_operand which)
{
    return (thread->tmu.operands_written >> which) & 1 ? &thread->operands[which] : NULL;
}

static bool read_config(struct model_texture_lookup *lookup, enum qpu_magic address)
{
    const struct model_tmu *tmu = &lookup->thread->tmu;
    if (tmu->texture_word_count == 0)
        return TEXTURE_OBJECT(lookup, RULE_FIRM, "a lookup has no wrtmuc to name its texture record");
    const uint32_t p0 = tmu->texture_words[0], p1 = tmu->texture_word_count > 1 ? tmu->texture_words[1] : DEFAULT_P1;
    const uint32_t p2 = tmu->texture_word_count > 2 ? tmu->texture_words[2] : DEFAULT_P2;
    lookup->config = (struct model_texture_config){ .result_mask = p0 & 15,
                                                    .texture_record = p0 & ~15u,
                                                    .wide_results = p1 & 1,
                                                    .unnormalised = p1 & 2,
                                                    .per_lane = p1 & 4,
                                                    .sampler_record = p1 & ~7u,
                                                    .explicit_lod = p2 & 2 || address == QPU_MAGIC_TMUSLOD,
                                                    .gathered_channel = (p2 >> 5) & 3,
                                                    .gathers = p2 & 0x80,
                                                    .op = (p2 >> 20) & 15,
                                                    .queries_lod = (p2 >> 24) & 1 };
    for (uint32_t axis = 0; axis < 3; axis++)
        lookup->config.offsets[axis] = (int32_t)(((p2 >> (8 + 4 * axis)) & 15) ^ 8) - 8;
    return !(p2 & UNTRIED_IN_P2) || TEXTURE_OBJECT(lookup, RULE_OPEN, "the third config word has the untried bit %u",
                                                   lowest_bit(p2 & UNTRIED_IN_P2));
}

/* No record says what shape an image has: the registers that were written do. */
static bool read_operands(struct model_texture_lookup *lookup, enum qpu_magic address, const struct model_value *s)
{
    const struct model_thread *thread = lookup->thread;
    const struct model_value *t = operand(thread, OPERAND_T), *r = operand(thread, OPERAND_R);
    lookup->coordinates[0] = s;
    lookup->coordinates[1] = t;
    lookup->coordinates[2] = r;
    lookup->layer = operand(thread, OPERAND_LAYER);
    lookup->bias = operand(thread, OPERAND_BIAS);
    lookup->reference = operand(thread, OPERAND_REFERENCE);
    lookup->offsets = operand(thread, OPERAND_OFFSETS);
    lookup->is_direct = address == QPU_MAGIC_TMUSF;
    lookup->is_cube = address == QPU_MAGIC_TMUSCM;
    lookup->dimensions = lookup->is_cube ? 2 : r ? 3 : t ? 2 : 1;
    if (address > QPU_MAGIC_TMUSLOD)
        return TEXTURE_OBJECT(lookup, RULE_FIRM, "it is unknown what a write to %s does", qpu_magics[address].names[0]);
    if ((r && !t) || (lookup->is_cube && !r))
        return TEXTURE_OBJECT(lookup, RULE_FIRM, "a lookup of a cube or a 3D image lacks %s", t ? "tmur" : "tmut");
    return lookup->dimensions < 3 || !lookup->layer ||
           TEXTURE_OBJECT(lookup, RULE_FIRM, "a lookup of a 3D image has a layer");
}

static bool check_atomic(const struct model_texture_lookup *lookup)
{
    const uint32_t op = lookup->config.op, count = lookup->thread->tmu.data_count;
    if (op > TMU_XOR)
        return TEXTURE_OBJECT(lookup, RULE_FIRM, "the TMU op %u is undefined", op);
    const bool has_its_data =
        op == TMU_COMPARE_EXCHANGE ? count == 2 : count == 1 || (count == 0 && (op == TMU_AND || op == TMU_OR));
    return (has_its_data && lookup->config.result_mask == 1 && lookup->config.wide_results) ||
           TEXTURE_OBJECT(lookup, RULE_OPEN, "the atomic op %u has %u tmud writes, and the mask 0x%x of %u-bit results",
                          op, count, lookup->config.result_mask, lookup->config.wide_results ? 32 : 16);
}

static bool check_direct_form(const struct model_texture_lookup *lookup)
{
    const struct model_texture_config *config = &lookup->config;
    if (config->explicit_lod || config->gathers || config->queries_lod || lookup->reference || lookup->offsets)
        return TEXTURE_OBJECT(lookup, RULE_FIRM, "tmusf has a config bit or an operand that is for sampling");
    const bool stores = lookup->thread->tmu.data_count > 0;
    if ((stores || config->op != TMU_PLAIN) && !config->per_lane &&
        !TEXTURE_OBJECT(lookup, RULE_OPEN, "a store or an atomic is not per lane"))
        return false;
    if (config->op != TMU_PLAIN)
        return check_atomic(lookup);
    return stores == (config->result_mask == 0) || TEXTURE_OBJECT(lookup, RULE_OPEN, "%s has the result mask 0x%x",
                                                                  stores ? "a store" : "a load", config->result_mask);
}

static bool check_sampling_form(const struct model_texture_lookup *lookup)
{
    const struct model_texture_config *config = &lookup->config;
    if (config->op != TMU_PLAIN || lookup->thread->tmu.data_count)
        return TEXTURE_OBJECT(lookup, RULE_FIRM, "a store or an atomic is launched by another register than tmusf");
    if (config->gathers && lookup->dimensions != 2)
        return TEXTURE_OBJECT(lookup, RULE_FIRM, "a gather has %u coordinates", lookup->dimensions);
    if (lookup->offsets && !config->gathers && !TEXTURE_OBJECT(lookup, RULE_OPEN, "tmuoff is written without a gather"))
        return false;
    return config->explicit_lod || lookup->thread->program->key.stage ||
           TEXTURE_OBJECT(lookup, RULE_OPEN, "a compute thread leaves the level of detail to the TMU");
}

static bool check_form(const struct model_texture_lookup *lookup)
{
    if (!lookup->config.wide_results && lookup->config.result_mask > 3)
        return TEXTURE_OBJECT(lookup, RULE_FIRM, "16-bit results fill two words, and the mask is 0x%x",
                              lookup->config.result_mask);
    return lookup->is_direct ? check_direct_form(lookup) : check_sampling_form(lookup);
}

static bool choose_lanes(struct model_texture_lookup *lookup, const struct model_flag *condition, bool conditional)
{
    const struct model_thread *thread = lookup->thread;
    const uint32_t doubtful = condition->undefined & thread->live;
    if (conditional && !lookup->config.per_lane)
        return model_thread_object(lookup->run, thread, RULE_FIRM, "R44", "a conditional launch is not per lane");
    lookup->lanes = lookup->config.per_lane ? thread->live & condition->set : whole_quads(thread->live);
    return !doubtful || model_thread_object_to_undefined(lookup->run, thread, "the condition of a launch",
                                                         lowest_bit(doubtful), condition->origin);
}

static uint32_t result_word(const struct model_texture_lookup *lookup, uint32_t lane, uint32_t word)
{
    const uint32_t *channels = lookup->channels[lane];
    if (lookup->config.wide_results)
        return channels[word];
    const uint32_t low = channels[2 * word], high = channels[2 * word + 1];
    if (texel_is_integer(lookup->image.type->format) && !lookup->config.queries_lod)
        return (low & 0xffff) | high << 16;
    return model_half_narrow(low) | model_half_narrow(high) << 16;
}

static void queue_results(struct model_texture_lookup *lookup, uint64_t done_at)
{
    struct model_thread *thread = lookup->thread;
    for (uint32_t wanted = lookup->config.result_mask; wanted; wanted &= wanted - 1) {
        struct model_value *result = model_tmu_add_result(thread, lookup->lanes, done_at);
        thread->tmu.unswitched_textures |= 1u << (result - thread->results);
        EACH_LANE(lane)
            result->bits[lane] = result_word(lookup, lane, lowest_bit(wanted));
        for (uint32_t rest = lookup->undefined_lanes; rest; rest &= rest - 1)
            model_value_spoil(result, rest & -rest, UINT32_MAX, lookup->origins[lowest_bit(rest)]);
    }
}

static void perform(struct model_texture_lookup *lookup)
{
    struct model_run *run = lookup->run;
    if (lookup->is_direct)
        model_texture_access(lookup);
    else
        model_texture_sample(lookup);
    const bool is_atomic = lookup->config.op != TMU_PLAIN, has_data = lookup->thread->tmu.data_count > 0;
    const struct model_access access = { .reads = is_atomic || !has_data,
                                         .writes = is_atomic || has_data,
                                         .lanes = lookup->touching_lanes,
                                         .addresses = lookup->first_addresses,
                                         .bytes = model_type_bytes(lookup->image.type),
                                         .lines = lookup->line_count };
    queue_results(lookup, model_tmu_account(run, lookup->thread, &access));
    run->model->counts.guesses += lookup->guessed;
    MODEL_NOTIFY(run, memory_accessed, lookup->thread, &access);
}

void model_texture_launch(struct model_run *run, struct model_thread *thread, enum qpu_magic address,
                          const struct model_value *s, const struct model_flag *condition, bool conditional)
{
    struct model_texture_lookup lookup = { .run = run, .thread = thread };
    if (read_config(&lookup, address) && read_operands(&lookup, address, s) && check_form(&lookup) &&
        model_tmu_admit(run, thread, count_bits(lookup.config.result_mask)) &&
        choose_lanes(&lookup, condition, conditional) && model_texture_read_image(&lookup) &&
        (lookup.is_direct || model_texture_read_sampler(&lookup)))
        perform(&lookup);
    model_tmu_end_lookup(run, thread);
}
