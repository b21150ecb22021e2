#include "sim/state/definitions.h"
#include "sim/state/record.h"

#define MAX_SPAWNS 65536

static const char *const terrain_names[] = {"none", "noise", "height_map", NULL};
static const char *const place_names[] = {"anywhere", "position", "pose", "ground", NULL};

static const orr_field terrain_fields[] = {
    {CHOICE(orr_terrain_def, type, terrain_names), .help = "Where heights come from"},
    {FIELD(orr_terrain_def, height, 0, MAX_SIZE), .help = "Of the highest possible ground, above the radius"},
    {FIELD(orr_terrain_def, cell_size, 0.25, MAX_SIZE), .help = "The longest side of a grid cell"},
    {WHOLE(orr_terrain_def, seed), .help = "Picks the noise, together with the world's seed"},
    {FIELD(orr_terrain_def, octaves, 1, 16), .help = "Layers of noise, each half as wide as the last"},
    {FIELD(orr_terrain_def, wavelength, 1, 1e8), .help = "The width of the largest hills"},
    {FIELD(orr_terrain_def, roughness, 0, 1), .help = "Each octave's height as a share of the last one's"},
    {LIST(orr_terrain_def, samples, sample_count, ORR_MAX_HEIGHT_MAP_SAMPLES), .type = ORR_U16,
     .max = UINT16_MAX, .help = "A height map, row by row from the north"},
    {FIELD(orr_terrain_def, columns, 0, ORR_MAX_HEIGHT_MAP_SAMPLES), .help = "The height map's width"},
};
static const orr_record terrain_record = RECORD("terrain", orr_terrain_def, terrain_fields);

static const orr_field planet_fields[] = {
    {WITHIN(orr_planet_def, center, MAX_COORDINATE), .help = "In world axes"},
    {FIELD(orr_planet_def, radius, 0.5, 1e8), .help = "Of the bare sphere"},
    {FIELD(orr_planet_def, gravity, 0, 1000), .help = "Toward its centre, the same at any distance"},
    {FIELD(orr_planet_def, friction, 0, 100), .help = "Two frictions combine as their geometric mean"},
    {FIELD(orr_planet_def, restitution, 0, 1), .help = "The share of its speed that a hit gives back"},
    {NESTED(orr_planet_def, terrain, orr_terrain_def, terrain_record)},
};
static const orr_record planet_record = RECORD("planet", orr_planet_def, planet_fields);
const orr_planet_def default_planet = {
    .radius = 200,
    .gravity = 24,
    .friction = 0.6,
    .terrain = {.height = 8, .cell_size = 2, .octaves = 4, .wavelength = 60, .roughness = 0.45},
};

static const orr_field place_fields[] = {
    {CHOICE(orr_place, type, place_names)},
    {WITHIN(orr_place, position, MAX_COORDINATE), .help = "Of the shape's centre"},
    {WITHIN(orr_place, rotation, 1e6), .help = "A quaternion, which is normalised"},
    {FIELD(orr_place, planet, 0, ORR_MAX_PLANETS - 1)},
    {WITHIN(orr_place, lat_deg, 90), .help = "North is +Y"},
    {WITHIN(orr_place, lon_deg, 3600), .help = "0 is +Z, and east from there is +X"},
    {WITHIN(orr_place, heading_deg, 3600), .help = "Clockwise from north"},
    {WITHIN(orr_place, height, 1e8), .help = "Clearance above the ground"},
};
const orr_record place_record = RECORD("place", orr_place, place_fields);
const orr_place default_place = {.rotation = {0, 0, 0, 1}};

static const orr_field limit_fields[] = {
    {FIELD(orr_limits, players, 0, 1 << 16), .help = "Players at once"},
    {FIELD(orr_limits, cars, 0, 1 << 16), .help = "Cars at once"},
    {FIELD(orr_limits, bodies, 0, 1 << 19), .help = "Bodies, chassis and ragdolls' bones at once"},
    {FIELD(orr_limits, statics, 0, 1 << 20), .help = "Statics at once"},
    {FIELD(orr_limits, platforms, 0, 1 << 16), .help = "Platforms at once"},
    {FIELD(orr_limits, zones, 0, 1 << 16), .help = "Zones at once"},
    {FIELD(orr_limits, joints, 0, 1 << 19), .help = "Joints at once, ragdolls' included"},
    {FIELD(orr_limits, contacts, 0, 1 << 21), .help = "Touching pairs at once"},
    {FIELD(orr_limits, occupants, 0, 1 << 20), .help = "Pairs of a zone and something in it at once"},
};
static const orr_record limits_record = RECORD("limits", orr_limits, limit_fields);

static const orr_field world_fields[] = {
    {FIELD(orr_world_def, tick_rate, 10, 1000), .help = "Ticks a second"},
    {WHOLE(orr_world_def, seed), .help = "Picks every planet's noise"},
    {FIELD(orr_world_def, handover_margin, 0, 1e6),
     .help = "How much nearer another planet must be to take over"},
    {FIELD(orr_world_def, hit_speed, 0, 1e4), .help = "Contacts that close faster than this are events"},
    {FLAG(orr_world_def, sleep), .help = "Whether bodies at rest fall asleep"},
    {NESTED(orr_world_def, limits, orr_limits, limits_record)},
    {LIST(orr_world_def, planets, planet_count, ORR_MAX_PLANETS), .type = ORR_RECORD,
     .record = &planet_record},
    {LIST(orr_world_def, spawns, spawn_count, MAX_SPAWNS), .type = ORR_RECORD, .record = &place_record},
};
const orr_record world_def_record = RECORD("world", orr_world_def, world_fields);

orr_planet_def orr_default_planet_def(void)
{
    return default_planet;
}

orr_world_def orr_default_world_def(void)
{
    return (orr_world_def){
        .tick_rate = 60,
        .handover_margin = 0.2,
        .hit_speed = 3,
        .sleep = true,
        .limits = {.players = 2048,
                   .cars = 512,
                   .bodies = 8192,
                   .statics = 16384,
                   .platforms = 1024,
                   .zones = 1024,
                   .joints = 4096,
                   .contacts = 32768,
                   .occupants = 8192},
    };
}

static orr_status check_terrain(const orr_planet_def *planet, orr_error *error)
{
    const orr_terrain_def *terrain = &planet->terrain;
    if (terrain->type != ORR_TERRAIN_NONE && terrain->height > 4 * planet->radius)
        return refuse(error, ORR_INVALID, "terrain.height", "is more than four times the planet's radius");
    if (terrain->type == ORR_TERRAIN_HEIGHT_MAP && (terrain->columns == 0 || terrain->sample_count == 0 ||
                                                    terrain->sample_count % terrain->columns != 0))
        return refuse(error, ORR_INVALID, "terrain.samples", "is not one or more whole rows");
    return ORR_OK;
}

orr_status check_place(const orr_world_def *def, const orr_place *place, orr_error *error)
{
    quat q = place->rotation;
    if (place->type == ORR_PLACE_POSE && q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w < 1e-12)
        return refuse(error, ORR_INVALID, "rotation", "has no length");
    if (place->type == ORR_PLACE_GROUND && place->planet >= def->planet_count)
        return refuse(error, ORR_INVALID, "planet", "is not one of the world's");
    return ORR_OK;
}

orr_status check_world_def(const orr_world_def *def, orr_error *error)
{
    if (check_record(&world_def_record, def, error) != ORR_OK)
        return error->status;
    if (def->planet_count == 0)
        return refuse(error, ORR_INVALID, "planets", "is empty");
    for (uint32_t i = 0; i < def->planet_count; i++)
        if (check_terrain(&def->planets[i], error) != ORR_OK)
            return blame(error, "planets", i);
    for (uint32_t i = 0; i < def->spawn_count; i++)
        if (check_place(def, &def->spawns[i], error) != ORR_OK)
            return blame(error, "spawns", i);
    return ORR_OK;
}
