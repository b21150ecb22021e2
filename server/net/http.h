// What an HTTP route sees and answers. Routes run on the listener's thread, one request at a time.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define HTTP_MAX_HEAD_BYTES 16384
#define HTTP_MAX_HEADERS 100
#define HTTP_MAX_BODY_BYTES 16384
// With its chunks' sizes, extensions and trailers. Enough for a whole body in chunks of one byte.
#define HTTP_MAX_CHUNKED_BYTES (8 * HTTP_MAX_BODY_BYTES)

typedef struct http_field {
    const char *name, *value;
} http_field;

// Every string ends in a zero and lasts until the route returns.
typedef struct http_request {
    const char *method; // a HEAD arrives as "GET", and the body of its answer is left out
    const char *path;   // as sent: not percent-decoded
    const char *query;  // what follows the "?", or ""
    const char *body;
    size_t body_size;
    const http_field *headers;
    size_t header_count;
    bool head, upgrade, keep_alive;
    const union address *client;
    bool is_foreign; // from a page that may not open a WebSocket here
} http_request;

// Starts as an empty 200.
typedef struct http_response {
    int status;
    const char *content_type;
    const char *headers; // more lines, each ending in "\r\n", or NULL
    const void *body;    // copied once the route has returned
    size_t body_size;
    void *to_free; // given to free() after that copy
} http_response;

// Returns false if the path is not its own, which leads to a 404.
typedef bool http_route(void *user, const http_request *request, http_response *response);

// The first header of that name, in any case, or NULL.
const char *http_header(const http_request *request, const char *name);

// Walks the comma-separated items of every header of one name. Start with only the first two set.
typedef struct http_list {
    const http_request *request;
    const char *name;
    size_t next_header;
    const char *item; // not terminated
    size_t length;
    const char *rest;
} http_list;

// False at the end. Empty items are skipped.
bool http_list_next(http_list *list);
// In any case.
bool http_list_item_is(const http_list *list, const char *word);

// Answers with plain text, which must outlast the route.
void http_reply_text(http_response *response, int status, const char *text);
