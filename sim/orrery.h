// Orrery's simulation: players, cameras, cars, crates and ragdolls on spherical worlds.
//
// The same definitions, commands and inputs give the same bits on every machine. The library has no I/O,
// clock, globals or threads. One world is used by one thread at a time.
//
// Metres, seconds, kilograms, newtons; radians unless a name ends in _deg. Right-handed: an entity's own up
// is +Y, its forward -Z and its right +X. Start every definition from its orr_default_ function, so that
// fields added later get their defaults.
#ifndef ORRERY_H
#define ORRERY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define ORR_API __attribute__((visibility("default")))
#else
#define ORR_API
#endif

// C++ has anonymous structs only as an extension.
#ifdef __GNUC__
#define ORR_ANONYMOUS __extension__
#else
#define ORR_ANONYMOUS
#endif

#define ORR_VERSION "0.2.0"

// Rises whenever the same inputs would give other bits.
#define ORR_PHYSICS_REVISION 2

// Those of the library that is loaded, which may be newer than this header.
ORR_API const char *orr_version(void);
ORR_API uint32_t orr_physics_revision(void);

// ---- Basics ---------------------------------------------------------------------------------------------

typedef struct orr_vec3 {
    double x, y, z;
} orr_vec3;

typedef struct orr_quat {
    double x, y, z, w;
} orr_quat;

// Ids rise from 1 and are never reused. 0 is nobody, or a planet where something was touched.
typedef uint32_t orr_id;

typedef struct orr_world orr_world;

typedef enum orr_status {
    ORR_OK,
    ORR_INVALID,    // a value is out of range, or bytes are malformed
    ORR_NO_ENTITY,  // no entity has that id
    ORR_WRONG_KIND, // the entity's kind or mode does not take that command
    ORR_FULL,       // one of orr_limits is reached
    ORR_BLOCKED,    // the seat is taken, or there is no room
    ORR_STALE,      // an exported entity comes from a world with other statics or zones
    ORR_OTHER_REVISION,
    ORR_NO_MEMORY,
} orr_status;

// Every orr_error parameter may be NULL.
typedef struct orr_error {
    orr_status status;
    char field[96];     // a path such as "player.jump_speeds[1]", or empty
    const char *reason; // a static phrase such as "is out of range"
} orr_error;

// NULL if this build computes what every other does, else a static sentence that names the fault.
ORR_API const char *orr_selftest(void);

// ---- Entity definitions ---------------------------------------------------------------------------------
// A definition is what an entity is, apart from where it is. The world copies it, lists included.
// Ranges and one-line descriptions are in the field tables: see orr_describe.

typedef enum orr_kind {
    ORR_PLAYER,
    ORR_CAR,
    ORR_BODY, // dynamic
    ORR_STATIC,
    ORR_PLATFORM, // moved, never pushed
    ORR_ZONE,     // reports entry and exit, and may act on what is inside
    ORR_JOINT,    // holds two entities together at its position
    ORR_KIND_COUNT,
} orr_kind;

typedef enum orr_shape_type {
    ORR_BOX,
    ORR_SPHERE,
    ORR_CAPSULE,  // along its own Y
    ORR_HULL,     // the convex hull of `points`
    ORR_MESH,     // statics and platforms only
    ORR_COMPOUND, // `parts`, fixed to each other
} orr_shape_type;

#define ORR_MAX_HULL_POINTS 256
#define ORR_MAX_PARTS 256
#define ORR_MAX_MESH_TRIANGLES 2000000

typedef struct orr_triangle {
    uint32_t corners[3]; // indices of points, counter-clockwise from outside
} orr_triangle;

typedef struct orr_shape {
    int32_t type;  // orr_shape_type
    orr_vec3 size; // box: full sizes
    double radius; // sphere, capsule
    double height; // capsule: end to end
    const orr_vec3 *points;
    uint32_t point_count;
    const orr_triangle *triangles; // mesh; those with no area are ignored
    uint32_t triangle_count;
    const struct orr_part *parts; // compound
    uint32_t part_count;
} orr_shape;

// Parts share their entity's mass by volume, and may overlap.
typedef struct orr_part {
    orr_shape shape;   // a box, sphere, capsule or hull
    orr_vec3 position; // in the entity's own axes, as is `rotation`
    orr_quat rotation; // {0, 0, 0, 1} for none
} orr_part;

typedef enum orr_facing {
    ORR_FACE_TRAVEL,
    ORR_FACE_CAMERA,
    ORR_FACE_FIXED,
} orr_facing;

typedef struct orr_player_def {
    double radius, height;
    double move_speed, acceleration, deceleration;
    double jump_speeds[2]; // a speed of 0 turns that jump off
    double step_height, max_slope_deg, skin;
    double push_force, mass;
    double coyote_time, jump_buffer_time;
    double air_control; // the share of `acceleration` that works in the air
    double max_fall_speed;
    int32_t facing;          // orr_facing
    double turn_rate_deg;    // a second, of the body about up
    double up_turn_rate_deg; // a second, of up itself when gravity changes hands
    double knock_down_speed; // a car that closes faster than this makes a ragdoll
} orr_player_def;

typedef struct orr_camera_def {
    orr_vec3 offset, driving_offset; // from the capsule's centre or the seat, in the rig's axes
    double min_pitch_deg, max_pitch_deg;
    double radius;      // of the sphere that is kept out of ground and walls; 0 turns that off
    double ease_speed;  // at which it moves back out
    double follow_rate; // a second: how fast its heading swings behind a moving car
} orr_camera_def;

typedef enum orr_driven_wheels {
    ORR_DRIVE_ALL,
    ORR_DRIVE_FRONT,
    ORR_DRIVE_REAR,
} orr_driven_wheels;

typedef enum orr_differential {
    ORR_DIFFERENTIAL_OPEN,
    ORR_DIFFERENTIAL_LIMITED_SLIP,
} orr_differential;

typedef enum orr_wheel_probe {
    ORR_WHEEL_RAY,
    ORR_WHEEL_SWEPT,
} orr_wheel_probe;

#define ORR_MAX_SEATS 16

typedef struct orr_car_def {
    double mass;
    orr_vec3 size;           // of the chassis box
    orr_vec3 center_of_mass; // from the chassis's centre
    double track, wheelbase, wheel_radius, wheel_mass;
    double anchor_height; // of a fully compressed wheel's hub, from the chassis's centre
    double stiffness, damping, travel;
    double anti_roll[2]; // N/m: front, rear
    double tire_friction;
    double peak_slip_deg, peak_slip_ratio; // where grip peaks, across and along
    double sliding_grip;                   // the share of the peak that is left in a full slide
    double stability; // 0 to 1: how far the rear tyres are favoured, so that it doesn't spin
    double drive_torque, top_speed, reverse_speed;
    double brake_torque, brake_bias, handbrake_torque;
    double max_steer_deg, steer_rate_deg;
    double steer_half_speed; // the speed at which the steering's reach is halved
    int32_t driven_wheels;   // orr_driven_wheels
    int32_t differential;    // orr_differential
    double torque_bias;      // limited slip: the most that one wheel gets, as a multiple of the other's
    double drag;             // N per (m/s)²
    double rolling_resistance;
    int32_t wheels; // orr_wheel_probe
    bool anti_lock, traction_control;
    bool air_righting;
    const orr_vec3 *seats; // from the chassis's centre, the driver's first; with none, one at the centre
    uint32_t seat_count;
} orr_car_def;

typedef struct orr_body_def {
    double mass;
    double linear_damping, angular_damping;
    double lifetime; // 0 is for ever
} orr_body_def;

typedef struct orr_waypoint {
    orr_vec3 position;
    double wait;
    // With `on_ground`, these replace `position`, as in an ORR_PLACE_GROUND. The platform goes there round
    // the planet and upright, and turns to `heading_deg` on the way if it `has_heading`.
    bool on_ground, has_heading;
    uint32_t planet;
    double lat_deg, lon_deg, heading_deg, height;
} orr_waypoint;

typedef enum orr_path_mode {
    ORR_PATH_LOOP,
    ORR_PATH_BACK_AND_FORTH,
    ORR_PATH_ONCE,
} orr_path_mode;

// With no waypoints a platform keeps its velocities. With some, it heads for the first from where it is.
typedef struct orr_platform_def {
    const orr_waypoint *waypoints;
    uint32_t waypoint_count;
    double speed;
    int32_t path; // orr_path_mode
} orr_platform_def;

typedef enum orr_gravity_type {
    ORR_GRAVITY_UNCHANGED,
    ORR_GRAVITY_POINT,     // toward the zone's centre
    ORR_GRAVITY_DIRECTION, // along `direction`
    ORR_GRAVITY_AXIS,      // toward the line through the zone's centre along `direction`
    ORR_GRAVITY_NONE,
} orr_gravity_type;

// A zone holds the players, cars and bodies that touch it, and sets gravity for those whose centres are
// in it. Vectors are in its own axes.
typedef struct orr_zone_def {
    int32_t gravity; // orr_gravity_type
    double strength; // negative pushes away, for the inside of a sphere or a tube
    orr_vec3 direction;
    int32_t priority; // the highest sets gravity; on a tie, the lowest id
    orr_vec3 launch;  // unless zero, the velocity given on entry
    orr_vec3 boost;   // an acceleration while inside
} orr_zone_def;

typedef enum orr_joint_type {
    ORR_JOINT_BALL,  // swings within a cone about the joint's own Y, and twists about it
    ORR_JOINT_HINGE, // only twists
    ORR_JOINT_FIXED,
    ORR_JOINT_SLIDER,   // only moves along the joint's own Y
    ORR_JOINT_DISTANCE, // a rod, rope or spring; its place counts only where an end is the world
} orr_joint_type;

// Angles count from the pose in which the joint was made. ±180° is no limit.
typedef struct orr_joint_def {
    int32_t type; // orr_joint_type
    double min_twist_deg, max_twist_deg, max_swing_deg;
    double friction_torque;
    double min_travel, max_travel; // of a slider; ±1e6 is no limit
    double motor_speed;            // of the first end: rad/s on a hinge, m/s on a slider
    double motor_strength;         // N·m or N; 0 is no motor
    double break_force;            // 0 is never
    // Of a distance
    double length;                 // 0 is its length when it was made
    double stiffness, damping;     // a stiffness of 0 is rigid
    orr_vec3 anchor, other_anchor; // from each end's centre, in its own axes
    bool rope;                     // it only pulls
} orr_joint_def;

typedef struct orr_entity_def {
    int32_t kind;    // orr_kind, which picks the member of the union
    orr_shape shape; // players take theirs from their tuning, as do cars unless this is a compound
    double friction, restitution;
    // Two things meet if each one's layer shares a bit with the other's mask. Planets meet everything.
    uint32_t layer, mask;
    ORR_ANONYMOUS union {
        struct {
            orr_player_def player;
            orr_camera_def camera;
        };
        orr_car_def car;
        orr_body_def body;
        orr_platform_def platform;
        orr_zone_def zone;
        orr_joint_def joint;
    };
} orr_entity_def;

ORR_API orr_entity_def orr_default_entity_def(orr_kind kind);

// ---- Worlds ---------------------------------------------------------------------------------------------

typedef enum orr_terrain_type {
    ORR_TERRAIN_NONE,
    ORR_TERRAIN_NOISE,
    ORR_TERRAIN_HEIGHT_MAP,
} orr_terrain_type;

#define ORR_MAX_HEIGHT_MAP_SAMPLES (4096 * 2048)

// Terrain lies between the planet's radius and `height` above it.
typedef struct orr_terrain_def {
    int32_t type; // orr_terrain_type
    double height;
    double cell_size; // the longest side of a grid cell
    uint32_t seed, octaves;
    double wavelength; // of the largest hills
    double roughness;  // each octave's height as a share of the last one's
    // Equirectangular: rows run north to south, columns from longitude -180° eastward.
    const uint16_t *samples;
    uint32_t sample_count, columns;
} orr_terrain_def;

typedef struct orr_planet_def {
    orr_vec3 center;
    double radius, gravity, friction, restitution;
    orr_terrain_def terrain;
} orr_planet_def;

typedef enum orr_place_type {
    ORR_PLACE_ANYWHERE, // the next of the world's spawns, or else a free spot near the first north pole
    ORR_PLACE_POSITION, // players and cars stand upright facing -Z; the rest are unrotated
    ORR_PLACE_POSE,     // position and rotation
    ORR_PLACE_GROUND,   // resting upright on a planet's surface
} orr_place_type;

typedef struct orr_place {
    int32_t type; // orr_place_type
    orr_vec3 position;
    orr_quat rotation;
    uint32_t planet; // an index
    double lat_deg, lon_deg, heading_deg, height;
} orr_place;

// Pools are reserved when the world is made, so that a step allocates nothing. Cars count as bodies too,
// and a ragdoll takes ORR_BONE_COUNT bodies and one joint fewer.
typedef struct orr_limits {
    uint32_t players, cars, bodies, statics, platforms, zones, joints;
    uint32_t contacts;  // touching pairs
    uint32_t occupants; // pairs of a zone and something in it
} orr_limits;

#define ORR_MAX_PLANETS 256

typedef struct orr_world_def {
    uint32_t tick_rate;
    uint32_t seed;
    double handover_margin; // how much nearer another planet's surface must be to take over
    double hit_speed;       // contacts that close faster than this are events
    bool sleep;
    orr_limits limits;
    const orr_planet_def *planets;
    uint32_t planet_count;
    const orr_place *spawns;
    uint32_t spawn_count;
} orr_world_def;

ORR_API orr_planet_def orr_default_planet_def(void);
ORR_API orr_world_def orr_default_world_def(void);

// NULL on failure.
ORR_API orr_world *orr_create_world(const orr_world_def *def, orr_error *error);
ORR_API void orr_destroy_world(orr_world *world);
ORR_API const orr_world_def *orr_get_world_def(const orr_world *world);

// Hulls and meshes, ready for collision, that any number of worlds on any threads use with no copy of their
// own. Fill it before the first such world is made, and destroy it after the last.
typedef struct orr_assets orr_assets;

ORR_API orr_assets *orr_create_assets(void);
ORR_API void orr_destroy_assets(orr_assets *assets);
// Adds a hull or mesh, whose lists are borrowed and must stay as they are. If there is an equal one already,
// points `shape` to its lists instead. Other shapes are left alone.
ORR_API orr_status orr_share_shape(orr_assets *assets, orr_shape *shape, orr_error *error);
// Unless `assets` is NULL, the world borrows it and the lists of `def` too, height maps included.
ORR_API orr_world *orr_create_world_sharing(const orr_world_def *def, const orr_assets *assets,
                                            orr_error *error);

// Of a hull's or mesh's points and triangles, the same on every machine; 0 for other shapes. It takes
// constant time for lists that `world` (which may be NULL) or its assets hold, and so does spawning with
// those.
ORR_API uint64_t orr_geometry_hash(const orr_world *world, const orr_shape *shape);

#define ORR_MAX_HULL_TRIANGLES (2 * ORR_MAX_HULL_POINTS - 4)

// The surface that a hull of these points collides with: three indices for each triangle, counter-clockwise
// from outside. ORR_INVALID if there are too many points, or they enclose no volume.
ORR_API orr_status orr_triangulate_hull(const orr_vec3 *points, uint32_t point_count,
                                        uint32_t corners[3 * ORR_MAX_HULL_TRIANGLES],
                                        uint32_t *triangle_count);

// A world keeps every definition that it has met, up to ORR_MAX_DEFINITIONS, unless the host calls this. Call
// it after each step: it lifts that limit and, when enough has been added to be worth a pass, frees those
// that no entity or checkpoint has and that no event or orr_define has given since the call before. Their
// addresses and indices are used again. It changes no result.
ORR_API void orr_collect_definitions(orr_world *world);

// What the caller lends to a step. Neither member changes a result, and either may be NULL.
typedef void orr_task(void *context, uint32_t begin, uint32_t end);
typedef struct orr_host {
    // Runs `task` over ranges that cover 0..count exactly once, on any threads, and returns when all are
    // done. Ranges shorter than `grain` are not worth a thread.
    void (*parallel_for)(void *user, orr_task *task, void *context, uint32_t count, uint32_t grain);
    // Called with a static name as each phase begins, and with NULL when the step ends.
    void (*mark_phase)(void *user, const char *phase);
    void *user;
} orr_host;

ORR_API void orr_set_host(orr_world *world, orr_host host);

// ---- Commands and steps ---------------------------------------------------------------------------------

// Inputs are integers so that every machine and log agrees on them.
#define ORR_MOVE_STEPS 1000   // for a full stick or pedal
#define ORR_LOOK_STEPS 100000 // in a radian, and in an aim's unit length

enum {
    ORR_BUTTON_JUMP = 1 << 0,
    ORR_BUTTON_INTERACT = 1 << 1,
    ORR_BUTTON_HANDBRAKE = 1 << 2,
    ORR_FIRST_GAME_BUTTON_BIT = 8, // presses of bits 8 to 23 mean nothing here and become events
    ORR_GAME_BUTTON_COUNT = 16,
};

#define ORR_AXIS_COUNT 8

typedef struct orr_input {
    orr_id entity;
    int32_t move[2]; // right, forward; in a car, steer right and throttle
    int32_t look[2]; // turn right, look up
    int32_t aim[3];  // unless zero, a world direction that replaces `look`
    int32_t brake;
    uint32_t buttons; // held
    uint32_t lag;     // how many ticks old the world was that the player saw; only rules read it
    int32_t
        axes[ORR_AXIS_COUNT]; // the game's own, each within ORR_MOVE_STEPS either way; only rules read them
} orr_input;

typedef enum orr_command_type {
    ORR_SPAWN,    // def, place, velocity, angular_velocity; a joint ties `entity` to `other` (0: the world)
    ORR_DESPAWN,  // entity
    ORR_TELEPORT, // entity, place; clears velocity. ORR_PLACE_POSITION keeps its heading.
    ORR_IMPULSE,  // entity, vector (N·s), at `point` if has_point
    ORR_SET_VELOCITY, // entity, velocity, angular_velocity
    ORR_DISPLACE,     // entity: a walking player, swept by `vector` over `ticks`
    ORR_KNOCK_DOWN,   // entity, vector (N·s); with `hold` it stays down until ORR_GET_UP
    ORR_GET_UP,       // entity
    ORR_SEAT,         // entity: a player, into the car `other`, or out with 0
    ORR_RETUNE,       // entity, def of the same kind
    ORR_INPUT,        // entity: a player, who holds `input` in every tick for which orr_step is given none
    ORR_ATTACH,       // entity: a body, carried by `other` at `vector` and `place.rotation` in its axes
    ORR_DETACH,       // entity: a carried body, which keeps its velocity
} orr_command_type;

// Start from zeroes.
typedef struct orr_command {
    int32_t type; // orr_command_type
    orr_id entity, other;
    const orr_entity_def *def;
    orr_place place;
    orr_vec3 velocity, angular_velocity;
    orr_vec3 vector, point;
    uint32_t ticks;
    bool has_point, hold;
    orr_input input; // its own `entity` is ignored
} orr_command;

// Applies a command between steps; it belongs to the tick that the next step makes. Returns the id of the
// entity that it made or acted on, or 0 if it was refused, in which case no state has changed.
ORR_API orr_id orr_apply(orr_world *world, const orr_command *command, orr_error *error);

// For a new round in a new world. Once that has its first entities, it takes the tick and the host of the
// earlier one, and will give out none of the ids that either has given.
ORR_API void orr_take_over(orr_world *world, const orr_world *earlier);
// An ORR_SPAWN under an id that nothing in this world has, for an entity that goes on from another. It is
// refused once the world has stepped with rules.
ORR_API orr_id orr_spawn_as(orr_world *world, const orr_command *command, orr_id id, orr_error *error);

// Makes the next tick. Inputs come in any order, at most one a player; a player with none holds what
// ORR_INPUT last gave it, or else nothing. Values past their range are clamped, and other ids are ignored.
ORR_API void orr_step(orr_world *world, const orr_input *inputs, uint32_t input_count);

// What ORR_INPUT last gave a player. False if it has been given none.
ORR_API bool orr_get_held_input(const orr_world *world, orr_id player, orr_input *input);

ORR_API uint64_t orr_tick(const orr_world *world);

// ---- Events ---------------------------------------------------------------------------------------------

typedef enum orr_event_type {
    ORR_EVENT_SPAWN,        // def, position, rotation; vector: velocity
    ORR_EVENT_DESPAWN,      // def
    ORR_EVENT_TELEPORT,     // def, position, rotation
    ORR_EVENT_RETUNE,       // def
    ORR_EVENT_ZONE_ENTER,   // other: the zone
    ORR_EVENT_ZONE_EXIT,    // other: the zone
    ORR_EVENT_HIT,          // other, position; vector: the normal, toward `entity`; amount: closing speed
    ORR_EVENT_CRUSHED,      // other: the platform; position: where the player was put
    ORR_EVENT_KNOCK_DOWN,   // other: the car that did it, or 0
    ORR_EVENT_GET_UP,       //
    ORR_EVENT_CAR_ENTER,    // other: the car
    ORR_EVENT_CAR_EXIT,     // other: the car
    ORR_EVENT_EXIT_REFUSED, // other: the car
    ORR_EVENT_BUTTON,       // amount: which game button, from 0; position: the player's; vector: its aim
    ORR_EVENT_GAME,         // the rules' own: rule_event, name, other, amount, vector, text
    ORR_EVENT_PRINT,        // name: the hook; text; the first `amount` numbers of `vector`, which may be NaN
    ORR_EVENT_TRAP,         // name: the hook; text: the function, and what went wrong
    ORR_EVENT_REQUEST,      // text: a command for the host, as JSON
    ORR_EVENT_JOINT_BREAK,  // other: its first end; position; amount: the force. Its despawn follows.
    ORR_EVENT_RELEASE,      // as ORR_EVENT_BUTTON, when it comes up: see orr_report_releases
} orr_event_type;

typedef struct orr_event {
    int32_t type; // orr_event_type
    orr_id entity, other;
    const orr_entity_def *def;
    orr_vec3 position, vector;
    orr_quat rotation;
    double amount;
    uint32_t rule_event; // an index for orr_get_rule_event
    const char *name;    // of a spawn by the rules, its template's; or NULL
    const char *text;    // UTF-8, or NULL
    orr_vec3 camera;     // of a button or release: where the player's camera is
} orr_event;

// What the last step and the commands before it caused, in order. Valid until the world next changes.
// Before the first step, what the commands so far caused.
ORR_API const orr_event *orr_events(const orr_world *world, uint32_t *count);

// Whether they include ORR_EVENT_RELEASE, which at first they don't. Rules hear it either way.
ORR_API void orr_report_releases(orr_world *world, bool report);

// Forgets them, so that building the first state is not reported as part of the first tick.
ORR_API void orr_clear_events(orr_world *world);

// ---- Reading a world ------------------------------------------------------------------------------------

typedef struct orr_entity {
    orr_id id;
    int32_t kind;              // orr_kind
    const orr_entity_def *def; // lives as long as the world, or until collected; equal ones share an address
    orr_vec3 position;         // of the shape's centre
    orr_quat rotation;
    orr_vec3 velocity, angular_velocity;
    bool asleep;
    orr_id joined[2]; // a joint's two ends
    orr_id carrier;   // of an attached body
} orr_entity;

typedef enum orr_mode {
    ORR_WALKING,
    ORR_DRIVING,
    ORR_RAGDOLL,
} orr_mode;

typedef struct orr_player {
    int32_t mode; // orr_mode
    bool grounded;
    orr_id ground; // what it stands on
    orr_id car;    // what it sits in
    orr_vec3 up;
    orr_vec3 camera_position, camera_forward;
    orr_vec3 camera_heading; // level: at right angles to up
    double camera_pitch;
    uint32_t seat; // of its car: 0 is the driver's. A passenger's mode is ORR_DRIVING too.
} orr_player;

typedef struct orr_wheel {
    bool contact;
    double compression; // from full droop
    double load;
    double force[2];    // the tyre's on the car: forward, right
    double grip;        // the radius of the friction circle
    double steer, spin; // angles: to the right, and rolling forward
    double spin_rate;
    orr_vec3 hub;        // in the chassis's axes
    orr_vec3 ray_origin; // these four are in world axes, as the solver saw them
    orr_vec3 ray_end, normal, forward;
} orr_wheel;

typedef struct orr_car {
    orr_id driver;
    orr_wheel wheels[4];                  // front left, front right, rear left, rear right
    orr_id passengers[ORR_MAX_SEATS - 1]; // in seats 1 and up, or 0
} orr_car;

#define ORR_BONE_COUNT 11

// A capsule along its own Y. The pelvis is first.
typedef struct orr_bone {
    const char *name;
    double radius, height;
    orr_vec3 position;
    orr_quat rotation;
} orr_bone;

// Writes up to `capacity` ids in rising order, and returns how many there are.
ORR_API uint32_t orr_list_entities(const orr_world *world, orr_kind kind, orr_id *ids, uint32_t capacity);

// Each is false if there is no such entity of that kind.
ORR_API bool orr_get_entity(const orr_world *world, orr_id id, orr_entity *entity);
ORR_API bool orr_get_player(const orr_world *world, orr_id id, orr_player *player);
ORR_API bool orr_get_car(const orr_world *world, orr_id id, orr_car *car);
ORR_API bool orr_get_bones(const orr_world *world, orr_id ragdoll, orr_bone bones[ORR_BONE_COUNT]);

// The definition that an entity was last given, which is the one to change for another retune. It differs
// from orr_entity's only while a player waits for room to grow. NULL if there is no such entity.
ORR_API const orr_entity_def *orr_wanted_def(const orr_world *world, orr_id id);

// The parts of such a player's ragdoll, posed in the axes of its capsule.
ORR_API void orr_standing_bones(const orr_player_def *def, orr_bone bones[ORR_BONE_COUNT]);

typedef struct orr_contact_point {
    orr_id a, b;
    orr_vec3 position;
    orr_vec3 normal; // from a to b
    double depth, impulse;
} orr_contact_point;

// The last step's contacts as the solver saw them. Writes up to `capacity` and returns how many there are.
ORR_API uint32_t orr_list_contacts(const orr_world *world, orr_contact_point *points, uint32_t capacity);

// Terrain is a cube of `orr_terrain_cells` squares a side, blown up onto the sphere. Its corners lie along
// the directions (i, j, k) whose largest coordinate is half that count. 0 for a bare planet.
ORR_API uint32_t orr_terrain_cells(const orr_world *world, uint32_t planet);

// The distance from a planet's centre to its surface, along a direction of any length.
ORR_API double orr_surface_radius(const orr_world *world, uint32_t planet, orr_vec3 direction);

// ---- Hashes, rollback and saved worlds ------------------------------------------------------------------

// Of the whole state. Definitions count only through their effects.
ORR_API uint64_t orr_hash(orr_world *world);

// A copy of the state in memory, for the world that made it. Destroy it before that world.
typedef struct orr_checkpoint orr_checkpoint;

ORR_API orr_checkpoint *orr_create_checkpoint(void);
ORR_API void orr_destroy_checkpoint(orr_checkpoint *checkpoint);
// Overwrites the checkpoint, allocating only if it has to grow. After a failure it is as it was.
ORR_API orr_status orr_save_checkpoint(orr_world *world, orr_checkpoint *checkpoint);
ORR_API orr_status orr_restore_checkpoint(orr_world *world, const orr_checkpoint *checkpoint);

// An image holds definitions and state in a form that every machine reads. Functions that write bytes
// return how many are needed, and have written them if that is no more than `capacity`. They return 0 if
// memory runs out.
ORR_API size_t orr_save_image(orr_world *world, void *bytes, size_t capacity);
// Checks everything that it reads. NULL on failure.
ORR_API orr_world *orr_load_image(const void *bytes, size_t size, orr_error *error);

// The exact state of a player or body, with its car, its contacts and what moves within `reach` of it.
// Returns 0 if there is no such entity.
ORR_API size_t orr_export_entity(orr_world *world, orr_id id, double reach, void *bytes, size_t capacity);
// Takes the export's tick, and replaces everything that moves with what the export holds.
ORR_API orr_status orr_import_entity(orr_world *world, const void *bytes, size_t size, orr_error *error);

// What the receiver of a change has already. A mesh that it has is named, not sent.
typedef enum orr_knowledge {
    ORR_KNOWS_NOTHING,
    ORR_KNOWS_MESH,
    ORR_KNOWS_DEFINITION,
} orr_knowledge;

typedef struct orr_scenery_change {
    orr_id id;
    int32_t known; // orr_knowledge, of this entity as it is now
} orr_scenery_change;

// The statics and zones with these ids, which must rise, as they are now or as gone. Of any other entity only
// the definition, which a predictor needs if it has a mesh. Returns 0 if memory ran out.
ORR_API size_t orr_export_scenery(orr_world *world, const orr_scenery_change *changes, uint32_t count,
                                  void *bytes, size_t capacity);
// For orr_predicted_world: it wakes nothing and causes no events. ORR_STALE if the world lacks a mesh that it
// was said to have. If refused, no state has changed.
ORR_API orr_status orr_import_scenery(orr_world *world, const void *bytes, size_t size, orr_error *error);

// ---- Queries --------------------------------------------------------------------------------------------

typedef struct orr_query {
    uint32_t mask;            // layers to find
    orr_id ignore;            // with its car, driver and bones
    const orr_checkpoint *at; // NULL is now
    uint32_t ticks_ago;       // what the rules' history holds is where it was then; 1 is the last tick
} orr_query;

// Of every layer, now.
ORR_API orr_query orr_default_query(void);

typedef struct orr_hit {
    orr_id entity;   // a bone counts as its player
    uint32_t planet; // if entity is 0
    double distance;
    orr_vec3 position, normal;
} orr_hit;

// A query past these finds nothing.
#define ORR_MAX_QUERY_DISTANCE 10000.0
#define ORR_MAX_CAST_RADIUS 10.0

// Sweeps a sphere, or a ray if `radius` is 0. Zones are not solid. Queries change no state.
ORR_API bool orr_cast(orr_world *world, const orr_query *query, orr_vec3 origin, orr_vec3 displacement,
                      double radius, orr_hit *hit);

// Writes up to `capacity` of the entities that a sphere touches, lowest ids first, and returns how many.
ORR_API uint32_t orr_overlap(orr_world *world, const orr_query *query, orr_vec3 center, double radius,
                             orr_id *ids, uint32_t capacity);

// ---- Rules ----------------------------------------------------------------------------------------------
// A game's own logic: a WebAssembly module whose hooks run inside each step, and whose fields are state. A
// step may then allocate, for what the hooks spawn and say.

#define ORR_MIN_FUEL 1000
#define ORR_MAX_FUEL 1000000000
#define ORR_MAX_HISTORY_TICKS 1000
#define ORR_MAX_FIELD_NUMBERS 1024 // of all the room's fields together, or one entity's

typedef struct orr_template {
    const char *name;
    const orr_entity_def *def;
} orr_template;

typedef struct orr_rules_def {
    const void *module;
    size_t size;
    const orr_template *templates; // those that the module may name
    uint32_t template_count;
    uint32_t fuel; // for each tick, in instructions
} orr_rules_def;

ORR_API orr_rules_def orr_default_rules_def(void);

// Copies what it needs. The rules start with the next step. In place of earlier ones they go on from where
// those were, with the fields and timers whose names they share; the events and all checkpoints are then
// emptied. If refused, nothing has changed, and the error's field says where the fault is, if anywhere.
ORR_API orr_status orr_set_rules(orr_world *world, const orr_rules_def *def, orr_error *error);

typedef struct orr_rules {
    orr_rules_def def; // with only the templates that it names
    uint64_t hash;     // of all that
    uint32_t history_ticks, history_kinds;
} orr_rules;

// NULL if it has none. This and all that describes the rules last until they are replaced.
ORR_API const orr_rules *orr_get_rules(const orr_world *world);

// Referees are among all but the last. A player owns itself and the car that it is in.
typedef enum orr_audience {
    ORR_TO_ALL,
    ORR_TO_OWNER,
    ORR_TO_REFEREES,
    ORR_TO_NOBODY,
} orr_audience;

typedef enum orr_value_type {
    ORR_VALUE_NUMBER,
    ORR_VALUE_INT,
    ORR_VALUE_BOOL,
    ORR_VALUE_ENTITY,
    ORR_VALUE_VECTOR,
    ORR_VALUE_CHOICE,
} orr_value_type;

typedef struct orr_rule_field {
    const char *name;
    uint32_t kinds;   // 1 << kind for each kind that has it; with none it is the room's, which is entity 0
    int32_t audience; // orr_audience
    int32_t type;     // orr_value_type
    uint32_t count;   // of numbers
    double initial;   // of each
    const char *const *choices; // ending in NULL
    uint32_t choice_count;
    bool is_named; // the host sets it to the entity that it knows by this field's name
} orr_rule_field;

typedef struct orr_rule_event {
    const char *name;
    int32_t audience; // orr_audience
} orr_rule_event;

// NULL past the last.
ORR_API const orr_rule_field *orr_get_rule_field(const orr_world *world, uint32_t field);
ORR_API const orr_rule_event *orr_get_rule_event(const orr_world *world, uint32_t event);

// Each takes the field's `count` of numbers. An entity that lacks the field has its initial value.
ORR_API void orr_get_values(const orr_world *world, orr_id entity, uint32_t field, double *values);
ORR_API orr_status orr_set_values(orr_world *world, orr_id entity, uint32_t field, const double *values,
                                  orr_error *error);

typedef struct orr_field_values {
    uint32_t field;
    const double *values;
} orr_field_values;

// An ORR_SPAWN whose entity has these values by the time that the rules hear of it.
ORR_API orr_id orr_spawn_with_values(orr_world *world, const orr_command *command,
                                     const orr_field_values *fields, uint32_t count, orr_error *error);

// Which number of which field a row of the table "fields" holds. NULL if none.
ORR_API const orr_rule_field *orr_field_of_slot(const orr_world *world, uint32_t slot, uint32_t *index);

// Makes an ORR_EVENT_GAME between steps, as a command is applied, and the rules hear it at once. Takes
// rule_event, entity, other, amount, vector and text.
ORR_API orr_status orr_send_event(orr_world *world, const orr_event *event, orr_error *error);

// An image for clients. As in an export, what the rules do not show them has its initial value.
ORR_API size_t orr_save_public_image(orr_world *world, void *bytes, size_t capacity);

// ---- Prediction -----------------------------------------------------------------------------------------

// Runs one player ahead of the server, and replays its unacknowledged frames on each exact state.
typedef struct orr_predictor orr_predictor;

#define ORR_MAX_PREDICTED_FRAMES 512

ORR_API orr_predictor *orr_create_predictor(const void *image, size_t size, orr_id player, orr_error *error);
// From an image that may be older than the player. Nothing moves in it until the first orr_reconcile, and
// the same holds after each reload. Each orr_reconcile ends with orr_collect_definitions.
ORR_API orr_predictor *orr_create_level_predictor(const void *image, size_t size, orr_id player,
                                                  orr_error *error);
ORR_API void orr_destroy_predictor(orr_predictor *predictor);

// Swaps in a newer image, after ORR_STALE, and keeps the frames.
ORR_API orr_status orr_reload_predictor(orr_predictor *predictor, const void *image, size_t size,
                                        orr_error *error);

// Steps with the frame that is being sent as `seq`.
ORR_API void orr_predict(orr_predictor *predictor, uint32_t seq, const orr_input *input);

// Takes the server's export of the player, made when frame `ack` was the last one applied. `correction` is
// how far that moved the predicted present: exactly zero when the prediction was right.
ORR_API orr_status orr_reconcile(orr_predictor *predictor, uint32_t ack, const void *exported, size_t size,
                                 orr_vec3 *correction, orr_error *error);

// The predicted present, to read and query. Valid until the predictor is reloaded.
ORR_API orr_world *orr_predicted_world(orr_predictor *predictor);

// ---- Field tables ---------------------------------------------------------------------------------------
// Every definition and every record of the state is described once. Checks, images, hashes and the tools'
// JSON all come from these tables.

typedef enum orr_field_type {
    ORR_F64,
    ORR_F32,
    ORR_I32, // an enum if the field has `choices`
    ORR_U16,
    ORR_U32,
    ORR_U64,
    ORR_BOOL,
    ORR_RECORD,
} orr_field_type;

enum {
    ORR_FIELD_LIST = 1 << 0,       // a pointer to items, whose uint32_t count is at `count_offset`
    ORR_FIELD_DEFINITION = 1 << 1, // an index from orr_define: not hashed, and not comparable between worlds
    ORR_FIELD_UNIT = 1 << 2,       // a vector or quaternion of length 1
};

typedef struct orr_record orr_record;

typedef struct orr_field {
    const char *name;
    int32_t type; // orr_field_type
    uint32_t flags;
    uint32_t offset;
    uint32_t count; // of items in a row (3 for an orr_vec3), or the most that a list may hold
    uint32_t count_offset;
    uint32_t kinds;             // in an orr_entity_def, 1 << kind for each kind that has it; 0 is all
    double min, max;            // inclusive
    const char *const *choices; // an enum's names, ending in NULL
    const orr_record *record;   // an ORR_RECORD's own fields
    const char *help;
} orr_field;

struct orr_record {
    const char *name;
    uint32_t size;
    const orr_field *fields;
    uint32_t field_count;
};

typedef enum orr_described {
    ORR_DESCRIBE_WORLD_DEF,
    ORR_DESCRIBE_ENTITY_DEF,
    ORR_DESCRIBE_COMMAND, // all but `def`
    ORR_DESCRIBE_INPUT,
} orr_described;

ORR_API const orr_record *orr_describe(orr_described what);

// A table's row or a list's item with every field at its default, which is what a stored one takes for the
// fields that it lacks. NULL stands for zeroes.
ORR_API const void *orr_get_defaults(const orr_record *record);

// What a command takes besides its entity. Text gives each under its `key`.
typedef enum orr_argument_form {
    ORR_ARGUMENT_VALUE,      // `field`
    ORR_ARGUMENT_ENTITY,     // `field`: 0, or the id of an entity of one of its `kinds`
    ORR_ARGUMENT_PLACE,      // `place`
    ORR_ARGUMENT_DEFINITION, // `def`: the entity's own, with changes
    ORR_ARGUMENT_NEW_ENTITY, // all that ORR_SPAWN takes
    ORR_ARGUMENT_JSON,       // for a host's own commands: none of a world's takes it
    ORR_ARGUMENT_INPUT,      // `input`, which text gives under a frame's own keys
} orr_argument_form;

// What it means when text leaves an argument out.
typedef enum orr_if_absent {
    ORR_ABSENT_ERROR,
    ORR_ABSENT_ZERO,
    ORR_ABSENT_ONE,       // of a uint32_t
    ORR_ABSENT_UNSET,     // the bool at `link` in orr_command is false
    ORR_ABSENT_UNCHANGED, // the doubles at `link` in orr_entity are taken; at least one of these is given
} orr_if_absent;

typedef struct orr_argument {
    const char *key;
    int32_t form;      // orr_argument_form
    orr_field field;   // of orr_command
    int32_t if_absent; // orr_if_absent
    uint32_t link;     // an offset
} orr_argument;

typedef struct orr_command_info {
    const char *name;
    uint32_t kinds;                // 1 << kind for each kind that takes it; 0 is all
    const orr_argument *arguments; // up to one whose key is NULL
} orr_command_info;

// NULL past the last orr_command_type.
ORR_API const orr_command_info *orr_describe_command(uint32_t type);

// The state is a list of tables. Rows are sorted by their first `key_fields` fields, which are uint32_t; in
// a table of entities the first is `id`.
typedef struct orr_table {
    const char *name;
    const orr_record *record;
    uint32_t key_fields;
    bool cache; // the solver's: a state from another physics revision may leave it empty
} orr_table;

typedef struct orr_rows {
    const void *rows;
    uint32_t count;
} orr_rows;

ORR_API uint32_t orr_table_count(void);
ORR_API const orr_table *orr_get_table(uint32_t table);
ORR_API orr_rows orr_get_rows(const orr_world *world, uint32_t table);
// Writes orr_table_count() hashes and returns orr_hash, for the price of one.
ORR_API uint64_t orr_hash_tables(orr_world *world, uint64_t *hashes);

#define ORR_MAX_DEFINITIONS 262144

// Checks and stores a definition, or finds an equal one, and gives its index in this world.
ORR_API orr_status orr_define(orr_world *world, const orr_entity_def *def, uint32_t *index, orr_error *error);
ORR_API const orr_entity_def *orr_get_definition(const orr_world *world, uint32_t index);
// Of all that it holds, in constant time: the same in every world and on every machine.
ORR_API uint64_t orr_definition_hash(const orr_world *world, uint32_t index);

// Replaces the whole state with orr_table_count() sets of rows, if they pass every check.
ORR_API orr_status orr_set_rows(orr_world *world, const orr_rows *tables, orr_error *error);

// The bone, if any, that a row of the state with this id belongs to: returns its player, or else `id`.
ORR_API orr_id orr_owner(const orr_world *world, orr_id id);

#ifdef __cplusplus
}
#endif

#endif
