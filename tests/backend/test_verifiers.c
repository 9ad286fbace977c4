/* The verifiers of the lowered IR, of its order and of VIR each name what is done to a sound program. */
#include "compiler/lower/lower.h"
#include "compiler/optimise/optimise.h"
#include "compiler/schedule/plan.h"
#include "compiler/select/select.h"
#include "compiler/spirv/reader.h"
#include "tests/backend/kernels.h"
#include "tests/unit.h"

static const char body[] = "uint sum = source[p.m];\n"
                           "for (uint k = 0u; k < b[i]; k++) { sum = sum * 3u + k; if (sum > 9u) b[i + 16u] = sum; }\n"
                           "if (p.n > 4u) { b[i + 32u] = b[sum] * b[sum + 7u]; sum = b[sum * 9u] * sum; }\n"
                           "b[i] = sum;";

/* Each form of one kernel, for V3D 4.2. */
struct forms {
    struct arena *arena;
    const struct target *target;
    struct kernel kernel;
    struct ir_program lowered;
    struct plan plan;
    struct vir_program vir;
    struct error error;
};

static void make_forms(struct test_blob spirv, struct arena *arena, struct forms *forms)
{
    const struct compile_options options = { .version = QPU_V42 };
    struct ir_program read, optimised;
    unsigned applied;
    *forms = (struct forms){ .arena = arena, .target = target_for(QPU_V42) };
    assert_true(spirv_read((const void *)spirv.bytes, spirv.size / 4, &options, arena, &read, &forms->error));
    assert_true(optimise_program(&read, &(struct optimise_options){ 0 }, arena, &optimised, &applied, &forms->error));
    lower_program(&optimised, forms->target, true, arena, &forms->lowered, &forms->kernel);
    plan_start(&forms->lowered, arena, &forms->plan);
    const uint8_t *roles = ARENA_ARRAY(arena, uint8_t, forms->lowered.instructions.count);
    select_instructions(&forms->plan, forms->plan.order, roles, forms->target, arena, &forms->vir);
}

static bool verify_forms(struct forms *forms)
{
    return lower_verify(&forms->lowered, forms->target, &forms->kernel, forms->arena, &forms->error) &&
           plan_verify(&forms->plan, forms->plan.order, forms->arena, &forms->error) &&
           vir_verify(&forms->vir, forms->arena, &forms->error);
}

/* The position in the order of the last such op. */
static uint32_t last_position(const struct forms *forms, enum ir_op op)
{
    uint32_t position = forms->plan.order.count - 1;
    while (ir_at(&forms->lowered, forms->plan.order.items[position])->op != op)
        assert_int_not_equal(position--, 0);
    return position;
}

static struct ir_instruction *first_ir(const struct forms *forms, enum ir_op op)
{
    struct ir_instruction *instruction = forms->lowered.instructions.items;
    while (instruction->op != op)
        assert_true(++instruction < forms->lowered.instructions.items + forms->lowered.instructions.count);
    return instruction;
}

static void swap_positions(struct forms *forms, uint32_t a, uint32_t b)
{
    uint32_t *order = forms->plan.order.items;
    const uint32_t first = order[a];
    order[a] = order[b];
    order[b] = first;
}

static struct vir_instruction *first_vir(const struct forms *forms, enum vir_kind kind)
{
    for (uint32_t index = 0; index < forms->vir.blocks.count; index++)
        for (uint32_t i = 0; i < forms->vir.blocks.items[index].instructions.count; i++)
            if (forms->vir.blocks.items[index].instructions.items[i].kind == kind)
                return &forms->vir.blocks.items[index].instructions.items[i];
    fail_msg("the VIR has no instruction of the kind %u", kind);
    return NULL;
}

static struct vir_phi *last_phi(const struct forms *forms)
{
    return &forms->vir.blocks.items[forms->vir.blocks.count - 1].phis.items[0];
}

static void drop_flag_writes(struct forms *forms)
{
    for (uint32_t i = 0; i < forms->vir.blocks.items[0].instructions.count; i++)
        forms->vir.blocks.items[0].instructions.items[i].flags = QPU_FLAGS_NONE;
}

/* clang-format off */
#define DAMAGES(ROW) \
    ROW(division, "not something that the GPU has", first_ir(forms, IR_ADD)->op = IR_DIVIDE) \
    ROW(divergent_branch, "condition that differs", \
        first_ir(forms, IR_END_LOOP)->operands[0] = \
            ir_at(&forms->lowered, first_ir(forms, IR_END_LOOP)->operands[0])->operands[0]) \
    ROW(ballot_as_value, "uses a ballot", \
        *first_ir(forms, IR_LOCAL_INDEX) = \
            (struct ir_instruction){ .op = IR_BALLOT, .operands = { first_ir(forms, IR_CONSTANT) - first_ir(forms, IR_NOP) } }) \
    ROW(written_stream, "reads writable memory", \
        for (uint32_t i = 0; i < forms->lowered.module->objects.count; i++) \
            forms->lowered.module->objects.items[i].read_only = false) \
    ROW(wide_predicate, "no Boolean", \
        forms->lowered.instructions.items[first_ir(forms, IR_STORE)->operands[IR_PREDICATE]].maximum = 2) \
    ROW(lost_store, "missing from the order", forms->plan.order.count--) \
    ROW(repeated_store, "in the order twice", \
        forms->plan.order.items[0] = forms->plan.order.items[last_position(forms, IR_STORE)]) \
    ROW(early_use, "before one of its operands", swap_positions(forms, 0, last_position(forms, IR_MULTIPLY))) \
    ROW(swapped_edges, "wrong side", \
        swap_positions(forms, last_position(forms, IR_ELSE), last_position(forms, IR_END_IF))) \
    ROW(one_sided_edge, "other end lacks", forms->vir.blocks.items[0].successors[0] = 0) \
    ROW(second_definition, "a second time", last_phi(forms)->result = first_vir(forms, VIR_LOOKUP)->result) \
    ROW(wrong_arm, "not made on every path", last_phi(forms)->sources[1] = last_phi(forms)->sources[0]) \
    ROW(own_result, "not made on every path", \
        first_vir(forms, VIR_LOOKUP)->operands[VIR_OFFSET] = vir_value_operand(first_vir(forms, VIR_LOOKUP)->result)) \
    ROW(missing_operand, "wrong number of operands", first_vir(forms, VIR_ALU)->operands[0].kind = VIR_ABSENT) \
    ROW(other_version, "this GPU lacks", first_vir(forms, VIR_ALU)->op = QPU_OP_SHUFFLE) \
    ROW(no_address, "has no address", first_vir(forms, VIR_LOOKUP)->operands[VIR_ADDRESS].kind = VIR_ABSENT) \
    ROW(early_fill, "only the allocator makes", first_vir(forms, VIR_LOOKUP)->kind = VIR_FILL) \
    ROW(no_flag, "never have been pushed", drop_flag_writes(forms))

#define DAMAGE_FUNCTION(name, cause, ...) static void name(struct forms *forms) { __VA_ARGS__; }
#define DAMAGE_ROW(name, cause, ...) { cause, name },

DAMAGES(DAMAGE_FUNCTION)

static const struct {
    const char *cause;
    void (*apply)(struct forms *forms);
} damages[] = { DAMAGES(DAMAGE_ROW) };
/* clang-format on */

static void each_damage_is_named(void **state)
{
    struct bench *bench = *state;
    const char *text = shader_with(bench, "layout(binding = 1) readonly buffer S { uint source[]; };", body);
    const struct shader_source source = { .language = SHADER_GLSL, .target = "spv1.3", .text = text, .path = "t.comp" };
    struct test_blob spirv;
    assert_true(shader_build(&bench->builder, &source, &spirv, &bench->error));
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        struct forms forms;
        make_forms(spirv, bench->arena, &forms);
        if (!verify_forms(&forms))
            fail_msg("%s", forms.error.message);
        damages[i].apply(&forms);
        if (verify_forms(&forms))
            fail_msg("damage %zu passes", i);
        assert_contains(forms.error.message, damages[i].cause);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { BENCH_TEST(each_damage_is_named) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
