#include "proto/scenario/expectation.h"
#include "proto/scenario/fields.h"
#include "proto/scenario/rules.h"

#include <stdlib.h>
#include <string.h>

static void write_defaults(json_writer *out, const orr_entity_def *defaults)
{
    const orr_record *record = orr_describe(ORR_DESCRIBE_ENTITY_DEF);
    json_begin_object(out, "player");
    json_fields(out, nested_record(record, "player"), &defaults[ORR_PLAYER].player, NULL);
    bones_write(out, &defaults[ORR_PLAYER].player);
    json_end_object(out);
    json_record(out, "camera", nested_record(record, "camera"), &defaults[ORR_PLAYER].camera);
    json_record(out, "car", nested_record(record, "car"), &defaults[ORR_CAR].car);
    json_begin_object(out, "defaults");
    for (int32_t kind = 0; kind < ORR_KIND_COUNT; kind++) {
        spelled_record spelled;
        json_begin_object(out, kind_names[kind]);
        json_fields(out, spell_defaults(&spelled, kind), &defaults[kind], NULL);
        waypoints_write(out, NULL, &defaults[kind], NULL);
        json_end_object(out);
    }
    json_end_object(out);
}

static void write_spawns(json_writer *out, const scenario *plan)
{
    json_begin_array(out, "spawns");
    for (uint32_t i = 0; i < plan->world.spawn_count; i++) {
        json_begin_object(out, NULL);
        place_write(out, plan, &plan->world.spawns[i]);
        json_end_object(out);
    }
    json_end_array(out);
}

static void write_names(json_writer *out, const char *key, const char *const *names)
{
    json_begin_array(out, key);
    for (; *names; names++)
        json_string(out, NULL, *names);
    json_end_array(out);
}

void settings_write(json_writer *out, const scenario *plan)
{
    spelled_record spelled;
    json_uint(out, "version", SCENARIO_VERSION);
    json_fields(out, spell_world(&spelled), &plan->world, NULL);
    labels_write(out, NULL, plan->looks, NULL);
    write_names(out, "buttons", plan->buttons.names);
    if (plan->buttons.axes[0])
        write_names(out, "axes", plan->buttons.axes);
    planets_write(out, plan);
    write_defaults(out, plan->defaults);
    write_spawns(out, plan);
    meshes_write(out, plan);
}

static void write_script(json_writer *out, const scenario *plan)
{
    orr_input *held = allocate(plan->track_count, sizeof *held);
    json_begin_array(out, "script");
    for (uint32_t i = 0; i < plan->script_count; i++) {
        const script_entry *entry = &plan->script[i];
        json_begin_object(out, NULL);
        json_uint(out, "tick", entry->tick);
        if (entry->command) {
            json_splice(out, entry->command + 1, strlen(entry->command) - 2); // without its braces
        } else {
            ref_write(out, "entity", plan->tracks[entry->track]);
            input_write(out, &entry->input, &held[entry->track], &plan->buttons);
            held[entry->track] = entry->input;
        }
        json_end_object(out);
    }
    json_end_array(out);
    free(held);
}

void scenario_write(json_writer *out, const char *key, const scenario *plan)
{
    json_begin_object(out, key);
    settings_write(out, plan);
    labels_write(out, NULL, NULL, plan->data);
    rules_write(out, plan);
    fields_write(out, plan, plan->rules.room_fields);
    json_begin_array(out, "entities");
    for (uint32_t i = 0; i < plan->entity_count; i++)
        entity_write(out, NULL, plan, &plan->entities[i]);
    json_end_array(out);
    if (plan->ids) {
        json_begin_array(out, "entity_ids");
        for (uint32_t i = 0; i < plan->entity_count; i++)
            json_uint(out, NULL, plan->ids[i]);
        json_end_array(out);
    }
    write_script(out, plan);
    json_uint(out, "ticks", plan->ticks);
    json_begin_array(out, "expect");
    for (uint32_t i = 0; i < plan->expectation_count; i++)
        json_raw(out, NULL, plan->expectations[i].json);
    json_end_array(out);
    json_end_object(out);
}
