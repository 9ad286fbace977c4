/* Made-up targets, and programs for them: built step by step, or at random. */
#ifndef TESTS_RA_SAMPLE_H
#define TESTS_RA_SAMPLE_H

#include "base/random.h"
#include "ra/set.h"

/* The file is registers 0 and up. */
enum {
    FIRST_ACCUMULATOR = 64,
    ACCUMULATOR_COUNT = 5,
    SPECIAL_REGISTER = 69,
};

enum sample_set {
    SET_NOTHING,
    SET_ANY,          /* the general registers */
    SET_WITH_SPECIAL, /* and the special one */
    SET_FILE,
    SET_ACCUMULATORS,
    SET_SWITCHED, /* the accumulators and the special register */
    SET_ZERO,     /* register 0 */
    SET_NOT_ZERO,
    SET_COUNT,
};

enum sample_machine {
    MACHINE_PLAIN,
    MACHINE_ACCUMULATORS,  /* with accumulators, which a thread switch destroys, and a special register */
    MACHINE_IMPLICIT_ZERO, /* some instructions, and all spill code, destroy register 0 */
    MACHINE_VECTORS,       /* values of 1 to 4 registers, aligned */
    MACHINE_COUNT,
};

struct sample {
    struct arena *arena;
    enum sample_machine machine;
    uint8_t widest; /* of the values in a random program */
    struct ra_set sets[SET_COUNT];
    struct ra_target target;
    LIST_OF(struct ra_value) values;
    LIST_OF(struct ra_block) blocks;
    uint32_t block, depth, instruction_count; /* the block that is being written */
    struct ra_program program;                /* as of the last `sample_program` */
    struct ra_result result;
    struct error error;
};

struct sample *sample_new(enum sample_machine machine, uint32_t file_size);
void sample_free(struct sample *sample);
const struct ra_program *sample_program(struct sample *sample);

uint32_t sample_value(struct sample *sample, uint8_t size, uint8_t alignment);

/* Appends an instruction whose operands allow any general register. The pointer lasts until the next one. */
struct ra_instruction *sample_instruction(struct sample *sample, const uint32_t *results, uint32_t result_count,
                                          const uint32_t *uses, uint32_t use_count);
struct ra_instruction *sample_last(struct sample *sample);

/* Instructions on scalars; an operand of RA_NO_VALUE is left out. */
uint32_t sample_compute(struct sample *sample, uint32_t a, uint32_t b);
uint32_t sample_input(struct sample *sample);
uint32_t sample_constant(struct sample *sample);
void sample_consume(struct sample *sample, uint32_t value);

/* Starts a block that follows `predecessor`, and returns it. */
uint32_t sample_block(struct sample *sample, uint32_t predecessor);
void sample_edge(struct sample *sample, uint32_t from, uint32_t to);
uint32_t sample_phi(struct sample *sample, uint32_t first, uint32_t second);

/* A do-while loop. Each of `carried` becomes a phi, and at the end gives that phi its next value. */
uint32_t sample_begin_loop(struct sample *sample, uint32_t *carried, uint32_t count);
void sample_end_loop(struct sample *sample, uint32_t header, const uint32_t *carried);

/* Nested branches and loops over about `live` values, with every kind of constraint that the machine has. No
 * instruction or sequence needs more than SAMPLE_LEAST_FILE registers, or SAMPLE_LEAST_VECTOR_FILE with vectors. */
enum {
    SAMPLE_LEAST_FILE = 8,
    SAMPLE_LEAST_VECTOR_FILE = 32,
};
void sample_generate(struct sample *sample, struct random *random, uint32_t length, uint32_t live);

/* Allocates into `sample->result`; on success also fails the test unless the checker agrees. */
bool sample_allocate(struct sample *sample, struct ra_options options);

/* What a run of the allocated program executes. */
struct sample_run {
    uint32_t spills, fills, moves, rematerialisations;
    bool right; /* every use read what it reads in the input program */
};

/* Runs the input and the allocated program side by side on numbers. Loops go `rounds` times; other branches follow
 * `seed`. */
struct sample_run sample_run(struct sample *sample, uint32_t rounds, uint64_t seed);

/* The register of operand number `operand` of the client's instruction `client`, in the allocated program. */
uint32_t sample_register(const struct sample *sample, uint32_t client, uint32_t operand);

/* The first register of a value where it is defined. */
uint32_t sample_home(const struct sample *sample, uint32_t value);

#endif
