// Sweep across, slide, step up, settle down.
#include "sim/controllers/player/mover.h"

#define MAX_TOUCHES_A_STRIDE 8
#define MAX_TOUCHES_A_FALL 5
#define MAX_STRIDES 64
#define NEGLIGIBLE 1e-9 // metres

vec3 along_ground(const mover *m, vec3 level)
{
    double rise = -dot(level, m->ground_normal) / dot(m->up, m->ground_normal);
    double squared = length_squared(level);
    if (square(rise) <= 1e-6 * squared)
        return add_scaled(level, m->up, rise);
    return scale(add_scaled(level, m->up, rise), sqrt(squared / (squared + square(rise))));
}

vec3 clip_to_walls(const mover *m, vec3 level)
{
    assert(m->wall_count <= MAX_WALLS);
    vec3 normals[MAX_WALLS];
    for (uint32_t i = 0; i < m->wall_count; i++)
        normals[i] = m->walls[i].normal;
    uint32_t used;
    vec3 clipped = clip_to_planes(level, normals, m->wall_count, &used);
    return used < 2 ? clipped : ZERO;
}

// A wall's normal is the level direction that leads out of it for a capsule that follows the ground. So
// neither a steep slope nor a sloping ceiling turns a level move into a climb.
static bool add_wall(mover *m, const cast_hit *hit)
{
    double tilt = dot(hit->normal, m->up) / dot(m->ground_normal, m->up);
    vec3 normal = unit_or(flatten(add_scaled(hit->normal, m->ground_normal, -tilt), m->up), ZERO);
    if (m->wall_count == MAX_WALLS || is_zero(normal))
        return false;
    m->walls[m->wall_count++] = (wall){normal, hit->point, hit->collider};
    return true;
}

// A capsule's round foot meets even a high edge at a gentle angle, so an edge's height has a say too.
static bool is_ramp(const mover *m, const cast_hit *hit, vec3 support)
{
    if (!is_walkable(m, hit->normal))
        return false;
    double top;
    return hit->on_face || !m->grounded || dot(sub(hit->point, support), m->up) <= m->def->step_height ||
           is_step(m, hit, &top);
}

// Lifts no higher than the step needs, which lets it pass under a low ceiling.
static bool step_up(mover *m, const cast_hit *hit)
{
    double top;
    if (is_walkable(m, hit->normal) || !is_step(m, hit, &top) || top + m->margin <= NEGLIGIBLE)
        return false;
    cast_hit ceiling;
    advance_mover(m, scale(m->up, top + m->margin), &ceiling);
    if (ceiling.fraction * (top + m->margin) <= NEGLIGIBLE)
        return false;
    m->ground_normal = m->up;
    return true;
}

// Half way up a step it hangs on the edge, with room below it: an overhang presses it down, not back.
static bool duck(mover *m, const cast_hit *hit, vec3 level)
{
    bool hangs = m->grounded && m->ground_rise > m->shape->radius * (1 - m->constants->slope_cos);
    if (!hangs || dot(hit->normal, m->up) >= 0)
        return false;
    vec3 before = m->position;
    slide_mover(m, level);
    if (dot(sub(m->position, before), m->up) < -NEGLIGIBLE)
        return true;
    m->position = before;
    return false;
}

static vec3 support_point(const mover *m)
{
    return add_scaled(m->position, m->up, m->ground_rise - height_over_feet(m, m->position));
}

static void sweep_across(mover *m, vec3 wanted)
{
    vec3 support = support_point(m);
    vec3 level = wanted;
    m->wall_count = 0;
    for (int touches = 0; touches < MAX_TOUCHES_A_STRIDE && length_squared(level) > square(NEGLIGIBLE);
         touches++) {
        cast_hit hit;
        if (!advance_mover(m, along_ground(m, level), &hit))
            return;
        wanted = scale(wanted, 1 - hit.fraction);
        if (is_ramp(m, &hit, support))
            m->ground_normal = hit.normal;
        else if (!step_up(m, &hit) && (duck(m, &hit, clip_to_walls(m, wanted)) || !add_wall(m, &hit)))
            return;
        level = clip_to_walls(m, wanted);
    }
}

static void stand_on(mover *m, const cast_hit *hit, vec3 normal)
{
    assert(hit->collider && is_unit(normal));
    m->grounded = true;
    m->ground = hit->collider;
    m->ground_point = hit->point;
    m->ground_normal = normal;
    m->ground_rise = height_over_feet(m, hit->point);
}

// Goes down until something holds it, and returns how many steep things it slid off on the way.
static uint32_t descend(mover *m, double distance, vec3 support)
{
    assert(distance >= 0);
    vec3 normals[MAX_TOUCHES_A_FALL];
    vec3 path = scale(m->up, -distance);
    uint32_t count = 0;
    cast_hit hit;
    while (count < MAX_TOUCHES_A_FALL && advance_mover(m, path, &hit)) {
        double top;
        bool walkable = is_ramp(m, &hit, support);
        if (walkable || (dot(hit.normal, m->up) > 0 && is_step(m, &hit, &top))) {
            // Over an edge it walks level, or it would cling to a ledge's rim and slow down on stairs.
            stand_on(m, &hit, walkable && hit.on_face ? hit.normal : m->up);
            return count;
        }
        uint32_t used;
        normals[count++] = hit.normal;
        distance *= 1 - hit.fraction;
        path = clip_to_planes(scale(m->up, -distance), normals, count, &used);
        // Two steep sides hold it if the crease between them is gentle, or it could never jump out.
        vec3 across = unit_or(flatten(m->up, unit_or(path, ZERO)), ZERO);
        if (used >= 2 && is_walkable(m, across)) {
            stand_on(m, &hit, across);
            return count;
        }
    }
    m->grounded = false;
    return count;
}

static bool is_over_a_step_below(const mover *m, vec3 support)
{
    return dot(sub(support, support_point(m)), m->up) > m->def->step_height + STEP_TOLERANCE;
}

// Holds the ground after a stride, if it goes on as a walkable slope or a step down.
static void settle(mover *m, vec3 start, vec3 support, double stride)
{
    vec3 before = m->position;
    double slope_drop = minimum(stride * m->constants->slope_tan, 2 * m->shape->radius) + m->def->skin;
    double risen = maximum(dot(sub(before, start), m->up), 0);
    uint32_t slides = descend(m, risen + slope_drop + m->def->step_height, support);
    if (m->grounded && dot(sub(start, m->position), m->up) > slope_drop)
        m->grounded =
            slides == 0 && dot(sub(support, support_point(m)), m->up) <= m->def->step_height + slope_drop;
    if (m->grounded && !(is_over_a_step_below(m, support) && is_drop(m, start)))
        return;
    m->grounded = false;
    m->position = before;
    m->left_ledge = true;
    m->ledge = support;
}

void walk_mover(mover *m, vec3 displacement)
{
    assert(is_finite(displacement) && is_unit(m->up));
    // Short strides keep a fast walker from leaving a crest and flying over what lies behind it.
    double distance = length(displacement);
    int32_t strides =
        m->grounded ? floor_to_int(minimum(2 * distance / m->shape->radius, MAX_STRIDES - 1)) + 1 : 1;
    vec3 stride = scale(displacement, 1.0 / strides);
    for (int32_t i = 0; i < strides; i++) {
        vec3 start = m->position;
        vec3 support = support_point(m);
        if (!m->grounded)
            m->ground_normal = m->up;
        sweep_across(m, stride);
        if (m->grounded)
            settle(m, start, support, distance / strides);
    }
}

const collider *raise_mover(mover *m, double distance)
{
    assert(distance > 0);
    vec3 normals[MAX_TOUCHES_A_FALL];
    vec3 path = scale(m->up, distance);
    cast_hit hit;
    for (uint32_t count = 0; advance_mover(m, path, &hit);) {
        uint32_t used;
        normals[count++] = hit.normal;
        distance *= 1 - hit.fraction;
        path = clip_to_planes(scale(m->up, distance), normals, count, &used);
        // What would be ground upside down is a ceiling; an overhang only turns the jump aside.
        if (count == MAX_TOUCHES_A_FALL || is_walkable(m, negate(hit.normal)) ||
            length_squared(path) < square(0.5 * distance))
            return hit.collider;
    }
    return NULL;
}

void lower_mover(mover *m, double distance)
{
    descend(m, distance, support_point(m));
    // A fall that is over within the tick is a fall all the same, or the limit would depend on the tick rate.
    if (m->grounded && m->left_ledge && is_over_a_step_below(m, m->ledge))
        m->grounded = false;
}
