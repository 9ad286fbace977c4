/* Each local object gets one fate. If nothing reads it, it goes. If it only ever holds constants, it becomes a table.
 * If its offsets are constant, or it is small enough for selections, its words become values. Otherwise it stays in
 * scratch memory. */
#include "compiler/optimise/locals.h"

#include "compiler/tuning.h"

enum {
    MAX_WORDS = 1 << 17, /* of all promoted objects */
    MAX_TABLE_WORDS = 1 << 14,
};

struct local_span locals_varying_span(const struct locals *locals, const struct outline *source, ir_value access)
{
    const struct ir_instruction *instruction = &source->code[access], *offset = &source->code[instruction->operands[0]];
    const struct local_object *object = &locals->objects[instruction->object];
    const uint32_t step = 1u << min_u32(max_u32(offset->low_zeros, 2), 24);
    uint32_t first = instruction->immediate % step, last = UINT32_MAX;
    if ((uint64_t)instruction->immediate + offset->maximum <= UINT32_MAX) {
        first = instruction->immediate;
        last = first + offset->maximum;
    }
    const uint32_t end = min_u32(last / 4 + 1, object->word_count);
    const uint32_t count = first / 4 < end ? divide_up(end - first / 4, step / 4) : 0;
    return (struct local_span){ object->first_word + first / 4, step / 4, count };
}

uint32_t locals_first_store(const struct locals *locals, ir_value at)
{
    uint32_t low = 0, high = locals->stores.count;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (locals->stores.items[middle] < at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static index_list find_accesses(struct locals *locals, const struct outline *source, const struct ir_module *module,
                                struct arena *scratch)
{
    index_list accesses = { 0 };
    uint32_t loop_depth = 0;
    for (ir_value at = 1; at < source->count; at++) {
        const struct ir_instruction *access = &source->code[at];
        if (access->op < IR_LOAD)
            continue;
        loop_depth += access->op == IR_LOOP;
        loop_depth -= access->op == IR_END_LOOP;
        if (!ir_op_is(access->op, IR_IS_MEMORY) || module->objects.items[access->object].space != IR_SPACE_LOCAL ||
            !source->places[at].uses)
            continue;
        struct local_object *object = &locals->objects[access->object];
        const bool indexed = source->code[access->operands[0]].op != IR_CONSTANT;
        object->word_count = module->objects.items[access->object].bytes / 4;
        object->accessed = true;
        object->loaded |= access->op != IR_STORE;
        uint32_t span = 0;
        if (indexed || access->op == IR_ATOMIC) {
            span = access->op == IR_ATOMIC ? MAX_WORDS : min_u32(locals_span(locals, source, at).count, MAX_WORDS);
            object->indexed = true;
            object->widest_span = max_u32(object->widest_span, span);
        }
        object->saving += (LOCALS_ACCESS_COST - (int64_t)span) * (1 << 2 * min_u32(loop_depth, 4));
        if (access->op != IR_LOAD)
            object->holds_variables |=
                indexed || access->op == IR_ATOMIC || source->code[access->operands[1]].op != IR_CONSTANT;
        LIST_RESERVE(scratch, &accesses, source->count);
        accesses.items[accesses.count++] = at;
    }
    return accesses;
}

/* A word that is read before it is written may hold anything, so an object is a table if each word gets one constant.
 */
static void find_tables(struct locals *locals, const struct outline *source, const index_list *accesses,
                        struct ir_module *module, struct arena *module_arena, struct arena *scratch)
{
    const uint32_t object_count = module->objects.count;
    ir_value **contents = ARENA_ARRAY(scratch, ir_value *, object_count);
    for (uint32_t i = 0; i < accesses->count; i++) {
        const struct ir_instruction *store = &source->code[accesses->items[i]];
        struct local_object *object = &locals->objects[store->object];
        if (object->fate != LOCAL_TABLE)
            continue;
        if (!contents[store->object])
            contents[store->object] = ARENA_ARRAY(scratch, ir_value, object->word_count);
        if (store->op != IR_STORE || store->immediate / 4 >= object->word_count)
            continue;
        ir_value *word = &contents[store->object][store->immediate / 4];
        if (*word != IR_NONE && *word != store->operands[1])
            object->fate = LOCAL_STAYS;
        *word = store->operands[1];
    }
    for (uint32_t index = 1; index < object_count; index++) {
        struct local_object *object = &locals->objects[index];
        if (object->fate != LOCAL_TABLE)
            continue;
        uint32_t *words = ARENA_ARRAY(module_arena, uint32_t, object->word_count);
        for (uint32_t i = 0; i < object->word_count; i++)
            words[i] = source->code[contents[index][i]].immediate;
        struct ir_object table = module->objects.items[index];
        table.space = IR_SPACE_TABLE;
        table.words = words;
        object->table = module->objects.count;
        LIST_PUSH(module_arena, &module->objects, table);
    }
}

static ir_value scope_end(const struct outline *source, ir_value at)
{
    const ir_value scope = source->places[at].scope;
    return scope ? outline_partner(source, scope) : source->count;
}

/* A value that a load may see comes round again with every loop that holds the load but not the word's birth. */
static ir_value read_until(const struct outline *source, ir_value load, ir_value born)
{
    ir_value until = load;
    for (ir_value scope = source->places[load].scope; scope > born; scope = source->places[scope].scope)
        if (source->code[scope].op == IR_LOOP)
            until = outline_partner(source, scope);
    return until;
}

static void find_lifetimes(struct locals *locals, const struct outline *source, const index_list *accesses,
                           const struct ir_module *module, struct arena *scratch)
{
    for (uint32_t i = 0; i < accesses->count; i++) {
        const ir_value at = accesses->items[i];
        const struct ir_instruction *access = &source->code[at];
        if (locals->objects[access->object].fate != LOCAL_VALUES)
            continue;
        const bool overwrites = access->op == IR_STORE && source->code[access->operands[0]].op == IR_CONSTANT;
        const struct local_span span = locals_span(locals, source, at);
        if (access->op == IR_STORE)
            LIST_PUSH(scratch, &locals->stores, at);
        for (uint32_t k = 0; k < span.count; k++) {
            struct local_word *word = &locals->words[span.first + k * span.stride];
            if (!word->accessed) {
                word->accessed = true;
                word->born = overwrites ? at : 0;
                word->name = module->objects.items[access->object].name ? access->object : 0;
            } else if (word->born && at > scope_end(source, word->born)) {
                word->born = 0;
                word->read_until =
                    word->read_until ? max_u32(word->read_until, read_until(source, word->read_until, 0)) : 0;
            }
            if (!overwrites && at > word->read_until)
                word->read_until = read_until(source, at, word->born);
        }
    }
}

static bool is_worth_selecting(const struct local_object *object)
{
    if (object->widest_span <= LOCALS_VECTOR_SPAN)
        return object->word_count <= LOCALS_MAX_VECTORS_WORDS;
    if (object->widest_span <= LOCALS_MAX_SELECTED_SPAN)
        return object->word_count <= LOCALS_MAX_SELECTED_WORDS;
    return object->saving > 0 && object->widest_span <= LOCALS_MAX_SELECTED_WORDS &&
           object->word_count <= LOCALS_MAX_SELECTED_WORDS / 2;
}

bool locals_survey(struct locals *locals, const struct outline *source, struct ir_module *module, bool with_selections,
                   struct arena *module_arena, struct arena *scratch)
{
    const uint32_t object_count = module->objects.count;
    *locals = (struct locals){ .objects = ARENA_ARRAY(scratch, struct local_object, object_count) };
    const index_list accesses = find_accesses(locals, source, module, scratch);
    bool any_table = false, any_leaves = false;
    for (uint32_t index = 1; index < object_count; index++) {
        struct local_object *object = &locals->objects[index];
        if (object->accessed && !object->loaded) {
            object->fate = LOCAL_UNREAD;
        } else if (object->indexed && !object->holds_variables && object->word_count <= MAX_TABLE_WORDS) {
            object->fate = LOCAL_TABLE;
            any_table = true;
        }
    }
    if (any_table)
        find_tables(locals, source, &accesses, module, module_arena, scratch);
    uint32_t word_count = 0;
    for (uint32_t index = 1; index < object_count; index++) {
        struct local_object *object = &locals->objects[index];
        const bool selected = with_selections && is_worth_selecting(object);
        if (object->accessed && object->fate == LOCAL_STAYS && (!object->indexed || selected) &&
            object->word_count <= MAX_WORDS - word_count) {
            object->fate = LOCAL_VALUES;
            object->first_word = word_count;
            word_count += object->word_count;
        }
        locals->any_stays |= object->accessed && object->fate == LOCAL_STAYS;
        any_leaves |= object->fate != LOCAL_STAYS;
    }
    locals->words = ARENA_ARRAY(scratch, struct local_word, word_count);
    find_lifetimes(locals, source, &accesses, module, scratch);
    return any_leaves;
}
