/* What `simulate` tells of the jobs that it runs: objections and warnings, rows of figures, and recordings. */
#ifndef HOST_TOOLS_SIMULATE_JOURNAL_H
#define HOST_TOOLS_SIMULATE_JOURNAL_H

#include "harness/suite/options.h"
#include "host_tools/simulate/record.h"

struct simulate_journal {
    struct arena *arena;
    enum qpu_version version;
    const char *record_folder; /* or NULL */
    bool keeps_rows;

    struct text rows; /* the whole TSV file */
    uint32_t jobs, failures;
    bool lost_recording;
    string_list warned; /* the kinds of warning that have been printed */
};

/* Takes a journal that has its first four fields. The caller guards the arena in both calls. */
void simulate_journal_start(struct simulate_journal *journal);

void simulate_journal_add(struct simulate_journal *journal, const struct shim_report *report);

#endif
