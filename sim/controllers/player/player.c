// A player's own move: align to up, turn the camera, accelerate, jump, add gravity, sweep.
#include "sim/controllers/player/player.h"

#include "sim/controllers/player/camera.h"
#include "sim/controllers/player/mover.h"
#include "sim/controllers/player/rest.h"
#include "sim/math/hints.h"
#include "sim/state/record.h"
#include "sim/world/colliders.h"
#include "sim/world/gravity.h"

#define BATCH_SIZE 16 // players whose rows stay in the nearest cache

// The velocity of a tick, taken apart about gravity's up.
typedef struct tick_motion {
    vec3 level, drift;
    double rise;
    vec3 across; // the level displacement of this tick
    double lift; // a displacement along up, beyond what `rise` gives
} tick_motion;

// It is squared up each time, so rounding never adds up.
static vec3 carry_heading(vec3 heading, vec3 old_up, vec3 up, vec3 bend)
{
    heading = renormalize(flatten(heading, old_up));
    return add_scaled(heading, bend, dot(heading, up));
}

static bool is_square(vec3 heading, vec3 up)
{
    return magnitude(dot(heading, up)) + magnitude(length_squared(heading) - 1) < 1e-14;
}

static void align(player *p, const player_constants *constants, vec3 target)
{
    assert(is_unit(p->up) && is_unit(target));
    // Rounding alone must not turn a player who stands still.
    if (is_zero(sub(target, p->up)) && is_square(p->heading, p->up) && is_square(p->camera.heading, p->up))
        return;
    vec3 up = turn_toward(p->up, target, constants->up_turn, cross(p->camera.heading, p->up));
    vec3 bend = scale(add(p->up, up), -1 / (1 + dot(p->up, up)));
    p->heading = carry_heading(p->heading, p->up, up, bend);
    p->camera.heading = carry_heading(p->camera.heading, p->up, up, bend);
    if (p->flags & PLAYER_GROUNDED)
        p->motion = add_scaled(p->motion, bend, dot(flatten(p->motion, p->up), up));
    p->up = up;
}

// Reads the stick as the camera sees it, and turns the body.
static void steer(player *p, player_tick *tick, const definition *d)
{
    const orr_player_def *def = &d->def.player;
    double right = tick->input.move[0], forward = tick->input.move[1];
    double tilt = sqrt(square(right) + square(forward));
    vec3 way = p->camera.heading;
    if (tilt > 0) {
        way = add_scaled(scale(cross(way, p->up), right / tilt), way, forward / tilt);
        tick->wish =
            scale(flatten(way, tick->pull.up), minimum(tilt * (1.0 / ORR_MOVE_STEPS), 1) * def->move_speed);
    }
    if (def->facing == ORR_FACE_CAMERA || (def->facing == ORR_FACE_TRAVEL && tilt > 0))
        p->heading = turn_toward(p->heading, def->facing == ORR_FACE_CAMERA ? p->camera.heading : way,
                                 d->player.turn, p->up);
}

static tick_motion accelerate(const mover *m, const player *p, const player_tick *tick, double dt)
{
    tick_motion g = {flatten(p->motion, m->up), ZERO, 0};
    bool steering = tick->input.move[0] != 0 || tick->input.move[1] != 0;
    double rate = steering ? m->def->acceleration : m->def->deceleration;
    if (!m->grounded) {
        g.drift = flatten(p->drift, m->up);
        g.rise = dot(add(p->motion, p->drift), m->up);
        rate = steering ? rate * m->def->air_control : 0;
    }
    g.level = move_toward(g.level, tick->wish, rate * dt);
    return g;
}

static void jump(mover *m, player *p, tick_motion *g, bool pressed)
{
    assert(p->jumps <= 2);
    const double *speeds = m->def->jump_speeds;
    bool can_start = m->grounded || p->coyote_ticks > 0;
    bool wanted = pressed || p->buffer_ticks > 0;
    p->coyote_ticks -= p->coyote_ticks > 0;
    p->buffer_ticks -= p->buffer_ticks > 0;
    if (wanted && can_start && speeds[0] > 0) {
        g->rise = maximum(g->rise, 0) + speeds[0];
        m->grounded = false;
        p->jumps = 1;
        p->coyote_ticks = p->buffer_ticks = 0;
    } else if (pressed && p->jumps == 1 && speeds[1] > 0) {
        g->rise += speeds[1];
        p->jumps = 2;
    } else if (pressed) {
        p->buffer_ticks = m->constants->buffer_ticks;
    }
}

static void fall(const mover *m, tick_motion *g, double change)
{
    g->rise = maximum(g->rise - change, minimum(g->rise, -m->def->max_fall_speed));
}

// Platforms move first, so one may have pushed a player who was about to go that way anyway. That much of its
// own move is done. If the push was longer, the platform has caught up with it.
NEVER_INLINE static void discount_platform_push(const orr_world *world, const mover *m,
                                                const player_tick *tick, tick_motion *g)
{
    assert(tick->pusher->kind == COLLIDER_PLATFORM);
    vec3 pushed = sub(m->position, tick->unpushed);
    vec3 normal = unit_or(pushed, ZERO);
    double own = dot(add_scaled(g->across, m->up, g->rise * world->dt + g->lift), normal);
    vec3 done = scale(normal, clamp(own, 0, length(pushed)));
    g->across = sub(g->across, flatten(done, m->up));
    g->lift -= dot(done, m->up);
    if (own >= length(pushed))
        return;
    if (is_walkable(m, normal) && g->rise > 0) {
        g->rise = 0;
        g->lift = -m->def->skin;
    } else if (is_walkable(m, negate(normal))) {
        double rise = minimum(g->rise, dot(velocity_at(world, tick->pusher, m->position), m->up));
        g->lift += (g->rise - rise) * world->dt;
        g->rise = rise;
    }
}

// A crate overhead is not pushed, but one that is falling bounces off the speed that it takes away.
static void stop_at_ceiling(const orr_world *world, const mover *m, tick_motion *g, player_tick *tick,
                            const collider *ceiling)
{
    double rise = minimum(g->rise, maximum(dot(velocity_at(world, ceiling, m->position), m->up), 0));
    if (ceiling->kind == COLLIDER_CRATE && tick->push_count < MAX_PUSHES)
        tick->pushes[tick->push_count++] = (push){ceiling->id, m->position, m->up, 0, g->rise - rise};
    g->rise = rise;
}

// Up before across and across before down, so that a jump clears an edge and lands on a ledge.
NEVER_INLINE static void move_and_collide(const orr_world *world, mover *m, tick_motion *g, player_tick *tick,
                                          double gravity_change)
{
    bool was_grounded = m->grounded;
    double rise = g->rise * world->dt + g->lift;
    const collider *ceiling = rise > 0 ? raise_mover(m, rise) : NULL;
    if (ceiling)
        stop_at_ceiling(world, m, g, tick, ceiling);
    walk_mover(m, g->across);
    if (was_grounded && !m->grounded) {
        fall(m, g, gravity_change);
        rise = g->rise * world->dt;
    }
    if (!m->grounded && rise < 0)
        lower_mover(m, -rise);
}

// A wall takes away the speed into it, but for as much as it is itself moving off.
NEVER_INLINE static void clip_velocity_to_walls(const orr_world *world, const mover *m, tick_motion *g,
                                                player_tick *tick)
{
    assert(m->wall_count > 0 && m->wall_count <= MAX_WALLS);
    const wall *first = &m->walls[0];
    vec3 wall_velocity = velocity_at(world, first->collider, first->point);
    double receding = minimum(dot(wall_velocity, first->normal), 0);
    vec3 kept = m->wall_count == 1 && first->collider->kind != COLLIDER_PLATFORM
                    ? scale(first->normal, receding)
                    : ZERO;
    vec3 unclipped = g->level;
    g->level = add(clip_to_walls(m, sub(g->level, kept)), kept);
    // What it kept from a platform is lost only as far as it outruns that platform's walls.
    vec3 shared = flatten(wall_velocity, m->up);
    if (first->collider->kind != COLLIDER_PLATFORM || dot(shared, g->drift) <= 0)
        shared = ZERO;
    g->drift = add(clip_to_walls(m, sub(g->drift, shared)), shared);
    for (const wall *w = first; w < m->walls + m->wall_count && tick->push_count < MAX_PUSHES; w++) {
        bool repeated = tick->push_count > 0 && tick->pushes[tick->push_count - 1].body == w->collider->id;
        if ((w->collider->kind & COLLIDERS_BODIES) && dot(tick->wish, w->normal) < 0 && !repeated)
            tick->pushes[tick->push_count++] =
                (push){w->collider->id, w->point, negate(w->normal), -dot(tick->wish, w->normal),
                       dot(sub(g->level, unclipped), w->normal)};
    }
}

// A body carries it by the point that it touches: any further out, a rolling ball would sling it.
static vec3 point_of_support(const mover *m, const collider *ground)
{
    capsule self = mover_capsule(m);
    return capsule_gap(&self, (piece){ground, NULL}).point;
}

static vec3 ground_velocity(const orr_world *world, const collider *ground, const mover *m, vec3 position)
{
    if (!ground)
        return ZERO;
    if (ground->kind == COLLIDER_PLAYER)
        return carry_velocity(&world->player_ticks[ground->row]);
    if (ground->kind & COLLIDERS_BODIES)
        position = point_of_support(m, ground);
    return cap_length(velocity_at(world, ground, position), MAX_SPEED);
}

static void note_ground(player *p, player_tick *tick, const mover *m)
{
    assert(!m->grounded || (m->ground && is_unit(m->ground_normal)));
    p->flags = m->grounded ? p->flags | PLAYER_GROUNDED : p->flags & ~(uint32_t)PLAYER_GROUNDED;
    p->ground = m->grounded ? m->ground->id : 0;
    p->ground_normal = m->grounded ? m->ground_normal : m->up;
    p->ground_rise = m->grounded ? m->ground_rise : 0;
    if (m->grounded)
        p->jumps = 0;
    tick->head = m->grounded && m->ground->kind == COLLIDER_PLAYER ? m->ground->id : 0;
    tick->riding = m->grounded && (m->ground->kind & COLLIDERS_BODIES);
    if (tick->riding) {
        tick->foot = point_of_support(m, m->ground);
        tick->anchor = point_to_local(m->ground, tick->foot);
        tick->anchor_forward = to_local(&m->ground->axes, p->heading);
    }
}

static void finish_move(const orr_world *world, player *p, player_tick *tick, const mover *m, tick_motion g)
{
    assert(is_finite(m->position) && is_finite(g.level) && is_finite(g.drift));
    if (m->grounded) {
        // Moving ground takes a lander along at once, and still ground leaves it the speed that it had.
        vec3 carried = m->ground->id ? ground_velocity(world, m->ground, m, m->position) : ZERO;
        p->motion = is_zero(carried) ? add(g.level, g.drift) : g.level;
        p->drift = ZERO;
        p->velocity = add(along_ground(m, p->motion), carried);
    } else {
        // The ground has carried it through this tick already, and hands over its velocity for the next.
        if (p->flags & PLAYER_GROUNDED) {
            g.drift = ground_velocity(world, collider_by_id(world, p->ground), m, p->position);
            p->coyote_ticks = p->jumps == 0 ? m->constants->coyote_ticks : 0;
        }
        p->motion = cap_length(add_scaled(g.level, m->up, g.rise), 2 * MAX_SPEED);
        p->drift = g.drift;
        p->velocity = add(p->motion, p->drift);
    }
    p->position = m->position;
    note_ground(p, tick, m);
}

static vec3 take_shift(player *p)
{
    vec3 shift = p->shift_ticks > 0 ? p->shift : ZERO;
    if (p->shift_ticks > 0 && --p->shift_ticks == 0)
        p->shift = ZERO;
    return shift;
}

static void escape(orr_world *world, uint32_t row)
{
    assert(world->players[row].flags & PLAYER_ESCAPING);
    player *p = &world->players[row];
    vec3 shift = take_shift(p);
    p->position = add(p->position, shift);
    p->velocity = scale(shift, 1 / world->dt);
    p->motion = p->drift = ZERO;
    if (p->shift_ticks == 0)
        p->flags &= ~(uint32_t)PLAYER_ESCAPING;
}

// Returns false if there is no room where it is, and something else has been done about that.
NEVER_INLINE static bool resolve_overlap(const orr_world *world, player *p, player_tick *tick, mover *m)
{
    overlap left = recover_mover(m, COLLIDERS_BLOCKING & ~COLLIDER_PLAYER);
    if (left.depth <= m->def->skin)
        return true;
    p->position = m->position;
    tick->crusher = left.platform;
    if (!left.platform)
        return !begin_escape(world, p);
    eject_crushed(world, p);
    return false;
}

// One on the ground may also go a step up or down.
static aabb first_search(const mover *m, double travel)
{
    aabb box = mover_bounds(m, travel);
    vec3 step = scale(magnitudes(m->up), m->grounded ? m->def->step_height : 0);
    return (aabb){sub(box.low, step), add(box.high, step)};
}

// Steps, the probes for them and a push from something that has moved all reach further than it travels.
// Other players are no steps and push nobody here, so a crowd is not searched this widely.
static aabb widest_search(const mover *m, double travel)
{
    return mover_bounds(m, 2 * travel + m->def->step_height + m->shape->radius);
}

static void walk(orr_world *world, uint32_t row)
{
    assert(row < row_count(world, TABLE_PLAYERS));
    assert(world->players[row].mode == ORR_WALKING);
    player *p = &world->players[row];
    player_tick *tick = &world->player_ticks[row];
    double dt = world->dt;
    gravity pull = tick->pull;
    mover m;
    begin_mover(&m, world, p);
    m.up = pull.up;
    // Gravity may have turned since it last stood. Then it looks for the ground afresh.
    if (!is_walkable(&m, m.ground_normal))
        m.ground_normal = m.up;

    tick_motion g = accelerate(&m, p, tick, dt);
    jump(&m, p, &g, tick->pressed & ORR_BUTTON_JUMP);
    vec3 shift = take_shift(p);
    g.lift = dot(shift, m.up);
    if (m.grounded && g.lift > 0.1 * length(shift))
        m.grounded = false;
    if (m.grounded)
        g.lift = 0;
    else if (g.lift <= 0 || g.rise > 0)
        fall(&m, &g, pull.strength * dt);
    g.across = add_scaled(flatten(shift, m.up), add(g.level, g.drift), dt);

    double rise = g.rise * dt + g.lift, travel = length(g.across) + magnitude(rise);
    find_near_mover(&world->broad, &world->broad.players[row], first_search(&m, travel), COLLIDERS_BLOCKING,
                    &m.nearby);
    const collider *planet = &world->broad.planets[p->planet];
    if (is_in_the_open(&m, planet, travel) && (!m.grounded || p->ground == 0)) {
        move_in_the_open(&m, planet, g.across, rise);
    } else if (tick->pusher || !move_over_faces(&m, g.across, rise, travel)) {
        widen_search(&world->broad, &world->broad.players[row], widest_search(&m, travel),
                     COLLIDERS_BLOCKING & ~COLLIDER_PLAYER, &m.nearby);
        if (dot(unit_or(sub(m.position, planet->position), ZERO), m.up) > 1 - 1e-12)
            m.planet = planet;
        if (!resolve_overlap(world, p, tick, &m))
            return;
        if (tick->pusher && !tick->crusher)
            discount_platform_push(world, &m, tick, &g);
        move_and_collide(world, &m, &g, tick, pull.strength * dt);
        if (m.wall_count > 0)
            clip_velocity_to_walls(world, &m, &g, tick);
    }
    finish_move(world, p, tick, &m, g);
}

static void orient_player(orr_world *world, uint32_t row)
{
    player *p = &world->players[row];
    player_tick *tick = &world->player_ticks[row];
    const definition *d = tuned_definition(world, p->id, p->def);
    if (is_zero(tick->pull.up))
        tick->pull.up = p->up;
    align(p, &d->player, tick->pull.up);
    turn_camera(p, &d->player, &tick->input);
    tick->start = p->position;
    expect_search(&world->broad, &world->broad.players[row]);
}

// Short loops, in which the processor works on several players at once.
NEVER_INLINE ALL_INLINE static void move_batch(orr_world *world, const uint32_t *rows, uint32_t count)
{
    player *players = world->players;
    player_tick *ticks = world->player_ticks;
    const uint32_t *end = rows + count;
    for (const uint32_t *row = rows; row < end; row++)
        ticks[*row].pull =
            gravity_at(world, &world->broad.players[*row], players[*row].position, &players[*row].planet);
    for (const uint32_t *row = rows; row < end; row++)
        orient_player(world, *row);
    for (const uint32_t *row = rows; row < end; row++) {
        player *p = &players[*row];
        if (p->mode == ORR_WALKING)
            steer(p, &ticks[*row], tuned_definition(world, p->id, p->def));
    }
    for (const uint32_t *row = rows; row < end; row++) {
        if (row + 1 < end)
            expect_triangles(&world->broad, &world->broad.players[row[1]]);
        if (players[*row].mode == ORR_WALKING && (players[*row].flags & PLAYER_ESCAPING))
            escape(world, *row);
        else if (players[*row].mode == ORR_WALKING)
            walk(world, *row);
    }
}

static void move_standing_player(orr_world *world, uint32_t row)
{
    const player *p = &world->players[row], before = *p;
    move_batch(world, &row, 1);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a row has no padding, and -0 is not 0
    if (memcmp(p, &before, sizeof before) != 0 || !is_zero(p->motion))
        return;
    mover m;
    begin_mover(&m, world, p);
    note_still(world, row, widest_search(&m, 0));
}

static void move_player_range(void *context, uint32_t begin, uint32_t end)
{
    orr_world *world = context;
    uint32_t rows[BATCH_SIZE], count = 0;
    FOR_AWAKE (row, world, begin, end) {
        if (may_be_still(&world->players[row], &world->player_ticks[row]))
            move_standing_player(world, row);
        else
            rows[count++] = row;
        if (count == BATCH_SIZE) {
            move_batch(world, rows, count);
            count = 0;
        }
    }
    move_batch(world, rows, count);
}

ALL_INLINE static void place_collider_range(void *context, uint32_t begin, uint32_t end)
{
    orr_world *world = context;
    FOR_AWAKE (row, world, begin, end)
        if (!world->player_ticks[row].is_still)
            place_player_collider(world, row);
}

void place_player_colliders(orr_world *world)
{
    for_each_player(world, place_collider_range);
    update_neighbours(&world->broad);
}

// Colliders stay where they were until all have moved, so each player meets the others' frozen poses.
void move_players(orr_world *world)
{
    wake_players_near_movers(world);
    forget_moves(&world->broad);
    for_each_player(world, move_player_range);
    place_player_colliders(world);
}

// Before any platform moves, so that one put on a platform rides it from the first tick.
static void settle_placed(orr_world *world, uint32_t row)
{
    player *p = &world->players[row];
    const collider *own = &world->broad.players[row];
    vec3 up = gravity_at(world, own, p->position, &p->planet).up;
    if (!is_zero(up) && dot(up, p->up) < 1 - 1e-12)
        set_player_up(p, up);
    if (begin_escape(world, p) || dot(add(p->motion, p->drift), p->up) > 0.1 * length(p->motion))
        return;
    mover m;
    begin_mover(&m, world, p);
    find_near_mover(&world->broad, own, mover_bounds(&m, m.def->step_height + m.shape->radius),
                    COLLIDERS_BLOCKING, &m.nearby);
    // One who was standing may have been made narrower on an edge.
    lower_mover(&m, m.def->skin + (m.grounded ? m.def->step_height : 0));
    if (m.grounded)
        p->position = m.position;
    note_ground(p, &world->player_ticks[row], &m);
}

static void settle_placed_range(void *context, uint32_t begin, uint32_t end)
{
    orr_world *world = context;
    for (uint32_t row = begin; row < end; row++) {
        player *p = &world->players[row];
        if ((p->flags & PLAYER_PLACED) && p->mode == ORR_WALKING)
            settle_placed(world, row);
        p->flags &= ~(uint32_t)PLAYER_PLACED;
    }
}

void settle_placed_players(orr_world *world)
{
    for_each_player(world, settle_placed_range);
    place_player_colliders(world);
}
