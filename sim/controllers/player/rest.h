// A player whom a whole tick left as it was would be left so by the next, until something that it reads
// changes. So it rests: the phases pass over it, and its row and its player_tick keep what they would be
// given. That is scratch, and changes no result.
#pragma once

#include <string.h>

#include "sim/controllers/player/player.h"

static inline bool is_resting(const orr_world *world, uint32_t row)
{
    return !world->rest.awake[row];
}

// For whatever changes a player's row within a step, other than its own move. From the task that has it.
static inline void wake_player(orr_world *world, uint32_t row)
{
    world->rest.awake[row] = 1;
    world->player_ticks[row].is_still = false;
}

// The first row from `row` whose flag is 1, or else `end`.
static inline uint32_t next_flagged(const uint8_t *flags, uint32_t row, uint32_t end)
{
    if (row >= end || flags[row] == 1)
        return row;
    const uint8_t *found = memchr(flags + row, 1, end - row);
    return found ? (uint32_t)(found - flags) : end;
}

#define FOR_AWAKE(row, world, begin, end)                                                                    \
    for (uint32_t row = next_flagged((world)->rest.awake, begin, end); (row) < (end);                        \
         (row) = next_flagged((world)->rest.awake, (row) + 1, end))

// Everybody, after a command, a rollback or any other edit, and those whom the rules have tuned.
void wake_edited_players(orr_world *world);
// After platforms have moved.
void wake_players_near_platforms(orr_world *world);
// Before a phase in which players meet other movers.
void wake_players_near_movers(orr_world *world);

// Before its move: whether that may leave it as it is.
static inline bool may_be_still(const player *p, const player_tick *tick)
{
    return (tick->input.move[0] | tick->input.move[1]) == 0 && (tick->pressed | tick->released) == 0 &&
           is_zero(p->velocity) && (p->flags & PLAYER_GROUNDED);
}

// After a move that did, and that met nothing outside `seen`.
void note_still(orr_world *world, uint32_t row, aabb seen);
// At the end of the step.
void put_players_to_rest(orr_world *world);
