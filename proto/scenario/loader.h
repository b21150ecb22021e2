// What is known while one scenario is being read, and the steps of reading it.
#pragma once

#include "proto/scenario/parts.h"

// Something that the file defines: an entity, or one that its script spawns or retunes.
typedef struct declaration {
    const orr_entity_def *def;
    const cJSON *source;
    uint32_t copies;   // how many the source made
    bool changes_kind; // its name was also given to an entity of another kind
} declaration;

typedef struct loader {
    part_reader in;
    scenario *plan;
    declaration *declarations; // the entities come first, in their order
    size_t declaration_count, declaration_capacity;
    name_table names;  // 1 + an index of `declarations`
    name_table groups; // likewise, of the first copy, by the name that a repeated entity was given
    size_t entity_capacity;
    uint32_t counts[ORR_KIND_COUNT]; // of entities and scripted spawns
    uint64_t last_tick;              // that the script or an expectation names
} loader;

#define ANY_KIND (-1)

// `name` may be NULL.
void loader_declare(loader *load, const char *name, const orr_entity_def *def, const cJSON *source);
// 1 + the index of what `ref` means. 0 for a name that nothing has, or an id that is given out later.
uint32_t loader_find(const loader *load, entity_ref ref);
// NULL if `ref` is not found, or if what it means depends on the tick.
const orr_entity_def *loader_find_def(const loader *load, entity_ref ref);
// How many copies `name` stands for, and the index of the first. 0 unless it is a repeated entity's name.
uint32_t loader_find_group(const loader *load, const char *name, uint32_t *first);
// Blames `value` if `ref` is a name that nothing has, or is known to be of another kind.
bool loader_check_ref(const loader *load, const cJSON *value, entity_ref ref, int32_t kind);
bool loader_read_tick(loader *load, const cJSON *value, int64_t min, uint64_t *tick);

bool entities_read(loader *load, const cJSON *list);
// The top-level `fields`, and the entities that the rules ask for by name. It follows entities_read.
bool room_fields_read(loader *load, const cJSON *root);
bool script_read(loader *load, const cJSON *list);
bool expectations_read(loader *load, const cJSON *list);
