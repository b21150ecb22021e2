#include "server/viewer/segment.h"

#include "proto/wire/debug.h"
#include "proto/wire/encode.h"
#include "proto/wire/rule_fields.h"

#include <stdlib.h>
#include <string.h>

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

// Where an entity was last written out in the answer.
typedef struct spelling {
    orr_id id;
    size_t start, size;
} spelling;

typedef struct spelling_list {
    spelling *items; // by rising id
    size_t count;
} spelling_list;

// In a large world, most things lie still.
static void write_entities(json_writer *out, const match *game, spelling_list *last, bool brief)
{
    uint32_t count = 0;
    const match_label *labels = match_labels(game, &count);
    spelling_list now = {allocate(count + 1, sizeof *now.items)};
    json_begin_array(out, "entities");
    for (size_t i = 0, old = 0; i < count; i++) {
        if (!moves(game, labels[i].id))
            continue;
        size_t end = out->size, start = end + (now.count > 0); // after the comma
        encode_with_fields(out, game, labels[i].id, ENCODE_WIRE);
        spelling *written = &now.items[now.count++];
        *written = (spelling){labels[i].id, start, out->size - start};
        while (old < last->count && last->items[old].id < written->id)
            old++;
        if (brief && old < last->count && last->items[old].size == written->size &&
            memcmp(out->text + last->items[old].start, out->text + start, written->size) == 0) {
            *written = last->items[old];
            out->size = end;
            json_uint(out, NULL, written->id);
        }
    }
    json_end_array(out);
    free(last->items);
    *last = now;
}

static void write_shot(json_writer *out, const cursor *at, const segment_request *request,
                       spelling_list *last)
{
    const playback *play = cursor_playback(at);
    const rerun *earlier = cursor_earlier(at);
    const match *game = playback_match(play);
    uint64_t hash = earlier ? rerun_hash(earlier) : match_last_record(game)->hash;
    const playback_check *check = playback_last_check(play);
    json_begin_object(out, NULL);
    json_uint(out, "tick", playback_tick(play));
    json_hash(out, "hash", hash);
    if (earlier ? playback_logged(play)->has_hash && hash != check->logged_hash : check->differs)
        json_hash(out, "logged_hash", check->logged_hash);
    write_entities(out, game, last, request->brief);
    rule_fields_write(out, match_world(game), 0, RULE_ROOM_KIND, ORR_TO_NOBODY);
    if (orr_get_rules(match_world(game)))
        write_fixed_fields(out, game);
    if (request->debug)
        debug_write(out, "debug", match_world(game), NULL, 0);
    json_end_object(out);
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
static playback_result advance(cursor *at, uint64_t tick, json_writer *events, json_error *error)
{
    while (cursor_tick(at) < tick) {
        uint64_t loaded = match_loaded_number(cursor_match(at));
        playback_result result = cursor_step(at, error);
        if (result != PLAYBACK_STEPPED)
            return result;
        if (match_loaded_number(cursor_match(at)) != loaded) {
            write_reload(events, cursor_playback(at));
            continue;
        }
        const match_record *record = match_last_record(cursor_match(at));
        for (uint32_t e = 0; e < record->event_count; e++)
            if (event_changes_world(record->events[e].what.type))
                encode_event(events, cursor_match(at), &record->events[e], ENCODE_WIRE);
    }
    return PLAYBACK_STEPPED;
}

// The greatest that has the tick of every shot as a multiple.
static uint64_t stride_of(const segment_request *request)
{
    uint64_t stride = request->every;
    for (uint64_t rest = request->from % stride; rest;) {
        uint64_t next = stride % rest;
        stride = rest;
        rest = next;
    }
    return stride;
}

static bool write_shots(json_writer *out, json_writer *events, cursor *at, const segment_request *request,
                        spelling_list *last, json_error *error)
{
    write_shot(out, at, request, last);
    for (uint64_t shot = 0; shot < request->shots && (shot == 0 || out->size < ANSWER_FULL_BYTES); shot++) {
        uint64_t before = cursor_tick(at), wanted = before + request->every;
        if (advance(at, wanted < request->to ? wanted : request->to, events, error) == PLAYBACK_FAILED)
            return false;
        if (cursor_tick(at) == before)
            break;
        if (!cursor_make_exact(at, stride_of(request), error))
            return false;
        write_shot(out, at, request, last);
    }
    return true;
}

void segment_write(json_writer *out, cursor *at, const segment_request *request)
{
    json_error error = {0};
    json_writer events = {0};
    spelling_list last = {0};
    bool ok = cursor_seek(at, request->from, &error) && cursor_make_exact(at, stride_of(request), &error);
    json_begin_object(out, NULL);
    if (ok && request->world)
        encode_world(out, "scenario", cursor_match(at));
    rules_describe(out, match_world(cursor_match(at)));
    json_begin_array(out, "shots");
    ok = ok && write_shots(out, &events, at, request, &last, &error);
    json_end_array(out);
    free(last.items);
    json_begin_array(out, "events");
    json_append(out, json_text(&events), events.size);
    json_end_array(out);
    if (!ok)
        cursor_write_failure(out, at, &error);
    json_end_object(out);
    json_writer_free(&events);
}
