// The system calls on the UDP socket, in batches. They never block, and any thread may make them.
#pragma once

#include "server/net/address.h"

#include <stddef.h>

#define UDP_BATCH 64
#define UDP_MAX_SENT_BYTES 1232 // what IPv6's smallest MTU leaves
#define UDP_MAX_RECEIVED_BYTES 1500

// `local` is where the peer sent to, which a socket on a wildcard address has to answer from.
typedef struct udp_path {
    address local, remote;
} udp_path;

typedef struct udp_socket {
    int fd;
    address bound;
    bool is_wildcard;
    size_t buffer_bytes; // for input, as the kernel counts them
} udp_socket;

typedef struct udp_slot {
    udp_path path;
    size_t size; // 0 for one that did not fit
    uint8_t bytes[UDP_MAX_RECEIVED_BYTES];
} udp_slot;

// Start from zeroes.
typedef struct udp_batch {
    size_t count;
    udp_slot slots[UDP_BATCH];
} udp_batch;

// False with errno set, and nothing to close.
bool udp_open(udp_socket *self, const address *at);
void udp_close(udp_socket *self);

// Fills the batch with what is waiting.
void udp_receive(const udp_socket *self, udp_batch *batch);
// Empties the batch. What the kernel won't take is dropped and counted.
void udp_send(const udp_socket *self, udp_batch *batch);
// Packets that found the kernel's buffer full, since it was opened.
uint64_t udp_overflows(const udp_socket *self);
