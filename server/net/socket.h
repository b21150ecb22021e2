// The system calls on a client's socket, which never block.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/uio.h>

// No delay for small writes, little unsent data hidden in the kernel, and a probe for dead peers.
void socket_tune(int socket_fd);

// Returns how many bytes were read, 0 if none are waiting, or -1 at the end or on a fault.
ssize_t socket_read(int socket_fd, char *bytes, size_t capacity);
// Returns how many bytes the kernel took, or -1 on a fault.
ssize_t socket_write(int socket_fd, struct iovec *parts, size_t count);

// True if the peer has acknowledged everything, and false if not or if the system cannot tell.
bool socket_is_delivered(int socket_fd);
uint32_t socket_round_trip_us(int socket_fd);
