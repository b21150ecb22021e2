// Hands a command on an earlier physics revision's log to that revision's program.
#pragma once

#include "proto/log/reader.h"

// Keeps the program's arguments, without its name, for open_or_hand_over.
void handover_init(char *const *arguments);

// Opens the log that the argument `operand` names. If it has an earlier revision whose program is installed,
// that program takes this process over, with the same arguments, and this does not return. NULL on failure.
log_reader *open_or_hand_over(const char *operand, json_error *error);
