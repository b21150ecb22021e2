#include "proto/log/labels.h"

#include "proto/log/tree.h"
#include "proto/wire/private.h"

#include <string.h>

void label_write(json_writer *out, const match_label *label)
{
    json_begin_object(out, NULL);
    json_uint(out, "id", label->id);
    if (label->name)
        json_string(out, "name", label->name);
    if (label->joined)
        json_bool(out, "joined", true);
    if (label->ticket)
        json_string(out, "ticket", label->ticket);
    if (label->looks) {
        json_begin_object(out, "looks");
        json_splice(out, label->looks, strlen(label->looks));
        json_end_object(out);
    }
    if (label->data)
        json_raw(out, "data", label->data);
    if (label->claims)
        json_raw(out, "claims", label->claims);
    if (label->team)
        json_string(out, "team", label->team);
    if (label->private_data)
        json_raw(out, "private", label->private_data);
    json_end_object(out);
}

void room_state_write(json_writer *out, const match *game)
{
    json_uint(out, "event_seq", match_event_seq(game));
    if (match_round_tick(game))
        json_uint(out, "round_tick", match_round_tick(game));
    if (match_room_data(game))
        json_raw(out, "room_data", match_room_data(game));
    uint32_t team_count;
    match_teams(game, &team_count);
    if (team_count)
        encode_teams(out, game);
}

static const char *members_to_text(const cJSON *object, arena *memory)
{
    if (!object || !object->child)
        return NULL;
    char *text = tree_to_text(object, memory);
    text[strlen(text) - 1] = '\0';
    return text + 1;
}

static bool label_read(const json_reader *in, const cJSON *object, match_label *label, arena *memory)
{
    if (!json_read_object(in, object) || !json_read_object(in, json_get(object, "looks")))
        return false;
    label->looks = members_to_text(json_get(object, "looks"), memory);
    label->data = tree_to_text(json_get(object, "data"), memory);
    label->claims = tree_to_text(json_get(object, "claims"), memory);
    label->private_data = tree_to_text(json_get(object, "private"), memory);
    return read_id(in, object, "id", 1, &label->id) &&
           json_read_string(in, json_get(object, "team"), MATCH_MAX_NAME_BYTES, &label->team) &&
           json_read_string(in, json_get(object, "name"), MATCH_MAX_NAME_BYTES, &label->name) &&
           json_read_bool(in, json_get(object, "joined"), &label->joined) &&
           json_read_string(in, json_get(object, "ticket"), TICKET_MAX_BYTES, &label->ticket);
}

static bool teams_read(const json_reader *in, const cJSON *object, match_state *state, arena *memory)
{
    if (!object || !json_read_object(in, object))
        return !object;
    state->team_count = (uint32_t)cJSON_GetArraySize(object);
    if (state->team_count > MATCH_MAX_TEAMS)
        return json_fail(in, object, "at most %d teams can have data", MATCH_MAX_TEAMS);
    match_team *next = arena_allocate(memory, state->team_count, sizeof *next);
    state->teams = next;
    for (const cJSON *member = object->child; member; member = member->next)
        *next++ = (match_team){member->string, tree_to_text(member, memory)};
    return true;
}

bool match_state_read(const json_reader *in, match_state *state, arena *memory)
{
    const cJSON *list = json_get(in->root, "labels");
    *state = (match_state){.room_data = tree_to_text(json_get(in->root, "room_data"), memory)};
    if (!json_read_u64(in, json_get(in->root, "event_seq"), &state->event_seq) ||
        !teams_read(in, json_get(in->root, "teams"), state, memory) ||
        !json_read_u64(in, json_get(in->root, "round_tick"), &state->round_tick) ||
        !json_read_array(in, list, 0, INT32_MAX, &state->label_count))
        return false;
    match_label *next = arena_allocate(memory, state->label_count, sizeof *next);
    state->labels = next;
    for (const cJSON *item = first_item(list); item; item = item->next)
        if (!label_read(in, item, next++, memory))
            return false;
    return true;
}

const char *label_find_name(const cJSON *line, orr_id id)
{
    for (const cJSON *label = first_item(json_get(line, "labels")); label; label = label->next)
        if (cJSON_GetNumberValue(json_get(label, "id")) == id)
            return cJSON_GetStringValue(json_get(label, "name"));
    return NULL;
}
