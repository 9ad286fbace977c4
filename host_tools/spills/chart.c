/* Three panels over one axis of steps: the pressure, the spills and fills, and the map of the registers. */
#include "host_tools/spills/render.h"
#include "host_tools/spills/words.h"
#include "qpu/instruction.h"

/* In the units of the view box. */
enum {
    LEFT = 64,
    PLOT_WIDTH = 1100,
    WIDTH = LEFT + PLOT_WIDTH + 8,
    PRESSURE_TOP = 22,
    PRESSURE_HEIGHT = 140,
    PRESSURE_BOTTOM = PRESSURE_TOP + PRESSURE_HEIGHT,
    TRACK_HEIGHT = 13,
    LOOP_TOP = PRESSURE_BOTTOM + 5,
    SPILL_TOP = LOOP_TOP + TRACK_HEIGHT,
    FILL_TOP = SPILL_TOP + TRACK_HEIGHT,
    MAP_TOP = FILL_TOP + TRACK_HEIGHT + 6,
    ROW_HEIGHT = 4,
    LABELLED_ROWS = 8,
    AXIS_HEIGHT = 20,
    AXIS_LABELS = 10,
};

/* What is narrower than this cannot be seen, and would only make the page of a long kernel large. */
static const double least_width = 0.05;

const char *render_colour(const struct study_trial *trial, uint32_t variable)
{
    static const char *const classes[] = { "c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7" };
    /* The variables that matter most, those at the peak, get colours that differ. */
    for (uint32_t i = 0; i < min_u32(trial->live.count, COUNT_OF(classes)); i++)
        if (trial->live.items[i] == variable)
            return classes[i];
    return trial->report.variables.items[variable].name ? "named" : "unnamed";
}

static double x_of(const struct spill_report *report, uint32_t step)
{
    return LEFT + (double)PLOT_WIDTH * step / max_u32(report->steps.count, 1);
}

static double y_of(const struct spill_report *report, uint32_t pressure)
{
    return PRESSURE_BOTTOM - (double)PRESSURE_HEIGHT * pressure / max_u32(report->peak_pressure, 72);
}

static void add_label(struct text *text, double y, const char *prefix, const char *name)
{
    text_printf(text, "<text x='%d' y='%.1f' text-anchor='end'>%s%s</text>", LEFT - 6, y + 4, prefix, name);
}

static void add_area(const struct spill_report *report, uint32_t ceiling, const char *class, struct text *text)
{
    text_printf(text, "<path class='%s' d='M%d %d", class, LEFT, PRESSURE_BOTTOM);
    for (uint32_t s = 0, level = 0; s < report->steps.count; s++) {
        const uint32_t pressure = min_u32(report->steps.items[s].pressure, ceiling);
        if (pressure != level)
            text_printf(text, "H%.1fV%.1f", x_of(report, s), y_of(report, pressure));
        level = pressure;
    }
    text_printf(text, "H%dV%dZ'/>", LEFT + PLOT_WIDTH, PRESSURE_BOTTOM);
}

static void add_pressure(const struct spill_report *report, struct text *text)
{
    add_area(report, UINT32_MAX, "over", text);
    add_area(report, register_count(report), "fits", text);
    static const struct {
        uint32_t registers;
        const char *label, *meaning;
    } limits[] = { { 32, "32", "the file at four threads" }, { 64, "64", "the file at two threads" } };
    for (uint32_t l = 0; l < COUNT_OF(limits); l++) {
        const double y = y_of(report, limits[l].registers);
        text_printf(text, "<path class='limit' d='M%d %.1fh%d'/><text x='%d' y='%.1f'>%s</text>", LEFT, y, PLOT_WIDTH,
                    LEFT + 4, y - 3, limits[l].meaning);
        add_label(text, y, "", limits[l].label);
    }
    add_label(text, PRESSURE_BOTTOM - 4, "", "live");
    const double x = x_of(report, report->peak_step), y = y_of(report, report->peak_pressure);
    text_printf(
        text, "<circle class='peak' cx='%.1f' cy='%.1f' r='3'/><text class='peak' x='%.1f' y='%.1f' text-anchor='%s'>",
        x, y, x, y - 7, x > WIDTH / 2.0 ? "end" : "start");
    text_printf(text, peak_line(report) ? "peak: %u at line %u</text>" : "peak: %u</text>", report->peak_pressure,
                peak_line(report));
}

static void open_box(const struct spill_report *report, uint32_t first, uint32_t last, double y, double height,
                     double least, const char *class, struct text *text)
{
    const double x = x_of(report, first), width = x_of(report, last + 1) - x;
    text_printf(text, "<rect class='%s' x='%.2f' y='%.1f' width='%.2f' height='%.1f' data-line='%u'><title>", class, x,
                y, width > least ? width : least, height, report->steps.items[first].line);
}

static void close_box(uint32_t line, struct text *text)
{
    if (line)
        text_printf(text, ", line %u", line);
    text_printf(text, "</title></rect>\n");
}

static void add_tracks(const struct spill_report *report, struct text *text)
{
    const struct report_step *steps = report->steps.items;
    add_label(text, LOOP_TOP + TRACK_HEIGHT / 2.0 - 1, "", "loops");
    add_label(text, SPILL_TOP + TRACK_HEIGHT / 2.0 - 1, "", "spills");
    add_label(text, FILL_TOP + TRACK_HEIGHT / 2.0 - 1, "", "fills");
    for (uint32_t s = 0, first = 0; s < report->steps.count; s++) {
        if (steps[s].variable != REPORT_NONE) {
            const char *kind = steps[s].kind == RA_SPILL ? "spill" : "fill";
            open_box(report, s, s, steps[s].kind == RA_SPILL ? SPILL_TOP : FILL_TOP, TRACK_HEIGHT - 2, 1, kind, text);
            text_printf(text, "%s of ", kind);
            render_escaped(text, words_for_variable(&report->variables.items[steps[s].variable], text->arena));
            close_box(steps[s].line, text);
        }
        if (s + 1 < report->steps.count && steps[s + 1].loop_depth == steps[s].loop_depth)
            continue;
        if (steps[s].loop_depth) {
            open_box(report, first, s, LOOP_TOP, min_u32(3 * steps[s].loop_depth + 1, TRACK_HEIGHT - 2), 1, "loop",
                     text);
            text_printf(text, "loop depth %u", steps[s].loop_depth);
            close_box(steps[first].line, text);
        }
        first = s + 1;
    }
}

static void add_map(const struct study_trial *trial, struct text *text)
{
    const struct spill_report *report = &trial->report;
    for (uint32_t row = 0; row < register_count(report); row++)
        if (row < report->file_registers ? row % LABELLED_ROWS == 0 : row == report->file_registers)
            text_printf(text, "<text x='%d' y='%u' text-anchor='end'>%s%u</text>", LEFT - 6,
                        MAP_TOP + row * ROW_HEIGHT + 7, row < report->file_registers ? "rf" : "r",
                        row < report->file_registers ? row : 0);
    for (uint32_t t = 0; t < report->tenancies.count; t++) {
        const struct report_tenancy *tenancy = &report->tenancies.items[t];
        if (x_of(report, tenancy->last + 1) - x_of(report, tenancy->first) < least_width)
            continue;
        const bool in_file = tenancy->number < QPU_REGISTER_R0;
        const uint32_t number = in_file ? tenancy->number : tenancy->number - (uint32_t)QPU_REGISTER_R0;
        const uint32_t row = in_file ? number : report->file_registers + number;
        open_box(report, tenancy->first, tenancy->last, MAP_TOP + row * ROW_HEIGHT, ROW_HEIGHT - 0.6, 0,
                 render_colour(trial, tenancy->variable), text);
        text_printf(text, "%s%u: ", in_file ? "rf" : "r", number);
        render_escaped(text, words_for_variable(&report->variables.items[tenancy->variable], text->arena));
        close_box(report->steps.items[tenancy->first].line, text);
    }
}

void render_chart(const struct study_trial *trial, struct text *text)
{
    const struct spill_report *report = &trial->report;
    const uint32_t bottom = MAP_TOP + register_count(report) * ROW_HEIGHT;
    text_printf(text,
                "<svg viewBox='0 0 %d %u' role='img' aria-label='Pressure, spill code and registers over the program'>",
                WIDTH, bottom + AXIS_HEIGHT);
    add_pressure(report, text);
    add_tracks(report, text);
    add_map(trial, text);
    for (uint32_t label = 0; label < AXIS_LABELS && report->steps.count >= AXIS_LABELS; label++) {
        const uint32_t step = report->steps.count / AXIS_LABELS * label;
        if (report->steps.items[step].line)
            text_printf(text, "<path class='tick' d='M%.1f %uv16'/><text x='%.1f' y='%u'>line %u</text>",
                        x_of(report, step), bottom + 2, x_of(report, step) + 3, bottom + 15,
                        report->steps.items[step].line);
    }
    text_printf(text, "</svg>\n");
}
