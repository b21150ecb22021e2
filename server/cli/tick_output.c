#include "server/cli/tick_output.h"

#include "proto/base/memory.h"
#include "proto/replay/dump.h"
#include "proto/wire/encode.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

struct tick_output {
    output_settings settings;
    bool started;
    json_writer line;
};

static int first_failure;

const cli_option output_options[] = {
    {"trace", OPTION_FLAG, offsetof(output_settings, trace), NULL,
     "Print an exact snapshot of the whole world, a line for every tick"},
    {"dump", OPTION_FLAG, offsetof(output_settings, dump), NULL,
     "Print every field of the state, a line for every tick"},
    {"every", OPTION_INTEGER, offsetof(output_settings, every), "N",
     "Trace or dump only the first tick and each multiple of N", "1", .min = 1},
    {"json", OPTION_FLAG, offsetof(output_settings, json), NULL,
     "End with one line of JSON that sums up the result"},
    {0},
};

tick_output *tick_output_create(const output_settings *settings)
{
    if (settings->trace && settings->dump) {
        cli_warn("--trace and --dump both print every tick; choose one");
        return NULL;
    }
    if (settings->every > 1 && !settings->trace && !settings->dump)
        cli_warn("--every has no effect without --trace or --dump");
    tick_output *output = allocate(1, sizeof *output);
    output->settings = *settings;
    return output;
}

void tick_output_destroy(tick_output *output)
{
    if (output)
        json_writer_free(&output->line);
    free(output);
}

bool tick_output_is_streaming(const tick_output *output)
{
    return output->settings.trace || output->settings.dump;
}

bool tick_output_write(tick_output *output, const match *game)
{
    if (!tick_output_is_streaming(output) ||
        (output->started && match_last_record(game)->tick % (uint64_t)output->settings.every))
        return true;
    output->started = true;
    (output->settings.trace ? encode_trace : dump_write)(&output->line, game);
    return print_json_line(&output->line);
}

bool print_json_line(json_writer *out)
{
    json_end_line(out);
    bool written = fwrite(out->text, 1, out->size, stdout) == out->size;
    if (!written && !first_failure)
        first_failure = errno;
    out->size = 0;
    return written;
}

int output_failure(void)
{
    return first_failure;
}
