/* The rules that follow registers and uniforms from one instruction to the next, and across switches. */
#include "base/bitset.h"
#include "qpu/rules/validator.h"

enum {
    ALL_ACCUMULATORS = (1 << QPU_ACCUMULATORS) - 1,
    R4_BIT = 1 << 4,
};

/* By stage, the rf registers that hold something at the start. */
static const uint64_t payloads[][QPU_VERSIONS] = {
    [QPU_STAGE_COMPUTE] = { 1 << 0 | 1 << 2, 1 << 2 | 1 << 3 },
    [QPU_STAGE_FRAGMENT] = { 1 << 0 | 1 << 1 | 1 << 2, 1 << 1 | 1 << 2 | 1 << 3 },
};

struct path rules_start(const struct qpu_program *program)
{
    struct path path = {
        .written.rf = payloads[program->stage][qpu_version_index(program->version)],
        .in_last_section = program->single_segment,
        .knows_uniform = program->uniforms != NULL,
        .config = UINT32_MAX,
        .known_config = UINT32_MAX,
        .data_counts = 1,
        .result_counts = 1,
        .awaited_counts = 1,
        .config_counts = 1,
    };
    path_note(&path, EVENT_NO_UNIFA, NOWHERE);
    path_note(&path, EVENT_IDLE_SECTION, NOWHERE);
    return path;
}

const uint32_t *rules_next_uniform(const struct qpu_program *program, const struct path *path)
{
    if (!path->knows_uniform || path->uniform >= program->uniform_count ||
        (program->known_uniforms && !bitset_has(program->known_uniforms, path->uniform)))
        return NULL;
    return &program->uniforms[path->uniform];
}

static bool check_reads(struct validator *validator, const struct path *path, uint32_t at)
{
    const struct register_set reads = validator->summaries[at].reads;
    if (reads.accumulators & path->lost_accumulators)
        return rule_broken(validator, 27, at, path_witness(path, EVENT_SWITCH),
                           "an accumulator is read after a switch");
    if ((reads.rf & 1) && path_has(path, EVENT_RF0_LOST))
        return rule_broken(validator, 28, at, path_witness(path, EVENT_RF0_LOST), "rf0 is read, but a switch lost it");
    if ((reads.rf & ~path->written.rf) || (reads.accumulators & ~path->written.accumulators)) {
        validator->saw_unwritten_read = true;
        if (validator->paths_are_complete)
            rule_warning(validator, 10, at, NOWHERE, "a register is read that no path has written");
    }
    return true;
}

static bool check_distances(struct validator *validator, const struct path *path, uint32_t at)
{
    const struct summary *summary = &validator->summaries[at];
    if (summary->traits & READS_UNIFA) {
        if (path_has(path, EVENT_NO_UNIFA))
            return rule_broken(validator, 12, at, NOWHERE, "no unifa write comes before ldunifa");
        for (enum event age = EVENT_UNIFA_1; age <= EVENT_UNIFA_3; age++) {
            if (path_has(path, age))
                return rule_broken(validator, 12, at, path_witness(path, age), "ldunifa within 3 of a unifa write");
        }
    }
    if (path_has(path, EVENT_OLD_SFU) && ((summary->reads.accumulators | summary->writes.accumulators) & R4_BIT))
        return rule_broken(validator, 13, at, path_witness(path, EVENT_OLD_SFU), "r4 is used right after an SFU write");
    if (summary->rotated & path->just_written_accumulators) {
        return rule_broken(validator, 15, at, path_witness(path, EVENT_ACCUMULATOR_WRITE),
                           "rotate reads an accumulator right after its write");
    }
    if ((summary->traits & HAS_MULTOP) && path_has(path, EVENT_MULTOP))
        return rule_broken(validator, 16, at, path_witness(path, EVENT_MULTOP), "a second multop before the umul24");
    return true;
}

static void set_event(struct path *path, enum event event, bool happens, uint32_t witness)
{
    if (happens)
        path_note(path, event, witness);
    else
        path_forget(path, event);
}

static void advance(struct path *path, const struct summary *summary, uint32_t at)
{
    const uint32_t traits = summary->traits;
    for (enum event age = EVENT_UNIFA_3; age > EVENT_UNIFA_1; age--)
        set_event(path, age, path_has(path, age - 1), path->witnesses[age - 1]);
    set_event(path, EVENT_UNIFA_1, traits & WRITES_UNIFA, at);
    set_event(path, EVENT_OLD_SFU, traits & WRITES_OLD_SFU, at);
    set_event(path, EVENT_SETMSF, traits & HAS_SETMSF, at);
    set_event(path, EVENT_ACCUMULATOR_WRITE, summary->writes.accumulators, at);
    if (traits & WRITES_UNIFA)
        path_forget(path, EVENT_NO_UNIFA);
    if (traits & (HAS_MULTOP | HAS_UMUL24))
        set_event(path, EVENT_MULTOP, traits & HAS_MULTOP, at);
    if (summary->writes.rf & 1) {
        path_forget(path, EVENT_RF0_LOST);
        set_event(path, EVENT_RF0_FRAGILE, traits & LOADS_UNIFORM_BESIDE_LDTMU, at);
    }
    /* A conditional or packed write counts: whether the other lanes matter shows only at run time. */
    path->written.rf |= summary->writes.rf;
    path->written.accumulators |= summary->writes.accumulators;
    path->lost_accumulators &= (uint8_t)~summary->writes.accumulators;
    path->just_written_accumulators = summary->writes.accumulators;
}

bool rules_step(struct validator *validator, struct path *path, uint32_t at)
{
    const struct summary *summary = &validator->summaries[at];
    const uint32_t *uniform = NULL;
    if (!check_reads(validator, path, at) || !check_distances(validator, path, at))
        return false;
    if ((summary->traits & TAKES_UNIFORM) && path->knows_uniform) {
        if (path->uniform >= validator->program->uniform_count)
            return rule_broken(validator, 23, at, NOWHERE, "a word is taken from outside the uniform stream");
        uniform = rules_next_uniform(validator->program, path);
        path->uniform++;
    }
    advance(path, summary, at);
    return rules_step_memory(validator, path, at, uniform) && rules_step_proof(validator, path, at) &&
           (validator->program->stage == QPU_STAGE_COMPUTE || rules_step_stage(validator, path, at, uniform));
}

static bool check_section_end(struct validator *validator, const struct path *path, uint32_t thrsw)
{
    if (path_has(path, EVENT_MULTOP))
        return rule_broken(validator, 16, thrsw, path_witness(path, EVENT_MULTOP),
                           "a switch between multop and umul24");
    if (path_has(path, EVENT_TMUD))
        return rule_broken(validator, 30, thrsw, path_witness(path, EVENT_TMUD),
                           "a switch between tmud and its launch");
    return !path_has(path, EVENT_TEXTURE_SETUP) ||
           rule_broken(validator, 30, thrsw, path_witness(path, EVENT_TEXTURE_SETUP),
                       "a switch inside a texture lookup");
}

bool rules_switch(struct validator *validator, struct path *path, uint32_t thrsw, bool last)
{
    if (!check_section_end(validator, path, thrsw) || !rules_switch_proof(validator, path, thrsw))
        return false;
    if (!last && path_has(path, EVENT_IDLE_SECTION) &&
        !rule_doubted(validator, 29, thrsw, path_witness(path, EVENT_IDLE_SECTION),
                      "a switch, not the last, with no lookup or barrier to wait for"))
        return false;

    if (validator->program->version == QPU_V42)
        path->lost_accumulators = ALL_ACCUMULATORS;
    else if (path_has(path, EVENT_RF0_FRAGILE) &&
             (validator->summaries[thrsw + QPU_SWITCH_DELAY_SLOTS].traits & SIGNAL_WRITES_RF))
        path_note(path, EVENT_RF0_LOST, thrsw);
    path_forget(path, EVENT_RF0_FRAGILE);
    path_forget(path, EVENT_BARRIER);
    path_forget(path, EVENT_POP);
    path_note(path, EVENT_SWITCH, thrsw);
    path_note(path, EVENT_IDLE_SECTION, thrsw);
    path->safe_pops = 0;
    path->in_last_section = last;
    return true;
}

bool rules_end(struct validator *validator, const struct path *path, uint32_t thrsw)
{
    if (!check_section_end(validator, path, thrsw) || !rules_end_stage(validator, path, thrsw))
        return false;
    if (path->result_counts > 1)
        return rule_broken(validator, 38, thrsw, path_witness(path, EVENT_REQUEST), "a result is unpopped at the end");
    if (~path->config & path->known_config)
        return rule_broken(validator, 38, thrsw, NOWHERE, "the TMU config register is not 0xffffffff at the end");
    return !path_has(path, EVENT_STORE) ||
           rule_doubted(validator, 38, thrsw, path_witness(path, EVENT_STORE), "no tmuwt follows the last store");
}
