/* Time from a free-running counter, such as the ARM's generic timer. */
#ifndef HAL_BOARD_TIMER_H
#define HAL_BOARD_TIMER_H

#include "base/common.h"

struct timer {
    uint64_t (*read_ticks)(void);
    uint32_t hertz; /* not 0 */
};

static inline uint64_t timer_now_us(const struct timer *timer)
{
    const uint64_t ticks = timer->read_ticks();
    return ticks / timer->hertz * 1000000 + ticks % timer->hertz * 1000000 / timer->hertz;
}

/* Waits for at least that long. */
static inline void timer_delay_us(const struct timer *timer, uint32_t microseconds)
{
    const uint64_t start = timer->read_ticks();
    const uint64_t ticks = (uint64_t)microseconds * timer->hertz / 1000000 + 1;
    while (timer->read_ticks() - start <= ticks)
        ;
}

#endif
