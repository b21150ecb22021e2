// A scenario's rules: the module, what it declares, and the templates that it spawns from.
#pragma once

#include "proto/scenario/parts.h"

// The top-level `templates` and `rules`. It sets the module up once, to learn what that declares.
bool rules_read(const part_reader *in, const cJSON *root, scenario_rules *rules);
// Copies the fields and events that a world's rules declare.
void rules_keep_declarations(arena *memory, const orr_world *world, scenario_rules *rules);
// `rules` and `templates`, with the module inline. Nothing if there are no rules.
void rules_write(json_writer *out, const scenario *plan);

#define MODULE_DESCRIPTION_BYTES 64

// Writes its size and the start of its SHA-256, and returns `text`.
const char *module_describe(const void *bytes, size_t size, char text[MODULE_DESCRIPTION_BYTES]);

// The looks and data of what is spawned from the template of that name, which may be NULL. NULL if it has
// none.
const entity_spec *find_template(const scenario *plan, const char *name);

// The index of the field or event with this name. `value` is blamed if there is none.
bool rule_field_find(const part_reader *in, const cJSON *value, const char *name, uint32_t *field);
bool rule_event_find(const part_reader *in, const cJSON *value, const char *name, uint32_t *event);
