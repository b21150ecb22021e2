// A certificate chain with its key. It never changes, and each session that uses it holds a reference.
#pragma once

#include "proto/base/digest.h"
#include "proto/json/reader.h"

#include <gnutls/gnutls.h>
#include <stdatomic.h>
#include <time.h>

#define CERTIFICATE_OWN_NAME "orrery.invalid"
#define CERTIFICATE_DAY 86400
// Browsers pin no certificate that is good for more than two weeks. The days before allow for slow clocks.
#define CERTIFICATE_DAYS_BEFORE 2
#define CERTIFICATE_DAYS_AFTER 11
#define CERTIFICATE_MAX_FILE_BYTES (1 << 20)
#define CERTIFICATE_MAX_CHAIN 16

typedef struct certificate {
    gnutls_certificate_credentials_t credentials;
    // Of the first in the chain.
    time_t expires;
    char sha256[2 * SHA256_BYTES + 1];
    char *pem;
    atomic_uint references;
} certificate;

// Each returns NULL and fills `error` if it fails.
certificate *certificate_make(time_t now, json_error *error);
// The two paths may be the same.
certificate *certificate_load(const char *chain_path, const char *key_path, time_t now, json_error *error);
// Copies the chain, whose first is the key's.
certificate *certificate_create(gnutls_x509_crt_t *chain, unsigned count, gnutls_x509_privkey_t key,
                                json_error *error);

certificate *certificate_hold(certificate *shared);
// Takes NULL too.
void certificate_release(certificate *shared);

typedef struct date_text {
    char text[32];
} date_text;

date_text certificate_format_date(time_t when);
