// The two ends of a player's tick: taking its input, and reporting what came of it.
#include "sim/controllers/player/camera.h"
#include "sim/controllers/player/rest.h"
#include "sim/world/colliders.h"

#define GAME_BUTTONS (((1U << ORR_GAME_BUTTON_COUNT) - 1) << ORR_FIRST_GAME_BUTTON_BIT)
#define ALL_BUTTONS (ORR_BUTTON_JUMP | ORR_BUTTON_INTERACT | ORR_BUTTON_HANDBRAKE | GAME_BUTTONS)

static int32_t clamp_steps(int32_t steps, int32_t low)
{
    return steps < low ? low : steps > ORR_MOVE_STEPS ? ORR_MOVE_STEPS : steps;
}

static void take_input(orr_input *taken, const orr_input *input)
{
    *taken = *input;
    taken->move[0] = clamp_steps(input->move[0], -ORR_MOVE_STEPS);
    taken->move[1] = clamp_steps(input->move[1], -ORR_MOVE_STEPS);
    taken->brake = clamp_steps(input->brake, 0);
    for (int axis = 0; axis < ORR_AXIS_COUNT; axis++)
        taken->axes[axis] = clamp_steps(input->axes[axis], -ORR_MOVE_STEPS);
    taken->buttons &= ALL_BUTTONS;
}

void hold_input(orr_world *world, const player *p, const orr_input *input)
{
    held_input *held = find_row(world, TABLE_HELD_INPUTS, p->id);
    held = held ? held : insert_row(world, TABLE_HELD_INPUTS, p->id, 0);
    take_input(&held->frame, input);
    held->frame.entity = p->id;
}

bool orr_get_held_input(const orr_world *world, orr_id id, orr_input *input)
{
    const held_input *held = find_row(world, TABLE_HELD_INPUTS, id);
    if (held)
        *input = held->frame;
    return held != NULL;
}

// The rest of a frame is for cars and rules.
static bool moves_alike(const orr_input *a, const orr_input *b)
{
    return ((a->move[0] ^ b->move[0]) | (a->move[1] ^ b->move[1]) | (a->look[0] ^ b->look[0]) |
            (a->look[1] ^ b->look[1]) | (a->aim[0] ^ b->aim[0]) | (a->aim[1] ^ b->aim[1]) |
            (a->aim[2] ^ b->aim[2])) == 0 &&
           a->buttons == (b->buttons & ALL_BUTTONS);
}

static inline void give_frame(orr_world *world, uint32_t row, const orr_input *input)
{
    orr_input *own = &world->player_ticks[row].input;
    if (is_resting(world, row) && !moves_alike(own, input))
        wake_player(world, row);
    take_input(own, input);
    world->rest.frames[row] = NEW_FRAME;
}

void collect_inputs(orr_world *world, const orr_input *inputs, uint32_t count)
{
    wake_edited_players(world);
    const held_input *held = world->tables[TABLE_HELD_INPUTS].rows;
    for (uint32_t i = 0; i < row_count(world, TABLE_HELD_INPUTS); i++)
        give_frame(world, collider_by_id(world, held[i].id)->row, &held[i].frame);
    for (uint32_t i = 0; i < count; i++) {
        const collider *c = collider_by_id(world, inputs[i].entity);
        if (c && (c->kind == COLLIDER_PLAYER || c->kind == 0))
            give_frame(world, c->row, &inputs[i]);
    }
    uint8_t *frames = world->rest.frames;
    uint32_t players = row_count(world, TABLE_PLAYERS);
    for (uint32_t row = 0; row < players; row++) {
        if (frames[row] == OLD_FRAME) {
            give_frame(world, row, &(orr_input){0});
            frames[row] = NO_FRAME;
        } else if (frames[row] == NEW_FRAME) {
            frames[row] = OLD_FRAME;
        }
    }
}

void read_inputs(orr_world *world, const orr_input *inputs, uint32_t count)
{
    uint32_t players = row_count(world, TABLE_PLAYERS);
    collect_inputs(world, inputs, count);
    bool any_placed = false;
    FOR_AWAKE (row, world, 0, players) {
        player *p = &world->players[row];
        player_tick *tick = &world->player_ticks[row];
        tick->pressed = tick->input.buttons & ~p->buttons;
        tick->released = p->buttons & ~tick->input.buttons;
        tick->wish = ZERO;
        tick->push_count = 0;
        tick->crusher = tick->head = 0;
        tick->pusher = NULL;
        tick->riding = tick->separated = tick->carried = tick->has_ridden = tick->is_still = false;
        p->buttons = tick->input.buttons;
        any_placed |= (p->flags & PLAYER_PLACED) != 0;
    }
    if (any_placed)
        settle_placed_players(world);
}

static void report_buttons(orr_world *world, const player *p, const player_tick *tick)
{
    const int32_t *aim = tick->input.aim;
    mat3 rig = camera_axes(p);
    vec3 direction = unit_or((vec3){aim[0], aim[1], aim[2]}, negate(rig.z)),
         eye = camera_position(world, p, &rig);
    for (int button = 0; button < ORR_GAME_BUTTON_COUNT; button++) {
        uint32_t bit = 1U << (ORR_FIRST_GAME_BUTTON_BIT + button);
        if ((tick->pressed | tick->released) & bit)
            emit_event(world, (orr_event){.type = tick->pressed & bit ? ORR_EVENT_BUTTON : ORR_EVENT_RELEASE,
                                          .entity = p->id,
                                          .position = p->position,
                                          .vector = direction,
                                          .amount = button,
                                          .camera = eye});
    }
}

void report_players(orr_world *world)
{
    uint32_t count = row_count(world, TABLE_PLAYERS);
    FOR_AWAKE (row, world, 0, count) {
        const player *p = &world->players[row];
        const player_tick *tick = &world->player_ticks[row];
        if (tick->crusher)
            emit_event(world, (orr_event){.type = ORR_EVENT_CRUSHED,
                                          .entity = p->id,
                                          .other = tick->crusher,
                                          .position = p->position});
        if ((tick->pressed | tick->released) & GAME_BUTTONS)
            report_buttons(world, p, tick);
    }
}
