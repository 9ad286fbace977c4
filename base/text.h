/* A string that grows in an arena. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/list.h"

/* Start one as `{ .arena = arena }`. */
struct text {
    struct arena *arena;
    LIST_OF(char) bytes; /* terminated, once anything has been added; the terminator is not counted */
};

void text_append(struct text *text, const char *bytes, size_t length);

/* The firmware's C library lacks %zu, %jd, %td and %a. */
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);

/* Valid until the text next grows. */
static inline const char *text_string(const struct text *text)
{
    return text->bytes.items ? text->bytes.items : "";
}

#endif
