#include "host_tools/formats/amber/parser.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void amber_warn(struct amber_parser *parser, const char *format, ...)
{
    string_list *warnings = &parser->test->warnings;
    if (warnings->count > AMBER_MAX_WARNINGS || parser->warned_line == parser->scanner.line)
        return;
    parser->warned_line = parser->scanner.line;
    char message[ERROR_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    struct text text = { .arena = parser->arena };
    text_printf(&text, "%s:%u: %s", parser->scanner.path, parser->scanner.line,
                warnings->count < AMBER_MAX_WARNINGS ? message : "the warnings from here on are left out");
    LIST_PUSH(parser->arena, warnings, text_string(&text));
}

bool amber_lacking(struct amber_parser *parser, struct word what, const char *need)
{
    return scan_fail(&parser->scanner, ERROR_UNSUPPORTED, WORD_FORMAT " needs %s, which qpurig does not support",
                     WORD_ARGUMENTS(what), need);
}

uint32_t amber_find_name(const struct amber_names *names, struct word name)
{
    uint32_t index = 0;
    while (index < names->list.count && !word_is(name, names->list.items[index]))
        index++;
    return index;
}

bool amber_read_new_name(struct amber_parser *parser, struct amber_names *names, const char **name)
{
    struct scanner *scanner = &parser->scanner;
    struct word word;
    if (!scan_needed_word(scanner, "a name", &word))
        return false;
    if (word.length > TEST_MAX_NAME_BYTES)
        return scan_fail(scanner, ERROR_TOO_LARGE, "the name has %u bytes; the limit is %u", word.length,
                         TEST_MAX_NAME_BYTES);
    if (amber_find_name(names, word) < names->list.count)
        return scan_fail(scanner, ERROR_INVALID, "there is already a %s '" WORD_FORMAT "'", names->kind,
                         WORD_ARGUMENTS(word));
    if (names->list.count == AMBER_MAX_NAMES)
        return scan_fail(scanner, ERROR_TOO_LARGE, "the limit is %u %ss", AMBER_MAX_NAMES, names->kind);
    *name = word_string(word, parser->arena);
    LIST_PUSH(parser->arena, &names->list, *name);
    return true;
}

bool amber_read_known_name(struct amber_parser *parser, const struct amber_names *names, uint32_t *index)
{
    const struct word word = scan_word(&parser->scanner);
    *index = amber_find_name(names, word);
    if (*index < names->list.count)
        return true;
    if (word.length == 0)
        return scan_fail(&parser->scanner, ERROR_INVALID, "wanted the name of a %s, found the end of the line",
                         names->kind);
    return scan_fail(&parser->scanner, ERROR_INVALID, "no %s '" WORD_FORMAT "' is declared above", names->kind,
                     WORD_ARGUMENTS(word));
}

bool amber_block_goes_on(struct amber_parser *parser, const struct scanner *opening, const char *block, bool *failed)
{
    *failed = !scan_to_word(&parser->scanner);
    if (*failed)
        return scan_fail(opening, ERROR_INVALID, "this %s has no END", block);
    return !scan_keyword(&parser->scanner, "END");
}

bool amber_read_choice(struct amber_parser *parser, const char *const *choices, uint32_t *index)
{
    const struct word word = scan_word(&parser->scanner);
    for (*index = 0; choices[*index]; ++*index)
        if (word_is(word, choices[*index]))
            return true;
    struct text all = { .arena = parser->arena };
    for (uint32_t i = 0; choices[i]; i++)
        text_printf(&all, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    *index = 0;
    return scan_fail_wanting(&parser->scanner, text_string(&all), word);
}

bool amber_read_switch(struct amber_parser *parser, bool *on)
{
    static const char *const states[] = { "on", "off", NULL };
    uint32_t state = 0;
    const bool done = amber_read_choice(parser, states, &state);
    *on = state == 0;
    return done;
}

bool amber_read_count(struct amber_parser *parser, uint32_t *count)
{
    static const char what[] = "a whole number of at least 1";
    const struct word word = scan_peek_word(&parser->scanner);
    return scan_number(&parser->scanner, what, count) &&
           (*count > 0 || scan_fail_wanting(&parser->scanner, what, word));
}

bool amber_read_real(struct amber_parser *parser, float *real)
{
    struct amber_number number;
    if (!amber_parse_number(parser, scan_word(&parser->scanner), &number))
        return false;
    *real = (float)number.real;
    return isfinite(*real) || scan_fail_wanting(&parser->scanner, "a finite number", number.word);
}

bool amber_read_named_file(struct amber_parser *parser, const char **path, struct file_contents *contents)
{
    struct scanner *scanner = &parser->scanner;
    struct word name;
    if (!scan_needed_word(scanner, "the name of a file", &name))
        return false;
    if (!parser->reads_files || word_is(name, "-"))
        return scan_fail(scanner, ERROR_INVALID, "the file '" WORD_FORMAT "' may not be read", WORD_ARGUMENTS(name));
    *path = path_beside(scanner->path, word_string(name, parser->arena), parser->arena);
    return file_read(*path, parser->arena, contents, scanner->error) ||
           error_prefix(scanner->error, "%s:%u", scanner->path, scanner->line);
}
