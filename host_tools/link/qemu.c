#include "host_tools/link/qemu.h"

#include "host_tools/files.h"
#include "host_tools/link/images.h"
#include "host_tools/link/report_stream.h"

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
    DEFAULT_SILENCE_SECONDS = 600,
    STATUS_NOT_STARTED = 127,
    STATUS_TESTS_FAILED = 1,
};

/* Files with no name, so that nothing is left to remove however we end. */
struct files {
    int suite, complaints;
};

static bool has_raspi4b(void)
{
    FILE *machines = popen(QEMU " -machine help 2>/dev/null", "r");
    bool found = false;
    for (char line[256]; machines && fgets(line, sizeof line, machines);)
        found |= strncmp(line, "raspi4b ", strlen("raspi4b ")) == 0;
    if (machines)
        pclose(machines);
    return found;
}

static const char *pi_machine(void)
{
    const char *chosen = getenv("QPURIG_QEMU_MACHINE");
    return chosen && *chosen ? chosen : has_raspi4b() ? "raspi4b" : "raspi3b";
}

static _Noreturn void become_qemu(const char *image, bool virt, const struct files *files, int output)
{
    char initrd[32];
    snprintf(initrd, sizeof initrd, "/dev/fd/%d", files->suite);
    const char *arguments[32] = {
        QEMU,
        "-display",
        "none",
        "-monitor",
        "none",
        "-nic",
        "none",
        "-serial",
        "stdio",
        "-no-reboot",
        "-semihosting-config",
        "enable=on,target=native",
        "-kernel",
        image,
        "-machine",
        virt ? "virt,virtualization=on" : pi_machine(),
    };
    size_t count = 0;
    while (arguments[count])
        count++;
    if (virt) {
        static const char *const board[] = { "-cpu", "cortex-a76", "-m", "1G" };
        memcpy(&arguments[count], board, sizeof board);
        count += COUNT_OF(board);
    }
    if (files->suite >= 0) {
        arguments[count++] = "-initrd";
        arguments[count++] = initrd;
    }
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(files->complaints, STDERR_FILENO);
    execvp(QEMU, (char *const *)arguments);
    dprintf(STDERR_FILENO, "%s; it is in the package qemu-system-arm", strerror(errno));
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

static bool boot(const char *image, const struct link_options *options, const struct files *files,
                 struct report_stream *stream, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, ERROR_IO, "making a pipe for QEMU: %s", strerror(errno));
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
            _exit(STATUS_NOT_STARTED);
        become_qemu(image, options->version == QPU_V71, files, ends[1]);
    }
    const uint32_t silence = options->silence_seconds ? options->silence_seconds : DEFAULT_SILENCE_SECONDS;
    bool ended = child > 0 || error_set(error, ERROR_IO, "starting QEMU: %s", strerror(errno));
    close(ends[1]);
    ended = ended && read_report(ends[0], silence, stream, error);
    report_stream_flush(stream);
    close(ends[0]);
    int status = 0;
    if (child > 0 && !ended)
        kill(child, SIGKILL);
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    return ended && judge_exit(status, stream, files->complaints, error);
}

bool qemu_run(const struct link_options *options, const void *suite, size_t suite_bytes,
              const struct report_reader *reader, struct arena *arena, struct error *error)
{
    const char *image;
    if (!file_of_product(options->version == QPU_V71 ? IMAGE_VIRT : IMAGE_PI4, arena, &image, error))
        return false;
    const struct files files = { .suite = suite ? memfd_create("suite", 0) : -1, .complaints = memfd_create("log", 0) };
    struct report_stream stream = { .reader = reader, .line.arena = arena };
    bool done = files.complaints >= 0 && (!suite || write(files.suite, suite, suite_bytes) == (ssize_t)suite_bytes);
    done = done ? boot(image, options, &files, &stream, error)
                : error_set(error, ERROR_IO, "handing the suite to QEMU: %s", strerror(errno));
    if (files.suite >= 0)
        close(files.suite);
    if (files.complaints >= 0)
        close(files.complaints);
    return done;
}
