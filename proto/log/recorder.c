#include "proto/log/recorder.h"

#include "proto/base/search.h"
#include "proto/log/keyframe_writer.h"
#include "proto/log/reader.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_KEYFRAME_SECONDS 10

struct recorder {
    const match *game;
    log_sink *sink;
    json_writer out;
    uint64_t last_tick, last_hash, last_event;
    bool ends_in_keyframe, keeps_events;
    uint64_t keyframe_ticks;
    keyframe_writer *keyframes;
    frame_note *sorted_notes;
    size_t sorted_capacity;
};

static void note_tick(recorder *log, bool ends_in_keyframe)
{
    log->last_tick = match_last_record(log->game)->tick;
    log->last_hash = match_last_record(log->game)->hash;
    log->last_event = match_event_seq(log->game);
    log->ends_in_keyframe = ends_in_keyframe;
}

static recorder *start(log_sink *sink, const match *game, double keyframe_seconds, bool keeps_events)
{
    recorder *log = allocate(1, sizeof *log);
    log->game = game;
    log->sink = sink;
    log->keeps_events = keeps_events;
    note_tick(log, true);
    log->keyframes = keyframe_writer_create(game);
    double seconds = keyframe_seconds > 0 ? keyframe_seconds : DEFAULT_KEYFRAME_SECONDS;
    double ticks = seconds * scenario_world(match_scenario(game))->tick_rate + 0.5;
    log->keyframe_ticks = ticks < 1 ? 1 : ticks < UINT32_MAX ? (uint64_t)ticks : UINT32_MAX;
    return log;
}

static recorder *unless_failed(recorder *log, json_error *error)
{
    if (!recorder_failure(log))
        return log;
    recorder_close(log, false, error);
    return NULL;
}

static const char *file_name(const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    return slash ? slash + 1 : path;
}

static void abandon(void *log)
{
    recorder_close(log, false, NULL);
}

recorder *recorder_create(const char *path, const match *game, const recorder_options *options,
                          json_error *error)
{
    if (!options->allow_unsound && !require_sound_build(error))
        return NULL;
    log_sink *sink = options->queue ? sink_create_queued(path, options->overwrite, options->queue)
                                    : sink_create(path, options->overwrite, error);
    if (!sink)
        return NULL;
    recorder *log = start(sink, game, options->keyframe_seconds, options->keeps_events);
    ON_UNWIND(abandon, log);
    header_write(&log->out, &(log_header){.first_tick = log->last_tick,
                                          .keyframe_ticks = log->keyframe_ticks,
                                          .started_ms = wall_clock_ms(),
                                          .room = options->room,
                                          .scenario_name = options->scenario_name,
                                          .source = file_name(options->source),
                                          .plan = match_scenario(game)});
    sink_write(sink, &log->out, true);
    json_writer_free(&log->out);
    keyframe_write(log->keyframes, sink);
    return unless_failed(log, error);
}

static void write_resume_line(recorder *log)
{
    json_begin_object(&log->out, NULL);
    json_string(&log->out, "type", "resume");
    json_uint(&log->out, "tick", log->last_tick);
    json_int(&log->out, "wall_ms", wall_clock_ms());
    build_info_write(&log->out, "build", this_build());
    json_end_object(&log->out);
    json_end_line(&log->out);
    sink_write(log->sink, &log->out, false);
}

static void adopt_meshes(mesh_writer *meshes, log_reader *reader)
{
    json_writer header = {0};
    json_tree(&header, NULL, log_reader_header(reader)->json);
    mesh_writer_note_header(meshes, json_text(&header));
    json_writer_free(&header);
    const char *mesh;
    for (uint32_t slot = 0; slot < LOG_MESH_SLOTS && (mesh = log_reader_mesh(reader, slot)); slot++)
        mesh_writer_adopt(meshes, mesh);
}

recorder *recorder_continue(log_sink *sink, log_reader *reader, const match *game,
                            const recorder_options *options, json_error *error)
{
    recorder *log =
        start(sink, game, log_keyframe_seconds(reader, options->keyframe_seconds), options->keeps_events);
    if ((!options->allow_unsound && !require_sound_build(error)) ||
        !sink_continue(sink, log_reader_lines(reader), error)) {
        recorder_close(log, false, NULL);
        return NULL;
    }
    adopt_meshes(sink_meshes(sink), reader);
    if (options->queue)
        sink_use_queue(sink, options->queue);
    const log_tick *last = log_reader_tick(reader);
    if (last->promises_keyframe && !last->keyframe)
        keyframe_write(log->keyframes, sink);
    write_resume_line(log);
    return unless_failed(log, error);
}

static tick_notes in_order(recorder *log, tick_notes notes)
{
    uint32_t sorted = 1, count = notes.frame_count;
    while (sorted < count && notes.frames[sorted - 1].entity < notes.frames[sorted].entity)
        sorted++;
    if (sorted >= count)
        return notes;
    log->sorted_notes = grow_array(log->sorted_notes, &log->sorted_capacity, count, sizeof(frame_note));
    memcpy(log->sorted_notes, notes.frames, count * sizeof(frame_note));
    qsort(log->sorted_notes, count, sizeof(frame_note), compare_ids);
    notes.frames = log->sorted_notes;
    return notes;
}

typedef struct tick_to_write {
    recorder *log;
    const tick_notes *notes;
} tick_to_write;

static void write_tick(void *argument)
{
    recorder *log = ((tick_to_write *)argument)->log;
    const tick_notes *notes = ((tick_to_write *)argument)->notes;
    const match_record *record = match_last_record(log->game);
    bool keyframe_is_due = record->tick % log->keyframe_ticks == 0;
    tick_notes ordered = notes ? in_order(log, *notes) : (tick_notes){0};
    note_tick(log, keyframe_is_due);
    // First, so that no crash leaves a tick without them.
    if (log->keeps_events && record->event_count) {
        write_last_events(&log->out, log->game);
        sink_write(log->sink, &log->out, false);
    }
    json_begin_object(&log->out, NULL);
    write_tick_stamp(&log->out, "tick", record);
    write_tick_contents(&log->out, log->game, &ordered);
    if (keyframe_is_due)
        json_bool(&log->out, "keyframe", true);
    json_end_object(&log->out);
    json_end_line(&log->out);
    if (sink_write(log->sink, &log->out, keyframe_is_due) && keyframe_is_due)
        keyframe_write(log->keyframes, log->sink);
}

bool recorder_write(recorder *log, const tick_notes *notes)
{
    if (!recorder_failure(log) && !memory_try_vital(write_tick, &(tick_to_write){log, notes}))
        sink_run_out_of_memory(log->sink);
    return !recorder_failure(log);
}

typedef struct waiting_to_write {
    recorder *log;
    const waiting_command *command;
} waiting_to_write;

static void write_waiting(void *argument)
{
    const waiting_to_write *call = argument;
    write_waiting_line(&call->log->out, call->log->last_tick, call->command);
    sink_write(call->log->sink, &call->log->out, false);
}

bool recorder_write_waiting(recorder *log, const waiting_command *command)
{
    if (!recorder_failure(log) && !memory_try_vital(write_waiting, &(waiting_to_write){log, command}))
        sink_run_out_of_memory(log->sink);
    return !recorder_failure(log);
}

void recorder_write_backlog(recorder *log, const log_backlog *backlog)
{
    for (size_t i = 0; i < backlog->command_count; i++)
        recorder_write_waiting(log, &backlog->commands[i]);
    const encoded_event *events = backlog->events;
    for (size_t first = 0, end = 0; first < backlog->event_count; first = end) {
        while (end < backlog->event_count && events[end].tick == events[first].tick)
            end++;
        write_events_line(&log->out, backlog->last_seq - backlog->event_count + first + 1, events + first,
                          end - first);
        sink_write(log->sink, &log->out, false);
    }
}

const char *recorder_failure(const recorder *log)
{
    return sink_failure(log->sink);
}

uint64_t recorder_bytes(const recorder *log)
{
    return sink_bytes(log->sink);
}

// A last keyframe lets a difference in the last seconds be traced to its fields. It is left out if the match
// has changed since its last tick.
static void write_ending(void *argument)
{
    recorder *log = argument;
    bool adds_keyframe = !log->ends_in_keyframe && match_event_seq(log->game) == log->last_event &&
                         orr_hash(match_world(log->game)) == log->last_hash;
    if (adds_keyframe)
        keyframe_write(log->keyframes, log->sink);
    write_end_line(&log->out, log->last_tick, adds_keyframe);
    sink_write(log->sink, &log->out, true);
}

bool recorder_close(recorder *log, bool complete, json_error *error)
{
    if (!log)
        return true;
    if (complete && !recorder_failure(log) && !memory_try_vital(write_ending, log))
        sink_run_out_of_memory(log->sink);
    bool ok = sink_close(log->sink, error);
    keyframe_writer_destroy(log->keyframes);
    json_writer_free(&log->out);
    free(log->sorted_notes);
    free(log);
    return ok;
}
