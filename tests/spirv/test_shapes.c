/* The forms that the later stages count on for good code, and the description of the kernel. */
#include "tests/spirv/modules.h"

#define OUT "layout(binding = 0) buffer Out { uint o[]; };\n"

static struct module *read_glsl(void **state, const char *source)
{
    module_from_glsl(*state, source);
    module_must_read(*state);
    return *state;
}

static const struct ir_instruction *first(const struct module *module, enum ir_op op)
{
    ir_value value = 0;
    assert_true(module_count_ops(module, op) > 0);
    while (ir_at(&module->program, value)->op != op)
        value++;
    return ir_at(&module->program, value);
}

/* Gives the last one in `found`. */
static uint32_t count_objects(const struct module *module, enum ir_space space, const struct ir_object **found)
{
    uint32_t count = 0;
    for (uint32_t i = 1; i < module->program.module->objects.count; i++) {
        if (module->program.module->objects.items[i].space == space) {
            *found = &module->program.module->objects.items[i];
            count++;
        }
    }
    return count;
}

static void a_for_loop_repeats_on_its_own_test(void **state)
{
    const struct module *module =
        read_glsl(state, OUT "void main() { for (uint i = 0u; i < o[0]; i++) o[i + 1u] = i; }");
    assert_int_equal(module_count_ops(module, IR_IF), 1);
    assert_int_equal(first(module, IR_END_LOOP)->operands[0], first(module, IR_IF)->operands[0]);
}

static void arms_that_leave_need_no_flag_test(void **state)
{
    const struct module *module =
        read_glsl(state, OUT "void main() { if (o[0] > 5u) return;\n"
                             "for (uint i = 0u; i < 9u; i++) { if (o[i] == 1u) break;\n"
                             "if (o[i] != 2u) o[9] = i; else continue; o[i] = 7u; } o[1] = 0u; }");
    assert_int_equal(module_count_ops(module, IR_IF), 4);
}

static void dead_arms_are_not_read(void **state)
{
    static const char source[] = OUT "layout(constant_id = 4) const uint K = 1u;\n"
                                     "void f(bool wide) { if (wide) barrier(); }\n"
                                     "void main() { f(false); if (K * 2u == 6u) atomicAdd(o[0], 1u); }";
    const struct specialization values[] = { { 4, 9 }, { 4, 3 }, { 5, 1 } };
    struct module *module = read_glsl(state, source);
    assert_int_equal(module_count_ops(module, IR_ATOMIC) + module_count_ops(module, IR_BARRIER), 0);
    module->options.specializations = values;
    module->options.specialization_count = COUNT_OF(values);
    module_must_read(module);
    assert_int_equal(module_count_ops(module, IR_ATOMIC), 1);
    assert_int_equal(module_count_ops(module, IR_IF), 0);
}

static void copies_of_a_constant_array_are_one_table(void **state)
{
    const struct module *module = read_glsl(state, OUT "const uint t[3] = uint[](5u, 6u, 7u);\n"
                                                       "void main() { o[0] = t[o[1]] + t[o[2]]; }");
    const struct ir_object *table = NULL;
    assert_int_equal(count_objects(module, IR_SPACE_TABLE, &table), 1);
    assert_memory_equal(table->words, ((uint32_t[]){ 5, 6, 7 }), 12);
    assert_int_equal(module_count_ops(module, IR_STORE), 1);

    read_glsl(state, OUT "void f(inout uint a[2]) { a[o[0]]++; }\n"
                         "void main() { uint t[2] = uint[](5u, 6u); f(t); o[0] = t[o[1]]; }");
    assert_int_equal(count_objects(module, IR_SPACE_TABLE, &table), 0);
}

static void shared_vectors_are_padded_when_they_fit(void **state)
{
    const struct ir_object *shared = NULL;
    const struct module *module = read_glsl(state, OUT "shared uvec3 s[1024];\nvoid main() { o[0] = s[o[1]].z; }");
    count_objects(module, IR_SPACE_SHARED, &shared);
    assert_int_equal(shared->bytes, 1024 * 16);
    read_glsl(state, OUT "shared uvec3 s[1365];\nvoid main() { o[0] = s[o[1]].z; }");
    count_objects(module, IR_SPACE_SHARED, &shared);
    assert_int_equal(shared->bytes, 1365 * 12);
}

static void aliases_share_a_buffer(void **state)
{
    const struct ir_object *buffer = NULL;
    const struct module *module =
        read_glsl(state, "layout(set = 1, binding = 2) readonly restrict buffer A { uint a[]; };\n"
                         "layout(set = 1, binding = 2) buffer B { float b[]; };\n"
                         "layout(binding = 3) buffer Unused { float c[]; };\n"
                         "void main() { b[1] = float(a[0]); }");
    assert_int_equal(count_objects(module, IR_SPACE_BUFFER, &buffer), 1);
    assert_false(buffer->read_only || buffer->restricted);
    assert_int_equal(module->program.module->descriptors.items[0].set, 1);
    assert_int_equal(module->program.module->descriptors.items[0].binding, 2);
}

static void precise_and_coherent_are_marked(void **state)
{
    const struct module *module =
        read_glsl(state, "layout(binding = 0) coherent buffer B { float c, b[]; };\n"
                         "void main() { precise float p = b[0] * b[1]; b[2] = p; c = b[4] - b[5]; }");
    assert_int_equal(first(module, IR_FLOAT_MULTIPLY)->flags, IR_EXACT);
    assert_int_equal(first(module, IR_FLOAT_SUBTRACT)->flags, 0);
    assert_int_equal(first(module, IR_LOAD)->flags, IR_VOLATILE);
}

static void variables_keep_their_names_and_lines(void **state)
{
    const struct ir_object *local = NULL;
    const struct module *module =
        read_glsl(state, OUT "void f(uint amount) { o[0] = amount; }\nvoid main() {\nf(o[1]);\n}");
    assert_int_equal(count_objects(module, IR_SPACE_LOCAL, &local), 1);
    assert_string_equal(local->name, "amount");
    assert_int_equal(local->line, 5);
    assert_int_equal(first(module, IR_LOAD)->line, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MODULE_TEST(a_for_loop_repeats_on_its_own_test),
        MODULE_TEST(arms_that_leave_need_no_flag_test),
        MODULE_TEST(dead_arms_are_not_read),
        MODULE_TEST(copies_of_a_constant_array_are_one_table),
        MODULE_TEST(shared_vectors_are_padded_when_they_fit),
        MODULE_TEST(aliases_share_a_buffer),
        MODULE_TEST(precise_and_coherent_are_marked),
        MODULE_TEST(variables_keep_their_names_and_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
