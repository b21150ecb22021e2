#include "server/room/internal.h"

#include <openssl/evp.h>

#define BASE64_GROUPS 1024
// The most that a transport adds to a message.
#define MAX_FRAMING_BYTES 10

json_writer *message_begin(room *room, const char *type)
{
    room->out.size = 0;
    json_begin_object(&room->out, NULL);
    json_string(&room->out, "type", type);
    return &room->out;
}

void message_end(room *room)
{
    json_end_object(&room->out);
}

void message_base64(json_writer *out, const char *key, const uint8_t *bytes, size_t size)
{
    unsigned char text[4 * BASE64_GROUPS + 1];
    const size_t most = (size_t)3 * BASE64_GROUPS;
    json_raw(out, key, "\"");
    for (size_t done = 0; done < size; done += most) {
        int length = EVP_EncodeBlock(text, bytes + done, (int)(size - done < most ? size - done : most));
        json_append(out, (const char *)text, (size_t)length);
    }
    json_append(out, "\"", 1);
}

static size_t member_pending(const room *room, const room_member *member)
{
    return room->def.transport->pending(member->session.connection);
}

bool member_has_room(const room *room, const room_member *member)
{
    return member->presence == CONNECTED &&
           member_pending(room, member) <= room->def.options.max_pending_bytes / 2;
}

bool member_is_congested(const room *room, const room_member *member)
{
    const session *link = &member->session;
    return member_pending(room, member) > (link->batch == room->batch ? link->batch_bytes : 0);
}

static void transmit(room *room, session *link, const char *text, size_t size)
{
    if (link->batch != room->batch)
        link->batch_bytes = 0;
    link->batch = room->batch;
    link->batch_bytes += size + MAX_FRAMING_BYTES;
    if (size > link->largest_message)
        link->largest_message = size;
    room->def.transport->send(link->connection, text, size);
}

void member_send(room *room, room_member *member)
{
    if (member->presence != CONNECTED)
        return;
    // A welcome or a snapshot of a whole world may alone be larger than the limit.
    if (member_pending(room, member) > room->def.options.max_pending_bytes + member->session.largest_message)
        member_cut_off(room, member, "too_slow", "too much is waiting to be sent to this client");
    else
        transmit(room, &member->session, room->out.text, room->out.size);
}

void member_send_error(room *room, room_member *member, const wire_error *error, bool fatal)
{
    char text[WIRE_MAX_ERROR_BYTES];
    size_t size = wire_format_error(text, error, fatal);
    if (fatal) {
        transmit(room, &member->session, text, size);
        return;
    }
    room->out.size = 0;
    json_append(&room->out, text, size);
    member_send(room, member);
}
