/* The report for a person: a line for each test with its main figures, the details of failures, and a summary. */
#ifndef HOST_TOOLS_RUN_BRIEF_H
#define HOST_TOOLS_RUN_BRIEF_H

#include "host_tools/formats/results.h"

struct brief {
    const struct results *results;
    bool on_terminal, coloured;
    int name_columns;
    uint32_t plan, shown;
    uint64_t start_us, test_start_us;
    bool in_dump;        /* of the model's registers, which tell a kernel's author nothing */
    bool shows_progress; /* the terminal's last line is the progress, which the next replaces */
    struct text running; /* the name of the test */
    struct text remarks; /* the comments that it has printed so far */
};

/* It prints to standard output. The caller guards the results' arena, here and below. */
struct brief brief_start(const struct results *results);

/* Takes a line of the TAP report, after `results` has. */
void brief_take_line(struct brief *brief, const char *line);

void brief_finish(struct brief *brief);

#endif
