#include "server/cli/step_options.h"

const cli_option step_options[] = {
    {"threads", OPTION_INTEGER, offsetof(step_settings, threads), "N",
     "Threads for each step; the result is the same", "1", 1, THREAD_POOL_MAX_THREADS},
    {"profile", OPTION_FLAG, offsetof(step_settings, profile), NULL,
     "Show where a tick's time goes, phase by phase"},
    {0},
};

profile *step_settings_apply(const step_settings *settings, orr_world *world, thread_pool *pool)
{
    profile *times = settings->profile ? profile_create(thread_pool_host(pool)) : NULL;
    orr_set_host(world, times ? profile_host(times) : thread_pool_host(pool));
    return times;
}
