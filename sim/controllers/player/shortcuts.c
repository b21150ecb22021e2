// Moves that need no sweep, because nothing but plain ground is near. Most players make one in most ticks.
#include "sim/controllers/player/mover.h"

#define MOST_FACES 12
#define FEW_FACES 6 // are kept unseen; of the rest, those that it surely misses are not

// ---- A bare planet ----

bool is_in_the_open(const mover *m, const collider *planet, double travel)
{
    if (m->nearby.count == 0 || m->nearby.items[0] != planet || planet->shape->terrain)
        return false;
    capsule self = mover_capsule(m);
    for (const collider *const *c = m->nearby.items + 1; c < m->nearby.items + m->nearby.count; c++)
        if ((*c)->shape->type != ORR_BOX || !misses_box(&self, ZERO, *c, travel + m->def->skin))
            return false;
    vec3 outward = sub(m->position, planet->position);
    double height = dot(outward, m->axis);
    return height > planet->shape->radius && square(height) >= (1 - 1e-14) * length_squared(outward) &&
           dot(m->axis, m->up) > 1 - 1e-14;
}

void move_in_the_open(mover *m, const collider *planet, vec3 level, double rise)
{
    assert(planet->kind == COLLIDER_PLANET && !planet->shape->terrain);
    double standing = planet->shape->radius + m->shape->reach + m->margin;
    vec3 outward = add(sub(m->position, planet->position), add_scaled(level, m->up, rise));
    if (m->grounded && is_zero(level))
        outward = scale(m->up, standing);
    if (m->grounded || length_squared(outward) <= square(standing) || dot(outward, m->up) <= 0) {
        m->ground_normal = dot(outward, m->up) > 0 ? unit_or(outward, m->up) : m->up;
        outward = scale(m->ground_normal, standing);
        m->grounded = rise <= 0;
        m->ground = planet;
        m->ground_rise = -m->margin;
    }
    // Rounding alone must not move a player who stands still.
    vec3 position = add(planet->position, outward);
    if (!is_zero(level) || length_squared(sub(position, m->position)) > square(0.01 * m->margin))
        m->position = position;
}

// ---- Terrain and meshes ----

typedef struct faces {
    capsule body;
    vec3 path;
    double within;
    uint32_t count; // may be more than are kept
    const collider *owners[MOST_FACES];
    triangle triangles[MOST_FACES];
} faces;

static void keep_face(void *context, const collider *c, const triangle *t)
{
    faces *found = context;
    if (found->count >= FEW_FACES && misses_triangle(&found->body, found->path, t, found->within))
        return;
    if (found->count < MOST_FACES) {
        found->owners[found->count] = c;
        found->triangles[found->count] = *t;
    }
    found->count++;
}

static bool is_out_of_reach(const capsule *self, const collider *c, double reach)
{
    if (c->shape->type == ORR_BOX)
        return misses_box(self, ZERO, c, reach);
    return c->kind == COLLIDER_PLANET && capsule_gap(self, (piece){c, NULL}).distance > reach;
}

// At least the faces that are `within` so much of its path. False if they are many, or something else may be.
static bool find_faces(const mover *m, vec3 path, double within, double travel, faces *found)
{
    capsule self = mover_capsule(m);
    const collider *const *first = m->nearby.items, *const *end = first + m->nearby.count;
    for (const collider *const *c = first; c < end; c++)
        if (has_triangles((*c)->shape) ? (*c)->kind == COLLIDER_PLATFORM
                                       : !is_out_of_reach(&self, *c, travel + m->def->skin))
            return false;
    found->body = self;
    found->path = path;
    found->within = within;
    found->count = 0;
    swept_volume swept;
    set_capsule_volume(&swept, &self, path, within);
    for (const collider *const *c = first; c < end; c++)
        if (has_triangles((*c)->shape))
            visit_triangles(*c, &swept, m->nearby.triangles, keep_face, found);
    return found->count <= MOST_FACES;
}

static bool passes_all(const faces *near, vec3 path, double margin)
{
    for (uint32_t i = 0; i < near->count; i++)
        if (!misses_triangle(&near->body, path, &near->triangles[i], margin))
            return false;
    return true;
}

// One stride, to where it rests on a face that is nearly the plane that it was on.
static bool stride_over_faces(mover *m, vec3 level, double travel)
{
    vec3 path = along_ground(m, level);
    double most_lift = minimum(m->def->skin, m->def->step_height), standing = m->shape->radius + m->margin;
    faces near;
    if (!find_faces(m, path, m->margin + most_lift, travel, &near))
        return false;
    double down = dot(m->axis, m->up) > 0 ? -m->shape->half_length : m->shape->half_length;
    vec3 foot = add_scaled(add(m->position, path), m->axis, down);
    for (uint32_t i = 0; i < near.count; i++) {
        const triangle *t = &near.triangles[i];
        vec3 normal =
            dot(t->normal, m->up) < 0 && !near.owners[i]->shape->terrain ? negate(t->normal) : t->normal;
        if (!is_walkable(m, normal))
            continue;
        double lift = (standing - dot(sub(foot, t->corners[0]), normal)) / dot(normal, m->up);
        vec3 point = add_scaled(add_scaled(foot, m->up, lift), normal, -standing);
        if (magnitude(lift) > most_lift || !is_over_triangle(t, point, 0))
            continue;
        path = add_scaled(path, m->up, lift);
        // Beyond that, nothing was searched.
        if (length_squared(path) > square(travel + m->margin) || !passes_all(&near, path, m->margin / 2))
            return false;
        m->position = add(m->position, path);
        m->ground = near.owners[i];
        m->ground_point = point;
        m->ground_normal = normal;
        m->ground_rise = height_over_feet(m, point);
        return true;
    }
    return false;
}

bool move_over_faces(mover *m, vec3 level, double rise, double travel)
{
    bool has_faces = false;
    for (uint32_t i = 0; i < m->nearby.count; i++)
        has_faces |= has_triangles(m->nearby.items[i]->shape);
    if (!has_faces)
        return false;
    if (m->grounded)
        return !is_zero(level) && 2 * travel < m->shape->radius && stride_over_faces(m, level, travel);
    // A sweep goes up before across and across before down, and so reaches this much off the straight way.
    vec3 path = add_scaled(level, m->up, rise);
    faces near;
    double within = m->margin + minimum(length(level), magnitude(rise));
    if (!find_faces(m, path, within, travel, &near) || !passes_all(&near, path, within))
        return false;
    m->position = add(m->position, path);
    return true;
}
