/* Runs an allocated program on numbers: a second opinion beside the checker, and a count of what executes. */
#include "tests/ra/sample.h"

/* 0 is what an undefined phi gives, and matches anything. */
struct machine {
    const struct sample *sample;
    uint32_t *values; /* of the input program; part n of a value is this + n */
    uint32_t registers[UINT8_MAX + 1], *slots;
    uint32_t next_number;
    struct sample_run run;
};

static uint32_t fresh(struct machine *machine)
{
    return machine->next_number += 256;
}

static void destroy(struct machine *machine, struct ra_set registers)
{
    SET_FOR_EACH(number, registers)
        machine->registers[number.at] = fresh(machine);
}

static void write_value(struct machine *machine, uint32_t value, uint32_t number)
{
    for (uint32_t part = 0; part < machine->sample->values.items[value].size; part++)
        machine->registers[(number + part) & UINT8_MAX] = machine->values[value] + part;
}

static void run_client(struct machine *machine, const struct ra_instruction *instruction)
{
    const struct ra_operand *operands = instruction->operands;
    for (uint32_t u = instruction->result_count; u < instruction->result_count + instruction->use_count; u++)
        for (uint32_t part = 0; part < machine->sample->values.items[operands[u].value].size; part++) {
            const uint32_t wanted = machine->values[operands[u].value];
            machine->run.right &=
                !wanted || machine->registers[(operands[u].number + part) & UINT8_MAX] == wanted + part;
        }
    destroy(machine, machine->sample->sets[instruction->clobbers]);
    for (uint32_t r = 0; r < instruction->result_count; r++) {
        const uint32_t value = operands[r].value;
        if (!machine->sample->values.items[value].rematerialisable)
            machine->values[value] = fresh(machine);
        write_value(machine, value, operands[r].number);
    }
}

static void run_instruction(struct machine *machine, const struct ra_instruction *instruction)
{
    const struct ra_operand *operands = instruction->operands;
    uint32_t *registers = machine->registers;
    if (instruction->kind == RA_CLIENT) {
        run_client(machine, instruction);
    } else if (instruction->kind == RA_REMATERIALISE) {
        write_value(machine, operands[0].value, operands[0].number);
        machine->run.rematerialisations++;
    } else if (instruction->kind == RA_SPILL) {
        destroy(machine, machine->sample->target.spill_clobbers);
        machine->slots[instruction->slot] = registers[operands[0].number];
        machine->run.spills++;
    } else if (instruction->kind == RA_FILL) {
        destroy(machine, machine->sample->target.spill_clobbers);
        destroy(machine, machine->sample->target.fill_clobbers);
        registers[operands[0].number] = machine->slots[instruction->slot];
        machine->run.fills++;
    } else {
        const uint32_t old = registers[operands[0].number];
        registers[operands[0].number] = registers[operands[1].number];
        if (instruction->kind == RA_SWAP)
            registers[operands[1].number] = old;
        machine->run.moves++;
    }
}

static void run_phis(struct machine *machine, const struct ra_block *block, uint32_t from, uint32_t *arriving)
{
    for (uint32_t p = 0; p < block->phis.count; p++) {
        const uint32_t source = block->phis.items[p].sources[block->predecessors[0] != from];
        arriving[p] = source == RA_NO_VALUE ? 0 : machine->values[source];
    }
    for (uint32_t p = 0; p < block->phis.count; p++)
        machine->values[block->phis.items[p].result] = arriving[p];
}

struct sample_run sample_run(struct sample *sample, uint32_t rounds, uint64_t seed)
{
    struct arena *arena = arena_child(sample->arena);
    struct random random = { seed };
    struct machine machine = {
        .sample = sample,
        .values = ARENA_ARRAY(arena, uint32_t, sample->values.count),
        .slots = ARENA_ARRAY(arena, uint32_t, sample->result.slot_count + 1),
        .run.right = true,
    };
    uint32_t *arriving = ARENA_ARRAY(arena, uint32_t, sample->values.count);
    uint32_t *laps = ARENA_ARRAY(arena, uint32_t, sample->blocks.count);
    for (uint32_t v = 0; v < sample->values.count; v++) {
        machine.values[v] = fresh(&machine);
        if (sample->values.items[v].fixed != RA_NO_REGISTER)
            write_value(&machine, v, sample->values.items[v].fixed);
    }
    for (uint32_t b = 0;;) {
        const struct ra_block *block = &sample->result.program.blocks[b];
        for (uint32_t i = 0; i < block->instructions.count; i++)
            run_instruction(&machine, &block->instructions.items[i]);
        if (block->successor_count == 0)
            break;
        uint32_t way = 0;
        if (block->successor_count == 2) {
            const bool leaves_loop = sample->blocks.items[block->successors[1]].loop_depth < block->loop_depth;
            way = leaves_loop ? ++laps[b] % rounds == 0 : random_below(&random, 2);
        }
        run_phis(&machine, &sample->blocks.items[block->successors[way]], b, arriving);
        b = block->successors[way];
    }
    arena_destroy(arena);
    return machine.run;
}
