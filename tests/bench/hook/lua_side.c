#include "tests/bench/hook/lua_side.h"

#include <lauxlib.h>
#include <stdio.h>
#include <stdlib.h>

static const char script[] =
    "local get, set = get, set\n"
    "local STAMINA <const> = 0 local COOLDOWN <const> = 1 local AMMO <const> = 2 local HEAT <const> = 3\n"
    "local HEALTH <const> = 4 local SHOTS <const> = 5 local WALKED <const> = 6\n"
    "local dt <const> = 1 / 60\n"
    "return function(player, held, pressed)\n"
    "  local left, wait, hot = get(player, STAMINA), get(player, COOLDOWN) - dt, get(player, HEAT) * 0.99\n"
    "  local sprints = held & 256 ~= 0 and left > 0\n"
    "  local rounds, fired = get(player, AMMO), get(player, SHOTS)\n"
    "  if held & 512 ~= 0 and wait <= 0 then\n"
    "    wait = rounds > 1 and 0.1 or 1.5\n"
    "    rounds = rounds > 1 and rounds - 1 or 30\n"
    "    hot = hot + 1\n"
    "    fired = fired + 1\n"
    "  end\n"
    "  left = left + (sprints and -0.5 or 0.25) * dt\n"
    "  set(player, STAMINA, left < 0 and 0 or left > 1 and 1 or left)\n"
    "  set(player, COOLDOWN, wait > 0 and wait or 0)\n"
    "  set(player, AMMO, rounds)\n"
    "  set(player, HEAT, hot)\n"
    "  local health = get(player, HEALTH) + (hot > 5 and -3 or 1) * dt\n"
    "  set(player, HEALTH, health < 0 and 0 or health > 100 and 100 or health)\n"
    "  set(player, SHOTS, fired)\n"
    "  set(player, WALKED, get(player, WALKED) + (sprints and 9 or 5) * dt)\n"
    "end\n";

double lua_fields[PLAYERS][FIELDS];

static lua_State *lua;
static int instructions;

static double *field_of(lua_State *state)
{
    lua_Integer player = lua_tointeger(state, 1), field = lua_tointeger(state, 2);
    if (player < 0 || player >= PLAYERS || field < 0 || field >= FIELDS)
        luaL_error(state, "there is no such field");
    return &lua_fields[player][field];
}

static int get(lua_State *state)
{
    lua_pushnumber(state, *field_of(state));
    return 1;
}

static int set(lua_State *state)
{
    *field_of(state) = lua_tonumber(state, 3);
    return 0;
}

static void run_out(lua_State *state, lua_Debug *where)
{
    (void)where;
    luaL_error(state, "it ran out of its budget");
}

static void require_success(int status)
{
    if (status != LUA_OK) {
        fprintf(stderr, "lua: %s\n", lua_tostring(lua, -1));
        exit(2);
    }
}

void open_lua(uint32_t budget)
{
    instructions = (int)budget;
    lua = luaL_newstate();
    lua_register(lua, "get", get);
    lua_register(lua, "set", set);
    require_success(luaL_dostring(lua, script));
}

void run_lua_frames(const orr_input *inputs)
{
    static uint32_t were_held[PLAYERS];
    lua_sethook(lua, run_out, LUA_MASKCOUNT, instructions);
    for (int i = 0; i < PLAYERS; i++) {
        lua_pushvalue(lua, 1);
        lua_pushinteger(lua, i);
        lua_pushinteger(lua, inputs[i].buttons);
        lua_pushinteger(lua, inputs[i].buttons & ~were_held[i]);
        require_success(lua_pcall(lua, 3, 0, 0));
        were_held[i] = inputs[i].buttons;
    }
}

void close_lua(void)
{
    lua_close(lua);
}
