// One command of a referee: applied before its tick, and answered after it. commands.c decides when.
#pragma once

#include "server/room/internal.h"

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

// Checks that it is a command at all, and gives its `note`.
bool command_read_name(const json_reader *in, int *note);
void command_apply(room *self, queued_command *command);
// Also delivers a message.
void command_answer(room *self, const queued_command *command);
void command_free(queued_command *command);
