#include "server/net/http_reader.h"

#include "proto/base/memory.h"

#include <http_parser.h>
#include <stdlib.h>
#include <string.h>

typedef enum http_part {
    PART_URL,
    PART_NAME,
    PART_VALUE,
    PART_BODY, // or the trailers after it
} http_part;

// The parser hands over fragments. They are joined in `head`: the URL, and each header's name and value, each
// ending in a zero.
struct http_reader {
    http_parser parser;
    byte_queue head, body;
    http_part part;
    size_t header_count;
    size_t parsed_bytes;
    int refusal;
    bool expects_continue, complete;
    http_field headers[HTTP_MAX_HEADERS];
    http_request request;
};

static int add_fragment(http_reader *reader, http_part part, const char *bytes, size_t size)
{
    // Trailers are dropped, so that none can pass for a header.
    if (reader->part == PART_BODY)
        return 0;
    if (part != reader->part) {
        byte_queue_add(&reader->head, "", 1);
        reader->part = part;
        reader->header_count += part == PART_NAME;
    }
    if (reader->header_count > HTTP_MAX_HEADERS)
        reader->refusal = HTTP_STATUS_REQUEST_HEADER_FIELDS_TOO_LARGE;
    if (size && memchr(bytes, 0, size))
        reader->refusal = HTTP_STATUS_BAD_REQUEST;
    byte_queue_add(&reader->head, bytes, size);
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

// A target may be a whole URL (RFC 9112, 3.2.2).
static const char *path_of(const char *target)
{
    const char *authority = target[0] == '/' ? NULL : strstr(target, "://");
    const char *path = authority ? strchr(authority + 3, '/') : target;
    return path ? path : "/";
}

static void describe_request(http_reader *reader)
{
    char *url = byte_queue_front(&reader->head);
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
        .path = path_of(url),
        .query = mark ? mark + 1 : "",
        .headers = reader->headers,
        .header_count = reader->header_count,
        .head = head,
        .upgrade = reader->parser.upgrade,
        .keep_alive = http_should_keep_alive(&reader->parser) && reader->parser.http_minor == 1,
    };
}

// The status that refuses it, or 0. A body whose end a proxy might see elsewhere is refused (RFC 9112, 6.1
// and 6.3), whatever this build of the parser makes of it.
static int check_framing(const http_reader *reader)
{
    const http_request *request = &reader->request;
    bool has_length = http_header(request, "Content-Length");
    if (!http_header(request, "Transfer-Encoding"))
        return has_length && reader->parser.content_length > HTTP_MAX_BODY_BYTES
                   ? HTTP_STATUS_PAYLOAD_TOO_LARGE
                   : 0;
    size_t codings = 0;
    bool ends_in_chunked = false;
    for (http_list list = {request, "Transfer-Encoding"}; http_list_next(&list); codings++)
        ends_in_chunked = http_list_item_is(&list, "chunked");
    if (has_length || reader->parser.http_minor != 1 || !ends_in_chunked ||
        !(reader->parser.flags & F_CHUNKED))
        return HTTP_STATUS_BAD_REQUEST;
    return codings > 1 ? HTTP_STATUS_NOT_IMPLEMENTED : 0;
}

static int on_head(http_parser *parser)
{
    http_reader *reader = parser->data;
    if (reader->part == PART_NAME)
        add_fragment(reader, PART_VALUE, NULL, 0);
    if (add_fragment(reader, PART_BODY, NULL, 0) != 0)
        return -1;
    describe_request(reader);
    // HTTP/1.0 has no interim responses (RFC 9110, 10.1.1).
    for (http_list list = {&reader->request, "Expect"}; http_list_next(&list);)
        reader->expects_continue |= http_list_item_is(&list, "100-continue") && parser->http_minor == 1;
    reader->refusal = check_framing(reader);
    return reader->refusal ? -1 : 0;
}

static int on_body(http_parser *parser, const char *bytes, size_t size)
{
    http_reader *reader = parser->data;
    if (reader->body.size + size > HTTP_MAX_BODY_BYTES) {
        reader->refusal = HTTP_STATUS_PAYLOAD_TOO_LARGE;
        return -1;
    }
    byte_queue_add(&reader->body, bytes, size);
    return 0;
}

static int on_complete(http_parser *parser)
{
    http_reader *reader = parser->data;
    reader->complete = true;
    reader->request.body_size = reader->body.size;
    byte_queue_add(&reader->body, "", 1);
    reader->request.body = byte_queue_front(&reader->body);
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

static void free_request(http_reader *reader)
{
    byte_queue_free(&reader->head);
    byte_queue_free(&reader->body);
}

static void start_request(http_reader *reader)
{
    free_request(reader);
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
        free_request(reader);
    free(reader);
}

// The parser's own limit on the head is global to the process, so it is given no more than ours allows.
static void parse_some(http_reader *reader, byte_queue *input)
{
    bool in_body = reader->part == PART_BODY;
    size_t allowed = HTTP_MAX_HEAD_BYTES + (in_body ? HTTP_MAX_CHUNKED_BYTES : 0) - reader->parsed_bytes;
    if (allowed == 0) {
        reader->refusal =
            in_body ? HTTP_STATUS_PAYLOAD_TOO_LARGE : HTTP_STATUS_REQUEST_HEADER_FIELDS_TOO_LARGE;
        return;
    }
    size_t size = input->size < allowed ? input->size : allowed;
    size_t used = http_parser_execute(&reader->parser, &callbacks, byte_queue_front(input), size);
    byte_queue_drop(input, used);
    reader->parsed_bytes += used;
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
    return reader->complete ? &reader->request : NULL;
}

bool http_reader_take_continue(http_reader *reader)
{
    bool expected = reader->expects_continue;
    reader->expects_continue = false;
    return expected;
}

const char *http_status_phrase(int status)
{
    return http_status_str((enum http_status)status);
}
