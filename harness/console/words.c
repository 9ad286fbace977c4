#include "harness/console/words.h"

#include "base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static size_t separator_length(const char *text)
{
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        return strlen(BYTE_ORDER_MARK);
    return *text && (uint8_t)*text <= ' ';
}

string_list words_split(const char *line, struct arena *arena)
{
    string_list words = { 0 };
    while (*line) {
        struct text word = { .arena = arena };
        for (bool quoted = false; *line && (quoted || !separator_length(line)); line++) {
            if (*line == '"')
                quoted = !quoted;
            else
                text_append(&word, line, 1);
        }
        if (word.bytes.count)
            LIST_PUSH(arena, &words, text_string(&word));
        line += separator_length(line);
    }
    return words;
}
