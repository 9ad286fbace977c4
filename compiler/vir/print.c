/* VIR as text, for `compile --dump vir`. */
#include "compiler/vir/vir.h"
#include "qpu/names.h"

void vir_print_uniform(struct kernel_uniform uniform, struct text *text)
{
    if (uniform.kind == UNIFORM_CONSTANT) {
        text_printf(text, "%#x", uniform.addend);
        return;
    }
    const bool known = uniform.kind < UNIFORM_KIND_COUNT;
    text_printf(text, "%s", known ? kernel_uniform_names[uniform.kind].name : "scratch_words");
    if (known && kernel_uniform_names[uniform.kind].indexed)
        text_printf(text, "[%u]", uniform.index);
    if (uniform.addend)
        text_printf(text, "+%#x", uniform.addend);
}

static void print_register(uint32_t number, struct text *text)
{
    if (number < QPU_REGISTER_R0)
        text_printf(text, "rf%u", number);
    else
        text_printf(text, "r%u", number - QPU_REGISTER_R0);
}

static void print_operands(const struct vir_program *program, const struct vir_operand *operands, uint32_t count,
                           struct text *text)
{
    const char *separator = " ";
    for (uint32_t i = 0; i < count; i++) {
        if (operands[i].kind == VIR_ABSENT)
            continue;
        text_printf(text, "%s", separator);
        if (operands[i].kind == VIR_UNIFORM)
            vir_print_uniform(program->uniforms.items[operands[i].index], text);
        else if (operands[i].kind == VIR_REGISTER)
            print_register(operands[i].index, text);
        else
            text_printf(text, "v%u", operands[i].index);
        if (operands[i].unpack)
            text_printf(text, ".%s", qpu_unpack_names[operands[i].unpack]);
        separator = ", ";
    }
}

static void print_texture(const struct vir_program *program, const struct vir_texture *texture, struct text *text)
{
    for (uint32_t i = 0; i < texture->write_count; i++)
        text_printf(text, " %s=%s", qpu_magics[texture->writes[i].port].names[0], qpu_ops[texture->writes[i].op].name);
    for (uint32_t i = 0; i < texture->config_count; i++) {
        text_printf(text, "%s", i ? ", " : " (");
        vir_print_uniform(program->uniforms.items[texture->config[i]], text);
    }
    text_printf(text, ")");
}

static void print_instruction(const struct vir_program *program, const struct vir_instruction *instruction,
                              struct text *text)
{
    static const char *const kinds[] = {
        [VIR_MULTIPLY] = "multiply", [VIR_CONSTANT] = "constant",   [VIR_LOOKUP] = "lookup",
        [VIR_STREAM] = "stream",     [VIR_FENCE] = "fence",         [VIR_BARRIER] = "barrier",
        [VIR_ROTATE] = "rotate",     [VIR_BROADCAST] = "broadcast", [VIR_LIVE_QUADS] = "live_quads",
        [VIR_VARYING] = "varying",   [VIR_LOCK] = "lock",           [VIR_TILE_WRITE] = "tile_write",
        [VIR_SPILL] = "spill",       [VIR_FILL] = "fill",           [VIR_SWAP] = "swap",
    };
    static const char *const conditions[] = { "", ".ifa", ".ifb", ".ifna", ".ifnb" };
    static const char *const flags[] = { "",      ".pushz", ".pushn", ".pushc", ".andz", ".andnz", ".nornz", ".norz",
                                         ".andn", ".andnn", ".nornn", ".norn",  ".andc", ".andnc", ".nornc", ".norc" };
    text_printf(text, "   ");
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        text_printf(text, " ");
        if (program->is_allocated)
            print_register(instruction->registers[i], text);
        else
            text_printf(text, "v%u", instruction->result + i);
        text_printf(text, "%s", i + 1 < instruction->result_count ? "," : " =");
    }
    text_printf(text, " %s",
                instruction->kind == VIR_ALU || instruction->kind == VIR_UNIT ? qpu_ops[instruction->op].name
                                                                              : kinds[instruction->kind]);
    if (instruction->texture)
        print_texture(program, vir_texture_of(program, instruction), text);
    else if (instruction->kind == VIR_LOOKUP || instruction->kind == VIR_TILE_WRITE)
        text_printf(text, ".%02x", instruction->op);
    text_printf(text, "%s%s", conditions[instruction->condition], flags[instruction->flags]);
    print_operands(program, instruction->operands, VIR_MAX_OPERANDS, text);
    if (instruction->kind == VIR_SPILL || instruction->kind == VIR_FILL)
        text_printf(text, "  # slot %u", instruction->slot);
    else if (!program->is_allocated && instruction->result_count &&
             program->values.items[instruction->result].hint != QPU_NO_REGISTER)
        text_printf(text, "  # r%u", program->values.items[instruction->result].hint - (unsigned)QPU_REGISTER_R0);
    text_printf(text, "\n");
}

void vir_print(const struct vir_program *program, struct text *text)
{
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const struct vir_block *block = &program->blocks.items[index];
        text_printf(text, "block%u:\n", index);
        for (uint32_t i = 0; i < block->phis.count; i++) {
            text_printf(text, "    v%u = phi", block->phis.items[i].result);
            print_operands(program, block->phis.items[i].sources, 2, text);
            text_printf(text, "\n");
        }
        for (uint32_t i = 0; i < block->instructions.count; i++)
            print_instruction(program, &block->instructions.items[i], text);
        if (block->successor_count == 2)
            text_printf(text, "    branch.any%s block%u, block%u\n", block->inverted ? "na" : "a", block->successors[0],
                        block->successors[1]);
        else if (block->successor_count == 1)
            text_printf(text, "    jump block%u\n", block->successors[0]);
    }
}
