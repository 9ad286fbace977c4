/* random_kernels: runs seeded random kernels through the compiler and the model (docs/testing.md). */
#include <getopt.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include "host_tools/support/files.h"
#include "tests/random/isolate.h"
#include "tests/random/trial.h"

enum {
    KEPT_BYTES = 256 << 20
};

static const char usage[] =
    "usage: random_kernels [--first SEED] [--count N] [--with FEATURE]... [--keep-going] [--no-shrink] [--no-fork] "
    "[--print]\n"
    "Runs the kernels of N seeds, and writes each failure, shrunk, to random-SEED.amber.\n"
    "--with gives each kernel a feature: images, wide, large, vertex or fragment.\n"
    "With --no-fork, runs them in this process, for debuggers and gcov.\n"
    "With --print, prints the first script instead. Exit status: 0 all right, 1 not, 2 trouble.\n";

struct run {
    uint64_t first, count;
    uint32_t features;
    int keeps_going, shrinks, forks, prints;
    uint64_t tried, failed, spilled, executed;
    uint32_t highest_pressure;
};

static void report_failure(const struct run *run, struct trial *trial, struct arena *arena, struct trial_report *report)
{
    static const char *const findings[] = { [FOUND_WRONG_RESULT] = "wrong result",
                                            [FOUND_FALSE_CLAIM] = "on 16 lanes",
                                            [FOUND_ERROR] = "error",
                                            [FOUND_CRASH] = "crash",
                                            [FOUND_BAD_GLSL] = "invalid kernel" };
    const unsigned long long seed = trial->seed;
    printf("seed %llu: %s: %s\n", seed, findings[report->finding], report->message);
    fflush(stdout);
    if (!run->shrinks)
        return;
    struct text script = { .arena = arena }, path = { .arena = arena };
    struct error error;
    trial_warm_up(trial, arena);
    trial_shrink(trial, arena, report);
    trial_write_script(trial, &script);
    text_printf(&path, "random-%llu.amber", seed);
    if (file_write(text_string(&path), text_string(&script), script.bytes.count, &error))
        printf("  shrunk to %s: %s\n", text_string(&path), report->message);
    else
        printf("  %s\n", error.message);
    fflush(stdout);
}

/* Stops before the first seed that fails, if it does not crash there. */
static void try_seeds(void *context)
{
    struct run *run = context;
    for (; run->tried < run->count; run->tried++) {
        struct arena *arena = arena_create(SIZE_MAX);
        struct trial_report report;
        struct trial trial;
        trial_make(run->first + run->tried, run->features, arena, &trial);
        trial_run(&trial, &report);
        arena_destroy(arena);
        if (report.finding != FOUND_NOTHING)
            return;
        run->spilled += report.spills > 0;
        run->executed += report.executed;
        run->highest_pressure = max_u32(run->highest_pressure, report.pressure);
    }
}

static void examine_failure(const struct run *run)
{
    struct arena *arena = arena_create(SIZE_MAX);
    struct trial_report report;
    struct trial trial;
    trial_make(run->first + run->tried, run->features, arena, &trial);
    trial_run_isolated(&trial, &report);
    if (report.finding == FOUND_NOTHING)
        printf("seed %llu: failed after the seeds before it, but passes alone\n", (unsigned long long)trial.seed);
    else
        report_failure(run, &trial, arena, &report);
    arena_destroy(arena);
}

static void print_script(const struct run *run)
{
    struct text script = { .arena = arena_create(SIZE_MAX) };
    struct trial trial;
    trial_make(run->first, run->features, script.arena, &trial);
    trial_write_script(&trial, &script);
    fputs(text_string(&script), stdout);
    arena_destroy(script.arena);
}

static bool add_feature(struct run *run, const char *name)
{
    for (uint32_t i = 0; i < FEATURE_COUNT; i++) {
        if (strcmp(name, feature_names[i]) == 0) {
            run->features |= 1u << i;
            return true;
        }
    }
    return false;
}

static bool read_arguments(int count, char **arguments, struct run *run)
{
    const struct option options[] = {
        { "first", required_argument, NULL, 'f' },
        { "count", required_argument, NULL, 'n' },
        { "keep-going", no_argument, &run->keeps_going, 1 },
        { "no-shrink", no_argument, &run->shrinks, 0 },
        { "with", required_argument, NULL, 'w' },
        { "no-fork", no_argument, &run->forks, 0 },
        { "print", no_argument, &run->prints, 1 },
        { 0 },
    };
    for (int option; (option = getopt_long(count, arguments, "", options, NULL)) != -1;) {
        char *end;
        if (option == '?')
            return false;
        if (option == 'w' && !add_feature(run, optarg))
            return false;
        if (option == 0 || option == 'w')
            continue;
        *(option == 'f' ? &run->first : &run->count) = strtoull(optarg, &end, 10);
        if (*end || *optarg < '0' || *optarg > '9')
            return false;
    }
    return optind == count;
}

int main(int count, char **arguments)
{
    struct run run = { .first = 1, .count = 1, .shrinks = 1, .forks = 1 };
    if (!read_arguments(count, arguments, &run)) {
        fputs(usage, stderr);
        return 2;
    }
    if (run.prints) {
        print_script(&run);
        return 0;
    }
    /* Keeps freed memory for the next trial: fresh pages would take a third of the time. */
    mallopt(M_MMAP_THRESHOLD, KEPT_BYTES / 8);
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    while (run.tried < run.count && (run.keeps_going || !run.failed)) {
        if (run.forks)
            isolate(try_seeds, &run, sizeof run);
        else
            try_seeds(&run);
        if (run.tried < run.count) {
            examine_failure(&run);
            run.failed++;
            run.tried++;
        }
    }
    printf("%llu kernels from seed %llu: %llu failed, %llu spilled, highest pressure %u, %llu instructions executed\n",
           (unsigned long long)run.tried, (unsigned long long)run.first, (unsigned long long)run.failed,
           (unsigned long long)run.spilled, run.highest_pressure, (unsigned long long)run.executed);
    return run.failed > 0;
}
