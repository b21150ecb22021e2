// Chooses an order of elimination that keeps a Cholesky factor sparse: multiple minimum degree.
#pragma once

#include "sim/dynamics/direct/sparse.h"

typedef struct half_edge {
    uint32_t to, next;
} half_edge;

typedef struct graph_node {
    uint32_t first_edge, degree;
    bool queued;
} graph_node;

// Which nodes share a block.
typedef struct elimination_graph {
    uint32_t size, edge_count;
    bool overflowed;
    graph_node *nodes;
    half_edge *edges; // in pairs
    uint32_t *table;  // of pairs, hashed by their two nodes
    uint32_t *queue;
} elimination_graph;

elimination_graph take_graph(arena *memory, uint32_t size);
void clear_graph(elimination_graph *g);
// Twice is the same as once.
void connect_nodes(elimination_graph *g, uint32_t a, uint32_t b);

// Uses the graph up, and lays the matrix out. False if its factor would cost too much for its size.
bool order_matrix(elimination_graph *g, sparse_matrix *m);
