#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

/* Lengthens the text and returns where the new bytes go. */
static char *extend(struct text *text, size_t length)
{
    const uint32_t start = text->bytes.count;
    if (length >= UINT32_MAX - start)
        arena_uninitialised(text->arena, SIZE_MAX, 1); /* too long to count: leave as for any exhaustion */
    LIST_RESERVE(text->arena, &text->bytes, start + (uint32_t)length + 1);
    text->bytes.count = start + (uint32_t)length;
    text->bytes.items[text->bytes.count] = '\0';
    return text->bytes.items + start;
}

void text_append(struct text *text, const char *bytes, size_t length)
{
    if (length)
        memcpy(extend(text, length), bytes, length);
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length <= 0)
        return;
    char *place = extend(text, (size_t)length);
    va_start(arguments, format);
    vsnprintf(place, (size_t)length + 1, format, arguments);
    va_end(arguments);
}
