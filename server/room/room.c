// A room's life, its clock and its tick.
#include "server/ops/logger.h"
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

// All but its members, match and recorder.
static void free_room(void *argument)
{
    room *self = argument;
    commands_free(self);
    history_free(self);
    level_changes_free(&self->changes);
    scene_free(&self->scene);
    viewer_free(&self->scratch_viewer);
    channel_scratch_free(&self->compact);
    event_log_free(&self->events);
    release_log_free(&self->releases);
    json_writer_free(&self->out);
    splices_free(&self->splices);
    free(self->exported);
    free(self->reload.text);
    free(self->reload.error);
    free(self->name);
    free(self);
}

room *room_create(const room_def *def, uint64_t now_ns)
{
    room *self = allocate(1, sizeof *self);
    ON_UNWIND(free_room, self);
    self->def = *def;
    self->name = copy_text(def->name);
    self->game = def->match;
    self->world = match_world(def->match);
    self->tick_rate = orr_get_world_def(self->world)->tick_rate;
    self->buttons = scenario_buttons(match_scenario(def->match));
    if (def->options.lockstep || def->options.snapshot_rate > self->tick_rate)
        self->def.options.snapshot_rate = self->tick_rate;
    self->now_ns = self->clock_start_ns = now_ns;
    self->housekeeping_ns = ROOM_NEVER;
    level_changes_start(&self->changes, def->match);
    event_log_start(&self->events, &self->changes, def->backlog);
    self->stats = (room_stats){
        .tick = orr_tick(self->world),
        .hash = orr_hash(self->world),
        .tick_rate = self->tick_rate,
        .recording = def->recorder != NULL,
        .recording_failed = def->lacks_log,
        .log_bytes = def->recorder ? recorder_bytes(def->recorder) : 0,
    };
    members_restore(self);
    if (def->backlog)
        commands_restore(self, def->backlog);
    return self;
}

bool room_destroy(room *self, const char *code, const char *message)
{
    bool recorded = recording_end(self);
    members_free(self, code, message);
    match *game = self->game;
    free_room(self);
    match_destroy(game);
    return recorded;
}

room_stats room_get_stats(const room *self)
{
    return self->stats;
}

static bool is_playing(const room_member *member)
{
    return member->entity && member->presence == CONNECTED;
}

// Fills the room's inputs and notes, and returns how many of each.
static uint32_t take_inputs(room *self)
{
    const orr_rules *rules = orr_get_rules(self->world);
    uint32_t count = 0, max_lag = rules ? rules->history_ticks : 0;
    for (size_t i = 0; i < self->member_count; i++) {
        room_member *member = self->members[i];
        if (!is_playing(member))
            continue;
        self->inputs[count] = input_queue_take(&member->inputs, room_next_tick(self));
        self->inputs[count].entity = member->entity;
        if (self->inputs[count].lag > max_lag)
            self->inputs[count].lag = max_lag;
        frame_note note = self->notes[count++] = recording_note(self, member);
        self->stats.late_frames += note.late;
        self->stats.merged_frames += note.merged;
        member->noted = member->inputs.counts;
    }
    return count;
}

static bool is_snapshot_due(const room *self)
{
    uint64_t rate = self->def.options.snapshot_rate, tick = self->stats.tick;
    return self->stats.finished || tick * rate / self->tick_rate != (tick - 1) * rate / self->tick_rate;
}

static void report_script_error(const room *self)
{
    const json_error *error = match_script_error(self->game);
    if (error)
        log_event(LOGGER_WARN, "script_command_refused", {"room", self->name},
                  {"tick", .number = self->stats.tick}, {"message", error->message});
}

static void run_tick(room *self)
{
    bool is_reloaded = reload_apply(self);
    commands_apply(self);
    uint32_t input_count = take_inputs(self);
    const match_record *record = match_step(self->game, self->inputs, input_count);
    reload_follow_world(self); // the rules may have reset it
    self->stats.tick = record->tick;
    self->stats.hash = record->hash;
    self->stats.ticks++;
    recording_write(self, input_count);
    if (self->stats.finished)
        return; // the tick is not in the log, so nobody is shown it
    self->stats.finished = self->stats.ticks == self->def.options.tick_limit;
    report_script_error(self);
    if (is_reloaded)
        reload_renew_level(self);
    event_log_add(&self->events, &self->changes, record);
    release_log_add(&self->releases, self->game);
    rules_report(self, record);
    members_remove_despawned(self, record);
    if (is_reloaded)
        reload_welcome_again(self);
    history_save(self);
    commands_answer(self);
    broadcast_tick(self, is_snapshot_due(self));
}

static void run_timed_tick(room *self)
{
    uint64_t start_ns = uv_hrtime();
    run_tick(self);
    if (self->def.on_tick)
        self->def.on_tick(self->def.user, uv_hrtime() - start_ns);
}

// When the tick that many ahead is due. Counted from a fixed start, so that rounding never adds up.
static uint64_t deadline(const room *self, uint64_t ticks_ahead)
{
    uint64_t ticks = self->clock_ticks + ticks_ahead;
    return self->clock_start_ns + ticks / self->tick_rate * NS_PER_SECOND +
           ticks % self->tick_rate * NS_PER_SECOND / self->tick_rate;
}

uint64_t room_output_deadline(const room *self)
{
    bool is_long = self->member_count >= ROOM_LONG_BROADCAST_MEMBERS && !self->def.options.lockstep;
    return is_long ? deadline(self, 2) - NS_PER_SECOND / self->tick_rate / 4 : 0;
}

// Returns when the next tick is due.
static uint64_t follow_clock(room *self)
{
    if (self->now_ns < deadline(self, 1))
        return deadline(self, 1);
    uint64_t behind_ns = self->now_ns - deadline(self, 1);
    self->stats.late_ticks += self->now_ns > deadline(self, 2);
    if (behind_ns > MAX_CATCH_UP_NS) {
        uint64_t forgotten = (behind_ns - MAX_CATCH_UP_NS) / 1000 * self->tick_rate / 1000000;
        self->clock_ticks += forgotten;
        self->stats.forgotten_ticks += forgotten;
    }
    self->clock_ticks++;
    run_timed_tick(self);
    return deadline(self, 1);
}

static uint64_t follow_players(room *self)
{
    bool has_room = true;
    for (size_t i = 0; i < self->member_count; i++) {
        const room_member *member = self->members[i];
        if (is_playing(member) && member->inputs.count == 0)
            return ROOM_NEVER;
        has_room = has_room && (!is_playing(member) || member_has_room(self, member));
    }
    if (self->stats.members[WIRE_PLAYER] == 0)
        return ROOM_NEVER;
    if (!has_room)
        return self->now_ns + RETRY_NS;
    uint64_t retry_ns;
    if (!turns_are_over(self, &retry_ns))
        return retry_ns;
    run_timed_tick(self);
    return self->now_ns;
}

// These come after the tick, so that an image never crowds out a snapshot.
static void do_housekeeping(room *self)
{
    self->housekeeping_ns = ROOM_NEVER;
    members_sweep(self);
    broadcast_backlog(self);
    images_send(self);
}

typedef struct advance_call {
    room *self;
    uint64_t tick_ns; // when the next is due
} advance_call;

static void advance(void *argument)
{
    advance_call *call = argument;
    room *self = call->self;
    call->tick_ns = self->def.options.lockstep ? follow_players(self) : follow_clock(self);
    if (!self->stats.finished && self->housekeeping_ns <= self->now_ns)
        do_housekeeping(self);
}

uint64_t room_advance(room *self, uint64_t now_ns)
{
    if (self->stats.finished)
        return ROOM_NEVER;
    self->now_ns = now_ns;
    advance_call call = {self};
    if (!room_try(self, advance, &call) || self->stats.finished)
        return ROOM_NEVER;
    return call.tick_ns < self->housekeeping_ns ? call.tick_ns : self->housekeeping_ns;
}
