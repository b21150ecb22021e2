#include "server/hosting/watcher.h"

#include "proto/base/memory.h"
#include "server/hosting/worker.h"
#include "server/ops/heap.h"
#include "server/ops/logger.h"

#include <stdlib.h>
#include <string.h>

static char *spell(const scenario *plan)
{
    json_writer out = {0};
    scenario_write(&out, NULL, plan);
    return (char *)json_text(&out);
}

// A room's clock and its clients' are set by it.
static bool check_tick_rate(const catalog_entry *entry, const scenario *plan, json_error *error)
{
    uint32_t was = scenario_world(entry->plan)->tick_rate, now = scenario_world(plan)->tick_rate;
    return now == was ||
           json_error_set(error, ORR_INVALID, "%s: to change tick_rate from %u to %u, start the server again",
                          entry->path, was, now);
}

// Returns its text, or NULL if the save changed nothing in it. Takes `plan`.
static char *replace_plan(catalog *scenarios, catalog_entry *entry, scenario *plan)
{
    char *old = spell(entry->plan), *text = spell(plan);
    bool is_same = strcmp(old, text) == 0;
    free(old);
    if (is_same) {
        free(text);
        scenario_destroy(plan);
        return NULL;
    }
    scenarios->retired = grow_array(scenarios->retired, &scenarios->retired_capacity,
                                    scenarios->retired_count + 1, sizeof(scenario *));
    scenarios->retired[scenarios->retired_count++] = entry->plan;
    entry->plan = plan;
    return text;
}

// Returns what replace_plan does, or NULL for a broken file.
static char *load_again(catalog *scenarios, catalog_entry *entry)
{
    json_error error;
    scenario *plan = catalog_read_watched(scenarios, entry, &error);
    free(entry->error);
    entry->error = NULL;
    entry->saves++;
    if (plan && check_tick_rate(entry, plan, &error)) {
        char *text = replace_plan(scenarios, entry, plan);
        log_event(LOGGER_INFO, text ? "scenario_reloaded" : "scenario_unchanged", {"scenario", entry->name});
        return text;
    }
    scenario_destroy(plan);
    entry->error = copy_text(error.message);
    log_event(LOGGER_ERROR, "scenario_kept", {"scenario", entry->name}, {"message", error.message});
    return NULL;
}

// A resumed room has its log's scenario, in an entry of its own, even if the names are equal.
static bool follows(const hosted_room *host, const catalog *scenarios, const catalog_entry *entry)
{
    return host->is_default ? entry == scenarios->entries : host->scenario_name == entry->name;
}

// A room that opened since the last save has its scenario, and lacks only its error.
static void tell_rooms(directory *rooms, const catalog_entry *entry, const char *text)
{
    for (hosted_room *host = TAILQ_FIRST(&rooms->rooms); host; host = TAILQ_NEXT(host, in_directory)) {
        if (host->closing.code || !follows(host, &rooms->factory->scenarios, entry) ||
            host->saves == entry->saves)
            continue;
        host->saves = entry->saves;
        worker_reload_room(host, text, entry->error);
    }
}

static bool is_in_use(const directory *rooms, const scenario *plan)
{
    for (const hosted_room *host = TAILQ_FIRST(&rooms->rooms); host; host = TAILQ_NEXT(host, in_directory))
        if (host->first_plan == plan)
            return true;
    return false;
}

static void free_unused(const directory *rooms, catalog *scenarios)
{
    size_t kept = 0;
    for (size_t i = 0; i < scenarios->retired_count; i++) {
        if (is_in_use(rooms, scenarios->retired[i]))
            scenarios->retired[kept++] = scenarios->retired[i];
        else
            scenario_destroy(scenarios->retired[i]);
    }
    scenarios->retired_count = kept;
}

void watcher_poll(directory *rooms)
{
    catalog *scenarios = &rooms->factory->scenarios;
    for (catalog_entry *entry = scenarios->entries; entry < scenarios->entries + scenarios->count; entry++) {
        char *text = file_watch_poll(&entry->files) ? load_again(scenarios, entry) : NULL;
        tell_rooms(rooms, entry, text);
        if (text) {
            free(text);
            heap_trim(); // of the parsed JSON
        }
    }
    free_unused(rooms, scenarios);
}
