#include "tests/support/blocks.h"

orr_id put_block(site *s, material made_of, vec3 size, vec3 position, quat rotation)
{
    static const orr_triangle sides[] = {{{0, 4, 6}}, {{0, 6, 2}}, {{1, 3, 7}}, {{1, 7, 5}},
                                         {{0, 1, 5}}, {{0, 5, 4}}, {{2, 6, 7}}, {{2, 7, 3}},
                                         {{0, 2, 3}}, {{0, 3, 1}}, {{4, 5, 7}}, {{4, 7, 6}}};
    vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] =
            scale((vec3){i & 1 ? size.x : -size.x, i & 2 ? size.y : -size.y, i & 4 ? size.z : -size.z}, 0.5);
    orr_entity_def def = box_def(ORR_STATIC, size);
    if (made_of == AS_HULL)
        def.shape = (orr_shape){.type = ORR_HULL, .points = corners, .point_count = 8};
    if (made_of == AS_MESH)
        def.shape = (orr_shape){
            .type = ORR_MESH, .points = corners, .point_count = 8, .triangles = sides, .triangle_count = 12};
    return put(s, &def, position, rotation);
}

orr_id put_ramp(site *s, material made_of, double degrees)
{
    quat slope = turn_degrees(X_AXIS, degrees);
    return put_block(s, made_of, (vec3){200, 1, 100},
                     add((vec3){0, 0, -2}, rotate(slope, (vec3){0, -0.5, -50})), slope);
}

orr_id put_walker(site *s, const orr_entity_def *def)
{
    orr_entity_def plain = orr_default_entity_def(ORR_PLAYER);
    def = def ? def : &plain;
    return put(s, def, (vec3){0, def->player.height / 2 + def->player.skin / 2, 0}, UNROTATED);
}
