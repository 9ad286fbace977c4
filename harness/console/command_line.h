/* The kernel command line: cmdline.txt on a card, -append in QEMU. */
#ifndef HARNESS_CONSOLE_COMMAND_LINE_H
#define HARNESS_CONSOLE_COMMAND_LINE_H

#include "harness/console/state.h"

struct command_line_choices {
    bool autorun; /* run the suite without being asked */
    bool stay;    /* do not end the emulator after that */
};

/* Makes settings of the words that name options, and moves to the UART that `uart=NAME` names. A wrong value gets a
 * comment and is passed over. Unknown words get none, since the boot firmware adds its own. */
struct command_line_choices command_line_apply(struct console *console);

#endif
