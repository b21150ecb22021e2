// The hook of tests/rules/gauges.c in Lua 5.4, with a budget of instructions.
#pragma once

#include "sim/orrery.h"

#define PLAYERS 256
#define FIELDS 7

// Its fields, which the host holds as it would have to for a hash or a rollback.
extern double lua_fields[PLAYERS][FIELDS];

void open_lua(uint32_t budget);
void run_lua_frames(const orr_input *inputs);
void close_lua(void);
