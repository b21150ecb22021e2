// Tickets, and the way of a session that shows one.
#include "server/net/udp/internal.h"

#include "proto/base/memory.h"

#include <gnutls/crypto.h>
#include <stdlib.h>
#include <string.h>

// The table holds a digest, so that the time of a search says nothing of any ticket.
static route_key key_of_ticket(const char *ticket)
{
    uint8_t digest[SHA256_BYTES];
    digest_sha256(digest, ticket);
    return route_key_of(ROUTE_TICKET, digest, sizeof digest);
}

// Under the port's lock.
static datagram_link *find_link(datagram_port *port, const char *ticket)
{
    route_key key = key_of_ticket(ticket);
    const route *found = route_find(&port->routes, &key);
    return found ? found->link : NULL;
}

datagram_link *datagram_link_open(datagram_hub *hub, const datagram_handler *handler, void *user,
                                  const char *origin)
{
    datagram_port *port = hub->port;
    uint8_t random[TICKET_DIGITS / 2];
    size_t origin_size = origin ? strlen(origin) : 0;
    datagram_link *link = calloc(1, sizeof *link + origin_size + 1);
    if (!link || gnutls_rnd(GNUTLS_RND_KEY, random, sizeof random) < 0) {
        free(link);
        return NULL;
    }
    *link = (datagram_link){.hub = hub, .handler = handler, .user = user};
    memcpy(link->origin, origin ? origin : "", origin_size);
    hex_write(link->ticket, random, sizeof random);
    link->route = (route){key_of_ticket(link->ticket), .link = link};
    pthread_mutex_lock(&port->lock);
    route_insert(&port->routes, &link->route);
    pthread_mutex_unlock(&port->lock);
    LIST_INSERT_HEAD(&hub->links, link, in_hub);
    return link;
}

static void release_offered(void *offered)
{
    certificate_release(offered);
}

void datagram_link_write_offer(const datagram_link *link, json_writer *out)
{
    datagram_port *port = link->hub->port;
    pthread_mutex_lock(&port->lock);
    certificate *offered = certificate_hold(port->offered);
    pthread_mutex_unlock(&port->lock);
    ON_UNWIND(release_offered, offered);
    json_begin_object(out, NULL);
    json_string(out, "type", "datagrams");
    if (port->def.public_host[0])
        json_string(out, "host", port->def.public_host);
    json_uint(out, "port", port->def.public_port ? port->def.public_port : address_port(&port->socket.bound));
    json_string(out, "ticket", link->ticket);
    json_uint(out, "max_bytes", DATAGRAM_MAX_BYTES);
    json_string(out, "name", CERTIFICATE_OWN_NAME);
    json_string(out, "sha256", offered->sha256);
    json_string(out, "certificate", offered->pem);
    json_end_object(out);
    certificate_release(offered);
}

void links_check_offer(datagram_hub *hub)
{
    uint64_t offer = hub->port->offer;
    if (offer == hub->offer)
        return;
    hub->offer = offer;
    for (datagram_link *link = LIST_FIRST(&hub->links); link; link = LIST_NEXT(link, in_hub))
        link->handler->offer_changed(link->user);
}

void datagram_link_send(datagram_link *link, const uint8_t *bytes, size_t size)
{
    if (link->session && !link->session->ended)
        link->session->protocol->send(link->session, bytes, size);
}

static void part(datagram_link *link, const char *why)
{
    session *old = link->session;
    if (!old)
        return;
    session_end(old, why);
    link->hub->port->tied[old->protocol->transport]--;
    old->link = NULL;
    link->session = NULL;
}

void datagram_link_close(datagram_link *link)
{
    if (!link)
        return;
    datagram_port *port = link->hub->port;
    part(link, "closed");
    pthread_mutex_lock(&port->lock);
    route_remove(&link->route);
    pthread_mutex_unlock(&port->lock);
    LIST_REMOVE(link, in_hub);
    free(link);
}

bool ticket_is_known(datagram_port *port, const char *ticket, const char *origin, bool *from_origin)
{
    pthread_mutex_lock(&port->lock);
    const datagram_link *link = find_link(port, ticket);
    *from_origin = link && link->origin[0] && strcmp(origin, link->origin) == 0;
    pthread_mutex_unlock(&port->lock);
    return link;
}

bool session_hand_over(session *self)
{
    datagram_hub *door = self->hub;
    datagram_port *port = door->port;
    quota_slot slot = self->slot;
    datagram_hub_flush(door); // or the next thread's first packets could overtake these
    pthread_mutex_lock(&port->lock);
    const datagram_link *link = find_link(port, self->ticket);
    if (link) {
        if (self->is_waiting)
            TAILQ_REMOVE(&door->waiting, self, in_waiting);
        LIST_REMOVE(self, in_hub);
        self->is_listed = self->is_waiting = false;
        self->slot = (quota_slot){0};
        self->hub = link->hub;
        session_mark_waiting(self);
        uv_async_send(&link->hub->wakeup);
    }
    pthread_mutex_unlock(&port->lock);
    if (link)
        quota_release(port->handshakes, &slot);
    return link;
}

void session_tie(session *self)
{
    datagram_port *port = self->hub->port;
    pthread_mutex_lock(&port->lock);
    datagram_link *link = find_link(port, self->ticket);
    pthread_mutex_unlock(&port->lock);
    if (!link) {
        session_end(self, "closed");
        return;
    }
    part(link, "replaced");
    link->session = self;
    self->link = link;
    port->tied[self->protocol->transport]++;
    if (self->protocol->transport == TRANSPORT_DTLS)
        self->protocol->send(self, (const uint8_t *)self->ticket, TICKET_DIGITS);
    link->handler->tied(link->user, self->protocol->transport, &self->remote);
}

void session_untie(session *self)
{
    datagram_link *link = self->link;
    if (!link)
        return;
    part(link, self->ended);
    link->handler->untied(link->user, self->ended);
}
