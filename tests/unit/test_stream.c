#include "proto/base/memory.h"
#include "server/net/stream.h"
#include "tests/support/suite.h"

#include <string.h>

#define BYTES(literal) literal, sizeof(literal) - 1
#define UPGRADE_HEAD                                                                                         \
    "GET /play HTTP/1.1\r\nUpgrade: WebSocket\r\nConnection: keep-alive, Upgrade\r\n"                        \
    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: b3JyZXJ5IHRlc3Qga2V5IQ==\r\n"
#define UPGRADE UPGRADE_HEAD "\r\n"
#define OFFER "Sec-WebSocket-Protocol: "
#define CHUNKED "PUT /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
#define PROXY_V2 "\r\n\r\n\0\r\nQUIT\n"

static const stream_options direct = {0}, proxied = {.proxied = true};

// False once the stream has ended.
static bool describe_events(stream *peer, byte_queue *story)
{
    stream_event event;
    for (stream_event_type type; (type = stream_next(peer, &event)) != STREAM_WAITING;) {
        const http_request *request = event.request;
        if (type == STREAM_MESSAGE)
            byte_queue_printf(story, "<%.*s>", (int)event.size, event.text);
        else if (type == STREAM_PROXIED)
            byte_queue_printf(story, "from %s;", address_format(&peer->client).text);
        else if (type == STREAM_REQUEST)
            byte_queue_printf(story, "%s %s ?%s x=%s (%s);", request->method, request->path, request->query,
                              http_header(request, "x") ? http_header(request, "x") : "none", request->body);
        else if (type == STREAM_CLOSED)
            byte_queue_add_text(story, "closed");
        else if (peer->protocol == STREAM_HTTP)
            byte_queue_printf(story, "%d", event.http_status);
        else
            byte_queue_add_text(story, event.error.code);
        if (type == STREAM_CLOSED || type == STREAM_FAULT)
            return false;
    }
    return true;
}

// The story must be the same however the bytes are cut up.
static void expect(const stream_options *options, const char *bytes, size_t size, const char *expected)
{
    static const size_t piece_sizes[] = {1, 2, 3, 7, 50, SIZE_MAX};
    for (size_t i = 0; i < COUNT_OF(piece_sizes); i++) {
        stream peer = {.options = options, .max_message_bytes = 8};
        byte_queue story = {0};
        for (size_t at = 0, piece; at < size; at += piece) {
            piece = size - at < piece_sizes[i] ? size - at : piece_sizes[i];
            byte_queue_add(&peer.input, bytes + at, piece);
            if (!describe_events(&peer, &story))
                break;
        }
        byte_queue_add(&story, "", 1);
        ck_assert_str_eq(byte_queue_front(&story), expected);
        byte_queue_free(&story);
        stream_free(&peer);
    }
}

START_TEST(lines)
{
    expect(&direct, BYTES("a\n\r\n\nbb\r\n12345678\r\nunended"), "<a><bb><12345678>");
    expect(&direct, BYTES("a\n123456789"), "<a>line_too_long");
    expect(&direct, BYTES("GETS\nGET /\n"), "<GETS><GET />");
}
END_TEST

START_TEST(requests)
{
    expect(&direct, BYTES("GET /a?b=c HTTP/1.1\r\nEmpty:\r\nX: 1\r\n\r\nHEAD / HTTP/1.0\r\n\r\n"),
           "GET /a ?b=c x=1 ();GET / ? x=none ();");
    expect(&direct, BYTES("PUT /a HTTP/1.1\r\nContent-Length: 2\r\nx:\r\n\r\n{}GET"), "PUT /a ? x= ({});");
    expect(&direct, BYTES("PUT /a HTTP/1.1\r\nContent-Length: 16385\r\n\r\n"), "413");
    expect(&direct, BYTES("GET http://a:1/b?c/d HTTP/1.1\r\n\r\nGET http://a?/ HTTP/1.1\r\n\r\n"),
           "GET /b ?c/d x=none ();GET / ?/ x=none ();");
    expect(&direct, BYTES("GET / HTTP/1.1\r\nX: a\0b\r\n\r\n"), "400");
    expect(&direct, BYTES("GET / SMTP\r\n\r\n"), "400");
}
END_TEST

START_TEST(chunked_bodies)
{
    expect(&direct,
           BYTES(CHUNKED "1\r\n{\r\nA;ext=1\r\n\"wait\":10}\r\n0\r\nX: trailer\r\n\r\n" CHUNKED "0\r\n\r\n"),
           "PUT /a ? x=none ({\"wait\":10});PUT /a ? x=none ();");
    expect(&direct, BYTES("PUT /a HTTP/1.1\r\ntransfer-encoding:  Chunked \r\n\r\n1\r\nz\r\n0\r\n\r\n"),
           "PUT /a ? x=none (z);");
    expect(&direct, BYTES(CHUNKED "z\r\n"), "400");
    expect(&direct, BYTES(CHUNKED "fffffffffffffffff\r\n"), "400");
    expect(&direct, BYTES("PUT /a HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n"), "400");
    expect(&direct,
           BYTES("PUT /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\nContent-Length: 5\r\n\r\n0\r\n\r\n"),
           "400");
    expect(&direct, BYTES("PUT /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\nTransfer-Encoding: gzip\r\n\r\n"),
           "400");
    expect(&direct, BYTES("PUT /a HTTP/1.1\r\nTransfer-Encoding:\r\n\r\n"), "400");
    expect(&direct, BYTES("PUT /a HTTP/1.1\r\nTransfer-Encoding: gzip, chunked\r\n\r\n"), "501");
}
END_TEST

START_TEST(oversized_chunked_bodies)
{
    byte_queue body = {0}, extension = {0};
    byte_queue_printf(&body, CHUNKED "%x\r\n%0*d\r\n1\r\nz", HTTP_MAX_BODY_BYTES, HTTP_MAX_BODY_BYTES, 0);
    expect(&direct, byte_queue_front(&body), body.size - 1, "");
    expect(&direct, byte_queue_front(&body), body.size, "413");
    byte_queue_add_text(&extension, CHUNKED);
    while (extension.size <= HTTP_MAX_HEAD_BYTES + HTTP_MAX_CHUNKED_BYTES)
        byte_queue_printf(&extension, "1;%01000d\r\nz\r\n", 0);
    expect(&direct, byte_queue_front(&extension), extension.size, "413");
    byte_queue_free(&body);
    byte_queue_free(&extension);
}
END_TEST

// Of what the stream answers by itself, after any WebSocket key.
static void expect_output(const char *input, const char *expected)
{
    stream peer = {.options = &direct, .max_message_bytes = 8};
    for (const char *byte = input; *byte; byte++) {
        byte_queue_add(&peer.input, byte, 1);
        stream_next(&peer, &(stream_event){0});
    }
    byte_queue_add(&peer.output, "", 1);
    const char *output = byte_queue_front(&peer.output), *key_end = strstr(output, "=\r\n");
    ck_assert_str_eq(key_end ? key_end + 3 : output, expected);
    stream_free(&peer);
}

START_TEST(a_client_that_waits_to_send_its_body_is_told_to_once)
{
    const char *go_on = "HTTP/1.1 100 Continue\r\n\r\n";
    expect_output("PUT /a HTTP/1.1\r\nExpect: 100-Continue\r\nContent-Length: 3\r\n\r\n{", go_on);
    expect_output("PUT /a HTTP/1.1\r\nExpect: a, 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n", go_on);
    expect_output("PUT /a HTTP/1.0\r\nExpect: 100-continue\r\nContent-Length: 3\r\n\r\n", "");
    expect_output("PUT /a HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 99999\r\n\r\n", "");
    expect_output("PUT /a HTTP/1.1\r\nExpect: 100-continue\r\n\r\n", "");
    expect_output("PUT /a HTTP/1.1\r\nContent-Length: 3\r\n\r\n", "");
}
END_TEST

START_TEST(subprotocols)
{
    expect_output(UPGRADE, "\r\n");
    expect_output(UPGRADE_HEAD OFFER "json , orrery,x\r\n\r\n", OFFER "orrery\r\n\r\n");
    expect_output(UPGRADE_HEAD OFFER "a\r\n" OFFER "orrery\r\n\r\n", OFFER "orrery\r\n\r\n");
    expect_output(UPGRADE_HEAD OFFER ", <b>, binary , json\r\n\r\n", OFFER "binary\r\n\r\n");
    expect_output(UPGRADE_HEAD OFFER "\r\n\r\n", "\r\n");
}
END_TEST

START_TEST(oversized_requests)
{
    byte_queue many = {0}, long_one = {0};
    byte_queue_add_text(&many, "GET / HTTP/1.1\r\n");
    for (int i = 0; i <= HTTP_MAX_HEADERS; i++)
        byte_queue_add_text(&many, "a: b\r\n");
    expect(&direct, byte_queue_front(&many), many.size, "431");
    byte_queue_printf(&long_one, "GET /%0*d", HTTP_MAX_HEAD_BYTES, 0);
    expect(&direct, byte_queue_front(&long_one), long_one.size, "431");
    byte_queue_free(&many);
    byte_queue_free(&long_one);
}
END_TEST

// A mask of zeroes leaves a frame's text readable.
START_TEST(websocket_frames)
{
    expect(&direct, BYTES(UPGRADE "\x81\x82\0\0\0\0hi\x01\x81\0\0\0\0x\x89\x80\0\0\0\0\x80\x81\0\0\0\0y"),
           "<hi><xy>");
    expect(&direct, BYTES(UPGRADE "\x81\x80\0\0\0\0\x88\x80\0\0\0\0"), "<>closed");
    expect(&direct, BYTES(UPGRADE "\x01\x85\0\0\0\0hello\x80\x85\0\0\0\0world"), "line_too_long");
    expect(&direct, BYTES(UPGRADE "\x81\x02hi"), "bad_websocket");
    expect(&direct, BYTES(UPGRADE "\x81\x81\0\0\0\0\xff"), "bad_websocket");
    expect(&direct, BYTES("GET / HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n"), "400");
}
END_TEST

START_TEST(websocket_lengths_take_the_shortest_form)
{
    static const struct {
        size_t size, header_size;
        const char *header;
    } cases[] = {{125, 2, "\x81\x7d"},
                 {126, 4, "\x81\x7e\0\x7e"},
                 {65535, 4, "\x81\x7e\xff\xff"},
                 {65536, 10, "\x81\x7f\0\0\0\0\0\1\0\0"}};
    static const char text[65536];
    stream peer = {.options = &direct, .max_message_bytes = 8};
    byte_queue_add_text(&peer.input, UPGRADE);
    ck_assert_int_eq(stream_next(&peer, &(stream_event){0}), STREAM_WAITING);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        byte_queue_drop(&peer.output, peer.output.size);
        stream_send(&peer, text, cases[i].size);
        ck_assert_uint_eq(peer.output.size, cases[i].header_size + cases[i].size);
        ck_assert_mem_eq(byte_queue_front(&peer.output), cases[i].header, cases[i].header_size);
    }
    stream_free(&peer);
}
END_TEST

START_TEST(proxy_headers)
{
    expect(&proxied, BYTES("PROXY TCP4 192.0.2.1 192.0.2.9 5 7\r\na\n"), "from 192.0.2.1:5;<a>");
    expect(&proxied, BYTES("PROXY TCP6 2001:db8::1 ::1 5 7\r\n"), "from [2001:db8::1]:5;");
    expect(&proxied, BYTES("PROXY UNKNOWN\r\nGET / HTTP/1.1\r\n\r\n"), "from 0.0.0.0:0;GET / ? x=none ();");
    expect(&proxied, BYTES(PROXY_V2 "\x21\x11\0\x0f\xc0\0\2\1\0\0\0\0\1\0\0\0\4\0\0z\n"),
           "from 192.0.2.1:256;<z>");
    expect(&proxied, BYTES(PROXY_V2 "\x20\0\0\0z\n"), "from 0.0.0.0:0;<z>");
    expect(&proxied, BYTES(PROXY_V2 "\x21\x21\0\1z"), "bad_proxy_header");
    expect(&proxied, BYTES(PROXY_V2 "\x21\x11\xff\xff"), "bad_proxy_header");
    expect(&proxied, BYTES("PROXY TCP4 ::1 ::1 5 7\r\n"), "bad_proxy_header");
    expect(&proxied, BYTES("PROXY TCP4 192.0.2.1 192.0.2.9 65536 7\r\n"), "bad_proxy_header");
    expect(&proxied, BYTES("{}\n"), "bad_proxy_header");
    expect(&direct, BYTES("PROXY\n"), "<PROXY>");
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("stream", lines, requests, chunked_bodies, oversized_chunked_bodies,
                    a_client_that_waits_to_send_its_body_is_told_to_once, subprotocols, oversized_requests,
                    websocket_frames, websocket_lengths_take_the_shortest_form, proxy_headers);
}
