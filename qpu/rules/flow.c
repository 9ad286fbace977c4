/* Follows every path through a program, and checks what may stand in delay slots.
 *
 * A walk starts at a join and ends at a branch, another join or the thread's end. It takes a branch or a thrsw together
 * with its slots, so an instruction that is both a slot and a target is met once in each role. A join is walked again
 * whenever it learns something new. */
#include "base/bitset.h"
#include "qpu/encoding.h"
#include "qpu/rules/validator.h"

struct join {
    struct path path;
    bool is_queued;
};

struct flow {
    struct validator validator;
    struct arena *parent, *arena;
    uint64_t *is_join;
    struct join **joins; /* by instruction; NULL until reached */
    index_list queue;    /* a binary heap: taking the earliest first settles loops before what follows them */
};

static void enqueue(struct flow *flow, uint32_t index)
{
    uint32_t place = flow->queue.count;
    LIST_PUSH(flow->arena, &flow->queue, index);
    uint32_t *heap = flow->queue.items;
    for (; place > 0 && heap[(place - 1) / 2] > index; place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = index;
    flow->joins[index]->is_queued = true;
}

static uint32_t dequeue(struct flow *flow)
{
    uint32_t *heap = flow->queue.items, place = 0;
    const uint32_t count = --flow->queue.count, first = heap[0], moved = heap[count];
    for (uint32_t child = 1; child < count; place = child, child = 2 * place + 1) {
        child += child + 1 < count && heap[child + 1] < heap[child];
        if (heap[child] > moved)
            break;
        heap[place] = heap[child];
    }
    heap[place] = moved;
    flow->joins[first]->is_queued = false;
    return first;
}

/* Says whether `into` changed. */
static bool merge(struct path *into, const struct path *from)
{
    uint32_t known_config = into->known_config & from->known_config;
    for (uint32_t byte = 0xff; byte; byte <<= 8) {
        if ((into->config ^ from->config) & byte)
            known_config &= ~byte;
    }
    const bool knows_uniform = into->knows_uniform && from->knows_uniform && into->uniform == from->uniform;
    const bool changed =
        known_config != into->known_config || knows_uniform != into->knows_uniform || (from->events & ~into->events) ||
        (from->written.rf & ~into->written.rf) || (from->written.accumulators & ~into->written.accumulators) ||
        (from->lost_accumulators & ~into->lost_accumulators) ||
        (from->just_written_accumulators & ~into->just_written_accumulators) ||
        (from->data_counts & ~into->data_counts) || (from->result_counts & ~into->result_counts) ||
        (from->config_counts & ~into->config_counts) || (from->awaited_counts & ~into->awaited_counts) ||
        (from->texture_results & ~into->texture_results) || (from->safe_pops & ~into->safe_pops);

    for (uint32_t events = from->events & ~into->events; events; events &= events - 1)
        path_note(into, lowest_bit(events), from->witnesses[lowest_bit(events)]);
    into->known_config = known_config;
    into->knows_uniform = knows_uniform;
    into->written.rf |= from->written.rf;
    into->written.accumulators |= from->written.accumulators;
    into->lost_accumulators |= from->lost_accumulators;
    into->just_written_accumulators |= from->just_written_accumulators;
    into->data_counts |= from->data_counts;
    into->result_counts |= from->result_counts;
    into->config_counts |= from->config_counts;
    into->texture_results |= from->texture_results;
    into->awaited_counts |= from->awaited_counts;
    into->safe_pops |= from->safe_pops;
    return changed;
}

static bool run_off_end(struct flow *flow, const struct path *path, uint32_t from)
{
    return rule_broken(&flow->validator, 22, from, NOWHERE,
                       path->in_last_section
                           ? "a path runs off the end of the program"
                           : "a path runs off the end of the program, having met no last-switch pair");
}

/* Hands `path`, which comes from instruction `from`, to the join at `to`. */
static bool arrive(struct flow *flow, const struct path *path, uint32_t from, uint32_t to)
{
    struct validator *validator = &flow->validator;
    if (to >= validator->program->count)
        return run_off_end(flow, path, from);
    struct join *join = flow->joins[to];
    if (!join) {
        join = flow->joins[to] = ARENA_NEW(flow->arena, struct join);
        join->path = *path;
        bitset_add(flow->is_join, to);
        enqueue(flow, to);
        return true;
    }
    if (join->path.in_last_section != path->in_last_section)
        return rule_broken(validator, 31, to, from,
                           "some paths to here have passed the last switch, and some have not");
    if (join->path.knows_uniform && path->knows_uniform && join->path.uniform != path->uniform &&
        !rule_doubted(validator, 23, to, from, "paths meet with different uniform pointers"))
        return false;
    if (!rules_merge_stage(validator, &join->path, path, to))
        return false;
    if (merge(&join->path, path) && !join->is_queued)
        enqueue(flow, to);
    return true;
}

static bool fetch(struct validator *validator, uint32_t at, uint32_t *traits)
{
    if (!validator->summaries[at].traits && !rules_summarise(validator, at))
        return false;
    *traits = validator->summaries[at].traits;
    return true;
}

/* The index that a relative branch leads to, or NOWHERE if that is outside the program. */
static uint32_t target_of(const struct qpu_program *program, uint32_t at, const struct qpu_branch *branch)
{
    const int64_t target = (int64_t)at + 1 + QPU_BRANCH_DELAY_SLOTS + branch->offset / 8;
    return target >= 0 && target < program->count ? (uint32_t)target : NOWHERE;
}

static bool check_before_branch(struct validator *validator, const struct path *path, uint32_t at,
                                const struct qpu_branch *branch)
{
    if (validator->program->version == QPU_V42 && path_has(path, EVENT_SETMSF) && branch->lanes != QPU_ALL_LANES &&
        branch->condition >= QPU_BRANCH_ALL_A)
        return rule_broken(validator, 17, at, path_witness(path, EVENT_SETMSF),
                           "a branch reads msf right after setmsf");
    if (path_has(path, EVENT_Z_WRITE) && branch->lanes != QPU_ALL_LANES && branch->condition >= QPU_BRANCH_ALL_A)
        return rule_broken(validator, RULES_OF_STAGES + 20, at, path_witness(path, EVENT_Z_WRITE),
                           "a branch reads msf after the Z write");
    for (enum event age = EVENT_UNIFA_1; age <= EVENT_UNIFA_3; age++) {
        if (path_has(path, age))
            return rule_doubted(validator, 21, at, path_witness(path, age), "a branch within 3 of a unifa write");
    }
    return true;
}

static bool step_branch_slot(struct validator *validator, struct path *path, uint32_t branch, uint32_t at)
{
    uint32_t traits;
    if (!fetch(validator, at, &traits))
        return false;
    if (traits & IS_BRANCH)
        return rule_broken(validator, 18, at, branch, "a branch in a branch's delay slots");
    if (traits & SWITCHES)
        return rule_broken(validator, 19, at, branch, "thrsw in a branch's delay slots");
    if (traits & TAKES_UNIFORM)
        return rule_broken(validator, 20, at, branch, "a uniform is taken in a branch's delay slots");
    if (validator->summaries[at].stage_traits & LOADS_VARYING)
        return rule_broken(validator, RULES_OF_STAGES + 14, at, branch, "ldvary in a branch's delay slots");
    if ((traits & WRITES_UNIFA) && !rule_doubted(validator, 21, at, branch, "a unifa write in a branch's delay slots"))
        return false;
    return rules_step(validator, path, at);
}

static bool walk_branch(struct flow *flow, struct path *path, uint32_t at)
{
    struct validator *validator = &flow->validator;
    const struct qpu_program *program = validator->program;
    const uint32_t *uniform = rules_next_uniform(program, path);
    struct qpu_instruction instruction;
    const struct qpu_branch *branch = &instruction.branch;
    if (!qpu_decode(program->version, program->words[at], &instruction, validator->error) ||
        !check_before_branch(validator, path, at, branch) || !rules_step(validator, path, at))
        return false;
    if (program->count - at <= QPU_BRANCH_DELAY_SLOTS)
        return rule_broken(validator, 22, at, NOWHERE, "the program ends before the branch's delay slots do");
    for (uint32_t slot = 1; slot <= QPU_BRANCH_DELAY_SLOTS; slot++) {
        if (!step_branch_slot(validator, path, at, at + slot))
            return false;
    }
    if (branch->condition != QPU_BRANCH_ALWAYS && !arrive(flow, path, at, at + 1 + QPU_BRANCH_DELAY_SLOTS))
        return false;

    if (branch->target != QPU_TARGET_RELATIVE)
        return rule_doubted(validator, 22, at, NOWHERE, "only a relative branch can be followed");
    const uint32_t target = target_of(program, at, branch);
    if (target == NOWHERE)
        return rule_broken(validator, 22, at, NOWHERE, "the target is outside the program");
    if (branch->moves_uniforms && branch->uniform_target == QPU_TARGET_RELATIVE && uniform) {
        if (*uniform % 4 != 0)
            return rule_broken(validator, 23, at, NOWHERE, "the uniform pointer moves by no multiple of 4");
        path->uniform += (uint32_t)((int32_t)*uniform / 4);
    } else if (branch->moves_uniforms) {
        path->knows_uniform = false;
    }
    return arrive(flow, path, at, target);
}

static bool check_switch_slot(struct validator *validator, uint32_t thrsw, uint32_t at, uint32_t traits)
{
    if (traits & WRITES_UNIFA)
        return rule_broken(validator, 25, at, thrsw, "a unifa write at a thrsw or in its delay slots");
    if (at == thrsw)
        return true;
    if (traits & IS_BRANCH)
        return rule_broken(validator, 24, at, thrsw, "a branch in the delay slots of a thrsw");
    if (traits & WRITES_OLD_SFU)
        return rule_broken(validator, 26, at, thrsw, "an SFU write in the delay slots of a thrsw");
    if ((traits & HAS_SFU_OP) && validator->program->version == QPU_V71)
        return (traits & HAS_ROT ? rule_doubted : rule_broken)(validator, 26, at, thrsw,
                                                               "an SFU-class op in the delay slots of a thrsw");
    return true;
}

static bool check_end_slot(struct validator *validator, uint32_t thrsw, uint32_t at)
{
    const struct summary *summary = &validator->summaries[at];
    if (at > thrsw && (summary->traits & (TAKES_UNIFORM | SWITCHES)))
        return rule_broken(validator, 34, at, thrsw, "a uniform is taken, or thrsw is met, after the thread's end");
    if (validator->program->version == QPU_V71) {
        if (at == thrsw && (summary->traits & ALU_WRITES_RF))
            return rule_broken(validator, 36, at, thrsw, "an ALU writes an rf register at the thread's end");
        if ((summary->reads.rf | summary->writes.rf) & (1 << 2 | 1 << 3))
            return rule_broken(validator, 36, at, thrsw, "rf2 or rf3 is used at the thread's end");
        return true;
    }
    if (summary->writes.rf || (summary->reads.rf & 7))
        return rule_broken(validator, 35, at, thrsw,
                           "an rf register is written, or rf0 to rf2 read, at the thread's end");
    if (at == thrsw + QPU_SWITCH_DELAY_SLOTS && (summary->traits & HAS_TMUWT))
        return rule_broken(validator, 37, at, thrsw, "tmuwt in the thread's last instruction");
    return true;
}

/* Takes a thrsw and its slots, then switches or ends. */
static bool walk_switch(struct validator *validator, struct path *path, uint32_t thrsw)
{
    const bool ends = path->in_last_section;
    bool last = false;
    if (validator->program->count - thrsw <= QPU_SWITCH_DELAY_SLOTS)
        return rule_broken(validator, ends ? 34 : 22, thrsw, NOWHERE, "the program ends before the delay slots do");
    for (uint32_t slot = 0; slot <= QPU_SWITCH_DELAY_SLOTS; slot++) {
        const uint32_t at = thrsw + slot;
        uint32_t traits;
        if (!fetch(validator, at, &traits))
            return false;
        if (slot == 1 && (traits & SWITCHES)) {
            if (ends)
                return rule_broken(validator, 31, at, thrsw, "a last-switch pair in the last section");
            last = true;
        }
        if (!check_switch_slot(validator, thrsw, at, traits) || (ends && !check_end_slot(validator, thrsw, at)) ||
            !rules_check_stage_slot(validator, path, thrsw, at))
            return false;
        if (slot == 2 && (traits & SWITCHES) &&
            !rule_doubted(validator, 24, at, thrsw, "thrsw in the second delay slot"))
            return false;
        if (!rules_step(validator, path, at))
            return false;
    }
    return ends ? rules_end(validator, path, thrsw) : rules_switch(validator, path, thrsw, last);
}

static bool walk(struct flow *flow, uint32_t at)
{
    struct validator *validator = &flow->validator;
    struct path path = flow->joins[at]->path;
    for (;;) {
        uint32_t traits, next = at + 1;
        bool passed_join = false;
        if (!fetch(validator, at, &traits))
            return false;
        if (traits & IS_BRANCH)
            return walk_branch(flow, &path, at);
        if (traits & SWITCHES) {
            const bool ends = path.in_last_section;
            if (!walk_switch(validator, &path, at))
                return false;
            if (ends)
                return true;
            passed_join = bitset_has(flow->is_join, at + 1) || bitset_has(flow->is_join, at + 2);
            next += QPU_SWITCH_DELAY_SLOTS;
        } else if (!rules_step(validator, &path, at)) {
            return false;
        }
        if (passed_join || next == validator->program->count || bitset_has(flow->is_join, next))
            return arrive(flow, &path, at, next);
        at = next;
    }
}

static void mark_targets(struct flow *flow)
{
    const struct qpu_program *program = flow->validator.program;
    struct error ignored; /* a word is at fault only if a path reaches it */
    for (uint32_t at = 0; at < program->count; at++) {
        struct qpu_instruction instruction;
        if (!qpu_is_branch(program->words[at]) ||
            !qpu_decode(program->version, program->words[at], &instruction, &ignored) ||
            instruction.branch.target != QPU_TARGET_RELATIVE)
            continue;
        const uint32_t target = target_of(program, at, &instruction.branch);
        if (target != NOWHERE)
            bitset_add(flow->is_join, target);
    }
}

static bool follow_paths(void *context, struct error *error)
{
    struct flow *flow = context;
    struct validator *validator = &flow->validator;
    const uint32_t count = validator->program->count;
    validator->error = error;
    flow->arena = arena_child(flow->parent);
    validator->summaries = ARENA_ARRAY(flow->arena, struct summary, count);
    flow->joins = ARENA_ARRAY(flow->arena, struct join *, count);
    flow->is_join = bitset_new(flow->arena, count);
    mark_targets(flow);

    const struct path start = rules_start(validator->program);
    if (!arrive(flow, &start, 0, 0))
        return false;
    while (flow->queue.count) {
        if (!walk(flow, dequeue(flow)))
            return false;
    }
    if (validator->warnings && validator->saw_unwritten_read) {
        validator->paths_are_complete = true;
        BITSET_FOR_EACH(at, flow->is_join, count) {
            if (flow->joins[at] && !walk(flow, at))
                return false;
        }
    }
    return true;
}

bool qpu_validate(const struct qpu_program *program, struct arena *arena, struct text *warnings, struct error *error)
{
    if (program->threads != 2 && program->threads != 4)
        return error_set(error, ERROR_INVALID, "a program runs with 2 or 4 threads, not %u", program->threads);
    if (program->count == 0)
        return error_set(error, ERROR_RULE, "R22: the program is empty");
    struct flow flow = { .validator = { .program = program, .warnings = warnings }, .parent = arena };
    const bool valid = arena_guard(arena, follow_paths, &flow, error);
    arena_destroy(flow.arena);
    return valid;
}
