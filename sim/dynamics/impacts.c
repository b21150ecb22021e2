#include "sim/dynamics/impacts.h"

#include "sim/math/hints.h"
#include "sim/state/record.h"
#include "sim/world/colliders.h"

// Across a narrower gap than this, two bodies touch already, and may bear this many times their weight.
#define LEAST_GAP 0.002f
#define BORNE_WEIGHTS 4
// Of an island whose bounces are taken one at a time: its most contacts, and the most bounces for each.
#define MAX_IMPACTS 64
#define BOUNCES_AN_IMPACT 4
#define SETTLED_SPEED 0.01
// A player speeds nothing up past this many times its own speed, as it would a ball that it corners at a
// wall.
#define MOST_KICK 5

// A manifold that pushed, as one row through its centre of pressure.
typedef struct impact {
    manifold *manifold;
    uint32_t rows[2];        // of a and b, or NO_ROW
    vec3 normal, moments[2]; // the latter are arm × normal
    vec3 responses[2];       // the change of spin for a unit impulse
    double inverse_masses[2];
    double mobility;     // the change of speed for a unit impulse
    double steady_speed; // of b along the normal, if no force moves it
    double impulse;      // over the tick, less what bore a's weight
    double speed;        // the fastest that a point which pushed was closing as the tick began
    double bounced;      // the fastest that it closed at when bounces were taken in turn
} impact;

static bool has_pushed(const manifold *m)
{
    return m->pushes.x + m->pushes.y + m->pushes.z + m->pushes.w > 0;
}

static bool was_open(const manifold *m)
{
    return m->points[0].w > LEAST_GAP && m->points[1].w > LEAST_GAP && m->points[2].w > LEAST_GAP &&
           m->points[3].w > LEAST_GAP;
}

static void add_end(const orr_world *world, impact *hit, int end, vec3 arm)
{
    const mass_properties *mass = &solid_of(world, &world->bodies[hit->rows[end]])->mass;
    const mat3 *axes = &world->broad.bodies[hit->rows[end]].axes;
    vec3 moment = hit->moments[end] = cross(arm, hit->normal);
    hit->responses[end] = to_world(axes, to_world(&mass->inverse_inertia, to_local(axes, moment)));
    hit->inverse_masses[end] = mass->inverse_mass;
    hit->mobility += mass->inverse_mass + dot(moment, hit->responses[end]);
}

static impact impact_of(const orr_world *world, uint32_t row, manifold *m)
{
    impact hit = {m, {row, m->other_row}, vector_of(m->normal)};
    vec3 arm = ZERO;
    for (int i = 0; i < PATCH_POINTS; i++) {
        double pushed = lane_of(m->pushes, i);
        hit.impulse += pushed;
        arm = add_scaled(arm, vector_of(m->points[i]), pushed);
        hit.speed = maximum(hit.speed, pushed > 0 ? lane_of(m->speeds, i) : 0);
    }
    arm = scale(arm, 1 / hit.impulse);
    add_end(world, &hit, 0, arm);
    vec3 other_arm = add(arm, vector_of(m->offset)), velocity, spin;
    if (m->other_row != NO_ROW) {
        add_end(world, &hit, 1, other_arm);
        return hit;
    }
    steady_motion(world, m->other, &velocity, &spin);
    hit.steady_speed = dot(add(velocity, cross(spin, other_arm)), hit.normal);
    double pull = -dot(vector_of(world->dynamics->ticks[row].gravity), hit.normal);
    hit.impulse -= maximum(pull, 0) * world->dt / hit.mobility;
    return hit;
}

static void set_closing_speed(manifold *m, double speed)
{
    float s = (float)speed;
    m->speeds = (quad){s, s, s, s};
}

// ---- Bounces in turn ----
// The solver bounces all of an island's contacts at once, which would throw a cue ball back off a rack. So
// the blows are taken back and dealt again, the fastest first. The work is done on the velocities that the
// meters noted before the solver's bounce.

static energy_meter *meter_of(const orr_world *world, const batch *b, uint32_t row)
{
    return &b->meters[world->dynamics->ticks[row].place];
}

static double closing_speed(const orr_world *world, const batch *b, const impact *hit)
{
    double closing = hit->steady_speed;
    for (int end = 0; end < 2 && hit->rows[end] != NO_ROW; end++) {
        const energy_meter *m = meter_of(world, b, hit->rows[end]);
        double speed = dot(vector_of(m->velocity), hit->normal) + dot(vector_of(m->spin), hit->moments[end]);
        closing += end ? speed : -speed;
    }
    return closing;
}

static void apply_impulse(const orr_world *world, const batch *b, const impact *hit, double impulse)
{
    for (int end = 0; end < 2 && hit->rows[end] != NO_ROW; end++) {
        energy_meter *m = meter_of(world, b, hit->rows[end]);
        double own = end ? -impulse : impulse;
        m->velocity =
            quad_of(add_scaled(vector_of(m->velocity), hit->normal, own * hit->inverse_masses[end]), 0);
        m->spin = quad_of(add_scaled(vector_of(m->spin), hit->responses[end], own), 0);
    }
}

// Returns whether it came to an end. A light body between a heavy one and a wall would go on and on.
static bool bounce_in_turn(const orr_world *world, const batch *b, impact *hits, uint32_t count)
{
    for (impact *hit = hits; hit < hits + count; hit++)
        if (hit->impulse * hit->mobility > BOUNCE_SPEED)
            apply_impulse(world, b, hit, -hit->impulse);
    for (uint32_t bounces = 0; bounces < BOUNCES_AN_IMPACT * count; bounces++) {
        impact *next = NULL;
        double fastest = SETTLED_SPEED;
        for (impact *hit = hits; hit < hits + count; hit++) {
            double closing = closing_speed(world, b, hit);
            next = closing > fastest ? hit : next;
            fastest = maximum(fastest, closing);
        }
        if (!next)
            return true;
        double restitution = fastest > BOUNCE_SPEED ? next->manifold->offset.w : 0;
        apply_impulse(world, b, next, (1 + restitution) * fastest / next->mobility);
        next->bounced = maximum(next->bounced, fastest);
    }
    return false;
}

// Returns 0 unless each is a single point between free bodies. A face has to bounce at all its points at
// once.
static uint32_t list_impacts(const orr_world *world, uint32_t first_row, impact hits[MAX_IMPACTS])
{
    const body_tick *ticks = world->dynamics->ticks;
    uint32_t count = 0;
    for (uint32_t row = first_row; row != NO_ROW; row = ticks[row].next) {
        const body_tick *tick = &ticks[row];
        if (tick->jointed || tick->link || tick->force.w > 0)
            return 0;
        for (manifold *m = tick->manifolds; m < tick->manifolds + tick->manifold_count; m++) {
            if (!has_pushed(m))
                continue;
            if (count == MAX_IMPACTS || m->pushes.y + m->pushes.z + m->pushes.w > 0)
                return 0;
            hits[count++] = impact_of(world, row, m);
        }
    }
    return count;
}

NEVER_INLINE static void redo_bounces(orr_world *world, const batch *b, uint32_t first_row)
{
    impact hits[MAX_IMPACTS];
    uint32_t count = list_impacts(world, first_row, hits);
    if (count == 0 || !bounce_in_turn(world, b, hits, count))
        return;
    for (uint32_t i = 0; i < count; i++)
        if (hits[i].bounced > 0)
            set_closing_speed(hits[i].manifold, hits[i].bounced);
    const body_tick *ticks = world->dynamics->ticks;
    for (uint32_t row = first_row; row != NO_ROW; row = ticks[row].next) {
        b->bodies[ticks[row].place].velocity = meter_of(world, b, row)->velocity;
        b->bodies[ticks[row].place].spin = meter_of(world, b, row)->spin;
    }
}

// ---- Second impacts ----

static double fastest_hit(const orr_world *world, uint32_t first_row)
{
    const body_tick *ticks = world->dynamics->ticks;
    double fastest = 0;
    for (uint32_t row = first_row; row != NO_ROW; row = ticks[row].next)
        for (const manifold *m = ticks[row].manifolds; m < ticks[row].manifolds + ticks[row].manifold_count;
             m++)
            for (int i = 0; i < PATCH_POINTS; i++)
                fastest = maximum(fastest, lane_of(m->pushes, i) > 0 ? lane_of(m->speeds, i) : 0);
    return fastest;
}

// Whether its impulse is that of a blow much faster than it began the tick with, and no faster than the
// island's first. `first_blow` is negative until it is needed.
static bool is_second_impact(const orr_world *world, const impact *hit, double *first_blow)
{
    const body_tick *tick = &world->dynamics->ticks[hit->rows[0]];
    double least = 2 * hit->speed + BOUNCE_SPEED;
    if (!was_open(hit->manifold))
        least += BORNE_WEIGHTS * length(vector_of(tick->gravity)) * world->dt;
    if (hit->impulse * hit->mobility <= least)
        return false;
    if (*first_blow < 0)
        *first_blow = fastest_hit(world, tick->parent);
    return *first_blow > least;
}

// The impulse tells the speed, but includes that of whatever pressed from behind. So the first blow's caps
// it.
void find_second_impacts(orr_world *world, const batch *b, uint32_t first_row)
{
    const body_tick *ticks = world->dynamics->ticks;
    double first_blow = -1;
    bool bounces = false;
    for (uint32_t row = first_row; row != NO_ROW; row = ticks[row].next) {
        for (manifold *m = ticks[row].manifolds; m < ticks[row].manifolds + ticks[row].manifold_count; m++) {
            bool may_bounce = b->bounces && m->offset.w > 0;
            if (!(may_bounce || was_open(m)) || !has_pushed(m))
                continue;
            impact hit = impact_of(world, row, m);
            if (!is_second_impact(world, &hit, &first_blow))
                continue;
            if (was_open(m))
                set_closing_speed(m, minimum(hit.impulse * hit.mobility, first_blow));
            bounces |= may_bounce;
        }
    }
    if (bounces)
        redo_bounces(world, b, first_row);
}

// ---- Players ----

// A player gives no more than its mass could, so that it can't bat a boulder away. It takes nothing back from
// what it gives way to.
static void bounce_off_player(orr_world *world, uint32_t row, const impact *hit)
{
    body *b = &world->bodies[row];
    manifold *m = hit->manifold;
    const player *p = &world->players[m->other->row];
    double own = dot(velocity_into(world, m->other->row, b->id), hit->normal) - hit->steady_speed;
    own = maximum(own, -hit->speed);
    if (hit->speed <= BOUNCE_SPEED || magnitude(own) < SETTLED_SPEED)
        return;
    set_closing_speed(m, hit->speed + own);
    world->dynamics->ticks[row].hit = true;
    double mass = tuned_definition(world, p->id, p->def)->def.player.mass;
    double given = (1 + m->offset.w) * own / (own > 0 ? 1 + 1 / (mass * hit->mobility) : 1);
    given = minimum(given, maximum(hit->speed, MOST_KICK * own) - m->offset.w * hit->speed);
    double leaving =
        dot(b->velocity, hit->normal) + dot(b->angular_velocity, hit->moments[0]) - hit->steady_speed;
    double change = clamp(m->offset.w * hit->speed + given - leaving, minimum(given, 0), maximum(given, 0));
    double impulse = change / hit->mobility;
    b->velocity =
        cap_length(add_scaled(b->velocity, hit->normal, impulse * hit->inverse_masses[0]), MAX_SPEED);
    b->angular_velocity = cap_length(add_scaled(b->angular_velocity, hit->responses[0], impulse), MAX_SPIN);
}

void bounce_off_players(orr_world *world, uint32_t row)
{
    const body_tick *tick = &world->dynamics->ticks[row];
    for (manifold *m = tick->manifolds; m < tick->manifolds + tick->manifold_count; m++) {
        if (m->other->kind == COLLIDER_PLAYER && has_pushed(m)) {
            impact hit = impact_of(world, row, m);
            bounce_off_player(world, row, &hit);
        }
    }
}
