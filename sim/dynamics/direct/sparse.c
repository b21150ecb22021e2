#include "sim/dynamics/direct/sparse.h"

#include <assert.h>
#include <string.h>

#include "sim/math/scalar.h"

// A pivot that has lost more than this share of its digits is rounding error, and is raised to it.
#define LEAST_PIVOT 1e-14

sparse_matrix take_sparse_matrix(arena *memory, uint32_t size)
{
    sparse_matrix m = {size};
    m.ranks = take(memory, size, sizeof *m.ranks);
    m.starts = take(memory, size + 1, sizeof *m.starts);
    m.block_rows = take(memory, size, BLOCKS_A_NODE * sizeof *m.block_rows);
    m.diagonal = take(memory, size, sizeof *m.diagonal);
    m.blocks = take(memory, size, BLOCKS_A_NODE * sizeof *m.blocks);
    return m;
}

block *block_at(const sparse_matrix *m, uint32_t row, uint32_t column)
{
    uint32_t at = m->starts[column];
    while (at + 1 < m->starts[column + 1] && m->block_rows[at] != row)
        at++;
    assert(at < m->starts[column + 1] && m->block_rows[at] == row);
    return &m->blocks[at];
}

void clear_blocks(sparse_matrix *m)
{
    memset(m->diagonal, 0, m->size * sizeof *m->diagonal);
    memset(m->blocks, 0, m->starts[m->size] * sizeof *m->blocks);
}

static inline double dot_of_first(const double *a, const double *b, int count)
{
    double sum = 0;
    UNROLLED_DOF
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

// Leaves the reciprocals of the factor's diagonal in its place.
static void factor_block(block *d)
{
    UNROLLED_DOF
    for (int i = 0; i < DOF; i++) {
        double *row = d->at[i];
        UNROLLED_DOF
        for (int k = 0; k < i; k++)
            row[k] = (row[k] - dot_of_first(row, d->at[k], k)) * d->at[k][k];
        double least = LEAST_PIVOT * magnitude(row[i]) + DBL_MIN;
        row[i] = 1 / sqrt(maximum(row[i] - dot_of_first(row, row, i), least));
    }
}

static inline void substitute_forward(const block *restrict factor, double *restrict x)
{
    UNROLLED_DOF
    for (int i = 0; i < DOF; i++)
        x[i] = (x[i] - dot_of_first(factor->at[i], x, i)) * factor->at[i][i];
}

static void substitute_back(const block *restrict factor, double *restrict x)
{
    UNROLLED_DOF
    for (int back = 0; back < DOF; back++) {
        int i = DOF - 1 - back;
        x[i] *= factor->at[i][i];
        UNROLLED_DOF
        for (int k = 0; k < i; k++)
            x[k] -= factor->at[i][k] * x[i];
    }
}

// `from` -= a × bᵀ
static void subtract_product(block *restrict from, const block *a, const block *b)
{
    for (int i = 0; i < DOF; i++)
        UNROLLED_DOF
    for (int k = 0; k < DOF; k++)
        from->at[i][k] -= dot_of_first(a->at[i], b->at[k], DOF);
}

static void subtract_square(block *restrict from, const block *a)
{
    UNROLLED_DOF
    for (int i = 0; i < DOF; i++)
        UNROLLED_DOF
    for (int k = 0; k <= i; k++)
        from->at[i][k] -= dot_of_first(a->at[i], a->at[k], DOF);
}

void factor_sparse(sparse_matrix *m)
{
    for (uint32_t column = 0; column < m->size; column++) {
        factor_block(&m->diagonal[column]);
        for (uint32_t at = m->starts[column]; at < m->starts[column + 1]; at++) {
            block *b = &m->blocks[at];
            for (int i = 0; i < DOF; i++)
                substitute_forward(&m->diagonal[column], b->at[i]);
            subtract_square(&m->diagonal[m->block_rows[at]], b);
            for (uint32_t above = m->starts[column]; above < at; above++)
                subtract_product(block_at(m, m->block_rows[at], m->block_rows[above]), b, &m->blocks[above]);
        }
    }
}

void solve_sparse(const sparse_matrix *m, vec6 *x)
{
    for (uint32_t column = 0; column < m->size; column++) {
        substitute_forward(&m->diagonal[column], x[column].at);
        vec6 known = x[column];
        for (uint32_t at = m->starts[column]; at < m->starts[column + 1]; at++)
            UNROLLED_DOF
        for (int i = 0; i < DOF; i++)
            x[m->block_rows[at]].at[i] -= dot_of_first(m->blocks[at].at[i], known.at, DOF);
    }
    for (uint32_t column = m->size; column-- > 0;) {
        vec6 left = x[column];
        for (uint32_t at = m->starts[column]; at < m->starts[column + 1]; at++)
            UNROLLED_DOF
        for (int i = 0; i < DOF; i++)
            UNROLLED_DOF
        for (int k = 0; k < DOF; k++)
            left.at[k] -= m->blocks[at].at[i][k] * x[m->block_rows[at]].at[i];
        substitute_back(&m->diagonal[column], left.at);
        x[column] = left;
    }
}
