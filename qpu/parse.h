/* One line of assembly text. Private to this folder. */
#ifndef QPU_PARSE_H
#define QPU_PARSE_H

#include "base/error.h"
#include "qpu/instruction.h"

struct qpu_token {
    const char *start;
    uint32_t length; /* 0 if there is none */
    uint32_t line, column;
};

struct qpu_line {
    struct qpu_token label; /* that the line defines */
    struct qpu_token first; /* of the instruction or word */
    bool is_word;
    uint64_t word;
    struct qpu_instruction instruction;
    struct qpu_token target; /* the label that a branch names */
};

/* Parses the text from `start` to `end`, which holds no line end. Does not check that the instruction encodes. */
MUST_USE bool qpu_parse_line(enum qpu_version version, const char *start, const char *end, uint32_t number,
                             struct qpu_line *line, struct error *error);

/* Fails with "LINE:COLUMN: `token` complaint". */
bool qpu_refuse_token(struct qpu_token token, const char *complaint, struct error *error);

#endif
