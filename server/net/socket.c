#include "server/net/socket.h"

#include "server/ops/counters.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

enum {
    // Left alone, the kernel would hold many seconds of stale snapshots for a reader that has stalled.
    MAX_UNSENT_IN_KERNEL = 16384,
    KEEPALIVE_IDLE_SECONDS = 60,
};

static void set_option(int socket_fd, int level, int name, int value)
{
    setsockopt(socket_fd, level, name, &value, sizeof value);
}

void socket_tune(int socket_fd)
{
    set_option(socket_fd, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(socket_fd, SOL_SOCKET, SO_KEEPALIVE, 1);
#ifdef TCP_KEEPIDLE
    set_option(socket_fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_SECONDS);
#endif
#ifdef TCP_NOTSENT_LOWAT
    set_option(socket_fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, MAX_UNSENT_IN_KERNEL);
#else
    set_option(socket_fd, SOL_SOCKET, SO_SNDBUF, 4 * MAX_UNSENT_IN_KERNEL);
#endif
}

static bool would_block(void)
{
    return errno == EAGAIN || errno == EINTR;
}

ssize_t socket_read(int socket_fd, char *bytes, size_t capacity)
{
    ssize_t size = recv(socket_fd, bytes, capacity, 0);
    if (size <= 0)
        return size < 0 && would_block() ? 0 : -1;
    counter_add(COUNTER_RECEIVED_BYTES, (uint64_t)size);
    return size;
}

ssize_t socket_write(int socket_fd, struct iovec *parts, size_t count)
{
    ssize_t size = sendmsg(socket_fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = count}, MSG_NOSIGNAL);
    if (size < 0)
        return would_block() ? 0 : -1;
    counter_add(COUNTER_SENT_BYTES, (uint64_t)size);
    return size;
}

bool socket_is_delivered(int socket_fd)
{
    int unacknowledged = 0;
    return ioctl(socket_fd, TIOCOUTQ, &unacknowledged) == 0 && unacknowledged == 0;
}

uint32_t socket_round_trip_us(int socket_fd)
{
#ifdef __linux__
    struct tcp_info info;
    socklen_t size = sizeof info;
    return getsockopt(socket_fd, IPPROTO_TCP, TCP_INFO, &info, &size) == 0 ? info.tcpi_rtt : 0;
#else
    (void)socket_fd;
    return 0;
#endif
}
