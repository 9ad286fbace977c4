/* Checks a program against the static rules of docs/hardware/qpu-rules.md, along every path, in linear time.
 *
 * R11, R46, R47 and the addresses of R44 need run time, and so are the model's. So is R10, but a read of a register
 * that no path writes gives a warning. R14 and R33 only cost time. */
#ifndef QPU_VALIDATE_H
#define QPU_VALIDATE_H

#include "base/text.h"
#include "qpu/version.h"

struct qpu_program {
    enum qpu_version version;
    const uint64_t *words;
    uint32_t count;
    uint32_t threads; /* 2 or 4 */
    bool single_segment;

    /* The uniform stream, or NULL. A check that needs a word which is not known is left out. */
    const uint32_t *uniforms;
    uint32_t uniform_count;
    const uint64_t *known_uniforms; /* a bitset of `uniform_count` members; NULL if all are known */

    /* Code that we did not generate: W* rules, and branches that cannot be followed, only warn. */
    bool foreign;
};

/* Fails with ERROR_RULE at the first broken rule: "R18: cause: [7] instruction, after [5] instruction".
 * Adds a line to `warnings`, which may be NULL, for the first warning of each rule. Works in a child of `arena`. */
MUST_USE bool qpu_validate(const struct qpu_program *program, struct arena *arena, struct text *warnings,
                           struct error *error);

#endif
