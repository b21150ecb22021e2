#include "proto/wire/frame.h"

#include "proto/base/memory.h"

#include <stdlib.h>
#include <string.h>

bool wire_read_frame(const json_reader *in, const button_names *buttons, wire_frame *frame)
{
    *frame = (wire_frame){0};
    int64_t tick = 0, seen = 0;
    bool ok = json_read_u32(in, json_get(in->root, "seq"), 1, UINT32_MAX, &frame->seq) &&
              json_read_int(in, json_get(in->root, "tick"), 1, JSON_MAX_INTEGER, &tick) &&
              json_read_int(in, json_get(in->root, "seen"), 0, JSON_MAX_INTEGER, &seen) &&
              input_read(in, in->root, buttons, &frame->input);
    frame->tick = (uint64_t)tick;
    frame->seen = (uint64_t)seen;
    return ok;
}

// The text ends in '}', which ends any token, so no loop has to look for the end.
typedef struct scanner {
    const char *at, *end;
} scanner;

enum {
    EXACT_DIGITS = 15, // a double holds any such whole number, so one division rounds it correctly
    MAX_NUMBER_BYTES = 32,
};

static void skip_spaces(scanner *in)
{
    while (*in->at == ' ')
        in->at++;
}

static bool take(scanner *in, char wanted)
{
    skip_spaces(in);
    if (*in->at != wanted)
        return false;
    in->at++;
    return true;
}

static inline bool take_text(scanner *in, const char *wanted)
{
    size_t size = strlen(wanted);
    if ((size_t)(in->end - in->at) <= size || memcmp(in->at, wanted, size) != 0)
        return false;
    in->at += size;
    return true;
}

// Appends digits to `number`, which may wrap, and returns how many there were.
static size_t take_digits(scanner *in, uint64_t *number)
{
    const char *start = in->at;
    for (; *in->at >= '0' && *in->at <= '9'; in->at++)
        *number = *number * 10 + (uint64_t)(*in->at - '0');
    return (size_t)(in->at - start);
}

static bool scan_count(scanner *in, uint64_t max, uint64_t *number)
{
    if (*in->at == '0')
        return false;
    size_t digits = take_digits(in, number);
    return digits > 0 && digits <= EXACT_DIGITS && *number <= max;
}

static bool scan_exponent(scanner *in)
{
    uint64_t unused = 0;
    in->at++;
    in->at += *in->at == '-' || *in->at == '+';
    return take_digits(in, &unused) > 0;
}

static bool scan_number(scanner *in, double *value)
{
    static const double powers[EXACT_DIGITS] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                                1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    const char *start = in->at;
    bool negative = *start == '-';
    in->at += negative;
    uint64_t digits = 0;
    size_t whole = take_digits(in, &digits), decimals = 0;
    if (whole == 0 || (whole > 1 && start[negative] == '0'))
        return false;
    if (take_text(in, ".") && (decimals = take_digits(in, &digits)) == 0)
        return false;
    bool exponent = *in->at == 'e' || *in->at == 'E';
    if ((exponent && !scan_exponent(in)) || in->at - start > MAX_NUMBER_BYTES)
        return false;
    if (exponent || whole + decimals > EXACT_DIGITS)
        *value = strtod(start, NULL);
    else
        *value = (negative ? -(double)digits : (double)digits) / powers[decimals];
    return true;
}

static bool scan_steps(scanner *in, double min, double max, double steps_per_unit, int32_t *steps)
{
    double value;
    skip_spaces(in);
    if (!scan_number(in, &value) || value < min || value > max)
        return false;
    *steps = input_to_steps(value, max, steps_per_unit);
    return true;
}

static bool scan_list(scanner *in, int count, double limit, double steps_per_unit, int32_t *steps)
{
    for (int i = 0; i < count; i++)
        if (!take(in, i ? ',' : '[') || !scan_steps(in, -limit, limit, steps_per_unit, &steps[i]))
            return false;
    return take(in, ']');
}

static bool scan_button(scanner *in, uint32_t button, uint32_t *held)
{
    if (!take_text(in, "true"))
        return take_text(in, "false");
    *held |= button;
    return true;
}

// Its index, or -1.
static int scan_name(scanner *in, const char *const *names)
{
    if (!take(in, '"'))
        return -1;
    const char *start = in->at;
    for (int i = 0; names[i]; i++, in->at = start) {
        bool needs_escapes = strpbrk(names[i], "\"\\") != NULL;
        if (!needs_escapes && take_text(in, names[i]) && take_text(in, "\""))
            return i;
    }
    return -1;
}

static bool scan_game_button(scanner *in, const button_names *buttons, uint32_t *held)
{
    int index = scan_name(in, buttons->names);
    if (index >= 0)
        *held |= 1u << (ORR_FIRST_GAME_BUTTON_BIT + index);
    return index >= 0;
}

static bool scan_axes(scanner *in, const button_names *buttons, int32_t *steps)
{
    if (!take(in, '{'))
        return false;
    uint32_t seen = 0;
    do {
        int axis = scan_name(in, buttons->axes);
        if (axis < 0 || seen >> axis & 1 || !take(in, ':') ||
            !scan_steps(in, -1, 1, ORR_MOVE_STEPS, &steps[axis]))
            return false;
        seen |= 1u << axis;
    } while (take(in, ','));
    return take(in, '}') && in->at < in->end;
}

static bool scan_game_buttons(scanner *in, const button_names *buttons, uint32_t *held)
{
    if (!take(in, '['))
        return false;
    if (take(in, ']'))
        return true;
    int count = 0;
    do {
        if (++count > ORR_GAME_BUTTON_COUNT || !scan_game_button(in, buttons, held))
            return false;
    } while (take(in, ','));
    return take(in, ']');
}

typedef enum frame_key {
    KEY_TYPE,
    KEY_SEQ,
    KEY_MOVE,
    KEY_LOOK,
    KEY_TICK,
    KEY_SEEN,
    KEY_JUMP,
    KEY_AIM,
    KEY_BRAKE,
    KEY_INTERACT,
    KEY_HANDBRAKE,
    KEY_BUTTONS,
    KEY_AXES,
    KEY_UNKNOWN,
} frame_key;

static frame_key scan_key(scanner *in)
{
    // Spelled out, so that each comparison is of a constant size.
    return take_text(in, "\"type\"")        ? KEY_TYPE
           : take_text(in, "\"seq\"")       ? KEY_SEQ
           : take_text(in, "\"move\"")      ? KEY_MOVE
           : take_text(in, "\"look\"")      ? KEY_LOOK
           : take_text(in, "\"tick\"")      ? KEY_TICK
           : take_text(in, "\"seen\"")      ? KEY_SEEN
           : take_text(in, "\"jump\"")      ? KEY_JUMP
           : take_text(in, "\"aim\"")       ? KEY_AIM
           : take_text(in, "\"brake\"")     ? KEY_BRAKE
           : take_text(in, "\"interact\"")  ? KEY_INTERACT
           : take_text(in, "\"handbrake\"") ? KEY_HANDBRAKE
           : take_text(in, "\"buttons\"")   ? KEY_BUTTONS
           : take_text(in, "\"axes\"")      ? KEY_AXES
                                            : KEY_UNKNOWN;
}

static bool scan_value(scanner *in, frame_key key, const button_names *buttons, wire_frame *frame)
{
    orr_input *input = &frame->input;
    uint64_t seq = 0;
    switch (key) {
    case KEY_TYPE:
        return take_text(in, "\"input\"");
    case KEY_SEQ:
        return scan_count(in, UINT32_MAX, &seq) && (frame->seq = (uint32_t)seq) != 0;
    case KEY_TICK:
        return scan_count(in, JSON_MAX_INTEGER, &frame->tick);
    case KEY_SEEN:
        return scan_count(in, JSON_MAX_INTEGER, &frame->seen);
    case KEY_MOVE:
        return scan_list(in, COUNT_OF(input->move), 1, ORR_MOVE_STEPS, input->move);
    case KEY_LOOK:
        return scan_list(in, COUNT_OF(input->look), INPUT_MAX_LOOK, ORR_LOOK_STEPS, input->look);
    case KEY_AIM:
        return scan_list(in, COUNT_OF(input->aim), 1, ORR_LOOK_STEPS, input->aim);
    case KEY_BRAKE:
        return scan_steps(in, 0, 1, ORR_MOVE_STEPS, &input->brake);
    case KEY_JUMP:
        return scan_button(in, ORR_BUTTON_JUMP, &input->buttons);
    case KEY_INTERACT:
        return scan_button(in, ORR_BUTTON_INTERACT, &input->buttons);
    case KEY_HANDBRAKE:
        return scan_button(in, ORR_BUTTON_HANDBRAKE, &input->buttons);
    case KEY_AXES:
        return scan_axes(in, buttons, input->axes);
    case KEY_BUTTONS:
        return scan_game_buttons(in, buttons, &input->buttons);
    default:
        return false;
    }
}

bool wire_scan_frame(const char *text, size_t size, const button_names *buttons, wire_frame *frame)
{
    if (size < 2 || text[0] != '{' || text[size - 1] != '}')
        return false;
    *frame = (wire_frame){0};
    scanner in = {text + 1, text + size};
    uint32_t seen = 0;
    do {
        skip_spaces(&in);
        frame_key key = scan_key(&in);
        if (seen & 1u << key || !take(&in, ':'))
            return false;
        seen |= 1u << key;
        skip_spaces(&in);
        if (!scan_value(&in, key, buttons, frame))
            return false;
    } while (take(&in, ','));
    return seen & 1u << KEY_TYPE && in.at == in.end - 1;
}
