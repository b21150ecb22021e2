// What the rules have for a room after a tick: kicks and messages for clients, and prints and traps for the
// log.
#include "proto/match/diagnostics.h"
#include "server/ops/counters.h"
#include "server/ops/logger.h"
#include "server/room/internal.h"

// Of prints, and again of traps, in a second of game time.
#define MAX_LINES 20

static void send_message(room *self, const match_notice *notice, uint64_t tick)
{
    json_writer *out = message_begin(self, "message");
    json_uint(out, "tick", tick);
    json_raw(out, "data", notice->text);
    message_end(self);
    for (size_t i = 0; i < self->member_count; i++)
        if (notice->entity ? self->members[i]->entity == notice->entity
                           : self->members[i]->role != WIRE_REFEREE)
            member_send(self, self->members[i]);
}

static void send_away(room *self, const match_notice *notice)
{
    wire_error error;
    wire_fail(&error, "kicked", "%s", notice->text);
    for (size_t i = 0; i < self->member_count; i++)
        if (self->members[i]->entity == notice->entity && self->members[i]->presence != GONE)
            member_remove(self, self->members[i], "kicked", &error);
}

static void log_diagnostic(room *self, const match_event *event)
{
    bool is_trap = event->what.type == ORR_EVENT_TRAP;
    char text[DIAGNOSTIC_BYTES];
    if (is_trap)
        counter_add(COUNTER_RULE_TRAPS, 1);
    if (++self->rule_lines[is_trap] <= MAX_LINES && describe_diagnostic(&event->what, text))
        log_event(is_trap ? LOGGER_WARN : LOGGER_INFO, is_trap ? "rules_trap" : "rules_print",
                  {"room", self->name}, {"tick", .number = event->tick}, {"hook", event->what.name},
                  {"entity", .number = event->what.entity}, {"message", text});
}

static void end_second(room *self, uint64_t tick)
{
    uint64_t left_out[2];
    for (int i = 0; i < 2; i++) {
        left_out[i] = self->rule_lines[i] > MAX_LINES ? self->rule_lines[i] - MAX_LINES : 0;
        self->rule_lines[i] = 0;
    }
    if (left_out[0] || left_out[1])
        log_event(LOGGER_WARN, "rules_lines_dropped", {"room", self->name}, {"tick", .number = tick},
                  {"prints", .number = left_out[0]}, {"traps", .number = left_out[1]});
}

void rules_report(room *self, const match_record *record)
{
    for (uint32_t i = 0; i < record->notice_count; i++)
        if (record->notices[i].type == MATCH_NOTE_MESSAGE)
            send_message(self, &record->notices[i], record->tick);
        else
            send_away(self, &record->notices[i]);
    for (uint32_t i = 0; i < record->event_count; i++)
        if (record->events[i].what.type == ORR_EVENT_PRINT || record->events[i].what.type == ORR_EVENT_TRAP)
            log_diagnostic(self, &record->events[i]);
    if (record->tick % self->tick_rate == 0)
        end_second(self, record->tick);
}
