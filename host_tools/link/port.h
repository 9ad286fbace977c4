/* The line to a board: a serial port, a pseudo-terminal or a TCP connection. */
#ifndef HOST_TOOLS_LINK_PORT_H
#define HOST_TOOLS_LINK_PORT_H

#include "base/error.h"

struct sp_port;

struct port {
    const char *name;
    int descriptor;
    struct sp_port *serial; /* NULL unless it is a real serial port */
    bool is_socket;         /* then the server at its other end sets the rate */
    uint32_t baud;
};

/* Opens "tcp:HOST:PORT" or a device, at the firmware's default rate. All of these fail with ERROR_IO. */
MUST_USE bool port_open(struct port *port, const char *name, struct error *error);

void port_close(struct port *port);

/* Waits until all that was written has left, then changes the rate. Not for a socket. */
MUST_USE bool port_set_baud(struct port *port, uint32_t baud, struct error *error);

MUST_USE bool port_write(struct port *port, const void *bytes, size_t count, struct error *error);

/* Reads what has come, waiting up to `wait_ms` for it. `count` is the room before, and what was read after. */
MUST_USE bool port_read(struct port *port, void *bytes, size_t *count, uint32_t wait_ms, struct error *error);

#endif
