/* Copies the reader's program, and hands its outputs to the file of its stage. */
#include "compiler/link/linker.h"

/* Passes add objects to a module, so each program needs its own list of them. */
static struct ir_module *copy_module(const struct ir_module *original, const struct link_request *request,
                                     struct arena *arena)
{
    struct ir_module *module = arena_copy(arena, original, 1, sizeof *module);
    module->objects.items =
        arena_copy(arena, module->objects.items, module->objects.count, sizeof *module->objects.items);
    module->objects.capacity = module->objects.count;
    module->stage = request->stage;
    module->graphics.first_location = request->first_location;
    module->graphics.rasteriser_gives_primitive_id = !request->source->geometry.words;
    return module;
}

static bool is_seen_outside(const struct ir_module *module, const struct ir_instruction *instruction)
{
    const unsigned op = instruction->op;
    return op == IR_IMAGE_STORE || op == IR_IMAGE_ATOMIC ||
           ((op == IR_STORE || op == IR_ATOMIC) && module->objects.items[instruction->object].space != IR_SPACE_LOCAL);
}

static ir_value link_instruction(struct linker *linker, const struct ir_instruction *instruction, const ir_value *map)
{
    const ir_value *operands = instruction->operands;
    linker->builder.line = instruction->line ? instruction->line : linker->builder.line;
    linker->discards |= instruction->op == IR_SET_COVERAGE;
    linker->has_side_effects |= is_seen_outside(linker->builder.program.module, instruction);
    if (instruction->op == IR_OUTPUT)
        linker->outputs[instruction->immediate] = map[operands[0]];
    else if (instruction->op == IR_EMIT_VERTEX)
        link_emit_vertex(linker);
    else if (instruction->op == IR_END_PRIMITIVE)
        link_end_primitive(linker);
    else if (instruction->op == IR_INPUT && instruction->immediate >= IR_SLOT_POINT_COORD &&
             linker->request->primitive != GRAPHICS_POINTS)
        return link_constant(linker, 0); /* only points have these in their queue */
    else
        return ir_add_like(&linker->builder, instruction, map[operands[0]], map[operands[1]], map[operands[2]]);
    return IR_NONE;
}

void link_program(const struct ir_program *program, const struct link_request *request, struct arena *arena,
                  struct link_result *result)
{
    struct arena *scratch = arena_child(arena);
    struct linker *linker = ARENA_NEW(scratch, struct linker);
    struct ir_module *module = copy_module(program->module, request, arena);
    const bool fragment = request->stage == STAGE_FRAGMENT, vertex = kernel_is_vertex(request->stage);
    *result = (struct link_result){ 0 };
    linker->request = request;
    linker->result = result;
    linker->graphics = &module->graphics;
    ir_builder_start(&linker->builder, module, program->instructions.count + IR_SLOT_COUNT, arena);

    if (fragment)
        link_begin_fragment_shader(linker);
    else if (!vertex)
        link_begin_geometry_shader(linker);
    ir_value *map = ARENA_ARRAY(scratch, ir_value, program->instructions.count);
    for (ir_value value = 1; value < program->instructions.count; value++)
        map[value] = link_instruction(linker, ir_at(program, value), map);
    if (fragment)
        link_end_fragment_shader(linker);
    else if (vertex)
        link_end_vertex_shader(linker);
    else
        link_end_geometry_shader(linker);
    result->program = linker->builder.program;
    arena_destroy(scratch);
}
