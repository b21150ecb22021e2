// Keeps the server's level, and puts back what the server leaves out for a client that has it. Messages get
// references into the level, which last until the next welcome.
#pragma once

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stddef.h>

// Start from zeroes.
typedef struct level_reader {
    char digest[65];
    cJSON *scenario;
    cJSON **entities; // by rising id
    size_t count;
} level_reader;

void orr_level_forget(level_reader *level);

// Makes a welcome's `scenario` whole, unless it names a level that the reader never had. These two are false
// if the message is malformed or memory ran out.
bool orr_level_read_welcome(level_reader *level, cJSON *welcome);
bool orr_level_read_events(const level_reader *level, const cJSON *events);
