// Rays and overlaps for referees, now or up to a second back.
#include "proto/wire/encode.h"
#include "server/room/internal.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define MAX_OVERLAPS 4096
#define DEFAULT_RAY_DISTANCE 1000.0

typedef enum query_kind {
    QUERY_RAY,
    QUERY_OVERLAP,
} query_kind;

static const char *const query_names[] = {"ray", "overlap", NULL};

typedef struct request {
    int32_t kind; // query_kind
    uint64_t tick;
    orr_query filter;
    orr_vec3 origin, direction;
    double distance, radius;
} request;

// Rooms that never have a referee are spared the time and memory.
void history_start(room *self)
{
    history *past = &self->history;
    if (past->checkpoints)
        return;
    past->checkpoints = allocate(self->tick_rate + 1, sizeof(orr_checkpoint *));
    past->count = self->tick_rate + 1;
    past->first_tick = room_next_tick(self);
}

void history_save(room *self)
{
    history *past = &self->history;
    if (!past->checkpoints)
        return;
    orr_checkpoint **slot = &past->checkpoints[self->stats.tick % past->count];
    if (!*slot)
        *slot = orr_create_checkpoint();
    if (!*slot || orr_save_checkpoint(self->world, *slot) != ORR_OK)
        past->first_tick = room_next_tick(self);
}

void history_free(room *self)
{
    for (uint32_t i = 0; i < self->history.count; i++)
        if (self->history.checkpoints[i])
            orr_destroy_checkpoint(self->history.checkpoints[i]);
    free(self->history.checkpoints);
}

void history_restart(room *self)
{
    bool is_kept = self->history.checkpoints;
    history_free(self);
    self->history = (history){0};
    if (is_kept)
        history_start(self);
}

static bool rewind_to(const room *self, request *asked, wire_error *error)
{
    const history *past = &self->history;
    uint64_t now = self->stats.tick, oldest = now > self->tick_rate ? now - self->tick_rate : 0;
    oldest = past->first_tick > oldest ? past->first_tick : oldest;
    if (asked->tick >= oldest && asked->tick <= now)
        asked->filter.at = past->checkpoints[asked->tick % past->count];
    else if (asked->tick != now)
        return wire_fail(error, "no_tick", "only ticks %" PRIu64 " to %" PRIu64 " can be asked about",
                         oldest < now ? oldest : now, now);
    return true;
}

static bool read_direction(const json_reader *in, orr_vec3 *direction)
{
    const cJSON *value = json_get(in->root, "direction");
    orr_vec3 v;
    if (!json_require(in, in->root, "direction") || !json_read_vec3(in, value, WIRE_MAX_COORDINATE, &v))
        return false;
    double length = sqrt(v.x * v.x + v.y * v.y + v.z * v.z);
    if (length < 1e-9)
        return json_fail(in, value, "must not be zero");
    *direction = (orr_vec3){v.x / length, v.y / length, v.z / length};
    return true;
}

// An id is taken as it is, since that entity may have been there at the tick asked about.
static bool read_ignored(const room *self, const json_reader *in, orr_id *id)
{
    const cJSON *value = json_get(in->root, "ignore");
    return cJSON_IsString(value) ? match_read_entity(self->game, in, value, id)
                                 : json_read_u32(in, value, 0, UINT32_MAX, id);
}

static bool read_request(const room *self, const json_reader *in, request *asked)
{
    const cJSON *object = in->root;
    *asked = (request){.tick = self->stats.tick, .filter.mask = UINT32_MAX, .distance = DEFAULT_RAY_DISTANCE};
    if (!json_require(in, object, "query") ||
        !json_read_choice(in, json_get(object, "query"), query_names, &asked->kind))
        return false;
    bool ray = asked->kind == QUERY_RAY;
    const char *point = ray ? "origin" : "center";
    double largest = ray ? ORR_MAX_CAST_RADIUS : ORR_MAX_QUERY_DISTANCE;
    return json_require(in, object, point) &&
           json_read_vec3(in, json_get(object, point), WIRE_MAX_COORDINATE, &asked->origin) &&
           (ray ? read_direction(in, &asked->direction) : json_require(in, object, "radius")) &&
           json_read_double(in, json_get(object, "distance"), 0, ORR_MAX_QUERY_DISTANCE, &asked->distance) &&
           json_read_double(in, json_get(object, "radius"), 0, largest, &asked->radius) &&
           json_read_u32(in, json_get(object, "mask"), 0, UINT32_MAX, &asked->filter.mask) &&
           json_read_u64(in, json_get(object, "tick"), &asked->tick) &&
           read_ignored(self, in, &asked->filter.ignore);
}

static void write_hit(json_writer *out, const room *self, const orr_hit *hit)
{
    const match_label *label = hit->entity ? match_find_label(self->game, hit->entity) : NULL;
    json_begin_object(out, "hit");
    if (hit->entity) {
        json_uint(out, "entity", hit->entity);
    } else {
        json_null(out, "entity");
        json_uint(out, "planet", hit->planet);
    }
    if (label && label->name)
        json_string(out, "name", label->name);
    json_fixed(out, "distance", hit->distance, WIRE_LENGTH_DECIMALS);
    json_vec3(out, "position", hit->position, WIRE_LENGTH_DECIMALS);
    json_vec3(out, "normal", hit->normal, WIRE_DIRECTION_DECIMALS);
    json_end_object(out);
}

static void cast_ray(json_writer *out, const room *self, const request *asked)
{
    orr_vec3 along = asked->direction;
    orr_vec3 displacement = {along.x * asked->distance, along.y * asked->distance, along.z * asked->distance};
    orr_hit hit;
    if (orr_cast(self->world, &asked->filter, asked->origin, displacement, asked->radius, &hit))
        write_hit(out, self, &hit);
    else
        json_null(out, "hit");
}

static void find_overlaps(json_writer *out, const room *self, const request *asked)
{
    orr_id ids[MAX_OVERLAPS];
    uint32_t count =
        orr_overlap(self->world, &asked->filter, asked->origin, asked->radius, ids, MAX_OVERLAPS);
    json_uint(out, "count", count);
    json_begin_array(out, "entities");
    for (uint32_t i = 0; i < count && i < MAX_OVERLAPS; i++)
        json_uint(out, NULL, ids[i]);
    json_end_array(out);
}

void query_receive(room *self, room_member *referee, const cJSON *query)
{
    json_error cause;
    wire_error error;
    request asked;
    if (!read_request(self, &(json_reader){.root = query, .error = &cause}, &asked)) {
        result_refuse(self, referee, query, result_code(cause.status), cause.message);
        return;
    }
    if (json_get(query, "tick") && !rewind_to(self, &asked, &error)) {
        result_refuse(self, referee, query, error.code, error.message);
        return;
    }
    json_writer *out = result_begin(self, query, true);
    json_uint(out, "tick", asked.tick);
    if (asked.kind == QUERY_RAY)
        cast_ray(out, self, &asked);
    else
        find_overlaps(out, self, &asked);
    message_end(self);
    member_send(self, referee);
}
