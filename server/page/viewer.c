#include "server/page/viewer.h"

#include <stdlib.h>
#include <string.h>

#include "proto/base/memory.h"
#include "server/page/page.h"

static void reply(http_response *response, const char *content_type, void *bytes, size_t size)
{
    response->content_type = content_type;
    response->headers = "Cache-Control: no-store\r\n";
    response->body = response->to_free = bytes;
    response->body_size = size;
}

static void write_log(json_writer *out, const viewed_log *log)
{
    const log_header *header = log_reader_header(playback_reader(log->parts->play));
    const char *slash = strrchr(log->path, '/');
    json_begin_object(out, NULL);
    json_string(out, "name", slash ? slash + 1 : log->path);
    json_uint(out, "first_tick", header->first_tick);
    json_uint(out, "last_tick", log->last_tick);
    json_uint(out, "tick_rate", scenario_world(header->plan)->tick_rate);
    json_bool(out, "other_revision", log->is_inexact);
    json_end_object(out);
}

static void serve_info(viewer *view, http_response *response)
{
    json_writer out = {0};
    json_begin_object(&out, NULL);
    json_begin_array(&out, "logs");
    for (size_t i = 0; i < view->log_count; i++)
        write_log(&out, &view->logs[i]);
    json_end_array(&out);
    if (view->difference.size > 0)
        json_raw(&out, "difference", json_text(&view->difference));
    json_end_object(&out);
    reply(response, "application/json", out.text, out.size);
}

// Reads "NAME=DIGITS", and moves past it and any "&".
static bool read_parameter(const char **query, const char *name, uint64_t min, uint64_t max, uint64_t *value)
{
    size_t length = strlen(name);
    if (strncmp(*query, name, length) != 0 || (*query)[length] != '=')
        return false;
    const char *digits = *query + length + 1;
    char *end = NULL;
    *value = strtoull(digits, &end, 10);
    *query = end + (*end == '&');
    return end > digits && *value >= min && *value <= max;
}

// The page takes only the ground from it, which only a reload changes.
static void serve_image(const viewer *view, const char *query, http_response *response)
{
    uint64_t tick = 0;
    bool has_tick = read_parameter(&query, "tick", 0, JSON_MAX_INTEGER, &tick);
    playback *play = part_for_tick(view->logs[0].parts, has_tick ? tick : 0)->play;
    if (has_tick)
        playback_seek(play, tick, &(json_error){0});
    orr_world *world = match_world(playback_match(play));
    size_t size = orr_save_image(world, NULL, 0);
    void *bytes = allocate(size, 1);
    reply(response, "application/octet-stream", bytes, orr_save_image(world, bytes, size));
}

static void serve_segment(const viewer *view, const char *query, http_response *response)
{
    uint64_t log = 0;
    segment_request segment = {0};
    if (!read_parameter(&query, "log", 0, view->log_count - 1, &log) ||
        !read_parameter(&query, "from", 0, JSON_MAX_INTEGER, &segment.from) ||
        !read_parameter(&query, "shots", 0, SEGMENT_MAX_SHOTS, &segment.shots) ||
        !read_parameter(&query, "every", 1, SEGMENT_MAX_EVERY, &segment.every) ||
        !read_parameter(&query, "debug", 0, 1, &segment.debug) ||
        !read_parameter(&query, "world", 0, 1, &segment.world)) {
        http_reply_text(response, 400,
                        "a segment needs log, from, shots, every, debug and world, in range\n");
        return;
    }
    json_writer out = {0};
    segment_write(&out, view->logs[log].parts, &segment);
    reply(response, "application/json", out.text, out.size);
}

bool viewer_route(void *user, const http_request *request, http_response *response)
{
    if (strcmp(request->path, "/info") == 0)
        serve_info(user, response);
    else if (strcmp(request->path, "/image") == 0)
        serve_image(user, request->query, response);
    else if (strcmp(request->path, "/segment") == 0 || strcmp(request->path, "/reel") == 0) // as in 0.1.0
        serve_segment(user, request->query, response);
    else
        return page_viewer_route(request, response);
    return true;
}
