#include "tests/random/glsl/writer.h"

void glsl_variable(struct writer *writer, uint32_t number)
{
    writer->uses_variable[number] = true;
    text_printf(writer->text, "v%u", number);
}

void glsl_counter(struct writer *writer, uint32_t depth, enum type type)
{
    writer->uses_counter[depth] = true;
    text_printf(writer->text, type == TYPE_FLOAT ? "f%u" : "i%u", depth);
}

static void write_constant(struct writer *writer, const struct node *node)
{
    if (node->type != TYPE_UINT && node->type != TYPE_FLOAT)
        put(writer, node->a ? types[node->type].least : types[node->type].zero);
    else if (node->type == TYPE_FLOAT)
        text_printf(writer->text, (int32_t)node->a < 0 ? "(%.2f)" : "%.2f", (int32_t)node->a / 4.0);
    else
        text_printf(writer->text, node->a < 256 ? "%uu" : "0x%xu", node->a);
}

static void write_partly_set(struct writer *writer, const struct node *node)
{
    const uint32_t number = node->a;
    writer->uses_partly_set[number] = true;
    if (node->b == READ_IN_BRANCH) {
        text_printf(writer->text, "(is_set%u ? partly%u + 0u : ", number, number);
        glsl_expand(writer, "$0)", node);
    } else if (node->b == READ_BY_SELECTION) {
        glsl_expand(writer, "mix($0", node);
        text_printf(writer->text, ", partly%u, is_set%u)", number, number);
    } else {
        text_printf(writer->text, "(((partly%u & 255u) | ", number);
        glsl_expand(writer, "($0 << 8)) >> (8u * ONE))", node);
    }
}

static void write_expression(struct writer *writer, const struct node *node)
{
    static const char *const built_ins[BUILT_IN_COUNT] = { "ID", "LOCAL", "LOCAL_Y", "GROUP", "GROUPS" };
    switch (node->kind) {
    case NODE_CONSTANT:
        write_constant(writer, node);
        break;
    case NODE_VARIABLE:
        glsl_variable(writer, node->a);
        break;
    case NODE_COUNTER:
        glsl_counter(writer, node->a, node->type);
        break;
    case NODE_BUILT_IN:
        put(writer, built_ins[node->a]);
        break;
    case NODE_ARGUMENT:
        put(writer, writer->in_function ? "argument" : "0u");
        break;
    case NODE_LOAD:
    case NODE_FIELD:
        glsl_load(writer, node);
        break;
    case NODE_TEXEL:
        glsl_look_up(writer, node);
        break;
    case NODE_STAGE_INPUT:
        text_printf(writer->text, "uint(input%u[%u])", node->a / 4, node->a % 4);
        break;
    case NODE_PARTLY_SET:
        write_partly_set(writer, node);
        break;
    default:
        writer->uses_operation[node->a] = true;
        glsl_expand(writer, operations[node->a].text, node);
    }
}

void glsl_expand_from(struct writer *writer, const char *pattern, const struct node *node, uint32_t first_child)
{
    for (const char *mark; (mark = strchr(pattern, '$')); pattern = mark + 2) {
        text_append(writer->text, pattern, (size_t)(mark - pattern));
        write_expression(writer, node->children.items[first_child + (uint32_t)(mark[1] - '0')]);
    }
    put(writer, pattern);
}
