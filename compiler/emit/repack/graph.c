/* Takes a stretch of packed code apart into tasks, and links each to those that must come before it.
 *
 * A write that replaces a register whole starts a new value, so it waits for nothing on that account. What talks to one
 * unit, such as the TMU, keeps its order in a chain, and stays on its side of every thread switch. */
#include "compiler/emit/repack/stretch.h"

enum chain {
    CHAIN_TMU_WRITES,
    CHAIN_TMU_READS,
    CHAIN_LAUNCHES,
    CHAIN_CONFIG_WORDS,
    CHAIN_PRODUCTS, /* multop and its umul24 */
    CHAIN_GRAPHICS,
    CHAIN_COUNT,
};

enum {
    SWITCH_SLOTS = QPU_SWITCH_DELAY_SLOTS + 1,
};

/* Something that tasks read and overwrite in turn. */
struct shared_state {
    uint32_t writer, readers;
};

struct graph_maker {
    struct repack_stretch *stretch;
    const struct repack_source *source;
    uint32_t current[QPU_REGISTER_COUNT]; /* the value in each */
    uint32_t chains[CHAIN_COUNT];         /* the last task of each */
    struct shared_state flags, multiplier;
    uint32_t last_switch, last_stream_task;
    bool has_top; /* a multop awaits its umul24 */
    index_list pops;
    uint32_t words_requested;
};

static uint32_t add_link(struct repack_stretch *stretch, uint32_t task, uint32_t next, uint32_t latency)
{
    *LIST_ADD(stretch->arena, &stretch->links) = (struct repack_link){ task, next, latency };
    return stretch->links.count - 1;
}

/* `task` comes at least `latency` slots after `earlier`; or, if that is a switch, in the first slot behind it. */
static void follow(struct repack_stretch *stretch, uint32_t task, uint32_t earlier, uint32_t latency)
{
    if (earlier == REPACK_NONE || earlier == task)
        return;
    struct repack_task *tasks = stretch->tasks.items;
    if (tasks[earlier].kind >= REPACK_SWITCH)
        latency = tasks[task].kind >= REPACK_SWITCH ? SWITCH_SLOTS : 0;
    tasks[earlier].successors = add_link(stretch, task, tasks[earlier].successors, latency);
    tasks[task].waiting++;
}

static void read_state(struct repack_stretch *stretch, uint32_t task, uint32_t writer, uint32_t *readers)
{
    follow(stretch, task, writer, 1);
    *readers = add_link(stretch, task, *readers, 0);
}

static void overwrite_state(struct repack_stretch *stretch, uint32_t task, uint32_t *writer, uint32_t *readers)
{
    follow(stretch, task, *writer, 1);
    for (uint32_t link = *readers; link != REPACK_NONE; link = stretch->links.items[link].next)
        follow(stretch, task, stretch->links.items[link].task, 0);
    *writer = task;
    *readers = REPACK_NONE;
}

static void extend_chain(struct graph_maker *maker, uint32_t task, enum chain chain)
{
    follow(maker->stretch, task, maker->chains[chain], 1);
    maker->chains[chain] = task;
}

static uint32_t add_value(struct graph_maker *maker, uint32_t home, uint32_t position, uint32_t writer)
{
    struct repack_stretch *stretch = maker->stretch;
    *LIST_ADD(stretch->arena, &stretch->values) =
        (struct repack_value){ .first = position,
                               .last = position,
                               .writer = writer,
                               .readers = REPACK_NONE,
                               .uniform = NO_UNIFORM,
                               .is_inherited = writer == REPACK_NONE,
                               .home = (uint8_t)home,
                               .number = writer == REPACK_NONE ? (uint8_t)home : QPU_NO_REGISTER };
    return stretch->values.count - 1;
}

static struct repack_task new_task(enum repack_kind kind, uint32_t position, uint32_t line)
{
    return (struct repack_task){ .kind = (uint8_t)kind,
                                 .alu.destination = qpu_magic_destination(QPU_MAGIC_DISCARD),
                                 .values = { REPACK_NONE, REPACK_NONE },
                                 .uniforms = { NO_UNIFORM, NO_UNIFORM },
                                 .result = REPACK_NONE,
                                 .taken = NO_UNIFORM,
                                 .line = line,
                                 .position = position,
                                 .successors = REPACK_NONE };
}

static struct repack_task alu_task(struct graph_maker *maker, uint32_t position, const struct qpu_alu *alu)
{
    struct repack_stretch *stretch = maker->stretch;
    const struct packer_slot *slot = &maker->source->slots[position];
    struct repack_task task = new_task(REPACK_ALU, position, slot->line);
    task.alu = *alu;
    if (!repack_has_destination(alu))
        task.alu.destination = qpu_magic_destination(QPU_MAGIC_DISCARD);
    task.units = target_alus(stretch->target, alu->op, alu->inputs[0].unpack);
    task.peripheral = (uint8_t)packer_peripheral_of((enum qpu_op)alu->op, task.alu.destination);
    task.amends = repack_named_register(task.alu.destination) != QPU_NO_REGISTER &&
                  (alu->condition != QPU_ALWAYS || alu->destination.pack != QPU_PACK_NONE);
    if (task.peripheral == PERIPHERAL_TMU_WRITE)
        task.mark = slot->mark;
    if (task.alu.destination.magic && (qpu_magics[alu->destination.index].properties & QPU_MAGIC_TAKES_UNIFORM))
        task.taken = slot->taken;
    for (uint32_t i = 0; i < qpu_ops[alu->op].inputs; i++) {
        const uint32_t number = qpu_read_register(alu->inputs[i]);
        if (number == QPU_NO_REGISTER)
            task.uniforms[i] = vir_constant(stretch->program, qpu_small_immediate_bits(alu->inputs[i].index)).index;
        else if (number == stretch->target->uniform_register && slot->held != NO_UNIFORM)
            task.uniforms[i] = slot->held;
        else
            task.values[i] = maker->current[number];
    }
    return task;
}

static struct repack_task signal_task(const struct packer_slot *slot, uint32_t position, uint32_t signal)
{
    struct repack_task task = new_task(REPACK_SIGNAL, position, slot->line);
    task.signal = (uint16_t)signal;
    if (signal & QPU_SIGNALS_WITH_DESTINATION)
        task.alu.destination = slot->instruction.signal_destination;
    if (signal & (QPU_SIGNAL_LDUNIFRF | QPU_SIGNAL_WRTMUC))
        task.taken = slot->taken;
    task.peripheral = signal == QPU_SIGNAL_LDTMU    ? PERIPHERAL_TMU_READ
                      : signal == QPU_SIGNAL_WRTMUC ? PERIPHERAL_TMU_CONFIG
                                                    : 0;
    return task;
}

static bool reads_flags(const struct qpu_alu *alu)
{
    return alu->condition != QPU_ALWAYS || (qpu_ops[alu->op].properties & QPU_OP_READS_FLAGS);
}

/* Whether `writer` changes in place something that `reader`, of the same slot, reads as it was before. */
static bool spoils(const struct graph_maker *maker, const struct repack_task *writer, const struct repack_task *reader)
{
    if (writer->alu.flags != QPU_FLAGS_NONE && reads_flags(&reader->alu))
        return true;
    const uint32_t value =
        writer->amends ? maker->current[repack_named_register(writer->alu.destination)] : REPACK_NONE;
    return value != REPACK_NONE && (reader->values[0] == value || reader->values[1] == value);
}

static void link_values(struct graph_maker *maker, uint32_t index)
{
    struct repack_stretch *stretch = maker->stretch;
    struct repack_task *task = &stretch->tasks.items[index];
    for (uint32_t i = 0; i < 2; i++) {
        if (task->values[i] == REPACK_NONE)
            continue;
        struct repack_value *value = &stretch->values.items[task->values[i]];
        read_state(stretch, index, value->writer, &value->readers);
        value->last = task->position;
        value->uses_left++;
    }
    const uint32_t written = repack_named_register(task->alu.destination);
    if (written == QPU_NO_REGISTER)
        return;
    if (task->amends) {
        task->result = maker->current[written];
        struct repack_value *value = &stretch->values.items[task->result];
        overwrite_state(stretch, index, &value->writer, &value->readers);
        value->last = task->position;
        value->uses_left++;
        value->uniform = NO_UNIFORM;
    } else {
        task->result = maker->current[written] = add_value(maker, written, task->position, index);
        stretch->values.items[task->result].uniform = repack_copied_uniform(task);
    }
    stretch->values.items[task->result].needs_file |= task->peripheral & (PERIPHERAL_SFU | PERIPHERAL_VPM);
}

/* A bare umul24 may go anywhere but between a multop and its own (R16). */
static void link_multiplier(struct graph_maker *maker, uint32_t index, unsigned op)
{
    if (op == QPU_OP_UMUL24 && !maker->has_top) {
        read_state(maker->stretch, index, maker->multiplier.writer, &maker->multiplier.readers);
        return;
    }
    overwrite_state(maker->stretch, index, &maker->multiplier.writer, &maker->multiplier.readers);
    extend_chain(maker, index, CHAIN_PRODUCTS);
    maker->has_top = op == QPU_OP_MULTOP;
}

/* A launch waits for the ldtmu that makes room for its results (R39). */
static void link_launch(struct graph_maker *maker, uint32_t index, uint32_t words)
{
    follow(maker->stretch, index, maker->chains[CHAIN_CONFIG_WORDS], 0);
    maker->chains[CHAIN_LAUNCHES] = index;
    maker->words_requested += words;
    const uint32_t room = maker->source->words_read + maker->stretch->options->queue_words;
    if (words && maker->words_requested > room)
        follow(maker->stretch, index, maker->pops.items[maker->words_requested - room - 1], 1);
}

static void link_units(struct graph_maker *maker, uint32_t index)
{
    struct repack_stretch *stretch = maker->stretch;
    const struct repack_task *task = &stretch->tasks.items[index];
    if (task->peripheral & (PERIPHERAL_TMU_WRITE | PERIPHERAL_TMU_WAIT | PERIPHERAL_SYNC))
        extend_chain(maker, index, CHAIN_TMU_WRITES);
    if (task->peripheral & (PERIPHERAL_TMU_READ | PERIPHERAL_TMU_WAIT | PERIPHERAL_SYNC))
        extend_chain(maker, index, CHAIN_TMU_READS);
    if (task->peripheral & (PERIPHERAL_TMU_WAIT | PERIPHERAL_SYNC))
        maker->chains[CHAIN_LAUNCHES] = index;
    if (task->peripheral & (PERIPHERAL_VPM | PERIPHERAL_TILE))
        extend_chain(maker, index, CHAIN_GRAPHICS);
    if (task->peripheral == PERIPHERAL_TMU_READ)
        LIST_PUSH(stretch->arena, &maker->pops, index);
    if (task->peripheral == PERIPHERAL_TMU_CONFIG) {
        follow(stretch, index, maker->chains[CHAIN_LAUNCHES], 1);
        extend_chain(maker, index, CHAIN_CONFIG_WORDS);
    }
    if (task->peripheral == PERIPHERAL_TMU_WRITE &&
        (qpu_magics[task->alu.destination.index].properties & QPU_MAGIC_LAUNCHES))
        link_launch(maker, index, maker->source->slots[task->position].words_requested);

    const bool writes_unifa = repack_writes_port(&task->alu, QPU_MAGIC_UNIFA);
    if (writes_unifa || task->signal == QPU_SIGNAL_LDUNIFARF) {
        const uint32_t last = maker->last_stream_task;
        const bool after_write = last != REPACK_NONE && stretch->tasks.items[last].kind == REPACK_ALU;
        follow(stretch, index, last, after_write ? QPU_UNIFA_DELAY : !writes_unifa);
        maker->last_stream_task = index;
    }
}

static void add_task(struct graph_maker *maker, const struct repack_task *task)
{
    struct repack_stretch *stretch = maker->stretch;
    const uint32_t index = stretch->tasks.count;
    *LIST_ADD(stretch->arena, &stretch->tasks) = *task;
    link_values(maker, index);
    if (reads_flags(&task->alu))
        read_state(stretch, index, maker->flags.writer, &maker->flags.readers);
    if (task->alu.flags != QPU_FLAGS_NONE)
        overwrite_state(stretch, index, &maker->flags.writer, &maker->flags.readers);
    if (task->alu.op == QPU_OP_MULTOP || task->alu.op == QPU_OP_UMUL24)
        link_multiplier(maker, index, task->alu.op);
    if (task->peripheral || task->signal || task->alu.destination.magic)
        link_units(maker, index);
}

static void add_switch(struct graph_maker *maker, uint32_t position, bool is_last)
{
    struct repack_stretch *stretch = maker->stretch;
    const uint32_t index = stretch->tasks.count;
    *LIST_ADD(stretch->arena, &stretch->tasks) = new_task(is_last ? REPACK_LAST_SWITCH : REPACK_SWITCH, position, 0);
    follow(stretch, index, maker->last_switch, SWITCH_SLOTS);
    maker->last_switch = index;
    for (uint32_t chain = 0; chain < CHAIN_COUNT; chain++)
        extend_chain(maker, index, (enum chain)chain);
}

/* All inputs of a slot are looked up before any of its tasks is added, since all read before any writes. */
static bool add_slot(struct graph_maker *maker, uint32_t position)
{
    const struct packer_slot *slot = &maker->source->slots[position];
    const uint32_t signals = slot->instruction.signals;
    struct repack_task alus[QPU_ALUS];
    uint32_t count = 0;
    for (uint32_t unit = 0; unit < QPU_ALUS; unit++)
        if (slot->instruction.alus[unit].op != QPU_OP_NOP)
            alus[count++] = alu_task(maker, position, &slot->instruction.alus[unit]);
    const bool is_reversed = count == QPU_ALUS && spoils(maker, &alus[0], &alus[1]);
    if (is_reversed && spoils(maker, &alus[1], &alus[0]))
        return false;
    for (uint32_t rest = signals & (QPU_SIGNAL_WRTMUC | QPU_SIGNALS_WITH_DESTINATION); rest; rest &= rest - 1) {
        const struct repack_task task = signal_task(slot, position, 1u << lowest_bit(rest));
        add_task(maker, &task);
    }
    for (uint32_t i = 0; i < count; i++)
        add_task(maker, &alus[i ^ is_reversed]);
    return true;
}

/* A register that only carries a uniform to its readers is given up, and they take the uniform itself. */
static void dissolve_constants(struct repack_stretch *stretch)
{
    struct repack_task *tasks = stretch->tasks.items;
    const struct repack_value *values = stretch->values.items;
    for (uint32_t index = 0; index < stretch->tasks.count; index++) {
        struct repack_task *task = &tasks[index];
        for (uint32_t i = 0; i < 2; i++) {
            if (task->values[i] != REPACK_NONE && values[task->values[i]].uniform != NO_UNIFORM) {
                task->uniforms[i] = values[task->values[i]].uniform;
                task->values[i] = REPACK_NONE;
                task->waiting--;
            }
        }
        task->is_done = task->result != REPACK_NONE && values[task->result].uniform != NO_UNIFORM;
        for (uint32_t i = 0; i < 2 && !task->is_done; i++)
            if (task->uniforms[i] != NO_UNIFORM)
                stretch->uniform_uses[task->uniforms[i]]++;
        stretch->tasks_left += !task->is_done;
    }
}

bool repack_build_graph(struct repack_stretch *stretch, const struct repack_source *source)
{
    const struct shared_state untouched = { REPACK_NONE, REPACK_NONE };
    struct graph_maker maker = { .stretch = stretch,
                                 .source = source,
                                 .flags = untouched,
                                 .multiplier = untouched,
                                 .last_switch = REPACK_NONE,
                                 .last_stream_task = REPACK_NONE,
                                 .words_requested = source->words_requested };
    memset(maker.chains, 0xff, sizeof maker.chains);
    for (uint32_t number = 0; number < QPU_REGISTER_COUNT; number++)
        maker.current[number] =
            ra_set_has(source->live_in, number) ? add_value(&maker, number, 0, REPACK_NONE) : REPACK_NONE;

    for (uint32_t position = 0; position < source->count; position++) {
        const struct packer_slot *slot = &source->slots[position];
        if (slot->instruction.is_branch)
            stretch->branch = slot;
        else if (!add_slot(&maker, position))
            return false;
        if (position >= QPU_SWITCH_DELAY_SLOTS && slot[-QPU_SWITCH_DELAY_SLOTS].at_switch)
            add_switch(&maker, position + 1, slot[-1].instruction.signals & QPU_SIGNAL_THRSW);
    }
    stretch->last_flag_write = maker.flags.writer;
    for (uint32_t number = 0; number < QPU_REGISTER_COUNT; number++) {
        if (ra_set_has(source->live_out, number) && maker.current[number] != REPACK_NONE) {
            stretch->values.items[maker.current[number]].last = REPACK_NONE;
            stretch->values.items[maker.current[number]].uniform = NO_UNIFORM;
        }
    }
    stretch->uniform_uses = ARENA_ARRAY(stretch->arena, uint32_t, stretch->program->uniforms.count);
    stretch->uniform_holders = memset(ARENA_UNINITIALISED(stretch->arena, uint8_t, stretch->program->uniforms.count),
                                      QPU_NO_REGISTER, stretch->program->uniforms.count);
    dissolve_constants(stretch);
    return true;
}
