// A player's capsule on its way through a level. Nothing here knows of an up axis but `up`.
#pragma once

#include "sim/collide/sweep.h"
#include "sim/world/world.h"

#define MAX_WALLS 4
// A step may be this much over the limit, so that one built at the limit passes.
#define STEP_TOLERANCE 0.001
// What a capsule can't pass. It walks through bones.
#define COLLIDERS_BLOCKING (COLLIDERS_LEVEL | COLLIDER_CRATE | COLLIDER_CAR | COLLIDER_PLAYER)

typedef struct wall {
    vec3 normal; // level
    vec3 point;
    const collider *collider;
} wall;

typedef struct mover {
    const orr_player_def *def;
    const player_constants *constants;
    const shape *shape;
    double margin; // the gap that it aims to keep: half the skin
    vec3 position;
    vec3 axis; // the capsule's, which lags behind `up` while gravity changes hands
    vec3 up;
    const collider *planet; // if it is its gravity that sets `up`, or else NULL

    bool grounded;
    vec3 ground_normal;
    double ground_rise; // of the point of contact above the feet
    const collider *ground;
    vec3 ground_point; // set with `ground`
    bool left_ledge;   // it has walked off the ground in this tick, at the height of `ledge`
    vec3 ledge;

    uint32_t wall_count; // met in this tick
    wall walls[MAX_WALLS];
    collider_list nearby;
} mover;

// All but `nearby`, with `up` along the capsule.
static inline void begin_mover(mover *m, const orr_world *world, const player *p)
{
    const definition *d = tuned_definition(world, p->id, p->def);
    m->def = &d->def.player;
    m->constants = &d->player;
    m->shape = &d->solids[0].shape;
    m->margin = d->def.player.skin / 2;
    m->position = p->position;
    m->axis = m->up = p->up;
    m->planet = NULL;
    m->grounded = p->flags & PLAYER_GROUNDED;
    m->ground_normal = p->ground_normal;
    m->ground_rise = p->ground_rise;
    m->ground = NULL;
    m->left_ledge = false;
    m->wall_count = 0;
}

static inline capsule mover_capsule(const mover *m)
{
    return capsule_at(m->shape, m->position, m->axis);
}

// Bounds of everywhere that it can get within `reach`.
static inline aabb mover_bounds(const mover *m, double reach)
{
    vec3 half = add_scaled(splat(m->shape->radius + m->def->skin + reach), magnitudes(m->axis),
                           m->shape->half_length);
    return aabb_around(m->position, half);
}

// How far a point is above the capsule's lowest one.
static inline double height_over_feet(const mover *m, vec3 point)
{
    double to_feet = m->shape->radius + m->shape->half_length * magnitude(dot(m->axis, m->up));
    return dot(sub(point, m->position), m->up) + to_feet;
}

static inline bool is_walkable(const mover *m, vec3 normal)
{
    return dot(normal, m->up) >= m->constants->slope_cos;
}

// slide.c: moving with no idea of ground

// Moves as far along `path` as it can, and returns whether something stopped it.
bool advance_mover(mover *m, vec3 path, cast_hit *hit);
// The nearest vector to `wanted` that goes into none of the planes. `planes_used` is 3 if there is none.
vec3 clip_to_planes(vec3 wanted, const vec3 *normals, uint32_t count, uint32_t *planes_used);
void slide_mover(mover *m, vec3 displacement);
void drop_from_list(collider_list *nearby, orr_id id);

typedef struct overlap {
    double depth;    // in the level; 0 if it is clear
    orr_id platform; // one that it is still pressed against
} overlap;

// Slides out of whatever, of `kinds`, is nearer than the margin allows.
overlap recover_mover(mover *m, uint32_t kinds);

// steps.c

// Whether what was touched is low enough to be walked onto. If so, `top` is its height above the feet.
bool is_step(const mover *m, const cast_hit *hit, double *top);

// Whether the ground that it has come down on is more than a step below what it stood on at `from`, with no
// slope from one to the other.
bool is_drop(const mover *m, vec3 from);

// mover.c

// A level displacement: along the ground, up steps, along walls, and down again if it is grounded.
void walk_mover(mover *m, vec3 displacement);
// Returns the ceiling that ended it, or NULL.
const collider *raise_mover(mover *m, double distance);
// Slides down what is too steep, and becomes grounded if it lands.
void lower_mover(mover *m, double distance);
// What is left of a level vector beside the walls met so far.
vec3 clip_to_walls(const mover *m, vec3 level);
// A level vector turned to lie along the ground, with its length.
vec3 along_ground(const mover *m, vec3 level);

// shortcuts.c: `nearby` holds all within `travel`, which is the length of `level` and of `rise` together

// Whether nothing is near but a bare planet, and it stands square to that.
bool is_in_the_open(const mover *m, const collider *planet, double travel);
void move_in_the_open(mover *m, const collider *planet, vec3 level, double rise);
// A move over smooth terrain or meshes, or through the air above them. False, with nothing changed, if it has
// to be swept.
bool move_over_faces(mover *m, vec3 level, double rise, double travel);

// clearance.c

// Returns false, and changes nothing, if the capsule is in nothing.
bool begin_escape(const orr_world *world, player *p);
void eject_crushed(const orr_world *world, player *p);
