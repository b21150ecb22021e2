// A referee's commands wait here for their tick, and are answered once that tick is in the log.
#include "proto/scenario/command.h"
#include "proto/wire/ids.h"
#include "server/room/internal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_WAITING_COMMANDS 16384
#define MAX_WAITING_BYTES ((size_t)8 << 20)
#define MAX_REASON_BYTES 200
#define MAX_RECIPIENTS 16384

typedef struct queued_command {
    cJSON *object;
    size_t size;
    int note; // a match_note_type, which the room carries out; or -1, for the match to apply
    uint64_t tick;
    room_member *referee; // NULL once it has gone

    bool applied;
    orr_status status;
    char *refusal;
    orr_id entity;
    orr_id *recipients; // of a message, rising; NULL is everyone
    uint32_t recipient_count;
} queued_command;

static void free_command(queued_command *command)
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
        !json_read_string(in, json_get(in->root, "reason"), MAX_REASON_BYTES, &reason) ||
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

static int compare_ids(const void *a, const void *b)
{
    orr_id left = *(const orr_id *)a, right = *(const orr_id *)b;
    return (left > right) - (left < right);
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

static void apply(room *self, queued_command *command)
{
    json_error error;
    json_reader in = {.root = command->object, .error = &error};
    bool ok = command->note == MATCH_NOTE_KICK ? kick(self, command, &in)
              : command->note == MATCH_NOTE_MESSAGE
                  ? address_message(self, command, &in)
                  : match_command(self->game, in.root, &command->entity, &error);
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

static void answer(room *self, const queued_command *command)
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

static bool read_name(const json_reader *in, int *note)
{
    const cJSON *value = json_get(in->root, "command");
    const char *name = "";
    if (!json_require(in, in->root, "command") || !json_read_string(in, value, SIZE_MAX, &name))
        return false;
    word_list names = command_names();
    *note = find_word(match_note_names, name);
    if (*note >= 0 || find_word(names.words, name) >= 0)
        return true;
    suggestion guess = {.typed = name};
    suggestion_offer_all(&guess, match_note_names);
    suggestion_offer_all(&guess, names.words);
    return json_fail(in, value, "\"%.64s\" is not a command%s", name, suggestion_phrase(&guess));
}

static bool schedule(const room *self, queued_command *command, wire_error *error)
{
    json_error cause;
    json_reader in = {.root = command->object, .error = &cause};
    const command_queue *queue = &self->commands;
    if (!read_name(&in, &command->note) || !json_read_u64(&in, json_get(in.root, "tick"), &command->tick))
        return wire_fail(error, "invalid", "%s", cause.message);
    if (command->tick < room_next_tick(self))
        return wire_fail(error, "too_late", "tick %" PRIu64 " has run; the next is %" PRIu64, command->tick,
                         room_next_tick(self));
    if (queue->count == MAX_WAITING_COMMANDS || queue->bytes + command->size > MAX_WAITING_BYTES)
        return wire_fail(error, "full", "at most %d commands, of %zu bytes in all, can wait",
                         MAX_WAITING_COMMANDS, MAX_WAITING_BYTES);
    return true;
}

void command_receive(room *self, room_member *referee, cJSON *object, size_t size)
{
    command_queue *queue = &self->commands;
    queued_command command = {
        .object = object, .size = size, .tick = room_next_tick(self), .referee = referee};
    wire_error error;
    if (!schedule(self, &command, &error)) {
        result_refuse(self, referee, object, error.code, error.message);
        free_command(&command);
        return;
    }
    queue->commands = grow_array(queue->commands, &queue->capacity, queue->count + 1, sizeof command);
    queue->commands[queue->count++] = command;
    queue->bytes += size;
    // A lockstep tick may be waiting for a player who is waiting for this answer.
    if (self->def.options.lockstep) {
        commands_apply(self);
        commands_answer(self);
    }
}

void commands_apply(room *self)
{
    for (size_t i = 0; i < self->commands.count; i++)
        if (self->commands.commands[i].tick == room_next_tick(self))
            apply(self, &self->commands.commands[i]);
}

void commands_answer(room *self)
{
    command_queue *queue = &self->commands;
    size_t kept = 0;
    for (size_t i = 0; i < queue->count; i++) {
        queued_command *command = &queue->commands[i];
        if (!command->applied) {
            queue->commands[kept++] = *command;
            continue;
        }
        answer(self, command);
        queue->bytes -= command->size;
        free_command(command);
    }
    queue->count = kept;
}

void commands_forget(room *self, const room_member *referee)
{
    for (size_t i = 0; i < self->commands.count; i++)
        if (self->commands.commands[i].referee == referee)
            self->commands.commands[i].referee = NULL;
}

void commands_free(room *self)
{
    for (size_t i = 0; i < self->commands.count; i++)
        free_command(&self->commands.commands[i]);
    free(self->commands.commands);
}
