/* A line editor for any terminal: it echoes only text, backspaces and spaces. */
#ifndef HARNESS_CONSOLE_EDITOR_H
#define HARNESS_CONSOLE_EDITOR_H

#include "base/common.h"

#define CONTROL(letter) ((letter)&0x1f)

enum {
    KEY_INTERRUPT = CONTROL('C'),
    EDITOR_LINE_BYTES = 256,
    EDITOR_HISTORY = 16,
};

/* Fill in the first two fields and zero the rest. */
struct editor {
    void (*echo)(void *context, const char *bytes, size_t count);
    void *context;

    char line[EDITOR_LINE_BYTES];
    uint32_t length, cursor; /* in bytes of UTF-8 */
    char history[EDITOR_HISTORY][EDITOR_LINE_BYTES];
    uint32_t remembered, recalled; /* lines ever entered, and how far back the shown one is */
    enum {
        ESCAPE_NONE,
        ESCAPE_BEGUN,
        ESCAPE_SEQUENCE
    } escape;
    uint8_t escape_digit, previous;
};

/* Takes one byte. When that ends a line, returns the line, which lasts until the next call; else NULL. Ctrl-C ends the
 * line as an empty one. The caller prints the line's end and the prompt. */
const char *editor_take(struct editor *editor, uint8_t byte);

#endif
