// The events that rules add to a world's.
#pragma once

#include "sim/rules/rules.h"

static inline bool is_game_event(const rules *r, uint64_t type)
{
    return type - FIRST_GAME_EVENT < r->event_count;
}

static inline orr_event game_event(const rules *r, uint32_t index, orr_id entity)
{
    return (orr_event){
        .type = ORR_EVENT_GAME, .entity = entity, .rule_event = index, .name = r->events[index].name};
}

// With a copy of the text, unless that is empty. False if there is no memory.
bool add_event(orr_world *world, orr_event event, wasm_bytes text);

// Whether JSON can hold its numbers.
bool has_finite_numbers(const orr_event *event);

// Says what went wrong in a hook. `function` and `r->subject` may be missing.
void report_trap(rules *r, orr_id entity, uint32_t function, const char *reason);

// Appends what fits, with a question mark for each byte that is not printable ASCII.
void append_printable(char *text, size_t capacity, wasm_bytes more);
void append_words(char *text, size_t capacity, const char *more);
// Its name, or else its number.
void append_function(char *text, size_t capacity, const wasm_module *module, uint32_t function);
void append_number(char *text, size_t capacity, uint32_t number);
