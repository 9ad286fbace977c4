/* Instructions to 64-bit words and back (docs/hardware/qpu-encoding.md).
 *
 * The encoder assigns the read ports of 4.2, derives the imm signals, orders the inputs of fadd, faddnf, fmin and
 * fmax, exchanges those of vfmin, vfmax and vfmul if only the second has an unpack, and spells a mov on the add ALU of
 * 4.2 as `or a, a`. It checks that a word exists, which is R1 and R2; qpu/validate.h has the other rules. */
#ifndef QPU_ENCODING_H
#define QPU_ENCODING_H

#include "base/error.h"
#include "qpu/instruction.h"

/* The quick form, for a scheduler that tries pairs. `word` is written only on success. */
MUST_USE bool qpu_try_encode(enum qpu_version version, const struct qpu_instruction *instruction, uint64_t *word);

/* The same, failing with ERROR_INVALID and the cause. */
MUST_USE bool qpu_encode(enum qpu_version version, const struct qpu_instruction *instruction, uint64_t *word,
                         struct error *error);

/* Fails with ERROR_INVALID and the undefined field. Accepts any filler. An ALU whose op has no destination gets
 * QPU_MAGIC_DISCARD, and inputs that it lacks are zero. */
MUST_USE bool qpu_decode(enum qpu_version version, uint64_t word, struct qpu_instruction *instruction,
                         struct error *error);

/* Whether the word has the format of a branch. */
bool qpu_is_branch(uint64_t word);

/* Whether one instruction can carry just these signals, with or without a small immediate among its inputs. */
bool qpu_signals_encode(enum qpu_version version, uint32_t signals, bool with_immediate);

/* Whether this ALU of this version has the op with its pack and unpacks, whatever the registers. */
bool qpu_alu_encodes(enum qpu_version version, enum qpu_unit unit, const struct qpu_alu *alu);

#endif
