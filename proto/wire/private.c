#include "proto/wire/private.h"

#include <string.h>

static void write_own(json_writer *out, const match_label *player)
{
    json_raw(out, "data", player->private_data ? player->private_data : "null");
    if (player->team)
        json_string(out, "team", player->team);
    else
        json_null(out, "team");
}

void encode_private(json_writer *out, const match *game, const match_label *player)
{
    const match_team *team = match_find_team(game, player->team);
    write_own(out, player);
    json_raw(out, "team_data", team ? team->data : "null");
}

void encode_teams(json_writer *out, const match *game)
{
    uint32_t count;
    const match_team *teams = match_teams(game, &count);
    json_begin_object(out, "teams");
    for (uint32_t i = 0; i < count; i++) {
        json_key(out, teams[i].name);
        json_raw(out, NULL, teams[i].data);
    }
    json_end_object(out);
}

static void write_player(json_writer *out, const match_label *player)
{
    const char *claims = player->claims ? player->claims : "null";
    cJSON *parsed = json_parse(claims, strlen(claims), &(json_error){0});
    const cJSON *subject = json_get(parsed, "sub");
    json_begin_object(out, NULL);
    json_uint(out, "entity", player->id);
    if (cJSON_IsString(subject) || cJSON_IsNumber(subject))
        json_tree(out, "subject", subject);
    else
        json_null(out, "subject");
    cJSON_Delete(parsed);
    json_raw(out, "claims", claims);
    write_own(out, player);
    json_end_object(out);
}

void encode_roster(json_writer *out, const match *game, uint64_t since)
{
    uint32_t count;
    const match_label *labels = match_labels(game, &count);
    json_begin_array(out, "players");
    for (uint32_t i = 0; i < count; i++) {
        const match_label *label = &labels[i];
        bool has_any = label->claims || label->team || label->private_data;
        if (label->private_change > since && (has_any || (since && label->joined)))
            write_player(out, label);
    }
    json_end_array(out);
    if (!since || match_team_changes(game) > since)
        encode_teams(out, game);
}
