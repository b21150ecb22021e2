// The scenarios that a server can make rooms from, each named for its file.
#pragma once

#include "proto/scenario/scenario.h"
#include "server/ops/option_values.h"

typedef struct catalog_entry {
    char *name;
    scenario *plan;
} catalog_entry;

// Start from zeroes. The first is the default.
typedef struct catalog {
    catalog_entry entries[2 * (1 + OPTION_MAX_TEXTS)]; // those named by options, and those of resumed logs
    size_t count;
} catalog;

// A NULL path is the built-in scenario. False after a message.
bool catalog_load(catalog *scenarios, const char *path);
// Takes the scenario.
void catalog_add(catalog *scenarios, const char *name, scenario *plan);
// An empty name is the default. NULL if there is none.
const catalog_entry *catalog_find(const catalog *scenarios, const char *name);
void catalog_free(catalog *scenarios);
