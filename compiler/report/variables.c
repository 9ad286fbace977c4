/* Groups the values into the variables of the source, and says why each went to memory. */
#include "compiler/report/build.h"

static void share_name(uint32_t *names, uint32_t a, uint32_t b)
{
    if (b == RA_NO_VALUE)
        return;
    names[a] = names[a] ? names[a] : names[b];
    names[b] = names[b] ? names[b] : names[a];
}

/* Lowering makes phis and conditional writes of its own, which belong to the variable that they carry. */
static void spread_names(const struct ra_program *program, uint32_t *names)
{
    for (uint32_t b = 0; b < program->block_count; b++) {
        const struct ra_block *block = &program->blocks[b];
        for (uint32_t p = 0; p < block->phis.count; p++)
            for (uint32_t s = block->predecessor_count; s-- > 0;) {
                const uint32_t source = block->phis.items[p].sources[s];
                if (source != RA_NO_VALUE && !program->values[source].rematerialisable)
                    share_name(names, block->phis.items[p].result, source);
            }
        for (uint32_t i = 0; i < block->instructions.count; i++) {
            const struct ra_instruction *instruction = &block->instructions.items[i];
            const struct ra_operand *result = instruction->operands;
            if (instruction->result_count && result->tie != RA_NO_TIE && !names[result->value])
                names[result->value] = names[instruction->operands[instruction->result_count + result->tie].value];
        }
    }
}

/* An inlined function's variables come once for each call. */
static uint32_t variable_called(const char *name, uint32_t line, struct arena *arena, struct spill_report *report)
{
    for (uint32_t v = 0; v < report->variables.count; v++)
        if (report->variables.items[v].name && strcmp(report->variables.items[v].name, name) == 0)
            return v;
    LIST_PUSH(arena, &report->variables, { .name = arena_string(arena, name, strlen(name)), .line = line });
    return report->variables.count - 1;
}

/* Temporaries are grouped through a table of their lines. Lines that collide get a variable more than they need. */
enum {
    LINE_TABLE_SIZE = 4096
};

const uint32_t *report_name_values(const struct attempt *attempt, struct arena *arena, struct spill_report *report)
{
    const struct ra_program *program = &attempt->allocation.program;
    const struct ir_module *module = attempt->preparation->lowered.module;
    const struct vir_value *values = attempt->vir.values.items;
    uint32_t *names = ARENA_ARRAY(attempt->arena, uint32_t, program->value_count);
    for (uint32_t v = 0; v < program->value_count; v++)
        names[v] = values[v].name;
    spread_names(program, names);

    LIST_PUSH(arena, &report->variables, { .constant = true });
    uint32_t *variable_of = ARENA_ARRAY(attempt->arena, uint32_t, program->value_count);
    uint32_t *of_object = ARENA_ARRAY(attempt->arena, uint32_t, module->objects.count);
    uint32_t *of_line = ARENA_ARRAY(attempt->arena, uint32_t, LINE_TABLE_SIZE);
    for (uint32_t v = 0; v < program->value_count; v++) {
        if (program->values[v].rematerialisable)
            continue;
        uint32_t *known = names[v] ? &of_object[names[v]] : &of_line[values[v].line % LINE_TABLE_SIZE];
        if (names[v] && !*known) {
            *known = variable_called(module->objects.items[names[v]].name, values[v].line, arena, report);
        } else if (!names[v] && (!*known || report->variables.items[*known].line != values[v].line)) {
            *known = report->variables.count;
            LIST_PUSH(arena, &report->variables, { .line = values[v].line });
        }
        variable_of[v] = *known;
    }
    return variable_of;
}

struct variable_history {
    uint32_t last_step, idle_steps, wake_line; /* its longest time without a use, and the line that ends it */
    uint32_t born_in;                          /* a block */
    uint32_t carried_by;                       /* the header of a loop + 1 */
    uint32_t spills, fills;
    uint32_t deepest_block, depth; /* of its spill or fill that lies in the most loops */
    bool read_in_peak_loop;
};

struct loop_range {
    uint32_t header, latch; /* empty outside loops */
};

static bool is_header(const struct ra_program *program, uint32_t b)
{
    return program->blocks[b].predecessor_count == 2 && program->blocks[b].predecessors[1] >= b;
}

static struct loop_range loop_around(const struct ra_program *program, uint32_t block)
{
    for (uint32_t b = block + 1; b-- > 0;)
        if (is_header(program, b) && program->blocks[b].predecessors[1] >= block)
            return (struct loop_range){ b, program->blocks[b].predecessors[1] };
    return (struct loop_range){ 1, 0 };
}

/* That of the loop's phis, or else of its first instruction that has one. */
static uint32_t line_of_loop(const struct attempt *attempt, uint32_t header)
{
    const struct vir_block *block = &attempt->vir.blocks.items[header];
    uint32_t line = block->phis.count ? attempt->vir.values.items[block->phis.items[0].result].line : 0;
    for (uint32_t i = 0; i < block->instructions.count && !line; i++)
        line = block->instructions.items[i].line;
    return line;
}

static void note_use(struct variable_history *history, uint32_t step, uint32_t line)
{
    if (step - history->last_step > history->idle_steps) {
        history->idle_steps = step - history->last_step;
        history->wake_line = line;
    }
    history->last_step = step;
}

static void note_phis(const struct ra_program *input, uint32_t b, uint32_t step, struct variable_history *histories)
{
    for (uint32_t p = 0; p < input->blocks[b].phis.count; p++) {
        const struct ra_phi *phi = &input->blocks[b].phis.items[p];
        histories[phi->result].last_step = step;
        histories[phi->result].born_in = b;
    }
}

/* A value may be carried by several loops of a nest. The one to blame is the innermost that also pays for it. */
static void note_carriers(const struct ra_program *input, struct variable_history *histories)
{
    for (uint32_t b = 0; b < input->block_count; b++) {
        const struct ra_block *block = &input->blocks[b];
        for (uint32_t p = 0; is_header(input, b) && p < block->phis.count; p++) {
            const uint32_t carried[] = { block->phis.items[p].result, block->phis.items[p].sources[1] };
            for (uint32_t c = 0; c < 2 && carried[c] != RA_NO_VALUE; c++) {
                struct variable_history *history = &histories[carried[c]];
                if (history->depth && history->deepest_block >= b && history->deepest_block <= block->predecessors[1])
                    history->carried_by = b + 1;
            }
        }
    }
}

static void note_instruction(const struct ra_instruction *instruction, const struct report_step *step, uint32_t index,
                             uint32_t block, bool in_peak_loop, struct variable_history *histories)
{
    if (instruction->kind == RA_SPILL || instruction->kind == RA_FILL) {
        struct variable_history *history = &histories[instruction->operands[0].value];
        *(instruction->kind == RA_SPILL ? &history->spills : &history->fills) += 1;
        if (step->loop_depth > history->depth) {
            history->depth = step->loop_depth;
            history->deepest_block = block;
        }
    }
    for (uint32_t o = 0; o < ra_operand_count(instruction) && instruction->kind == RA_CLIENT; o++) {
        struct variable_history *history = &histories[instruction->operands[o].value];
        if (o < instruction->result_count) {
            history->last_step = index;
            history->born_in = block;
        } else {
            note_use(history, index, step->line);
            history->read_in_peak_loop |= in_peak_loop;
        }
    }
}

void report_explain(const struct attempt *attempt, const uint32_t *variable_of, struct spill_report *report)
{
    const struct ra_result *result = &attempt->allocation.result;
    const struct ra_program *program = &result->program;
    const struct loop_range peak_loop = loop_around(program, result->peak.block);
    struct variable_history *histories = ARENA_ARRAY(attempt->arena, struct variable_history, program->value_count);
    for (uint32_t b = 0, step = 0; b < program->block_count; b++) {
        note_phis(&attempt->allocation.program, b, step, histories);
        for (uint32_t i = 0; i < program->blocks[b].instructions.count; i++, step++)
            note_instruction(&program->blocks[b].instructions.items[i], &report->steps.items[step], step, b,
                             b >= peak_loop.header && b <= peak_loop.latch, histories);
    }
    note_carriers(&attempt->allocation.program, histories);
    uint32_t *most = ARENA_ARRAY(attempt->arena, uint32_t, report->variables.count);
    for (uint32_t v = 0; v < program->value_count; v++) {
        const struct variable_history *history = &histories[v];
        struct report_variable *variable = &report->variables.items[variable_of[v]];
        variable->spills += history->spills;
        variable->fills += history->fills;
        variable->in_memory += history->spills > 0;
        const uint32_t weight = (history->spills + history->fills) << (history->depth ? 8 : 0);
        if (weight <= most[variable_of[v]])
            continue;
        most[variable_of[v]] = weight;
        variable->idle_steps = history->idle_steps;
        if (history->carried_by) {
            variable->reason = REASON_CARRIED;
            variable->reason_line = line_of_loop(attempt, history->carried_by - 1);
        } else if (peak_loop.latch && history->born_in < peak_loop.header && !history->read_in_peak_loop &&
                   history->last_step > report->peak_step) {
            variable->reason = REASON_OUTSIDE;
            variable->reason_line = line_of_loop(attempt, peak_loop.header);
        } else {
            variable->reason = REASON_IDLE;
            variable->reason_line = history->wake_line;
        }
    }
}
