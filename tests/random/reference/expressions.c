#include <stdlib.h>

#include "tests/random/reference/workgroup.h"

static uint32_t built_in(const struct workgroup *group, enum built_in which, const struct invocation *invocation)
{
    const uint32_t values[BUILT_IN_COUNT] = { invocation->id, invocation->local_index,
                                              invocation->local_index / group->program->width, group->number,
                                              group->program->groups };
    return values[which];
}

static uint32_t stage_input(const struct program *program, uint32_t word, uint32_t id)
{
    if (program->stage == PROGRAM_VERTEX)
        return program->input[(4 * id + word) % INPUT_WORDS];
    if (word / 4 % 2 == 0)
        return program->input[word];
    return word + stage_input_slope(word, 0) * (id % program->width) +
           stage_input_slope(word, 1) * (id / program->width);
}

static uint64_t apply(struct workgroup *group, const struct node *node, struct invocation *invocation)
{
    uint64_t operands[3] = { 0 };
    for (uint32_t i = 0; i < node->children.count; i++)
        operands[i] = reference_evaluate(group, node->children.items[i], invocation);
    const uint64_t result = operations[node->a].evaluate(operands[0], operands[1], operands[2]);
    group->is_invalid |= node->type == TYPE_FLOAT && llabs((int32_t)result) > MAX_QUARTERS;
    return result;
}

static uint32_t read_partly_set(struct workgroup *group, const struct node *node, struct invocation *invocation)
{
    const uint32_t other = child_word(group, node, 0, invocation);
    if (node->b == READ_AND_SHIFT_OUT)
        return other & 0xffffff;
    return invocation->is_set[node->a] ? invocation->partly_set[node->a] : other;
}

uint64_t reference_evaluate(struct workgroup *group, const struct node *node, struct invocation *invocation)
{
    group->work++;
    switch (node->kind) {
    case NODE_CONSTANT:
        return node->a;
    case NODE_VARIABLE:
        return invocation->variables[node->a];
    case NODE_COUNTER:
        return (node->type == TYPE_FLOAT ? invocation->float_counters : invocation->counters)[node->a];
    case NODE_BUILT_IN:
        return built_in(group, node->a, invocation);
    case NODE_ARGUMENT:
        return invocation->argument;
    case NODE_LOAD:
    case NODE_FIELD:
    case NODE_TEXEL:
        return reference_load(group, node, invocation);
    case NODE_STAGE_INPUT:
        return stage_input(group->program, node->a, invocation->id);
    case NODE_PARTLY_SET:
        return read_partly_set(group, node, invocation);
    default:
        return apply(group, node, invocation);
    }
}
