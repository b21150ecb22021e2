// Commands as scripts, referees and logs spell them.
#pragma once

#include "proto/scenario/parts.h"

// Goes on from orr_command_type.
enum {
    COMMAND_SET_DATA = ORR_RETUNE + 1,
    COMMAND_COUNT,
};

// A key that fills a field of orr_command.
typedef struct command_value {
    int32_t type;
    const char *key, *field;
    bool required;
    const char *help;
} command_value;

// Ends with a row of zeroes.
extern const command_value command_values[];
const orr_field *command_value_field(const command_value *value);

typedef struct command_spec {
    orr_command values; // but for its ids, and for a retune's definition until retune_read
    entity_ref entity, car;
    entity_spec spawn;
    const char *data;
} command_spec;

// A command's own keys, with "tick", ending in NULL. A retune takes those of a definition as well.
const char *const *command_keys(int32_t type);

// Ignores top-level keys that it doesn't know.
bool command_read(const part_reader *in, const cJSON *object, command_spec *command);
// Lays the command's keys over `current`. Unless `strict`, unknown ones are ignored beside a known one.
bool retune_read(const part_reader *in, const cJSON *object, const orr_entity_def *current, bool strict,
                 command_spec *command);
void command_write(json_writer *out, const scenario *plan, const command_spec *command);

// What a world is told, for an entity whose references have been resolved to `ends`.
orr_command spawn_command(const entity_spec *entity, const orr_id ends[2]);
