/* A program's calls to the simulated /dev/dri. The input is that program's memory, from address 0, and starts with its
 * script: steps of three words, up to one whose first is 0. A step is a request, the address of its argument, and which
 * of two open files it goes to. Two other first words let the program reach its buffers, so that jobs can run. */
#include "hal/v3d/linux_abi.h"
#include "shim/kernel/kernel.h"
#include "tests/fuzz/fuzz.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    STEP_FILL = 1, /* copies the whole input to the start of the buffer at that address */
    STEP_REOPEN = 2,
    MOST_STEPS = 64,
    MOST_BUFFER_BYTES = 1 << 20,
    MOST_POLLS = 50, /* of one run; a poll is some 10,000 instructions */
};

struct program {
    uint8_t *memory;
    size_t size;
    int descriptor; /* the latest that it was given, or -1 */
    uint32_t polls;
};

static bool has_place(const struct program *program, uint64_t address, size_t count)
{
    return address <= program->size && count <= program->size - address;
}

static bool read_memory(void *context, uint64_t address, void *bytes, size_t count)
{
    const struct program *program = context;
    return has_place(program, address, count) && memcpy(bytes, program->memory + address, count);
}

static bool write_memory(void *context, uint64_t address, const void *bytes, size_t count)
{
    const struct program *program = context;
    return has_place(program, address, count) && memcpy(program->memory + address, bytes, count);
}

static int give_descriptor(void *context, int ours)
{
    ((struct program *)context)->descriptor = ours;
    return 3;
}

static int take_descriptor(void *context, int theirs)
{
    const struct program *program = context;
    return theirs == 3 && program->descriptor >= 0 ? dup(program->descriptor) : -1;
}

static void check_report(void *context, const struct shim_report *report)
{
    (void)context;
    const struct error *failure = report->failure;
    if (failure)
        fuzz_require(failure->message[0] && failure->kind != ERROR_INTERNAL, "a job fails for a cause of its own",
                     failure);
}

static bool has_run_long(void *context)
{
    return ++((struct program *)context)->polls > MOST_POLLS;
}

/* Large buffers would only test the machine's memory. */
static bool is_greedy(struct program *program, uint32_t request, uint32_t argument)
{
    uint32_t bytes = 0;
    return (uint8_t)request == DRM_CREATE_BO && read_memory(program, argument, &bytes, sizeof bytes) &&
           bytes > MOST_BUFFER_BYTES && bytes < 0xf0000000;
}

bool fuzz_one(struct file_contents *input, struct arena *arena, struct error *error)
{
    struct program program = { .memory = (uint8_t *)input->bytes, .size = input->size, .descriptor = -1 };
    const struct shim_caller caller = { &program, read_memory, write_memory, give_descriptor, take_descriptor };
    const struct shim_settings settings = { .model.version = input->size % 2 ? QPU_V71 : QPU_V42,
                                            .hang_ms = 1,
                                            .keeps_pages = true,
                                            .context = &program,
                                            .job_ended = check_report,
                                            .interrupted = has_run_long };
    struct shim_kernel *kernel;
    fuzz_require(shim_kernel_start(&settings, arena, &kernel, error), "the kernel starts", error);
    struct shim_file *files[2] = { shim_file_open(kernel), shim_file_open(kernel) };
    bool all_succeeded = true;
    uint32_t step[3];
    for (uint32_t i = 0; i < MOST_STEPS && read_memory(&program, i * sizeof step, step, sizeof step) && step[0]; i++) {
        struct shim_file **file = &files[step[2] % 2];
        int64_t deadline_ns;
        int result = 0, buffer;
        if (step[0] == STEP_FILL) {
            result = shim_find_mapping(*file, step[1], program.size, &buffer);
            if (result == 0 && pwrite(buffer, program.memory, program.size, 0) < 0)
                result = errno;
        } else if (step[0] == STEP_REOPEN) {
            shim_file_close(*file);
            *file = shim_file_open(kernel);
        } else if (!is_greedy(&program, step[0], step[1])) {
            result = shim_ioctl(*file, &caller, step[0], step[1], &deadline_ns);
        }
        if (result != 0)
            all_succeeded = error_set(error, ERROR_INVALID, "step %u gives %d", i, result);
    }
    shim_file_close(files[0]);
    shim_file_close(files[1]);
    shim_kernel_stop(kernel);
    return all_succeeded;
}
