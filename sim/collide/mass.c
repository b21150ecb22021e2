#include "sim/collide/mass.h"

#include "sim/collide/compound.h"

static mat3 diagonal(vec3 v)
{
    return (mat3){{v.x, 0, 0}, {0, v.y, 0}, {0, 0, v.z}};
}

// sum + weight · v vᵀ
static mat3 add_outer_product(mat3 sum, vec3 v, double weight)
{
    return (mat3){add_scaled(sum.x, v, weight * v.x), add_scaled(sum.y, v, weight * v.y),
                  add_scaled(sum.z, v, weight * v.z)};
}

static mat3 inverse_symmetric(mat3 m)
{
    double factor = 1 / dot(m.x, cross(m.y, m.z));
    return (mat3){scale(cross(m.y, m.z), factor), scale(cross(m.z, m.x), factor),
                  scale(cross(m.x, m.y), factor)};
}

// These four give the inertia of one kilogram.

static mat3 box_inertia(vec3 half)
{
    vec3 squares = {square(half.x), square(half.y), square(half.z)};
    return diagonal(
        scale((vec3){squares.y + squares.z, squares.x + squares.z, squares.x + squares.y}, 1.0 / 3));
}

static mat3 capsule_inertia(double radius, double half_length)
{
    double caps = 2 * radius / (2 * radius + 3 * half_length); // their share of the volume
    double tube = 1 - caps;
    double along = square(radius) * (tube / 2 + caps * 0.4);
    double across = tube * (square(radius) / 4 + square(half_length) / 3) +
                    caps * (0.4 * square(radius) + square(half_length) + 0.75 * half_length * radius);
    return diagonal((vec3){across, along, across});
}

// Sums the tetrahedra between one vertex and a fan of triangles on each face.
static mat3 hull_inertia(const hull *h, vec3 *center)
{
    vec3 apex = h->vertices[0];
    double volume = 0;
    vec3 moment = ZERO;
    mat3 spread = diagonal(ZERO);
    for (const hull_face *face = h->faces; face < h->faces + h->face_count; face++) {
        const uint16_t *corners = &h->corners[face->first];
        for (uint32_t i = 2; i < face->count; i++) {
            vec3 a = sub(h->vertices[corners[0]], apex);
            vec3 b = sub(h->vertices[corners[i - 1]], apex);
            vec3 c = sub(h->vertices[corners[i]], apex);
            vec3 terms[] = {add(add(a, b), c), a, b, c};
            double part = dot(a, cross(b, c)) / 6;
            volume += part;
            moment = add_scaled(moment, terms[0], part / 4);
            for (int term = 0; term < 4; term++)
                spread = add_outer_product(spread, terms[term], part / 20);
        }
    }
    vec3 offset = scale(moment, 1 / volume);
    *center = add(apex, offset);
    spread = add_outer_product(spread, offset, -volume);
    mat3 trace = diagonal(splat(spread.x.x + spread.y.y + spread.z.z));
    return (mat3){scale(sub(trace.x, spread.x), 1 / volume), scale(sub(trace.y, spread.y), 1 / volume),
                  scale(sub(trace.z, spread.z), 1 / volume)};
}

// Turns each part's inertia into the compound's axes, and moves it by the parallel axis theorem.
static mat3 compound_inertia(const compound *c, vec3 *center)
{
    *center = ZERO;
    for (const compound_part *p = c->parts; p < c->parts + c->count; p++)
        *center = add_scaled(*center, add(p->position, to_world(&p->axes, p->centroid)),
                             volume_of(&p->shape) / c->volume);
    mat3 sum = diagonal(ZERO);
    for (const compound_part *p = c->parts; p < c->parts + c->count; p++) {
        double share = volume_of(&p->shape) / c->volume;
        mat3 own = mass_of(&p->shape, share).inertia;
        vec3 arm = sub(add(p->position, to_world(&p->axes, p->centroid)), *center);
        vec3 *columns[] = {&sum.x, &sum.y, &sum.z};
        for (int i = 0; i < 3; i++) {
            vec3 turned = to_world(&p->axes, to_world(&own, to_local(&p->axes, unit_axis(i))));
            *columns[i] = add_scaled(add(*columns[i], turned), cross(arm, cross(unit_axis(i), arm)), share);
        }
    }
    return sum;
}

mass_properties mass_of(const shape *s, double mass)
{
    mass_properties properties = {.mass = mass, .inverse_mass = 1 / mass};
    mat3 unit = s->type == ORR_BOX    ? box_inertia(s->half)
                : s->type == ORR_HULL ? hull_inertia(s->hull, &properties.center)
                : is_compound(s)      ? compound_inertia(s->compound, &properties.center)
                                      : capsule_inertia(s->radius, s->half_length);
    properties.inertia = (mat3){scale(unit.x, mass), scale(unit.y, mass), scale(unit.z, mass)};
    properties.inverse_inertia = inverse_symmetric(properties.inertia);
    return properties;
}

double volume_of(const shape *s)
{
    if (is_round(s))
        return PI * square(s->radius) * (2 * s->half_length + s->radius * 4 / 3);
    if (s->type == ORR_BOX)
        return 8 * s->half.x * s->half.y * s->half.z;
    return s->type == ORR_HULL ? s->hull->volume : is_compound(s) ? s->compound->volume : 0;
}

double inner_radius(const shape *s, vec3 center)
{
    if (is_round(s))
        return s->radius;
    if (s->type == ORR_BOX) {
        vec3 room = sub(s->half, magnitudes(center));
        return maximum(minimum(room.x, minimum(room.y, room.z)), 0);
    }
    if (is_compound(s))
        return s->compound->parts[s->compound->thickest].inner_radius;
    double least = DBL_MAX;
    for (uint32_t i = 0; i < s->hull->face_count; i++)
        least = minimum(least, s->hull->faces[i].offset - dot(s->hull->faces[i].normal, center));
    return maximum(least, 0);
}
