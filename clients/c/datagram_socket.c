#include "clients/c/datagram_socket.h"

#include "clients/c/values.h"

#include <fcntl.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

static void end_session(datagram_socket *path)
{
    if (path->descriptor >= 0)
        close(path->descriptor);
    orr_tls_close(path->tls);
    *path = (datagram_socket){.descriptor = -1, .offer = path->offer};
}

void orr_datagrams_close(datagram_socket *path)
{
    end_session(path);
    cJSON_Delete(path->offer);
    path->offer = NULL;
}

// NULL if there is none.
static struct addrinfo *find_server(const cJSON *offer, int stream)
{
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    char host[NI_MAXHOST], port[24];
    const char *named = text_member(offer, "host");
    if (!*named &&
        (getpeername(stream, (struct sockaddr *)&peer, &size) != 0 ||
         getnameinfo((struct sockaddr *)&peer, size, host, sizeof host, NULL, 0, NI_NUMERICHOST) != 0))
        return NULL;
    snprintf(port, sizeof port, "%u", (unsigned)whole_member(offer, "port"));
    struct addrinfo hints = {.ai_socktype = SOCK_DGRAM, .ai_flags = AI_NUMERICSERV}, *found = NULL;
    return getaddrinfo(*named ? named : host, port, &hints, &found) == 0 ? found : NULL;
}

void orr_datagrams_try(datagram_socket *path, int stream)
{
    end_session(path);
    struct addrinfo *server = find_server(path->offer, stream);
    if (!server)
        return;
    int descriptor = path->descriptor = socket(server->ai_family, SOCK_DGRAM, 0);
    if (descriptor >= 0 && fcntl(descriptor, F_SETFL, O_NONBLOCK) == 0 &&
        fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 &&
        connect(descriptor, server->ai_addr, server->ai_addrlen) == 0)
        path->tls =
            orr_tls_open_datagrams(text_member(path->offer, "name"), text_member(path->offer, "sha256"));
    freeaddrinfo(server);
    if (!path->tls)
        end_session(path);
}

bool orr_datagrams_read(datagram_socket *path, client_link *link, double now)
{
    uint8_t bytes[ORR_TLS_MAX_PACKET];
    ssize_t size = path->tls ? recv(path->descriptor, bytes, sizeof bytes, 0) : -1;
    if (size < 0)
        return false;
    orr_tls_feed(path->tls, bytes, (uint32_t)size);
    while ((size = orr_tls_read(path->tls, bytes, sizeof bytes)) > 0)
        link_take_datagram(link, now, bytes, (size_t)size);
    return true;
}

void orr_datagrams_write(datagram_socket *path, client_link *link, double now)
{
    if (!path->tls)
        return;
    int32_t state = orr_tls_advance(path->tls);
    if (state == ORR_TLS_FAILED) {
        end_session(path);
        link_close_path(link, now);
        return;
    }
    if (state == ORR_TLS_OPEN && !path->is_open)
        link_open_path(link, now, text_member(path->offer, "ticket"));
    path->is_open = state == ORR_TLS_OPEN;
    size_t size;
    for (const uint8_t *datagram; (datagram = link_next_datagram(link, now, &size));)
        orr_tls_write(path->tls, datagram, (uint32_t)size);
    uint8_t packet[ORR_TLS_MAX_PACKET];
    while ((size = orr_tls_output(path->tls, packet, sizeof packet)) > 0)
        send(path->descriptor, packet, size, 0); // a failure is one more loss
}
