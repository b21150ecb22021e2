// The list of entities, and the names by which the rest of a scenario refers to them.
#include "proto/scenario/loader.h"

#include "proto/scenario/fields.h"
#include "proto/scenario/repeat.h"

#include <stdio.h>
#include <stdlib.h>

void loader_declare(loader *load, const char *name, const orr_entity_def *def, const cJSON *source)
{
    load->declarations = grow_array(load->declarations, &load->declaration_capacity,
                                    load->declaration_count + 1, sizeof *load->declarations);
    uint32_t earlier = name ? name_table_get(&load->names, name) : 0;
    const declaration *before = earlier ? &load->declarations[earlier - 1] : NULL;
    load->declarations[load->declaration_count++] = // NOLINT(clang-analyzer-core.NullDereference): just grown
        (declaration){def, source, 1, before && (before->changes_kind || before->def->kind != def->kind)};
    if (name)
        name_table_set(&load->names, name, (uint32_t)load->declaration_count);
}

uint32_t loader_find(const loader *load, entity_ref ref)
{
    if (ref.name)
        return name_table_get(&load->names, ref.name);
    return ref.id <= load->plan->entity_count ? ref.id : 0;
}

const orr_entity_def *loader_find_def(const loader *load, entity_ref ref)
{
    uint32_t found = loader_find(load, ref);
    return found && !load->declarations[found - 1].changes_kind ? load->declarations[found - 1].def : NULL;
}

uint32_t loader_find_group(const loader *load, const char *name, uint32_t *first)
{
    uint32_t found = name ? name_table_get(&load->groups, name) : 0;
    *first = found - 1;
    return found ? load->declarations[*first].copies : 0;
}

bool loader_check_ref(const loader *load, const cJSON *value, entity_ref ref, int32_t kind)
{
    uint32_t found = loader_find(load, ref);
    char phrase[128];
    if (!found && ref.name && name_table_get(&load->groups, ref.name))
        return json_fail(load->in.json, value, "\"%s\" is repeated: name one copy, such as \"%s_1\"",
                         ref.name, ref.name);
    if (!found)
        return !ref.name || json_fail(load->in.json, value, "no entity is named \"%s\"%s", ref.name,
                                      name_table_suggest(&load->names, ref.name, phrase, sizeof phrase));
    const orr_entity_def *def = loader_find_def(load, ref);
    return !def || kind == ANY_KIND || kind == def->kind ||
           json_fail(load->in.json, value, "must be a %s, but %s is a %s", kind_names[kind],
                     ref.name ? ref.name : "that", kind_names[def->kind]);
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

static bool check_name(const loader *load, const char *name, const cJSON *source)
{
    return !name || (!name_table_get(&load->names, name) && !name_table_get(&load->groups, name)) ||
           json_fail(load->in.json, json_get(source, "name"), "another entity is named \"%s\" too", name);
}

static bool add_entity(loader *load, const entity_spec *entity, const cJSON *source)
{
    scenario *plan = load->plan;
    if (!check_name(load, entity->name, source))
        return false;
    if (plan->entity_count == SCENARIO_MAX_ENTITIES)
        return json_fail(load->in.json, source, "a scenario holds at most %d entities",
                         SCENARIO_MAX_ENTITIES);
    plan->entities =
        grow_array(plan->entities, &load->entity_capacity, plan->entity_count + 1, sizeof *entity);
    plan->entities[plan->entity_count++] = *entity;
    load->counts[entity->def->kind]++;
    loader_declare(load, entity->name, entity->def, source);
    return true;
}

static bool name_copy(loader *load, const cJSON *source, uint32_t copy, const char **name)
{
    char text[MATCH_MAX_NAME_BYTES + 1];
    if (!*name)
        return true;
    if (snprintf(text, sizeof text, "%s_%u", *name, copy + 1) >= (int)sizeof text)
        return json_fail(load->in.json, json_get(source, "name"), "leaves no room for each copy's number");
    *name = arena_text(load->in.memory, text);
    return true;
}

static bool add_copies(loader *load, const entity_spec *entity, const cJSON *source)
{
    repetition repeat;
    uint32_t first = load->plan->entity_count;
    if (!repeat_read(load->in.json, json_get(source, "repeat"), entity, &repeat))
        return false;
    if (!repeat.step_count)
        return add_entity(load, entity, source);
    if (!check_name(load, entity->name, source))
        return false;
    for (uint32_t i = 0; i < repeat.copies; i++) {
        entity_spec copy = *entity;
        copy.place = repeat_place(&repeat, entity->place, i);
        if (!name_copy(load, source, i, &copy.name) || !add_entity(load, &copy, source))
            return false;
        load->declarations[first + i].copies = repeat.copies;
    }
    if (entity->name)
        name_table_set(&load->groups, entity->name, first + 1);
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
        else if (!add_copies(load, &entity, item))
            return false;
    }
    for (size_t i = 0; i < postponed_count; i++)
        if (!entity_read(&load->in, postponed[i], &entity) || !add_copies(load, &entity, postponed[i]))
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

static bool link_field_ref(const void *load, const cJSON *value, entity_ref *ref)
{
    return link_ref(load, value, ref, ANY_KIND);
}

// Each copy of a car takes its own copy of a repeated driver.
static bool deal_drivers(const loader *load, uint32_t index)
{
    const declaration *car = &load->declarations[index];
    entity_spec *entities = load->plan->entities;
    uint32_t first, drivers = loader_find_group(load, entities[index].driver.name, &first);
    if (drivers && drivers != car->copies)
        return json_fail(load->in.json, json_get(car->source, "driver"), "has %u copies, and this car has %u",
                         drivers, car->copies);
    for (uint32_t i = 0; i < drivers; i++)
        entities[index + i].driver.name = entities[first + i].name;
    return true;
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
    if (!deal_drivers(load, index) || !link_ref(load, driver, &entity->driver, ORR_PLAYER))
        return false;
    if (entity->driver.id && seated[entity->driver.id])
        return json_fail(load->in.json, driver, "that player drives another car already");
    seated[entity->driver.id] = true;
    return fields_visit_refs(load->plan, entity->fields, json_get(source, "fields"), link_field_ref, load);
}

bool entities_read(loader *load, const cJSON *list)
{
    uint32_t count = 0;
    if (!list || !json_read_array(load->in.json, list, 0, SCENARIO_MAX_ENTITIES, &count))
        return !list;
    const cJSON **postponed = allocate(count, sizeof(const cJSON *));
    bool read = add_entities(load, list, postponed);
    bool *seated = allocate(load->plan->entity_count + 1, sizeof *seated);
    for (uint32_t i = 0; read && i < load->plan->entity_count; i++)
        read = link_entity(load, i, seated);
    free(seated);
    free(postponed);
    return read;
}

static bool name_field(const loader *load, const cJSON *rules, uint32_t field, field_list *list)
{
    entity_ref ref = {.name = load->plan->rules.fields[field].name};
    char phrase[128];
    if (!(ref.id = loader_find(load, ref)))
        return json_fail(load->in.json, rules, "the rules need an entity named \"%s\", and there is none%s",
                         ref.name, name_table_suggest(&load->names, ref.name, phrase, sizeof phrase));
    list->items[list->count++] =
        (field_setting){field, .refs = arena_copy(load->in.memory, &ref, 1, sizeof ref)};
    return true;
}

bool room_fields_read(loader *load, const cJSON *root)
{
    scenario_rules *rules = &load->plan->rules;
    const cJSON *object = json_get(root, "fields");
    field_list given, *list = &rules->room_fields;
    if (!fields_read(&load->in, object, FIELDS_OF_ROOM, &given) ||
        !fields_visit_refs(load->plan, given, object, link_field_ref, load))
        return false;
    list->items = arena_allocate(load->in.memory, rules->field_count + 1, sizeof *list->items);
    for (; list->count < given.count; list->count++)
        list->items[list->count] = given.items[list->count];
    for (uint32_t i = 0; i < rules->field_count; i++)
        if (rules->fields[i].is_named && !json_get(object, rules->fields[i].name) &&
            !name_field(load, json_get(root, "rules"), i, list))
            return false;
    return true;
}
