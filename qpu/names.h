/* The suffixes and signals of assembly text, each table by its enum. Private to this folder. */
#ifndef QPU_NAMES_H
#define QPU_NAMES_H

#include "qpu/instruction.h"

/* NULL where nothing is written. */
extern const char *const qpu_pack_names[QPU_PACK_COUNT];
extern const char *const qpu_unpack_names[QPU_UNPACK_COUNT];
extern const char *const qpu_condition_names[QPU_CONDITION_COUNT];
extern const char *const qpu_flag_write_names[QPU_FLAG_WRITE_COUNT];
extern const char *const qpu_branch_condition_names[QPU_BRANCH_ALL_NOT_A + 1];

/* By the number of the signal's bit. */
extern const char *const qpu_signal_names[QPU_SIGNAL_COUNT];

/* What Mesa calls iid on 4.2. */
#define QPU_OLD_NAME_OF_IID "vdwwt"

#endif
