#include "host_tools/run/listener.h"

#include "host_tools/data/mismatch.h"
#include "host_tools/link/report_stream.h"
#include "host_tools/support/host.h"

#include <stdio.h>

struct hearing {
    struct listener *listener;
    const char *line;
};

static const char *picture_stem(const char *folder, const char *label, struct arena *arena)
{
    struct text stem = { .arena = arena };
    text_printf(&stem, "%s/%s", folder, label);
    for (char *slash = stem.bytes.items + strlen(folder) + 1; (slash = strchr(slash, '/'));)
        *slash = '_';
    return text_string(&stem);
}

static bool save_test(struct listener *listener, uint32_t index, struct error *error)
{
    const struct test *test = &listener->tests->items[index];
    const struct data_receiver *receiver = &listener->receiver;
    const char *folder = listener->picture_folder;
    return buffer_files_save(&listener->files, test, receiver, receiver->arena, error) &&
           (!folder ||
            mismatch_save_pictures(picture_stem(folder, listener->results.labels.items[index], receiver->arena), test,
                                   receiver, receiver->arena, error));
}

/* A test's buffers come before its result. */
static void save_buffers(struct listener *listener)
{
    struct error error;
    if (listener->receiver.parcels.count && listener->results.next_test &&
        !save_test(listener, listener->results.next_test - 1, &error) && listener->unsaved.kind == ERROR_NONE)
        listener->unsaved = error;
    data_receiver_clear(&listener->receiver);
}

static bool hear(void *context, struct error *error)
{
    (void)error;
    struct listener *listener = ((struct hearing *)context)->listener;
    const char *line = ((struct hearing *)context)->line;
    if (data_receiver_take_line(&listener->receiver, line))
        return true;
    if (!listener->brief)
        puts(line);
    results_add_line(&listener->results, line, listener->clock_us ? listener->clock_us : host_now_us());
    if (listener->brief)
        brief_take_line(listener->brief, line);
    if (report_is_result(line))
        save_buffers(listener);
    return true;
}

void listener_take_line(void *context, const char *line)
{
    struct hearing hearing = { context, line };
    struct listener *listener = context;
    if (listener->broken.kind == ERROR_NONE)
        (void)!arena_guard(listener->results.arena, hear, &hearing, &listener->broken);
    else if (!listener->brief)
        puts(line);
    if (line[0] != ' ' || !strcmp(line, "  ..."))
        fflush(stdout);
}
