/* A random kernel as GLSL, which declares only what it uses. */
#include "tests/random/program.h"

static const char *const type_names[TYPE_COUNT] = { "uint", "bool", "float" };
static const char *const zeros[TYPE_COUNT] = { "0u", "false", "0.0" };

struct writer {
    const struct program *program;
    struct text *text, functions;
    uint32_t indent, function_count;
    bool in_function;
    bool uses_variable[MAX_VARIABLES], uses_counter[MAX_LOOP_DEPTH], uses_subgroups, uses_vector[5];
    bool *uses_operation, *uses_memory;
};

static void write_expression(struct writer *writer, const struct node *node);

static void put(struct writer *writer, const char *string)
{
    text_append(writer->text, string, strlen(string));
}

/* Copies `pattern`, with the node's children for $0, $1 and so on. */
static void expand(struct writer *writer, const char *pattern, const struct node *node)
{
    for (const char *mark; (mark = strchr(pattern, '$')); pattern = mark + 2) {
        text_append(writer->text, pattern, (size_t)(mark - pattern));
        write_expression(writer, node->children.items[mark[1] - '0']);
    }
    put(writer, pattern);
}

static void write_place(struct writer *writer, const struct node *node)
{
    const struct memory *memory = &memories[node->a];
    const struct node *index = node->children.items[0];
    const char *mark = strchr(memory->text, '$');
    uint32_t length = memory_length(writer->program, memory);
    writer->uses_memory[node->a] = true;
    text_append(writer->text, memory->text, (size_t)(mark - memory->text));
    if (node->kind == NODE_ATOMIC && memory->scope >= SCOPE_SHARED_TALLY) {
        text_printf(writer->text, "%uu + ", 2 * node->b);
        length = 2;
    }
    if (index->kind == NODE_CONSTANT) {
        text_printf(writer->text, "%uu", index->a % length);
    } else {
        write_expression(writer, index);
        text_printf(writer->text, " %% %uu", length);
    }
    put(writer, mark + 1);
}

/* What stands around an element that is loaded, and around one that is stored. */
static const struct {
    const char *load_start, *load_end, *store;
} conversions[] = {
    [ELEMENT_WORD] = { "", "", "$1" },
    [ELEMENT_U16] = { "uint(", ")", "uint16_t($1 & 0xffffu)" },
    [ELEMENT_I16] = { "uint(int(", "))", "int16_t(int($1))" },
    [ELEMENT_U8] = { "uint(", ")", "uint8_t($1)" },
    [ELEMENT_I8] = { "uint(int(", "))", "int8_t(int($1))" },
    [ELEMENT_HALF_FLOAT] = { "uint(float(", "))", "float16_t(float($1 & 2047u))" },
};

static void write_load(struct writer *writer, const struct node *node)
{
    const struct memory *memory = &memories[node->a];
    writer->uses_vector[memory->components] = true;
    put(writer, memory->components > 1 ? "weigh(" : conversions[memory->element].load_start);
    write_place(writer, node);
    put(writer, memory->components > 1 ? ")" : conversions[memory->element].load_end);
}

static void write_variable(struct writer *writer, uint32_t number)
{
    writer->uses_variable[number] = true;
    text_printf(writer->text, "v%u", number);
}

static void write_expression(struct writer *writer, const struct node *node)
{
    static const char *const built_ins[BUILT_IN_COUNT] = { "ID", "LOCAL", "gl_LocalInvocationID.y", "gl_WorkGroupID.x",
                                                           "gl_NumWorkGroups.x" };
    switch (node->kind) {
    case NODE_CONSTANT:
        if (node->type == TYPE_BOOL)
            put(writer, node->a ? "true" : "false");
        else if (node->type == TYPE_FLOAT)
            text_printf(writer->text, (int32_t)node->a < 0 ? "(%.2f)" : "%.2f", (int32_t)node->a / 4.0);
        else
            text_printf(writer->text, node->a < 256 ? "%uu" : "0x%xu", node->a);
        break;
    case NODE_VARIABLE:
        write_variable(writer, node->a);
        break;
    case NODE_COUNTER:
        writer->uses_counter[node->a] = true;
        text_printf(writer->text, "i%u", node->a);
        break;
    case NODE_BUILT_IN:
        put(writer, built_ins[node->a]);
        break;
    case NODE_ARGUMENT:
        put(writer, writer->in_function ? "argument" : "0u");
        break;
    case NODE_LOAD:
        write_load(writer, node);
        break;
    default:
        writer->uses_operation[node->a] = true;
        expand(writer, operations[node->a].text, node);
    }
}

static void new_line(struct writer *writer)
{
    text_printf(writer->text, "\n%*s", (int)(2 * writer->indent), "");
}

static void write_statement(struct writer *writer, const struct node *node);

static void write_indented(struct writer *writer, const struct node *block)
{
    writer->indent++;
    write_statement(writer, block);
    writer->indent--;
}

static void write_body(struct writer *writer, const struct node *block, const char *end)
{
    write_indented(writer, block);
    new_line(writer);
    put(writer, end);
}

static void write_if(struct writer *writer, const struct node *node)
{
    const struct node *otherwise = node->children.items[2];
    expand(writer, "if ($0) {", node);
    write_body(writer, node->children.items[1], "}");
    if (otherwise->children.count) {
        put(writer, " else {");
        write_body(writer, otherwise, "}");
    }
}

static void write_switch(struct writer *writer, const struct node *node)
{
    expand(writer, "switch ($0 & 7u) {", node);
    for (uint32_t i = 0; i + 1 < node->children.count; i++) {
        const bool last = i + 2 == node->children.count;
        new_line(writer);
        if (last)
            put(writer, "default:");
        else
            text_printf(writer->text, "case %uu:", i);
        write_indented(writer, node->children.items[1 + i]);
        if (last || !((node->a >> i) & 1)) {
            new_line(writer);
            put(writer, "  break;");
        }
    }
    new_line(writer);
    put(writer, "}");
}

static void write_loop(struct writer *writer, const struct node *node)
{
    const uint32_t counter = node->a, step = node->c;
    writer->uses_counter[counter] = true;
    if (node->b == LOOP_UP) {
        text_printf(writer->text, "for (i%u = 0u; i%u < ", counter, counter);
        expand(writer, "($0 & 15u)", node);
        text_printf(writer->text, "; i%u += %uu) {", counter, step);
    } else if (node->b == LOOP_DOWN) {
        text_printf(writer->text, "for (i%u = ", counter);
        expand(writer, "$0 & 15u", node);
        text_printf(writer->text, "; i%u > 0u; i%u--) {", counter, counter);
    } else if (node->b == LOOP_DO) {
        text_printf(writer->text, "i%u = 0u; do {", counter);
    } else {
        text_printf(writer->text, "i%u = 0u; while (true) { i%u += %uu; if (i%u >= ", counter, counter, step, counter);
        expand(writer, "($0 & 15u)) break;", node);
    }
    write_body(writer, node->children.items[1], "}");
    if (node->b == LOOP_DO) {
        text_printf(writer->text, " while (i%u += %uu, i%u < ", counter, step, counter);
        expand(writer, "($0 & 15u));", node);
    }
}

static void write_call(struct writer *writer, const struct node *node)
{
    struct text *const caller = writer->text, function = { .arena = caller->arena };
    const uint32_t number = writer->function_count++, indent = writer->indent;
    const bool in_function = writer->in_function;
    write_variable(writer, node->a);
    text_printf(caller, " = function%u(", number);
    expand(writer, "$0);", node);

    writer->text = &function;
    writer->indent = 0;
    writer->in_function = true;
    text_printf(&function, "uint function%u(uint argument) {", number);
    write_indented(writer, node->children.items[1]);
    expand(writer, "\n  return $2;\n}\n", node);
    text_append(&writer->functions, text_string(&function), function.bytes.count);
    writer->text = caller;
    writer->indent = indent;
    writer->in_function = in_function;
}

static void write_store(struct writer *writer, const struct node *node)
{
    static const char *const vectors[] = { [2] = "uvec2($1, $2)", "uvec3($1, $2, $3)", "uvec4($1, $2, $3, $4)" };
    const struct memory *memory = &memories[node->a];
    write_place(writer, node);
    put(writer, " = ");
    expand(writer, memory->components > 1 ? vectors[memory->components] : conversions[memory->element].store, node);
    put(writer, ";");
}

static void write_atomic(struct writer *writer, const struct node *node)
{
    static const char *const names[ATOMIC_COUNT] = { "Add", "Min", "Max", "And", "Or", "Xor", "Exchange", "CompSwap" };
    if (memories[node->a].scope < SCOPE_SHARED_TALLY) {
        write_variable(writer, node->c);
        put(writer, " = ");
    }
    text_printf(writer->text, "atomic%s(", names[node->b]);
    write_place(writer, node);
    expand(writer, node->b == ATOMIC_COMPARE_SWAP ? ", $2, $1);" : ", $1);", node);
}

static void write_assignment(struct writer *writer, const struct node *node)
{
    static const char *const subgroups[SUBGROUP_COUNT] = {
        "subgroupAdd($0);",
        "subgroupInclusiveAdd($0);",
        "subgroupExclusiveXor($0);",
        "subgroupMax($0);",
        "subgroupBallot(($0 & 1u) != 0u).x;",
        "subgroupBroadcastFirst($0);",
        "uint(subgroupAny(($0 & 15u) == 0u));",
        "subgroupShuffle($0, (gl_SubgroupInvocationID * 5u + 3u) % min(16u, SIZE - gl_SubgroupID * 16u));",
    };
    writer->uses_subgroups |= node->kind == NODE_SUBGROUP;
    put(writer, node->kind == NODE_EXCHANGE ? "barrier(); " : "");
    write_variable(writer, node->a);
    put(writer, " = ");
    expand(writer, node->kind == NODE_SUBGROUP ? subgroups[node->b] : "$0;", node);
    put(writer, node->kind == NODE_EXCHANGE ? " barrier();" : "");
}

static void write_statement(struct writer *writer, const struct node *node)
{
    static void (*const writers[])(struct writer *, const struct node *) = {
        [NODE_ASSIGN] = write_assignment, [NODE_EXCHANGE] = write_assignment, [NODE_SUBGROUP] = write_assignment,
        [NODE_STORE] = write_store,       [NODE_ATOMIC] = write_atomic,       [NODE_IF] = write_if,
        [NODE_SWITCH] = write_switch,     [NODE_LOOP] = write_loop,           [NODE_CALL] = write_call,
    };
    if (node->kind == NODE_BLOCK) {
        for (uint32_t i = 0; i < node->children.count; i++)
            write_statement(writer, node->children.items[i]);
        return;
    }
    new_line(writer);
    if (node->kind == NODE_CHECKSUM)
        expand(writer, "checksum = checksum * 33u + $0;", node);
    else if (node->kind == NODE_RETURN)
        expand(writer, writer->in_function ? "return $0;" : "return;", node);
    else if (node->kind == NODE_BREAK || node->kind == NODE_CONTINUE)
        put(writer, node->kind == NODE_BREAK ? "break;" : "continue;");
    else
        writers[node->kind](writer, node);
}

static bool uses(const struct writer *writer, const char *name)
{
    for (uint32_t i = 0; i < memory_count; i++) {
        if (writer->uses_memory[i] && strncmp(memories[i].text, name, strlen(name)) == 0)
            return true;
    }
    return false;
}

static void write_interface(struct writer *writer)
{
    static const char *const extensions[] = { "basic", "vote", "ballot", "shuffle", "arithmetic" };
    const struct program *program = writer->program;
    put(writer, "#version 450\n#extension GL_EXT_shader_8bit_storage : require\n"
                "#extension GL_EXT_shader_16bit_storage : require\n");
    for (uint32_t i = 0; i < COUNT_OF(extensions) && writer->uses_subgroups; i++)
        text_printf(writer->text, "#extension GL_KHR_shader_subgroup_%s : require\n", extensions[i]);
    text_printf(writer->text, "layout(local_size_x = %u, local_size_y = %u) in;\n#define SIZE %uu\n", program->width,
                program->height, program_invocations(program));
    put(writer,
        "#define LOCAL gl_LocalInvocationIndex\n#define ID (gl_WorkGroupID.x * SIZE + LOCAL)\n"
        "struct Slot {\n  uvec4 quads[2]; uint words[6]; uvec2 pairs[2]; uint16_t halves[3]; float16_t floats[3];\n"
        "  uint8_t bytes[5]; int8_t signed_bytes[3]; uint checksum;\n};\n"
        "layout(binding = 0) buffer Slots { Slot slots[]; };\n");
    if (uses(writer, "source"))
        put(writer, "layout(binding = 1) readonly buffer Source {\n"
                    "  uvec4 quads[8]; uint words[64]; uvec2 pairs[4]; uint16_t halves[16]; int16_t signed_halves[8];\n"
                    "  uint8_t bytes[32]; int8_t signed_bytes[16];\n} source;\n");
    if (uses(writer, "tallies"))
        text_printf(writer->text, "layout(binding = 2) buffer Tallies { uint tallies[%u]; };\n", TALLY_WORDS);
    if (uses(writer, "constants"))
        put(writer, "layout(binding = 3) uniform Constants { uvec4 quads[8]; } constants;\n");
    if (uses(writer, "push"))
        put(writer, "layout(push_constant) uniform Push { uint words[8]; } push;\n");
    if (uses(writer, "table"))
        text_printf(writer->text, "const uint table[] = { %uu, %uu, %uu, %uu, %uu };\n", program->input[0],
                    program->input[1], program->input[2], program->input[3], program->input[4]);
    if (uses(writer, "shared_"))
        text_printf(writer->text,
                    "shared uint shared_words[4u * SIZE], shared_tallies[%u];\nshared uvec2 shared_pairs[2u * SIZE];\n",
                    TALLY_WORDS);
}

static void write_helpers(struct writer *writer)
{
    static const char *const sums[] = { [2] = "", " + 5u * v.z", " + 5u * v.z + 7u * v.w" };
    for (uint32_t size = 2; size <= 4; size++) {
        if (writer->uses_vector[size])
            text_printf(writer->text, "uint weigh(uvec%u v) { return v.x + 3u * v.y%s; }\n", size, sums[size]);
    }
    for (uint32_t i = 0; i < operation_count; i++) {
        if (writer->uses_operation[i] && operations[i].helper)
            put(writer, operations[i].helper);
    }
}

static const char *const array_names[ARRAYS] = { "array0", "array1", "array2" };
static const char *const array_types[ARRAYS] = { "uint", "uint", "uvec3" };

static void write_variables(struct writer *writer, const char *indent)
{
    const struct program *program = writer->program;
    text_printf(writer->text, "%suint checksum = 0u", indent);
    for (uint32_t i = 0; i < MAX_LOOP_DEPTH; i++) {
        if (writer->uses_counter[i])
            text_printf(writer->text, ", i%u = 0u", i);
    }
    put(writer, ";\n");
    for (uint32_t i = 0; i < program->variable_count; i++) {
        if (writer->uses_variable[i])
            text_printf(writer->text, "%s%s v%u = %s;\n", indent, type_names[program->types[i]], i,
                        zeros[program->types[i]]);
    }
    for (uint32_t i = 0; i < ARRAYS; i++) {
        if (uses(writer, array_names[i]))
            text_printf(writer->text, "%s%s %s[%u];\n", indent, array_types[i], array_names[i],
                        program->array_lengths[i]);
    }
}

static void write_first_contents(struct writer *writer)
{
    for (uint32_t i = 0; i < ARRAYS; i++) {
        if (uses(writer, array_names[i]))
            text_printf(writer->text, "  for (uint k = 0u; k < %uu; k++) %s[k] = %s(k * %uu + ID);\n",
                        writer->program->array_lengths[i], array_names[i], array_types[i], ARRAY_STEP);
    }
    if (uses(writer, "shared_words"))
        text_printf(writer->text, "  for (uint k = 0u; k < 4u; k++) shared_words[LOCAL * 4u + k] = %#xu;\n", FILL_WORD);
    if (uses(writer, "shared_pairs"))
        text_printf(writer->text, "  for (uint k = 0u; k < 2u; k++) shared_pairs[LOCAL * 2u + k] = uvec2(%#xu);\n",
                    FILL_WORD);
    if (uses(writer, "shared_tallies"))
        text_printf(writer->text,
                    "  for (uint k = LOCAL; k < %uu; k += SIZE) shared_tallies[k] = %#xu;\n  barrier();\n", TALLY_WORDS,
                    FILL_WORD);
}

void program_write_glsl(const struct program *program, struct text *text)
{
    struct text body = { .arena = text->arena };
    struct writer writer = {
        .program = program,
        .text = &body,
        .functions.arena = text->arena,
        .uses_operation = ARENA_ARRAY(text->arena, bool, operation_count),
        .uses_memory = ARENA_ARRAY(text->arena, bool, memory_count),
    };
    write_indented(&writer, program->body);

    writer.text = text;
    write_interface(&writer);
    write_helpers(&writer);
    if (writer.function_count) /* which share the variables with main */
        write_variables(&writer, "");
    text_printf(text, "%svoid main() {\n", text_string(&writer.functions));
    if (!writer.function_count)
        write_variables(&writer, "  ");
    write_first_contents(&writer);
    text_printf(text, "%s\n  slots[ID].checksum = checksum;\n}\n", text_string(&body));
}
