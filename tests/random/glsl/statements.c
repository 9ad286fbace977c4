#include "tests/random/glsl/writer.h"

static void new_line(struct writer *writer)
{
    text_printf(writer->text, "\n%*s", (int)(2 * writer->indent), "");
}

static void write_statement(struct writer *writer, const struct node *node);

void glsl_indented(struct writer *writer, const struct node *block)
{
    writer->indent++;
    write_statement(writer, block);
    writer->indent--;
}

static void write_body(struct writer *writer, const struct node *block, const char *end)
{
    glsl_indented(writer, block);
    new_line(writer);
    put(writer, end);
}

static void write_if(struct writer *writer, const struct node *node)
{
    const struct node *otherwise = node->children.items[2];
    glsl_expand(writer, "if ($0) {", node);
    write_body(writer, node->children.items[1], "}");
    if (otherwise->children.count) {
        put(writer, " else {");
        write_body(writer, otherwise, "}");
    }
}

static void write_switch(struct writer *writer, const struct node *node)
{
    glsl_expand(writer, "switch ($0 & 7u) {", node);
    for (uint32_t i = 0; i + 1 < node->children.count; i++) {
        const bool last = i + 2 == node->children.count;
        new_line(writer);
        if (last)
            put(writer, "default:");
        else
            text_printf(writer->text, "case %uu:", i);
        glsl_indented(writer, node->children.items[1 + i]);
        if (last || !((node->a >> i) & 1)) {
            new_line(writer);
            put(writer, "  break;");
        }
    }
    new_line(writer);
    put(writer, "}");
}

static void write_counting(struct writer *writer, const struct node *loop, enum loop_part part, const char *end)
{
    glsl_counter(writer, loop->a, loop->children.items[part]->type);
    glsl_expand_from(writer, " = $0", loop, part);
    put(writer, end);
}

static void write_loop(struct writer *writer, const struct node *node)
{
    static const char *const hints[HINT_COUNT] = { "", "[[unroll]] ", "[[dont_unroll]] " };
    if (node->b != LOOP_FOR)
        write_counting(writer, node, LOOP_FIRST, "; ");
    put(writer, hints[node->c]);
    if (node->b == LOOP_FOR) {
        put(writer, "for (");
        write_counting(writer, node, LOOP_FIRST, "; ");
        glsl_expand(writer, "$0; ", node);
        write_counting(writer, node, LOOP_NEXT, ") {");
    } else if (node->b == LOOP_FOREVER) {
        put(writer, "while (true) { ");
        write_counting(writer, node, LOOP_NEXT, "; ");
        glsl_expand(writer, "if (!$0) break;", node);
    } else {
        put(writer, "do {");
    }
    write_body(writer, node->children.items[LOOP_BODY], "}");
    if (node->b == LOOP_DO) {
        put(writer, " while (");
        write_counting(writer, node, LOOP_NEXT, ", ");
        glsl_expand(writer, "$0);", node);
    }
}

/* The bound is the very float that `rounds` products lead to, so other rounding may give one round more, but never two.
 * The body is kept out of that round, and the count put right after it. */
static void write_drifting_loop(struct writer *writer, const struct node *node)
{
    const uint32_t counter = node->a, rounds = node->b;
    const float first = bits_to_float(node->d), factor = bits_to_float(node->c);
    float bound = first;
    for (uint32_t i = 0; i < rounds; i++)
        bound *= factor;
    writer->uses_counter[counter] = true;
    text_printf(writer->text, "i%u = 0u; for (float s = %.9e; s %c %.9e; s *= %.9e, i%u++) if (i%u < %uu) {", counter,
                first, factor < 1 ? '>' : '<', bound, factor, counter, counter, rounds);
    write_body(writer, node->children.items[0], "}");
    text_printf(writer->text, " i%u -= uint(i%u == %uu);", counter, counter, rounds + 1);
}

static void write_call(struct writer *writer, const struct node *node)
{
    struct text *const caller = writer->text, function = { .arena = caller->arena };
    const uint32_t number = writer->function_count++, indent = writer->indent;
    const bool in_function = writer->in_function;
    glsl_variable(writer, node->a);
    text_printf(caller, " = function%u(", number);
    glsl_expand(writer, "$0);", node);

    writer->text = &function;
    writer->indent = 0;
    writer->in_function = true;
    text_printf(&function, "uint function%u(uint argument) {", number);
    glsl_indented(writer, node->children.items[1]);
    glsl_expand(writer, "\n  return $2;\n}\n", node);
    text_append(&writer->functions, text_string(&function), function.bytes.count);
    writer->text = caller;
    writer->indent = indent;
    writer->in_function = in_function;
}

static void write_assignment(struct writer *writer, const struct node *node)
{
    writer->uses_subgroups |= node->kind == NODE_SUBGROUP;
    put(writer, node->kind == NODE_EXCHANGE ? "barrier(); " : "");
    glsl_variable(writer, node->a);
    put(writer, " = ");
    glsl_expand(writer, node->kind == NODE_SUBGROUP ? subgroup_operations[node->b].text : "$0", node);
    put(writer, node->kind == NODE_EXCHANGE ? "; barrier();" : ";");
}

static void write_derivative(struct writer *writer, const struct node *node)
{
    glsl_variable(writer, node->a);
    text_printf(writer->text, " = uint(int(dFd%cFine(", "xy"[node->b]);
    glsl_expand(writer, "float($0 & 1023u))));", node);
}

static void write_setting(struct writer *writer, const struct node *node)
{
    writer->uses_partly_set[node->a] = true;
    text_printf(writer->text, "partly%u = ", node->a);
    glsl_expand(writer, "$0; ", node);
    text_printf(writer->text, "is_set%u = true;", node->a);
}

static void write_statement(struct writer *writer, const struct node *node)
{
    static const struct {
        void (*write)(struct writer *, const struct node *);
        const char *pattern;
    } forms[NODE_KINDS] = {
        [NODE_ASSIGN] = { write_assignment, NULL },
        [NODE_SET_PARTLY] = { write_setting, NULL },
        [NODE_CHECKSUM] = { NULL, "checksum = checksum * 33u + $0;" },
        [NODE_STORE] = { glsl_write, NULL },
        [NODE_ATOMIC] = { glsl_write, NULL },
        [NODE_STORE_FIELD] = { glsl_write, NULL },
        [NODE_COPY_FIELD] = { glsl_write, NULL },
        [NODE_STORE_TEXEL] = { glsl_write_texel, NULL },
        [NODE_TEXEL_ATOMIC] = { glsl_write_texel, NULL },
        [NODE_DERIVATIVE] = { write_derivative, NULL },
        [NODE_FENCE] = { NULL, "memoryBarrier();" },
        [NODE_EXCHANGE] = { write_assignment, NULL },
        [NODE_SUBGROUP] = { write_assignment, NULL },
        [NODE_IF] = { write_if, NULL },
        [NODE_SWITCH] = { write_switch, NULL },
        [NODE_LOOP] = { write_loop, NULL },
        [NODE_DRIFTING_LOOP] = { write_drifting_loop, NULL },
        [NODE_CALL] = { write_call, NULL },
        [NODE_BREAK] = { NULL, "break;" },
        [NODE_CONTINUE] = { NULL, "continue;" },
        [NODE_RETURN] = { NULL, "return $0;" },
    };
    if (node->kind == NODE_BLOCK) {
        for (uint32_t i = 0; i < node->children.count; i++)
            write_statement(writer, node->children.items[i]);
        return;
    }
    new_line(writer);
    if (node->kind == NODE_RETURN && !writer->in_function)
        put(writer, writer->program->discards ? "discard;" : "return;");
    else if (forms[node->kind].write)
        forms[node->kind].write(writer, node);
    else
        glsl_expand(writer, forms[node->kind].pattern, node);
}
