#include "server/page/segment.h"

#include "proto/wire/debug.h"
#include "proto/wire/encode.h"

static bool moves(const match *game, orr_id id)
{
    orr_entity entity;
    return orr_get_entity(match_world(game), id, &entity) && entity.kind != ORR_STATIC &&
           entity.kind != ORR_ZONE;
}

static void write_shot(json_writer *out, const playback *play, bool debug)
{
    const match *game = playback_match(play);
    const playback_check *check = playback_last_check(play);
    json_begin_object(out, NULL);
    json_uint(out, "tick", playback_tick(play));
    json_hash(out, "hash", match_last_record(game)->hash);
    if (check->differs)
        json_hash(out, "logged_hash", check->logged_hash);
    json_begin_array(out, "entities");
    uint32_t count = 0;
    const match_label *labels = match_labels(game, &count);
    for (uint32_t i = 0; i < count; i++)
        if (moves(game, labels[i].id))
            encode_entity(out, game, labels[i].id, ENCODE_WIRE);
    json_end_array(out);
    if (debug)
        debug_write(out, "debug", match_world(game), NULL, 0);
    json_end_object(out);
}

// Keeps the events that change the world, of every tick that it passes.
static playback_result advance(playback *play, uint64_t ticks, json_writer *events, json_error *error)
{
    for (uint64_t i = 0; i < ticks; i++) {
        playback_result result = playback_step(play, error);
        if (result != PLAYBACK_STEPPED)
            return result;
        const match_record *record = match_last_record(playback_match(play));
        for (uint32_t e = 0; e < record->event_count; e++)
            if (event_changes_world(record->events[e].what.type))
                encode_event(events, playback_match(play), &record->events[e], ENCODE_WIRE);
    }
    return PLAYBACK_STEPPED;
}

static playback_result write_shots(json_writer *out, json_writer *events, playback *play,
                                   const segment_request *request, json_error *error)
{
    playback_result result = PLAYBACK_STEPPED;
    write_shot(out, play, request->debug);
    for (uint64_t shot = 0; shot < request->shots && result == PLAYBACK_STEPPED; shot++) {
        uint64_t before = playback_tick(play);
        if (shot > 0 && out->size >= SEGMENT_FULL_BYTES)
            break;
        result = advance(play, request->every, events, error);
        if (playback_tick(play) > before)
            write_shot(out, play, request->debug);
    }
    return result;
}

void segment_write(json_writer *out, playback *play, const segment_request *request)
{
    json_error error = {0};
    json_writer events = {0};
    playback_result result = playback_seek(play, request->from, &error);
    json_begin_object(out, NULL);
    if (request->world)
        encode_world(out, "scenario", playback_match(play));
    json_begin_array(out, "shots");
    if (result == PLAYBACK_FAILED)
        write_shot(out, play, request->debug);
    else
        result = write_shots(out, &events, play, request, &error);
    json_end_array(out);
    json_begin_array(out, "events");
    json_append(out, json_text(&events), events.size);
    json_end_array(out);
    if (result == PLAYBACK_FAILED)
        json_string(out, "error", error.message);
    json_end_object(out);
    json_writer_free(&events);
}
