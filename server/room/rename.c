// A player's change of its own name.
#include "server/room/internal.h"

#include <string.h>

// Each one is an event for every client, and a line of the log.
#define MAX_RENAMES_AT_ONCE 5
#define RENAME_NS ((uint64_t)NS_PER_SECOND)

static bool is_named_by_token(const match_label *label)
{
    if (!label->claims)
        return false;
    cJSON *claims = json_parse(label->claims, strlen(label->claims), &(json_error){0});
    const char *name = cJSON_GetStringValue(json_get(claims, "name"));
    bool named = name && *name;
    cJSON_Delete(claims);
    return named;
}

static bool apply_set_name(match *game, orr_id player, const cJSON *name, json_error *error)
{
    json_writer text = {0};
    json_begin_object(&text, NULL);
    json_string(&text, "command", "set_name");
    json_uint(&text, "entity", player);
    json_tree(&text, "name", name);
    json_end_object(&text);
    cJSON *command = json_parse(text.text, text.size, error);
    bool applied = command && match_command(game, command, NULL, error);
    cJSON_Delete(command);
    json_writer_free(&text);
    return applied;
}

bool rename_receive(room *self, room_member *player, const json_reader *in, wire_error *error)
{
    const match_label *label = match_find_label(self->game, player->entity);
    if (!label)
        return true; // despawned by a command of the coming tick, which will close it
    if (is_named_by_token(label))
        return wire_fail(error, "not_allowed", "this player's name comes from its token");
    uint64_t paid_ns = player->renames_paid_ns > self->now_ns ? player->renames_paid_ns : self->now_ns;
    if (paid_ns - self->now_ns > (MAX_RENAMES_AT_ONCE - 1) * RENAME_NS)
        return wire_fail(error, "not_allowed", "the name has changed too often; wait a second");
    if (!json_require(in, in->root, "name") ||
        !apply_set_name(self->game, player->entity, json_get(in->root, "name"), in->error))
        return wire_bad_field(in, error);
    recording_write_action(self);
    player->renames_paid_ns = paid_ns + RENAME_NS;
    return true;
}
