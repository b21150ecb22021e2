#include "proto/replay/playback.h"

#include "proto/log/keyframe.h"
#include "proto/replay/keyframe_check.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct playback {
    log_reader *reader;
    match *game;
    bool verifies, corrects;
    bool is_lost; // the match is not at the reader's tick, for the reason in `failure`
    json_error failure, data_damage;
    playback_check check;
    playback_drift drift;
};

static bool blame(const playback *play, uint64_t line, json_error *error)
{
    return lines_blame(log_reader_lines(play->reader), line, error);
}

static uint64_t find_differing_tables(const log_tick *logged, const match_record *own)
{
    uint64_t tables = 0;
    for (uint32_t i = 0; logged->part_count == orr_table_count() && i < logged->part_count; i++)
        tables |= (uint64_t)(logged->parts[i] != (uint16_t)own->table_hashes[i]) << i;
    return tables;
}

static void check_hash(playback *play)
{
    const log_tick *logged = playback_logged(play);
    const match_record *own = match_last_record(play->game);
    play->check =
        (playback_check){.differs = play->verifies && logged->has_hash && logged->record.hash != own->hash,
                         .logged_hash = logged->record.hash};
    if (play->check.differs)
        play->check.differing_tables = find_differing_tables(logged, own);
}

static bool load_keyframe(playback *play, json_error *error)
{
    const log_tick *logged = playback_logged(play);
    if (!keyframe_restore(play->game, logged->keyframe, log_reader_header(play->reader), error))
        return blame(play, logged->keyframe_line, error);
    check_hash(play);
    if (!play->check.differs && playback_tick(play) == logged->record.tick)
        return true;
    json_error_set(error, ORR_INVALID, "the keyframe is damaged: its state does not give its tick and hash");
    return blame(play, logged->keyframe_line, error);
}

// ---- Another revision -----------------------------------------------------------------------------------

static void measure_drift(playback *play, const orr_entity *stepped)
{
    orr_entity logged;
    if (!orr_get_entity(match_world(play->game), stepped->id, &logged))
        return;
    orr_vec3 a = stepped->position, b = logged.position;
    double metres = hypot(hypot(a.x - b.x, a.y - b.y), a.z - b.z);
    if (metres <= play->drift.metres)
        return;
    const match_label *label = match_find_label(play->game, stepped->id);
    play->drift.metres = metres;
    play->drift.tick = playback_tick(play);
    play->drift.entity = stepped->id;
    snprintf(play->drift.name, sizeof play->drift.name, "%s", label && label->name ? label->name : "");
}

// A keyframe that this revision refuses is counted, and the stepped state stands.
static void set_right(playback *play)
{
    uint32_t count;
    const match_label *labels = match_labels(play->game, &count);
    orr_entity *stepped = allocate(count + 1, sizeof *stepped);
    for (uint32_t i = 0; i < count; i++)
        orr_get_entity(match_world(play->game), labels[i].id, &stepped[i]);
    json_error error;
    bool loaded = load_keyframe(play, &error);
    for (uint32_t i = 0; loaded && i < count; i++)
        measure_drift(play, &stepped[i]);
    free(stepped);
    play->drift.keyframes++;
    if (!loaded && !play->drift.unusable_keyframes++)
        play->drift.unusable = error;
}

// ---- Stepping -------------------------------------------------------------------------------------------

static bool check_keyframe(playback *play, json_error *error)
{
    const log_tick *logged = playback_logged(play);
    const log_header *header = log_reader_header(play->reader);
    difference_list found = {0};
    keyframe_verdict verdict = keyframe_compare(play->game, logged->keyframe, header, &found, error);
    if (verdict == KEYFRAME_AGREES)
        return true;
    if (found.kept)
        keyframe_is_damaged(&found, error);
    blame(play, logged->keyframe_line, error);
    // What only another release can apply may have set game data.
    bool is_excused = header_is_foreign(header) && (play->drift.refused_actions || header->lacks_entities);
    if (verdict == KEYFRAME_DATA_DIFFERS && !is_excused && !playback_data_damage(play))
        play->data_damage = *error;
    return verdict == KEYFRAME_DATA_DIFFERS;
}

static bool meet_keyframe(playback *play, json_error *error)
{
    if (!playback_logged(play)->keyframe)
        return true;
    if (play->corrects)
        set_right(play);
    return !play->verifies || play->check.differs || check_keyframe(play, error);
}

static bool apply_tick(playback *play, json_error *error)
{
    const log_tick *logged = playback_logged(play);
    bool malformed;
    const match_record *own = match_replay(play->game, &logged->record, &malformed, error);
    if (malformed && !header_is_foreign(log_reader_header(play->reader)))
        return blame(play, logged->line, error);
    if (own->action_count < logged->record.action_count)
        play->drift.refused_actions += logged->record.action_count - own->action_count;
    check_hash(play);
    return meet_keyframe(play, error);
}

static bool lose_unless(playback *play, bool ok, const json_error *error)
{
    play->is_lost = !ok;
    if (!ok)
        play->failure = *error;
    return ok;
}

playback_result playback_step(playback *play, json_error *error)
{
    if (play->is_lost) {
        *error = play->failure;
        return PLAYBACK_FAILED;
    }
    if (log_reader_finish_tick(play->reader) && !meet_keyframe(play, error))
        return PLAYBACK_FAILED;
    read_result result = log_reader_next(play->reader, error);
    if (result != READ_OK)
        return result == READ_END ? PLAYBACK_END : PLAYBACK_FAILED;
    return lose_unless(play, apply_tick(play, error), error) ? PLAYBACK_STEPPED : PLAYBACK_FAILED;
}

bool playback_jump(playback *play, uint64_t tick, json_error *error)
{
    read_result result = log_reader_jump(play->reader, tick, error);
    if (result != READ_END)
        return lose_unless(play, result == READ_OK && load_keyframe(play, error), error);
    if (play->is_lost)
        *error = play->failure;
    return !play->is_lost;
}

playback_result playback_seek(playback *play, uint64_t tick, json_error *error)
{
    if (tick == playback_tick(play) && !play->is_lost)
        return PLAYBACK_STEPPED;
    playback_result result =
        playback_jump(play, tick ? tick - 1 : 0, error) ? PLAYBACK_STEPPED : PLAYBACK_FAILED;
    while (result == PLAYBACK_STEPPED && playback_tick(play) < tick)
        result = playback_step(play, error);
    return result;
}

// ---- Opening --------------------------------------------------------------------------------------------

static bool start(playback *play, json_error *error)
{
    const log_header *header = log_reader_header(play->reader);
    play->verifies = header_is_verifiable(header);
    play->corrects = !play->verifies;
    play->game = match_create(header->plan, error);
    if (!play->game)
        return blame(play, 1, error);
    if (!header_starts_from_scenario(header))
        return load_keyframe(play, error);
    check_hash(play);
    return meet_keyframe(play, error);
}

playback *playback_open(const char *path, json_error *error)
{
    return playback_adopt(log_reader_open(path, error), error);
}

playback *playback_adopt(log_reader *reader, json_error *error)
{
    playback *play = allocate(1, sizeof *play);
    play->reader = reader;
    if (play->reader && start(play, error))
        return play;
    playback_close(play);
    return NULL;
}

void playback_close(playback *play)
{
    if (!play)
        return;
    if (play->game)
        match_destroy(play->game);
    log_reader_close(play->reader);
    free(play);
}

void playback_release(playback *play, match **game, scenario **plan)
{
    *game = play->game;
    *plan = log_reader_take_scenario(play->reader);
    play->game = NULL;
    playback_close(play);
}

match *playback_match(const playback *play)
{
    return play->game;
}

uint64_t playback_tick(const playback *play)
{
    return orr_tick(match_world(play->game));
}

log_reader *playback_reader(const playback *play)
{
    return play->reader;
}

void playback_stop_correcting(playback *play)
{
    play->corrects = false;
}

bool playback_is_lost(const playback *play)
{
    return play->is_lost;
}

const playback_check *playback_last_check(const playback *play)
{
    return &play->check;
}

const json_error *playback_data_damage(const playback *play)
{
    return play->data_damage.message[0] ? &play->data_damage : NULL;
}

const playback_drift *playback_get_drift(const playback *play)
{
    return &play->drift;
}

const log_tick *playback_logged(const playback *play)
{
    return log_reader_tick(play->reader);
}
