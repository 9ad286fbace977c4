#include "host_tools/formats/results.h"

#include "host_tools/formats/scanner.h"
#include "host_tools/link/report_stream.h"

#include <stdlib.h>

/* Undoes the report's escapes, up to the first `end` that has none. */
static const char *unescape(const char *text, char end, struct arena *arena, const char **rest)
{
    char *plain = arena_zeroed(arena, strlen(text) + 1, 1), *next = plain;
    while (*text && *text != end) {
        uint64_t byte;
        if (text[0] == '\\' && text[1] == 'x' && word_digits((struct word){ text + 2, 2 }, 16, &byte)) {
            *next++ = (char)byte;
            text += 4;
        } else {
            text += text[0] == '\\' && text[1];
            *next++ = *text++;
        }
    }
    if (end == '#' && *text && next > plain && next[-1] == ' ')
        next[-1] = '\0';
    *rest = text;
    return plain;
}

static struct result *add_result(struct results *results, enum tap_verdict verdict, const char *name)
{
    LIST_PUSH(results->arena, &results->list,
              (struct result){ .verdict = verdict, .name = name, .label = name, .log = "" });
    results->totals[verdict]++;
    return &results->list.items[results->list.count - 1];
}

static void read_result_line(struct results *results, const char *line, uint64_t now_us)
{
    const char *rest = line + strcspn(line, "0123456789");
    rest += strspn(rest, "0123456789");
    if (!strncmp(rest, " - ", 3))
        rest += 3;
    struct result *result =
        add_result(results, report_result_verdict(line), unescape(rest, '#', results->arena, &rest));
    result->elapsed_us = now_us - results->latest_us;
    results->latest_us = now_us;
    const uint32_t index = report_result_number(line) + results->labels.count - results->plan - 1;
    if (index < results->labels.count && starts_with(results->labels.items[index], result->name)) {
        result->label = results->labels.items[index];
        results->next_test = index + 1;
    }
}

static void read_block_line(struct results *results, const char *line)
{
    const char *colon = strstr(line, ": "), *rest;
    if (line[0] == ' ' || !colon)
        return;
    const struct option_setting figure = { .name = arena_string(results->arena, line, (size_t)(colon - line)),
                                           .value = colon[2] == '"'
                                                        ? unescape(colon + 3, '"', results->arena, &rest)
                                                        : arena_string(results->arena, colon + 2, strlen(colon + 2)) };
    LIST_PUSH(results->arena, &results->list.items[results->list.count - 1].figures, figure);
}

/* A result's log runs from its announcement to the next one, and so includes any register dump behind its block. */
static void add_to_log(struct results *results, const char *line, bool is_result)
{
    const bool announces =
        !strncmp(line, "# running ", strlen("# running ")) || !strncmp(line, "# done: ", strlen("# done: "));
    if (!results->log.arena || (results->log_is_owned && (announces || is_result))) {
        results->log = (struct text){ .arena = results->arena };
        results->log_is_owned = false;
    }
    text_printf(&results->log, "%s\n", line);
    results->log_is_owned |= is_result;
    if (results->log_is_owned)
        results->list.items[results->list.count - 1].log = text_string(&results->log);
}

void results_add_line(struct results *results, const char *line, uint64_t now_us)
{
    if (!results->latest_us)
        results->latest_us = now_us;
    const bool is_result = report_is_result(line);
    if (starts_with(line, "1.."))
        results->plan = (uint32_t)strtoul(line + strlen("1.."), NULL, 10);
    if (is_result)
        read_result_line(results, line, now_us);
    if (is_result || !strcmp(line, "  ..."))
        results->in_block = false;
    else if (!strcmp(line, "  ---"))
        results->in_block = results->list.count > 0;
    else if (results->in_block && !strncmp(line, "  ", 2))
        read_block_line(results, line + 2);
    add_to_log(results, line, is_result);
}

void results_add_missing(struct results *results, const char *message)
{
    for (; results->next_test < results->labels.count; results->next_test++) {
        struct result *result = add_result(results, VERDICT_FAIL, results->labels.items[results->next_test]);
        LIST_PUSH(results->arena, &result->figures, (struct option_setting){ "message", message });
    }
}

const char *result_figure(const struct result *result, const char *key)
{
    for (uint32_t i = 0; i < result->figures.count; i++)
        if (!strcmp(result->figures.items[i].name, key))
            return result->figures.items[i].value;
    return "";
}

bool result_is_test(const struct result *result)
{
    return result_figure(result, "rung")[0] == '\0';
}
