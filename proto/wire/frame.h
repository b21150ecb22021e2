// The `input` message.
#pragma once

#include "proto/scenario/input.h"

typedef struct wire_frame {
    orr_input input;
    uint32_t seq;  // 0 if it has none
    uint64_t tick; // 0 if it names none
    uint64_t seen; // the tick that the player was looking at, or 0
} wire_frame;

// From the reader's root.
bool wire_read_frame(const json_reader *in, const button_names *buttons, wire_frame *frame);

// Reads the usual spelling of an input message without building a tree, since nearly every message is one.
// Where it succeeds it agrees with wire_parse and wire_read_frame; false only means that they must decide.
bool wire_scan_frame(const char *text, size_t size, const button_names *buttons, wire_frame *frame);
