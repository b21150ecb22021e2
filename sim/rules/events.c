#include "sim/rules/events.h"

#include <stdlib.h>

#include "sim/rules/calls.h"

bool add_event(orr_world *world, orr_event event, wasm_bytes text)
{
    char *copy = NULL;
    if (!make_room_for_events(world) || (text.size > 0 && !(copy = calloc(text.size + 1, 1))))
        return false;
    if (copy) {
        event.text = memcpy(copy, text.bytes, text.size);
        world->events.has_texts = true;
    }
    emit_event(world, event);
    return true;
}

bool has_finite_numbers(const orr_event *event)
{
    return isfinite(event->amount) && isfinite(event->vector.x) && isfinite(event->vector.y) &&
           isfinite(event->vector.z);
}

void append_printable(char *text, size_t capacity, wasm_bytes more)
{
    size_t used = strlen(text);
    for (uint32_t i = 0; i < more.size && used + 1 < capacity; i++)
        text[used++] = (char)(more.bytes[i] >= ' ' && more.bytes[i] <= '~' ? more.bytes[i] : '?');
    text[used] = 0;
}

void append_words(char *text, size_t capacity, const char *more)
{
    append_printable(text, capacity, (wasm_bytes){(const unsigned char *)more, (uint32_t)strlen(more)});
}

void append_number(char *text, size_t capacity, uint32_t number)
{
    if (number >= 10)
        append_number(text, capacity, number / 10);
    append_words(text, capacity, (char[]){(char)('0' + number % 10), 0});
}

void append_function(char *text, size_t capacity, const wasm_module *module, uint32_t function)
{
    wasm_bytes name = module ? wasm_function_name(module, function) : (wasm_bytes){0};
    append_words(text, capacity, "function ");
    if (name.size > 0)
        append_printable(text, capacity, (wasm_bytes){name.bytes, name.size < 80 ? name.size : 80});
    else
        append_number(text, capacity, function);
}

void report_trap(rules *r, orr_id entity, uint32_t function, const char *reason)
{
    if (r->traps++ >= MAX_TRAPS)
        return;
    char text[384] = "";
    if (function != WASM_NO_FUNCTION) {
        append_function(text, sizeof text, r->module, function);
        append_words(text, sizeof text, ": ");
    }
    if (r->subject && r->subject[0]) {
        append_words(text, sizeof text, r->subject);
        append_words(text, sizeof text, " ");
    }
    append_words(text, sizeof text, reason);
    add_event(r->world,
              (orr_event){.type = ORR_EVENT_TRAP, .entity = entity, .name = rules_hooks[r->hook].name},
              (wasm_bytes){(const unsigned char *)text, (uint32_t)strlen(text)});
}

const orr_rule_event *orr_get_rule_event(const orr_world *world, uint32_t event)
{
    return world->rules && event < world->rules->event_count ? &world->rules->events[event] : NULL;
}
