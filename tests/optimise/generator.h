/* Seeded random programs that end and stay inside their objects: nested loops with breaks, IFs, arrays, and accesses
 * to two buffers that overlap. */
#ifndef TESTS_OPTIMISE_GENERATOR_H
#define TESTS_OPTIMISE_GENERATOR_H

#include "base/random.h"
#include "tests/optimise/author.h"

void generate_program(struct author *author, struct random *random);

#endif
