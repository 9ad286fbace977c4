/* Writes the program of a coloured graph, with its moves and spill code. */
#include "ra/copies.h"
#include "ra/graph/graph.h"
#include "ra/slots.h"

struct graph_writer {
    struct graph *graph;
    struct ra_output output;
    struct ra_copier *copier;
    struct ra_slots slots;
    bool *in_memory; /* by value */
};

static uint32_t colour_of(const struct graph_writer *writer, uint32_t node)
{
    return writer->graph->nodes.items[node].colour;
}

/* Where a value is between its occurrences. */
static uint32_t place_of(const struct graph_writer *writer, uint32_t value)
{
    const uint32_t web = writer->graph->web[value];
    const struct graph_node *node = &writer->graph->nodes.items[writer->graph->node_of[web]];
    if (writer->in_memory[value])
        return RA_FIRST_SLOT + writer->slots.first[web];
    return node->spilled ? RA_RECOMPUTED : node->colour;
}

static void write_edge(struct graph_writer *writer, uint32_t from, uint32_t to)
{
    struct graph *graph = writer->graph;
    const struct ra_analysis *analysis = graph->analysis;
    const struct ra_block *block = &analysis->program->blocks[to];
    if (!block->phis.count)
        return;
    struct ra_set idle = set_and(graph->usable, analysis->target->general);
    const uint32_t position = analysis->blocks[from].end, temporary = graph->edge_temporary[from];
    graph_find(graph, graph_time(position, PHASE_READ), graph_time(position, PHASE_WRITE), RA_NONE);
    for (uint32_t n = 0; n < graph->neighbours.count; n++) {
        const struct graph_node *node = &graph->nodes.items[graph->neighbours.items[n]];
        idle = set_minus(idle, set_range(node->colour, node->shape->size));
    }
    writer->copier->usable = temporary == RA_NONE ? idle : set_of(colour_of(writer, temporary));
    for (uint32_t p = 0; p < block->phis.count; p++) {
        const uint32_t phi = block->phis.items[p].result;
        const uint32_t source = block->phis.items[p].sources[ra_edge_index(block, from)];
        if (source != RA_NO_VALUE && analysis->lives[phi].use_count)
            ra_copier_add(writer->copier, place_of(writer, phi), place_of(writer, source), source);
    }
    ra_copier_flush(writer->copier);
}

static void write_entry(struct graph_writer *writer)
{
    const struct graph *graph = writer->graph;
    const index_list *fixed = &graph->analysis->fixed;
    for (uint32_t f = 0; f < fixed->count; f++)
        ra_copier_add(writer->copier, colour_of(writer, graph->arrival_holder[fixed->items[f]]),
                      graph->analysis->program->values[fixed->items[f]].fixed, fixed->items[f]);
    ra_copier_flush(writer->copier);
    for (uint32_t f = 0; f < fixed->count; f++)
        ra_output_value(&writer->output, place_of(writer, fixed->items[f]),
                        colour_of(writer, graph->arrival_holder[fixed->items[f]]), fixed->items[f]);
}

/* Writes the instruction's fills, or its rematerialisations. */
static void write_loads(struct graph_writer *writer, const struct ra_instruction *instruction, uint32_t first_operand,
                        bool from_memory)
{
    const struct graph_operand *bound = writer->graph->operands + first_operand;
    for (uint32_t u = instruction->result_count; u < ra_operand_count(instruction); u++) {
        const uint32_t value = instruction->operands[u].value;
        if (bound[u].loads && writer->in_memory[value] == from_memory)
            ra_output_value(&writer->output, colour_of(writer, bound[u].holder), place_of(writer, value), value);
    }
}

static void write_instruction(struct graph_writer *writer, const struct ra_instruction *instruction,
                              uint32_t first_operand)
{
    const struct graph_operand *bound = writer->graph->operands + first_operand;
    struct ra_operand *operands = writer->output.operands + first_operand;
    const uint32_t first_use = instruction->result_count;
    write_loads(writer, instruction, first_operand, false);
    for (uint32_t o = 0; o < first_use + instruction->use_count; o++) {
        uint32_t node = bound[o].carrier == RA_NONE ? bound[o].holder : bound[o].carrier;
        if (node == GRAPH_INTO_RESULT)
            node = bound[ra_result_tied_to(instruction, o - first_use)].holder;
        operands[o] = instruction->operands[o];
        operands[o].number = (uint8_t)colour_of(writer, node);
        if (o >= first_use)
            ra_output_value(&writer->output, operands[o].number, colour_of(writer, bound[o].holder), operands[o].value);
    }
    ra_output_client(&writer->output, instruction, operands);
    for (uint32_t r = 0; r < first_use; r++)
        ra_output_value(&writer->output, colour_of(writer, bound[r].holder), operands[r].number, operands[r].value);
}

/* Fills go before a sequence, and stores after it. Returns the number of the first operand that follows it. */
static uint32_t write_sequence(struct graph_writer *writer, uint32_t b, uint32_t first, uint32_t last,
                               uint32_t first_operand)
{
    const struct ra_analysis *analysis = writer->graph->analysis;
    const struct ra_instruction *instructions = analysis->program->blocks[b].instructions.items;
    if (ra_can_leave_out(analysis, &analysis->program->blocks[b], first) &&
        place_of(writer, instructions[first].operands[0].value) == RA_RECOMPUTED)
        return first_operand + 1;
    for (uint32_t i = first, operand = first_operand; i <= last; operand += ra_operand_count(&instructions[i++]))
        write_loads(writer, &instructions[i], operand, true);
    for (uint32_t i = first, operand = first_operand; i <= last; operand += ra_operand_count(&instructions[i++]))
        write_instruction(writer, &instructions[i], operand);
    uint32_t operand = first_operand;
    for (uint32_t i = first; i <= last; operand += ra_operand_count(&instructions[i++]))
        for (uint32_t r = 0; r < instructions[i].result_count; r++) {
            const uint32_t value = instructions[i].operands[r].value;
            if (writer->in_memory[value] && ra_live_after(analysis, b, analysis->blocks[b].start + 1 + last, value))
                ra_output_value(&writer->output, place_of(writer, value),
                                colour_of(writer, writer->graph->operands[operand + r].holder), value);
        }
    return operand;
}

void graph_write(struct graph *graph, struct arena *arena, struct ra_result *result)
{
    const struct ra_analysis *analysis = graph->analysis;
    const struct ra_program *program = analysis->program;
    struct graph_writer writer = {
        .graph = graph,
        .output = ra_output_start(analysis, arena, result),
        .in_memory = ARENA_ARRAY(analysis->arena, bool, program->value_count),
    };
    for (uint32_t v = 0; v < program->value_count; v++) {
        const uint32_t node = graph->node_of[graph->web[v]];
        writer.in_memory[v] = node != RA_NONE && graph->nodes.items[node].spilled && !analysis->lives[v].recomputable;
    }
    writer.slots = ra_assign_slots(analysis, graph->web, writer.in_memory);
    writer.copier = ra_copier_new(&writer.output, (struct ra_set){ { 0 } }, writer.slots.count);
    for (uint32_t b = 0; b < program->block_count; b++) {
        const struct ra_block *block = &program->blocks[b];
        ra_output_open(&writer.output, b, block->instructions.count / 8);
        if (b == 0)
            write_entry(&writer);
        else if (block->predecessor_count == 1)
            write_edge(&writer, block->predecessors[0], b);
        uint32_t operand = analysis->blocks[b].first_operand;
        for (uint32_t first = 0; first < block->instructions.count;) {
            const uint32_t last = ra_sequence_end(block, first);
            operand = write_sequence(&writer, b, first, last, operand);
            first = last + 1;
        }
        if (block->successor_count == 1 && program->blocks[block->successors[0]].predecessor_count == 2)
            write_edge(&writer, b, block->successors[0]);
    }
}
