/* What makes a kernel's body a vertex or a fragment shader, and the plain shader that goes with it.
 *
 * A vertex shader draws invocation i as a point in pixel i, and its partner stores the point's varyings. The point
 * lands only if the checksum is the wanted one, which it is given as an attribute. So the copy of the shader that the
 * bin job runs, which gives nothing but the position, is checked too.
 *
 * A fragment shader runs once for each pixel, and gives its outputs as colours. Its even inputs are flat. The odd ones
 * are interpolated, to a half more than a whole number at each pixel's centre. */
#include "tests/random/glsl/writer.h"

static const char *const interpolations[STAGE_INPUT_VECTORS] = { "flat", "smooth",   "flat", "noperspective",
                                                                 "flat", "centroid", "flat", "smooth" };

static void declare_fragment_inputs(struct text *text, const char *direction)
{
    for (uint32_t i = 0; i < STAGE_INPUT_VECTORS; i++)
        text_printf(text, "layout(location = %u) %s %s %svec4 input%u;\n", i, interpolations[i], direction,
                    i % 2 ? "" : "u", i);
}

static void declare_vertex_outputs(struct text *text, const struct program *program, const char *direction)
{
    text_printf(text, "layout(location = 0) flat %s uvec4 outputs[%u];\n", direction, program->output_vectors);
}

void glsl_declare_stage(struct writer *writer)
{
    const struct program *program = writer->program;
    struct text *text = writer->text;
    text_printf(text,
                "#define ONE push.one\n#define PITCH (ONE + ONE)\n#define GROUP (ONE - 1u)\n#define GROUPS ONE\n"
                "#define LOCAL ID\n#define LOCAL_Y (ID / %uu)\n",
                program->width);
    if (program->stage == PROGRAM_VERTEX) {
        put(writer, "#define ID uint(gl_VertexIndex)\n");
        for (uint32_t i = 0; i < STAGE_INPUT_VECTORS; i++)
            text_printf(text, "layout(location = %u) in uvec4 input%u;\n", i, i);
        text_printf(text, "layout(location = %u) in uint wanted;\n", STAGE_INPUT_VECTORS);
        declare_vertex_outputs(text, program, "out");
        return;
    }
    /* A helper invocation may lie outside the frame. */
    text_printf(text, "#define ID min(uint(gl_FragCoord.y) * %uu + uint(gl_FragCoord.x), SIZE - 1u)\n", program->width);
    declare_fragment_inputs(text, "in");
    text_printf(text, "layout(location = 0) out uvec4 outputs[%u];\n", program->output_vectors);
}

void glsl_write_stage_main(struct writer *writer)
{
    const struct program *program = writer->program;
    const uint32_t words = 4 * program->output_vectors;
    put(writer, "void main() {\n  body();\n");
    for (uint32_t i = 0; i + 1 < words; i++)
        text_printf(writer->text, "  outputs[%u][%u] = v%u;\n", i / 4, i % 4, program_output_variable(program, i));
    text_printf(writer->text, "  outputs[%u][3] = checksum;\n", program->output_vectors - 1);
    if (program->stage == PROGRAM_VERTEX)
        put(writer,
            "  gl_PointSize = 1.0;\n"
            "  gl_Position = vec4(float(2u * ID + 1u) / float(SIZE) - 1.0, checksum == wanted ? 0 : 9, 0.5, 1);\n");
    put(writer, "}\n");
}

static void write_storing_partner(const struct program *program, struct text *text)
{
    declare_vertex_outputs(text, program, "in");
    text_printf(text,
                "layout(location = 0) out vec4 colour;\nlayout(binding = %u) buffer Stored { uvec4 stored[]; };\n"
                "void main() {\n  colour = vec4(1);\n"
                "  for (uint k = 0u; k < %uu; k++) stored[uint(gl_FragCoord.x) * %uu + k] = outputs[k];\n}\n",
                OUTPUTS_BINDING, program->output_vectors, program->output_vectors);
}

static void write_covering_partner(const struct program *program, struct text *text)
{
    text_printf(text, "layout(location = 0) in vec4 position;\n");
    declare_fragment_inputs(text, "out");
    text_printf(
        text,
        "void main() {\n  gl_Position = position;\n  vec2 pixel = (position.xy + 1.0) * vec2(%u, %u) / 2.0 - 0.5;\n",
        program->width, program->height);
    for (uint32_t i = 0; i < 4 * STAGE_INPUT_VECTORS; i++) {
        text_printf(text, "  input%u[%u] = ", i / 4, i % 4);
        if (i / 4 % 2)
            text_printf(text, "dot(pixel, vec2(%u, %u)) + %u.5;\n", stage_input_slope(i, 0), stage_input_slope(i, 1),
                        i);
        else
            text_printf(text, "%uu;\n", program->input[i]);
    }
    text_printf(text, "}\n");
}

void program_write_partner(const struct program *program, struct text *text)
{
    text_printf(text, "#version 450\n");
    if (program->stage == PROGRAM_VERTEX)
        write_storing_partner(program, text);
    else
        write_covering_partner(program, text);
}
