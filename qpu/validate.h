/* Checks a program against the static rules of docs/hardware/qpu-rules.md, along every path, in linear time.
 * The rules for textures (T1, T2) are on that page too, and those for graphics (G1 onwards) in shader-stages.md.
 *
 * R11, R46, R47 and the addresses of R44 need run time, and so are the model's. So is R10, but a read of a register
 * that no path writes gives a warning. R14 and R33 only cost time. */
#ifndef QPU_VALIDATE_H
#define QPU_VALIDATE_H

#include "base/text.h"
#include "qpu/version.h"

enum qpu_stage {
    QPU_STAGE_COMPUTE,
    QPU_STAGE_VERTEX, /* or a coordinate shader */
    QPU_STAGE_GEOMETRY,
    QPU_STAGE_FRAGMENT,
};

struct qpu_program {
    enum qpu_version version;
    enum qpu_stage stage;
    const uint64_t *words;
    uint32_t count;
    uint32_t threads; /* 2 or 4 */
    bool single_segment;

    /* What the record says of a fragment shader, which takes the scoreboard's lock at its last switch. */
    uint32_t varyings; /* the implicit ones included */
    bool writes_z;

    /* The uniform stream, or NULL. A check that needs a word which is not known is left out. */
    const uint32_t *uniforms;
    uint32_t uniform_count;
    const uint64_t *known_uniforms; /* a bitset of `uniform_count` members; NULL if all are known */

    /* Code that we did not generate: W* rules, and branches that cannot be followed, only warn. */
    bool foreign;

    /* Our compiler's code, which must also keep from the forms U1 to U5. */
    bool proven_only;
};

/* Fails with ERROR_RULE at the first broken rule: "R18: cause: [7] instruction, after [5] instruction".
 * Adds a line to `warnings`, which may be NULL, for the first warning of each rule. Works in a child of `arena`. */
MUST_USE bool qpu_validate(const struct qpu_program *program, struct arena *arena, struct text *warnings,
                           struct error *error);

#endif
