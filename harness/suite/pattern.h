/* Patterns for the names of tests, as a shell has them for files. The firmware's C library has no fnmatch. */
#ifndef HARNESS_SUITE_PATTERN_H
#define HARNESS_SUITE_PATTERN_H

#include "harness/suite/options.h"

/* `*` stands for any text, `?` for one character, and `[a-cx]` or `[!a-cx]` for one that is or is not in the set. A
 * name always matches itself, whatever is in it. */
bool pattern_matches(const char *pattern, const char *name);

bool pattern_any_matches(const string_list *patterns, const char *name);

#endif
