#include "server/ops/open_scenario.h"

#include "proto/assets/file.h"
#include "server/ops/embedded.h"
#include "server/ops/messages.h"
#include "server/ops/option_values.h"

typedef struct loading {
    output_paths outputs;
    file_watch *watch;
    bool reads_log, reads_image;
} loading;

static void note_read(void *user, const char *path)
{
    loading *load = user;
    if (load->watch)
        file_watch_add(load->watch, path);
    load->reads_log |= load->outputs.log && names_same_file(path, load->outputs.log);
    load->reads_image |= load->outputs.image && names_same_file(path, load->outputs.image);
}

scenario *load_scenario(const char *path, output_paths outputs, file_watch *watch, json_error *error)
{
    loading load = {outputs, watch};
    observe_reads(note_read, &load);
    scenario *plan = scenario_load(path, error);
    observe_reads(NULL, NULL);
    if (!plan || (!load.reads_log && !load.reads_image))
        return plan;
    scenario_destroy(plan);
    json_error_set(error, ORR_INVALID, "%s would replace %.200s, which the scenario is read from",
                   load.reads_log ? "--record" : "--save-image",
                   load.reads_log ? outputs.log : outputs.image);
    return NULL;
}

scenario *open_scenario(const char *path, output_paths outputs)
{
    json_error error;
    const embedded_file *built_in = find_embedded_file("scenarios/default.json");
    scenario *plan = path ? load_scenario(path, outputs, NULL, &error)
                          : scenario_parse(built_in->bytes, built_in->size, NULL, &error);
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
