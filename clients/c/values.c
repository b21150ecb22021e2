#include "clients/c/values.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LOOK 1000 // radians in a frame

typedef struct line_writer {
    char *text;
    size_t size;
    bool failed;
} line_writer;

__attribute__((format(printf, 2, 3))) static void put(line_writer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t room = MAX_INPUT_BYTES - out->size,
           size = (size_t)vsnprintf(out->text + out->size, room, format, arguments);
    va_end(arguments);
    out->failed |= size >= room;
    out->size += size < room ? size : 0;
}

static double magnitude(double value, double limit)
{
    return fabs(value) < limit ? fabs(value) : limit;
}

// Rounded as the server would, and written from integers so that the locale has no say.
static void put_number(line_writer *out, const char *before, double value, int decimals)
{
    long long scale = decimals == 3 ? 1000 : 100000;
    out->failed |= !isfinite(value);
    long long steps = (long long)(magnitude(value, 1e9) * (double)scale + 0.5);
    put(out, "%s%s%lld.%0*lld", before, value < 0 ? "-" : "", steps / scale, decimals, steps % scale);
}

static void put_vector(line_writer *out, const char *key, const double *values, int count, int decimals)
{
    bool zero = true;
    for (int i = 0; i < count; i++)
        zero &= values[i] == 0;
    if (zero)
        return;
    put(out, ",\"%s\":", key);
    for (int i = 0; i < count; i++)
        put_number(out, i ? "," : "[", values[i], decimals);
    put(out, "]");
}

static void put_buttons(line_writer *out, const char *const *names)
{
    int count = 0;
    while (names[count])
        count++;
    cJSON *list = cJSON_CreateStringArray(names, count);
    char *text = cJSON_PrintUnformatted(list);
    out->failed |= !text;
    put(out, ",\"buttons\":%s", text ? text : "");
    cJSON_free(text);
    cJSON_Delete(list);
}

bool orr_format_input(char text[MAX_INPUT_BYTES], const orr_client_input *input, uint32_t seq)
{
    line_writer out = {text, 0, false};
    put(&out, "{\"type\":\"input\",\"seq\":%lu", (unsigned long)seq);
    if (input->tick)
        put(&out, ",\"tick\":%llu", (unsigned long long)input->tick);
    if (input->seen)
        put(&out, ",\"seen\":%llu", (unsigned long long)input->seen);
    put_vector(&out, "move", input->move, 2, 3);
    put_vector(&out, "look", input->look, 2, 5);
    put_vector(&out, "aim", input->aim, 3, 5);
    put_vector(&out, "axes", input->axes, ORR_CLIENT_AXIS_COUNT, 3);
    if (input->brake != 0)
        put_number(&out, ",\"brake\":", input->brake, 3);
    if (input->buttons)
        put_buttons(&out, input->buttons);
    put(&out, "%s%s%s}", input->jump ? ",\"jump\":true" : "", input->interact ? ",\"interact\":true" : "",
        input->handbrake ? ",\"handbrake\":true" : "");
    return !out.failed;
}

static bool to_steps(int32_t *steps, const double *values, int count, double limit, double scale)
{
    bool is_finite = true;
    for (int i = 0; i < count; i++)
        is_finite = is_finite && isfinite(values[i]);
    for (int i = 0; is_finite && i < count; i++)
        steps[i] = (int32_t)(magnitude(values[i], limit) * scale + 0.5) * (values[i] < 0 ? -1 : 1);
    return is_finite;
}

static bool hold_buttons(uint32_t *held, const char *const *names, const compact_schema *schema)
{
    for (uint32_t count = 0; names && names[count]; count++) {
        uint32_t i = 0;
        while (i < schema->button_count && strcmp(schema->buttons[i], names[count]) != 0)
            i++;
        if (i == schema->button_count || i >= ORR_GAME_BUTTON_COUNT || count == ORR_GAME_BUTTON_COUNT)
            return false;
        *held |= UINT32_C(1) << (ORR_FIRST_GAME_BUTTON_BIT + i);
    }
    return true;
}

bool orr_make_frame(link_frame *frame, const orr_client_input *input, const compact_schema *schema)
{
    orr_input *steps = &frame->input;
    double largest = 1;
    for (int i = 0; i < 3; i++)
        largest = fabs(input->aim[i]) > largest ? fabs(input->aim[i]) : largest;
    frame->tick = input->tick;
    frame->seen = input->seen;
    steps->buttons = (input->jump ? ORR_BUTTON_JUMP : 0) | (input->interact ? ORR_BUTTON_INTERACT : 0) |
                     (input->handbrake ? ORR_BUTTON_HANDBRAKE : 0);
    return to_steps(steps->move, input->move, 2, 1, ORR_MOVE_STEPS) &&
           to_steps(steps->look, input->look, 2, MAX_LOOK, ORR_LOOK_STEPS) &&
           to_steps(steps->aim, input->aim, 3, largest, ORR_LOOK_STEPS / largest) &&
           to_steps(steps->axes, input->axes, ORR_AXIS_COUNT, 1, ORR_MOVE_STEPS) &&
           to_steps(&steps->brake, &input->brake, 1, input->brake > 0, ORR_MOVE_STEPS) &&
           (input->tick | input->seen) >> 53 == 0 && hold_buttons(&steps->buttons, input->buttons, schema);
}

static uint64_t number_after(const char *line, const char *key)
{
    const char *found = strstr(line, key);
    return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

// The server writes it last.
size_t orr_cut_scenario(char *line, size_t size)
{
    static const char welcome[] = "{\"type\":\"welcome\"";
    char *scenario = strncmp(line, welcome, sizeof welcome - 1) == 0 ? strstr(line, ",\"scenario\":") : NULL;
    if (!scenario)
        return size;
    *scenario = '\0';
    char *level = strstr(line, ",\"level\":"); // which has a scenario of its own
    scenario = level ? level : scenario;
    *scenario = '}';
    return (size_t)(scenario - line) + 1;
}

// The server writes these fields first, before any text that a player chose.
bool orr_skim(const char *line, orr_client_message *message)
{
    static const char snapshot[] = "{\"type\":\"snapshot\"", delta[] = "{\"type\":\"delta\"";
    if (strncmp(line, snapshot, sizeof snapshot - 1) != 0 && strncmp(line, delta, sizeof delta - 1) != 0)
        return false;
    message->type = ORR_CLIENT_SNAPSHOT;
    message->tick = number_after(line, "\"tick\":");
    message->ack = (uint32_t)number_after(line, "\"ack\":");
    return true;
}

static void read_vector(const cJSON *object, const char *key, double *values, int count)
{
    for (int i = 0; i < count; i++)
        values[i] = cJSON_GetNumberValue(cJSON_GetArrayItem(json_member(object, key), i));
}

bool orr_client_find(const orr_client_message *snapshot, uint32_t id, orr_client_entity *entity)
{
    const cJSON *object;
    cJSON_ArrayForEach(object, json_member(snapshot->json, "entities"))
    {
        if (whole_member(object, "id") != id)
            continue;
        *entity = (orr_client_entity){.id = id, .kind = text_member(object, "kind"), .json = object};
        entity->name = cJSON_GetStringValue(json_member(object, "name"));
        read_vector(object, "position", entity->position, 3);
        read_vector(object, "rotation", entity->rotation, 4);
        read_vector(object, "velocity", entity->velocity, 3);
        return true;
    }
    return false;
}
