/* Where a kernel's time goes: the figures, and the sentences that the terminal and the page share. All are for a trial
 * that ran. Times are in slots: one instruction on one QPU, or four clocks. */
#ifndef HOST_TOOLS_SPILLS_PROFILE_H
#define HOST_TOOLS_SPILLS_PROFILE_H

#include "host_tools/spills/study.h"

struct profile_figures {
    uint64_t executed;
    uint64_t on_alus[QPU_ALUS]; /* of those, how many use each */
    uint64_t memory_waits, barrier_waits, unit_waits;
    uint64_t bytes_read, bytes_written;
};

static inline uint64_t profile_stalls(const struct profile_figures *figures)
{
    return figures->memory_waits + figures->barrier_waits + figures->unit_waits;
}

static inline uint64_t profile_slots(const struct profile_figures *figures)
{
    return figures->executed + profile_stalls(figures);
}

struct profile_line {
    uint32_t line; /* 0 for the code that has none */
    const char *source;
    struct profile_figures figures;
};

struct profile {
    struct profile_figures total;
    LIST_OF(struct profile_line) lines; /* those that ran, in order */
};

struct profile profile_by_line(const struct study *study, const struct study_trial *trial, struct arena *arena);

/* Rounded; 0 of nothing. */
uint32_t profile_percent(uint64_t part, uint64_t whole);

/* The totals, and what bounds the kernel, with what to try. */
const char *profile_words_for_totals(const struct study_trial *trial, const struct profile *profile,
                                     struct arena *arena);
const char *profile_words_for_bound(const struct study_trial *trial, const struct profile *profile,
                                    struct arena *arena);

#endif
