/* Cuts a line into words. */
#ifndef HARNESS_CONSOLE_WORDS_H
#define HARNESS_CONSOLE_WORDS_H

#include "harness/suite/options.h"

/* Spaces, control characters and byte-order marks separate words, except between double quotes, which are dropped.
 * The caller guards `arena`. */
string_list words_split(const char *line, struct arena *arena);

#endif
