#include "compiler/report/peak.h"

#include "compiler/report/build.h"
#include "ra/survey.h"

enum {
    MOST_NAMED = 6
};

/* The named variable with the most values at the peak, or NULL. */
static struct report_variable *heaviest(const struct spill_report *report)
{
    struct report_variable *best = NULL;
    for (uint32_t i = 0; i < report->variables.count; i++) {
        struct report_variable *variable = &report->variables.items[i];
        if (variable->name && variable->at_peak > (best ? best->at_peak : 0))
            best = variable;
    }
    return best;
}

static void list_live(const struct attempt *attempt, struct text *text)
{
    struct spill_report report = { 0 };
    const uint32_t *variable_of = report_name_values(attempt, attempt->arena, &report);
    const index_list live =
        ra_survey(&attempt->allocation.target, &attempt->allocation.program, attempt->arena).at_peak;
    for (uint32_t i = 0; i < live.count; i++)
        report.variables.items[variable_of[live.items[i]]].at_peak++;

    uint32_t others = live.count;
    const char *separator = "";
    struct report_variable *variable;
    for (uint32_t named = 0; named < MOST_NAMED && (variable = heaviest(&report)); named++) {
        text_printf(text, "%s%.24s (%u)", separator, variable->name, variable->at_peak);
        others -= variable->at_peak;
        variable->at_peak = 0;
        separator = ", ";
    }
    if (others)
        text_printf(text, "%s%u %s value%s", separator, others, heaviest(&report) ? "other" : "unnamed",
                    others == 1 ? "" : "s");
}

void report_name_peak(const struct attempt *attempt, bool with_variables, struct error *error)
{
    if (with_variables) {
        struct text message = { .arena = attempt->arena };
        text_printf(&message, "%s; live there: ", error->message);
        list_live(attempt, &message);
        error_set(error, error->kind, "%s", text_string(&message));
    }
    const struct ra_peak *peak = &attempt->allocation.result.peak;
    const struct vir_block *block = &attempt->vir.blocks.items[peak->block];
    const uint32_t line =
        peak->instruction < block->instructions.count ? block->instructions.items[peak->instruction].line : 0;
    error_prefix(error, "allocating registers for %u threads, with the peak %s %u", attempt->threads,
                 line ? "at line" : "in block", line ? line : peak->block);
}
