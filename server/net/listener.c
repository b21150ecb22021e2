#include "server/net/listener.h"

#include "server/ops/counters.h"
#include "server/ops/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    BACKLOG = 4096,
    ACCEPTS_PER_TURN = 64,
    RETRY_MS = 100,
};

static bool bind_socket(listener *self)
{
    int on = 1, off = 0;
    socklen_t size = address_size(&self->bound);
    setsockopt(self->socket_fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (self->bound.any.sa_family == AF_INET6)
        setsockopt(self->socket_fd, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
    return bind(self->socket_fd, &self->bound.any, size) == 0 && listen(self->socket_fd, BACKLOG) == 0 &&
           getsockname(self->socket_fd, &self->bound.any, &size) == 0;
}

bool listener_bind(listener *self, const char *host_and_port)
{
    *self = (listener){.socket_fd = -1, .spare_fd = -1};
    const char *problem = address_resolve(host_and_port, &self->bound);
    if (!problem) {
        self->socket_fd = socket(self->bound.any.sa_family, SOCK_STREAM, 0);
        if (self->socket_fd >= 0 && bind_socket(self))
            return true;
        problem = errno == EADDRINUSE ? "the port is in use; choose another, or port 0 for any free one"
                                      : strerror(errno);
        listener_close(self);
    }
    cli_warn("cannot listen on %s: %s", host_and_port, problem);
    return false;
}

static void reserve_spare(listener *self)
{
    if (self->spare_fd < 0)
        self->spare_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
}

// False if even the spare descriptor did not help.
static bool refuse_for_descriptors(listener *self)
{
    if (self->spare_fd >= 0)
        close(self->spare_fd);
    self->spare_fd = -1;
    address client = {0};
    int socket_fd = accept(self->socket_fd, &client.any, &(socklen_t){sizeof client});
    bool helped = socket_fd >= 0 || errno == EAGAIN;
    if (socket_fd >= 0) {
        wire_error error;
        wire_fail(&error, "server_full", "the server is out of file descriptors");
        count_refusal("no_descriptors",
                      "out of file descriptors: raise the limit, or lower --max-connections",
                      address_format(&client).text);
        char text[WIRE_MAX_ERROR_BYTES + 1];
        recv(socket_fd, text, sizeof text, MSG_DONTWAIT);
        size_t size = wire_format_error(text, &error, true);
        text[size] = '\n';
        send(socket_fd, text, size + 1, MSG_DONTWAIT | MSG_NOSIGNAL);
        close(socket_fd);
    }
    reserve_spare(self);
    return helped;
}

static void on_readable(uv_poll_t *poll, int status, int events);

static void watch(uv_timer_t *retry)
{
    listener *self = retry->data;
    reserve_spare(self);
    uv_poll_start(&self->poll, UV_READABLE, on_readable);
}

// The socket stays readable while accepting fails, so waiting on it would spin.
static void back_off(listener *self)
{
    uv_poll_stop(&self->poll);
    uv_timer_start(&self->retry, watch, RETRY_MS, 0);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)events;
    listener *self = poll->data;
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        address client = {0};
        int socket_fd = accept(self->socket_fd, &client.any, &(socklen_t){sizeof client});
        if (socket_fd < 0) {
            bool passing = errno == EAGAIN || errno == ECONNABORTED || errno == EINTR;
            if (errno == EMFILE || errno == ENFILE)
                passing = refuse_for_descriptors(self);
            if (!passing || status < 0)
                back_off(self);
            return;
        }
        counter_add(COUNTER_CONNECTIONS, 1);
        connection_open(self->io, &self->def, socket_fd, &client);
    }
}

void listener_start(listener *self, reactor *io, const connection_def *def)
{
    self->io = io;
    self->def = *def;
    uv_poll_init_socket(io->loop, &self->poll, self->socket_fd);
    uv_timer_init(io->loop, &self->retry);
    self->poll.data = self->retry.data = self;
    watch(&self->retry);
}

void listener_close(listener *self)
{
    if (self->io) {
        uv_close((uv_handle_t *)&self->poll, NULL);
        uv_close((uv_handle_t *)&self->retry, NULL);
    }
    if (self->socket_fd >= 0)
        close(self->socket_fd);
    if (self->spare_fd >= 0)
        close(self->spare_fd);
}

void listener_announce(const listener *self)
{
    printf("listening on %s\n", address_format(&self->bound).text);
    fflush(stdout);
}

uint64_t raise_descriptor_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}
