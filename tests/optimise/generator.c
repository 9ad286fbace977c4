#include "tests/optimise/generator.h"

#include "tests/optimise/words.h"

enum {
    MAX_DEPTH = 3,
    MAX_VARIABLES = 64,
    ARRAY_WORDS = 16,
    COUNTER_LIMIT = 16, /* no counter reaches this inside its loop's body */
    RESULTS = 192,      /* the word of the buffer where the variables end up */
};

struct generator {
    struct author *author;
    struct random *random;
    uint32_t variables[MAX_VARIABLES], variable_count;
    uint32_t counters[MAX_DEPTH + 1], counter_count;
    uint32_t array, small_array, table, shared;
    uint32_t going_on;  /* the innermost loop's flag, which a break clears; or 0 */
    ir_value condition; /* of the last IF, while it is in scope */
    uint32_t depth;
};

static uint32_t below(struct generator *generator, uint32_t bound)
{
    return random_below(generator->random, bound);
}

static ir_value expression(struct generator *generator, unsigned depth);

static uint32_t any_variable(struct generator *generator)
{
    return generator->variables[below(generator, generator->variable_count)];
}

/* Below COUNTER_LIMIT. */
static ir_value small_value(struct generator *generator, unsigned depth)
{
    struct author *author = generator->author;
    if (generator->counter_count && below(generator, 4))
        return put_load(author, generator->counters[below(generator, generator->counter_count)], IR_NONE);
    if (depth == 0 || below(generator, 3))
        return put_constant(author, below(generator, COUNTER_LIMIT));
    return put_with(author, IR_AND, expression(generator, depth - 1), below(generator, COUNTER_LIMIT));
}

/* A sum of scaled terms, below 160. */
static ir_value buffer_index(struct generator *generator, unsigned depth)
{
    struct author *author = generator->author;
    ir_value index = small_value(generator, depth);
    for (uint32_t terms = below(generator, 3); terms > 0; terms--) {
        ir_value term = put_with(author, IR_ADD, small_value(generator, depth), below(generator, 3));
        if (below(generator, 4) == 0)
            term = put_op(author, IR_SUBTRACT, put_constant(author, 17), term);
        const ir_value factor = below(generator, 2) ? put_constant(author, below(generator, 5))
                                                    : put_with(author, IR_AND, put_parameter(author, 0), 3);
        index = put_op(author, IR_ADD, index, put_op(author, IR_MULTIPLY, term, factor));
    }
    return index;
}

/* A load if `value` is IR_NONE. */
static ir_value any_access(struct generator *generator, ir_value value, unsigned depth)
{
    struct author *author = generator->author;
    const uint32_t objects[] = { generator->array, generator->small_array, generator->shared, author->buffer,
                                 author->buffer,   author->other_buffer,   generator->table,  author->push };
    const uint32_t object = objects[below(generator, COUNT_OF(objects) - (value ? 2 : 0))];
    const bool is_buffer = object == author->buffer || object == author->other_buffer;
    ir_value index = is_buffer ? buffer_index(generator, depth) : small_value(generator, depth);
    if (object == generator->small_array)
        index = put_with(author, IR_AND, index, 3);
    if (value != IR_NONE)
        put_store(author, object, index, value);
    else
        put_load(author, object, index);
    struct ir_instruction made = author->program.instructions.items[--author->program.instructions.count];
    if (is_buffer && below(generator, 6) == 0) {
        made.detail = 1 + below(generator, 2);
        made.immediate += made.detail * below(generator, 2);
    } else if (is_buffer && value != IR_NONE && below(generator, 8) == 0) {
        made.op = IR_ATOMIC;
        made.detail = IR_ATOMIC_ADD;
        made.flags = IR_VOLATILE;
    }
    return put(author, made);
}

static ir_value condition(struct generator *generator, unsigned depth)
{
    struct author *author = generator->author;
    const uint32_t kind = below(generator, 8);
    if (kind == 0 && generator->condition)
        return generator->condition;
    if (kind == 1)
        return put_with(author, IR_XOR, condition(generator, depth), 1);
    if (kind == 2 && depth > 0) {
        const ir_value first = condition(generator, depth - 1), second = condition(generator, depth - 1);
        return put_op(author, below(generator, 2) ? IR_AND : IR_OR, first, second);
    }
    const ir_value a = expression(generator, depth), b = expression(generator, 0);
    return put_op(author, IR_EQUAL + below(generator, 3), a, b);
}

static ir_value bitwise_tree(struct generator *generator, const ir_value inputs[3], unsigned depth)
{
    if (depth == 0 || below(generator, 4) == 0)
        return below(generator, 8) ? inputs[below(generator, 3)] : put_constant(generator->author, UINT32_MAX);
    const ir_value a = bitwise_tree(generator, inputs, depth - 1), b = bitwise_tree(generator, inputs, depth - 1);
    return put_op(generator->author, IR_AND + below(generator, 3), a, b);
}

static ir_value expression(struct generator *generator, unsigned depth)
{
    struct author *author = generator->author;
    switch (below(generator, depth ? 14 : 6)) {
    case 0:
        return put_constant(author, random_word(generator->random));
    case 1:
        return below(generator, 2) ? put_parameter(author, below(generator, 4))
                                   : put_op(author, IR_LOCAL_INDEX, IR_NONE, IR_NONE);
    case 2:
        return small_value(generator, 0);
    case 3:
    case 4:
    case 5:
        return put_load(author, any_variable(generator), IR_NONE);
    case 6:
    case 7:
        return any_access(generator, IR_NONE, depth - 1);
    case 8:
        return condition(generator, depth - 1);
    case 9: {
        ir_value inputs[3] = { put_load(author, any_variable(generator), IR_NONE) };
        inputs[1] = put_parameter(author, 1);
        inputs[2] = put_parameter(author, 2);
        return bitwise_tree(generator, inputs, 3);
    }
    default:
        break;
    }
    const enum ir_op op = below(generator, 3)   ? IR_ADD + below(generator, IR_MAX_UNSIGNED - IR_ADD + 1)
                          : below(generator, 6) ? IR_ADD
                                                : IR_MULTIPLY_HIGH + below(generator, 6);
    const ir_value a = expression(generator, depth - 1), b = expression(generator, depth - 1);
    return put_op(author, op, a, op >= IR_DIVIDE ? put_with(author, IR_MAX_UNSIGNED, b, 1) : b);
}

static uint32_t new_variable(struct generator *generator, ir_value value)
{
    const uint32_t object = author_object(generator->author, IR_SPACE_LOCAL, 1);
    put_store(generator->author, object, IR_NONE, value);
    return object;
}

/* Copies narrow components, most often all those of a word. */
static void copy_vector(struct generator *generator)
{
    struct author *author = generator->author;
    const uint32_t size = 1 + below(generator, 2), count = 2 + below(generator, 4);
    const ir_value from = put_with(author, IR_MULTIPLY, buffer_index(generator, 1), 2 + 2 * below(generator, 2));
    const ir_value to = put_with(author, IR_MULTIPLY, buffer_index(generator, 1), 4);
    const uint32_t skipped = size * below(generator, 2), together = below(generator, 3) ? count : 1;
    for (uint32_t first = 0; first < count; first += together) {
        ir_value parts[5];
        struct ir_instruction part = { .op = IR_LOAD, .detail = size, .object = author->buffer, .operands = { from } };
        for (uint32_t i = 0; i < together; i++) {
            part.immediate = (first + i) * size;
            parts[i] = put(author, part);
        }
        part.op = IR_STORE;
        part.operands[0] = to;
        for (uint32_t i = 0; i < together; i++) {
            part.immediate = skipped + (first + i) * size;
            part.operands[1] = put_with(author, IR_ADD, parts[i], 200);
            put(author, part);
        }
    }
}

static void block(struct generator *generator, uint32_t statements);

static void if_statement(struct generator *generator)
{
    struct author *author = generator->author;
    const ir_value test = condition(generator, 1);
    for (uint32_t twins = 1 + (below(generator, 4) == 0); twins > 0; twins--) {
        generator->condition = test;
        put_op(author, IR_IF, below(generator, 4) ? test : put_with(author, IR_XOR, test, 1), IR_NONE);
        block(generator, below(generator, 4));
        put_op(author, IR_ELSE, IR_NONE, IR_NONE);
        block(generator, below(generator, 2) * below(generator, 3));
        put_op(author, IR_END_IF, IR_NONE, IR_NONE);
    }
}

enum direction {
    UP_UNSIGNED,
    UP_SIGNED,
    UP_INCLUSIVE,
    DOWN_TO_ZERO,
    HALVING,
    DIRECTIONS
};

static ir_value loop_test(struct generator *generator, enum direction direction, uint32_t counter, ir_value bound)
{
    struct author *author = generator->author;
    const ir_value value = put_load(author, counter, IR_NONE);
    ir_value test;
    if (direction <= UP_SIGNED)
        test = put_op(author, direction == UP_SIGNED ? IR_LESS_SIGNED : IR_LESS_UNSIGNED, value, bound);
    else if (direction == UP_INCLUSIVE)
        test = put_with(author, IR_XOR, put_op(author, IR_LESS_SIGNED, bound, value), 1);
    else
        test =
            put_with(author, IR_XOR, put_with(author, direction == HALVING ? IR_EQUAL : IR_LESS_SIGNED, value, 0), 1);
    return below(generator, 6) ? test : put_op(author, IR_AND, test, condition(generator, 1));
}

static void loop_statement(struct generator *generator)
{
    struct author *author = generator->author;
    const enum direction direction = below(generator, DIRECTIONS);
    const bool tests_last = below(generator, 5) == 0, breaks = below(generator, 3) == 0;
    const ir_value bound = small_value(generator, 1);
    const uint32_t counter =
        new_variable(generator, direction < DOWN_TO_ZERO && below(generator, 2) ? put_constant(author, 0)
                                                                                : small_value(generator, 1));
    const uint32_t again = author_object(author, IR_SPACE_LOCAL, 1), outer = generator->going_on;
    put(author, (struct ir_instruction){ .op = IR_LOOP, .detail = below(generator, 3) });
    const ir_value test = tests_last ? put_constant(author, 1) : loop_test(generator, direction, counter, bound);
    put_store(author, again, IR_NONE, test);
    put_op(author, IR_IF, test, IR_NONE);
    generator->going_on = breaks ? again : 0;
    generator->counters[generator->counter_count++] = counter;
    block(generator, 1 + below(generator, 4));
    generator->counter_count--;
    generator->going_on = outer;
    put_op(author, IR_IF, put_load(author, again, IR_NONE), IR_NONE);
    const uint32_t step = 1 + below(generator, 3);
    put_store(author, counter, IR_NONE,
              put_with(author,
                       direction == HALVING        ? IR_SHIFT_RIGHT
                       : direction == DOWN_TO_ZERO ? IR_SUBTRACT
                                                   : IR_ADD,
                       put_load(author, counter, IR_NONE), step));
    if (tests_last)
        put_store(author, again, IR_NONE, loop_test(generator, direction, counter, bound));
    put_end_if(author);
    put_end_if(author);
    put_op(author, IR_END_LOOP, put_load(author, again, IR_NONE), IR_NONE);
    if (below(generator, 3) == 0)
        put_store(author, any_variable(generator), IR_NONE, put_load(author, counter, IR_NONE));
}

/* Breaks on a condition; the caller closes the IF that then holds the rest of its block. */
static void break_statement(struct generator *generator)
{
    struct author *author = generator->author;
    put_op(author, IR_IF, condition(generator, 1), IR_NONE);
    if (below(generator, 2))
        put_store(author, any_variable(generator), IR_NONE, expression(generator, 1));
    put_store(author, generator->going_on, IR_NONE, put_constant(author, 0));
    put_end_if(author);
    put_op(author, IR_IF, put_load(author, generator->going_on, IR_NONE), IR_NONE);
}

static void block(struct generator *generator, uint32_t statements)
{
    struct author *author = generator->author;
    const uint32_t variable_count = generator->variable_count;
    const ir_value outer_condition = generator->condition;
    uint32_t open_ifs = 0;
    generator->depth++;
    while (statements--) {
        const uint32_t kind = below(generator, generator->depth <= MAX_DEPTH ? 12 : 8);
        if (kind >= 10) {
            loop_statement(generator);
        } else if (kind >= 8) {
            if_statement(generator);
        } else if (kind >= 6 && generator->going_on) {
            break_statement(generator);
            open_ifs++;
        } else if (kind == 5 && generator->variable_count < MAX_VARIABLES) {
            const uint32_t variable = new_variable(generator, expression(generator, 2));
            generator->variables[generator->variable_count++] = variable;
        } else if (kind == 4 && below(generator, 3) == 0) {
            copy_vector(generator);
        } else if (kind >= 3) {
            any_access(generator, expression(generator, 2), 1);
        } else {
            const uint32_t variable = any_variable(generator);
            const ir_value value = expression(generator, below(generator, 3));
            put_store(author, variable, IR_NONE,
                      kind ? value : put_op(author, IR_ADD, put_load(author, variable, IR_NONE), value));
        }
    }
    while (open_ifs--)
        put_end_if(author);
    generator->depth--;
    generator->variable_count = variable_count;
    generator->condition = outer_condition;
}

static uint32_t new_array(struct generator *generator, enum ir_space space, uint32_t words)
{
    struct author *author = generator->author;
    const uint32_t object = author_object(author, space, words);
    for (uint32_t i = 0; i < words; i++) {
        const ir_value index = put_constant(author, i);
        put_store(author, object, index, put_constant(author, random_word(generator->random)));
    }
    return object;
}

void generate_program(struct author *author, struct random *random)
{
    struct generator generator = { .author = author, .random = random };
    generator.array = new_array(&generator, IR_SPACE_LOCAL, ARRAY_WORDS);
    generator.small_array = new_array(&generator, IR_SPACE_LOCAL, 4);
    generator.table = new_array(&generator, IR_SPACE_LOCAL, ARRAY_WORDS);
    generator.shared = new_array(&generator, IR_SPACE_SHARED, ARRAY_WORDS);
    for (uint32_t count = 1 + below(&generator, 5); count > 0; count--) {
        const ir_value first = count % 2 ? put_parameter(author, count) : put_constant(author, random_word(random));
        generator.variables[generator.variable_count++] = new_variable(&generator, first);
    }
    block(&generator, 1 + below(&generator, 7));
    for (uint32_t i = 0; i < generator.variable_count; i++) {
        const ir_value index = put_constant(author, RESULTS + i);
        put_store(author, author->buffer, index, put_load(author, generator.variables[i], IR_NONE));
    }
}
