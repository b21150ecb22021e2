#include "sim/controllers/player/mover.h"

#define MAX_SLIDES 5
#define MAX_RECOVERY_PLANES 12
#define CRATE_SLACK 0.01
#define RECOVERY_ROUNDS 4
#define RECOVERY_ITERATIONS 24

bool advance_mover(mover *m, vec3 path, cast_hit *hit)
{
    assert(is_finite(m->position) && is_finite(path));
    capsule self = mover_capsule(m);
    bool stopped = sweep_capsule(&m->nearby, &self, path, m->margin, hit);
    assert(hit->fraction >= 0 && hit->fraction <= 1);
    m->position = add_scaled(m->position, path, hit->fraction);
    return stopped;
}

static bool goes_into_none(vec3 v, const vec3 *normals, uint32_t count)
{
    double rounding = -1e-9 * length(v);
    for (uint32_t i = 0; i < count; i++)
        if (dot(v, normals[i]) < rounding)
            return false;
    return true;
}

vec3 clip_to_planes(vec3 wanted, const vec3 *normals, uint32_t count, uint32_t *planes_used)
{
    assert(count == 0 || is_unit(normals[count - 1]));
    *planes_used = 0;
    if (goes_into_none(wanted, normals, count))
        return wanted;
    *planes_used = 1;
    for (uint32_t i = 0; i < count; i++)
        if (dot(wanted, normals[i]) < 0 && goes_into_none(flatten(wanted, normals[i]), normals, count))
            return flatten(wanted, normals[i]);
    *planes_used = 3;
    vec3 best = ZERO;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < i; j++) {
            vec3 crease = unit_or(cross(normals[i], normals[j]), ZERO);
            vec3 along = scale(crease, dot(wanted, crease));
            if (length_squared(along) > length_squared(best) && goes_into_none(along, normals, count)) {
                *planes_used = 2;
                best = along;
            }
        }
    }
    return best;
}

void slide_mover(mover *m, vec3 displacement)
{
    vec3 normals[MAX_SLIDES];
    vec3 path = displacement;
    cast_hit hit;
    for (uint32_t count = 0; count < MAX_SLIDES && !is_zero(path) && advance_mover(m, path, &hit);) {
        uint32_t used;
        normals[count++] = hit.normal;
        displacement = scale(displacement, 1 - hit.fraction);
        path = clip_to_planes(displacement, normals, count, &used);
    }
}

void drop_from_list(collider_list *nearby, orr_id id)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < nearby->count; i++)
        if (id == 0 || nearby->items[i]->id != id)
            nearby->items[kept++] = nearby->items[i];
    nearby->count = kept;
}

typedef struct penetrations {
    gap gaps[MAX_RECOVERY_PLANES]; // the least
    uint32_t count;
    double least;
    overlap level;
    double crate_slack;
} penetrations;

static void note_gap(void *context, const collider *c, const gap *measured)
{
    penetrations *found = context;
    // The solver rests a crate on the capsule itself. To back off from that would be to creep for ever.
    gap eased = *measured;
    eased.distance += c->kind == COLLIDER_CRATE ? found->crate_slack : 0;
    const gap *g = &eased;
    found->least = minimum(found->least, g->distance);
    if (c->kind & COLLIDERS_LEVEL)
        found->level.depth = maximum(found->level.depth, -g->distance);
    if (c->kind == COLLIDER_PLATFORM && !found->level.platform)
        found->level.platform = c->id;
    uint32_t slot = found->count;
    if (slot < MAX_RECOVERY_PLANES) {
        found->count++;
    } else {
        slot = 0;
        for (uint32_t i = 1; i < MAX_RECOVERY_PLANES; i++)
            slot = found->gaps[i].distance > found->gaps[slot].distance ? i : slot;
        if (found->gaps[slot].distance <= g->distance)
            return;
    }
    found->gaps[slot] = *g;
}

static void measure(const mover *m, uint32_t kinds, penetrations *found)
{
    capsule self = mover_capsule(m);
    found->count = 0;
    found->least = m->margin;
    found->crate_slack = CRATE_SLACK + m->margin;
    found->level = (overlap){0, 0};
    for (uint32_t i = 0; i < m->nearby.count; i++)
        if (m->nearby.items[i]->kind & kinds)
            visit_gaps(m->nearby.items[i], m->nearby.triangles, &self, m->margin, note_gap, found);
}

// The shortest push that restores every gap, or a bounded compromise if they contradict each other.
static vec3 depenetration(const penetrations *found, double margin)
{
    assert(found->count <= MAX_RECOVERY_PLANES);
    double pushes[MAX_RECOVERY_PLANES] = {0};
    vec3 push = ZERO;
    for (int iteration = 0; iteration < RECOVERY_ITERATIONS; iteration++) {
        double changed = 0;
        for (uint32_t i = 0; i < found->count; i++) {
            const gap *g = &found->gaps[i];
            double change = maximum(margin - g->distance - dot(push, g->normal), -pushes[i]);
            pushes[i] += change;
            push = add_scaled(push, g->normal, change);
            changed += magnitude(change);
        }
        if (changed < 0.01 * margin)
            break;
    }
    return push;
}

static void slide_along_level(mover *m, vec3 displacement)
{
    mover alone = *m;
    alone.nearby.count = 0;
    for (uint32_t i = 0; i < m->nearby.count; i++)
        if (m->nearby.items[i]->kind & COLLIDERS_LEVEL)
            alone.nearby.items[alone.nearby.count++] = m->nearby.items[i];
    slide_mover(&alone, displacement);
    m->position = alone.position;
}

// One who stands on triangles is within its margin of them, and to measure those gaps is slow.
static bool is_clear_on_triangles(const mover *m, uint32_t kinds, double too_near)
{
    capsule self = mover_capsule(m);
    bool has_any = false;
    for (uint32_t i = 0; i < m->nearby.count; i++)
        has_any |= has_triangles(m->nearby.items[i]->shape);
    for (uint32_t i = 0; has_any && i < m->nearby.count; i++) {
        const collider *c = m->nearby.items[i];
        if ((c->kind & kinds) &&
            !(has_triangles(c->shape) ? keeps_clear(c, m->nearby.triangles, &self, too_near)
                                      : least_gap(c, NULL, &self, m->margin) >= too_near))
            return false;
    }
    return has_any;
}

// Pushes are swept, so nothing can press a capsule through a wall. Bodies have their say first, and the
// level has the last word.
overlap recover_mover(mover *m, uint32_t kinds)
{
    penetrations found;
    double too_near = 0.49 * m->margin;
    if (is_clear_on_triangles(m, kinds, too_near))
        return (overlap){0, 0};
    for (int round = 0; round < RECOVERY_ROUNDS; round++) {
        measure(m, round < RECOVERY_ROUNDS / 2 ? kinds : COLLIDERS_LEVEL, &found);
        if (found.least >= too_near)
            return (overlap){0, 0};
        vec3 push = cap_length(depenetration(&found, m->margin), m->shape->radius);
        if (round < RECOVERY_ROUNDS / 2)
            slide_mover(m, push);
        else
            slide_along_level(m, push);
    }
    measure(m, COLLIDERS_LEVEL, &found);
    return found.level;
}
