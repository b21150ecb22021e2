#include "server/room/track.h"

#include "proto/base/memory.h"

#include <stdlib.h>

#define FIRST_CAPACITY 4 // enough for a client on a stream

void track_free(track *rows)
{
    if (rows)
        free(rows->versions);
    free(rows);
}

static int64_t *version_at(const track *rows, uint32_t age)
{
    return rows->versions + (size_t)((rows->newest - age) & (rows->capacity - 1)) * (rows->row_size + 1);
}

static void resize(track *rows, uint32_t capacity)
{
    size_t stride = rows->row_size + 1;
    int64_t *versions = reallocate(NULL, capacity * stride, sizeof *versions);
    for (uint32_t age = 0; age < rows->count; age++)
        memcpy(versions + (rows->count - 1 - age) * stride, version_at(rows, age), stride * sizeof *versions);
    free(rows->versions);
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
    } else if (memcmp(version_at(rows, 0) + 1, row.values, size) == 0) {
        return;
    }
    rows->newest++;
    rows->count += rows->count < rows->capacity;
    rows->changed_at = tick;
    version_at(rows, 0)[0] = (int64_t)tick;
    memcpy(version_at(rows, 0) + 1, row.values, size);
}

const int64_t *track_find(track *rows, uint64_t tick)
{
    for (uint32_t age = 0; age < rows->count; age++)
        if ((uint64_t)version_at(rows, age)[0] <= tick)
            return version_at(rows, age) + 1;
    if (rows->count == rows->capacity && rows->capacity < COMPACT_WINDOW)
        resize(rows, 2 * rows->capacity);
    return NULL;
}
