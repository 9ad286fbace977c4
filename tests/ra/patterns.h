/* Shapes of program that several tests need. */
#ifndef TESTS_RA_PATTERNS_H
#define TESTS_RA_PATTERNS_H

#include "tests/ra/sample.h"

/* `count` new values, each from an instruction of its own. */
uint32_t *pattern_inputs(struct sample *sample, uint32_t count);
void pattern_consume(struct sample *sample, const uint32_t *values, uint32_t count);

/* Raises the pressure by `count` for a moment. */
void pattern_burst(struct sample *sample, uint32_t count);

/* One instruction that needs `count` more registers, which no spill can spare it. */
void pattern_spike(struct sample *sample, uint32_t count);

/* A conditional write to `old`. */
uint32_t pattern_overwrite(struct sample *sample, uint32_t old, uint32_t operand);

/* An instruction without operands that destroys a set. */
void pattern_clobber(struct sample *sample, enum sample_set set);

/* How many instructions of a kind in the allocated program name the value. */
uint32_t pattern_count(const struct sample *sample, enum ra_kind kind, uint32_t value);

#endif
