#include "host_tools/formats/job/listing.h"

#include "host_tools/formats/job/job.h"
#include "host_tools/formats/machine_code.h"
#include "qpu/encoding.h"

static void find_parameters(struct job_listing *listing, struct arena *arena)
{
    listing->varies = ARENA_ARRAY(arena, bool, listing->kernel->uniform_count);
    for (uint32_t run = 1; run < listing->runs.count; run++)
        for (uint32_t uniform = 0; uniform < listing->kernel->uniform_count; uniform++)
            listing->varies[uniform] |=
                listing->runs.items[run].stream[uniform] != listing->runs.items[0].stream[uniform];
}

/* An address is given by its buffer's name, where a job can. */
static void add_value(const struct job_listing *listing, uint32_t uniform, uint32_t bits, struct text *job)
{
    const struct kernel_uniform *meaning = &listing->kernel->uniforms[uniform];
    for (uint32_t i = 0; i < listing->test->buffers.count && meaning->kind == UNIFORM_BUFFER_ADDRESS; i++) {
        const struct runtime_memory *buffer = &listing->buffers[i];
        const char *name = listing->test->buffers.items[i].name;
        if (bits - meaning->addend - buffer->address >= buffer->bytes || !job_is_name(name))
            continue;
        text_printf(job, " %s", name);
        if (bits != buffer->address)
            text_printf(job, "%+d", (int32_t)(bits - buffer->address));
        return;
    }
    text_printf(job, bits < 1000 ? " %u" : " 0x%08x", bits);
}

/* In place of the branch's offset, which follows its first space. */
static void add_branch(const char *text, uint32_t target, struct text *job)
{
    const char *offset = strchr(text, ' '), *rest = strchr(text, ',');
    text_printf(job, "%.*s at_%u%s", (int)(offset - text), text, target, rest ? rest : "");
}

static void add_remark(const struct kernel *kernel, uint32_t index, struct text *job)
{
    static const char *const marks[] = { [MARK_NONE] = "", [MARK_SPILL] = " spill", [MARK_FILL] = " fill" };
    const bool new_line =
        kernel->lines && kernel->lines[index] && (index == 0 || kernel->lines[index] != kernel->lines[index - 1]);
    if (new_line || kernel->marks[index] != MARK_NONE)
        text_printf(job, "  #%s", marks[kernel->marks[index]]);
    if (new_line)
        text_printf(job, " line %u", kernel->lines[index]);
}

void job_list_kernel(struct job_listing *listing, struct text *job)
{
    const struct kernel *kernel = listing->kernel;
    const uint32_t count = kernel->code_count;
    const uint32_t *places = machine_code_stream_places(kernel->version, kernel->code, count, job->arena);
    struct qpu_instruction *instructions = ARENA_ARRAY(job->arena, struct qpu_instruction, count);
    bool *is_target = ARENA_ARRAY(job->arena, bool, count);
    for (uint32_t i = 0, target; i < count; i++) {
        struct error error;
        INVARIANT(job->arena, qpu_decode(kernel->version, kernel->code[i], &instructions[i], &error));
        if (machine_code_branch_target(&instructions[i], i, count, &target))
            is_target[target] = true;
    }
    text_printf(job, "\n\nkernel %s workgroup %u threads %u%s%s%s", listing->name, listing->invocations,
                kernel->threads, kernel->single_segment ? " single-segment" : "",
                kernel->packs_workgroups ? " packed" : "", kernel->uses_barrier ? " barrier" : "");
    find_parameters(listing, job->arena);
    const uint32_t *stream = listing->runs.items[0].stream;
    for (uint32_t i = 0, parameters = 0; i < count; i++) {
        char text[QPU_TEXT_BYTES];
        uint32_t target, bits;
        qpu_format(kernel->version, &instructions[i], text);
        if (is_target[i])
            text_printf(job, "\nat_%u:", i);
        text_printf(job, "\n    ");
        if (machine_code_branch_target(&instructions[i], i, count, &target))
            add_branch(text, target, job);
        else
            text_printf(job, "%s", text);
        const bool implied =
            machine_code_branch_uniform(&instructions[i], i, places, count, &bits) && bits == stream[places[i]];
        for (uint32_t uniform = places[i]; uniform < places[i + 1] && !implied; uniform++) {
            text_printf(job, "%s", uniform == places[i] ? "  <-" : "");
            if (listing->varies[uniform])
                text_printf(job, " $%u", ++parameters);
            else
                add_value(listing, uniform, stream[uniform], job);
        }
        add_remark(kernel, i, job);
    }
    text_printf(job, "\nend\n");
}

void job_list_run(const struct job_listing *listing, uint32_t run, struct text *job)
{
    const struct job_listing_run *own = &listing->runs.items[run];
    text_printf(job, "\nrun %s %u %u %u", listing->name, own->workgroups[0], own->workgroups[1], own->workgroups[2]);
    for (uint32_t uniform = 0, parameters = 0; uniform < listing->kernel->uniform_count; uniform++) {
        if (!listing->varies[uniform])
            continue;
        text_printf(job, "%s", parameters++ ? "" : " with");
        add_value(listing, uniform, own->stream[uniform], job);
    }
}
