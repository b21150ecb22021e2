// Tells the edges that are inside the level from those on its surface. Jolt's internal edge removal does so
// by the vertices that faces share; planes do it between colliders too, and for parts that run into each
// other.
#include "sim/dynamics/narrow/pairs.h"

// Directions whose cosine is under this belong to different faces.
#define OTHER_FACE 0.7

static double height_over(const support_plane *s, vec3 point)
{
    return dot(sub(point, s->point), s->normal);
}

bool support_hides(const support_plane *s, const patch *p, double graze)
{
    for (const patch_point *point = p->points; point < p->points + p->count; point++)
        if (height_over(s, add_scaled(point->position, p->normal, p->closed - point->gap)) > graze)
            return false;
    return dot(p->normal, s->normal) < SAME_NORMAL;
}

bool is_under_supports(const shape_pair *m, const patch *p)
{
    patch swapped;
    if (m->supports_b) {
        swapped = *p;
        swap_sides(&swapped);
        p = &swapped;
    }
    for (uint32_t i = 0; m->supports && i < m->supports->count; i++)
        if (support_hides(&m->supports->items[i], p, m->graze))
            return true;
    return false;
}

// Whether b has a face that looks much this way and rises out of the support, as a ramp does from a floor.
static bool find_open_face(const shape_pair *m, const support_plane *s, vec3 direction, vec3 *normal)
{
    polygon face;
    face_toward(m->b, direction, &face);
    *normal = face.normal;
    for (uint32_t i = 0; i < face.count; i++)
        if (height_over(s, face.corners[i]) > m->graze)
            return dot(face.normal, direction) > OTHER_FACE;
    return false;
}

bool is_on_inner_edge(const shape_pair *m, vec3 whole_travel, const patch *found, vec3 *surface_normal)
{
    if (!has_faces(m->b) || dot(whole_travel, found->normal) >= 0)
        return false;
    for (const support_plane *s = m->supports->items; s < m->supports->items + m->supports->count; s++) {
        bool moves_apart = magnitude(dot(whole_travel, s->normal) - s->rise) > m->graze;
        if (moves_apart || !support_hides(s, found, m->graze))
            continue;
        if (!find_open_face(m, s, found->normal, surface_normal) &&
            !find_open_face(m, s, s->normal, surface_normal))
            *surface_normal = s->normal;
        if (dot(*surface_normal, found->normal) < SAME_NORMAL)
            return true;
    }
    return false;
}
