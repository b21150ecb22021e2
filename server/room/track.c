#include "server/room/track.h"

#include "proto/base/memory.h"

#include <stdlib.h>

#define FIRST_CAPACITY 4 // enough for a client on a stream

void track_free(track *rows)
{
    if (rows)
        free(rows->ticks);
    free(rows);
}

static int64_t *version_at(const track *rows, uint32_t age)
{
    return rows->versions + (size_t)((rows->newest - age) & (rows->capacity - 1)) * rows->row_size;
}

static void resize(track *rows, uint32_t capacity)
{
    size_t size = rows->row_size;
    uint64_t *ticks = reallocate(NULL, capacity * (size + 1), sizeof *ticks);
    int64_t *versions = (int64_t *)ticks + capacity;
    for (uint32_t age = 0, at = rows->count - 1; age < rows->count; age++, at--) {
        ticks[at] = rows->ticks[(rows->newest - age) & (rows->capacity - 1)];
        memcpy(versions + at * size, version_at(rows, age), size * sizeof *versions);
    }
    free(rows->ticks);
    rows->ticks = ticks;
    rows->versions = versions;
    rows->capacity = capacity;
    rows->newest = rows->count - 1;
}

void track_read(track *rows, const orr_world *world, orr_id id, uint64_t tick)
{
    wire_row row;
    wire_read_row(world, id, &row);
    rows->read_at = tick;
    rows->record_count = 0;
    size_t size = row.count * sizeof *row.values;
    if (rows->count == 0 || rows->layout != row.layout) {
        rows->count = 0;
        rows->layout = row.layout;
        rows->row_size = row.count;
        rows->camera_size = row.camera_count;
        resize(rows, rows->capacity ? rows->capacity : FIRST_CAPACITY);
    } else if (memcmp(version_at(rows, 0), row.values, size) == 0) {
        return;
    }
    rows->newest++;
    rows->count += rows->count < rows->capacity;
    rows->changed_at = tick;
    rows->ticks[rows->newest & (rows->capacity - 1)] = tick;
    memcpy(version_at(rows, 0), row.values, size);
}

const int64_t *track_find(track *rows, uint64_t tick)
{
    for (uint32_t age = 0; age < rows->count; age++)
        if (rows->ticks[(rows->newest - age) & (rows->capacity - 1)] <= tick)
            return version_at(rows, age);
    if (rows->count == rows->capacity && rows->capacity < COMPACT_WINDOW)
        resize(rows, 2 * rows->capacity);
    return NULL;
}
