/* `qpurig simulate`: this process plays the kernel and the GPU, and the command is its child. */
#include "host_tools/verbs/verb.h"

#include "host_tools/simulate/child.h"
#include "host_tools/simulate/journal.h"
#include "host_tools/support/files.h"
#include "shim/server/server.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Linux looks every 500 ms whether a job has moved, and so gives one up after 1000 at most. */
    DEFAULT_HANG_MS = 1000
};

struct simulation {
    const struct invocation *invocation;
    struct simulate_child child;
    struct simulate_journal journal;
    struct shim_folder folder;
    struct shim_server server;
};

static void job_ended(void *context, const struct shim_report *report)
{
    simulate_journal_add(&((struct simulation *)context)->journal, report);
}

/* The command waits for the job inside an ioctl, and can heed an interrupt only once that has returned. */
static bool interrupted(void *context)
{
    struct simulate_child *child = &((struct simulation *)context)->child;
    return simulate_child_has_ended(child) || child->disturbed;
}

/* Each buffer takes a descriptor. The command has started by now, and keeps the limit that it was given. */
static void allow_many_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static bool run_command(void *context, struct error *error)
{
    struct simulation *simulation = context;
    struct simulate_child *child = &simulation->child;
    const struct invocation *invocation = simulation->invocation;
    if (!simulate_child_start(child, &invocation->operands, simulation->folder.path, invocation->arena, error))
        return false;
    allow_many_descriptors();
    while (!simulate_child_has_ended(child)) {
        child->disturbed = false;
        shim_serve_next(&simulation->server, child->signals);
    }
    return true;
}

static bool simulate(struct simulation *simulation, const struct options *options, struct error *error)
{
    struct arena *arena = simulation->invocation->arena;
    struct shim_settings settings = { .model = options->model,
                                      .hang_ms = options->timeout_ms ? options->timeout_ms : DEFAULT_HANG_MS,
                                      .keeps_pages = simulation->journal.record_folder != NULL,
                                      .context = simulation,
                                      .job_ended = job_ended,
                                      .interrupted = interrupted };
    settings.model.version = options->compile.version;
    struct shim_server *server = &simulation->server;
    *server = (struct shim_server){ .folder = &simulation->folder, .arena = arena };
    if (!shim_kernel_start(&settings, arena, &server->kernel, error))
        return false;
    bool done = simulate_child_prepare(&simulation->child, error) &&
                shim_folder_make(options->compile.version, arena, &simulation->folder, error);
    if (done) {
        done = arena_guard(arena, run_command, simulation, error);
        shim_server_stop(server);
        shim_folder_remove(&simulation->folder);
    }
    shim_kernel_stop(server->kernel);
    return done;
}

static bool make_record_folder(const char *path, struct error *error)
{
    struct stat status;
    if (mkdir(path, 0777) == 0 ||
        (errno == EEXIST && stat(path, &status) == 0 && S_ISDIR(status.st_mode) && access(path, W_OK) == 0))
        return true;
    return error_set(error, ERROR_IO, "cannot record in %s: %s", path, strerror(errno == EEXIST ? ENOTDIR : errno));
}

static enum exit_status run(const struct invocation *invocation)
{
    /* These flags of the verb's own read their values as `run` does. */
    static const char *const borrowed[] = { "timeout", "model-qpus", "model-seed" };
    struct options options = invocation->options;
    struct error error;
    for (size_t i = 0; i < COUNT_OF(borrowed); i++) {
        const struct option_setting setting = { borrowed[i], flag_value(invocation, borrowed[i]) };
        if (setting.value && !options_set(&options, setting, invocation->arena, &error))
            return complain_of_usage(&verb_simulate, "--%s", error.message);
    }
    if (invocation->operands.count == 0)
        return complain_of_usage(&verb_simulate, "simulate needs a command");
    if (!output_is_safe(invocation, "tsv"))
        return STATUS_TROUBLE;

    const char *tsv = flag_value(invocation, "tsv");
    struct simulation simulation = { .invocation = invocation,
                                     .journal = { .arena = invocation->arena,
                                                  .version = options.compile.version,
                                                  .record_folder = flag_value(invocation, "record"),
                                                  .keeps_rows = tsv != NULL } };
    const struct simulate_journal *journal = &simulation.journal;
    simulate_journal_start(&simulation.journal);
    bool done = (!journal->record_folder || make_record_folder(journal->record_folder, &error)) &&
                simulate(&simulation, &options, &error) &&
                (!tsv || file_write(tsv, text_string(&journal->rows), journal->rows.bytes.count, &error));
    if (!done)
        complain("%s", error.message);
    if (journal->failures)
        complain("%u of %u jobs failed on the model", journal->failures, journal->jobs);
    if (simulation.child.status != 0)
        return (enum exit_status)simulation.child.status;
    return !done || journal->lost_recording ? STATUS_TROUBLE : journal->failures ? STATUS_FAILED : STATUS_PASSED;
}

static const struct flag flags[] = {
    { "tsv", 0, "FILE", "write a row of figures for each job" },
    { "record", 0, "FOLDER", "write each job there, as a file that `qpurig run` replays" },
    { "timeout", 0, "SECONDS", "end a job if no thread ends for this long on a board; 1 by default" },
    { "model-qpus", 0, "8|12|16", "the model's QPUs: 8 on V3D 4.2, 12 or 16 on 7.1" },
    { "model-seed", 0, "N", "vary the model's latencies, and so the order of threads" },
    { 0 },
};

const struct verb verb_simulate = {
    .name = "simulate",
    .usage = "[--v3d V] [--tsv FILE] [--record FOLDER] [--] COMMAND [ARGUMENT...]",
    .summary = "run any program with a simulated /dev/dri",
    .description = "Runs COMMAND, and all that it starts, with a /dev/dri that is a Raspberry Pi's GPU on the model.\n"
                   "The model's objections go to standard error. The exit status is the command's, or 1 if that\n"
                   "was 0 and a job failed.\n",
    .flags = flags,
    .option_groups = OPTIONS_VERSION,
    .max_operands = ANY_NUMBER,
    .takes_command = true,
    .run = run,
};
