#include "server/viewer/commentary.h"

#include "proto/base/search.h"
#include "proto/json/record.h"
#include "proto/replay/remarks.h"

#include <stdlib.h>
#include <string.h>

// ---- Stances --------------------------------------------------------------------------------------------

orr_input applied_frame(const playback *play, orr_id player)
{
    const match_record *logged = &playback_logged(play)->record;
    size_t at = lower_bound(logged->inputs, logged->input_count, sizeof *logged->inputs, player);
    orr_input frame = {.entity = player};
    if (at < logged->input_count && logged->inputs[at].entity == player)
        return logged->inputs[at];
    orr_get_held_input(match_world(playback_match(play)), player, &frame);
    return frame;
}

static stance *find_stance(const stance_list *list, orr_id id)
{
    size_t at = lower_bound(list->items, list->count, sizeof *list->items, id);
    return at < list->count && list->items[at].id == id ? &list->items[at] : NULL;
}

const stance *commentary_stance(const commentary *voice, orr_id player)
{
    return find_stance(&voice->now, player);
}

static void copy_column(stance_list *list, size_t offset, const orr_record *record, const char *name,
                        orr_rows rows)
{
    const char *column = (const char *)rows.rows + record_find_field(record, name)->offset;
    for (size_t row = 0; row < rows.count; row++)
        memcpy((char *)&list->items[row] + offset, column + row * record->size, sizeof(uint32_t));
}

static void read_rows(stance_list *list, const orr_world *world)
{
    uint32_t table = 0;
    while (strcmp(orr_get_table(table)->name, "players") != 0)
        table++;
    orr_rows rows = orr_get_rows(world, table);
    list->count = rows.count;
    if (!rows.count)
        return;
    list->items = grow_array(list->items, &list->capacity, rows.count, sizeof *list->items);
#define COPY(name) copy_column(list, offsetof(stance, name), orr_get_table(table)->record, #name, rows)
    COPY(id);
    COPY(buttons);
    COPY(jumps);
    COPY(coyote_ticks);
    COPY(buffer_ticks);
}

static void complete_stance(stance *now, const stance *before, const playback *play)
{
    const orr_world *world = match_world(playback_match(play));
    orr_player player;
    orr_entity entity;
    orr_get_player(world, now->id, &player);
    orr_get_entity(world, now->id, &entity);
    orr_vec3 speed = entity.velocity, up = player.up;
    now->mode = player.mode;
    now->grounded = player.grounded;
    now->rises = speed.x * up.x + speed.y * up.y + speed.z * up.z > 0;
    now->offered = playback_logged(play)->json ? applied_frame(play, now->id).buttons : now->buttons;
    now->quiet_until = before ? before->quiet_until : 0;
}

void commentary_hear(commentary *voice, const playback *play)
{
    uint64_t tick = playback_tick(play);
    if (voice->has_heard && tick == voice->tick)
        return;
    if (!voice->has_heard || tick != voice->tick + 1) {
        commentary_free(voice);
        *voice = (commentary){.first_tick = tick, .has_heard = true};
    }
    voice->tick = tick;
    summary_add(&voice->summary, playback_logged(play));
    stance_list spare = voice->before;
    voice->before = voice->now;
    voice->now = spare;
    read_rows(&voice->now, match_world(playback_match(play)));
    for (size_t i = 0; i < voice->now.count; i++)
        complete_stance(&voice->now.items[i], find_stance(&voice->before, voice->now.items[i].id), play);
}

void commentary_free(commentary *voice)
{
    summary_free(&voice->summary);
    free(voice->before.items);
    free(voice->now.items);
}

// ---- Jumps ----------------------------------------------------------------------------------------------

static bool was_buffered(const stance *before, const stance *now)
{
    return now->buffer_ticks > 0 && now->buffer_ticks >= before->buffer_ticks;
}

// Follows `jump` in sim/controllers/player/player.c.
static const char *why_no_jump(const stance *before, const stance *now, const orr_player_def *tuning)
{
    if (!(now->buttons & ORR_BUTTON_JUMP))
        return "the rules took the press out of the frame";
    if (before->buttons & ORR_BUTTON_JUMP)
        return "the rules were holding the button down already";
    if (now->mode != ORR_WALKING)
        return now->mode == ORR_DRIVING ? "the player is in a car" : "the player is knocked down";
    if (before->mode != ORR_WALKING)
        return "the player is only now back on its feet";
    bool is_first = before->grounded || before->coyote_ticks > 0;
    if (!is_first && before->jumps == 0)
        return "the player had been off the ground too long";
    if (!is_first && before->jumps == 2)
        return "both jumps were used, and the player has not landed since";
    if (tuning->jump_speeds[!is_first] == 0)
        return is_first ? "jump_speeds[0] is 0" : "the player is in the air, and jump_speeds[1] is 0";
    return was_buffered(before, now) ? "the rules tuned it off for this tick"
                                     : "the player was stopped, moved or retuned in the same tick";
}

static remark_weight remark_on_jump(json_writer *remarks, const stance *before, const stance *now,
                                    bool pressed, const orr_world *world)
{
    bool jumped = now->jumps > 0 && now->jumps != before->jumps && !was_buffered(before, now);
    if (!pressed && (!before->buffer_ticks || now->buffer_ticks))
        return REMARK_SLIGHT;
    if (!pressed) {
        add_remark(remarks, jumped ? "the waiting press jumps" : "the waiting press runs out unused");
        return jumped ? REMARK_JUMP : REMARK_NOTABLE;
    }
    if (jumped) {
        add_remark(remarks, "%s jump%s", now->jumps == 1 ? "first" : "second",
                   now->rises ? "" : ", but the player does not rise: it was falling faster, or is blocked");
        return now->rises ? REMARK_NOTABLE : REMARK_JUMP;
    }
    add_remark(remarks, "no jump: %s", why_no_jump(before, now, &orr_wanted_def(world, now->id)->player));
    if (now->mode == ORR_WALKING && was_buffered(before, now))
        add_remark(remarks, "the press waits %u ticks for a landing", now->buffer_ticks);
    return REMARK_JUMP;
}

// ---- Frames ---------------------------------------------------------------------------------------------

static remark_weight remark_on_connection(json_writer *remarks, const commentary *voice, stance *now,
                                          const playback *play)
{
    const log_summary *summary = &voice->summary;
    const scenario *plan = match_scenario(playback_match(play));
    frame_note note = note_of(playback_logged(play), now->id);
    if (!note.entity)
        return REMARK_SLIGHT;
    player_summary player = *summary_find_player(summary, now->id);
    if (player.ended_gap >= voice->tick - voice->first_tick)
        player.ended_gap = 0; // it began before this run, so its length is not known
    size_t size = remarks->size;
    remark_on_frames(remarks, &player, &note, scenario_buttons(plan));
    uint32_t second = scenario_world(plan)->tick_rate;
    bool is_news = voice->tick >= now->quiet_until || note.lost_presses || player.ended_gap > second / 10;
    if (remarks->size == size || !is_news)
        return REMARK_SLIGHT;
    now->quiet_until = voice->tick + second;
    return note.lost_presses & ORR_BUTTON_JUMP ? REMARK_JUMP : REMARK_FRAMES;
}

remark_weight commentary_remark(commentary *voice, const playback *play, orr_id player, json_writer *remarks)
{
    static const stance newcomer;
    stance *now = find_stance(&voice->now, player);
    const stance *before = find_stance(&voice->before, player);
    if (!now || voice->tick == voice->first_tick)
        return REMARK_SLIGHT;
    before = before ? before : &newcomer;
    const match *game = playback_match(play);
    uint32_t pressed = (now->offered & ~before->offered) | (now->buttons & ~before->buttons);
    remark_on_presses(remarks, pressed, scenario_buttons(match_scenario(game)));
    remark_weight jump = remark_on_jump(remarks, before, now, pressed & ORR_BUTTON_JUMP, match_world(game));
    remark_weight frames = remark_on_connection(remarks, voice, now, play);
    remark_weight most = jump > frames ? jump : frames;
    return pressed && most == REMARK_SLIGHT ? REMARK_NOTABLE : most;
}
