/* Products of vectors and matrices, and GLSL.std.450's geometry. */
#include "compiler/spirv/instructions/families.h"
#include "compiler/spirv/numbers/elementary.h"
#include "compiler/spirv/values/values.h"

#include <spirv/unified1/GLSL.std.450.h>

/* Column by column; a vector is one column. */
struct spirv_matrix {
    const ir_value *words;
    uint32_t rows, columns;
};

static struct spirv_matrix matrix_operand(struct spirv_reader *reader, uint32_t index)
{
    const struct spirv_value value = operand(reader, index);
    const bool several = value.type->kind == TYPE_MATRIX;
    const struct spirv_type *column = several ? value.type->element : value.type;
    spirv_require_vector(reader, column, TYPE_FLOAT, column->words);
    return (struct spirv_matrix){ value.words, column->words, several ? value.type->count : 1 };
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
    return (struct spirv_matrix){ vector.words, 1, vector.rows };
}

/* Room for the result, which must have `count` floats. */
static ir_value *new_result(struct spirv_reader *reader, uint32_t count)
{
    const struct spirv_type *type = result_type(reader);
    if (type->scalar != TYPE_FLOAT || type->bytes != WORD_BYTES || type->words != count)
        INVALID(reader, "its result is not of %u floats", count);
    return spirv_new_words(reader, type);
}

/* The elements of `a` lie `stride` apart. */
static ir_value dot(struct spirv_reader *reader, const ir_value *a, uint32_t stride, const ir_value *b, uint32_t count)
{
    ir_value sum = float_multiply(reader, a[0], b[0]);
    for (uint32_t i = 1; i < count; i++)
        sum = float_add(reader, sum, float_multiply(reader, a[i * stride], b[i]));
    return sum;
}

static ir_value *multiply(struct spirv_reader *reader, struct spirv_matrix a, struct spirv_matrix b)
{
    if (a.columns != b.rows)
        INVALID(reader, "it multiplies %u columns by %u rows", a.columns, b.rows);
    ir_value *words = new_result(reader, a.rows * b.columns);
    for (uint32_t column = 0; column < b.columns; column++)
        for (uint32_t row = 0; row < a.rows; row++)
            words[column * a.rows + row] = dot(reader, a.words + row, a.rows, b.words + column * b.rows, b.rows);
    return words;
}

static ir_value *scale(struct spirv_reader *reader, struct spirv_matrix matrix, ir_value factor)
{
    ir_value *words = new_result(reader, matrix.rows * matrix.columns);
    for (uint32_t i = 0; i < matrix.rows * matrix.columns; i++)
        words[i] = float_multiply(reader, matrix.words[i], factor);
    return words;
}

static ir_value *transpose(struct spirv_reader *reader, struct spirv_matrix matrix)
{
    ir_value *words = new_result(reader, matrix.rows * matrix.columns);
    for (uint32_t column = 0; column < matrix.columns; column++)
        for (uint32_t row = 0; row < matrix.rows; row++)
            words[row * matrix.columns + column] = matrix.words[column * matrix.rows + row];
    return words;
}

bool spirv_linear_algebra(struct spirv_reader *reader)
{
    struct spirv_matrix a;
    switch (opcode(reader)) {
    case SpvOpTranspose:
        set_result(reader, transpose(reader, matrix_operand(reader, FIRST_OPERAND)));
        return true;
    case SpvOpMatrixTimesScalar:
        a = matrix_operand(reader, FIRST_OPERAND);
        set_result(reader, scale(reader, a, scalar_operand(reader, FIRST_OPERAND + 1, TYPE_FLOAT)));
        return true;
    case SpvOpDot:
    case SpvOpVectorTimesMatrix:
        a = as_row(vector_operand(reader, FIRST_OPERAND));
        set_result(reader, multiply(reader, a, matrix_operand(reader, FIRST_OPERAND + 1)));
        return true;
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix:
        a = matrix_operand(reader, FIRST_OPERAND);
        set_result(reader, multiply(reader, a, matrix_operand(reader, FIRST_OPERAND + 1)));
        return true;
    case SpvOpOuterProduct:
        a = vector_operand(reader, FIRST_OPERAND);
        set_result(reader, multiply(reader, a, as_row(vector_operand(reader, FIRST_OPERAND + 1))));
        return true;
    default:
        return false;
    }
}

/* The determinant of the rows and columns whose bits are set, along its first column. The builder merges the smaller
 * ones that recur. */
static ir_value minor_of(struct spirv_reader *reader, struct spirv_matrix matrix, uint32_t rows, uint32_t columns)
{
    const ir_value *column = matrix.words + lowest_bit(columns) * matrix.rows;
    if (is_power_of_two(rows))
        return column[lowest_bit(rows)];
    ir_value sum = IR_NONE;
    bool subtract = false;
    for (uint32_t left = rows; left; left &= left - 1, subtract = !subtract) {
        const uint32_t row = lowest_bit(left);
        const ir_value rest = minor_of(reader, matrix, rows & ~(1u << row), columns & (columns - 1));
        const ir_value term = float_multiply(reader, column[row], rest);
        sum = sum ? binary(reader, subtract ? IR_FLOAT_SUBTRACT : IR_FLOAT_ADD, sum, term) : term;
    }
    return sum;
}

static ir_value determinant(struct spirv_reader *reader, struct spirv_matrix matrix)
{
    if (matrix.rows != matrix.columns || matrix.rows < 2)
        INVALID(reader, "its operand is not a square matrix");
    return minor_of(reader, matrix, (1u << matrix.rows) - 1, (1u << matrix.rows) - 1);
}

static ir_value *invert(struct spirv_reader *reader, struct spirv_matrix matrix)
{
    const uint32_t size = matrix.rows;
    const uint32_t all = (1u << size) - 1;
    ir_value factors[2];
    factors[0] = unary(reader, IR_RECIPROCAL, determinant(reader, matrix));
    factors[1] = unary(reader, IR_FLOAT_NEGATE, factors[0]);
    ir_value *words = new_result(reader, size * size);
    for (uint32_t column = 0; column < size; column++)
        for (uint32_t row = 0; row < size; row++)
            words[column * size + row] =
                float_multiply(reader, minor_of(reader, matrix, all & ~(1u << column), all & ~(1u << row)),
                               factors[(row + column) % 2]);
    return words;
}

static ir_value length_of(struct spirv_reader *reader, const ir_value *vector, uint32_t count)
{
    if (count == 1)
        return unary(reader, IR_FLOAT_ABSOLUTE, vector[0]);
    const ir_value square = dot(reader, vector, 1, vector, count);
    return spirv_square_root(reader, &square);
}

/* A further operand, of the same size as the first. */
static const ir_value *like(struct spirv_reader *reader, struct spirv_matrix first, uint32_t number)
{
    return spirv_vector_operand(reader, FIRST_GLSL_OPERAND + number, TYPE_FLOAT, first.rows);
}

static ir_value distance(struct spirv_reader *reader, struct spirv_matrix a)
{
    const ir_value *b = like(reader, a, 1);
    ir_value difference[MAX_COMPONENTS] = { IR_NONE };
    for (uint32_t i = 0; i < a.rows; i++)
        difference[i] = float_subtract(reader, a.words[i], b[i]);
    return length_of(reader, difference, a.rows);
}

static ir_value *cross(struct spirv_reader *reader, struct spirv_matrix a)
{
    if (a.rows != 3)
        INVALID(reader, "a cross product needs vectors of three");
    const ir_value *b = like(reader, a, 1);
    ir_value *words = new_result(reader, 3);
    for (uint32_t i = 0; i < 3; i++) {
        const ir_value first = float_multiply(reader, a.words[(i + 1) % 3], b[(i + 2) % 3]);
        words[i] = float_subtract(reader, first, float_multiply(reader, a.words[(i + 2) % 3], b[(i + 1) % 3]));
    }
    return words;
}

static ir_value *face_forward(struct spirv_reader *reader, struct spirv_matrix normal)
{
    const ir_value *incident = like(reader, normal, 1);
    const ir_value *reference = like(reader, normal, 2);
    const ir_value facing =
        binary(reader, IR_FLOAT_LESS, dot(reader, reference, 1, incident, normal.rows), reader->zero);
    ir_value *words = new_result(reader, normal.rows);
    for (uint32_t i = 0; i < normal.rows; i++)
        words[i] = choose(reader, facing, normal.words[i], unary(reader, IR_FLOAT_NEGATE, normal.words[i]));
    return words;
}

static ir_value *reflect(struct spirv_reader *reader, struct spirv_matrix incident)
{
    const ir_value *normal = like(reader, incident, 1);
    const ir_value along = dot(reader, normal, 1, incident.words, incident.rows);
    const ir_value twice = float_add(reader, along, along);
    ir_value *words = new_result(reader, incident.rows);
    for (uint32_t i = 0; i < incident.rows; i++)
        words[i] = float_subtract(reader, incident.words[i], float_multiply(reader, twice, normal[i]));
    return words;
}

static ir_value *refract(struct spirv_reader *reader, struct spirv_matrix incident)
{
    const ir_value *normal = like(reader, incident, 1);
    const ir_value ratio = scalar_operand(reader, FIRST_GLSL_OPERAND + 2, TYPE_FLOAT);
    const ir_value one = real(reader, 1.0f);
    const ir_value cosine = dot(reader, normal, 1, incident.words, incident.rows);
    const ir_value sine_squared = float_subtract(reader, one, float_multiply(reader, cosine, cosine));
    const ir_value k =
        float_subtract(reader, one, float_multiply(reader, float_multiply(reader, ratio, ratio), sine_squared));
    const ir_value reflected = binary(reader, IR_FLOAT_LESS, k, reader->zero);
    const ir_value root = spirv_square_root(reader, &k);
    const ir_value along = float_add(reader, float_multiply(reader, ratio, cosine), root);
    ir_value *words = scale(reader, incident, ratio);
    for (uint32_t i = 0; i < incident.rows; i++)
        words[i] = choose(reader, reflected, reader->zero,
                          float_subtract(reader, words[i], float_multiply(reader, along, normal[i])));
    return words;
}

bool spirv_glsl_geometry(struct spirv_reader *reader)
{
    struct spirv_matrix a;
    switch (word(reader, GLSL_NUMBER)) {
    case GLSLstd450Determinant:
        spirv_set_scalar_result(reader, TYPE_FLOAT, determinant(reader, matrix_operand(reader, FIRST_GLSL_OPERAND)));
        return true;
    case GLSLstd450MatrixInverse:
        set_result(reader, invert(reader, matrix_operand(reader, FIRST_GLSL_OPERAND)));
        return true;
    case GLSLstd450Length:
        a = vector_operand(reader, FIRST_GLSL_OPERAND);
        spirv_set_scalar_result(reader, TYPE_FLOAT, length_of(reader, a.words, a.rows));
        return true;
    case GLSLstd450Distance:
        spirv_set_scalar_result(reader, TYPE_FLOAT, distance(reader, vector_operand(reader, FIRST_GLSL_OPERAND)));
        return true;
    case GLSLstd450Normalize:
        a = vector_operand(reader, FIRST_GLSL_OPERAND);
        set_result(reader,
                   scale(reader, a, unary(reader, IR_RECIPROCAL_ROOT, dot(reader, a.words, 1, a.words, a.rows))));
        return true;
    case GLSLstd450Cross:
        set_result(reader, cross(reader, vector_operand(reader, FIRST_GLSL_OPERAND)));
        return true;
    case GLSLstd450FaceForward:
        set_result(reader, face_forward(reader, vector_operand(reader, FIRST_GLSL_OPERAND)));
        return true;
    case GLSLstd450Reflect:
        set_result(reader, reflect(reader, vector_operand(reader, FIRST_GLSL_OPERAND)));
        return true;
    case GLSLstd450Refract:
        set_result(reader, refract(reader, vector_operand(reader, FIRST_GLSL_OPERAND)));
        return true;
    default:
        return false;
    }
}
