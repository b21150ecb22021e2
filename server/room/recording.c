#include "server/ops/journal.h"
#include "server/room/internal.h"

// Says so loudly, and then stops or plays on as the options ask.
void room_stop_recording(room *room, const char *reason)
{
    if (!room->def.recorder)
        return;
    bool stop = room->def.options.stop_if_unrecorded;
    journal(JOURNAL_ERROR, "recording_failed", {"room", room->name}, {"tick", .number = room->stats.tick},
            {"cause", reason}, {"then", stop ? "the room stops" : "the match goes on unrecorded"});
    recorder_close(room->def.recorder, false, NULL);
    room->def.recorder = NULL;
    room->stats.recording = false;
    room->stats.recording_failed = true;
    room->stats.finished |= stop;
}

static uint32_t round_trip_us(const room *room, const room_member *member)
{
    // Once a second each, spread over its ticks.
    if ((room_next_tick(room) + member->entity) % room->tick_rate != 0)
        return 0;
    // The client's own figure spans any proxy between it and the server.
    const session *link = &member->session;
    return link->round_trip_us ? link->round_trip_us : room->def.transport->round_trip_us(link->connection);
}

frame_note recording_note(const room *room, const room_member *member)
{
    const input_queue *inputs = &member->inputs;
    return (frame_note){
        .entity = member->entity,
        .seq = inputs->ack_tick == room_next_tick(room) ? inputs->ack : 0,
        .repeated = inputs->counts.repeated != member->noted.repeated,
        .merged = (uint32_t)(inputs->counts.merged - member->noted.merged),
        .late = (uint32_t)(inputs->counts.late - member->noted.late),
        .round_trip_us = room->def.recorder ? round_trip_us(room, member) : 0,
    };
}

void recording_write(room *room, uint32_t note_count)
{
    recorder *log = room->def.recorder;
    if (!log)
        return;
    bool written = recorder_write(log, &(tick_notes){room->notes, note_count, wall_clock_ms()});
    room->stats.log_bytes = recorder_bytes(log);
    if (!written)
        room_stop_recording(room, recorder_failure(log));
}

bool recording_end(room *room)
{
    json_error error;
    if (recorder_close(room->def.recorder, true, &error))
        return !room->stats.recording_failed;
    journal(JOURNAL_ERROR, "recording_failed", {"room", room->name}, {"cause", error.message});
    return false;
}
