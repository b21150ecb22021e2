#include "server/hosting/catalog.h"

#include "proto/base/memory.h"
#include "server/ops/messages.h"
#include "server/ops/open_scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool catalog_load(catalog *scenarios, const char *path)
{
    char name[256] = "default";
    if (path) {
        const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path, *dot = strrchr(file, '.');
        snprintf(name, sizeof name, "%.*s", (int)(dot && dot > file ? (size_t)(dot - file) : strlen(file)),
                 file);
    }
    if (name[0] && catalog_find(scenarios, name)) {
        cli_warn("two scenarios are named \"%s\": rename one of the files", name);
        return false;
    }
    scenario *plan = open_scenario(path);
    if (plan)
        catalog_add(scenarios, name, plan);
    return plan;
}

void catalog_add(catalog *scenarios, const char *name, scenario *plan)
{
    scenarios->entries[scenarios->count++] = (catalog_entry){copy_text(name), plan};
}

const catalog_entry *catalog_find(const catalog *scenarios, const char *name)
{
    for (size_t i = 0; i < scenarios->count; i++) {
        if (!name[0] || strcmp(scenarios->entries[i].name, name) == 0)
            return &scenarios->entries[i];
    }
    return NULL;
}

void catalog_free(catalog *scenarios)
{
    for (size_t i = 0; i < scenarios->count; i++) {
        free(scenarios->entries[i].name);
        scenario_destroy(scenarios->entries[i].plan);
    }
}
