#include "proto/wire/fields.h"

#include <stdlib.h>
#include <string.h>

#define NAME(text) #text, ",\"" #text "\":[", sizeof #text + 3
#define BY_TYPE(value, flag, i32, u32, f64)                                                                  \
    _Generic((value), bool: (flag), int32_t: (i32), uint32_t: (u32), double: (f64), double *: (f64), orr_vec3: (f64), orr_quat: (f64))
#define ITEMS(value, offset)                                                                                 \
    BY_TYPE(value, ORR_BOOL, ORR_I32, ORR_U32, ORR_F64), offset, sizeof(value) / BY_TYPE(value, 1, 4, 4, 8)
#define AT(type, path) ITEMS((type){0}.path, offsetof(type, path)), BY_TYPE((type){0}.path, 1, 4, 4, 8), NULL

// Where a field is: in the views of sim/orrery.h, or under the same name in a table of the state.
#define VIEW(name, path) NAME(name), AT(wire_entity, path)
#define MEMBER(type, name) NAME(name), AT(type, name)
#define STATE(name, table) NAME(name), 0, 0, 0, 0, #table
#define GROUP(name, path, count, type)                                                                       \
    NAME(name), ORR_RECORD, offsetof(wire_entity, path), count, sizeof(type), NULL, WIRE_AS_GROUP, 0

// How it is sent.
#define NUMBER(decimals) WIRE_AS_NUMBER, decimals
#define LENGTH NUMBER(WIRE_LENGTH_DECIMALS)
#define DIRECTION NUMBER(WIRE_DIRECTION_DECIMALS)
#define FORCE NUMBER(WIRE_FORCE_DECIMALS)
#define FLAG WIRE_AS_BOOL, 0

// Who has it.
#define LAYOUT_OF(kind) (WIRE_PLAYER_LAYOUTS + (kind)-1)
enum {
    ALL = WIRE_ALL_LAYOUTS,
    PLAYERS = (1 << WIRE_PLAYER_LAYOUTS) - 1,
    SEATED = 3 << 2 * ORR_DRIVING,
    RAGDOLLS = 3 << 2 * ORR_RAGDOLL,
    CARS = 1 << LAYOUT_OF(ORR_CAR),
    CARRIED = 1 << WIRE_CARRIED_LAYOUT,
    BODIES = 1 << LAYOUT_OF(ORR_BODY) | CARRIED,
    PLATFORMS = 1 << LAYOUT_OF(ORR_PLATFORM),
};

static const wire_field wheel[] = {
    {MEMBER(orr_wheel, contact), FLAG, 0, "Whether it touches anything"},
    {MEMBER(orr_wheel, compression), LENGTH, 0, "From full droop"},
    {MEMBER(orr_wheel, load), FORCE, 0, "The force that presses it down"},
    {MEMBER(orr_wheel, force), FORCE, 0, "The tyre's `[forward, right]` on the car"},
    {MEMBER(orr_wheel, steer), DIRECTION, 0, "Its angle to the right"},
    {MEMBER(orr_wheel, spin), DIRECTION, 0, "Its angle, rolling forward"},
    {MEMBER(orr_wheel, hub), LENGTH, 0, "In the chassis's axes"},
    {0},
};

static const wire_field bone[] = {
    {MEMBER(orr_bone, position), LENGTH, 0, "Of its centre"},
    {MEMBER(orr_bone, rotation), DIRECTION, 0, "It lies along its own Y"},
    {0},
};

static const wire_field camera[] = {
    {NAME(position), AT(orr_player, camera_position), LENGTH, 0, "Where it is"},
    {NAME(forward), AT(orr_player, camera_forward), DIRECTION, 0, "Where it looks"},
    {0},
};

// After a change, `make fields` rewrites the clients' types and the manual.
wire_field wire_fields[] = {
    {VIEW(position, entity.position), LENGTH, ALL, "Of its centre, or a ragdoll's pelvis"},
    {VIEW(rotation, entity.rotation), DIRECTION, ALL, "From its own axes to the world's"},
    {VIEW(velocity, entity.velocity), LENGTH, ALL, "Of the same point as `position`"},
    {VIEW(angular_velocity, entity.angular_velocity), LENGTH, CARS | BODIES | PLATFORMS, "In world axes"},
    {VIEW(asleep, entity.asleep), FLAG, CARS | BODIES, "Whether it is at rest, and not simulated"},
    {VIEW(driver, car.driver), WIRE_AS_ID, 0, CARS, "The player in its first seat"},
    {VIEW(carrier, entity.carrier), WIRE_AS_ID, 0, CARRIED, "What it is attached to"},
    {GROUP(wheels, car.wheels, 4, orr_wheel), CARS, "Front left, front right, rear left, rear right", wheel,
     "Wheel"},
    {VIEW(mode, player.mode), WIRE_AS_MODE, 0, PLAYERS, "What it is doing"},
    {VIEW(grounded, player.grounded), FLAG, PLAYERS, "Whether it stands on something", .row_shift = 1},
    {STATE(up, players), DIRECTION, PLAYERS, "Its own up, which follows gravity", .row_shift = -1},
    {VIEW(car, player.car), WIRE_AS_ID, 0, SEATED, "The car that it sits in"},
    {VIEW(seat, player.seat), NUMBER(0), SEATED, "An index of that car's `seats`; 0 is the driver's"},
    {GROUP(bones, bones, ORR_BONE_COUNT, orr_bone), RAGDOLLS, "In the order of its definition's", bone,
     "BonePose"},
    // The camera stays last, so that it can be cut off.
    {GROUP(camera, player, 1, orr_player), WIRE_CAMERA_LAYOUTS, "Unless the client declines `cameras`",
     camera, "Camera"},
    {0},
};

static bool find_in_state(wire_field *field)
{
    for (const orr_table *table; (table = orr_get_table(field->table_index)); field->table_index++) {
        for (uint32_t i = 0; strcmp(table->name, field->table) == 0 && i < table->record->field_count; i++) {
            const orr_field *own = &table->record->fields[i];
            field->storage = own->type;
            field->offset = own->offset;
            field->count = own->count;
            field->size = own->type == ORR_F64 ? 8 : 4;
            if (strcmp(own->name, field->name) == 0)
                return own->type != ORR_U64 && own->type != ORR_RECORD;
        }
    }
    return false;
}

// The state's rows are private to sim/, so their offsets are known only at run time. The priority lets other
// constructors read the table.
__attribute__((constructor(101))) static void find_state_fields(void)
{
    for (wire_field *field = wire_fields; field->name; field++)
        if (field->table && !find_in_state(field))
            abort();
}

bool wire_read_entity(const orr_world *world, orr_id id, wire_entity *shown)
{
    if (!orr_get_entity(world, id, &shown->entity))
        return false;
    shown->world = world;
    shown->layout = shown->entity.carrier ? WIRE_CARRIED_LAYOUT : LAYOUT_OF((uint32_t)shown->entity.kind);
    if (shown->entity.kind == ORR_CAR)
        orr_get_car(world, id, &shown->car);
    if (shown->entity.kind == ORR_PLAYER && orr_get_player(world, id, &shown->player)) {
        shown->layout = 2 * (uint32_t)shown->player.mode + 1;
        if (shown->player.mode == ORR_RAGDOLL)
            orr_get_bones(world, id, shown->bones);
    }
    return true;
}

const char *wire_items(const wire_entity *shown, const wire_field *field)
{
    if (!field->table || !shown->world)
        return (const char *)shown + field->offset;
    orr_rows table = orr_get_rows(shown->world, field->table_index);
    size_t size = orr_get_table(field->table_index)->record->size;
    const char *row = table.rows;
    for (uint32_t count = table.count; count > 1; count -= count / 2)
        row += *(const orr_id *)(row + count / 2 * size) <= shown->entity.id ? count / 2 * size : 0;
    return row + field->offset;
}
