// Hands a command on an earlier physics revision's log to that revision's program.
#pragma once

#include "proto/log/reader.h"
#include "proto/replay/earlier_log.h"

// Keeps the program's arguments, without its name.
void handover_init(char *const *arguments);

// The program's own arguments for `log`, with its path in place of `operand`, which is one of them, and with
// `flags` overriding theirs. Both lists end in NULL. The caller frees the result.
const char **handover_arguments(const earlier_log *log, const char *operand, const char *const *flags);

// The earlier program takes this process over, and with it its signals, streams and exit status.
_Noreturn void hand_over(const earlier_log *log, const char *operand);

// Opens the log at `path`, which stands for the argument `operand`. If it has an earlier revision whose
// program is installed, and is a pipe or has a start that today's reader refuses, it is handed over.
log_reader *open_unless_handed_over(const char *path, const char *operand, json_error *error);

// The same, but any such log is handed over unless it has a successor, which that program would miss.
log_reader *open_or_hand_over(const char *operand, json_error *error);
