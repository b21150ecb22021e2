// Where rooms' logs go, and how much of the disk they may take.
#pragma once

#include "proto/log/recorder.h"

typedef struct record_settings {
    const char *path; // NULL if there is to be no log
    recorder_options options;
} record_settings;

typedef struct recordings {
    char *directory;       // NULL if nothing is recorded
    const char *named_log; // the default room's, if it was given a path
    uint64_t quota;        // 0 is none
    uint64_t used;
    uint64_t written, measured_at_ms; // as of the last update, and the last look at the disk
    struct disk_scan *scan;           // under way, or NULL
} recordings;

// Either path may be NULL. With no directory, logs go beside the named one. False after a message.
bool recordings_start(recordings *logs, const char *directory, const char *named_log, uint64_t quota);
void recordings_free(recordings *logs);

// A path to free, made of the time and a random number and nothing that a client chose. NULL if nothing is
// recorded.
char *recordings_new_path(const recordings *logs);

// `written` counts every byte that this process has recorded. The disk is looked at only now and then, to
// count the logs of earlier runs and to notice those that were removed.
void recordings_update(recordings *logs, uint64_t written, uint64_t now_ms);
bool recordings_are_full(const recordings *logs);
