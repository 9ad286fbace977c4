/* The HTML page. Without scripts it shows every allocator in turn; with them, one at a time. */
#include <inttypes.h>

#include "host_tools/spills/profile.h"
#include "host_tools/spills/render.h"
#include "host_tools/spills/words.h"
#include "qpu/assembly.h"

static const char style[] =
    ":root{color-scheme:light dark;--ink:#1d232b;--faint:#5d6875;--paper:#fff;--panel:#f4f6f8;--rule:#d5dbe1;"
    "--fits:#9dbfe0;--over:#e0614f;--fill:#1f7a5a;--spill:#c23b28;--mark:#ffe9a8;--grey:#ccd2d8}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e3e8ee;--faint:#9aa6b3;--paper:#14181d;--panel:#1d232b;"
    "--rule:#37414c;--fits:#3b6289;--fill:#55c9a0;--spill:#ff8b7a;--mark:#5a4a12;--grey:#39424c}}\n"
    "body{font:15px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--paper);max-width:1200px;"
    "margin:0 auto;padding:8px 20px 40px;overflow-wrap:anywhere}\n"
    "h2{margin:14px 0 8px;font-size:24px}h3{margin:18px 0 6px;font-size:16px}p{margin:4px 0}\n"
    ".faint,th{color:var(--faint);font-weight:400}.wide{overflow-x:auto}\n"
    "table{border-collapse:collapse;overflow-wrap:normal}td,th{padding:2px 18px 2px 0;text-align:right;"
    "vertical-align:baseline}th{border-bottom:1px solid var(--rule)}.words{text-align:left}\n"
    "button{font:inherit;color:inherit;background:var(--panel);border:1px solid var(--rule);border-radius:4px;"
    "width:72px;cursor:pointer}button[aria-pressed=true]{background:var(--ink);color:var(--paper)}\n"
    "svg{display:block;width:100%;min-width:760px}svg text{font-size:11px;fill:var(--faint)}"
    "svg .peak{fill:var(--ink);font-weight:600}rect{cursor:pointer}\n"
    ".fits{fill:var(--fits)}.over{fill:var(--over)}.loop{fill:var(--faint)}.tick{stroke:var(--rule)}"
    ".limit{stroke:var(--ink);stroke-dasharray:4 4;stroke-width:.7}\n"
    ".spill{fill:var(--spill);color:var(--spill)}.fill{fill:var(--fill);color:var(--fill)}\n"
    ".c0{--c:#4e79a7}.c1{--c:#f28e2b}.c2{--c:#59a14f}.c3{--c:#b07aa1}.c4{--c:#edc948}.c5{--c:#4bb5b0}"
    ".c6{--c:#ff9da7}.c7{--c:#9c755f}.named{--c:#8f99a4}.unnamed{--c:var(--grey)}\n"
    "rect:not(.spill,.fill,.loop){fill:var(--c)}.key{display:inline-block;margin-right:14px}"
    ".key:before{content:'';display:inline-block;width:10px;height:10px;margin-right:5px;background:var(--c)}\n"
    ".panes{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(440px,100%),1fr));gap:10px}\n"
    ".pane{position:relative;height:440px;overflow:auto;background:var(--panel);font:12px/1.5 monospace;"
    "white-space:pre;tab-size:4}.pane div{padding:0 6px;width:max-content;min-width:95%;cursor:pointer}"
    ".pane .on{background:var(--mark)}\n"
    ".bar{display:inline-block;width:70px;margin:0 6px}.bar b{display:inline-block;height:9px;background:var(--fits)}"
    ".bar b+b{background:var(--over)}\n"
    ".time tr[data-line]{cursor:pointer}.time .bar{width:160px;white-space:nowrap}.code{font:12px "
    "monospace;white-space:pre}\n";

static const char script[] =
    "function select(trial, line, except) {\n"
    "  for (const pane of trial.querySelectorAll('.pane')) {\n"
    "    pane.querySelectorAll('.on').forEach(row => row.classList.remove('on'));\n"
    "    const rows = pane.querySelectorAll(`[data-line='${line}']`);\n"
    "    rows.forEach(row => row.classList.add('on'));\n"
    "    if (rows.length && pane !== except) pane.scrollTop = rows[0].offsetTop - pane.clientHeight / 3;\n"
    "  }\n"
    "}\n"
    "function show(button) {\n"
    "  for (const other of button.closest('table').querySelectorAll('button')) {\n"
    "    other.setAttribute('aria-pressed', other === button);\n"
    "    document.getElementById(other.value).hidden = other !== button;\n"
    "  }\n"
    "  const trial = document.getElementById(button.value);\n"
    "  select(trial, trial.dataset.peak);\n"
    "}\n"
    "document.addEventListener('click', ({ target }) => {\n"
    "  const row = target.closest('[data-line]'), pane = target.closest('.pane');\n"
    "  if (target.matches('button')) show(target);\n"
    "  else if (row) select(row.closest('article'), row.dataset.line, pane);\n"
    "});\n"
    "for (const section of document.querySelectorAll('section')) {\n"
    "  const first = section.querySelector('button');\n"
    "  if (first) show(first);\n"
    "}\n";

void render_escaped(struct text *text, const char *plain)
{
    for (uint32_t length; *plain; plain += max_u32(length, 1)) {
        length = tap_printable_length(plain);
        if (strchr("<>&\t", *plain))
            text_printf(text, "&#%d;", *plain);
        else
            text_append(text, length ? plain : "?", max_u32(length, 1));
    }
}

static void add_element(struct text *text, const char *open, const char *plain, const char *close)
{
    text_printf(text, "%s", open);
    render_escaped(text, plain);
    text_printf(text, "%s", close);
}

static void add_executed_cell(const struct study_trial *trial, uint64_t count, struct text *text)
{
    if (trial->issued)
        text_printf(text, "<td>%" PRIu64, count);
    else
        text_printf(text, "<td>-");
}

static void add_comparison(const struct study *study, uint32_t number, struct text *text)
{
    text_printf(text,
                "<div class=wide><table><tr><th class=words>allocator<th>threads<th>peak<th>instructions<th>spills"
                "<th>fills<th>scratch bytes<th>executed: instructions<th>spills<th>fills<th>cycles\n");
    for (uint32_t t = 0; t < study->trial_count; t++) {
        const struct study_trial *trial = &study->trials[t];
        const struct kernel *kernel = &trial->kernel;
        const char *name = ra_allocator_name(trial->allocator);
        if (!trial->compiled) {
            text_printf(text, "<tr><td class=words>%s", name);
            add_element(text, "<td class='words faint' colspan=10>", trial->error.message, "\n");
            continue;
        }
        text_printf(text, "<tr><td class=words><button value=%s%u>%s</button><td>%u<td>%u<td>%u<td>%u<td>%u<td>%u",
                    name, number, name, kernel->threads, trial->report.peak_pressure, kernel->code_count,
                    kernel->statistics.spills, kernel->statistics.fills, kernel->scratch_bytes);
        add_executed_cell(trial, trial->executed, text);
        add_executed_cell(trial, trial->counts.executed_spills, text);
        add_executed_cell(trial, trial->counts.executed_fills, text);
        add_executed_cell(trial, trial->profile.cycles, text);
    }
    text_printf(text, "</table></div>\n");
}

static void add_key(const struct study_trial *trial, uint32_t variable, struct text *text)
{
    text_printf(text, "<span class='key %s'>", render_colour(trial, variable));
    render_escaped(text, words_for_variable(&trial->report.variables.items[variable], text->arena));
}

static void add_variables(const struct study_trial *trial, struct text *text)
{
    const struct report_variable *variables = trial->report.variables.items;
    text_printf(text, "<p><span class=faint>Live at the peak:</span> ");
    for (uint32_t i = 0; i < trial->live.count; i++) {
        add_key(trial, trial->live.items[i], text);
        text_printf(text, " <span class=faint>%u</span></span>\n", variables[trial->live.items[i]].at_peak);
    }
    if (!trial->spilled.count)
        return;
    text_printf(text,
                "<h3>In memory <span class=faint>(%s)</span></h3><div class=wide><table><tr><th class=words>variable"
                "<th>spills<th>fills<th>executed<th class=words>why\n",
                words_for_policy(trial));
    for (uint32_t i = 0; i < trial->spilled.count; i++) {
        const uint32_t v = trial->spilled.items[i];
        text_printf(text, "<tr><td class=words>");
        add_key(trial, v, text);
        text_printf(text, "</span><td>%u<td>%u", variables[v].spills, variables[v].fills);
        add_executed_cell(trial, trial->accesses[v], text);
        add_element(text, "<td class=words>", words_for_reason(&variables[v], text->arena), "\n");
    }
    text_printf(text, "</table></div>\n");
}

static void add_source(const struct study *study, const struct study_trial *trial, struct text *text)
{
    const struct study_line *lines = study_by_line(study, trial, text->arena);
    const uint32_t room = register_count(&trial->report), scale = max_u32(trial->report.peak_pressure, room);
    uint32_t first = 1, last = study->source.count;
    while (first <= last && !lines[first].pressure)
        first++;
    while (last > first && !lines[last].pressure)
        last--;
    if (first > last)
        return;
    text_printf(text, "<div class='pane source'>");
    for (uint32_t line = first; line <= last; line++) {
        const uint32_t pressure = lines[line].pressure, fitting = min_u32(pressure, room);
        text_printf(text,
                    "<div data-line=%u title='%u spills, %u fills'><span class=faint>%4u</span><span class=bar>"
                    "<b style='width:%u%%'></b><b style='width:%u%%'></b></span><span class=faint>%3.0u</span> ",
                    line, lines[line].spills, lines[line].fills, line, 100 * fitting / scale,
                    100 * (pressure - fitting) / scale, pressure);
        add_element(text, "", study->source.items[line - 1], "</div>");
    }
    text_printf(text, "</div>\n");
}

/* The disassembler pads its columns more than a pane has room for. */
static void squeeze_spaces(char *line)
{
    char *end = line;
    for (const char *next = line; *next; next++)
        if (next[0] != ' ' || next[1] != ' ')
            *end++ = *next;
    *end = '\0';
}

static void add_assembly(const struct study_trial *trial, struct text *text)
{
    static const char *const marks[] = { [MARK_NONE] = "", [MARK_SPILL] = "spill", [MARK_FILL] = "fill" };
    const struct kernel *kernel = &trial->kernel;
    text_printf(text, "<div class='pane assembly'>");
    for (uint32_t index = 0; index < kernel->code_count; index++) {
        char line[QPU_TEXT_BYTES];
        qpu_disassemble(kernel->version, kernel->code[index], line);
        squeeze_spaces(line);
        const char *mark = marks[kernel->marks[index]];
        text_printf(text, "<div data-line=%u class='%s'><span class=faint>%5u", trial->report.lines[index], mark,
                    index);
        if (trial->issued)
            text_printf(text, " %5" PRIu64 "&times;", trial->issued[index]);
        text_printf(text, "</span> %-5s ", mark);
        add_element(text, "", line, "</div>");
    }
    text_printf(text, "</div>\n");
}

static void add_profile(const struct study *study, const struct study_trial *trial, struct text *text)
{
    const struct profile profile = profile_by_line(study, trial, text->arena);
    uint64_t most = 0;
    for (uint32_t i = 0; i < profile.lines.count; i++)
        most = profile_slots(&profile.lines.items[i].figures) > most ? profile_slots(&profile.lines.items[i].figures)
                                                                     : most;
    text_printf(text, "<h3>Time <span class=faint>(blue: instructions; red: stalls)</span></h3>");
    add_element(text, "<p>", profile_words_for_totals(trial, &profile, text->arena), "\n");
    add_element(text, "<p>", profile_words_for_bound(trial, &profile, text->arena), "\n");
    text_printf(text, "<div class=wide><table class=time><tr><th>line<th>executed<th>stalls<th>bytes "
                      "read<th>written<th>time<th><th class=words>source\n");
    for (uint32_t index = 0; index < profile.lines.count; index++) {
        const struct profile_line *line = &profile.lines.items[index];
        const struct profile_figures *figures = &line->figures;
        text_printf(text,
                    "<tr data-line=%u><td>%.0u<td>%" PRIu64 "<td>%" PRIu64 "<td>%" PRIu64 "<td>%" PRIu64 "<td>%u%%"
                    "<td class=words><span class=bar><b style='width:%u%%'></b><b style='width:%u%%'></b></span>",
                    line->line, line->line, figures->executed, profile_stalls(figures), figures->bytes_read,
                    figures->bytes_written, profile_percent(profile_slots(figures), profile_slots(&profile.total)),
                    profile_percent(figures->executed, most), profile_percent(profile_stalls(figures), most));
        add_element(text, "<td class='words code'>", line->source, "\n");
    }
    text_printf(text, "</table></div>\n");
}

static void add_trial(const struct study *study, const struct study_trial *trial, uint32_t number, struct text *text)
{
    struct arena *arena = text->arena;
    text_printf(text, "<article id=%s%u data-peak=%u>", ra_allocator_name(trial->allocator), number,
                peak_line(&trial->report));
    add_element(text, "<h3>", words_for_setting(trial, arena), "</h3>\n");
    add_element(text, "<p>", words_for_peak(study, trial, arena), " ");
    add_element(text, "", words_for_traffic(study, trial, arena), "<p>");
    const string_list advice = words_for_advice(trial, arena);
    for (uint32_t a = 0; a < advice.count; a++)
        add_element(text, "", advice.items[a], "\n");
    text_printf(text, "<div class=wide>");
    render_chart(trial, text);
    text_printf(text, "</div>");
    add_variables(trial, text);
    for (uint32_t a = 0; a < trial->report.arrays.count; a++)
        add_element(text, a ? "<p>" : "<h3>Arrays in scratch</h3><p>",
                    words_for_array(&trial->report.arrays.items[a], arena), "\n");
    if (trial->executed)
        add_profile(study, trial, text);
    text_printf(text, "<h3>Source and assembly <span class=faint>(click a line here or a box above)</span></h3>"
                      "<div class=panes>");
    add_source(study, trial, text);
    add_assembly(trial, text);
    text_printf(text, "</div></article>\n");
}

void render_page(const char *title, const struct study *studies, uint32_t count, struct text *text)
{
    text_printf(text, "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>"
                      "<meta name=viewport content='width=device-width,initial-scale=1'>");
    add_element(text, "<title>Spills and time of ", title, "</title>\n");
    text_printf(text, "<style>\n%s</style>\n", style);
    for (uint32_t k = 0; k < count; k++) {
        add_element(text, "<section><h2>", studies[k].name, "</h2>\n");
        add_comparison(&studies[k], k, text);
        for (uint32_t t = 0; t < studies[k].trial_count; t++)
            if (studies[k].trials[t].compiled)
                add_trial(&studies[k], &studies[k].trials[t], k, text);
        text_printf(text, "</section>\n");
    }
    text_printf(text,
                "<p class=faint>Executed counts come from qpurig's model of the GPU.\n<script>\n%s</script></html>\n",
                script);
}
