/* Floats of 16 bits. */
#ifndef BASE_HALF_H
#define BASE_HALF_H

#include "base/common.h"

double half_value(uint32_t bits);

/* The bits of the nearest, with ties to even. */
uint32_t half_from_float(double value);

#endif
