#include "sim/dynamics/direct/system.h"

#include "sim/dynamics/direct/active_set.h"

// A solve takes one to four iterations as a rule. After the early ones it settles for less.
#define EARLY_ITERATIONS 28
#define MAX_ITERATIONS 40
#define MAX_BOUND_ROUNDS 3
// The share of its impulse that a row forgets in a solve, so that rows which only push against each other
// don't do so for ever.
#define LEAK 1e-3

direct_system take_direct_system(arena *memory, direct_sizes sizes)
{
    direct_system s = {take_graph(memory, sizes.bodies)};
    s.matrix = take_sparse_matrix(memory, sizes.bodies);
    s.bodies = take(memory, 1 + sizes.bodies, sizeof *s.bodies);
    s.velocities = take(memory, sizes.slots, sizeof *s.velocities);
    s.changes = take(memory, sizes.bodies, sizeof *s.changes);
    s.constraints = take(memory, sizes.constraints, sizeof *s.constraints);
    s.rows = take(memory, sizes.rows, sizeof *s.rows);
    return s;
}

static inline double along(const float jacobian[DOF], const vec6 *v)
{
    double sum = 0;
    UNROLLED_DOF
    for (int i = 0; i < DOF; i++)
        sum += jacobian[i] * v->at[i];
    return sum;
}

static inline void add_along(vec6 *sum, const float jacobian[DOF], double amount)
{
    UNROLLED_DOF
    for (int i = 0; i < DOF; i++)
        sum->at[i] += jacobian[i] * amount;
}

void apply_direct_impulses(direct_system *s)
{
    for (const direct_constraint *c = s->constraints; c < s->constraints + s->constraint_count; c++) {
        for (int end = 0; end < 2; end++) {
            if (!is_solved_for(s, c->slots[end]))
                continue;
            vec6 impulse = {{0}}, *v = &s->velocities[c->slots[end]];
            for (const direct_row *r = c->rows; r < c->rows + c->row_count; r++)
                add_along(&impulse, r->jacobian[end], r->applied);
            const direct_body *b = &s->bodies[c->slots[end]];
            *v = vec6_of(add_scaled(linear_part(v), linear_part(&impulse), 1 / b->mass),
                         add(angular_part(v), to_world(&b->inverse_inertia, angular_part(&impulse))));
        }
    }
}

double measure_direct_rows(direct_system *s)
{
    double worst = 0;
    for (direct_constraint *c = s->constraints; c < s->constraints + s->constraint_count; c++) {
        for (direct_row *r = c->rows; r < c->rows + c->row_count; r++) {
            r->speed = r->start_speed = along(r->jacobian[0], &s->velocities[c->slots[0]]) +
                                        along(r->jacobian[1], &s->velocities[c->slots[1]]);
            r->impulse = r->applied;
        }
        worst = maximum(worst, guess_active_rows(c, s->tolerance));
    }
    return worst;
}

// ---- The linear system ----

// Where one constraint adds to it. NULL for an end that keeps its velocity.
typedef struct stamp {
    block *diagonals[2], *coupling;
    int row_end; // whose rows the coupling has
} stamp;

static stamp stamp_of(const direct_system *s, const direct_constraint *c)
{
    stamp st = {{NULL}};
    uint32_t ranks[2] = {0};
    for (int end = 0; end < 2; end++) {
        if (is_solved_for(s, c->slots[end])) {
            ranks[end] = s->matrix.ranks[c->slots[end] - 1];
            st.diagonals[end] = &s->matrix.diagonal[ranks[end]];
        }
    }
    st.row_end = ranks[1] > ranks[0];
    if (st.diagonals[0] && st.diagonals[1])
        st.coupling = block_at(&s->matrix, ranks[st.row_end], ranks[!st.row_end]);
    return st;
}

static void add_square(block *restrict sum, const vec6 *restrict v, double weight)
{
    UNROLLED_DOF
    for (int i = 0; i < DOF; i++) {
        double scaled = weight * v->at[i];
        UNROLLED_DOF
        for (int k = 0; k <= i; k++)
            sum->at[i][k] += scaled * v->at[k];
    }
}

static void add_product(block *restrict sum, const vec6 *restrict a, const vec6 *restrict b, double weight)
{
    UNROLLED_DOF
    for (int i = 0; i < DOF; i++) {
        double scaled = weight * a->at[i];
        UNROLLED_DOF
        for (int k = 0; k < DOF; k++)
            sum->at[i][k] += scaled * b->at[k];
    }
}

// A damper along the sum of some rows, each times its share.
static void add_damper(const stamp *st, const direct_row *rows, uint32_t count, vec3 shares, double weight)
{
    vec6 jacobian[2] = {{{0}}};
    for (int end = 0; end < 2; end++) {
        if (!st->diagonals[end])
            continue;
        for (uint32_t i = 0; i < count; i++)
            add_along(&jacobian[end], rows[i].jacobian[end], component(shares, (int)i));
        add_square(st->diagonals[end], &jacobian[end], weight);
    }
    if (st->coupling)
        add_product(st->coupling, &jacobian[st->row_end], &jacobian[!st->row_end], weight);
}

static void hold_speed(direct_row *r, double target)
{
    r->impulse = (r->is_spring ? 0 : (1 - LEAK) * r->applied) - r->stiffness * (r->speed - target);
}

// Each row's impulse at its `speed`, with those that act as they are.
static void find_impulses(direct_constraint *c)
{
    for (direct_row *r = c->rows; r < c->rows + c->limit_count; r++) {
        r->impulse = 0;
        if (r->side != 0)
            hold_speed(r, r->side > 0 ? r->least : r->most);
    }
    for (direct_friction *f = c->frictions; f < c->frictions + c->friction_count; f++) {
        vec3 sliding = add_scaled(scale(f->direction, f->bound), flatten(slip_of(f), f->direction), -f->drag);
        for (uint32_t i = 0; i < f->count; i++) {
            f->rows[i].impulse = component(sliding, (int)i);
            if (f->sticks)
                hold_speed(&f->rows[i], f->rows[i].least);
        }
    }
}

// How those impulses change with the speeds.
static void add_dampers(const direct_system *s, const direct_constraint *c)
{
    stamp st = stamp_of(s, c);
    for (const direct_row *r = c->rows; r < c->rows + c->limit_count; r++)
        if (r->side != 0)
            add_damper(&st, r, 1, X_AXIS, r->stiffness);
    for (const direct_friction *f = c->frictions; f < c->frictions + c->friction_count; f++) {
        bool drags = !f->sticks && f->drag > 0 && (f->count > 1 || is_zero(f->direction));
        for (uint32_t i = 0; i < f->count && (f->sticks || drags); i++)
            add_damper(&st, &f->rows[i], 1, X_AXIS, drags ? f->drag : f->rows[i].stiffness);
        if (drags)
            add_damper(&st, f->rows, f->count, f->direction, -f->drag);
    }
}

static void add_constraint(direct_system *s, direct_constraint *c)
{
    for (direct_row *r = c->rows; r < c->rows + c->row_count; r++)
        r->speed = r->start_speed;
    find_impulses(c);
    add_dampers(s, c);
    for (int end = 0; end < 2; end++) {
        if (!is_solved_for(s, c->slots[end]))
            continue;
        vec6 *change = &s->changes[s->matrix.ranks[c->slots[end] - 1]], sum = *change;
        for (const direct_row *r = c->rows; r < c->rows + c->row_count; r++)
            add_along(&sum, r->jacobian[end], r->impulse - r->applied);
        *change = sum;
    }
}

static void add_body(direct_system *s, uint32_t slot)
{
    const direct_body *b = &s->bodies[slot];
    uint32_t rank = s->matrix.ranks[slot - 1];
    vec3 columns[] = {add(b->inertia.x, b->spin_drag.x), add(b->inertia.y, b->spin_drag.y),
                      add(b->inertia.z, b->spin_drag.z)};
    block *d = &s->matrix.diagonal[rank];
    for (int i = 0; i < 3; i++) {
        d->at[i][i] = b->mass;
        d->at[3][3 + i] = columns[i].x;
        d->at[4][3 + i] = columns[i].y;
        d->at[5][3 + i] = columns[i].z;
    }
    s->changes[rank] = vec6_of(ZERO, negate(to_world(&b->spin_drag, angular_part(&s->velocities[slot]))));
}

static void find_speeds(const direct_system *s, direct_constraint *c)
{
    for (int end = 0; end < 2; end++) {
        if (!is_solved_for(s, c->slots[end]))
            continue;
        vec6 change = *change_of(s, c->slots[end]);
        for (direct_row *r = c->rows; r < c->rows + c->row_count; r++)
            r->speed += along(r->jacobian[end], &change);
    }
}

// Returns whether the right rows acted.
static bool iterate(direct_system *s, bool late)
{
    direct_constraint *end = s->constraints + s->constraint_count;
    clear_blocks(&s->matrix);
    for (uint32_t slot = 1; slot <= s->matrix.size; slot++)
        add_body(s, slot);
    for (direct_constraint *c = s->constraints; c < end; c++)
        add_constraint(s, c);
    factor_sparse(&s->matrix);
    solve_sparse(&s->matrix, s->changes);
    bool changed = false;
    for (direct_constraint *c = s->constraints; c < end; c++) {
        find_speeds(s, c);
        find_impulses(c);
        changed |= revise_active_rows(c, s->tolerance, late);
    }
    return !changed;
}

static bool revise_bounds(direct_system *s)
{
    bool changed = false;
    for (direct_constraint *c = s->constraints; c < s->constraints + s->constraint_count; c++)
        changed |= revise_friction_bounds(c, s->tolerance);
    return changed;
}

// Friction takes its bounds only from the loads of a right guess. A wrong one may wedge a crate between a
// bumper and the road, and friction that believed those loads would stop the car.
bool solve_direct(direct_system *s)
{
    for (int iteration = 0, rounds = 0; iteration < MAX_ITERATIONS; iteration++) {
        if (iterate(s, iteration >= EARLY_ITERATIONS) &&
            (iteration >= EARLY_ITERATIONS / 2 || rounds++ == MAX_BOUND_ROUNDS || !revise_bounds(s)))
            return true;
    }
    return false;
}
