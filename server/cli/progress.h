// A line on standard error that shows how far long work has come. Nothing is shown unless that is a terminal,
// nor for work that ends within half a second.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct progress {
    const char *verb;
    bool enabled, shown;
    uint64_t start_ns, next_ns;
} progress;

// `verb` is static, such as "replaying". Pass `streaming` if ticks are being printed meanwhile.
progress progress_start(const char *verb, bool streaming);
// Cheap enough for every tick. `share` is 0 to 1, or negative if unknown.
void progress_update(progress *bar, uint64_t tick, double share);
// Wipes the line. Call it before printing anything else; updates may go on afterwards.
void progress_clear(progress *bar);
