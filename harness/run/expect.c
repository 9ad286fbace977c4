#include "harness/run/expect.h"

#include "harness/run/bulk.h"
#include "harness/run/pixels.h"

#include <math.h>
#include <stdio.h>

static const struct comparator_row {
    const char *name, *phrase;
    bool below, equal, above; /* the places of the found value that pass */
} comparators[COMPARATOR_COUNT] = {
    [COMPARE_EQ] = { "EQ", "", .equal = true },
    [COMPARE_NE] = { "NE", "anything but ", .below = true, .above = true },
    [COMPARE_LT] = { "LT", "less than ", .below = true },
    [COMPARE_LE] = { "LE", "at most ", .below = true, .equal = true },
    [COMPARE_GT] = { "GT", "more than ", .above = true },
    [COMPARE_GE] = { "GE", "at least ", .equal = true, .above = true },
    [COMPARE_NEAR] = { "EQ", "", .equal = true },
};

const char *expect_comparator_name(enum test_comparator comparator)
{
    return comparators[comparator].name;
}

static double allowance(const struct test_expectation *expect, double wanted)
{
    return expect->absolute + expect->relative * fabs(wanted);
}

static bool float_passes(const struct test_expectation *expect, double wanted, double found)
{
    const struct comparator_row *row = &comparators[expect->comparator];
    if (isnan(wanted) && isnan(found))
        return expect->comparator == COMPARE_EQ;
    if (isnan(wanted) || isnan(found))
        return expect->comparator == COMPARE_NE;
    if (found == wanted || (isfinite(wanted) && fabs(found - wanted) <= allowance(expect, wanted)))
        return row->equal;
    return found < wanted ? row->below : row->above;
}

static bool passes(const struct test_expectation *expect, struct scalar scalar, uint64_t wanted, uint64_t found)
{
    if (scalar.kind == SCALAR_FLOAT)
        return float_passes(expect, scalar_value(scalar, wanted), scalar_value(scalar, found));
    /* With the sign bit flipped, signed integers have the order and the distances of unsigned ones. */
    const uint64_t flip = scalar.kind == SCALAR_SIGNED ? UINT64_C(1) << (8 * scalar.bytes - 1) : 0;
    const uint64_t a = found ^ flip, b = wanted ^ flip;
    const struct comparator_row *row = &comparators[expect->comparator];
    if (a == b || (double)(a < b ? b - a : a - b) <= allowance(expect, scalar_value(scalar, wanted)))
        return row->equal;
    return a < b ? row->below : row->above;
}

/* Notes scalar number `index` from `offset`. */
static void note(struct expect_mismatch *mismatch, const struct test_buffer *buffer, const struct scalar_layout *layout,
                 uint32_t offset, uint32_t index, const uint8_t *wanted, const uint8_t *found)
{
    if (mismatch->count++ > 0)
        return;
    const struct scalar scalar = scalar_in_layout(layout, index);
    mismatch->buffer = buffer;
    mismatch->index = scalar_layout_count(layout, offset) + index;
    mismatch->offset = offset + scalar.offset;
    scalar_format(scalar, scalar_read(scalar, wanted), mismatch->wanted);
    scalar_format(scalar, scalar_read(scalar, found), mismatch->found);
    pixels_locate(mismatch, scalar.bytes, wanted + scalar.offset, found + scalar.offset);
}

static bool check_values(const struct expect_context *context, const struct test_expectation *expect,
                         struct error *error)
{
    const struct test *test = context->test;
    const struct test_scalars *scalars = &expect->scalars;
    struct expect_mismatch *mismatch = context->mismatch;
    const struct test_buffer *buffer = &test->buffers.items[scalars->buffer];
    const struct scalar_layout *layout = &test->layouts.items[scalars->layout];
    const uint8_t *wanted = expect->values.bytes, *found = context->buffers[scalars->buffer].data + scalars->offset;
    char within[SCALAR_TEXT_BYTES] = "";
    for (uint32_t i = 0; i < scalars->count; i++) {
        bulk_step(context->tap, i);
        const struct scalar scalar = scalar_in_layout(layout, i);
        const uint64_t bits = scalar_read(scalar, wanted);
        if (passes(expect, scalar, bits, scalar_read(scalar, found)))
            continue;
        const double allowed = allowance(expect, scalar_value(scalar, bits));
        if (mismatch->count == 0 && allowed > 0 && isfinite(allowed))
            snprintf(within, sizeof within, " within %g", allowed);
        note(mismatch, buffer, layout, scalars->offset, i, wanted, found);
    }
    char place[PIXELS_PLACE_BYTES];
    pixels_describe_place(mismatch, place);
    return mismatch->count == 0 ||
           error_set(error, ERROR_DEVICE, "buffer %s, index %u%s: wanted %s%s%s, found %s", buffer->name,
                     mismatch->index, place, comparators[expect->comparator].phrase, mismatch->wanted, within,
                     mismatch->found);
}

static bool check_equal(const struct expect_context *context, const struct test_pair *pair, struct error *error)
{
    const struct test *test = context->test;
    const uint8_t *found = context->buffers[pair->buffer].data, *wanted = context->buffers[pair->other].data;
    struct expect_mismatch *mismatch = context->mismatch;
    const struct test_buffer *buffer = &test->buffers.items[pair->buffer];
    const char *other = test->buffers.items[pair->other].name;
    if (bulk_equal(context->tap, found, wanted, buffer->bytes))
        return true;
    const struct scalar_layout *layout = &test->layouts.items[buffer->layout];
    const uint32_t count = scalar_layout_count(layout, buffer->bytes);
    for (uint32_t i = 0; i < count; i++) {
        bulk_step(context->tap, i);
        const struct scalar scalar = scalar_in_layout(layout, i);
        if (scalar_read(scalar, found) != scalar_read(scalar, wanted))
            note(mismatch, buffer, layout, 0, i, wanted, found);
    }
    if (mismatch->count == 0)
        return error_set(error, ERROR_DEVICE, "buffers %s and %s differ in the padding between their values",
                         buffer->name, other);
    char place[PIXELS_PLACE_BYTES];
    pixels_describe_place(mismatch, place);
    return error_set(error, ERROR_DEVICE, "buffer %s, index %u%s: wanted %s as in buffer %s, found %s", buffer->name,
                     mismatch->index, place, mismatch->wanted, other, mismatch->found);
}

static bool check_rmse(const struct expect_context *context, const struct test_pair *pair, struct error *error)
{
    const struct test *test = context->test;
    const uint8_t *found = context->buffers[pair->buffer].data, *wanted = context->buffers[pair->other].data;
    struct expect_mismatch *mismatch = context->mismatch;
    const struct test_buffer *buffer = &test->buffers.items[pair->buffer];
    const struct scalar_layout *layout = &test->layouts.items[buffer->layout];
    const uint32_t count = scalar_layout_count(layout, buffer->bytes);
    double sum = 0, largest = 0;
    uint32_t worst = 0;
    for (uint32_t i = 0; i < count; i++) {
        bulk_step(context->tap, i);
        const struct scalar scalar = scalar_in_layout(layout, i);
        const uint64_t a = scalar_read(scalar, found), b = scalar_read(scalar, wanted);
        const double difference = a == b ? 0 : fabs(scalar_value(scalar, a) - scalar_value(scalar, b));
        sum += difference * difference;
        if (difference > largest || isnan(difference)) {
            largest = difference;
            worst = i;
        }
    }
    const double root = count ? sqrt(sum / count) : 0;
    if (count == 0 || root <= pair->tolerance)
        return true;
    note(mismatch, buffer, layout, 0, worst, wanted, found);
    return error_set(error, ERROR_DEVICE,
                     "buffers %s and %s have a root mean square error of %g, above the tolerance of %g; they differ "
                     "most at index %u",
                     buffer->name, test->buffers.items[pair->other].name, root, pair->tolerance, worst);
}

bool expect_check(const struct expect_context *context, const struct test_command *command, struct error *error)
{
    *context->mismatch = (struct expect_mismatch){ 0 };
    if (command->kind == COMMAND_EXPECT)
        return check_values(context, &command->expect, error);
    if (command->kind == COMMAND_EXPECT_EQUAL)
        return check_equal(context, &command->pair, error);
    if (command->kind == COMMAND_EXPECT_PIXELS)
        return pixels_check_rectangle(context, &command->pixels, error);
    if (command->kind == COMMAND_EXPECT_HISTOGRAM)
        return pixels_check_histograms(context, &command->pair, error);
    return check_rmse(context, &command->pair, error);
}
