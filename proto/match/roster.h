// The label of every entity in a match, by id and by name.
#pragma once

#include "proto/base/name_table.h"
#include "proto/match/match.h"

// Start from zeroes. It owns the labels' texts.
typedef struct roster {
    match_label *labels; // by rising id
    size_t count, capacity;
    name_table names; // but for those that players chose
} roster;

// NULL if there is none.
match_label *roster_find(const roster *list, orr_id id);
// Copies the label's texts, and replaces any label with its id.
void roster_put(roster *list, const match_label *label);
void roster_remove(roster *list, orr_id id);
void roster_clear(roster *list);

// Frees an owned text and copies another in its place.
void replace_text(const char **owned, const char *text);
