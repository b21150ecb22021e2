#include "server/ops/logger.h"

#include "proto/base/memory_guard.h"
#include "proto/base/text.h"
#include "proto/json/writer.h"
#include "server/ops/counters.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

const char *const logger_level_names[] = {"debug", "info", "warn", "error", NULL};
const char *const logger_format_names[] = {"text", "json", NULL};

static struct {
    logger_level level;
    logger_format format;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    bool running, stopping;
    json_writer waiting;
} state = {.level = LOGGER_INFO, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static void write_and_free(json_writer *lines)
{
    for (size_t done = 0; done < lines->size;) {
        ssize_t written = write(STDERR_FILENO, lines->text + done, lines->size - done);
        if (written < 0 && errno != EINTR)
            break;
        done += written > 0 ? (size_t)written : 0;
    }
    json_writer_free(lines);
}

static void *write_waiting_lines(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&state.lock);
    while (state.waiting.size || !state.stopping) {
        if (state.waiting.size == 0) {
            pthread_cond_wait(&state.changed, &state.lock);
            continue;
        }
        json_writer lines = state.waiting;
        state.waiting = (json_writer){0};
        pthread_mutex_unlock(&state.lock);
        write_and_free(&lines);
        pthread_mutex_lock(&state.lock);
    }
    state.running = false;
    pthread_cond_broadcast(&state.changed);
    pthread_mutex_unlock(&state.lock);
    return NULL;
}

void logger_start(logger_level level, logger_format format)
{
    pthread_mutex_lock(&state.lock);
    state.level = level;
    state.format = format;
    state.stopping = false;
    state.running = pthread_create(&state.thread, NULL, write_waiting_lines, NULL) == 0;
    pthread_mutex_unlock(&state.lock);
}

// Gives up after a second, since nobody may be reading.
bool logger_stop(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    pthread_mutex_lock(&state.lock);
    bool started = state.running;
    state.stopping = true;
    pthread_cond_broadcast(&state.changed);
    while (state.running && pthread_cond_timedwait(&state.changed, &state.lock, &deadline) == 0)
        continue;
    bool ended = started && !state.running;
    pthread_mutex_unlock(&state.lock);
    if (ended)
        pthread_join(state.thread, NULL);
    return ended || !started;
}

static void append_word(json_writer *line, const char *word, const char *after)
{
    json_append(line, word, strlen(word));
    json_append(line, after, strlen(after));
}

// Quoted as in JSON, unless it is one plain word.
static void append_value(json_writer *line, const logger_field *field)
{
    char shown[1024];
    if (field->text)
        snprintf(shown, sizeof shown, "%s", field->text);
    else
        snprintf(shown, sizeof shown, "%llu", (unsigned long long)field->number);
    make_printable(shown);
    json_writer quoted = {0};
    json_string(&quoted, NULL, shown);
    append_word(line, shown[0] && !strpbrk(shown, " \"=\\") ? shown : json_text(&quoted), "");
    json_writer_free(&quoted);
}

static void format_text(json_writer *line, const char *time, const char *level, const char *event,
                        const logger_field *fields)
{
    append_word(line, time, " ");
    append_word(line, level, " ");
    append_word(line, event, "");
    for (; fields->key; fields++) {
        json_append(line, " ", 1);
        append_word(line, fields->key, "=");
        append_value(line, fields);
    }
}

static void format_json(json_writer *line, const char *time, const char *level, const char *event,
                        const logger_field *fields)
{
    json_begin_object(line, NULL);
    json_string(line, "time", time);
    json_string(line, "level", level);
    json_string(line, "event", event);
    for (; fields->key; fields++) {
        if (fields->text)
            json_string(line, fields->key, fields->text);
        else
            json_uint(line, fields->key, fields->number);
    }
    json_end_object(line);
}

static void format_time(char *text, size_t capacity)
{
    struct timespec now;
    struct tm parts;
    clock_gettime(CLOCK_REALTIME, &now);
    size_t length = strftime(text, capacity, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &parts));
    snprintf(text + length, capacity - length, ".%03dZ", (int)(now.tv_nsec / 1000000));
}

static void queue_line(void *argument)
{
    const json_writer *line = argument;
    json_append(&state.waiting, line->text, line->size);
}

// Frees the line.
static void emit(json_writer *line)
{
    pthread_mutex_lock(&state.lock);
    if (!state.running)
        fwrite(line->text, 1, line->size, stderr);
    else if (state.waiting.size >= LOGGER_MAX_WAITING_BYTES || !memory_try(queue_line, line))
        counter_add(COUNTER_DROPPED_LOG_LINES, 1);
    pthread_cond_broadcast(&state.changed);
    pthread_mutex_unlock(&state.lock);
    json_writer_free(line);
}

typedef struct entry {
    logger_level level;
    const char *event;
    const logger_field *fields;
} entry;

static void write_entry(void *argument)
{
    const entry *what = argument;
    char time[48];
    format_time(time, sizeof time);
    json_writer line = {0};
    FREE_ON_UNWIND(line.text);
    (state.format == LOGGER_JSON ? format_json : format_text)(&line, time, logger_level_names[what->level],
                                                              what->event, what->fields);
    json_end_line(&line);
    emit(&line);
}

void logger_write(logger_level level, const char *event, const logger_field *fields)
{
    if (level >= state.level && !memory_try(write_entry, &(entry){level, event, fields}))
        counter_add(COUNTER_DROPPED_LOG_LINES, 1);
}

void logger_print(const char *text)
{
    json_writer line = {0};
    append_word(&line, text, "\n");
    emit(&line);
}
