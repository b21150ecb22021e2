// Passes every struct of release 0.1.0 to the library or takes it from there, and prints what it sees. Arrays
// have several items, so that a wrong stride shows.
#include <inttypes.h>
#include <orrery.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT_OF(array) (uint32_t)(sizeof(array) / sizeof *(array))

static orr_error error;

static void show(const char *label, orr_vec3 v)
{
    printf("%s %a %a %a\n", label, v.x, v.y, v.z);
}

static void require(bool done, const char *what)
{
    if (done)
        return;
    printf("%s failed: %s %s\n", what, error.field, error.reason);
    exit(1);
}

static orr_id spawn(orr_world *world, const orr_entity_def *def, double lon_deg, double height)
{
    orr_command command = {.type = ORR_SPAWN, .def = def, .velocity = {0, 0.25, 0}};
    command.place = (orr_place){ORR_PLACE_GROUND, .planet = 1, .lon_deg = lon_deg, .height = height};
    orr_id id = orr_apply(world, &command, &error);
    require(id, "spawn");
    return id;
}

static void count_phase(void *user, const char *phase)
{
    *(int *)user += phase != NULL;
}

static orr_world *make_world(void)
{
    orr_planet_def planets[] = {orr_default_planet_def(), orr_default_planet_def()};
    planets[0].center.x = 900;
    planets[1].radius = 80;
    planets[1].terrain.type = ORR_TERRAIN_NOISE;
    planets[1].terrain.height = 0.5;
    orr_place spawns[] = {{ORR_PLACE_GROUND, .planet = 1}, {ORR_PLACE_GROUND, .planet = 1, .lon_deg = 3}};
    orr_world_def def = orr_default_world_def();
    def.planets = planets;
    def.planet_count = COUNT_OF(planets);
    def.spawns = spawns;
    def.spawn_count = COUNT_OF(spawns);
    def.limits.occupants = 77;
    orr_world *world = orr_create_world(&def, &error);
    require(world, "create");
    const orr_world_def *held = orr_get_world_def(world);
    printf("%g %g %u %u\n", held->planets[1].terrain.height, held->spawns[1].lon_deg, held->limits.occupants,
           orr_terrain_cells(world, 1));
    return world;
}

// Players 1 and 2, car 3, body 4, platform 5, zone 6 and joint 7.
static void populate(orr_world *world)
{
    orr_entity_def player = orr_default_entity_def(ORR_PLAYER), car = orr_default_entity_def(ORR_CAR),
                   body = orr_default_entity_def(ORR_BODY), platform = orr_default_entity_def(ORR_PLATFORM),
                   zone = orr_default_entity_def(ORR_ZONE), joint = orr_default_entity_def(ORR_JOINT);
    player.camera.offset.z = 7;
    for (int i = 0; i < 2; i++)
        require(orr_apply(world, &(orr_command){.type = ORR_SPAWN, .def = &player}, &error), "join");
    car.car.air_righting = !car.car.air_righting;
    spawn(world, &car, 20, 0.2);
    orr_vec3 points[] = {{-1, 0, -1}, {1, 0, -1}, {0, 0, 1}, {0, 1, 0}};
    body.shape = (orr_shape){ORR_HULL, .points = points, .point_count = COUNT_OF(points)};
    body.body.mass = 31;
    spawn(world, &body, 40, 0.1);
    orr_waypoint path[] = {{{0, 99, 0}, 1}, {{5, 99, 0}, 2}};
    platform.platform.waypoints = path;
    platform.platform.waypoint_count = COUNT_OF(path);
    spawn(world, &platform, 60, 3);
    zone.zone.boost.y = 1;
    spawn(world, &zone, 0, 0);
    orr_command pin = {
        .type = ORR_SPAWN, .entity = 4, .def = &joint, .place = {ORR_PLACE_POSITION, {50, 0, 62}}};
    require(orr_apply(world, &pin, &error), "joint");
    body.body.mass = -1;
    uint32_t index = 0;
    printf("%d %s\n", orr_define(world, &body, &index, &error), error.field);
    require(orr_define(world, &car, &index, &error) == ORR_OK, "define");
    printf("%d\n", orr_get_definition(world, index)->car.air_righting);
}

static void play(orr_world *world)
{
    for (int tick = 0; tick < 40; tick++) {
        orr_input inputs[] = {{1, {0, 1000}, .buttons = 1 << 9}, {2, {500, 0}, {300, 0}, .buttons = 1 << 10}};
        orr_step(world, inputs, COUNT_OF(inputs));
        uint32_t count;
        for (const orr_event *event = orr_events(world, &count); count--; event++)
            printf("event %d %u %a %u\n", event->type, event->entity, event->amount,
                   event->def ? event->def->mask : 0);
    }
    orr_command fall = {.type = ORR_KNOCK_DOWN, .entity = 2, .vector = {0, 90, 0}, .hold = true};
    require(orr_apply(world, &fall, &error), "knock_down");
    orr_step(world, NULL, 0);
    orr_step(world, NULL, 0);
}

static void look(orr_world *world)
{
    orr_entity one, two, platform;
    orr_player player;
    orr_car car;
    orr_bone bones[ORR_BONE_COUNT];
    require(orr_get_entity(world, 1, &one) && orr_get_entity(world, 2, &two) &&
                orr_get_entity(world, 5, &platform) && orr_get_player(world, 1, &player) &&
                orr_get_car(world, 3, &car) && orr_get_bones(world, 2, bones),
            "reading");
    printf("%d %g %g\n", one.def == two.def, one.def->camera.offset.z,
           platform.def->platform.waypoints[1].wait);
    show("camera", player.camera_position);
    show("hub", car.wheels[3].hub);
    show(bones[ORR_BONE_COUNT - 1].name, bones[ORR_BONE_COUNT - 1].position);
    orr_standing_bones(&one.def->player, bones);
    show("standing", bones[ORR_BONE_COUNT - 1].position);
    orr_contact_point contacts[2];
    require(orr_list_contacts(world, contacts, 2) >= 2, "contacts");
    show("contact", contacts[1].position);

    orr_query query = orr_default_query();
    orr_hit hit;
    orr_id ids[4] = {0};
    query.ignore = 1;
    require(orr_cast(world, &query, one.position, (orr_vec3){0, 0, -9}, 0.1, &hit), "cast");
    show("normal", hit.normal);
    printf("%u ", orr_overlap(world, &query, one.position, 30, ids, 4));
    printf("%u %a\n", ids[0], orr_surface_radius(world, 1, one.position));

    const orr_record *record = orr_describe(ORR_DESCRIBE_ENTITY_DEF);
    for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++)
        if (field->offset == offsetof(orr_entity_def, friction))
            printf("%s %g\n", field->name, *(const double *)((const char *)one.def + field->offset));
}

static void predict(orr_world *world)
{
    static char image[1 << 20], exported[1 << 16];
    size_t size = orr_save_image(world, image, sizeof image);
    orr_world *copy = orr_load_image(image, size, &error);
    require(copy && orr_hash(copy) == orr_hash(world), "load");
    orr_destroy_world(copy);
    orr_predictor *predictor = orr_create_predictor(image, size, 1, &error);
    require(predictor, "predictor");
    for (uint32_t seq = 1; seq < 4; seq++) {
        orr_input input = {1, {1000, 0}};
        orr_vec3 correction;
        orr_entity seen;
        orr_predict(predictor, seq, &input);
        orr_step(world, &input, 1);
        size_t exported_size = orr_export_entity(world, 1, 10, exported, sizeof exported);
        require(orr_reconcile(predictor, seq, exported, exported_size, &correction, &error) == ORR_OK &&
                    orr_get_entity(orr_predicted_world(predictor), 1, &seen),
                "reconcile");
        show("predicted", seen.position);
        require(orr_reload_predictor(predictor, image, size, &error) == ORR_OK, "reload");
    }
    orr_destroy_predictor(predictor);
}

int main(void)
{
    int phases = 0;
    orr_world *world = make_world();
    orr_set_host(world, (orr_host){.mark_phase = count_phase, .user = &phases});
    populate(world);
    play(world);
    look(world);
    predict(world);
    printf("%d phases, tick %" PRIu64 ", hash %016" PRIx64 "\n", phases, orr_tick(world), orr_hash(world));
    orr_destroy_world(world);
}
