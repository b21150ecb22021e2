// Written by `make sdk` from the tables in sim/rules. Change those, and not this.
// clang-format off
#pragma once

#include "orrery_math.h"

#define IMPORT(name) __attribute__((import_module("orrery_1"), import_name(name)))

static inline unsigned text_size(const char *text)
{
    unsigned size = 0;
    while (text && text[size])
        size++;
    return size;
}

// Kinds of entity
enum {
    KIND_PLAYER = 0,
    KIND_CAR = 1,
    KIND_BODY = 2,
    KIND_STATIC = 3,
    KIND_PLATFORM = 4,
    KIND_ZONE = 5,
    KIND_JOINT = 6,
};

// Audiences
enum {
    TO_ALL = 0,
    TO_OWNER = 1,
    TO_REFEREES = 2,
    TO_NOBODY = 3,
};

// Types of field
enum {
    TYPE_NUMBER = 0,
    TYPE_INT = 1,
    TYPE_BOOL = 2,
    TYPE_ENTITY = 3,
    TYPE_VECTOR = 4,
};

// Types of event
enum {
    EVENT_SPAWN = 0,
    EVENT_DESPAWN = 1,
    EVENT_TELEPORT = 2,
    EVENT_RETUNE = 3,
    EVENT_ZONE_ENTER = 4,
    EVENT_ZONE_EXIT = 5,
    EVENT_HIT = 6,
    EVENT_CRUSHED = 7,
    EVENT_KNOCK_DOWN = 8,
    EVENT_GET_UP = 9,
    EVENT_CAR_ENTER = 10,
    EVENT_CAR_EXIT = 11,
    EVENT_EXIT_REFUSED = 12,
    EVENT_BUTTON = 13,
    EVENT_JOINT_BREAK = 18,
    EVENT_RELEASE = 19,
};

// Modes of a player
enum {
    MODE_WALKING = 0,
    MODE_DRIVING = 1,
    MODE_RAGDOLL = 2,
};

// Types of place
enum {
    PLACE_ANYWHERE = 0,
    PLACE_POSITION = 1,
    PLACE_POSE = 2,
    PLACE_GROUND = 3,
};

// Sets of kinds, joined with |
enum {
    FOR_ROOM = 0,
    FOR_PLAYER = 1,
    FOR_CAR = 2,
    FOR_BODY = 4,
    FOR_STATIC = 8,
    FOR_PLATFORM = 16,
    FOR_ZONE = 32,
    FOR_JOINT = 64,
};

// Inputs
enum {
    BUTTON_JUMP = 1,
    BUTTON_INTERACT = 2,
    BUTTON_HANDBRAKE = 4,
    FIRST_GAME_BUTTON_BIT = 8,
    MOVE_STEPS = 1000,
    LOOK_STEPS = 100000,
};

typedef struct Input {
    int entity;
    int move[2];
    int look[2];
    int aim[3];
    int brake;
    unsigned buttons;
    int lag; // How many ticks old the world was that the player saw
    int axes[8]; // The game's own, in the order of the scenario's
} Input;

typedef struct Entity {
    int id; // 0 if there is no such entity
    int kind; // A player, a car, a body and so on
    Vec3 position; // Of its shape's centre
    Quat rotation; // Its own up is +Y, and its forward -Z
    Vec3 velocity; // m/s
    Vec3 angular_velocity; // rad/s
    Vec3 up; // A player's own; for the rest, away from the nearest planet
    Vec3 camera_position; // Of a player
    Vec3 camera_forward; // Of a player
    Vec3 camera_heading; // Of a player: level, the way that forward on the stick goes
    int mode; // Of a player: walking, driving or a ragdoll
    int grounded; // 1 if a player stands, or a car has a wheel on the ground
    int ground; // What a player stands on; 0 is a planet
    int car; // That a player is in
    int driver; // Of a car
    int planet; // The nearest one's index
    int seat; // Of a player in a car; 0 is the driver's
    int carrier; // What a body is attached to
} Entity;

typedef struct Hit {
    int entity; // 0 for a planet
    int planet;
    double distance;
    Vec3 position;
    Vec3 normal;
} Hit;

typedef struct Event {
    Vec3 position;
    Vec3 vector;
    Vec3 camera; // Of a button or release
} Event;

typedef struct Place {
    int type;
    Vec3 position; // Of the shape's centre
    Quat rotation; // A quaternion, which is normalised
    int planet;
    double lat_deg; // North is +Y
    double lon_deg; // 0 is +Z, and east from there is +X
    double heading_deg; // Clockwise from north
    double height; // Clearance above the ground
} Place;

// ---- Hooks: define those that the game needs ----

// Once, as the module is loaded. Every other hook starts from the memory that it leaves.
__attribute__((export_name("on_setup"))) void on_setup(void);

// Before anything else in the match's first tick.
__attribute__((export_name("on_start"))) void on_start(void);

// For each player, in every tick, before anything moves. It is given the buttons that are held, and those of
// them that were not in the last tick.
__attribute__((export_name("on_frame"))) void on_frame(int player, int held, int pressed);

// For each event, in order, once whatever caused it has ended.
__attribute__((export_name("on_event"))) void on_event(int type, int entity, int other, double amount);

// At the end of every tick, after its events.
__attribute__((export_name("on_tick"))) void on_tick(void);

// ---- Calls ----

IMPORT("declare_field") int import_declare_field(const void *, unsigned, int, int, int, int, double);
// Declares a field of `count` numbers for those kinds of entity, or with no kinds for the room.
static inline int declare_field(const char *name, int kinds, int audience, int type, int count, double initial)
{
    return import_declare_field(name, text_size(name), kinds, audience, type, count, initial);
}

IMPORT("declare_choice") int import_declare_choice(const void *, unsigned, int, int, const void *, unsigned);
// Declares a field that is one of some words, given as "red|blue". They count from 0, where it starts.
static inline int declare_choice(const char *name, int kinds, int audience, const char *choices)
{
    return import_declare_choice(name, text_size(name), kinds, audience, choices, text_size(choices));
}

IMPORT("declare_named") int import_declare_named(const void *, unsigned);
// Declares a field of the room that holds the scenario's entity of that name. Predictors have it, and
// snapshots for players don't.
static inline int declare_named(const char *name)
{
    return import_declare_named(name, text_size(name));
}

IMPORT("declare_event") int import_declare_event(const void *, unsigned, int);
// Declares an event of the game's own, and gives its type.
static inline int declare_event(const char *name, int audience)
{
    return import_declare_event(name, text_size(name), audience);
}

IMPORT("declare_template") int import_declare_template(const void *, unsigned);
// Names one of the scenario's templates, to spawn from.
static inline int declare_template(const char *name)
{
    return import_declare_template(name, text_size(name));
}

IMPORT("declare_property") int import_declare_property(const void *, unsigned);
// Names one number of a definition, such as "player.move_speed" or "shape.size[1]".
static inline int declare_property(const char *path)
{
    return import_declare_property(path, text_size(path));
}

IMPORT("keep_history") void import_keep_history(int, int);
// Keeps the poses of those kinds for that many ticks, for queries of the past.
static inline void keep_history(int ticks, int kinds)
{
    import_keep_history(ticks, kinds);
}

IMPORT("get_at") double import_get_at(int, int, int);
// One number of a field. Entity 0 is the room. One that lacks the field, or is gone, has its initial value.
static inline double get_at(int entity, int field, int index)
{
    return import_get_at(entity, field, index);
}

IMPORT("set_at") void import_set_at(int, int, int, double);
// Sets it, unless the entity is gone. A value that the field's type can't hold is a trap.
static inline void set_at(int entity, int field, int index, double value)
{
    import_set_at(entity, field, index, value);
}

IMPORT("schedule") void import_schedule(int, int, int);
// Has one of the game's events happen to an entity or the room, as the tick that many from now begins. It
// replaces their timer for that event, and 0 ticks cancels it.
static inline void schedule(int type, int entity, int ticks)
{
    import_schedule(type, entity, ticks);
}

IMPORT("ticks_left") int import_ticks_left(int, int);
// Of such a timer, or 0 if it is not set.
static inline int ticks_left(int type, int entity)
{
    return import_ticks_left(type, entity);
}

IMPORT("now") double import_now(void);
// The tick that is being made, from 1.
static inline double now(void)
{
    return import_now();
}

IMPORT("is_predicting") bool import_is_predicting(void);
// Whether a client's predictor runs this hook. Leave to the server what a client can't judge, such as a hit.
static inline bool is_predicting(void)
{
    return import_is_predicting();
}

IMPORT("tick_rate") int import_tick_rate(void);
// Ticks a second.
static inline int tick_rate(void)
{
    return import_tick_rate();
}

IMPORT("read_frame") void import_read_frame(void *, unsigned);
// The player's input for this tick.
static inline void read_frame(Input *frame)
{
    import_read_frame(frame, sizeof *frame);
}

IMPORT("write_frame") void import_write_frame(void *, unsigned);
// Replaces it: to freeze or slow a player, or to steer a bot.
static inline void write_frame(Input *frame)
{
    import_write_frame(frame, sizeof *frame);
}

IMPORT("tune") void import_tune(int, int, double);
// Changes a player's or car's tuning for this tick alone. A player shrinks at once, and grows when there is
// room.
static inline void tune(int entity, int property, double value)
{
    import_tune(entity, property, value);
}

IMPORT("read_entity") bool import_read_entity(int, void *, unsigned);
// False if there is no such entity.
static inline bool read_entity(int id, Entity *entity)
{
    return import_read_entity(id, entity, sizeof *entity);
}

IMPORT("next_entity") int import_next_entity(int, int);
// The entity of that kind with the next id, or 0. Start after 0.
static inline int next_entity(int kind, int after)
{
    return import_next_entity(kind, after);
}

IMPORT("cast") bool import_cast(double, double, double, double, double, double, double, int, int, int, void *, unsigned);
// Sweeps a sphere, or a ray if `radius` is 0, through the layers in `mask`. With `ticks_ago`, what the
// history holds is where it was as that tick ended.
static inline bool cast(Vec3 origin, Vec3 displacement, double radius, int mask, int ignore, int ticks_ago, Hit *hit)
{
    return import_cast(origin.x, origin.y, origin.z, displacement.x, displacement.y, displacement.z, radius, mask, ignore, ticks_ago, hit, sizeof *hit);
}

IMPORT("overlap") int import_overlap(double, double, double, double, int, int, int, void *, unsigned);
// Writes the lowest ids of what a sphere touches, 256 at most, and gives their count.
static inline int overlap(Vec3 center, double radius, int mask, int ignore, int ticks_ago, int *ids, unsigned capacity)
{
    return import_overlap(center.x, center.y, center.z, radius, mask, ignore, ticks_ago, ids, capacity * sizeof *ids);
}

IMPORT("planet_center") double import_planet_center(int, int);
// One coordinate of it.
static inline double planet_center(int planet, int axis)
{
    return import_planet_center(planet, axis);
}

IMPORT("surface_radius") double import_surface_radius(int, double, double, double);
// From a planet's centre to its ground.
static inline double surface_radius(int planet, Vec3 direction)
{
    return import_surface_radius(planet, direction.x, direction.y, direction.z);
}

IMPORT("command") int import_command(int, int, const void *, unsigned);
// Applies a command at once, and gives the entity that it made or acted on. It gives 0 if that can't be done
// now: the entity is gone or in the wrong mode, the seat is taken, the world is full. A bad value is a trap.
static inline int command(int type, int entity, const double *numbers, unsigned count)
{
    return import_command(type, entity, numbers, count * sizeof *numbers);
}

IMPORT("draft_template") void import_draft_template(int);
// Begins the draft, the definition that `spawn` and `retune` take, as a copy of a template.
static inline void draft_template(int template)
{
    import_draft_template(template);
}

IMPORT("draft_entity") bool import_draft_entity(int);
// Begins it as a copy of an entity's. False if there is no such entity.
static inline bool draft_entity(int entity)
{
    return import_draft_entity(entity);
}

IMPORT("set_draft") void import_set_draft(int, double);
// Changes one number of the draft.
static inline void set_draft(int property, double value)
{
    import_set_draft(property, value);
}

IMPORT("get_property") double import_get_property(int, int);
// One number of an entity's definition, whatever `tune` has done, or 0 if it has none.
static inline double get_property(int entity, int property)
{
    return import_get_property(entity, property);
}

IMPORT("read_event") void import_read_event(void *, unsigned);
// The rest of the event that is being heard.
static inline void read_event(Event *event)
{
    import_read_event(event, sizeof *event);
}

IMPORT("read_event_text") int import_read_event_text(void *, unsigned);
// Copies as much of its text as fits, and gives the whole size.
static inline int read_event_text(char *text, unsigned capacity)
{
    return import_read_event_text(text, capacity);
}

IMPORT("emit") void import_emit(int, int, int, double, double, double, double, const void *, unsigned);
// Makes one of the game's events. Its audience is told, and so is `on_event`.
static inline void emit(int type, int entity, int other, double amount, Vec3 vector, const char *text)
{
    import_emit(type, entity, other, amount, vector.x, vector.y, vector.z, text, text_size(text));
}

IMPORT("print") void import_print(const void *, unsigned, int, double, double, double);
// Writes a line for the developer, with the first `count` of the numbers. It changes no state.
static inline void print(const char *text, int count, Vec3 numbers)
{
    import_print(text, text_size(text), count, numbers.x, numbers.y, numbers.z);
}

IMPORT("request") void import_request(int, const void *, unsigned);
// Asks for one of a referee's commands that the simulation does not know, such as a colour or a kick. It is
// carried out as the tick ends, and is not predicted.
static inline void request(int entity, const char *json)
{
    import_request(entity, json, text_size(json));
}

IMPORT("random") double import_random(void);
// From 0 up to 1. A client can work it out, so it keeps no secret.
static inline double random(void)
{
    return import_random();
}

IMPORT("sine") double import_sine(double);
// Of an angle.
static inline double sine(double radians)
{
    return import_sine(radians);
}

IMPORT("cosine") double import_cosine(double);
// Of an angle.
static inline double cosine(double radians)
{
    return import_cosine(radians);
}

IMPORT("arc_tangent") double import_arc_tangent(double, double);
// The angle of (x, y), from -π to π.
static inline double arc_tangent(double y, double x)
{
    return import_arc_tangent(y, x);
}

// ---- Commands: each gives the entity that it made or acted on, or 0 ----

static inline int spawn(int entity, Place place, Vec3 velocity, Vec3 angular_velocity, int other)
{
    double numbers[] = {place.type, place.position.x, place.position.y, place.position.z, place.rotation.x, place.rotation.y, place.rotation.z, place.rotation.w, place.planet, place.lat_deg, place.lon_deg, place.heading_deg, place.height, velocity.x, velocity.y, velocity.z, angular_velocity.x, angular_velocity.y, angular_velocity.z, other};
    return command(0, entity, numbers, 20);
}

static inline int despawn(int entity)
{
    return command(1, entity, 0, 0);
}

static inline int teleport(int entity, Place position)
{
    double numbers[] = {position.type, position.position.x, position.position.y, position.position.z, position.rotation.x, position.rotation.y, position.rotation.z, position.rotation.w, position.planet, position.lat_deg, position.lon_deg, position.heading_deg, position.height};
    return command(2, entity, numbers, 13);
}

static inline int impulse(int entity, Vec3 impulse, Vec3 point)
{
    double numbers[] = {impulse.x, impulse.y, impulse.z, point.x, point.y, point.z};
    return command(3, entity, numbers, 6);
}

static inline int set_velocity(int entity, Vec3 velocity, Vec3 angular_velocity)
{
    double numbers[] = {velocity.x, velocity.y, velocity.z, angular_velocity.x, angular_velocity.y, angular_velocity.z};
    return command(4, entity, numbers, 6);
}

static inline int displace(int entity, Vec3 displacement, int ticks)
{
    double numbers[] = {displacement.x, displacement.y, displacement.z, ticks};
    return command(5, entity, numbers, 4);
}

static inline int knock_down(int entity, Vec3 impulse, bool hold)
{
    double numbers[] = {impulse.x, impulse.y, impulse.z, hold};
    return command(6, entity, numbers, 4);
}

static inline int get_up(int entity)
{
    return command(7, entity, 0, 0);
}

static inline int seat(int entity, int car)
{
    double numbers[] = {car};
    return command(8, entity, numbers, 1);
}

static inline int retune(int entity)
{
    return command(9, entity, 0, 0);
}

static inline int input(int entity, Input frame)
{
    double numbers[] = {frame.entity, frame.move[0], frame.move[1], frame.look[0], frame.look[1], frame.aim[0], frame.aim[1], frame.aim[2], frame.brake, frame.buttons, frame.lag, frame.axes[0], frame.axes[1], frame.axes[2], frame.axes[3], frame.axes[4], frame.axes[5], frame.axes[6], frame.axes[7]};
    return command(10, entity, numbers, 19);
}

static inline int attach(int entity, int to, Vec3 offset, Quat rotation)
{
    double numbers[] = {to, offset.x, offset.y, offset.z, rotation.x, rotation.y, rotation.z, rotation.w};
    return command(11, entity, numbers, 8);
}

static inline int detach(int entity)
{
    return command(12, entity, 0, 0);
}
