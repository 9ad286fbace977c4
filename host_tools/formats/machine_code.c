#include "host_tools/formats/machine_code.h"

#include "qpu/encoding.h"
#include "qpu/validate.h"

#include <stdlib.h>

uint32_t *machine_code_stream_places(enum qpu_version version, const uint64_t *words, uint32_t count,
                                     struct arena *arena)
{
    uint32_t *places = ARENA_ARRAY(arena, uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        struct qpu_instruction instruction;
        struct error undefined;
        places[i + 1] =
            places[i] +
            (qpu_decode(version, words[i], &instruction, &undefined) ? qpu_uniforms_taken(&instruction) : 0);
    }
    return places;
}

bool machine_code_branch_target(const struct qpu_instruction *instruction, uint32_t index, uint32_t count,
                                uint32_t *target)
{
    if (!instruction->is_branch || instruction->branch.target != QPU_TARGET_RELATIVE)
        return false;
    *target = index + 1 + QPU_BRANCH_DELAY_SLOTS + (uint32_t)(instruction->branch.offset / 8);
    return *target < count;
}

bool machine_code_branch_uniform(const struct qpu_instruction *instruction, uint32_t index, const uint32_t *places,
                                 uint32_t count, uint32_t *bits)
{
    uint32_t target;
    if (!machine_code_branch_target(instruction, index, count, &target) || !instruction->branch.moves_uniforms ||
        instruction->branch.uniform_target != QPU_TARGET_RELATIVE)
        return false;
    *bits = 4 * (places[target] - places[index] - 1);
    return true;
}

struct verdict {
    bool sound;
    struct text warnings;
    struct error broken;
};

static struct verdict validate(enum qpu_version version, const uint64_t *words, uint32_t count,
                               const struct v3d_launch *launch, struct arena *arena)
{
    const struct qpu_program program = { .version = version,
                                         .words = words,
                                         .count = count,
                                         .threads = launch->threads,
                                         .single_segment = launch->single_segment,
                                         .foreign = true };
    struct verdict verdict = { .warnings.arena = arena };
    verdict.sound = qpu_validate(&program, arena, &verdict.warnings, &verdict.broken);
    return verdict;
}

static bool switches_at(enum qpu_version version, const struct qpu_code *code, uint32_t index)
{
    struct qpu_instruction instruction;
    struct error undefined;
    return index < code->count && qpu_decode(version, code->words[index], &instruction, &undefined) &&
           !instruction.is_branch && instruction.signals & QPU_SIGNAL_THRSW;
}

/* Two switches in a row mark the last one, which a single segment lacks. Code with no switch at all cannot end, so it
 * is a fragment: it is given an end, and is not doubted for reading what it has not written. */
static struct verdict validate_without_launch(enum qpu_version version, const struct qpu_code *code,
                                              struct arena *arena)
{
    struct v3d_launch launch = { .threads = 2, .single_segment = true };
    bool switches = false;
    for (uint32_t i = 0; i < code->count; i++) {
        switches |= switches_at(version, code, i);
        launch.single_segment &= !switches_at(version, code, i) || !switches_at(version, code, i + 1);
    }
    if (switches)
        return validate(version, code->words, code->count, &launch, arena);
    static const char ending[] = "nop\nnop\nnop\ntmuwt -\nnop; nop; thrsw\nnop\nnop\n";
    struct qpu_code end = { 0 };
    struct error error;
    INVARIANT(arena, qpu_assemble(version, &(struct qpu_source){ ending, strlen(ending), 1 }, arena, &end, &error));
    uint64_t *words = ARENA_ARRAY(arena, uint64_t, code->count + end.count);
    memcpy(words, code->words, code->count * sizeof *words);
    memcpy(words + code->count, end.words, end.count * sizeof *words);
    struct verdict verdict = validate(version, words, code->count + end.count, &launch, arena);
    verdict.warnings = (struct text){ .arena = arena };
    return verdict;
}

/* The validator names the instruction as [INDEX]. */
static void add_complaint(const struct qpu_code *code, const char *path, const char *message, struct arena *arena,
                          string_list *complaints)
{
    const char *named = strstr(message, ": [");
    const unsigned long index = named ? strtoul(named + strlen(": ["), NULL, 10) : code->count;
    struct text complaint = { .arena = arena };
    text_printf(&complaint, "%s:%u: %s", path, code->lines[index < code->count ? index : code->count - 1], message);
    LIST_PUSH(arena, complaints, text_string(&complaint));
}

bool machine_code_check(enum qpu_version version, const struct qpu_code *code, const struct v3d_launch *launch,
                        const char *path, struct arena *arena, string_list *complaints)
{
    if (code->count == 0)
        return true;
    struct verdict verdict = launch ? validate(version, code->words, code->count, launch, arena)
                                    : validate_without_launch(version, code, arena);
    for (char *rest = verdict.warnings.bytes.items; rest && *rest;)
        add_complaint(code, path, strsep(&rest, "\n"), arena, complaints);
    if (!verdict.sound)
        add_complaint(code, path, verdict.broken.message, arena, complaints);
    return verdict.sound;
}
