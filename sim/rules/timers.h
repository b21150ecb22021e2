#pragma once

#include "sim/rules/rules.h"

// 0 ticks cancels it. It does nothing for an entity that is gone. False if there are too many.
bool set_timer(rules *r, orr_id entity, uint32_t event, uint32_t ticks);
uint32_t timer_ticks(const rules *r, orr_id entity, uint32_t event);

// Turns those that are due into events.
void fire_timers(rules *r);
