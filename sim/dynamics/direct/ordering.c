#include "sim/dynamics/direct/ordering.h"

#include <assert.h>
#include <string.h>

#define NONE UINT32_MAX
#define MAX_DEGREE 16
// Eliminating a node costs the square of one more than its degree: 4 in a chain, and about 30 in a wall.
#define WORK_A_NODE 12
#define SPARE_WORK 2500

static size_t table_size(const elimination_graph *g)
{
    return (size_t)2 * BLOCKS_A_NODE * g->size + 1;
}

elimination_graph take_graph(arena *memory, uint32_t size)
{
    elimination_graph g = {size};
    g.nodes = take(memory, size, sizeof *g.nodes);
    g.edges = take(memory, size, sizeof *g.edges * 2 * BLOCKS_A_NODE);
    g.table = take(memory, table_size(&g), sizeof *g.table);
    g.queue = take(memory, size, sizeof *g.queue);
    return g;
}

void clear_graph(elimination_graph *g)
{
    g->edge_count = 0;
    g->overflowed = false;
    for (uint32_t node = 0; node < g->size; node++)
        g->nodes[node] = (graph_node){NONE};
    memset(g->table, 0xff, table_size(g) * sizeof *g->table);
}

static void add_half_edge(elimination_graph *g, uint32_t from, uint32_t to)
{
    g->edges[g->edge_count] = (half_edge){to, g->nodes[from].first_edge};
    g->nodes[from].first_edge = g->edge_count++;
    g->nodes[from].degree++;
}

void connect_nodes(elimination_graph *g, uint32_t a, uint32_t b)
{
    assert(a != b && a < g->size && b < g->size);
    uint32_t low = a < b ? a : b, high = a < b ? b : a;
    size_t at = ((low * 2654435761u + high) * 2246822519u >> 4) % table_size(g);
    for (; g->table[at] != NONE; at = (at + 1) % table_size(g))
        if (g->edges[g->table[at]].to == high && g->edges[g->table[at] + 1].to == low)
            return;
    g->overflowed |= g->edge_count == 2 * BLOCKS_A_NODE * g->size;
    if (g->overflowed)
        return;
    g->table[at] = g->edge_count;
    add_half_edge(g, low, high);
    add_half_edge(g, high, low);
}

typedef struct elimination {
    elimination_graph *graph;
    sparse_matrix *matrix;
    uint32_t most_degree; // that is eliminated for now
    uint32_t first_queued, queued_count;
    uint32_t done;
    uint64_t work;
} elimination;

static void queue_if_cheap(elimination *e, uint32_t node)
{
    graph_node *n = &e->graph->nodes[node];
    if (n->queued || n->degree > e->most_degree || e->matrix->ranks[node] != NONE)
        return;
    n->queued = true;
    e->graph->queue[(e->first_queued + e->queued_count++) % e->graph->size] = node;
}

// Its neighbours become its column, as nodes for now, and each other's neighbours.
static void eliminate(elimination *e, uint32_t node)
{
    elimination_graph *g = e->graph;
    sparse_matrix *m = e->matrix;
    uint32_t *column = m->block_rows + m->starts[e->done], count = 0;
    for (uint32_t at = g->nodes[node].first_edge; at != NONE; at = g->edges[at].next)
        if (m->ranks[g->edges[at].to] == NONE)
            column[count++] = g->edges[at].to;
    assert(count == g->nodes[node].degree);
    m->starts[e->done + 1] = m->starts[e->done] + count;
    m->ranks[node] = e->done++;
    e->work += (uint64_t)(count + 1) * (count + 1);
    for (uint32_t i = 0; i < count; i++) {
        g->nodes[column[i]].degree--;
        for (uint32_t k = 0; k < i; k++)
            connect_nodes(g, column[i], column[k]);
    }
    for (uint32_t i = 0; i < count; i++)
        queue_if_cheap(e, column[i]);
}

static void eliminate_cheap_nodes(elimination *e)
{
    elimination_graph *g = e->graph;
    for (uint32_t node = 0; node < g->size; node++)
        queue_if_cheap(e, node);
    while (e->queued_count > 0 && !g->overflowed) {
        uint32_t node = g->queue[e->first_queued];
        e->first_queued = (e->first_queued + 1) % g->size;
        e->queued_count--;
        g->nodes[node].queued = false;
        if (g->nodes[node].degree <= e->most_degree)
            eliminate(e, node);
    }
}

static void sort_column(sparse_matrix *m, uint32_t column)
{
    for (uint32_t i = m->starts[column]; i < m->starts[column + 1]; i++) {
        uint32_t rank = m->ranks[m->block_rows[i]], at = i;
        for (; at > m->starts[column] && m->block_rows[at - 1] > rank; at--)
            m->block_rows[at] = m->block_rows[at - 1];
        m->block_rows[at] = rank;
    }
}

bool order_matrix(elimination_graph *g, sparse_matrix *m)
{
    assert(g->size == m->size);
    elimination e = {g, m};
    memset(m->ranks, 0xff, m->size * sizeof *m->ranks);
    m->starts[0] = 0;
    while (e.done < g->size && !g->overflowed && e.most_degree++ < MAX_DEGREE)
        eliminate_cheap_nodes(&e);
    if (e.done < g->size || g->overflowed || e.work > (uint64_t)WORK_A_NODE * g->size + SPARE_WORK)
        return false;
    for (uint32_t column = 0; column < m->size; column++)
        sort_column(m, column);
    return true;
}
