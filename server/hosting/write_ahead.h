// The write-ahead rule: what a room says waits until all that it has logged is with the operating system.
// This follows the room's write_queue, says which output may go, and bounds how long and how much may wait.
// docs/logs.md has the rules. For the room's thread.
#pragma once

#include "proto/log/write_queue.h"
#include "server/room/room.h"

// Start from zeroes, but for the first three.
typedef struct write_ahead {
    write_queue *queue; // NULL if the room has no log
    const char *room_name;
    bool strict; // no output ever passes the log: --on-record-failure stop

    write_progress seen;
    uint64_t checked_ns, flush_ns;
    uint64_t awaited, waited_ns; // the end of the write that is being timed, and how long it has taken
    uint64_t closing_ns;         // how long the log has taken to close
    bool stalled, failed;
} write_ahead;

typedef enum output_verdict {
    OUTPUT_SEND,
    OUTPUT_HOLD,
    OUTPUT_DISCARD, // it shows what will never be in the log
} output_verdict;

// How much of the log a message that is sent now depends on. Has that written.
uint64_t write_ahead_position(write_ahead *log);
output_verdict write_ahead_verdict(const write_ahead *log, uint64_t position);
// Whether output has been held for so long that no more should be made.
bool write_ahead_is_slow(const write_ahead *log);

// Call at every turn of the loop, and by the time that it returns. Ends the room's recording if the log has
// failed or is too far behind. `live` is NULL once the room has been destroyed.
uint64_t write_ahead_update(write_ahead *log, room *live, uint64_t now_ns);
// After the room: whether its log is closed, or has failed or been given up.
bool write_ahead_is_done(const write_ahead *log);
