// The routes behind the replay viewer. They serve that page alone, and are no public interface.
#pragma once

#include "server/net/http.h"
#include "server/viewer/survey.h"
#include "server/viewer/track.h"

#define VIEWER_MAX_LOGS 2

typedef struct viewed_log {
    const char *path;
    cursor scene;
    track timeline, inspector; // opened when first asked for, as the survey is
    survey *survey;
} viewed_log;

// Start from zeroes.
typedef struct viewer {
    viewed_log logs[VIEWER_MAX_LOGS];
    size_t log_count;
    json_writer difference;   // a JSON object, or empty if there is none
    bool is_compared_in_part; // since one of the two is damaged
    char clip_headers[160];
} viewer;

// `paths` are one or two, and end in NULL. Close the viewer even if this fails.
bool viewer_open(viewer *view, const char *const *paths, json_error *error);
void viewer_close(viewer *view);
// Stops a viewer's threads, ahead of viewer_close.
void viewer_end_surveys(void *user);

// An http_route whose `user` is a viewer.
bool viewer_route(void *user, const http_request *request, http_response *response);
