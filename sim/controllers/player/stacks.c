// Players who stand on each other. A stack goes wherever the ground takes the player at its base, but not
// where that player walks.
#include "sim/controllers/player/stacks.h"

#include "sim/controllers/player/rest.h"

#define UNKNOWN_BASE UINT32_MAX
#define BEING_FOUND (UINT32_MAX - 1)
// The cosine of a turn of up, within a tick, past which gravity has changed hands.
#define SAME_GRAVITY 0.9

static uint32_t row_below(const orr_world *world, uint32_t row)
{
    return collider_by_id(world, world->players[row].ground)->row;
}

// Two under opposite gravities can each stand on the other. The first that is reached twice is then the base.
static void find_base(orr_world *world, uint32_t top)
{
    player_tick *ticks = world->player_ticks;
    uint32_t row = top;
    for (; ticks[row].base == UNKNOWN_BASE; row = row_below(world, row))
        ticks[row].base = BEING_FOUND;
    uint32_t base = ticks[row].base == BEING_FOUND ? row : ticks[row].base;
    for (row = top; ticks[row].base == BEING_FOUND; row = row_below(world, row))
        ticks[row].base = base;
}

bool find_stacks(orr_world *world)
{
    uint32_t count = row_count(world, TABLE_PLAYERS);
    bool any = false;
    for (uint32_t row = 0; row < count; row++) {
        const collider *ground = is_resting(world, row) ? NULL : ground_of(world, &world->players[row]);
        bool on_player = ground && ground->kind == COLLIDER_PLAYER;
        world->player_ticks[row].base = on_player ? UNKNOWN_BASE : row;
        any |= on_player;
    }
    for (uint32_t row = 0; any && row < count; row++)
        find_base(world, row);
    return any;
}

static vec3 up_at(const orr_world *world, uint32_t row, vec3 position)
{
    uint32_t planet = world->players[row].planet;
    return gravity_at(world, &world->broad.players[row], position, &planet).up;
}

// The stack turns with its base, and stays upright as that goes round a planet.
vec3 stack_shift(const orr_world *world, uint32_t row)
{
    uint32_t base = world->player_ticks[row].base;
    assert(base != row && base < row_count(world, TABLE_PLAYERS));
    const ride *taken = &world->player_ticks[base].ride;
    vec3 offset = sub(world->players[row].position, taken->from);
    vec3 before = up_at(world, base, taken->from), after = up_at(world, base, add(taken->from, taken->shift));
    if (dot(before, after) < SAME_GRAVITY)
        before = after = world->players[base].up;
    vec3 level = flatten(offset, before);
    level = add_scaled(scale(level, taken->turn.cos), cross(before, level), taken->turn.sin);
    vec3 turned = add_scaled(transport(level, before, after), after, dot(offset, before));
    return add(taken->shift, sub(turned, offset));
}
