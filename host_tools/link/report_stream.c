#include "host_tools/link/report_stream.h"

#include <stdio.h>

enum {
    LONGEST_LINE = 1024 * 1024
};

static bool starts_with(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0;
}

void report_stream_flush(struct report_stream *stream)
{
    if (stream->line.bytes.count == 0)
        return;
    const char *line = text_string(&stream->line);
    snprintf(stream->last_line, sizeof stream->last_line, "%s", line);
    stream->bailed_out |= starts_with(line, "Bail out!");
    stream->started |= stream->bailed_out || starts_with(line, "TAP version") || starts_with(line, "# CPU exception");
    if (stream->started)
        stream->reader->line(stream->reader->context, line);
    stream->line.bytes.count = 0;
}

void report_stream_add(struct report_stream *stream, const char *bytes, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (bytes[index] == '\n' && stream->line.bytes.count == 0 && stream->started)
            stream->reader->line(stream->reader->context, "");
        if (bytes[index] == '\n' || stream->line.bytes.count == LONGEST_LINE)
            report_stream_flush(stream);
        if (bytes[index] != '\n' && bytes[index] != '\r' && bytes[index] != '\0')
            text_append(&stream->line, &bytes[index], 1);
    }
}
