// The calls that read entities and ask about space.
#include "sim/rules/calls.h"
#include "sim/state/codec.h"
#include "sim/state/record.h"

#include "sim/world/gravity.h"
#include "sim/world/history.h"
#include "sim/world/scan.h"

// A query pays for itself, and then for each of these that it may look at.
#define QUERY_FUEL 1000
#define SOLID_FUEL 2
#define PAST_POSE_FUEL 50
#define CELL_FUEL 16
#define MAX_OVERLAPS 256

typedef struct entity_view {
    orr_id id;
    int32_t kind;
    vec3 position;
    quat rotation;
    vec3 velocity, angular_velocity;
    vec3 up;
    vec3 camera_position, camera_forward, camera_heading;
    int32_t mode;
    uint32_t grounded;
    orr_id ground, car, driver;
    uint32_t planet;
    uint32_t seat;
    orr_id carrier;
} entity_view;

#define VIEWED(member, text)                                                                                 \
    {                                                                                                        \
        WITHIN(entity_view, member, STATE_RANGE), .help = (text)                                             \
    }

static const orr_field entity_view_fields[] = {
    VIEWED(id, "0 if there is no such entity"),
    VIEWED(kind, "A player, a car, a body and so on"),
    VIEWED(position, "Of its shape's centre"),
    VIEWED(rotation, "Its own up is +Y, and its forward -Z"),
    VIEWED(velocity, "m/s"),
    VIEWED(angular_velocity, "rad/s"),
    VIEWED(up, "A player's own; for the rest, away from the nearest planet"),
    VIEWED(camera_position, "Of a player"),
    VIEWED(camera_forward, "Of a player"),
    VIEWED(camera_heading, "Of a player: level, the way that forward on the stick goes"),
    VIEWED(mode, "Of a player: walking, driving or a ragdoll"),
    VIEWED(grounded, "1 if a player stands, or a car has a wheel on the ground"),
    VIEWED(ground, "What a player stands on; 0 is a planet"),
    VIEWED(car, "That a player is in"),
    VIEWED(driver, "Of a car"),
    VIEWED(planet, "The nearest one's index"),
    VIEWED(seat, "Of a player in a car; 0 is the driver's"),
    VIEWED(carrier, "What a body is attached to"),
};
const orr_record entity_view_record = RECORD("entity", entity_view, entity_view_fields);

typedef struct hit_view {
    orr_id entity;
    uint32_t planet;
    double distance;
    vec3 position, normal;
} hit_view;

static const orr_field hit_view_fields[] = {
    {WHOLE(hit_view, entity), .help = "0 for a planet"},
    {WHOLE(hit_view, planet)},
    {WITHIN(hit_view, distance, STATE_RANGE)},
    {WITHIN(hit_view, position, STATE_RANGE)},
    {WITHIN(hit_view, normal, 1)},
};
const orr_record hit_view_record = RECORD("hit", hit_view, hit_view_fields);

static void view_player(const orr_world *world, entity_view *view)
{
    orr_player seen;
    orr_get_player(world, view->id, &seen);
    view->up = seen.up;
    view->camera_position = seen.camera_position;
    view->camera_forward = seen.camera_forward;
    view->camera_heading = seen.camera_heading;
    view->mode = seen.mode;
    view->grounded = seen.grounded;
    view->ground = seen.ground;
    view->car = seen.car;
    view->seat = seen.seat;
}

// From the state alone: orr_get_car also shows the last step's scratch.
static void view_car(const orr_world *world, entity_view *view)
{
    const car *c = find_row(world, TABLE_CARS, view->id);
    view->driver = c->driver;
    for (int i = 0; i < WHEEL_COUNT; i++)
        view->grounded |= c->wheels[i].contact;
}

static const char *read_entity(rules *r, uint64_t *values)
{
    const orr_world *world = r->world;
    orr_entity entity;
    entity_view view = {.rotation = UNROTATED};
    if (orr_get_entity(world, (orr_id)values[0], &entity)) {
        view = (entity_view){entity.id,       entity.kind,     entity.position,
                             entity.rotation, entity.velocity, entity.angular_velocity};
        view.carrier = entity.carrier;
        view.planet = nearest_planet(world, entity.position);
        view.up = unit_or(sub(entity.position, world->def.planets[view.planet].center), (vec3){0, 1, 0});
        if (entity.kind == ORR_PLAYER)
            view_player(world, &view);
        else if (entity.kind == ORR_CAR)
            view_car(world, &view);
    }
    const char *trap = write_struct(r, values + 1, &entity_view_record, &view);
    return trap ? trap : give_int(values, view.id != 0);
}

static const char *next_entity(rules *r, uint64_t *values)
{
    static const table_id tables[ORR_KIND_COUNT] = {
        [ORR_PLAYER] = TABLE_PLAYERS,     [ORR_CAR] = TABLE_CARS,   [ORR_BODY] = TABLE_BODIES,
        [ORR_STATIC] = TABLE_STATICS,     [ORR_ZONE] = TABLE_ZONES, [ORR_JOINT] = TABLE_JOINTS,
        [ORR_PLATFORM] = TABLE_PLATFORMS,
    };
    if (values[0] >= ORR_KIND_COUNT)
        return "a kind does not exist";
    table_id id = tables[values[0]];
    uint32_t row = values[1] < MAX_ID ? first_row_from(r->world, id, (orr_id)values[1] + 1) : UINT32_MAX;
    for (; row < row_count(r->world, id); row++) {
        const row_head *head = row_at(r->world, id, row);
        if (id == TABLE_CARS || definition_at(r->world, head->def)->def.kind == (int32_t)values[0])
            return give_int(values, head->id);
        if (!wasm_spend(r->instance, 2))
            return wasm_no_fuel;
    }
    return give_int(values, 0);
}

static orr_query query_of(const uint64_t *values)
{
    int32_t ticks_ago = (int32_t)values[2];
    return (orr_query){.mask = (uint32_t)values[0],
                       .ignore = (orr_id)values[1],
                       .ticks_ago = ticks_ago > 0 ? (uint32_t)ticks_ago : 0};
}

static uint64_t scan_fuel(orr_world *world, const orr_query *query, capsule reach)
{
    uint64_t solids = (uint64_t)statics_to_scan(world, &reach) + row_count(world, TABLE_PLATFORMS) +
                      row_count(world, TABLE_PLAYERS) + row_count(world, TABLE_BODIES);
    return solids * SOLID_FUEL + (uint64_t)find_past_tick(world, query->ticks_ago).count * PAST_POSE_FUEL;
}

// For the strip of cells under a sweep, on each planet that it comes near. One that is out of range does
// nothing.
static uint64_t terrain_fuel(const orr_world *world, vec3 origin, vec3 displacement, double radius)
{
    double distance = length(displacement), cells = 0;
    if (!(distance <= 2 * ORR_MAX_QUERY_DISTANCE && radius >= 0 && radius <= ORR_MAX_CAST_RADIUS))
        return 0;
    vec3 direction = unit_or(displacement, ZERO);
    for (uint32_t i = 0; i < world->def.planet_count; i++) {
        const aabb *bounds = &world->broad.planets[i].bounds;
        double reach = length(aabb_half(*bounds)) + radius, cell = world->def.planets[i].terrain.cell_size;
        vec3 offset = sub(aabb_center(*bounds), origin);
        offset = add_scaled(offset, direction, -clamp(dot(offset, direction), 0, distance));
        if (orr_terrain_cells(world, i) > 0 && length(offset) <= reach)
            cells += (minimum(distance, 2 * reach) + 2 * radius) / cell * (4 * radius / cell + 2);
    }
    return (uint64_t)cells * CELL_FUEL;
}

static const char *cast(rules *r, uint64_t *values)
{
    orr_query query = query_of(values + 7);
    vec3 origin = vector_of(values), displacement = vector_of(values + 3);
    double radius = number_of(values[6]);
    uint64_t fuel = scan_fuel(r->world, &query, (capsule){origin, add(origin, displacement), radius});
    if (!wasm_spend(r->instance, fuel + terrain_fuel(r->world, origin, displacement, radius)))
        return wasm_no_fuel;
    orr_hit hit = {0};
    bool found = orr_cast(r->world, &query, origin, displacement, radius, &hit);
    hit_view view = {hit.entity, hit.planet, hit.distance, hit.position, hit.normal};
    const char *trap = write_struct(r, values + 10, &hit_view_record, &view);
    return trap ? trap : give_int(values, found);
}

static const char *overlap(rules *r, uint64_t *values)
{
    orr_query query = query_of(values + 4);
    capsule ball = {vector_of(values), vector_of(values), number_of(values[3])};
    if (!wasm_spend(r->instance, scan_fuel(r->world, &query, ball)))
        return wasm_no_fuel;
    orr_id ids[MAX_OVERLAPS];
    uint32_t most =
        values[8] / sizeof *ids < MAX_OVERLAPS ? (uint32_t)(values[8] / sizeof *ids) : MAX_OVERLAPS;
    uint32_t found = orr_overlap(r->world, &query, ball.a, ball.radius, ids, most);
    uint32_t count = found < most ? found : most;
    byte_writer writer = {wasm_writable(r->instance, (uint32_t)values[7], count * sizeof *ids),
                          count * sizeof *ids};
    if (!writer.bytes)
        return bad_address;
    for (uint32_t i = 0; i < count; i++)
        write_unsigned(&writer, ids[i], sizeof *ids);
    return wasm_spend(r->instance, (uint64_t)found * 50) ? give_int(values, count) : wasm_no_fuel;
}

static const orr_planet_def *planet_at(const rules *r, uint64_t index)
{
    return index < r->world->def.planet_count ? &r->world->def.planets[index] : NULL;
}

static const char *planet_center(rules *r, uint64_t *values)
{
    const orr_planet_def *planet = planet_at(r, values[0]);
    if (!planet || values[1] > 2)
        return "a planet or an axis does not exist";
    return give_number(values, values[1] == 0   ? planet->center.x
                               : values[1] == 1 ? planet->center.y
                                                : planet->center.z);
}

static const char *surface_radius_at(rules *r, uint64_t *values)
{
    return planet_at(r, values[0])
               ? give_number(values, orr_surface_radius(r->world, (uint32_t)values[0], vector_of(values + 1)))
               : "a planet does not exist";
}

const rules_call view_calls[] = {
    {"read_entity", "bool", "int id, entity entity", IN_PLAY, 80, read_entity,
     "False if there is no such entity."},
    {"next_entity", "int", "int kind, int after", IN_PLAY, 20, next_entity,
     "The entity of that kind with the next id, or 0. Start after 0."},
    {"cast", "bool",
     "vector origin, vector displacement, number radius, int mask, int ignore, int ticks_ago, hit hit",
     IN_PLAY, QUERY_FUEL, cast,
     "Sweeps a sphere, or a ray if `radius` is 0, through the layers in `mask`. With `ticks_ago`, what the "
     "history "
     "holds is where it was as that tick ended."},
    {"overlap", "int", "vector center, number radius, int mask, int ignore, int ticks_ago, ids ids", IN_PLAY,
     QUERY_FUEL, overlap,
     "Writes the lowest ids of what a sphere touches, 256 at most, and gives their count."},
    {"planet_center", "number", "int planet, int axis", IN_PLAY, 4, planet_center, "One coordinate of it."},
    {"surface_radius", "number", "int planet, vector direction", IN_PLAY, 500, surface_radius_at,
     "From a planet's centre to its ground."},
    {0},
};
