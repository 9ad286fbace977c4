#include "host_tools/link/port.h"

#include "hal/board/uart.h"

#include <errno.h>
#include <fcntl.h>
#include <libserialport.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <termios.h>
#include <unistd.h>

#define TCP_PREFIX "tcp:"

enum {
    CONNECT_SECONDS = 10,
    WRITE_MS = 10000,
};

static bool failed(const struct port *port, const char *action, struct error *error)
{
    return error_set(error, ERROR_IO, "cannot %s %s: %s%s", action, port->name, strerror(errno),
                     errno == EACCES ? "; serial ports mostly belong to the group dialout" : "");
}

static int connect_to(const struct addrinfo *address)
{
    const int descriptor = socket(address->ai_family, address->ai_socktype | SOCK_CLOEXEC, address->ai_protocol);
    const struct timeval limit = { .tv_sec = CONNECT_SECONDS };
    setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    if (connect(descriptor, address->ai_addr, address->ai_addrlen) == 0)
        return descriptor;
    const int cause = errno == EINPROGRESS ? ETIMEDOUT : errno;
    close(descriptor);
    errno = cause;
    return -1;
}

static bool open_socket(struct port *port, struct error *error)
{
    const char *start = port->name + strlen(TCP_PREFIX), *colon = strrchr(start, ':');
    char *rest = NULL;
    const long number = colon ? strtol(colon + 1, &rest, 10) : 0;
    if (!colon || colon == start || *rest || number < 1 || number > UINT16_MAX)
        return error_set(error, ERROR_IO, "%s is not of the form tcp:HOST:PORT, with a port from 1 to 65535",
                         port->name);
    const int brackets = start[0] == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - start) - 2 * brackets, start + brackets);
    struct addrinfo *addresses;
    const int status = getaddrinfo(host, colon + 1, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &addresses);
    if (status != 0)
        return error_set(error, ERROR_IO, "cannot find the host of %s: %s", port->name, gai_strerror(status));
    for (const struct addrinfo *address = addresses; address && port->descriptor < 0; address = address->ai_next)
        port->descriptor = connect_to(address);
    const bool connected = port->descriptor >= 0 || failed(port, "connect to", error);
    freeaddrinfo(addresses);
    return connected;
}

static bool open_serial_port(struct port *port, struct error *error)
{
    struct sp_port *serial = port->serial;
    if (sp_open(serial, SP_MODE_READ_WRITE) != SP_OK || sp_get_port_handle(serial, &port->descriptor) != SP_OK)
        return failed(port, "open", error);
    return (sp_set_bits(serial, 8) == SP_OK && sp_set_parity(serial, SP_PARITY_NONE) == SP_OK &&
            sp_set_stopbits(serial, 1) == SP_OK && sp_set_flowcontrol(serial, SP_FLOWCONTROL_NONE) == SP_OK) ||
           failed(port, "set up", error);
}

/* libserialport takes only devices that have hardware behind them, which QEMU's pseudo-terminal has not. */
static bool open_pseudo_terminal(struct port *port, const char *path, struct error *error)
{
    struct termios modes;
    port->descriptor = open(path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (port->descriptor < 0 || tcgetattr(port->descriptor, &modes) != 0)
        return failed(port, "open", error);
    cfmakeraw(&modes);
    return tcsetattr(port->descriptor, TCSANOW, &modes) == 0 || failed(port, "set up", error);
}

static bool open_device(struct port *port, struct error *error)
{
    char path[PATH_MAX];
    if (!realpath(port->name, path))
        return failed(port, "open", error);
    const bool is_serial = sp_get_port_by_name(path, &port->serial) == SP_OK;
    if (!is_serial && strncmp(path, "/dev/pts/", strlen("/dev/pts/")) != 0)
        return error_set(error, ERROR_IO, "%s is no serial port", port->name);
    if (!(is_serial ? open_serial_port(port, error) : open_pseudo_terminal(port, path, error)))
        return false;
    if (flock(port->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return error_set(error, ERROR_IO, "another program is using %s", port->name);
    return port_set_baud(port, UART_DEFAULT_BAUD, error);
}

bool port_open(struct port *port, const char *name, struct error *error)
{
    *port = (struct port){
        .name = name,
        .descriptor = -1,
        .is_socket = strncmp(name, TCP_PREFIX, strlen(TCP_PREFIX)) == 0,
        .baud = UART_DEFAULT_BAUD,
    };
    if (port->is_socket ? open_socket(port, error) : open_device(port, error))
        return true;
    port_close(port);
    return false;
}

void port_close(struct port *port)
{
    if (port->serial) {
        sp_close(port->serial);
        sp_free_port(port->serial);
    } else if (port->descriptor >= 0) {
        close(port->descriptor);
    }
}

bool port_set_baud(struct port *port, uint32_t baud, struct error *error)
{
    struct termios modes;
    const bool set = port->serial ? sp_drain(port->serial) == SP_OK && sp_set_baudrate(port->serial, (int)baud) == SP_OK
                                  : tcgetattr(port->descriptor, &modes) == 0 && cfsetspeed(&modes, baud) == 0 &&
                                        tcsetattr(port->descriptor, TCSANOW, &modes) == 0;
    if (set)
        port->baud = baud;
    return set || error_set(error, ERROR_IO, "%s cannot run at %u baud", port->name, baud);
}

static bool becomes_ready(const struct port *port, short events, uint32_t wait_ms)
{
    return poll(&(struct pollfd){ .fd = port->descriptor, .events = events }, 1, (int)wait_ms) > 0;
}

bool port_write(struct port *port, const void *bytes, size_t count, struct error *error)
{
    for (const char *next = bytes, *end = next + count; next < end;) {
        if (!becomes_ready(port, POLLOUT, WRITE_MS))
            return error_set(error, ERROR_IO, "%s takes no more bytes", port->name);
        const size_t left = (size_t)(end - next);
        const ssize_t written =
            port->is_socket ? send(port->descriptor, next, left, MSG_NOSIGNAL) : write(port->descriptor, next, left);
        if (written < 0 && errno != EAGAIN)
            return failed(port, "write to", error);
        next += written > 0 ? written : 0;
    }
    return true;
}

bool port_read(struct port *port, void *bytes, size_t *count, uint32_t wait_ms, struct error *error)
{
    const size_t room = *count;
    *count = 0;
    if (!becomes_ready(port, POLLIN, wait_ms))
        return true;
    const ssize_t got = read(port->descriptor, bytes, room);
    if (got == 0)
        return error_set(error, ERROR_IO, "%s was closed at the other end", port->name);
    *count = got > 0 ? (size_t)got : 0;
    return got > 0 || errno == EAGAIN || failed(port, "read from", error);
}
