/* A buffer's bytes as comments of the report, so that they reach the host from wherever the test ran:
 *
 *     # sending buffer 2, bytes: 4104
 *     # = 00000001 ff0000ff*1024 3f800000
 *
 * The number is the buffer's in its test. Words are little-endian, and the last may be filled up with zeros. */
#ifndef HARNESS_REPORT_CONTENTS_H
#define HARNESS_REPORT_CONTENTS_H

#include "harness/report/tap.h"

#define CONTENTS_HEADING "sending buffer %u, bytes: %u"
#define CONTENTS_FAILED_COMMAND "sending the images of command %u" /* before them, if it has failed */
#define CONTENTS_LINE_START "="

void contents_send(struct tap *tap, uint32_t buffer, const uint8_t *bytes, uint32_t size);

#endif
