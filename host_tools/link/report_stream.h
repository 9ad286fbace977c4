/* Cuts the bytes that the firmware prints into the lines of its report. */
#ifndef HOST_TOOLS_LINK_REPORT_STREAM_H
#define HOST_TOOLS_LINK_REPORT_STREAM_H

#include "base/text.h"
#include "host_tools/link/link.h"

/* Start one as `{ .reader = reader, .line.arena = arena }`. */
struct report_stream {
    const struct report_reader *reader;
    struct text line; /* so far */
    bool started;     /* what comes before the report is the boot firmware's chatter, and is dropped */
    bool bailed_out;
    char last_line[160]; /* the start of the latest line that was not empty */
};

void report_stream_add(struct report_stream *stream, const char *bytes, size_t count);

/* Delivers a last line that has no end. */
void report_stream_flush(struct report_stream *stream);

#endif
