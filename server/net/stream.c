#include "server/net/stream.h"

#include "proto/base/memory.h"
#include "proto/base/text.h"
#include "server/net/proxy_header.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TLS_HANDSHAKE "\x16\x03"

static stream_event_type fault(stream_event *event, int http_status, const char *code, const char *message)
{
    wire_fail(&event->error, code, "%s", message);
    event->http_status = http_status;
    return STREAM_FAULT;
}

static stream_event_type too_long(const stream *from, stream_event *event)
{
    wire_fail(&event->error, "line_too_long", "a message may be up to %zu bytes", from->max_message_bytes);
    return STREAM_FAULT;
}

static stream_event_type next_proxy_header(stream *from, stream_event *event)
{
    size_t used = 0;
    proxy_status status =
        proxy_header_read(byte_queue_front(&from->input), from->input.size, &used, &from->client);
    if (status == PROXY_INCOMPLETE)
        return STREAM_WAITING;
    if (status == PROXY_INVALID)
        return fault(event, 400, "bad_proxy_header", "this port expects a PROXY protocol header first");
    byte_queue_drop(&from->input, used);
    from->past_proxy_header = true;
    return STREAM_PROXIED;
}

// Whatever does not start with a method is a line, so that a typing error gets a JSON answer.
static stream_protocol recognize(const byte_queue *input)
{
    static const char *const methods[] = {"GET ", "HEAD ", "POST ", "PUT ", "DELETE ", "OPTIONS ", "PATCH "};
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        size_t length = strlen(methods[i]);
        if (memcmp(byte_queue_front(input), methods[i], input->size < length ? input->size : length) == 0)
            return input->size < length ? STREAM_UNDECIDED : STREAM_HTTP;
    }
    return STREAM_LINES;
}

static stream_event_type next_line(stream *from, stream_event *event)
{
    while (from->input.size) {
        const char *line = byte_queue_front(&from->input);
        const char *newline = memchr(line + from->searched, '\n', from->input.size - from->searched);
        size_t length = newline ? (size_t)(newline - line) : from->input.size;
        event->text = line;
        event->size = length - (length && line[length - 1] == '\r');
        if (event->size > from->max_message_bytes)
            return too_long(from, event);
        from->searched = newline ? 0 : length;
        if (!newline)
            break;
        byte_queue_drop(&from->input, length + 1);
        if (event->size)
            return STREAM_MESSAGE;
    }
    return STREAM_WAITING;
}

static stream_event_type next_frame(stream *from, stream_event *event)
{
    switch (websocket_next(from->websocket, from->max_message_bytes, &event->text, &event->size)) {
    case WEBSOCKET_WAITING:
        return STREAM_WAITING;
    case WEBSOCKET_MESSAGE:
        return STREAM_MESSAGE;
    case WEBSOCKET_CLOSED:
        return STREAM_CLOSED;
    case WEBSOCKET_TOO_LONG:
        return too_long(from, event);
    default:
        return fault(event, 400, "bad_websocket", "a frame broke the WebSocket protocol");
    }
}

static stream_event_type upgrade(stream *from, stream_event *event)
{
    if (!origin_is_allowed(&from->options->origins, event->request)) {
        wire_fail(&event->error, "bad_origin", "pages from %.120s may not connect; see --allow-origin",
                  http_header(event->request, "Origin"));
        event->http_status = 403;
        return STREAM_FAULT;
    }
    from->websocket = websocket_accept(event->request, &from->input, &from->output);
    if (!from->websocket)
        return fault(event, 400, "bad_websocket", "expected a GET with a key for WebSocket version 13");
    from->origin = copy_text(http_header(event->request, "Origin"));
    http_reader_destroy(from->http);
    from->http = NULL;
    from->protocol = STREAM_WEBSOCKET;
    return next_frame(from, event);
}

static stream_event_type next_request(stream *from, stream_event *event)
{
    if (!from->http)
        from->http = http_reader_create();
    int refusal = 0;
    event->request = http_reader_next(from->http, &from->input, &refusal);
    if (refusal)
        return fault(event, refusal, "bad_request", http_status_phrase(refusal));
    if (!event->request && http_reader_take_continue(from->http))
        byte_queue_add_text(&from->output, "HTTP/1.1 100 Continue\r\n\r\n");
    if (!event->request)
        return STREAM_WAITING;
    if (!from->options->http_only && websocket_is_requested(event->request))
        return upgrade(from, event);
    return STREAM_REQUEST;
}

static stream_event_type start_tls(stream *from, stream_event *event)
{
    if (!from->options->keys)
        return fault(event, 400, "bad_request",
                     "this port does not speak TLS: put a proxy in front, or see --tls-cert");
    from->encrypted = true;
    return STREAM_TLS;
}

stream_event_type stream_next(stream *from, stream_event *event)
{
    if (from->protocol == STREAM_WEBSOCKET)
        return next_frame(from, event);
    if (from->input.size == 0)
        return STREAM_WAITING;
    if (from->options->proxied && !from->past_proxy_header)
        return next_proxy_header(from, event);
    if (from->protocol == STREAM_UNDECIDED) {
        if (!from->encrypted &&
            memcmp(byte_queue_front(&from->input), TLS_HANDSHAKE, from->input.size > 1 ? 2 : 1) == 0)
            return from->input.size > 1 ? start_tls(from, event) : STREAM_WAITING;
        from->protocol = from->options->http_only ? STREAM_HTTP : recognize(&from->input);
    }
    if (from->protocol == STREAM_UNDECIDED)
        return STREAM_WAITING;
    if (from->options->tls_only && !from->encrypted)
        return fault(event, 403, "tls_required", "this port takes only TLS: use https, wss or a TLS socket");
    return from->protocol == STREAM_HTTP ? next_request(from, event) : next_line(from, event);
}

void stream_frame(const stream *to, framed_message *framed, const char *text, size_t size)
{
    if (to->protocol == STREAM_WEBSOCKET) {
        size_t header_size = websocket_header(to->websocket, framed->header, size);
        framed->parts[0] = (struct iovec){framed->header, header_size};
        framed->parts[1] = (struct iovec){(char *)text, header_size ? size : 0};
    } else {
        framed->parts[0] = (struct iovec){(char *)text, size};
        framed->parts[1] = (struct iovec){(char *)"\n", 1};
    }
}

void stream_queue(stream *to, const framed_message *framed, size_t written)
{
    for (const struct iovec *part = framed->parts; part < framed->parts + COUNT_OF(framed->parts); part++) {
        size_t skipped = written < part->iov_len ? written : part->iov_len;
        byte_queue_add(&to->output, (const char *)part->iov_base + skipped, part->iov_len - skipped);
        written -= skipped;
    }
}

void stream_send(stream *to, const char *text, size_t size)
{
    framed_message framed;
    stream_frame(to, &framed, text, size);
    stream_queue(to, &framed, 0);
}

void stream_send_spliced(stream *to, const char *text, size_t size, const splice_list *splices)
{
    framed_message framed;
    stream_frame(to, &framed, text, size + splices->bytes);
    bool after_header = to->protocol == STREAM_WEBSOCKET;
    if (framed.parts[after_header].iov_len == 0)
        return;
    framed.parts[after_header].iov_len = size;
    size_t offset = to->output.size + (after_header ? framed.parts[0].iov_len : 0);
    stream_queue(to, &framed, 0);
    shared_output_add(&to->shared, splices, offset);
}

void stream_respond(stream *to, const http_request *request, const http_response *response)
{
    byte_queue *out = &to->output;
    byte_queue_printf(out, "HTTP/1.1 %d %s\r\nContent-Length: %zu\r\nX-Content-Type-Options: nosniff\r\n",
                      response->status, http_status_phrase(response->status), response->body_size);
    if (response->content_type)
        byte_queue_printf(out, "Content-Type: %s\r\n", response->content_type);
    byte_queue_printf(out, "%s%s\r\n", response->headers ? response->headers : "",
                      request->keep_alive ? "" : "Connection: close\r\n");
    if (!request->head)
        byte_queue_add(out, response->body, response->body_size);
}

void stream_refuse(stream *to, const wire_error *error, int http_status)
{
    char text[WIRE_MAX_ERROR_BYTES];
    if (to->protocol != STREAM_HTTP) {
        stream_send(to, text, wire_format_error(text, error, true));
        return;
    }
    snprintf(text, sizeof text, "%s: %s\n", error->code, error->message);
    make_printable(text);
    text[strlen(text) - 1] = '\n';
    http_response response = {0};
    http_reply_text(&response, http_status, text);
    stream_respond(to, &(http_request){0}, &response);
}

void stream_finish(stream *to)
{
    if (to->websocket)
        websocket_close(to->websocket);
}

void stream_free(stream *done)
{
    free(done->origin);
    websocket_destroy(done->websocket);
    http_reader_destroy(done->http);
    byte_queue_free(&done->input);
    byte_queue_free(&done->output);
    splices_free(&done->shared.parts);
}
