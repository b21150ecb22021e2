// What a scenario holds once it is read. For the readers and writers of its parts, and for the match.
#pragma once

#include "proto/base/name_table.h"
#include "proto/scenario/definition.h"
#include "proto/scenario/scenario.h"

// Leaves room for the levels that a log line or a message wraps round it.
#define DATA_MAX_DEPTH (JSON_MAX_DEPTH - 8)
#define SCENARIO_MAX_ENTITIES 1000000
#define SCENARIO_MAX_SCRIPT_ENTRIES 10000000
#define SCENARIO_MAX_COPIED_MIB 1024
#define SCENARIO_MAX_TICK 1000000000000

// A value for one of the rules' fields, with as many items as that has numbers.
typedef struct field_setting {
    uint32_t field;
    double *numbers;
    entity_ref *refs; // in their place, if it holds entities
} field_setting;

typedef struct field_list {
    field_setting *items;
    uint32_t count;
} field_list;

typedef struct entity_spec {
    orr_id id; // written only where the entity exists already
    const char *name, *looks, *data;
    const orr_entity_def *def;
    orr_place place;
    orr_vec3 velocity, angular_velocity;
    entity_ref driver;
    entity_ref between[2]; // a joint's ends
    // Unless NULL, a shape made of points is left out, and the writer's size at its place is stored here.
    size_t *shape_at;
    field_list fields;
} entity_spec;

typedef struct scenario_rules {
    orr_rules_def def;      // its module is NULL if there are none
    entity_spec *templates; // those of `def` that the scenario gives
    uint32_t template_count;
    orr_rule_field *fields; // as the module declares them
    uint32_t field_count;
    const char **event_names; // likewise, ending in NULL
    field_list room_fields;
} scenario_rules;

typedef struct planet_label {
    const char *name, *looks;
} planet_label;

typedef struct named_mesh {
    const char *name;
    orr_shape shape;
} named_mesh;

typedef struct script_entry {
    uint64_t tick;
    const char *command; // JSON that needs no file; NULL if this entry sets input
    uint32_t track;      // whose input
    orr_input input;     // all that is held from here on
} script_entry;

struct scenario {
    arena memory;
    orr_world_def world;
    planet_label *planet_labels;
    button_names buttons;
    const char *looks, *data;
    uint64_t ticks; // how long `run` runs
    orr_entity_def defaults[ORR_KIND_COUNT];
    scenario_rules rules;
    named_mesh *meshes;
    size_t mesh_count, mesh_capacity;
    orr_assets *assets;
    name_table mesh_names; // 1 + an index of `meshes`
    entity_spec *entities; // in the order of their ids
    uint32_t entity_count;
    const orr_id *ids;    // of each, rising; NULL if they count from 1
    script_entry *script; // by tick, then as written
    uint32_t script_count;
    entity_ref *tracks; // the players that the script steers
    uint32_t track_count;
    struct expectation *expectations;
    uint32_t expectation_count;
};

// Reads any part of a scenario or a command. Results, texts included, live in `memory`.
typedef struct part_reader {
    const json_reader *json;
    arena *memory;
    const scenario *plan; // for its defaults, planets and meshes; NULL for a bare definition
    // These two are NULL unless files may be read: the scenario's own path, and what has been read.
    const char *path;
    struct geometry_cache *geometry;
} part_reader;
