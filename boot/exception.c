#include "boot/exception.h"

#include "boot/machine.h"
#include "boot/memory.h"

enum {
    DIGITS = 2 * sizeof(uintptr_t),
    REGISTERS_PER_LINE = 4,
};

void exception_report(const struct exception *exception)
{
    machine_begin_crash();
    machine_printf("# CPU exception: %s\n", exception->name);
    if (exception->cause)
        machine_printf("#   cause: %s\n", exception->cause);
    if (exception->access)
        machine_printf("#   while %s 0x%0*lx%s\n", exception->access, DIGITS, (unsigned long)exception->address,
                       memory_is_below_stack(exception->address) ? ": the stack overflowed" : "");
    machine_printf("#   pc  0x%0*lx  lr  0x%0*lx  sp  0x%0*lx  status 0x%08lx  syndrome 0x%08lx\n", DIGITS,
                   (unsigned long)exception->pc, DIGITS, (unsigned long)exception->link, DIGITS,
                   (unsigned long)exception->sp, (unsigned long)exception->status, (unsigned long)exception->syndrome);
    for (uint32_t number = 0; number < exception->register_count; number++) {
        const bool first = number % REGISTERS_PER_LINE == 0;
        const bool last = (number + 1) % REGISTERS_PER_LINE == 0 || number + 1 == exception->register_count;
        machine_printf("%s  %c%-2u 0x%0*lx%s", first ? "# " : "", exception->register_letter, number, DIGITS,
                       (unsigned long)exception->registers[number], last ? "\n" : "");
    }
    machine_bail_out("CPU exception: %s at pc 0x%lx", exception->name, (unsigned long)exception->pc);
}
