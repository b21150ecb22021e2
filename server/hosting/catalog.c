#include "server/hosting/catalog.h"

#include "proto/base/memory.h"
#include "server/cli/open_scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool catalog_load(catalog *offer, const char *path)
{
    char name[256] = "default";
    if (path) {
        const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path, *dot = strrchr(file, '.');
        snprintf(name, sizeof name, "%.*s", (int)(dot && dot > file ? (size_t)(dot - file) : strlen(file)),
                 file);
    }
    if (name[0] && catalog_find(offer, name)) {
        cli_warn("two scenarios are named \"%s\": rename one of the files", name);
        return false;
    }
    scenario *plan = open_scenario(path);
    if (plan)
        catalog_add(offer, name, plan);
    return plan;
}

void catalog_add(catalog *offer, const char *name, scenario *plan)
{
    offer->entries[offer->count++] = (catalog_entry){copy_text(name), plan};
}

const catalog_entry *catalog_find(const catalog *offer, const char *name)
{
    for (size_t i = 0; i < offer->count; i++) {
        if (!name[0] || strcmp(offer->entries[i].name, name) == 0)
            return &offer->entries[i];
    }
    return NULL;
}

void catalog_free(catalog *offer)
{
    for (size_t i = 0; i < offer->count; i++) {
        free(offer->entries[i].name);
        scenario_destroy(offer->entries[i].plan);
    }
}
