// DTLS 1.2 (RFC 6347), by GnuTLS. One record is one datagram.
#include "server/net/udp/internal.h"

#include <errno.h>
#include <gnutls/dtls.h>
#include <string.h>

enum {
    COOKIE_SECONDS = 30, // a cookie is good in this period and the next
    MTU = 1200,
    REPLAY_WINDOW = 64,
    FIRST_RETRANSMISSION_MS = 400,
};

typedef struct dtls_session {
    session base;
    udp_path path;
    bool established;
    uint64_t sequences[REPLAY_WINDOW]; // of the last authentic records, to tell repeats from forgeries
    const uint8_t *input;
    size_t input_size;
} dtls_session;

static ssize_t pull(gnutls_transport_ptr_t user, void *bytes, size_t capacity)
{
    dtls_session *self = user;
    size_t size = self->input_size < capacity ? self->input_size : capacity;
    if (size == 0) {
        errno = EAGAIN;
        return -1;
    }
    memcpy(bytes, self->input, size);
    self->input_size = 0;
    return (ssize_t)size;
}

static int has_input(gnutls_transport_ptr_t user, unsigned wait_ms)
{
    (void)wait_ms;
    return ((dtls_session *)user)->input_size > 0;
}

static ssize_t push(gnutls_transport_ptr_t user, const void *bytes, size_t size)
{
    const dtls_session *self = user;
    hub_send(self->base.hub, &self->path, bytes, size);
    return (ssize_t)size;
}

static void continue_handshake(session *base)
{
    dtls_session *self = (dtls_session *)base;
    int status = gnutls_handshake(base->tls.handle);
    self->input_size = 0;
    base->due_ns = UINT64_MAX;
    if (status == 0) {
        self->established = true;
        if (!session_add_route(base, route_key_of_address(ROUTE_DTLS, &base->remote)))
            session_end(base, "no_memory");
        session_remove_route(base, route_key_of_address(ROUTE_DTLS_HANDSHAKE, &base->remote));
    } else if (gnutls_error_is_fatal(status)) {
        gnutls_alert_send_appropriate(base->tls.handle, status);
        count_drop(DROP_BAD_HANDSHAKE);
        session_end(base, "bad_handshake");
    } else {
        base->due_ns = base->hub->now_ns + gnutls_dtls_get_timeout(base->tls.handle) * MILLISECONDS;
    }
}

static void read_record(dtls_session *self, const uint8_t *bytes, const dtls_record *record)
{
    session *base = &self->base;
    uint64_t *seen = &self->sequences[record->sequence % REPLAY_WINDOW];
    uint8_t plain[UDP_MAX_RECEIVED_BYTES];
    self->input = bytes;
    self->input_size = record->size;
    ssize_t size = gnutls_record_recv(base->tls.handle, plain, sizeof plain);
    self->input_size = 0;
    if (size > 0) {
        *seen = record->sequence;
        base->heard_ns = base->hub->now_ns;
        session_deliver(base, plain, (size_t)size);
    } else if (size == 0 || gnutls_error_is_fatal((int)size)) {
        session_end(base, "closed");
    } else {
        // A flight that is sent again has new numbers.
        count_drop(record->sequence <= *seen || record->type == DTLS_HANDSHAKE ? DROP_REPEATED : DROP_FORGED);
    }
}

// Anyone can write a record of epoch 0, so none reaches a session that has its keys.
static void read_records(dtls_session *self, const packet *arrived)
{
    dtls_record record;
    for (size_t at = 0; at < arrived->size && !self->base.ended; at += record.size) {
        if (!dtls_read_record(arrived->bytes + at, arrived->size - at, &record)) {
            count_drop(DROP_MALFORMED);
            return;
        }
        if (record.epoch == 1)
            read_record(self, arrived->bytes + at, &record);
        else if (at + record.size == arrived->size)
            count_drop(arrived->kind == PACKET_DTLS_HANDSHAKE ? DROP_REPEATED : DROP_FORGED);
    }
}

static void receive(session *base, const packet *arrived)
{
    dtls_session *self = (dtls_session *)base;
    if (self->established) {
        read_records(self, arrived);
        return;
    }
    self->input = arrived->bytes;
    self->input_size = arrived->size;
    continue_handshake(base);
}

static void send_record(session *base, const uint8_t *bytes, size_t size)
{
    if (gnutls_record_send(base->tls.handle, bytes, size) < 0)
        count_drop(DROP_UNSENT);
}

static void say_goodbye(session *base)
{
    if (((dtls_session *)base)->established)
        gnutls_bye(base->tls.handle, GNUTLS_SHUT_WR);
}

static const session_protocol protocol = {TRANSPORT_DTLS, receive, send_record, continue_handshake,
                                          say_goodbye};

// Only a client that follows an offer asks for that name.
static int choose_certificate(gnutls_session_t handle)
{
    session *base = gnutls_transport_get_ptr(handle);
    char name[sizeof CERTIFICATE_OWN_NAME];
    if (gnutls_server_name_get(handle, name, &(size_t){sizeof name}, &(unsigned){0}, 0) == 0 &&
        strcmp(name, CERTIFICATE_OWN_NAME) == 0 && base->slot.admitted)
        tls_session_show(&base->tls, base->hub->port->def.keys->own);
    return 0;
}

static void open_session(datagram_hub *door, const packet *first, gnutls_dtls_prestate_st *state)
{
    const keyring *keys = door->port->def.keys;
    session *base = session_open(door, &protocol, sizeof(dtls_session), first);
    if (!base)
        return;
    ((dtls_session *)base)->path = first->path;
    if (!tls_session_open(&base->tls, keys, TLS_OVER_UDP, keyring_public(keys)) ||
        !session_add_route(base, route_key_of_address(ROUTE_DTLS_HANDSHAKE, &base->remote))) {
        session_end(base, "no_memory");
        return;
    }
    gnutls_session_t handle = base->tls.handle;
    gnutls_dtls_prestate_set(handle, state);
    gnutls_dtls_set_mtu(handle, MTU);
    gnutls_dtls_set_timeouts(handle, FIRST_RETRANSMISSION_MS, DATAGRAM_HANDSHAKE_SECONDS * 1000);
    gnutls_handshake_set_post_client_hello_function(handle, choose_certificate);
    gnutls_transport_set_ptr(handle, base);
    gnutls_transport_set_pull_function(handle, pull);
    gnutls_transport_set_pull_timeout_function(handle, has_input);
    gnutls_transport_set_push_function(handle, push);
    receive(base, first);
}

// What a cookie vouches for.
typedef struct cookie_claim {
    route_key sender;
    uint64_t period;
} cookie_claim;

// The request for a cookie is 44 bytes, which is less than any hello.
void dtls_greet(datagram_hub *door, const packet *first)
{
    gnutls_datum_t secret = {door->port->cookie_secret, sizeof door->port->cookie_secret};
    cookie_claim now = {route_key_of_address(ROUTE_DTLS, &first->path.remote),
                        door->now_ns / (COOKIE_SECONDS * SECONDS)};
    cookie_claim before = {now.sender, now.period - 1};
    gnutls_dtls_prestate_st state = {0};
    void *hello = (void *)first->bytes;
    if (gnutls_dtls_cookie_verify(&secret, &now, sizeof now, hello, first->size, &state) == 0 ||
        gnutls_dtls_cookie_verify(&secret, &before, sizeof before, hello, first->size, &state) == 0) {
        open_session(door, first, &state);
        return;
    }
    // The answer takes the hello's number, or a client would drop a second one as a repeat.
    dtls_record record;
    dtls_read_record(first->bytes, first->size, &record);
    state = (gnutls_dtls_prestate_st){.record_seq = (unsigned)record.sequence};
    counter_add(COUNTER_ADDRESS_CHECKS, 1);
    gnutls_dtls_cookie_send(&secret, &now, sizeof now, &state, &(dtls_session){{.hub = door}, first->path},
                            push);
}
