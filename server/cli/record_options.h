// The options of every command that records.
#pragma once

#include "server/cli/command.h"
#include "server/ops/recordings.h"

// An OPTION_GROUP for record_settings: --record, --overwrite, --keyframe-interval and --allow-unsound.
extern const cli_option record_options[];
