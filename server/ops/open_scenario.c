#include "server/ops/open_scenario.h"

#include "server/ops/embedded.h"
#include "server/ops/messages.h"
#include "server/ops/option_values.h"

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

bool names_saved_state(const char *path, int64_t from)
{
    return path && (from != OPTION_ABSENT || file_is_image(path));
}

bool open_saved_state(const char *path, int64_t from, saved_state *state)
{
    json_error error;
    if (from != OPTION_ABSENT && file_is_image(path))
        return !cli_fail("--from goes with a log, and %s is an image, which holds one tick", path);
    return (from == OPTION_ABSENT ? state_from_image(path, state, &error)
                                  : state_from_log(path, (uint64_t)from, state, &error)) ||
           !cli_fail("%s", error.message);
}
