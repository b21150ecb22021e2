#include "server/page/segment.h"

#include "proto/wire/debug.h"
#include "proto/wire/encode.h"
#include "proto/wire/rule_fields.h"

static bool moves(const match *game, orr_id id)
{
    orr_entity entity;
    return orr_get_entity(match_world(game), id, &entity) && entity.kind != ORR_STATIC &&
           entity.kind != ORR_ZONE;
}

// Those of statics and zones, where they are not as they began.
static void write_fixed_fields(json_writer *out, const match *game)
{
    const orr_world *world = match_world(game);
    uint32_t count = 0;
    const match_label *labels = match_labels(game, &count);
    json_begin_array(out, "statics");
    for (uint32_t i = 0; i < count; i++) {
        orr_entity entity;
        if (moves(game, labels[i].id) || !orr_get_entity(world, labels[i].id, &entity) ||
            rule_fields_are_initial(world, entity.id, entity.kind))
            continue;
        json_begin_object(out, NULL);
        json_uint(out, "id", entity.id);
        rule_fields_write(out, world, entity.id, entity.kind, ORR_TO_NOBODY);
        json_end_object(out);
    }
    json_end_array(out);
}

static void write_shot(json_writer *out, const playback *play, const rerun *earlier, bool debug)
{
    const match *game = playback_match(play);
    uint64_t hash = earlier ? rerun_hash(earlier) : match_last_record(game)->hash;
    const playback_check *check = playback_last_check(play);
    json_begin_object(out, NULL);
    json_uint(out, "tick", playback_tick(play));
    json_hash(out, "hash", hash);
    if (earlier ? playback_logged(play)->has_hash && hash != check->logged_hash : check->differs)
        json_hash(out, "logged_hash", check->logged_hash);
    json_begin_array(out, "entities");
    uint32_t count = 0;
    const match_label *labels = match_labels(game, &count);
    for (uint32_t i = 0; i < count; i++)
        if (moves(game, labels[i].id))
            encode_with_fields(out, game, labels[i].id, ENCODE_WIRE);
    json_end_array(out);
    rule_fields_write(out, match_world(game), 0, RULE_ROOM_KIND, ORR_TO_NOBODY);
    if (orr_get_rules(match_world(game)))
        write_fixed_fields(out, game);
    if (debug)
        debug_write(out, "debug", match_world(game), NULL, 0);
    json_end_object(out);
}

static uint64_t first_tick_of(const viewed_part *part)
{
    return log_reader_header(playback_reader(part->play))->first_tick;
}

static const rerun *earlier_of(const viewed_part *part)
{
    return part->has_earlier ? &part->earlier : NULL;
}

static playback_result step(viewed_part **part, json_error *error)
{
    playback_result result = playback_step((*part)->play, error);
    while (result == PLAYBACK_END && (*part)->next) {
        *part = (*part)->next;
        result = playback_seek((*part)->play, first_tick_of(*part) + 1, error);
    }
    return result;
}

// Definitions are spelled against their scenario's defaults and meshes, so a new one needs the whole world.
static void write_reload(json_writer *events, const playback *play)
{
    json_begin_object(events, NULL);
    json_uint(events, "tick", playback_tick(play));
    json_string(events, "kind", "reset");
    encode_world(events, "scenario", playback_match(play));
    json_end_object(events);
}

// Keeps the events that change the world, of every tick that it passes.
static playback_result advance(viewed_part **part, uint64_t ticks, json_writer *events, json_error *error)
{
    for (uint64_t i = 0; i < ticks; i++) {
        uint64_t loaded = match_loaded_number(playback_match((*part)->play));
        playback_result result = step(part, error);
        if (result != PLAYBACK_STEPPED)
            return result;
        const playback *play = (*part)->play;
        if (match_loaded_number(playback_match(play)) != loaded) {
            write_reload(events, play);
            continue;
        }
        const match_record *record = match_last_record(playback_match(play));
        for (uint32_t e = 0; e < record->event_count; e++)
            if (event_changes_world(record->events[e].what.type))
                encode_event(events, playback_match(play), &record->events[e], ENCODE_WIRE);
    }
    return PLAYBACK_STEPPED;
}

static bool make_exact(viewed_part *part, const segment_request *request, json_error *error)
{
    // The greatest stride that has the tick of every shot as a multiple.
    uint64_t stride = request->every;
    for (uint64_t rest = request->from % stride; rest;) {
        uint64_t next = stride % rest;
        stride = rest;
        rest = next;
    }
    return !part->has_earlier || rerun_restore(&part->earlier, playback_match(part->play),
                                               playback_tick(part->play), stride, error);
}

static playback_result write_shots(json_writer *out, json_writer *events, viewed_part *part,
                                   const segment_request *request, json_error *error)
{
    playback_result result = PLAYBACK_STEPPED;
    write_shot(out, part->play, earlier_of(part), request->debug);
    for (uint64_t shot = 0; shot < request->shots && result == PLAYBACK_STEPPED; shot++) {
        uint64_t before = playback_tick(part->play);
        if (shot > 0 && out->size >= SEGMENT_FULL_BYTES)
            break;
        result = advance(&part, request->every, events, error);
        if (playback_tick(part->play) == before)
            break;
        if (!make_exact(part, request, error))
            return PLAYBACK_FAILED;
        write_shot(out, part->play, earlier_of(part), request->debug);
    }
    return result;
}

viewed_part *part_for_tick(viewed_part *part, uint64_t tick)
{
    while (part->next && tick > first_tick_of(part->next))
        part = part->next;
    return part;
}

void segment_write(json_writer *out, viewed_part *first, const segment_request *request)
{
    viewed_part *part = part_for_tick(first, request->from);
    playback *play = part->play;
    json_error error = {0};
    json_writer events = {0};
    playback_result result = playback_seek(play, request->from, &error);
    if (result != PLAYBACK_FAILED && !make_exact(part, request, &error))
        result = PLAYBACK_FAILED;
    json_begin_object(out, NULL);
    if (request->world)
        encode_world(out, "scenario", playback_match(play));
    rules_describe(out, match_world(playback_match(play)));
    json_begin_array(out, "shots");
    if (result == PLAYBACK_FAILED)
        write_shot(out, play, NULL, request->debug);
    else
        result = write_shots(out, &events, part, request, &error);
    json_end_array(out);
    json_begin_array(out, "events");
    json_append(out, json_text(&events), events.size);
    json_end_array(out);
    if (result == PLAYBACK_FAILED)
        json_string(out, "error", error.message);
    json_end_object(out);
    json_writer_free(&events);
}
