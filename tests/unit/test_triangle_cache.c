// A search leaves out no triangle that is near, and whatever is asked through a mover's cache of triangles
// has the same answer, bit for bit, as without it.
#include "sim/collide/sweep.h"
#include "sim/math/mix.h"
#include "sim/world/colliders.h"
#include "tests/support/hills.h"
#include "tests/support/suite.h"

// ---- Against a far wider search ----

#define MOST_VISITED 4096

typedef struct survey {
    const collider *solid;
    vec3 travel;
    double margin;
    uint32_t keys[MOST_VISITED], count, touched;
} survey;

static void note_key(void *context, const collider *c, const triangle *t)
{
    (void)c;
    survey *s = context;
    assert(s->count < MOST_VISITED);
    s->keys[s->count++] = t->key;
}

static void expect_if_near(void *context, const collider *c, const triangle *t)
{
    survey *s = context;
    for (uint32_t i = 0; i < s->count; i++) {
        if (s->keys[i] == t->key) {
            s->touched++;
            return;
        }
    }
    if (length(sub(t->corners[0], s->solid->position)) >
        3 + 2 * length(sub(t->corners[0], t->corners[1])) + 2 * length(sub(t->corners[0], t->corners[2])))
        return;
    for (int step = 0; step <= 2; step++)
        if (convex_gap((piece){s->solid, NULL}, scale(s->travel, step / 2.0), (piece){c, t}).distance <
            s->margin - 1e-6)
            ck_abort_msg("triangle %u was left out", t->key);
}

// Many lie along the edges of terrain's faces, and at their corners.
static vec3 random_direction(test_random *dice)
{
    vec3 on_cube = lowest(highest(random_in_cube(dice, -3, 3), splat(-1)), splat(1));
    return unit_or(add(on_cube, random_in_cube(dice, -0.01, 0.01)), Y_AXIS);
}

START_TEST(no_triangle_near_a_volume_is_left_out)
{
    static survey found;
    for (uint32_t seed = 0; seed < trials(24); seed++) {
        test_random dice = {seed};
        site s = open_hills(seed);
        orr_id sheet = put_sheet(&s, &dice);
        sync_colliders(s.world);
        const collider *grounds[] = {s.world->broad.planets, collider_by_id(s.world, sheet)};
        for (int trial = 0; trial < 40; trial++) {
            vec3 up = random_direction(&dice), on_planet = scale(up, surface_radius(grounds[0]->shape, up));
            shape own = trial / 2 % 2 ? box_shape(random_in_cube(&dice, 0.05, 2))
                                      : capsule_shape(random_between(&dice, 0.01, 0.5), 2);
            collider moved = {.shape = &own, .axes = axes_of(random_rotation(&dice))};
            moved.position =
                add(trial % 2 ? grounds[1]->position : on_planet, random_in_cube(&dice, -0.7, 0.7));
            found.solid = &moved;
            found.travel = random_in_cube(&dice, -0.5, 0.5);
            found.margin = random_between(&dice, 0.01, 0.2);
            found.count = 0;
            swept_volume swept;
            set_solid_volume(&swept, &moved, found.travel, found.margin);
            visit_triangles(grounds[trial % 2], &swept, NULL, note_key, &found);
            set_capsule_volume(&swept, &(capsule){moved.position, moved.position, 4}, ZERO, 0);
            visit_triangles(grounds[trial % 2], &swept, NULL, expect_if_near, &found);
        }
        close_site(&s);
    }
    ck_assert_uint_gt(found.touched, 40 * trials(24));
}
END_TEST

// ---- One search at a time ----

static uint64_t mix_vector(uint64_t hash, vec3 v)
{
    return mix(mix(mix(hash, bits_of(v.x)), bits_of(v.y)), bits_of(v.z));
}

static uint64_t mix_hit(uint64_t hash, const cast_hit *hit)
{
    return mix_vector(mix_vector(mix(hash, bits_of(hit->fraction)), hit->point), hit->normal);
}

static void mix_triangle(void *hash, const collider *c, const triangle *t)
{
    (void)c;
    *(uint64_t *)hash = mix_vector(mix(*(uint64_t *)hash, t->key), t->corners[1]);
}

static void mix_gap(void *hash, const collider *c, const gap *g)
{
    (void)c;
    *(uint64_t *)hash = mix_vector(mix(*(uint64_t *)hash, bits_of(g->distance)), g->normal);
}

typedef struct searches {
    capsule body;
    vec3 down, boom;
} searches;

static uint64_t hash_of_answers(const collider *ground, triangle_cache *cache, const searches *q)
{
    cast_hit fall = {.fraction = 1}, ray = fall, boom = fall;
    sweep_capsule_at(ground, cache, &q->body, q->down, 0.0025, &fall);
    cast_ray_at(ground, cache, q->body.a, q->down, &ray);
    sweep_capsule_at(ground, cache, &(capsule){q->body.b, q->body.b, 0.2}, q->boom, 0, &boom);
    uint64_t hash = mix_hit(mix_hit(mix_hit(0, &fall), &ray), &boom);
    swept_volume swept;
    set_capsule_volume(&swept, &q->body, q->down, 0);
    visit_triangles(ground, &swept, cache, mix_triangle, &hash);
    visit_gaps(ground, cache, &q->body, 0.05, mix_gap, &hash);
    return hash;
}

START_TEST(a_wanderers_searches_are_as_without_a_cache)
{
    uint32_t cleared[2] = {0}, searches_made = 0;
    for (uint32_t seed = 0; seed < trials(24); seed++) {
        test_random dice = {seed};
        site s = open_hills(seed);
        orr_id sheet = put_sheet(&s, &dice);
        orr_entity_def walker = orr_default_entity_def(ORR_PLAYER);
        put(&s, &walker, Y_AXIS, UNROTATED);
        sync_colliders(s.world);
        triangle_cache *cache = s.world->broad.triangles.items;
        collider *mover = s.world->broad.movers;
        const collider *planet = s.world->broad.planets,
                       *grounds[] = {planet, collider_by_id(s.world, sheet)};
        vec3 way = ZERO, boom = ZERO;
        for (int tick = 0; tick < 1000; tick++) {
            way = tick % 50 ? way : random_in_cube(&dice, -0.2, 0.2);
            boom = tick % 30 ? boom : random_in_cube(&dice, -4, 4);
            vec3 up = unit_or(add(mover->position, way), Y_AXIS);
            mover->position = scale(up, surface_radius(planet->shape, up) + random_between(&dice, 0.3, 0.9));
            mover->bounds = tight_bounds(mover);
            searches q = {capsule_at(mover->shape, mover->position, up),
                          add_scaled(random_in_cube(&dice, -0.2, 0.2), up, -0.7), add_scaled(boom, up, 1)};
            for (int i = 0; i < 2; i++)
                if (hash_of_answers(grounds[i], cache, &q) != hash_of_answers(grounds[i], NULL, &q))
                    ck_abort_msg("seed %u, tick %d, ground %d", seed, tick, i);
            capsule sphere = {q.body.b, q.body.b, 0.2};
            cleared[0] += share_under_ceiling(&cache->ceiling, planet, &cache->corners, &sphere, q.boom) < 1;
            cleared[1] += is_in_clearing(grounds[1], &cache->meshes, &sphere, q.boom);
            searches_made++;
        }
        close_site(&s);
    }
    for (int i = 0; i < 2; i++)
        ck_assert(cleared[i] > searches_made / 10 && cleared[i] < searches_made - searches_made / 50);
}
END_TEST

// On ground so rough that many sweeps end among triangles that all but tie.
START_TEST(a_ceiling_changes_no_hit_by_a_bit)
{
    orr_planet_def def = orr_default_planet_def();
    def.radius = 30;
    def.terrain.type = ORR_TERRAIN_NOISE;
    def.terrain.wavelength = 12;
    terrain hills;
    shape surface = planet_shape(&def, 1, &hills);
    collider planet = {surface.bounds, COLLIDER_PLANET, .shape = &surface, .version = 1};
    static cached_corner slots[PLAYER_CORNER_SIDE * PLAYER_CORNER_SIDE];
    triangle_cache cache = {.corners = {slots, PLAYER_CORNER_SIDE, ORR_MAX_PLANETS}};
    test_random dice = {1};
    uint32_t hits = 0;
    for (uint32_t trial = 0; trial < trials(10000); trial++) {
        vec3 up = unit_or(random_in_cube(&dice, -1, 1), Y_AXIS);
        vec3 pivot = scale(up, surface_radius(&surface, up) + random_between(&dice, 0.27, 0.5));
        vec3 level = unit_or(flatten(random_in_cube(&dice, -1, 1), up), ZERO);
        vec3 boom = scale(unit_or(add_scaled(level, up, random_between(&dice, 0.2, 0.8)), up), 3.9);
        cast_hit cached = {.fraction = 1}, fresh = cached;
        sweep_capsule_at(&planet, &cache, &(capsule){pivot, pivot, 0.25}, boom, 0, &cached);
        sweep_capsule_at(&planet, NULL, &(capsule){pivot, pivot, 0.25}, boom, 0, &fresh);
        if (cached.fraction != fresh.fraction)
            ck_abort_msg("trial %u", trial);
        hits += fresh.fraction < 1;
    }
    ck_assert_uint_gt(hits, trials(100));
}
END_TEST

// ---- Whole worlds ----

enum {
    WALKERS = 6,
    SHEETS = 5
}; // more meshes than a cache has cuts

// Returns the hash of all its ticks.
static uint64_t play(uint32_t seed, bool is_cached)
{
    test_random dice = {seed};
    site s = open_hills(seed);
    orr_id sheets[SHEETS];
    uint32_t sheet_count = seed % (SHEETS + 1);
    for (uint32_t i = 0; i < sheet_count; i++)
        sheets[i] = put_sheet(&s, &dice);
    orr_entity_def walker = orr_default_entity_def(ORR_PLAYER), vehicle = orr_default_entity_def(ORR_CAR);
    orr_entity_def crate = box_def(ORR_BODY, splat(0.8));
    orr_input inputs[WALKERS];
    for (int i = 0; i < WALKERS; i++) {
        inputs[i] = stick(put(&s, &walker, (vec3){i - 3, 4, 3}, UNROTATED), 0, 1);
        put(&s, &crate, (vec3){i - 3, 4, -4}, random_rotation(&dice));
    }
    vehicle.car.wheels = seed % 2 ? ORR_WHEEL_SWEPT : vehicle.car.wheels;
    must_apply(s.world,
               (orr_command){ORR_SEAT, inputs[0].entity, put(&s, &vehicle, (vec3){0, 4, 0}, UNROTATED)});
    if (!is_cached) {
        s.world->broad.triangles.started = 0;
        s.world->broad.triangles.items = NULL;
    }
    orr_checkpoint *saved = orr_create_checkpoint();
    uint64_t hash = 0;
    for (uint32_t tick = 0; tick < 400; tick++) {
        orr_input *input = &inputs[random_below(&dice, WALKERS)];
        if (tick % 5 == 0)
            *input = stick(input->entity, random_between(&dice, -1, 1), random_between(&dice, -0.7, 1));
        if (tick % 100 == 20)
            ck_assert_int_eq(orr_save_checkpoint(s.world, saved), ORR_OK);
        if (tick % 100 == 60)
            ck_assert_int_eq(orr_restore_checkpoint(s.world, saved), ORR_OK);
        if (tick % 25 == 10 && sheet_count) {
            orr_place place = {ORR_PLACE_POSITION, .position = from_site(&s, random_in_cube(&dice, 0, 0.7))};
            must_apply(s.world, (orr_command){ORR_TELEPORT, sheets[tick % sheet_count], .place = place});
        }
        orr_step(s.world, inputs, WALKERS);
        hash = mix(hash, orr_hash(s.world));
    }
    ck_assert_int_eq(s.world->broad.triangles.started > 0, is_cached);
    orr_destroy_checkpoint(saved);
    close_site(&s);
    return hash;
}

START_TEST(a_world_steps_as_without_caches_while_meshes_move_and_it_rolls_back)
{
    for (uint32_t seed = 0; seed < trials(12); seed++)
        ck_assert_msg(play(seed, true) == play(seed, false), "seed %u", seed);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("triangle cache", no_triangle_near_a_volume_is_left_out,
                    a_wanderers_searches_are_as_without_a_cache, a_ceiling_changes_no_hit_by_a_bit,
                    a_world_steps_as_without_caches_while_meshes_move_and_it_rolls_back);
}
