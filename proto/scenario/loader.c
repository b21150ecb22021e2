// The list of entities, and the names by which the rest of a scenario refers to them.
#include "proto/scenario/loader.h"

#include <stdlib.h>

void loader_declare(loader *load, const char *name, const orr_entity_def *def, const cJSON *source)
{
    load->declarations = grow_array(load->declarations, &load->declaration_capacity,
                                    load->declaration_count + 1, sizeof *load->declarations);
    load->declarations[load->declaration_count++] = (declaration){def, source};
    if (name)
        name_table_set(&load->names, name, (uint32_t)load->declaration_count);
}

uint32_t loader_find(const loader *load, entity_ref ref)
{
    if (ref.name)
        return name_table_get(&load->names, ref.name);
    return ref.id <= load->plan->entity_count ? ref.id : 0;
}

bool loader_check_ref(const loader *load, const cJSON *value, entity_ref ref, int32_t kind)
{
    uint32_t found = loader_find(load, ref);
    char phrase[128];
    if (!found)
        return !ref.name || json_fail(load->in.json, value, "no entity is named \"%s\"%s", ref.name,
                                      name_table_suggest(&load->names, ref.name, phrase, sizeof phrase));
    int32_t actual = load->declarations[found - 1].def->kind;
    return kind == ANY_KIND || kind == actual ||
           json_fail(load->in.json, value, "must be a %s, but %s is a %s", kind_names[kind],
                     ref.name ? ref.name : "that", kind_names[actual]);
}

bool loader_read_tick(loader *load, const cJSON *value, int64_t min, uint64_t *tick)
{
    int64_t number = (int64_t)*tick;
    if (!value || !json_read_int(load->in.json, value, min, SCENARIO_MAX_TICK, &number))
        return !value;
    *tick = (uint64_t)number;
    load->last_tick = *tick > load->last_tick ? *tick : load->last_tick;
    return true;
}

static bool add_entity(loader *load, const entity_spec *entity, const cJSON *source)
{
    if (entity->name && name_table_get(&load->names, entity->name))
        return json_fail(load->in.json, json_get(source, "name"), "another entity is named \"%s\" too",
                         entity->name);
    load->plan->entities[load->plan->entity_count++] = *entity;
    load->counts[entity->def->kind]++;
    loader_declare(load, entity->name, entity->def, source);
    return true;
}

static bool refers_ahead(const loader *load, const entity_spec *entity)
{
    for (int i = 0; i < 2; i++)
        if (ref_is_set(entity->between[i]) && !loader_find(load, entity->between[i]))
            return true;
    return false;
}

// A joint can't be made before its ends, so one that names a later entity moves to the end of the list.
static bool add_entities(loader *load, const cJSON *list, const cJSON **postponed)
{
    entity_spec entity;
    size_t postponed_count = 0;
    for (const cJSON *item = list->child; item; item = item->next) {
        if (!entity_read(&load->in, item, &entity))
            return false;
        if (refers_ahead(load, &entity))
            postponed[postponed_count++] = item;
        else if (!add_entity(load, &entity, item))
            return false;
    }
    for (size_t i = 0; i < postponed_count; i++)
        if (!entity_read(&load->in, postponed[i], &entity) || !add_entity(load, &entity, postponed[i]))
            return false;
    return true;
}

// Leaves the reference holding an id.
static bool link_ref(const loader *load, const cJSON *value, entity_ref *ref, int32_t kind)
{
    if (!ref_is_set(*ref))
        return true;
    if (!loader_check_ref(load, value, *ref, kind))
        return false;
    ref->id = loader_find(load, *ref);
    return ref->id || json_fail(load->in.json, value, "no entity has that id");
}

static bool link_entity(const loader *load, uint32_t index, bool *seated)
{
    entity_spec *entity = &load->plan->entities[index];
    const cJSON *source = load->declarations[index].source, *driver = json_get(source, "driver");
    for (int i = 0; i < 2; i++) {
        const cJSON *end = cJSON_GetArrayItem(json_get(source, "between"), i);
        if (!link_ref(load, end, &entity->between[i], ANY_KIND))
            return false;
        if (entity->between[i].id > index)
            return json_fail(load->in.json, end, "a joint can't hold a joint");
    }
    if (!link_ref(load, driver, &entity->driver, ORR_PLAYER))
        return false;
    if (entity->driver.id && seated[entity->driver.id])
        return json_fail(load->in.json, driver, "that player drives another car already");
    seated[entity->driver.id] = true;
    return true;
}

bool entities_read(loader *load, const cJSON *list)
{
    uint32_t count = 0;
    if (!list || !json_read_array(load->in.json, list, 0, SCENARIO_MAX_ENTITIES, &count))
        return !list;
    load->plan->entities = arena_allocate(load->in.memory, count, sizeof *load->plan->entities);
    const cJSON **postponed = allocate(count, sizeof(const cJSON *));
    bool *seated = allocate(count + 1, sizeof *seated);
    bool read = add_entities(load, list, postponed);
    for (uint32_t i = 0; read && i < count; i++)
        read = link_entity(load, i, seated);
    free(seated);
    free(postponed);
    return read;
}
