// The routes behind the replay viewer. They serve that page alone, and are no public interface.
#pragma once

#include "server/net/http.h"
#include "server/page/segment.h"

#define VIEWER_MAX_LOGS 2

typedef struct viewed_log {
    const char *path;
    viewed_part *parts;
    bool is_inexact; // between some keyframes, for want of their revision
    uint64_t last_tick;
} viewed_log;

typedef struct viewer {
    viewed_log logs[VIEWER_MAX_LOGS];
    size_t log_count;
    json_writer difference; // a JSON object, or empty if there is none
} viewer;

// An http_route whose `user` is a viewer.
bool viewer_route(void *user, const http_request *request, http_response *response);
