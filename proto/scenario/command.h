// Commands as scripts, referees and logs spell them. All of it follows from their orr_command_info.
#pragma once

#include "proto/scenario/match_commands.h"

// The world's commands by type, then the match's own, then NULL.
const orr_command_info *command_at(uint32_t index);

// Ends in NULL.
typedef struct word_list {
    const char *words[64];
} word_list;

// In the order of command_at.
word_list command_names(void);
// A command's own keys, with "tick". One that changes a definition takes that definition's as well.
word_list command_keys(const orr_command_info *info);
// Its first argument of that form, or NULL.
const orr_argument *command_argument(const orr_command_info *info, orr_argument_form form);

typedef struct command_spec {
    const orr_command_info *info;
    orr_command values;       // but for its ids, and for what command_complete fills in
    entity_ref entity, other; // `other` is its ORR_ARGUMENT_ENTITY
    entity_spec spawn;
    match_arguments own;
} command_spec;

// Ignores top-level keys that it doesn't know, unless `strict`.
bool command_read(const part_reader *in, const cJSON *object, bool strict, command_spec *command);
// Fills in what the command leaves as its entity has it. Unless `strict`, unknown keys of a definition are
// ignored beside a known one.
bool command_complete(const part_reader *in, const cJSON *object, const orr_entity *current, bool strict,
                      command_spec *command);
void command_write(json_writer *out, const scenario *plan, const command_spec *command);

// What a world is told, for an entity whose references have been resolved to `ends`.
orr_command spawn_command(const entity_spec *entity, const orr_id ends[2]);
