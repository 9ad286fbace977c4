/* The rules of the form "no such instruction within so many of such another" (docs/hardware/qpu-rules.md). */
#include "model/core/machine.h"

struct distance_rule {
    const char *rule;
    enum qpu_version only; /* 0 for both versions */
    bool forgiven;
    uint32_t earlier, nearest, farthest, later;
    const char *text;
};

/* clang-format off */
static const struct distance_rule rules[] = {
    { .rule = "R12", .earlier = TRAIT_UNIFA_WRITE, .nearest = 1, .farthest = 3, .later = TRAIT_LDUNIFA,
      .text = "ldunifa comes less than 4 after the unifa write" },
    { .rule = "R13", .earlier = TRAIT_OLD_SFU, .nearest = 1, .farthest = 1, .later = TRAIT_TOUCHES_R4,
      .text = "r4 is used directly after the SFU write" },
    { .rule = "R17", .only = QPU_V42, .earlier = TRAIT_SETMSF, .nearest = 1, .farthest = 1, .later = TRAIT_MSF_BRANCH,
      .text = "a branch counts live lanes directly after" },
    { .rule = "R18", .earlier = TRAIT_BRANCH, .nearest = 1, .farthest = 3, .later = TRAIT_BRANCH,
      .text = "a branch lies in the delay slots of" },
    { .rule = "R19", .earlier = TRAIT_BRANCH, .nearest = 1, .farthest = 3, .later = TRAIT_THRSW,
      .text = "a thrsw lies in the delay slots of" },
    { .rule = "R20", .earlier = TRAIT_BRANCH, .nearest = 1, .farthest = 3, .later = TRAIT_CONSUMER,
      .text = "a uniform is taken in the delay slots of" },
    { .rule = "R21", .forgiven = true, .earlier = TRAIT_BRANCH, .nearest = 1, .farthest = 3, .later = TRAIT_UNIFA_WRITE,
      .text = "unifa is written in the delay slots of" },
    { .rule = "R21", .forgiven = true, .earlier = TRAIT_UNIFA_WRITE, .nearest = 1, .farthest = 3, .later = TRAIT_BRANCH,
      .text = "a branch comes within 3 of the unifa write" },
    { .rule = "R34", .earlier = TRAIT_END, .nearest = 1, .farthest = 2, .later = TRAIT_CONSUMER | TRAIT_THRSW,
      .text = "a uniform or a thrsw follows the thread's end" },
    { .rule = "R24", .earlier = TRAIT_SWITCH, .nearest = 1, .farthest = 2, .later = TRAIT_BRANCH,
      .text = "a branch lies in the delay slots of" },
    { .rule = "R24", .forgiven = true, .earlier = TRAIT_SWITCH, .nearest = 2, .farthest = 2, .later = TRAIT_THRSW,
      .text = "a thrsw lies in the second delay slot of" },
    { .rule = "R25", .earlier = TRAIT_SWITCH, .nearest = 0, .farthest = 2, .later = TRAIT_UNIFA_WRITE,
      .text = "unifa is written at, or in the delay slots of," },
    { .rule = "R26", .earlier = TRAIT_SWITCH, .nearest = 1, .farthest = 2, .later = TRAIT_OLD_SFU,
      .text = "an SFU write lies in the delay slots of" },
    { .rule = "R26", .only = QPU_V71, .earlier = TRAIT_SWITCH, .nearest = 1, .farthest = 2, .later = TRAIT_SFU,
      .text = "an SFU-class op lies in the delay slots of" },
    { .rule = "R26", .forgiven = true, .earlier = TRAIT_SWITCH, .nearest = 1, .farthest = 2, .later = TRAIT_ROT,
      .text = "a rot lies in the delay slots of" },
    { .rule = "R35", .only = QPU_V42, .earlier = TRAIT_END, .nearest = 0, .farthest = 2, .later = TRAIT_WRITES_RF,
      .text = "the register file is written at or after the thread's end" },
    { .rule = "R35", .only = QPU_V42, .earlier = TRAIT_END, .nearest = 0, .farthest = 2, .later = TRAIT_READS_RF0_TO_2,
      .text = "rf0, rf1 or rf2 is read at or after the thread's end" },
    { .rule = "R36", .only = QPU_V71, .earlier = TRAIT_END, .nearest = 0, .farthest = 0, .later = TRAIT_ALU_WRITES_RF,
      .text = "an ALU writes the register file at the thread's end" },
    { .rule = "R36", .only = QPU_V71, .earlier = TRAIT_END, .nearest = 0, .farthest = 2, .later = TRAIT_TOUCHES_RF2_OR_3,
      .text = "rf2 or rf3 is used at or after the thread's end" },
    { .rule = "R37", .only = QPU_V42, .earlier = TRAIT_END, .nearest = 2, .farthest = 2, .later = TRAIT_TMUWT,
      .text = "tmuwt lies in the second delay slot of the thread's end" },
};
/* clang-format on */

/* The bits of a thread's history that break the rule for an instruction with these traits. */
static uint32_t forbidden_by(const struct distance_rule *rule, enum qpu_version version, uint32_t traits)
{
    uint32_t forbidden = 0;
    if ((traits & rule->later) && (!rule->only || rule->only == version))
        for (uint32_t distance = rule->nearest; distance <= rule->farthest; distance++)
            forbidden |= rule->earlier << (8 * distance);
    return forbidden;
}

uint32_t model_distances_forbidden(enum qpu_version version, uint32_t traits)
{
    uint32_t forbidden = 0;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        forbidden |= forbidden_by(&rules[i], version, traits);
    return forbidden;
}

/* The instruction that ran `distance` before this one. Jumps are further apart than any rule looks back. */
static uint32_t earlier_pc(const struct model_thread *thread, uint32_t distance)
{
    const uint32_t since_landing = thread->pc - thread->landed_at;
    return distance <= since_landing ? thread->pc - distance : thread->jumped_from + 1 - (distance - since_landing);
}

void model_distances_object(const struct model_run *run, const struct model_thread *thread,
                            const struct model_step *step)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        const uint32_t found = thread->history & forbidden_by(&rules[i], run->version, step->traits);
        if (!found)
            continue;
        const uint32_t earlier = earlier_pc(thread, lowest_bit(found) / 8);
        if (!model_thread_object(run, thread, rules[i].forgiven ? RULE_FORGIVEN : RULE_FIRM, rules[i].rule, "%s [%u]",
                                 rules[i].text, earlier))
            return;
    }
}
