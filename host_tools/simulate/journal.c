#include "host_tools/simulate/journal.h"

#include "host_tools/support/files.h"
#include "host_tools/verbs/verb.h"

#include <stdio.h>

enum {
    NAME_BYTES = 32
};

void simulate_journal_start(struct simulate_journal *journal)
{
    journal->rows = (struct text){ .arena = journal->arena };
    text_printf(
        &journal->rows,
        "test\tresult\tdevice\tthreads\texecuted\tscratch_words\ttmu_lookups\tspills\tfills\tcycles\tv3d\tjob\n");
}

/* Spills and scratch memory are unknown: nobody has said what the memory is for. */
static void add_row(struct simulate_journal *journal, const char *name, const struct shim_part *part, bool failed)
{
    struct text *rows = &journal->rows;
    text_printf(rows, "%s\t%s\tmodel\t", name, failed ? "fail" : "pass");
    if (part->threads)
        text_printf(rows, "%u", part->threads);
    text_printf(rows, "\t%llu\t\t%llu\t\t\t%llu\t%u\t%s\n", (unsigned long long)part->counts.executed,
                (unsigned long long)part->counts.tmu_lookups, (unsigned long long)part->counts.cycles,
                (uint32_t)journal->version, part->kind);
}

/* Some programs earn the same warning in every job. Two are of a kind if they agree up to the first number after the
 * rule's name. */
static void warn_once(struct simulate_journal *journal, const char *name, const char *warning)
{
    const size_t rule = strcspn(warning, " "), length = rule + strcspn(warning + rule, "0123456789");
    char kind[ERROR_MESSAGE_BYTES];
    snprintf(kind, sizeof kind, "%.*s", (int)length, warning);
    if (options_list_has(&journal->warned, kind))
        return;
    LIST_PUSH(journal->arena, &journal->warned, arena_string(journal->arena, kind, length));
    complain("job %s: warning: %s", name, warning);
}

static void record(struct simulate_journal *journal, const char *name, const struct shim_report *report)
{
    struct arena *arena = arena_child(journal->arena);
    struct text path = { .arena = arena }, job = { .arena = arena };
    struct error error;
    text_printf(&path, "%s/%s.job", journal->record_folder, name);
    if (!simulate_record(report, journal->version, &job, &error) ||
        !file_write(text_string(&path), text_string(&job), job.bytes.count, &error)) {
        complain("job %s is not recorded: %s", name, error.message);
        journal->lost_recording = true;
    }
    arena_destroy(arena);
}

void simulate_journal_add(struct simulate_journal *journal, const struct shim_report *report)
{
    static const char *const kinds[] = {
        [RUNTIME_JOB_COMPUTE] = "compute", [RUNTIME_JOB_FRAME] = "frame", [RUNTIME_JOB_TRANSFER] = "tfu"
    };
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%06u-%s", ++journal->jobs, kinds[report->job->kind]);
    for (uint32_t i = 0; i < report->part_count; i++) {
        const struct shim_part *part = &report->parts[i];
        for (uint32_t kind = 0; kind < part->warning_count; kind++)
            warn_once(journal, name, part->warnings[kind]);
        if (journal->keeps_rows)
            add_row(journal, name, part, report->failure && i + 1 == report->part_count);
    }
    if (report->failure) {
        complain("job %s: %s", name, report->failure->message);
        journal->failures++;
    }
    if (journal->record_folder)
        record(journal, name, report);
}
