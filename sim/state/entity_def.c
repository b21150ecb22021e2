#include "sim/state/constraints.h"
#include "sim/state/definitions.h"
#include "sim/state/record.h"

#define MAX_WAYPOINTS 1024
#define MAX_ACCELERATION 1e4

static const char *const kind_names[] = {"player",   "car",  "body",  "static",
                                         "platform", "zone", "joint", NULL};
static const char *const shape_names[] = {"box", "sphere", "capsule", "hull", "mesh", "compound", NULL};
static const char *const path_names[] = {"loop", "back_and_forth", "once", NULL};
static const char *const gravity_names[] = {"unchanged", "point", "direction", "axis", "none", NULL};
static const char *const joint_names[] = {"ball", "hinge", "fixed", "slider", "distance", NULL};

static const orr_field point_fields[] = {
    {WITHIN(vec3, x, MAX_SIZE)},
    {WITHIN(vec3, y, MAX_SIZE)},
    {WITHIN(vec3, z, MAX_SIZE)},
};
static const orr_record point_record = RECORD("point", vec3, point_fields);

static const orr_field triangle_fields[] = {{WHOLE(orr_triangle, corners)}};
static const orr_record triangle_record = RECORD("triangle", orr_triangle, triangle_fields);

// clang-format off
#define CONVEX_FIELDS(most_points)                                                                           \
    {CHOICE(orr_shape, type, shape_names)},                                                                  \
    {FIELD(orr_shape, size, 0, MAX_SIZE), .help = "A box's full sizes"},                                     \
    {FIELD(orr_shape, radius, 0, MAX_SIZE), .help = "Of a sphere or capsule"},                               \
    {FIELD(orr_shape, height, 0, MAX_SIZE), .help = "Of a capsule, end to end"},                             \
    {LIST(orr_shape, points, point_count, most_points), .type = ORR_RECORD, .record = &point_record}
// clang-format on

// A part's shape has no parts, so no record holds itself.
static const orr_field convex_fields[] = {CONVEX_FIELDS(ORR_MAX_HULL_POINTS)};
static const orr_record convex_record = RECORD("convex", orr_shape, convex_fields);

static const orr_field part_fields[] = {
    {NESTED(orr_part, shape, orr_shape, convex_record)},
    {WITHIN(orr_part, position, MAX_SIZE), .help = "In the entity's own axes"},
    {UNIT(orr_part, rotation)},
};
static const orr_record part_record = RECORD("part", orr_part, part_fields);
const orr_part default_part = {.rotation = {0, 0, 0, 1}};

static const orr_field shape_fields[] = {
    CONVEX_FIELDS(3 * ORR_MAX_MESH_TRIANGLES),
    {LIST(orr_shape, triangles, triangle_count, ORR_MAX_MESH_TRIANGLES), .type = ORR_RECORD,
     .record = &triangle_record},
    {LIST(orr_shape, parts, part_count, ORR_MAX_PARTS), .type = ORR_RECORD, .record = &part_record},
};
const orr_record shape_record = RECORD("shape", orr_shape, shape_fields);

static const orr_field body_fields[] = {
    {FIELD(orr_body_def, mass, 0.001, 1e7), .help = "Spread evenly through the shape"},
    {FIELD(orr_body_def, linear_damping, 0, 100), .help = "The share of its speed lost in a second"},
    {FIELD(orr_body_def, angular_damping, 0, 100), .help = "The share of its spin lost in a second"},
    {FIELD(orr_body_def, lifetime, 0, 1e6), .help = "Seconds until it despawns; 0 is never"},
};
static const orr_record body_def_record = RECORD("body", orr_body_def, body_fields);

static const orr_field waypoint_fields[] = {
    {WITHIN(orr_waypoint, position, MAX_COORDINATE), .help = "Where the platform's centre goes"},
    {FIELD(orr_waypoint, wait, 0, 1e6), .help = "Seconds that it stays there"},
    {FLAG(orr_waypoint, on_ground)},
    {FLAG(orr_waypoint, has_heading)},
    {FIELD(orr_waypoint, planet, 0, ORR_MAX_PLANETS - 1)},
    {WITHIN(orr_waypoint, lat_deg, 90)},
    {WITHIN(orr_waypoint, lon_deg, 3600)},
    {WITHIN(orr_waypoint, heading_deg, 3600)},
    {WITHIN(orr_waypoint, height, 1e8)},
};
static const orr_record waypoint_record = RECORD("waypoint", orr_waypoint, waypoint_fields);
const orr_waypoint default_waypoint = {.wait = 0};

static const orr_field platform_fields[] = {
    {LIST(orr_platform_def, waypoints, waypoint_count, MAX_WAYPOINTS), .type = ORR_RECORD,
     .record = &waypoint_record, .help = "Followed in order, in place of a velocity"},
    {FIELD(orr_platform_def, speed, 0.001, MAX_SPEED), .help = "Between waypoints"},
    {CHOICE(orr_platform_def, path, path_names), .help = "What follows the last waypoint"},
};
static const orr_record platform_def_record = RECORD("platform", orr_platform_def, platform_fields);

static const orr_field zone_fields[] = {
    {CHOICE(orr_zone_def, gravity, gravity_names), .help = "What gravity does inside"},
    {WITHIN(orr_zone_def, strength, 1000), .help = "Of that gravity; negative pushes away"},
    {WITHIN(orr_zone_def, direction, MAX_SIZE), .help = "Of that gravity or its axis, in the zone's axes"},
    {WITHIN(orr_zone_def, priority, 1e6), .help = "The highest sets gravity where zones overlap"},
    {WITHIN(orr_zone_def, launch, MAX_SPEED), .help = "The velocity given on entry, in the zone's axes"},
    {WITHIN(orr_zone_def, boost, MAX_ACCELERATION), .help = "An acceleration inside, in the zone's axes"},
};
static const orr_record zone_def_record = RECORD("zone", orr_zone_def, zone_fields);

static const orr_field joint_fields[] = {
    {CHOICE(orr_joint_def, type, joint_names), .help = "How its ends may move"},
    {FIELD(orr_joint_def, min_twist_deg, -180, 0), .help = "About the joint's own Y; -180 is no limit"},
    {FIELD(orr_joint_def, max_twist_deg, 0, 180), .help = "About the joint's own Y; 180 is no limit"},
    {FIELD(orr_joint_def, max_swing_deg, 0, 180),
     .help = "Of a ball joint, away from its Y; 180 is no limit"},
    {FIELD(orr_joint_def, friction_torque, 0, 1e9), .help = "Resists turning"},
    {FIELD(orr_joint_def, min_travel, -MAX_TRAVEL, 0), .help = "Of a slider, along its Y; -1e6 is no limit"},
    {FIELD(orr_joint_def, max_travel, 0, MAX_TRAVEL), .help = "Of a slider, along its Y; 1e6 is no limit"},
    {WITHIN(orr_joint_def, motor_speed, 1000), .help = "Of the first end: rad/s on a hinge, m/s on a slider"},
    {FIELD(orr_joint_def, motor_strength, 0, 1e12),
     .help = "The motor's most torque or force; 0 is no motor"},
    {FIELD(orr_joint_def, break_force, 0, 1e12), .help = "The force that breaks it; 0 is never"},
    {FIELD(orr_joint_def, length, 0, 1e5), .help = "Of a distance; 0 is its length when it was made"},
    {FIELD(orr_joint_def, stiffness, 0, 1e12), .help = "N/m, which makes a distance a spring; 0 is rigid"},
    {FIELD(orr_joint_def, damping, 0, 1e12), .help = "Of a spring, in newtons for each m/s"},
    {WITHIN(orr_joint_def, anchor, MAX_SIZE),
     .help = "Where a distance holds its first end, in that one's axes"},
    {WITHIN(orr_joint_def, other_anchor, MAX_SIZE),
     .help = "Likewise its second end, unless that is the world"},
    {FLAG(orr_joint_def, rope), .help = "A distance that only pulls, and may go slack"},
};
static const orr_record joint_def_record = RECORD("joint", orr_joint_def, joint_fields);

#define SHAPED_SOLIDS (1 << ORR_BODY | 1 << ORR_STATIC | 1 << ORR_PLATFORM)
#define ALL_BUT_JOINTS ((1 << ORR_JOINT) - 1)

static const orr_field entity_fields[] = {
    {CHOICE(orr_entity_def, kind, kind_names)},
    {NESTED(orr_entity_def, shape, orr_shape, shape_record),
     .kinds = SHAPED_SOLIDS | 1 << ORR_ZONE | 1 << ORR_CAR},
    {FIELD(orr_entity_def, friction, 0, 100), .kinds = SHAPED_SOLIDS | 1 << ORR_CAR | 1 << ORR_PLAYER,
     .help = "Two frictions combine as their geometric mean"},
    {FIELD(orr_entity_def, restitution, 0, 1), .kinds = SHAPED_SOLIDS | 1 << ORR_CAR,
     .help = "The share of its speed that a hit gives back; the greater of two counts"},
    {WHOLE(orr_entity_def, layer), .kinds = ALL_BUT_JOINTS, .help = "Bits: the layers that it is on"},
    {WHOLE(orr_entity_def, mask), .kinds = ALL_BUT_JOINTS, .help = "Bits: the layers that it meets"},
    {NESTED(orr_entity_def, player, orr_player_def, player_def_record), .kinds = 1 << ORR_PLAYER},
    {NESTED(orr_entity_def, camera, orr_camera_def, camera_def_record), .kinds = 1 << ORR_PLAYER},
    {NESTED(orr_entity_def, car, orr_car_def, car_def_record), .kinds = 1 << ORR_CAR},
    {NESTED(orr_entity_def, body, orr_body_def, body_def_record), .kinds = 1 << ORR_BODY},
    {NESTED(orr_entity_def, platform, orr_platform_def, platform_def_record), .kinds = 1 << ORR_PLATFORM},
    {NESTED(orr_entity_def, zone, orr_zone_def, zone_def_record), .kinds = 1 << ORR_ZONE},
    {NESTED(orr_entity_def, joint, orr_joint_def, joint_def_record), .kinds = 1 << ORR_JOINT},
};
const orr_record entity_def_record = RECORD("entity", orr_entity_def, entity_fields);

orr_status check_waypoints(const orr_world_def *world, const orr_platform_def *def, orr_error *error)
{
    for (uint32_t i = 0; i < def->waypoint_count; i++) {
        if (def->waypoints[i].on_ground && def->waypoints[i].planet >= world->planet_count) {
            refuse(error, ORR_INVALID, "planet", "is not one of the world's");
            return blame(error, "platform.waypoints", i);
        }
    }
    return ORR_OK;
}

bool has_shape(const orr_entity_def *def)
{
    return def->kind == ORR_CAR ? def->shape.type == ORR_COMPOUND : field_applies(&entity_fields[1], def);
}
