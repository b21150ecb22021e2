// Input frames as scripts, messages and logs spell them.
#pragma once

#include "proto/json/reader.h"
#include "proto/json/writer.h"

// The buttons that a scenario defines for its game. A frame holds some with "buttons":["fire"], or by
// their index, with "buttons":[0].
typedef struct button_names {
    const char *names[ORR_GAME_BUTTON_COUNT + 1]; // ends in NULL
    const char *axes[ORR_AXIS_COUNT + 1];         // likewise, for "axes":{"lean":0.5} or "axes":[0.5]
} button_names;

// The most that one frame turns, in radians either way.
#define INPUT_MAX_LOOK 1000

#define INPUT_KEYS "move", "look", "aim", "brake", "jump", "interact", "handbrake", "buttons", "axes"

// Clamps to ±limit and rounds, halves away from zero.
int32_t input_to_steps(double value, double limit, double steps_per_unit);
bool input_is_empty(const orr_input *input);
// Brings a frame within what JSON can spell, so that a log holds exactly what was applied.
void input_clamp(orr_input *input);

// Sets the fields that `object` names, and ignores other keys. Numbers are rounded to their step and
// clamped to their range; an `aim` with a coordinate past 1 is scaled down. `entity` is left alone.
bool input_read(const json_reader *in, const cJSON *object, const button_names *buttons, orr_input *input);

// Refuses what input_read would clamp: in a script or a command, that is a mistake.
bool input_check_ranges(const json_reader *in, const cJSON *object);

// The same with `lag`, which scripts and logs give. A client's is worked out by its room.
bool input_read_whole(const json_reader *in, const cJSON *object, const button_names *buttons,
                      orr_input *input);

// Members with no braces round them: the fields that differ from `base`, or if that is NULL, those that
// are not zero. `entity` is not written. input_read_whole, starting from `base`, gives the same frame.
void input_write(json_writer *out, const orr_input *input, const orr_input *base,
                 const button_names *buttons);

// A game button's name, or its index if it has none.
void button_write(json_writer *out, const char *key, const button_names *buttons, uint32_t index);
