#include "server/net/shared_output.h"

void shared_output_add(shared_output *shared, const splice_list *splices, size_t offset)
{
    for (size_t i = 0; i < splices->count; i++)
        splices_add(&shared->parts, shared->own_written + offset + splices->items[i].at,
                    splices->items[i].text);
}

size_t shared_output_front(const shared_output *shared, const byte_queue *own, struct iovec *pieces,
                           size_t capacity)
{
    size_t count = 0, listed = 0, i = shared->first;
    for (; i < shared->parts.count && count + 3 <= capacity; i++) {
        const shared_part *part = &shared->parts.items[i];
        size_t at = part->at - shared->own_written;
        pieces[count++] = (struct iovec){byte_queue_front(own) + listed, at - listed};
        pieces[count++] = (struct iovec){(char *)part->text.bytes, part->text.size};
        listed = at;
    }
    if (i == shared->parts.count)
        pieces[count++] = (struct iovec){byte_queue_front(own) + listed, own->size - listed};
    return count;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

// A reader that never quite catches up must not make the list grow for ever.
static void forget_written(shared_output *shared)
{
    splice_list *parts = &shared->parts;
    for (size_t i = shared->first; i < parts->count; i++) {
        parts->items[i - shared->first] = parts->items[i];
        parts->items[i - shared->first].at -= shared->own_written;
    }
    parts->count -= shared->first;
    shared->first = shared->own_written = 0;
    if (parts->count == 0)
        splices_free(parts);
}

void shared_output_drop(shared_output *shared, byte_queue *own, size_t size)
{
    while (size > 0 && shared->first < shared->parts.count) {
        shared_part *part = &shared->parts.items[shared->first];
        size_t before = smaller(size, part->at - shared->own_written);
        size_t inside = smaller(size - before, part->text.size);
        byte_queue_drop(own, before);
        shared->own_written += before;
        part->text = shared_slice(part->text, inside, part->text.size - inside);
        shared->parts.bytes -= inside;
        size -= before + inside;
        if (part->text.size == 0)
            shared_release(&shared->parts.items[shared->first++].text);
    }
    byte_queue_drop(own, size);
    if (2 * shared->first > shared->parts.count)
        forget_written(shared);
}
