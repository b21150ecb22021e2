// The certificates that new handshakes get. For the main thread alone.
#pragma once

#include "server/net/tls/certificate.h"

#define KEYRING_RENEW_DAYS 5

typedef enum tls_carrier {
    TLS_OVER_TCP,
    TLS_OVER_UDP,
    TLS_IN_QUIC,
    TLS_CARRIER_COUNT,
} tls_carrier;

// Start from zeroes, and set the paths if there are files.
typedef struct keyring {
    const char *chain_path, *key_path;
    certificate *given, *own; // either may be NULL
    time_t own_made;
    gnutls_priority_t priorities[TLS_CARRIER_COUNT];
} keyring;

// Free it whatever the result.
bool keyring_start(keyring *keys, bool needs_own, time_t now, json_error *error);
void keyring_free(keyring *keys);
// Reads the files again. If that fails, the old certificate stays.
bool keyring_reload(keyring *keys, time_t now, json_error *error);
// Makes a new certificate of its own if one is due. True if it did.
bool keyring_renew(keyring *keys, time_t now);

// For a client that pins nothing.
certificate *keyring_public(const keyring *keys);

// A server's side of a session, with the certificate that it shows.
typedef struct tls_session {
    gnutls_session_t handle;
    certificate *shown;
} tls_session;

// Close it whatever the result. After that it may go to any thread.
bool tls_session_open(tls_session *session, const keyring *keys, tls_carrier carrier, certificate *shown);
// Until the client's hello has been read, another can take its place.
void tls_session_show(tls_session *session, certificate *shown);
void tls_session_close(tls_session *session);
