#include "server/ops/logger.h"
#include "server/room/internal.h"

// Says so loudly, and then stops or plays on as the options ask.
void room_stop_recording(room *self, const char *reason)
{
    if (!self->def.recorder)
        return;
    bool stop = self->def.options.stop_if_unrecorded;
    log_event(LOGGER_ERROR, "recording_failed", {"room", self->name}, {"tick", .number = self->stats.tick},
              {"message", reason}, {"then", stop ? "the room stops" : "the match goes on unrecorded"});
    recorder_close(self->def.recorder, false, NULL);
    self->def.recorder = NULL;
    self->stats.recording = false;
    self->stats.recording_failed = true;
    self->stats.finished |= stop;
}

static uint32_t round_trip_us(const room *self, const room_member *member)
{
    // Once a second each, spread over its ticks.
    if ((room_next_tick(self) + member->entity) % self->tick_rate != 0)
        return 0;
    // The client's own figure spans any proxy between it and the server.
    const session *link = &member->session;
    if (link->channel && link->channel->by_datagram)
        return (uint32_t)(1e6 * link->channel->way.trip.mean);
    return link->round_trip_us ? link->round_trip_us : self->def.transport->round_trip_us(link->connection);
}

frame_note recording_note(const room *self, const room_member *member)
{
    const input_queue *inputs = &member->inputs;
    return (frame_note){
        .entity = member->entity,
        .seq = inputs->ack_tick == room_next_tick(self) ? inputs->ack : 0,
        .repeated = inputs->counts.repeated != member->noted.repeated,
        .merged = (uint32_t)(inputs->counts.merged - member->noted.merged),
        .late = (uint32_t)(inputs->counts.late - member->noted.late),
        .late_by = inputs->late_by,
        .lost_presses = inputs->lost_presses,
        .round_trip_us = self->def.recorder ? round_trip_us(self, member) : 0,
    };
}

static void after_write(room *self, bool written)
{
    self->stats.log_bytes = recorder_bytes(self->def.recorder);
    if (!written)
        room_stop_recording(self, recorder_failure(self->def.recorder));
}

void recording_write(room *self, uint32_t note_count)
{
    recorder *log = self->def.recorder;
    if (log)
        after_write(self, recorder_write(log, &(tick_notes){self->notes, note_count, wall_clock_ms()}));
}

void recording_write_waiting(room *self, const cJSON *command, uint64_t due, bool answered)
{
    recorder *log = self->def.recorder;
    if (!log)
        return;
    json_writer text = {0};
    json_tree(&text, NULL, command);
    after_write(self, recorder_write_waiting(log, &(waiting_command){due, answered, json_text(&text)}));
    json_writer_free(&text);
}

void recording_write_action(room *self)
{
    if (!self->def.recorder || !self->def.options.lockstep)
        return;
    waiting_command waiting = {.due = room_next_tick(self), .action = *match_last_action(self->game)};
    after_write(self, recorder_write_waiting(self->def.recorder, &waiting));
}

bool recording_end(room *self)
{
    json_error error;
    if (recorder_close(self->def.recorder, true, &error))
        return !self->stats.recording_failed;
    log_event(LOGGER_ERROR, "recording_failed", {"room", self->name}, {"message", error.message});
    return false;
}
