#include "server/net/tls/tls_stream.h"

#include "proto/base/memory.h"
#include "server/net/socket.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define RECORD_BYTES 16384

struct tls_stream {
    tls_session session;
    int socket_fd;
    bool established, input_ended, failed;
    const char *input; // during a read
    size_t input_size;
    byte_queue output;
    size_t sealed; // plain bytes that `output` stands for
};

static ssize_t pull(gnutls_transport_ptr_t user, void *bytes, size_t capacity)
{
    tls_stream *self = user;
    size_t size = self->input_size < capacity ? self->input_size : capacity;
    if (size == 0) {
        errno = EAGAIN;
        return -1;
    }
    memcpy(bytes, self->input, size);
    self->input += size;
    self->input_size -= size;
    return (ssize_t)size;
}

typedef struct pushed {
    byte_queue *queue;
    const void *bytes;
    size_t size;
} pushed;

static void add_output(void *argument)
{
    const pushed *record = argument;
    byte_queue_add(record->queue, record->bytes, record->size);
}

// Running out of memory must not unwind through GnuTLS.
static ssize_t push(gnutls_transport_ptr_t user, const void *bytes, size_t size)
{
    if (memory_try_vital(add_output, &(pushed){&((tls_stream *)user)->output, bytes, size}))
        return (ssize_t)size;
    errno = ENOMEM;
    return -1;
}

tls_stream *tls_stream_create(const keyring *keys, int socket_fd)
{
    tls_stream *self = allocate(1, sizeof *self);
    self->socket_fd = socket_fd;
    if (!tls_session_open(&self->session, keys, TLS_OVER_TCP, keyring_public(keys))) {
        tls_stream_destroy(self);
        return NULL;
    }
    gnutls_transport_set_ptr(self->session.handle, self);
    gnutls_transport_set_pull_function(self->session.handle, pull);
    gnutls_transport_set_push_function(self->session.handle, push);
    gnutls_handshake_set_timeout(self->session.handle, 0); // the connection has its own
    return self;
}

void tls_stream_destroy(tls_stream *self)
{
    if (!self)
        return;
    tls_session_close(&self->session);
    byte_queue_free(&self->output);
    free(self);
}

// False if the socket is broken.
static bool flush(tls_stream *self, bool *moved)
{
    if (self->output.size == 0)
        return true;
    struct iovec part = {byte_queue_front(&self->output), self->output.size};
    ssize_t written = socket_write(self->socket_fd, &part, 1);
    if (written > 0) {
        byte_queue_drop(&self->output, (size_t)written);
        *moved = true;
    }
    return written >= 0;
}

// Returns a GnuTLS error, 0 at the end, or more than 0 to go on.
static ssize_t read_record(tls_stream *self, byte_queue *plain)
{
    if (!self->established) {
        int status = gnutls_handshake(self->session.handle);
        self->established = status == 0;
        return self->established ? 1 : status;
    }
    char record[RECORD_BYTES];
    ssize_t size = gnutls_record_recv(self->session.handle, record, sizeof record);
    if (size > 0)
        byte_queue_add(plain, record, (size_t)size);
    return size;
}

const char *tls_stream_read(tls_stream *self, const char *bytes, size_t size, byte_queue *plain)
{
    if (self->input_ended)
        return NULL;
    self->input = bytes;
    self->input_size = size;
    ssize_t status;
    do {
        status = read_record(self, plain);
    } while (status > 0 || (status == GNUTLS_E_AGAIN && self->input_size));
    self->input_size = 0;
    if (status == GNUTLS_E_AGAIN)
        return NULL;
    self->input_ended = true;
    shutdown(self->socket_fd, SHUT_RD);
    if (status == 0)
        return NULL;
    self->failed = true;
    gnutls_alert_send_appropriate(self->session.handle, (int)status);
    flush(self, &(bool){false});
    return status == GNUTLS_E_FATAL_ALERT_RECEIVED
               ? gnutls_alert_get_name(gnutls_alert_get(self->session.handle))
               : gnutls_strerror((int)status);
}

// Copies a record's worth, from `skipped` bytes into the parts. Returns its size.
static size_t gather(char *record, const struct iovec *parts, size_t count, size_t skipped)
{
    size_t size = 0;
    for (size_t i = 0; i < count && size < RECORD_BYTES; i++) {
        const struct iovec *part = &parts[i];
        size_t from = skipped < part->iov_len ? skipped : part->iov_len, left = part->iov_len - from;
        size_t taken = left < RECORD_BYTES - size ? left : RECORD_BYTES - size;
        if (taken)
            memcpy(record + size, (const char *)part->iov_base + from, taken);
        size += taken;
        skipped -= from;
    }
    return size;
}

ssize_t tls_stream_write(tls_stream *self, const struct iovec *parts, size_t count, bool *moved)
{
    size_t written = 0;
    while (!self->failed && flush(self, moved)) {
        if (self->output.size)
            return (ssize_t)written;
        written += self->sealed;
        char record[RECORD_BYTES];
        self->sealed = gather(record, parts, count, written);
        if (self->sealed == 0) {
            byte_queue_trim(&self->output);
            return (ssize_t)written;
        }
        ssize_t sent =
            self->established ? gnutls_record_send(self->session.handle, record, self->sealed) : -1;
        self->failed = sent <= 0;
        self->sealed = (size_t)sent;
    }
    return -1;
}

bool tls_stream_has_output(const tls_stream *self)
{
    return self->output.size;
}

void tls_stream_finish(tls_stream *self)
{
    if (self->established && !self->failed && gnutls_bye(self->session.handle, GNUTLS_SHUT_WR) == 0)
        flush(self, &(bool){false});
}
