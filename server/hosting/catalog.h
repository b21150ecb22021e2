// The scenarios that a server can make rooms from, each named for its file.
#pragma once

#include "proto/scenario/scenario.h"
#include "server/ops/open_scenario.h"
#include "server/ops/option_values.h"

typedef struct catalog_entry {
    char *name;
    scenario *plan;
    bool is_withheld; // from new rooms, and from the list of scenarios
    // These are for one that is watched.
    const char *path;
    file_watch files;
    uint64_t saves;
    char *error; // why the last save was not taken, or NULL
} catalog_entry;

// Start from zeroes. The first is the default.
typedef struct catalog {
    catalog_entry entries[2 * (1 + OPTION_MAX_TEXTS)]; // those named by options, and those of resumed logs
    size_t count;
    bool watches;
    output_paths outputs; // which no scenario may be read from
    scenario **retired;   // that a save replaced, and that rooms were made from
    size_t retired_count, retired_capacity;
} catalog;

// A NULL path is the built-in scenario. False after a message.
bool catalog_load(catalog *scenarios, const char *path);
// Takes the scenario.
void catalog_add(catalog *scenarios, const char *name, scenario *plan);
// The same, named for its file.
void catalog_add_file(catalog *scenarios, const char *path, scenario *plan);
// The same, for a resumed room. It is withheld unless the server has no other.
const catalog_entry *catalog_add_resumed(catalog *scenarios, const char *name, scenario *plan);
// Reads the entry's file anew, and from then on watches whatever that took, even if it fails.
scenario *catalog_read_watched(const catalog *scenarios, catalog_entry *entry, json_error *error);
// An empty name is the default. NULL if there is none, or it is withheld.
const catalog_entry *catalog_find(const catalog *scenarios, const char *name);
void catalog_free(catalog *scenarios);
