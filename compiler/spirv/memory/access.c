/* An access to a composite is one access to each of its scalars: the pointer is stepped down the type, and the
 * scheduler later joins neighbours into vectors again. With `struct { float a; vec2 b; } s[]` in a buffer,
 *
 *     x = s[i]        gives        LOAD 16 i + 0,   LOAD 16 i + 8,   LOAD 16 i + 12
 *
 * Each descriptor is an object of its own, so a varying index into a descriptor array becomes a chain of IFs with the
 * whole access in each arm. */
#include "compiler/spirv/memory/access.h"

#include "compiler/spirv/memory/built_ins.h"
#include "compiler/spirv/memory/objects.h"
#include "compiler/spirv/memory/pointer_values.h"
#include "compiler/spirv/memory/probes.h"
#include "compiler/spirv/values/constants.h"
#include "compiler/spirv/values/halves.h"
#include "compiler/spirv/values/scopes.h"

/* One access to all the scalars of a value. */
struct spirv_access {
    enum ir_op op; /* IR_UNIFORM asks for the size of the buffer */
    enum ir_atomic atomic;
    ir_value comparand;
    const ir_value *written;
    ir_value *read; /* NULL for a store */
    uint32_t count; /* of the words done */
    uint32_t object;
};

/* Under `robust`, a load outside the bound range gives 0, and a write there is dropped. */
static ir_value add_guarded(struct spirv_reader *reader, struct ir_instruction *instruction, uint32_t bytes)
{
    const ir_value size =
        uniform(reader, UNIFORM_BUFFER_BYTES, reader->module->objects.items[instruction->object].buffer);
    const ir_value end = with_integer(reader, IR_AND, size, ~(bytes - 1)); /* the offset is a multiple of `bytes` */
    const ir_value offset =
        spirv_add_saturating(reader, instruction->operands[0], integer(reader, instruction->immediate));
    const ir_value inside = binary(reader, IR_LESS_UNSIGNED, offset, end);
    if (instruction->op == IR_LOAD) {
        instruction->operands[0] = choose(reader, inside, offset, reader->zero);
        instruction->immediate = 0;
        return choose(reader, inside, ir_add(&reader->builder, instruction), reader->zero);
    }
    const uint32_t result = instruction->op == IR_ATOMIC ? spirv_add_local(reader, 1, NULL) : 0;
    if (result)
        spirv_store_local(reader, result, 0, reader->zero);
    spirv_if(reader, inside);
    const ir_value old = ir_add(&reader->builder, instruction);
    if (result)
        spirv_store_local(reader, result, 0, old);
    spirv_else(reader);
    spirv_end_if(reader);
    return result ? spirv_load_local(reader, result, 0) : IR_NONE;
}

static ir_value access_object(struct spirv_reader *reader, const struct spirv_pointer *pointer,
                              const struct spirv_access *access)
{
    const struct spirv_variable *variable = pointer->variable;
    const ir_value written = access->written ? access->written[access->count] : IR_NONE;
    const bool shareable =
        variable->kind == VARIABLE_SHARED || variable->kind == VARIABLE_BUFFER || variable->kind == VARIABLE_ADDRESSED;
    if (access->written && !written) /* the unused word of a pair of halves */
        return IR_NONE;
    if (variable->kind == VARIABLE_LOCAL && written)
        spirv_forget_local(reader, access->object);
    if (variable->layout == LAYOUT_EXPLICIT && pointer->type->kind == TYPE_BOOL)
        INVALID(reader, "a buffer or block cannot hold a Boolean");
    const uint8_t bytes =
        variable->layout == LAYOUT_WORDS ? WORD_BYTES : (uint8_t)min_u32(pointer->type->bytes, WORD_BYTES);
    struct ir_instruction instruction = {
        .op = (uint8_t)access->op,
        .detail = access->op == IR_ATOMIC ? (uint8_t)access->atomic : bytes,
        .flags = shareable && (pointer->is_volatile || access->op == IR_ATOMIC) ? IR_VOLATILE : 0,
        .operands = { pointer->varying[POINTER_OFFSET], written, access->comparand },
        .immediate = pointer->offset,
        .object = access->object,
    };
    spirv_probe_access(reader, variable, &instruction, bytes, access->count > 0);
    if (variable->kind == VARIABLE_BUFFER && reader->input->options->robust)
        return add_guarded(reader, &instruction, bytes);
    return ir_add(&reader->builder, &instruction);
}

static ir_value access_scalar(struct spirv_reader *reader, const struct spirv_pointer *pointer,
                              const struct spirv_access *access)
{
    const struct spirv_variable *variable = pointer->variable;
    const uint32_t index = pointer->offset / WORD_BYTES;
    if (variable->kind == VARIABLE_BUILT_IN)
        return spirv_built_in(reader, pointer);
    if (!access->object)
        return index < variable->type->words && reader->ids[variable->initialiser].bits
                   ? integer(reader, reader->ids[variable->initialiser].bits[index])
                   : reader->zero;
    return access_object(reader, pointer, access);
}

static void access_parts(struct spirv_reader *reader, const struct spirv_pointer *pointer, struct spirv_access *access)
{
    spend(reader, 1);
    if (is_handle(pointer->type))
        spirv_fail(reader, ERROR_UNSUPPORTED, "an image or a sampler cannot be kept in memory");
    if (is_leaf(pointer->type)) {
        struct spirv_pointer to_word = *pointer;
        for (uint32_t i = 0; i < pointer->type->words; i++, access->count++) {
            const ir_value value = access_scalar(reader, &to_word, access);
            if (access->read)
                access->read[access->count] = value;
            if (to_word.offset <= UINT32_MAX - WORD_BYTES || !reader->input->options->robust)
                to_word.offset += WORD_BYTES;
        }
        return;
    }
    for (uint32_t i = 0; i < pointer->type->count; i++) {
        struct spirv_pointer part = *pointer;
        spirv_step(reader, &part, i);
        access_parts(reader, &part, access);
    }
}

static void access_at(struct spirv_reader *reader, const struct spirv_pointer *pointer, struct spirv_access *access,
                      uint32_t object)
{
    access->object = object;
    access->count = 0;
    if (access->op == IR_UNIFORM)
        access->read[access->count++] =
            uniform(reader, UNIFORM_BUFFER_BYTES, reader->module->objects.items[object].buffer);
    else
        access_parts(reader, pointer, access);
}

/* The pointer's second word chooses among the objects: it is their number less `first`. If it is none of them, the last
 * is taken. */
static void access_any_object(struct spirv_reader *reader, const struct spirv_pointer *pointer,
                              struct spirv_access *access, index_list objects, uint32_t first)
{
    const uint32_t last = objects.count - 1;
    uint32_t result = 0;
    for (uint32_t i = 0; i <= last; i++) {
        if (i < last)
            spirv_if(reader,
                     with_integer(reader, IR_EQUAL, pointer->varying[POINTER_DESCRIPTOR], objects.items[i] - first));
        access_at(reader, pointer, access, objects.items[i]);
        if (access->read) {
            result = result ? result : spirv_add_local(reader, access->count, NULL);
            spirv_store_locals(reader, result, access->count, access->read);
        }
        if (i < last)
            spirv_else(reader);
    }
    for (uint32_t i = 0; i < last; i++)
        spirv_end_if(reader);
    for (uint32_t i = 0; result && i < access->count; i++)
        access->read[i] = spirv_load_local(reader, result, i);
}

static void access_any_descriptor(struct spirv_reader *reader, const struct spirv_pointer *pointer,
                                  struct spirv_access *access, uint32_t first)
{
    index_list objects = { 0 };
    for (uint32_t element = 0; element < descriptor_count(pointer->variable); element++)
        LIST_PUSH(reader->scratch, &objects, first + element);
    access_any_object(reader, pointer, access, objects, first);
}

static void access_unknown_variable(struct spirv_reader *reader, const struct spirv_pointer *pointer,
                                    struct spirv_access *access)
{
    const index_list objects = spirv_possible_objects(reader, pointer->variable, access->written != NULL);
    if (objects.count) {
        access_any_object(reader, pointer, access, objects, 0);
        return;
    }
    /* The pointer can only be null or undefined. */
    for (uint32_t i = 0; access->read && i < (access->op == IR_LOAD ? pointer->type->words : 1); i++)
        access->read[i] = reader->zero;
}

static void perform(struct spirv_reader *reader, const struct spirv_pointer *pointer, struct spirv_access *access)
{
    struct spirv_variable *variable = pointer->variable;
    if (pointer->at_descriptors)
        spirv_fail(reader, ERROR_UNSUPPORTED, "access to a whole descriptor array is not supported");
    if (variable->kind == VARIABLE_BUILT_IN ||
        (variable->kind == VARIABLE_CONSTANT && pointer->varying[POINTER_OFFSET] == reader->zero)) {
        access_at(reader, pointer, access, 0);
        return;
    }
    if (variable->is_unknown) {
        access_unknown_variable(reader, pointer, access);
        return;
    }
    const uint32_t first = spirv_object_of(reader, variable);
    uint32_t element = 0;
    if (variable->kind == VARIABLE_ADDRESSED || is_constant(reader, pointer->varying[POINTER_DESCRIPTOR], &element))
        access_at(reader, pointer, access, first + min_u32(element, descriptor_count(variable) - 1));
    else
        access_any_descriptor(reader, pointer, access, first);
}

/* Most accesses are of this kind, and need no walk of their type: the words lie in a row. */
static bool is_fixed_local(const struct spirv_reader *reader, const struct spirv_pointer *pointer)
{
    return pointer->variable->kind == VARIABLE_LOCAL && pointer->varying[POINTER_OFFSET] == reader->zero;
}

/* The words as memory holds them. */
static ir_value *load_words(struct spirv_reader *reader, const struct spirv_pointer *pointer)
{
    ir_value *words = spirv_new_words(reader, pointer->type);
    if (is_fixed_local(reader, pointer)) {
        const uint32_t object = spirv_object_of(reader, pointer->variable);
        for (uint32_t i = 0; i < pointer->type->words; i++)
            words[i] = spirv_load_local(reader, object, pointer->offset / WORD_BYTES + i);
    } else {
        perform(reader, pointer, &(struct spirv_access){ .op = IR_LOAD, .read = words });
    }
    return words;
}

struct spirv_value spirv_load(struct spirv_reader *reader, const struct spirv_pointer *pointer)
{
    ir_value *words = load_words(reader, pointer);
    if (pointer->in_pair) {
        ir_value halves[2];
        spirv_split_halves(reader, words[0], halves);
        words[0] = choose(reader, pointer->varying[POINTER_HALF], halves[1], halves[0]);
    } else if (pointer->variable->kind == VARIABLE_LOCAL) {
        spirv_unpack_pairs(reader, pointer->type, words);
    }
    return (struct spirv_value){ pointer->type, words };
}

/* The word that the pointer points to, with one of its halves replaced. */
static const ir_value *changed_pair(struct spirv_reader *reader, const struct spirv_pointer *pointer, ir_value half)
{
    ir_value *pair = load_words(reader, pointer);
    ir_value halves[2];
    spirv_split_halves(reader, *pair, halves);
    const ir_value low = choose(reader, pointer->varying[POINTER_HALF], halves[0], half);
    *pair = spirv_join_halves(reader, low, choose(reader, pointer->varying[POINTER_HALF], half, halves[1]));
    return pair;
}

static void require_writable(struct spirv_reader *reader, const struct spirv_variable *variable)
{
    if (variable->kind != VARIABLE_LOCAL && variable->kind != VARIABLE_SHARED && variable->kind != VARIABLE_FOREIGN &&
        variable->kind != VARIABLE_ADDRESSED &&
        (variable->kind != VARIABLE_BUFFER || (variable->qualifiers & QUALIFIER_READ_ONLY)))
        INVALID(reader, "it writes to %%%u, which is read-only", variable->id);
}

static void note_stored_words(const struct spirv_reader *reader, const struct spirv_pointer *pointer)
{
    const uint32_t first = min_u32(pointer->offset / WORD_BYTES, 31), count = min_u32(pointer->type->words, 32);
    pointer->variable->stored_words |=
        pointer->varying[POINTER_OFFSET] != reader->zero ? UINT32_MAX : (uint32_t)((UINT64_C(1) << count) - 1) << first;
}

void spirv_store(struct spirv_reader *reader, const struct spirv_pointer *pointer, struct spirv_value value)
{
    require_writable(reader, pointer->variable);
    spirv_require_alike(reader, value.type, pointer->type);
    note_stored_words(reader, pointer);
    if (pointer->in_pair)
        value.words = changed_pair(reader, pointer, value.words[0]);
    else if (pointer->variable->kind == VARIABLE_LOCAL)
        value.words = spirv_pack_pairs(reader, value);
    if (is_fixed_local(reader, pointer)) {
        const uint32_t object = spirv_object_of(reader, pointer->variable);
        spend(reader, value.type->words);
        for (uint32_t i = 0; i < value.type->words; i++)
            spirv_store_local(reader, object, pointer->offset / WORD_BYTES + i, value.words[i]);
    } else {
        perform(reader, pointer, &(struct spirv_access){ .op = IR_STORE, .written = value.words });
    }
}

ir_value spirv_atomic(struct spirv_reader *reader, const struct spirv_pointer *pointer, enum ir_atomic operation,
                      ir_value value, ir_value comparand)
{
    ir_value old = IR_NONE;
    struct spirv_access access = {
        .op = IR_ATOMIC, .atomic = operation, .comparand = comparand, .written = &value, .read = &old
    };
    require_writable(reader, pointer->variable);
    if (pointer->variable->kind == VARIABLE_LOCAL)
        INVALID(reader, "an atomic access needs a buffer or shared memory");
    perform(reader, pointer, &access);
    return old;
}

ir_value spirv_buffer_bytes(struct spirv_reader *reader, const struct spirv_pointer *pointer)
{
    ir_value size = IR_NONE;
    perform(reader, pointer, &(struct spirv_access){ .op = IR_UNIFORM, .read = &size });
    return size;
}
