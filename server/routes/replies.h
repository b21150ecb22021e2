// What the routes' answers share.
#pragma once

#include "server/hosting/hosted_room.h"
#include "server/net/http.h"

#define NO_STORE "Cache-Control: no-store\r\n"

bool is_method(const http_request *request, const char *method);
// The token of an Authorization header, or NULL.
const char *bearer_token(const http_request *request);

// Takes the writer's text.
void reply_json(http_response *response, int status, json_writer *out);
void reply_error(http_response *response, int status, const wire_error *error);
void refuse_method(http_response *response, const char *allow_header);

void write_room(json_writer *out, hosted_room *host, bool for_admin);
void reply_room(http_response *response, int status, hosted_room *host, bool for_admin);
