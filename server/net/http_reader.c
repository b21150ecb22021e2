#include "server/net/http_reader.h"

#include "proto/base/memory.h"

#include <http_parser.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef enum http_part {
    PART_URL,
    PART_NAME,
    PART_VALUE,
    PART_BODY,
} http_part;

// The parser hands over fragments. They are joined in `text`: the URL, each header's name and value, and the
// body, each ending in a zero.
struct http_reader {
    http_parser parser;
    byte_queue text;
    http_part part;
    size_t header_count, body_start, head_bytes;
    int refusal;
    bool complete;
    http_field headers[HTTP_MAX_HEADERS];
    http_request request;
};

static int add_fragment(http_reader *reader, http_part part, const char *bytes, size_t size)
{
    if (part != reader->part) {
        byte_queue_add(&reader->text, "", 1);
        reader->part = part;
        reader->header_count += part == PART_NAME;
    }
    if (reader->header_count > HTTP_MAX_HEADERS)
        reader->refusal = HTTP_STATUS_REQUEST_HEADER_FIELDS_TOO_LARGE;
    if (part != PART_BODY && size && memchr(bytes, 0, size))
        reader->refusal = HTTP_STATUS_BAD_REQUEST;
    byte_queue_add(&reader->text, bytes, size);
    return reader->refusal ? -1 : 0;
}

static int on_url(http_parser *parser, const char *bytes, size_t size)
{
    return add_fragment(parser->data, PART_URL, bytes, size);
}

static int on_name(http_parser *parser, const char *bytes, size_t size)
{
    return add_fragment(parser->data, PART_NAME, bytes, size);
}

static int on_value(http_parser *parser, const char *bytes, size_t size)
{
    return add_fragment(parser->data, PART_VALUE, bytes, size);
}

static int on_head(http_parser *parser)
{
    http_reader *reader = parser->data;
    if (reader->part == PART_NAME)
        add_fragment(reader, PART_VALUE, NULL, 0);
    // Bodies here are a few bytes of JSON. Without chunks there are no trailers, and one way to find the end.
    if (parser->uses_transfer_encoding)
        reader->refusal = HTTP_STATUS_LENGTH_REQUIRED;
    else if (parser->content_length != ULLONG_MAX && parser->content_length > HTTP_MAX_BODY_BYTES)
        reader->refusal = HTTP_STATUS_PAYLOAD_TOO_LARGE;
    int result = add_fragment(reader, PART_BODY, NULL, 0);
    reader->body_start = reader->text.size;
    return result;
}

static int on_body(http_parser *parser, const char *bytes, size_t size)
{
    return add_fragment(parser->data, PART_BODY, bytes, size);
}

static int on_complete(http_parser *parser)
{
    http_reader *reader = parser->data;
    reader->complete = true;
    http_parser_pause(parser, 1);
    return 0;
}

static const http_parser_settings callbacks = {
    .on_url = on_url,
    .on_header_field = on_name,
    .on_header_value = on_value,
    .on_headers_complete = on_head,
    .on_body = on_body,
    .on_message_complete = on_complete,
};

static void start_request(http_reader *reader)
{
    byte_queue_free(&reader->text);
    *reader = (http_reader){0};
    http_parser_init(&reader->parser, HTTP_REQUEST);
    reader->parser.data = reader;
}

http_reader *http_reader_create(void)
{
    http_reader *reader = allocate(1, sizeof *reader);
    start_request(reader);
    return reader;
}

void http_reader_destroy(http_reader *reader)
{
    if (reader)
        byte_queue_free(&reader->text);
    free(reader);
}

static const http_request *finish_request(http_reader *reader)
{
    size_t body_size = reader->text.size - reader->body_start;
    byte_queue_add(&reader->text, "", 1);
    char *url = byte_queue_front(&reader->text);
    const char *last = url;
    for (size_t i = 0; i < reader->header_count; i++) {
        reader->headers[i].name = last + strlen(last) + 1;
        last = reader->headers[i].value = reader->headers[i].name + strlen(reader->headers[i].name) + 1;
    }
    char *mark = strchr(url, '?');
    if (mark)
        *mark = 0;
    bool head = reader->parser.method == HTTP_HEAD;
    reader->request = (http_request){
        .method = head ? "GET" : http_method_str((enum http_method)reader->parser.method),
        .path = url,
        .query = mark ? mark + 1 : "",
        .body = url + reader->body_start,
        .body_size = body_size,
        .headers = reader->headers,
        .header_count = reader->header_count,
        .head = head,
        .upgrade = reader->parser.upgrade,
        .keep_alive = http_should_keep_alive(&reader->parser) && reader->parser.http_minor == 1,
    };
    return &reader->request;
}

// The parser's own limit on the head is global to the process, so it is given no more than ours allows.
static void parse_some(http_reader *reader, byte_queue *input)
{
    size_t allowed = reader->part == PART_BODY ? input->size : HTTP_MAX_HEAD_BYTES - reader->head_bytes;
    if (allowed == 0) {
        reader->refusal = HTTP_STATUS_REQUEST_HEADER_FIELDS_TOO_LARGE;
        return;
    }
    size_t size = input->size < allowed ? input->size : allowed;
    size_t used = http_parser_execute(&reader->parser, &callbacks, byte_queue_front(input), size);
    byte_queue_drop(input, used);
    reader->head_bytes += used;
    if (!reader->complete && !reader->refusal && (used < size || reader->parser.http_errno != HPE_OK))
        reader->refusal = HTTP_STATUS_BAD_REQUEST;
}

const http_request *http_reader_next(http_reader *reader, byte_queue *input, int *refusal)
{
    if (reader->complete)
        start_request(reader);
    while (input->size && !reader->complete && !reader->refusal)
        parse_some(reader, input);
    *refusal = reader->refusal;
    return reader->complete ? finish_request(reader) : NULL;
}

const char *http_status_phrase(int status)
{
    return http_status_str((enum http_status)status);
}
