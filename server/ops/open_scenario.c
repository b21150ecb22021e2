#include "server/ops/open_scenario.h"

#include "server/ops/embedded.h"
#include "server/ops/messages.h"

scenario *open_scenario(const char *path)
{
    json_error error;
    const embedded_file *built_in = find_embedded_file("scenarios/default.json");
    scenario *plan =
        path ? scenario_load(path, &error) : scenario_parse(built_in->bytes, built_in->size, NULL, &error);
    if (!plan)
        cli_warn("%s", error.message);
    return plan;
}
