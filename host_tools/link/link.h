/* Runs a suite in the firmware, wherever that is: in QEMU, behind a serial port or behind a TCP port. */
#ifndef HOST_TOOLS_LINK_LINK_H
#define HOST_TOOLS_LINK_LINK_H

#include "base/arena.h"
#include "qpu/version.h"

/* Receives the report as it arrives, one line at a time, without the line's end. */
struct report_reader {
    void (*line)(void *context, const char *line);
    void *context;
};

struct link_options {
    const char *on;           /* "qemu", "tcp:HOST:PORT" or the path of a serial device */
    enum qpu_version version; /* QEMU boots the Pi 5 image's twin for QPU_V71, else the Pi 4 image */
    uint32_t baud;            /* of a serial port, once connected; 0 for the default */
    uint32_t silence_seconds; /* the firmware is lost when it sends nothing for this long */
};

/* Runs the packed suite. The report starts at its `TAP version` line.
 *
 * Succeeds when the firmware came to the end of the report, whatever its tests did: the caller reads the verdicts from
 * the lines. Fails with ERROR_IO if the firmware cannot be reached or started, with ERROR_TIMEOUT if it falls silent,
 * and with ERROR_DEVICE if it bailed out or ended early. No process is left behind, even if the caller is killed. */
MUST_USE bool link_run(const struct link_options *options, const void *suite, size_t suite_bytes,
                       const struct report_reader *reader, struct arena *arena, struct error *error);

#endif
