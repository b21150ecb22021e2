#include "sim/dynamics/narrow/part_pairs.h"

#include "sim/collide/compound.h"

void visit_part_pairs(const shape_pair *whole, double leeway, part_pair_visitor *visit, void *context)
{
    const collider *other = whole->b.collider;
    double margin = whole->margin + leeway;
    aabb reached = aabb_grown(aabb_swept(tight_bounds(other), negate(whole->travel)), margin);
    uint32_t visited = 0;
    for (part_walk a = walk_parts(whole->a, reached); visited < MAX_PART_PAIRS && next_part(&a);) {
        shape_pair m = *whole;
        m.a = &a.part;
        collider before;
        if (a.part.shape->is_part)
            m.center = point_to_world(&a.part, as_part(a.part.shape)->centroid);
        if (a.part.shape->is_part && whole->before) {
            before = part_collider(whole->before, a.next - 1);
            m.before = &before;
        }
        aabb path = aabb_grown(aabb_swept(tight_bounds(&a.part), m.travel), margin);
        for (part_walk b = walk_parts(other, path); visited < MAX_PART_PAIRS && next_part(&b); visited++) {
            m.b.collider = &b.part;
            visit(context, &m, a.next - 1, b.next - 1);
        }
    }
}
