/* Lets each lane run several invocations, its guests.
 *
 * Without a barrier, the whole program goes into a loop over the guests. With one, every guest must get there before
 * any goes on. So each stretch between barriers is copied once for each guest, and only the barriers, with the IFs and
 * loops around them, stay single:
 *
 *     LOOP                         LOOP
 *       i = LOOP_PHI 0, i + 1        i = LOOP_PHI 0, i + 1            the same for all guests, so there is one
 *       x = LOOP_PHI 0, y            x0 = LOOP_PHI 0, y0;  x1 = LOOP_PHI 0, y1
 *       STORE tile[index] = x        STORE tile[lane] = x0;  STORE tile[256 + lane] = x1
 *       BARRIER                      BARRIER
 *       y = LOAD tile[other]         y0 = LOAD ...;  y1 = LOAD ...
 *     END_LOOP i < n               END_LOOP i < n
 *
 * What lives across a barrier thus takes a register for each guest, and the allocator spills it if it must.
 *
 * Vulkan wants the condition around a barrier to be the same in the whole workgroup. Where we can see that, the first
 * guest's is used. Where we cannot, as with a count in shared memory, the construct runs while any guest is in it, and
 * each guest's stretches go under an IF of its own. So do those of a last guest that only some lanes have. */
#include "compiler/optimise/guests.h"

#include "compiler/ir/match.h"

struct host {
    const struct outline *source;
    struct guest_facts facts;
    struct ir_builder builder;
    struct arena *scratch, *module_arena;
    uint32_t guest_count;
    ir_value *maps[GUESTS_MOST];    /* from the source to the new program */
    uint32_t *objects[GUESTS_MOST]; /* each guest's copy of a local object, once it is made */
    ir_value indices[GUESTS_MOST];  /* what IR_LOCAL_INDEX stands for */
};

/* A word for each guest; as a party, the Boolean that says whether it takes part here. */
struct each {
    ir_value of[GUESTS_MOST];
};

static void copy_together(struct host *host, ir_value from, ir_value to, struct each party);

static ir_value emit(struct host *host, enum ir_op op, ir_value a, ir_value b, ir_value c)
{
    return ir_emit(&host->builder, op, a, b, c);
}

static ir_value undefined(struct host *host)
{
    return emit(host, IR_UNDEFINED, IR_NONE, IR_NONE, IR_NONE);
}

static void emit_control(struct host *host, enum ir_op op, ir_value condition)
{
    emit(host, op, condition, IR_NONE, IR_NONE);
}

static ir_value value_for(struct host *host, uint32_t guest, ir_value value);

static struct ir_instruction instruction_for(struct host *host, uint32_t guest, ir_value at, unsigned operand_count)
{
    struct ir_instruction copy = host->source->code[at];
    for (unsigned i = 0; i < IR_PREDICATE; i++)
        copy.operands[i] = i < operand_count ? value_for(host, guest, copy.operands[i]) : IR_NONE;
    return copy;
}

static ir_value value_for(struct host *host, uint32_t guest, ir_value value)
{
    const unsigned op = host->source->code[value].op;
    if (value == IR_NONE || (!ir_op_is(op, IR_IS_FLOATING) && op != IR_OPERANDS))
        return host->maps[guest][value];
    const struct ir_instruction copy = instruction_for(host, guest, value, IR_PREDICATE);
    return ir_add(&host->builder, &copy);
}

static ir_value operand_for(struct host *host, uint32_t guest, ir_value at, unsigned index)
{
    return value_for(host, guest, host->source->code[at].operands[index]);
}

static uint32_t object_for(struct host *host, uint32_t guest, uint32_t object)
{
    struct ir_module *module = host->builder.program.module;
    if (guest == 0 || module->objects.items[object].space != IR_SPACE_LOCAL)
        return object;
    if (!host->objects[guest][object]) {
        host->objects[guest][object] = module->objects.count;
        LIST_PUSH(host->module_arena, &module->objects, module->objects.items[object]);
    }
    return host->objects[guest][object];
}

/* Whole constructs, for one guest. */
static void copy_alone(struct host *host, uint32_t guest, ir_value from, ir_value to)
{
    const struct outline *source = host->source;
    ir_value *map = host->maps[guest];
    for (ir_value at = from; at < to; at++) {
        const unsigned op = source->code[at].op;
        if (op == IR_OPERANDS || (!outline_is_work(source, at) && (ir_is_phi(op) || !ir_op_is(op, IR_IS_CONTROL))))
            continue;
        if (op == IR_END_LOOP) {
            FOR_EACH_PHI(phi, source, outline_partner(source, at))
                ir_set_next(&host->builder, map[phi], operand_for(host, guest, phi, 1));
        }
        if ((op == IR_IF || op == IR_LOOP) && !source->places[at].uses) {
            at = outline_partner(source, op == IR_IF ? outline_partner(source, at) : at);
            continue;
        }
        struct ir_instruction copy = instruction_for(host, guest, at, op == IR_LOOP_PHI ? 1 : IR_PREDICATE);
        if (ir_op_is(op, IR_IS_MEMORY))
            copy.object = object_for(host, guest, copy.object);
        map[at] = op == IR_LOCAL_INDEX ? host->indices[guest] : ir_add(&host->builder, &copy);
    }
}

static bool always(const struct host *host, ir_value condition)
{
    return ir_is_constant(&host->builder.program, condition, 1);
}

/* Ends an IF with an empty ELSE. `leave_if` then takes values out of it. */
static void end_if(struct host *host)
{
    emit_control(host, IR_ELSE, IR_NONE);
    emit_control(host, IR_END_IF, IR_NONE);
}

static ir_value leave_if(struct host *host, ir_value at_if, ir_value value)
{
    if (value < at_if || ir_op_is(op_of(&host->builder, value), IR_IS_FLOATING))
        return value;
    return emit(host, IR_PHI, value, undefined(host), IR_NONE);
}

/* Whole constructs without a barrier. */
static void copy_stretch(struct host *host, ir_value from, ir_value to, struct each party)
{
    const struct outline *source = host->source;
    for (uint32_t guest = 0; guest < host->guest_count && from < to; guest++) {
        const bool guarded = !always(host, party.of[guest]);
        const ir_value at_if = guarded ? emit(host, IR_IF, party.of[guest], IR_NONE, IR_NONE) : IR_NONE;
        copy_alone(host, guest, from, to);
        if (!guarded)
            continue;
        end_if(host);
        for (ir_value at = from; at < to; at++)
            if (host->facts.last_use[at] >= to && outline_is_work(source, at) && source->code[at].op != IR_OPERANDS)
                host->maps[guest][at] = leave_if(host, at_if, host->maps[guest][at]);
    }
}

/* Whether the first guest's value serves all. A guest that takes no part has none. */
static bool is_common(const struct host *host, ir_value at, struct each party)
{
    return !host->facts.differs[at] && always(host, party.of[0]);
}

static ir_value any_of(struct host *host, struct each party)
{
    ir_value any = party.of[0];
    for (uint32_t guest = 1; guest < host->guest_count; guest++)
        any = emit(host, IR_OR, any, party.of[guest], IR_NONE);
    return any;
}

/* Those of the party for which the condition of the IF or END_LOOP `at` is `wanted`. */
static struct each those_where(struct host *host, struct each party, ir_value at, bool wanted)
{
    struct ir_builder *builder = &host->builder;
    for (uint32_t guest = 0; guest < host->guest_count; guest++) {
        const ir_value fails = emit(host, IR_EQUAL, operand_for(host, guest, at, 0), ir_constant(builder, 0), IR_NONE);
        party.of[guest] =
            emit(host, IR_SELECT, party.of[guest], wanted ? ir_not(builder, fails) : fails, ir_constant(builder, 0));
    }
    return party;
}

/* Adds the source's phi for each guest, or once for all. A LOOP_PHI is left open, and without the range, which need not
 * hold for a guest that takes no part. */
static void copy_phi(struct host *host, ir_value phi, bool common)
{
    const bool in_loop = host->source->code[phi].op == IR_LOOP_PHI;
    for (uint32_t guest = 0; guest < host->guest_count; guest++) {
        if (guest > 0 && common) {
            host->maps[guest][phi] = host->maps[0][phi];
            continue;
        }
        struct ir_instruction copy = instruction_for(host, guest, phi, in_loop ? 1 : 2);
        copy.maximum = copy.low_zeros = 0;
        host->maps[guest][phi] = ir_add(&host->builder, &copy);
    }
}

static void copy_common_if(struct host *host, ir_value at, struct each party)
{
    const struct outline *source = host->source;
    const ir_value at_else = outline_partner(source, at), end = outline_partner(source, at_else);
    emit_control(host, IR_IF, operand_for(host, 0, at, 0));
    copy_together(host, at + 1, at_else, party);
    emit_control(host, IR_ELSE, IR_NONE);
    copy_together(host, at_else + 1, end, party);
    emit_control(host, IR_END_IF, IR_NONE);
    FOR_EACH_PHI(phi, source, end)
        copy_phi(host, phi, is_common(host, phi, party));
}

/* Each arm becomes an IF that runs if any guest takes it. */
static void copy_parted_if(struct host *host, ir_value at, struct each party)
{
    const struct outline *source = host->source;
    const ir_value edges[] = { at, outline_partner(source, at), outline_partner(source, outline_partner(source, at)) };
    const struct each takers[] = { those_where(host, party, at, true), those_where(host, party, at, false) };
    index_list left[2] = { 0 }; /* by arm, then by phi and guest */
    for (unsigned arm = 0; arm < 2; arm++) {
        const ir_value at_if = emit(host, IR_IF, any_of(host, takers[arm]), IR_NONE, IR_NONE);
        copy_together(host, edges[arm] + 1, edges[arm + 1], takers[arm]);
        end_if(host);
        FOR_EACH_PHI(phi, source, edges[2]) {
            for (uint32_t guest = 0; guest < host->guest_count; guest++)
                LIST_PUSH(host->scratch, &left[arm], leave_if(host, at_if, operand_for(host, guest, phi, arm)));
        }
    }
    uint32_t next = 0;
    FOR_EACH_PHI(phi, source, edges[2]) {
        for (uint32_t guest = 0; guest < host->guest_count; guest++, next++)
            host->maps[guest][phi] =
                emit(host, IR_SELECT, takers[0].of[guest], left[0].items[next], left[1].items[next]);
    }
}

static void close_loop_phis(struct host *host, ir_value loop, bool may_be_common)
{
    FOR_EACH_PHI(phi, host->source, loop) {
        const uint32_t count = may_be_common && !host->facts.differs[phi] ? 1 : host->guest_count;
        for (uint32_t guest = 0; guest < count; guest++)
            ir_set_next(&host->builder, host->maps[guest][phi], operand_for(host, guest, phi, 1));
    }
}

static void copy_common_loop(struct host *host, ir_value loop, struct each party)
{
    const struct outline *source = host->source;
    const ir_value end = outline_partner(source, loop);
    ir_add(&host->builder, &source->code[loop]);
    FOR_EACH_PHI(phi, source, loop)
        copy_phi(host, phi, is_common(host, phi, party));
    copy_together(host, outline_after_phis(source, loop), end, party);
    close_loop_phis(host, loop, true);
    emit_control(host, IR_END_LOOP, operand_for(host, 0, end, 0));
    FOR_EACH_PHI(exit, source, end)
        copy_phi(host, exit, is_common(host, exit, party));
}

/* The loop goes on while any guest does. So each keeps, round after round, what it is to leave with. */
static void copy_parted_loop(struct host *host, ir_value loop, struct each party)
{
    const struct outline *source = host->source;
    const ir_value end = outline_partner(source, loop);
    index_list kept = { 0 }; /* by exit and guest */
    ir_add(&host->builder, &source->code[loop]);
    FOR_EACH_PHI(phi, source, loop)
        copy_phi(host, phi, false);
    for (uint32_t guest = 0; guest < host->guest_count; guest++)
        party.of[guest] =
            ir_add(&host->builder,
                   &(struct ir_instruction){ .op = IR_LOOP_PHI, .operands = { party.of[guest] }, .maximum = 1 });
    FOR_EACH_PHI(exit, source, end) {
        for (uint32_t guest = 0; guest < host->guest_count; guest++)
            LIST_PUSH(host->scratch, &kept, emit(host, IR_LOOP_PHI, undefined(host), IR_NONE, IR_NONE));
    }

    copy_together(host, outline_after_phis(source, loop), end, party);

    uint32_t next = 0;
    FOR_EACH_PHI(exit, source, end) {
        for (uint32_t guest = 0; guest < host->guest_count; guest++, next++) {
            const ir_value latest =
                emit(host, IR_SELECT, party.of[guest], operand_for(host, guest, exit, 0), kept.items[next]);
            ir_set_next(&host->builder, kept.items[next], latest);
            host->maps[guest][exit] = latest;
        }
    }
    const struct each staying = those_where(host, party, end, true);
    for (uint32_t guest = 0; guest < host->guest_count; guest++)
        ir_set_next(&host->builder, party.of[guest], staying.of[guest]);
    close_loop_phis(host, loop, false);
    emit_control(host, IR_END_LOOP, any_of(host, staying));
    FOR_EACH_PHI(exit, source, end) {
        for (uint32_t guest = 0; guest < host->guest_count; guest++)
            host->maps[guest][exit] = emit(host, IR_EXIT, host->maps[guest][exit], IR_NONE, IR_NONE);
    }
}

/* The END_IF or END_LOOP of a construct, or else the instruction itself. */
static ir_value end_of(const struct outline *source, ir_value at)
{
    const unsigned op = source->code[at].op;
    return op == IR_IF     ? outline_partner(source, outline_partner(source, at))
           : op == IR_LOOP ? outline_partner(source, at)
                           : at;
}

static void copy_together(struct host *host, ir_value from, ir_value to, struct each party)
{
    const struct outline *source = host->source;
    for (ir_value at = from; at < to;) {
        const unsigned op = source->code[at].op;
        const ir_value end = end_of(source, at), after = end == at ? at + 1 : outline_after_phis(source, end);
        if (host->facts.barriers_before[end + 1] != host->facts.barriers_before[at]) {
            copy_stretch(host, from, at, party);
            host->builder.line = source->code[at].line;
            if (op == IR_IF)
                (is_common(host, at, party) ? copy_common_if : copy_parted_if)(host, at, party);
            else if (op == IR_LOOP)
                (is_common(host, end, party) ? copy_common_loop : copy_parted_loop)(host, at, party);
            else
                ir_add(&host->builder, &source->code[at]);
            from = after;
        }
        at = after;
    }
    copy_stretch(host, from, to, party);
}

static void copy_between_barriers(struct host *host, ir_value lane, uint32_t lanes, uint32_t invocations)
{
    struct each party;
    for (uint32_t guest = 0; guest < host->guest_count; guest++) {
        host->indices[guest] = emit_with_constant(&host->builder, IR_ADD, lane, guest * lanes);
        party.of[guest] = (guest + 1) * lanes <= invocations
                              ? ir_constant(&host->builder, 1)
                              : emit_with_constant(&host->builder, IR_LESS_UNSIGNED, lane, invocations - guest * lanes);
    }
    copy_together(host, 1, host->source->count, party);
}

static void copy_into_loop(struct host *host, ir_value lane, uint32_t lanes, uint32_t invocations)
{
    struct ir_builder *builder = &host->builder;
    const ir_value zero = ir_constant(builder, 0);
    ir_add(builder, &(struct ir_instruction){ .op = IR_LOOP, .detail = IR_LOOP_KEEP });
    const ir_value first = emit(host, IR_LOOP_PHI, zero, IR_NONE, IR_NONE);
    const ir_value index = emit(host, IR_ADD, first, lane, IR_NONE);
    const bool guarded = host->guest_count * lanes != invocations;
    host->indices[0] = emit_with_constant(builder, IR_MIN_UNSIGNED, index, invocations - 1); /* gives it its range */
    if (guarded)
        emit_control(host, IR_IF, emit_with_constant(builder, IR_LESS_UNSIGNED, index, invocations));
    copy_alone(host, 0, 1, host->source->count);
    if (guarded)
        end_if(host);
    const ir_value next = emit_with_constant(builder, IR_ADD, first, lanes);
    ir_set_next(builder, first, next);
    emit_control(host, IR_END_LOOP, emit_with_constant(builder, IR_LESS_UNSIGNED, next, invocations));
}

bool optimise_host_guests(struct optimise_pass *pass)
{
    struct ir_module *module = pass->module;
    const uint32_t invocations = ir_invocations(module), guest_count = divide_up(invocations, KERNEL_MAX_LANES);
    INVARIANT(pass->scratch, guest_count <= GUESTS_MOST);
    struct host host = { .source = &pass->source,
                         .facts = guests_survey(&pass->source, module, pass->scratch),
                         .scratch = pass->scratch,
                         .module_arena = pass->module_arena,
                         .guest_count = guest_count };
    for (uint32_t guest = 0; guest < guest_count; guest++) {
        host.maps[guest] = ARENA_ARRAY(pass->scratch, ir_value, pass->source.count);
        host.objects[guest] = ARENA_ARRAY(pass->scratch, uint32_t, module->objects.count);
    }
    module->lanes = round_up(divide_up(invocations, guest_count), QPU_LANES);
    ir_builder_start(&host.builder, module, guest_count * pass->source.count, pass->arena);
    const ir_value lane = emit(&host, IR_LOCAL_INDEX, IR_NONE, IR_NONE, IR_NONE);
    const bool has_barrier = host.facts.barriers_before[pass->source.count] != 0;
    (has_barrier ? copy_between_barriers : copy_into_loop)(&host, lane, module->lanes, invocations);
    pass->result = host.builder.program;
    return true;
}
