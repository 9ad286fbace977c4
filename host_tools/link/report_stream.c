#include "host_tools/link/report_stream.h"

#include <stdio.h>
#include <stdlib.h>

bool report_is_result(const char *line)
{
    return starts_with(line, "ok ") || starts_with(line, "not ok ");
}

uint32_t report_result_number(const char *line)
{
    return (uint32_t)strtoul(strstr(line, "ok ") + strlen("ok "), NULL, 10);
}

/* A # in a name has a backslash before it, never a space. */
enum tap_verdict report_result_verdict(const char *line)
{
    return starts_with(line, "not ok ") ? VERDICT_FAIL : strstr(line, " # SKIP") ? VERDICT_SKIP : VERDICT_PASS;
}

void report_stream_flush(struct report_stream *stream)
{
    if (stream->length == 0)
        return;
    const char *line = stream->line;
    stream->line[stream->length] = '\0';
    stream->length = 0;
    snprintf(stream->last_line, sizeof stream->last_line, "%.*s", (int)sizeof stream->last_line - 1, line);
    stream->bailed_out |= starts_with(line, "Bail out!");
    stream->started |= stream->bailed_out || starts_with(line, "TAP version") || starts_with(line, "# CPU exception");
    if (stream->started)
        stream->reader->line(stream->reader->context, line);
}

void report_stream_add(struct report_stream *stream, const char *bytes, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (bytes[index] == '\n')
            report_stream_flush(stream);
        else if (bytes[index] != '\r' && bytes[index] != '\0' && stream->length + 1 < sizeof stream->line)
            stream->line[stream->length++] = bytes[index];
    }
}
