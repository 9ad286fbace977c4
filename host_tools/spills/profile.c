#include "host_tools/spills/profile.h"

#include "qpu/encoding.h"
#include "ra/sort.h"

#include <inttypes.h>

/* A resource that is in use for this much of the time is what bounds the kernel. */
enum {
    FULL_MEMORY_PERCENT = 90,
    FULL_QPU_PERCENT = 75,
};

static void add_instruction(const struct study_trial *trial, uint32_t index, struct profile_figures *figures)
{
    const struct model_instruction_profile *measured = &trial->profile.instructions[index];
    struct qpu_instruction instruction;
    struct error ignored;
    const bool decoded = qpu_decode(trial->kernel.version, trial->kernel.code[index], &instruction, &ignored);
    for (enum qpu_unit unit = QPU_ADD_ALU; unit < QPU_ALUS; unit++)
        figures->on_alus[unit] += decoded && instruction.alus[unit].op != QPU_OP_NOP ? trial->issued[index] : 0;
    figures->executed += trial->issued[index];
    figures->memory_waits += measured->memory_waits;
    figures->barrier_waits += measured->barrier_waits;
    figures->unit_waits += measured->unit_waits;
    figures->bytes_read += measured->bytes_read;
    figures->bytes_written += measured->bytes_written;
}

struct profile profile_by_line(const struct study *study, const struct study_trial *trial, struct arena *arena)
{
    const struct kernel *kernel = &trial->kernel;
    uint64_t *keys = ARENA_ARRAY(arena, uint64_t, kernel->code_count);
    for (uint32_t index = 0; index < kernel->code_count; index++)
        keys[index] = (uint64_t)kernel->lines[index] << 32 | index;
    ra_sort(keys, kernel->code_count);

    struct profile profile = { 0 };
    for (uint32_t i = 0; i < kernel->code_count; i++) {
        const uint32_t index = (uint32_t)keys[i], line = kernel->lines[index];
        if (!trial->issued[index])
            continue;
        if (!profile.lines.count || profile.lines.items[profile.lines.count - 1].line != line) {
            const char *source = !line ? "(no line)" : line <= study->source.count ? study->source.items[line - 1] : "";
            LIST_PUSH(arena, &profile.lines,
                      (struct profile_line){ .line = line, .source = source + strspn(source, " \t") });
        }
        add_instruction(trial, index, &profile.lines.items[profile.lines.count - 1].figures);
        add_instruction(trial, index, &profile.total);
    }
    return profile;
}

uint32_t profile_percent(uint64_t part, uint64_t whole)
{
    return whole ? (uint32_t)((100 * part + whole / 2) / whole) : 0;
}

const char *profile_words_for_totals(const struct study_trial *trial, const struct profile *profile,
                                     struct arena *arena)
{
    const struct model_profile *measured = &trial->profile;
    const struct profile_figures *total = &profile->total;
    struct text text = { .arena = arena };
    const uint64_t slots = measured->all_slots;
    text_printf(
        &text,
        "On the model it takes %" PRIu64 " cycles for %" PRIu64 " thread%s. The QPUs issue in %u%% of that time, "
        "the add ALU works in %u%%, the mul ALU in %u%%, and memory in %u%%.",
        measured->cycles, measured->threads, measured->threads == 1 ? "" : "s", profile_percent(total->executed, slots),
        profile_percent(total->on_alus[QPU_ADD_ALU], slots), profile_percent(total->on_alus[QPU_MUL_ALU], slots),
        profile_percent(measured->streaming_cycles, measured->cycles));
    return text_string(&text);
}

/* Appends the line that has most of something, if the kernel has lines. */
static void add_worst(struct text *text, const struct profile *profile, const char *what,
                      uint64_t (*amount)(const struct profile_figures *figures))
{
    const struct profile_line *worst = NULL;
    for (uint32_t index = 0; index < profile->lines.count; index++) {
        const struct profile_line *line = &profile->lines.items[index];
        if (line->line && (!worst || amount(&line->figures) > amount(&worst->figures)))
            worst = line;
    }
    if (worst && amount(&worst->figures))
        text_printf(text, " Line %u has %u%% of the %s.", worst->line,
                    profile_percent(amount(&worst->figures), amount(&profile->total)), what);
}

static uint64_t traffic_of(const struct profile_figures *figures)
{
    return figures->bytes_read + figures->bytes_written;
}

static uint64_t executed_of(const struct profile_figures *figures)
{
    return figures->executed;
}

const char *profile_words_for_bound(const struct study_trial *trial, const struct profile *profile, struct arena *arena)
{
    const struct model_profile *measured = &trial->profile;
    const struct profile_figures *total = &profile->total;
    const bool adds_more = total->on_alus[QPU_ADD_ALU] >= total->on_alus[QPU_MUL_ALU];
    struct text text = { .arena = arena };
    const bool fills_memory = profile_percent(measured->streaming_cycles, measured->cycles) >= FULL_MEMORY_PERCENT;
    const bool draws = trial->kernel.stage != STAGE_COMPUTE; /* then the times are of a job that has other work too */
    if (fills_memory && draws) {
        text_printf(&text,
                    "Its job is bound by bandwidth, which attachments and vertices take too. The shader moves %" PRIu64
                    " bytes.",
                    traffic_of(total));
        add_worst(&text, profile, "traffic", traffic_of);
    } else if (draws && profile_percent(total->executed, measured->all_slots) < FULL_QPU_PERCENT) {
        text_printf(&text,
                    "Its job is not bound by this shader's arithmetic. With its stalls, the shader takes %u%% of the "
                    "QPUs' time.",
                    profile_percent(profile_slots(total), measured->all_slots));
        add_worst(&text, profile, "stalls", profile_stalls);
    } else if (fills_memory) {
        text_printf(&text, "Bound by bandwidth: it moves %" PRIu64 " bytes, counted in whole lines of 64.",
                    traffic_of(total));
        add_worst(&text, profile, "traffic", traffic_of);
        text_printf(&text,
                    " Let neighbouring invocations use neighbouring words, and keep what is used again in variables.");
    } else if (profile_percent(total->executed, measured->qpu_slots) >= FULL_QPU_PERCENT) {
        text_printf(&text, "Bound by the %s ALU, the busier of the two: the QPUs hardly wait.",
                    adds_more ? "add" : "mul");
        add_worst(&text, profile, "instructions", executed_of);
        text_printf(&text, " Only less arithmetic will help.");
    } else if (trial->kernel.stage != STAGE_COMPUTE) {
        text_printf(&text, "Neither memory nor this program's arithmetic fills that time, which is the whole job's.");
        add_worst(&text, profile, "instructions", executed_of);
    } else if (measured->threads < measured->thread_places) {
        text_printf(&text,
                    "Bound by too few threads: it has %" PRIu64 " where the QPUs have room for %" PRIu64
                    ". Run more invocations at once.",
                    measured->threads, measured->thread_places);
    } else if (profile_slots(total) + profile_stalls(total) < measured->qpu_slots) {
        text_printf(&text, "Bound by too few threads at the end: some QPUs idle while others finish. Cut the work into "
                           "more, and more even, pieces.");
    } else {
        const bool barriers = total->barrier_waits > total->memory_waits;
        text_printf(&text, "Bound by latency: the QPUs wait for %s, with no other thread to run.",
                    barriers ? "barriers" : "memory");
        add_worst(&text, profile, "stalls", profile_stalls);
        text_printf(&text, " %s",
                    trial->kernel.threads == 2
                        ? "Four threads would hide more: `qpurig spills` says what must go for that."
                    : barriers ? "Do more work between barriers."
                               : "Let fewer loads depend on the one before.");
    }
    return text_string(&text);
}
