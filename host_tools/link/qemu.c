#include "host_tools/link/qemu.h"

#include "host_tools/link/images.h"
#include "host_tools/link/report_stream.h"
#include "host_tools/support/files.h"
#include "host_tools/support/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define QEMU "qemu-system-aarch64"

enum {
    STATUS_NOT_STARTED = 127,
    STATUS_TESTS_FAILED = 1,
};

struct launch {
    const char *image, *machine, *cpu;
    bool virt;
    int suite, complaints; /* files with no name, so that nothing is left to remove however we end */
};

/* A QEMU older than 7.1 lacks the Pi 5's. The image uses nothing that the Pi 4's does not have. */
static bool choose_cpu(struct arena *arena, struct launch *launch, struct error *error)
{
    struct tool_result cpus;
    if (!tool_run((const char *const[]){ QEMU, "-cpu", "help", NULL }, "", arena, &cpus, error))
        return false;
    launch->cpu = strstr(cpus.messages.bytes, "cortex-a76") ? "cortex-a76" : "cortex-a72";
    return true;
}

/* Fails if there is no QEMU. */
static bool choose_machine(enum qpu_version version, struct arena *arena, struct launch *launch, struct error *error)
{
    struct tool_result machines;
    if (!tool_run((const char *const[]){ QEMU, "-machine", "help", NULL }, "", arena, &machines, error))
        return error_prefix(error, "--on qemu");
    if (version == QPU_V71 && !choose_cpu(arena, launch, error))
        return false;
    const char *chosen = getenv("QPURIG_QEMU_MACHINE");
    launch->virt = version == QPU_V71;
    if (launch->virt)
        launch->machine = "virt,virtualization=on";
    else if (chosen && *chosen)
        launch->machine = chosen;
    else
        launch->machine = strstr(machines.messages.bytes, "\nraspi4b ") ? "raspi4b" : "raspi3b";
    return file_of_product(launch->virt ? IMAGE_VIRT : IMAGE_PI4, arena, &launch->image, error);
}

static _Noreturn void become_qemu(const struct launch *launch, int output)
{
    char initrd[32];
    snprintf(initrd, sizeof initrd, "/dev/fd/%d", launch->suite);
    const char *arguments[32] = { QEMU };
    size_t count = 1;
    const struct {
        const char *flag, *value;
        bool left_out;
    } options[] = {
        { .flag = "-machine", .value = launch->machine },
        { .flag = "-cpu", .value = launch->cpu, .left_out = !launch->virt },
        { .flag = "-m", .value = "1G", .left_out = !launch->virt },
        { .flag = "-display", .value = "none" },
        { .flag = "-monitor", .value = "none" },
        { .flag = "-nic", .value = "none" },
        { .flag = "-serial", .value = "stdio" },
        { .flag = "-action", .value = "reboot=shutdown" },
        { .flag = "-semihosting-config", .value = "enable=on,target=native" },
        { .flag = "-kernel", .value = launch->image },
        { .flag = "-initrd", .value = initrd },
        { .flag = "-append", .value = "suite=required" },
    };
    for (size_t index = 0; index < COUNT_OF(options); index++) {
        if (!options[index].left_out) {
            arguments[count++] = options[index].flag;
            arguments[count++] = options[index].value;
        }
    }
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(launch->complaints, STDERR_FILENO);
    execvp(QEMU, (char *const *)arguments);
    dprintf(STDERR_FILENO, "%s", strerror(errno));
    _exit(STATUS_NOT_STARTED);
}

/* Reads until QEMU closes its output. */
static bool read_report(int input, uint32_t silence_seconds, struct report_stream *stream, struct error *error)
{
    const int limit_ms = (int)min_u32(silence_seconds, INT32_MAX / 1000) * 1000;
    for (;;) {
        const int ready = poll(&(struct pollfd){ .fd = input, .events = POLLIN }, 1, limit_ms);
        if (ready == 0)
            return error_set(error, ERROR_TIMEOUT,
                             "the firmware in QEMU said nothing for %u s; its last line was \"%s\"", silence_seconds,
                             stream->last_line);
        char bytes[4096];
        const ssize_t count = ready > 0 ? read(input, bytes, sizeof bytes) : -1;
        if (count == 0)
            return true;
        if (count > 0)
            report_stream_add(stream, bytes, (size_t)count);
        else if (errno != EINTR)
            return error_set(error, ERROR_IO, "reading from QEMU: %s", strerror(errno));
    }
}

static bool judge_exit(int status, const struct report_stream *stream, int complaints, struct error *error)
{
    if (stream->bailed_out)
        return error_set(error, ERROR_DEVICE, "the firmware in QEMU gave up: %s", stream->last_line);
    char complaint[300] = "";
    if (pread(complaints, complaint, sizeof complaint - 1, 0) > 0)
        complaint[strcspn(complaint, "\n")] = '\0';
    if (WIFSIGNALED(status))
        return error_set(error, ERROR_DEVICE, QEMU " was ended by signal %d", WTERMSIG(status));
    if (!stream->started)
        return error_set(error, ERROR_IO, QEMU " gave no report: %s",
                         *complaint ? complaint : "the image printed none");
    /* QEMU exits with 0 when it is told to terminate, and says so. */
    if (WEXITSTATUS(status) > STATUS_TESTS_FAILED || strstr(complaint, "terminating on signal"))
        return error_set(error, ERROR_DEVICE, QEMU " ended early, with status %d: %s", WEXITSTATUS(status), complaint);
    return true;
}

static bool boot(const struct launch *launch, uint32_t silence_seconds, struct report_stream *stream,
                 struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, ERROR_IO, "making a pipe for QEMU: %s", strerror(errno));
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
            _exit(STATUS_NOT_STARTED);
        become_qemu(launch, ends[1]);
    }
    bool ended = child > 0 || error_set(error, ERROR_IO, "starting QEMU: %s", strerror(errno));
    close(ends[1]);
    ended = ended && read_report(ends[0], silence_seconds, stream, error);
    report_stream_flush(stream);
    close(ends[0]);
    int status = 0;
    if (child > 0 && !ended)
        kill(child, SIGKILL);
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    return ended && judge_exit(status, stream, launch->complaints, error);
}

bool qemu_run(const struct link_options *options, const void *suite, size_t suite_bytes,
              const struct report_reader *reader, struct arena *arena, struct error *error)
{
    struct launch launch = { 0 };
    if (!choose_machine(options->version, arena, &launch, error))
        return false;
    launch.suite = memfd_create("suite", 0);
    launch.complaints = memfd_create("complaints", 0);
    struct report_stream stream = { .reader = reader };
    bool done = launch.complaints >= 0 && write(launch.suite, suite, suite_bytes) == (ssize_t)suite_bytes;
    done = done ? boot(&launch, options->silence_seconds, &stream, error)
                : error_set(error, ERROR_IO, "handing the suite to QEMU: %s", strerror(errno));
    close(launch.suite);
    close(launch.complaints);
    return done;
}
