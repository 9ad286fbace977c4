/* Every program that Mesa made for the evidence jobs obeys the rules, the doubtful ones too. */
#define _POSIX_C_SOURCE 200809L
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "qpu/validate.h"
#include "tests/unit.h"

enum {
    MEMORY_WORDS = 1 << 24,
    MAX_PROGRAMS = 64,
    MAX_UNIFORMS = 1 << 14,
};

struct job {
    enum qpu_version version;
    uint32_t *memory;
    struct {
        uint32_t address, bytes;
    } programs[MAX_PROGRAMS];
    uint32_t program_count;
};

static void check_dispatch(const struct job *job, const char *path, uint32_t code, uint32_t uniforms)
{
    uint32_t bytes = 0;
    for (uint32_t i = 0; i < job->program_count; i++) {
        if (job->programs[i].address == (code & ~7u))
            bytes = job->programs[i].bytes;
    }
    struct arena *arena = arena_create(SIZE_MAX);
    const struct qpu_program program = {
        .version = job->version,
        .words = arena_copy(arena, job->memory + (code & ~7u) / 4, bytes, 1),
        .count = bytes / 8,
        .threads = code & 1 ? 4 : 2,
        .single_segment = code & 2,
        .uniforms = job->memory + uniforms / 4,
        .uniform_count = MAX_UNIFORMS,
        .proven_only = true,
    };
    struct error error;
    if (!qpu_validate(&program, arena, NULL, &error))
        fail_msg("%s: %s", path, error.message);
    arena_destroy(arena);
}

/* Reads only the lines that lead to the code, and returns the number of dispatches. */
static uint32_t check_job(const char *path)
{
    struct job job = { .memory = calloc(MEMORY_WORDS + MAX_UNIFORMS, 4) };
    FILE *file = fopen(path, "r");
    char line[512];
    uint32_t address, bytes, code, uniforms, dispatches = 0;
    int offset;
    assert_non_null(file);
    while (fgets(line, sizeof line, file)) {
        if (sscanf(line, "data %x%n", &address, &offset) == 1) {
            assert_true(address / 4 + 8 < MEMORY_WORDS);
            for (char *next = line + offset; *next == ' '; address += 4)
                job.memory[address / 4] = (uint32_t)strtoul(next, &next, 16);
        } else if (sscanf(line, "v3d %u", &code) == 1) {
            job.version = code;
        } else if (sscanf(line, "code %x %x", &address, &bytes) == 2) {
            assert_true(job.program_count < MAX_PROGRAMS);
            job.programs[job.program_count].address = address;
            job.programs[job.program_count++].bytes = bytes;
        } else if (sscanf(line, "dispatch %*x %*x %*x %*x %*x %x %x", &code, &uniforms) == 2) {
            check_dispatch(&job, path, code, uniforms);
            dispatches++;
        }
    }
    fclose(file);
    free(job.memory);
    return dispatches;
}

static glob_t jobs;

static void all_jobs_are_valid(void **state)
{
    (void)state;
    size_t dispatches = 0;
    assert_int_equal(glob(SOURCE_DIR "/tests/evidence/jobs/*/*.job", 0, NULL, &jobs), 0);
    for (size_t i = 0; i < jobs.gl_pathc; i++)
        dispatches += check_job(jobs.gl_pathv[i]);
    assert_true(dispatches >= jobs.gl_pathc);
    print_message("%zu dispatches of %zu jobs\n", dispatches, jobs.gl_pathc);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(all_jobs_are_valid) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
