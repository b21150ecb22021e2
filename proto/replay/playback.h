// A match stepped from a log, with each tick checked against the hash that was recorded.
//
// A log of another physics revision can't be checked: its inputs are stepped under this one, and the state is
// set right at each keyframe.
#pragma once

#include "proto/log/reader.h"

typedef struct playback playback;

typedef enum playback_result {
    PLAYBACK_STEPPED,
    PLAYBACK_END,    // no tick is left; log_reader_progress says whether the log was complete
    PLAYBACK_FAILED, // a line is malformed or missing; seeking to an earlier tick still works
} playback_result;

// How the present tick compares with the log.
typedef struct playback_check {
    bool differs; // never for another revision
    uint64_t logged_hash;
    uint64_t differing_tables; // bit i stands for orr_get_table(i)
} playback_check;

// What stepping another revision's inputs has come to so far.
typedef struct playback_drift {
    uint64_t keyframes, unusable_keyframes;
    json_error unusable; // why the first of those was
    uint64_t refused_actions;
    double metres; // the furthest that any entity was from its place in a keyframe
    uint64_t tick;
    orr_id entity;
    char name[MATCH_MAX_NAME_BYTES + 1];
} playback_drift;

// Stands at the log's first tick. "-" is standard input. NULL on failure; every error names file and line.
playback *playback_open(const char *path, json_error *error);
// The same from a reader that has just been opened, or NULL. It takes the reader, even if it fails.
playback *playback_adopt(log_reader *reader, json_error *error);
void playback_close(playback *play);
// Closes it, but hands the match and its scenario to the caller.
void playback_release(playback *play, match **game, scenario **plan);

// The same match for as long as the playback is open. Read it, or give its world a host.
match *playback_match(const playback *play);
uint64_t playback_tick(const playback *play);
// For the header, and for how far the file has been read.
log_reader *playback_reader(const playback *play);

// From here on, steps leave another revision's keyframes alone, so that they make one unbroken match.
void playback_stop_correcting(playback *play);

playback_result playback_step(playback *play, json_error *error);

// Goes to any tick, back or forth, by way of the last keyframe before it, so the tick itself is stepped and
// has its events. Stops at the log's first or last tick if `tick` is beyond them: PLAYBACK_END in the latter
// case. A pipe only goes forward.
playback_result playback_seek(playback *play, uint64_t tick, json_error *error);

// The first half of a seek: loads the last keyframe at or before `tick`, unless the match is nearer already.
bool playback_jump(playback *play, uint64_t tick, json_error *error);

// After a failure: whether it was the reader's present tick that could not be made, and not the next.
bool playback_is_lost(const playback *play);
const playback_check *playback_last_check(const playback *play);
// The first keyframe passed whose game data, labels or definitions were not the match's, or NULL. Stepping
// goes on after one, since a tick that differs later says more.
const json_error *playback_data_damage(const playback *play);
const playback_drift *playback_get_drift(const playback *play);
// What the log holds for the present tick.
const log_tick *playback_logged(const playback *play);
