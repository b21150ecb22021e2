// Frames on their way out, as `input` messages or in datagrams.
#include "clients/core/link/internal.h"

#define KEEPALIVE_SECONDS 1.0
// It changes nothing and has no answer.
#define KEEPALIVE "{\"type\":\"view\"}\n"

static const link_frame *frame_at(const frame_queue *queue, uint64_t index)
{
    return &queue->frames[index % LINK_HELD_FRAMES];
}

bool link_send_frame(client_link *self, double now, const link_frame *frame)
{
    frame_queue *queue = &self->now.queue;
    bool is_full = queue->end - queue->first == LINK_HELD_FRAMES;
    if (frame->seq <= queue->newest_seq || (is_full && queue->streamed == queue->first))
        return false;
    if (is_full)
        queue->forgotten_seq = frame_at(queue, queue->first++)->seq;
    queue->frames[queue->end++ % LINK_HELD_FRAMES] = *frame;
    queue->newest_seq = frame->seq;
    self->now.path.framed_at = now;
    return true;
}

void link_note_frame(client_link *self, uint32_t seq)
{
    self->now.queue.newest_seq = self->now.queue.forgotten_seq = seq;
}

void link_frames_acknowledge(frame_queue *queue, uint32_t seq)
{
    if (seq > queue->received_seq)
        queue->received_seq = seq;
    while (queue->first < queue->end && frame_at(queue, queue->first)->seq <= seq)
        queue->first++;
    if (queue->streamed < queue->first)
        queue->streamed = queue->first;
}

bool link_frames_fit(const frame_queue *queue)
{
    return queue->received_seq >= queue->forgotten_seq && queue->end - queue->first <= COMPACT_MAX_FRAMES;
}

// ---- In a datagram --------------------------------------------------------------------------------------

static void widen(uint64_t *words, const int32_t *steps, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        words[i] = (uint64_t)(int64_t)steps[i];
}

static void pack_frame(packer *out, const link_frame *frame, uint64_t last[FRAME_WORDS])
{
    const orr_input *input = &frame->input;
    uint64_t words[FRAME_WORDS] = {[WORD_SEQ] = frame->seq,
                                   [WORD_TICK] = frame->tick,
                                   [WORD_SEEN] = frame->seen,
                                   [WORD_BUTTONS] = input->buttons};
    widen(words + WORD_LOOK, input->look, 2);
    widen(words + WORD_MOVE, input->move, 2);
    widen(words + WORD_AIM, input->aim, 3);
    widen(words + WORD_BRAKE, &input->brake, 1);
    widen(words + WORD_AXES, input->axes, ORR_AXIS_COUNT);
    compact_expect_frame(last);
    uint32_t changed = 0;
    for (uint32_t i = 0; i < FRAME_WORDS; i++)
        changed |= (uint32_t)(words[i] != last[i]) << i;
    pack_varint(out, changed);
    for (uint32_t i = 0; i < FRAME_WORDS; i++)
        if (words[i] != last[i])
            pack_varint(out, zigzag(words[i] - last[i]));
    memcpy(last, words, sizeof words);
}

void link_frames_pack(const frame_queue *queue, packer *out)
{
    uint8_t bytes[COMPACT_MAX_DATAGRAM];
    packer frames = {bytes, out->capacity - out->size - 2};
    uint64_t last[FRAME_WORDS] = {0}, count = 0;
    size_t size = 0;
    while (link_frames_fit(queue) && queue->first + count < queue->end) {
        pack_frame(&frames, frame_at(queue, queue->first + count), last);
        if (frames.size > frames.capacity)
            break;
        size = frames.size;
        count++;
    }
    pack_varint(out, count);
    pack_bytes(out, bytes, size);
}

// ---- On the stream --------------------------------------------------------------------------------------

static void put(packer *out, const char *text)
{
    pack_bytes(out, text, strlen(text));
}

static void put_whole(packer *out, const char *before, uint64_t value)
{
    uint64_t unit = 1;
    while (value / unit >= 10)
        unit *= 10;
    for (put(out, before); unit > 0; unit /= 10)
        pack_byte(out, '0' + value / unit % 10);
}

// Written from integers, so that it is exact and the locale has no say.
static void put_steps(packer *out, const char *before, int32_t steps, uint32_t unit)
{
    uint32_t size = steps < 0 ? 0 - (uint32_t)steps : (uint32_t)steps;
    put(out, before);
    put_whole(out, steps < 0 ? "-" : "", size / unit);
    if ((size %= unit) > 0)
        put(out, ".");
    for (; size > 0; size %= unit)
        pack_byte(out, '0' + size / (unit /= 10));
}

static void put_list(packer *out, const char *opening, const int32_t *steps, uint32_t count, uint32_t unit)
{
    int32_t any = 0;
    for (uint32_t i = 0; i < count; i++)
        any |= steps[i];
    for (uint32_t i = 0; any && i < count; i++)
        put_steps(out, i ? "," : opening, steps[i], unit);
    put(out, any ? "]" : "");
}

static void put_buttons(packer *out, uint32_t held)
{
    put(out, held & ORR_BUTTON_JUMP ? ",\"jump\":true" : "");
    put(out, held & ORR_BUTTON_INTERACT ? ",\"interact\":true" : "");
    put(out, held & ORR_BUTTON_HANDBRAKE ? ",\"handbrake\":true" : "");
    bool any = false;
    for (uint32_t i = 0; i < ORR_GAME_BUTTON_COUNT; i++) {
        if (!(held >> (ORR_FIRST_GAME_BUTTON_BIT + i) & 1))
            continue;
        put_whole(out, any ? "," : ",\"buttons\":[", i);
        any = true;
    }
    put(out, any ? "]" : "");
}

static void put_frame(packer *out, const link_frame *frame)
{
    const orr_input *input = &frame->input;
    put_whole(out, "{\"type\":\"input\",\"seq\":", frame->seq);
    if (frame->tick)
        put_whole(out, ",\"tick\":", frame->tick);
    if (frame->seen)
        put_whole(out, ",\"seen\":", frame->seen);
    put_list(out, ",\"move\":[", input->move, 2, ORR_MOVE_STEPS);
    put_list(out, ",\"look\":[", input->look, 2, ORR_LOOK_STEPS);
    put_list(out, ",\"aim\":[", input->aim, 3, ORR_LOOK_STEPS);
    put_list(out, ",\"axes\":[", input->axes, ORR_AXIS_COUNT, ORR_MOVE_STEPS);
    if (input->brake)
        put_steps(out, ",\"brake\":", input->brake, ORR_MOVE_STEPS);
    put_buttons(out, input->buttons);
    put(out, "}\n");
}

// On leaving datagrams it sends all that is unacknowledged. The server skips what it has.
const char *link_next_message(client_link *self, double now, size_t *size)
{
    frame_queue *queue = &self->now.queue;
    packer out = {self->output, sizeof self->output};
    bool by_datagram = link_path_check(self, now);
    if (!by_datagram && queue->streamed < queue->end)
        put_frame(&out, frame_at(queue, queue->streamed++));
    else if (by_datagram && now >= self->now.said_at + KEEPALIVE_SECONDS)
        put(&out, KEEPALIVE);
    else
        return NULL;
    self->now.said_at = now;
    *size = out.size;
    pack_byte(&out, 0);
    return (const char *)self->output;
}
