#include "server/hosting/catalog.h"

#include "proto/base/memory.h"
#include "server/ops/messages.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME_BYTES 256

static void name_for(const char *path, char name[NAME_BYTES])
{
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path, *dot = strrchr(file, '.');
    snprintf(name, NAME_BYTES, "%.*s", (int)(dot && dot > file ? (size_t)(dot - file) : strlen(file)), file);
}

scenario *catalog_read_watched(const catalog *scenarios, catalog_entry *entry, json_error *error)
{
    file_watch_clear(&entry->files);
    return load_scenario(entry->path, scenarios->outputs, &entry->files, error);
}

static bool load_watched(catalog *scenarios, const char *name, const char *path)
{
    json_error error;
    catalog_entry *entry = &scenarios->entries[scenarios->count];
    catalog_add(scenarios, name, NULL);
    entry->path = path;
    entry->plan = catalog_read_watched(scenarios, entry, &error);
    return entry->plan || !cli_fail("%s", error.message);
}

bool catalog_load(catalog *scenarios, const char *path)
{
    char name[NAME_BYTES];
    name_for(path ? path : "default", name);
    if (name[0] && catalog_find(scenarios, name)) {
        cli_warn("two scenarios are named \"%s\": rename one of the files", name);
        return false;
    }
    if (path && scenarios->watches)
        return load_watched(scenarios, name, path);
    scenario *plan = open_scenario(path, scenarios->outputs);
    if (plan)
        catalog_add(scenarios, name, plan);
    return plan;
}

void catalog_add_file(catalog *scenarios, const char *path, scenario *plan)
{
    char name[NAME_BYTES];
    name_for(path, name);
    catalog_add(scenarios, name, plan);
}

void catalog_add(catalog *scenarios, const char *name, scenario *plan)
{
    scenarios->entries[scenarios->count++] = (catalog_entry){copy_text(name), plan};
}

const catalog_entry *catalog_add_resumed(catalog *scenarios, const char *name, scenario *plan)
{
    catalog_entry *entry = &scenarios->entries[scenarios->count];
    catalog_add(scenarios, name, plan);
    entry->is_withheld = entry != scenarios->entries;
    return entry;
}

const catalog_entry *catalog_find(const catalog *scenarios, const char *name)
{
    for (size_t i = 0; i < scenarios->count; i++) {
        if (!scenarios->entries[i].is_withheld && (!name[0] || strcmp(scenarios->entries[i].name, name) == 0))
            return &scenarios->entries[i];
    }
    return NULL;
}

void catalog_free(catalog *scenarios)
{
    for (size_t i = 0; i < scenarios->count; i++) {
        free(scenarios->entries[i].name);
        scenario_destroy(scenarios->entries[i].plan);
        file_watch_clear(&scenarios->entries[i].files);
        free(scenarios->entries[i].error);
    }
    for (size_t i = 0; i < scenarios->retired_count; i++)
        scenario_destroy(scenarios->retired[i]);
    free(scenarios->retired);
}
