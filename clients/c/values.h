// The protocol's JSON to and from plain values.
#pragma once

#include "clients/c/orrery_client.h"
#include "clients/core/link/link.h"

#define MAX_INPUT_BYTES 2048

// Each of these takes NULL for the object, and gives NULL, "" or 0 for what is missing or mistyped.
static inline cJSON *json_member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static inline const char *text_member(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(json_member(object, key));
    return text ? text : "";
}

static inline uint64_t whole_member(const cJSON *object, const char *key)
{
    double value = cJSON_GetNumberValue(json_member(object, key));
    return value >= 0 && value <= 0x1p53 ? (uint64_t)value : 0;
}

// False if a number is not finite, or the buttons' names don't fit.
bool orr_format_input(char text[MAX_INPUT_BYTES], const orr_client_input *input, uint32_t seq);
// The frame that the server would make of that text. False if it would refuse it, or a number is not finite.
bool orr_make_frame(link_frame *frame, const orr_client_input *input, const compact_schema *schema);

// Cuts the world off a welcome, and returns the size of what is left. Other lines stay whole.
size_t orr_cut_scenario(char *line, size_t size);
// Fills the message if the line is a snapshot or a delta.
bool orr_skim(const char *line, orr_client_message *message);
