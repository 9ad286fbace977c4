/* The programs of a run, and the room for their decoded instructions. */
#include "model/core/machine.h"

enum {
    FIRST_CAPACITY = 256
};

static bool is_same(struct model_program_key a, struct model_program_key b)
{
    return a.code_address == b.code_address && a.threads == b.threads && a.single_segment == b.single_segment &&
           a.stage == b.stage;
}

struct model_program *model_program_open(struct model_run *run, struct model_program_key key)
{
    struct model_program **link = &run->programs;
    for (; *link; link = &(*link)->next)
        if (is_same((*link)->key, key))
            return *link;

    const struct model_page *page = model_memory_page(run, NULL, key.code_address, "the instruction fetch");
    if (!page)
        return NULL;
    const struct model_region *region = page->region;
    const uint32_t offset = key.code_address - region->address;
    if ((region->kind != MODEL_REGION_CODE && region->kind != MODEL_REGION_UNLABELLED) || offset >= region->bytes) {
        model_object(run->model, RULE_FIRM, "dispatch: %s points at byte %u of %s, which is not code",
                     key.stage ? "a shader record" : "CFG5", offset, region->name);
        return NULL;
    }
    struct model_program *program = ARENA_NEW(run->arena, struct model_program);
    program->key = key;
    program->length = min_u32((region->bytes - offset) / 8, ORIGIN_INSTRUCTIONS - 1);
    model_program_reach(run, program, 0);
    return *link = program;
}

void model_program_reach(struct model_run *run, struct model_program *program, uint32_t index)
{
    if (index < program->capacity)
        return;
    const uint32_t capacity =
        min_u32(max_u32(2 * index, FIRST_CAPACITY), program->length) + 1; /* one to run off into */
    struct model_step **steps = ARENA_ARRAY(run->arena, struct model_step *, capacity);
    uint32_t *issued = ARENA_ARRAY(run->arena, uint32_t, capacity);
    for (uint32_t i = 0; i < program->capacity; i++)
        steps[i] = program->steps[i];
    program->steps = steps;
    program->issued = issued;
    program->capacity = capacity;
}

uint32_t model_program_tally(const struct model_program *program)
{
    const uint32_t count = min_u32(program->capacity, program->length);
    for (uint32_t i = 0; i < count; i++)
        program->issued[i] = program->steps[i] ? program->steps[i]->issued : 0;
    return count;
}
