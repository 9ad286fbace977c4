#include "host_tools/spills/words.h"

#include <inttypes.h>

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void add_line(struct text *text, const char *before, uint32_t line)
{
    if (line)
        text_printf(text, "%sline %u", before, line);
}

const char *words_for_setting(const struct study_trial *trial, struct arena *arena)
{
    struct text text = { .arena = arena };
    text_printf(&text, "V3D %u.%u, %s allocator, %u threads, %u registers", trial->kernel.version / 10u,
                trial->kernel.version % 10u, ra_allocator_name(trial->allocator), trial->kernel.threads,
                trial->report.file_registers);
    if (trial->report.accumulators)
        text_printf(&text, " and %u accumulators", trial->report.accumulators);
    return text_string(&text);
}

const char *words_for_peak(const struct study *study, const struct study_trial *trial, struct arena *arena)
{
    struct text text = { .arena = arena };
    const uint32_t pressure = trial->report.peak_pressure;
    text_printf(&text, "The pressure peaks at %u live value%s", pressure, plural(pressure));
    if (peak_line(&trial->report))
        text_printf(&text, ", at %s:%u.", study->path, peak_line(&trial->report));
    else
        text_printf(&text, "; the module gives no line for it.");
    return text_string(&text);
}

const char *words_for_traffic(const struct study *study, const struct study_trial *trial, struct arena *arena)
{
    struct text text = { .arena = arena };
    const struct kernel_statistics *counts = &trial->kernel.statistics;
    if (counts->spills + counts->fills == 0)
        return "Nothing is spilled.";
    text_printf(&text, "The code has %u spill%s and %u fill%s", counts->spills, plural(counts->spills), counts->fills,
                plural(counts->fills));
    if (trial->issued)
        text_printf(&text, "; on the model the script executes %" PRIu64 " and %" PRIu64 ".",
                    trial->counts.executed_spills, trial->counts.executed_fills);
    else
        text_printf(&text, ". No executed counts: %s.", study->not_run ? study->not_run : "the script did not pass");
    return text_string(&text);
}

const char *words_for_policy(const struct study_trial *trial)
{
    return trial->allocator == RA_GRAPH ? "graph spills the values with the fewest uses for the length of their lives"
                                        : "ssa evicts the values whose next use is furthest away";
}

const char *words_for_variable(const struct report_variable *variable, struct arena *arena)
{
    if (variable->name || variable->constant)
        return variable->name ? variable->name : "(constants)";
    struct text text = { .arena = arena };
    text_printf(&text, "(temporaries");
    add_line(&text, " of ", variable->line);
    text_printf(&text, ")");
    return text_string(&text);
}

const char *words_for_reason(const struct report_variable *variable, struct arena *arena)
{
    struct text text = { .arena = arena };
    if (variable->constant) {
        text_printf(&text, "the first values of variables that live in memory");
    } else if (variable->reason == REASON_CARRIED) {
        text_printf(&text, "carried in memory round the loop");
        add_line(&text, " at ", variable->reason_line);
    } else if (variable->reason == REASON_OUTSIDE) {
        text_printf(&text, "not read in the loop");
        add_line(&text, " at ", variable->reason_line);
    } else if (variable->reason == REASON_IDLE && variable->idle_steps) {
        text_printf(&text, "not read for %u operation%s", variable->idle_steps, plural(variable->idle_steps));
        add_line(&text, ", until ", variable->reason_line);
    } else if (variable->reason == REASON_IDLE) {
        text_printf(&text, "only handed on to a later branch or loop");
    }
    return text_string(&text);
}

const char *words_for_array(const struct report_array *array, struct arena *arena)
{
    struct text text = { .arena = arena };
    text_printf(&text, "%s (%u bytes, %u load%s, %u store%s): its index",
                array->name ? array->name : "an unnamed array", array->bytes, array->loads, plural(array->loads),
                array->stores, plural(array->stores));
    add_line(&text, " at ", array->line);
    if (array->counter_line == REPORT_NONE) {
        text_printf(&text, " is known only at run time.");
    } else {
        text_printf(&text, " follows a loop");
        add_line(&text, " at ", array->counter_line);
        text_printf(&text, " that is not unrolled.");
    }
    return text_string(&text);
}

static const char *advice(const char *goal, uint32_t count, uint32_t line, struct arena *arena)
{
    struct text text = { .arena = arena };
    text_printf(&text, "For %s, about %u value%s must go", goal, count, plural(count));
    add_line(&text, " at ", line);
    text_printf(&text, ".");
    return text_string(&text);
}

string_list words_for_advice(const struct study_trial *trial, struct arena *arena)
{
    const struct spill_report *report = &trial->report;
    string_list sentences = { 0 };
    if (trial->kernel.statistics.spills && report->over_no_spills)
        LIST_PUSH(arena, &sentences, advice("no spills", report->over_no_spills, peak_line(report), arena));
    else if (trial->kernel.statistics.spills)
        LIST_PUSH(arena, &sentences, "The values would fit: these spills are forced, or come from the allocator.");
    if (trial->kernel.threads == 2 && report->over_four_threads)
        LIST_PUSH(arena, &sentences, advice("four threads", report->over_four_threads, peak_line(report), arena));
    else if (trial->kernel.threads == 2)
        LIST_PUSH(arena, &sentences, "The values may fit at four threads: try --threads 4.");
    if (report->arrays.count)
        LIST_PUSH(arena, &sentences, "An array moves to registers once all its indices are constants.");
    return sentences;
}
