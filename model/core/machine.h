/* What the files of the core offer each other, the TMU and the shader stages. */
#ifndef MODEL_CORE_MACHINE_H
#define MODEL_CORE_MACHINE_H

#include "model/core/run.h"

/* objection.c. Both add the rule, the instruction and the thread to the message, and return as `model_object` does.
 * After an objection the instruction runs to its end, so callers must only keep that safe. */
bool model_thread_object(const struct model_run *run, const struct model_thread *thread, enum model_certainty certainty,
                         const char *rule, const char *format, ...) PRINTF_LIKE(5, 6);
bool model_thread_object_to_undefined(const struct model_run *run, const struct model_thread *thread, const char *use,
                                      uint32_t lane, uint32_t origin);

/* Objects if any of `bits` is undefined in `lanes`. */
static inline bool model_thread_needs_defined(const struct model_run *run, const struct model_thread *thread,
                                              const char *use, const struct model_value *value, uint32_t lanes,
                                              uint32_t bits)
{
    const uint32_t undefined = model_value_undefined_lanes(value, bits) & lanes;
    return !undefined || model_thread_object_to_undefined(run, thread, use, lowest_bit(undefined),
                                                          value->origins[lowest_bit(undefined)]);
}

enum {
    INSTRUCTION_TEXT_BYTES = 176
};

/* "[index] text", on one line without padding. */
void model_describe_instruction(const struct model_run *run, const struct model_program *program, uint32_t index,
                                char text[INSTRUCTION_TEXT_BYTES]);

/* fault.c */
struct model_invocation model_invocation_of(const struct model_run *run, const struct model_thread *thread,
                                            uint32_t lane);
void model_fault_name_region(struct model_fault *fault, const struct model_region *region);

/* It is about the first live one of `lanes`. */
struct model_fault model_fault_of_thread(const struct model_run *run, const struct model_thread *thread,
                                         enum model_fault_kind kind, uint32_t lanes);

/* Directly after an objection to an access: says whose it was. Does nothing after a warning. */
void model_fault_blame_access(const struct model_run *run, const struct model_thread *thread, uint32_t lanes,
                              uint32_t address, const char *use);

/* In place of a register, this origin has 1 + the region's number, if that fits. */
static inline uint32_t model_origin_past_region(const struct model_run *run, const struct model_page *page,
                                                uint32_t instruction)
{
    const size_t number =
        page->region->kind == MODEL_REGION_UNLABELLED ? 0 : 1 + (size_t)(page->region - run->model->regions);
    return origin_of(CAUSE_PAST_REGION, number <= origin_register(UINT32_MAX) ? (uint32_t)number : 0, instruction);
}

/* plan.c: fills in the parts of a step that only make it quicker to issue. */
void model_plan_step(const struct model_run *run, struct model_step *step);

/* distances.c */
uint32_t model_distances_forbidden(enum qpu_version version, uint32_t traits);
void model_distances_object(const struct model_run *run, const struct model_thread *thread,
                            const struct model_step *step);

/* streams.c */
uint32_t model_stream_take_uniform(struct model_run *run, struct model_thread *thread);
void model_stream_take_unifa(struct model_run *run, struct model_thread *thread, struct model_value *result);

/* alu.c: works out one ALU's result, and the flag that it is to write, without writing either. */
void model_alu_evaluate(struct model_run *run, struct model_thread *thread, const struct model_step *step,
                        enum qpu_unit unit, struct model_value *result, struct model_flag *flag);
void model_alu_compute(struct model_run *run, const struct model_thread *thread, enum qpu_op op,
                       const struct model_value *a, const struct model_value *b, struct model_value *result);

/* flags.c */
static inline struct model_flag model_flags_condition(const struct model_thread *thread, enum qpu_condition condition)
{
    if (condition == QPU_ALWAYS)
        return (struct model_flag){ .set = ALL_LANES };
    struct model_flag flag = condition == QPU_IF_A || condition == QPU_IF_NOT_A ? thread->a : thread->b;
    if (condition >= QPU_IF_NOT_A)
        flag.set ^= ALL_LANES;
    return flag;
}

struct model_flag model_flags_of_result(const struct model_run *run, const struct model_thread *thread,
                                        const struct qpu_alu *alu, const struct model_value *a,
                                        const struct model_value *b, const struct model_value *result);
void model_flags_write(const struct model_run *run, struct model_thread *thread, enum qpu_flag_write write,
                       struct model_flag flag);

/* cross_lane.c */
void model_cross_lane_evaluate(struct model_run *run, struct model_thread *thread, const struct qpu_alu *alu,
                               const struct model_value *a, const struct model_value *b, struct model_value *result);
void model_cross_lane_rotate(struct model_run *run, struct model_thread *thread, const struct model_step *step,
                             struct model_value *result);

/* guesses.c: turns a result into what the other set of guesses gives. */
void model_guess_otherwise(enum qpu_op op, const struct model_value *a, const struct model_value *b,
                           struct model_value *result);

/* writes.c */
void model_write_destination(struct model_run *run, struct model_thread *thread, struct qpu_destination destination,
                             enum qpu_condition condition, const struct model_value *value);

/* branch.c */
void model_branch_issue(struct model_run *run, struct model_thread *thread, const struct qpu_branch *branch);

static inline const struct model_value *model_thread_read(struct model_run *run, struct model_thread *thread,
                                                          uint32_t source)
{
    (void)run;
    struct model_value *value = &thread->registers[source];
    if (value->state == VALUE_BLANK)
        model_value_fill_blank(value);
    return value;
}

#endif
