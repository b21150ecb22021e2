// The options of the commands that step a world as fast as they can.
#pragma once

#include "server/cli/command.h"
#include "server/cli/profile.h"
#include "server/ops/thread_pool.h"

typedef struct step_settings {
    int64_t threads;
    bool profile;
} step_settings;

// An OPTION_GROUP for step_settings.
extern const cli_option step_options[];

// Has the world step on the pool's threads. Returns what times it, or NULL without --profile.
profile *step_settings_apply(const step_settings *settings, orr_world *world, thread_pool *pool);
