#include "proto/scenario/model.h"
#include "server/cli/open_scenario.h"
#include "server/cli/options.h"
#include "server/cli/tick_output.h"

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
        scenario *plan = open_scenario(*paths);
        if (!plan)
            status = STATUS_ERROR;
        else if (((const check_settings *)settings)->print)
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
