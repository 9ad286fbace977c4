#include "host_tools/formats/scanner.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define BLANKS " \t\f\v"

/* The length of the backslash, blanks and newline that continue a line at `text`, or 0. */
static size_t continuation_length(const char *text)
{
    if (text[0] != '\\')
        return 0;
    const size_t length = 1 + strspn(text + 1, BLANKS);
    return text[length] == '\n' ? length + 1 : 0;
}

static void skip_blanks(struct scanner *scanner)
{
    for (;;) {
        scanner->next += strspn(scanner->next, BLANKS);
        const size_t length = continuation_length(scanner->next);
        if (length == 0)
            break;
        scanner->next += length;
        scanner->line++;
    }
    if (*scanner->next == '#')
        scanner->next = strchrnul(scanner->next, '\n');
}

void scan_past_line(struct scanner *scanner)
{
    scanner->next = strchrnul(scanner->next, '\n');
    if (*scanner->next) {
        scanner->next++;
        scanner->line += *scanner->next != '\0';
    }
}

bool scan_to_word(struct scanner *scanner)
{
    for (skip_blanks(scanner); *scanner->next == '\n'; skip_blanks(scanner))
        scan_past_line(scanner);
    return *scanner->next != '\0';
}

struct word scan_word(struct scanner *scanner)
{
    skip_blanks(scanner);
    const char *start = scanner->next;
    const size_t quoted = *start == '"' ? strcspn(start + 1, "\"\n") : 0;
    if (quoted && start[quoted + 1] == '"') {
        scanner->next += quoted + 2;
        return (struct word){ start + 1, (uint32_t)quoted };
    }
    size_t length = strcspn(start, BLANKS "\n#");
    if (length > 1 && continuation_length(start + length - 1))
        length--;
    scanner->next += length;
    return (struct word){ start, (uint32_t)length };
}

struct word scan_peek_word(const struct scanner *scanner)
{
    struct scanner ahead = *scanner;
    return scan_word(&ahead);
}

bool scan_keyword(struct scanner *scanner, const char *keyword)
{
    struct scanner ahead = *scanner;
    if (!word_is(scan_word(&ahead), keyword))
        return false;
    *scanner = ahead;
    return true;
}

bool scan_fail(const struct scanner *scanner, enum error_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    scanner->error->kind = kind;
    vsnprintf(scanner->error->message, sizeof scanner->error->message, format, arguments);
    va_end(arguments);
    return error_prefix(scanner->error, "%s:%u", scanner->path, scanner->line);
}

bool scan_fail_wanting(const struct scanner *scanner, const char *what, struct word found)
{
    if (found.length == 0)
        return scan_fail(scanner, ERROR_INVALID, "wanted %s, found the end of the %s", what,
                         *found.text ? "line" : "file");
    const bool hard_space = memmem(found.text, found.length, "\xc2\xa0", 2);
    return scan_fail(scanner, ERROR_INVALID, "wanted %s, found '" WORD_FORMAT "'%s", what, WORD_ARGUMENTS(found),
                     hard_space ? ", which has a no-break space in it" : "");
}

bool scan_needed_keyword(struct scanner *scanner, const char *keyword)
{
    const struct word word = scan_word(scanner);
    return word_is(word, keyword) || scan_fail_wanting(scanner, keyword, word);
}

bool scan_needed_word(struct scanner *scanner, const char *what, struct word *word)
{
    *word = scan_word(scanner);
    return word->length > 0 || scan_fail_wanting(scanner, what, *word);
}

bool scan_number(struct scanner *scanner, const char *what, uint32_t *number)
{
    const struct word word = scan_word(scanner);
    uint64_t value = 0;
    if (!word_integer(word, &value))
        return scan_fail_wanting(scanner, what, word);
    *number = (uint32_t)value;
    return value <= UINT32_MAX || scan_fail(scanner, ERROR_INVALID, WORD_FORMAT " does not fit in 32 bits, as %s must",
                                            WORD_ARGUMENTS(word), what);
}

bool scan_end_of_line(struct scanner *scanner)
{
    const struct word word = scan_word(scanner);
    return word.length == 0 || scan_fail_wanting(scanner, "the end of the line", word);
}

bool word_is(struct word word, const char *text)
{
    return strncmp(word.text, text, word.length) == 0 && text[word.length] == '\0';
}

bool word_is_among(struct word word, const char *list)
{
    for (; *list; list += strspn(list, " ")) {
        const size_t length = strcspn(list, " ");
        if (length == word.length && memcmp(list, word.text, length) == 0)
            return true;
        list += length;
    }
    return false;
}

bool word_take_prefix(struct word *word, const char *prefix)
{
    const uint32_t length = (uint32_t)strlen(prefix);
    if (word->length < length || memcmp(word->text, prefix, length) != 0)
        return false;
    word->text += length;
    word->length -= length;
    return true;
}

bool word_digits(struct word word, uint32_t base, uint64_t *number)
{
    static const char digits[] = "0123456789abcdef";
    *number = 0;
    for (uint32_t i = 0; i < word.length; i++) {
        const char *digit = memchr(digits, tolower((unsigned char)word.text[i]), base);
        if (!digit || __builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, digit - digits, number))
            return false;
    }
    return word.length > 0;
}

bool word_integer(struct word word, uint64_t *number)
{
    const bool hexadecimal = word_take_prefix(&word, "0x") || word_take_prefix(&word, "0X");
    return word_digits(word, hexadecimal ? 16 : 10, number);
}

bool word_real(struct word word, double *number)
{
    if (word.length == 0 || word.text[0] == '+' || strspn(word.text, "0123456789.eE+-") < word.length)
        return false;
    char *end;
    *number = strtod(word.text, &end);
    return end == word.text + word.length;
}

const char *word_string(struct word word, struct arena *arena)
{
    return arena_string(arena, word.text, word.length);
}
