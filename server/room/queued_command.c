#include "server/room/queued_command.h"

#include "proto/base/search.h"
#include "proto/scenario/command.h"
#include "proto/wire/ids.h"

#include <stdlib.h>
#include <string.h>

#define MAX_RECIPIENTS 16384

void command_free(queued_command *command)
{
    cJSON_Delete(command->object);
    free(command->refusal);
    free(command->recipients);
}

static bool read_client(const room *self, const json_reader *in, const cJSON *value, orr_id *id)
{
    if (!match_read_entity(self->game, in, value, id))
        return false;
    if (match_find_label(self->game, *id)->joined)
        return true;
    json_fail(in, value, "is not a client's player");
    in->error->status = ORR_WRONG_KIND;
    return false;
}

static bool kick(room *self, queued_command *command, const json_reader *in)
{
    const char *reason = "kicked by a referee";
    if (!json_require(in, in->root, "entity") ||
        !json_read_string(in, json_get(in->root, "reason"), MATCH_MAX_REASON_BYTES, &reason) ||
        !read_client(self, in, json_get(in->root, "entity"), &command->entity))
        return false;
    match_note(self->game, in->root);
    wire_error error;
    wire_fail(&error, "kicked", "%s", reason);
    for (size_t i = 0; i < self->member_count; i++)
        if (self->members[i]->entity == command->entity)
            member_remove(self, self->members[i], "kicked", &error);
    return true;
}

// Those of a list who have just left are passed over, so that they don't cost the rest their message.
static bool read_recipients(queued_command *command, const json_reader *in, const cJSON *list)
{
    if (!json_read_array(in, list, 0, MAX_RECIPIENTS, &command->recipient_count))
        return false;
    orr_id *id = command->recipients = allocate(command->recipient_count + 1, sizeof *id);
    for (const cJSON *item = list->child; item; item = item->next)
        if (!json_read_u32(in, item, 1, UINT32_MAX, id++))
            return false;
    qsort(command->recipients, command->recipient_count, sizeof *id, compare_ids);
    return true;
}

static bool address_message(room *self, queued_command *command, const json_reader *in)
{
    const cJSON *to = json_get(in->root, "entity");
    if (!json_require(in, in->root, "data"))
        return false;
    if (cJSON_IsArray(to) && !read_recipients(command, in, to))
        return false;
    if (to && !cJSON_IsArray(to)) {
        command->recipients = allocate(1, sizeof *command->recipients);
        command->recipient_count = 1;
        if (!read_client(self, in, to, command->recipients))
            return false;
    }
    match_note(self->game, in->root);
    return true;
}

void command_apply(room *self, queued_command *command)
{
    json_error error;
    json_reader in = {.root = command->object, .error = &error};
    bool ok = command->note == MATCH_NOTE_KICK ? kick(self, command, &in)
              : command->note == MATCH_NOTE_MESSAGE
                  ? address_message(self, command, &in)
                  : match_command(self->game, in.root, &command->entity, &error);
    reload_follow_world(self);
    command->applied = true;
    if (!ok) {
        command->status = error.status;
        command->refusal = copy_text(error.message);
    }
}

static void deliver_message(room *self, const queued_command *command)
{
    json_writer *out = message_begin(self, "message");
    json_uint(out, "tick", command->tick);
    json_tree(out, "data", json_get(command->object, "data"));
    message_end(self);
    for (size_t i = 0; i < self->member_count; i++) {
        room_member *member = self->members[i];
        if (command->recipients ? ids_contain(command->recipients, command->recipient_count, member->entity)
                                : member->role != WIRE_REFEREE)
            member_send(self, member);
    }
}

void command_answer(room *self, const queued_command *command)
{
    if (command->note == MATCH_NOTE_MESSAGE && !command->refusal)
        deliver_message(self, command);
    if (!command->referee)
        return;
    if (command->refusal) {
        result_refuse(self, command->referee, command->object, result_code(command->status),
                      command->refusal);
        return;
    }
    json_writer *out = result_begin(self, command->object, true);
    json_uint(out, "tick", command->tick);
    if (command->entity)
        json_uint(out, "entity", command->entity);
    message_end(self);
    member_send(self, command->referee);
}

bool command_read_name(const json_reader *in, int *note)
{
    const cJSON *value = json_get(in->root, "command");
    const char *name = "";
    if (!json_require(in, in->root, "command") || !json_read_string(in, value, SIZE_MAX, &name))
        return false;
    word_list names = command_names();
    *note = find_word(match_note_names, name);
    if (*note >= 0 || strcmp(name, MATCH_RESET) == 0 || find_word(names.words, name) >= 0)
        return true;
    suggestion guess = {.typed = name};
    suggestion_offer_all(&guess, match_note_names);
    suggestion_offer(&guess, MATCH_RESET);
    suggestion_offer_all(&guess, names.words);
    return json_fail(in, value, "\"%.64s\" is not a command%s", name, suggestion_phrase(&guess));
}
