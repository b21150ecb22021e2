#include "server/net/tls/certificate.h"

#include "proto/base/memory.h"

#include <gnutls/crypto.h>
#include <gnutls/x509.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>

static bool describe(certificate *made, gnutls_x509_crt_t leaf)
{
    uint8_t digest[SHA256_BYTES];
    gnutls_datum_t pem;
    if (gnutls_x509_crt_get_fingerprint(leaf, GNUTLS_DIG_SHA256, digest, &(size_t){sizeof digest}) < 0 ||
        gnutls_x509_crt_export2(leaf, GNUTLS_X509_FMT_PEM, &pem) < 0)
        return false;
    hex_write(made->sha256, digest, sizeof digest);
    made->pem = memcpy(allocate(1, pem.size + 1), pem.data, pem.size);
    made->expires = gnutls_x509_crt_get_expiration_time(leaf);
    gnutls_free(pem.data);
    return true;
}

certificate *certificate_create(gnutls_x509_crt_t *chain, unsigned count, gnutls_x509_privkey_t key,
                                json_error *error)
{
    certificate *made = allocate(1, sizeof *made);
    made->references = 1;
    int status = gnutls_certificate_allocate_credentials(&made->credentials);
    if (status >= 0)
        status = gnutls_certificate_set_x509_key(made->credentials, chain, (int)count, key);
    if (status >= 0 && describe(made, chain[0]))
        return made;
    json_error_set(error, ORR_INVALID, "cannot use the certificate: %s", gnutls_strerror(status));
    certificate_release(made);
    return NULL;
}

static bool add_name(gnutls_x509_crt_t made, gnutls_x509_subject_alt_name_t type, const void *name,
                     size_t size)
{
    return gnutls_x509_crt_set_subject_alt_name(made, type, name, (unsigned)size, GNUTLS_FSAN_APPEND) >= 0;
}

static bool add_names(gnutls_x509_crt_t made)
{
    return gnutls_x509_crt_set_dn(made, "CN=" CERTIFICATE_OWN_NAME, NULL) >= 0 &&
           add_name(made, GNUTLS_SAN_DNSNAME, CERTIFICATE_OWN_NAME, strlen(CERTIFICATE_OWN_NAME)) &&
           add_name(made, GNUTLS_SAN_DNSNAME, "localhost", strlen("localhost")) &&
           add_name(made, GNUTLS_SAN_IPADDRESS, (uint8_t[]){127, 0, 0, 1}, 4) &&
           add_name(made, GNUTLS_SAN_IPADDRESS, &in6addr_loopback, sizeof in6addr_loopback);
}

static bool sign_own(gnutls_x509_crt_t made, gnutls_x509_privkey_t key, time_t now)
{
    uint8_t serial[16] = {1};
    time_t day = CERTIFICATE_DAY;
    unsigned curve = GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1);
    return gnutls_x509_privkey_generate(key, GNUTLS_PK_ECDSA, curve, 0) >= 0 &&
           gnutls_rnd(GNUTLS_RND_NONCE, serial + 1, sizeof serial - 1) >= 0 &&
           gnutls_x509_crt_set_version(made, 3) >= 0 &&
           gnutls_x509_crt_set_serial(made, serial, sizeof serial) >= 0 &&
           gnutls_x509_crt_set_activation_time(made, now - CERTIFICATE_DAYS_BEFORE * day) >= 0 &&
           gnutls_x509_crt_set_expiration_time(made, now + CERTIFICATE_DAYS_AFTER * day) >= 0 &&
           add_names(made) && gnutls_x509_crt_set_key(made, key) >= 0 &&
           gnutls_x509_crt_set_key_purpose_oid(made, GNUTLS_KP_TLS_WWW_SERVER, 0) >= 0 &&
           gnutls_x509_crt_sign2(made, made, key, GNUTLS_DIG_SHA256, 0) >= 0;
}

certificate *certificate_make(time_t now, json_error *error)
{
    gnutls_x509_crt_t leaf = NULL;
    gnutls_x509_privkey_t key = NULL;
    certificate *made = NULL;
    if (gnutls_x509_crt_init(&leaf) >= 0 && gnutls_x509_privkey_init(&key) >= 0 && sign_own(leaf, key, now))
        made = certificate_create(&leaf, 1, key, error);
    else
        json_error_set(error, ORR_INVALID, "GnuTLS could not make a certificate");
    gnutls_x509_privkey_deinit(key);
    gnutls_x509_crt_deinit(leaf);
    return made;
}

certificate *certificate_hold(certificate *shared)
{
    shared->references++;
    return shared;
}

void certificate_release(certificate *shared)
{
    if (!shared || --shared->references > 0)
        return;
    if (shared->credentials)
        gnutls_certificate_free_credentials(shared->credentials);
    free(shared->pem);
    free(shared);
}

date_text certificate_format_date(time_t when)
{
    date_text out = {""};
    struct tm parts;
    if (gmtime_r(&when, &parts))
        strftime(out.text, sizeof out.text, "%Y-%m-%d %H:%M UTC", &parts);
    return out;
}
