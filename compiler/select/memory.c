/* Selects lookups and loads from the second uniform stream. */
#include "compiler/lower/lower.h"
#include "compiler/select/selection.h"

enum {
    TMU_INCREMENT = 8,
    TMU_DECREMENT = 9
}; /* without data */

static const uint8_t tmu_atomics[] = {
    [IR_ATOMIC_ADD] = 0,          [IR_ATOMIC_SUBTRACT] = 1,
    [IR_ATOMIC_EXCHANGE] = 2,     [IR_ATOMIC_COMPARE_EXCHANGE] = 3,
    [IR_ATOMIC_MIN_UNSIGNED] = 4, [IR_ATOMIC_MAX_UNSIGNED] = 5,
    [IR_ATOMIC_MIN_SIGNED] = 6,   [IR_ATOMIC_MAX_SIGNED] = 7,
    [IR_ATOMIC_AND] = 8,          [IR_ATOMIC_OR] = 9,
    [IR_ATOMIC_XOR] = 10,
};

static const struct {
    enum kernel_uniform_kind address;
    enum vir_memory memory;
} spaces[] = {
    [IR_SPACE_LOCAL] = { UNIFORM_SCRATCH_ADDRESS, VIR_MEMORY_ARRAYS },
    [IR_SPACE_SHARED] = { UNIFORM_SHARED_ADDRESS, VIR_MEMORY_SHARED },
    [IR_SPACE_BUFFER] = { UNIFORM_BUFFER_ADDRESS, VIR_MEMORY_BUFFERS },
    [IR_SPACE_ADDRESSED] = { UNIFORM_CONSTANT, VIR_MEMORY_BUFFERS },
    [IR_SPACE_PUSH] = { UNIFORM_PUSH_ADDRESS, VIR_MEMORY_CONSTANT },
    [IR_SPACE_TABLE] = { UNIFORM_TABLE_ADDRESS, VIR_MEMORY_CONSTANT },
};

static void set_address(struct selection *selection, const struct ir_instruction *access,
                        struct vir_instruction *lookup)
{
    const struct ir_object *object = &selection->program->module->objects.items[access->object];
    const struct kernel_uniform address = { spaces[object->space].address,
                                            object->space == IR_SPACE_BUFFER ? object->buffer : 0, access->immediate };
    if (!ir_is_constant(selection->program, access->operands[0], 0))
        lookup->operands[VIR_OFFSET] = select_in_register(selection, select_word_of(selection, access->operands[0]));
    lookup->operands[VIR_ADDRESS] = vir_uniform(selection->vir, address);
    lookup->memory = (uint8_t)(access->flags & IR_VOLATILE ? VIR_MEMORY_ANY : spaces[object->space].memory);
}

uint32_t select_atomic_op(const struct selection *selection, enum ir_atomic atomic, ir_value operand, bool *takes_data)
{
    const bool increment = ir_is_constant(selection->program, operand, 1);
    *takes_data = atomic != IR_ATOMIC_ADD || !(increment || ir_is_constant(selection->program, operand, UINT32_MAX));
    return *takes_data ? tmu_atomics[atomic] : increment ? TMU_INCREMENT : TMU_DECREMENT;
}

static void set_atomic(struct selection *selection, const struct ir_instruction *access, struct vir_instruction *lookup)
{
    bool takes_data;
    const uint32_t op = select_atomic_op(selection, (enum ir_atomic)access->detail, access->operands[1], &takes_data);
    uint32_t data = VIR_DATA;
    if (access->detail == IR_ATOMIC_COMPARE_EXCHANGE)
        lookup->operands[data++] = select_word_of(selection, access->operands[2]);
    if (takes_data)
        lookup->operands[data++] = select_word_of(selection, access->operands[1]);
    lookup->op = vir_config(op, data - VIR_DATA);
    lookup->result_count = 1;
}

static void set_load_or_store(struct selection *selection, ir_value value, struct vir_instruction *lookup)
{
    const struct ir_instruction *access = ir_at(selection->program, value);
    uint32_t words = 0;
    for (; value; value = selection->plan->next_word[value], words++)
        if (access->op == IR_STORE)
            lookup->operands[VIR_DATA + words] =
                select_word_of(selection, ir_at(selection->program, value)->operands[1]);
    lookup->result_count = (uint8_t)(access->op == IR_LOAD ? words : 0);
    lookup->op = vir_config(VIR_OP_LOAD_STORE, words);
    if (access->detail < 4)
        lookup->op = (uint8_t)(lookup->op - VIR_TYPE_WORD + (access->detail == 1 ? VIR_TYPE_BYTE : VIR_TYPE_HALF));
}

enum qpu_condition select_predicate(struct selection *selection, const struct ir_instruction *instruction)
{
    const ir_value predicate = instruction->operands[IR_PREDICATE];
    return predicate && !ir_is_constant(selection->program, predicate, 1) ? select_condition_of(selection, predicate)
                                                                          : QPU_ALWAYS;
}

void select_set_results(struct selection *selection, ir_value value, uint32_t count, struct vir_operand first)
{
    for (uint32_t i = 0; i < count; i++, first.index++, value = selection->plan->next_word[value]) {
        selection->vir->values.items[first.index].name = ir_at(selection->program, value)->name;
        select_set_word(selection, value, first);
    }
}

void select_access(struct selection *selection, ir_value value)
{
    const struct ir_instruction *access = ir_at(selection->program, value);
    struct vir_instruction lookup = { .kind = access->flags & LOWERED_FROM_STREAM ? VIR_STREAM : VIR_LOOKUP,
                                      .batch_role = selection->roles[value] };
    set_address(selection, access, &lookup);
    if (access->op == IR_ATOMIC)
        set_atomic(selection, access, &lookup);
    else
        set_load_or_store(selection, value, &lookup);
    lookup.condition = (uint8_t)select_predicate(selection, access);
    if (access->flags & LOWERED_FOR_HELPERS)
        lookup.op &= (uint8_t)~VIR_PER_LANE;

    struct vir_operand result = select_emit(selection, lookup);
    if (access->op == IR_LOAD && access->detail < 4) /* that the TMU extends with zeros is not proven */
        result = select_emit_alu(selection, QPU_OP_AND, result,
                                 vir_constant(selection->vir, (1u << 8 * access->detail) - 1));
    select_set_results(selection, value, lookup.result_count, result);
}
