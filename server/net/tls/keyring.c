#include "server/net/tls/keyring.h"

#define CIPHERS ":-CIPHER-ALL:+AES-128-GCM:+AES-256-GCM:+CHACHA20-POLY1305:%SERVER_PRECEDENCE"
#define EXCHANGES ":-KX-ALL:+ECDHE-ECDSA:+ECDHE-RSA:-GROUP-DH-ALL"

static const char *const priority_texts[TLS_CARRIER_COUNT] = {
    [TLS_OVER_TCP] = "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2" CIPHERS EXCHANGES,
    [TLS_OVER_UDP] = "NORMAL:-VERS-ALL:+VERS-DTLS1.2" CIPHERS EXCHANGES,
    [TLS_IN_QUIC] = "NORMAL:-VERS-ALL:+VERS-TLS1.3:%DISABLE_TLS13_COMPAT_MODE" CIPHERS EXCHANGES,
};

static bool replace(certificate **slot, certificate *fresh)
{
    if (fresh) {
        certificate_release(*slot);
        *slot = fresh;
    }
    return fresh;
}

bool keyring_reload(keyring *keys, time_t now, json_error *error)
{
    const char *key_path = keys->key_path ? keys->key_path : keys->chain_path;
    return replace(&keys->given, certificate_load(keys->chain_path, key_path, now, error));
}

bool keyring_start(keyring *keys, bool needs_own, time_t now, json_error *error)
{
    if (!needs_own && !keys->chain_path)
        return true;
    for (int carrier = 0; carrier < TLS_CARRIER_COUNT; carrier++) {
        int status = gnutls_priority_init(&keys->priorities[carrier], priority_texts[carrier], NULL);
        if (status < 0)
            return json_error_set(error, ORR_INVALID, "cannot set up TLS: %s", gnutls_strerror(status));
    }
    keys->own_made = now;
    return (!keys->chain_path || keyring_reload(keys, now, error)) &&
           (!needs_own || replace(&keys->own, certificate_make(now, error)));
}

void keyring_free(keyring *keys)
{
    certificate_release(keys->given);
    certificate_release(keys->own);
    for (int carrier = 0; carrier < TLS_CARRIER_COUNT; carrier++)
        if (keys->priorities[carrier])
            gnutls_priority_deinit(keys->priorities[carrier]);
}

// It is also due when the clock has been set back.
bool keyring_renew(keyring *keys, time_t now)
{
    time_t age = now - keys->own_made, day = CERTIFICATE_DAY;
    json_error error;
    if (!keys->own || (age > -day && age < KEYRING_RENEW_DAYS * day) ||
        !replace(&keys->own, certificate_make(now, &error)))
        return false;
    keys->own_made = now;
    return true;
}

certificate *keyring_public(const keyring *keys)
{
    return keys->given ? keys->given : keys->own;
}

bool tls_session_open(tls_session *session, const keyring *keys, tls_carrier carrier, certificate *shown)
{
    unsigned flags =
        GNUTLS_SERVER | GNUTLS_NONBLOCK | GNUTLS_NO_TICKETS | (carrier == TLS_OVER_UDP ? GNUTLS_DATAGRAM : 0);
    *session = (tls_session){0};
    gnutls_session_t handle;
    if (gnutls_init(&handle, flags) < 0)
        return false;
    session->handle = handle;
    tls_session_show(session, shown);
    return gnutls_priority_set(handle, keys->priorities[carrier]) >= 0;
}

void tls_session_show(tls_session *session, certificate *shown)
{
    certificate *before = session->shown;
    session->shown = certificate_hold(shown);
    gnutls_credentials_set(session->handle, GNUTLS_CRD_CERTIFICATE, shown->credentials);
    certificate_release(before);
}

void tls_session_close(tls_session *session)
{
    if (session->handle)
        gnutls_deinit(session->handle);
    certificate_release(session->shown);
    *session = (tls_session){0};
}
