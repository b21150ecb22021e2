#include "proto/log/index.h"

#include "proto/log/tree.h"

#include <stdlib.h>
#include <string.h>

// Of the newest `events` lines: more than a room holds.
#define KEPT_EVENT_BYTES (8u << 20)
// Reading on is quicker than a seek.
#define NEAR_BYTES (256u << 10)

typedef enum line_kind {
    LINE_TICK,
    LINE_KEYFRAME,
    LINE_BASE,
    LINE_MESH,
    LINE_WAITING,
    LINE_EVENTS,
    LINE_END,
    LINE_OTHER
} line_kind;

// A recorder starts each line with its type and one number.
#define KIND(type, key)                                                                                      \
    {                                                                                                        \
        type, key, "{\"type\":\"" type "\",\"" key "\":"                                                     \
    }
static const struct {
    const char *type, *key, *prefix;
} kinds[LINE_OTHER] = {KIND("tick", "tick"), KIND("keyframe", "tick"), KIND("base", "id"),
                       KIND("mesh", "slot"), KIND("waiting", "due"),   KIND("events", "first_seq"),
                       KIND("end", "tick")};

// By rising line.
typedef struct line_list {
    indexed_line *lines;
    size_t count, capacity;
} line_list;

struct log_index {
    line_source *source;
    line_source *lookup; // for index_read_line, or NULL
    keyframe_place *places;
    size_t count, capacity;
    line_list meshes, waiting, events;
    uint64_t event_bytes;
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
    source_close(index->lookup);
    free(index->places);
    free(index->meshes.lines);
    free(index->waiting.lines);
    free(index->events.lines);
    free(index);
}

// ---- Scanning -------------------------------------------------------------------------------------------

// The newline stops it.
static uint64_t read_digits(const char *text)
{
    return *text >= '0' && *text <= '9' ? strtoull(text, NULL, 10) : 0;
}

static line_kind classify_by_prefix(const source_line *line, uint64_t *number)
{
    for (size_t kind = 0; line->whole && kind < LINE_END; kind++) {
        size_t length = strlen(kinds[kind].prefix);
        if (line->size > length && memcmp(line->text, kinds[kind].prefix, length) == 0) {
            *number = read_digits(line->text + length);
            return (line_kind)kind;
        }
    }
    return LINE_OTHER;
}

// For a line that another program has reformatted, or that may be cut short.
static line_kind classify_by_parsing(const source_line *line, uint64_t *number)
{
    json_error ignored;
    cJSON *object = parse_line(line->text, line->size, &ignored);
    const char *type = cJSON_GetStringValue(json_get(object, "type"));
    line_kind kind = type ? 0 : LINE_OTHER;
    while (kind < LINE_OTHER && strcmp(kinds[kind].type, type) != 0)
        kind++;
    if (kind != LINE_OTHER)
        json_read_u64(&(json_reader){.root = object, .error = &ignored}, json_get(object, kinds[kind].key),
                      number);
    cJSON_Delete(object);
    return kind;
}

static void list_add(line_list *list, source_position before, uint64_t number)
{
    list->lines = grow_array(list->lines, &list->capacity, list->count + 1, sizeof *list->lines);
    list->lines[list->count++] = (indexed_line){before, number};
}

static void drop_past_commands(log_index *index, uint64_t tick)
{
    size_t kept = 0;
    for (size_t i = 0; i < index->waiting.count; i++)
        if (index->waiting.lines[i].number > tick)
            index->waiting.lines[kept++] = index->waiting.lines[i];
    index->waiting.count = kept;
}

// With the meshes that it names, whose size is its last member.
static uint64_t full_size(const source_line *line)
{
    static const char key[] = "\"mesh_bytes\":";
    size_t tail = line->size < 2 * sizeof key ? line->size : 2 * sizeof key;
    const char *found = line->whole ? memmem(line->text + line->size - tail, tail, key, strlen(key)) : NULL;
    return line->size + (found ? (uint32_t)read_digits(found + strlen(key)) : 0);
}

static void drop_old_events(log_index *index)
{
    line_list *list = &index->events;
    size_t old = 0;
    while (old < list->count && index->event_bytes - list->lines[old].number >= KEPT_EVENT_BYTES)
        index->event_bytes -= list->lines[old++].number;
    list->count -= old;
    if (old)
        memmove(list->lines, list->lines + old, list->count * sizeof *list->lines);
}

static void note_line(log_index *index, const source_line *line, source_position before)
{
    uint64_t number = 0;
    line_kind kind = classify_by_prefix(line, &number);
    if (kind == LINE_OTHER && before.line > 0)
        kind = classify_by_parsing(line, &number);
    if (kind != LINE_OTHER)
        index->complete = kind == LINE_END;
    if (kind == LINE_BASE)
        index->base = before;
    if (kind == LINE_MESH || kind == LINE_WAITING)
        list_add(kind == LINE_MESH ? &index->meshes : &index->waiting, before, number);
    if (kind == LINE_EVENTS) {
        list_add(&index->events, before, full_size(line));
        index->event_bytes += full_size(line);
    }
    if (kind == LINE_TICK || kind == LINE_KEYFRAME)
        index->last_tick = number;
    if (kind == LINE_KEYFRAME && (!index->count || number > index->places[index->count - 1].tick)) {
        index->places = grow_array(index->places, &index->capacity, index->count + 1, sizeof *index->places);
        index->places[index->count++] = (keyframe_place){number, index->base, before};
        drop_past_commands(index, number);
        drop_old_events(index);
    }
}

static void scan_line(log_index *index)
{
    source_position before = source_tell(index->source);
    source_line line;
    json_error ignored;
    index->ended = source_next(index->source, &line, &ignored) != READ_OK ||
                   (!line.whole && source_frame_is_open(index->source));
    if (!index->ended)
        note_line(index, &line, before);
}

static void scan_past(log_index *index, uint64_t tick)
{
    while (!index->ended && index->last_tick <= tick)
        scan_line(index);
}

// ---- Looking up -----------------------------------------------------------------------------------------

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

bool index_find_mesh(log_index *index, uint32_t slot, uint64_t line, source_position *place)
{
    while (!index->ended && source_tell(index->source).line < line)
        scan_line(index);
    const indexed_line *meshes = index->meshes.lines;
    size_t count = 0;
    for (size_t end = index->meshes.count; count < end;) {
        size_t middle = count + (end - count) / 2;
        if (meshes[middle].before.line + 1 < line)
            count = middle + 1;
        else
            end = middle;
    }
    while (count && meshes[count - 1].number != slot)
        count--;
    if (count)
        *place = meshes[count - 1].before;
    return count > 0;
}

const indexed_line *index_waiting_lines(log_index *index, size_t *count)
{
    scan_past(index, UINT64_MAX);
    *count = index->waiting.count;
    return index->waiting.lines;
}

const indexed_line *index_event_lines(log_index *index, size_t *count)
{
    scan_past(index, UINT64_MAX);
    drop_old_events(index);
    *count = index->events.count;
    return index->events.lines;
}

// A seek in a compressed log starts again from the beginning of a frame.
static bool is_near(const line_source *source, source_position place)
{
    source_position here = source_tell(source);
    return here.line <= place.line && (place.offset - here.offset < NEAR_BYTES ||
                                       (source_is_compressed(source) && place.frame_offset <= here.offset));
}

cJSON *index_read_line(log_index *index, source_position place, json_error *error)
{
    if (!index->lookup)
        index->lookup = source_fork(index->source);
    if (index->lookup && !is_near(index->lookup, place))
        source_seek(index->lookup, place);
    source_line line = {0};
    read_result result = index->lookup ? READ_OK : READ_FAILED;
    while (result == READ_OK && source_tell(index->lookup).line <= place.line)
        result = source_next(index->lookup, &line, error);
    if (result == READ_OK)
        return parse_line(line.text, line.size, error);
    json_error_set(error, ORR_INVALID, "it cannot be read again");
    return NULL;
}
