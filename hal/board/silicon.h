/* The bus of the machine that the firmware runs on: registers are plain addresses, mapped to themselves. */
#ifndef HAL_BOARD_SILICON_H
#define HAL_BOARD_SILICON_H

#include "hal/board/bus.h"
#include "hal/board/timer.h"
#include "hal/board/watchdog.h"

struct silicon {
    struct timer timer;
    void (*barrier)(void);
    struct watchdog *watchdog; /* fed in every wait, since every wait has a deadline of its own */
};

/* `silicon` must outlive the bus. */
struct bus silicon_bus(struct silicon *silicon, struct bus_ram ram);

#endif
