#include "harness/run/counter.h"

static void count_issued(struct outcome_kernel *compiled, const struct model_program *program)
{
    for (uint32_t i = 0; i < min_u32(program->capacity, compiled->kernel.code_count); i++)
        compiled->issued[i] += program->steps[i] ? program->steps[i]->issued : 0;
}

static void count_job(struct counter *counter, const struct model_run *run)
{
    struct execution *execution = counter->execution;
    struct outcome_figures *figures = &execution->outcome->figures;
    const struct model_counts counts = model_counts(execution->device->model);
    figures->executed += counts.executed;
    figures->scratch_words += counts.scratch_words;
    figures->tmu_lookups += counts.tmu_lookups;
    figures->cycles += counts.cycles;
    figures->run_us = model_microseconds(figures->cycles, counts.clock_hertz);
    figures->guesses += counts.guesses;
    figures->warnings += counts.warnings;
    if (counts.first_warning && !figures->first_warning)
        figures->first_warning = arena_string(execution->arena, counts.first_warning, strlen(counts.first_warning));
    for (const struct model_program *program = run->programs; program; program = program->next)
        for (uint32_t i = 0; i < counter->program_count; i++)
            if (counter->programs[i].compiled && counter->programs[i].code_address == program->key.code_address)
                count_issued(counter->programs[i].compiled, program);
    counter->running = NULL;
}

static void job_started(struct model_observer *self, struct model_run *run)
{
    ((struct counter *)self)->running = run;
}

static void job_ended(struct model_observer *self, struct model_run *run)
{
    count_job((struct counter *)self, run);
}

void counter_start(struct counter *counter, struct execution *execution, const struct debug_program *programs,
                   uint32_t count)
{
    *counter = (struct counter){ .observer = { .job_started = job_started, .job_ended = job_ended },
                                 .execution = execution,
                                 .programs = programs,
                                 .program_count = count };
    model_add_observer(execution->device->model, &counter->observer);
}

void counter_finish(struct counter *counter)
{
    if (counter->running && counter->running == counter->execution->device->model->run)
        count_job(counter, counter->running);
}
