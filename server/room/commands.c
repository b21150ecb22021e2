// A referee's commands wait here for their tick, and are answered once that tick is in the log.
#include "server/ops/logger.h"
#include "server/room/queued_command.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_WAITING_COMMANDS 16384
#define MAX_WAITING_BYTES ((size_t)8 << 20)
// In lockstep they don't wait, and one line of the log must hold all those of a tick.
#define MAX_EARLY_COMMANDS 262144
#define MAX_EARLY_BYTES ((size_t)128 << 20)

// A lockstep tick may be waiting for a player who is waiting for the answer.
static bool is_answered_early(const room *self, const queued_command *command)
{
    return self->def.options.lockstep && command->tick == room_next_tick(self);
}

static bool read_command(queued_command *command, json_error *error)
{
    json_reader in = {.root = command->object, .error = error};
    return command_read_name(&in, &command->note) &&
           json_read_u64(&in, json_get(in.root, "tick"), &command->tick);
}

static bool schedule(const room *self, queued_command *command, wire_error *error)
{
    json_error cause;
    const command_queue *queue = &self->commands;
    if (!read_command(command, &cause))
        return wire_fail(error, "invalid", "%s", cause.message);
    if (command->tick < room_next_tick(self))
        return wire_fail(error, "too_late", "tick %" PRIu64 " has run; the next is %" PRIu64, command->tick,
                         room_next_tick(self));
    if (queue->count >= MAX_WAITING_COMMANDS || queue->bytes + command->size > MAX_WAITING_BYTES)
        return wire_fail(error, "full", "at most %d commands, of %zu bytes in all, can wait",
                         MAX_WAITING_COMMANDS, MAX_WAITING_BYTES);
    if (is_answered_early(self, command) &&
        (queue->early_count >= MAX_EARLY_COMMANDS || queue->early_bytes + command->size > MAX_EARLY_BYTES))
        return wire_fail(error, "full", "one tick takes at most %d commands, of %zu bytes in all",
                         MAX_EARLY_COMMANDS, MAX_EARLY_BYTES);
    return true;
}

static void enqueue(command_queue *queue, const queued_command *command)
{
    queue->commands = grow_array(queue->commands, &queue->capacity, queue->count + 1, sizeof *command);
    queue->commands[queue->count++] = *command;
    queue->bytes += command->size;
}

// Applies all that are due, ahead of their tick. True if any was accepted.
static bool apply_early(room *self)
{
    command_queue *queue = &self->commands;
    size_t before = queue->early_count;
    for (queued_command *command = queue->commands; command < queue->commands + queue->count; command++) {
        if (command->tick != room_next_tick(self) || command->applied)
            continue;
        command_apply(self, command);
        queue->early_count += !command->refusal;
        queue->early_bytes += command->refusal ? 0 : command->size;
    }
    return queue->early_count > before;
}

void command_receive(room *self, room_member *referee, cJSON **message, size_t size)
{
    cJSON *object = *message;
    queued_command command = {
        .object = object, .size = size, .tick = room_next_tick(self), .referee = referee};
    wire_error error;
    if (!schedule(self, &command, &error)) {
        result_refuse(self, referee, object, error.code, error.message);
        *message = NULL;
        command_free(&command);
        return;
    }
    enqueue(&self->commands, &command);
    *message = NULL;
    // Any other needs no line of its own: the coming tick logs it before anyone is told of it.
    if (is_answered_early(self, &command)) {
        if (apply_early(self))
            recording_write_waiting(self, object, command.tick, true);
        if (!self->stats.finished || !self->stats.recording_failed)
            commands_answer(self);
    } else if (json_get(object, "tick")) {
        recording_write_waiting(self, object, command.tick, false);
    }
}

static bool restore_command(room *self, const waiting_command *waiting, json_error *error)
{
    size_t size = strlen(waiting->text);
    queued_command command = {json_parse(waiting->text, size, error), size, .tick = waiting->due};
    bool is_read = command.object && read_command(&command, error);
    if (is_read)
        enqueue(&self->commands, &command);
    else
        command_free(&command);
    return is_read;
}

void commands_restore(room *self, const log_backlog *backlog)
{
    for (size_t i = 0; i < backlog->command_count; i++) {
        const waiting_command *waiting = &backlog->commands[i];
        json_error error;
        if (!(waiting->text ? restore_command(self, waiting, &error)
                            : members_restore_action(self, &waiting->action, &error)))
            log_event(LOGGER_WARN, "waiting_command_refused", {"room", self->name},
                      {"tick", .number = waiting->due}, {"message", error.message});
        // Nobody is connected yet, so nothing is said twice.
        if (waiting->answered) {
            apply_early(self);
            commands_answer(self);
        }
    }
}

void commands_apply(room *self)
{
    command_queue *queue = &self->commands;
    queue->early_count = queue->early_bytes = 0;
    for (size_t i = 0; i < queue->count; i++)
        if (queue->commands[i].tick == room_next_tick(self))
            command_apply(self, &queue->commands[i]);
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
        command_answer(self, command);
        queue->bytes -= command->size;
        command_free(command);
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
        command_free(&self->commands.commands[i]);
    free(self->commands.commands);
}
