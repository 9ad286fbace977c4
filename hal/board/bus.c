#include "hal/board/bus.h"

bool bus_wait_for(const struct bus *bus, const struct bus_wait *wait, struct error *error)
{
    const uint64_t deadline = bus_now_us(bus) + wait->limit_us;
    for (uint32_t polls = 0;; polls++) {
        const bool late = bus_now_us(bus) >= deadline; /* before the read, so that the last read counts */
        const uint32_t seen = bus_read32(bus, wait->address);
        if (!bus_check(bus, error))
            return false;
        if ((seen & wait->mask) == wait->wanted)
            return true;
        if (late)
            return error_set(error, ERROR_TIMEOUT, "%s is 0x%08x after %u us, wanted 0x%x in the bits 0x%x", wait->name,
                             seen, wait->limit_us, wait->wanted, wait->mask);
        bus_delay_us(bus, 1 + polls / 16);
    }
}
