#include "host_tools/run/brief.h"

#include "host_tools/formats/tables.h"
#include "host_tools/link/report_stream.h"
#include "host_tools/support/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define INDENT "      "

enum {
    MOST_NAME_COLUMNS = 40
};

static const struct {
    const char *word, *colour;
} verdicts[VERDICT_COUNT] = {
    [VERDICT_PASS] = { "pass", "\033[32m" },
    [VERDICT_FAIL] = { "FAIL", "\033[1;31m" },
    [VERDICT_SKIP] = { "skip", "\033[33m" },
};

/* Each is shown if the test has it. */
static const struct {
    const char *key;
    int columns;
} main_figures[] = { { "threads", 1 }, { "executed", 9 }, { "cycles", 9 }, { "spills", 4 }, { "fills", 4 } };

/* Each gets a line of its own. */
static const struct {
    const char *key, *heading;
} details[] = {
    { "message", "" },
    { "mismatches", "wrong values: " },
    { "likely_cause", "likely cause: " },
    { "first_model_warning", "warning: " },
};

struct brief brief_start(const struct results *results)
{
    const char *terminal = getenv("TERM"), *no_colour = getenv("NO_COLOR");
    struct brief brief = {
        .results = results,
        .on_terminal = isatty(STDOUT_FILENO) && !(terminal && !strcmp(terminal, "dumb")),
        .start_us = host_now_us(),
        .running.arena = results->arena,
        .remarks.arena = results->arena,
    };
    brief.coloured = brief.on_terminal && !(no_colour && *no_colour);
    size_t longest = 0;
    for (uint32_t i = 0; i < results->labels.count; i++)
        longest = strlen(results->labels.items[i]) > longest ? strlen(results->labels.items[i]) : longest;
    brief.name_columns = longest < MOST_NAME_COLUMNS ? (int)longest : MOST_NAME_COLUMNS;
    return brief;
}

static void clear_progress(struct brief *brief)
{
    if (brief->shows_progress)
        fputs("\r\033[K", stdout);
    brief->shows_progress = false;
}

/* A terminal shows it for every test, in place; a log gets a line only when a test is slow. */
static void show_progress(struct brief *brief, bool slow)
{
    if (!slow && !brief->on_terminal)
        return;
    clear_progress(brief);
    printf("[%u/%u] %.*s", brief->shown + 1, brief->plan, MOST_NAME_COLUMNS, text_string(&brief->running));
    if (slow)
        printf(": still running after %.0f s", (double)(host_now_us() - brief->test_start_us) / 1e6);
    fputs(brief->on_terminal ? "" : "\n", stdout);
    brief->shows_progress = brief->on_terminal;
}

static void show_remarks(struct brief *brief)
{
    clear_progress(brief);
    fwrite(text_string(&brief->remarks), 1, brief->remarks.bytes.count, stdout);
    brief->remarks.bytes.count = 0;
}

/* Escaped, since users' text could hold a terminal's control codes. */
static const char *printable(const char *plain, struct arena *arena)
{
    struct text text = { .arena = arena };
    tables_add_printable(&text, plain);
    return text_string(&text);
}

static void show_result(struct brief *brief, const struct result *result)
{
    struct arena *arena = arena_child(brief->results->arena);
    clear_progress(brief);
    printf("%s%s%s  %-*s  %s", brief->coloured ? verdicts[result->verdict].colour : "", verdicts[result->verdict].word,
           brief->coloured ? "\033[0m" : "", brief->name_columns, printable(result->label, arena),
           result_figure(result, "device"));
    for (size_t i = 0; i < COUNT_OF(main_figures); i++) {
        const char *figure = result_figure(result, main_figures[i].key);
        if (*figure && result->verdict == VERDICT_PASS)
            printf("  %*s %s", main_figures[i].columns, figure, main_figures[i].key);
    }
    putchar('\n');
    for (size_t i = 0; i < COUNT_OF(details); i++)
        if (*result_figure(result, details[i].key))
            printf(INDENT "%s%s\n", details[i].heading, printable(result_figure(result, details[i].key), arena));
    const char *compared = strstr(result->log, "\n    different_words: ");
    if (compared)
        printf(INDENT "words that differ from the model's: %lu\n", strtoul(strchr(compared, ':') + 1, NULL, 10));
    arena_destroy(arena);
}

/* A result is whole at the end of its block, or when a line follows that belongs to no block. */
static void show_new_results(struct brief *brief)
{
    if (brief->shown == brief->results->list.count)
        return;
    while (brief->shown < brief->results->list.count)
        show_result(brief, &brief->results->list.items[brief->shown++]);
    show_remarks(brief);
    brief->running.bytes.count = 0;
}

static void take_comment(struct brief *brief, const char *comment)
{
    const bool on_model =
        brief->shown && !strcmp(result_figure(&brief->results->list.items[brief->shown - 1], "device"), "model");
    brief->in_dump = (on_model && starts_with(comment, "the GPU's registers")) || (brief->in_dump && comment[0] == ' ');
    if (brief->in_dump)
        return;
    if (starts_with(comment, "running ")) {
        brief->running.bytes.count = 0;
        text_printf(&brief->running, "%s", comment + strlen("running "));
        brief->test_start_us = host_now_us();
        show_progress(brief, false);
    } else if (!strcmp(comment, "still running")) {
        show_progress(brief, true);
    } else if (!starts_with(comment, "done: ") && !strstr(comment, " - MESA_SHADER_")) {
        text_printf(&brief->remarks, "%s%s\n", brief->shown || brief->running.bytes.count ? INDENT : "", comment);
        if (brief->running.bytes.count == 0)
            show_remarks(brief);
    }
}

void brief_take_line(struct brief *brief, const char *line)
{
    if (report_is_result(line) || (line[0] == ' ' && strcmp(line, "  ...") != 0))
        return;
    show_new_results(brief);
    if (starts_with(line, "1.."))
        brief->plan = (uint32_t)strtoul(line + strlen("1.."), NULL, 10);
    else if (starts_with(line, "# "))
        take_comment(brief, line + strlen("# "));
    else if (starts_with(line, "Bail out!")) /* the command gives the cause */
        show_remarks(brief);
}

void brief_finish(struct brief *brief)
{
    const struct results *results = brief->results;
    show_new_results(brief);
    show_remarks(brief);
    printf("\n%u passed, %u failed, %u skipped, in %.1f s\n", results->totals[VERDICT_PASS],
           results->totals[VERDICT_FAIL], results->totals[VERDICT_SKIP],
           (double)(host_now_us() - brief->start_us) / 1e6);
    for (uint32_t i = 0; i < results->list.count; i++)
        if (results->list.items[i].verdict == VERDICT_FAIL)
            printf("failed: %s\n", printable(results->list.items[i].label, results->arena));
}
