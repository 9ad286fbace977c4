#include "compiler/vir/vir.h"

/* The entry, an index plus one or else zero, at which the uniform is or belongs. */
static uint32_t *find_uniform(const struct vir_program *program, struct kernel_uniform uniform)
{
    const uint32_t mixed =
        (uniform.addend ^ uniform.addend >> 17) + 977 * uniform.index + 7919 * (uint32_t)uniform.kind;
    for (uint32_t place = mixed * 0x9e3779b1u >> 10;; place++) {
        uint32_t *entry = &program->uniform_table[place & (program->uniform_table_size - 1)];
        if (!*entry)
            return entry;
        const struct kernel_uniform *known = &program->uniforms.items[*entry - 1];
        if (known->addend == uniform.addend && known->index == uniform.index && known->kind == uniform.kind)
            return entry;
    }
}

struct vir_operand vir_uniform(struct vir_program *program, struct kernel_uniform uniform)
{
    if (2 * program->uniforms.count >= program->uniform_table_size) {
        program->uniform_table_size = max_u32(128, 4 * program->uniform_table_size);
        program->uniform_table = ARENA_ARRAY(program->arena, uint32_t, program->uniform_table_size);
        for (uint32_t i = 0; i < program->uniforms.count; i++)
            *find_uniform(program, program->uniforms.items[i]) = i + 1;
    }
    uint32_t *entry = find_uniform(program, uniform);
    if (!*entry) {
        LIST_PUSH(program->arena, &program->uniforms, uniform);
        *entry = program->uniforms.count;
    }
    return (struct vir_operand){ .kind = VIR_UNIFORM, .index = *entry - 1 };
}

bool vir_needs_uniform_register(const struct vir_program *program, const struct vir_instruction *instruction)
{
    if (instruction->kind != VIR_ALU && instruction->kind != VIR_MULTIPLY)
        return instruction->kind != VIR_CONSTANT && instruction->kind != VIR_FENCE && instruction->kind != VIR_BARRIER;
    for (uint32_t i = 0; i < VIR_OLD; i++)
        if (instruction->operands[i].kind == VIR_UNIFORM && vir_small_immediate(program, instruction->operands[i]) < 0)
            return true;
    return false;
}
