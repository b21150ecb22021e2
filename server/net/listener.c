#include "server/net/listener.h"

#include "server/cli/command.h"
#include "server/ops/counters.h"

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

static bool bind_socket(listener *door)
{
    int on = 1, off = 0;
    socklen_t size = address_size(&door->bound);
    setsockopt(door->socket_fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (door->bound.any.sa_family == AF_INET6)
        setsockopt(door->socket_fd, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
    return bind(door->socket_fd, &door->bound.any, size) == 0 && listen(door->socket_fd, BACKLOG) == 0 &&
           getsockname(door->socket_fd, &door->bound.any, &size) == 0;
}

bool listener_bind(listener *door, const char *host_and_port)
{
    *door = (listener){.socket_fd = -1, .spare_fd = -1};
    const char *problem = address_resolve(host_and_port, &door->bound);
    if (!problem) {
        door->socket_fd = socket(door->bound.any.sa_family, SOCK_STREAM, 0);
        if (door->socket_fd >= 0 && bind_socket(door))
            return true;
        problem = errno == EADDRINUSE ? "the port is in use; choose another, or port 0 for any free one"
                                      : strerror(errno);
        listener_close(door);
    }
    cli_warn("cannot listen on %s: %s", host_and_port, problem);
    return false;
}

static void reserve_spare(listener *door)
{
    if (door->spare_fd < 0)
        door->spare_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
}

// False if even the spare descriptor did not help.
static bool refuse_for_descriptors(listener *door)
{
    if (door->spare_fd >= 0)
        close(door->spare_fd);
    door->spare_fd = -1;
    address client = {0};
    int socket_fd = accept(door->socket_fd, &client.any, &(socklen_t){sizeof client});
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
    reserve_spare(door);
    return helped;
}

static void on_readable(uv_poll_t *poll, int status, int events);

static void watch(uv_timer_t *retry)
{
    listener *door = retry->data;
    reserve_spare(door);
    uv_poll_start(&door->poll, UV_READABLE, on_readable);
}

// The socket stays readable while accepting fails, so waiting on it would spin.
static void rest(listener *door)
{
    uv_poll_stop(&door->poll);
    uv_timer_start(&door->retry, watch, RETRY_MS, 0);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)events;
    listener *door = poll->data;
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        address client = {0};
        int socket_fd = accept(door->socket_fd, &client.any, &(socklen_t){sizeof client});
        if (socket_fd < 0) {
            bool passing = errno == EAGAIN || errno == ECONNABORTED || errno == EINTR;
            if (errno == EMFILE || errno == ENFILE)
                passing = refuse_for_descriptors(door);
            if (!passing || status < 0)
                rest(door);
            return;
        }
        counter_add(COUNTER_CONNECTIONS, 1);
        connection_open(door->home, &door->def, socket_fd, &client);
    }
}

void listener_start(listener *door, hub *home, const connection_def *def)
{
    door->home = home;
    door->def = *def;
    uv_poll_init_socket(home->loop, &door->poll, door->socket_fd);
    uv_timer_init(home->loop, &door->retry);
    door->poll.data = door->retry.data = door;
    watch(&door->retry);
}

void listener_close(listener *door)
{
    if (door->home) {
        uv_close((uv_handle_t *)&door->poll, NULL);
        uv_close((uv_handle_t *)&door->retry, NULL);
    }
    if (door->socket_fd >= 0)
        close(door->socket_fd);
    if (door->spare_fd >= 0)
        close(door->spare_fd);
}

void listener_announce(const listener *door)
{
    printf("listening on %s\n", address_format(&door->bound).text);
    fflush(stdout);
}

uint64_t raise_descriptor_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}
