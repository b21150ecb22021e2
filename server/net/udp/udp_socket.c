#include "server/net/udp/udp_socket.h"

#include "server/ops/counters.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/sock_diag.h>
#endif

#define BUFFER_BYTES (8 << 20) // asked for; the system may allow less

typedef struct control_space {
    _Alignas(struct cmsghdr) char bytes[CMSG_SPACE(sizeof(struct in6_pktinfo))];
} control_space;

static void set_option(const udp_socket *self, int level, int name, int value)
{
    setsockopt(self->fd, level, name, &value, sizeof value);
}

bool udp_open(udp_socket *self, const address *at)
{
    bool v6 = at->any.sa_family == AF_INET6;
    *self = (udp_socket){socket(at->any.sa_family, SOCK_DGRAM, 0), *at, address_is_wildcard(at)};
    if (self->fd < 0)
        return false;
    if (v6)
        set_option(self, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    if (self->is_wildcard)
        set_option(self, v6 ? IPPROTO_IPV6 : IPPROTO_IP, v6 ? IPV6_RECVPKTINFO : IP_PKTINFO, 1);
    set_option(self, SOL_SOCKET, SO_RCVBUF, BUFFER_BYTES);
    set_option(self, SOL_SOCKET, SO_SNDBUF, BUFFER_BYTES);
    int bytes = 0;
    getsockopt(self->fd, SOL_SOCKET, SO_RCVBUF, &bytes, &(socklen_t){sizeof bytes});
    self->buffer_bytes = (size_t)bytes;
    socklen_t size = address_size(at);
    if (bind(self->fd, &at->any, size) == 0 && getsockname(self->fd, &self->bound.any, &size) == 0)
        return true;
    int cause = errno;
    udp_close(self);
    errno = cause;
    return false;
}

void udp_close(udp_socket *self)
{
    close(self->fd);
}

static void read_destination(struct msghdr *message, address *local)
{
    const struct cmsghdr *control = CMSG_FIRSTHDR(message);
    if (control && control->cmsg_level == IPPROTO_IPV6)
        local->v6.sin6_addr = ((const struct in6_pktinfo *)(const void *)CMSG_DATA(control))->ipi6_addr;
    else if (control)
        local->v4.sin_addr = ((const struct in_pktinfo *)(const void *)CMSG_DATA(control))->ipi_addr;
}

static void write_source(struct msghdr *message, control_space *space, const address *local)
{
    bool v6 = local->any.sa_family == AF_INET6;
    struct in6_pktinfo source6 = {.ipi6_addr = local->v6.sin6_addr};
    struct in_pktinfo source4 = {.ipi_spec_dst = local->v4.sin_addr};
    size_t size = v6 ? sizeof source6 : sizeof source4;
    *space = (control_space){0};
    message->msg_control = space;
    message->msg_controllen = CMSG_SPACE(size);
    struct cmsghdr *control = CMSG_FIRSTHDR(message);
    control->cmsg_level = v6 ? IPPROTO_IPV6 : IPPROTO_IP;
    control->cmsg_type = v6 ? IPV6_PKTINFO : IP_PKTINFO;
    control->cmsg_len = CMSG_LEN(size);
    memcpy(CMSG_DATA(control), v6 ? (void *)&source6 : &source4, size);
}

void udp_receive(const udp_socket *self, udp_batch *batch)
{
    struct mmsghdr messages[UDP_BATCH];
    struct iovec parts[UDP_BATCH];
    control_space controls[UDP_BATCH];
    for (size_t i = 0; i < UDP_BATCH; i++) {
        udp_slot *slot = &batch->slots[i];
        parts[i] = (struct iovec){slot->bytes, sizeof slot->bytes};
        messages[i].msg_hdr = (struct msghdr){.msg_name = &slot->path.remote,
                                              .msg_namelen = sizeof slot->path.remote,
                                              .msg_iov = &parts[i],
                                              .msg_iovlen = 1,
                                              .msg_control = &controls[i],
                                              .msg_controllen = sizeof controls[i]};
    }
    int count = recvmmsg(self->fd, messages, UDP_BATCH, MSG_DONTWAIT, NULL);
    uint64_t bytes = 0;
    batch->count = count > 0 ? (size_t)count : 0;
    for (size_t i = 0; i < batch->count; i++) {
        udp_slot *slot = &batch->slots[i];
        slot->size = messages[i].msg_hdr.msg_flags & MSG_TRUNC ? 0 : messages[i].msg_len;
        slot->path.local = self->bound;
        read_destination(&messages[i].msg_hdr, &slot->path.local);
        bytes += messages[i].msg_len;
    }
    counter_add(COUNTER_RECEIVED_PACKETS, batch->count);
    counter_add(COUNTER_RECEIVED_BYTES, bytes);
}

void udp_send(const udp_socket *self, udp_batch *batch)
{
    struct mmsghdr messages[UDP_BATCH];
    struct iovec parts[UDP_BATCH];
    control_space controls[UDP_BATCH];
    for (size_t i = 0; i < batch->count; i++) {
        udp_slot *slot = &batch->slots[i];
        parts[i] = (struct iovec){slot->bytes, slot->size};
        messages[i] = (struct mmsghdr){{.msg_name = &slot->path.remote,
                                        .msg_namelen = address_size(&slot->path.remote),
                                        .msg_iov = &parts[i],
                                        .msg_iovlen = 1}};
        if (self->is_wildcard)
            write_source(&messages[i].msg_hdr, &controls[i], &slot->path.local);
    }
    // A call stops at the first that fails, which must not cost the others theirs.
    for (size_t next = 0; next < batch->count;) {
        int sent = sendmmsg(self->fd, messages + next, (unsigned)(batch->count - next), MSG_DONTWAIT);
        if (sent <= 0) {
            count_drop(DROP_UNSENT);
            next++;
            continue;
        }
        uint64_t bytes = 0;
        for (int i = 0; i < sent; i++)
            bytes += parts[next++].iov_len;
        counter_add(COUNTER_SENT_PACKETS, (uint64_t)sent);
        counter_add(COUNTER_SENT_BYTES, bytes);
    }
    batch->count = 0;
}

uint64_t udp_overflows(const udp_socket *self)
{
#ifdef __linux__
    uint32_t memory[SK_MEMINFO_VARS] = {0};
    getsockopt(self->fd, SOL_SOCKET, SO_MEMINFO, memory, &(socklen_t){sizeof memory});
    return memory[SK_MEMINFO_DROPS];
#else
    (void)self;
    return 0;
#endif
}
