// Shapes made of convex parts. Each part is met as a collider of its own, with the whole one's id and kind.
#pragma once

#include "sim/collide/shape.h"

typedef struct compound_part {
    shape shape; // first, so that a part's collider leads here
    vec3 position;
    mat3 axes;
    vec3 centroid;       // in its own axes
    double inner_radius; // about that
} compound_part;

typedef struct compound {
    uint32_t count;
    uint32_t thickest; // the part with the greatest inner radius
    double volume;     // where parts overlap, it counts twice
    aabb *bounds;      // by part, in the compound's axes
    compound_part parts[];
} compound;

orr_status build_compound(const orr_shape *def, shape *built, orr_error *error);
void release_compound(compound *c);

static inline const compound_part *as_part(const shape *s)
{
    return (const compound_part *)s;
}

collider part_collider(const collider *whole, uint32_t index);

// Steps through the parts that may overlap a box, by rising index. What is not a compound is its own only
// part.
typedef struct part_walk {
    const collider *whole;
    aabb box;      // in the whole one's axes
    uint32_t next; // one past the index of `part`
    collider part;
} part_walk;

part_walk walk_parts(const collider *whole, aabb box);
bool next_part(part_walk *walk);
