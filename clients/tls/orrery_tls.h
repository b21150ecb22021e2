// TLS and DTLS for native clients, on GnuTLS. See docs/datagrams.md.
//
// The host owns the socket: it feeds in what it reads, and sends what the channel gives it. Nothing blocks.
// For bindings there are no structs or callbacks. One thread uses a channel at a time.
#ifndef ORRERY_TLS_H
#define ORRERY_TLS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ORR_TLS_API __attribute__((visibility("default")))

#define ORR_TLS_MAX_PACKET 1500

typedef struct orr_tls orr_tls;

enum {
    ORR_TLS_FAILED = -1, // or closed by the server: see orr_tls_error
    ORR_TLS_HANDSHAKING,
    ORR_TLS_OPEN,
};

// Each returns NULL only if memory ran out. GnuTLS is loaded on first use; without it the channel has failed.
// DTLS, with the `name` and `sha256` of an offer.
ORR_TLS_API orr_tls *orr_tls_open_datagrams(const char *name, const char *sha256);
// TLS. The certificate must be for `host`, from an authority in the PEM file or, with NULL, the system's.
ORR_TLS_API orr_tls *orr_tls_open_stream(const char *host, const char *authorities);
ORR_TLS_API void orr_tls_close(orr_tls *channel);

// Moves the handshake on, and returns the state. While it lasts, call this every 50 ms, since DTLS resends.
ORR_TLS_API int32_t orr_tls_advance(orr_tls *channel);
ORR_TLS_API const char *orr_tls_error(const orr_tls *channel);

// What the socket gave: one packet, or any part of the stream. Then read until nothing is left.
ORR_TLS_API void orr_tls_feed(orr_tls *channel, const uint8_t *bytes, uint32_t size);
// One datagram, or more of the stream. Returns its size, 0 if there is none yet, or -1 if the channel failed.
ORR_TLS_API int32_t orr_tls_read(orr_tls *channel, uint8_t *bytes, uint32_t capacity);
// Returns 0, or -1 unless the channel is open.
ORR_TLS_API int32_t orr_tls_write(orr_tls *channel, const uint8_t *bytes, uint32_t size);
// What to give the socket: one packet, for which ORR_TLS_MAX_PACKET is enough, or more of the stream. After
// any other call, repeat it until it returns 0.
ORR_TLS_API uint32_t orr_tls_output(orr_tls *channel, uint8_t *bytes, uint32_t capacity);

#ifdef __cplusplus
}
#endif

#endif
