/* The state that the reader's files share, and their access to the instruction in hand.
 *
 * The reader trusts nothing. Whatever finds a fault calls `spirv_fail`, which leaves for `spirv_read` at once; all
 * memory is in arenas, so nothing is lost. */
#ifndef COMPILER_SPIRV_CORE_CONTEXT_H
#define COMPILER_SPIRV_CORE_CONTEXT_H

#include "compiler/graphics.h"
#include "compiler/ir/builder.h"
#include "compiler/spirv/core/limits.h"
#include "compiler/spirv/core/newer.h"
#include "compiler/spirv/core/target.h"

#include <setjmp.h>
#include <spirv/unified1/spirv.h>

struct spirv_function;
struct spirv_pointer;
struct spirv_type;
struct spirv_variable;

enum spirv_definition_kind {
    DEFINED_NOT,
    DEFINED_TYPE,
    DEFINED_CONSTANT,
    DEFINED_GLOBAL, /* a variable outside functions */
    DEFINED_FUNCTION,
    DEFINED_LABEL,
    DEFINED_GLSL_SET,
    DEFINED_IGNORED_SET, /* of non-semantic instructions */
    DEFINED_PRINT_SET,
    DEFINED_STRING,    /* `node` is the word offset of its OpString */
    DEFINED_DEBUG_SET, /* the same, but it gives lines */
    DEFINED_REFUSED,   /* beyond us, which matters only if the entry point reaches it */
    DEFINED_VALUE,     /* these two are defined anew each time that their function is inlined */
    DEFINED_POINTER,
};

/* An arm of an IF, or the body of a LOOP: open for as long as `reader.scopes[depth]` is its serial number. */
struct spirv_scope {
    uint32_t depth, serial;
};

/* All that is known of one id. */
struct spirv_definition {
    uint8_t kind;        /* enum spirv_definition_kind */
    bool exact;          /* decorated with NoContraction or FPFastMathMode */
    bool is_wide;        /* the result of an instruction in a function, and an integer of two words */
    bool is_specialized; /* a constant that specialization may change */
    uint8_t writes;      /* of a variable: 0, 1, or 2 for any more */
    uint32_t name;       /* the word offset of its OpName */
    uint32_t decorations;
    uint32_t root;   /* of a pointer, the id of its variable */
    uint32_t stored; /* of a variable, the id last assigned to the whole of it */
    uint32_t object; /* of a value, the local that takes it out of its scope; of a constant, its table */
    struct spirv_scope scope;
    const struct spirv_type *type;
    const ir_value *words; /* of a value, or of a constant that has been used as one */
    union {
        const uint32_t *bits; /* of a constant; NULL if all are zero */
        const struct spirv_pointer *pointer;
        const struct error *refusal;
        struct spirv_type *unfinished; /* a pointer type that is only declared forward */
        struct {
            struct spirv_function *function; /* also of a label */
            uint32_t node;
        };
    };
};

struct spirv_decoration {
    uint32_t kind, member, value;
    uint32_t next; /* of the same id; 0 ends the list */
};

/* What a word of a local object is known to hold, for as long as `scope` is open. */
struct spirv_known_word {
    ir_value value;
    struct spirv_scope scope;
};

/* What outlives one reading of the module. */
struct spirv_reader_input {
    const uint32_t *words;
    uint32_t word_count;
    const struct compile_options *options;
    struct spirv_target target;
    struct error *error;
    jmp_buf failure;
    uint64_t *escaping;      /* the ids that are used outside the scope that defines them */
    uint64_t *cleared;       /* the shared variables with an initialiser that the entry point uses */
    uint64_t *pointed_to;    /* the variables that a variable pointer may point into */
    bool points_to_volatile; /* such a pointer may point to volatile or coherent memory */
    bool read_again;         /* one of these has grown */
};

struct spirv_reader {
    struct spirv_reader_input *input;
    struct arena *arena, *scratch;
    struct ir_builder builder;
    struct ir_module *module;
    ir_value zero;
    uint32_t steps;
    ir_value *spare_words; /* values are too many and too small to ask the arena for each */
    uint32_t spare_count;

    const uint32_t *instruction;
    uint32_t offset, length; /* of the instruction; offset 0 is none */

    struct spirv_definition *ids;
    uint32_t bound;
    LIST_OF(struct spirv_decoration) decorations;
    index_list globals;                  /* the ids of the variables outside functions */
    index_list capabilities, extensions; /* the numbers of the first, and the offsets of the second */
    bool declares_unsupported;           /* a capability */
    bool meets_unknown; /* a number that has no name here, so that only the extensions can say what it is */
    struct spirv_function *entry;
    uint32_t entry_point; /* the offset of its OpEntryPoint */
    index_list outputs;   /* the ids of its output variables */
    uint32_t handles;     /* the descriptors of images and samplers so far */
    bool exact;           /* a float-control mode is set */

    LIST_OF(struct spirv_known_word *) known; /* by object; NULL if nothing is tracked */
    uint32_t shared_block;                    /* the object of all explicitly laid out shared variables */
    uint32_t address_space;                   /* the object of all that buffer addresses reach */
    uint64_t shared_bytes;                    /* without padding */
    uint64_t push_bytes, storage_buffers;
    uint32_t debug_objects[DEBUG_BINDING_COUNT]; /* 0 until it is used */

    struct spirv_scope scope; /* the innermost */
    uint32_t scope_count, loop_depth, recursion;
    uint32_t scopes[SPIRV_MAX_NESTING + 1];
};

/* Ends the reading. The message gets the offset and name of the instruction in hand, if there is one. */
_Noreturn void spirv_fail(struct spirv_reader *reader, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);

/* Ends the reading as the declaration of a DEFINED_REFUSED id would have. Returns for any other. */
void spirv_fail_if_refused(struct spirv_reader *reader, const struct spirv_definition *found);

#define INVALID(reader, ...) spirv_fail((reader), ERROR_INVALID, __VA_ARGS__)

/* Counts work towards SPIRV_MAX_STEPS. Every loop whose length the module can multiply calls this. */
static inline void spend(struct spirv_reader *reader, uint32_t steps)
{
    if (steps > SPIRV_MAX_STEPS - reader->steps)
        spirv_fail(reader, ERROR_TOO_LARGE, "with its calls inlined, the kernel takes more than %u steps to read",
                   SPIRV_MAX_STEPS);
    reader->steps += steps;
}

static inline SpvOp opcode(const struct spirv_reader *reader)
{
    return (SpvOp)(reader->instruction[0] & SpvOpCodeMask);
}

static inline bool is_extended(SpvOp op)
{
    return op == SpvOpExtInst || (uint32_t)op == NEWER_OP_EXT_INST_WITH_FORWARD_REFS;
}

/* Takes the instruction at `offset` in hand; the scan of the module has checked that it is whole. */
static inline SpvOp seek(struct spirv_reader *reader, uint32_t offset)
{
    reader->offset = offset;
    reader->instruction = reader->input->words + offset;
    reader->length = reader->instruction[0] >> SpvWordCountShift;
    return opcode(reader);
}

/* Word `index` of the instruction in hand. */
static inline uint32_t word(struct spirv_reader *reader, uint32_t index)
{
    if (index >= reader->length)
        INVALID(reader, "it has %u words and needs at least %u", reader->length, index + 1);
    return reader->instruction[index];
}

static inline struct spirv_definition *definition(struct spirv_reader *reader, uint32_t id)
{
    if (id == 0 || id >= reader->bound)
        INVALID(reader, "id %u is outside the module's range, 1 to %u", id, reader->bound - 1);
    return &reader->ids[id];
}

/* The definition of `id`, which must be of this kind. */
static inline struct spirv_definition *defined_as(struct spirv_reader *reader, uint32_t id,
                                                  enum spirv_definition_kind kind, const char *noun)
{
    struct spirv_definition *found = definition(reader, id);
    if (found->kind != kind) {
        spirv_fail_if_refused(reader, found);
        INVALID(reader, "%%%u is not %s", id, noun);
    }
    return found;
}

static inline struct spirv_definition *define(struct spirv_reader *reader, uint32_t id, enum spirv_definition_kind kind)
{
    struct spirv_definition *found = definition(reader, id);
    if (found->kind != DEFINED_NOT && (found->kind != kind || kind < DEFINED_VALUE))
        INVALID(reader, "%%%u is defined twice", id);
    found->kind = (uint8_t)kind;
    return found;
}

#endif
