// The label of every entity in a match, by id and by name.
#pragma once

#include "proto/base/name_table.h"
#include "proto/match/match.h"

// Start from zeroes. It owns the labels' texts.
typedef struct label_table {
    match_label *items; // by rising id
    size_t count, capacity;
    name_table names; // but for those that players chose
} label_table;

// NULL if there is none.
match_label *label_table_find(const label_table *list, orr_id id);
// Copies the label's texts, and replaces any label with its id.
void label_table_put(label_table *list, const match_label *label);
void label_table_remove(label_table *list, orr_id id);
void label_table_clear(label_table *list);

// Frees an owned text and copies another in its place.
void replace_text(const char **owned, const char *text);
