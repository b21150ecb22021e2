#include "server/net/udp/http3.h"

#include "server/net/udp/packet.h"

#include <nghttp3/nghttp3.h>
#include <stdlib.h>
#include <string.h>

#define TICKET_PATH "/datagrams?ticket="
#define BYTES(text)                                                                                          \
    {                                                                                                        \
        (const uint8_t *)(text), sizeof(text) - 1                                                            \
    }

enum {
    STREAM_CONTROL = 0,
    FRAME_DATA = 0,
    FRAME_HEADERS = 1,
    FRAME_SETTINGS = 4,
    SETTING_DATAGRAMS = 0x33,
    SETTING_DRAFT_DATAGRAMS = 0xffd277,
};

// Browsers follow several drafts of WebTransport, and each looks for its own setting.
const http3_bytes http3_control_stream = BYTES("\x00\x04\x1c"                         // SETTINGS:
                                               "\x08\x01"                             // extended CONNECT
                                               "\x33\x01"                             // datagrams
                                               "\x80\xff\xd2\x77\x01"                 // their draft
                                               "\xab\x60\x37\x42\x01"                 // draft 2
                                               "\xc0\x00\x00\x00\xc6\x71\x70\x6a\x01" // draft 7
                                               "\x94\xe9\xcd\x29\x01");               // draft 13

// HEADERS, with a status from QPACK's static table (RFC 9204).
const http3_bytes http3_accepted = BYTES("\x01\x29\x00\x00\xd9"
                                         "\x27\x15sec-webtransport-http3-draft\x07"
                                         "draft02");
const http3_bytes http3_forbidden = BYTES("\x01\x04\x00\x00\xff\x05");
const http3_bytes http3_not_found = BYTES("\x01\x03\x00\x00\xdb");

static void skip(http3_bytes *from, size_t size)
{
    from->bytes += size;
    from->size -= size;
}

// RFC 9000, section 16. False if it is cut short.
static bool read_integer(http3_bytes *from, uint64_t *value)
{
    size_t size = from->size ? (size_t)1 << (from->bytes[0] >> 6) : 1;
    if (size > from->size)
        return false;
    *value = from->bytes[0] & 0x3f;
    for (size_t i = 1; i < size; i++)
        *value = *value << 8 | from->bytes[i];
    skip(from, size);
    return true;
}

static uint64_t read_settings(http3_reader *reader, http3_bytes frame)
{
    reader->has_settings = true;
    while (frame.size) {
        uint64_t name, value;
        if (!read_integer(&frame, &name) || !read_integer(&frame, &value))
            return HTTP3_FRAME_ERROR;
        bool is_datagrams = name == SETTING_DATAGRAMS || name == SETTING_DRAFT_DATAGRAMS;
        if ((name >= 2 && name <= 5) || (is_datagrams && value > 1)) // the first are HTTP/2's
            return HTTP3_SETTINGS_ERROR;
        reader->takes_datagrams |= is_datagrams && value;
    }
    return 0;
}

static uint64_t keep_field(http3_reader *reader, nghttp3_vec name, nghttp3_vec value)
{
    static const char *const names[HTTP3_FIELD_COUNT] = {":method", ":protocol", ":authority", ":path",
                                                         "origin"};
    for (int i = 0; i < HTTP3_FIELD_COUNT; i++) {
        if (name.len != strlen(names[i]) || memcmp(name.base, names[i], name.len) != 0)
            continue;
        if (reader->fields[i][0] || value.len == 0 || value.len > HTTP3_MAX_VALUE_BYTES ||
            memchr(value.base, 0, value.len))
            return HTTP3_MESSAGE_ERROR;
        memcpy(reader->fields[i], value.base, value.len);
    }
    return 0;
}

static uint64_t decode_fields(http3_reader *reader, nghttp3_qpack_decoder *decoder,
                              nghttp3_qpack_stream_context *context, http3_bytes frame)
{
    for (uint64_t error = 0;;) {
        nghttp3_qpack_nv field;
        uint8_t flags = 0;
        nghttp3_ssize used =
            nghttp3_qpack_decoder_read_request(decoder, context, &field, &flags, frame.bytes, frame.size, 1);
        if (used < 0 || !(flags & (NGHTTP3_QPACK_DECODE_FLAG_EMIT | NGHTTP3_QPACK_DECODE_FLAG_FINAL)))
            return HTTP3_DECOMPRESSION_FAILED;
        skip(&frame, (size_t)used);
        if (flags & NGHTTP3_QPACK_DECODE_FLAG_EMIT) {
            error = keep_field(reader, nghttp3_rcbuf_get_buf(field.name), nghttp3_rcbuf_get_buf(field.value));
            nghttp3_rcbuf_decref(field.name);
            nghttp3_rcbuf_decref(field.value);
        }
        if (error || flags & NGHTTP3_QPACK_DECODE_FLAG_FINAL)
            return error;
    }
}

// The settings allow no dynamic table, so the request stands alone.
static uint64_t read_request(http3_reader *reader, http3_bytes frame)
{
    nghttp3_qpack_decoder *decoder = NULL;
    nghttp3_qpack_stream_context *context = NULL;
    uint64_t error = HTTP3_INTERNAL_ERROR;
    if (nghttp3_qpack_decoder_new(&decoder, 0, 0, nghttp3_mem_default()) != 0)
        return error;
    if (nghttp3_qpack_stream_context_new(&context, 0, nghttp3_mem_default()) == 0) {
        error = decode_fields(reader, decoder, context, frame);
        nghttp3_qpack_stream_context_del(context);
    }
    nghttp3_qpack_decoder_del(decoder);
    reader->has_request = error == 0;
    return error;
}

// Frames of other types are skipped, as are the capsules in DATA: the stream's end follows any that matters.
static uint64_t read_frame(http3_reader *reader, bool is_control, uint64_t type, http3_bytes frame)
{
    if (is_control && !reader->has_settings)
        return type == FRAME_SETTINGS ? read_settings(reader, frame) : HTTP3_MISSING_SETTINGS;
    if (!is_control && !reader->has_request && type == FRAME_HEADERS)
        return read_request(reader, frame);
    bool is_capsule = type == FRAME_DATA && !is_control && reader->has_request;
    bool is_known = type == FRAME_DATA || type == FRAME_HEADERS || type == FRAME_SETTINGS;
    return is_known && !is_capsule ? HTTP3_FRAME_UNEXPECTED : 0;
}

static uint64_t read_frames(http3_reader *reader, http3_stream *stream)
{
    http3_bytes rest = {stream->bytes + stream->used, stream->size - stream->used};
    uint64_t type, size, error = 0;
    while (!error && read_integer(&rest, &type) && read_integer(&rest, &size) && size <= rest.size) {
        error = read_frame(reader, stream == reader->control, type, (http3_bytes){rest.bytes, (size_t)size});
        skip(&rest, (size_t)size);
        stream->used = stream->size - rest.size;
    }
    return error;
}

// A stream that goes one way starts with its type. Only the control stream says anything of use.
static uint64_t read_stream(http3_reader *reader, http3_stream *stream)
{
    http3_bytes start = {stream->bytes, stream->size};
    uint64_t type;
    if (stream != reader->streams && stream->used == 0 && read_integer(&start, &type)) {
        stream->used = stream->size - start.size;
        if (type == STREAM_CONTROL && reader->control)
            return HTTP3_STREAM_CREATION_ERROR;
        if (type == STREAM_CONTROL)
            reader->control = stream;
    }
    return stream == reader->streams || stream == reader->control ? read_frames(reader, stream) : 0;
}

uint64_t http3_read(http3_reader *reader, int64_t stream_id, const uint8_t *bytes, size_t size, bool is_last)
{
    bool is_clients_uni = stream_id % 4 == 2 && stream_id / 4 < HTTP3_MAX_UNI_STREAMS;
    if (stream_id != 0 && !is_clients_uni)
        return HTTP3_STREAM_CREATION_ERROR;
    http3_stream *stream = &reader->streams[stream_id ? 1 + stream_id / 4 : 0];
    if (size > HTTP3_MAX_STREAM_BYTES - stream->size)
        return HTTP3_EXCESSIVE_LOAD;
    uint64_t error = 0;
    if (size) {
        uint8_t *grown = realloc(stream->bytes, stream->size + size);
        if (!grown)
            return HTTP3_INTERNAL_ERROR;
        memcpy(grown + stream->size, bytes, size);
        *stream = (http3_stream){grown, stream->size + size, stream->used};
        error = read_stream(reader, stream);
    }
    if (error || !is_last)
        return error;
    return stream_id == 0 ? HTTP3_NO_ERROR : stream == reader->control ? HTTP3_CLOSED_CRITICAL_STREAM : 0;
}

void http3_reader_free(http3_reader *reader)
{
    for (size_t i = 0; i <= HTTP3_MAX_UNI_STREAMS; i++)
        free(reader->streams[i].bytes);
}

const char *http3_find_ticket(const http3_reader *reader)
{
    const char *path = reader->fields[HTTP3_PATH], *protocol = reader->fields[HTTP3_PROTOCOL];
    const char *ticket = path + strlen(TICKET_PATH);
    bool is_session = strcmp(reader->fields[HTTP3_METHOD], "CONNECT") == 0 && reader->takes_datagrams &&
                      (strcmp(protocol, "webtransport") == 0 || strcmp(protocol, "webtransport-h3") == 0);
    return is_session && strncmp(path, TICKET_PATH, strlen(TICKET_PATH)) == 0 &&
                   is_ticket(ticket, strlen(ticket))
               ? ticket
               : NULL;
}

size_t http3_datagram_prefix(const uint8_t *bytes, size_t size)
{
    http3_bytes rest = {bytes, size};
    uint64_t quarter_stream_id;
    return read_integer(&rest, &quarter_stream_id) && quarter_stream_id == 0 ? size - rest.size : 0;
}
