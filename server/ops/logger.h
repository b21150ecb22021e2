// The server's structured log, on standard error. Safe on any thread.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum logger_level {
    LOGGER_DEBUG,
    LOGGER_INFO,
    LOGGER_WARN,
    LOGGER_ERROR,
} logger_level;

typedef enum logger_format {
    LOGGER_TEXT,
    LOGGER_JSON,
} logger_format;

// Each ends in NULL.
extern const char *const logger_level_names[];
extern const char *const logger_format_names[];

// With no `text`, the field is its number.
typedef struct logger_field {
    const char *key;
    const char *text;
    uint64_t number;
} logger_field;

// Between these two a thread of its own does the writing, so that a full pipe never holds up a tick. Lines
// that find LOGGER_MAX_WAITING_BYTES ahead of them are dropped and counted.
void logger_start(logger_level level, logger_format format);
// False if standard error is blocked, so that lines were lost.
bool logger_stop(void);

#define LOGGER_MAX_WAITING_BYTES (1 << 20)

// log_event(LOGGER_INFO, "joined", {"room", name}, {"tick", .number = tick});
#define log_event(level, event, ...) logger_write(level, event, (const logger_field[]){__VA_ARGS__, {0}})
void logger_write(logger_level level, const char *event, const logger_field *fields);
// A line for people, as it is.
void logger_print(const char *text);
