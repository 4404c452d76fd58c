/* Products of vectors and matrices, and determinants. A matrix's scalars go column by column. */
#include "corpus/spirv/lowering.h"

struct operand dot(struct lowering *l, const struct operand *x, uint32_t x_step,
                   const struct operand *y, uint32_t y_step, uint32_t count)
{
    struct operand sum = binary(l, OP_FMUL, x[0], y[0]);
    for (uint32_t i = 1; i < count; i++)
        sum = ternary(l, OP_FFMA, x[i * x_step], y[i * y_step], sum);
    return sum;
}

/* The arguments are matrices of rows x inner and inner x columns. */
static void multiply(struct lowering *l, uint32_t inner)
{
    const struct entity *x = argument(l, 3), *y = argument(l, 4);
    if (inner == 0)
        refuse(l, "an operand is not a vector or a matrix");
    uint32_t rows = x->type->scalars / inner, columns = y->type->scalars / inner;
    l->bits = x->type->bits;
    for (uint32_t column = 0; column < columns; column++)
        for (uint32_t row = 0; row < rows; row++)
            set_result(l, column * rows + row,
                       dot(l, x->scalars + row, rows, y->scalars + column * inner, 1, inner));
}

static void transpose(struct lowering *l)
{
    uint32_t columns = argument(l, 3)->type->length, rows = l->result->type->length;
    for (uint32_t row = 0; row < rows; row++)
        for (uint32_t column = 0; column < columns; column++)
            set_result(l, row * columns + column, argument_scalar(l, 3, column * rows + row));
}

/* The minors of a matrix of at most 4 x 4, each computed once; by sets of rows and of columns. */
struct minors {
    const struct operand *matrix;
    uint32_t size;
    bool known[16][16];
    struct operand value[16][16];
};

static struct operand minor_of(struct lowering *l, struct minors *m, unsigned rows,
                               unsigned columns)
{
    unsigned column = (unsigned)__builtin_ctz(columns), rest = columns & (columns - 1);
    const struct operand *entries = m->matrix + column * m->size;
    if (!rest)
        return entries[__builtin_ctz(rows)];
    if (m->known[rows][columns])
        return m->value[rows][columns];
    struct operand sum = {};
    for (unsigned row = 0, term = 0; row < m->size; row++) {
        if (!(rows >> row & 1))
            continue;
        struct operand product =
            binary(l, OP_FMUL, entries[row], minor_of(l, m, rows & ~(1U << row), rest));
        sum = term == 0 ? product : binary(l, term % 2 ? OP_FSUB : OP_FADD, sum, product);
        term++;
    }
    m->known[rows][columns] = true;
    return m->value[rows][columns] = sum;
}

void lower_determinant(struct lowering *l, const struct entity *matrix, bool invert)
{
    uint32_t size = matrix->type->length;
    if (size < 2 || size > 4 || matrix->type->scalars != size * size)
        refuse(l, "the operand is not a square matrix");
    struct minors m = {.matrix = matrix->scalars, .size = size};
    unsigned all = (1U << size) - 1;
    struct operand determinant = minor_of(l, &m, all, all);
    if (!invert) {
        set_result(l, 0, determinant);
        return;
    }
    struct operand scale[2] = {unary(l, OP_FRCP, determinant)};
    scale[1] = unary(l, OP_FNEG, scale[0]);
    for (uint32_t column = 0; column < size; column++)
        for (uint32_t row = 0; row < size; row++) {
            struct operand cofactor = minor_of(l, &m, all & ~(1U << column), all & ~(1U << row));
            set_result(l, column * size + row,
                       binary(l, OP_FMUL, cofactor, scale[(row + column) % 2]));
        }
}

bool lower_matrix(struct lowering *l)
{
    switch (l->in.opcode) {
    case SpvOpDot:
    case SpvOpVectorTimesMatrix:
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix:
        multiply(l, argument(l, 3)->type->length);
        return true;
    case SpvOpOuterProduct:
        multiply(l, 1);
        return true;
    case SpvOpTranspose:
        transpose(l);
        return true;
    default:
        return false;
    }
}
