/* Atomic accesses and barriers. */
#include "compiler/spirv/images/images.h"
#include "compiler/spirv/instructions/families.h"
#include "compiler/spirv/memory/access.h"
#include "compiler/spirv/memory/probes.h"
#include "compiler/spirv/values/constants.h"
#include "compiler/spirv/values/scopes.h"

enum {
    BOTH_WAYS = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask,
    ACQUIRES = SpvMemorySemanticsAcquireMask | BOTH_WAYS,
    RELEASES = SpvMemorySemanticsReleaseMask | BOTH_WAYS,
    ORDERED_MEMORY =
        SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsWorkgroupMemoryMask | SpvMemorySemanticsImageMemoryMask,
};

static const struct {
    SpvOp opcode;
    enum ir_atomic operation;
} atomics[] = {
    { SpvOpAtomicExchange, IR_ATOMIC_EXCHANGE }, { SpvOpAtomicCompareExchange, IR_ATOMIC_COMPARE_EXCHANGE },
    { SpvOpAtomicIIncrement, IR_ATOMIC_ADD },    { SpvOpAtomicIDecrement, IR_ATOMIC_SUBTRACT },
    { SpvOpAtomicIAdd, IR_ATOMIC_ADD },          { SpvOpAtomicISub, IR_ATOMIC_SUBTRACT },
    { SpvOpAtomicSMin, IR_ATOMIC_MIN_SIGNED },   { SpvOpAtomicUMin, IR_ATOMIC_MIN_UNSIGNED },
    { SpvOpAtomicSMax, IR_ATOMIC_MAX_SIGNED },   { SpvOpAtomicUMax, IR_ATOMIC_MAX_UNSIGNED },
    { SpvOpAtomicAnd, IR_ATOMIC_AND },           { SpvOpAtomicOr, IR_ATOMIC_OR },
    { SpvOpAtomicXor, IR_ATOMIC_XOR },
};

static uint32_t constant_operand(struct spirv_reader *reader, uint32_t index)
{
    return spirv_constant_integer(reader, word(reader, index));
}

/* Adds a fence if the memory semantics in word `index` have any of the bits `wanted`. */
static void fence_if(struct spirv_reader *reader, uint32_t index, uint32_t wanted)
{
    if (constant_operand(reader, index) & wanted) {
        spirv_probe_event(reader, PROBE_FENCE);
        nullary(reader, IR_FENCE);
    }
}

/* The words from `index` on are the pointer, the scope and the semantics. */
static struct spirv_pointer start_atomic(struct spirv_reader *reader, uint32_t index)
{
    struct spirv_pointer pointer = *spirv_pointer(reader, word(reader, index));
    if (pointer.type->bytes == WIDE_BYTES)
        spirv_fail(reader, ERROR_UNSUPPORTED, "the GPU has no atomics on 64 bits");
    pointer.is_volatile = true;
    fence_if(reader, index + 2, RELEASES);
    return pointer;
}

static ir_value atomic_at(struct spirv_reader *reader, const struct spirv_pointer *pointer, enum ir_atomic operation,
                          ir_value value, ir_value comparand)
{
    return (pointer->texel ? spirv_texel_atomic : spirv_atomic)(reader, pointer, operation, value, comparand);
}

/* The type of the word that an atomic works on. */
static const struct spirv_type *word_type(const struct spirv_pointer *pointer)
{
    return pointer->texel ? pointer->type->element : pointer->type;
}

static void read_modify_write(struct spirv_reader *reader, enum ir_atomic operation)
{
    const SpvOp op = opcode(reader);
    const bool compares = op == SpvOpAtomicCompareExchange;
    const struct spirv_pointer pointer = start_atomic(reader, 3);
    const enum spirv_type_kind scalar =
        op == SpvOpAtomicExchange && word_type(&pointer)->kind == TYPE_FLOAT ? TYPE_FLOAT : TYPE_INTEGER;
    spirv_require_vector(reader, word_type(&pointer), scalar, 1);
    const ir_value value = op == SpvOpAtomicIIncrement || op == SpvOpAtomicIDecrement
                               ? integer(reader, 1)
                               : scalar_operand(reader, compares ? 7 : 6, scalar);
    const ir_value comparand = compares ? scalar_operand(reader, 8, scalar) : IR_NONE;
    spirv_set_scalar_result(reader, scalar, atomic_at(reader, &pointer, operation, value, comparand));
    fence_if(reader, 5, ACQUIRES);
}

/* The GPU has no float atomics, so this tries to exchange the word until it finds it as it was. Of the lanes that
 * contend for one word, at least one succeeds in each round. */
static void update_float(struct spirv_reader *reader, enum ir_op operation)
{
    const struct spirv_pointer pointer = start_atomic(reader, 3);
    spirv_require_vector(reader, word_type(&pointer), TYPE_FLOAT, 1);
    const ir_value value = scalar_operand(reader, 6, TYPE_FLOAT);
    const uint32_t last_seen = spirv_add_local(reader, 1, NULL);
    spirv_store_local(reader, last_seen, 0, atomic_at(reader, &pointer, IR_ATOMIC_OR, reader->zero, IR_NONE));
    const uint32_t outer = spirv_loop(reader, IR_LOOP_KEEP);
    const ir_value expected = spirv_load_local(reader, last_seen, 0);
    reader->builder.flags = IR_EXACT;
    const ir_value updated = binary(reader, operation, expected, value);
    const ir_value seen = atomic_at(reader, &pointer, IR_ATOMIC_COMPARE_EXCHANGE, updated, expected);
    spirv_store_local(reader, last_seen, 0, seen);
    spirv_end_loop(reader, negation(reader, binary(reader, IR_EQUAL, seen, expected)), outer);
    spirv_set_scalar_result(reader, TYPE_FLOAT, spirv_load_local(reader, last_seen, 0));
    fence_if(reader, 5, ACQUIRES);
}

bool spirv_synchronise(struct spirv_reader *reader)
{
    struct spirv_pointer pointer;
    switch (opcode(reader)) {
    case SpvOpControlBarrier:
        if (constant_operand(reader, 1) == SpvScopeSubgroup) { /* its lanes are always in step */
            reader->module->uses_subgroups = true;
            spirv_probe_event(reader, PROBE_SUBGROUP_BARRIER);
            fence_if(reader, 3, ORDERED_MEMORY);
        } else if (reader->module->stage != STAGE_COMPUTE) {
            INVALID(reader, "only a compute kernel has a workgroup to wait for");
        } else {
            if (reader->input->options->probes && constant_operand(reader, 3) & SpvMemorySemanticsUniformMemoryMask)
                spirv_probe_event(reader, PROBE_FENCE);
            spirv_probe_event(reader, PROBE_BARRIER);
            nullary(reader, IR_BARRIER);
        }
        return true;
    case SpvOpAtomicFAddEXT:
        update_float(reader, IR_FLOAT_ADD);
        return true;
    case SpvOpAtomicFMinEXT:
    case SpvOpAtomicFMaxEXT:
        update_float(reader, opcode(reader) == SpvOpAtomicFMinEXT ? IR_FLOAT_MIN : IR_FLOAT_MAX);
        return true;
    case SpvOpMemoryBarrier:
        fence_if(reader, 2, ORDERED_MEMORY);
        return true;
    case SpvOpAtomicLoad:
        pointer = start_atomic(reader, 3);
        spirv_require_alike(reader, result_type(reader), word_type(&pointer));
        if (pointer.texel)
            spirv_set_scalar_result(reader, word_type(&pointer)->kind,
                                    atomic_at(reader, &pointer, IR_ATOMIC_OR, reader->zero, IR_NONE));
        else
            set_result(reader, spirv_load(reader, &pointer).words);
        fence_if(reader, 5, ACQUIRES);
        return true;
    case SpvOpAtomicStore:
        pointer = start_atomic(reader, 1);
        if (pointer.texel)
            atomic_at(reader, &pointer, IR_ATOMIC_EXCHANGE, scalar_operand(reader, 4, word_type(&pointer)->kind),
                      IR_NONE);
        else
            spirv_store(reader, &pointer, operand(reader, 4));
        return true;
    default:
        break;
    }
    for (size_t i = 0; i < COUNT_OF(atomics); i++) {
        if (atomics[i].opcode == opcode(reader)) {
            read_modify_write(reader, atomics[i].operation);
            return true;
        }
    }
    return false;
}
