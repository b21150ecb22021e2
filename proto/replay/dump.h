// A dump: every field of the state, one tick a line.
#pragma once

#include "proto/match/match.h"

// One line, without its newline. Call it straight after match_create or a step.
void dump_write(json_writer *out, const match *game);

void dump_write_row(json_writer *out, const orr_record *record, const void *row);

// A dump, parsed. NULL if the state is too deep to parse.
cJSON *dump_tree(const match *game);
