// The calls that shape one player's tick: its input, and its tuning.
#include "sim/rules/calls.h"
#include "sim/state/codec.h"
#include "sim/state/record.h"

static const char *read_frame(rules *r, uint64_t *values)
{
    return write_struct(r, values, &input_record, r->frame);
}

// What a module is too old to know of stays as it was.
static const char *write_frame(rules *r, uint64_t *values)
{
    unsigned char bytes[sizeof(orr_input)];
    size_t size = values[1] < sizeof bytes ? (size_t)values[1] : sizeof bytes;
    const unsigned char *given = wasm_readable(r->instance, (uint32_t)values[0], size);
    if (!given)
        return bad_address;
    orr_id player_id = r->frame->entity;
    write_record(&(byte_writer){bytes, sizeof bytes, 0}, &input_record, r->frame);
    memcpy(bytes, given, size);
    read_record(&(byte_reader){bytes, sizeof bytes}, &input_record, r->frame);
    r->frame->entity = player_id;
    return NULL;
}

static bool is_within(const property *p, size_t begin, size_t end)
{
    return p->offset >= begin && p->offset < end;
}

// Nothing that a shape, a mass or a wheel's place is worked out from, but a player's size.
static bool is_tunable(const property *p)
{
    if (p->kinds == 1U << ORR_PLAYER)
        return true;
    return p->kinds == 1U << ORR_CAR && is_within(p, offsetof(orr_entity_def, car.anti_roll),
                                                  offsetof(orr_entity_def, car.air_righting) + 1);
}

static const char *tune(rules *r, uint64_t *values)
{
    if (values[1] - FIRST_PROPERTY >= r->property_count)
        return bad_handle;
    const property *changed = &r->properties[values[1] - FIRST_PROPERTY];
    if (!is_tunable(changed)) {
        r->subject = changed->path;
        return "can't be tuned for one tick; retune the entity";
    }
    orr_entity_def tried;
    tried.kind = find_row(r->world, TABLE_PLAYERS, (orr_id)values[0]) ? ORR_PLAYER
                 : find_row(r->world, TABLE_CARS, (orr_id)values[0])  ? ORR_CAR
                                                                      : ORR_KIND_COUNT;
    if (tried.kind == ORR_KIND_COUNT)
        return NULL;
    const char *trap = set_property(r, changed, &tried, number_of(values[2]));
    if (trap || r->tweak_count == MAX_TWEAKS)
        return trap ? trap : "it has tuned more than 65536 times in one tick";
    r->tweaks[r->tweak_count] = (tweak){(orr_id)values[0], (uint16_t)(values[1] - FIRST_PROPERTY),
                                        (uint16_t)r->tweak_count, number_of(values[2])};
    r->tweak_count++;
    return NULL;
}

const rules_call frame_calls[] = {
    {"read_frame", "", "input frame", IN_FRAME, 10, read_frame, "The player's input for this tick."},
    {"write_frame", "", "input frame", IN_FRAME, 80, write_frame,
     "Replaces it: to freeze or slow a player, or to steer a bot."},
    {"tune", "", "int entity, int property, number value", IN_FRAME, 100, tune,
     "Changes a player's or car's tuning for this tick alone. A player shrinks at once, and grows when there "
     "is room."},
    {0},
};
