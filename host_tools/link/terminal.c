#include "host_tools/link/terminal.h"

#include "harness/console/console.h"
#include "harness/console/editor.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

enum {
    KEY_QUIT = CONTROL(']'),
    TYPED_BYTES = 8, /* at a time, so that the UART's FIFO holds them while it echoes */
    TYPING_PAUSE_US = 2000,
};

static bool type(struct port *port, const char *bytes, size_t count, struct error *error)
{
    for (size_t typed = 0; typed < count; typed += TYPED_BYTES) {
        if (!port_write(port, bytes + typed, count - typed < TYPED_BYTES ? count - typed : TYPED_BYTES, error))
            return false;
        usleep(TYPING_PAUSE_US);
    }
    return true;
}

static bool relay(struct port *port, int signals, struct error *error)
{
    struct pollfd sources[] = {
        { .fd = port->descriptor, .events = POLLIN },
        { .fd = STDIN_FILENO, .events = POLLIN },
        { .fd = signals, .events = POLLIN },
    };
    while (poll(sources, COUNT_OF(sources), -1) > 0 && !sources[2].revents) {
        char bytes[4096];
        size_t count = sizeof bytes;
        if (!port_read(port, bytes, &count, 0, error))
            return false;
        fwrite(bytes, 1, count, stdout);
        fflush(stdout);
        if (!sources[1].revents)
            continue;
        const ssize_t keys = read(STDIN_FILENO, bytes, sizeof bytes);
        if (keys <= 0 || memchr(bytes, KEY_QUIT, (size_t)keys))
            break;
        if (!type(port, bytes, (size_t)keys, error))
            return false;
    }
    return true;
}

/* A signal that would end us waits until the terminal has its modes back. */
bool terminal_attach(struct port *port, struct error *error)
{
    struct termios earlier;
    if (tcgetattr(STDIN_FILENO, &earlier) != 0)
        return error_set(error, ERROR_IO, "cannot set up the terminal: %s", strerror(errno));
    sigset_t endings, earlier_mask;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    sigprocmask(SIG_BLOCK, &endings, &earlier_mask);
    const int signals = signalfd(-1, &endings, SFD_CLOEXEC);

    struct termios raw = earlier;
    cfmakeraw(&raw);
    raw.c_oflag = earlier.c_oflag;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    const bool done = relay(port, signals, error);
    tcsetattr(STDIN_FILENO, TCSANOW, &earlier);
    putchar('\n');
    close(signals);
    sigprocmask(SIG_SETMASK, &earlier_mask, NULL);
    return done;
}

/* Prints all up to the next prompt, or nothing of it if `quietly`. */
static bool await_prompt(struct port *port, uint32_t silence_seconds, bool quietly, struct error *error)
{
    static const char prompt[] = "\n" CONSOLE_PROMPT;
    for (size_t matched = 0; prompt[matched];) {
        char byte;
        size_t count = 1;
        if (!port_read(port, &byte, &count, silence_seconds * 1000, error))
            return false;
        if (count == 0)
            return error_set(error, ERROR_TIMEOUT, "no prompt came on %s in %u s", port->name, silence_seconds);
        matched = byte == prompt[matched] ? matched + 1 : byte == prompt[0];
        if (!quietly && byte != '\r')
            putchar(byte);
    }
    return true;
}

bool terminal_play(struct port *port, uint32_t silence_seconds, struct error *error)
{
    bool going = type(port, &(char){ KEY_INTERRUPT }, 1, error) && await_prompt(port, silence_seconds, true, error);
    if (going)
        fputs(CONSOLE_PROMPT, stdout);
    char *line = NULL;
    for (size_t room = 0; going && getline(&line, &room, stdin) > 0;) {
        const size_t length = strcspn(line, "\r\n");
        line[length] = '\r';
        going = length < EDITOR_LINE_BYTES ||
                error_set(error, ERROR_IO, "the console takes lines of %u bytes at most", EDITOR_LINE_BYTES - 1);
        going = going && type(port, line, length + 1, error) && await_prompt(port, silence_seconds, false, error);
        fflush(stdout);
    }
    free(line);
    putchar('\n');
    return going;
}
