// Reads a dump a line at a time, and checks that none is malformed or missing.
#pragma once

#include "proto/log/lines.h"
#include "proto/log/tick_line.h"

typedef struct dump_reader {
    json_lines lines;
    cJSON *line;
    log_tick tick; // with the line as its keyframe
    uint64_t count;
    uint64_t stride; // between the last two ticks, once that is known to be --every
} dump_reader;

// Takes lines that stand at their first. Close the reader even if this fails.
bool dump_reader_adopt(dump_reader *reader, json_lines *lines, json_error *error);
void dump_reader_close(dump_reader *reader);

// Unless it succeeds, the reader stays at its tick.
read_result dump_reader_next(dump_reader *reader, json_error *error);
