#include "proto/wire/pack.h"

static bool read_steps(const uint64_t *words, int32_t *steps, uint32_t count)
{
    bool fits = true;
    for (uint32_t i = 0; i < count; i++) {
        steps[i] = (int32_t)words[i];
        fits = fits && steps[i] == (int64_t)words[i];
    }
    return fits;
}

static bool read_frame(const uint64_t words[FRAME_WORDS], wire_frame *frame)
{
    *frame =
        (wire_frame){.seq = (uint32_t)words[WORD_SEQ], .tick = words[WORD_TICK], .seen = words[WORD_SEEN]};
    orr_input *input = &frame->input;
    input->buttons = (uint32_t)words[WORD_BUTTONS];
    bool fits =
        read_steps(words + WORD_LOOK, input->look, 2) && read_steps(words + WORD_MOVE, input->move, 2) &&
        read_steps(words + WORD_AIM, input->aim, 3) && read_steps(words + WORD_BRAKE, &input->brake, 1) &&
        read_steps(words + WORD_AXES, input->axes, ORR_AXIS_COUNT);
    input_clamp(input);
    return fits && frame->tick <= JSON_MAX_INTEGER && frame->seen <= JSON_MAX_INTEGER;
}

bool unpack_client_datagram(const uint8_t *bytes, size_t size, uint32_t known_seq, client_datagram *read)
{
    unpacker in = unpacker_of(bytes, size);
    if (unpack_byte(&in) != PACKET_UP)
        return false;
    read->number = unpack_up_to(&in, UINT32_MAX);
    read->got.newest = unpack_varint(&in);
    read->got.missing = unpack_up_to(&in, UINT32_MAX);
    read->delay_ms = unpack_up_to(&in, UINT32_MAX);
    read->snapshot = unpack_varint(&in);
    read->exact = unpack_varint(&in);
    read->frame_count = 0;
    uint64_t words[FRAME_WORDS] = {0};
    for (uint32_t left = unpack_up_to(&in, COMPACT_MAX_FRAMES); left > 0; left--) {
        uint64_t last_seq = words[WORD_SEQ];
        compact_expect_frame(words);
        for (uint32_t changed = unpack_up_to(&in, (1u << FRAME_WORDS) - 1); changed; changed &= changed - 1)
            words[__builtin_ctz(changed)] += unzigzag(unpack_varint(&in));
        if (words[WORD_SEQ] <= last_seq || words[WORD_SEQ] > UINT32_MAX)
            return false;
        if (words[WORD_SEQ] > known_seq && !read_frame(words, &read->frames[read->frame_count++]))
            return false;
    }
    return unpack_is_done(&in) && read->number > 0;
}
