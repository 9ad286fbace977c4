/* There is one uniform register, and loading it takes the signal field. So operations with different uniforms neither
 * pair nor pass each other, and one that follows a small immediate may have to wait for its uniform. */
#include "compiler/schedule/constants.h"

#include "compiler/tuning.h"

#define NO_CHOICE UINT32_MAX
#define TO_BE_LOADED UINT32_MAX

/* The uses of one uniform in the blocks at hand. */
struct tally {
    uint32_t runs;        /* of uses that no other uniform's interrupts */
    uint32_t first, last; /* positions */
    uint32_t value;       /* that holds it, or 0 */
};

struct holder {
    struct vir_program *program;
    struct arena *scratch;
    uint32_t registers;
    const uint32_t *starts;
    uint32_t *pressures;   /* by position */
    struct tally *tallies; /* by uniform */
    index_list used;       /* the uniforms that have a tally */
};

static uint32_t *find_pressures(const struct vir_program *program, const struct vir_lives *lives, struct arena *scratch)
{
    const uint32_t count = lives->starts[program->blocks.count];
    uint32_t *pressures = ARENA_ARRAY(scratch, uint32_t, count);
    for (uint32_t value = 0; value < program->values.count; value++) {
        if (lives->last_use[value] > lives->made[value]) {
            pressures[lives->made[value]]++;
            pressures[lives->last_use[value]]--;
        }
    }
    for (uint32_t position = 1; position < count; position++)
        pressures[position] += pressures[position - 1];
    return pressures;
}

/* Elsewhere a constant in a register competes for the read ports, and pays only if it saves several loads. */
static bool reads_are_free(const struct vir_program *program)
{
    return program->target->read_ports == 2 * QPU_ALUS;
}

/* The operand of a computation that a register could hold in place of the stream, or NULL. */
static struct vir_operand *uniform_of(const struct vir_program *program, struct vir_instruction *instruction)
{
    if (instruction->kind != VIR_ALU && instruction->kind != VIR_MULTIPLY)
        return NULL;
    struct vir_operand *operand = &instruction->operands[instruction->operands[0].kind != VIR_UNIFORM];
    return operand->kind == VIR_UNIFORM && (reads_are_free(program) || vir_small_immediate(program, *operand) < 0)
               ? operand
               : NULL;
}

static void count_uses(struct holder *holder, uint32_t first_block, uint32_t last_block)
{
    for (; holder->used.count; holder->used.count--)
        holder->tallies[holder->used.items[holder->used.count - 1]] = (struct tally){ 0 };
    for (uint32_t index = first_block, previous = UINT32_MAX; index <= last_block; index++) {
        const struct vir_block *block = &holder->program->blocks.items[index];
        for (uint32_t i = 0; i < block->instructions.count; i++) {
            const struct vir_operand *operand = uniform_of(holder->program, &block->instructions.items[i]);
            if (!operand)
                continue;
            struct tally *tally = &holder->tallies[operand->index];
            tally->last = holder->starts[index] + 1 + i;
            if (!tally->runs) {
                tally->first = tally->last;
                LIST_PUSH(holder->scratch, &holder->used, operand->index);
            }
            tally->runs += operand->index != previous;
            previous = operand->index;
        }
    }
}

/* Takes a register from `first` to `last`, if one is free. */
static bool reserve(struct holder *holder, uint32_t first, uint32_t last)
{
    for (uint32_t position = first; position <= last; position++)
        if (holder->pressures[position] >= holder->registers)
            return false;
    for (uint32_t position = first; position <= last; position++)
        holder->pressures[position]++;
    return true;
}

/* The uniform with the most runs, `least` or more, that has not been chosen yet; or NO_CHOICE. */
static uint32_t choose(struct holder *holder, uint32_t least)
{
    uint32_t best = NO_CHOICE;
    for (uint32_t i = 0; i < holder->used.count; i++) {
        if (holder->tallies[holder->used.items[i]].runs >= least) {
            best = holder->used.items[i];
            least = holder->tallies[best].runs + 1;
        }
    }
    if (best != NO_CHOICE)
        holder->tallies[best].runs = 0;
    return best;
}

static struct vir_instruction new_load(struct holder *holder, uint32_t uniform, uint32_t line)
{
    struct vir_program *program = holder->program;
    holder->tallies[uniform].value = vir_add_value(program, line, 0);
    return (struct vir_instruction){ .kind = VIR_CONSTANT,
                                     .result_count = 1,
                                     .result = holder->tallies[uniform].value,
                                     .line = line,
                                     .operands = { { .kind = VIR_UNIFORM, .index = uniform } } };
}

static void use_held(const struct holder *holder, struct vir_instruction *instruction)
{
    struct vir_operand *operand = uniform_of(holder->program, instruction);
    if (operand && holder->tallies[operand->index].value)
        *operand = (struct vir_operand){ VIR_VALUE, operand->unpack, holder->tallies[operand->index].value };
}

static void hold_round_loop(struct holder *holder, uint32_t header)
{
    struct vir_block *blocks = holder->program->blocks.items;
    const uint32_t entry = blocks[header].predecessors[0], latch = blocks[header].predecessors[1];
    for (uint32_t index = header; index <= latch; index++)
        if (blocks[index].loop_depth > blocks[header].loop_depth)
            return;
    count_uses(holder, header, latch);
    for (uint32_t held = 0; held < HOLD_MAX_CONSTANTS; held++) {
        const uint32_t uniform = choose(holder, 1);
        if (uniform == NO_CHOICE || !reserve(holder, holder->starts[header], holder->starts[latch + 1] - 1))
            break;
        LIST_PUSH(holder->program->arena, &blocks[entry].instructions, new_load(holder, uniform, 0));
    }
    for (uint32_t index = header; index <= latch; index++)
        for (uint32_t i = 0; i < blocks[index].instructions.count; i++)
            use_held(holder, &blocks[index].instructions.items[i]);
}

static void hold_in_block(struct holder *holder, uint32_t index)
{
    struct vir_block *block = &holder->program->blocks.items[index];
    uint32_t held = 0;
    count_uses(holder, index, index);
    for (uint32_t tries = 0, uniform; tries < HOLD_MAX_CONSTANTS && (uniform = choose(holder, 2)) != NO_CHOICE;
         tries++) {
        struct tally *tally = &holder->tallies[uniform];
        if (reserve(holder, tally->first - 1, tally->last)) {
            tally->value = TO_BE_LOADED;
            held++;
        }
    }
    if (!held)
        return;
    const struct vir_block old = *block;
    block->instructions.count = block->instructions.capacity = 0;
    LIST_RESERVE(holder->program->arena, &block->instructions, old.instructions.count + held);
    for (uint32_t i = 0; i < old.instructions.count; i++) {
        struct vir_instruction *instruction = &old.instructions.items[i];
        const struct vir_operand *operand = uniform_of(holder->program, instruction);
        if (operand && holder->tallies[operand->index].value == TO_BE_LOADED)
            block->instructions.items[block->instructions.count++] =
                new_load(holder, operand->index, instruction->line);
        use_held(holder, instruction);
        block->instructions.items[block->instructions.count++] = *instruction;
    }
}

void schedule_hold_constants(struct vir_program *program, uint32_t registers, struct arena *scratch)
{
    const struct vir_lives lives = vir_find_lives(program, scratch);
    struct holder holder = { .program = program,
                             .scratch = scratch,
                             .registers = registers - min_u32(registers, HOLD_LEFT_FOR_PAIRS),
                             .starts = lives.starts,
                             .pressures = find_pressures(program, &lives, scratch),
                             .tallies = ARENA_ARRAY(scratch, struct tally, program->uniforms.count) };
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        if (reads_are_free(program) && vir_is_header(program, index))
            hold_round_loop(&holder, index);
        hold_in_block(&holder, index);
    }
}
