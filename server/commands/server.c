#include "server/commands/server.h"

#include "server/hosting/lobby.h"
#include "server/net/listener.h"
#include "server/net/reception.h"
#include "server/ops/journal.h"
#include "server/routes/routes.h"

#include <signal.h>
#include <stdio.h>

enum {
    REVIEW_MS = 100,
    MAX_ADMIN_CONNECTIONS = 64,
    DEFAULT_PER_ADDRESS = 128,
    SPARE_DESCRIPTORS = 64,
};

typedef enum server_phase {
    SERVER_RUNNING, // or draining
    SERVER_CLOSING_ROOMS,
    SERVER_STOPPED,
} server_phase;

typedef struct server {
    lobby hall;
    room_factory factory;
    reception desk;
    listener door, admin_door;
    stream_options public_stream;
    census *admin_census;
    uv_timer_t review_timer;
    server_phase phase;
    uint64_t drain_until_ms, last_player_ms;
} server;

static void close_doors(server *self)
{
    listener_close(&self->door);
    if (self->hall.settings->admin_listen)
        listener_close(&self->admin_door);
}

static void close_rooms(server *self, const char *reason)
{
    if (self->phase != SERVER_RUNNING)
        return;
    journal(JOURNAL_INFO, "stopping", {"reason", reason});
    self->phase = SERVER_CLOSING_ROOMS;
    self->hall.draining = true;
    directory_close_all(&self->hall.rooms, "shutting_down", "the server is stopping");
}

static void finish(server *self)
{
    self->phase = SERVER_STOPPED;
    close_doors(self);
    directory_stop(&self->hall.rooms);
    uv_close((uv_handle_t *)&self->review_timer, NULL);
    reception_stop(&self->desk);
}

// NULL to go on.
static const char *reason_to_stop(server *self)
{
    uint64_t now_ms = uv_now(&self->desk.loop);
    double patience = self->hall.settings->exit_when_empty;
    room_stats totals = directory_totals(&self->hall.rooms);
    bool empty = totals.members[WIRE_PLAYER] + totals.dropped == 0;
    if (!empty)
        self->last_player_ms = now_ms;
    if (!directory_find(&self->hall.rooms, self->factory.default_room))
        return "the default room has finished";
    if (self->hall.draining && (empty || now_ms >= self->drain_until_ms))
        return empty ? "drained" : "the drain time is up";
    if (empty && patience != OPTION_ABSENT && now_ms - self->last_player_ms >= to_milliseconds(patience))
        return "no players";
    return NULL;
}

static void review(void *user)
{
    server *self = user;
    if (self->phase == SERVER_RUNNING) {
        directory_tidy(&self->hall.rooms);
        const char *reason = reason_to_stop(self);
        if (reason)
            close_rooms(self, reason);
    }
    if (self->phase == SERVER_CLOSING_ROOMS && TAILQ_EMPTY(&self->hall.rooms.rooms))
        finish(self);
}

static void review_on_time(uv_timer_t *timer)
{
    review(timer->data);
}

static void reload_secrets(server *self)
{
    json_error error;
    secrets *keys = &self->hall.access.keys;
    if (secrets_load(keys, self->hall.settings->secret_file, &error))
        journal(JOURNAL_INFO, "secrets_loaded", {"count", .number = keys->count});
    else
        journal(JOURNAL_ERROR, "secrets_kept", {"message", error.message});
}

static void on_signal(void *user, int number)
{
    server *self = user;
    const server_settings *settings = self->hall.settings;
    if (number == SIGHUP && settings->secret_file) {
        reload_secrets(self);
    } else if (number == SIGTERM && settings->drain > 0 && !self->hall.draining) {
        self->hall.draining = true;
        self->drain_until_ms = uv_now(&self->desk.loop) + to_milliseconds(settings->drain);
        journal(JOURNAL_INFO, "draining", {"milliseconds", .number = to_milliseconds(settings->drain)});
    } else {
        close_rooms(self, "a signal");
    }
}

static void open_doors(server *self)
{
    static const connection_handler public_handler = {.message = lobby_greet, .route = route_public};
    static const connection_handler admin_handler = {.route = route_operations};
    static const stream_options admin_stream = {.http_only = true};
    const server_settings *settings = self->hall.settings;
    const option_texts *origins = &settings->allowed_origins;
    bool local = address_is_loopback(&self->door.bound) && !settings->proxy_protocol;
    self->public_stream =
        (stream_options){settings->proxy_protocol, false, {origins->items, origins->count, local}};

    connection_limits limits = player_limits(settings, 0);
    limits.hello_ms = to_milliseconds(settings->hello_timeout);
    listener_start(
        &self->door, &self->desk.hub,
        &(connection_def){&self->public_stream, self->hall.census, limits, &public_handler, &self->hall});
    if (settings->admin_listen)
        listener_start(
            &self->admin_door, &self->desk.hub,
            &(connection_def){&admin_stream, self->admin_census, limits, &admin_handler, &self->hall});
}

static void announce(const server *self)
{
    const server_settings *settings = self->hall.settings;
    uint64_t descriptors = raise_descriptor_limit();
    if (descriptors < (uint64_t)settings->max_connections + SPARE_DESCRIPTORS)
        journal(JOURNAL_WARN, "few_descriptors", {"limit", .number = descriptors},
                {"max_connections", .number = (uint64_t)settings->max_connections});
    char url[sizeof(address_text) + 16];
    snprintf(url, sizeof url, "http://%s/", address_format_local(&self->door.bound).text);
    journal(JOURNAL_INFO, "listening", {"address", address_format(&self->door.bound).text}, {"play", url},
            {"version", ORR_VERSION});
    listener_announce(&self->door);
    if (settings->admin_listen) {
        printf("admin on %s\n", address_format(&self->admin_door.bound).text);
        fflush(stdout);
    }
    if (settings->log_format == JOURNAL_TEXT)
        fprintf(stderr, "To play, open %s in a browser. Ctrl-C stops the server.\n", url);
}

static bool bind_doors(server *self)
{
    const server_settings *settings = self->hall.settings;
    if (!listener_bind(&self->door, settings->listen))
        return false;
    if (!settings->admin_listen || listener_bind(&self->admin_door, settings->admin_listen))
        return true;
    listener_close(&self->door);
    return false;
}

// The ports are bound first, so that one that is in use leaves no log behind.
static bool serve(server *self)
{
    if (!bind_doors(self))
        return false;
    if (!reception_start(&self->desk, on_signal, self)) {
        close_doors(self);
        return false;
    }
    uv_timer_init(&self->desk.loop, &self->review_timer);
    self->review_timer.data = self;
    bool started = directory_start(&self->hall.rooms, &self->factory, &self->desk.loop, review, self);
    if (started) {
        uv_update_time(&self->desk.loop);
        self->last_player_ms = uv_now(&self->desk.loop);
        uv_timer_start(&self->review_timer, review_on_time, REVIEW_MS, REVIEW_MS);
        started = directory_resume_rooms(&self->hall.rooms);
        if (started) {
            open_doors(self);
            announce(self);
        } else {
            close_rooms(self, "a room could not be resumed");
        }
    } else {
        finish(self);
    }
    reception_run(&self->desk);
    directory_join(&self->hall.rooms);
    return started;
}

static census *create_public_census(const server_settings *settings)
{
    bool chosen = settings->max_per_address != OPTION_ABSENT;
    return census_create((census_limits){
        .connections = (uint32_t)settings->max_connections,
        .per_address = chosen ? (uint32_t)settings->max_per_address : DEFAULT_PER_ADDRESS,
        .exempt_loopback = !chosen,
    });
}

bool server_run(const server_settings *settings, const char *scenario_path, server_outcome *outcome)
{
    server self = {.hall = {.settings = settings, .access.allow_guests = settings->allow_guests}};
    self.hall.access.default_room = self.factory.default_room;
    json_error error;
    if (!secrets_load(&self.hall.access.keys, settings->secret_file, &error)) {
        cli_warn("%s", error.message);
        return false;
    }
    self.hall.census = create_public_census(settings);
    self.admin_census = census_create((census_limits){.connections = MAX_ADMIN_CONNECTIONS});
    bool served = room_factory_start(&self.factory, settings, scenario_path) && serve(&self);
    const directory *rooms = &self.hall.rooms;
    *outcome = (server_outcome){rooms->ending, rooms->recording_failed};
    room_factory_free(&self.factory);
    census_destroy(self.admin_census);
    census_destroy(self.hall.census);
    return served;
}
