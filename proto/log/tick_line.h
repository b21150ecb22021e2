// A log's line for one tick.
#pragma once

#include "proto/base/memory.h"
#include "proto/log/header.h"
#include "proto/log/notes.h"
#include "proto/match/match.h"

// What a log holds for a tick. For its first, and for one that was jumped to, that is only a keyframe.
typedef struct log_tick {
    match_record record;            // with no events or table hashes, and no input that holds nothing
    bool has_hash;                  // false only in a log that was cut short before its first keyframe
    uint16_t parts[LOG_MAX_TABLES]; // the low bits of the hash of each of the header's tables
    uint32_t part_count;
    tick_notes notes;
    bool promises_keyframe;
    const cJSON *json;     // the tick's line, or NULL
    const cJSON *keyframe; // the whole state after the tick, or NULL
    uint64_t line, keyframe_line;
} log_tick;

// The members that ticks and keyframes start with, after the opening brace.
void write_tick_stamp(json_writer *out, const char *type, const match_record *record);
bool read_tick_stamp(const json_reader *in, log_tick *tick);

void write_action(json_writer *out, const char *key, const match_action *action);
// Its texts point into the tree or into `memory`.
bool read_action(const json_reader *in, const cJSON *object, match_action *action, arena *memory);

// The members for actions, inputs and notes. Notes come by rising id.
void write_tick_contents(json_writer *out, const match *game, const tick_notes *notes);
bool read_tick_contents(const json_reader *in, const button_names *buttons, log_tick *tick, arena *memory);

// The line that a complete log ends with. `after_keyframe` tells of one that its last tick did not promise.
void write_end_line(json_writer *out, uint64_t last_tick, bool after_keyframe);
