// A TCP or TLS connection that carries lines and never blocks.
#pragma once

#include "clients/c/endpoint.h"
#include "clients/tls/orrery_tls.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct line_buffer {
    char *bytes;
    size_t start, end, capacity;
} line_buffer;

// Start from zeroes with `descriptor` -1.
typedef struct line_socket {
    int descriptor;
    const struct addrinfo *untried;
    bool connecting;
    orr_tls *tls; // or NULL
    line_buffer input, output;
    line_buffer early; // lines that wait for TLS's handshake
    size_t searched;   // bytes of input known to hold no newline
    const char *fault; // why it ended, or NULL
} line_socket;

// Tries each address in turn. The list must outlive the connection. Lines may be written at once.
// It takes `tls`, which may be NULL.
void orr_line_connect(line_socket *link, const struct addrinfo *addresses, orr_tls *tls);
void orr_line_close(line_socket *link);

bool orr_line_is_full(const line_socket *link);
// The text has no newline.
bool orr_line_write(line_socket *link, const char *text, size_t length);
// Also sends what is waiting. The line ends in a zero and lasts until the next read. NULL if none is ready,
// or if `fault` is set and none is left.
char *orr_line_read(line_socket *link, size_t *size);
short orr_line_events(const line_socket *link);
