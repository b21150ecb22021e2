#include "proto/base/digest.h"
#include "server/auth/token.h"
#include "server/ops/counters.h"
#include "server/room/internal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DIGEST_DIGITS (2 * SHA256_BYTES)

// The match and its log keep this digest, and only the client keeps the secret.
static void make_ticket(char ticket[DIGEST_DIGITS + 1], const char *secret)
{
    uint8_t digest[SHA256_BYTES];
    digest_sha256(digest, secret);
    hex_write(ticket, digest, sizeof digest);
}

static room_member *add_member(room *self, wire_role role, orr_id entity)
{
    if (self->member_count == self->member_capacity) {
        self->members =
            grow_array(self->members, &self->member_capacity, self->member_count + 1, sizeof(room_member *));
        self->inputs = reallocate(self->inputs, self->member_capacity, sizeof *self->inputs);
        self->notes = reallocate(self->notes, self->member_capacity, sizeof *self->notes);
    }
    room_member *member = allocate(1, sizeof *member);
    member->presence = GONE;
    member->role = role;
    member->entity = entity;
    member->inputs = input_queue_create(self->tick_rate, self->def.options.lockstep);
    return self->members[self->member_count++] = member;
}

static void end_session(room *self, room_member *member)
{
    image_cancel(self, member);
    if (member->role == WIRE_REFEREE)
        commands_forget(self, member);
    viewer_free(&member->session.viewer);
    channel_end(self, &member->session);
    member->session = (session){0};
    input_queue_restart(&member->inputs);
    member->noted = member->inputs.counts;
}

static uint64_t grace_ns(const room *self)
{
    return (uint64_t)(self->def.options.grace_seconds * NS_PER_SECOND);
}

static void set_presence(room *self, room_member *member, presence next)
{
    if (member->presence == CONNECTED)
        end_session(self, member);
    self->stats.members[member->role] += (uint32_t)((next == CONNECTED) - (member->presence == CONNECTED));
    self->stats.dropped += (uint32_t)((next == DROPPED) - (member->presence == DROPPED));
    member->presence = next;
    if (next == CONNECTED)
        return;
    member->expires_ns = self->now_ns;
    if (next == DROPPED)
        member->expires_ns += grace_ns(self);
    room_schedule_housekeeping(self, member->expires_ns);
}

void members_restore(room *self)
{
    uint32_t count;
    const match_label *labels = match_labels(self->game, &count);
    for (uint32_t i = 0; i < count; i++)
        if (labels[i].joined)
            set_presence(self, add_member(self, WIRE_PLAYER, labels[i].id), DROPPED);
}

static void close_connection(room *self, room_member *member, const wire_error *error, presence next)
{
    void *connection = member->session.connection;
    bool connected = member->presence == CONNECTED, ended = member->session.input_ended;
    if (connected && error)
        member_send_error(self, member, error, true);
    set_presence(self, member, next);
    if (connected)
        self->def.transport->close(connection, error ? error->code : ended ? "closed" : "bye");
}

static presence after_drop(const room_member *member)
{
    return member->role == WIRE_PLAYER ? DROPPED : GONE;
}

void member_cut_off(room *self, room_member *member, const char *code, const char *message)
{
    wire_error error;
    wire_fail(&error, code, "%s", message);
    if (member->presence == CONNECTED)
        close_connection(self, member, &error, after_drop(member));
}

void member_disconnect(room *self, room_member *member)
{
    close_connection(self, member, NULL, after_drop(member));
}

void member_step_out(room *self, room_member *member, double seconds)
{
    member_disconnect(self, member);
    if (member->presence != DROPPED || seconds >= self->def.options.grace_seconds)
        return;
    member->expires_ns = self->now_ns + (uint64_t)(seconds * NS_PER_SECOND);
    room_schedule_housekeeping(self, member->expires_ns);
}

bool room_end_input(room *self, room_member *member)
{
    // A lockstep tick would wait for a player with no frames, and may never come for anyone else.
    return member->session.input_ended = !self->def.options.lockstep || member->inputs.count > 0;
}

void member_remove(room *self, room_member *member, const char *reason, const wire_error *error)
{
    // One with an error was kicked, by a command or by rules that the log has already.
    if (member->entity && match_leave(self->game, member->entity, reason) && !error)
        recording_write_action(self);
    close_connection(self, member, error, GONE);
}

void room_drop(room *self, room_member *member, uint64_t now_ns)
{
    self->now_ns = now_ns;
    set_presence(self, member, after_drop(member));
}

void room_discount_time(room *self, uint64_t lost_ns, uint64_t now_ns)
{
    uint64_t latest_ns = now_ns + grace_ns(self); // for one who dropped after that time
    for (size_t i = 0; i < self->member_count; i++) {
        room_member *member = self->members[i];
        member->expires_ns =
            member->expires_ns + lost_ns < latest_ns ? member->expires_ns + lost_ns : latest_ns;
        member->session.transfer.moved_ns = now_ns;
    }
}

static room_member *find_player(const room *self, orr_id entity)
{
    for (size_t i = 0; i < self->member_count; i++)
        if (self->members[i]->entity == entity && self->members[i]->presence != GONE)
            return self->members[i];
    return NULL;
}

bool members_restore_action(room *self, const match_action *action, json_error *error)
{
    if (action->type == MATCH_JOIN) {
        orr_id entity = match_join(self->game, action->text, action->detail, action->claims, error);
        if (entity)
            set_presence(self, add_member(self, WIRE_PLAYER, entity), DROPPED);
        return entity;
    }
    if (action->type == MATCH_LEAVE) {
        room_member *member = find_player(self, action->entity);
        if (!member)
            return json_error_set(error, ORR_NO_ENTITY, "no player has the id %u", action->entity);
        match_leave(self->game, action->entity, action->detail);
        set_presence(self, member, GONE);
        return true;
    }
    cJSON *command = json_parse(action->text, strlen(action->text), error);
    bool applied = command && match_command(self->game, command, NULL, error);
    cJSON_Delete(command);
    reload_follow_world(self);
    return applied;
}

void members_remove_despawned(room *self, const match_record *record)
{
    for (uint32_t i = 0; i < record->event_count; i++) {
        const match_event *event = &record->events[i];
        if (event->what.type != ORR_EVENT_DESPAWN || !event->label.joined)
            continue;
        room_member *member = find_player(self, event->what.entity);
        if (member)
            close_connection(self, member, &(wire_error){"kicked", "this player was despawned"}, GONE);
    }
}

static void free_member(room_member *member)
{
    input_queue_free(&member->inputs);
    free(member);
}

void members_sweep(room *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->member_count; i++) {
        room_member *member = self->members[i];
        if (member->presence == DROPPED && member->expires_ns <= self->now_ns)
            member_remove(self, member, "dropped", NULL);
        if (member->presence == DROPPED)
            room_schedule_housekeeping(self, member->expires_ns);
        if (member->presence == GONE)
            free_member(member);
        else
            self->members[kept++] = member;
    }
    self->member_count = kept;
}

// Players stay in the match, so that a server that resumes its log finds them.
void members_free(room *self, const char *code, const char *message)
{
    for (size_t i = 0; i < self->member_count; i++) {
        member_cut_off(self, self->members[i], code, message);
        free_member(self->members[i]);
    }
    free(self->members);
    free(self->inputs);
    free(self->notes);
}

static room_member *resume_player(room *self, const char *secret, wire_error *error)
{
    char ticket[DIGEST_DIGITS + 1];
    make_ticket(ticket, secret);
    uint32_t count;
    const match_label *labels = match_labels(self->game, &count);
    room_member *member = NULL;
    for (uint32_t i = 0; i < count && !member; i++)
        if (labels[i].ticket && strcmp(labels[i].ticket, ticket) == 0)
            member = find_player(self, labels[i].id);
    if (!member) {
        wire_fail(error, "bad_resume", "no player waits for this secret; join again without \"resume\"");
        return NULL;
    }
    member_cut_off(self, member, "replaced", "another connection resumed this player");
    self->stats.resumes++;
    return member;
}

static orr_id spawn_player(room *self, const wire_hello *hello, char secret[WIRE_RESUME_DIGITS + 1],
                           wire_error *error)
{
    uint8_t entropy[WIRE_RESUME_DIGITS / 2];
    if (getentropy(entropy, sizeof entropy) != 0)
        return wire_fail(error, "server_full", "the system gave no random bytes for a resume secret");
    hex_write(secret, entropy, sizeof entropy);
    char ticket[DIGEST_DIGITS + 1];
    make_ticket(ticket, secret);
    json_error cause;
    json_writer claims = {0};
    token_write_claims(&claims, hello->token);
    orr_id entity = match_join(self->game, *hello->name ? hello->name : NULL, ticket,
                               claims.size ? json_text(&claims) : NULL, &cause);
    json_writer_free(&claims);
    if (entity)
        recording_write_action(self);
    else
        wire_fail(error, "room_full", "the world takes no more players: %s", cause.message);
    return entity;
}

static room_member *admit(room *self, const wire_hello *hello, const client_identity *who, char *secret,
                          wire_error *error)
{
    memcpy(secret, hello->resume, sizeof hello->resume);
    if (hello->role == WIRE_PLAYER && *secret)
        return resume_player(self, secret, error);
    if (!seat_find(self, hello->role, who, error))
        return NULL;
    orr_id entity = 0;
    if (hello->role == WIRE_PLAYER) {
        entity = spawn_player(self, hello, secret, error);
        if (!entity && seat_reclaim(self, who)) // the world's pool may be smaller than the room
            entity = spawn_player(self, hello, secret, error);
        if (!entity)
            return NULL;
    }
    room_member *member = add_member(self, hello->role, entity);
    member->identity = *who;
    return member;
}

typedef struct join_call {
    room *self;
    const wire_hello *hello;
    const client_identity *who;
    void *connection;
    wire_error *error;
    room_member *member;
    char secret[WIRE_RESUME_DIGITS + 1];
} join_call;

static void welcome(void *argument)
{
    const join_call *call = argument;
    memcpy(call->member->session.secret, call->secret, sizeof call->secret);
    welcome_send(call->self, call->member, call->hello, call->secret);
    reload_tell_newcomer(call->self, call->member);
}

static void join(void *argument)
{
    join_call *call = argument;
    room *self = call->self;
    const wire_hello *hello = call->hello;
    room_member *member = call->member = admit(self, hello, call->who, call->secret, call->error);
    if (!member)
        return;
    if (hello->role == WIRE_REFEREE)
        history_start(self);
    level_changes_follow(&self->changes);
    set_presence(self, member, CONNECTED);
    member->session = (session){.connection = call->connection, .view = hello->view};
    member->session.takes_turns = hello->turns && hello->role == WIRE_REFEREE;
    bool welcomed = memory_try(welcome, call);
    if (welcomed && hello->image)
        image_request(self, member, &hello->have_image);
    if (welcomed)
        return;
    // A player who was resuming may try again. A new one never learnt its secret.
    set_presence(self, member, after_drop(member));
    if (member->entity && !*hello->resume)
        member_remove(self, member, "dropped", NULL);
    *call->error = *count_memory_shortage();
    call->member = NULL;
}

room_member *room_join(room *self, const wire_hello *hello, const client_identity *who, void *connection,
                       uint64_t now_ns, wire_error *error)
{
    self->now_ns = now_ns;
    join_call call = {self, hello, who, connection, error};
    if (room_try(self, join, &call))
        return call.member;
    *error = *count_memory_shortage();
    return NULL;
}
