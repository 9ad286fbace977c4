/* Looks at finished code: prints it, and has the rules validator check it. */
#include "base/bitset.h"
#include "compiler/emit/emit.h"
#include "qpu/assembly.h"
#include "qpu/encoding.h"
#include "qpu/validate.h"

void emit_print_kernel(const struct kernel *kernel, struct text *text)
{
    static const char *const marks[] = { [MARK_NONE] = "", [MARK_SPILL] = " spill", [MARK_FILL] = " fill" };
    for (uint32_t index = 0, uniform = 0; index < kernel->code_count; index++) {
        char line[QPU_TEXT_BYTES];
        struct qpu_instruction instruction;
        struct error unused;
        qpu_disassemble(kernel->version, kernel->code[index], line);
        text_printf(text, "%-80s # %u%s", line, index, marks[kernel->marks[index]]);
        if (qpu_decode(kernel->version, kernel->code[index], &instruction, &unused) &&
            qpu_uniforms_taken(&instruction)) {
            text_printf(text, ": ");
            vir_print_uniform(kernel->uniforms[uniform++], text);
        }
        text_printf(text, "\n");
    }
}

bool emit_validate_kernel(const struct kernel *kernel, const struct vir_program *source, struct arena *scratch,
                          struct error *error)
{
    static const enum qpu_stage stages[STAGE_COUNT] = {
        [STAGE_COMPUTE] = QPU_STAGE_COMPUTE,   [STAGE_VERTEX_BIN] = QPU_STAGE_VERTEX,
        [STAGE_VERTEX] = QPU_STAGE_VERTEX,     [STAGE_GEOMETRY_BIN] = QPU_STAGE_GEOMETRY,
        [STAGE_GEOMETRY] = QPU_STAGE_GEOMETRY, [STAGE_FRAGMENT] = QPU_STAGE_FRAGMENT,
    };
    uint32_t *words = ARENA_UNINITIALISED(scratch, uint32_t, kernel->uniform_count);
    uint64_t *known = bitset_new(scratch, kernel->uniform_count);
    for (uint32_t i = 0; i < kernel->uniform_count; i++) {
        words[i] = kernel->uniforms[i].addend;
        /* Of a record's address the rules need only the low bits, which its alignment clears. */
        if (kernel->uniforms[i].kind == UNIFORM_CONSTANT || kernel->uniforms[i].kind == UNIFORM_TEXTURE_RECORD)
            bitset_add(known, i);
    }
    const struct qpu_program program = { .version = kernel->version,
                                         .stage = stages[kernel->stage],
                                         .varyings = source->inputs.count,
                                         .writes_z = source->writes_z,
                                         .words = kernel->code,
                                         .count = kernel->code_count,
                                         .threads = kernel->threads,
                                         .single_segment = kernel->single_segment,
                                         .uniforms = words,
                                         .uniform_count = kernel->uniform_count,
                                         .proven_only = true,
                                         .known_uniforms = known };
    if (qpu_validate(&program, scratch, NULL, error))
        return true;
    if (error->kind == ERROR_RULE)
        error->kind = ERROR_INTERNAL;
    return false;
}
