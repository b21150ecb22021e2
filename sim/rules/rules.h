// A game's rules in a world: the module, what it declared, and scratch for the hook that is running.
// docs/rules.md has the interface that a module sees.
#pragma once

#include "sim/rules/wasm/wasm.h"
#include "sim/state/rules.h"
#include "sim/world/world.h"

#define MAX_RULE_FIELDS 128
#define MAX_RULE_EVENTS 128
#define MAX_TEMPLATES 128
#define MAX_PROPERTIES 128
#define MAX_CHOICES 1024 // of all fields together
#define MAX_NAME_BYTES 64
#define NAME_POOL_BYTES 32768
#define MAX_TEXT_BYTES 4096
#define MAX_MEMORY_PAGES 256
#define MAX_TABLE_SIZE 65536

#define MAX_FIELD_VALUES 262144
#define MAX_TIMERS 65536
#define MAX_PAST_POSES 131072
#define MAX_TWEAKS 65536

// On one tank of fuel.
#define MAX_EMITTED 1024
#define MAX_EMITTED_BYTES 65536
#define MAX_TRAPS 8

// What a call pays for making room among the rows of a table, and for those that it moves.
#define MOVE_ROWS_FUEL 200
#define ROWS_A_FUEL 4

// A module sees its own events as types from here on.
#define FIRST_GAME_EVENT 256
// No two sorts of handle overlap, so one that is passed for another is caught. Fields count from 1.
#define FIRST_TEMPLATE 1024
#define FIRST_PROPERTY 2048
#define NO_SLOT UINT16_MAX

typedef enum hook_id {
    HOOK_SETUP,
    HOOK_START,
    HOOK_FRAME,
    HOOK_EVENT,
    HOOK_TICK,
    HOOK_COUNT,
} hook_id;

typedef struct declared_field {
    orr_rule_field about;
    uint16_t slots[SCOPE_COUNT]; // of its first number, or NO_SLOT where it is not
} declared_field;

// One number of an entity's definition.
typedef struct property {
    const char *path;
    const orr_field *field;
    uint32_t offset; // in orr_entity_def
    uint32_t kinds;
} property;

// A change of a property that lasts for this tick.
typedef struct tweak {
    orr_id entity;
    uint16_t property;
    uint16_t order; // in this tick
    double value;
} tweak;

// Where an entity's rows of TABLE_FIELDS are.
typedef struct value_block {
    orr_id entity;
    uint32_t scope;
    field_value *rows; // NULL in an unused entry of the cache
} value_block;

#define CACHED_BLOCKS 5

typedef struct rules {
    orr_world *world;

    // Fixed once the module has been set up
    orr_rules about;
    wasm_module *module;
    wasm_instance *instance;
    const struct rules_call **imports; // by the module's index
    uint32_t hooks[HOOK_COUNT];        // WASM_NO_FUNCTION for one that it lacks
    declared_field fields[MAX_RULE_FIELDS];
    orr_rule_event events[MAX_RULE_EVENTS];
    orr_template templates[MAX_TEMPLATES];
    property properties[MAX_PROPERTIES];
    uint32_t field_count, event_count, template_count, property_count;
    uint32_t scope_sizes[SCOPE_COUNT];
    const char *choices[MAX_CHOICES];
    char names[NAME_POOL_BYTES];
    uint32_t choice_count, name_bytes;

    // Scratch: of the tank
    bool is_running, is_in_step;
    const char *phase; // of the step, that the hooks run in; NULL unless a host is told of phases
    uint64_t fuel;
    uint32_t emitted, emitted_bytes, traps;
    uint32_t delivered; // how many of the world's events the rules have heard
    value_block blocks[CACHED_BLOCKS];
    uint32_t after_last_block; // a row of the fields, as a guess
    orr_input *frames;
    tweak *tweaks;
    uint32_t tweak_count;

    // Scratch: of the hook
    hook_id hook;
    orr_input *frame;
    orr_event event;
    uint64_t random_key, draws;
    bool has_draft;
    const char *draft_template;
    orr_entity_def draft;
    const char *subject; // of a trap's reason, or NULL
    char refused_field[sizeof(orr_error){0}.field];
} rules;

static inline uint32_t scope_of_kind(int32_t kind)
{
    return 1 + (uint32_t)kind;
}

// A command between steps belongs to the tick that the next one makes.
static inline uint64_t tick_in_progress(const rules *r)
{
    return r->world->clock->tick + !r->is_in_step;
}
