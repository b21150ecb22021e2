// Each quick way of finding a gap, a hit or a neighbour, against a slow one.
#include <stdlib.h>

#include "sim/collide/mass.h"
#include "sim/collide/sweep.h"
#include "sim/collide/terrain.h"
#include "sim/world/colliders.h"
#include "tests/support/blocks.h"
#include "tests/support/busy.h"
#include "tests/support/suite.h"

static void check_hull(const vec3 *points, uint32_t count)
{
    hull *h;
    ck_assert_int_eq(build_hull(points, count, &h), ORR_OK);
    ck_assert_uint_eq(h->vertex_count + h->face_count, h->edge_count + 2);
    double furthest_out = -1;
    for (const hull_face *f = h->faces; f < h->faces + h->face_count; f++)
        for (uint32_t i = 0; i < count; i++)
            furthest_out = maximum(furthest_out, dot(f->normal, points[i]) - f->offset);
    ck_assert_double_eq_tol(furthest_out, 0, 1e-4);
    free(h);
}

START_TEST(hulls_are_closed_and_hold_their_points)
{
    test_random dice = {1};
    vec3 points[ORR_MAX_HULL_POINTS];
    for (uint32_t trial = 0; trial < 300; trial++) {
        uint32_t count = 20 + random_below(&dice, trial % 10 ? 30 : ORR_MAX_HULL_POINTS - 19);
        quat turn = random_rotation(&dice);
        // In a cube, on a sphere, and on a lattice, where many repeat or lie in one plane.
        for (uint32_t i = 0; i < count; i++) {
            vec3 v = random_in_cube(&dice, -1.5, 1.5);
            vec3 on_lattice = {floor_to_int(v.x + 0.5), floor_to_int(v.y + 0.5), floor_to_int(v.z + 0.5)};
            points[i] = rotate(turn, trial % 3 == 0 ? v : trial % 3 == 1 ? unit_or(v, X_AXIS) : on_lattice);
        }
        check_hull(points, count);
    }
    hull *flat;
    ck_assert_int_eq(build_hull((vec3[]){ZERO, X_AXIS, Y_AXIS, {1, 1, 0}}, 4, &flat), ORR_INVALID);
}
END_TEST

// One block, three times over in one place.
static site triplets(uint32_t seed, test_random *dice, const collider *blocks[MATERIAL_COUNT])
{
    site s = open_site(200, 60, seed);
    vec3 size = random_in_cube(dice, 0.1, 3);
    quat turn = random_rotation(dice);
    for (material made_of = 0; made_of < MATERIAL_COUNT; made_of++)
        put_block(&s, made_of, size, ZERO, turn);
    sync_colliders(s.world);
    for (material made_of = 0; made_of < MATERIAL_COUNT; made_of++)
        blocks[made_of] = &s.world->broad.statics.items[made_of];
    return s;
}

static void compare_materials(const collider *const *blocks, const capsule *c, vec3 path, uint32_t *hits)
{
    double gaps[MATERIAL_COUNT];
    cast_hit swept[MATERIAL_COUNT], rays[MATERIAL_COUNT];
    for (material m = 0; m < MATERIAL_COUNT; m++) {
        swept[m].fraction = rays[m].fraction = 1;
        gaps[m] = least_gap(blocks[m], NULL, c, 20);
        sweep_capsule_at(blocks[m], NULL, c, path, 0, &swept[m]);
        cast_ray_at(blocks[m], NULL, c->a, path, &rays[m]);
        if (magnitude(gaps[m] - gaps[0]) > 1e-6 || magnitude(rays[m].fraction - rays[0].fraction) > 1e-6 ||
            magnitude(swept[m].fraction - swept[0].fraction) > 1e-4)
            ck_abort_msg("material %d: gap %f, ray %f, sweep %f; as a box: %f, %f, %f", m, gaps[m],
                         rays[m].fraction, swept[m].fraction, gaps[0], rays[0].fraction, swept[0].fraction);
    }
    vec3 moved = scale(path, swept[0].fraction);
    double left = least_gap(blocks[0], NULL, &(capsule){add(c->a, moved), add(c->b, moved), c->radius}, 20);
    if (left < -1e-9 || (swept[0].fraction < 1 && left > 1e-6))
        ck_abort_msg("a sweep ended with a gap of %g", left);
    *hits += swept[0].fraction < 1;
}

START_TEST(boxes_hulls_and_meshes_give_the_same_answers)
{
    test_random dice = {2};
    uint32_t hits = 0;
    for (uint32_t seed = 0; seed < 50; seed++) {
        const collider *blocks[MATERIAL_COUNT];
        site s = triplets(seed, &dice, blocks);
        for (int i = 0; i < 200; i++) {
            vec3 a = from_site(&s, random_in_cube(&dice, -3, 3));
            vec3 b = i % 5 ? add(a, random_in_cube(&dice, -1, 1)) : a;
            capsule c = {a, b, random_between(&dice, 0.01, 0.5)};
            vec3 path = sub(from_site(&s, random_in_cube(&dice, -2, 2)), a);
            if (least_gap(blocks[AS_BOX], NULL, &c, 1) > 0.001)
                compare_materials(blocks, &c, path, &hits);
        }
        ck_assert(is_buried(blocks[AS_MESH], s.origin));
        mass_properties box = mass_of(blocks[AS_BOX]->shape, 5), hulled = mass_of(blocks[AS_HULL]->shape, 5);
        ck_assert_double_lt(
            length(sub(to_world(&box.inertia, splat(1)), to_world(&hulled.inertia, splat(1)))), 1e-9);
        close_site(&s);
    }
    ck_assert_uint_gt(hits, 2000);
}
END_TEST

static site open_terrain(double radius, uint32_t seed)
{
    orr_planet_def planet = orr_default_planet_def();
    planet.radius = radius;
    planet.terrain = (orr_terrain_def){ORR_TERRAIN_NOISE, 4, 1, seed, 4, 9, 0.5, NULL, 0, 0};
    orr_world_def def = orr_default_world_def();
    def.planets = &planet;
    def.planet_count = 1;
    return open_site_in(&def, seed);
}

// Most directions lie on the edges, corners and middles of the cube's faces, where a seam would be.
START_TEST(terrain_has_no_holes_or_seams)
{
    static const double radii[] = {6, 200, 6371000};
    test_random dice = {3};
    for (uint32_t seed = 0; seed < 3; seed++) {
        site s = open_terrain(radii[seed], seed);
        const collider *planet = &s.world->broad.planets[0];
        double lowest_height = 4, highest_height = 0;
        for (int i = 0; i < 3000; i++) {
            vec3 inside = random_in_cube(&dice, -3, 3);
            vec3 on_cube = lowest(highest(inside, splat(-1)), splat(1));
            vec3 up = unit_or(i % 10 ? on_cube : scale(unit_axis(i % 3), inside.x), Y_AXIS);
            double height = surface_radius(planet->shape, up) - radii[seed];
            cast_hit hit = {.fraction = 1};
            cast_ray_at(planet, NULL, scale(up, radii[seed] + 5), scale(up, -6), &hit);
            vec3 beside = add_scaled(up, random_in_cube(&dice, -1, 1), 1e-4 / radii[seed]);
            if (magnitude(5 - 6 * hit.fraction - height) > 1e-6 ||
                magnitude(surface_radius(planet->shape, beside) - radii[seed] - height) > 2e-3)
                ck_abort_msg("radius %.0f, direction %f %f %f", radii[seed], up.x, up.y, up.z);
            lowest_height = minimum(lowest_height, height);
            highest_height = maximum(highest_height, height);
        }
        ck_assert(lowest_height > -0.1 && highest_height <= 4 && highest_height - lowest_height > 1);
        close_site(&s);
    }
}
END_TEST

static uint32_t count_overlaps(const collider *all, uint32_t count, const collider *asker, const aabb *box)
{
    uint32_t found = 0;
    for (const collider *c = all; c < all + count; c++)
        found += c != asker && (c->kind & COLLIDERS_SOLID) && aabb_overlaps(&c->bounds, box);
    return found;
}

static void check_neighbours(orr_world *world, const collider *asker, aabb box)
{
    broad_phase *broad = &world->broad;
    collider_list cached, searched;
    find_near_mover(broad, asker, box, COLLIDERS_SOLID, &cached);
    find_nearby(broad, asker, box, COLLIDERS_SOLID, &searched);
    uint32_t count = count_overlaps(broad->planets, broad->planet_count, asker, &box) +
                     count_overlaps(broad->platforms.items, row_count(world, TABLE_PLATFORMS), asker, &box) +
                     count_overlaps(broad->movers, broad->mover_count, asker, &box);
    for (uint32_t row = 0; row < row_count(world, TABLE_STATICS); row++)
        count += count_overlaps(collider_by_id(world, world->statics[row].id), 1, asker, &box);
    bool same = cached.count == count && searched.count == count;
    for (uint32_t i = 0; same && i < count; i++)
        same = cached.items[i] == searched.items[i] &&
               (i == 0 || cached.items[i - 1]->id <= cached.items[i]->id);
    if (!same)
        ck_abort_msg("%u near %u, but found %u and %u", count, asker->id, cached.count, searched.count);
}

START_TEST(the_broad_phase_finds_what_a_full_scan_does)
{
    test_random dice = {4};
    orr_world *world = create_busy_world(2, 30);
    for (int tick = 0; tick < 300; tick++) {
        step_busy_world(world, 2);
        sync_colliders(world);
        for (const collider *c = world->broad.movers; c < world->broad.movers + world->broad.mover_count; c++)
            if (c->kind != 0)
                check_neighbours(world, c, aabb_grown(c->bounds, 4 * square(random_between(&dice, 0, 1))));
    }
    orr_destroy_world(world);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("collide", hulls_are_closed_and_hold_their_points,
                    boxes_hulls_and_meshes_give_the_same_answers, terrain_has_no_holes_or_seams,
                    the_broad_phase_finds_what_a_full_scan_does);
}
