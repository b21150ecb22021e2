// The commands that a world does not describe: those that change what a match knows, and those for its rules.
#pragma once

#include "proto/scenario/parts.h"

// Its entity may be left out to mean the room.
extern const orr_command_info set_data_command;
extern const orr_command_info set_looks_command, set_team_command, set_name_command;
// It names an entity or a team.
extern const orr_command_info set_private_command;

// For the rules. Without an entity they are about the room.
extern const orr_command_info event_command, set_field_command;

// NULL past the last.
const orr_command_info *match_command_at(uint32_t index);
bool command_may_lack_entity(const orr_command_info *info);

// What their ORR_ARGUMENT_JSON arguments hold. A text is NULL if it was null or left out.
typedef struct match_arguments {
    const char *data, *appearance; // JSON
    const char *color, *team, *name;
    bool sets_color, sets_appearance;
    orr_event event; // but for its entities
    field_list fields;
} match_arguments;

// Reads them all. It does nothing for another command.
bool match_arguments_read(const part_reader *in, const cJSON *object, const orr_command_info *info,
                          match_arguments *arguments);
void match_argument_write(json_writer *out, const scenario *plan, const orr_argument *argument,
                          const match_arguments *arguments);
