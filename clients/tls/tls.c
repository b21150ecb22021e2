#include "clients/tls/orrery_tls.h"

#include "clients/core/compact/decoder.h"

#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <gnutls/crypto.h>
#include <gnutls/dtls.h>
#include <gnutls/gnutls.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

// It is loaded and not linked, so that the C client's link line stays -lorrery-client -lcjson.
#define GNUTLS_LIBRARY "libgnutls.so.30"
// clang-format off
#define FUNCTIONS(X) \
    X(init) X(deinit) X(strerror) X(error_is_fatal) X(set_default_priority) X(server_name_set) \
    X(certificate_allocate_credentials) X(certificate_free_credentials) X(credentials_set) \
    X(certificate_set_x509_system_trust) X(certificate_set_x509_trust_file) X(certificate_get_peers) \
    X(session_set_verify_cert) X(session_set_verify_function) X(session_get_verify_cert_status) \
    X(hash_fast) X(dtls_set_mtu) X(dtls_set_timeouts) X(transport_set_ptr) \
    X(transport_set_push_function) X(transport_set_pull_function) X(transport_set_pull_timeout_function) \
    X(handshake) X(record_send) X(record_recv)
// clang-format on

#define MTU 1232 // what any IPv6 path carries
#define RESEND_MS 250
#define HANDSHAKE_MS 30000
#define SHA256_BYTES 32

// Bytes in order; for DTLS each packet follows its size.
typedef struct tls_queue {
    compact_buffer held;
    size_t taken;
} tls_queue;

struct orr_tls {
#define MEMBER(name) __typeof__(gnutls_##name) *(name);
    FUNCTIONS(MEMBER)
    gnutls_session_t session;
    gnutls_certificate_credentials_t credentials;
    bool is_datagrams;
    int32_t state;
    tls_queue input, output;
    char expected[256]; // the certificate's digest, or the host's name
    char error[400];
};

static bool fail(orr_tls *channel, const char *what, const char *detail)
{
    if (channel->state != ORR_TLS_FAILED)
        snprintf(channel->error, sizeof channel->error, "%s%s%s", what, *detail ? ": " : "", detail);
    channel->state = ORR_TLS_FAILED;
    return false;
}

static bool check(orr_tls *channel, int status)
{
    return status >= 0 || fail(channel, "TLS failed", channel->strerror(status));
}

// ---- GnuTLS's transport ---------------------------------------------------------------------------------

static bool put(orr_tls *channel, tls_queue *queue, const void *bytes, uint32_t size)
{
    size_t head = channel->is_datagrams ? sizeof size : 0;
    uint8_t *place = compact_append(&queue->held, head + size);
    if (!place)
        return fail(channel, "out of memory", "");
    memcpy(place, &size, head);
    memcpy(place + head, bytes, size);
    return true;
}

// A packet is cut to fit.
static size_t take(const orr_tls *channel, tls_queue *queue, void *bytes, size_t capacity)
{
    size_t left = queue->held.size - queue->taken;
    uint32_t size = (uint32_t)(left < capacity ? left : capacity);
    if (left == 0)
        return 0;
    if (channel->is_datagrams) {
        memcpy(&size, queue->held.bytes + queue->taken, sizeof size);
        queue->taken += sizeof size;
    }
    size_t copied = size < capacity ? size : capacity;
    memcpy(bytes, queue->held.bytes + queue->taken, copied);
    queue->taken += size;
    if (queue->taken == queue->held.size)
        queue->taken = queue->held.size = 0;
    return copied;
}

static ssize_t push(gnutls_transport_ptr_t user, const void *bytes, size_t size)
{
    orr_tls *channel = user;
    return put(channel, &channel->output, bytes, (uint32_t)size) ? (ssize_t)size : (errno = ENOMEM, -1);
}

static ssize_t pull(gnutls_transport_ptr_t user, void *bytes, size_t capacity)
{
    orr_tls *channel = user;
    size_t size = take(channel, &channel->input, bytes, capacity);
    return size > 0 ? (ssize_t)size : (errno = EAGAIN, -1);
}

static int has_input(gnutls_transport_ptr_t user, unsigned milliseconds)
{
    (void)milliseconds;
    return ((orr_tls *)user)->input.held.size > 0;
}

// ---- Opening --------------------------------------------------------------------------------------------

static bool load(orr_tls *channel)
{
    void *library = dlopen(GNUTLS_LIBRARY, RTLD_NOW | RTLD_NODELETE);
    bool found = library != NULL;
#define FIND(name) found = found && (*(void **)&channel->name = dlsym(library, "gnutls_" #name));
    FUNCTIONS(FIND)
    if (library)
        dlclose(library);
    return found || fail(channel, "cannot load " GNUTLS_LIBRARY, "install GnuTLS");
}

static bool is_address(const char *host)
{
    struct in6_addr unused;
    return inet_pton(AF_INET, host, &unused) == 1 || inet_pton(AF_INET6, host, &unused) == 1;
}

static orr_tls *open_channel(bool is_datagrams, const char *name, const char *expected)
{
    orr_tls *channel = calloc(1, sizeof *channel);
    if (!channel)
        return NULL;
    channel->is_datagrams = is_datagrams;
    snprintf(channel->expected, sizeof channel->expected, "%s", expected);
    unsigned flags = GNUTLS_CLIENT | GNUTLS_NONBLOCK | (is_datagrams ? GNUTLS_DATAGRAM : 0);
    if (!load(channel) || !check(channel, channel->certificate_allocate_credentials(&channel->credentials)) ||
        !check(channel, channel->init(&channel->session, flags)))
        return channel;
    gnutls_session_t session = channel->session;
    check(channel, channel->set_default_priority(session));
    check(channel, channel->credentials_set(session, GNUTLS_CRD_CERTIFICATE, channel->credentials));
    if (!is_address(name))
        check(channel, channel->server_name_set(session, GNUTLS_NAME_DNS, name, strlen(name)));
    channel->transport_set_ptr(session, channel);
    channel->transport_set_push_function(session, push);
    channel->transport_set_pull_function(session, pull);
    channel->transport_set_pull_timeout_function(session, has_input);
    return channel;
}

// GnuTLS gives its callback only the session, and asking the session for more needs GnuTLS.
static _Thread_local orr_tls *shaking_hands;

static int check_digest(gnutls_session_t session)
{
    orr_tls *channel = shaking_hands;
    unsigned count = 0;
    const gnutls_datum_t *chain = channel->certificate_get_peers(session, &count);
    uint8_t digest[SHA256_BYTES];
    char text[2 * SHA256_BYTES + 1] = "";
    bool is_hashed =
        count > 0 && channel->hash_fast(GNUTLS_DIG_SHA256, chain->data, chain->size, digest) == 0;
    for (size_t i = 0; is_hashed && i < SHA256_BYTES; i++)
        snprintf(text + 2 * i, 3, "%02x", digest[i]);
    if (is_hashed && strcasecmp(text, channel->expected) == 0)
        return 0;
    fail(channel, "the server's certificate is not the one that it offered", "");
    return GNUTLS_E_CERTIFICATE_ERROR;
}

orr_tls *orr_tls_open_datagrams(const char *name, const char *sha256)
{
    orr_tls *channel = open_channel(true, name, sha256);
    if (!channel || channel->state == ORR_TLS_FAILED)
        return channel;
    channel->session_set_verify_function(channel->session, check_digest);
    channel->dtls_set_mtu(channel->session, MTU);
    channel->dtls_set_timeouts(channel->session, RESEND_MS, HANDSHAKE_MS);
    return channel;
}

orr_tls *orr_tls_open_stream(const char *host, const char *authorities)
{
    orr_tls *channel = open_channel(false, host, host);
    if (!channel || channel->state == ORR_TLS_FAILED)
        return channel;
    int count = authorities ? channel->certificate_set_x509_trust_file(channel->credentials, authorities,
                                                                       GNUTLS_X509_FMT_PEM)
                            : channel->certificate_set_x509_system_trust(channel->credentials);
    if (count <= 0)
        fail(channel, "found no certificates in PEM to trust",
             authorities ? authorities : "the system has none");
    channel->session_set_verify_cert(channel->session, channel->expected, 0);
    return channel;
}

void orr_tls_close(orr_tls *channel)
{
    if (!channel)
        return;
    if (channel->session)
        channel->deinit(channel->session);
    if (channel->credentials)
        channel->certificate_free_credentials(channel->credentials);
    free(channel->input.held.bytes);
    free(channel->output.held.bytes);
    free(channel);
}

// ---- Running --------------------------------------------------------------------------------------------

static const char *describe_refusal(unsigned status)
{
    return status & GNUTLS_CERT_SIGNER_NOT_FOUND   ? "no trusted authority signed it"
           : status & GNUTLS_CERT_UNEXPECTED_OWNER ? "it is for another host"
           : status & GNUTLS_CERT_EXPIRED          ? "it has expired"
           : status & GNUTLS_CERT_NOT_ACTIVATED    ? "it is not valid yet"
                                                   : "it is not valid";
}

int32_t orr_tls_advance(orr_tls *channel)
{
    for (bool more = true; more && channel->state == ORR_TLS_HANDSHAKING;) {
        size_t waiting = channel->input.held.size - channel->input.taken;
        shaking_hands = channel;
        int status = channel->handshake(channel->session);
        if (status == 0)
            channel->state = ORR_TLS_OPEN;
        else if (status == GNUTLS_E_CERTIFICATE_VERIFICATION_ERROR)
            fail(channel, "the server's certificate was refused",
                 describe_refusal(channel->session_get_verify_cert_status(channel->session)));
        else if (channel->error_is_fatal(status))
            check(channel, status);
        more = channel->input.held.size > 0 && channel->input.held.size - channel->input.taken < waiting;
    }
    return channel->state;
}

const char *orr_tls_error(const orr_tls *channel)
{
    return channel->error;
}

void orr_tls_feed(orr_tls *channel, const uint8_t *bytes, uint32_t size)
{
    if (channel->state != ORR_TLS_FAILED && size > 0)
        put(channel, &channel->input, bytes, size);
}

int32_t orr_tls_read(orr_tls *channel, uint8_t *bytes, uint32_t capacity)
{
    while (orr_tls_advance(channel) == ORR_TLS_OPEN) {
        ssize_t size = channel->record_recv(channel->session, bytes, capacity);
        if (size > 0)
            return (int32_t)size;
        if (size == 0)
            fail(channel, "the server closed the connection", "");
        else if (channel->error_is_fatal((int)size))
            check(channel, (int)size);
        else if (channel->input.held.size == 0)
            break;
    }
    return channel->state == ORR_TLS_FAILED ? -1 : 0;
}

int32_t orr_tls_write(orr_tls *channel, const uint8_t *bytes, uint32_t size)
{
    for (uint32_t done = 0; channel->state == ORR_TLS_OPEN && done < size;) {
        ssize_t sent = channel->record_send(channel->session, bytes + done, size - done);
        done += check(channel, (int)sent) ? (uint32_t)sent : 0;
    }
    return channel->state == ORR_TLS_OPEN ? 0 : -1;
}

uint32_t orr_tls_output(orr_tls *channel, uint8_t *bytes, uint32_t capacity)
{
    return (uint32_t)take(channel, &channel->output, bytes, capacity);
}
