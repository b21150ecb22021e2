#include "server/cli/command.h"
#include "server/page/site.h"
#include "server/viewer/viewer.h"

typedef struct view_settings {
    const char *listen;
} view_settings;

static int run_view(const void *user, const char *const *paths)
{
    const view_settings *settings = user;
    viewer view = {0};
    json_error error;
    bool ok = viewer_open(&view, paths, &error);
    if (!ok)
        cli_warn("%s", error.message);
    ok = ok && site_serve(settings->listen, viewer_route, viewer_end_surveys, &view);
    viewer_close(&view);
    return ok ? STATUS_DONE : STATUS_ERROR;
}

static const cli_option options[] = {
    {"listen", OPTION_TEXT, offsetof(view_settings, listen), "HOST:PORT",
     "where to serve the page; port 0 is any free one", "127.0.0.1:0"},
    {0},
};

const cli_command view_command = {
    .name = "view",
    .operands = "LOG [LOG2]",
    .min_operands = 1,
    .max_operands = VIEWER_MAX_LOGS,
    .summary = "Watch a log in a browser, or two with the second as ghosts",
    .details =
        "Prints the address to open, and serves it until SIGINT or SIGTERM. With two logs the page starts\n"
        "at their first difference. Whoever can reach the address can watch, and save clips.\n",
    .options = options,
    .settings_size = sizeof(view_settings),
    .run = run_view,
};
