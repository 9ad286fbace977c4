/* The expansions of the elementary functions against the C library, within the errors that Vulkan allows. */
#include "base/random.h"
#include "tests/optimise/interpreter.h"
#include "tests/spirv/modules.h"

#include <float.h>
#include <math.h>

#define ULP 0x1p-23 /* the most that one can be, as a relative error */

enum {
    SAMPLES = 2000
};

static double angle_from_below(double y)
{
    return atan2(y, -0.75);
}

static double angle_from_above(double x)
{
    return atan2(-3.0, x);
}

static double angle_from_afar(double y)
{
    return atan2(y, 3.0e38);
}

static double angle_on_the_axis(double y)
{
    return atan2(y, 0);
}

static double greatest_scaled(double exponent)
{
    return ldexpf(3.0e38f, (int)exponent);
}

static double least_scaled(double exponent)
{
    return ldexpf(FLT_TRUE_MIN, (int)exponent);
}

static const struct function {
    const char *expression;
    double (*reference)(double);
    double low, high, absolute, relative;
} functions[] = {
    { "sin(x)", sin, -3.1416, 3.1416, 0x1p-11, 0 },
    { "cos(x)", cos, -3.1416, 3.1416, 0x1p-11, 0 },
    { "sin(x)", sin, -300, 300, 0x1p-11, 0 },
    { "cos(x)", cos, -300, 300, 0x1p-11, 0 },
    { "tan(x)", tan, 1.7, 4.5, 0x1p-11, 0x1p-11 },
    { "asin(x)", asin, -1, 1, 0, 2048 * ULP },
    { "acos(x)", acos, -1, 1, 0, 2048 * ULP },
    { "atan(x)", atan, -4, 4, 0, 2048 * ULP },
    { "atan(x)", atan, -1e6, 1e6, 0, 2048 * ULP },
    { "atan(x, -0.75)", angle_from_below, -9, 9, 0, 2048 * ULP },
    { "atan(-3.0, x)", angle_from_above, -9, 9, 0, 2048 * ULP },
    { "exp(x)", exp, -1, 1, 0, 3 * ULP },
    { "log(x)", log, 2, 1e9, 0, 3 * ULP },
    { "sqrt(x)", sqrt, 0, 1e9, 0, 4 * ULP },
    { "sinh(x)", sinh, -5, 5, 4 * ULP, 13 * ULP },
    { "cosh(x)", cosh, -5, 5, 0, 13 * ULP },
    { "tanh(x)", tanh, -200, 200, 4 * ULP, 0 },
    { "asinh(x)", asinh, -99, 99, 4 * ULP, 4 * ULP },
    { "acosh(x)", acosh, 1.5, 99, 4 * ULP, 4 * ULP },
    { "atanh(x)", atanh, -0.99, 0.99, 4 * ULP, 4 * ULP },
    /* The ends of the ranges */
    { "sinh(x)", sinh, -89.4, 89.4, 4 * ULP, 182 * ULP },
    { "cosh(x)", cosh, -89.4, 89.4, 0, 182 * ULP },
    { "tanh(x)", tanh, -FLT_MAX, FLT_MAX, 4 * ULP, 0 },
    { "asinh(x)", asinh, -FLT_MAX, FLT_MAX, 4 * ULP, 4 * ULP },
    { "acosh(x)", acosh, 99, FLT_MAX, 0, 4 * ULP },
    { "atan(x)", atan, -FLT_MAX, FLT_MAX, 0, 2048 * ULP },
    { "atan(x, 3.0e38)", angle_from_afar, -FLT_MAX, FLT_MAX, 0, 2048 * ULP },
    { "atan(x, 0.0)", angle_on_the_axis, FLT_MIN, 9 * FLT_MIN, 0, 2048 * ULP },
    { "exp(x)", exp, -87.3, 88.7, 0, 181 * ULP },
    { "log(x)", log, FLT_MIN, FLT_MAX, 0, 3 * ULP },
    { "sqrt(x)", sqrt, FLT_MIN, FLT_MAX, 0, 4 * ULP },
    { "ldexp(3.0e38, int(x))", greatest_scaled, -1e9, 0, 0, 0 },
    { "ldexp(3.0e38, int(x))", greatest_scaled, -300, 0, 0, 0 },
    { "ldexp(uintBitsToFloat(1u), int(x))", least_scaled, -300, 276, 0, 0 },
};

static void check(struct module *module, const struct function *function, float x)
{
    struct machine machine = { .buffer = { float_to_bits(x) } };
    struct arena *scratch = arena_child(module->arena);
    interpret(&module->program, &machine, scratch);
    arena_destroy(scratch);
    const double wanted = function->reference(x);
    const double found = bits_to_float(machine.buffer[0]);
    if (!(fabs(found - wanted) <= function->absolute + function->relative * fabs(wanted)))
        fail_msg("%s at %.9g is %.9g, wanted %.9g", function->expression, x, found, wanted);
}

static void elementary_functions(void **state)
{
    struct module *module = *state;
    struct random random = { 1 };
    for (const struct function *function = functions; function < functions + COUNT_OF(functions); function++) {
        struct text source = { .arena = module->arena };
        text_printf(&source, "layout(binding = 0) buffer B { float x; };\nvoid main() { x = %s; }",
                    function->expression);
        module_from_glsl(module, text_string(&source));
        module_must_read(module);
        check(module, function, (float)function->low);
        check(module, function, (float)function->high);
        for (int i = 0; i < SAMPLES; i++) {
            const double x = function->low + (function->high - function->low) * random_next(&random) * 0x1p-32;
            check(module, function, (float)x);
            if (function->low < 0)
                check(module, function, (float)ldexp(x, -(int)random_below(&random, 40)));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { MODULE_TEST(elementary_functions) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
