/* All that surrounds a kernel's body. The bindings are those of buffers.c. */
#include "tests/random/glsl/writer.h"

static const char *const array_names[ARRAYS] = { "array0", "array1", "array2" };
static const char *const array_types[ARRAYS] = { "uint", "uint", "uvec3" };

static bool uses(const struct writer *writer, const char *name)
{
    for (uint32_t i = 0; i < memory_count; i++) {
        if (writer->uses_memory[i] && strncmp(memories[i].text, name, strlen(name)) == 0)
            return true;
    }
    return false;
}

static void write_head(struct writer *writer)
{
    static const char *const subgroup_extensions[] = {
        "basic", "vote", "ballot", "shuffle", "arithmetic", "clustered"
    };
    const struct program *program = writer->program;
    put(writer, "#version 450\n#extension GL_EXT_shader_8bit_storage : require\n"
                "#extension GL_EXT_shader_16bit_storage : require\n"
                "#extension GL_EXT_control_flow_attributes : require\n");
    if (program->record.paths.count)
        put(writer, "#extension GL_EXT_scalar_block_layout : require\n");
    for (uint32_t i = 0; i < COUNT_OF(subgroup_extensions) && writer->uses_subgroups; i++)
        text_printf(writer->text, "#extension GL_KHR_shader_subgroup_%s : require\n", subgroup_extensions[i]);
    if (program->is_wide)
        put(writer, "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                    "#extension GL_EXT_shader_atomic_float : require\n#extension GL_EXT_buffer_reference : require\n"
                    "#define PAIR uint64_t\n#define PAIR_OF_UVEC2 pack64\n#define WORDS_OF_PAIR unpack32\n");
    else
        put(writer, "#define PAIR uvec2\n#define PAIR_OF_UVEC2 uvec2\n#define WORDS_OF_PAIR uvec2\n");
    text_printf(writer->text, "#define SIZE %uu\n#define SLOT_WORDS %uu\n", program_invocations(program), SLOT_WORDS);
}

static void write_workgroup(struct writer *writer)
{
    const struct program *program = writer->program;
    text_printf(writer->text, "layout(local_size_x = %u, local_size_y = %u) in;\n", program->width, program->height);
    put(writer, "#define LOCAL gl_LocalInvocationIndex\n#define LOCAL_Y gl_LocalInvocationID.y\n"
                "#define GROUP gl_WorkGroupID.x\n#define GROUPS gl_NumWorkGroups.x\n"
                "#define ONE gl_NumWorkGroups.y\n#define PITCH (ONE + gl_NumWorkGroups.z)\n");
    put(writer, program->groups == 1 ? "#define ID LOCAL\n" : "#define ID (GROUP * SIZE + LOCAL)\n");
    if (uses(writer, "shared_"))
        text_printf(writer->text,
                    "shared uint shared_words[4u * SIZE], shared_tallies[%u];\nshared PAIR shared_pairs[2u * SIZE];\n",
                    TALLY_WORDS);
    if (uses(writer, "shared_bytes"))
        put(writer, "shared u8vec4 shared_bytes[SIZE];\n");
    /* This brings all shared memory to nearly 64 KiB. */
    if (uses(writer, "shared_far"))
        put(writer, "#define FAR_STRIDE (16000u / SIZE - 9u)\nshared uint shared_far[FAR_STRIDE * SIZE];\n");
}

static void write_buffers(struct writer *writer)
{
    const struct program *program = writer->program;
    if (program->has_effects)
        text_printf(writer->text,
                    "struct Slot {\n"
                    "  uvec4 quads[2]; uint words[6]; PAIR pairs[2]; uint16_t halves[3]; float16_t floats[3];\n"
                    "  uint8_t bytes[5]; int8_t signed_bytes[3]; u8vec4 byte_quads[2]; u16vec2 half_pairs[1];\n"
                    "  f16vec2 float_pairs[1]; uint checksum;\n};\n"
                    "layout(binding = 0) %sbuffer Slots { Slot slots[]; };\n",
                    program->aliases ? "" : program->qualifiers);
    if (uses(writer, "source"))
        put(writer, "layout(binding = 1) readonly buffer Source {\n"
                    "  uvec4 quads[8]; uint words[64]; PAIR pairs[4]; uint16_t halves[8]; u16vec2 half_pairs[4];\n"
                    "  int16_t signed_halves[8]; uint8_t bytes[16]; u8vec4 byte_quads[4]; int8_t signed_bytes[16];\n"
                    "} source;\n");
    if (uses(writer, "tallies"))
        text_printf(writer->text, "layout(binding = 2) buffer Tallies { uint tallies[%u]; };\n", TALLY_WORDS);
    if (uses(writer, "constants"))
        put(writer, "layout(binding = 3) uniform Constants { uvec4 quads[8]; } constants;\n");
    if (uses(writer, "view"))
        put(writer, "layout(binding = 4) readonly buffer View { Slot view[]; };\n");
    if (uses(writer, "twin"))
        text_printf(writer->text, "layout(binding = 5) %sbuffer Twin { uint twin[]; };\n", program->qualifiers);
    if (uses(writer, "many"))
        text_printf(writer->text, "layout(binding = 9) readonly buffer Many { uvec4 quad; } many[%u];\n", MANY_BUFFERS);
    if (uses(writer, "sums"))
        put(writer, "layout(binding = 10) buffer Sums { float sums[2]; };\n");
    if (uses(writer, "pointed") || uses(writer, "Words"))
        put(writer, "layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint words[]; };\n"
                    "layout(binding = 11) uniform Addresses { Words pointed; };\n");
    if (uses(writer, "push") || program->stage != PROGRAM_COMPUTE) {
        text_printf(writer->text, "layout(push_constant) uniform Push { uint words[%u], one", ONE_WORD);
        text_printf(writer->text, program->is_large ? ", far[%u]; } push;\n" : "; } push;\n",
                    LARGE_PUSH_WORDS - ONE_WORD - 1);
    }
}

static void write_table(struct writer *writer, const char *type, const char *name, uint32_t count, uint32_t mask)
{
    if (!uses(writer, name))
        return;
    text_printf(writer->text, "const %s %s[] = {", type, name);
    for (uint32_t i = 0; i < count; i++)
        text_printf(writer->text, " %s(%uu),", type, writer->program->input[i] & mask);
    put(writer, " };\n");
}

static void write_records(struct writer *writer)
{
    static const char *const layouts[LAYOUT_COUNT] = { "std140", "std430", "scalar" };
    static const char *const blocks[HOME_LOCAL] = { "uniform Input { Record input_record; }",
                                                    "buffer First { Record first_records[]; }",
                                                    "buffer Second { Record second_records[]; }" };
    const struct record *record = &writer->program->record;
    if (!record->paths.count)
        return;
    text_printf(writer->text, "#define QUARTERS(word) (float(int(word) >> 20) * 0.25)\n%s", record->declarations);
    for (uint32_t i = 0; i < COUNT_OF(bindings); i++) {
        const uint32_t home = bindings[i].buffer - BUFFER_RECORDS;
        if (home < HOME_LOCAL)
            text_printf(writer->text, "layout(binding = %u, %s, %s) %s;\n", i, layouts[record->homes[home].layout],
                        record->homes[home].row_major ? "row_major" : "column_major", blocks[home]);
    }
    if (writer->uses_home[HOME_SHARED])
        put(writer, "shared Record shared_records[SIZE];\n");
}

static void write_helpers(struct writer *writer)
{
    static const char *const sums[] = { [2] = "", " + 5u * v.z", " + 5u * v.z + 7u * v.w" };
    for (uint32_t size = 2; size <= 4; size++) {
        if (writer->uses_vector[size])
            text_printf(writer->text, "uint weigh(uvec%u v) { return v.x + 3u * v.y%s; }\n", size, sums[size]);
    }
    for (uint32_t i = 0; i < OPERATION_COUNT; i++) {
        if (writer->uses_operation[i] && operations[i].helper)
            put(writer, operations[i].helper);
    }
}

static void write_variables(struct writer *writer, const char *indent)
{
    const struct program *program = writer->program;
    struct text *text = writer->text;
    text_printf(text, "%suint checksum = 0u;\n", indent);
    for (uint32_t i = 0; i < MAX_LOOP_DEPTH; i++)
        if (writer->uses_counter[i])
            text_printf(text, "%suint i%u = 0u; float f%u = 0.0;\n", indent, i, i);
    for (uint32_t i = 0; i < PARTLY_SET_VARIABLES; i++)
        if (writer->uses_partly_set[i])
            text_printf(text, "%suint partly%u; bool is_set%u = false;\n", indent, i, i);
    for (uint32_t i = 0; i < program->variable_count; i++)
        if (writer->uses_variable[i])
            text_printf(text, "%s%s v%u = %s;\n", indent, types[program->types[i]].name, i,
                        types[program->types[i]].zero);
    for (uint32_t i = 0; i < ARRAYS; i++)
        if (uses(writer, array_names[i]))
            text_printf(text, "%s%s %s[%u];\n", indent, array_types[i], array_names[i], program->array_lengths[i]);
    if (uses(writer, "filled_table"))
        text_printf(text, "%suint filled_table[%u];\n", indent, TABLE_WORDS);
    if (writer->uses_home[HOME_LOCAL])
        text_printf(text, "%sRecord local_record;\n", indent);
}

static void write_first_contents(struct writer *writer)
{
    for (uint32_t i = 0; i < ARRAYS; i++) {
        if (uses(writer, array_names[i]))
            text_printf(writer->text, "  for (uint k = 0u; k < %uu; k++) %s[k] = %s(k * %uu + ID);\n",
                        writer->program->array_lengths[i], array_names[i], array_types[i], ARRAY_STEP);
    }
    for (uint32_t i = 0; i < TABLE_WORDS && uses(writer, "filled_table"); i++)
        text_printf(writer->text, "  filled_table[%u] = %uu;\n", i, writer->program->input[i]);
    if (writer->uses_home[HOME_LOCAL])
        put(writer, "  local_record = input_record;\n");
    if (writer->uses_home[HOME_SHARED])
        put(writer, "  shared_records[LOCAL] = input_record;\n");
    if (uses(writer, "shared_words"))
        text_printf(writer->text, "  for (uint k = 0u; k < 4u; k++) shared_words[LOCAL * 4u + k] = %#xu;\n", FILL_WORD);
    if (uses(writer, "shared_pairs"))
        text_printf(writer->text,
                    "  for (uint k = 0u; k < 2u; k++) shared_pairs[LOCAL * 2u + k] = PAIR_OF_UVEC2(uvec2(%#xu));\n",
                    FILL_WORD);
    if (uses(writer, "shared_far"))
        text_printf(writer->text, "  for (uint k = 0u; k < 4u; k++) shared_far[LOCAL * FAR_STRIDE + k] = %#xu;\n",
                    FILL_WORD);
    if (uses(writer, "shared_bytes"))
        text_printf(writer->text, "  shared_bytes[LOCAL] = unpack8(%#xu);\n", FILL_WORD);
    if (uses(writer, "shared_tallies"))
        text_printf(writer->text,
                    "  for (uint k = LOCAL; k < %uu; k += SIZE) shared_tallies[k] = %#xu;\n  barrier();\n", TALLY_WORDS,
                    FILL_WORD);
}

void program_write_glsl(const struct program *program, struct text *text)
{
    struct text body = { .arena = text->arena };
    struct writer writer = { .program = program,
                             .text = &body,
                             .functions.arena = text->arena,
                             .lookups.arena = text->arena,
                             .uses_memory = ARENA_ARRAY(text->arena, bool, memory_count) };
    glsl_indented(&writer, program->body);

    for (uint32_t i = 0; i + 1 < 4 * program->output_vectors; i++)
        writer.uses_variable[program_output_variable(program, i)] = true;

    const bool is_compute = program->stage == PROGRAM_COMPUTE, has_globals = writer.function_count || !is_compute;
    writer.text = text;
    write_head(&writer);
    if (is_compute)
        write_workgroup(&writer);
    else
        glsl_declare_stage(&writer);
    write_buffers(&writer);
    write_table(&writer, "uint", "table", TABLE_WORDS, UINT32_MAX);
    write_table(&writer, "bool", "truths", NARROW_TABLE_LENGTH, 1);
    write_table(&writer, "uint", "small_table", NARROW_TABLE_LENGTH, SMALL_TABLE_BITS);
    write_records(&writer);
    write_helpers(&writer);
    glsl_declare_images(&writer);
    if (has_globals)
        write_variables(&writer, "");
    text_printf(text, "%svoid %s() {\n", text_string(&writer.functions), is_compute ? "main" : "body");
    if (!has_globals)
        write_variables(&writer, "  ");
    write_first_contents(&writer);
    text_printf(text, "%s\n%s}\n", text_string(&body), is_compute ? "  slots[ID].checksum = checksum;\n" : "");
    if (!is_compute)
        glsl_write_stage_main(&writer);
}
