#include "compiler/pipeline/program.h"

#include "compiler/emit/emit.h"
#include "compiler/ir/aliasing.h"
#include "compiler/pipeline/policy.h"
#include "compiler/report/build.h"

bool program_check_options(const struct compile_options *options, struct error *error)
{
    if (!target_for(options->version))
        return error_set(error, ERROR_INVALID, "options: V3D version %u is neither 42 nor 71",
                         (unsigned)options->version);
    if ((unsigned)options->allocator >= RA_ALLOCATOR_COUNT)
        return error_set(error, ERROR_INVALID, "options: there is no allocator %u", (unsigned)options->allocator);
    if (options->threads != 0 && options->threads != 2 && options->threads != 4)
        return error_set(error, ERROR_INVALID, "options: the thread count is %u, wanted 2 or 4", options->threads);
    if (options->fixed_strategy && options->strategy >= STRATEGY_COUNT)
        return error_set(error, ERROR_INVALID, "options: the strategy is %u, wanted 0 to %u", options->strategy,
                         STRATEGY_COUNT - 1u);
    if (options->max_registers && options->max_registers < MIN_FILE_REGISTERS)
        return error_set(error, ERROR_REGISTERS, "options: the payload needs %u registers, and the cap is %u",
                         (unsigned)MIN_FILE_REGISTERS, options->max_registers);
    return true;
}

static void describe(const struct ladder_result *ladder, struct arena *arena, struct kernel *kernel)
{
    const struct attempt *best = &ladder->best;
    const struct ir_module *module = best->preparation->lowered.module;
    const struct ra_result *allocated = &best->allocation.result;
    *kernel = best->preparation->kernel;
    kernel->table = arena_copy(arena, kernel->table, kernel->table_count, sizeof *kernel->table);
    struct kernel_descriptor *descriptors =
        arena_copy(arena, module->descriptors.items, module->descriptors.count, sizeof *descriptors);
    for (uint32_t i = 0; i < module->descriptors.count; i++)
        if (descriptors[i].set == KERNEL_DEBUG_SET) /* only now is it known which job a vertex shader is for */
            descriptors[i].element = module->stage;
    kernel->descriptors = descriptors;
    kernel->debug = kernel_debug_copy(&module->debug, arena);
    kernel->descriptor_count = module->descriptors.count;
    memcpy(kernel->workgroup_size, module->workgroup_size, sizeof kernel->workgroup_size);
    kernel->lanes = ir_invocations(module);
    if (module->beyond_v3dv)
        kernel->beyond_v3dv = arena_string(arena, module->beyond_v3dv, strlen(module->beyond_v3dv));
    kernel->distrusted_buffers = module->distrusted_buffers;
    kernel->stage = module->stage;
    kernel->push_bytes = module->push_bytes;
    kernel->attempts = arena_copy(arena, ladder->attempts, ladder->attempt_count, sizeof *kernel->attempts);
    kernel->attempt_count = ladder->attempt_count;
    kernel->statistics.max_temps = allocated->peak.pressure;
    kernel->statistics.spills = allocated->spills;
    kernel->statistics.fills = allocated->fills;
    kernel->statistics.rematerialisations = allocated->rematerialisations;
    for (uint32_t index = 0; index < best->vir.blocks.count; index++)
        kernel->statistics.loops +=
            best->vir.blocks.items[index].successor_count == 1 && best->vir.blocks.items[index].successors[0] < index;
}

static void dump(const struct compile_options *options, const struct attempt *best, const struct kernel *kernel)
{
    if (options->dump == DUMP_IR)
        ir_print(&best->preparation->optimised, options->listing);
    else if (options->dump == DUMP_VIR)
        vir_print(&best->vir, options->listing);
    else if (options->dump == DUMP_ASSEMBLY)
        emit_print_kernel(kernel, options->listing);
}

bool program_read(const uint32_t *words, size_t word_count, struct spirv_target target,
                  const struct compile_options *options, struct arena *work, struct ir_program *program,
                  struct error *error)
{
    if (!spirv_read_stage(words, word_count, target, options, work, program, error))
        return false;
    ir_note_aliases(program->module, options->aliases, options->alias_count);
    ir_note_stores_by_address(program);
    const struct pass_switches switches = policy_switches(options);
    if (pass_open_dump(&switches, PASS_READ))
        ir_print(program, options->listing);
    if (options->check && !ir_verify(program, work, error))
        return error_prefix(error, "checking the reader's IR");
    return true;
}

uint32_t program_scratch_bytes(const struct ladder_result *ladder)
{
    return ladder->best.preparation->kernel.statistics.array_bytes +
           4 * QPU_LANES * ladder->best.allocation.result.slot_count;
}

bool program_emit(const struct ladder_result *ladder, const struct compile_options *options, uint32_t scratch_bytes,
                  struct arena *arena, struct kernel *kernel, struct error *error)
{
    const struct attempt *best = &ladder->best;
    const struct pass_switches switches = policy_switches(options);
    const struct allocation *allocation = &best->allocation;
    if (options->check &&
        !ra_check(&allocation->target, &allocation->program, &allocation->result.program, best->arena, error))
        return error_prefix(error, "checking the allocation");

    describe(ladder, arena, kernel);
    struct vir_program allocated;
    allocate_apply(&best->vir, allocation, best->arena, &allocated);
    if (pass_open_dump(&switches, PASS_ALLOCATE))
        vir_print(&allocated, options->listing);
    if (options->report)
        report_number_steps(&allocated);
    const bool switches_at_spills = policy_for(options->allocator)->switches_at_spills;
    const struct emit_options emitting = {
        .threads = best->threads,
        .spill_slots = allocation->result.slot_count,
        .repack_registers = pass_is_on(&switches, PASS_REPACK) ? best->file_registers : 0,
        .least_scratch_bytes = scratch_bytes,
        .switches_at_spills = switches_at_spills,
        .shares_switches = !switches_at_spills && !(best->preparation->planning & PLAN_PIPELINING)
    };
    if (!emit_kernel(&allocated, &emitting, arena, kernel, error))
        return false;
    if (options->report) {
        report_build(best, kernel->lines, kernel->code_count, arena, options->report);
        kernel->lines = options->report->lines;
    }
    if (pass_open_dump(&switches, PASS_EMIT) || pass_open_dump(&switches, PASS_REPACK))
        emit_print_kernel(kernel, options->listing);
    dump(options, best, kernel);
    if (options->watcher.see_lowered)
        options->watcher.see_lowered(options->watcher.context, &best->preparation->lowered, kernel);
    return !options->check || emit_validate_kernel(kernel, &allocated, best->arena, error) ||
           error_prefix(error, "validating the code");
}
