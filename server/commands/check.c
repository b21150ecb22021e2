#include "proto/base/vector.h"
#include "proto/scenario/parts.h"
#include "server/cli/options.h"
#include "server/cli/tick_output.h"
#include "server/ops/open_scenario.h"

#include <stdlib.h>

typedef struct check_settings {
    bool print;
} check_settings;

static void print_count(const char *before, uint32_t count, const char *one, const char *many)
{
    printf("%s%u %s", before, count, count == 1 ? one : many);
}

static void print_contents(const char *path, const scenario *plan)
{
    char *name = copy_text(path);
    make_printable(name);
    printf("%s is valid", name);
    print_count(": ", plan->world.planet_count, "planet", "planets");
    print_count(", ", plan->entity_count, "entity", "entities");
    print_count(", ", plan->script_count, "script entry", "script entries");
    print_count(", ", plan->expectation_count, "expectation", "expectations");
    putchar('\n');
    free(name);
}

// How far a point is below the lowest ground of some planet, or 0.
static double depth_of(const scenario *plan, orr_vec3 point)
{
    double depth = 0;
    for (uint32_t i = 0; i < plan->world.planet_count; i++) {
        const orr_planet_def *planet = &plan->world.planets[i];
        depth = fmax(depth, planet->radius - vec3_length(vec3_sub(point, planet->center)));
    }
    return depth;
}

static double starting_depth(const scenario *plan, const entity_spec *entity)
{
    int32_t place = entity->place.type;
    bool is_given = place == ORR_PLACE_POSITION || place == ORR_PLACE_POSE;
    return syntax_of(entity->def->kind)->falls && is_given ? depth_of(plan, entity->place.position) : 0;
}

// That is where a waypoint with no place is.
static bool heads_for_origin(const orr_entity_def *def)
{
    for (uint32_t i = 0; def->kind == ORR_PLATFORM && i < def->platform.waypoint_count; i++)
        if (!def->platform.waypoints[i].on_ground && vec3_is_zero(def->platform.waypoints[i].position))
            return true;
    return false;
}

// It is allowed, but the origin is a planet's centre and not its ground, which is easily forgotten.
static void warn_if_buried(const char *path, const scenario *plan)
{
    bool origin_is_buried = depth_of(plan, (orr_vec3){0}) > 0;
    for (uint32_t i = 0; i < plan->entity_count; i++) {
        const entity_spec *entity = &plan->entities[i];
        const char *name = entity->name ? entity->name : "the entity";
        double depth = starting_depth(plan, entity);
        if (depth > 0)
            cli_warn("warning: %s: %s with id %u starts %.3g m inside a planet; \"at\" puts it on the ground",
                     path, name, i + 1, depth);
        else if (origin_is_buried && heads_for_origin(entity->def))
            cli_warn("warning: %s: %s with id %u has a waypoint at [0,0,0], inside a planet; "
                     "each needs a \"position\" or an \"at\"",
                     path, name, i + 1);
        else
            continue;
        return;
    }
}

static void print_scenario(const scenario *plan)
{
    json_writer out = {0};
    scenario_write(&out, NULL, plan);
    print_json_line(&out);
    json_writer_free(&out);
}

static int check_scenarios(const void *settings, const char *const *paths)
{
    int status = STATUS_DONE;
    for (; *paths; paths++) {
        scenario *plan = open_scenario(*paths, (output_paths){0});
        if (!plan) {
            status = STATUS_ERROR;
            continue;
        }
        warn_if_buried(*paths, plan);
        if (((const check_settings *)settings)->print)
            print_scenario(plan);
        else
            print_contents(*paths, plan);
        scenario_destroy(plan);
    }
    return status;
}

static const cli_option options[] = {
    {"print", OPTION_FLAG, offsetof(check_settings, print), NULL,
     "Print the scenario as it was understood, with every default and all geometry written out"},
    {0},
};

const cli_command check_command = {
    .name = "check",
    .operands = "SCENARIO...",
    .min_operands = 1,
    .max_operands = CLI_MAX_OPERANDS,
    .summary = "Validate scenarios, with the meshes and height maps that they name",
    .options = options,
    .settings_size = sizeof(check_settings),
    .run = check_scenarios,
};
