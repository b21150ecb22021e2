#include "server/viewer/happenings.h"

#include "proto/log/tree.h"
#include "proto/scenario/expectation.h"
#include "proto/scenario/parts.h"
#include "proto/wire/encode.h"

#include <stdio.h>
#include <string.h>

typedef struct lister {
    const match *game;
    mark_taker *take;
    void *user;
    json_writer text; // plain
} lister;

static void say(lister *self, const char *words)
{
    json_append(&self->text, words, strnlen(words, MARK_TEXT_BYTES));
}

// `name` is for an entity that has gone.
static void say_who(lister *self, orr_id id, const char *name)
{
    const match_label *label = match_find_label(self->game, id);
    orr_entity entity;
    char number[48];
    snprintf(number, sizeof number, "%s %u",
             orr_get_entity(match_world(self->game), id, &entity) ? kind_names[entity.kind] : "entity", id);
    say(self, name ? name : label && label->name ? label->name : number);
}

static void begin(lister *self, orr_id id, const char *name)
{
    self->text.size = 0;
    if (!id)
        return;
    say_who(self, id, name);
    say(self, ": ");
}

static void finish(lister *self, mark_kind kind, orr_id entity, orr_id other)
{
    if (self->text.size >= MARK_TEXT_BYTES) {
        self->text.size = MARK_TEXT_BYTES - sizeof "…";
        while ((self->text.text[self->text.size] & 0xc0) == 0x80)
            self->text.size--;
        say(self, "…");
    }
    self->take(self->user,
               (mark){orr_tick(match_world(self->game)), kind, entity, other, json_text(&self->text)});
}

static void say_value(lister *self, const cJSON *value)
{
    json_writer json = {0};
    if (!cJSON_IsString(value))
        json_tree(&json, NULL, value);
    say(self, cJSON_IsString(value) ? value->valuestring : json_text(&json));
    json_writer_free(&json);
}

static bool is_blank(const cJSON *value)
{
    return cJSON_IsNull(value) || (cJSON_IsString(value) && !value->valuestring[0]) ||
           (cJSON_IsArray(value) && !value->child);
}

// Says {"kind":"hit","other":4,"other_name":"crate","speed":3} as "hit, other crate, speed 3".
static void say_members(lister *self, const cJSON *object, const char *title, const char *const *left_out)
{
    say_value(self, json_get(object, title));
    for (const cJSON *member = object->child; member; member = member->next) {
        const char *key = member->string;
        char name_key[64];
        snprintf(name_key, sizeof name_key, "%s_name", key);
        const cJSON *name = json_get(object, name_key);
        if (strcmp(key, title) == 0 || find_word(left_out, key) >= 0 || is_blank(member) ||
            strstr(key, "_name") || (strcmp(key, "entity") == 0 && cJSON_IsNumber(member)))
            continue;
        say(self, ", ");
        say(self, key);
        say(self, " ");
        say_value(self, name ? name : member);
    }
}

static void say_print(lister *self, const cJSON *event)
{
    say_value(self, json_get(event, "hook"));
    say(self, ": ");
    say_value(self, json_get(event, "text"));
    for (const cJSON *number = first_item(json_get(event, "numbers")); number; number = number->next) {
        say(self, " ");
        say_value(self, number);
    }
}

static void list_message(lister *self, orr_id to, const cJSON *data)
{
    const cJSON *text = json_get(data, "text");
    self->text.size = 0;
    say(self, to ? "to " : "to all");
    if (to)
        say_who(self, to, NULL);
    say(self, ": ");
    say_value(self, cJSON_IsString(text) && !data->child->next ? text : data);
    finish(self, MARK_MESSAGE, to, 0);
}

// A message or a kick is logged as it was sent, and names its own entity. A replay gives the rules' messages
// as requests too.
static void list_command(lister *self, const char *text, orr_id entity)
{
    json_error ignored;
    cJSON *command = parse_line(text, strlen(text), &ignored);
    const char *name = cJSON_GetStringValue(json_get(command, "command"));
    const cJSON *to = json_get(command, "entity"), *data = json_get(command, "data");
    bool is_message = name && strcmp(name, match_note_names[MATCH_NOTE_MESSAGE]) == 0;
    if (!entity)
        json_read_u32(&(json_reader){.root = command, .error = &ignored}, to, 0, UINT32_MAX, &entity);
    if (is_message && data && (!to || entity)) {
        list_message(self, entity, data);
    } else if (name) {
        begin(self, entity, NULL);
        say_members(self, command, "command", WORDS("scenario"));
        finish(self, is_message ? MARK_MESSAGE : MARK_COMMAND, entity, 0);
    }
    cJSON_Delete(command);
}

static mark_kind kind_of_event(int32_t type)
{
    return type == ORR_EVENT_HIT     ? MARK_HIT
           : type == ORR_EVENT_PRINT ? MARK_PRINT
           : type == ORR_EVENT_TRAP  ? MARK_FAULT
                                     : MARK_EVENT;
}

// Poses and definitions are left to the picture and the inspector.
static void list_event(lister *self, const match_event *event)
{
    const orr_event *what = &event->what;
    json_writer json = {0};
    json_error ignored;
    size_t shape_at;
    encode_event_apart(&json, self->game, event, &shape_at);
    cJSON *object = parse_line(json.text, json.size, &ignored);
    json_writer_free(&json);
    if (!object)
        return;
    if (what->type == ORR_EVENT_GAME && !what->amount)
        cJSON_DeleteItemFromObject(object, "amount");
    if (what->type == ORR_EVENT_GAME && !what->vector.x && !what->vector.y && !what->vector.z)
        cJSON_DeleteItemFromObject(object, "vector");
    begin(self, what->entity, event->label.name);
    if (what->type == ORR_EVENT_PRINT)
        say_print(self, object);
    else
        say_members(self, object, what->type == ORR_EVENT_GAME ? "event" : "kind",
                    WORDS("seq", "tick", "kind", "name", "definition", "position", "rotation", "normal",
                          "aim", "camera"));
    finish(self, kind_of_event(what->type), what->entity, what->other);
    cJSON_Delete(object);
}

void list_happenings(const playback *play, mark_taker *take, void *user)
{
    lister self = {playback_match(play), take, user};
    const match_record *logged = &playback_logged(play)->record, *made = match_last_record(self.game);
    for (uint32_t i = 0; i < logged->action_count; i++)
        if (logged->actions[i].type == MATCH_COMMAND)
            list_command(&self, logged->actions[i].text, logged->actions[i].entity);
    for (uint32_t i = 0; i < made->event_count; i++) {
        const match_event *event = &made->events[i];
        if (event->what.type != ORR_EVENT_REQUEST)
            list_event(&self, event);
        else if (event->what.text)
            list_command(&self, event->what.text, event->what.entity);
    }
    json_writer_free(&self.text);
}

void list_remarks(commentary *voice, const playback *play, mark_taker *take, void *user)
{
    lister self = {playback_match(play), take, user};
    json_writer remarks = {0};
    for (size_t i = 0; i < voice->now.count; i++) {
        orr_id id = voice->now.items[i].id;
        remarks.size = 0;
        remark_weight weight = commentary_remark(voice, play, id, &remarks);
        if (weight < REMARK_FRAMES)
            continue;
        begin(&self, id, NULL);
        say(&self, json_text(&remarks));
        finish(&self, weight == REMARK_JUMP ? MARK_JUMP : MARK_FRAMES, id, 0);
    }
    json_writer_free(&remarks);
    json_writer_free(&self.text);
}
