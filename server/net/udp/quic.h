// ngtcp2, by the names of its version 1. Debian 12 and Ubuntu 24.04 have 0.12, and Ubuntu 22.04 has too
// early a one to use.
#pragma once

#include <ngtcp2/version.h>

#define HAS_QUIC (NGTCP2_VERSION_NUM >= 0x000c00)

#if HAS_QUIC
#include <ngtcp2/ngtcp2.h>
#include <ngtcp2/ngtcp2_crypto.h>
#include <ngtcp2/ngtcp2_crypto_gnutls.h>
#endif

#if NGTCP2_VERSION_NUM < 0x010000
#define ngtcp2_ccerr ngtcp2_connection_close_error
#define ngtcp2_ccerr_set_application_error ngtcp2_connection_close_error_set_application_error
#define ngtcp2_ccerr_set_liberr ngtcp2_connection_close_error_set_transport_error_liberr
#define ngtcp2_ccerr_set_tls_alert ngtcp2_connection_close_error_set_transport_error_tls_alert
#define TOKEN_OF(record) ((record).token.base)
#define TOKEN_SIZE_OF(record) ((record).token.len)
#define MARK_ORIGINAL_ID(parameters) ((void)0)
#else
#define TOKEN_OF(record) ((record).token)
#define TOKEN_SIZE_OF(record) ((record).tokenlen)
#define MARK_ORIGINAL_ID(parameters) ((parameters).original_dcid_present = 1)
#endif
