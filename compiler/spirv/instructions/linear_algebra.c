/* Products of vectors and matrices, and GLSL.std.450's geometry. */
#include "compiler/spirv/instructions/families.h"
#include "compiler/spirv/numbers/scalars.h"
#include "compiler/spirv/values/values.h"

#include <spirv/unified1/GLSL.std.450.h>

/* Column by column; a vector is one column. */
struct spirv_matrix {
    const struct spirv_pair *scalars;
    uint32_t rows, columns;
};

static struct spirv_matrix matrix_operand(struct spirv_reader *reader, uint32_t index)
{
    const struct spirv_value value = operand(reader, index);
    const bool several = value.type->kind == TYPE_MATRIX;
    const struct spirv_type *column = several ? value.type->element : value.type;
    spirv_require_numbers(reader, column, TYPE_FLOAT, scalar_count(column));
    struct spirv_pair *scalars = ARENA_UNINITIALISED(reader->scratch, struct spirv_pair, scalar_count(value.type));
    for (uint32_t i = 0; i < scalar_count(value.type); i++)
        scalars[i] = spirv_widen(reader, value, i, false);
    return (struct spirv_matrix){ scalars, scalar_count(column), several ? value.type->count : 1 };
}

static struct spirv_matrix vector_operand(struct spirv_reader *reader, uint32_t index)
{
    const struct spirv_matrix vector = matrix_operand(reader, index);
    if (vector.columns != 1)
        INVALID(reader, "%%%u is a matrix, not a vector", word(reader, index));
    return vector;
}

static struct spirv_matrix as_row(struct spirv_matrix vector)
{
    return (struct spirv_matrix){ vector.scalars, 1, vector.rows };
}

/* Room for the result, which must have `count` floats. */
static struct spirv_pair *new_result(struct spirv_reader *reader, uint32_t count)
{
    const struct spirv_type *type = result_type(reader);
    if (type->scalar != TYPE_FLOAT || scalar_count(type) != count)
        INVALID(reader, "its result is not of %u floats", count);
    return ARENA_UNINITIALISED(reader->scratch, struct spirv_pair, count);
}

static void set_floats(struct spirv_reader *reader, const struct spirv_pair *scalars)
{
    set_result(reader, spirv_narrow(reader, result_type(reader), scalars));
}

static void set_float(struct spirv_reader *reader, struct spirv_pair scalar)
{
    struct spirv_pair *result = new_result(reader, 1);
    *result = scalar;
    set_floats(reader, result);
}

/* The scalars of a vector that must have `count`. */
static const struct spirv_pair *floats_operand(struct spirv_reader *reader, uint32_t index, uint32_t count)
{
    spirv_require_numbers(reader, operand(reader, index).type, TYPE_FLOAT, count);
    return matrix_operand(reader, index).scalars;
}

/* The elements of `a` lie `stride` apart. */
static struct spirv_pair dot(struct spirv_reader *reader, const struct spirv_pair *a, uint32_t stride,
                             const struct spirv_pair *b, uint32_t count)
{
    struct spirv_pair sum = product_of(reader, a[0], b[0]);
    for (uint32_t i = 1; i < count; i++)
        sum = sum_of(reader, sum, product_of(reader, a[i * stride], b[i]));
    return sum;
}

static struct spirv_pair *multiply(struct spirv_reader *reader, struct spirv_matrix a, struct spirv_matrix b)
{
    if (a.columns != b.rows)
        INVALID(reader, "it multiplies %u columns by %u rows", a.columns, b.rows);
    struct spirv_pair *scalars = new_result(reader, a.rows * b.columns);
    for (uint32_t column = 0; column < b.columns; column++)
        for (uint32_t row = 0; row < a.rows; row++)
            scalars[column * a.rows + row] = dot(reader, a.scalars + row, a.rows, b.scalars + column * b.rows, b.rows);
    return scalars;
}

static struct spirv_pair *scale(struct spirv_reader *reader, struct spirv_matrix matrix, struct spirv_pair factor)
{
    struct spirv_pair *scalars = new_result(reader, matrix.rows * matrix.columns);
    for (uint32_t i = 0; i < matrix.rows * matrix.columns; i++)
        scalars[i] = product_of(reader, matrix.scalars[i], factor);
    return scalars;
}

static struct spirv_pair *transpose(struct spirv_reader *reader, struct spirv_matrix matrix)
{
    struct spirv_pair *scalars = new_result(reader, matrix.rows * matrix.columns);
    for (uint32_t column = 0; column < matrix.columns; column++)
        for (uint32_t row = 0; row < matrix.rows; row++)
            scalars[row * matrix.columns + column] = matrix.scalars[column * matrix.rows + row];
    return scalars;
}

bool spirv_linear_algebra(struct spirv_reader *reader)
{
    struct spirv_matrix a;
    switch (opcode(reader)) {
    case SpvOpTranspose:
        set_floats(reader, transpose(reader, matrix_operand(reader, FIRST_OPERAND)));
        return true;
    case SpvOpMatrixTimesScalar:
        a = matrix_operand(reader, FIRST_OPERAND);
        set_floats(reader, scale(reader, a, *floats_operand(reader, FIRST_OPERAND + 1, 1)));
        return true;
    case SpvOpDot:
    case SpvOpVectorTimesMatrix:
        a = as_row(vector_operand(reader, FIRST_OPERAND));
        set_floats(reader, multiply(reader, a, matrix_operand(reader, FIRST_OPERAND + 1)));
        return true;
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix:
        a = matrix_operand(reader, FIRST_OPERAND);
        set_floats(reader, multiply(reader, a, matrix_operand(reader, FIRST_OPERAND + 1)));
        return true;
    case SpvOpOuterProduct:
        a = vector_operand(reader, FIRST_OPERAND);
        set_floats(reader, multiply(reader, a, as_row(vector_operand(reader, FIRST_OPERAND + 1))));
        return true;
    default:
        return false;
    }
}

/* The determinant of the rows and columns whose bits are set, along its first column. The builder merges the smaller
 * ones that recur. */
static struct spirv_pair minor_of(struct spirv_reader *reader, struct spirv_matrix matrix, uint32_t rows,
                                  uint32_t columns)
{
    const struct spirv_pair *column = matrix.scalars + lowest_bit(columns) * matrix.rows;
    if (is_power_of_two(rows))
        return column[lowest_bit(rows)];
    struct spirv_pair sum = one_word(IR_NONE);
    bool subtract = false;
    for (uint32_t left = rows; left; left &= left - 1, subtract = !subtract) {
        const uint32_t row = lowest_bit(left);
        const struct spirv_pair rest = minor_of(reader, matrix, rows & ~(1u << row), columns & (columns - 1));
        const struct spirv_pair term = product_of(reader, column[row], rest);
        sum = sum.low ? spirv_binary(reader, subtract ? IR_FLOAT_SUBTRACT : IR_FLOAT_ADD, sum, term) : term;
    }
    return sum;
}

static struct spirv_pair determinant(struct spirv_reader *reader, struct spirv_matrix matrix)
{
    if (matrix.rows != matrix.columns || matrix.rows < 2)
        INVALID(reader, "its operand is not a square matrix");
    return minor_of(reader, matrix, (1u << matrix.rows) - 1, (1u << matrix.rows) - 1);
}

static struct spirv_pair *invert(struct spirv_reader *reader, struct spirv_matrix matrix)
{
    const uint32_t size = matrix.rows;
    const uint32_t all = (1u << size) - 1;
    struct spirv_pair factors[2];
    factors[0] = spirv_unary(reader, IR_RECIPROCAL, determinant(reader, matrix));
    factors[1] = spirv_unary(reader, IR_FLOAT_NEGATE, factors[0]);
    struct spirv_pair *scalars = new_result(reader, size * size);
    for (uint32_t column = 0; column < size; column++)
        for (uint32_t row = 0; row < size; row++)
            scalars[column * size + row] =
                product_of(reader, minor_of(reader, matrix, all & ~(1u << column), all & ~(1u << row)),
                           factors[(row + column) % 2]);
    return scalars;
}

static struct spirv_pair length_of(struct spirv_reader *reader, const struct spirv_pair *vector, uint32_t count)
{
    if (count == 1)
        return spirv_unary(reader, IR_FLOAT_ABSOLUTE, vector[0]);
    const struct spirv_pair square = dot(reader, vector, 1, vector, count);
    return spirv_root(reader, square);
}

/* A further operand, of the same size as the first. */
static const struct spirv_pair *like(struct spirv_reader *reader, struct spirv_matrix first, uint32_t number)
{
    return floats_operand(reader, FIRST_GLSL_OPERAND + number, first.rows);
}

static struct spirv_pair distance(struct spirv_reader *reader, struct spirv_matrix a)
{
    const struct spirv_pair *b = like(reader, a, 1);
    struct spirv_pair difference[MAX_COMPONENTS] = { { IR_NONE, IR_NONE } };
    for (uint32_t i = 0; i < a.rows; i++)
        difference[i] = difference_of(reader, a.scalars[i], b[i]);
    return length_of(reader, difference, a.rows);
}

static struct spirv_pair *cross(struct spirv_reader *reader, struct spirv_matrix a)
{
    if (a.rows != 3)
        INVALID(reader, "a cross product needs vectors of three");
    const struct spirv_pair *b = like(reader, a, 1);
    struct spirv_pair *scalars = new_result(reader, 3);
    for (uint32_t i = 0; i < 3; i++) {
        const struct spirv_pair first = product_of(reader, a.scalars[(i + 1) % 3], b[(i + 2) % 3]);
        scalars[i] = difference_of(reader, first, product_of(reader, a.scalars[(i + 2) % 3], b[(i + 1) % 3]));
    }
    return scalars;
}

static struct spirv_pair *face_forward(struct spirv_reader *reader, struct spirv_matrix normal)
{
    const struct spirv_pair *incident = like(reader, normal, 1);
    const struct spirv_pair *reference = like(reader, normal, 2);
    const struct spirv_pair zero = spirv_real_like(reader, *incident, 0);
    const ir_value facing = holds(reader, IR_FLOAT_LESS, dot(reader, reference, 1, incident, normal.rows), zero);
    struct spirv_pair *scalars = new_result(reader, normal.rows);
    for (uint32_t i = 0; i < normal.rows; i++)
        scalars[i] =
            spirv_choose(reader, facing, normal.scalars[i], spirv_unary(reader, IR_FLOAT_NEGATE, normal.scalars[i]));
    return scalars;
}

static struct spirv_pair *reflect(struct spirv_reader *reader, struct spirv_matrix incident)
{
    const struct spirv_pair *normal = like(reader, incident, 1);
    const struct spirv_pair along = dot(reader, normal, 1, incident.scalars, incident.rows);
    const struct spirv_pair twice = sum_of(reader, along, along);
    struct spirv_pair *scalars = new_result(reader, incident.rows);
    for (uint32_t i = 0; i < incident.rows; i++)
        scalars[i] = difference_of(reader, incident.scalars[i], product_of(reader, twice, normal[i]));
    return scalars;
}

static struct spirv_pair *refract(struct spirv_reader *reader, struct spirv_matrix incident)
{
    const struct spirv_pair *normal = like(reader, incident, 1);
    const struct spirv_pair ratio =
        spirv_convert_float(reader, *floats_operand(reader, FIRST_GLSL_OPERAND + 2, 1), normal->high);
    const struct spirv_pair zero = spirv_real_like(reader, *normal, 0);
    const struct spirv_pair one = spirv_real_like(reader, *normal, 1);
    const struct spirv_pair cosine = dot(reader, normal, 1, incident.scalars, incident.rows);
    const struct spirv_pair sine_squared = difference_of(reader, one, product_of(reader, cosine, cosine));
    const struct spirv_pair k =
        difference_of(reader, one, product_of(reader, product_of(reader, ratio, ratio), sine_squared));
    const ir_value reflected = holds(reader, IR_FLOAT_LESS, k, zero);
    const struct spirv_pair root = spirv_root(reader, k);
    const struct spirv_pair along = sum_of(reader, product_of(reader, ratio, cosine), root);
    struct spirv_pair *scalars = scale(reader, incident, ratio);
    for (uint32_t i = 0; i < incident.rows; i++)
        scalars[i] = spirv_choose(reader, reflected, zero,
                                  difference_of(reader, scalars[i], product_of(reader, along, normal[i])));
    return scalars;
}

bool spirv_glsl_geometry(struct spirv_reader *reader)
{
    struct spirv_matrix a;
    switch (word(reader, GLSL_NUMBER)) {
    case GLSLstd450Determinant:
        set_float(reader, determinant(reader, matrix_operand(reader, FIRST_GLSL_OPERAND)));
        return true;
    case GLSLstd450MatrixInverse:
        set_floats(reader, invert(reader, matrix_operand(reader, FIRST_GLSL_OPERAND)));
        return true;
    case GLSLstd450Length:
        a = vector_operand(reader, FIRST_GLSL_OPERAND);
        set_float(reader, length_of(reader, a.scalars, a.rows));
        return true;
    case GLSLstd450Distance:
        set_float(reader, distance(reader, vector_operand(reader, FIRST_GLSL_OPERAND)));
        return true;
    case GLSLstd450Normalize:
        a = vector_operand(reader, FIRST_GLSL_OPERAND);
        set_floats(
            reader,
            scale(reader, a, spirv_unary(reader, IR_RECIPROCAL_ROOT, dot(reader, a.scalars, 1, a.scalars, a.rows))));
        return true;
    case GLSLstd450Cross:
        set_floats(reader, cross(reader, vector_operand(reader, FIRST_GLSL_OPERAND)));
        return true;
    case GLSLstd450FaceForward:
        set_floats(reader, face_forward(reader, vector_operand(reader, FIRST_GLSL_OPERAND)));
        return true;
    case GLSLstd450Reflect:
        set_floats(reader, reflect(reader, vector_operand(reader, FIRST_GLSL_OPERAND)));
        return true;
    case GLSLstd450Refract:
        set_floats(reader, refract(reader, vector_operand(reader, FIRST_GLSL_OPERAND)));
        return true;
    default:
        return false;
    }
}
