/* Branches (docs/hardware/qpu-semantics.md, sections 2 and 6). */
#include "model/core/machine.h"

enum {
    RETURN_DISTANCE = 8 * (1 + QPU_BRANCH_DELAY_SLOTS),
    UNIFORM_ADDRESS_LANE = 1,
};

/* Padding lanes may steer a branch with undefined flags: it then goes either way. */
static bool is_taken(const struct model_run *run, struct model_thread *thread, const struct qpu_branch *branch)
{
    const enum qpu_branch_condition condition = branch->condition;
    if (condition == QPU_BRANCH_ALWAYS)
        return true;
    uint32_t counted = ALL_LANES;
    if (condition == QPU_BRANCH_A0 || condition == QPU_BRANCH_NOT_A0)
        counted = 1;
    else if (branch->lanes != QPU_ALL_LANES)
        counted = branch->lanes == QPU_LIVE_LANES ? thread->live : whole_quads(thread->live);

    /* Each condition asks whether some counted lane has A set, or clear, and may invert the answer. */
    const bool seeks_set =
        condition == QPU_BRANCH_A0 || condition == QPU_BRANCH_ANY_A || condition == QPU_BRANCH_ALL_NOT_A;
    const uint32_t found = (seeks_set ? thread->a.set : ~thread->a.set) & counted;
    const uint32_t doubtful = thread->a.undefined & counted & thread->live;
    if (doubtful && !(found & ~thread->a.undefined))
        model_thread_object_to_undefined(run, thread, "the flag of a branch", lowest_bit(doubtful), thread->a.origin);
    if (branch->offset < 0 && found && (condition == QPU_BRANCH_ANY_A || condition == QPU_BRANCH_ANY_NOT_A))
        thread->looping = found & thread->looping ? found & thread->looping : found;
    return (found != 0) != (condition == QPU_BRANCH_ALL_A || condition == QPU_BRANCH_ALL_NOT_A);
}

/* An address from the link register or the register file. Programs that run on boards give the uniforms' address in
 * lane 1 alone; which lane gives that of the code is unknown. */
static uint32_t register_address(struct model_run *run, struct model_thread *thread, const struct qpu_branch *branch,
                                 enum qpu_target target, uint32_t lane)
{
    model_value_open(&thread->link);
    const struct model_value *value =
        target == QPU_TARGET_LINK ? &thread->link : model_thread_read(run, thread, branch->rf);
    const bool proven = lane == UNIFORM_ADDRESS_LANE;
    if (model_thread_needs_defined(run, thread, "the target of a branch", value, proven ? 1u << lane : ALL_LANES,
                                   UINT32_MAX) &&
        (!model_value_is_same_in_all_lanes(value) || value->bits[0] % 8 != 0))
        model_thread_object(run, thread, proven ? RULE_FORGIVEN : RULE_OPEN, "R22",
                            "a branch takes an address that is unaligned or varies by lane");
    return value->bits[run->other_guesses && !proven ? 1 - lane : lane] & ~7u;
}

static void move_uniforms(struct model_run *run, struct model_thread *thread, const struct qpu_branch *branch,
                          uint32_t word)
{
    if (branch->uniform_target == QPU_TARGET_ABSOLUTE)
        thread->uniforms.address = word;
    else if (branch->uniform_target == QPU_TARGET_RELATIVE)
        thread->uniforms.address += word;
    else if (branch->uniform_target == QPU_TARGET_REGISTER)
        thread->uniforms.address = register_address(run, thread, branch, QPU_TARGET_REGISTER, UNIFORM_ADDRESS_LANE);
    else
        model_thread_object(run, thread, RULE_OPEN, "R23", "it is unknown where the link register moves the uniforms");
}

static void jump(struct model_run *run, struct model_thread *thread, const struct qpu_branch *branch,
                 uint32_t return_address)
{
    uint32_t address = (uint32_t)branch->offset;
    if (branch->target == QPU_TARGET_RELATIVE)
        address += return_address;
    else if (branch->target != QPU_TARGET_ABSOLUTE)
        address = register_address(run, thread, branch, branch->target, 0);
    thread->branch_target = (address - thread->program->key.code_address) / 8;
    thread->branch_in = 1 + QPU_BRANCH_DELAY_SLOTS;
    if (thread->branch_target >= thread->program->length)
        model_thread_object(run, thread, RULE_FIRM, "R22", "the target 0x%x lies outside the program", address);
    else if (thread->branch_target >= thread->program->capacity)
        model_program_reach(run, thread->program, thread->branch_target);
}

void model_branch_issue(struct model_run *run, struct model_thread *thread, const struct qpu_branch *branch)
{
    const uint32_t return_address = thread->program->key.code_address + 8 * thread->pc + RETURN_DISTANCE;
    const bool takes_word = branch->moves_uniforms && branch->uniform_target <= QPU_TARGET_RELATIVE;
    const uint32_t word = takes_word ? model_stream_take_uniform(run, thread) : 0;
    const bool taken = is_taken(run, thread, branch);
    if (taken) {
        jump(run, thread, branch, return_address);
        if (branch->moves_uniforms)
            move_uniforms(run, thread, branch, word);
    }
    if (branch->link) {
        model_value_splat(&thread->link, taken || !run->other_guesses ? return_address : 0);
        model_value_spoil(&thread->link, taken ? 0 : ALL_LANES, UINT32_MAX,
                          origin_of(CAUSE_UNKNOWN_RESULT, 0, thread->pc));
    }
}
