// Entity definitions as scenarios, commands, events and keyframes spell them.
#pragma once

#include "proto/json/record.h"

// Indexed by orr_kind, and ending in NULL.
#define kind_names (orr_describe(ORR_DESCRIBE_ENTITY_DEF)->fields[0].choices)

// An object with `kind`, every field of that kind, and the shape inline.
void definition_write(json_writer *out, const char *key, const orr_entity_def *def);
// Reads that back. What it leaves out takes the simulation's default. Never reads a file.
bool definition_read(const json_reader *in, const cJSON *object, orr_entity_def *def, arena *memory);
