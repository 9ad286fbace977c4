/* The verbs that only talk to a board: `console` and `chainload`. */
#include "host_tools/link/images.h"
#include "host_tools/link/session.h"
#include "host_tools/link/terminal.h"
#include "host_tools/support/files.h"
#include "host_tools/verbs/verb.h"

#include <stdio.h>
#include <unistd.h>

enum {
    DEFAULT_SILENCE_SECONDS = 60,
    LONGEST_SILENCE_SECONDS = 86400,
};

#define ON_FLAG                                                                                                        \
    {                                                                                                                  \
        "on", 0, "WHERE", "a serial device, or tcp:HOST:PORT"                                                          \
    }
#define WAIT_FLAG                                                                                                      \
    {                                                                                                                  \
        "wait", 0, "SECONDS", "give up on a board that is silent for this long; 60 by default"                         \
    }

/* Complains if it fails. */
static bool read_link_options(const struct invocation *invocation, struct link_options *options)
{
    *options = (struct link_options){ .on = flag_value(invocation, "on"), .silence_seconds = DEFAULT_SILENCE_SECONDS };
    if (!options->on || !strcmp(options->on, "qemu") || !strcmp(options->on, "host")) {
        complain_of_usage(invocation->verb, "%s needs --on DEVICE or --on tcp:HOST:PORT", invocation->verb->name);
        return false;
    }
    return flag_number(invocation, "baud", INT32_MAX, &options->baud) &&
           flag_number(invocation, "wait", LONGEST_SILENCE_SECONDS, &options->silence_seconds);
}

static void show_line(void *context, const char *line)
{
    if (*(const bool *)context)
        puts(line);
}

static enum exit_status console(const struct invocation *invocation)
{
    struct link_options options;
    if (!read_link_options(invocation, &options))
        return STATUS_TROUBLE;
    const struct report_reader chatter = { .line = show_line, .context = &(bool){ false } };
    struct session session;
    struct error error;
    if (!session_open(&session, &options, &chatter, &error))
        return complain_of(&error);
    bool done;
    if (isatty(STDIN_FILENO)) {
        complain("connected to %s; Enter gives a prompt, and Ctrl-] quits", options.on);
        done = terminal_attach(&session.port, &error);
    } else {
        done = session_greet(&session, &error);
        if (done)
            session_leave(&session);
        done = done && terminal_play(&session.port, options.silence_seconds, &error);
    }
    port_close(&session.port);
    return done ? STATUS_PASSED : complain_of(&error);
}

static const char *image_for(const struct session *session)
{
    return session->traits & LINK_IS_VIRT ? IMAGE_VIRT : session->traits & LINK_HAS_V3D_71 ? IMAGE_PI5 : IMAGE_PI4;
}

/* The file that the user names, or else this build's image for the board that answers. */
static bool choose_image(const struct invocation *invocation, struct session *session, struct file_contents *image,
                         struct error *error)
{
    const char *path = invocation->operands.count ? invocation->operands.items[0] : NULL;
    if (!path &&
        !(session_greet(session, error) && file_of_product(image_for(session), invocation->arena, &path, error)))
        return false;
    return file_read(path, invocation->arena, image, error) &&
           (link_is_image(image->bytes, image->size) ||
            error_set(error, ERROR_IO, "%s is no image: it lacks the arm64 header", path));
}

static enum exit_status chainload(const struct invocation *invocation)
{
    struct link_options options;
    if (!read_link_options(invocation, &options))
        return STATUS_TROUBLE;
    bool started = false;
    const struct report_reader chatter = { .line = show_line, .context = &started };
    struct session session;
    struct file_contents image;
    struct error error;
    if (!session_open(&session, &options, &chatter, &error))
        return complain_of(&error);
    started = choose_image(invocation, &session, &image, &error) &&
              session_upload(&session, image.bytes, image.size, &error) &&
              session_request(&session, FRAME_BOOT, 0, &error);
    const bool waits = started && !flag_value(invocation, "detach");
    const bool done =
        started && (!waits || session_greet(&session, &error) || error_prefix(&error, "after starting the image"));
    if (done && waits)
        session_leave(&session);
    port_close(&session.port);
    if (!done)
        return complain_of(&error);
    if (waits)
        printf("the new image is at its console, on %s\n", session.banner);
    return STATUS_PASSED;
}

const struct verb verb_console = {
    .name = "console",
    .usage = "--on DEVICE|tcp:HOST:PORT",
    .summary = "talk to a board's console",
    .description =
        "Joins the terminal to the firmware's console; Ctrl-] quits. If standard input is no terminal, each of\n"
        "its lines is a command, and the answers go to standard output.\n",
    .flags = (const struct flag[]){ ON_FLAG, WAIT_FLAG, { 0 } },
    .run = console,
};

const struct verb verb_chainload = {
    .name = "chainload",
    .usage = "--on DEVICE|tcp:HOST:PORT [IMAGE]",
    .summary = "send a new image to a board, and start it",
    .description =
        "Sends IMAGE, or else this qpurig's own image for that board, and starts it in place of the running\n"
        "firmware. The card stays as it is, so the next reset brings the old image back.\n",
    .flags =
        (const struct flag[]){
            ON_FLAG,
            { "baud", 0, "N", "the serial rate once connected" },
            WAIT_FLAG,
            { "detach", 0, NULL, "do not wait for the new image to answer; it then runs its suite" },
            { 0 },
        },
    .max_operands = 1,
    .run = chainload,
};
