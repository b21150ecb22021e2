// What the page needs beyond sim/orrery.h, whose functions it calls directly: structs become plain numbers.
#include "proto/wire/fields.h"

#define MAX_LISTED 512

ORR_API const double *web_numbers(void);
ORR_API orr_error *web_error(void);
ORR_API const char *web_error_reason(void);
ORR_API void web_predict(orr_predictor *predictor, uint32_t seq, int32_t right, int32_t forward, int32_t turn,
                         int32_t pitch, int32_t brake, uint32_t buttons, uint32_t lag);
ORR_API const orr_id *web_list(const orr_world *world, orr_kind kind);
ORR_API uint32_t web_read_entity(const orr_world *world, orr_id id);

// An entity, or the values of one of its fields.
static double numbers[3 + WIRE_MAX_ROW + ORR_MAX_FIELD_NUMBERS];
static orr_error last_error;

const double *web_numbers(void)
{
    return numbers;
}

orr_error *web_error(void)
{
    return &last_error;
}

const char *web_error_reason(void)
{
    return last_error.reason;
}

void web_predict(orr_predictor *predictor, uint32_t seq, int32_t right, int32_t forward, int32_t turn,
                 int32_t pitch, int32_t brake, uint32_t buttons, uint32_t lag)
{
    orr_input input = {
        .move = {right, forward}, .look = {turn, pitch}, .brake = brake, .buttons = buttons, .lag = lag};
    orr_predict(predictor, seq, &input);
}

// The list ends in 0.
const orr_id *web_list(const orr_world *world, orr_kind kind)
{
    static orr_id ids[MAX_LISTED + 1];
    uint32_t count = orr_list_entities(world, kind, ids, MAX_LISTED);
    ids[count < MAX_LISTED ? count : MAX_LISTED] = 0;
    return ids;
}

static void put(void *count, const wire_field *group, uint32_t index, const wire_field *field,
                const char *items)
{
    (void)group;
    (void)index;
    for (uint32_t i = 0; i < field->count; i++)
        numbers[(*(uint32_t *)count)++] = wire_value(field, items, i);
}

// Returns the count of web_numbers: its layout, what a player stands on, its height, and its row, neither
// scaled nor rounded.
uint32_t web_read_entity(const orr_world *world, orr_id id)
{
    wire_entity shown = {0};
    uint32_t count = 3;
    wire_read_entity(world, id, &shown);
    numbers[0] = shown.layout;
    numbers[1] = shown.player.ground;
    numbers[2] = shown.entity.kind == ORR_PLAYER ? shown.entity.def->player.height : 0;
    wire_visit_row(&shown, put, &count);
    return count;
}
