/* Decides which local objects leave memory, and finds where each of their words is alive. */
#ifndef COMPILER_OPTIMISE_LOCALS_H
#define COMPILER_OPTIMISE_LOCALS_H

#include "compiler/optimise/outline.h"

enum local_fate {
    LOCAL_STAYS, /* as does any object that is not local */
    LOCAL_VALUES,
    LOCAL_TABLE,
    LOCAL_UNREAD,
};

struct local_object {
    enum local_fate fate;
    uint32_t first_word, word_count;
    uint32_t table; /* the object that takes its place */
    uint32_t widest_span;
    int64_t saving; /* of selections over scratch memory, in ALU operations */
    bool accessed, loaded, indexed, holds_variables;
};

struct local_word {
    ir_value born;       /* a store that comes before every other access on every path; or 0 */
    ir_value read_until; /* no value that the word holds at or after this place is read */
    uint32_t name;
    bool accessed;

    /* For promotion. */
    ir_value value;
    uint32_t logged_in, visited_in;
};

struct locals {
    struct local_object *objects;
    struct local_word *words; /* of the objects that become values */
    bool any_stays;
    index_list stores; /* to those, in order */
};

/* The words that an access may touch. */
struct local_span {
    uint32_t first, stride, count;
};

/* Returns whether any object leaves memory. Adds the new tables to the module, in `module_arena`. */
bool locals_survey(struct locals *locals, const struct outline *source, struct ir_module *module, bool with_selections,
                   struct arena *module_arena, struct arena *scratch);

struct local_span locals_varying_span(const struct locals *locals, const struct outline *source, ir_value access);

static inline struct local_span locals_span(const struct locals *locals, const struct outline *source, ir_value access)
{
    const struct ir_instruction *instruction = &source->code[access];
    const struct local_object *object = &locals->objects[instruction->object];
    if (source->code[instruction->operands[0]].op != IR_CONSTANT)
        return locals_varying_span(locals, source, access);
    const uint32_t word = instruction->immediate / 4;
    return (struct local_span){ object->first_word + word, 1, word < object->word_count };
}

/* The index in `stores` of the first one after `at`. */
uint32_t locals_first_store(const struct locals *locals, ir_value at);

#endif
