/* Splits the text of a script or a job into lines of words. `#` starts a comment, a backslash at the end of a line
 * continues it, and double quotes keep a word with spaces together. */
#ifndef HOST_TOOLS_FORMATS_SCANNER_H
#define HOST_TOOLS_FORMATS_SCANNER_H

#include "base/arena.h"

/* Not terminated. It is empty at the end of a line. */
struct word {
    const char *text;
    uint32_t length;
};

/* For messages: "'" WORD_FORMAT "'" with WORD_ARGUMENTS(word). */
#define WORD_FORMAT "%.*s"
#define WORD_ARGUMENTS(word) (int)min_u32((word).length, 80), (word).text

struct scanner {
    const char *path;
    const char *next; /* in terminated text whose lines end with a newline */
    uint32_t line;
    struct error *error;
};

/* Moves over blanks, comments and line ends to the next word. Returns false at the end of the text. */
bool scan_to_word(struct scanner *scanner);

/* The next word of this line. */
struct word scan_word(struct scanner *scanner);
struct word scan_peek_word(const struct scanner *scanner);

/* Takes the next word of this line if it is `keyword`. */
bool scan_keyword(struct scanner *scanner, const char *keyword);

/* Moves to the start of the next line. */
void scan_past_line(struct scanner *scanner);

/* Each of these fails with "PATH:LINE: cause". `what` names the thing that is wanted, with its article. */
bool scan_fail(const struct scanner *scanner, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);
bool scan_fail_wanting(const struct scanner *scanner, const char *what, struct word found);
MUST_USE bool scan_needed_keyword(struct scanner *scanner, const char *keyword);
MUST_USE bool scan_needed_word(struct scanner *scanner, const char *what, struct word *word);
MUST_USE bool scan_number(struct scanner *scanner, const char *what, uint32_t *number);
MUST_USE bool scan_end_of_line(struct scanner *scanner);

bool word_is(struct word word, const char *text);

/* Whether it is one of the words in `list`, which has a space between each two. */
bool word_is_among(struct word word, const char *list);

/* Drops `prefix` from the word, if it starts with that. */
bool word_take_prefix(struct word *word, const char *prefix);

/* Digits alone in `base`, which is 10 or 16, up to 64 bits. */
bool word_digits(struct word word, uint32_t base, uint64_t *number);

/* Decimal, or hexadecimal after 0x. */
bool word_integer(struct word word, uint64_t *number);

/* A decimal number, with any minus sign, point and exponent. It may overflow to an infinity. */
bool word_real(struct word word, double *number);

const char *word_string(struct word word, struct arena *arena);

#endif
