// The server's structured log, on standard error. Safe on any thread.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum journal_level {
    JOURNAL_DEBUG,
    JOURNAL_INFO,
    JOURNAL_WARN,
    JOURNAL_ERROR,
} journal_level;

typedef enum journal_format {
    JOURNAL_TEXT,
    JOURNAL_JSON,
} journal_format;

// Each ends in NULL.
extern const char *const journal_level_names[];
extern const char *const journal_format_names[];

// With no `text`, the field is its number.
typedef struct journal_field {
    const char *key;
    const char *text;
    uint64_t number;
} journal_field;

// Between these two a thread of its own does the writing, so that a full pipe never holds up a tick. Lines
// that find JOURNAL_MAX_WAITING_BYTES ahead of them are dropped and counted.
void journal_start(journal_level level, journal_format format);
void journal_stop(void);

#define JOURNAL_MAX_WAITING_BYTES (1 << 20)

// journal(JOURNAL_INFO, "joined", {"room", name}, {"tick", .number = tick});
#define journal(level, event, ...) journal_write(level, event, (const journal_field[]){__VA_ARGS__, {0}})
void journal_write(journal_level level, const char *event, const journal_field *fields);
