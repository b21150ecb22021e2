// Where a tick's time goes, phase by phase, for --profile.
#pragma once

#include "proto/json/writer.h"

#include <stdio.h>

typedef struct profile profile;

// `threads` does the parallel work.
profile *profile_create(orr_host threads);
void profile_destroy(profile *times);
// For orr_set_host: `threads`, with the step's phases timed.
orr_host profile_host(profile *times);

// Time counts toward this static name from now on. Here and below, a NULL profile does nothing.
void profile_mark(profile *times, const char *phase);
// Time counts toward nothing until the next mark. Unless the tick `counts`, its times are forgotten.
void profile_end_tick(profile *times, bool counts);

void profile_print(const profile *times, FILE *out, uint32_t tick_rate);
void profile_write(const profile *times, json_writer *out, const char *key);
