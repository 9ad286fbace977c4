#include "harness/report/report.h"

#include "harness/suite/checksum.h"

#include <stdio.h>

void report_format_statistics(const char *name, const struct kernel *kernel, char line[STATISTICS_LINE_BYTES])
{
    static const char *const stages[STAGE_COUNT] = { "COMPUTE",      "VERTEX_BIN", "VERTEX",
                                                     "GEOMETRY_BIN", "GEOMETRY",   "FRAGMENT" };
    const struct kernel_statistics *counts = &kernel->statistics;
    snprintf(line, STATISTICS_LINE_BYTES,
             "%.500s - MESA_SHADER_%s shader: %u inst, %u threads, %u loops, %u uniforms, %u max-temps, "
             "%u:%u spills:fills, %u sfu-stalls, %u inst-and-stalls, %u nops",
             name, stages[kernel->stage], kernel->code_count, kernel->threads, counts->loops, kernel->uniform_count,
             counts->max_temps, counts->spills, counts->fills, counts->sfu_stalls,
             kernel->code_count + counts->sfu_stalls, counts->nops);
}

void report_statistics(struct tap *tap, const struct outcome_kernel *kernel)
{
    char line[STATISTICS_LINE_BYTES];
    report_format_statistics(kernel->name, &kernel->kernel, line);
    tap_comment(tap, "%s", line);
    if (kernel->kernel.distrusted_buffers)
        tap_comment(tap, "note: " KERNEL_DISTRUSTS, kernel->kernel.distrusted_buffers);
    if (kernel->kernel.beyond_v3dv)
        tap_comment(tap, "note: " KERNEL_BEYOND_V3DV "%s", kernel->kernel.beyond_v3dv);
}

/* Of the code, then of the uniform stream's description. */
static uint32_t kernel_checksum(const struct kernel *kernel)
{
    uint32_t checksum = checksum_add(0, kernel->code, kernel->code_count * sizeof *kernel->code);
    for (uint32_t i = 0; i < kernel->uniform_count; i++) {
        const uint32_t words[] = { kernel->uniforms[i].kind, kernel->uniforms[i].index, kernel->uniforms[i].addend };
        checksum = checksum_add(checksum, words, sizeof words);
    }
    return checksum;
}

static void report_attempts(struct tap *tap, const struct kernel *kernel)
{
    yaml_open_list(tap, "attempts");
    for (uint32_t i = 0; i < kernel->attempt_count; i++) {
        const struct kernel_attempt *attempt = &kernel->attempts[i];
        yaml_item(tap);
        yaml_number(tap, "row", attempt->row);
        yaml_text(tap, "strategy", attempt->strategy);
        yaml_number(tap, "threads", attempt->threads);
        yaml_plain(tap, "outcome", "%s", attempt->outcome);
        yaml_number(tap, "spills", attempt->spills);
        yaml_number(tap, "fills", attempt->fills);
    }
    yaml_close_list(tap);
}

static void report_spill_counts(struct tap *tap, const struct outcome_spills *counts, bool executed)
{
    yaml_number(tap, "spills", counts->spills);
    yaml_number(tap, "fills", counts->fills);
    if (executed) {
        yaml_number(tap, "executed_spills", counts->executed_spills);
        yaml_number(tap, "executed_fills", counts->executed_fills);
    }
}

static void report_kernel(struct tap *tap, const struct outcome *outcome, const struct outcome_kernel *compiled)
{
    const struct kernel *kernel = &compiled->kernel;
    const struct outcome_spills counts = outcome_kernel_spill_counts(compiled);
    yaml_item(tap);
    yaml_text(tap, "kernel", compiled->name);
    if (kernel->stage != STAGE_COMPUTE)
        yaml_plain(tap, "stage", "%s", kernel_stage_names[kernel->stage]);
    yaml_plain(tap, "allocator", "%s", ra_allocator_name(outcome->allocator));
    yaml_number(tap, "instructions", kernel->code_count);
    yaml_number(tap, "threads", kernel->threads);
    yaml_number(tap, "peak_pressure", kernel->statistics.max_temps);
    report_spill_counts(tap, &counts, outcome->has_model_counts && outcome->figures.dispatches);
    yaml_number(tap, "rematerialisations", kernel->statistics.rematerialisations);
    yaml_number(tap, "scratch_spill_bytes", kernel->statistics.spill_bytes);
    yaml_number(tap, "scratch_array_bytes", kernel->statistics.array_bytes);
    yaml_number(tap, "compile_us", compiled->compile_us);
    yaml_number(tap, "peak_heap_bytes", compiled->heap_bytes);
    yaml_plain(tap, "code_checksum", "0x%08x", kernel_checksum(kernel));
    if (kernel->attempt_count)
        report_attempts(tap, kernel);
}

static void report_place(struct tap *tap, const struct test_buffer *buffer, uint32_t index, uint32_t offset)
{
    yaml_text(tap, "buffer", buffer->name);
    yaml_number(tap, "index", index);
    if (buffer->address)
        yaml_plain(tap, "address", "0x%x", buffer->address + offset);
    else
        yaml_number(tap, "byte_offset", offset);
}

static void report_cause(struct tap *tap, const struct outcome *outcome)
{
    const struct expect_mismatch *mismatch = &outcome->mismatch;
    yaml_text(tap, "message", outcome->error.message);
    if (!mismatch->buffer)
        return;
    report_place(tap, mismatch->buffer, mismatch->index, mismatch->offset);
    if (mismatch->channel) {
        yaml_number(tap, "x", mismatch->x);
        yaml_number(tap, "y", mismatch->y);
        if (mismatch->buffer->image.dimension == DIMENSION_3D)
            yaml_number(tap, "z", mismatch->z);
        yaml_plain(tap, "channel", "%s", mismatch->channel);
    }
    yaml_plain(tap, "wanted", "%s", mismatch->wanted);
    yaml_plain(tap, "found", "%s", mismatch->found);
    yaml_number(tap, "mismatches", mismatch->count);
}

static void report_work(struct tap *tap, const struct outcome_figures *figures, bool on_model)
{
    yaml_number(tap, "threads", figures->threads);
    if (on_model) {
        yaml_number(tap, "executed", figures->executed);
        yaml_number(tap, "scratch_words", figures->scratch_words);
        yaml_number(tap, "tmu_lookups", figures->tmu_lookups);
    }
    yaml_number(tap, "cycles", figures->cycles);
}

static void report_measurements(struct tap *tap, const struct outcome *outcome)
{
    const struct outcome_figures *figures = &outcome->figures;
    yaml_number(tap, "dispatches", figures->dispatches);
    report_work(tap, figures, outcome->has_model_counts);
    yaml_number(tap, "run_us", figures->run_us);
    yaml_number(tap, "cache_clean_us", figures->clean_us);
    yaml_plain(tap, "timing", "%s", outcome->on_model ? "estimated" : "measured");
    if (outcome->clock_hertz)
        yaml_number(tap, "clock_mhz", outcome->clock_hertz / 1000000);
    if (outcome->knows_throttling)
        yaml_plain(tap, "throttling", "0x%x", outcome->throttling);
    yaml_open_mapping(tap, "counters");
    for (uint32_t i = 0; i < V3D_COUNTER_COUNT; i++)
        if (figures->counters[i] || i == V3D_COUNTER_CYCLES || !outcome->on_model)
            yaml_number(tap, v3d_counter_name((enum v3d_counter)i), figures->counters[i]);
    yaml_close_mapping(tap);
    if (figures->guesses)
        yaml_number(tap, "model_guesses", figures->guesses);
    if (figures->first_warning) {
        yaml_number(tap, "model_warnings", figures->warnings);
        yaml_text(tap, "first_model_warning", figures->first_warning);
    }
}

static uint64_t spill_traffic(const struct outcome_sweep_point *point, bool on_model)
{
    return on_model ? point->spills.executed_spills + point->spills.executed_fills
                    : point->spills.spills + point->spills.fills;
}

static void draw_sweep(struct tap *tap, const char *name, const struct outcome *outcome)
{
    static const char bar[] = "==============================";
    uint64_t most = 1;
    for (uint32_t i = 0; i < outcome->sweep.count; i++) {
        const uint64_t traffic = spill_traffic(&outcome->sweep.items[i], outcome->has_model_counts);
        most = traffic > most ? traffic : most;
    }
    tap_comment(tap, "sweep of %s, with right results at each cap", name);
    tap_comment(tap, "registers threads spills  fills     cycles %s",
                outcome->has_model_counts ? "  executed scratch_words  spills + fills executed" : " spills + fills");
    for (uint32_t i = 0; i < outcome->sweep.count; i++) {
        const struct outcome_sweep_point *point = &outcome->sweep.items[i];
        const uint64_t traffic = spill_traffic(point, outcome->has_model_counts);
        char counted[48] = "";
        if (outcome->has_model_counts)
            snprintf(counted, sizeof counted, " %10llu %13llu", (unsigned long long)point->figures.executed,
                     (unsigned long long)point->figures.scratch_words);
        tap_comment(tap, "%9u %7u %6llu %6llu %10llu%s %8llu%s%.*s", point->registers, point->figures.threads,
                    (unsigned long long)point->spills.spills, (unsigned long long)point->spills.fills,
                    (unsigned long long)point->figures.cycles, counted, (unsigned long long)traffic, traffic ? " " : "",
                    (int)((traffic * (sizeof bar - 1) + most - 1) / most), bar);
    }
}

static void report_comparison(struct tap *tap, const struct outcome *outcome)
{
    yaml_open_mapping(tap, "against_model");
    yaml_plain(tap, "result", "%s", tap_verdict_name(outcome->of_model->verdict));
    if (outcome->of_model->verdict != VERDICT_PASS)
        yaml_text(tap, "message", outcome->of_model->error.message);
    yaml_number(tap, "cycles", outcome->of_model->figures.cycles);
    yaml_number(tap, "different_words", outcome->difference_count);
    if (outcome->differences.count) {
        yaml_open_list(tap, "differences");
        for (uint32_t i = 0; i < outcome->differences.count; i++) {
            const struct outcome_difference *difference = &outcome->differences.items[i];
            yaml_item(tap);
            report_place(tap, difference->buffer, difference->offset / 4, difference->offset);
            yaml_plain(tap, "on_device", "0x%08x", difference->on_device);
            yaml_plain(tap, "on_model", "0x%08x", difference->on_model);
        }
        yaml_close_list(tap);
    }
    yaml_close_mapping(tap);
}

void report_outcome(struct tap *tap, const char *name, const struct outcome *outcome)
{
    if (outcome->sweep.count)
        draw_sweep(tap, name, outcome);
    tap_result(tap, outcome->verdict, name, outcome->error.message);
    yaml_begin(tap);
    yaml_text(tap, "test", name);
    yaml_plain(tap, "device", "%s", outcome->on_model ? "model" : "silicon");
    yaml_number(tap, "v3d", outcome->version);
    if (outcome->verdict != VERDICT_PASS)
        report_cause(tap, outcome);
    if (outcome->figures.dispatches || outcome->verdict == VERDICT_PASS)
        report_measurements(tap, outcome);
    if (outcome->of_model)
        report_comparison(tap, outcome);
    if (outcome->kernels.count) {
        const struct outcome_spills counts = outcome_spill_counts(outcome);
        report_spill_counts(tap, &counts, false);
        yaml_open_list(tap, "kernels");
        for (uint32_t i = 0; i < outcome->kernels.count; i++)
            report_kernel(tap, outcome, &outcome->kernels.items[i]);
        yaml_close_list(tap);
    }
    yaml_end(tap);
}
