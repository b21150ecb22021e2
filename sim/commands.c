// Every command: its arguments, what it does, and a line in COMMANDS. Checks here, and the parser, log form
// and schema in proto/, all come from those.
#include "sim/commands.h"

#include "sim/carrying.h"
#include "sim/controllers/car/car.h"
#include "sim/controllers/modes/ragdoll.h"
#include "sim/controllers/modes/seats.h"
#include "sim/controllers/player/player.h"
#include "sim/dynamics/dynamics.h"
#include "sim/entities.h"
#include "sim/kinds.h"
#include "sim/rules/hooks.h"
#include "sim/state/record.h"

#define MAX_IMPULSE 1e10
#define MAX_DISPLACE_TICKS 100000

#define VECTOR(member, limit) WITHIN(orr_command, member, limit)
#define TICKS FIELD(orr_command, ticks, 0, MAX_DISPLACE_TICKS)
#define PLACE NESTED(orr_command, place, orr_place, place_record)
#define INPUT NESTED(orr_command, input, orr_input, input_record)
#define UNCHANGED(member) ORR_ABSENT_UNCHANGED, offsetof(orr_entity, member)

// A command whose arguments are in range, and whose entity exists and is of a kind that takes it.
typedef struct request {
    orr_world *world;
    const orr_command *command;
    entity_ref entity;
    orr_id id; // what orr_apply returns
    orr_error *error;
    uint32_t first_event; // of those that it causes
} request;

static orr_status refuse_kind(orr_error *error)
{
    return refuse(error, ORR_WRONG_KIND, "entity", "does not take this command, being what it is now");
}

static player *in_mode(entity_ref entity, orr_mode mode)
{
    player *p = (player *)entity.row;
    return entity.kind == ORR_PLAYER && p->mode == (int32_t)mode ? p : NULL;
}

static const orr_argument no_arguments[] = {{0}};

static const orr_argument spawn_arguments[] = {
    {"entity", ORR_ARGUMENT_NEW_ENTITY, {PLACE}},
    {0},
};

static orr_status spawn(request *r)
{
    return spawn_entity(r->world, r->command, &r->id, r->error);
}

static orr_status despawn(request *r)
{
    despawn_entity(r->world, r->entity);
    return ORR_OK;
}

static const orr_argument teleport_arguments[] = {
    {"position", ORR_ARGUMENT_PLACE, {PLACE}, ORR_ABSENT_ZERO},
    {0},
};

static orr_status teleport(request *r)
{
    teleport_entity(r->world, r->entity, &r->command->place);
    return ORR_OK;
}

static const orr_argument impulse_arguments[] = {
    {"impulse", ORR_ARGUMENT_VALUE, {VECTOR(vector, MAX_IMPULSE), .help = "N·s, in world axes"}},
    {"point",
     ORR_ARGUMENT_VALUE,
     {VECTOR(point, MAX_COORDINATE), .help = "where it acts, in world axes; else at the centre of mass"},
     ORR_ABSENT_UNSET,
     offsetof(orr_command, has_point)},
    {0},
};

static orr_status impulse(request *r)
{
    const orr_command *command = r->command;
    if (in_mode(r->entity, ORR_WALKING)) {
        double mass = definition_at(r->world, r->entity.row->def)->def.player.mass;
        kick_player((player *)r->entity.row, scale(command->vector, 1 / mass));
    } else if (in_mode(r->entity, ORR_RAGDOLL)) {
        return knock_down(r->world, (player *)r->entity.row, command->vector, false, r->error);
    } else if (r->entity.table == TABLE_BODIES && !is_carried(r->entity)) {
        body *b = (body *)r->entity.row;
        vec3 center = add(b->position, rotate(b->rotation, solid_of(r->world, b)->mass.center));
        apply_body_impulse(r->world, b, command->vector, command->has_point ? command->point : center);
    } else {
        return refuse_kind(r->error);
    }
    return ORR_OK;
}

static const orr_argument velocity_arguments[] = {
    {"velocity",
     ORR_ARGUMENT_VALUE,
     {VECTOR(velocity, MAX_SPEED), .help = "m/s, in world axes; else unchanged"},
     UNCHANGED(velocity)},
    {"angular_velocity",
     ORR_ARGUMENT_VALUE,
     {VECTOR(angular_velocity, MAX_SPIN), .help = "rad/s, in world axes; else unchanged"},
     UNCHANGED(angular_velocity)},
    {0},
};

static orr_status set_velocity(request *r)
{
    const orr_command *command = r->command;
    if (in_mode(r->entity, ORR_WALKING)) {
        launch_player((player *)r->entity.row, command->velocity);
    } else if (in_mode(r->entity, ORR_RAGDOLL)) {
        set_ragdoll_velocity(r->world, (player *)r->entity.row, command->velocity);
    } else if (r->entity.table == TABLE_BODIES && !is_carried(r->entity)) {
        body *b = (body *)r->entity.row;
        wake_body(r->world, b);
        b->velocity = cap_length(command->velocity, MAX_SPEED);
        b->angular_velocity = cap_length(command->angular_velocity, MAX_SPIN);
        if (r->entity.kind == ORR_CAR)
            reset_car(r->world, b->id);
    } else if (r->entity.kind == ORR_PLATFORM) {
        ((platform *)r->entity.row)->velocity = command->velocity;
        ((platform *)r->entity.row)->angular_velocity = command->angular_velocity;
    } else {
        return refuse_kind(r->error);
    }
    return ORR_OK;
}

static const orr_argument displace_arguments[] = {
    {"displacement",
     ORR_ARGUMENT_VALUE,
     {VECTOR(vector, MAX_IMPULSE), .help = "how far to sweep the player, in world axes"}},
    {"ticks", ORR_ARGUMENT_VALUE, {TICKS, .help = "over how many ticks; else 1"}, ORR_ABSENT_ONE},
    {0},
};

static orr_status displace(request *r)
{
    player *p = in_mode(r->entity, ORR_WALKING);
    if (!p)
        return refuse_kind(r->error);
    if (r->command->ticks == 0)
        return refuse(r->error, ORR_INVALID, "ticks", "is 0");
    vec3 shift = scale(r->command->vector, 1.0 / r->command->ticks);
    if (length(shift) > MAX_SPEED * r->world->dt)
        return refuse(r->error, ORR_INVALID, "vector", "is further than 1000 m/s goes in those ticks");
    if (p->flags & PLAYER_ESCAPING)
        return refuse(r->error, ORR_BLOCKED, "entity", "is still coming out of something");
    p->shift = shift;
    p->shift_ticks = r->command->ticks;
    return ORR_OK;
}

static const orr_argument knock_down_arguments[] = {
    {"impulse",
     ORR_ARGUMENT_VALUE,
     {VECTOR(vector, MAX_IMPULSE), .help = "N·s, in world axes"},
     ORR_ABSENT_ZERO},
    {"hold",
     ORR_ARGUMENT_VALUE,
     {FLAG(orr_command, hold), .help = "stay down until a get_up command"},
     ORR_ABSENT_ZERO},
    {0},
};

static orr_status knock_player_down(request *r)
{
    return knock_down(r->world, (player *)r->entity.row, r->command->vector, r->command->hold, r->error);
}

static orr_status get_up(request *r)
{
    return let_up(r->world, (player *)r->entity.row, r->error);
}

static const orr_argument seat_arguments[] = {
    {"car",
     ORR_ARGUMENT_ENTITY,
     {WHOLE(orr_command, other), .kinds = 1 << ORR_CAR, .help = "null gets the player out"}},
    {0},
};

static orr_status seat(request *r)
{
    return seat_player(r->world, (player *)r->entity.row, r->command->other, r->error);
}

static const orr_argument retune_arguments[] = {
    {"shape", ORR_ARGUMENT_DEFINITION, .if_absent = ORR_ABSENT_ZERO},
    {0},
};

static orr_status retune(request *r)
{
    return retune_entity(r->world, r->entity, r->command->def, r->error);
}

static const orr_argument input_arguments[] = {
    {"frame", ORR_ARGUMENT_INPUT, {INPUT}, ORR_ABSENT_ZERO},
    {0},
};

static orr_status input(request *r)
{
    hold_input(r->world, (player *)r->entity.row, &r->command->input);
    return ORR_OK;
}

static const orr_argument attach_arguments[] = {
    {"to",
     ORR_ARGUMENT_ENTITY,
     {WHOLE(orr_command, other), .kinds = CARRIER_KINDS, .help = "what carries it"}},
    {"offset",
     ORR_ARGUMENT_VALUE,
     {VECTOR(vector, MAX_CARRY_OFFSET), .help = "of its centre, in the carrier's axes"},
     ORR_ABSENT_ZERO},
    {"rotation",
     ORR_ARGUMENT_VALUE,
     {VECTOR(place.rotation, 1.001), .help = "a quaternion, in the carrier's axes; else unrotated"},
     ORR_ABSENT_ZERO},
    {0},
};

static orr_status attach(request *r)
{
    const orr_command *command = r->command;
    attachment wanted = {r->id, command->other, command->vector, unit_quat(command->place.rotation)};
    return attach_body(r->world, &wanted, r->error);
}

static orr_status detach(request *r)
{
    if (!is_carried(r->entity))
        return refuse(r->error, ORR_WRONG_KIND, "entity", "is not attached");
    detach_body(r->world, (body *)r->entity.row);
    return ORR_OK;
}

#define ANY 0
#define PLAYERS (1 << ORR_PLAYER)
#define PUSHED (PLAYERS | 1 << ORR_CAR | 1 << ORR_BODY)

// Its type, its name, the kinds that take it, its arguments and its function.
// clang-format off
#define COMMANDS(X)                                                                            \
    X(ORR_SPAWN, "spawn", ANY, spawn_arguments, spawn)                                         \
    X(ORR_DESPAWN, "despawn", ANY, no_arguments, despawn)                                      \
    X(ORR_TELEPORT, "teleport", ANY, teleport_arguments, teleport)                             \
    X(ORR_IMPULSE, "impulse", PUSHED, impulse_arguments, impulse)                              \
    X(ORR_SET_VELOCITY, "set_velocity", PUSHED | 1 << ORR_PLATFORM, velocity_arguments, set_velocity) \
    X(ORR_DISPLACE, "displace", PLAYERS, displace_arguments, displace)                         \
    X(ORR_KNOCK_DOWN, "knock_down", PLAYERS, knock_down_arguments, knock_player_down)          \
    X(ORR_GET_UP, "get_up", PLAYERS, no_arguments, get_up)                                     \
    X(ORR_SEAT, "seat", PLAYERS, seat_arguments, seat)                                         \
    X(ORR_RETUNE, "retune", ANY, retune_arguments, retune)                                    \
    X(ORR_INPUT, "input", PLAYERS, input_arguments, input)                                     \
    X(ORR_ATTACH, "attach", 1 << ORR_BODY, attach_arguments, attach)                           \
    X(ORR_DETACH, "detach", 1 << ORR_BODY, no_arguments, detach)
// clang-format on

#define COMMAND_ROW(type, name, kinds, arguments, run) [type] = {{name, kinds, arguments}, run},
static const struct {
    orr_command_info info;
    orr_status (*run)(request *r);
} commands[] = {COMMANDS(COMMAND_ROW)};

#define COMMAND_NAME(type, name, ...) [type] = (name),
static const char *const command_names[] = {COMMANDS(COMMAND_NAME) NULL};

static const orr_field command_fields[] = {
    {CHOICE(orr_command, type, command_names)},
    {WHOLE(orr_command, entity)},
    {WHOLE(orr_command, other)},
    {PLACE},
    {VECTOR(velocity, MAX_SPEED)},
    {VECTOR(angular_velocity, MAX_SPIN)},
    {VECTOR(vector, MAX_IMPULSE)},
    {VECTOR(point, MAX_COORDINATE)},
    {TICKS},
    {FLAG(orr_command, has_point)},
    {FLAG(orr_command, hold)},
    {INPUT},
};
const orr_record command_record = RECORD("command", orr_command, command_fields);

const orr_command_info *orr_describe_command(uint32_t type)
{
    return type < COUNT_OF(commands) ? &commands[type].info : NULL;
}

static orr_status check_command(const orr_world *world, const orr_command *command, orr_error *error)
{
    if (check_record(&command_record, command, error) != ORR_OK)
        return error->status;
    for (const orr_argument *argument = commands[command->type].info.arguments; argument->key; argument++)
        if (argument->form == ORR_ARGUMENT_VALUE && check_field(&argument->field, command, error) != ORR_OK)
            return error->status;
    return check_place(&world->def, &command->place, error) == ORR_OK ? ORR_OK
                                                                      : blame(error, "place", NO_INDEX);
}

static orr_status find_target(request *r)
{
    uint32_t kinds = commands[r->command->type].info.kinds;
    r->entity = find_entity(r->world, r->id);
    if (!r->entity.row)
        return refuse(r->error, ORR_NO_ENTITY, "entity", "does not exist");
    return kinds == ANY || kinds >> r->entity.kind & 1 ? ORR_OK : refuse_kind(r->error);
}

static orr_status apply(request *r)
{
    if (check_command(r->world, r->command, r->error) != ORR_OK)
        return r->error->status;
    drop_reported_events(r->world);
    if (!make_room_for_events(r->world))
        return out_of_memory(r->error);
    if (r->command->type != ORR_SPAWN && find_target(r) != ORR_OK)
        return r->error->status;
    r->first_event = r->world->events.count;
    return commands[r->command->type].run(r);
}

orr_id orr_apply(orr_world *world, const orr_command *command, orr_error *error)
{
    orr_error unread;
    request r = {.world = world, .command = command, .id = command->entity, .error = error ? error : &unread};
    if (apply(&r) != ORR_OK)
        return 0;
    // Scenery has its journal, and a change of it moves nothing else.
    if (!is_scenery(command->type == ORR_SPAWN ? entity_kinds[command->def->kind].table : r.entity.table))
        note_state_changed(world);
    if (world->rules)
        hear_command(world->rules, r.first_event);
    return r.id;
}
