/* Builds the spill report from the attempt that was kept. */
#ifndef COMPILER_REPORT_BUILD_H
#define COMPILER_REPORT_BUILD_H

#include "compiler/pipeline/attempt.h"
#include "compiler/report/spill_report.h"

/* Replaces the line of each instruction of `allocated` by its step + 1, so that the emitter's lines tell which step
 * each of the kernel's instructions comes from. */
void report_number_steps(struct vir_program *allocated);

/* `origins` are those lines. The report lives in `arena`. */
void report_build(const struct attempt *attempt, const uint32_t *origins, uint32_t code_count, struct arena *arena,
                  struct spill_report *report);

/* The parts of `report_build`. The first returns the variable of each value, in the attempt's arena. */
const uint32_t *report_name_values(const struct attempt *attempt, struct arena *arena, struct spill_report *report);
void report_explain(const struct attempt *attempt, const uint32_t *variable_of, struct spill_report *report);
void report_map_registers(const struct attempt *attempt, const uint32_t *variable_of, struct arena *arena,
                          struct spill_report *report);
void report_list_arrays(const struct attempt *attempt, struct arena *arena, struct spill_report *report);

#endif
