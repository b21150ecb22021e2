// A room whose match gets a new world: by a reset, or with a new scenario. New rules count as one.
#include "server/ops/logger.h"
#include "server/room/internal.h"

#include <stdlib.h>
#include <string.h>

void reload_follow_world(room *self)
{
    if (self->world == match_world(self->game) &&
        self->buttons == scenario_buttons(match_scenario(self->game)))
        return;
    self->world = match_world(self->game);
    self->buttons = scenario_buttons(match_scenario(self->game));
    history_restart(self);
    // With a gap in its numbers, every client's next delta starts afresh.
    uint64_t number = self->scene.number;
    scene_free(&self->scene);
    self->scene = (scene){.number = number + 1};
}

static void send_error(room *self, room_member *member)
{
    json_writer *out = message_begin(self, "scenario_error");
    if (self->reload.error)
        json_string(out, "message", self->reload.error);
    else
        json_null(out, "message");
    message_end(self);
    member_send(self, member);
}

static void set_error(room *self, const char *message)
{
    if (!message && !self->reload.error)
        return;
    char *copy = copy_text(message);
    free(self->reload.error);
    self->reload.error = copy;
    for (size_t i = 0; i < self->member_count; i++)
        send_error(self, self->members[i]);
}

void reload_tell_newcomer(room *self, room_member *member)
{
    if (self->reload.error)
        send_error(self, member);
}

typedef struct reload_call {
    room *self;
    const char *text, *error;
} reload_call;

static void take_news(void *argument)
{
    const reload_call *call = argument;
    if (call->text) {
        char *copy = copy_text(call->text);
        free(call->self->reload.text);
        call->self->reload.text = copy;
    }
    set_error(call->self, call->error);
}

void room_reload(room *self, const char *text, const char *error)
{
    room_try(self, take_news, &(reload_call){self, text, error});
}

bool reload_apply(room *self)
{
    json_error error;
    if (!self->reload.text)
        return false;
    bool loaded = match_reload(self->game, self->reload.text, &error);
    if (!loaded && error.status == ORR_BLOCKED)
        return false; // by a reset in this tick, so the next takes it
    free(self->reload.text);
    self->reload.text = NULL;
    reload_follow_world(self);
    if (!loaded) {
        log_event(LOGGER_ERROR, "scenario_kept", {"room", self->name}, {"message", error.message});
        set_error(self, error.message);
    }
    return loaded;
}

void reload_renew_level(room *self)
{
    level_changes renewed;
    level_changes_start(&renewed, self->game);
    level_changes_free(&self->changes);
    self->changes = renewed;
}

void reload_welcome_again(room *self)
{
    for (size_t i = 0; i < self->member_count; i++) {
        room_member *member = self->members[i];
        if (member->presence != CONNECTED)
            continue;
        session *link = &member->session;
        wire_hello hello = {.has_since = true, .since = link->last_event, .view = link->view};
        hello.have_level.given = link->has_level;
        memcpy(hello.resume, link->secret, sizeof hello.resume);
        link->private_change = 0; // so that a referee's roster is whole
        image_restart(self, member);
        welcome_send(self, member, &hello, hello.resume);
    }
}
