#include "server/room/viewer.h"

#include "proto/base/memory.h"

#include <stdlib.h>
#include <string.h>

void viewer_free(viewer *client)
{
    free(client->seen.ids);
    free(client->seen.since);
}

static const uint32_t *find(const viewer *client, scene *shown, const viewpoint *point, uint32_t *count)
{
    if (point->everywhere)
        return interest_first(&shown->tree, point->query.limit, count);
    interest_query query = point->query;
    query.seen = client->seen.ids;
    query.seen_count = client->seen.count;
    return interest_find(&shown->tree, &query, count);
}

static void list_sightings(sightings *list, const scene *shown, const uint32_t *indices, uint32_t count,
                           bool deltas)
{
    bool grows = count >= list->capacity;
    if (grows) {
        list->capacity = count + count / 4 + 1;
        list->ids = reallocate(list->ids, list->capacity, sizeof *list->ids);
    }
    if (list->since ? grows : deltas)
        list->since = reallocate(list->since, list->capacity, sizeof *list->since);
    list->count = count;
    for (uint32_t i = 0; i < count; i++)
        list->ids[i] = shown->spheres[indices[i]].id;
}

const uint32_t *viewer_look(viewer *client, scene *shown, const viewpoint *point, uint32_t *count)
{
    const uint32_t *indices = find(client, shown, point, count);
    list_sightings(&client->seen, shown, indices, *count, false);
    return indices;
}

typedef struct optional_list {
    size_t before, inside;
} optional_list;

static optional_list begin_list(json_writer *out, const char *key)
{
    size_t before = out->size;
    json_begin_array(out, key);
    return (optional_list){before, out->size};
}

static void end_list(json_writer *out, optional_list list)
{
    if (out->size == list.inside)
        out->size = list.before;
    else
        json_end_array(out);
}

// Those that stay in view keep their `since`.
static void write_removals(json_writer *out, const sightings *old, sightings *now)
{
    optional_list list = begin_list(out, "remove");
    for (uint32_t i = 0, j = 0; i < old->count; i++) {
        while (j < now->count && now->ids[j] < old->ids[i])
            j++;
        if (j < now->count && now->ids[j] == old->ids[i])
            now->since[j] = old->since[i];
        else
            json_uint(out, NULL, old->ids[i]);
    }
    end_list(out, list);
}

static bool is_up_to_date(const viewer *client, const scene *shown)
{
    return client->last_snapshot != 0 && client->last_snapshot + 1 == shown->number;
}

static void write_field_changes(const viewer *client, const sightings *now, scene *shown,
                                const viewpoint *point, const uint32_t *indices, json_writer *out)
{
    bool continues = is_up_to_date(client, shown), changed_car = client->car != point->car;
    optional_list list = begin_list(out, "unset");
    if (continues)
        field_store_write_shared(&shown->fields, out, SHARED_UNSET, point->audience);
    if (continues && changed_car && client->car)
        json_uint(out, NULL, client->car);
    end_list(out, list);

    list = begin_list(out, "set");
    field_store_write_shared(&shown->fields, out, continues ? SHARED_CHANGED : SHARED_WHOLE, point->audience);
    for (uint32_t i = 0; i < now->count; i++) {
        orr_id id = now->ids[i];
        bool is_new =
            now->since[i] == shown->number || (changed_car && (id == client->car || id == point->car));
        field_store_write_set(&shown->fields, out, id, scene_kind(shown, indices[i]),
                              viewpoint_audience(point, id), is_new ? FIELDS_WHOLE : FIELDS_CHANGED);
    }
    end_list(out, list);
}

static void write_delta(const viewer *client, sightings *now, scene *shown, const viewpoint *point,
                        const uint32_t *indices, json_writer *out)
{
    for (uint32_t i = 0; i < now->count; i++)
        now->since[i] = shown->number;
    if (is_up_to_date(client, shown))
        write_removals(out, &client->seen, now);
    else
        json_bool(out, "reset", true);

    if (shown->fields.world)
        write_field_changes(client, now, shown, point, indices, out);

    optional_list list = begin_list(out, "update");
    for (uint32_t i = 0; i < now->count; i++)
        if (!scene_write_update(shown, out, indices[i], viewpoint_shows_camera(point, now->ids[i]),
                                now->since[i]))
            now->since[i] = shown->number;
    end_list(out, list);

    list = begin_list(out, "add");
    for (uint32_t i = 0; i < now->count; i++)
        if (now->since[i] == shown->number)
            scene_write_add(shown, out, indices[i], viewpoint_shows_camera(point, now->ids[i]));
    end_list(out, list);
}

static void write_whole(const sightings *now, scene *shown, const viewpoint *point, const uint32_t *indices,
                        json_writer *out)
{
    json_begin_array(out, "entities");
    for (uint32_t i = 0; i < now->count; i++) {
        orr_id id = now->ids[i];
        scene_write_entity(shown, out, indices[i], viewpoint_shows_camera(point, id));
        if (!shown->fields.world)
            continue;
        out->size--; // its closing brace
        field_store_write(&shown->fields, out, id, scene_kind(shown, indices[i]),
                          viewpoint_audience(point, id));
        json_end_object(out);
    }
    json_end_array(out);
    if (shown->fields.world)
        field_store_write_shared(&shown->fields, out, SHARED_SNAPSHOT, point->audience);
}

void viewer_write(viewer *client, scene *shown, const viewpoint *point, viewer *scratch, json_writer *out)
{
    uint32_t count;
    const uint32_t *indices = find(client, shown, point, &count);
    if (point->deltas) {
        list_sightings(&scratch->seen, shown, indices, count, true);
        write_delta(client, &scratch->seen, shown, point, indices, out);
    }
    list_sightings(&client->seen, shown, indices, count, point->deltas);
    if (point->deltas)
        memcpy(client->seen.since, scratch->seen.since, count * sizeof *client->seen.since);
    else
        write_whole(&client->seen, shown, point, indices, out);
    client->last_snapshot = shown->number;
    client->car = point->car;
}
