/* QPU assembly text, both ways (docs/hardware/qpu-encoding.md, "Text form"). */
#ifndef QPU_ASSEMBLY_H
#define QPU_ASSEMBLY_H

#include "base/arena.h"
#include "qpu/instruction.h"

enum {
    QPU_TEXT_BYTES = 160, /* holds any instruction */
    QPU_MAX_ASSEMBLED_WORDS = 1 << 20,
};

/* One line, without its end, in aligned columns. */
void qpu_format(enum qpu_version version, const struct qpu_instruction *instruction, char text[QPU_TEXT_BYTES]);

/* The same as Mesa prints it, which leaves out rotate and ucb and has two misnomers. */
void qpu_format_as_mesa(enum qpu_version version, const struct qpu_instruction *instruction, char text[QPU_TEXT_BYTES]);

/* Decodes and formats. An undefined word gives `.word 0x…`, which the assembler takes, and false. */
bool qpu_disassemble(enum qpu_version version, uint64_t word, char text[QPU_TEXT_BYTES]);

struct qpu_source {
    const char *text; /* need not be terminated */
    size_t length;
    uint32_t first_line; /* the number of its first line, for messages */
};

struct qpu_code {
    uint64_t *words;
    uint32_t *lines; /* of the source, for each word */
    uint32_t count;
};

/* Assembles a whole program: one instruction a line, `name:` labels, `#` and `//` comments. A line that is only
 * `0xWORD` or `.word 0xWORD` is that word. Fails with ERROR_INVALID and "LINE:COLUMN: cause". */
MUST_USE bool qpu_assemble(enum qpu_version version, const struct qpu_source *source, struct arena *arena,
                           struct qpu_code *code, struct error *error);

#endif
