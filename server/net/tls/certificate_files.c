// Certificates and keys as authorities, tools and editors leave them.
#include "server/net/tls/certificate.h"

#include "proto/assets/file.h"
#include "proto/base/memory.h"

#include <gnutls/pkcs12.h>
#include <gnutls/x509.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define CHAIN_START "-----BEGIN CERTIFICATE-----"

typedef struct key_file {
    const char *path;
    byte_buffer contents;
    gnutls_x509_crt_fmt_t format;
} key_file;

typedef struct key_parts {
    gnutls_x509_crt_t chain[CERTIFICATE_MAX_CHAIN];
    unsigned count;
    gnutls_x509_privkey_t key;
} key_parts;

static bool fail(const char *path, const char *problem, json_error *error)
{
    json_error_set(error, ORR_INVALID, "%s: %s", path, problem);
    return false;
}

static gnutls_datum_t datum(const char *bytes, size_t size)
{
    return (gnutls_datum_t){(unsigned char *)bytes, (unsigned)size};
}

static bool is_pkcs12(const byte_buffer *contents)
{
    gnutls_pkcs12_t bundle = NULL;
    gnutls_datum_t data = datum(contents->bytes, contents->size);
    bool is =
        gnutls_pkcs12_init(&bundle) >= 0 && gnutls_pkcs12_import(bundle, &data, GNUTLS_X509_FMT_DER, 0) >= 0;
    gnutls_pkcs12_deinit(bundle);
    return is;
}

// DER starts with a sequence's tag, which is also the digit 0, and is never all text.
static bool is_der(const byte_buffer *contents)
{
    return contents->bytes[0] == 0x30 && !strstr(contents->bytes, "-----BEGIN") &&
           memchr(contents->bytes, 0x02, contents->size);
}

static bool open_file(key_file *file, json_error *error)
{
    struct stat status;
    json_error cause;
    if (stat(file->path, &status) == 0 &&
        (!S_ISREG(status.st_mode) || status.st_size > CERTIFICATE_MAX_FILE_BYTES))
        return fail(file->path, "expected a plain file of at most 1 MiB", error);
    if (!read_file(file->path, &file->contents, &cause))
        return fail(file->path, cause.message, error);
    file->format = is_der(&file->contents) ? GNUTLS_X509_FMT_DER : GNUTLS_X509_FMT_PEM;
    if (file->format == GNUTLS_X509_FMT_DER)
        return !is_pkcs12(&file->contents) ||
               fail(file->path, "is PKCS #12; make PEM of it with `openssl pkcs12 -nodes`", error);
    byte_buffer raw = file->contents;
    bool ok = decode_text(raw.bytes, raw.size, &file->contents, &cause);
    gnutls_memset(raw.bytes, 0, raw.size);
    free(raw.bytes);
    if (ok && strstr(file->contents.bytes, "-----\\n"))
        return fail(file->path, "has \\n written out where its lines should end", error);
    return ok || fail(file->path, cause.message, error);
}

static void close_file(key_file *file)
{
    if (file->contents.bytes)
        gnutls_memset(file->contents.bytes, 0, file->contents.size);
    free(file->contents.bytes);
}

static bool add_certificate(key_parts *parts, const key_file *file, gnutls_datum_t data, json_error *error)
{
    if (parts->count == CERTIFICATE_MAX_CHAIN)
        return json_error_set(error, ORR_INVALID, "%s: holds more than %d certificates", file->path,
                              CERTIFICATE_MAX_CHAIN);
    gnutls_x509_crt_t *added = &parts->chain[parts->count];
    if (gnutls_x509_crt_init(added) < 0)
        out_of_memory();
    parts->count++;
    return gnutls_x509_crt_import(*added, &data, file->format) >= 0 ||
           json_error_set(error, ORR_INVALID, "%s: certificate %u is damaged or cut short", file->path,
                          parts->count);
}

static bool read_chain(key_parts *parts, const key_file *file, json_error *error)
{
    const char *text = file->contents.bytes;
    if (file->format == GNUTLS_X509_FMT_DER)
        return add_certificate(parts, file, datum(text, file->contents.size), error);
    for (const char *start = strstr(text, CHAIN_START), *next; start; start = next) {
        next = strstr(start + 1, CHAIN_START);
        if (!add_certificate(parts, file, datum(start, next ? (size_t)(next - start) : strlen(start)), error))
            return false;
    }
    if (parts->count)
        return true;
    if (strstr(text, "CERTIFICATE REQUEST-----"))
        return fail(file->path, "is a request for a certificate, and not the certificate", error);
    if (strstr(text, "PKCS7-----"))
        return fail(file->path, "is PKCS #7; make PEM of it with `openssl pkcs7 -print_certs`", error);
    return fail(file->path,
                strstr(text, "PRIVATE KEY-----") ? "holds a key and no certificate; a key goes with --tls-key"
                                                 : "holds no certificate, in PEM or DER",
                error);
}

static bool read_key(key_parts *parts, const key_file *file, json_error *error)
{
    const char *text = file->contents.bytes;
    gnutls_datum_t data = datum(text, file->contents.size);
    if (gnutls_x509_privkey_init(&parts->key) < 0)
        out_of_memory();
    int status = gnutls_x509_privkey_import2(parts->key, &data, file->format, NULL, 0);
    if (status >= 0)
        return true;
    if (status == GNUTLS_E_DECRYPTION_FAILED || strstr(text, "ENCRYPTED"))
        return fail(file->path, "the key has a passphrase; take it off with `openssl pkey`", error);
    return fail(file->path,
                strstr(text, "PRIVATE KEY-----")
                    ? "the key is damaged, or of a kind that TLS does not use"
                    : "holds no private key, in PEM or DER; name the key's file with --tls-key",
                error);
}

static bool belongs_to_key(gnutls_x509_crt_t candidate, gnutls_x509_privkey_t key)
{
    uint8_t own[SHA256_BYTES], keys[SHA256_BYTES];
    return gnutls_x509_crt_get_key_id(candidate, GNUTLS_KEYID_USE_SHA256, own, &(size_t){sizeof own}) >= 0 &&
           gnutls_x509_privkey_get_key_id(key, GNUTLS_KEYID_USE_SHA256, keys, &(size_t){sizeof keys}) >= 0 &&
           memcmp(own, keys, sizeof own) == 0;
}

// Puts the key's certificate first and each issuer after its subject. Returns how many are in that chain.
static unsigned order_chain(key_parts *parts)
{
    gnutls_x509_crt_t *chain = parts->chain;
    unsigned length = 0;
    for (unsigned i = 0; i < parts->count; i++) {
        gnutls_x509_crt_t next = chain[i];
        if (length ? !gnutls_x509_crt_check_issuer(chain[length - 1], next) ||
                         gnutls_x509_crt_equals(chain[length - 1], next)
                   : !belongs_to_key(next, parts->key))
            continue;
        chain[i] = chain[length];
        chain[length] = next;
        i = length++;
    }
    return length;
}

static bool check_dates(gnutls_x509_crt_t leaf, const char *path, time_t now, json_error *error)
{
    time_t from = gnutls_x509_crt_get_activation_time(leaf), to = gnutls_x509_crt_get_expiration_time(leaf);
    if (now > to)
        return json_error_set(error, ORR_INVALID, "%s: the certificate expired on %s", path,
                              certificate_format_date(to).text);
    // A new one may be a little ahead of this clock.
    return from - now < CERTIFICATE_DAY / 24 ||
           json_error_set(error, ORR_INVALID, "%s: the certificate is not valid until %s", path,
                          certificate_format_date(from).text);
}

certificate *certificate_load(const char *chain_path, const char *key_path, time_t now, json_error *error)
{
    key_file chain = {chain_path}, key = {key_path};
    key_parts parts = {0};
    certificate *loaded = NULL;
    if (open_file(&chain, error) && read_chain(&parts, &chain, error) && open_file(&key, error) &&
        read_key(&parts, &key, error)) {
        unsigned length = order_chain(&parts);
        if (length == 0)
            json_error_set(error, ORR_INVALID, "%s: the key does not match any certificate in %s", key_path,
                           chain_path);
        else if (check_dates(parts.chain[0], chain_path, now, error))
            loaded = certificate_create(parts.chain, length, parts.key, error);
    }
    for (unsigned i = 0; i < parts.count; i++)
        gnutls_x509_crt_deinit(parts.chain[i]);
    gnutls_x509_privkey_deinit(parts.key);
    close_file(&chain);
    close_file(&key);
    return loaded;
}
