#include "clients/c/compact_json.h"
#include "clients/c/values.h"
#include "clients/core/link/link.h"
#include "proto/base/digest.h"
#include "proto/base/memory.h"
#include "proto/json/reader.h"
#include "server/cli/tick_output.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct unpacking {
    client_link *link;
    cJSON *events; // an `events` message, which belongs in the snapshot if that is next and of its tick
    json_writer out;
} unpacking;

// Takes the message, which may be NULL.
static void print(unpacking *job, cJSON *message)
{
    if (!message)
        return;
    json_tree(&job->out, NULL, message);
    print_json_line(&job->out);
    cJSON_Delete(message);
}

static void print_events(unpacking *job)
{
    print(job, job->events);
    job->events = NULL;
}

static bool print_snapshot(unpacking *job, const compact_snapshot *snapshot)
{
    cJSON *message = orr_compact_to_json(snapshot);
    if (message && json_member(job->events, "events") &&
        whole_member(job->events, "tick") == snapshot->tick) {
        cJSON_ReplaceItemInObjectCaseSensitive(
            message, "events", cJSON_DetachItemFromObjectCaseSensitive(job->events, "events"));
        cJSON_Delete(job->events);
        job->events = NULL;
    }
    print_events(job);
    bool is_built = message != NULL;
    print(job, message);
    fflush(stdout); // it may be following a live connection
    return is_built;
}

// Returns what is wrong, or NULL.
static const char *unpack_packet(unpacking *job, const char *text)
{
    size_t size;
    bool had_schema = link_schema(job->link) != NULL;
    uint8_t *bytes = allocate(strlen(text) + 1, 1);
    bool is_base64 = base64_read(bytes, &size, text, strlen(text));
    bool is_taken = is_base64 && link_take_packet(job->link, 0, bytes, size) == LINK_TAKEN;
    free(bytes);
    const compact_snapshot *snapshot = is_taken ? link_next_snapshot(job->link) : NULL;
    if (is_taken && (!snapshot || print_snapshot(job, snapshot)))
        return NULL;
    return !is_base64   ? "its data is not base64"
           : had_schema ? "it is damaged, or stands on a message that is missing"
                        : "no schema came before it: capture from the welcome on";
}

static const char *unpack_message(unpacking *job, cJSON *message)
{
    const char *type = text_member(message, "type"), *fault = NULL;
    if (strcmp(type, "compact") == 0) {
        fault = unpack_packet(job, text_member(message, "data"));
        cJSON_Delete(message);
        return fault;
    }
    if (strcmp(type, "scenery") != 0) // which comes between a tick's events and its snapshot
        print_events(job);
    if (strcmp(type, "events") == 0)
        job->events = message;
    else
        print(job, message);
    return NULL;
}

static int unpack_file(unpacking *job, FILE *file, const char *name)
{
    char *line = NULL;
    size_t capacity = 0;
    json_error error;
    const char *fault = NULL;
    uint64_t number = 0;
    for (ssize_t size; !fault && !output_failure() && (size = getline(&line, &capacity, file)) > 0;) {
        number++;
        if (memchr(line, 0, (size_t)size)) {
            fault = "it has zero bytes, as UTF-16 does: save it as UTF-8";
            break;
        }
        if (strspn(line, " \t\r\n") == (size_t)size)
            continue;
        size_t mark =
            strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0 ? strlen(BYTE_ORDER_MARK) : 0;
        cJSON *message = json_parse(line + mark, (size_t)size - mark, &error);
        fault = message                  ? unpack_message(job, message)
                : line[size - 1] == '\n' ? error.message
                                         : "it is cut short";
    }
    int failure = ferror(file) ? errno : 0;
    free(line);
    print_events(job);
    if (failure)
        return cli_fail("cannot read %s: %s", name, strerror(failure));
    return fault ? cli_fail("%s, line %" PRIu64 ": %s", name, number, fault) : STATUS_DONE;
}

static int unpack(const void *settings, const char *const *operands)
{
    (void)settings;
    bool is_named = operands[0] && strcmp(operands[0], "-") != 0;
    FILE *file = is_named ? fopen(operands[0], "r") : stdin;
    if (!file)
        return cli_fail("cannot read %s: %s", operands[0], strerror(errno));
    unpacking job = {link_create((link_options){0})};
    if (!job.link)
        out_of_memory();
    int status = unpack_file(&job, file, is_named ? operands[0] : "standard input");
    link_destroy(job.link);
    json_writer_free(&job.out);
    if (is_named)
        fclose(file);
    return status;
}

const cli_command unpack_command = {
    .name = "unpack",
    .operands = "[FILE]",
    .max_operands = 1,
    .summary = "Print a server's compact messages as JSON snapshots",
    .details =
        "It reads the lines that a client of the compact form was sent, from the welcome on, in FILE or on\n"
        "standard input. Other messages are printed as they are.\n",
    .run = unpack,
};
