#include "server/page/page.h"
#include "server/viewer/excerpt.h"
#include "server/viewer/query.h"
#include "server/viewer/segment.h"
#include "server/viewer/viewer.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define NO_STORE "Cache-Control: no-store\r\n"
#define MAX_TICK ((uint64_t)JSON_MAX_INTEGER)

// Each returns false with the query's error set, or else fills in the response.
typedef bool handler(viewer *view, query *asked, http_response *response);

static bool reply(http_response *response, const char *content_type, void *bytes, size_t size)
{
    response->content_type = content_type;
    response->headers = NO_STORE;
    response->body = response->to_free = bytes;
    response->body_size = size;
    return true;
}

static bool reply_json(http_response *response, const json_writer *out)
{
    return reply(response, "application/json", out->text, out->size);
}

static viewed_log *choose_log(viewer *view, query *asked)
{
    return &view->logs[query_require(asked, "log", 0, view->log_count - 1)];
}

static survey *survey_of(viewed_log *log)
{
    if (!log->survey)
        log->survey = survey_start(log->path, log->scene.last_tick);
    return log->survey;
}

static void write_log(json_writer *out, viewed_log *log)
{
    const log_header *header = part_header(log->scene.parts);
    const char *slash = strrchr(log->path, '/');
    bool is_inexact = false, is_earlier = false;
    for (const log_part *part = log->scene.parts; part; part = part->next) {
        is_inexact |= !part->has_earlier && !header_is_verifiable(part_header(part));
        is_earlier |= part->has_earlier;
    }
    json_begin_object(out, NULL);
    json_string(out, "name", slash ? slash + 1 : log->path);
    json_uint(out, "first_tick", header->first_tick);
    json_uint(out, "last_tick", log->scene.last_tick);
    json_uint(out, "tick_rate", scenario_world(header->plan)->tick_rate);
    json_bool(out, "other_revision", is_inexact);
    json_bool(out, "earlier_revision", is_earlier);
    json_bool(out, "complete", log->scene.complete);
    if (header->source)
        json_string(out, "source", header->source);
    survey_write_findings(out, survey_of(log));
    json_end_object(out);
}

static bool serve_info(viewer *view, query *asked, http_response *response)
{
    (void)asked;
    json_writer out = {0};
    json_begin_object(&out, NULL);
    json_begin_array(&out, "logs");
    for (size_t i = 0; i < view->log_count; i++)
        write_log(&out, &view->logs[i]);
    json_end_array(&out);
    json_begin_array(&out, "mark_kinds");
    for (int kind = 0; kind < MARK_KIND_COUNT; kind++)
        json_string(&out, NULL, mark_kind_names[kind]);
    json_end_array(&out);
    if (view->difference.size > 0)
        json_raw(&out, "difference", json_text(&view->difference));
    json_bool(&out, "compared_in_part", view->is_compared_in_part);
    json_end_object(&out);
    return reply_json(response, &out);
}

// As in 0.1.0, whose page took the ground from it.
static bool serve_image(viewer *view, query *asked, http_response *response)
{
    uint64_t tick = cursor_tick(&view->logs[0].scene);
    query_number(asked, "tick", 0, MAX_TICK, &tick);
    cursor_seek(&view->logs[0].scene, tick, &asked->error);
    orr_world *world = match_world(cursor_match(&view->logs[0].scene));
    size_t size = orr_save_image(world, NULL, 0);
    void *bytes = allocate(size, 1);
    return reply(response, "application/octet-stream", bytes, orr_save_image(world, bytes, size));
}

static bool serve_segment(viewer *view, query *asked, http_response *response)
{
    viewed_log *log = choose_log(view, asked);
    segment_request segment = {.from = query_require(asked, "from", 0, MAX_TICK), .to = MAX_TICK};
    query_number(asked, "to", segment.from, MAX_TICK, &segment.to);
    query_number(asked, "brief", 0, 1, &segment.brief);
    segment.shots = query_require(asked, "shots", 0, SEGMENT_MAX_SHOTS);
    segment.every = query_require(asked, "every", 1, SEGMENT_MAX_EVERY);
    segment.debug = query_require(asked, "debug", 0, 1);
    segment.world = query_require(asked, "world", 0, 1);
    if (asked->is_wrong)
        return false;
    json_writer out = {0};
    segment_write(&out, &log->scene, &segment);
    return reply_json(response, &out);
}

static bool serve_track(viewer *view, query *asked, bool of_frames, http_response *response)
{
    viewed_log *log = choose_log(view, asked);
    track *along = of_frames ? &log->timeline : &log->inspector;
    track_request request = {query_require(asked, "entity", 0, UINT32_MAX)};
    request.from = query_require(asked, "from", 0, MAX_TICK);
    request.to = query_require(asked, "to", request.from, request.from + TRACK_MAX_TICKS - 1);
    if (asked->is_wrong)
        return false;
    if (!along->at.parts && !cursor_open(&along->at, log->path, &log->scene, &asked->error)) {
        cursor_close(&along->at);
        return false;
    }
    json_writer out = {0};
    (of_frames ? track_write_frames : track_write_states)(&out, along, &request);
    return reply_json(response, &out);
}

static bool serve_frames(viewer *view, query *asked, http_response *response)
{
    return serve_track(view, asked, true, response);
}

static bool serve_states(viewer *view, query *asked, http_response *response)
{
    return serve_track(view, asked, false, response);
}

static bool serve_marks(viewer *view, query *asked, http_response *response)
{
    viewed_log *log = choose_log(view, asked);
    marks_request request = {0};
    query_number(asked, "tick", 0, MAX_TICK, &request.tick);
    query_number(asked, "page", 0, UINT32_MAX, &request.page);
    query_number(asked, "hidden", 0, (1u << MARK_KIND_COUNT) - 1, &request.filter.hidden);
    query_number(asked, "entity", 0, UINT32_MAX, &request.filter.entity);
    query_text(asked, "text", request.filter.text, sizeof request.filter.text);
    if (asked->is_wrong)
        return false;
    json_writer out = {0};
    json_begin_object(&out, NULL);
    survey_write_marks(&out, survey_of(log), &request);
    json_end_object(&out);
    return reply_json(response, &out);
}

static bool check_clip(const cursor *scene, uint64_t from, uint64_t to, json_error *error)
{
    for (const log_part *part = scene->parts->next; part; part = part->next)
        if (from < part_header(part)->first_tick && to > part_header(part)->first_tick)
            return json_error_set(error, ORR_INVALID,
                                  "the physics revision changes at tick %" PRIu64
                                  ", so this clip takes two files, which `orrery clip` writes",
                                  part_header(part)->first_tick);
    return to - from <= EXCERPT_MAX_TICKS ||
           json_error_set(error, ORR_INVALID,
                          "the page saves at most %d ticks; `orrery clip LOG CLIP --from %" PRIu64
                          " --to %" PRIu64 "` has no limit",
                          EXCERPT_MAX_TICKS, from, to);
}

static bool serve_clip(viewer *view, query *asked, http_response *response)
{
    const viewed_log *log = choose_log(view, asked);
    const cursor *scene = &log->scene;
    uint64_t from = query_require(asked, "from", part_header(scene->parts)->first_tick, scene->last_tick);
    uint64_t to = query_require(asked, "to", from, scene->last_tick);
    excerpt cut;
    if (asked->is_wrong || !check_clip(scene, from, to, &asked->error) ||
        !excerpt_cut(log->path, from, to, &cut, &asked->error))
        return false;
    reply(response, "application/zstd", cut.file.bytes, cut.file.size);
    snprintf(view->clip_headers, sizeof view->clip_headers,
             NO_STORE "Content-Disposition: attachment; filename=ticks-%" PRIu64 "-%" PRIu64 ".log.zst\r\n",
             cut.first_tick, to);
    response->headers = view->clip_headers;
    return true;
}

static const struct {
    const char *path;
    handler *serve;
} routes[] = {
    {"/info", serve_info},       {"/image", serve_image},
    {"/segment", serve_segment}, {"/reel", serve_segment}, // as in 0.1.0
    {"/frames", serve_frames},   {"/states", serve_states},
    {"/marks", serve_marks},     {"/clip", serve_clip},
};

bool viewer_route(void *user, const http_request *request, http_response *response)
{
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (strcmp(request->path, routes[i].path) != 0)
            continue;
        query asked = {request->query};
        if (!routes[i].serve(user, &asked, response)) {
            char *text = response->to_free = allocate(sizeof asked.error.message + 1, 1);
            snprintf(text, sizeof asked.error.message + 1, "%s\n", asked.error.message);
            http_reply_text(response, 400, text);
        }
        return true;
    }
    return page_viewer_route(request, response);
}
