/* Writes the lines of a TAP report. It allocates nothing, so that it can report that memory ran out, and it escapes
 * all text, so that no name or message can break a line's syntax. */
#ifndef HARNESS_REPORT_TAP_H
#define HARNESS_REPORT_TAP_H

#include "harness/run/platform.h"

enum {
    TAP_LINE_BYTES = 4096 /* longer lines are cut short */
};

enum tap_verdict {
    VERDICT_PASS,
    VERDICT_FAIL,
    VERDICT_SKIP,
    VERDICT_COUNT,
};

/* Start one as `{ .platform = platform }`. */
struct tap {
    const struct platform *platform;
    uint32_t number; /* of the latest result */
    uint32_t totals[VERDICT_COUNT];
    uint64_t latest_line_us;
    uint32_t depth;   /* of the YAML block */
    bool starts_item; /* the next key opens an item of a list */
    uint32_t length;
    char line[TAP_LINE_BYTES];
};

/* "pass", "fail" or "skip". */
const char *tap_verdict_name(enum tap_verdict verdict);

/* The version line, which also starts the count again. */
void tap_begin(struct tap *tap);
void tap_plan(struct tap *tap, uint32_t count);
void tap_comment(struct tap *tap, const char *format, ...) PRINTF_LIKE(2, 3);

/* The comment that ends a whole report. */
void tap_totals(struct tap *tap);

void tap_bail_out(struct tap *tap, const char *reason);

/* The next `ok` or `not ok` line. `reason` is that of a skip. */
void tap_result(struct tap *tap, enum tap_verdict verdict, const char *name, const char *reason);

/* Shows that the board lives: feeds its watchdog, and prints a comment if nothing was printed for some seconds. */
void tap_keep_alive(struct tap *tap);

/* The YAML block that may directly follow a result. */
void yaml_begin(struct tap *tap);
void yaml_end(struct tap *tap);
void yaml_number(struct tap *tap, const char *key, uint64_t value);
void yaml_text(struct tap *tap, const char *key, const char *text);

/* For our own words and numbers, which need no quotes. */
void yaml_plain(struct tap *tap, const char *key, const char *format, ...) PRINTF_LIKE(3, 4);

/* A mapping or a list under `key`. It must not stay empty. In a list, `yaml_item` starts each item, a mapping. */
void yaml_open_mapping(struct tap *tap, const char *key);
void yaml_close_mapping(struct tap *tap);
void yaml_open_list(struct tap *tap, const char *key);
void yaml_item(struct tap *tap);
void yaml_close_list(struct tap *tap);

/* The length of the well-formed, printable UTF-8 character that `text` starts with, or 0. */
uint32_t tap_printable_length(const char *text);

#endif
