/* What the command does with a report as it arrives: shows it, keeps its results, and saves the buffers in it. */
#ifndef HOST_TOOLS_RUN_LISTENER_H
#define HOST_TOOLS_RUN_LISTENER_H

#include "host_tools/data/buffer_files.h"
#include "host_tools/run/brief.h"

struct listener {
    struct results results;
    struct brief *brief; /* NULL for TAP */
    uint64_t clock_us;   /* 0 for the host's */
    const test_list *tests;
    buffer_file_list files;
    const char *picture_folder; /* for failed image checks, or NULL */
    struct data_receiver receiver;
    struct error unsaved; /* the first failure to write a file */
    struct error broken;  /* the results are not whole, since memory ran out */
};

/* For a `report_reader` whose context is the listener. It guards itself: running out of memory must not jump out of the
 * link, which has a process or a port open. */
void listener_take_line(void *context, const char *line);

#endif
