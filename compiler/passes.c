#include "compiler/passes.h"

_Static_assert(PASS_COUNT <= 32, "a set of passes is one word");

const struct pass_description pass_descriptions[PASS_COUNT] = {
    [PASS_READ] = { .name = "read", .is_needed = true },
    [PASS_GUESTS] = { .name = "guests", .is_needed = true },
    [PASS_PROMOTE] = { .name = "promote", .is_needed = true },
    [PASS_ROTATE] = { .name = "rotate" },
    [PASS_UNROLL] = { .name = "unroll" },
    [PASS_PROMOTE_UNROLLED] = { .name = "promote-unrolled" },
    [PASS_PROMOTE_INDEXED] = { .name = "promote-indexed" },
    [PASS_SHAPE] = { .name = "shape", .is_needed = true },
    [PASS_SPLIT] = { .name = "split" },
    [PASS_STRENGTH] = { .name = "strength" },
    [PASS_MOVE] = { .name = "move" },
    [PASS_LOWER] = { .name = "lower", .is_needed = true },
    [PASS_DOUBLE] = { .name = "double" },
    [PASS_VECTORS] = { .name = "vectors" },
    [PASS_ORDER] = { .name = "order" },
    [PASS_RECOMPUTE] = { .name = "recompute" },
    [PASS_BATCH] = { .name = "batch" },
    [PASS_SELECT] = { .name = "select", .is_needed = true },
    [PASS_BALANCE] = { .name = "balance" },
    [PASS_HOLD_CONSTANTS] = { .name = "hold-constants" },
    [PASS_PAIR] = { .name = "pair" },
    [PASS_ALLOCATE] = { .name = "allocate", .is_needed = true },
    [PASS_EMIT] = { .name = "emit", .is_needed = true },
    [PASS_REPACK] = { .name = "repack" },
};

enum pass_id pass_named(const char *name, size_t length)
{
    for (enum pass_id pass = PASS_READ; pass < PASS_COUNT; pass++)
        if (strlen(pass_descriptions[pass].name) == length && !memcmp(pass_descriptions[pass].name, name, length))
            return pass;
    return PASS_NONE;
}

void pass_list_names(bool only_optional, struct text *text)
{
    const char *separator = "";
    for (enum pass_id pass = PASS_READ; pass < PASS_COUNT; pass++) {
        if (only_optional && pass_descriptions[pass].is_needed)
            continue;
        text_printf(text, "%s%s", separator, pass_descriptions[pass].name);
        separator = ", ";
    }
}

struct text *pass_open_dump(const struct pass_switches *switches, enum pass_id pass)
{
    if (switches->dump_after != pass)
        return NULL;
    text_printf(switches->listing, "# after %s\n", pass_descriptions[pass].name);
    return switches->listing;
}
