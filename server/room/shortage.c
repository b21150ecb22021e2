// Running out of memory. What only one client wanted is refused; anything else ends the room.
#include "server/ops/counters.h"
#include "server/ops/logger.h"
#include "server/room/internal.h"

// The room may have stopped halfway through a change, so from then on it is only taken apart. Its log gets
// no ending, and resumes from its last whole tick.
bool room_try(room *self, void (*work)(void *context), void *context)
{
    if (self->stats.out_of_memory)
        return false;
    if (memory_try_vital(work, context))
        return true;
    self->stats.out_of_memory = self->stats.finished = true;
    json_writer_free(&self->out);
    recorder_close(self->def.recorder, false, NULL);
    self->def.recorder = NULL;
    self->stats.recording = false;
    log_event(LOGGER_ERROR, "room_failed", {"room", self->name}, {"tick", .number = self->stats.tick},
              {"message", count_memory_shortage()->message});
    return false;
}
