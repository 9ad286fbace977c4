#include "qpu/names.h"

/* clang-format off */
const char *const qpu_pack_names[QPU_PACK_COUNT] = { NULL, "l", "h" };

const char *const qpu_unpack_names[QPU_UNPACK_COUNT] = {
    NULL, "abs", "l", "h", "sat", "nsat", "max0", "ff", "ll", "hh", "swp", "ul", "uh", "il", "ih",
};

const char *const qpu_condition_names[QPU_CONDITION_COUNT] = { NULL, "ifa", "ifb", "ifna", "ifnb" };

const char *const qpu_flag_write_names[QPU_FLAG_WRITE_COUNT] = {
    NULL, "pushz", "pushn", "pushc",
    "andz", "andnz", "nornz", "norz",
    "andn", "andnn", "nornn", "norn",
    "andc", "andnc", "nornc", "norc",
};

const char *const qpu_branch_condition_names[QPU_BRANCH_ALL_NOT_A + 1] = {
    NULL, NULL, "a0", "na0", "alla", "anyna", "anya", "allna",
};

const char *const qpu_signal_names[QPU_SIGNAL_COUNT] = {
    "thrsw", "ldtmu", "ldvary", "ldunif", "ldunifrf", "ldunifa", "ldunifarf", "ldtlb", "ldtlbu", "wrtmuc", "ucb",
    "rotate",
};
/* clang-format on */
