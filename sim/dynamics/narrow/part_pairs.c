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

typedef struct support_search {
    const collider *held;
    double soonest;
    support_list *found;
} support_search;

static void try_supports(void *context, const shape_pair *m, uint32_t a, uint32_t b)
{
    (void)a;
    (void)b;
    support_search *s = context;
    patch p[MAX_PATCHES];
    if (find_patches(m, NULL, p) == 0)
        return;
    const patch_point *nearest = p->points;
    for (const patch_point *each = p->points; each < p->points + p->count; each++)
        nearest = each->gap < nearest->gap ? each : nearest;
    support_plane plane = {p->normal, add_scaled(nearest->position, p->normal, p->closed - nearest->gap),
                           dot(m->travel, p->normal)};
    // What it rests on comes first.
    double time =
        nearest->gap <= m->graze ? nearest->gap - m->graze : nearest->gap / maximum(-plane.rise, 1e-9);
    if (time >= s->soonest)
        return;
    double height =
        dot(sub(s->held->position, plane.point), p->normal) - extent_along(s->held, negate(p->normal));
    if (height < minimum(nearest->gap, 0) - m->graze)
        return;
    s->soonest = time;
    *s->found = (support_list){1, {plane}};
}

void find_part_support(shape_pair *whole, vec3 other_center, support_list *room)
{
    const collider *a = whole->a, *b = whole->b.collider;
    if (length_squared(whole->travel) <= square(whole->graze))
        return;
    bool on_a = !is_compound(b->shape) || (is_compound(a->shape) && a->shape->reach > b->shape->reach);
    shape_pair swapped = {b, {a, NULL}, other_center, negate(whole->travel), whole->margin, whole->graze};
    support_search s = {on_a ? b : a, DBL_MAX, room};
    visit_part_pairs(on_a ? &swapped : whole, 0, try_supports, &s);
    if (s.soonest < DBL_MAX) {
        whole->supports = room;
        whole->supports_b = on_a;
    }
}
