/* Tells a user whose kernel does not fit where the pressure peaks, and what is live there. */
#ifndef COMPILER_REPORT_PEAK_H
#define COMPILER_REPORT_PEAK_H

#include "compiler/pipeline/attempt.h"

/* Adds the place to the error of an attempt that did not fit; and, `with_variables`, those that hold the most values
 * there, as in "; live there: sums (64), row (1), 3 unnamed values". */
void report_name_peak(const struct attempt *attempt, bool with_variables, struct error *error);

#endif
