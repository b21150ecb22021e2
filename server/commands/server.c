#include "server/commands/server.h"

#include "server/hosting/lobby.h"
#include "server/hosting/main_loop.h"
#include "server/hosting/watcher.h"
#include "server/net/listener.h"
#include "server/ops/logger.h"
#include "server/ops/messages.h"
#include "server/routes/routes.h"

#include <signal.h>
#include <stdio.h>

enum {
    SUPERVISE_MS = 100,
    MAX_ADMIN_CONNECTIONS = 64,
    SPARE_DESCRIPTORS = 64,
};

typedef enum server_phase {
    SERVER_RUNNING, // or draining
    SERVER_CLOSING_ROOMS,
    SERVER_STOPPED,
} server_phase;

typedef struct server {
    lobby_state lobby;
    room_factory factory;
    main_loop main;
    listener public_listener, admin_listener;
    stream_options public_stream;
    connection_quota *admin_quota;
    uv_timer_t supervise_timer;
    server_phase phase;
    uint64_t drain_until_ms, last_player_ms;
} server;

static void close_listeners(server *self)
{
    listener_close(&self->public_listener);
    transports_stop(&self->lobby.transports);
    if (self->lobby.settings->admin_listen)
        listener_close(&self->admin_listener);
}

static void close_rooms(server *self, const char *reason)
{
    if (self->phase != SERVER_RUNNING)
        return;
    log_event(LOGGER_INFO, "stopping", {"reason", reason});
    self->phase = SERVER_CLOSING_ROOMS;
    self->lobby.draining = true;
    directory_close_all(&self->lobby.rooms, "shutting_down", "the server is stopping");
}

static void finish(server *self)
{
    self->phase = SERVER_STOPPED;
    close_listeners(self);
    directory_stop(&self->lobby.rooms);
    uv_close((uv_handle_t *)&self->supervise_timer, NULL);
    main_loop_stop(&self->main);
}

// NULL to go on.
static const char *reason_to_stop(server *self)
{
    uint64_t now_ms = reactor_now_ms(&self->main.reactor);
    double timeout = self->lobby.settings->exit_when_empty;
    room_stats totals = directory_totals(&self->lobby.rooms);
    bool empty = totals.members[WIRE_PLAYER] + totals.dropped == 0;
    if (!empty)
        self->last_player_ms = now_ms;
    if (!directory_find(&self->lobby.rooms, self->factory.default_room))
        return "the default room has finished";
    if (self->lobby.draining && (empty || uv_now(&self->main.loop) >= self->drain_until_ms))
        return empty ? "drained" : "the drain time is up";
    if (empty && timeout != OPTION_ABSENT && now_ms - self->last_player_ms >= to_milliseconds(timeout))
        return "no players";
    return NULL;
}

static void supervise(void *user)
{
    server *self = user;
    if (self->phase == SERVER_RUNNING) {
        directory_sweep(&self->lobby.rooms);
        const char *reason = reason_to_stop(self);
        if (reason)
            close_rooms(self, reason);
    }
    if (self->phase == SERVER_CLOSING_ROOMS && TAILQ_EMPTY(&self->lobby.rooms.rooms))
        finish(self);
}

static void supervise_on_time(uv_timer_t *timer)
{
    server *self = timer->data;
    if (self->phase == SERVER_RUNNING && self->lobby.settings->watch)
        watcher_poll(&self->lobby.rooms);
    if (self->phase == SERVER_RUNNING)
        transports_renew(&self->lobby.transports);
    supervise(self);
}

static void warn_of_secrets(const secrets *keys)
{
    if (keys->warning[0])
        log_event(LOGGER_WARN, "secrets_ambiguous", {"message", keys->warning});
}

static void reload_secrets(server *self)
{
    json_error error;
    secrets *keys = &self->lobby.access.keys;
    if (!secrets_load(keys, self->lobby.settings->secret_file, &error)) {
        log_event(LOGGER_ERROR, "secrets_kept", {"message", error.message});
        return;
    }
    warn_of_secrets(keys);
    log_event(LOGGER_INFO, "secrets_loaded", {"count", .number = keys->count});
}

static bool has_files_to_reload(const server_settings *settings)
{
    return settings->secret_file || settings->tls_cert;
}

static void on_signal(void *user, int number)
{
    server *self = user;
    const server_settings *settings = self->lobby.settings;
    if (number == SIGHUP && has_files_to_reload(settings)) {
        if (settings->secret_file)
            reload_secrets(self);
        if (settings->tls_cert)
            transports_reload(&self->lobby.transports);
    } else if (number == SIGTERM && settings->drain > 0 && !self->lobby.draining) {
        self->lobby.draining = true;
        self->drain_until_ms = uv_now(&self->main.loop) + to_milliseconds(settings->drain);
        log_event(LOGGER_INFO, "draining", {"milliseconds", .number = to_milliseconds(settings->drain)});
    } else {
        close_rooms(self, "a signal");
    }
}

static quota_limits public_limits(const server_settings *settings)
{
    bool chosen = settings->max_per_address != OPTION_ABSENT;
    return (quota_limits){
        .connections = (uint32_t)settings->max_connections,
        .per_address = chosen ? (uint32_t)settings->max_per_address : DEFAULT_PER_ADDRESS,
        .exempt_loopback = !chosen,
        .ipv6_prefix_bits = (uint32_t)settings->ipv6_prefix,
    };
}

static void open_listeners(server *self)
{
    static const connection_handler public_handler = {.message = lobby_handle_hello, .route = route_public};
    static const connection_handler admin_handler = {.route = route_operations};
    static const stream_options admin_stream = {.http_only = true};
    const server_settings *settings = self->lobby.settings;
    const option_texts *origins = &settings->allowed_origins;
    bool local = address_is_loopback(&self->public_listener.bound) && !settings->proxy_protocol;
    transports *secure = &self->lobby.transports;
    self->public_stream = (stream_options){.proxied = settings->proxy_protocol,
                                           .origins = {origins->items, origins->count, local},
                                           .keys = keyring_public(&secure->keys) ? &secure->keys : NULL,
                                           .tls_only = settings->require_tls};
    transports_start(secure, &self->main.loop, &self->public_stream.origins, public_limits(settings));

    connection_limits limits = player_limits(settings, 0);
    limits.hello_ms = to_milliseconds(settings->hello_timeout);
    listener_start(
        &self->public_listener, &self->main.reactor,
        &(connection_def){&self->public_stream, self->lobby.quota, limits, &public_handler, &self->lobby});
    if (settings->admin_listen)
        listener_start(
            &self->admin_listener, &self->main.reactor,
            &(connection_def){&admin_stream, self->admin_quota, limits, &admin_handler, &self->lobby});
}

static void warn_of_origins(const option_texts *origins)
{
    for (size_t i = 0; i < origins->count; i++) {
        const char *fault = origin_find_fault(origins->items[i]);
        if (fault)
            log_event(LOGGER_WARN, "origin_never_matches", {"origin", origins->items[i]}, {"message", fault});
    }
}

static void announce(const server *self)
{
    const server_settings *settings = self->lobby.settings;
    warn_of_origins(&settings->allowed_origins);
    uint64_t descriptors = raise_descriptor_limit();
    if (descriptors < (uint64_t)settings->max_connections + SPARE_DESCRIPTORS)
        log_event(LOGGER_WARN, "few_descriptors", {"limit", .number = descriptors},
                  {"max_connections", .number = (uint64_t)settings->max_connections});
    char url[sizeof(address_text) + 16];
    snprintf(url, sizeof url, "%s://%s/", settings->tls_cert || settings->require_tls ? "https" : "http",
             address_format_local(&self->public_listener.bound).text);
    log_event(LOGGER_INFO, "listening", {"address", address_format(&self->public_listener.bound).text},
              {"play", url}, {"version", ORR_VERSION});
    listener_announce(&self->public_listener);
    if (settings->admin_listen) {
        printf("admin on %s\n", address_format(&self->admin_listener.bound).text);
        fflush(stdout);
    }
    char hint[sizeof url + 64];
    snprintf(hint, sizeof hint, "To play, open %s in a browser. Ctrl-C stops the server.", url);
    if (settings->log_format == LOGGER_TEXT)
        logger_print(hint);
}

static bool bind_listeners(server *self)
{
    const server_settings *settings = self->lobby.settings;
    if (!transports_bind(&self->lobby.transports, &self->public_listener))
        return false;
    if (!settings->admin_listen || listener_bind(&self->admin_listener, settings->admin_listen))
        return true;
    listener_close(&self->public_listener);
    return false;
}

// The ports are bound first, so that one that is in use leaves no log behind.
static bool serve(server *self)
{
    if (!bind_listeners(self))
        return false;
    if (!main_loop_start(&self->main, has_files_to_reload(self->lobby.settings), on_signal, self)) {
        close_listeners(self);
        return false;
    }
    uv_timer_init(&self->main.loop, &self->supervise_timer);
    self->supervise_timer.data = self;
    bool started = directory_start(&self->lobby.rooms, &self->factory, &self->main.reactor,
                                   self->lobby.transports.port, supervise, self);
    if (started) {
        uv_update_time(&self->main.loop);
        self->last_player_ms = reactor_now_ms(&self->main.reactor);
        uv_timer_start(&self->supervise_timer, supervise_on_time, SUPERVISE_MS, SUPERVISE_MS);
        started = directory_resume_rooms(&self->lobby.rooms);
        if (started) {
            open_listeners(self);
            announce(self);
        } else {
            close_rooms(self, "a room could not be resumed");
        }
    } else {
        finish(self);
    }
    main_loop_run(&self->main);
    directory_join(&self->lobby.rooms);
    main_loop_close(&self->main);
    return started;
}

bool server_run(const server_settings *settings, const char *scenario_path, server_outcome *outcome)
{
    server self = {.lobby = {.settings = settings, .access.allow_guests = settings->allow_guests}};
    self.lobby.access.audiences = settings->audiences;
    self.lobby.access.default_room = self.factory.default_room;
    json_error error;
    if (!secrets_load(&self.lobby.access.keys, settings->secret_file, &error)) {
        cli_warn("%s", error.message);
        return false;
    }
    warn_of_secrets(&self.lobby.access.keys);
    self.lobby.join_limiter = join_limiter_create();
    self.lobby.quota = quota_create(public_limits(settings));
    self.admin_quota = quota_create((quota_limits){.connections = MAX_ADMIN_CONNECTIONS});
    bool served = transports_load(&self.lobby.transports, settings) &&
                  room_factory_start(&self.factory, settings, scenario_path) && serve(&self);
    const directory *rooms = &self.lobby.rooms;
    *outcome = (server_outcome){rooms->ending, rooms->recording_failed};
    room_factory_free(&self.factory);
    transports_free(&self.lobby.transports);
    quota_destroy(self.admin_quota);
    quota_destroy(self.lobby.quota);
    join_limiter_destroy(self.lobby.join_limiter);
    return served;
}
