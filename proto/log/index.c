#include "proto/log/index.h"

#include "proto/base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef enum line_kind {
    LINE_TICK,
    LINE_KEYFRAME,
    LINE_BASE,
    LINE_END,
    LINE_OTHER
} line_kind;

static const char *const kind_types[] = {"tick", "keyframe", "base", "end", NULL};
// How a recorder starts those lines, up to their number.
static const char *const kind_prefixes[] = {
    "{\"type\":\"tick\",\"tick\":", "{\"type\":\"keyframe\",\"tick\":", "{\"type\":\"base\",\"id\":"};

struct log_index {
    line_source *source;
    keyframe_place *places;
    size_t count, capacity;
    source_position base;
    uint64_t last_tick;
    bool ended, complete;
};

log_index *index_create(const line_source *source)
{
    line_source *fork = source_fork(source);
    if (!fork)
        return NULL;
    log_index *index = allocate(1, sizeof *index);
    index->source = fork;
    return index;
}

void index_destroy(log_index *index)
{
    if (!index)
        return;
    source_close(index->source);
    free(index->places);
    free(index);
}

static line_kind classify_by_prefix(const source_line *line, uint64_t *tick)
{
    for (size_t kind = 0; line->whole && kind < COUNT_OF(kind_prefixes); kind++) {
        size_t length = strlen(kind_prefixes[kind]);
        if (line->size > length && memcmp(line->text, kind_prefixes[kind], length) == 0) {
            // The newline stops it.
            const char *digits = line->text + length;
            *tick = *digits >= '0' && *digits <= '9' ? strtoull(digits, NULL, 10) : 0;
            return (line_kind)kind;
        }
    }
    return LINE_OTHER;
}

// For a line that another program has reformatted, or that may be cut short.
static line_kind classify_by_parsing(const source_line *line, uint64_t *tick)
{
    json_error ignored;
    cJSON *object = json_parse(line->text, line->size, &ignored);
    const char *type = cJSON_GetStringValue(json_get(object, "type"));
    int kind = type ? find_word(kind_types, type) : -1;
    json_read_u64(&(json_reader){.root = object, .error = &ignored}, json_get(object, "tick"), tick);
    cJSON_Delete(object);
    return kind < 0 ? LINE_OTHER : (line_kind)kind;
}

static void note_line(log_index *index, const source_line *line, source_position before)
{
    uint64_t tick = 0;
    line_kind kind = classify_by_prefix(line, &tick);
    if (kind == LINE_OTHER && before.line > 0)
        kind = classify_by_parsing(line, &tick);
    if (kind != LINE_OTHER)
        index->complete = kind == LINE_END;
    if (kind == LINE_BASE)
        index->base = before;
    if (kind == LINE_TICK || kind == LINE_KEYFRAME)
        index->last_tick = tick;
    if (kind == LINE_KEYFRAME && (!index->count || tick > index->places[index->count - 1].tick)) {
        index->places = grow_array(index->places, &index->capacity, index->count + 1, sizeof *index->places);
        index->places[index->count++] = (keyframe_place){tick, index->base, before};
    }
}

static void scan_past(log_index *index, uint64_t tick)
{
    while (!index->ended && index->last_tick <= tick) {
        source_position before = source_tell(index->source);
        source_line line;
        json_error ignored;
        index->ended = source_next(index->source, &line, &ignored) != READ_OK ||
                       (!line.whole && source_frame_is_open(index->source));
        if (!index->ended)
            note_line(index, &line, before);
    }
}

bool index_find(log_index *index, uint64_t tick, keyframe_place *place)
{
    scan_past(index, tick);
    size_t count = index->count;
    while (count && index->places[count - 1].tick > tick)
        count--;
    if (count)
        *place = index->places[count - 1];
    return count > 0;
}

uint64_t index_last_tick(log_index *index)
{
    scan_past(index, UINT64_MAX);
    return index->last_tick;
}

bool index_is_complete(log_index *index)
{
    scan_past(index, UINT64_MAX);
    return index->complete && !source_frame_is_open(index->source);
}
