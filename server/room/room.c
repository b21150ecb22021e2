// A room's life, its clock and its tick.
#include "server/ops/journal.h"
#include "server/room/internal.h"

#include <stdlib.h>
#include <uv.h>

// After a longer stall the lost time is given up, so that nobody's world runs fast for long.
#define MAX_CATCH_UP_NS (NS_PER_SECOND / 4)

room_options room_default_options(void)
{
    return (room_options){
        .snapshot_rate = 20,
        .max_players = 1000,
        .max_spectators = 256,
        .max_referees = 16,
        .view_radius = 200,
        .view_limit = 256,
        .grace_seconds = 8,
        .max_pending_bytes = (size_t)1 << 20,
    };
}

room *room_create(const room_def *def, uint64_t now_ns)
{
    room *room = allocate(1, sizeof *room);
    room->def = *def;
    room->name = copy_text(def->name);
    room->game = def->match;
    room->world = match_world(def->match);
    room->tick_rate = orr_get_world_def(room->world)->tick_rate;
    room->buttons = scenario_buttons(match_scenario(def->match));
    if (def->options.lockstep || def->options.snapshot_rate > room->tick_rate)
        room->def.options.snapshot_rate = room->tick_rate;
    room->now_ns = room->clock_start_ns = now_ns;
    room->chores_ns = ROOM_NEVER;
    room->events.forgotten = match_event_seq(def->match);
    room->stats = (room_stats){
        .tick = orr_tick(room->world),
        .hash = orr_hash(room->world),
        .tick_rate = room->tick_rate,
        .recording = def->recorder != NULL,
        .log_bytes = def->recorder ? recorder_bytes(def->recorder) : 0,
    };
    members_restore(room);
    return room;
}

bool room_destroy(room *room, const char *code, const char *message)
{
    bool recorded = recording_end(room);
    members_free(room, code, message);
    commands_free(room);
    history_free(room);
    scene_free(&room->scene);
    event_log_free(&room->events);
    json_writer_free(&room->out);
    match_destroy(room->game);
    free(room->exported);
    free(room->name);
    free(room);
    return recorded;
}

room_stats room_get_stats(const room *room)
{
    return room->stats;
}

static bool is_playing(const room_member *member)
{
    return member->entity && member->presence == CONNECTED;
}

// Fills the room's inputs and notes, and returns how many of each.
static uint32_t take_inputs(room *room)
{
    uint32_t count = 0;
    for (size_t i = 0; i < room->member_count; i++) {
        room_member *member = room->members[i];
        if (!is_playing(member))
            continue;
        room->inputs[count] = input_queue_take(&member->inputs, room_next_tick(room));
        room->inputs[count].entity = member->entity;
        frame_note note = room->notes[count++] = recording_note(room, member);
        room->stats.late_frames += note.late;
        room->stats.merged_frames += note.merged;
        member->noted = member->inputs.counts;
    }
    return count;
}

static bool is_snapshot_due(const room *room)
{
    uint64_t rate = room->def.options.snapshot_rate, tick = room->stats.tick;
    return room->stats.finished || tick * rate / room->tick_rate != (tick - 1) * rate / room->tick_rate;
}

static void report_script_error(const room *room)
{
    const json_error *error = match_script_error(room->game);
    if (error)
        journal(JOURNAL_WARN, "script_command_refused", {"room", room->name},
                {"tick", .number = room->stats.tick}, {"cause", error->message});
}

static void run_tick(room *room)
{
    commands_apply(room);
    uint32_t input_count = take_inputs(room);
    const match_record *record = match_step(room->game, room->inputs, input_count);
    room->stats.tick = record->tick;
    room->stats.hash = record->hash;
    room->stats.ticks++;
    recording_write(room, input_count);
    if (room->stats.finished)
        return; // the tick is not in the log, so nobody is shown it
    room->stats.finished = room->stats.ticks == room->def.options.tick_limit;
    report_script_error(room);
    event_log_add(&room->events, room->game, record);
    members_remove_despawned(room, record);
    history_save(room);
    commands_answer(room);
    broadcast_tick(room, is_snapshot_due(room));
}

static void run_timed_tick(room *room)
{
    uint64_t start_ns = uv_hrtime();
    run_tick(room);
    if (room->def.on_tick)
        room->def.on_tick(room->def.user, uv_hrtime() - start_ns);
}

// When the tick that many ahead is due. Counted from a fixed start, so that rounding never adds up.
static uint64_t deadline(const room *room, uint64_t ticks_ahead)
{
    uint64_t ticks = room->clock_ticks + ticks_ahead;
    return room->clock_start_ns + ticks / room->tick_rate * NS_PER_SECOND +
           ticks % room->tick_rate * NS_PER_SECOND / room->tick_rate;
}

// Returns when the next tick is due.
static uint64_t follow_clock(room *room)
{
    if (room->now_ns < deadline(room, 1))
        return deadline(room, 1);
    uint64_t behind_ns = room->now_ns - deadline(room, 1);
    room->stats.late_ticks += room->now_ns > deadline(room, 2);
    if (behind_ns > MAX_CATCH_UP_NS) {
        uint64_t forgotten = (behind_ns - MAX_CATCH_UP_NS) / 1000 * room->tick_rate / 1000000;
        room->clock_ticks += forgotten;
        room->stats.forgotten_ticks += forgotten;
    }
    room->clock_ticks++;
    run_timed_tick(room);
    return deadline(room, 1);
}

static uint64_t follow_players(room *room)
{
    bool has_room = true;
    for (size_t i = 0; i < room->member_count; i++) {
        const room_member *member = room->members[i];
        if (is_playing(member) && member->inputs.count == 0)
            return ROOM_NEVER;
        has_room = has_room && (!is_playing(member) || member_has_room(room, member));
    }
    if (room->stats.members[WIRE_PLAYER] == 0)
        return ROOM_NEVER;
    if (!has_room)
        return room->now_ns + RETRY_NS;
    run_timed_tick(room);
    return room->now_ns;
}

// These come after the tick, so that an image never crowds out a snapshot.
static void do_chores(room *room)
{
    room->chores_ns = ROOM_NEVER;
    members_tidy(room);
    broadcast_backlog(room);
    images_send(room);
}

uint64_t room_advance(room *room, uint64_t now_ns)
{
    if (room->stats.finished)
        return ROOM_NEVER;
    room->now_ns = now_ns;
    uint64_t tick_ns = room->def.options.lockstep ? follow_players(room) : follow_clock(room);
    if (room->stats.finished)
        return ROOM_NEVER;
    if (room->chores_ns <= now_ns)
        do_chores(room);
    room->batch++;
    return tick_ns < room->chores_ns ? tick_ns : room->chores_ns;
}
