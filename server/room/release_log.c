#include "server/room/release_log.h"

#include "proto/base/memory.h"
#include "proto/wire/encode.h"

#include <stdlib.h>

#define HELD_RELEASES 16384

void release_log_free(release_log *log)
{
    for (uint64_t i = log->first; i < log->end; i++)
        free(log->ring[i % HELD_RELEASES].text);
    free(log->ring);
}

static void append(release_log *log, logged_release release)
{
    if (log->end - log->first == HELD_RELEASES)
        free(log->ring[log->first++ % HELD_RELEASES].text);
    log->ring[log->end++ % HELD_RELEASES] = release;
}

void release_log_add(release_log *log, const match *game)
{
    const match_record *record = match_last_record(game);
    json_writer text = {0};
    FREE_ON_UNWIND(text.text);
    for (uint32_t i = 0; log->is_wanted && i < record->release_count; i++) {
        const match_event *release = &record->releases[i];
        if (log->end < HELD_RELEASES)
            log->ring = grow_array(log->ring, &log->capacity, (size_t)log->end + 1, sizeof *log->ring);
        text.size = 0;
        encode_event(&text, game, release, ENCODE_WIRE);
        append(log, (logged_release){release->seq, release->what.entity, copy_text(json_text(&text))});
    }
    json_writer_free(&text);
}

const logged_release *release_log_at(const release_log *log, uint64_t index)
{
    return index >= log->first && index < log->end ? &log->ring[index % HELD_RELEASES] : NULL;
}

uint64_t release_log_find(const release_log *log, uint64_t seq)
{
    uint64_t index = log->end;
    while (index > log->first && release_log_at(log, index - 1)->seq >= seq)
        index--;
    return index;
}
