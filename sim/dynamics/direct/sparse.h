// A symmetric positive definite matrix of 6 × 6 blocks, with a node for each body, and its Cholesky factor.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "sim/dynamics/arena.h"

#define DOF 6
#define UNROLLED_DOF _Pragma("GCC unroll 6")

typedef struct vec6 {
    double at[DOF];
} vec6;

typedef struct block {
    double at[DOF][DOF];
} block;

// Rows and columns are by rank, the order of elimination. Only the lower triangle is kept.
typedef struct sparse_matrix {
    uint32_t size;
    uint32_t *ranks;      // by node
    uint32_t *starts;     // of each column among `blocks`, and the end of the last
    uint32_t *block_rows; // rising within a column
    block *diagonal, *blocks;
} sparse_matrix;

// A tree of bodies needs one block for each, and a wall or a heap more the larger it is.
#define BLOCKS_A_NODE 6

sparse_matrix take_sparse_matrix(arena *memory, uint32_t size);

// Of a row that is greater than its column, where the ordering has left room.
block *block_at(const sparse_matrix *m, uint32_t row, uint32_t column);

void clear_blocks(sparse_matrix *m);
// In place.
void factor_sparse(sparse_matrix *m);
// With a factored matrix. `x`, by rank, comes as the right-hand side.
void solve_sparse(const sparse_matrix *m, vec6 *x);
