#include "server/net/udp/internal.h"
#include "server/net/udp/quic.h"

#if HAS_QUIC
#include "server/net/udp/webtransport.h"

#include <gnutls/crypto.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DATAGRAMS_IN_PACKET 64

// What ngtcp2 found in the packet that it is reading. Its callbacks may not write, so datagrams wait here.
typedef struct reading {
    quic_session *session;
    bool is_authentic, is_repeat, is_forged;
    uint8_t bytes[UDP_MAX_RECEIVED_BYTES];
    size_t ends[MAX_DATAGRAMS_IN_PACKET], count;
} reading;

// The callback that decrypts is given no pointer of ours.
static _Thread_local reading *current;

// ---- Output ---------------------------------------------------------------------------------------------

typedef struct writing {
    udp_slot *slot;
    ngtcp2_path path;
} writing;

static writing begin_packet(const quic_session *self)
{
    udp_slot *slot = hub_reserve(self->base.hub);
    return (writing){slot, {{&slot->path.local.any}, {&slot->path.remote.any}}};
}

static void fail(quic_session *self, int status)
{
    if (status == NGTCP2_ERR_CRYPTO)
        ngtcp2_ccerr_set_tls_alert(&self->last_words, ngtcp2_conn_get_tls_alert(self->connection), NULL, 0);
    else if (!self->last_words.error_code)
        ngtcp2_ccerr_set_liberr(&self->last_words, status, NULL, 0);
    if (!self->is_accepted && status != NGTCP2_ERR_DRAINING)
        count_drop(DROP_BAD_HANDSHAKE);
    session_end(&self->base, status == NGTCP2_ERR_IDLE_CLOSE ? "timeout" : "closed");
}

// False if there was nothing to write, or it failed.
static bool end_packet(quic_session *self, ngtcp2_ssize size)
{
    if (size < 0)
        fail(self, (int)size);
    if (size > 0)
        hub_commit(self->base.hub, (size_t)size);
    return size > 0;
}

static bool write_packet(quic_session *self, uint64_t now_ns)
{
    quic_output nothing = {.stream_id = -1};
    quic_output *out = self->control.rest.size    ? &self->control
                       : self->response.rest.size ? &self->response
                                                  : &nothing;
    writing next = begin_packet(self);
    ngtcp2_ssize taken = -1;
    ngtcp2_vec part = {(uint8_t *)out->rest.bytes, out->rest.size};
    ngtcp2_ssize size = ngtcp2_conn_writev_stream(
        self->connection, &next.path, NULL, next.slot->bytes, UDP_MAX_SENT_BYTES, &taken,
        out->is_last ? NGTCP2_WRITE_STREAM_FLAG_FIN : 0, out->stream_id, &part, part.len > 0, now_ns);
    if (taken > 0)
        out->rest = (http3_bytes){out->rest.bytes + taken, out->rest.size - (size_t)taken};
    return end_packet(self, size);
}

// Packets are not paced, since the room spaces them.
static void write_all(quic_session *self, uint64_t now_ns)
{
    while (write_packet(self, now_ns))
        continue;
    self->base.due_ns = ngtcp2_conn_get_expiry(self->connection);
}

// False if the connection has ended.
static bool run_timers(quic_session *self, uint64_t now_ns)
{
    int status = ngtcp2_conn_handle_expiry(self->connection, now_ns);
    if (status != 0)
        fail(self, status);
    return status == 0;
}

// One that the congestion window has no room for is dropped, since a newer one will soon follow.
static void send_datagram(session *base, const uint8_t *bytes, size_t size)
{
    quic_session *self = (quic_session *)base;
    ngtcp2_vec parts[] = {{(uint8_t *)"", 1}, {(uint8_t *)bytes, size}};
    uint64_t now_ns = uv_hrtime();
    int accepted = 0;
    for (bool wrote = run_timers(self, now_ns); wrote && !accepted;) {
        writing next = begin_packet(self);
        wrote = end_packet(self, ngtcp2_conn_writev_datagram(self->connection, &next.path, NULL,
                                                             next.slot->bytes, UDP_MAX_SENT_BYTES, &accepted,
                                                             0, 0, parts, 2, now_ns));
    }
    if (!accepted)
        count_drop(DROP_CONGESTED);
    base->due_ns = now_ns + QUIC_ACK_WAIT_NS;
}

static void expire(session *base)
{
    uint64_t now_ns = uv_hrtime();
    if (run_timers((quic_session *)base, now_ns))
        write_all((quic_session *)base, now_ns);
}

static void say_goodbye(session *base)
{
    quic_session *self = (quic_session *)base;
    if (!self->connection)
        return;
    if (!self->last_words.error_code)
        ngtcp2_ccerr_set_application_error(&self->last_words, HTTP3_NO_ERROR, NULL, 0);
    writing next = begin_packet(self);
    ngtcp2_ssize size =
        ngtcp2_conn_write_connection_close(self->connection, &next.path, NULL, next.slot->bytes,
                                           UDP_MAX_SENT_BYTES, &self->last_words, uv_hrtime());
    if (size > 0)
        hub_commit(base->hub, (size_t)size);
}

// ---- The request ----------------------------------------------------------------------------------------

// A page may come from where a WebSocket may, or from where its own WebSocket came, as through a proxy.
static const http3_bytes *judge_request(quic_session *self)
{
    datagram_port *port = self->base.hub->port;
    const char *ticket = http3_find_ticket(&self->http), *origin = self->http.fields[HTTP3_ORIGIN];
    http_field headers[] = {{"Host", self->http.fields[HTTP3_AUTHORITY]}, {"Origin", origin}};
    http_request request = {.headers = headers, .header_count = origin[0] ? 2 : 1};
    bool from_origin = false;
    if (!ticket || !ticket_is_known(port, ticket, origin, &from_origin)) {
        count_drop(DROP_BAD_TICKET);
        return ticket ? &http3_forbidden : &http3_not_found;
    }
    if (!from_origin && !origin_is_allowed(port->def.origins, &request)) {
        count_refusal("bad_origin", "a page may not open WebTransport; see --allow-origin",
                      address_format(&self->base.remote).text);
        return &http3_forbidden;
    }
    memcpy(self->base.ticket, ticket, TICKET_DIGITS);
    self->is_accepted = true;
    return &http3_accepted;
}

static void continue_http(quic_session *self)
{
    if (!self->control.rest.bytes && ngtcp2_conn_get_handshake_completed(self->connection) &&
        ngtcp2_conn_open_uni_stream(self->connection, &self->control.stream_id, NULL) == 0)
        self->control.rest = http3_control_stream;
    if (!self->response.rest.bytes && self->http.has_request && self->http.has_settings) {
        self->response.rest = *judge_request(self);
        self->response.is_last = !self->is_accepted;
    }
}

// ---- Input ----------------------------------------------------------------------------------------------

static void deliver(quic_session *self, const reading *found)
{
    if (found->is_authentic && !found->is_repeat)
        self->base.heard_ns = self->base.hub->now_ns;
    else
        count_drop(found->is_repeat ? DROP_REPEATED : found->is_forged ? DROP_FORGED : DROP_MALFORMED);
    for (size_t i = 0, start = 0; i < found->count; start = found->ends[i++])
        session_deliver(&self->base, found->bytes + start, found->ends[i] - start);
}

static void receive(session *base, const packet *arrived)
{
    quic_session *self = (quic_session *)base;
    uint64_t now_ns = uv_hrtime();
    ngtcp2_path path = quic_path(&arrived->path);
    reading found;
    found.session = self;
    found.count = found.is_authentic = found.is_repeat = found.is_forged = false;
    current = &found;
    int status = ngtcp2_conn_read_pkt(self->connection, &path, NULL, arrived->bytes, arrived->size, now_ns);
    current = NULL;
    if (status != 0) {
        fail(self, status);
        return;
    }
    deliver(self, &found);
    if (!base->link && !base->ended) {
        continue_http(self);
        write_all(self, now_ns);
    } else if (base->due_ns > now_ns + QUIC_ACK_WAIT_NS) {
        base->due_ns = now_ns + QUIC_ACK_WAIT_NS;
    }
}

// ngtcp2 drops forged and repeated packets without a word. Packets' nonces differ in their last bytes.
static int decrypt(uint8_t *plain, const ngtcp2_crypto_aead *cipher, const ngtcp2_crypto_aead_ctx *key,
                   const uint8_t *sealed, size_t size, const uint8_t *nonce, size_t nonce_size,
                   const uint8_t *header, size_t header_size)
{
    int status =
        ngtcp2_crypto_decrypt_cb(plain, cipher, key, sealed, size, nonce, nonce_size, header, header_size);
    current->is_forged |= status != 0;
    if (status == 0) {
        uint32_t *seen = &current->session->nonces[nonce[nonce_size - 1]];
        current->is_authentic = true;
        current->is_repeat = memcmp(seen, nonce + nonce_size - sizeof *seen, sizeof *seen) == 0;
        memcpy(seen, nonce + nonce_size - sizeof *seen, sizeof *seen);
    }
    return status;
}

static int on_datagram(ngtcp2_conn *connection, uint32_t flags, const uint8_t *bytes, size_t size, void *user)
{
    (void)connection, (void)flags;
    size_t prefix = http3_datagram_prefix(bytes, size);
    size_t start = current->count ? current->ends[current->count - 1] : 0;
    if (!((quic_session *)user)->is_accepted) {
        count_drop(DROP_UNTIED);
    } else if (!prefix || current->count == MAX_DATAGRAMS_IN_PACKET || size > sizeof current->bytes - start) {
        count_drop(DROP_MALFORMED);
    } else {
        memcpy(current->bytes + start, bytes + prefix, size - prefix);
        current->ends[current->count++] = start + size - prefix;
    }
    return 0;
}

static int close_with(quic_session *self, uint64_t code)
{
    if (code)
        ngtcp2_ccerr_set_application_error(&self->last_words, code, NULL, 0);
    return code ? NGTCP2_ERR_CALLBACK_FAILURE : 0;
}

static int on_stream_data(ngtcp2_conn *connection, uint32_t flags, int64_t stream_id, uint64_t offset,
                          const uint8_t *bytes, size_t size, void *user, void *stream_user)
{
    (void)connection, (void)offset, (void)stream_user;
    quic_session *self = user;
    return close_with(self,
                      http3_read(&self->http, stream_id, bytes, size, flags & NGTCP2_STREAM_DATA_FLAG_FIN));
}

static int on_stream_reset(ngtcp2_conn *connection, int64_t stream_id, uint64_t size, uint64_t code,
                           void *user, void *stream_user)
{
    (void)size, (void)code;
    return on_stream_data(connection, NGTCP2_STREAM_DATA_FLAG_FIN, stream_id, 0, NULL, 0, user, stream_user);
}

static void fill_random(uint8_t *bytes, size_t size, const ngtcp2_rand_ctx *context)
{
    (void)context;
    if (gnutls_rnd(GNUTLS_RND_RANDOM, bytes, size) < 0)
        abort();
}

// Spare ids let a client move to another address. No stateless reset is ever sent, so its token is noise.
static int add_id(ngtcp2_conn *connection, ngtcp2_cid *id, uint8_t *token, size_t size, void *user)
{
    (void)connection;
    id->datalen = size;
    fill_random(id->data, size, NULL);
    fill_random(token, NGTCP2_STATELESS_RESET_TOKENLEN, NULL);
    return session_add_route(user, route_key_of(ROUTE_QUIC, id->data, size)) ? 0
                                                                             : NGTCP2_ERR_CALLBACK_FAILURE;
}

static int remove_id(ngtcp2_conn *connection, const ngtcp2_cid *id, void *user)
{
    (void)connection;
    session_remove_route(user, route_key_of(ROUTE_QUIC, id->data, id->datalen));
    return 0;
}

static void destroy(session *base)
{
    quic_session *self = (quic_session *)base;
    ngtcp2_conn_del(self->connection);
    http3_reader_free(&self->http);
}

const session_protocol webtransport_protocol = {
    TRANSPORT_WEBTRANSPORT, receive, send_datagram, expire, say_goodbye, destroy};

const ngtcp2_callbacks webtransport_callbacks = {
    .recv_client_initial = ngtcp2_crypto_recv_client_initial_cb,
    .recv_crypto_data = ngtcp2_crypto_recv_crypto_data_cb,
    .encrypt = ngtcp2_crypto_encrypt_cb,
    .decrypt = decrypt,
    .hp_mask = ngtcp2_crypto_hp_mask_cb,
    .update_key = ngtcp2_crypto_update_key_cb,
    .delete_crypto_aead_ctx = ngtcp2_crypto_delete_crypto_aead_ctx_cb,
    .delete_crypto_cipher_ctx = ngtcp2_crypto_delete_crypto_cipher_ctx_cb,
    .get_path_challenge_data = ngtcp2_crypto_get_path_challenge_data_cb,
    .version_negotiation = ngtcp2_crypto_version_negotiation_cb,
    .rand = fill_random,
    .get_new_connection_id = add_id,
    .remove_connection_id = remove_id,
    .recv_stream_data = on_stream_data,
    .stream_reset = on_stream_reset,
    .recv_datagram = on_datagram,
};
#endif
