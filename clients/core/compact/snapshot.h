// What the compact form decodes to. It needs nothing of the simulation, since the server sends its schema.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum compact_type {
    COMPACT_NUMBER,
    COMPACT_BOOL,
    COMPACT_ID,     // 0 is null
    COMPACT_CHOICE, // only in the rules' fields: an index of `choices`
} compact_type;

// One of the `fields` of a layout, as in docs/protocol.md, "Deltas".
typedef struct compact_field {
    const char *group; // "" at the top of the entity
    uint32_t item;     // 0 if the group is one object; otherwise 1 more than its place in the list
    const char *name;
    compact_type type;
    uint32_t scale, count;
} compact_field;

typedef struct compact_layout {
    const char *kind, *mode; // the mode may be ""
    const compact_field *fields;
    uint32_t field_count, row_size;
} compact_layout;

typedef struct compact_rule_field {
    const char *name;
    compact_type type;
    uint32_t count;
    const char *const *choices;
    uint32_t choice_count;
} compact_rule_field;

// The rules' fields that one kind shows one audience.
typedef struct compact_field_set {
    const uint32_t *fields; // indices of `rule_fields`, rising
    uint32_t field_count, value_count;
} compact_field_set;

// `layouts` and `rule_fields` are in the order of the welcome's.
typedef struct compact_schema {
    uint32_t epoch, tick_rate, snapshot_rate;
    const compact_layout *layouts;
    const compact_rule_field *rule_fields;
    const compact_field_set *field_sets;
    const char *const *buttons; // the scenario's
    uint32_t layout_count, rule_field_count, field_set_count, button_count;
} compact_schema;

typedef struct compact_entity {
    uint32_t id, layout;
    uint64_t tick;      // that it is shown at. Older than the snapshot's if a datagram had no room for it.
    const char *name;   // or NULL
    const int64_t *row; // as a delta's
} compact_entity;

// The rules' fields of the room (0), of an entity in view, or of a static.
typedef struct compact_holder {
    uint32_t id;
    const compact_field_set *set;
    const double *values; // those of each field of the set in turn
} compact_holder;

typedef struct compact_pace {
    uint64_t queue, late, merged, repeated;
    bool has_lead;
    int64_t lead;
} compact_pace;

// Always whole: it replaces the one before.
typedef struct compact_snapshot {
    const compact_schema *schema;
    uint64_t tick, hash, ack_tick;
    uint32_t ack;
    bool has_pace;
    compact_pace pace;
    const compact_entity *entities; // by rising id
    const compact_holder *holders;  // likewise
    uint32_t entity_count, holder_count;
    // NULL if no new one has come. By datagram it may be of an earlier tick, so reconcile with its own `ack`.
    const uint8_t *exact;
    size_t exact_size;
    uint64_t exact_tick;
    uint32_t exact_ack;
    const char *extra; // a JSON object with `debug` and `inputs` if they were asked for; else NULL
    size_t size;       // of the packets that were taken since the last snapshot
} compact_snapshot;
