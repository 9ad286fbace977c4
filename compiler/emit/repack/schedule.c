/* List scheduling. Slots are filled one after the other, each with the most urgent tasks that are ready and fit. Only
 * the tasks in a window behind the oldest one take part, which keeps the time linear and the lives short. */
#include "compiler/emit/repack/stretch.h"
#include "compiler/tuning.h"
#include "qpu/encoding.h"

enum {
    SWITCH_SLOTS = QPU_SWITCH_DELAY_SLOTS + 1
};

struct list_scheduler {
    struct repack_stretch *stretch;
    uint32_t oldest, admitted;                  /* tasks: the first without a slot, and the first beyond the window */
    uint32_t next_switch;                       /* a task, or their number */
    uint32_t ready[REPACK_WINDOW], ready_count; /* the most urgent first */
};

/* What must come before a branch has its delay slots still to go. */
static void measure_heights(struct repack_stretch *stretch)
{
    struct repack_task *tasks = stretch->tasks.items;
    uint32_t only[QPU_ALUS] = { 0 }, either = 0;
    for (uint32_t index = stretch->tasks.count; index-- > 0;) {
        struct repack_task *task = &tasks[index];
        const bool precedes_branch =
            index == stretch->last_flag_write || task->taken != NO_UNIFORM || task->kind >= REPACK_SWITCH;
        task->height =
            (task->kind < REPACK_SWITCH) + (stretch->branch && precedes_branch ? (uint32_t)QPU_BRANCH_DELAY_SLOTS : 0);
        const uint32_t stall = task->peripheral == PERIPHERAL_SFU;
        for (uint32_t link = task->successors; link != REPACK_NONE; link = stretch->links.items[link].next) {
            const struct repack_link *edge = &stretch->links.items[link];
            task->height = max_u32(task->height, tasks[edge->task].height + edge->latency + stall);
        }
        if (task->is_done)
            continue;
        only[QPU_ADD_ALU] += task->units == QPU_ON_ADD;
        only[QPU_MUL_ALU] += task->units == QPU_ON_MUL;
        either += task->units == (QPU_ON_ADD | QPU_ON_MUL);
        /* From here on, does its unit have at least three quarters as much to do as all else? */
        const uint32_t unit = task->units == QPU_ON_MUL;
        const bool is_scarce = task->units == 1u << unit && only[unit] * 4 >= (only[!unit] + either) * 3;
        task->priority =
            (int32_t)(task->height * REPACK_WEIGHT_OF_HEIGHT + (is_scarce ? REPACK_WEIGHT_OF_SCARCITY : 0)) -
            (int32_t)task->position;
    }
}

static void make_ready(struct list_scheduler *scheduler, uint32_t index)
{
    const struct repack_task *tasks = scheduler->stretch->tasks.items;
    if (tasks[index].kind >= REPACK_SWITCH)
        return;
    uint32_t place = scheduler->ready_count++;
    for (; place > 0 && tasks[scheduler->ready[place - 1]].priority < tasks[index].priority; place--)
        scheduler->ready[place] = scheduler->ready[place - 1];
    scheduler->ready[place] = index;
}

static void move_window(struct list_scheduler *scheduler)
{
    const struct repack_stretch *stretch = scheduler->stretch;
    while (scheduler->oldest < stretch->tasks.count && stretch->tasks.items[scheduler->oldest].is_done)
        scheduler->oldest++;
    for (; scheduler->admitted < min_u32(scheduler->oldest + REPACK_WINDOW, stretch->tasks.count);
         scheduler->admitted++)
        if (!stretch->tasks.items[scheduler->admitted].waiting && !stretch->tasks.items[scheduler->admitted].is_done)
            make_ready(scheduler, scheduler->admitted);
}

static void finish(struct list_scheduler *scheduler, uint32_t index)
{
    struct repack_stretch *stretch = scheduler->stretch;
    struct repack_task *tasks = stretch->tasks.items;
    tasks[index].is_done = true;
    tasks[index].earliest = repack_now(stretch);
    stretch->tasks_left--;
    for (uint32_t link = tasks[index].successors; link != REPACK_NONE; link = stretch->links.items[link].next) {
        const struct repack_link *edge = &stretch->links.items[link];
        struct repack_task *successor = &tasks[edge->task];
        successor->earliest = max_u32(successor->earliest, repack_now(stretch) + edge->latency);
        if (--successor->waiting == 0 && edge->task < scheduler->admitted)
            make_ready(scheduler, edge->task);
    }
}

static void find_next_switch(struct list_scheduler *scheduler)
{
    struct repack_stretch *stretch = scheduler->stretch;
    const struct repack_task *tasks = stretch->tasks.items;
    uint32_t *next = &scheduler->next_switch;
    while (*next < stretch->tasks.count && (tasks[*next].kind < REPACK_SWITCH || tasks[*next].is_done))
        ++*next;
    stretch->switch_position = *next < stretch->tasks.count ? tasks[*next].position : REPACK_NONE;
}

static bool takes_thrsw(const struct repack_stretch *stretch, const struct repack_slot *slot)
{
    return qpu_signals_encode(stretch->target->version, slot->signals | QPU_SIGNAL_THRSW, slot->has_immediate);
}

/* Whether the switch can fall just before the open slot, which is empty (R24 to R27). */
static bool can_switch(const struct repack_stretch *stretch, const struct repack_task *task)
{
    const uint32_t now = repack_now(stretch);
    if (task->waiting || task->earliest > now || now < stretch->section + SWITCH_SLOTS)
        return false;
    for (uint32_t number = QPU_REGISTER_R0; number < QPU_REGISTER_COUNT; number++)
        if (stretch->registers[number].occupant != REPACK_NONE)
            return false;
    const struct repack_slot *slots = &stretch->slots.items[now - SWITCH_SLOTS];
    for (uint32_t i = 0; i < SWITCH_SLOTS; i++)
        if (slots[i].writes_unifa ||
            (i > 0 && (slots[i].peripherals & PERIPHERAL_SFU) && !stretch->target->sfu_in_switch_slots))
            return false;
    return takes_thrsw(stretch, &slots[0]) && (task->kind != REPACK_LAST_SWITCH || takes_thrsw(stretch, &slots[1]));
}

/* Work between a launch and its switch hides some of the wait, and a fragment shader's last switch takes a lock. So a
 * switch stays near its old place among the other tasks, unless there is nothing else to do. */
static bool try_switch(struct list_scheduler *scheduler, bool is_idle)
{
    struct repack_stretch *stretch = scheduler->stretch;
    if (stretch->switch_position == REPACK_NONE)
        return false;
    const struct repack_task *task = &stretch->tasks.items[scheduler->next_switch];
    if ((!is_idle && scheduler->oldest + REPACK_SWITCH_LEAD < scheduler->next_switch) || !can_switch(stretch, task))
        return false;
    stretch->section = repack_now(stretch);
    struct repack_slot *slots = &stretch->slots.items[stretch->section - SWITCH_SLOTS];
    slots[0].signals |= QPU_SIGNAL_THRSW;
    slots[1].signals |= task->kind == REPACK_LAST_SWITCH ? QPU_SIGNAL_THRSW : 0;
    for (uint32_t number = QPU_REGISTER_R0; number < QPU_REGISTER_COUNT; number++)
        stretch->registers[number].uniform = NO_UNIFORM;
    stretch->registers[stretch->target->uniform_register].uniform = NO_UNIFORM;
    finish(scheduler, scheduler->next_switch);
    find_next_switch(scheduler);
    move_window(scheduler);
    return true;
}

static bool would_stall(const struct repack_stretch *stretch, const struct repack_task *task)
{
    for (uint32_t i = 0; i < 2; i++)
        if (task->values[i] != REPACK_NONE && stretch->values.items[task->values[i]].ready > repack_now(stretch))
            return true;
    return false;
}

/* Adds the most urgent task that fits, and returns whether there was one. */
static bool add_one(struct list_scheduler *scheduler, bool may_stall)
{
    struct repack_stretch *stretch = scheduler->stretch;
    const uint32_t now = repack_now(stretch);
    const uint32_t *alus = stretch->slots.items[now].alus;
    const uint32_t other = alus[alus[QPU_ADD_ALU] == REPACK_NONE], both = QPU_ON_ADD | QPU_ON_MUL;
    const bool is_full = alus[QPU_ADD_ALU] != REPACK_NONE && alus[QPU_MUL_ALU] != REPACK_NONE;
    const uint32_t units = other == REPACK_NONE ? both : stretch->tasks.items[other].units;
    for (uint32_t place = 0; place < scheduler->ready_count; place++) {
        const uint32_t index = scheduler->ready[place];
        const struct repack_task *task = &stretch->tasks.items[index];
        if (task->earliest > now || (task->kind == REPACK_ALU && (is_full || (task->units | units) != both)) ||
            (!may_stall && would_stall(stretch, task)) || !repack_fit(stretch, index))
            continue;
        scheduler->ready_count--;
        memmove(&scheduler->ready[place], &scheduler->ready[place + 1],
                (scheduler->ready_count - place) * sizeof *scheduler->ready);
        finish(scheduler, index);
        return true;
    }
    return false;
}

/* Reading the SFU's result at once stalls for a slot, which is worth it only where that slot would be empty. */
static void fill_slot(struct list_scheduler *scheduler)
{
    const bool switched = try_switch(scheduler, false);
    bool may_stall = false;
    if (!add_one(scheduler, false)) {
        if (!switched)
            try_switch(scheduler, true);
        may_stall = true;
    }
    while (add_one(scheduler, may_stall))
        continue;
    move_window(scheduler);
}

bool repack_schedule(struct repack_stretch *stretch, uint32_t limit)
{
    struct list_scheduler scheduler = { .stretch = stretch };
    measure_heights(stretch);
    repack_start_registers(stretch);
    find_next_switch(&scheduler);
    move_window(&scheduler);
    LIST_RESERVE(stretch->arena, &stretch->slots, limit + 2);
    while (stretch->tasks_left) {
        if (stretch->slots.count > limit)
            return false;
        stretch->slots.items[stretch->slots.count++] = repack_empty_slot();
        fill_slot(&scheduler);
    }
    /* A switch at the very end has opened a slot that it does not need. */
    if (stretch->slots.count && stretch->section == repack_now(stretch) && stretch->section) {
        const struct repack_slot *last = &stretch->slots.items[stretch->section];
        stretch->slots.count -=
            !last->signals && last->alus[QPU_ADD_ALU] == REPACK_NONE && last->alus[QPU_MUL_ALU] == REPACK_NONE;
    }
    return true;
}
