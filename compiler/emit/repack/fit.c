/* Tries one task in the open slot. It needs a unit, a register for its result, a way to its uniforms, and read ports;
 * the encoder has the last word. */
#include "compiler/emit/repack/stretch.h"
#include "qpu/encoding.h"

enum {
    PAIR_INPUTS = 2 * QPU_ALUS
};

/* The values that are to move to accumulators, so that the read ports suffice. */
struct port_relief {
    uint32_t count;
    uint32_t values[2], accumulators[2];
};

static struct repack_slot *open_slot(const struct repack_stretch *stretch)
{
    return &stretch->slots.items[repack_now(stretch)];
}

static bool reads_stream(const struct repack_task *task)
{
    return task->taken != NO_UNIFORM || task->signal == QPU_SIGNAL_LDUNIFARF;
}

static bool has_condition(const struct repack_task *task)
{
    return task->alu.condition != QPU_ALWAYS || task->alu.flags != QPU_FLAGS_NONE;
}

static bool has_room(const struct repack_stretch *stretch, const struct repack_task *task)
{
    const struct repack_slot *slot = open_slot(stretch);
    if (!target_peripherals_share(stretch->target, slot->peripherals, task->peripheral) ||
        (slot->reads_stream && reads_stream(task)))
        return false;
    if (task->kind == REPACK_ALU)
        return !has_condition(task) || slot->signal_task == REPACK_NONE;
    return (!(task->signal & QPU_SIGNALS_WITH_DESTINATION) ||
            (slot->signal_task == REPACK_NONE && !slot->has_condition)) &&
           qpu_signals_encode(stretch->target->version, slot->signals | task->signal, slot->has_immediate);
}

struct qpu_alu repack_alu_of(const struct repack_stretch *stretch, const struct repack_task *task)
{
    struct qpu_alu alu = task->alu;
    for (uint32_t i = 0; i < 2; i++)
        if (task->values[i] != REPACK_NONE)
            alu.inputs[i] = repack_input(stretch->values.items[task->values[i]].number, alu.inputs[i].unpack);
    const uint32_t number = task->result == REPACK_NONE ? QPU_NO_REGISTER : stretch->values.items[task->result].number;
    if (number != QPU_NO_REGISTER) {
        alu.destination = packer_register_destination(number);
        alu.destination.pack = task->alu.destination.pack;
    }
    return alu;
}

/* Counts the different file registers and immediates that the pair reads, and lists the values among them. */
static uint32_t count_ports(const struct repack_stretch *stretch, const struct repack_task *pair[QPU_ALUS],
                            uint32_t values[PAIR_INPUTS])
{
    uint32_t keys[PAIR_INPUTS], count = 0;
    for (uint32_t k = 0; k < PAIR_INPUTS; k++) {
        const struct repack_task *task = pair[k / 2];
        if (!task || k % 2 >= qpu_ops[task->alu.op].inputs)
            continue;
        const uint32_t value = task->values[k % 2];
        const struct qpu_input input =
            value == REPACK_NONE ? task->alu.inputs[k % 2] : repack_input(stretch->values.items[value].number, 0);
        const uint32_t key = input.index + (input.kind == QPU_INPUT_IMMEDIATE ? (uint32_t)QPU_RF_REGISTERS : 0);
        bool is_new = input.kind != QPU_INPUT_ACCUMULATOR;
        for (uint32_t i = 0; i < count; i++)
            is_new &= keys[i] != key;
        if (is_new) {
            values[count] = value;
            keys[count++] = key;
        }
    }
    return count;
}

/* Prefers the values that give their accumulator back soonest for the reads that they serve. */
static bool relieve_ports(const struct repack_stretch *stretch, const struct repack_task *pair[QPU_ALUS],
                          uint32_t reserved, struct port_relief *relief)
{
    uint32_t values[PAIR_INPUTS];
    relief->count = 0;
    if (!stretch->target->accumulators)
        return true;
    const uint32_t ports = count_ports(stretch, pair, values);
    while (ports - relief->count > stretch->target->read_ports) {
        uint32_t best = PAIR_INPUTS, least = UINT32_MAX, accumulator = QPU_NO_REGISTER;
        const uint32_t taken = relief->count ? relief->accumulators[0] : QPU_NO_REGISTER;
        for (uint32_t i = 0; i < ports; i++) {
            if (values[i] == REPACK_NONE)
                continue;
            const struct repack_value *value = &stretch->values.items[values[i]];
            const uint32_t cost = value->uses_left <= 1 && (value->uses_left == 0 || pair[0]->values[0] == values[i] ||
                                                            pair[0]->values[1] == values[i])
                                      ? 0
                                      : 1 + (value->last - value->first) / value->uses_left;
            const uint32_t number =
                cost < least ? repack_find_accumulator(stretch, values[i], taken, reserved) : QPU_NO_REGISTER;
            if (number != QPU_NO_REGISTER) {
                best = i;
                least = cost;
                accumulator = number;
            }
        }
        if (best == PAIR_INPUTS)
            return false;
        relief->values[relief->count] = values[best];
        relief->accumulators[relief->count++] = accumulator;
        values[best] = REPACK_NONE;
    }
    return true;
}

static struct qpu_alu relieved_alu(const struct repack_stretch *stretch, const struct repack_task *task,
                                   const struct port_relief *relief)
{
    struct qpu_alu alu = repack_alu_of(stretch, task);
    for (uint32_t k = 0; k < relief->count; k++)
        for (uint32_t i = 0; i < 2; i++)
            if (task->values[i] == relief->values[k])
                alu.inputs[i] = repack_input(relief->accumulators[k], alu.inputs[i].unpack);
    return alu;
}

/* The unit that the task can have beside `other`, which may have to change sides; or QPU_ALUS. */
static uint32_t find_unit(const struct repack_stretch *stretch, const struct repack_task *task,
                          const struct repack_task *other, const struct port_relief *relief)
{
    const struct repack_slot *slot = open_slot(stretch);
    struct qpu_instruction instruction = { .signals = slot->signals };
    const struct qpu_alu own = relieved_alu(stretch, task, relief);
    const struct qpu_alu beside = other ? relieved_alu(stretch, other, relief) : (struct qpu_alu){ 0 };
    for (uint32_t unit = 0; unit < QPU_ALUS; unit++) {
        uint64_t word;
        if (!(task->units >> unit & 1) || (other && !(other->units >> !unit & 1)))
            continue;
        instruction.alus[unit] = own;
        instruction.alus[!unit] = beside;
        if (qpu_try_encode(stretch->target->version, &instruction, &word))
            return unit;
    }
    return QPU_ALUS;
}

static void set_uniform_input(struct repack_task *task, uint32_t uniform, struct qpu_input input)
{
    for (uint32_t i = 0; i < 2; i++) {
        input.unpack = task->alu.inputs[i].unpack;
        if (task->uniforms[i] == uniform)
            task->alu.inputs[i] = input;
    }
}

static void note_in_slot(struct repack_stretch *stretch, const struct repack_task *task)
{
    struct repack_slot *slot = open_slot(stretch);
    slot->peripherals |= task->peripheral;
    slot->signals |= task->signal;
    slot->has_condition |= has_condition(task);
    slot->reads_stream |= reads_stream(task);
    slot->writes_unifa |= repack_writes_port(&task->alu, QPU_MAGIC_UNIFA);
    if (task->taken != NO_UNIFORM)
        slot->taken = task->taken;
}

/* With the task's last uniform, if it has one, coming as `supply` says. */
static bool fit_alu_with(struct repack_stretch *stretch, uint32_t index, uint32_t uniform, struct repack_supply supply)
{
    struct repack_slot *slot = open_slot(stretch);
    struct repack_task *task = &stretch->tasks.items[index];
    const uint32_t other = slot->alus[slot->alus[QPU_ADD_ALU] == REPACK_NONE];
    const struct repack_task *pair[QPU_ALUS] = { task, other == REPACK_NONE ? NULL : &stretch->tasks.items[other] };
    struct port_relief relief;
    if (uniform != NO_UNIFORM)
        set_uniform_input(task, uniform, supply.input);
    if (!relieve_ports(stretch, pair, uniform == NO_UNIFORM ? QPU_NO_REGISTER : qpu_read_register(supply.input),
                       &relief))
        return false;
    const uint32_t unit = find_unit(stretch, task, pair[1], &relief);
    if (unit == QPU_ALUS)
        return false;

    slot->alus[unit] = index;
    slot->alus[!unit] = other;
    if (uniform != NO_UNIFORM)
        repack_load_uniform(stretch, uniform, supply);
    for (uint32_t i = 0; i < 2; i++)
        if (task->uniforms[i] != NO_UNIFORM)
            repack_read_uniform(stretch, task->uniforms[i], task->alu.inputs[i]);
    for (uint32_t k = 0; k < relief.count; k++)
        repack_move_to_accumulator(stretch, relief.values[k], relief.accumulators[k]);
    return true;
}

/* Of two different uniforms, the first is put in a register beforehand. The load is dropped if nothing reads it. */
static bool preload(struct repack_stretch *stretch, struct repack_task *task, uint32_t uniform)
{
    struct repack_supply supplies[REPACK_MAX_SUPPLIES];
    const uint32_t count = repack_list_supplies(stretch, task, uniform, supplies);
    for (uint32_t i = 0; i < count; i++) {
        if (supplies[i].input.kind == QPU_INPUT_IMMEDIATE)
            continue;
        repack_load_uniform(stretch, uniform, supplies[i]);
        stretch->registers[qpu_read_register(supplies[i].input)].free_since = repack_now(stretch);
        set_uniform_input(task, uniform, supplies[i].input);
        return true;
    }
    return false;
}

static bool fit_alu(struct repack_stretch *stretch, uint32_t index)
{
    struct repack_task *task = &stretch->tasks.items[index];
    uint32_t first = task->uniforms[0], last = task->uniforms[1];
    if (first == NO_UNIFORM && last == NO_UNIFORM)
        return fit_alu_with(stretch, index, NO_UNIFORM, (struct repack_supply){ 0 });
    if (last == NO_UNIFORM ||
        (first != NO_UNIFORM &&
         vir_small_immediate(stretch->program, (struct vir_operand){ VIR_UNIFORM, 0, first }) >= 0)) {
        first = task->uniforms[1];
        last = task->uniforms[0];
    }
    if (first != NO_UNIFORM && first != last && !preload(stretch, task, first))
        return false;
    struct repack_supply supplies[REPACK_MAX_SUPPLIES];
    const uint32_t count = repack_list_supplies(stretch, task, last, supplies);
    for (uint32_t i = 0; i < count; i++)
        if (fit_alu_with(stretch, index, last, supplies[i]))
            return true;
    return false;
}

bool repack_fit(struct repack_stretch *stretch, uint32_t index)
{
    const struct repack_task *task = &stretch->tasks.items[index];
    if (!has_room(stretch, task))
        return false;
    const uint32_t number = task->result == REPACK_NONE ? QPU_NO_REGISTER : repack_choose_register(stretch, task);
    if (task->result != REPACK_NONE && number == QPU_NO_REGISTER)
        return false;
    stretch->spoken_for = number;
    if (task->kind == REPACK_ALU && !fit_alu(stretch, index))
        return false;
    if (task->signal & QPU_SIGNALS_WITH_DESTINATION)
        open_slot(stretch)->signal_task = index;
    note_in_slot(stretch, task);
    repack_use_registers(stretch, task, number);
    return true;
}
