/* Selects lookups in images: the TMU's register for each operand, and the config words (docs/hardware/textures.md). */
#include "compiler/schedule/accesses.h"
#include "compiler/select/selection.h"

enum {
    P1_32_BITS = 1 << 0,
    P1_PER_LANE = 1 << 2,
    P2_NO_AUTOMATIC_LOD = 1 << 1,
    P2_COMPONENT_SHIFT = 5,
    P2_GATHER = 1 << 7,
    P2_OFFSET_SHIFT = 8,
    P2_OP_SHIFT = 20,
    P2_QUERY_LOD = 1 << 24,
    P2_DEFAULT = VIR_OP_LOAD_STORE << P2_OP_SHIFT,
};

static const uint8_t ports[] = {
    [IR_ROLE_T] = QPU_MAGIC_TMUT,         [IR_ROLE_R] = QPU_MAGIC_TMUR,    [IR_ROLE_LAYER] = QPU_MAGIC_TMUI,
    [IR_ROLE_LOD] = QPU_MAGIC_TMUB,       [IR_ROLE_BIAS] = QPU_MAGIC_TMUB, [IR_ROLE_REFERENCE] = QPU_MAGIC_TMUDREF,
    [IR_ROLE_OFFSETS] = QPU_MAGIC_TMUOFF, [IR_ROLE_DATA] = QPU_MAGIC_TMUD,
};

static bool has_level(const struct ir_lookup *lookup)
{
    return memchr(lookup->roles, IR_ROLE_LOD, lookup->operand_count) != NULL;
}

static enum qpu_magic launching_port(const struct ir_lookup *lookup)
{
    if (lookup->kind >= IR_LOOKUP_FETCH)
        return QPU_MAGIC_TMUSF;
    return lookup->cube ? QPU_MAGIC_TMUSCM : has_level(lookup) ? QPU_MAGIC_TMUSLOD : QPU_MAGIC_TMUS;
}

static uint32_t third_config_word(const struct ir_lookup *lookup, uint32_t op)
{
    uint32_t word = op << P2_OP_SHIFT;
    for (uint32_t axis = 0; axis < 3; axis++)
        word |= ((uint32_t)lookup->offsets[axis] & 15) << (P2_OFFSET_SHIFT + 4 * axis);
    if (lookup->kind == IR_LOOKUP_GATHER)
        return word | P2_GATHER | P2_NO_AUTOMATIC_LOD | (uint32_t)lookup->component << P2_COMPONENT_SHIFT;
    if (lookup->kind == IR_LOOKUP_QUERY_LOD)
        return word | P2_QUERY_LOD;
    return lookup->cube && has_level(lookup) ? word | P2_NO_AUTOMATIC_LOD : word;
}

static void set_config_words(struct selection *selection, const struct ir_instruction *access, uint32_t result_mask,
                             uint32_t op, struct vir_texture *texture)
{
    const struct ir_module *module = selection->program->module;
    const struct ir_lookup *lookup = &module->lookups.items[access->immediate];
    const uint32_t third = third_config_word(lookup, op);
    const struct kernel_uniform words[VIR_MAX_CONFIG_WORDS] = {
        { UNIFORM_TEXTURE_RECORD, module->objects.items[access->object].buffer, result_mask },
        lookup->kind < IR_LOOKUP_FETCH
            ? (struct kernel_uniform){ UNIFORM_SAMPLER_RECORD, lookup->sampler, P1_32_BITS }
            : (struct kernel_uniform){ .addend = P1_32_BITS | (lookup->kind == IR_LOOKUP_STORAGE ? P1_PER_LANE : 0) },
        { .addend = third },
    };
    /* Words that are left out count as a plain lookup, per lane, with 16-bit results; and a store has no results. */
    texture->config_count = third != P2_DEFAULT ? 3 : result_mask ? 2 : 1;
    for (uint32_t i = 0; i < texture->config_count; i++)
        texture->config[i] = vir_uniform(selection->vir, words[i]).index;
}

/* Whether one of the value's operands is absent, a uniform or shared, so that keeping both costs about one register. */
static bool has_a_free_operand(const struct selection *selection, ir_value value)
{
    const ir_value *operands = ir_at(selection->program, value)->operands;
    for (uint32_t i = 0; i < 2; i++) {
        const struct select_value *operand = &selection->values[operands[i]];
        if (!operands[i] || ir_op_is(ir_at(selection->program, operands[i])->op, IR_IS_FLOATING) ||
            operand->use_count > 1)
            return true;
    }
    return false;
}

/* What gives the TMU the value: the operation that makes it, if only this lookup uses it, or else a move. */
static struct vir_instruction write_for(struct selection *selection, ir_value value, bool has_spare_operand)
{
    const struct vir_operand word = select_word_of(selection, value);
    const struct vir_instruction *maker = select_foldable_maker(selection, value, word);
    if (maker && has_spare_operand && has_a_free_operand(selection, value))
        return *maker;
    return (struct vir_instruction){ .op = QPU_OP_MOV, .operands = { word } };
}

void select_image_access(struct selection *selection, ir_value value)
{
    const struct ir_program *program = selection->program;
    const struct ir_instruction *access = ir_at(program, value);
    const struct ir_lookup *lookup = &program->module->lookups.items[access->immediate];
    ir_value operands[IR_MAX_LOOKUP_OPERANDS];
    uint32_t count = ir_lookup_operands(program, access, operands), result_mask = 0, op = VIR_OP_LOAD_STORE;
    INVARIANT(selection->scratch, count == lookup->operand_count);
    for (ir_value word = value; word && access->op == IR_TEXEL; word = selection->plan->next_word[word])
        result_mask |= 1u << ir_at(program, word)->detail;
    if (access->op == IR_IMAGE_ATOMIC) {
        bool takes_data;
        op = select_atomic_op(selection, (enum ir_atomic)access->detail, operands[count - 1], &takes_data);
        count -= !takes_data;
        result_mask = 1;
    }

    struct vir_instruction instruction = { .kind = VIR_LOOKUP,
                                           .result_count = (uint8_t)count_bits(result_mask),
                                           .batch_role = selection->roles[value],
                                           .memory = VIR_MEMORY_ANY };
    struct vir_texture texture = { .write_count = (uint8_t)count };
    for (uint32_t i = 0, used = 0; i < count; i++) {
        const struct vir_instruction write = write_for(selection, operands[i], VIR_MAX_OPERANDS - used > count - i);
        texture.writes[i] =
            (struct vir_texture_write){ i == 0 ? (uint8_t)launching_port(lookup) : ports[lookup->roles[i]], write.op,
                                        (uint8_t)used };
        for (uint32_t k = 0; k < qpu_ops[write.op].inputs; k++)
            instruction.operands[used++] = write.operands[k];
    }
    set_config_words(selection, access, result_mask, op, &texture);
    LIST_PUSH(selection->vir->arena, &selection->vir->textures, texture);
    instruction.texture = selection->vir->textures.count;
    instruction.condition = (uint8_t)select_predicate(selection, access);
    select_set_results(selection, value, instruction.result_count, select_emit(selection, instruction));
}
