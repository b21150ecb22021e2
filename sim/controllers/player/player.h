// The player's phases, and what other controllers may do to a player.
#pragma once

#include "sim/world/colliders.h"
#include "sim/world/gravity.h"

#define MAX_PUSHES 4

// A crate or car that the player walked into.
typedef struct push {
    orr_id body;
    vec3 point;
    vec3 direction; // into the body: level, or up if it jumped into it
    double speed;   // at which the player wants to go that way
    double lost;    // the speed that way which the body took from it
} push;

// How its ground carried a player in this tick.
typedef struct ride {
    vec3 from, shift;
    angle turn; // about up
} ride;

// What a player's phases tell each other within one tick.
typedef struct player_tick {
    orr_input input;   // clamped to its ranges
    uint32_t pressed;  // buttons held now and not before
    uint32_t released; // and the reverse
    uint32_t push_count;
    orr_id crusher;
    orr_id head;     // the player that it stands on after its own move
    uint32_t base;   // the row at the bottom of its stack, or its own: see find_stacks
    bool separated;  // from another player
    bool riding;     // on a body, which it touches at `foot`, and at `anchor` in the body's axes
    bool carried;    // as the tick began, it or its stack stood on ground that moves at `carry_velocity`
    bool has_ridden; // `ride` is filled in
    bool is_still;   // so far, the tick has left it as it was
    const collider *pusher; // a platform that was near while it was in the air, or NULL
    vec3 wish;              // the level velocity that its stick asks for
    gravity pull;
    vec3 start;    // where it was before it moved itself
    vec3 unpushed; // where it was before `pusher` came
    vec3 foot, anchor, anchor_forward;
    push pushes[MAX_PUSHES];
    vec3 carry_velocity;
    double stack_mass; // its own and that of all above it, if it is the base of a stack that is carried
    ride ride;
    aabb seen; // if it is still: all that it and its camera have searched
} player_tick;

// The first half of read_inputs, which changes no state: each player_tick gets its input.
void collect_inputs(orr_world *world, const orr_input *inputs, uint32_t count);
void read_inputs(orr_world *world, const orr_input *inputs, uint32_t count);
// ORR_INPUT.
void hold_input(orr_world *world, const player *p, const orr_input *input);
void settle_placed_players(orr_world *world);
void carry_platform_riders(orr_world *world);
void move_players(orr_world *world);
void separate_players(orr_world *world);
void carry_body_riders(orr_world *world);
void report_players(orr_world *world);

static inline void for_each_player(orr_world *world, orr_task *task)
{
    parallel_for(world, task, world, row_count(world, TABLE_PLAYERS), 64);
}

// What it stands on, or NULL for a planet or the air.
static inline const collider *ground_of(const orr_world *world, const player *p)
{
    return p->ground && p->mode == ORR_WALKING ? collider_by_id(world, p->ground) : NULL;
}

static inline vec3 carry_velocity(const player_tick *tick)
{
    return tick->carried ? tick->carry_velocity : ZERO;
}

// Of all that may have moved, and then their neighbours.
void place_player_colliders(orr_world *world);

// Puts a walking player somewhere with a velocity, forgetting its ground and jumps. If that is inside
// something it comes out gently. The caller places its collider.
void stand_player(player *p, vec3 position, vec3 velocity);
// The same, with body and camera both facing as `rotation` does.
void place_player(player *p, vec3 position, quat rotation, vec3 velocity);
// Turns body and camera at once to a new up, each keeping its heading as nearly as it can.
void set_player_up(player *p, vec3 up);
// Adds to a walking player's velocity, and takes it off the ground if that points up.
void kick_player(player *p, vec3 change);
// Sets its velocity. If that takes it off the ground, steering adds to it and doesn't wear it down.
void launch_player(player *p, vec3 velocity);
// Makes those near a change of the level check that neither they nor their cameras are inside it.
void unsettle_players_in(orr_world *world, aabb box);

// The functions below need colliders that are up to date.

// Sweeps a walking player, sliding along the level, crates and cars other than `ignored`. Returns how far it
// went. The caller places its collider.
vec3 shove_player(orr_world *world, player *p, vec3 displacement, orr_id ignored);
// Whether its capsule, along its up, would be clear of the level, crates, cars and other walking players.
bool capsule_fits(const orr_world *world, const player *p, vec3 position);
// The first place that fits on growing rings around `origin`, within `reach`, with none of the level in
// between.
bool find_free_spot(const orr_world *world, const player *p, vec3 origin, double reach, vec3 *found);
