// The data that teams have been given.
#include "proto/match/internal.h"

#include <stdlib.h>
#include <string.h>

// Of the first team whose name is not lower.
static size_t find_index(const match *game, const char *name)
{
    size_t low = 0, high = game->team_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(game->teams[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const match_team *match_find_team(const match *game, const char *name)
{
    size_t index = name ? find_index(game, name) : game->team_count;
    return index < game->team_count && strcmp(game->teams[index].name, name) == 0 ? &game->teams[index]
                                                                                  : NULL;
}

static void release(match_team *team)
{
    replace_text(&team->name, NULL);
    replace_text(&team->data, NULL);
}

bool teams_put(match *game, const char *name, const char *data)
{
    size_t index = find_index(game, name);
    if (!match_find_team(game, name)) {
        if (!data || game->team_count == MATCH_MAX_TEAMS)
            return !data;
        game->teams =
            grow_array(game->teams, &game->team_capacity, game->team_count + 1, sizeof *game->teams);
        match_team added = {copy_text(name)};
        memmove(game->teams + index + 1, game->teams + index, (game->team_count++ - index) * sizeof added);
        game->teams[index] = added;
    }
    match_team *team = &game->teams[index];
    replace_text(&team->data, data);
    team->private_change = game->team_changes = ++game->private_changes;
    if (!data) {
        release(team);
        memmove(team, team + 1, (--game->team_count - index) * sizeof *team);
    }
    return true;
}

void teams_replace(match *game, const match_team *teams, uint32_t count)
{
    match_team *old = game->teams;
    size_t old_count = game->team_count;
    game->teams = NULL;
    game->team_count = game->team_capacity = 0;
    game->team_changes = ++game->private_changes;
    for (uint32_t i = 0; i < count; i++)
        teams_put(game, teams[i].name, teams[i].data);
    for (size_t i = 0; i < old_count; i++)
        release(&old[i]);
    free(old);
}

const match_team *match_teams(const match *game, uint32_t *count)
{
    *count = (uint32_t)game->team_count;
    return game->teams;
}

uint64_t match_private_changes(const match *game)
{
    return game->private_changes;
}

uint64_t match_team_changes(const match *game)
{
    return game->team_changes;
}
