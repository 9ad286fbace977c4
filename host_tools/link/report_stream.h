/* Cuts the bytes that the firmware prints into the lines of its report. */
#ifndef HOST_TOOLS_LINK_REPORT_STREAM_H
#define HOST_TOOLS_LINK_REPORT_STREAM_H

#include "harness/report/tap.h"
#include "host_tools/link/link.h"

/* Start one as `{ .reader = reader }`. */
struct report_stream {
    const struct report_reader *reader;
    bool started; /* what comes before the report is the boot firmware's chatter, and is dropped */
    bool bailed_out;
    char last_line[160]; /* the start of the latest line */
    uint32_t length;
    char line[TAP_LINE_BYTES]; /* so far; the rest of a longer one is dropped */
};

void report_stream_add(struct report_stream *stream, const char *bytes, size_t count);

/* Delivers a last line that has no end. */
void report_stream_flush(struct report_stream *stream);

/* Whether it is an `ok` or a `not ok` line, and what such a line says. */
bool report_is_result(const char *line);
uint32_t report_result_number(const char *line);
enum tap_verdict report_result_verdict(const char *line);

static inline bool starts_with(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0;
}

#endif
