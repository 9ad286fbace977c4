/* The model's faults, in the terms of the kernel's source. */
#include "harness/debug/debug.h"

#include "qpu/encoding.h"

#define NO_LOOP UINT32_MAX

struct explanation {
    const struct kernel *kernel;
    const struct model_fault *fault;
    struct text *words;
    char invocation[MODEL_NAME_BYTES];
};

/* Some instructions, such as those that only wait, have no line. The one that they follow has. */
static uint32_t line_of(const struct kernel *kernel, uint32_t instruction)
{
    for (uint32_t index = min_u32(instruction + 1, kernel->code_count); index-- > 0;)
        if (kernel->lines[index])
            return kernel->lines[index];
    return 0;
}

static const char *verb_for(const char *use)
{
    return !strcmp(use, "a store") ? "writes" : "reads";
}

static void add_region(const struct explanation *explanation)
{
    const struct model_fault *fault = explanation->fault;
    if (fault->region_kind == MODEL_REGION_SHARED)
        text_printf(explanation->words, "shared memory");
    else if (fault->region_kind == MODEL_REGION_SCRATCH)
        text_printf(explanation->words, "the memory of local arrays");
    else if (fault->region_kind == MODEL_REGION_BUFFER)
        text_printf(explanation->words, "buffer %s, which has %u bytes", fault->region_name, fault->region_bytes);
    else
        text_printf(explanation->words, "a constant array");
}

static void explain_address(const struct explanation *explanation)
{
    const struct model_fault *fault = explanation->fault;
    struct text *words = explanation->words;
    text_printf(words, "%s %s ", explanation->invocation, verb_for(fault->use));
    if (fault->region_name[0] && fault->region_kind == MODEL_REGION_BUFFER) {
        text_printf(words, "byte %d of ", (int)(fault->address - fault->region_address));
        add_region(explanation);
    } else if (fault->region_name[0] &&
               (fault->region_kind == MODEL_REGION_SHARED || fault->region_kind == MODEL_REGION_SCRATCH)) {
        text_printf(words, "outside ");
        add_region(explanation);
        text_printf(words, " (--check names the array)");
    } else {
        text_printf(words, "far outside every buffer, by a wrong address or index (--check names an index)");
    }
}

static const char *verb_for_undefined(const char *use)
{
    static const char *const verbs[][2] = {
        { "stored data", "stores" },
        { "the tile buffer", "outputs" },
        { "the VPM", "outputs" },
        { "an address", "indexes with" },
        { "unifa", "indexes with" },
        { "a row of the VPM", "indexes with" },
        { "the coordinates of a store", "indexes with" },
    };
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        if (!strcmp(use, verbs[i][0]))
            return verbs[i][1];
    return "decides on";
}

/* A value that comes from past a buffer's end is the load's fault, wherever it shows. */
static uint32_t explain_undefined(const struct explanation *explanation, uint32_t line)
{
    const struct model_fault *fault = explanation->fault;
    struct text *words = explanation->words;
    const uint32_t source = line_of(explanation->kernel, fault->source_instruction);
    const char *use = verb_for_undefined(fault->use);
    if (fault->cause == CAUSE_PAST_REGION && fault->region_name[0]) {
        text_printf(words, "%s reads past the end of ", explanation->invocation);
        add_region(explanation);
        text_printf(words, line ? ", and %s that value at line %u" : ", and %s that value", use, line);
        return source;
    }
    text_printf(words, "%s %s an undefined value", explanation->invocation, use);
    if (fault->cause != CAUSE_SHARED && fault->cause != CAUSE_SCRATCH && fault->cause != CAUSE_PAST_REGION) {
        if (fault->cause == CAUSE_NEVER_WRITTEN)
            text_printf(words, ", as from a variable that was never set");
        return line;
    }
    text_printf(words, source ? ", which line %u read from " : ", which came from ", source);
    text_printf(words, "%s",
                fault->cause == CAUSE_SHARED
                    ? "shared memory that its workgroup had not yet written (--check finds a missing barrier)"
                : fault->cause == CAUSE_SCRATCH ? "an element of a local array that was never set"
                                                : "past the end of a buffer");
    return line;
}

/* Of the loops around the instruction, the one that went round most often for each time that it ended. Gives the index
 * of the branch that closes it, or NO_LOOP. */
static uint32_t endless_loop(const struct kernel *kernel, const struct model_fault *fault)
{
    const uint32_t instruction = fault->instruction;
    uint32_t best = NO_LOOP, most_rounds = 0;
    for (uint32_t index = instruction - min_u32(instruction, QPU_BRANCH_DELAY_SLOTS);
         index < min_u32(kernel->code_count, fault->issued_count); index++) {
        struct qpu_instruction decoded;
        struct error ignored;
        if (!qpu_decode(kernel->version, kernel->code[index], &decoded, &ignored) || !decoded.is_branch ||
            decoded.branch.offset > qpu_branch_offset(index, min_u32(instruction, index)))
            continue;
        const uint32_t after = index + 1 + QPU_BRANCH_DELAY_SLOTS;
        const uint32_t rounds = fault->issued[index] / (1 + (after < fault->issued_count ? fault->issued[after] : 0));
        if (rounds > most_rounds) {
            most_rounds = rounds;
            best = index;
        }
    }
    return best;
}

uint32_t debug_explain_fault(const struct debug_program *program, const struct model_fault *fault, struct text *words)
{
    const struct kernel *kernel = &program->compiled->kernel;
    struct explanation explanation = { .kernel = kernel, .fault = fault, .words = words };
    char other[MODEL_NAME_BYTES];
    debug_name_lane(kernel, &fault->invocation, explanation.invocation);
    const uint32_t line = line_of(kernel, fault->instruction);
    switch (fault->kind) {
    case FAULT_ADDRESS:
        explain_address(&explanation);
        return line;
    case FAULT_UNDEFINED:
        return explain_undefined(&explanation, line);
    case FAULT_BARRIER:
        debug_name_lane(kernel, &fault->other, other);
        text_printf(words,
                    "%s waits at this barrier, but some invocations have returned without reaching it, among them %s",
                    explanation.invocation, other);
        return line;
    case FAULT_UNFINISHED: {
        const uint32_t branch = endless_loop(kernel, fault);
        text_printf(words, "timeout: %s is still %s", explanation.invocation,
                    branch == NO_LOOP ? "running" : "in this loop");
        return branch == NO_LOOP ? line : line_of(kernel, branch);
    }
    default:
        text_printf(words, "%s breaks a rule of the hardware", explanation.invocation);
        return line;
    }
}
