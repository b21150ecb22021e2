#include "sim/controllers/player/rest.h"

void wake_edited_players(orr_world *world)
{
    player_rest *rest = &world->rest;
    const uint64_t *tables = world->stamps.tables;
    if (rest->edits != world->edits || rest->statics != tables[TABLE_STATICS] ||
        rest->zones != tables[TABLE_ZONES]) {
        *rest = (player_rest){rest->awake, rest->frames, world->edits, tables[TABLE_STATICS],
                              tables[TABLE_ZONES]};
        memset(rest->awake, 1, row_count(world, TABLE_PLAYERS));
        memset(rest->frames, OLD_FRAME, row_count(world, TABLE_PLAYERS));
    }
    for (uint32_t i = 0; i < world->tuned.count; i++) {
        const collider *c = collider_by_id(world, world->tuned.ids[i]);
        if (c && c->kind == COLLIDER_PLAYER)
            wake_player(world, c->row);
    }
}

static bool sees_a_platform(const orr_world *world, uint32_t row)
{
    return has_platform_in(&world->broad, &world->broad.players[row], &world->player_ticks[row].seen);
}

void wake_players_near_platforms(orr_world *world)
{
    uint32_t count = row_count(world, TABLE_PLATFORMS) > 0 ? row_count(world, TABLE_PLAYERS) : 0;
    for (uint32_t row = 0; row < count; row++)
        if (is_resting(world, row) && sees_a_platform(world, row))
            wake_player(world, row);
}

void wake_players_near_movers(orr_world *world)
{
    uint32_t count = has_any_moved(&world->broad) ? row_count(world, TABLE_PLAYERS) : 0;
    for (uint32_t row = 0; row < count; row++)
        if (is_resting(world, row) && has_neighbour_moved(&world->broad, &world->broad.players[row]))
            wake_player(world, row);
}

// Ground that can move has to be asked about in every tick.
void note_still(orr_world *world, uint32_t row, aabb seen)
{
    const player *p = &world->players[row];
    const collider *ground = ground_of(world, p);
    player_tick *tick = &world->player_ticks[row];
    tick->seen = seen;
    tick->is_still = p->mode == ORR_WALKING && (!ground || ground->kind == COLLIDER_STATIC) &&
                     !find_tuned(world, p->id) &&
                     watch_neighbours(&world->broad, &world->broad.players[row], &seen);
}

void put_players_to_rest(orr_world *world)
{
    uint32_t count = row_count(world, TABLE_PLAYERS);
    FOR_AWAKE (row, world, 0, count)
        if (world->player_ticks[row].is_still && !sees_a_platform(world, row))
            world->rest.awake[row] = 0;
}
