// What happened in a match, a line for each thing, to filter and to page through.
#pragma once

#include "proto/base/memory.h"
#include "proto/json/writer.h"

#define MARK_TEXT_BYTES 320
#define MARK_FILTER_BYTES 128
// Of each kind, so that hits can't crowd out messages.
#define MARKS_KEPT 500000
#define MARKS_IN_PAGE 50
#define MARKS_ON_BAR 500

// Where marks share a place on the bar, the first of these shows.
typedef enum mark_kind {
    MARK_FAULT,
    MARK_JUMP,
    MARK_MESSAGE,
    MARK_PRINT,
    MARK_COMMAND,
    MARK_FRAMES,
    MARK_EVENT,
    MARK_HIT,
    MARK_KIND_COUNT,
} mark_kind;

extern const char *const mark_kind_names[MARK_KIND_COUNT];

typedef struct mark {
    uint64_t tick;
    mark_kind kind;
    orr_id entity, other;
    const char *text;
} mark;

typedef struct mark_filter {
    uint64_t hidden; // 1 << kind for each kind to leave out
    uint64_t entity; // or 0 for any
    char text[MARK_FILTER_BYTES];
} mark_filter;

// Start from zeroes.
typedef struct mark_list {
    mark *marks; // by rising tick
    size_t count, capacity;
    arena texts;
    uint32_t counts[MARK_KIND_COUNT];

    // Kept for the last filter, so that paging costs no search.
    mark_filter filter;
    uint32_t *matches;
    size_t match_count, match_capacity, searched;
} mark_list;

// Copies the text. False if the list has all that it keeps of that kind.
bool marks_add(mark_list *list, mark added);
void marks_free(mark_list *list);

typedef struct marks_request {
    mark_filter filter;
    uint64_t tick;
    uint64_t page; // from 1, or 0 for the one that has the tick
} marks_request;

// Members that clients/web/src/view/marks.ts reads.
void marks_write(json_writer *out, mark_list *list, const marks_request *request);
