#include "sim/rules/hooks.h"

#include "sim/controllers/player/player.h"
#include "sim/math/error.h"
#include "sim/math/mix.h"
#include "sim/rules/calls.h"
#include "sim/rules/events.h"
#include "sim/rules/fields.h"
#include "sim/rules/predicted.h"
#include "sim/rules/rows.h"
#include "sim/rules/timers.h"
#include "sim/rules/tuning.h"
#include "sim/world/history.h"

// Building a level takes more than a tick's rules do, and a command's events take less.
#define START_TANKS 16
#define COMMANDS_A_TANK 8
// Of entering any hook, so that the fuel bounds those that do nothing too.
#define HOOK_FUEL 20

static void fill_tank(rules *r, uint64_t fuel)
{
    r->fuel = fuel;
    r->emitted = r->emitted_bytes = r->traps = 0;
}

// A trap ends the one hook, and what it had done stands. Once the tank is empty no hook runs.
static void run_hook(rules *r, hook_id hook, orr_id entity, uint64_t random_key, uint64_t *arguments)
{
    if (r->hooks[hook] == WASM_NO_FUNCTION || r->fuel == 0)
        return;
    r->hook = hook;
    r->random_key = random_key * HOOK_COUNT + hook;
    r->draws = 0;
    r->has_draft = false;
    r->subject = NULL;
    r->fuel -= r->fuel < HOOK_FUEL ? r->fuel : HOOK_FUEL;
    if (r->phase)
        begin_phase(r->world, rules_hooks[hook].name);
    wasm_error trap;
    if (wasm_call(r->instance, r->hooks[hook], arguments, &r->fuel, &trap)) {
        r->fuel += r->fuel == 0; // so that the next hook says why it does not run
    } else {
        r->traps = r->fuel == 0 && r->traps >= MAX_TRAPS ? MAX_TRAPS - 1 : r->traps;
        report_trap(r, entity, trap.function, trap.reason);
    }
    wasm_restore(r->instance);
    if (r->phase)
        begin_phase(r->world, r->phase);
}

// A predictor has too little of the world to judge what does not touch its own player.
static bool is_heard(const rules *r, const orr_event *event)
{
    if (event->type == ORR_EVENT_PRINT || event->type == ORR_EVENT_TRAP || event->type == ORR_EVENT_REQUEST)
        return false;
    if (!r->world->predicted)
        return true;
    const player *own = find_row(r->world, TABLE_PLAYERS, r->world->predicted);
    return own && (event->entity == own->id || event->other == own->id ||
                   (own->car && (event->entity == own->car || event->other == own->car)));
}

static void hear(rules *r, orr_event event)
{
    uint32_t type = event.type == ORR_EVENT_GAME ? FIRST_GAME_EVENT + event.rule_event : (uint32_t)event.type;
    uint64_t arguments[] = {type, event.entity, event.other, canonical_bits(event.amount)};
    r->event = event;
    run_hook(r, HOOK_EVENT, event.entity, mix(mix(mix(type, event.entity), event.other), arguments[3]),
             arguments);
}

// An entity keeps its fields until the rules have heard that it is gone.
static void deliver_events(rules *r)
{
    const event_list *events = &r->world->events;
    for (; r->delivered < events->count; r->delivered++) {
        orr_event event = events->items[r->delivered];
        if (is_heard(r, &event))
            hear(r, event);
        if (event.type == ORR_EVENT_DESPAWN)
            forget_entity(r, event.entity);
    }
}

static void enter_rules(rules *r, uint32_t first_event, bool is_in_step)
{
    assert(!r->is_running);
    r->is_running = true;
    r->is_in_step = is_in_step;
    r->phase = is_in_step && r->world->host.mark_phase ? "inputs" : NULL;
    r->delivered = first_event;
    forget_blocks(r);
}

static orr_id next_player(const orr_world *world, orr_id after)
{
    uint32_t row = first_row_from(world, TABLE_PLAYERS, after + 1);
    return row < row_count(world, TABLE_PLAYERS) ? world->players[row].id : 0;
}

// The players who are there already are heard to spawn, so that a game has one place to welcome them.
static void start_once(rules *r)
{
    orr_world *world = r->world;
    if (world->clock->rules_began != 0 || world->predicted)
        return;
    world->clock->rules_began = tick_in_progress(r);
    orr_id first_new = world->clock->next_id;
    fill_tank(r, (uint64_t)r->about.def.fuel * START_TANKS);
    run_hook(r, HOOK_START, 0, 0, NULL);
    for (orr_id id = next_player(world, 0); id != 0 && id < first_new; id = next_player(world, id)) {
        const player *p = find_row(world, TABLE_PLAYERS, id);
        hear(r, (orr_event){
                    .type = ORR_EVENT_SPAWN, .entity = id, .position = p->position, .vector = p->velocity});
    }
    deliver_events(r);
}

static uint32_t copy_frames(rules *r, const orr_input *inputs, uint32_t count)
{
    orr_world *world = r->world;
    sync_colliders(world);
    collect_inputs(world, inputs, count);
    for (uint32_t row = 0; row < row_count(world, TABLE_PLAYERS); row++) {
        r->frames[row] = world->player_ticks[row].input;
        r->frames[row].entity = world->players[row].id;
    }
    return row_count(world, TABLE_PLAYERS);
}

static void run_frames(rules *r, uint32_t count)
{
    const orr_world *world = r->world;
    for (uint32_t i = 0; i < count; i++) {
        orr_input *frame = r->frame = &r->frames[i];
        // Rows move only if a hook has despawned somebody.
        bool is_in_place = i < row_count(world, TABLE_PLAYERS) && world->players[i].id == frame->entity;
        const player *p = is_in_place ? &world->players[i] : find_row(world, TABLE_PLAYERS, frame->entity);
        if (!p || (world->predicted && p->id != world->predicted))
            continue;
        run_hook(r, HOOK_FRAME, p->id, p->id,
                 (uint64_t[]){p->id, frame->buttons, frame->buttons & ~p->buttons});
    }
}

void begin_rules_tick(rules *r, const orr_input **inputs, uint32_t *count)
{
    enter_rules(r, r->world->events.count, true);
    start_once(r);
    fill_tank(r, r->about.def.fuel);
    fire_timers(r);
    deliver_events(r);
    r->tweak_count = 0;
    if (r->hooks[HOOK_FRAME] != WASM_NO_FUNCTION) {
        *count = copy_frames(r, *inputs, *count);
        *inputs = r->frames;
        run_frames(r, *count);
        deliver_events(r);
    }
    apply_tweaks(r);
}

void end_rules_tick(rules *r)
{
    r->world->tuned.count = 0;
    r->phase = r->phase ? "events" : NULL;
    deliver_events(r);
    if (!r->world->predicted) {
        run_hook(r, HOOK_TICK, 0, 0, NULL);
        deliver_events(r);
        record_history(r->world, r->about.history_ticks, r->about.history_kinds);
    }
    r->is_running = false;
}

static void hear_outside(rules *r)
{
    fill_tank(r, r->world->clock->rules_began ? r->about.def.fuel / COMMANDS_A_TANK : 0);
    deliver_events(r);
    r->is_running = false;
}

void hear_command(rules *r, uint32_t first)
{
    if (r->is_running)
        return;
    enter_rules(r, first, false);
    hear_outside(r);
}

orr_status orr_send_event(orr_world *world, const orr_event *event, orr_error *error)
{
    orr_error unread;
    error = error ? error : &unread;
    rules *r = world->rules;
    wasm_bytes text = {(const unsigned char *)event->text, event->text ? (uint32_t)strlen(event->text) : 0};
    if (!r || event->rule_event >= r->event_count)
        return refuse(error, ORR_INVALID, "event", "is not one that the rules declare");
    if (text.size > MAX_TEXT_BYTES || !wasm_is_utf8(text))
        return refuse(error, ORR_INVALID, "text", "is longer than 4096 bytes, or is not UTF-8");
    if (!has_finite_numbers(event))
        return refuse(error, ORR_INVALID, "amount", "or the vector is not finite");
    orr_event sent = game_event(r, event->rule_event, event->entity);
    sent.other = event->other;
    sent.amount = event->amount;
    sent.vector = event->vector;
    // It may be that of an event which is about to be dropped.
    unsigned char copy[MAX_TEXT_BYTES];
    text.bytes = text.size > 0 ? memcpy(copy, text.bytes, text.size) : NULL;
    drop_reported_events(world);
    enter_rules(r, world->events.count, false);
    start_once(r);
    bool added = add_event(world, sent, text);
    hear_outside(r);
    return added ? ORR_OK : out_of_memory(error);
}

void predict_only(orr_world *world, orr_id own)
{
    world->predicted = own;
}
