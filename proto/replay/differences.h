// The fields in which two states, two ticks' inputs or two scenarios differ. It works on parsed lines, so it
// also compares fields that this build does not know.
#pragma once

#include "proto/log/tick_line.h"

#define DIFFERENCES_KEPT 16

typedef enum number_width {
    NOT_REAL, // so it has no bits worth showing
    REAL_32,
    REAL_64,
} number_width;

// Its texts are printable.
typedef struct difference {
    char part[32]; // a table's name, or such as "labels", "input" or "scenario"
    orr_id entity; // or 0
    char name[MATCH_MAX_NAME_BYTES + 1];
    char row[64];   // the key of a row that is not an entity's own, such as "a 3, b 5"
    char field[96]; // such as "position[0]"
    char values[2][96];
    number_width width;
    uint64_t bits[2];
    uint64_t ulps;
} difference;

// Start from zeroes.
typedef struct difference_list {
    difference first[DIFFERENCES_KEPT];
    uint32_t kept;
    uint64_t total;
} difference_list;

#define DIFFERENCE_PLACE_BYTES (MATCH_MAX_NAME_BYTES + 256)

// Writes such as "hero (id 1): players.position[1]", and returns `text`.
const char *difference_describe_place(const difference *found, char text[DIFFERENCE_PLACE_BYTES]);

typedef struct difference_place {
    const char *part;
    orr_id entity;
    const char *field; // what the paths of the differences start with
    bool shows_bits;
} difference_place;

// Of any two values, either of which may be NULL.
void find_value_differences(difference_list *list, difference_place place, const cJSON *a, const cJSON *b);
// The same of two writers, which each hold a value or nothing.
void find_text_differences(difference_list *list, difference_place place, const json_writer texts[2]);

// In the tables of two dumps or expanded keyframes. Entities come first, and the solver's caches last.
void find_state_differences(difference_list *list, const cJSON *a, const cJSON *b);

// Joins, leaves and commands, then frames. What lies outside the hash does not count.
void find_input_differences(difference_list *list, const match_record *a, const match_record *b,
                            const button_names *buttons);

void find_scenario_differences(difference_list *list, const cJSON *a, const cJSON *b);

// Names the entities that have no name yet, as a dump or a keyframe does.
void name_differences(difference_list *list, const cJSON *state);
