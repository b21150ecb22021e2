// All that rules written in C include. They have no C library: see docs/rules.md.
#pragma once

#include "orrery_interface.h"

#define ROOM 0
#define ALL_LAYERS (-1)
// For a command's vector that may be left out.
#define ABSENT ((Vec3){__builtin_nan(""), 0, 0})
// The bit of one of the scenario's `buttons`, counted from 0.
#define GAME_BUTTON(index) (1 << (FIRST_GAME_BUTTON_BIT + (index)))

// ---- Fields ----

static inline int declare_number(const char *name, int kinds, int audience, double initial)
{
    return declare_field(name, kinds, audience, TYPE_NUMBER, 1, initial);
}

static inline int declare_int(const char *name, int kinds, int audience, int initial)
{
    return declare_field(name, kinds, audience, TYPE_INT, 1, initial);
}

static inline int declare_bool(const char *name, int kinds, int audience)
{
    return declare_field(name, kinds, audience, TYPE_BOOL, 1, 0);
}

static inline int declare_entity(const char *name, int kinds, int audience)
{
    return declare_field(name, kinds, audience, TYPE_ENTITY, 1, 0);
}

static inline int declare_vector(const char *name, int kinds, int audience)
{
    return declare_field(name, kinds, audience, TYPE_VECTOR, 3, 0);
}

static inline double get(int entity, int field)
{
    return get_at(entity, field, 0);
}

// For an int, a bool, an entity or a choice.
static inline int get_int(int entity, int field)
{
    return (int)get_at(entity, field, 0);
}

static inline void set(int entity, int field, double value)
{
    set_at(entity, field, 0, value);
}

// Gives the new value.
static inline double increase(int entity, int field, double amount)
{
    double value = get(entity, field) + amount;
    set(entity, field, value);
    return value;
}

static inline Vec3 get_vector(int entity, int field)
{
    return (Vec3){get_at(entity, field, 0), get_at(entity, field, 1), get_at(entity, field, 2)};
}

static inline void set_vector(int entity, int field, Vec3 value)
{
    set_at(entity, field, 0, value.x);
    set_at(entity, field, 1, value.y);
    set_at(entity, field, 2, value.z);
}

// The entity that declare_named found.
static inline int named(int field)
{
    return get_int(ROOM, field);
}

// ---- Entities and places ----

// Its `id` is 0 if there is none.
static inline Entity entity_of(int id)
{
    Entity entity;
    read_entity(id, &entity);
    return entity;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): `id` is declared.
#define FOR_EACH(id, kind) for (int id = next_entity(kind, 0); (id); (id) = next_entity(kind, id))

static inline Vec3 center_of_planet(int planet)
{
    return (Vec3){planet_center(planet, 0), planet_center(planet, 1), planet_center(planet, 2)};
}

static inline Vec3 up_at(int planet, Vec3 position)
{
    return unit(sub(position, center_of_planet(planet)));
}

// The point at that height over the planet's ground, straight above or below `position`.
static inline Vec3 above_ground(int planet, Vec3 position, double height)
{
    Vec3 up = up_at(planet, position);
    return add(center_of_planet(planet), scale(up, surface_radius(planet, up) + height));
}

// The angle about `up` from one direction to another: positive to the right, as steering is.
static inline double turn_toward(Vec3 from, Vec3 to, Vec3 up)
{
    return arc_tangent(dot(cross(to, from), up), dot(level(from, up), level(to, up)));
}

static inline Quat turn_about(Vec3 axis, double radians)
{
    Vec3 part = scale(unit(axis), sine(radians / 2));
    return (Quat){part.x, part.y, part.z, cosine(radians / 2)};
}

// The next of the scenario's spawns.
static inline Place at_spawn(void)
{
    return (Place){.type = PLACE_ANYWHERE, .rotation = UNROTATED};
}

static inline Place at_position(Vec3 position)
{
    return (Place){.type = PLACE_POSITION, .position = position, .rotation = UNROTATED};
}

static inline Place at_pose(Vec3 position, Quat rotation)
{
    return (Place){.type = PLACE_POSE, .position = position, .rotation = rotation};
}

// Resting upright on the first planet.
static inline Place on_ground(double lat_deg, double lon_deg, double heading_deg)
{
    return (Place){.type = PLACE_GROUND,
                   .rotation = UNROTATED,
                   .lat_deg = lat_deg,
                   .lon_deg = lon_deg,
                   .heading_deg = heading_deg};
}

static inline int spawn_from(int template, Place place, Vec3 velocity)
{
    draft_template(template);
    return spawn(0, place, velocity, ZERO, 0);
}

// ---- Time, chance and events ----

static inline int ticks_in(double seconds)
{
    return (int)(seconds * tick_rate() + 0.5);
}

static inline double tick_seconds(void)
{
    return 1.0 / tick_rate();
}

static inline double random_between(double low, double high)
{
    return low + (high - low) * random();
}

static inline void announce(int type, int entity, int other, double amount)
{
    emit(type, entity, other, amount, ZERO, "");
}

static inline void print_text(const char *text)
{
    print(text, 0, ZERO);
}

static inline void print_number(const char *text, double number)
{
    print(text, 1, (Vec3){number, 0, 0});
}

static inline void print_vector(const char *text, Vec3 vector)
{
    print(text, 3, vector);
}

// As 0xff8800 is orange.
static inline void set_color(int entity, unsigned rgb)
{
    char json[] = "{\"command\":\"set_looks\",\"color\":\"#000000\"}";
    for (char *digit = json + sizeof json - 4; *digit != '#'; digit--, rgb /= 16)
        *digit = "0123456789abcdef"[rgb % 16];
    request(entity, json);
}
