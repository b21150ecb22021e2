#include "sim/world/scan.h"

#include <assert.h>

#include "sim/math/hints.h"
#include "sim/world/colliders.h"

static_assert(offsetof(player, position) == offsetof(fixture, position) &&
                  offsetof(body, position) == offsetof(fixture, position) &&
                  offsetof(platform, position) == offsetof(fixture, position),
              "every solid's position follows its head");

#define MOST_FROM_TREE 256 // with more statics in reach, their rows are scanned
#define TREE_MARGIN 0.02   // more than rounding, anywhere

// A capsule, ready to be met with many things.
typedef struct line {
    vec3 start, direction;
    double length, radius;
} line;

static line line_of(const capsule *c)
{
    vec3 axis = sub(c->b, c->a);
    return (line){c->a, unit_or(axis, ZERO), length(axis), c->radius};
}

static inline bool meets_ball(const line *l, vec3 center, double radius)
{
    vec3 offset = sub(center, l->start);
    offset = add_scaled(offset, l->direction, -clamp(dot(offset, l->direction), 0, l->length));
    return length_squared(offset) <= square(radius + l->radius);
}

// For a box that overlaps its bounds: the three separating axes that are left.
static inline bool may_meet_box(const line *l, const aabb *box)
{
    vec3 half = add(aabb_half(*box), splat(l->radius + TREE_MARGIN)), slope = magnitudes(l->direction);
    vec3 off = magnitudes(cross(sub(aabb_center(*box), l->start), l->direction));
    return (off.x <= half.y * slope.z + half.z * slope.y) & (off.y <= half.z * slope.x + half.x * slope.z) &
           (off.z <= half.x * slope.y + half.y * slope.x);
}

// By rising id. Returns more than MOST_FROM_TREE if there is no room for them.
static uint32_t find_in_tree(const collider_tree *t, const capsule *reach, const collider **found)
{
    line l = line_of(reach);
    aabb box = aabb_grown(capsule_bounds(reach), TREE_MARGIN);
    uint32_t stack[KEY_BITS + 1], count = 0;
    stack[0] = t->root;
    for (uint32_t depth = t->root != NO_NODE; depth > 0;) {
        uint32_t at = stack[--depth];
        const collider_node *node = &t->nodes[at];
        if (!aabb_overlaps(&node->bounds, &box) || (l.length > 0 && !may_meet_box(&l, &node->bounds)))
            continue;
        if (is_branch(at)) {
            PREFETCH(&t->nodes[node->children[0]]);
            stack[depth++] = node->children[0];
            stack[depth++] = node->children[1];
            continue;
        }
        const collider *c = &t->items[at / 2];
        if (!meets_ball(&l, c->position, c->shape->reach))
            continue;
        if (count == MOST_FROM_TREE)
            return count + 1;
        uint32_t place = count++;
        for (; place > 0 && found[place - 1]->id > c->id; place--)
            found[place] = found[place - 1];
        found[place] = c;
    }
    return count;
}

static void scan_kinds(const orr_world *world, const table *tables, uint32_t kinds, const capsule *reach,
                       collider_visitor *visit, void *context)
{
    static const table_id solid_tables[] = {TABLE_STATICS, TABLE_PLATFORMS, TABLE_PLAYERS, TABLE_BODIES};
    static const uint32_t kinds_in[] = {COLLIDER_STATIC, COLLIDER_PLATFORM, COLLIDER_PLAYER,
                                        COLLIDERS_BODIES};
    line l = line_of(reach);
    for (size_t listed = 0; listed < sizeof solid_tables / sizeof *solid_tables; listed++) {
        if (!(kinds_in[listed] & kinds))
            continue;
        table_id id = solid_tables[listed];
        const unsigned char *row = tables[id].rows;
        size_t row_size = orr_get_table(id)->record->size;
        for (uint32_t i = 0; i < tables[id].count; i++, row += row_size) {
            // No bone reaches further than its player's capsule.
            double size = definition_at(world, ((const row_head *)row)->def)->solids[0].shape.reach;
            if (!meets_ball(&l, *(const vec3 *)(row + offsetof(fixture, position)), size))
                continue;
            collider c = collider_of_row(world, id, row);
            if (c.kind & kinds)
                visit(context, &c);
        }
    }
}

void scan_solids(const orr_world *world, const table *tables, const capsule *reach, collider_visitor *visit,
                 void *context)
{
    scan_kinds(world, tables, COLLIDERS_SOLID, reach, visit, context);
}

void scan_solids_by_tree(orr_world *world, const table *tables, const capsule *reach, collider_visitor *visit,
                         void *context)
{
    sync_scenery(world, TABLE_STATICS);
    const collider *found[MOST_FROM_TREE];
    uint32_t count = find_in_tree(&world->broad.statics.tree, reach, found);
    bool has_all = count <= MOST_FROM_TREE;
    for (uint32_t i = 0; has_all && i < count; i++)
        visit(context, found[i]);
    scan_kinds(world, tables, has_all ? COLLIDERS_SOLID & ~COLLIDER_STATIC : COLLIDERS_SOLID, reach, visit,
               context);
}

uint32_t statics_to_scan(orr_world *world, const capsule *reach)
{
    uint32_t all = row_count(world, TABLE_STATICS);
    if (all <= MOST_FROM_TREE)
        return all;
    sync_scenery(world, TABLE_STATICS);
    const collider *found[MOST_FROM_TREE];
    return find_in_tree(&world->broad.statics.tree, reach, found) <= MOST_FROM_TREE ? MOST_FROM_TREE : all;
}

void scan_present(const orr_world *world, uint32_t kinds, const capsule *reach, collider_visitor *visit,
                  void *context)
{
    for (uint32_t i = 0; (kinds & COLLIDER_PLANET) && i < world->def.planet_count; i++)
        visit(context, &world->broad.planets[i]);
    scan_kinds(world, world->tables, kinds, reach, visit, context);
}
