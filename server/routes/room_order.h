// The body of a request for a room.
#pragma once

#include "server/hosting/directory.h"
#include "server/net/http.h"

enum {
    ORDER_BY_ADMIN = 1 << 0, // who may give every setting
    ORDER_FOR_SEATS = 1 << 1,
};

// It points into itself: don't copy it.
typedef struct room_order {
    room_request request; // but for its name and opener
    room_options options;
    double wait; // seconds that it stays open if nobody comes
    uint32_t seats;
    cJSON *body;
    arena memory;
} room_order;

// Free it either way.
bool room_order_read(room_order *order, const http_request *request, const server_settings *settings,
                     unsigned flags, wire_error *error);
// 0, or the HTTP status of the error.
int room_order_open(const room_order *order, directory *rooms, wire_error *error);
void room_order_free(room_order *order);
