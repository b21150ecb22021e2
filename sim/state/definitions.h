// Entity definitions: checked once, stored once, never changed, and kept with what is derived from them.
#pragma once

#include "sim/collide/mass.h"
#include "sim/state/geometry.h"

typedef struct solid {
    shape shape;
    mass_properties mass; // of bodies, chassis and bones
} solid;

// A player's tuning in the units of one tick.
typedef struct player_constants {
    double slope_cos, slope_tan;
    angle turn, up_turn;
    double min_pitch, max_pitch;
    uint32_t coyote_ticks, buffer_ticks;
} player_constants;

typedef struct definition {
    orr_entity_def def; // first, so that an event's `def` leads here
    uint64_t hash;
    geometry *geometry; // which holds the lists of `def.shape`, if that is a hull, mesh or compound
    uint32_t index, bytes;
    uint64_t kept_in; // the last epoch in which it was known to be in use
    bool is_pinned;   // it is never collected
    bool has_ground_waypoint;
    player_constants player;
    solid solids[]; // its own; a player's are followed by its bones'
} definition;

// Which index a definition has depends on the world's history, so no result may depend on it.
typedef struct definition_store {
    definition **items; // NULL where one was collected
    uint32_t count, capacity;
    uint32_t first_free;      // none before it is
    uint32_t first_collected; // a checkpoint that is on no list may have those before it
    hash_index by_hash;
    hash_index held; // by the scrambled id of an entity that the world knows of, but may have no row for
    orr_assets own;
    const orr_assets *shared;
    bool is_unlimited;
    uint64_t epoch; // calls of orr_collect_definitions
    uint64_t bytes, collect_at;
} definition_store;

extern const orr_record entity_def_record, shape_record, player_def_record, camera_def_record, car_def_record;
extern const orr_record world_def_record, place_record;
extern const orr_planet_def default_planet;
extern const orr_place default_place;
extern const orr_part default_part;
extern const orr_waypoint default_waypoint;

// Whether its `shape` counts. A car's does only if it is a compound.
bool has_shape(const orr_entity_def *def);

orr_player_def default_player_def(void);
orr_camera_def default_camera_def(void);
orr_car_def default_car_def(void);

player_constants player_constants_of(const orr_entity_def *whole, uint32_t tick_rate);

// What ranges alone can't say. Each is called once the ranges hold.
orr_status check_player_def(const orr_entity_def *def, orr_error *error);
orr_status check_car_def(const orr_entity_def *def, orr_error *error);

orr_status check_world_def(const orr_world_def *def, orr_error *error);

orr_status check_waypoints(const orr_world_def *world, const orr_platform_def *def, orr_error *error);
orr_status check_place(const orr_world_def *def, const orr_place *place, orr_error *error);

definition *find_equal_definition(const definition_store *store, const orr_entity_def *def, uint64_t hash);
bool find_definition(const definition_store *store, uint64_t hash, uint32_t *index);

// False if there is no memory. Call it before each add_definition.
bool make_room_for_definition(definition_store *store);
void add_definition(definition_store *store, definition *d);
void remove_definition(definition_store *store, definition *d);
// One that no store holds.
void free_definition(definition *d);
void release_definitions(definition_store *store);

// Keeps `d` from being collected until this is called again for that entity, with another or with NULL. False
// if there is no memory.
bool hold_definition(definition_store *store, orr_id entity, definition *d);

// From the next collection.
static inline void keep_definition(const definition_store *store, definition *d)
{
    d->kept_in = store->epoch;
}
