/* What a write to each destination does. */
#include "model/texture/texture.h"

static inline void write_register(struct model_thread *thread, uint32_t number, enum qpu_condition condition,
                                  uint32_t bits, const struct model_value *value)
{
    if (number == QPU_REGISTER_RF0)
        thread->rf0_fragile = false;
    if (condition == QPU_ALWAYS && bits == UINT32_MAX) {
        model_value_copy(&thread->registers[number], value);
        return;
    }
    const struct model_flag lanes = model_flags_condition(thread, condition);
    model_value_merge(&thread->registers[number], value, &lanes, bits);
}

static void broadcast(const struct model_run *run, struct model_thread *thread, uint32_t source_bits,
                      const struct model_value *value)
{
    uint32_t sources[QPU_LANES];
    EACH_LANE(lane)
        sources[lane] = lane & source_bits;
    struct model_value spread;
    model_value_permute(&spread, value, sources);
    write_register(thread, qpu_implicit_writes[qpu_version_index(run->version)].broadcast, QPU_ALWAYS, UINT32_MAX,
                   &spread);
}

/* The result can go to r4 at once, since R13 keeps the next instruction from seeing it. */
static void start_old_sfu(struct model_run *run, struct model_thread *thread, enum qpu_magic address,
                          const struct model_value *value)
{
    static const enum qpu_op ops[] = { QPU_OP_RECIP, QPU_OP_RSQRT, QPU_OP_EXP, QPU_OP_LOG, QPU_OP_SIN, QPU_OP_RSQRT2 };
    model_alu_compute(run, thread, ops[address - QPU_MAGIC_RECIP], value, &run->core.immediates[0],
                      &thread->registers[QPU_REGISTER_R4]);
}

static void announce_barrier(const struct model_run *run, struct model_thread *thread, const struct model_value *value)
{
    if (value->state != VALUE_DEFINED || value->bits[0] != thread->barrier_id)
        model_thread_object(run, thread, RULE_FIRM, "R45", "syncb gets a value that does not come from barrierid");
    if (thread->last_section)
        model_thread_object(run, thread, RULE_OPEN, "R32", "syncb is written in the last section");
    if (thread->barrier_pending)
        model_thread_object(run, thread, RULE_FIRM, "R45", "syncb is written twice before a switch");
    if (thread->tmu.result_count)
        model_thread_object(run, thread, RULE_FIRM, "R45", "syncb is written while a result is outstanding");
    if (thread->tmu.store_unwaited)
        model_thread_object(run, thread, RULE_FORGIVEN, "R45", "syncb is written with no tmuwt since the last store");
    thread->barrier_pending = thread->section_has_waited = true;
    thread->barrier_at = thread->pc;
}

static void configure_tmu(const struct model_run *run, struct model_thread *thread, const struct model_value *value)
{
    if (model_thread_needs_defined(run, thread, "tmuc", value, ALL_LANES, UINT32_MAX) &&
        !model_value_is_same_in_all_lanes(value))
        model_thread_object(run, thread, RULE_OPEN, "R43", "tmuc gets different values in different lanes");
    thread->tmu.config = value->bits[0];
}

/* The addresses that take no notice of single lanes. */
static void write_whole(struct model_run *run, struct model_thread *thread, enum qpu_magic address,
                        const struct model_value *value)
{
    switch (address) {
    case QPU_MAGIC_QUAD:
    case QPU_MAGIC_REP:
        broadcast(run, thread, address == QPU_MAGIC_QUAD ? 12 : 0, value);
        break;
    case QPU_MAGIC_UNIFA:
        model_thread_needs_defined(run, thread, "unifa", value, 1, UINT32_MAX);
        thread->unifa.address = value->bits[0];
        thread->unifa_written = true;
        break;
    case QPU_MAGIC_SYNCB:
        announce_barrier(run, thread, value);
        break;
    case QPU_MAGIC_TMUC:
        configure_tmu(run, thread, value);
        break;
    default:
        start_old_sfu(run, thread, address, value);
    }
}

static void write_peripheral(struct model_run *run, struct model_thread *thread, enum qpu_magic address,
                             enum qpu_condition condition, const struct model_value *value)
{
    const struct model_flag lanes = model_flags_condition(thread, condition);
    if (address == QPU_MAGIC_TMUD) {
        model_tmu_write_data(run, thread, value, &lanes);
    } else if ((uint32_t)address - FIRST_OPERAND_ADDRESS < OPERAND_COUNT) {
        model_tmu_write_operand(run, thread, (enum model_operand)(address - FIRST_OPERAND_ADDRESS), value, &lanes);
    } else if (address == QPU_MAGIC_TMUA || address == QPU_MAGIC_TMUAU) {
        if (address == QPU_MAGIC_TMUAU)
            thread->tmu.config = model_stream_take_uniform(run, thread);
        model_buffer_launch(run, thread, value, &lanes, condition != QPU_ALWAYS);
    } else if (model_texture_is_launch(address)) {
        model_texture_launch(run, thread, address, value, &lanes, condition != QPU_ALWAYS);
    } else if (thread->program->key.stage &&
               qpu_magics[address].properties & (QPU_MAGIC_FOR_GRAPHICS | QPU_MAGIC_IS_SYNC)) {
        thread->program->key.stage->write(run, thread, address, condition, value);
    } else if (condition == QPU_ALWAYS ||
               model_thread_object(run, thread, RULE_OPEN, "R11", "a conditional write to %s is untried",
                                   qpu_magics[address].names[qpu_version_index(run->version)])) {
        write_whole(run, thread, address, value);
    }
}

void model_write_destination(struct model_run *run, struct model_thread *thread, struct qpu_destination destination,
                             enum qpu_condition condition, const struct model_value *value)
{
    if (destination.magic && destination.index == QPU_MAGIC_DISCARD)
        return;
    const bool is_register = !destination.magic || destination.index <= QPU_MAGIC_R4;
    uint32_t bits = UINT32_MAX;
    struct model_value packed;
    if (destination.pack != QPU_PACK_NONE) {
        bits = destination.pack == QPU_PACK_L ? 0x0000ffff : 0xffff0000;
        model_lane_op_apply(&model_lane_pack, value, &run->core.immediates[0], &packed);
        if (!is_register)
            model_value_spoil(&packed, ALL_LANES, ~bits, origin_of(CAUSE_UNKNOWN_RESULT, 0, thread->pc));
        value = &packed;
    }
    if (is_register)
        write_register(thread, destination.index + (destination.magic ? (uint32_t)QPU_REGISTER_R0 : 0), condition, bits,
                       value);
    else
        write_peripheral(run, thread, destination.index, condition, value);
}
