// What the simulation allocates: that it stays flat, that geometry is held once, and that any allocation may
// fail.
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "sim/world/world.h"
#include "tests/support/busy.h"
#include "tests/support/site.h"
#include "tests/support/suite.h"

// ---- The linker's --wrap sends every allocation here ----

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void *__real_malloc(size_t size), *__real_calloc(size_t count, size_t size),
    *__real_realloc(void *old, size_t size);
void *__wrap_malloc(size_t size), *__wrap_calloc(size_t count, size_t size),
    *__wrap_realloc(void *old, size_t size);
void __real_free(void *block), __wrap_free(void *block);

static int64_t held_bytes;
static int until_failure; // the allocation that takes this to 0 fails

static bool fails(void)
{
    return until_failure > 0 && --until_failure == 0;
}

static void *counted(void *block)
{
    held_bytes += (int64_t)malloc_usable_size(block);
    return block;
}

void *__wrap_malloc(size_t size)
{
    return fails() ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails() ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *old, size_t size)
{
    if (fails())
        return NULL;
    held_bytes -= (int64_t)malloc_usable_size(old);
    return counted(__real_realloc(old, size));
}

void __wrap_free(void *block)
{
    held_bytes -= (int64_t)malloc_usable_size(block);
    __real_free(block);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

// ---- Geometry ----

#define SIDE 40
static vec3 points[(SIDE + 1) * (SIDE + 1)];
static orr_triangle triangles[2 * SIDE * SIDE];
#define MESH_BYTES ((int64_t)(sizeof points + sizeof triangles))

// A square of `side` cells, centred on its origin.
static orr_entity_def floor_def(orr_kind kind, uint32_t side, double cell)
{
    orr_entity_def def = orr_default_entity_def(kind);
    def.shape = (orr_shape){.type = ORR_MESH, .points = points, .triangles = triangles};
    for (uint32_t z = 0; z <= side; z++) {
        for (uint32_t x = 0; x <= side; x++) {
            uint32_t at = def.shape.point_count++;
            points[at] = (vec3){(x - side / 2.0) * cell, 0, (z - side / 2.0) * cell};
            if (x == side || z == side)
                continue;
            triangles[def.shape.triangle_count++] = (orr_triangle){{at, at + side + 1, at + 1}};
            triangles[def.shape.triangle_count++] = (orr_triangle){{at + 1, at + side + 1, at + side + 2}};
        }
    }
    return def;
}

static const orr_entity_def *def_of(const orr_world *world, orr_id id)
{
    orr_entity entity;
    ck_assert(orr_get_entity(world, id, &entity));
    return entity.def;
}

START_TEST(definitions_that_share_a_mesh_hold_it_once_in_a_world_and_in_its_image)
{
    site s = open_site(200, 60, 1);
    orr_entity_def def = floor_def(ORR_STATIC, SIDE, 1);
    orr_id first = put(&s, &def, Y_AXIS, UNROTATED), last = 0;
    int64_t bytes = held_bytes;
    size_t size = orr_save_image(s.world, NULL, 0), grown;
    for (int i = 0; i < 20; i++) {
        def.friction = 0.01 * i;
        last = put(&s, &def, Y_AXIS, UNROTATED);
    }
    ck_assert_int_lt(held_bytes - bytes, MESH_BYTES);
    void *image = save_image(s.world, &grown);
    ck_assert_int_lt(grown - size, MESH_BYTES / 4);

    orr_world *copy = orr_load_image(image, grown, NULL);
    const orr_entity_def *a = def_of(copy, first), *b = def_of(copy, last);
    ck_assert_ptr_eq(a->shape.points, b->shape.points);
    ck_assert_double_eq(b->friction, def.friction);
    ck_assert_mem_eq(b->shape.triangles, triangles, sizeof triangles);
    ck_assert_uint_eq(orr_geometry_hash(copy, &b->shape), orr_geometry_hash(NULL, &def.shape));
    free(image);
    orr_destroy_world(copy);
    close_site(&s);
}
END_TEST

START_TEST(lists_that_the_caller_has_changed_are_another_mesh)
{
    site s = open_site(200, 60, 1);
    orr_entity_def def = floor_def(ORR_STATIC, 4, 1);
    const orr_shape *first = &def_of(s.world, put(&s, &def, ZERO, UNROTATED))->shape;
    points[7].y = 1;
    const orr_shape *second = &def_of(s.world, put(&s, &def, ZERO, UNROTATED))->shape;
    def.shape = *second;
    def.shape.triangle_count--;
    const orr_shape *third = &def_of(s.world, put(&s, &def, ZERO, UNROTATED))->shape;
    ck_assert(first->points[7].y == 0 && second->points[7].y == 1 && third->triangle_count == 31);
    ck_assert_uint_ne(orr_geometry_hash(s.world, first), orr_geometry_hash(s.world, second));
    ck_assert_uint_ne(orr_geometry_hash(s.world, second), orr_geometry_hash(s.world, third));
    close_site(&s);
}
END_TEST

static uint64_t drop_crate_on(orr_world *world, const orr_entity_def *floor)
{
    orr_entity_def crate = orr_default_entity_def(ORR_BODY);
    must_apply(world, (orr_command){ORR_SPAWN, .def = floor, .place = {ORR_PLACE_POSITION, {0, 300, 0}}});
    orr_id id = must_apply(
        world, (orr_command){ORR_SPAWN, .def = &crate, .place = {ORR_PLACE_POSITION, {0, 301, 0}}});
    for (int tick = 0; tick < 60; tick++)
        orr_step(world, NULL, 0);
    orr_entity seen;
    ck_assert(orr_get_entity(world, id, &seen) && seen.position.y > 300.4);
    return orr_hash(world);
}

START_TEST(worlds_copy_no_shared_mesh_or_height_map)
{
    static uint16_t samples[256 * 128];
    orr_planet_def planet = orr_default_planet_def();
    planet.terrain = (orr_terrain_def){ORR_TERRAIN_HEIGHT_MAP, 8, 2, 0, 1, 1, 0, samples, 256 * 128, 256};
    orr_world_def def = orr_default_world_def();
    def.planets = &planet;
    def.planet_count = 1;
    orr_entity_def floor = floor_def(ORR_STATIC, SIDE, 1), twin = floor;
    orr_assets *assets = orr_create_assets();
    ck_assert_int_eq(orr_share_shape(assets, &floor.shape, NULL), ORR_OK);

    int64_t start = held_bytes;
    orr_world *alone = orr_create_world(&def, NULL);
    uint64_t hash = drop_crate_on(alone, &floor);
    int64_t own = held_bytes - start;
    orr_world *sharing = orr_create_world_sharing(&def, assets, NULL);
    ck_assert_uint_eq(drop_crate_on(sharing, &floor), hash);
    ck_assert_int_gt(own - (held_bytes - start - own), 5 * MESH_BYTES);
    ck_assert_ptr_eq(orr_get_world_def(sharing)->planets[0].terrain.samples, samples);

    // Equal lists at another address find it too.
    twin.shape = def_of(alone, 1)->shape;
    ck_assert_ptr_eq(
        def_of(sharing, must_apply(sharing, (orr_command){ORR_SPAWN, .def = &twin}))->shape.points, points);
    ck_assert_int_eq(orr_share_shape(assets, &twin.shape, NULL), ORR_OK);
    ck_assert_ptr_eq(twin.shape.points, points);

    // That it is not read again shows when it is spoiled, which a host must never do.
    points[0].x = NAN;
    floor.friction = 0.1;
    must_apply(sharing, (orr_command){ORR_RETUNE, 1, .def = &floor});
    ck_assert_uint_eq(orr_apply(alone, &(orr_command){ORR_RETUNE, 1, .def = &floor}, NULL), 0);
    orr_destroy_world(alone);
    orr_destroy_world(sharing);
    orr_destroy_assets(assets);
}
END_TEST

// ---- Collection ----

static void spawn_debris(site *s, test_random *dice)
{
    vec3 corners[] = {ZERO, X_AXIS, Y_AXIS, {0, 0, random_between(dice, 0.5, 1)}};
    orr_entity_def def = box_def(ORR_BODY, random_in_cube(dice, 0.2, 0.5));
    if (random_below(dice, 2))
        def.shape = (orr_shape){.type = ORR_HULL, .points = corners, .point_count = 4};
    def.body.lifetime = 0.05;
    put(s, &def, random_in_cube(dice, 20, 200), UNROTATED);
}

START_TEST(debris_retunes_and_new_meshes_leave_memory_flat)
{
    site s = open_site(200, 60, 1);
    test_random dice = {1};
    orr_entity_def floor = floor_def(ORR_STATIC, 10, 1);
    orr_id id = put(&s, &floor, ZERO, UNROTATED);
    int64_t most[2] = {0};
    for (int tick = 0; tick < 1500; tick++) {
        for (int i = 0; i < 4; i++)
            spawn_debris(&s, &dice);
        floor = floor_def(ORR_STATIC, 10, random_between(&dice, 1, 2));
        must_apply(s.world, (orr_command){ORR_RETUNE, id, .def = &floor});
        orr_step(s.world, NULL, 0);
        orr_collect_definitions(s.world);
        most[tick >= 100] = held_bytes > most[tick >= 100] ? held_bytes : most[tick >= 100];
    }
    // Keeping them all would take 50 MB.
    ck_assert_int_lt(most[1] - most[0], 64 << 10);
    close_site(&s);
}
END_TEST

// Enough to make the next collection a real pass.
static void add_garbage(orr_world *world, uint32_t salt)
{
    uint32_t index;
    for (int i = 0; i < 100; i++) {
        orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
        def.player.mass = 50 + i + salt / 1024.0;
        if (orr_define(world, &def, &index, NULL) != ORR_OK)
            ck_abort_msg("a definition was refused");
    }
}

static void collect_hard(orr_world *world)
{
    for (uint32_t round = 0; round < 8; round++) {
        add_garbage(world, round);
        orr_collect_definitions(world);
    }
}

START_TEST(checkpoints_and_events_keep_their_definitions)
{
    site s = open_site(200, 60, 1);
    orr_id saved = put_box(&s, splat(3), ZERO, UNROTATED);
    orr_checkpoint *checkpoint = orr_create_checkpoint();
    orr_collect_definitions(s.world);
    orr_save_checkpoint(s.world, checkpoint);
    must_apply(s.world, (orr_command){ORR_DESPAWN, saved});
    orr_id brief = put_box(&s, splat(5), ZERO, UNROTATED);
    orr_step(s.world, NULL, 0);
    orr_collect_definitions(s.world);

    // As a match does: it copies the events, clears them, and reads them after the collection.
    must_apply(s.world, (orr_command){ORR_DESPAWN, brief});
    uint32_t count;
    const orr_entity_def *reported = orr_events(s.world, &count)->def;
    orr_clear_events(s.world);
    add_garbage(s.world, 0);
    orr_collect_definitions(s.world);
    ck_assert_ptr_eq(orr_get_definition(s.world, 1), reported);

    collect_hard(s.world);
    ck_assert(!orr_get_definition(s.world, 1) || orr_get_definition(s.world, 1)->kind == ORR_PLAYER);
    orr_restore_checkpoint(s.world, checkpoint);
    ck_assert_double_eq(def_of(s.world, saved)->shape.size.x, 3);
    close_site(&s);
    orr_destroy_checkpoint(checkpoint);
}
END_TEST

START_TEST(a_world_keeps_the_meshes_of_its_image)
{
    site s = open_site(200, 60, 1);
    orr_entity_def lift = floor_def(ORR_PLATFORM, 2, 1);
    orr_id id = put(&s, &lift, ZERO, UNROTATED);
    size_t size;
    void *image = save_image(s.world, &size);
    orr_world *copy = orr_load_image(image, size, NULL);
    must_apply(copy, (orr_command){ORR_DESPAWN, id});
    orr_clear_events(copy);
    collect_hard(copy);
    ck_assert_uint_eq(orr_definition_hash(copy, 0), orr_definition_hash(s.world, 0));
    free(image);
    orr_destroy_world(copy);
    close_site(&s);
}
END_TEST

static void send_scenery(orr_world *from, orr_predictor *to, orr_id id)
{
    unsigned char patch[1 << 14];
    size_t size = orr_export_scenery(from, &(orr_scenery_change){id}, 1, patch, sizeof patch);
    ck_assert_int_eq(orr_import_scenery(orr_predicted_world(to), patch, size, NULL), ORR_OK);
}

static void reconcile(orr_world *from, orr_predictor *to, orr_id own)
{
    unsigned char exported[1 << 14];
    size_t size = orr_export_entity(from, own, 4, exported, sizeof exported);
    ck_assert_int_eq(orr_reconcile(to, 0, exported, size, NULL, NULL), ORR_OK);
}

START_TEST(a_predictor_frees_what_has_gone_and_keeps_the_mesh_of_a_far_platform)
{
    site s = open_site(200, 60, 1);
    orr_entity_def walker = orr_default_entity_def(ORR_PLAYER);
    orr_id own = put(&s, &walker, Y_AXIS, UNROTATED);
    size_t size;
    void *image = save_image(s.world, &size);
    orr_predictor *predictor = orr_create_level_predictor(image, size, own, NULL);
    orr_entity_def lift = floor_def(ORR_PLATFORM, 2, 1);
    orr_id far = put(&s, &lift, (vec3){0, 90, 0}, UNROTATED);
    send_scenery(s.world, predictor, far);

    int64_t most[2] = {0};
    for (int tick = 0; tick < 600; tick++) {
        walker.player.mass = 50 + tick / 16.0;
        must_apply(s.world, (orr_command){ORR_RETUNE, own, .def = &walker});
        lift = floor_def(ORR_PLATFORM, 6, 1 + tick / 1024.0);
        orr_id brief = put(&s, &lift, (vec3){0, 50, 0}, UNROTATED);
        send_scenery(s.world, predictor, brief);
        must_apply(s.world, (orr_command){ORR_DESPAWN, brief});
        send_scenery(s.world, predictor, brief);
        orr_step(s.world, NULL, 0);
        orr_collect_definitions(s.world);
        reconcile(s.world, predictor, own);
        most[tick >= 100] = held_bytes > most[tick >= 100] ? held_bytes : most[tick >= 100];
    }
    ck_assert_int_lt(most[1] - most[0], 64 << 10);

    orr_entity near;
    orr_get_entity(s.world, own, &near);
    must_apply(s.world, (orr_command){ORR_TELEPORT, far, .place = {ORR_PLACE_POSITION, near.position}});
    reconcile(s.world, predictor, own);
    ck_assert_uint_eq(def_of(orr_predicted_world(predictor), far)->shape.triangle_count, 8);
    free(image);
    orr_destroy_predictor(predictor);
    close_site(&s);
}
END_TEST

START_TEST(collecting_changes_no_result_even_across_rollbacks)
{
    for (uint32_t seed = 0; seed < 2; seed++) {
        orr_world *plain = create_busy_world(seed, 8), *collected = create_busy_world(seed, 8);
        orr_checkpoint *checkpoint = orr_create_checkpoint();
        mallopt(M_PERTURB, 0x5a);
        for (uint32_t tick = 0; tick < trials(300); tick++) {
            orr_save_checkpoint(collected, checkpoint);
            for (uint32_t ahead = 0; ahead < tick % 4; ahead++) {
                step_busy_world(collected, seed + 1000 + tick);
                add_garbage(collected, 4 * tick + ahead);
                orr_collect_definitions(collected);
            }
            orr_restore_checkpoint(collected, checkpoint);
            orr_collect_definitions(collected);
            step_busy_world(plain, seed);
            step_busy_world(collected, seed);
            ck_assert_uint_eq(orr_hash(plain), orr_hash(collected));
        }
        ck_assert_ptr_null(orr_get_definition(collected, 1000));
        size_t size, other_size;
        void *image = save_image(plain, &size), *other = save_image(collected, &other_size);
        ck_assert(size == other_size && memcmp(image, other, size) == 0);
        free(image);
        free(other);
        orr_destroy_checkpoint(checkpoint);
        orr_destroy_world(plain);
        orr_destroy_world(collected);
    }
}
END_TEST

// ---- Running out ----

static orr_world *world;
static orr_checkpoint *checkpoint;
static unsigned char bytes[1 << 17], export[1 << 16];
static size_t image_size, export_size;

static orr_status create(orr_error *error)
{
    orr_world *made = orr_create_world(orr_get_world_def(world), error);
    orr_destroy_world(made);
    return made ? ORR_OK : error->status;
}

static orr_status share(orr_error *error)
{
    orr_entity_def def = floor_def(ORR_STATIC, 3, 1);
    orr_assets *assets = orr_create_assets();
    orr_status status = assets ? orr_share_shape(assets, &def.shape, error) : ORR_NO_MEMORY;
    orr_destroy_assets(assets);
    return status;
}

static orr_status spawn_mesh_on_a_path(orr_error *error)
{
    orr_entity_def def = floor_def(ORR_PLATFORM, 3, 1);
    def.platform.waypoints = &(orr_waypoint){{0, 90, 0}, 0};
    def.platform.waypoint_count = 1;
    return orr_apply(world, &(orr_command){ORR_SPAWN, .def = &def}, error) ? ORR_OK : error->status;
}

static orr_status retune_to_a_hull(orr_error *error)
{
    orr_entity_def def = orr_default_entity_def(ORR_BODY);
    def.shape =
        (orr_shape){.type = ORR_HULL, .points = (vec3[]){ZERO, X_AXIS, Y_AXIS, Z_AXIS}, .point_count = 4};
    orr_command retune = {ORR_RETUNE, .def = &def};
    orr_list_entities(world, ORR_BODY, &retune.entity, 1);
    return orr_apply(world, &retune, error) ? ORR_OK : error->status;
}

// Enough for the events and the store to grow.
// It touches nothing, so the retunes that come before a failure wake nothing.
static orr_id lone_static;

static orr_status retune_many_times(orr_error *error)
{
    orr_entity_def def = orr_default_entity_def(ORR_STATIC);
    orr_command retune = {ORR_RETUNE, lone_static, .def = &def};
    for (int i = 0; i < 300; i++) {
        def.friction = i / 300.0;
        if (!orr_apply(world, &retune, error))
            return error->status;
    }
    return ORR_OK;
}

static orr_status save(orr_error *error)
{
    (void)error;
    return orr_save_image(world, NULL, 0) ? ORR_OK : ORR_NO_MEMORY;
}

static orr_status load(orr_error *error)
{
    orr_world *made = orr_load_image(bytes, image_size, error);
    orr_destroy_world(made);
    return made ? ORR_OK : error->status;
}

static orr_status import(orr_error *error)
{
    return orr_import_entity(world, export, export_size, error);
}

// A far platform, as it is sent to a world that has never met it.
static unsigned char scenery[1 << 12];
static size_t scenery_size;

static orr_status import_scenery(orr_error *error)
{
    return orr_import_scenery(world, scenery, scenery_size, error);
}

static orr_status predict(orr_error *error)
{
    orr_predictor *made = orr_create_predictor(bytes, image_size, 1, error);
    orr_destroy_predictor(made);
    return made ? ORR_OK : error->status;
}

static orr_status overwrite_checkpoint(orr_error *error)
{
    (void)error;
    return orr_save_checkpoint(world, checkpoint);
}

static const struct {
    const char *name;
    orr_status (*run)(orr_error *error);
} operations[] = {
#define OPERATION(run)                                                                                       \
    {                                                                                                        \
#run, run                                                                                            \
    }
    OPERATION(create),
    OPERATION(share),
    OPERATION(spawn_mesh_on_a_path),
    OPERATION(retune_to_a_hull),
    OPERATION(retune_many_times),
    OPERATION(save),
    OPERATION(load),
    OPERATION(import),
    OPERATION(import_scenery),
    OPERATION(predict),
    OPERATION(overwrite_checkpoint),
};

// Returns false once the operation makes fewer allocations than that.
static bool fail_allocation(size_t operation, int failing)
{
    int64_t start = held_bytes;
    world = orr_load_image(bytes, image_size, NULL);
    checkpoint = orr_create_checkpoint();
    orr_save_checkpoint(world, checkpoint);
    uint64_t saved = orr_hash(world);
    orr_step(world, NULL, 0);
    export_size = orr_export_entity(world, 1, 4, export, sizeof export);
    uint64_t hash = orr_hash(world);

    orr_error error = {0};
    until_failure = failing;
    orr_status status = operations[operation].run(&error);
    bool failed = until_failure == 0;
    until_failure = 0;
    bool sound = status == (failed ? ORR_NO_MEMORY : ORR_OK);
    if (failed) {
        sound &= orr_hash(world) == hash;
        sound &= orr_restore_checkpoint(world, checkpoint) == ORR_OK && orr_hash(world) == saved;
        sound &= operations[operation].run(&error) == ORR_OK;
    }
    orr_step(world, NULL, 0);
    orr_destroy_checkpoint(checkpoint);
    orr_destroy_world(world);
    if (!sound || held_bytes != start)
        ck_abort_msg("%s, allocation %d: status %d, %ld bytes lost", operations[operation].name, failing,
                     status, (long)(held_bytes - start));
    return failed;
}

START_TEST(any_allocation_may_fail_and_nothing_changes_or_leaks)
{
    world = create_busy_world(0, 2);
    orr_entity_def block = orr_default_entity_def(ORR_STATIC);
    lone_static = must_apply(world, (orr_command){ORR_SPAWN, .def = &block,
                                                  .place = {ORR_PLACE_POSITION, .position = {0, -99, 0}}});
    image_size = orr_save_image(world, bytes, sizeof bytes);
    orr_entity_def lift = floor_def(ORR_PLATFORM, 2, 3);
    orr_scenery_change change = {must_apply(world, (orr_command){ORR_SPAWN, .def = &lift})};
    scenery_size = orr_export_scenery(world, &change, 1, scenery, sizeof scenery);
    orr_destroy_world(world);
    for (size_t operation = 0; operation < sizeof operations / sizeof *operations; operation++) {
        int failing = 1;
        while (fail_allocation(operation, failing))
            failing++;
        ck_assert_msg(failing > 1, "%s allocates nothing", operations[operation].name);
    }
}
END_TEST

START_TEST(a_step_allocates_nothing)
{
    world = create_busy_world(0, 16);
    until_failure = 1;
    for (int tick = 0; tick < 200; tick++)
        orr_step(world, NULL, 0);
    int left = until_failure;
    until_failure = 0;
    ck_assert_int_eq(left, 1);
    orr_destroy_world(world);
}
END_TEST

START_TEST(a_predictor_of_the_present_keeps_every_definition)
{
    site s = open_site(200, 60, 1);
    orr_entity_def walker = orr_default_entity_def(ORR_PLAYER);
    orr_id own = put(&s, &walker, Y_AXIS, UNROTATED);
    size_t size;
    void *image = save_image(s.world, &size);
    orr_predictor *predictor = orr_create_predictor(image, size, own, NULL);
    orr_world *predicted = orr_predicted_world(predictor);
    const orr_entity_def *first = def_of(predicted, own);
    for (int i = 0; i < 300; i++) {
        walker.player.mass = 200 + i;
        must_apply(s.world, (orr_command){ORR_RETUNE, own, .def = &walker});
        reconcile(s.world, predictor, own);
    }
    ck_assert_ptr_nonnull(orr_get_definition(predicted, 300));
    ck_assert_double_eq(first->player.mass, orr_default_entity_def(ORR_PLAYER).player.mass);
    free(image);
    orr_destroy_predictor(predictor);
    close_site(&s);
}
END_TEST

START_TEST(a_world_knows_no_checkpoint_until_it_collects_and_keeps_their_definitions)
{
    site s = open_site(200, 60, 1);
    orr_id saved = put_box(&s, splat(3), ZERO, UNROTATED);
    checkpoint = orr_create_checkpoint();
    orr_save_checkpoint(s.world, checkpoint);
    ck_assert_ptr_null(s.world->checkpoints); // so another thread may destroy it
    must_apply(s.world, (orr_command){ORR_DESPAWN, saved});
    orr_clear_events(s.world);
    collect_hard(s.world);
    ck_assert_int_eq(orr_restore_checkpoint(s.world, checkpoint), ORR_OK);
    ck_assert_double_eq(def_of(s.world, saved)->shape.size.x, 3);
    orr_destroy_checkpoint(checkpoint);
    close_site(&s);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("memory", definitions_that_share_a_mesh_hold_it_once_in_a_world_and_in_its_image,
                    lists_that_the_caller_has_changed_are_another_mesh,
                    worlds_copy_no_shared_mesh_or_height_map, debris_retunes_and_new_meshes_leave_memory_flat,
                    checkpoints_and_events_keep_their_definitions, a_world_keeps_the_meshes_of_its_image,
                    a_predictor_frees_what_has_gone_and_keeps_the_mesh_of_a_far_platform,
                    collecting_changes_no_result_even_across_rollbacks,
                    any_allocation_may_fail_and_nothing_changes_or_leaks, a_step_allocates_nothing,
                    a_predictor_of_the_present_keeps_every_definition,
                    a_world_knows_no_checkpoint_until_it_collects_and_keeps_their_definitions);
}
