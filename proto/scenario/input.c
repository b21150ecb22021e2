#include "proto/scenario/input.h"

#include "proto/base/memory.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    MOVE_DECIMALS = 3,
    LOOK_DECIMALS = 5,
};

#define GAME_BUTTON(index) (UINT32_C(1) << (ORR_FIRST_GAME_BUTTON_BIT + (index)))
#define GAME_BUTTONS (GAME_BUTTON(ORR_GAME_BUTTON_COUNT) - GAME_BUTTON(0))

static const struct {
    const char *key;
    uint32_t bit;
} fixed_buttons[] = {
    {"jump", ORR_BUTTON_JUMP}, {"interact", ORR_BUTTON_INTERACT}, {"handbrake", ORR_BUTTON_HANDBRAKE}};

static int32_t clamp(int32_t value, int32_t min, int32_t max)
{
    return value < min ? min : value > max ? max : value;
}

bool input_is_empty(const orr_input *input)
{
    return memcmp(input, &(orr_input){.entity = input->entity}, sizeof *input) == 0;
}

void input_clamp(orr_input *input)
{
    for (int i = 0; i < 2; i++) {
        input->move[i] = clamp(input->move[i], -ORR_MOVE_STEPS, ORR_MOVE_STEPS);
        input->look[i] =
            clamp(input->look[i], -INPUT_MAX_LOOK * ORR_LOOK_STEPS, INPUT_MAX_LOOK * ORR_LOOK_STEPS);
    }
    for (int i = 0; i < 3; i++)
        input->aim[i] = clamp(input->aim[i], -ORR_LOOK_STEPS, ORR_LOOK_STEPS);
    for (int i = 0; i < ORR_AXIS_COUNT; i++)
        input->axes[i] = clamp(input->axes[i], -ORR_MOVE_STEPS, ORR_MOVE_STEPS);
    input->brake = clamp(input->brake, 0, ORR_MOVE_STEPS);
    input->lag = input->lag < ORR_MAX_HISTORY_TICKS ? input->lag : ORR_MAX_HISTORY_TICKS;
    input->buttons &= ORR_BUTTON_JUMP | ORR_BUTTON_INTERACT | ORR_BUTTON_HANDBRAKE | GAME_BUTTONS;
}

// Compares with the half as a double, so that 0.5005 rounds up although 0.5005 * 1000 is below 500.5.
int32_t input_to_steps(double value, double limit, double steps_per_unit)
{
    double magnitude = fmin(fabs(value), limit);
    int32_t steps = (int32_t)(magnitude * steps_per_unit);
    steps += magnitude >= (steps + 0.5) / steps_per_unit;
    return value < 0 ? -steps : steps;
}

static bool read_pair(const json_reader *in, const cJSON *value, double limit, double steps_per_unit,
                      int32_t *steps)
{
    double pair[2] = {0};
    if (!json_read_doubles(in, value, 2, -DBL_MAX, DBL_MAX, pair))
        return false;
    for (int i = 0; value && i < 2; i++)
        steps[i] = input_to_steps(pair[i], limit, steps_per_unit);
    return true;
}

static bool read_aim(const json_reader *in, const cJSON *value, int32_t *steps)
{
    double aim[3] = {0};
    if (!cJSON_IsNull(value) && !json_read_doubles(in, value, 3, -DBL_MAX, DBL_MAX, aim))
        return false;
    double largest = fmax(fmax(fabs(aim[0]), fabs(aim[1])), fmax(fabs(aim[2]), 1));
    for (int i = 0; value && i < 3; i++)
        steps[i] = input_to_steps(aim[i] / largest, 1, ORR_LOOK_STEPS);
    return true;
}

static bool read_brake(const json_reader *in, const cJSON *value, int32_t *steps)
{
    double brake = 0;
    bool read = json_read_double(in, value, -DBL_MAX, DBL_MAX, &brake);
    if (read && value)
        *steps = input_to_steps(fmax(brake, 0), 1, ORR_MOVE_STEPS);
    return read;
}

static bool read_game_button(const json_reader *in, const cJSON *value, const button_names *buttons,
                             uint32_t *index)
{
    if (!cJSON_IsString(value))
        return json_read_u32(in, value, 0, ORR_GAME_BUTTON_COUNT - 1, index);
    if (!buttons || !buttons->names[0])
        return json_fail(in, value, "\"%.64s\" is unknown: the scenario names no \"buttons\"",
                         value->valuestring);
    int32_t found = 0;
    bool read = json_read_choice(in, value, buttons->names, &found);
    *index = (uint32_t)found;
    return read;
}

static bool read_game_buttons(const json_reader *in, const cJSON *list, const button_names *buttons,
                              uint32_t *held)
{
    if (!list || !json_read_array(in, list, 0, ORR_GAME_BUTTON_COUNT, NULL))
        return !list;
    *held &= ~GAME_BUTTONS;
    for (const cJSON *item = list->child; item; item = item->next) {
        uint32_t index = 0;
        if (!read_game_button(in, item, buttons, &index))
            return false;
        *held |= GAME_BUTTON(index);
    }
    return true;
}

static bool read_fixed_buttons(const json_reader *in, const cJSON *object, uint32_t *held)
{
    for (size_t i = 0; i < COUNT_OF(fixed_buttons); i++) {
        bool down = *held & fixed_buttons[i].bit;
        if (!json_read_bool(in, json_get(object, fixed_buttons[i].key), &down))
            return false;
        *held = down ? *held | fixed_buttons[i].bit : *held & ~fixed_buttons[i].bit;
    }
    return true;
}

static bool read_axes(const json_reader *in, const cJSON *value, const button_names *buttons, int32_t *steps)
{
    if (!value)
        return true;
    bool by_name = cJSON_IsObject(value);
    if (!by_name && (!cJSON_IsArray(value) || cJSON_GetArraySize(value) > ORR_AXIS_COUNT))
        return json_fail(in, value, "must be an object, or a list of at most %d numbers", ORR_AXIS_COUNT);
    memset(steps, 0, ORR_AXIS_COUNT * sizeof *steps);
    int place = 0;
    for (const cJSON *item = value->child; item; item = item->next, place++) {
        int axis = !by_name ? place : buttons ? find_word(buttons->axes, item->string) : -1;
        double number = 0;
        if (axis < 0)
            return json_fail(in, item, "is not one of the scenario's \"axes\"");
        if (!json_read_double(in, item, -DBL_MAX, DBL_MAX, &number))
            return false;
        steps[axis] = input_to_steps(number, 1, ORR_MOVE_STEPS);
    }
    return true;
}

bool input_read(const json_reader *in, const cJSON *object, const button_names *buttons, orr_input *input)
{
    return json_read_object(in, object) &&
           read_pair(in, json_get(object, "move"), 1, ORR_MOVE_STEPS, input->move) &&
           read_pair(in, json_get(object, "look"), INPUT_MAX_LOOK, ORR_LOOK_STEPS, input->look) &&
           read_aim(in, json_get(object, "aim"), input->aim) &&
           read_brake(in, json_get(object, "brake"), &input->brake) &&
           read_axes(in, json_get(object, "axes"), buttons, input->axes) &&
           read_fixed_buttons(in, object, &input->buttons) &&
           read_game_buttons(in, json_get(object, "buttons"), buttons, &input->buttons);
}

bool input_check_ranges(const json_reader *in, const cJSON *object)
{
    double ignored[2];
    const cJSON *axes = json_get(object, "axes");
    for (const cJSON *axis = axes ? axes->child : NULL; axis; axis = axis->next)
        if (!json_read_double(in, axis, -1, 1, ignored))
            return false;
    return json_read_doubles(in, json_get(object, "move"), 2, -1, 1, ignored) &&
           json_read_doubles(in, json_get(object, "look"), 2, -INPUT_MAX_LOOK, INPUT_MAX_LOOK, ignored) &&
           json_read_double(in, json_get(object, "brake"), 0, 1, ignored);
}

bool input_read_whole(const json_reader *in, const cJSON *object, const button_names *buttons,
                      orr_input *input)
{
    return input_read(in, object, buttons, input) &&
           json_read_u32(in, json_get(object, "lag"), 0, ORR_MAX_HISTORY_TICKS, &input->lag);
}

static void write_steps(json_writer *out, const char *key, const int32_t *steps, const int32_t *base,
                        size_t count, int decimals)
{
    if (memcmp(steps, base, count * sizeof *steps) == 0)
        return;
    json_begin_array(out, key);
    for (size_t i = 0; i < count; i++)
        json_steps(out, NULL, steps[i], decimals);
    json_end_array(out);
}

void button_write(json_writer *out, const char *key, const button_names *buttons, uint32_t index)
{
    if (buttons && buttons->names[index])
        json_string(out, key, buttons->names[index]);
    else
        json_uint(out, key, index);
}

static void write_buttons(json_writer *out, uint32_t held, uint32_t changed, const button_names *buttons)
{
    for (size_t i = 0; i < COUNT_OF(fixed_buttons); i++)
        if (changed & fixed_buttons[i].bit)
            json_bool(out, fixed_buttons[i].key, held & fixed_buttons[i].bit);
    if (!(changed & GAME_BUTTONS))
        return;
    json_begin_array(out, "buttons");
    for (uint32_t i = 0; i < ORR_GAME_BUTTON_COUNT; i++)
        if (held & GAME_BUTTON(i))
            button_write(out, NULL, buttons, i);
    json_end_array(out);
}

// By name, unless one that is not zero has none.
static void write_axes(json_writer *out, const int32_t *steps, const int32_t *base,
                       const button_names *buttons)
{
    if (memcmp(steps, base, ORR_AXIS_COUNT * sizeof *steps) == 0)
        return;
    for (int axis = 0; axis < ORR_AXIS_COUNT; axis++) {
        if (steps[axis] && !(buttons && buttons->axes[axis])) {
            write_steps(out, "axes", steps, base, ORR_AXIS_COUNT, MOVE_DECIMALS);
            return;
        }
    }
    json_begin_object(out, "axes");
    for (int axis = 0; axis < ORR_AXIS_COUNT; axis++) {
        if (steps[axis]) {
            json_key(out, buttons->axes[axis]);
            json_steps(out, NULL, steps[axis], MOVE_DECIMALS);
        }
    }
    json_end_object(out);
}

void input_write(json_writer *out, const orr_input *input, const orr_input *base, const button_names *buttons)
{
    static const orr_input nothing;
    base = base ? base : &nothing;
    write_steps(out, "move", input->move, base->move, 2, MOVE_DECIMALS);
    write_steps(out, "look", input->look, base->look, 2, LOOK_DECIMALS);
    write_steps(out, "aim", input->aim, base->aim, 3, LOOK_DECIMALS);
    if (input->lag != base->lag)
        json_uint(out, "lag", input->lag);
    if (input->brake != base->brake)
        json_steps(out, "brake", input->brake, MOVE_DECIMALS);
    write_buttons(out, input->buttons, input->buttons ^ base->buttons, buttons);
    write_axes(out, input->axes, base->axes, buttons);
}
