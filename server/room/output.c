#include "proto/base/digest.h"
#include "server/room/internal.h"

#define BASE64_GROUPS 1024

json_writer *message_begin(room *self, const char *type)
{
    self->out.size = 0;
    splices_clear(&self->splices);
    json_begin_object(&self->out, NULL);
    json_string(&self->out, "type", type);
    return &self->out;
}

void message_end(room *self)
{
    json_end_object(&self->out);
}

void message_base64(json_writer *out, const char *key, const uint8_t *bytes, size_t size)
{
    char text[4 * BASE64_GROUPS + 1];
    const size_t most = (size_t)3 * BASE64_GROUPS;
    json_raw(out, key, "\"");
    for (size_t done = 0; done < size; done += most)
        json_append(out, text, base64_write(text, bytes + done, size - done < most ? size - done : most));
    json_append(out, "\"", 1);
}

static size_t member_pending(const room *self, const room_member *member)
{
    return self->def.transport->pending(member->session.connection);
}

bool member_has_room(const room *self, const room_member *member)
{
    return member->presence == CONNECTED &&
           member_pending(self, member) <= self->def.options.max_pending_bytes / 2;
}

bool member_is_congested(const room *self, const room_member *member)
{
    return member_pending(self, member) > 0;
}

static void transmit(room *self, session *link, const char *text, size_t size, const splice_list *splices)
{
    if (size + splices->bytes > link->largest_message)
        link->largest_message = size + splices->bytes;
    self->def.transport->send(link->connection, text, size, splices);
}

void member_send(room *self, room_member *member)
{
    if (member->presence != CONNECTED)
        return;
    // A welcome or a snapshot of a whole world may alone be larger than the limit.
    if (member_pending(self, member) > self->def.options.max_pending_bytes + member->session.largest_message)
        member_cut_off(self, member, "too_slow", "too much is waiting to be sent to this client");
    else
        transmit(self, &member->session, self->out.text, self->out.size, &self->splices);
}

void member_send_error(room *self, room_member *member, const wire_error *error, bool fatal)
{
    char text[WIRE_MAX_ERROR_BYTES];
    size_t size = wire_format_error(text, error, fatal);
    if (fatal) {
        transmit(self, &member->session, text, size, &(splice_list){0});
        return;
    }
    self->out.size = 0;
    splices_clear(&self->splices);
    json_append(&self->out, text, size);
    member_send(self, member);
}
