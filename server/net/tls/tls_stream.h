// TLS between a client's socket and its stream.
#pragma once

#include "server/net/byte_queue.h"
#include "server/net/tls/keyring.h"

#include <sys/uio.h>

typedef struct tls_stream tls_stream;

// NULL if GnuTLS refuses.
tls_stream *tls_stream_create(const keyring *keys, int socket_fd);
void tls_stream_destroy(tls_stream *self);

// Takes bytes from the socket, and adds what they say to `plain`. Returns NULL, or a static phrase if they
// broke the protocol. After that, or the client's last alert, the socket reads as ended.
const char *tls_stream_read(tls_stream *self, const char *bytes, size_t size, byte_queue *plain);

// As socket_write. A record's bytes count as written only once the kernel has all of it, so the next call
// must offer them again. Sets `moved` if the kernel took anything.
ssize_t tls_stream_write(tls_stream *self, const struct iovec *parts, size_t count, bool *moved);
// Whether the handshake or a record waits for the kernel.
bool tls_stream_has_output(const tls_stream *self);
// Sends the alert that ends the output, if the kernel takes it.
void tls_stream_finish(tls_stream *self);
