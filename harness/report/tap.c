#include "harness/report/tap.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    QUIET_US = 5000000,
    MESSAGE_BYTES = 1024,
    CLOSING_BYTES = 8, /* kept free, so that a line that is cut short still gets its closing quote */
};

const char *tap_verdict_name(enum tap_verdict verdict)
{
    static const char *const names[] = { [VERDICT_PASS] = "pass", [VERDICT_FAIL] = "fail", [VERDICT_SKIP] = "skip" };
    return names[verdict];
}

uint32_t tap_printable_length(const char *text)
{
    static const uint32_t least[] = { [1] = 0x20, [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };
    const uint8_t *bytes = (const uint8_t *)text;
    if ((bytes[0] & 0xc0) == 0x80 || bytes[0] >= 0xf8)
        return 0;
    const uint32_t length = bytes[0] < 0x80 ? 1 : bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & (0xffu >> length);
    for (uint32_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fu);
    }
    const bool breaks_line = code == 0x2028 || code == 0x2029;
    const bool no_character = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
    return code < least[length] || code == 0x7f || breaks_line || no_character ? 0 : length;
}

static void add(struct tap *tap, const char *format, ...) PRINTF_LIKE(2, 3);
static void add(struct tap *tap, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(tap->line + tap->length, sizeof tap->line - tap->length, format, arguments);
    va_end(arguments);
    tap->length = min_u32(tap->length + (length > 0 ? (uint32_t)length : 0), sizeof tap->line - 1);
}

/* Puts a backslash before each of `special`, and writes what cannot be printed as \xNN. */
static void add_escaped(struct tap *tap, const char *text, const char *special)
{
    while (*text && tap->length + CLOSING_BYTES < sizeof tap->line) {
        const uint32_t length = tap_printable_length(text);
        if (length == 0) {
            add(tap, "\\x%02x", (uint8_t)*text++);
            continue;
        }
        if (strchr(special, *text))
            tap->line[tap->length++] = '\\';
        memcpy(tap->line + tap->length, text, length);
        tap->length += length;
        text += length;
    }
}

static void send(struct tap *tap)
{
    tap->line[tap->length] = '\0';
    tap->length = 0;
    tap->platform->print_line(tap->platform->context, tap->line);
    tap->latest_line_us = tap->platform->now_us(tap->platform->context);
}

void tap_begin(struct tap *tap)
{
    tap->number = 0;
    memset(tap->totals, 0, sizeof tap->totals);
    add(tap, "TAP version 13");
    send(tap);
}

void tap_plan(struct tap *tap, uint32_t count)
{
    add(tap, "1..%u%s", count, count ? "" : " # SKIP no test to run");
    send(tap);
}

void tap_comment(struct tap *tap, const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    add(tap, "# ");
    add_escaped(tap, message, "");
    send(tap);
}

void tap_totals(struct tap *tap)
{
    tap_comment(tap, "done: %u passed, %u failed, %u skipped", tap->totals[VERDICT_PASS], tap->totals[VERDICT_FAIL],
                tap->totals[VERDICT_SKIP]);
}

void tap_bail_out(struct tap *tap, const char *reason)
{
    add(tap, "Bail out! ");
    add_escaped(tap, reason, "");
    send(tap);
}

void tap_result(struct tap *tap, enum tap_verdict verdict, const char *name, const char *reason)
{
    tap->totals[verdict]++;
    add(tap, "%s %u - ", verdict == VERDICT_FAIL ? "not ok" : "ok", ++tap->number);
    add_escaped(tap, name, "\\#");
    if (verdict == VERDICT_SKIP) {
        add(tap, " # SKIP ");
        add_escaped(tap, reason, "");
    }
    send(tap);
}

void tap_keep_alive(struct tap *tap)
{
    const struct platform *platform = tap->platform;
    if (platform->keep_alive)
        platform->keep_alive(platform->context);
    if (tap->depth == 0 && platform->now_us(platform->context) - tap->latest_line_us > QUIET_US)
        tap_comment(tap, "still running");
}

void yaml_begin(struct tap *tap)
{
    tap->depth = 1;
    add(tap, "  ---");
    send(tap);
}

void yaml_end(struct tap *tap)
{
    tap->depth = 0;
    add(tap, "  ...");
    send(tap);
}

static void add_key(struct tap *tap, const char *key)
{
    add(tap, "%*s%s%s:", (int)(tap->depth - tap->starts_item) * 2, "", tap->starts_item ? "- " : "", key);
    tap->starts_item = false;
}

void yaml_number(struct tap *tap, const char *key, uint64_t value)
{
    yaml_plain(tap, key, "%llu", (unsigned long long)value);
}

void yaml_text(struct tap *tap, const char *key, const char *text)
{
    add_key(tap, key);
    add(tap, " \"");
    add_escaped(tap, text, "\\\"");
    add(tap, "\"");
    send(tap);
}

void yaml_plain(struct tap *tap, const char *key, const char *format, ...)
{
    char value[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    add_key(tap, key);
    add(tap, " %s", value);
    send(tap);
}

void yaml_open_mapping(struct tap *tap, const char *key)
{
    add_key(tap, key);
    send(tap);
    tap->depth++;
}

void yaml_close_mapping(struct tap *tap)
{
    tap->depth--;
}

void yaml_open_list(struct tap *tap, const char *key)
{
    yaml_open_mapping(tap, key);
    tap->depth++;
}

void yaml_item(struct tap *tap)
{
    tap->starts_item = true;
}

void yaml_close_list(struct tap *tap)
{
    tap->depth -= 2;
}
