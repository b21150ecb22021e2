// What the rules tell their developer.
#pragma once

#include "proto/match/match.h"

#define DIAGNOSTIC_BYTES 4352

// Writes a print's or a trap's text and numbers as one printable line. False for any other event.
bool describe_diagnostic(const orr_event *event, char text[DIAGNOSTIC_BYTES]);
