// The calls that read the event in hand, and that speak to the outside.
#include "sim/rules/calls.h"
#include "sim/rules/events.h"
#include "sim/state/record.h"

typedef struct event_view {
    vec3 position, vector, camera;
} event_view;

static const orr_field event_view_fields[] = {
    {WITHIN(event_view, position, STATE_RANGE)},
    {WITHIN(event_view, vector, STATE_RANGE)},
    {WITHIN(event_view, camera, STATE_RANGE), .help = "Of a button or release"},
};
const orr_record event_view_record = RECORD("event", event_view, event_view_fields);

static const char *read_event(rules *r, uint64_t *values)
{
    return write_struct(r, values, &event_view_record,
                        &(event_view){r->event.position, r->event.vector, r->event.camera});
}

static const char *read_event_text(rules *r, uint64_t *values)
{
    uint32_t size = r->event.text ? (uint32_t)strlen(r->event.text) : 0;
    uint32_t kept = size < values[1] ? size : (uint32_t)values[1];
    unsigned char *bytes = wasm_writable(r->instance, (uint32_t)values[0], kept);
    if (!bytes)
        return bad_address;
    if (kept > 0)
        memcpy(bytes, r->event.text, kept);
    return give_int(values, size);
}

static const char *add_within_limits(rules *r, orr_event event, const uint64_t *span)
{
    wasm_bytes text;
    const char *trap = read_text(r, span, &text);
    if (trap)
        return trap;
    if (r->emitted == MAX_EMITTED || text.size > MAX_EMITTED_BYTES - r->emitted_bytes)
        return "it has emitted and printed more than 1024 times, or 65536 bytes, in one tick";
    r->emitted++;
    r->emitted_bytes += text.size;
    return add_event(r->world, event, text) ? NULL : wasm_no_memory;
}

static const char *emit_game_event(rules *r, uint64_t *values)
{
    if (!is_game_event(r, values[0]))
        return bad_handle;
    orr_event event = game_event(r, (uint32_t)values[0] - FIRST_GAME_EVENT, (orr_id)values[1]);
    event.other = (orr_id)values[2];
    event.amount = number_of(values[3]);
    event.vector = vector_of(values + 4);
    return has_finite_numbers(&event) ? add_within_limits(r, event, values + 7)
                                      : "an event has a number that is not finite";
}

static const char *print(rules *r, uint64_t *values)
{
    orr_event event = {.type = ORR_EVENT_PRINT,
                       .name = rules_hooks[r->hook].name,
                       .amount = values[2] < 3 ? (double)values[2] : 3,
                       .vector = vector_of(values + 3)};
    return add_within_limits(r, event, values);
}

static const char *request(rules *r, uint64_t *values)
{
    return add_within_limits(r, (orr_event){.type = ORR_EVENT_REQUEST, .entity = (orr_id)values[0]},
                             values + 1);
}

const rules_call event_calls[] = {
    {"read_event", "", "event event", IN_EVENT, 10, read_event, "The rest of the event that is being heard."},
    {"read_event_text", "int", "buffer text", IN_EVENT, 500, read_event_text,
     "Copies as much of its text as fits, and gives the whole size."},
    {"emit", "", "int type, int entity, int other, number amount, vector vector, text text", IN_PLAY, 100,
     emit_game_event, "Makes one of the game's events. Its audience is told, and so is `on_event`."},
    {"print", "", "text text, int count, vector numbers", IN_PLAY, 100, print,
     "Writes a line for the developer, with the first `count` of the numbers. It changes no state."},
    {"request", "", "int entity, text json", IN_PLAY, 1000, request,
     "Asks for one of a referee's commands that the simulation does not know, such as a colour or a kick. It "
     "is "
     "carried out as the tick ends, and is not predicted."},
    {0},
};
