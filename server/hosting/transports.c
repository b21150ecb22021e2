#include "server/hosting/transports.h"

#include "server/ops/logger.h"
#include "server/ops/messages.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PORT_TRIES 20
#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"

// It is not resolved, since only clients need know the name.
static bool read_public_address(const char *text, datagram_port_def *def)
{
    bool bracketed = text[0] == '[';
    const char *host = text + bracketed;
    size_t length = strspn(host, bracketed ? "0123456789abcdefABCDEF:." : HOST_CHARACTERS);
    const char *rest = host + length;
    if (length >= sizeof def->public_host || (bracketed && (length == 0 || *rest++ != ']')))
        return false;
    memcpy(def->public_host, host, length);
    if (!*rest)
        return length > 0;
    unsigned long port = strtoul(rest + 1, NULL, 10);
    def->public_port = (uint16_t)port;
    return *rest == ':' && !rest[1 + strspn(rest + 1, "0123456789")] && port > 0 && port <= UINT16_MAX;
}

static void log_certificate(const char *event, const certificate *shown)
{
    log_event(LOGGER_INFO, event, {"sha256", shown->sha256},
              {"expires", certificate_format_date(shown->expires).text});
}

bool transports_load(transports *self, const server_settings *settings)
{
    *self = (transports){settings, {settings->tls_cert, settings->tls_key}, {&self->keys}};
    json_error error;
    if (settings->datagram_address && !read_public_address(settings->datagram_address, &self->def)) {
        cli_warn("--datagram-address takes HOST, :PORT or HOST:PORT, with brackets round an IPv6 host");
        return false;
    }
    if (!keyring_start(&self->keys, settings->datagrams, time(NULL), &error)) {
        cli_warn("%s", error.message);
        return false;
    }
    if (self->keys.given)
        log_certificate("certificate_loaded", self->keys.given);
    return true;
}

// A port that the system found free for TCP may be taken for UDP.
bool transports_bind(transports *self, listener *tcp)
{
    const char *listen = self->settings->listen;
    for (int tries = 1; listener_bind(tcp, listen); tries++) {
        if (!self->settings->datagrams || (self->port = datagram_port_bind(&tcp->bound)))
            return true;
        int cause = errno;
        listener_close(tcp);
        bool any_port = strtol(strrchr(listen, ':') + 1, NULL, 10) == 0;
        if (cause != EADDRINUSE || !any_port || tries == MAX_PORT_TRIES) {
            cli_warn("cannot listen for UDP on %s: %s", listen,
                     cause == EADDRINUSE ? "the port is in use" : strerror(cause));
            break;
        }
    }
    return false;
}

void transports_start(transports *self, uv_loop_t *loop, const origin_policy *origins,
                      quota_limits connections)
{
    if (!self->port)
        return;
    self->def.origins = origins;
    self->def.clients = connections.connections;
    self->def.handshakes = connections;
    self->def.handshakes.connections = DATAGRAM_MAX_HANDSHAKES;
    datagram_port_start(self->port, loop, &self->def);
    if (!datagram_has_webtransport)
        log_event(LOGGER_WARN, "no_webtransport",
                  {"message", "this build's ngtcp2 is older than 0.12, so browsers stay on WebSocket"});
}

void transports_stop(transports *self)
{
    if (self->port)
        datagram_port_stop(self->port);
}

void transports_free(transports *self)
{
    datagram_port_free(self->port);
    keyring_free(&self->keys);
}

void transports_reload(transports *self)
{
    json_error error;
    if (keyring_reload(&self->keys, time(NULL), &error))
        log_certificate("certificate_loaded", self->keys.given);
    else
        log_event(LOGGER_ERROR, "certificate_kept", {"message", error.message});
}

void transports_renew(transports *self)
{
    if (!keyring_renew(&self->keys, time(NULL)))
        return;
    datagram_port_renew_offers(self->port);
    log_certificate("certificate_renewed", self->keys.own);
}
