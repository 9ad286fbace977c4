/* The pictures of spills and of a profile, as text for a terminal. */
#include <inttypes.h>

#include "host_tools/spills/profile.h"
#include "host_tools/spills/render.h"
#include "host_tools/spills/words.h"

enum {
    SOURCE_LINES = 9,
    SOURCE_COLUMNS = 68,
    BAR_COLUMNS = 20,
    LISTED = 8,
    NAME_COLUMNS = 26,
    SHARE_COLUMNS = 10,
};

/* Adds at most `columns` characters of a user's text, none of which a terminal acts on. Returns how many. */
static uint32_t add_plain(struct text *text, const char *plain, uint32_t columns)
{
    uint32_t count = 0;
    for (; *plain && count < columns; count++) {
        const uint32_t length = tap_printable_length(plain);
        text_append(text, length ? plain : *plain == '\t' ? " " : "?", max_u32(length, 1));
        plain += max_u32(length, 1);
    }
    return count;
}

static void add_sentence(struct text *text, const char *indent, const char *sentence)
{
    text_printf(text, "%s", indent);
    add_plain(text, sentence, UINT32_MAX);
    text_printf(text, "\n");
}

static void add_source_line(const struct study *study, const struct study_line *lines, uint32_t line, struct text *text)
{
    const struct spill_report *report = &study->trials[0].report;
    const uint32_t scale = max_u32(report->peak_pressure, register_count(report)), pressure = lines[line].pressure;
    const uint32_t length = divide_up(pressure * BAR_COLUMNS, scale);
    const uint32_t fitting = pressure <= register_count(report) ? length : register_count(report) * BAR_COLUMNS / scale;
    text_printf(text, "%c%5u %4u ", line == peak_line(report) ? '>' : ' ', line, pressure);
    for (uint32_t column = 0; column < BAR_COLUMNS; column++)
        text_append(text, column < fitting ? "#" : column < length ? "!" : " ", 1);
    text_printf(text, " | ");
    const char *source = study->source.items[line - 1];
    add_plain(text, source + strspn(source, " \t"), SOURCE_COLUMNS);
    text_printf(text, "\n");
}

/* The lines with code that are nearest to the peak. */
static void add_source(const struct study *study, struct text *text)
{
    const uint32_t peak = peak_line(&study->trials[0].report);
    if (peak == 0 || peak > study->source.count)
        return;
    const struct study_line *lines = study_by_line(study, &study->trials[0], text->arena);
    uint32_t first = peak, last = peak;
    for (uint32_t shown = 1; shown < SOURCE_LINES && (first > 1 || last < study->source.count);) {
        const bool upwards = last == study->source.count || (first > 1 && peak - first <= last - peak);
        shown += lines[upwards ? --first : ++last].pressure > 0;
    }
    text_printf(text, "\n  line live (! does not fit)\n");
    for (uint32_t line = first; line <= last; line++)
        if (lines[line].pressure)
            add_source_line(study, lines, line, text);
}

static void add_live(const struct study_trial *trial, struct text *text)
{
    uint32_t rest = trial->report.peak_pressure;
    text_printf(text, "\nLive at the peak:");
    for (uint32_t i = 0; i < min_u32(trial->live.count, LISTED); i++) {
        const struct report_variable *variable = &trial->report.variables.items[trial->live.items[i]];
        text_printf(text, "%s ", i ? "," : "");
        add_plain(text, words_for_variable(variable, text->arena), NAME_COLUMNS);
        text_printf(text, " %u", variable->at_peak);
        rest -= variable->at_peak;
    }
    if (rest)
        text_printf(text, ", others %u", rest);
    text_printf(text, "%s\n", trial->live.count ? "" : " nothing");
}

static void add_spilled(const struct study_trial *trial, struct text *text)
{
    text_printf(text, "\nIn memory (%s):\n  %-*s spills  fills  executed  why\n", words_for_policy(trial), NAME_COLUMNS,
                "variable");
    for (uint32_t i = 0; i < min_u32(trial->spilled.count, LISTED); i++) {
        const struct report_variable *variable = &trial->report.variables.items[trial->spilled.items[i]];
        text_printf(text, "  ");
        const uint32_t width = add_plain(text, words_for_variable(variable, text->arena), NAME_COLUMNS);
        text_printf(text, "%*s %6u %6u ", (int)(NAME_COLUMNS - width), "", variable->spills, variable->fills);
        if (trial->issued)
            text_printf(text, "%9" PRIu64, trial->accesses[trial->spilled.items[i]]);
        else
            text_printf(text, "%9s", "-");
        add_sentence(text, "  ", words_for_reason(variable, text->arena));
    }
    if (trial->spilled.count > LISTED)
        text_printf(text, "  and %u more, which --html lists\n", trial->spilled.count - LISTED);
}

void render_for_terminal(const struct study *study, struct text *text)
{
    const struct study_trial *trial = &study->trials[0];
    add_plain(text, study->name, UINT32_MAX);
    add_sentence(text, ": ", words_for_setting(trial, text->arena));
    add_sentence(text, "", words_for_peak(study, trial, text->arena));
    add_sentence(text, "", words_for_traffic(study, trial, text->arena));
    add_source(study, text);
    add_live(trial, text);
    if (trial->spilled.count)
        add_spilled(trial, text);
    for (uint32_t a = 0; a < trial->report.arrays.count; a++)
        add_sentence(text, a ? "  " : "\nArrays in scratch:\n  ",
                     words_for_array(&trial->report.arrays.items[a], text->arena));
    const string_list advice = words_for_advice(trial, text->arena);
    for (uint32_t a = 0; a < advice.count; a++)
        add_sentence(text, a ? "" : "\n", advice.items[a]);
}

static void add_profile_row(const struct profile_line *line, const struct profile_figures *total, struct text *text)
{
    const struct profile_figures *figures = &line->figures;
    const uint32_t share = profile_percent(profile_slots(figures), profile_slots(total));
    const uint32_t length = (share * SHARE_COLUMNS + 50) / 100;
    const uint32_t issuing = (profile_percent(figures->executed, profile_slots(figures)) * length + 50) / 100;
    text_printf(text, "%6.0u %10" PRIu64 " %10" PRIu64 " %10" PRIu64 " %10" PRIu64 " %3u%% ", line->line,
                figures->executed, profile_stalls(figures), figures->bytes_read, figures->bytes_written, share);
    for (uint32_t column = 0; column < SHARE_COLUMNS; column++)
        text_append(text, column < issuing ? "#" : column < length ? "." : " ", 1);
    text_printf(text, " | ");
    add_plain(text, line->source, SOURCE_COLUMNS);
    text_printf(text, "\n");
}

void render_profile_for_terminal(const struct study *study, struct text *text)
{
    const struct study_trial *trial = &study->trials[0];
    const struct profile profile = profile_by_line(study, trial, text->arena);
    add_plain(text, study->name, UINT32_MAX);
    add_sentence(text, ": ", words_for_setting(trial, text->arena));
    if (!trial->executed) {
        text_printf(text, "The script never runs it.\n");
        return;
    }
    add_sentence(text, "", profile_words_for_totals(trial, &profile, text->arena));
    add_sentence(text, "", profile_words_for_bound(trial, &profile, text->arena));
    text_printf(text, "\n%6s %10s %10s %10s %10s %-15s | ", "line", "executed", "stalls", "bytes read", "written",
                "time (. stalls)");
    add_sentence(text, "", study->path);
    for (uint32_t i = 0; i < profile.lines.count; i++)
        add_profile_row(&profile.lines.items[i], &profile.total, text);
    text_printf(text, "%6s %10" PRIu64 " %10" PRIu64 " %10" PRIu64 " %10" PRIu64 "\n", "total", profile.total.executed,
                profile_stalls(&profile.total), profile.total.bytes_read, profile.total.bytes_written);
}
