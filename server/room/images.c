// Saved worlds for predicting clients. One image serves all who asked before it was made, and goes out in
// parts as fast as each of them reads.
#include "server/room/internal.h"

#include <stdlib.h>

#define PART_BYTES ((size_t)48 << 10)
#define PARTS_AT_ONCE 4
#define MAX_IMAGES 4
#define ROOM_INTERVAL_NS (NS_PER_SECOND / 4)
#define MEMBER_INTERVAL_NS NS_PER_SECOND
// A reader that stops would keep one of the few images alive, and so hold up others.
#define MAX_STALL_NS ((uint64_t)10 * NS_PER_SECOND)

typedef struct room_image {
    struct room_image *older;
    uint64_t number, tick;
    uint32_t readers;
    size_t size;
    uint8_t bytes[];
} room_image;

void image_request(room *self, room_member *member)
{
    member->session.transfer.wanted = true;
    member->session.transfer.wanted_after = self->images.made;
    room_schedule_housekeeping(self, self->now_ns);
}

void image_cancel(room *self, room_member *member)
{
    room_image *image = member->session.transfer.image;
    member->session.transfer.image = NULL;
    if (!image || --image->readers > 0)
        return;
    room_image **link = &self->images.newest;
    while (*link != image)
        link = &(*link)->older;
    *link = image->older;
    free(image);
}

static bool may_make_image(const room *self)
{
    uint32_t count = 0;
    for (const room_image *image = self->images.newest; image; image = image->older)
        count++;
    return count < MAX_IMAGES && self->now_ns >= self->images.next_ns;
}

static void make_image(room *self)
{
    image_store *store = &self->images;
    size_t size = orr_save_image(self->world, NULL, 0);
    room_image *image = allocate(1, sizeof *image + size);
    *image =
        (room_image){.older = store->newest, .number = ++store->made, .tick = self->stats.tick, .size = size};
    orr_save_image(self->world, image->bytes, size);
    store->newest = image;
    store->next_ns = self->now_ns + ROOM_INTERVAL_NS;
}

static void try_to_start(room *self, image_transfer *transfer)
{
    if (!transfer->wanted || transfer->image || self->now_ns < transfer->not_before_ns)
        return;
    if (!self->images.newest || self->images.newest->number <= transfer->wanted_after) {
        if (!may_make_image(self))
            return;
        make_image(self);
    }
    *transfer = (image_transfer){
        .image = self->images.newest,
        .not_before_ns = self->now_ns + MEMBER_INTERVAL_NS,
        .moved_ns = self->now_ns,
    };
    transfer->image->readers++;
}

static void send_part(room *self, room_member *member)
{
    image_transfer *transfer = &member->session.transfer;
    const room_image *image = transfer->image;
    size_t left = image->size - transfer->offset, size = left < PART_BYTES ? left : PART_BYTES;
    json_writer *out = message_begin(self, "image");
    json_uint(out, "tick", image->tick);
    json_uint(out, "size", image->size);
    json_uint(out, "offset", transfer->offset);
    message_base64(out, "data", image->bytes + transfer->offset, size);
    message_end(self);
    transfer->offset += size;
    transfer->moved_ns = self->now_ns;
    if (size == left)
        image_cancel(self, member);
    member_send(self, member);
}

static void send_parts(room *self, room_member *member)
{
    const image_transfer *transfer = &member->session.transfer;
    if (member_is_congested(self, member)) {
        if (self->now_ns - transfer->moved_ns > MAX_STALL_NS)
            member_cut_off(self, member, "too_slow",
                           "this client stopped reading the image that it asked for");
        return;
    }
    for (int i = 0; i < PARTS_AT_ONCE && transfer->image; i++)
        if (i == 0 || member_has_room(self, member))
            send_part(self, member);
}

void images_send(room *self)
{
    // All start before any can finish, which would free the image.
    for (size_t i = 0; i < self->member_count; i++)
        try_to_start(self, &self->members[i]->session.transfer);
    for (size_t i = 0; i < self->member_count; i++) {
        const image_transfer *transfer = &self->members[i]->session.transfer;
        if (transfer->image)
            send_parts(self, self->members[i]);
        if (transfer->image || transfer->wanted)
            room_schedule_housekeeping(self, self->now_ns + RETRY_NS);
    }
}
