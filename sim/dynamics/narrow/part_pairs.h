// A pair with a compound in it is many pairs of convex parts.
#pragma once

#include "sim/dynamics/narrow/narrow_phase.h"

// Of one pair of entities. Only parts that lie deep inside each other come near it.
#define MAX_PART_PAIRS 2048

// `a` and `b` are the parts' indices, or 0 for what is no compound.
typedef void part_pair_visitor(void *context, const shape_pair *parts, uint32_t a, uint32_t b);

// Visits, by rising indices, the pairs of parts that may meet if the two go up to `leeway` off their path.
void visit_part_pairs(const shape_pair *whole, double leeway, part_pair_visitor *visit, void *context);

// For two bodies: gives the pair the plane of the larger compound that the other meets first, so that it
// lands on flush parts as it would on the level's. `other_center` is b's, and `room` holds the plane.
void find_part_support(shape_pair *whole, vec3 other_center, support_list *room);

static inline bool has_parts(const shape_pair *m)
{
    return is_compound(m->a->shape) || is_compound(m->b.collider->shape);
}
