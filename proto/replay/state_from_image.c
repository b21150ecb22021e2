#include "proto/assets/file.h"
#include "proto/base/search.h"
#include "proto/replay/saved_state.h"
#include "proto/scenario/rules.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool file_is_image(const char *path)
{
    static const char signature[] = "orrery image";
    char start[sizeof signature];
    struct stat about;
    FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    bool is_image = fread(start, sizeof start, 1, file) == 1 && memcmp(start, signature, sizeof start) == 0;
    fclose(file);
    return is_image;
}

// A scenario's entities name each other by their places in its list.
static entity_ref place_of(const scenario *plan, orr_id id)
{
    const orr_id *found = bsearch(&id, plan->ids, plan->entity_count, sizeof id, compare_ids);
    return (entity_ref){.id = found ? (orr_id)(found - plan->ids) + 1 : 0};
}

static entity_spec describe_entity(const scenario *plan, const orr_world *world, orr_id id)
{
    orr_entity entity;
    orr_car car = {.driver = 0};
    orr_get_entity(world, id, &entity);
    if (entity.kind == ORR_CAR)
        orr_get_car(world, id, &car);
    return (entity_spec){.def = entity.def,
                         .place = {ORR_PLACE_POSE, entity.position, entity.rotation},
                         .velocity = entity.velocity,
                         .angular_velocity = entity.angular_velocity,
                         .driver = place_of(plan, car.driver),
                         .between = {place_of(plan, entity.joined[0]), place_of(plan, entity.joined[1])}};
}

// Of the fields, only those that a scenario must give: the rules' entities, which have no names here.
static void describe_rules(scenario *plan, const orr_world *world)
{
    scenario_rules *rules = &plan->rules;
    rules->def = orr_get_rules(world)->def;
    rules->template_count = rules->def.template_count;
    rules->templates = arena_allocate(&plan->memory, rules->template_count + 1, sizeof *rules->templates);
    for (uint32_t i = 0; i < rules->template_count; i++)
        rules->templates[i] =
            (entity_spec){.name = rules->def.templates[i].name, .def = rules->def.templates[i].def};
    rules_keep_declarations(&plan->memory, world, rules);
    field_list *named = &rules->room_fields;
    named->items = arena_allocate(&plan->memory, rules->field_count + 1, sizeof *named->items);
    for (uint32_t i = 0; i < rules->field_count; i++) {
        double id;
        if (!rules->fields[i].is_named)
            continue;
        orr_get_values(world, 0, i, &id);
        entity_ref place = place_of(plan, (orr_id)id);
        named->items[named->count++] =
            (field_setting){i, .refs = arena_copy(&plan->memory, &place, 1, sizeof place)};
    }
}

static void write_scenario(json_writer *out, const orr_world *world)
{
    scenario plan = {.world = *orr_get_world_def(world)};
    plan.ticks = (uint64_t)DEFAULT_RUN_SECONDS * plan.world.tick_rate;
    plan.planet_labels = arena_allocate(&plan.memory, plan.world.planet_count, sizeof *plan.planet_labels);
    plan.ids = list_all_entities(world, &plan.entity_count, &plan.memory);
    plan.entities = arena_allocate(&plan.memory, plan.entity_count + 1, sizeof *plan.entities);
    for (uint32_t i = 0; i < plan.entity_count; i++)
        plan.entities[i] = describe_entity(&plan, world, plan.ids[i]);
    for (orr_kind kind = 0; kind < ORR_KIND_COUNT; kind++)
        plan.defaults[kind] = orr_default_entity_def(kind);
    orr_id first;
    if (orr_list_entities(world, ORR_PLAYER, &first, 1) > 0)
        plan.defaults[ORR_PLAYER] = *orr_wanted_def(world, first);
    if (orr_get_rules(world))
        describe_rules(&plan, world);
    scenario_write(out, NULL, &plan);
    arena_free(&plan.memory);
}

// By way of its text, so that it is the very scenario that a log's header gives back.
static scenario *scenario_of(const orr_world *world, json_error *error)
{
    json_writer text = {0};
    write_scenario(&text, world);
    scenario *plan = scenario_parse(text.text, text.size, NULL, error);
    json_writer_free(&text);
    return plan;
}

static orr_world *load(const char *path, json_error *error)
{
    byte_buffer bytes;
    orr_error refusal;
    if (!read_file(path, &bytes, error))
        return NULL;
    orr_world *world = orr_load_image(bytes.bytes, bytes.size, &refusal);
    free(bytes.bytes);
    if (!world)
        json_error_set(error, refusal.status, "the image is refused: %s%s%s", refusal.field,
                       refusal.field[0] ? " " : "", refusal.reason);
    return world;
}

bool state_from_image(const char *path, saved_state *state, json_error *error)
{
    orr_world *world = load(path, error);
    state->plan = world ? scenario_of(world, error) : NULL;
    if (!state->plan) {
        orr_destroy_world(world);
        json_error_name_file(error, path);
        return false;
    }
    state->game = match_adopt(state->plan, world);
    return true;
}
