// Saved worlds for predicting clients, which go out in parts as fast as each of them reads. A client that
// follows the scenery gets the level's image, unless it has that, and from then on only changes. For any
// other, one image of the present serves all who asked before it was made.
#include "proto/base/digest.h"
#include "proto/wire/splice.h"
#include "server/ops/counters.h"
#include "server/room/internal.h"

#include <stdlib.h>
#include <string.h>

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
    shared_text parts[]; // as base64
} room_image;

static size_t count_parts(size_t size)
{
    return (size + PART_BYTES - 1) / PART_BYTES;
}

static size_t part_size(size_t size, size_t part)
{
    return size - part * PART_BYTES < PART_BYTES ? size - part * PART_BYTES : PART_BYTES;
}

static shared_text level_part(const level *base, size_t part)
{
    return shared_slice(base->image, part * BASE64_LENGTH(PART_BYTES),
                        BASE64_LENGTH(part_size(base->image_size, part)));
}

static void free_image(void *argument)
{
    room_image *image = argument;
    for (size_t i = 0; i < count_parts(image->size); i++)
        shared_release(&image->parts[i]);
    free(image);
}

void image_request(room *self, room_member *member, const wire_digest *held)
{
    image_transfer *transfer = &member->session.transfer;
    transfer->wanted = !held->given                                          ? WANTS_PRESENT
                       : strcmp(held->text, self->changes.base->digest) != 0 ? WANTS_LEVEL
                                                                             : WANTS_SCENERY;
    member->session.last_wish = transfer->wanted;
    transfer->wanted_after = self->images.made;
    room_schedule_housekeeping(self, self->now_ns);
}

void image_cancel(room *self, room_member *member)
{
    room_image *image = member->session.transfer.image;
    member->session.transfer.image = NULL;
    member->session.transfer.sending = false;
    if (!image || --image->readers > 0)
        return;
    room_image **link = &self->images.newest;
    while (*link != image)
        link = &(*link)->older;
    *link = image->older;
    free_image(image);
}

void image_restart(room *self, room_member *member)
{
    image_cancel(self, member);
    member->session.transfer = (image_transfer){0};
    if (member->session.last_wish)
        image_request(self, member, &(wire_digest){.given = member->session.last_wish != WANTS_PRESENT});
}

static bool may_make_image(const room *self)
{
    uint32_t count = 0;
    for (const room_image *image = self->images.newest; image; image = image->older)
        count++;
    return count < MAX_IMAGES && self->now_ns >= self->images.next_ns;
}

// The level's meshes come early in an image, so most of a large one is the level's own parts.
static shared_text encode_part(const level *base, const uint8_t *bytes, size_t size, size_t part)
{
    shared_text own = shared_base64(bytes + part * PART_BYTES, part_size(size, part));
    shared_text usual = part < count_parts(base->image_size) ? level_part(base, part) : (shared_text){0};
    if (!usual.bytes || own.size != usual.size || memcmp(own.bytes, usual.bytes, own.size) != 0)
        return own;
    shared_release(&own);
    return shared_retain(usual);
}

static void make_image(void *argument)
{
    room *self = argument;
    image_store *store = &self->images;
    size_t size = orr_save_public_image(self->world, NULL, 0);
    uint8_t *bytes = reallocate(NULL, size + 1, 1);
    FREE_ON_UNWIND(bytes);
    if (size == 0 || orr_save_public_image(self->world, bytes, size) != size)
        out_of_memory();
    room_image *image = allocate(1, sizeof *image + count_parts(size) * sizeof *image->parts);
    *image =
        (room_image){.older = store->newest, .number = ++store->made, .tick = self->stats.tick, .size = size};
    ON_UNWIND(free_image, image);
    for (size_t i = 0; i < count_parts(size); i++)
        image->parts[i] = encode_part(self->changes.base, bytes, size, i);
    free(bytes);
    store->newest = image;
    store->next_ns = self->now_ns + ROOM_INTERVAL_NS;
}

static void try_to_start(room *self, room_member *member)
{
    image_transfer *transfer = &member->session.transfer;
    if (!transfer->wanted || transfer->sending || self->now_ns < transfer->not_before_ns)
        return;
    bool present = transfer->wanted == WANTS_PRESENT;
    if (present && (!self->images.newest || self->images.newest->number <= transfer->wanted_after)) {
        if (!may_make_image(self))
            return;
        if (!memory_try(make_image, self)) {
            const wire_error *error = count_memory_shortage();
            member_cut_off(self, member, error->code, error->message);
            return;
        }
    }
    *transfer = (image_transfer){
        .sending = true,
        .image = present ? self->images.newest : NULL,
        .part = transfer->wanted == WANTS_SCENERY ? count_parts(self->changes.base->image_size) : 0,
        .not_before_ns = self->now_ns + MEMBER_INTERVAL_NS,
        .moved_ns = self->now_ns,
    };
    if (present)
        transfer->image->readers++;
}

static void write_data(room *self, shared_text base64)
{
    json_raw(&self->out, "data", "\"");
    json_share(&self->out, &self->splices, base64);
    json_append(&self->out, "\"", 1);
    message_end(self);
}

void scenery_send(room *self, room_member *member, bool from_level)
{
    image_transfer *transfer = &member->session.transfer;
    level_changes_follow(&self->changes);
    json_writer *out = message_begin(self, "scenery");
    json_uint(out, "tick", self->stats.tick);
    if (from_level)
        json_string(out, "level", self->changes.base->digest);
    write_data(self, level_patch(&self->changes, from_level ? 0 : transfer->scenery_seq));
    transfer->follows_scenery = true;
    transfer->scenery_seq = self->changes.scenery_seq;
    if (member->session.channel)
        member->session.channel->marks.scenery++;
    member_send(self, member);
    channel_mark(self, member);
}

static void send_part(room *self, room_member *member)
{
    image_transfer *transfer = &member->session.transfer;
    const room_image *image = transfer->image;
    const level *base = self->changes.base;
    size_t size = image ? image->size : base->image_size, part = transfer->part++;
    transfer->moved_ns = self->now_ns;
    if (part == count_parts(size)) {
        transfer->sending = false;
        scenery_send(self, member, true);
        return;
    }
    json_writer *out = message_begin(self, "image");
    json_uint(out, "tick", image ? image->tick : 0);
    if (!image)
        json_string(out, "level", base->digest);
    json_uint(out, "size", size);
    json_uint(out, "offset", part * PART_BYTES);
    write_data(self, image ? image->parts[part] : level_part(base, part));
    if (image && transfer->part == count_parts(size))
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
    for (int i = 0; i < PARTS_AT_ONCE && transfer->sending; i++)
        if (i == 0 || member_has_room(self, member))
            send_part(self, member);
}

void images_send(room *self)
{
    // All start before any can finish, which would free the image.
    for (size_t i = 0; i < self->member_count; i++)
        try_to_start(self, self->members[i]);
    for (size_t i = 0; i < self->member_count; i++) {
        const image_transfer *transfer = &self->members[i]->session.transfer;
        if (transfer->sending)
            send_parts(self, self->members[i]);
        if (transfer->sending || transfer->wanted)
            room_schedule_housekeeping(self, self->now_ns + RETRY_NS);
    }
}
