#include "clients/core/compact/decoder.h"

#include <stdlib.h>

void *compact_append(compact_buffer *buffer, size_t size)
{
    if (size > COMPACT_MAX_HELD_BYTES || buffer->size > COMPACT_MAX_HELD_BYTES)
        return NULL;
    if (buffer->size + size >= buffer->capacity) {
        size_t capacity = 2 * (buffer->size + size) + 64;
        uint8_t *bytes = realloc(buffer->bytes, capacity);
        if (!bytes)
            return NULL;
        buffer->bytes = bytes;
        buffer->capacity = capacity;
    }
    buffer->size += size;
    return buffer->bytes + buffer->size - size;
}

compact_result compact_history_begin(compact_history *past, unpacker *in, compact_step *step)
{
    static const compact_state nothing;
    uint64_t number = unpack_varint(in), back = unpack_up_to(in, COMPACT_WINDOW - 1);
    if (in->failed || back >= number)
        return COMPACT_MALFORMED;
    if (number <= past->newest)
        return COMPACT_OLD;
    *step = (compact_step){back ? NULL : &nothing, &past->states[past->count], COMPACT_MAX_HELD_BYTES};
    for (const compact_state *held = past->states; held < step->next; held++) {
        size_t size = held->items.size + held->data.size;
        step->allowance -= size < step->allowance ? size : step->allowance;
        if (held->number == number - back)
            step->base = held;
    }
    step->next->number = number;
    step->next->items.size = step->next->data.size = 0;
    return step->base ? COMPACT_DECODED : COMPACT_NO_BASELINE;
}

// The server never goes back to an older baseline, nor out of the window.
void compact_history_keep(compact_history *past, const compact_step *step)
{
    uint64_t baseline = step->base->number;
    past->newest = step->next->number;
    past->count++;
    while (past->states[0].number < baseline || past->newest - past->states[0].number >= COMPACT_WINDOW) {
        compact_state spare = past->states[0];
        memmove(past->states, past->states + 1, --past->count * sizeof spare);
        past->states[past->count] = spare;
    }
}

void compact_history_free(compact_history *past)
{
    for (uint32_t i = 0; i <= COMPACT_WINDOW; i++) {
        free(past->states[i].items.bytes);
        free(past->states[i].data.bytes);
    }
}

static int digit_value(char c)
{
    return c >= 'a'   ? (c <= 'z' ? c - 'a' + 26 : -1)
           : c >= 'A' ? (c <= 'Z' ? c - 'A' : -1)
           : c >= '0' ? (c <= '9' ? c - '0' + 52 : -1)
           : c == '+' ? 62
           : c == '/' ? 63
                      : -1;
}

bool compact_read_base64(compact_buffer *bytes, const char *text, size_t length)
{
    if (length % 4 != 0)
        return false;
    for (int i = 0; i < 2 && length > 0 && text[length - 1] == '='; i++)
        length--;
    bytes->size = 0;
    uint8_t *out = compact_append(bytes, length / 4 * 3 + length % 4 * 3 / 4);
    uint32_t bits = 0, count = 0;
    for (size_t i = 0; out && i < length; i++) {
        int value = digit_value(text[i]);
        if (value < 0)
            return false;
        bits = bits << 6 | (uint32_t)value;
        count += 6;
        if (count >= 8)
            *out++ = (uint8_t)(bits >> (count -= 8));
    }
    return out != NULL;
}
