#include "sim/world/scan.h"

#include <assert.h>

#include "sim/world/colliders.h"

static_assert(offsetof(player, position) == offsetof(fixture, position) &&
                  offsetof(body, position) == offsetof(fixture, position) &&
                  offsetof(platform, position) == offsetof(fixture, position),
              "every solid's position follows its head");

static void scan_kinds(const orr_world *world, const table *tables, uint32_t kinds, const capsule *reach,
                       collider_visitor *visit, void *context)
{
    static const table_id solid_tables[] = {TABLE_STATICS, TABLE_PLATFORMS, TABLE_PLAYERS, TABLE_BODIES};
    static const uint32_t kinds_in[] = {COLLIDER_STATIC, COLLIDER_PLATFORM, COLLIDER_PLAYER,
                                        COLLIDERS_BODIES};
    vec3 axis = sub(reach->b, reach->a);
    vec3 direction = unit_or(axis, ZERO);
    double axis_length = length(axis);
    for (size_t listed = 0; listed < sizeof solid_tables / sizeof *solid_tables; listed++) {
        if (!(kinds_in[listed] & kinds))
            continue;
        table_id id = solid_tables[listed];
        const unsigned char *row = tables[id].rows;
        size_t row_size = orr_get_table(id)->record->size;
        for (uint32_t i = 0; i < tables[id].count; i++, row += row_size) {
            vec3 offset = sub(*(const vec3 *)(row + offsetof(fixture, position)), reach->a);
            offset = add_scaled(offset, direction, -clamp(dot(offset, direction), 0, axis_length));
            // No bone reaches further than its player's capsule.
            double size = definition_at(world, ((const row_head *)row)->def)->solids[0].shape.reach;
            if (length_squared(offset) > square(size + reach->radius))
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

void scan_present(const orr_world *world, uint32_t kinds, const capsule *reach, collider_visitor *visit,
                  void *context)
{
    for (uint32_t i = 0; (kinds & COLLIDER_PLANET) && i < world->def.planet_count; i++)
        visit(context, &world->broad.planets[i]);
    scan_kinds(world, world->tables, kinds, reach, visit, context);
}
