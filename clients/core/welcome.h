// What a welcome says, as the host describes it.
#pragma once

#include "clients/core/columns.h"

#define CORE_MAX_LAYOUTS 256
#define CORE_MAX_ROW 1024
#define CORE_MAX_RULE_NUMBERS 16384 // of all the rules' fields together
#define CORE_MAX_ENTITIES 65536     // in view at once
#define CORE_MAX_INTEGER 9007199254740992.0

typedef struct core_layout {
    int32_t kind, mode;
    uint32_t first, count; // of its slots
} core_layout;

// One integer of a row.
typedef struct core_slot {
    int32_t column; // -1 for a field of a later release
    double scale;
} core_slot;

typedef struct core_rule_field {
    uint32_t first, count; // among the numbers of all fields
    uint32_t owner_kinds;  // 1 << kind for each kind whose owner is told it
} core_rule_field;

typedef struct core_welcome {
    double physics, entity, tick, tick_rate, snapshot_rate, lockstep, event_seq, history_ticks;
    core_list layouts, slots;
    core_list rule_fields, initial; // the latter has a double for each number of the former
    uint32_t longest_row;
    const char *fault;
} core_welcome;

void core_welcome_init(core_welcome *welcome);
void core_welcome_free(core_welcome *welcome);
void core_welcome_clear(core_welcome *welcome);
void core_welcome_set(core_welcome *welcome, const char *key, double value);
void core_welcome_add_layout(core_welcome *welcome, const char *kind, const char *mode);
void core_welcome_add_slots(core_welcome *welcome, const char *path, double scale, uint32_t count);
void core_welcome_add_rule_field(core_welcome *welcome, const char *kinds, const char *audience,
                                 uint32_t count, double initial);
// What is wrong with it, or NULL.
const char *core_welcome_check(const core_welcome *welcome);

// Ticks between two snapshots.
double core_snapshot_interval(const core_welcome *welcome);
// Fills a row of zeroes from the integers of one of its layouts.
void core_decode_row(const core_welcome *welcome, orr_id id, uint32_t layout, const double *integers,
                     double *row);

static inline bool core_is_count(double value, double most)
{
    return value >= 0 && value <= most && value == (double)(int64_t)value;
}
