// Finding an entity of any kind, and the commands that every kind takes.
#pragma once

#include "sim/world/world.h"

typedef struct entity_ref {
    row_head *row; // NULL if there is no such entity; a bone is not one
    table_id table;
    int32_t kind;
} entity_ref;

entity_ref find_entity(const orr_world *world, orr_id id);

// Each takes a command whose ranges have been checked, and refuses before it changes anything.
orr_status spawn_entity(orr_world *world, const orr_command *command, orr_id *id, orr_error *error);
orr_status retune_entity(orr_world *world, entity_ref entity, const orr_entity_def *def, orr_error *error);
void teleport_entity(orr_world *world, entity_ref entity, const orr_place *place);
void despawn_entity(orr_world *world, entity_ref entity);
