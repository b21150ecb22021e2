#include "proto/scenario/schema.h"
#include "server/cli/tick_output.h"

static int print_schema(const void *settings, const char *const *operands)
{
    (void)settings;
    (void)operands;
    json_writer out = {0};
    scenario_schema_write(&out);
    print_json_line(&out);
    json_writer_free(&out);
    return STATUS_DONE;
}

const cli_command schema_command = {
    .name = "schema",
    .operands = "",
    .summary = "Print a JSON Schema of scenarios, for an editor's completion",
    .details = "Save it beside a scenario, and start that with \"$schema\": \"./scenario.schema.json\".",
    .run = print_schema,
};
