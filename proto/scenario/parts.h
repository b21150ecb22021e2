// The parts that scenarios, commands, events and welcomes share. A reader takes a NULL value as absent.
#pragma once

#include "proto/scenario/model.h"

#define PLACE_KEYS "position", "rotation", "rotation_deg", "at"
#define LOOKS_KEYS "color", "appearance"
#define MAX_COORDINATE 1e9

// ---- Field tables, as the scenario spells them ----

#define MAX_SPELLED_FIELDS 48

// Some fields of the simulation's records, rearranged. It points into itself: don't copy it.
typedef struct spelled_record {
    orr_record record;
    orr_field fields[MAX_SPELLED_FIELDS];
} spelled_record;

// The record inside a field that is known to exist.
const orr_record *nested_record(const orr_record *record, const char *name);
// An orr_entity_def's fields for one kind, but for its kind and shape. A player's or car's knobs are its
// `tuning`; those of other kinds are flat.
const orr_record *spell_definition(spelled_record *spelled, int32_t kind);
// A kind's entry in `defaults`: the same, without the blocks that stand at the top level.
const orr_record *spell_defaults(spelled_record *spelled, int32_t kind);
// The fields of the world, a planet and a terrain that are plain values.
const orr_record *spell_world(spelled_record *spelled);
const orr_record *spell_planet(spelled_record *spelled);
const orr_record *spell_terrain(spelled_record *spelled);
// The numbers in an `at`.
const orr_record *spell_ground_place(spelled_record *spelled);
// A waypoint's fields, but for its `at`.
const orr_record *spell_waypoint(spelled_record *spelled);

// ---- Labels ----

bool name_read(const part_reader *in, const cJSON *value, const char **name);
// Any JSON, as compact text. null gives NULL.
bool data_read(const part_reader *in, const cJSON *value, const char **data);
// As "#rrggbb".
bool color_read(const part_reader *in, const cJSON *value, const char **color);
// An object's LOOKS_KEYS as JSON members, or NULL if it has none.
bool looks_read(const part_reader *in, const cJSON *object, const char **looks);
// Each text may be NULL.
void labels_write(json_writer *out, const char *name, const char *looks, const char *data);

// A name or an id.
bool ref_read(const part_reader *in, const cJSON *value, entity_ref *ref);
// Nobody is null.
void ref_write(json_writer *out, const char *key, entity_ref ref);
bool ref_is_set(entity_ref ref);

// ---- Places ----

// A planet's name or index. With no scenario, any index.
bool planet_ref_read(const part_reader *in, const cJSON *value, uint32_t *planet);
void planet_ref_write(json_writer *out, const char *key, const scenario *plan, uint32_t planet);
// An object's `rotation` or `rotation_deg`; with neither, no turn.
bool rotation_read(const json_reader *in, const cJSON *object, orr_quat *rotation);
// Reads an object's PLACE_KEYS.
bool place_read(const part_reader *in, const cJSON *object, orr_place *place);
void place_write(json_writer *out, const scenario *plan, const orr_place *place);

// An object's `waypoints`, if `def` is a platform's. They are written unless `base` has the same. `base` and
// `plan` may be NULL.
bool waypoints_read(const part_reader *in, const cJSON *object, orr_entity_def *def);
void waypoints_write(json_writer *out, const scenario *plan, const orr_entity_def *def,
                     const orr_entity_def *base);

// ---- Shapes ----

bool shape_read(const part_reader *in, const cJSON *value, orr_shape *shape);
// A mesh that `plan` holds is written as its name. `plan` may be NULL.
void shape_write(json_writer *out, const char *key, const scenario *plan, const orr_shape *shape);
// The top-level `meshes`.
bool meshes_read(const part_reader *in, const cJSON *object, scenario *plan);
void meshes_write(json_writer *out, const scenario *plan);

// Where a file that `value` names is, or NULL after failing if none may be read. Free it.
char *asset_path(const part_reader *in, const cJSON *value);
// Blames `value` for what went wrong in the file that it names. Always false.
bool asset_fail(const part_reader *in, const cJSON *value, const char *path, json_error *cause);

// ---- Planets ----

bool planets_read(const part_reader *in, const cJSON *list, scenario *plan);
void planets_write(json_writer *out, const scenario *plan);

// ---- Entities ----

typedef struct kind_syntax {
    const char *const *keys; // those that are not its definition's fields, ending in NULL
    const char *required;    // one of them, or NULL
    bool has_tuning;         // its own fields stand in a `tuning`
    bool falls, takes_mesh;
} kind_syntax;

const kind_syntax *syntax_of(int32_t kind);
bool kind_has_key(int32_t kind, const char *key);
// A car may have one, and need not.
bool needs_shape(int32_t kind);

// Changes the fields of `def` that `object` names. Its other keys must be in `other_keys`.
bool definition_patch(const part_reader *in, const cJSON *object, const char *const *other_keys,
                      orr_entity_def *def);
// Members: the shape, and what differs from the kind's defaults. If `whole`, everything, and `plan` may be
// NULL.
void definition_write_members(json_writer *out, const scenario *plan, const orr_entity_def *def, bool whole);
// The same without the shape.
void definition_write_fields(json_writer *out, const scenario *plan, const orr_entity_def *def, bool whole);
// The names and sizes of a ragdoll's parts.
void bones_write(json_writer *out, const orr_player_def *player);

// Leaves `repeat` to the caller.
bool entity_read(const part_reader *in, const cJSON *object, entity_spec *entity);
void entity_write(json_writer *out, const char *key, const scenario *plan, const entity_spec *entity);

// Members: everything but the entities, the script, the expectations and the game data.
void settings_write(json_writer *out, const scenario *plan);

// Blames the member of `object` that a world's refusal is about, or else `object`. Always false.
bool blame_refusal(const json_reader *in, const cJSON *object, const orr_error *refusal);
