#include "proto/wire/row.h"
#include "proto/wire/rule_fields.h"
#include "server/room/internal.h"

static void write_identity(json_writer *out, const room *self, const room_member *member, const char *secret)
{
    json_uint(out, "protocol", WIRE_PROTOCOL);
    json_uint(out, "physics", ORR_PHYSICS_REVISION);
    json_string(out, "room", self->name);
    if (self->def.scenario_name)
        json_string(out, "scenario_name", self->def.scenario_name);
    json_string(out, "role", wire_role_names[member->role]);
    if (*secret)
        json_string(out, "resume", secret);
    if (!member->entity) {
        json_null(out, "entity");
        return;
    }
    json_uint(out, "entity", member->entity);
    json_double(out, "grace", self->def.options.grace_seconds);
}

static void write_settings(json_writer *out, const room *self)
{
    const room_options *options = &self->def.options;
    json_uint(out, "tick", self->stats.tick);
    json_uint(out, "tick_rate", self->tick_rate);
    json_uint(out, "snapshot_rate", options->snapshot_rate);
    json_bool(out, "lockstep", options->lockstep);
    json_double(out, "view_radius", options->view_radius);
    json_uint(out, "view_limit", options->view_limit);
}

// Chooses where the member's events begin.
static void write_event_range(json_writer *out, room *self, room_member *member, const wire_hello *hello)
{
    uint64_t newest = event_log_newest(&self->events), forgotten = self->events.forgotten;
    uint64_t since = hello->has_since && hello->since < newest ? hello->since : newest;
    member->session.last_event = since > forgotten ? since : forgotten;
    json_uint(out, "event_seq", newest);
    json_uint(out, "missed", member->session.last_event - since);
    self->releases.is_wanted |= hello->view.releases;
    member->session.next_release =
        hello->has_since ? release_log_find(&self->releases, member->session.last_event) : self->releases.end;
    if (is_behind(self, &member->session))
        room_schedule_housekeeping(self, self->now_ns);
}

void welcome_send(room *self, room_member *member, const wire_hello *hello, const char *secret)
{
    json_writer *out = message_begin(self, "welcome");
    write_identity(out, self, member, secret);
    json_bool(out, "resumed", member->entity && *hello->resume);
    write_settings(out, self);
    write_event_range(out, self, member, hello);
    private_write_welcome(self, member);
    rules_describe(out, self->world);
    if (hello->view.deltas || hello->view.compact)
        wire_write_layouts(out, "layouts");
    member->session.has_level = hello->have_level.given;
    if (hello->have_level.given)
        level_write_changes(&self->changes, out, &self->splices, hello->have_level.text);
    else
        level_write_world(&self->changes, out, &self->splices);
    message_end(self);
    member_send(self, member);
    if (hello->view.compact && member->presence == CONNECTED)
        channel_send_schema(self, member);
}
